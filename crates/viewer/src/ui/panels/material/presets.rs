//! The library's menu.

use candela_document::{Family, Library, MaterialEdit};
use egui::{Button, ComboBox, Ui};

use crate::path_prompt::Purpose;
use crate::ui::widgets::{note, row};

const UNEDITED: &str = "As in the model";
const COLUMN_WIDTH: f32 = 150.0;
const MOST_COLUMNS: usize = 5;
const ROW_HEIGHT: f32 = 20.0;

/// Returns the path that the user wants to choose, if any.
pub fn show(ui: &mut Ui, library: &Library, material: &str, edit: &mut MaterialEdit) -> Option<Purpose> {
    let (unedited, mut wanted) = (MaterialEdit::default(), None);
    let finish = MaterialEdit { labels: Vec::new(), ..edit.clone() };
    let unnamed = if finish == unedited { UNEDITED } else { "Edited" };
    let current = library.materials().find(|it| it.edit == finish).map_or(unnamed, |it| &it.name);
    let mut entry = |ui: &mut Ui, name: &str, preset: &MaterialEdit| {
        if ui.add(Button::selectable(*preset == finish, name).truncate()).clicked() {
            edit.replace(preset);
        }
    };
    let room = ui.ctx().content_rect().size();
    let count = (((room.x - 40.0) / COLUMN_WIDTH) as usize).clamp(1, MOST_COLUMNS);
    row(ui, "Preset", "Replaces the material, textures and all. Its labels stay.", |ui| {
        let list = ComboBox::from_id_salt("preset").selected_text(current).truncate();
        let list = list.height((room.y - 40.0).max(200.0)).show_ui(ui, |ui| {
            ui.set_width(count as f32 * COLUMN_WIDTH);
            let spacing = ui.spacing_mut();
            (spacing.item_spacing.y, spacing.button_padding.y, spacing.interact_size.y) =
                (0.0, 1.0, ROW_HEIGHT);
            ui.columns(count, |columns| {
                entry(&mut columns[0], UNEDITED, &unedited);
                let material = || material.to_owned();
                let files = [
                    ("From a file or folder…", Purpose::MaterialFile { material: material() }),
                    ("Save to my library…", Purpose::SaveMaterial { material: material() }),
                ];
                for ((label, purpose), column) in files.into_iter().zip(1..) {
                    if columns[column % count].selectable_label(false, label).clicked() {
                        wanted = Some(purpose);
                    }
                }
            });
            ui.separator();
            ui.columns(count, |columns| {
                for (family, column) in dealt(&library.families, count) {
                    let ui = &mut columns[column];
                    ui.add_space(4.0);
                    note(ui, &family.name);
                    family.materials.iter().for_each(|it| entry(ui, &it.name, &it.edit));
                }
            });
        });
        list.response
    });
    wanted
}

/// In their order, into columns of about one height.
fn dealt(families: &[Family], columns: usize) -> impl Iterator<Item = (&Family, usize)> {
    let rows = |family: &Family| 1 + family.materials.len();
    let (all, mut above) = (families.iter().map(rows).sum::<usize>(), 0);
    families.iter().map(move |family| {
        let middle = above + rows(family) / 2;
        above += rows(family);
        (family, middle * columns / all)
    })
}
