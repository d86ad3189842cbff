//! Lays out the window: the bars, the side panel, the picture, and what floats over it.

mod dragging;
mod failure_panel;
mod gizmo;
mod library;
mod menu_bar;
mod overlays;
mod status_bar;
mod tool_windows;
mod variant_bar;
mod viewport;
mod welcome;

use egui::{Frame, Margin, Panel, TextureId, Ui, Vec2};

pub use self::viewport::picture_rect_px;
use super::{Reply, commands, panels, theme};
use crate::action::Action;
use crate::state::State;

const MENU_HEIGHT: f32 = 32.0;
pub(super) const STATUS_HEIGHT: f32 = 28.0;
const SIDE_WIDTH: f32 = 312.0;
/// What the bars and the side panel take from the window.
pub const CHROME_SIZE: Vec2 = Vec2::new(SIDE_WIDTH, MENU_HEIGHT + STATUS_HEIGHT);

pub fn show(ui: &mut Ui, state: &State, picture: TextureId) -> Vec<Action> {
    let mut reply = Reply { controls: state.controls.clone(), actions: Vec::new(), thumbnails: Vec::new() };
    commands::run_shortcuts(ui.ctx(), state, &mut reply);

    // Not what the panels leave: a wide value in one of them must not resize the picture and restart it.
    let mut viewport = ui.max_rect();
    viewport.min.y += MENU_HEIGHT;
    let has_library = reply.controls.layout.library;
    viewport.min.x += if has_library { library::WIDTH } else { 0.0 };
    viewport.max -=
        Vec2::new(if reply.controls.layout.side_hidden { 0.0 } else { SIDE_WIDTH }, STATUS_HEIGHT);

    let bar = Frame::NONE.fill(theme::PANEL).inner_margin(Margin::symmetric(10, 0));
    Panel::top("menu")
        .exact_size(MENU_HEIGHT)
        .frame(bar)
        .show(ui, |ui| menu_bar::show(ui, state, &mut reply));
    Panel::bottom("status").exact_size(STATUS_HEIGHT).frame(bar).show(ui, |ui| {
        status_bar::show(ui, state, &mut reply);
    });
    if !reply.controls.layout.side_hidden {
        let frame = bar.inner_margin(Margin { left: 14, right: 0, top: 8, bottom: 0 });
        let panel = Panel::right("side").exact_size(SIDE_WIDTH).resizable(false).frame(frame);
        panel.show(ui, |ui| panels::show(ui, state, &mut reply));
    }
    if has_library {
        let frame = bar.inner_margin(Margin { left: 12, right: 0, top: 8, bottom: 0 });
        let panel = Panel::left("library").exact_size(library::WIDTH).resizable(false).frame(frame);
        panel.show(ui, |ui| library::show(ui, state, &mut reply));
    }
    viewport::show(ui, viewport, state, picture, &mut reply);

    variant_bar::show(ui.ctx(), viewport, &mut reply.controls);
    welcome::show(ui.ctx(), viewport, state, &mut reply);
    overlays::show(ui.ctx(), viewport, state, &mut reply);
    failure_panel::show(ui.ctx(), viewport, state, &mut reply);
    tool_windows::show(ui.ctx(), viewport, state, &mut reply);

    if reply.thumbnails != state.thumbnails.wanted {
        reply.actions.push(Action::WantThumbnails(reply.thumbnails));
    }
    if reply.controls.job != state.controls.job {
        reply.controls.job.orient_edits();
    }
    let adjusted = (reply.controls != state.controls).then(|| Action::Adjust(Box::new(reply.controls)));
    adjusted.into_iter().chain(reply.actions).collect()
}
