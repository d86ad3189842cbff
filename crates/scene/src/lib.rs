//! Reads scene files into plain data: meshes, materials, textures, lights and cameras.
//!
//! Internal to Candela: this crate has no stable API.

mod camera;
mod environment;
mod image;
mod light;
mod material;
mod mesh;
mod scene;

pub use camera::{Camera, Projection, UpAxis};
pub use environment::EnvironmentMap;
pub use image::{Image, Pixels};
pub use light::Light;
pub use material::{Channel, Material, Texture, TextureImages, Wrap};
pub use mesh::{Instance, Mesh};
pub use scene::Scene;
