//! NVIDIA's OptiX, loaded from the driver: it traces rays on a card's ray-tracing cores, and denoises.

mod build;
mod context;
mod denoiser;
#[cfg(windows)]
mod driver_store;
mod instance_tree;
#[cfg(test)]
mod layouts;
mod library;
mod mesh_trees;
mod parameters;
mod pipeline;
mod sys;
mod sys_denoiser;

pub use context::Context;
pub use denoiser::OptixDenoiser;
pub use instance_tree::{InstanceTree, Placement};
pub use library::is_optix_installed;
pub use mesh_trees::{MeshTree, Run};
pub use pipeline::{Pipeline, Programs, RayPrograms};
