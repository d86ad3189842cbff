//! The records that only the rich build of the kernels reads: the rest of OpenPBR, the mapping, the pattern and the labels.

use candela_scene::{Axis, Channel, Decal, Mapping, Material, Scene, Texture, UpAxis, Wrap};
use candela_shaders::abi::{DecalRecord, MaterialDetail, MaterialMapping, TexturedColor, TexturedNumber};
use glam::{Vec2, Vec3};

use super::texels::Reading;
use super::textures::TextureList;

pub(super) fn is_placed(material: &Material) -> bool {
    material.is_projected() || material.has_pattern() || !material.decals.is_empty()
}

/// Whether the full build would get it wrong. Textures that cannot show must be gone.
pub(super) fn has_detail(it: &Material) -> bool {
    let coat = (it.coat_color, it.coat_ior, it.coat_darkening, it.coat_roughness_anisotropy);
    let rare_maps = [
        &it.base_weight_texture,
        &it.ior_texture,
        &it.anisotropy_weight_texture,
        &it.transmission_color_texture,
        &it.transmission_depth_texture,
        &it.coat_color_texture,
        &it.coat_ior_texture,
        &it.fuzz_weight_texture,
    ];
    it.is_open_pbr()
        || is_placed(it)
        || (it.base_weight, it.base_diffuse_roughness, it.edge_radius) != (1.0, 0.0, 0.0)
        || it.has_subsurface()
        || it.has_thin_film()
        || it.is_cloudy()
        || it.disperses()
        || it.transmits() && it.transmission_depth == 0.0 && it.transmission_color != Vec3::ONE
        || it.is_coated() && coat != (Vec3::ONE, 1.5, 0.0, 0.0)
        || rare_maps.iter().any(|map| map.is_some())
}

pub(super) fn detail(it: &Material, textures: &mut TextureList, first_decal: usize) -> MaterialDetail {
    let mut color = |color, map| TexturedColor { color, texture: textures.add(map, Reading::Color) };
    let specular_color = color(it.specular_color, &it.specular_color_texture);
    let transmission_color = color(it.transmission_color, &it.transmission_color_texture);
    let transmission_scatter = color(it.transmission_scatter, &it.transmission_scatter_texture);
    let subsurface_color = color(it.subsurface_color, &it.subsurface_color_texture);
    let subsurface_radius_scale = color(it.subsurface_radius_scale, &it.subsurface_radius_scale_texture);
    let coat_color = color(it.coat_color, &it.coat_color_texture);
    let coat_tangent_texture = textures.add(&it.coat_tangent_texture, Reading::Vector);
    let mut number = |value, map| TexturedNumber { value, texture: textures.add_scalar(map) };
    MaterialDetail {
        specular_color,
        transmission_color,
        transmission_scatter,
        subsurface_color,
        subsurface_radius_scale,
        coat_color,
        base_weight: number(it.base_weight, &it.base_weight_texture),
        diffuse_roughness: number(it.base_diffuse_roughness, &it.base_diffuse_roughness_texture),
        ior: number(it.ior.min(f32::MAX), &it.ior_texture),
        anisotropy: number(1.0, &it.anisotropy_weight_texture),
        transmission_depth: number(it.transmission_depth, &it.transmission_depth_texture),
        transmission_anisotropy: number(
            it.transmission_scatter_anisotropy,
            &it.transmission_scatter_anisotropy_texture,
        ),
        dispersion: number(it.transmission_dispersion_scale, &it.transmission_dispersion_scale_texture),
        abbe_number: number(
            it.transmission_dispersion_abbe_number,
            &it.transmission_dispersion_abbe_number_texture,
        ),
        subsurface: number(it.subsurface_weight, &it.subsurface_weight_texture),
        subsurface_radius: number(it.subsurface_radius, &it.subsurface_radius_texture),
        subsurface_anisotropy: number(
            it.subsurface_scatter_anisotropy,
            &it.subsurface_scatter_anisotropy_texture,
        ),
        fuzz: number(it.fuzz_weight, &it.fuzz_weight_texture),
        coat_anisotropy: number(it.coat_roughness_anisotropy, &it.coat_roughness_anisotropy_texture),
        coat_ior: number(it.coat_ior, &it.coat_ior_texture),
        coat_darkening: number(it.coat_darkening, &it.coat_darkening_texture),
        film: number(it.thin_film_weight, &it.thin_film_weight_texture),
        film_thickness: number(it.thin_film_thickness, &it.thin_film_thickness_texture),
        film_ior: number(it.thin_film_ior, &it.thin_film_ior_texture),
        pattern_color: it.pattern_color,
        pattern: it.pattern as u32,
        pattern_size: it.pattern_size,
        pattern_roughness: it.pattern_roughness,
        pattern_bump: it.pattern_bump,
        edge_radius: it.edge_radius,
        coat_turns: it.coat_anisotropy_rotation,
        coat_tangent_texture,
        first_decal: first_decal as u32,
        decal_count: it.decals.len() as u32,
    }
}

pub(super) fn mapping(material: &Material, scene: &Scene) -> MaterialMapping {
    let axis = match (material.axis, scene.upright.axis) {
        (Axis::X, _) => 0,
        (Axis::Y, _) | (Axis::Up, UpAxis::Y) => 1,
        (Axis::Z, _) | (Axis::Up, UpAxis::Z) => 2,
    };
    let kind = if is_placed(material) { material.projection } else { Mapping::Uv };
    MaterialMapping { kind: kind as u32, axis, size: material.projection_size, padding: 0 }
}

pub(super) fn decal(decal: &Decal, scene: &Scene, textures: &mut TextureList) -> DecalRecord {
    let image =
        Some(Texture { wrap: [Wrap::Clamp; 2], channel: Channel::Alpha, ..Texture::of_image(decal.image) });
    // Either way it stops short of a bottle's far wall.
    let usual_depth = 0.5 * if decal.radius > 0.0 { decal.radius } else { decal.width };
    DecalRecord {
        color: TexturedColor { color: decal.base_color, texture: textures.add(&image, Reading::Color) },
        position: (decal.position - scene.origin).as_vec3(),
        radius: decal.radius,
        facing: decal.facing,
        depth: if decal.depth > 0.0 { decal.depth } else { usual_depth },
        up: decal.up,
        specular: decal.specular_weight,
        size: Vec2::new(decal.width, decal.width / textures.aspect_of(decal.image)),
        opacity: TexturedNumber { value: decal.geometry_opacity, texture: textures.add_scalar(&image) },
        metallic: decal.base_metalness,
        roughness: decal.specular_roughness,
        padding: [0; 2],
    }
}
