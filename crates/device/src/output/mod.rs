//! The frame's way from the worker's device to the window's texture.

mod mode;
mod target;

pub use mode::{OutputChoice, OutputMode};
pub use target::OutputTarget;
