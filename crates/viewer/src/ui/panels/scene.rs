//! The model, its objects, and where the selected one stands.

use candela_document::{Object, ObjectEdit, SceneSummary};
use candela_scene::UpAxis;
use egui::{Button, Checkbox, ComboBox, Id, Role, ScrollArea, TextEdit, Ui, WidgetInfo};

use crate::action::Action;
use crate::path_prompt::Purpose;
use crate::state::State;
use crate::ui::Reply;
use crate::ui::commands::Command;
use crate::ui::widgets::{counted, note, problems, row, section, segments, vector_row};

const NO_VARIANT: &str = "Default";
const OUTLINER_HEIGHT: f32 = 230.0;

pub fn show(ui: &mut Ui, state: &State, scene: &SceneSummary, reply: &mut Reply) {
    section(ui, "Model", |ui| model(ui, state, scene, reply));
    section(ui, "Objects", |ui| outliner(ui, state, scene, reply));
    let selected = reply.controls.selection.object.and_then(|object| scene.catalog.graph.object(object));
    section(ui, "Placement", |ui| match selected {
        Some(object) => placement(ui, scene, object, reply),
        None => drop(note(ui, "Click an object, here or in the picture.")),
    });
}

fn model(ui: &mut Ui, state: &State, scene: &SceneSummary, reply: &mut Reply) {
    egui::Sides::new().shrink_left().truncate().show(
        ui,
        |ui| ui.label(state.scene_name().unwrap_or_default()),
        |ui| Command::Open.button(ui, Button::new("Open…"), state, reply),
    );
    note(ui, counted(scene.triangles as usize, "triangle"));
    if !scene.missing_textures.is_empty() {
        problems(ui, &scene.missing_textures, "missing texture", true);
        if ui.button("Find their folder…").clicked() {
            reply.actions.push(Action::Browse(Purpose::TextureFolder));
        }
    }
    problems(ui, &scene.lost_edits, "unused edit", true);
    problems(ui, &scene.warnings, "warning", false);

    let before = reply.controls.job.up_axis(scene);
    let mut up = before;
    row(ui, "Up axis", "If the model lies on its side, switch this (U).", |ui| {
        segments(ui, &mut up, &[(UpAxis::Y, "Y up"), (UpAxis::Z, "Z up")])
    });
    if up != before {
        reply.controls.set_up_axis(up);
    }
    if !scene.variants.is_empty() {
        variants(ui, scene, reply);
    }
}

fn variants(ui: &mut Ui, scene: &SceneSummary, reply: &mut Reply) {
    let Reply { controls, actions } = reply;
    let current = controls.job.scene.variant.as_deref();
    row(ui, "Variant", "The file's sets of materials. A change loads the model again.", |ui| {
        let list = ComboBox::from_id_salt("variant").selected_text(current.unwrap_or(NO_VARIANT)).truncate();
        let list = list.show_ui(ui, |ui| {
            for variant in [None].into_iter().chain(scene.variants.iter().map(|name| Some(&name[..]))) {
                let option = ui.selectable_label(variant == current, variant.unwrap_or(NO_VARIANT));
                if option.clicked() && variant != current {
                    actions.push(Action::ChooseVariant(variant.map(String::from)));
                }
            }
        });
        list.response
    });
}

fn outliner(ui: &mut Ui, state: &State, scene: &SceneSummary, reply: &mut Reply) {
    let controls = &mut reply.controls;
    row(ui, "Search", "Lists only the objects with this in their names.", |ui| {
        ui.add(TextEdit::singleline(&mut controls.layout.search).desired_width(f32::INFINITY))
    });
    let search = controls.layout.search.trim().to_lowercase();
    let is_found =
        |(_, object): &(u32, &Object)| search.is_empty() || object.name.to_lowercase().contains(&search);
    let found = Vec::from_iter((0..).zip(scene.catalog.graph.objects()).filter(is_found));

    let (row_height, id) = (ui.spacing().interact_size.y, Id::unique("listed selection"));
    let mut list = ScrollArea::vertical().max_height(OUTLINER_HEIGHT).auto_shrink([false, true]);
    // What was clicked in the picture is brought into view.
    let is_new = ui.data(|data| data.get_temp(id)) != Some(controls.selection.object);
    if let Some(place) =
        found.iter().position(|(index, _)| is_new && controls.selection.object == Some(*index))
    {
        list = list.vertical_scroll_offset((place as f32 * row_height - OUTLINER_HEIGHT / 2.0).max(0.0));
    }
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        list.show_rows(ui, row_height, found.len(), |ui, visible| {
            for &(index, object) in &found[visible] {
                ui.horizontal(|ui| {
                    let edits = &mut controls.job.scene.edits;
                    let edit = edits.object(&object.name);
                    let is_set_aside = match &edits.isolated {
                        Some(isolated) => *isolated != object.name,
                        None => scene.catalog.graph.pose_above(object, edits).is_hidden,
                    };
                    let mut shows = !edit.hidden;
                    let checkbox = ui.add_enabled(!is_set_aside, Checkbox::without_text(&mut shows));
                    checkbox.widget_info(|| {
                        WidgetInfo::selected(
                            Role::CheckBox,
                            !is_set_aside,
                            shows,
                            format!("Show {}", object.name),
                        )
                    });
                    if checkbox.on_hover_text("Shows or hides it.").changed() {
                        edits.set_object(&object.name, ObjectEdit { hidden: !shows, ..edit });
                    }
                    let name =
                        Button::selectable(controls.selection.object == Some(index), &object.name).truncate();
                    if ui.add(name).clicked() {
                        controls.select_object(Some(index));
                        controls.selection.material = object.materials.first().copied().unwrap_or_default();
                    }
                });
            }
        });
    });
    ui.data_mut(|data| data.insert_temp(id, controls.selection.object));
    if found.is_empty() {
        note(ui, "No object has that in its name.");
    }
    ui.horizontal(|ui| {
        let is_isolating = reply.controls.job.scene.edits.isolated.is_some();
        Command::Isolate.button(ui, Button::new("Isolate").selected(is_isolating), state, reply);
        Command::ShowAll.button(ui, Button::new("Show all"), state, reply);
        Command::FrameSelection.button(ui, Button::new("Frame it"), state, reply);
    });
}

fn placement(ui: &mut Ui, scene: &SceneSummary, object: &Object, reply: &mut Reply) {
    let up = reply.controls.job.up_axis(scene);
    let (edits, (low, high)) = (&mut reply.controls.job.scene.edits, scene.first_extent.subject_bounds(up));
    let before = edits.object(&object.name);
    let mut edit = before.clone();
    let offset = ("Moved by", "Along x, y and z, in the model's units.");
    vector_row(ui, offset, &mut edit.offset, low.distance(high) / 500.0, -1e30..=1e30);
    vector_row(
        ui,
        ("Turned by", "In degrees about x, y and z."),
        &mut edit.turn_degrees,
        0.5,
        -360.0..=360.0,
    );
    vector_row(ui, ("Scaled by", "Along its own x, y and z."), &mut edit.scale, 0.005, ObjectEdit::SCALES);
    if ui.button("Put it back").on_hover_text("To where the model has it.").clicked() {
        edit = ObjectEdit { hidden: edit.hidden, material: edit.material, ..ObjectEdit::default() };
    }
    if edit != before {
        edits.set_object(&object.name, edit);
    }
}
