//! The frame's way from the worker's device to the window's texture.
//!
//! The window's `OutputBuffer` allocates a few frame slots and describes them in an `OutputTarget`. The
//! worker's `FrameWriter` fills a free slot, the window presents it and hands it back.
// Without OpenGL there is only the worker's side.
#![cfg_attr(not(feature = "gl"), allow(dead_code))]

#[cfg(feature = "gl")]
mod buffer;
mod card;
#[cfg(feature = "gl")]
mod display_card;
#[cfg(feature = "gl")]
mod interop;
mod mode;
mod probe;
#[cfg(feature = "gl")]
mod slots;
mod target;
#[cfg(feature = "gl")]
mod texture;
mod writer;

#[cfg(feature = "gl")]
pub use buffer::{ModeStatus, OutputBuffer};
#[cfg(feature = "gl")]
pub use interop::card_driving_gl;
pub use mode::{OutputChoice, OutputMode};
pub use probe::probe_output_modes;
pub use target::OutputTarget;
pub use writer::FrameWriter;
