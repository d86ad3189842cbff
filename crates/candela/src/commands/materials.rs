//! Lists the material library, or what a file or a folder holds.

use candela_document::{Library, LibraryMaterial};
use candela_scene::Material;
use serde_json::json;

use crate::cli::MaterialsArguments;
use crate::terminal::{Exit, Failure, Outcome, print, print_json, say};

pub fn materials(MaterialsArguments { source, json }: MaterialsArguments) -> Outcome {
    let mut library = Library::load();
    if let Some(path) = &source {
        library = library.read(path).map_err(Failure::bad_input)?;
    }
    library.warnings.iter().for_each(|warning| say(format_args!("warning: {warning}")));
    if json {
        let materials = library.families.iter().flat_map(|family| {
            family.materials.iter().map(move |LibraryMaterial { name, edit, file }| {
                // JSON holds only Unicode.
                let file = file.as_ref().map(|path| path.to_string_lossy());
                json!({ "name": name, "family": family.name, "file": file, "table": serde_json::to_value(edit).ok() })
            })
        });
        print_json(&json!({ "materials": Vec::from_iter(materials), "warnings": library.warnings }));
    } else if source.is_some() {
        library.materials().for_each(describe);
    } else {
        for family in &library.families {
            let names = Vec::from_iter(family.materials.iter().map(|material| &material.name[..]));
            print(format_args!("{}: {}", family.name, names.join(", ")));
        }
    }
    Ok(Exit::DONE)
}

/// By how it differs from OpenPBR's defaults.
fn describe(LibraryMaterial { name, edit, .. }: &LibraryMaterial) {
    let (material, usual) = (edit.applied_to(&Material::default()), Material::open_pbr());
    print(name);
    for parameter in Material::PARAMETERS.iter().filter(|it| it.get(&material) != it.get(&usual)) {
        print(format_args!("  {} = {}", parameter.key(), parameter.get(&material)));
    }
    for (slot, map) in &edit.textures {
        print(format_args!("  textures.{} = {}", slot.key(), map.path.display()));
    }
}
