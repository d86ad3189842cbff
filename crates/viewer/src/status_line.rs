//! Lets a script follow the window: one line of JSON on standard output for each change that was drawn.

use std::io::Write;

use serde_json::{Value, json};

use crate::state::State;
use crate::ui::picture_rect_px;

#[derive(Default)]
pub struct StatusLines {
    last: Value,
}

impl StatusLines {
    pub fn print_if_changed(&mut self, state: &State, window_id: u64, egui: &egui::Context) {
        let layout = &state.controls.layout;
        let faults = state.faults.iter().map(|fault| {
            json!({ "kind": fault.kind, "code": fault.code, "kernel": fault.kernel, "exception": fault.exception })
        });
        let obstacles = state
            .output_modes
            .iter()
            .filter_map(|status| Some((status.mode.name(), status.obstacle.clone()?)));
        let line = json!({
            "window": window_id,
            "focused": egui.input(|input| input.focused),
            "pointer_down": egui.input(|input| input.pointer.any_down()),
            "scene": state.scene_name(),
            "camera": state.settings.as_ref().map(|settings| settings.camera),
            "size": state.settings.as_ref().map(|settings| settings.size),
            "generation": state.generation,
            "activity": state.status.activity,
            "device": state.status.device.as_ref().map(|device| &device.description),
            "worker": state.status.worker_process,
            "frame": state.shown.map(|shown| shown.frame),
            "mode": state.shown.map(|shown| shown.mode),
            "obstacles": Value::from_iter(obstacles),
            "picture": picture_rect_px(egui),
            "faults": Vec::from_iter(faults),
            "failure_panel": layout.failures,
            "developer_panel": layout.is_developing(),
            "prompt": layout.prompt.as_ref().map(|prompt| &prompt.text),
            "traced_pixel": state.pixel_trace.iter().flatten().next().map(|trace| trace.pixel),
            "error": state.error,
            "notice": state.notice,
        });
        if line != self.last {
            // A script that has stopped reading is no reason to close the window.
            writeln!(std::io::stdout(), "{line}").unwrap_or(());
            self.last = line;
        }
    }
}
