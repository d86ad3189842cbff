use std::path::PathBuf;

use candela_scene::parameter::Domain;
use candela_scene::{Decal, UpAxis};
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::checked;
use crate::keyed::{Keyed, OwnKeys, Values};

/// Of the angle between `facing` and `up`.
const LEAST_SINE: f64 = 1e-3;

/// A `Decal` whose image is a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Keyed<Fields>", into = "Keyed<Fields>")]
pub struct Label {
    pub image: PathBuf,
    pub position: DVec3,
    pub facing: DVec3,
    /// With none, the model's up axis.
    pub up: Option<DVec3>,
    /// By their names in `Decal::PARAMETERS`.
    pub values: Values,
}

impl Label {
    /// To a material.
    pub const MOST: usize = 64;

    pub fn check(&self) -> Result<(), &'static str> {
        match self.up {
            _ if self.image.as_os_str().is_empty() => Err("a label needs an `image`"),
            _ if self.facing.try_normalize().is_none() => Err("a label's `facing` must not be zero"),
            Some(up) if !self.lies_across(up) => {
                Err("a label's `up` must not be zero, or parallel to its `facing`")
            }
            _ => Ok(()),
        }
    }

    fn lies_across(&self, up: DVec3) -> bool {
        self.facing.normalize_or_zero().cross(up.normalize_or_zero()).length() > LEAST_SINE
    }

    /// One that lies flat reads from the model's front.
    pub fn up_in(&self, model: UpAxis) -> DVec3 {
        self.up.unwrap_or(if self.lies_across(model.vector()) { model.vector() } else { -model.front() })
    }

    /// Its `facing` and `up` have unit length, and are at right angles.
    pub fn decal(&self, image: u32, model: UpAxis) -> Decal {
        let facing = self.facing.normalize_or(DVec3::Z);
        let up =
            self.up_in(model).reject_from_normalized(facing).normalize_or(facing.any_orthonormal_vector());
        let [facing, up]: [Vec3; 2] = [facing, up].map(|it| it.as_vec3());
        let mut decal = Decal { image, position: self.position, facing, up, ..Decal::default() };
        for parameter in Decal::PARAMETERS {
            self.values.get(parameter.name).into_iter().for_each(|&value| parameter.set(&mut decal, value));
        }
        decal
    }
}

#[derive(Serialize, Deserialize)]
struct Fields {
    image: PathBuf,
    #[serde(deserialize_with = "checked::coordinate")]
    position: DVec3,
    #[serde(deserialize_with = "checked::coordinate")]
    facing: DVec3,
    #[serde(default, deserialize_with = "checked::coordinate")]
    up: Option<DVec3>,
}

impl OwnKeys for Fields {
    fn declared() -> impl Iterator<Item = (&'static str, Domain)> {
        Decal::PARAMETERS.iter().map(|parameter| (parameter.name, parameter.about.domain))
    }
}

impl TryFrom<Keyed<Fields>> for Label {
    type Error = &'static str;

    fn try_from(Keyed { own, values }: Keyed<Fields>) -> Result<Self, Self::Error> {
        let Fields { image, position, facing, up } = own;
        let label = Self { image, position, facing, up, values };
        label.check().map(|()| label)
    }
}

impl From<Label> for Keyed<Fields> {
    fn from(Label { image, position, facing, up, values }: Label) -> Self {
        Self { own: Fields { image, position, facing, up }, values }
    }
}
