//! The frames of one turn of the model.

use std::path::{Path, PathBuf};

use candela_device::RenderSettings;
use glam::DQuat;

use crate::SceneSummary;

pub const MAX_TURNTABLE_FRAMES: u32 = 9999;

/// One of a turntable's frames, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Turn {
    pub frame: u32,
    pub frames: u32,
}

impl Turn {
    /// With no count, one still, which is None.
    pub fn all(frames: Option<u32>) -> impl Iterator<Item = Option<Self>> {
        (0..frames.unwrap_or(1)).map(move |frame| frames.map(|frames| Self { frame, frames }))
    }

    /// `shot.png` becomes `shot-0001.png`.
    pub fn path(self, path: &Path) -> PathBuf {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{:04}.", self.frame + 1));
        name.push(path.extension().unwrap_or_default());
        path.with_file_name(name)
    }

    /// The camera and the environment go round together, so that it is the model that seems to turn: about
    /// its centre or, seen from inside, about the camera's target.
    pub fn settings(self, still: &RenderSettings, scene: &SceneSummary) -> RenderSettings {
        let mut settings = still.clone();
        if self.frame > 0 {
            let (camera, (low, high)) = (&mut settings.camera, scene.extent.bounds);
            let pivot =
                if camera.eye.clamp(low, high) == camera.eye { camera.target } else { low.midpoint(high) };
            let degrees = -360.0 * f64::from(self.frame) / f64::from(self.frames);
            let turn = DQuat::from_axis_angle(still.environment.up.vector(), degrees.to_radians());
            [camera.eye, camera.target] =
                [camera.eye, camera.target].map(|point| pivot + turn * (point - pivot));
            camera.up = turn * camera.up;
            settings.environment.rotation_degrees += degrees as f32;
        }
        settings
    }
}
