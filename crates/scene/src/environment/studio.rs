//! The default light: soft boxes in a grey room, placed for the default camera.

use glam::{Vec2, Vec3};

use super::{EnvironmentMap, direction_at, smoothstep};

struct SoftBox {
    axis: Vec3,
    /// Half its width and height, at a distance of 1.
    half_size: Vec2,
    radiance: f32,
}

impl SoftBox {
    fn radiance_from(&self, direction: Vec3) -> f32 {
        let depth = direction.dot(self.axis);
        if depth <= 0.0 {
            return 0.0;
        }
        let right = Vec3::Y.cross(self.axis).normalize();
        let across =
            Vec2::new(direction.dot(right), direction.dot(self.axis.cross(right))) / depth / self.half_size;
        self.radiance * smoothstep(1.1, 0.8, across.x.abs()) * smoothstep(1.1, 0.8, across.y.abs())
    }
}

impl EnvironmentMap {
    /// Neutral light under which any model is well exposed.
    pub fn studio() -> Self {
        let soft_box = |azimuth, elevation, half_width, half_height, radiance| SoftBox {
            axis: direction_at(azimuth, elevation),
            half_size: Vec2::new(half_width, half_height),
            radiance,
        };
        let key = soft_box(-18.0, 42.0, 0.3, 0.24, 9.0);
        let fill = soft_box(92.0, 24.0, 0.4, 0.35, 1.3);
        let rim = soft_box(175.0, 42.0, 0.4, 0.14, 5.0);
        let overhead = soft_box(32.0, 86.0, 0.4, 0.4, 0.8);
        let lamps = [key, fill, rim, overhead];
        Self::from_fn(256, |direction| {
            let room = 0.1 + 0.2 * smoothstep(-0.9, 0.4, direction.y);
            Vec3::splat(room + lamps.iter().map(|lamp| lamp.radiance_from(direction)).sum::<f32>())
        })
    }
}
