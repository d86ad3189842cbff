use std::path::PathBuf;

use glam::DVec3;

use crate::{Camera, Image, Instance, Light, Material, Mesh};

/// Everything that was read from a scene file. All numbers are finite and all indices in range.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// Where instances' world space has its zero, in the file's coordinates. A survey far from the
    /// file's own zero keeps its detail in single precision this way.
    pub origin: DVec3,
    pub meshes: Vec<Mesh>,
    /// A mesh is drawn once for each instance that names it.
    pub instances: Vec<Instance>,
    pub materials: Vec<Material>,
    pub images: Vec<Image>,
    pub lights: Vec<Light>,
    pub cameras: Vec<Camera>,
    pub warnings: Vec<String>,
    /// Texture paths, as the file spells them, that led nowhere.
    pub missing_textures: Vec<String>,
    /// Every file that was read, the scene file first.
    pub files: Vec<PathBuf>,
}
