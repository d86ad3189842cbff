//! The models, their objects, and where the selection stands.

mod models;
mod outliner;
mod placement;
mod rows;

use std::sync::Arc;

use candela_document::SceneSummary;
use egui::Ui;

use crate::state::State;
use crate::ui::Reply;
use crate::ui::arranging::Arrange;
use crate::ui::commands::Command;
use crate::ui::icons::Icon;
use crate::ui::widgets::section;

const TOOLS: [(Command, Icon, &str); 7] = [
    (Command::Isolate, Icon::ScanEye, "Isolate"),
    (Command::ShowAll, Icon::Eye, "Show all"),
    (Command::FrameSelection, Icon::Focus, "Frame it"),
    (Command::Arrange(Arrange::Duplicate), Icon::Copy, "Duplicate"),
    (Command::Arrange(Arrange::Group), Icon::FolderPlus, "Group"),
    (Command::Arrange(Arrange::Split), Icon::Ungroup, "Split"),
    (Command::Arrange(Arrange::Delete), Icon::Trash2, "Delete"),
];

pub fn show(ui: &mut Ui, state: &State, scene: &Arc<SceneSummary>, reply: &mut Reply) {
    section(ui, "Models", |ui| models::show(ui, state, scene, reply));
    section(ui, "Objects", |ui| {
        outliner::show(ui, scene, &mut reply.controls);
        ui.horizontal(|ui| {
            for (command, icon, name) in TOOLS {
                let is_on = command == Command::Isolate && reply.controls.job.scene.edits.isolated.is_some();
                command.icon(ui, (icon, name), is_on, state, reply);
            }
        });
    });
    section(ui, "Placement", |ui| placement::show(ui, state, scene, reply));
}
