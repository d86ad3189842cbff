//! Readies a material for packing.

use candela_scene::{Mapping, Material, Pattern, Scene, Slot, TextureImages};
use candela_shaders::abi::LEAST_IOR_CONTRAST;
use glam::{Affine2, Vec2, Vec3};

use super::textures::TextureList;

/// With every value in its range, its lengths in the file's units, and without what cannot show.
pub(super) fn tidied(material: &Material, scene: &Scene, textures: &TextureList) -> Material {
    let mut tidy = material.clone();
    for parameter in Material::PARAMETERS {
        parameter.set(&mut tidy, parameter.about.form.domain.clamp(parameter.get(material)));
    }
    // A model's index may lie past those that users can set, and gives an opaque surface its reflectance.
    tidy.ior = material.ior;
    if tidy.is_solid_glass() && (tidy.ior - 1.0).abs() < LEAST_IOR_CONTRAST {
        tidy.roughness = 0.0;
    }
    if let (Some(cutoff), None, false) = (tidy.opacity_cutoff, &tidy.opacity_texture, tidy.uses_vertex_alpha)
    {
        tidy.opacity = f32::from(tidy.opacity >= cutoff);
        tidy.opacity_cutoff = None;
    }
    if tidy.is_open_pbr() {
        tidy.emission *= Vec3::ONE.lerp(tidy.coat_color, tidy.coat);
        tidy.anisotropy_only_roughens = false;
    } else if tidy.specular > 1.0 {
        (tidy.specular_color, tidy.specular) = (tidy.specular_color * tidy.specular, 1.0);
    }
    for slot in Slot::all() {
        if slot.of(&tidy).is_some() && !slot.shows_in(&tidy) {
            *slot.of_mut(&mut tidy) = None;
        }
    }
    settle_lengths(&mut tidy, scene);
    settle_projection(&mut tidy, scene, textures);
    tidy
}

fn settle_lengths(it: &mut Material, scene: &Scene) {
    let scale = it.scale / scene.meters_per_unit.filter(|_| it.in_meters).unwrap_or(1.0);
    let Material {
        transmission_depth, subsurface_radius, pattern_size, projection_size, edge_radius, ..
    } = it;
    for length in [transmission_depth, subsurface_radius, pattern_size, projection_size, edge_radius] {
        *length = (*length * scale).min(f32::MAX);
    }
    if !it.pattern_size.is_normal() {
        it.pattern = Pattern::None;
    }
}

fn settle_projection(material: &mut Material, scene: &Scene, textures: &TextureList) {
    if material.projection == Mapping::Auto && scene.meshes.iter().all(|mesh| !mesh.uvs.is_empty()) {
        material.projection = Mapping::Uv;
    }
    // A repeat is square, and an image keeps its shape in it.
    for slot in Slot::all()
        .filter(|_| !matches!(material.projection, Mapping::Uv | Mapping::Auto))
        .collect::<Vec<_>>()
    {
        if let Some(texture) = slot.of_mut(material)
            && let TextureImages::Single(image) = texture.images
        {
            let stretch = Vec2::new(1.0, textures.aspect_of(image));
            texture.texture_from_uv *=
                Affine2::from_scale_angle_translation(stretch, 0.0, 0.5 - 0.5 * stretch);
        }
    }
}
