//! A scene, its BVH and its environment, laid out as the kernels read them.

mod bvh;
mod duplicates;
mod emitters;
mod environment;
mod geometry;
mod light_tree;
mod scene;
mod vertex;

pub use bvh::{BvhHeader, BvhStats, PackedBvh, PackedBvhHandle};
pub use environment::{EnvironmentHeader, PackedEnvironment, PackedEnvironmentHandle};
pub use scene::{PackedScene, PackedSceneHandle, SceneHeader, WorldFrame};
