use glam::{DMat3, DVec2, DVec3, Vec2};
use serde::{Deserialize, Serialize};

use crate::bounds::{box_corners, enclose};
use crate::parameter::Choice;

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
    /// Along the view axis. The camera sees nothing nearer, though that still casts shadows.
    #[serde(default)]
    pub near_distance: Option<f32>,
    /// Moves the frame to the right and up, in heights of the picture, without turning the camera.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub shift: Vec2,
}

fn is_zero(shift: &Vec2) -> bool {
    *shift == Vec2::ZERO
}

/// Focal lengths are those of a full-frame camera, whose picture is this high.
const SENSOR_HEIGHT_MM: f32 = 24.0;

impl Projection {
    pub fn of_focal_length(millimetres: f32) -> Self {
        Self::Perspective { vertical_fov_degrees: Self::fov_degrees_of(millimetres) }
    }

    pub fn fov_degrees_of(focal_length_mm: f32) -> f32 {
        2.0 * (SENSOR_HEIGHT_MM / 2.0 / focal_length_mm).atan().to_degrees()
    }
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
    #[serde(alias = "y")]
    Y,
    #[serde(alias = "z")]
    Z,
}

impl Choice for UpAxis {
    const OPTIONS: &[(Self, &str, &str)] = &[(Self::Y, "Y", "Y up"), (Self::Z, "Z", "Z up")];
}

impl UpAxis {
    pub fn vector(self) -> DVec3 {
        match self {
            Self::Y => DVec3::Y,
            Self::Z => DVec3::Z,
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::Y => Self::Z,
            Self::Z => Self::Y,
        }
    }

    /// The azimuth goes from the front towards +X.
    pub fn direction(self, azimuth_degrees: f64, elevation_degrees: f64) -> DVec3 {
        let (azimuth, elevation) = (azimuth_degrees.to_radians(), elevation_degrees.to_radians());
        let level = self.front() * azimuth.cos() + DVec3::X * azimuth.sin();
        level * elevation.cos() + self.vector() * elevation.sin()
    }

    /// The side that a model's front faces, by the habit of the tools that use this axis.
    pub fn front(self) -> DVec3 {
        match self {
            Self::Y => DVec3::Z,
            Self::Z => DVec3::NEG_Y,
        }
    }
}

impl Camera {
    pub const MOST_SHIFT: f32 = 10.0;

    /// A three-quarter view from the front right that just holds `bounds`. `aspect` is width over height.
    pub fn framing(bounds: (DVec3, DVec3), up: UpAxis, aspect: f32) -> Self {
        let view = Self {
            eye: up.direction(32.0, 20.0),
            target: DVec3::ZERO,
            up: up.vector(),
            projection: Projection::Perspective { vertical_fov_degrees: 30.0 },
            aperture_radius: 0.0,
            focus_distance: None,
            near_distance: None,
            shift: Vec2::ZERO,
        };
        view.reframed(bounds, aspect)
    }

    /// Looks the same way through the same lens, from where `bounds` just fits the picture.
    pub fn reframed(&self, bounds: (DVec3, DVec3), aspect: f32) -> Self {
        self.fitted(&box_corners(bounds).collect::<Vec<_>>(), aspect)
    }

    /// The same for a `Scene::outline`, which gives a tighter picture than the box around it.
    pub fn fitted(&self, points: &[DVec3], aspect: f32) -> Self {
        const FILLED_PART: f64 = 0.9;
        if points.is_empty() {
            return *self;
        }
        let back = (self.eye - self.target).normalize_or(DVec3::Z);
        let right = self.up.cross(back).normalize_or(back.any_orthonormal_vector());
        let file_from_view = DMat3::from_cols(right, back.cross(right), back);
        let in_view = || points.iter().map(|point| file_from_view.transpose() * (point - points[0]));
        let (min, max) = enclose(in_view());
        let diagonal = Some(min.distance(max)).filter(|&length| length > 0.0).unwrap_or(1.0);
        let filled = DVec2::new(aspect.into(), 1.0) * FILLED_PART;
        let middle = min.midpoint(max);
        let (eye, projection) = match self.projection {
            Projection::Perspective { vertical_fov_degrees } => {
                // Push the four sides of the view against the points; the eye is where they meet.
                let slope = filled * f64::from(vertical_fov_degrees / 2.0).to_radians().tan();
                let reach = |side: f64| {
                    in_view()
                        .map(|point| point.truncate() * side + slope * point.z)
                        .fold(DVec2::MIN, DVec2::max)
                };
                let (high, low) = (reach(1.0), reach(-1.0));
                let depth = ((high + low) / (2.0 * slope)).max_element().max(max.z + 0.05 * diagonal);
                (((high - low) / 2.0).extend(depth), self.projection)
            }
            Projection::Orthographic { .. } => {
                let height = ((max - min).truncate() / filled).max_element().max(0.02 * diagonal) as f32;
                (middle + DVec3::Z * 2.0 * diagonal, Projection::Orthographic { height })
            }
        };
        let [eye, target] = [eye, eye.with_z(middle.z)].map(|point| points[0] + file_from_view * point);
        Self {
            eye,
            target,
            projection,
            focus_distance: None,
            near_distance: None,
            shift: Vec2::ZERO,
            ..*self
        }
    }

    /// Sees this many times as high and as wide, from the same place.
    pub fn widened(&self, factor: f32) -> Self {
        let projection = match self.projection {
            _ if factor == 1.0 => self.projection,
            Projection::Perspective { vertical_fov_degrees } => {
                let slope = (vertical_fov_degrees / 2.0).to_radians().tan() * factor;
                Projection::Perspective { vertical_fov_degrees: (2.0 * slope.atan().to_degrees()).min(179.0) }
            }
            Projection::Orthographic { height } => Projection::Orthographic { height: height * factor },
        };
        Self { projection, shift: self.shift / factor, ..*self }
    }

    /// An orthographic camera has none.
    pub fn focal_length_mm(&self) -> Option<f32> {
        let Projection::Perspective { vertical_fov_degrees } = self.projection else { return None };
        Some(SENSOR_HEIGHT_MM / 2.0 / (vertical_fov_degrees / 2.0).to_radians().tan())
    }

    pub fn with_focal_length(&self, millimetres: f32) -> Self {
        Self { projection: Projection::of_focal_length(millimetres), ..*self }
    }

    /// Looks level, and shifts the frame so that what was in its middle stays there. A view that is too steep for that
    /// is left as it is, and so is an orthographic one, whose verticals never lean.
    pub fn with_upright_verticals(&self, up: UpAxis) -> Self {
        let Some(focal_length_mm) = self.focal_length_mm() else { return *self };
        let (up, forward) = (up.vector(), (self.target - self.eye).normalize_or_zero());
        let heights = f64::from(focal_length_mm / SENSOR_HEIGHT_MM);
        let pictures_up = self.up.reject_from_normalized(forward).normalize_or_zero();
        let middle = (self.target - self.eye)
            + pictures_up * (self.eye.distance(self.target) * f64::from(self.shift.y) / heights);
        let level = middle.reject_from_normalized(up);
        let shift = self.shift.with_y((middle.dot(up) / level.length() * heights) as f32);
        let focus_distance =
            self.focus_distance.map(|it| it * (level.length() / self.eye.distance(self.target)) as f32);
        let upright = Self { target: self.eye + level, up, shift, focus_distance, ..*self };
        upright.check().map_or(*self, |()| upright)
    }

    /// Says why this camera can take no picture, if so.
    pub fn check(&self) -> Result<(), String> {
        let is_positive = |value: f32| value.is_finite() && value > 0.0;
        let view = self.target - self.eye;
        let fault = if ![self.eye, self.target, self.up].iter().all(|vector| vector.as_vec3().is_finite()) {
            "the camera's eye, target and up must be finite numbers"
        } else if view.try_normalize().is_none() {
            "the camera's eye and target are the same point"
        } else if view.normalize().cross(self.up.normalize_or_zero()).length() < 1e-6 {
            "the camera's up direction is zero or parallel to its view"
        } else if !(self.aperture_radius == 0.0 || is_positive(self.aperture_radius)) {
            "the aperture must be zero or more"
        } else if !self.focus_distance.is_none_or(is_positive) {
            "the focus distance must be more than zero"
        } else if !self.near_distance.is_none_or(is_positive) {
            "the near distance must be more than zero"
        } else if !self.shift.abs().cmple(Vec2::splat(Self::MOST_SHIFT)).all() {
            "the shift must lie between -10 and 10 heights of the picture"
        } else {
            match self.projection {
                Projection::Perspective { vertical_fov_degrees: fov } if !(fov > 0.0 && fov < 180.0) => {
                    "the field of view must lie between 0 and 180 degrees"
                }
                Projection::Orthographic { height } if !is_positive(height) => {
                    "the orthographic height must be more than zero"
                }
                _ => return Ok(()),
            }
        };
        Err(fault.to_owned())
    }
}
