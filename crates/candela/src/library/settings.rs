//! The choices that a renderer takes.

use std::path::PathBuf;

use candela_document::Lighting;
use candela_render::DeviceChoice;
use candela_scene::Projection;

/// Where the kernels run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// The first card, or the CPU if there is none or it keeps failing.
    #[default]
    Auto,
    /// All cores.
    Cpu,
    /// A card, counted from 0.
    Cuda(u32),
}

impl Device {
    pub(super) fn choice(self) -> DeviceChoice {
        match self {
            Self::Auto => DeviceChoice::Auto,
            Self::Cpu => DeviceChoice::Cpu,
            Self::Cuda(ordinal) => DeviceChoice::Cuda(ordinal),
        }
    }
}

/// What lights the scene from all around.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Environment {
    /// A studio, with a ground that catches shadows, unless the scene lights itself.
    #[default]
    Auto,
    /// Darkness.
    None,
    /// An equirectangular HDR or EXR.
    File(PathBuf),
}

impl Environment {
    pub(super) fn lighting(self) -> Lighting {
        match self {
            Self::Auto => Lighting::Auto,
            Self::None => Lighting::None,
            Self::File(path) => Lighting::File(path),
        }
    }
}

/// The scene's axis that points at the sky.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UpAxis {
    /// As in glTF.
    Y,
    /// As in most CAD programs.
    Z,
}

impl UpAxis {
    pub(super) fn axis(self) -> candela_scene::UpAxis {
        match self {
            Self::Y => candela_scene::UpAxis::Y,
            Self::Z => candela_scene::UpAxis::Z,
        }
    }
}

/// A perspective camera, in the scene's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Where it is.
    pub eye: [f64; 3],
    /// The point in the middle of the image, which is in focus.
    pub target: [f64; 3],
    /// The direction that is up in the image.
    pub up: [f64; 3],
    /// The vertical field of view.
    pub fov_degrees: f32,
    /// The radius of the lens; 0 keeps everything sharp.
    pub aperture_radius: f32,
}

impl Camera {
    /// With Y up, and a field of view of 30 degrees.
    pub fn look_at(eye: [f64; 3], target: [f64; 3]) -> Self {
        Self { eye, target, up: [0.0, 1.0, 0.0], fov_degrees: 30.0, aperture_radius: 0.0 }
    }

    pub(super) fn lens(self) -> candela_scene::Camera {
        candela_scene::Camera {
            eye: self.eye.into(),
            target: self.target.into(),
            up: self.up.into(),
            projection: Projection::Perspective { vertical_fov_degrees: self.fov_degrees },
            aperture_radius: self.aperture_radius,
            focus_distance: None,
            near_distance: None,
            shift: glam::Vec2::ZERO,
        }
    }
}
