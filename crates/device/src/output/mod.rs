//! The frame's way from the worker's device to the window's texture.
//!
//! The window's `OutputBuffer` allocates a few frame slots and describes them in an `OutputTarget`. The
//! worker's `FrameWriter` fills a free slot, the window presents it and hands it back.

mod buffer;
mod card;
mod display_card;
mod interop;
mod mode;
mod probe;
mod slots;
mod target;
mod texture;
mod writer;

pub use buffer::{ModeStatus, OutputBuffer};
pub use interop::card_driving_gl;
pub use mode::{OutputChoice, OutputMode};
pub use probe::probe_output_modes;
pub use target::OutputTarget;
pub use writer::FrameWriter;
