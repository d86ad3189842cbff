//! A material's labels.

use candela_document::{Label, SceneSummary};
use candela_scene::Decal;
use egui::{Button, Ui};

use crate::controls::{Click, Controls};
use crate::ui::declared::control;
use crate::ui::widgets::vector_row;

/// Returns whether the user wants to add one.
pub fn show(ui: &mut Ui, scene: &SceneSummary, labels: &mut Vec<Label>, controls: &mut Controls) -> bool {
    let (selected, click) = (&mut controls.selection.label, &mut controls.click);
    let add = ui.add_enabled(labels.len() < Label::MOST, Button::new("Add a label…"));
    let adds = add.on_hover_text("An image. Then click where it should go.").clicked();
    let Some(last) = labels.len().checked_sub(1) else { return adds };
    for (index, label) in labels.iter().enumerate() {
        let name = format!("{}. {}", index + 1, label.image.file_name().unwrap_or_default().display());
        if ui.add(Button::selectable(index == last.min(*selected), name).truncate()).clicked() {
            *selected = index;
        }
    }
    let index = last.min(*selected);
    place(ui, scene, &mut labels[index]);
    finish(ui, scene, &mut labels[index]);
    ui.horizontal(|ui| {
        let by_click = Button::new("Place by a click").selected(*click == Click::PlaceLabel);
        if ui.add(by_click).on_hover_text("Then click a surface in the picture.").clicked() {
            *click = if *click == Click::PlaceLabel { Click::Select } else { Click::PlaceLabel };
        }
        if ui.button("Remove").clicked() {
            labels.remove(index);
            *click = Click::Select;
        }
    });
    adds
}

fn place(ui: &mut Ui, scene: &SceneSummary, label: &mut Label) {
    let ((low, high), first_up) = (scene.first_extent.bounds, label.up_in(scene.upright.axis));
    let (mut placed, mut up) = (label.clone(), first_up);
    let position = ("Position", "Of its middle, on the model as its file has it.");
    vector_row(ui, position, &mut placed.position, low.distance(high) / 1000.0, -1e30..=1e30);
    vector_row(ui, ("Facing", "The direction out of the surface."), &mut placed.facing, 0.005, -1.0..=1.0);
    vector_row(ui, ("Top", "The direction to the image's top."), &mut up, 0.005, -1.0..=1.0);
    placed.up = if up == first_up { placed.up } else { Some(up) };
    // A project could not hold it.
    if placed.check().is_ok() {
        *label = placed;
    }
}

fn finish(ui: &mut Ui, scene: &SceneSummary, label: &mut Label) {
    let decal = label.decal(0, scene.upright.axis);
    for parameter in Decal::PARAMETERS {
        let changed = control(ui, &parameter.about, &format!("{}.", parameter.help), parameter.get(&decal));
        label.values.extend(changed.map(|value| (parameter.name, value)));
    }
}
