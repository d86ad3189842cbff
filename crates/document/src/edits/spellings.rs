//! The keys that a material's table may have in the place of those that Candela writes: OpenPBR's luminance, and
//! the keys of project formats 1 and 2.

use candela_scene::parameter::{Domain, MOST, Value};
use candela_scene::{Material, Slot};
use glam::Vec3;

use crate::keyed::Values;

pub const LUMINANCE: (&str, Domain) = ("emission_luminance", Domain::Number(0.0, MOST));

/// A parameter's was its field's name, but for these three.
pub fn earlier_keys() -> impl Iterator<Item = (&'static str, Domain)> {
    let renamed = Material::PARAMETERS.iter().filter(|it| it.key() != it.name);
    renamed.map(|it| (it.name, it.about.form.domain)).chain([
        ("sheen_color", Domain::Color(1.0)),
        ("sheen_roughness", Domain::Number(0.0, 1.0)),
        ("absorption", Domain::Color(MOST)),
    ])
}

/// From a table's keys to the names in `Material::PARAMETERS`.
pub fn by_name(mut stored: Values) -> Result<Values, String> {
    let luminance = stored.remove(LUMINANCE.0);
    let (mut values, mut keys) = (Values::new(), std::collections::BTreeMap::new());
    for (key, value) in stored {
        for (name, value) in meaning(key, value) {
            if let Some(other) = keys.insert(name, key) {
                return Err(twice(other, key));
            }
            values.insert(name, value);
        }
    }
    if let Some(Value::Number(nits)) = luminance {
        let color = if let Some(&Value::Color(color)) = values.get("emission") { color } else { Vec3::ONE };
        let radiance = color * (nits / Material::NITS_PER_RADIANCE);
        values.insert("emission", Value::Color(radiance.min(Vec3::splat(MOST))));
    }
    Ok(values)
}

fn meaning(key: &'static str, value: Value) -> Vec<(&'static str, Value)> {
    match (key, value) {
        ("sheen_color", Value::Color(color)) => {
            let it = Material::default().with_sheen(color);
            vec![("fuzz_weight", Value::Number(it.fuzz_weight)), ("fuzz_color", Value::Color(it.fuzz_color))]
        }
        ("sheen_roughness", _) => vec![("fuzz_roughness", value)],
        ("absorption", Value::Color(per_length)) => {
            // Any less, and the depth would be out of its range.
            let shows = per_length.max_element() > 2.0 / MOST;
            let it = Material::default().absorbing(if shows { per_length } else { Vec3::ZERO });
            vec![
                ("transmission_color", Value::Color(it.transmission_color)),
                ("transmission_depth", Value::Number(it.transmission_depth)),
            ]
        }
        _ => vec![(Material::PARAMETERS.iter().find(|it| it.key() == key).map_or(key, |it| it.name), value)],
    }
}

pub fn slot(key: &str) -> Option<Slot> {
    Slot::named(match key {
        "sheen_color" => "fuzz_color",
        "sheen_roughness" => "fuzz_roughness",
        key => key,
    })
}

pub fn twice(key: &str, other: &str) -> String {
    format!("`{key}` and `{other}` set the same thing; keep one")
}
