//! What the engine writes: images, checkpoints and parts, and jobs for farms.

pub mod farm;
pub(crate) mod file_lock;
pub(crate) mod film;
pub(crate) mod host_memory;
pub(crate) mod image_file;
pub(crate) mod rescue;
