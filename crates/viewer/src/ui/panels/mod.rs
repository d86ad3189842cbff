//! The side panel, and its tabs.

mod camera;
mod declared;
mod developer;
mod light;
mod material;
mod output;
mod scene;

use egui::{Frame, Margin, ScrollArea, Ui};

use super::Reply;
use super::widgets::segments;
use crate::controls::Tab;
use crate::state::State;

const TABS: [(Option<Tab>, &str); 5] = [
    (Some(Tab::Scene), "Scene"),
    (Some(Tab::Material), "Material"),
    (Some(Tab::Light), "Light"),
    (Some(Tab::Camera), "Camera"),
    (Some(Tab::Output), "Output"),
];

pub fn show(ui: &mut Ui, state: &State, reply: &mut Reply) {
    // The scroll bar lies in this margin, clear of the controls.
    let padded = Frame::NONE.inner_margin(Margin { left: 0, right: 14, top: 0, bottom: 6 });
    let layout = &mut reply.controls.layout;
    let mut tab = (!layout.developer).then_some(layout.tab);
    padded.show(ui, |ui| segments(ui, &mut tab, &TABS));
    tab.into_iter().for_each(|tab| layout.show(tab));
    ScrollArea::vertical().id_salt(tab.map(|tab| tab as u8)).auto_shrink(false).show(ui, |ui| {
        padded.show(ui, |ui| match (tab, &state.scene) {
            (None, _) => developer::show(ui, state, reply),
            (Some(_), None) => drop(ui.weak("No scene yet")),
            (Some(Tab::Scene), Some(scene)) => scene::show(ui, state, scene, reply),
            (Some(Tab::Material), Some(scene)) => material::show(ui, state, scene, reply),
            (Some(Tab::Light), Some(scene)) => light::show(ui, state, scene, reply),
            (Some(Tab::Camera), Some(_)) => camera::show(ui, state, reply),
            (Some(Tab::Output), Some(_)) => output::show(ui, state, reply),
        });
    });
}
