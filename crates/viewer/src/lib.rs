//! The window: shows frames and failures, and traces no ray.
//!
//! Internal to Candela: this crate has no stable API.
//!
//! The panels in `ui` draw a plain `State` and return `Action`s. The `App` carries those out on the
//! render session, and folds the session's events back into the state.

mod action;
mod app;
mod controls;
mod dressing;
mod files;
mod gl_window;
mod navigation;
mod nodes;
mod options;
mod painter;
mod path_prompt;
mod placing;
mod state;
mod subject;
mod sweeps;
mod thumbnails;
mod ui;
mod variants;
mod window;

pub use gl_window::probe_gl;
pub use options::{Benchmark, ViewerError, ViewerOptions};
pub use window::run;
