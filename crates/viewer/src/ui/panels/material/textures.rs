//! A material's texture slots.

use std::path::PathBuf;

use candela_document::{Catalog, MaterialEdit};
use candela_scene::parameter::Group;
use candela_scene::{MapFile, Material, Slot, TextureImages};
use egui::{Button, Ui};

use crate::ui::widgets::{row, slider};

/// Returns the slot that the user wants to choose a file for.
pub fn show(
    ui: &mut Ui,
    group: Group,
    original: &Material,
    edit: &mut MaterialEdit,
    catalog: &Catalog,
) -> Option<Slot> {
    let (material, mut chosen) = (edit.applied_to(original), None);
    for slot in Slot::all() {
        let about = &slot.field().about;
        if about.group == group && (about.has_lobe)(&material) && texture(ui, slot, &material, edit, catalog)
        {
            chosen = Some(slot);
        }
    }
    chosen
}

/// Returns whether the user wants to choose a file.
fn texture(ui: &mut Ui, slot: Slot, material: &Material, edit: &mut MaterialEdit, catalog: &Catalog) -> bool {
    let of_model = slot.of(material).and_then(|texture| match &texture.images {
        TextureImages::Single(image) => catalog.image_names.get(*image as usize).cloned(),
        TextureImages::Udim(_) => Some("UDIM tiles".into()),
    });
    let name = match edit.textures.get(&slot) {
        Some(map) => map.path.file_name().map(|name| name.to_string_lossy().into_owned()),
        None => of_model.clone(),
    };
    let tip = format!("An image file. {}.", slot.field().help);
    let choose = row(ui, slot.field().about.label, &tip, |ui| {
        let size = egui::vec2(ui.available_width() - 30.0, ui.spacing().interact_size.y);
        let choose = ui.add_sized(size, Button::new(name.as_deref().unwrap_or("none")).truncate());
        if name.is_some()
            && ui.add(Button::new("×").min_size([22.0, 0.0].into())).on_hover_text("Takes it away.").clicked()
        {
            edit.textures.remove(&slot);
            edit.textures.extend(of_model.map(|_| (slot, MapFile::at(PathBuf::new()))));
        }
        choose
    });
    choose.clicked()
}

pub fn tiling(ui: &mut Ui, edit: &mut MaterialEdit) {
    let mut tiling = edit.tiling.unwrap_or(1.0);
    let field = |ui: &mut Ui| ui.add(slider(&mut tiling, 0.05..=50.0).logarithmic(true));
    if row(ui, "Tiling", "How often the textures repeat.", field).changed() {
        edit.tiling = Some(tiling);
    }
}
