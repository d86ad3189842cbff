//! The panels. Each draws from the state and writes what the user wants into a `Reply`.

mod arranging;
mod color;
mod commands;
mod declared;
mod icons;
mod panels;
mod screen;
#[cfg(test)]
mod tests;
mod theme;
mod units;
mod widgets;

pub use self::screen::{CHROME_SIZE, picture_rect_px, show};
pub use self::theme::{BACKDROP, apply_theme};
use crate::action::Action;
use crate::controls::Controls;
use crate::navigation::Move;
use crate::state::State;

/// A draft of the controls for widgets to edit, and whatever else was asked for.
struct Reply {
    controls: Controls,
    actions: Vec<Action>,
    /// In view, and not there yet.
    thumbnails: Vec<crate::subject::Subject>,
}

impl Reply {
    fn move_camera(&mut self, state: &State, movement: Move) {
        self.controls.camera = state.moved_camera(&self.controls, movement).or(self.controls.camera);
    }
}
