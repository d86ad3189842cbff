//! Menus, the latest notice, and the three buttons that every session needs.

use egui::{Align, Button, Label, Layout, MenuBar, RichText, Ui, vec2};

use super::Reply;
use super::commands::Command::{self, *};
use crate::state::State;

/// Each menu's groups of commands.
const MENUS: [(&str, &[&[Command]]); 3] = [
    ("File", &[&[Open, OpenByPath, OpenEnvironment, Reload], &[SaveImage], &[Quit]]),
    ("View", &[&[FrameAll, ResetView], &[SidePanel, DeveloperPanel], &[Failures, Log]]),
    ("Help", &[&[Shortcuts, Doctor]]),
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
                }
            });
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.set_style(usual_style);
            SaveImage.button(ui, Button::new("Save image"), state, reply);
            let paused = state.controls.paused;
            Pause.button(
                ui,
                Button::new(if paused { "Resume" } else { "Pause" }).selected(paused),
                state,
                reply,
            );
            FrameAll.button(ui, Button::new("Frame all"), state, reply);
            if let Some(notice) = &state.notice {
                ui.add_space(12.0);
                ui.add(Label::new(RichText::new(notice).weak()).truncate());
            }
        });
    });
}
