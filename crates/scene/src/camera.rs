use glam::DVec3;
use serde::{Deserialize, Serialize};

/// Right-handed, in the file's coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Camera {
    pub eye: DVec3,
    pub target: DVec3,
    pub up: DVec3,
    pub projection: Projection,
    /// In scene units; 0 keeps everything sharp.
    pub aperture_radius: f32,
    /// Along the view axis; with none, the target is in focus.
    pub focus_distance: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Projection {
    Perspective { vertical_fov_degrees: f32 },
    Orthographic { height: f32 },
}

/// Which of the file's axes points at the sky. It turns the environment and the default camera.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum UpAxis {
    #[default]
    Y,
    Z,
}
