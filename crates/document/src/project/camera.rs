//! A camera as a project has it.

use candela_scene::{Camera, Projection};
use glam::{DVec3, Vec2};
use serde::{Deserialize, Serialize};

use crate::{Focus, NamedCamera};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Fields {
    eye: DVec3,
    target: DVec3,
    up: DVec3,
    fov_degrees: Option<f32>,
    /// Only read: it is saved as the field of view.
    focal_length_mm: Option<f32>,
    orthographic_height: Option<f32>,
    #[serde(default)]
    aperture_radius: f32,
    f_stop: Option<f32>,
    focus_distance: Option<f32>,
    focus_on: Option<String>,
    near_distance: Option<f32>,
    shift: Option<Vec2>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Fields", into = "Fields")]
pub struct CameraTable(pub Camera, pub Focus);

impl TryFrom<Fields> for CameraTable {
    type Error = String;

    fn try_from(fields: Fields) -> Result<Self, String> {
        let Fields { eye, target, up, aperture_radius, f_stop, focus_distance, near_distance, .. } = fields;
        let projection = match (fields.fov_degrees, fields.focal_length_mm, fields.orthographic_height) {
            (Some(vertical_fov_degrees), None, None) => Projection::Perspective { vertical_fov_degrees },
            (None, Some(millimetres), None) => Projection::of_focal_length(millimetres),
            (None, None, Some(height)) => Projection::Orthographic { height },
            _ => {
                return Err(
                    "a camera needs either `fov_degrees`, `focal_length_mm` or `orthographic_height`".into(),
                );
            }
        };
        if f_stop.is_some_and(|it| !Focus::F_STOPS.contains(&it)) {
            return Err(format!("`f_stop` goes from {} to {}", Focus::F_STOPS.start(), Focus::F_STOPS.end()));
        }
        let shift = fields.shift.unwrap_or_default();
        let camera =
            Camera { eye, target, up, projection, aperture_radius, focus_distance, near_distance, shift };
        camera.check().map(|()| Self(camera, Focus { f_stop, on: fields.focus_on }))
    }
}

impl From<CameraTable> for Fields {
    fn from(CameraTable(camera, focus): CameraTable) -> Self {
        let Camera { eye, target, up, projection, aperture_radius, focus_distance, near_distance, shift } =
            camera;
        let (fov_degrees, orthographic_height) = match projection {
            Projection::Perspective { vertical_fov_degrees } => (Some(vertical_fov_degrees), None),
            Projection::Orthographic { height } => (None, Some(height)),
        };
        Self {
            eye,
            target,
            up,
            fov_degrees,
            focal_length_mm: None,
            orthographic_height,
            aperture_radius,
            f_stop: focus.f_stop,
            focus_distance,
            focus_on: focus.on,
            near_distance,
            shift: (shift != Vec2::ZERO).then_some(shift),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NamedCameraTable {
    name: String,
    camera: CameraTable,
}

impl From<NamedCamera> for NamedCameraTable {
    fn from(NamedCamera { name, camera, focus }: NamedCamera) -> Self {
        Self { name, camera: CameraTable(camera, focus) }
    }
}

impl From<NamedCameraTable> for NamedCamera {
    fn from(NamedCameraTable { name, camera: CameraTable(camera, focus) }: NamedCameraTable) -> Self {
        Self { name, camera, focus }
    }
}
