use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

/// A lamp, in the file's coordinates. Directions have unit length and point the way the light travels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Light {
    /// A surface that faces it at distance d receives an irradiance of `intensity / d²`.
    Point {
        position: DVec3,
        intensity: Vec3,
        /// The light fades to nothing at this distance, as glTF recommends.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        range: Option<f32>,
    },
    /// Full inside the inner angle, dark outside the outer one. Both are measured from the axis.
    Spot {
        position: DVec3,
        direction: Vec3,
        intensity: Vec3,
        inner_degrees: f32,
        outer_degrees: f32,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        range: Option<f32>,
    },
    Sun {
        direction: Vec3,
        irradiance: Vec3,
        diameter_degrees: f32,
    },
    /// A rectangle that emits towards `cross(edge_u, edge_v)`.
    Area {
        center: DVec3,
        edge_u: Vec3,
        edge_v: Vec3,
        radiance: Vec3,
    },
}

impl Light {
    /// Between lux or candela and the scene's units. It is the factor by which Blender turns its lamps into glTF's.
    pub const LUMENS_PER_WATT: f32 = 683.0;

    /// A sun has none.
    pub fn position_mut(&mut self) -> Option<&mut DVec3> {
        match self {
            Self::Point { position, .. }
            | Self::Spot { position, .. }
            | Self::Area { center: position, .. } => Some(position),
            Self::Sun { .. } => None,
        }
    }

    /// Its intensity, irradiance or radiance.
    pub fn output_mut(&mut self) -> &mut Vec3 {
        let (Self::Point { intensity: output, .. }
        | Self::Spot { intensity: output, .. }
        | Self::Sun { irradiance: output, .. }
        | Self::Area { radiance: output, .. }) = self;
        output
    }
}
