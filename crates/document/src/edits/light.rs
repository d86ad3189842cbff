//! Changes to a light that is known by its name: the file's own, or a lamp.

use candela_scene::{Light, limits};
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::checked;

/// What is not set stays as the light has it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LightEdit {
    pub on: Option<bool>,
    #[serde(deserialize_with = "checked::share")]
    pub color: Option<Vec3>,
    /// Multiplies its light.
    #[serde(deserialize_with = "checked::amount")]
    pub strength: Option<f32>,
    /// It keeps its direction. A sun has no place.
    #[serde(deserialize_with = "checked::coordinate")]
    pub position: Option<DVec3>,
}

impl LightEdit {
    pub(super) fn over(self, under: Self) -> Self {
        Self {
            on: self.on.or(under.on),
            color: self.color.or(under.color),
            strength: self.strength.or(under.strength),
            position: self.position.or(under.position),
        }
    }

    /// None if that leaves it dark.
    pub fn applied_to(self, mut light: Light) -> Option<Light> {
        light.position_mut().into_iter().zip(self.position).for_each(|(own, place)| *own = place);
        let output = light.output_mut();
        let colored = self.color.map_or(*output, |color| color * output.max_element());
        *output = (colored * self.strength.unwrap_or(1.0)).min(Vec3::splat(limits::RADIANCE));
        (self.on != Some(false) && *output != Vec3::ZERO).then_some(light)
    }
}
