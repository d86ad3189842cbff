//! Materials from a file or a folder of their own, whose images have not been read.

use std::path::PathBuf;

use glam::Vec2;

use super::{Channel, Material, Slot};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MaterialFile {
    /// Never empty.
    pub materials: Vec<DescribedMaterial>,
    /// What was left out, and why.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DescribedMaterial {
    /// Its slots are empty.
    pub material: Material,
    pub maps: Vec<(Slot, MapFile)>,
}

/// An image file, and how a slot reads it.
#[derive(Clone, Debug, PartialEq)]
pub struct MapFile {
    pub path: PathBuf,
    /// With none, the slot decides.
    pub channel: Option<Channel>,
    /// As `Texture::levels`.
    pub levels: [f32; 2],
    /// How often it repeats along u and v.
    pub repeat: Vec2,
}

impl MapFile {
    pub fn at(path: PathBuf) -> Self {
        Self { path, channel: None, levels: [0.0, 1.0], repeat: Vec2::ONE }
    }
}
