use std::path::PathBuf;
use std::sync::Arc;

use candela_scene::{Camera, Upright};

use crate::first_view::Survey;
use crate::{Catalog, Edits, Extent};

/// What is known of a scene without its meshes and images.
#[derive(Clone, Debug, Default)]
pub struct SceneSummary {
    /// It stays the same through edits.
    pub id: u64,
    pub path: Option<PathBuf>,
    pub extent: Arc<Extent>,
    /// With no edits, so that the first view does not follow an object that is being moved.
    pub first_extent: Arc<Extent>,
    pub catalog: Arc<Catalog>,
    pub edits: Edits,
    /// Why some of the edits do not show.
    pub lost_edits: Vec<String>,
    pub cameras: Vec<Camera>,
    /// Width over height of what the first of them framed, if the file says.
    pub frame_aspect: Option<f32>,
    pub upright: Upright,
    /// With none, a unit is a metre.
    pub meters_per_unit: Option<f32>,
    /// The names of a glTF file's sets of materials.
    pub variants: Vec<String>,
    pub triangles: u64,
    pub lights_itself: bool,
    /// Of a scene with light, cameras or staging of its own, or that may be a room.
    pub survey: Option<Arc<Survey>>,
    pub warnings: Vec<String>,
    pub missing_textures: Vec<String>,
    pub files: Vec<PathBuf>,
    pub load_seconds: f64,
}

impl SceneSummary {
    /// How much more than the file's camera a picture of this shape must see in height, to hold the same width.
    pub fn widening(&self, aspect: f32) -> f32 {
        // Files round their aspect ratio.
        self.frame_aspect.map(|own| own / aspect).filter(|&factor| factor > 1.001).unwrap_or(1.0)
    }
}
