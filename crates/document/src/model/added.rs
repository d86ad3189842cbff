//! The models that join a shot's first one.

use std::f64::consts::FRAC_PI_2;
use std::path::PathBuf;

use candela_scene::{Similarity, UpAxis};
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::checked;

/// With no unit and no up axis, its coordinates are taken for the shot's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AddedModel {
    pub path: PathBuf,
    /// Of its group, and before a slash in all its names. It is stored, so that the file may be renamed.
    #[serde(default)]
    pub name: String,
    #[serde(default, deserialize_with = "checked::unit")]
    pub meters_per_unit: Option<f32>,
    #[serde(default)]
    pub up_axis: Option<UpAxis>,
    /// In the shot's coordinates.
    #[serde(default, deserialize_with = "checked::coordinate")]
    pub offset: DVec3,
}

impl AddedModel {
    pub(super) fn shot_from_file(&self, shots_up: UpAxis, shots_meters_per_unit: f32) -> Similarity {
        let rotation = match (self.up_axis, shots_up) {
            (Some(UpAxis::Y), UpAxis::Z) => DQuat::from_rotation_x(FRAC_PI_2),
            (Some(UpAxis::Z), UpAxis::Y) => DQuat::from_rotation_x(-FRAC_PI_2),
            _ => DQuat::IDENTITY,
        };
        let scale = self.meters_per_unit.map_or(1.0, |own| f64::from(own / shots_meters_per_unit));
        Similarity { scale, rotation, offset: self.offset }
    }
}
