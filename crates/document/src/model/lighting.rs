//! The lights that a model has under a set of edits.

use candela_scene::{Light, UpAxis};

use super::names::unique;
use crate::{Edits, SceneSummary};

impl Edits {
    /// One for each lamp, all different. They go by their places in the list until they have their own.
    pub fn lamp_names(&self) -> Vec<String> {
        let name = |(lamp, number): (&crate::Lamp, u32)| match &lamp.name[..] {
            "" => format!("Lamp {number}"),
            own => own.to_owned(),
        };
        let names = Vec::from_iter(self.lamps.iter().zip(1..).map(name));
        unique(names.iter().map(String::as_str), "Lamp")
    }
}

/// With the edits that have no light to apply to. `extra` are those of `--light`, which have no names.
pub(super) fn lights_of(
    scene: &SceneSummary,
    extra: &[Light],
    edits: &Edits,
    up: UpAxis,
) -> (Vec<Light>, Vec<String>) {
    let (lamp_names, unit) = (edits.lamp_names(), scene.meters_per_unit.unwrap_or(1.0));
    let edited = |name: &String, light: Light| {
        let edit = edits.lights.get(name).copied();
        match &edits.solo {
            Some(solo) if solo != name => None,
            Some(_) => crate::LightEdit { on: None, ..edit.unwrap_or_default() }.applied_to(light),
            None => edit.map_or(Some(light.clone()), |edit| edit.applied_to(light)),
        }
    };
    let of_file = scene.lights.iter().filter_map(|(name, light)| edited(name, light.clone()));
    let lamps = (edits.lamps.iter().zip(&lamp_names))
        .filter_map(|(lamp, name)| edited(name, lamp.light(up.vector().as_vec3(), unit)?));
    let lights = of_file.chain(extra.iter().filter(|_| edits.solo.is_none()).cloned()).chain(lamps);
    let is_lost =
        |name: &&String| !lamp_names.contains(name) && scene.lights.iter().all(|own| own.0 != **name);
    let lost = edits.lights.keys().chain(&edits.solo).filter(is_lost);
    let told = |name| format!("the model has no light {name:?}; its edits are kept for when it returns");
    (lights.collect(), lost.map(told).collect())
}
