//! `KHR_materials_variants`: other sets of materials for the same meshes.

use gltf::json::Value;

use super::values::items;
use crate::text;

const EXTENSION: &str = "KHR_materials_variants";

pub(super) fn names(root: &Value) -> Vec<String> {
    let name = |(index, variant): (usize, &Value)| match variant["name"].as_str() {
        Some(name) => text::lossy(name.as_bytes()),
        None => format!("variant {index}"),
    };
    items(&root["extensions"][EXTENSION]["variants"]).iter().enumerate().map(name).collect()
}

/// Makes the variant's materials the primitives' own. One that it does not name keeps its usual material.
pub(super) fn choose(root: &mut Value, variant: usize) {
    for primitive in list(root, "meshes").flat_map(|mesh| list(mesh, "primitives")) {
        let mut mappings = items(&primitive["extensions"][EXTENSION]["mappings"]).iter();
        if let Some(mapping) = mappings.find(|it| items(&it["variants"]).contains(&variant.into())) {
            primitive["material"] = mapping["material"].clone();
        }
    }
}

fn list<'a>(owner: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    owner.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}
