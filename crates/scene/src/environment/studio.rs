//! Soft boxes in a plain room, placed for the default camera.

use glam::{Vec2, Vec3, vec3};
use serde::{Deserialize, Serialize};

use super::{EnvironmentMap, direction_at, smoothstep};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Studio {
    /// Neutral light under which any model is well exposed.
    #[default]
    Soft,
    /// A white tent, with faint shadows.
    Bright,
    /// A hard key light and two rims, in a dark room.
    Dramatic,
    WarmAndCool,
}

struct SoftBox {
    axis: Vec3,
    /// Half its width and height, at a distance of 1.
    half_size: Vec2,
    radiance: Vec3,
}

impl SoftBox {
    fn radiance_from(&self, direction: Vec3) -> Vec3 {
        let depth = direction.dot(self.axis);
        if depth <= 0.0 {
            return Vec3::ZERO;
        }
        let right = Vec3::Y.cross(self.axis).normalize();
        let across =
            Vec2::new(direction.dot(right), direction.dot(self.axis.cross(right))) / depth / self.half_size;
        self.radiance * smoothstep(1.1, 0.8, across.x.abs()) * smoothstep(1.1, 0.8, across.y.abs())
    }
}

impl EnvironmentMap {
    pub fn studio(studio: Studio) -> Self {
        let soft_box = |azimuth, elevation, half_width, half_height, radiance| SoftBox {
            axis: direction_at(azimuth, elevation),
            half_size: Vec2::new(half_width, half_height),
            radiance,
        };
        let (white, warm, cool) = (Vec3::ONE, vec3(1.0, 0.62, 0.32), vec3(0.35, 0.58, 1.0));
        // The room's radiance below and above, and its lamps.
        let (floor, ceiling, lamps) = match studio {
            Studio::Soft => {
                let key = soft_box(-18.0, 42.0, 0.3, 0.24, 9.0 * white);
                let fill = soft_box(92.0, 24.0, 0.4, 0.35, 1.3 * white);
                let rim = soft_box(175.0, 42.0, 0.4, 0.14, 5.0 * white);
                let overhead = soft_box(32.0, 86.0, 0.4, 0.4, 0.8 * white);
                (0.1 * white, 0.3 * white, vec![key, fill, rim, overhead])
            }
            Studio::Bright => {
                let key = soft_box(-10.0, 50.0, 0.5, 0.4, 3.5 * white);
                let strip = soft_box(110.0, 30.0, 0.12, 0.6, 2.5 * white);
                (1.3 * white, 1.1 * white, vec![key, strip])
            }
            Studio::Dramatic => {
                let key = soft_box(-40.0, 38.0, 0.16, 0.16, 42.0 * white);
                let rims = [150.0, -105.0].map(|azimuth| soft_box(azimuth, 32.0, 0.07, 0.4, 22.0 * white));
                (0.02 * white, 0.035 * white, [key].into_iter().chain(rims).collect())
            }
            Studio::WarmAndCool => {
                let key = soft_box(-28.0, 34.0, 0.28, 0.24, 17.0 * warm);
                let rim = soft_box(125.0, 32.0, 0.22, 0.4, 12.0 * cool);
                (vec3(0.06, 0.07, 0.1), vec3(0.13, 0.16, 0.25), vec![key, rim])
            }
        };
        Self::from_fn(256, |direction| {
            let room = floor.lerp(ceiling, smoothstep(-0.9, 0.4, direction.y));
            room + lamps.iter().map(|lamp| lamp.radiance_from(direction)).sum::<Vec3>()
        })
    }
}
