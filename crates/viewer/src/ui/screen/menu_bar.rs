//! Menus, the tools, the latest notice, and the buttons that every session needs.

use egui::{Align, Button, Label, Layout, MenuBar, RichText, Ui, vec2};

use crate::action::{Action, Departure};
use crate::controls::Tool;
use crate::state::State;
use crate::ui::Reply;
use crate::ui::arranging::Arrange as How;
use crate::ui::commands::Command::{self, *};
use crate::ui::icons::{self, Icon};
use crate::ui::widgets::primary_button;

/// Each menu's groups of commands.
const MENUS: [(&str, &[&[Command]]); 4] = [
    (
        "File",
        &[
            &[Open, OpenByPath, Import, OpenEnvironment, Reload, ReplaceModel],
            &[SaveProject, SaveProjectAs],
            &[Export, SaveImage, CopyImage],
            &[Quit],
        ],
    ),
    (
        "Edit",
        &[
            &[Undo, Redo],
            &[Arrange(How::Duplicate), Arrange(How::Delete), Arrange(How::Group), Arrange(How::Split)],
            &[Arrange(How::Drop), Arrange(How::Stack), Arrange(How::Centre)],
            &[CopyMaterial, PasteMaterial, UnlinkMaterial],
            &[Arrange(How::Hide), Isolate, ShowAll],
        ],
    ),
    (
        "View",
        &[
            &[FrameAll, FrameSelection, ResetView, TurnUpAxis, Fly],
            &[Library, SidePanel, DeveloperPanel],
            &[Failures, Log],
        ],
    ),
    ("Help", &[&[Welcome, Shortcuts, Doctor]]),
];

pub fn show(ui: &mut Ui, state: &State, reply: &mut Reply) {
    let usual_style = ui.style().clone();
    ui.add_space((ui.available_height() - ui.spacing().interact_size.y) / 2.0 - 1.0);
    MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding = vec2(6.0, 3.0);
        for (title, groups) in MENUS {
            ui.menu_button(title, |ui| {
                ui.set_min_width(220.0);
                for (index, group) in groups.iter().enumerate() {
                    if index > 0 {
                        ui.separator();
                    }
                    group.iter().for_each(|command| command.menu_item(ui, state, reply));
                    if group.contains(&Open) {
                        recent_files(ui, state, reply);
                    }
                }
            });
        }
        ui.add_space(12.0);
        ui.set_style(usual_style);
        ui.spacing_mut().item_spacing.x = 3.0;
        let library = Button::new((icons::text(Icon::LayoutGrid), "Library"));
        Library.button(ui, library.selected(reply.controls.layout.library), state, reply);
        ui.add_space(10.0);
        Undo.icon(ui, (Icon::Undo2, "Undo"), false, state, reply);
        Redo.icon(ui, (Icon::Redo2, "Redo"), false, state, reply);
        ui.add_space(10.0);
        for (tool, icon, name) in [
            (Tool::Move, Icon::Move, "Move"),
            (Tool::Turn, Icon::RotateCw, "Turn"),
            (Tool::Scale, Icon::Scaling, "Scale"),
        ] {
            UseTool(tool).icon(ui, (icon, name), reply.controls.tool == Some(tool), state, reply);
        }
        ui.add_space(10.0);
        FrameAll.icon(ui, (Icon::Scan, "Frame all"), false, state, reply);
        Fly.icon(ui, (Icon::Footprints, "Fly"), reply.controls.flying, state, reply);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            Export.button(ui, primary_button("Export"), state, reply);
            let paused = state.controls.paused;
            Pause.icon(
                ui,
                if paused { (Icon::Play, "Resume") } else { (Icon::Pause, "Pause") },
                paused,
                state,
                reply,
            );
            if let Some(notice) = &state.notice {
                ui.add_space(12.0);
                ui.add(Label::new(RichText::new(notice).weak()).truncate());
            }
        });
    });
}

fn recent_files(ui: &mut Ui, state: &State, reply: &mut Reply) {
    ui.add_enabled_ui(!state.preferences.recent.is_empty(), |ui| {
        ui.menu_button("Open recent", |ui| {
            for path in &state.preferences.recent {
                if ui.button(path.display().to_string()).clicked() {
                    reply.actions.push(Action::Leave(Departure::Open(path.clone())));
                }
            }
        })
    });
}
