//! One material, turned into the records that kernels read.

use candela_scene::{Material, Texture};
use candela_shaders::abi::{
    MATERIAL_ABSORBS, MATERIAL_HAS_LAYERS, MATERIAL_HAS_MAPS, MATERIAL_IS_THIN_WALLED,
    MATERIAL_USES_VERTEX_COLORS, MIN_ROUGHNESS, MaterialCutout, MaterialFinish, MaterialLayers, MaterialMaps,
    NO_CALLABLE, NO_TEXTURE, TexturedColor,
};
use glam::Vec3;

use super::albedo::AlbedoTable;
use super::texels::Reading;
use super::textures::TextureList;
use super::{MaterialTraits, Shading};

/// How high white stands above black in a bump map of strength 1, in widths of the texture.
const BUMP_HEIGHT: f32 = 0.005;
/// Solid glass this close to an index of 1 hardly bends light, so its roughness cannot show.
const MIN_ROUGH_IOR_CONTRAST: f32 = 0.01;
const MAX_IOR: f32 = 10.0;

pub(super) struct Records {
    pub base_color: TexturedColor,
    pub emission: TexturedColor,
    pub finish: MaterialFinish,
    pub maps: MaterialMaps,
    pub layers: MaterialLayers,
    pub cutout: MaterialCutout,
    pub shading: Shading,
    pub traits: MaterialTraits,
}

impl Records {
    pub fn new(material: &Material, textures: &mut TextureList, albedos: &mut AlbedoTable) -> Self {
        let material = &tidied(material);
        let mut colored = |color, texture: &Option<Texture>| TexturedColor {
            color,
            texture: textures.add(texture, Reading::Color),
        };
        let base_color = colored(material.base_color, &material.base_color_texture);
        let emission = colored(material.emission, &material.emission_texture);
        let maps = maps(material, textures);
        let layers = layers(material, textures, albedos);
        let cutout = MaterialCutout {
            opacity: material.opacity,
            texture: textures.add_scalar(&material.opacity_texture),
            cutoff: material.opacity_cutoff.unwrap_or(-1.0),
            padding: 0,
        };

        let has_maps =
            [maps.specular, maps.metallic, maps.roughness, maps.normal, maps.bump] != [NO_TEXTURE; 5];
        let has_grain = material.anisotropy > 0.0 || material.callable.is_some();
        let has_layers = has_grain
            || material.transmission > 0.0
            || material.coat > 0.0
            || material.sheen_color != Vec3::ZERO;
        let is_textured = has_maps
            || [base_color.texture, emission.texture, cutout.texture] != [NO_TEXTURE; 3]
            || [layers.transmission_texture, layers.coat_texture, layers.coat_roughness_texture]
                != [NO_TEXTURE; 3];
        let has_cutout = cutout.opacity < 1.0 || cutout.texture != NO_TEXTURE;
        let is_glossy = material.specular > 0.0 || material.metallic > 0.0;
        if is_glossy || has_layers {
            albedos.add_reflection();
        }
        let shading = if has_layers {
            Shading::Full
        } else if is_glossy || is_textured || has_cutout || material.uses_vertex_colors {
            Shading::Simple
        } else {
            Shading::Lambert
        };

        let flags = [
            (material.uses_vertex_colors, MATERIAL_USES_VERTEX_COLORS),
            (has_maps, MATERIAL_HAS_MAPS),
            (has_layers, MATERIAL_HAS_LAYERS),
            (material.thin_walled, MATERIAL_IS_THIN_WALLED),
            (is_solid_glass(material) && material.absorption != Vec3::ZERO, MATERIAL_ABSORBS),
        ];
        let flags = flags.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag).sum();
        let emission_texture = material.emission_texture.as_ref();
        let traits = MaterialTraits {
            has_cutout,
            mean_emission: material.emission
                * emission_texture.map_or(Vec3::ONE, |map| textures.mean_color(map)),
            needs_uvs: is_textured || has_grain,
            needs_tangents: maps.normal != NO_TEXTURE || has_grain,
            needs_colors: material.uses_vertex_colors,
        };
        Self { base_color, emission, finish: finish(material, flags), maps, layers, cutout, shading, traits }
    }
}

fn is_solid_glass(material: &Material) -> bool {
    material.transmission > 0.0 && !material.thin_walled
}

/// With every value in its range, and without what cannot show.
fn tidied(material: &Material) -> Material {
    let mut tidy = material.clone();
    for color in [&mut tidy.base_color, &mut tidy.sheen_color] {
        *color = color.clamp(Vec3::ZERO, Vec3::ONE);
    }
    for color in [&mut tidy.emission, &mut tidy.absorption, &mut tidy.specular_color] {
        *color = color.max(Vec3::ZERO);
    }
    for share in [&mut tidy.anisotropy, &mut tidy.sheen_roughness] {
        *share = share.clamp(0.0, 1.0);
    }
    tidy.ior = tidy.ior.clamp(1.0 / MAX_IOR, MAX_IOR);
    if is_solid_glass(&tidy) && (tidy.ior - 1.0).abs() < MIN_ROUGH_IOR_CONTRAST {
        tidy.roughness = 0.0;
    }
    if let (Some(cutoff), None) = (tidy.opacity_cutoff, &tidy.opacity_texture) {
        tidy.opacity = f32::from(tidy.opacity >= cutoff);
        tidy.opacity_cutoff = None;
    }
    for (factor, texture) in [
        (&mut tidy.metallic, &mut tidy.metallic_texture),
        (&mut tidy.roughness, &mut tidy.roughness_texture),
        (&mut tidy.specular, &mut tidy.specular_texture),
        (&mut tidy.transmission, &mut tidy.transmission_texture),
        (&mut tidy.coat, &mut tidy.coat_texture),
        (&mut tidy.coat_roughness, &mut tidy.coat_roughness_texture),
        (&mut tidy.opacity, &mut tidy.opacity_texture),
    ] {
        *factor = factor.clamp(0.0, 1.0);
        texture.take_if(|_| *factor == 0.0);
    }
    tidy.emission_texture.take_if(|_| tidy.emission == Vec3::ZERO);
    tidy.coat_roughness_texture.take_if(|_| tidy.coat == 0.0);
    tidy.normal_texture.take_if(|_| tidy.normal_strength == 0.0);
    tidy.bump_texture.take_if(|_| tidy.bump_strength == 0.0);
    tidy
}

fn finish(material: &Material, flags: u32) -> MaterialFinish {
    let reflectance = ((material.ior - 1.0) / (material.ior + 1.0)).powi(2);
    let facing_reflectance = (material.specular_color * reflectance).min(Vec3::ONE);
    MaterialFinish {
        facing_reflectance,
        // Schlick's curve would give a rim to a surface with an index of 1. Below water's 2%, the rim fades.
        grazing_reflectance: (facing_reflectance.max_element() / 0.02).min(1.0),
        specular: material.specular,
        metallic: material.metallic,
        roughness: material.roughness,
        flags,
    }
}

fn maps(material: &Material, textures: &mut TextureList) -> MaterialMaps {
    MaterialMaps {
        specular: textures.add_scalar(&material.specular_texture),
        metallic: textures.add_scalar(&material.metallic_texture),
        roughness: textures.add_scalar(&material.roughness_texture),
        normal: textures.add(&material.normal_texture, Reading::Vector),
        bump: textures.add_scalar(&material.bump_texture),
        normal_strength: material.normal_strength,
        bump_height: material.bump_strength * BUMP_HEIGHT,
        padding: 0,
    }
}

fn layers(material: &Material, textures: &mut TextureList, albedos: &mut AlbedoTable) -> MaterialLayers {
    // A callable program may turn any lobe on.
    let may_change = material.callable.is_some();
    let is_rough = material.roughness >= MIN_ROUGHNESS;
    let has_rough_glass = may_change || is_solid_glass(material) && is_rough;
    let is_anisotropic = may_change || material.anisotropy > 0.0 && is_rough;
    let has_sheen = may_change || material.sheen_color != Vec3::ZERO;
    MaterialLayers {
        transmission: material.transmission,
        transmission_texture: textures.add_scalar(&material.transmission_texture),
        ior: material.ior,
        glass_slice: if has_rough_glass { albedos.add_glass(material.ior) } else { 0 },
        coat: material.coat,
        coat_texture: textures.add_scalar(&material.coat_texture),
        coat_roughness: material.coat_roughness,
        coat_roughness_texture: textures.add_scalar(&material.coat_roughness_texture),
        sheen_color: material.sheen_color,
        sheen_roughness: material.sheen_roughness,
        anisotropy: material.anisotropy,
        anisotropy_turns: material.anisotropy_rotation,
        first_anisotropic_slice: if is_anisotropic { albedos.add_anisotropic() } else { 0 },
        sheen_slice: if has_sheen { albedos.add_sheen() } else { 0 },
        absorption: material.absorption,
        callable: material.callable.unwrap_or(NO_CALLABLE),
    }
}
