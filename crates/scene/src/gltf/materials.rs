//! From glTF's materials and their extensions to the principled material. docs/gltf.md has the table.

use std::f32::consts::TAU;

use glam::Vec3;
use gltf::json::Value;

use super::textures::{Textures, UvSets};
use super::values::{color, fraction, number};
use crate::image::textures::Content;
use crate::parameter::MOST;
use crate::{Channel, Material, Texture, text};

const BASE_COLOR: &str = "/pbrMetallicRoughness/baseColorTexture";
const METALLIC_ROUGHNESS: &str = "/pbrMetallicRoughness/metallicRoughnessTexture";
const SPECULAR: &str = "/extensions/KHR_materials_specular/specularTexture";
const SPECULAR_COLOR: &str = "/extensions/KHR_materials_specular/specularColorTexture";
const DIFFUSE: &str = "/extensions/KHR_materials_pbrSpecularGlossiness/diffuseTexture";
const SPECULAR_GLOSSINESS: &str = "/extensions/KHR_materials_pbrSpecularGlossiness/specularGlossinessTexture";
const NORMAL: &str = "/normalTexture";
const EMISSIVE: &str = "/emissiveTexture";
const TRANSMISSION: &str = "/extensions/KHR_materials_transmission/transmissionTexture";
const ANISOTROPY: &str = "/extensions/KHR_materials_anisotropy/anisotropyTexture";
const COAT: &str = "/extensions/KHR_materials_clearcoat/clearcoatTexture";
const COAT_ROUGHNESS: &str = "/extensions/KHR_materials_clearcoat/clearcoatRoughnessTexture";
const COAT_NORMAL: &str = "/extensions/KHR_materials_clearcoat/clearcoatNormalTexture";
const SHEEN_COLOR: &str = "/extensions/KHR_materials_sheen/sheenColorTexture";
const SHEEN_ROUGHNESS: &str = "/extensions/KHR_materials_sheen/sheenRoughnessTexture";
const FILM: &str = "/extensions/KHR_materials_iridescence/iridescenceTexture";
const FILM_THICKNESS: &str = "/extensions/KHR_materials_iridescence/iridescenceThicknessTexture";
const TRANSLUCENCY: &str = "/extensions/KHR_materials_diffuse_transmission/diffuseTransmissionTexture";
const TRANSLUCENT_COLOR: &str =
    "/extensions/KHR_materials_diffuse_transmission/diffuseTransmissionColorTexture";
const LAYERS: [&str; 11] = [
    TRANSMISSION,
    ANISOTROPY,
    COAT,
    COAT_ROUGHNESS,
    COAT_NORMAL,
    SHEEN_COLOR,
    SHEEN_ROUGHNESS,
    FILM,
    FILM_THICKNESS,
    TRANSLUCENCY,
    TRANSLUCENT_COLOR,
];

/// What most dielectrics reflect, head on.
const PLAIN_REFLECTANCE: f32 = 0.04;
/// No real glass comes near. Converters write indices such as 1000 to mean infinity.
const HIGHEST_IOR: f32 = 10.0;

fn extension<'a>(material: &'a Value, name: &str) -> &'a Value {
    &material["extensions"][format!("KHR_materials_{name}")]
}

fn is_specular_glossiness(material: &Value) -> bool {
    extension(material, "pbrSpecularGlossiness").is_object()
}

/// Those that show most come first.
pub(super) fn texture_infos(material: &Value) -> impl Iterator<Item = &Value> {
    let base: &[&str] = match is_specular_glossiness(material) {
        true => &[DIFFUSE, EMISSIVE, NORMAL, SPECULAR_GLOSSINESS],
        false => &[BASE_COLOR, EMISSIVE, NORMAL, METALLIC_ROUGHNESS, SPECULAR, SPECULAR_COLOR],
    };
    base.iter().chain(&LAYERS).filter_map(|slot| material.pointer(slot))
}

pub(super) fn uses_alpha(material: &Value) -> bool {
    material["alphaMode"] == "BLEND" || material["alphaMode"] == "MASK"
}

pub(super) fn name_of(material: &Value, index: usize) -> String {
    material["name"].as_str().map_or_else(|| format!("material {index}"), |name| text::lossy(name.as_bytes()))
}

pub(super) fn convert(json: &Value, index: usize, uv_sets: UvSets, textures: &Textures) -> Material {
    let reader = Reader { json, uv_sets, textures };
    let mut material = match is_specular_glossiness(json) {
        true => reader.specular_glossiness(),
        false => reader.metallic_roughness(),
    };
    material = reader.with_thin_film(reader.with_layers(material));
    material = match material.is_solid_glass() {
        true => reader.with_volume(material),
        false => reader.with_translucency(material),
    };
    material.name = name_of(json, index);
    material.single_sided = json["doubleSided"] != true;
    if extension(json, "unlit").is_object() {
        (material.metallic, material.specular) = (0.0, 0.0);
    }
    settle_extreme_ior(&mut material);
    material
}

/// An opaque surface needs only its reflectance. Glass needs an index that light can pass.
fn settle_extreme_ior(material: &mut Material) {
    if material.ior <= HIGHEST_IOR {
        return;
    }
    let reflectance = (material.specular_color * (1.0 - 2.0 / (material.ior + 1.0)).powi(2)).min(Vec3::ONE);
    (material.ior, material.specular_color) = if material.transmission > 0.0 {
        let most = reflectance.max_element().max(f32::MIN_POSITIVE);
        (((1.0 + most.sqrt()) / (1.0 - most.sqrt())).min(HIGHEST_IOR), reflectance / most)
    } else {
        (f32::INFINITY, reflectance)
    };
}

struct Reader<'a> {
    json: &'a Value,
    uv_sets: UvSets,
    textures: &'a Textures<'a>,
}

impl Reader<'_> {
    fn with_content(&self, slot: &str, channel: Channel) -> Option<(Texture, Content)> {
        self.textures.get(self.json.pointer(slot)?, self.uv_sets, channel)
    }

    fn channel(&self, slot: &str, channel: Channel) -> Option<Texture> {
        self.with_content(slot, channel).map(|(texture, _)| texture)
    }

    fn texture(&self, slot: &str) -> Option<Texture> {
        self.channel(slot, Channel::Red)
    }

    /// A factor is often 1 only to pass its texture on. If that is lost, the whole object would glow, or be
    /// metal, so it gets a plain value.
    fn unless_lost<T>(&self, slot: &str, factor: T, plain: T) -> T {
        if self.json.pointer(slot).is_some() && self.texture(slot).is_none() { plain } else { factor }
    }

    fn normal_strength(&self, slot: &str) -> f32 {
        self.json.pointer(slot).map_or(1.0, |info| number(&info["scale"], 1.0).clamp(-1e6, 1e6))
    }

    fn color_and_opacity(&self, factor: &Value, slot: &str) -> Material {
        let mut material = Material {
            base_color: color(factor, 1.0),
            base_color_texture: self.texture(slot),
            ..Material::default()
        };
        if uses_alpha(self.json) {
            material.opacity = fraction(&factor[3], 1.0);
            let alpha = self.with_content(slot, Channel::Alpha).filter(|(_, content)| !content.is_opaque());
            material.opacity_texture = alpha.map(|(texture, _)| texture);
            material.opacity_cutoff =
                (self.json["alphaMode"] == "MASK").then(|| fraction(&self.json["alphaCutoff"], 0.5));
        }
        material
    }

    fn metallic_roughness(&self) -> Material {
        let (pbr, specular) = (&self.json["pbrMetallicRoughness"], extension(self.json, "specular"));
        let ior = match number(&extension(self.json, "ior")["ior"], 1.5) {
            0.0 => f32::INFINITY,
            ..1.0 => 1.5,
            ior => ior,
        };
        // It may pass 1: Blender writes a strong highlight so.
        let tint =
            [0, 1, 2].map(|channel| number(&specular["specularColorFactor"][channel], 1.0).clamp(0.0, 1e6));
        let plain_tint = Vec3::splat(if ior > HIGHEST_IOR { PLAIN_REFLECTANCE } else { 1.0 });
        Material {
            metallic: self.unless_lost(METALLIC_ROUGHNESS, fraction(&pbr["metallicFactor"], 1.0), 0.0),
            metallic_texture: self.channel(METALLIC_ROUGHNESS, Channel::Blue),
            roughness: fraction(&pbr["roughnessFactor"], 1.0),
            roughness_texture: self.channel(METALLIC_ROUGHNESS, Channel::Green),
            specular: fraction(&specular["specularFactor"], 1.0),
            specular_texture: self.channel(SPECULAR, Channel::Alpha),
            specular_color: self.unless_lost(SPECULAR_COLOR, tint.into(), plain_tint),
            specular_color_texture: self.texture(SPECULAR_COLOR),
            ior,
            ..self.color_and_opacity(&pbr["baseColorFactor"], BASE_COLOR)
        }
    }

    /// This model is a dielectric whose reflectance is given outright, as it is with an infinite index.
    fn specular_glossiness(&self) -> Material {
        let glossy = extension(self.json, "pbrSpecularGlossiness");
        let (reflectance, least_roughness) = self.unless_lost(
            SPECULAR_GLOSSINESS,
            (color(&glossy["specularFactor"], 1.0), 1.0 - fraction(&glossy["glossinessFactor"], 1.0)),
            (Vec3::splat(PLAIN_REFLECTANCE), 0.5),
        );
        let gloss = self.channel(SPECULAR_GLOSSINESS, Channel::Alpha);
        Material {
            specular: 1.0,
            ior: f32::INFINITY,
            specular_color: reflectance,
            specular_color_texture: self.texture(SPECULAR_GLOSSINESS),
            roughness: if gloss.is_some() { 1.0 } else { least_roughness },
            roughness_texture: gloss.map(|gloss| Texture { levels: [1.0, least_roughness], ..gloss }),
            ..self.color_and_opacity(&glossy["diffuseFactor"], DIFFUSE)
        }
    }

    /// All that the two models share.
    fn with_layers(&self, base: Material) -> Material {
        let [coat, sheen, volume, grain] =
            ["clearcoat", "sheen", "volume", "anisotropy"].map(|name| extension(self.json, name));
        let strength = number(&extension(self.json, "emissive_strength")["emissiveStrength"], 1.0).max(0.0);
        let transmission = fraction(&extension(self.json, "transmission")["transmissionFactor"], 0.0);
        Material {
            emission: self.unless_lost(
                EMISSIVE,
                color(&self.json["emissiveFactor"], 0.0) * strength,
                Vec3::ZERO,
            ),
            emission_texture: self.texture(EMISSIVE),
            normal_strength: self.normal_strength(NORMAL),
            normal_texture: self.texture(NORMAL),
            anisotropy: self.unless_lost(ANISOTROPY, fraction(&grain["anisotropyStrength"], 0.0), 0.0),
            anisotropy_only_roughens: true,
            anisotropy_rotation: (number(&grain["anisotropyRotation"], 0.0) / TAU).rem_euclid(1.0),
            anisotropy_texture: self.texture(ANISOTROPY),
            transmission,
            transmission_texture: self.channel(TRANSMISSION, Channel::Red),
            thin_walled: transmission > 0.0 && number(&volume["thicknessFactor"], 0.0) <= 0.0,
            coat: fraction(&coat["clearcoatFactor"], 0.0),
            coat_texture: self.channel(COAT, Channel::Red),
            coat_roughness: fraction(&coat["clearcoatRoughnessFactor"], 0.0),
            coat_roughness_texture: self.channel(COAT_ROUGHNESS, Channel::Green),
            coat_normal_strength: self.normal_strength(COAT_NORMAL),
            coat_normal_texture: self.texture(COAT_NORMAL),
            fuzz_color_texture: self.texture(SHEEN_COLOR),
            fuzz_roughness: fraction(&sheen["sheenRoughnessFactor"], 0.0),
            fuzz_roughness_texture: self.channel(SHEEN_ROUGHNESS, Channel::Alpha),
            ..base.with_sheen(self.unless_lost(
                SHEEN_COLOR,
                color(&sheen["sheenColorFactor"], 0.0),
                Vec3::ZERO,
            ))
        }
    }

    fn with_thin_film(&self, base: Material) -> Material {
        let film = extension(self.json, "iridescence");
        if !film.is_object() {
            return base;
        }
        let micrometres = |key: &str, absent_nm| number(&film[key], absent_nm).clamp(0.0, 1e6) / 1000.0;
        let at_black = micrometres("iridescenceThicknessMinimum", 100.0);
        let at_white = micrometres("iridescenceThicknessMaximum", 400.0);
        // The "minimum" may be the greater.
        let most = at_black.max(at_white);
        let map = self.channel(FILM_THICKNESS, Channel::Green).filter(|_| most > 0.0);
        Material {
            thin_film_weight: self.unless_lost(FILM, fraction(&film["iridescenceFactor"], 0.0), 0.0),
            thin_film_weight_texture: self.channel(FILM, Channel::Red),
            thin_film_ior: number(&film["iridescenceIor"], 1.3).clamp(1.0, HIGHEST_IOR),
            thin_film_thickness: if map.is_some() { most } else { at_white },
            thin_film_thickness_texture: map
                .map(|map| Texture { levels: [at_black / most, at_white / most], ..map }),
            ..base
        }
    }

    fn with_volume(&self, mut glass: Material) -> Material {
        let volume = extension(self.json, "volume");
        if volume["attenuationDistance"].is_number() {
            glass.transmission_color = color(&volume["attenuationColor"], 1.0);
            glass.transmission_depth = number(&volume["attenuationDistance"], 1.0).max(1e-9);
        }
        let dispersion = number(&extension(self.json, "dispersion")["dispersion"], 0.0);
        if dispersion > 0.0 {
            glass.transmission_dispersion_scale = 1.0;
            glass.transmission_dispersion_abbe_number = (20.0 / dispersion).min(MOST);
        }
        glass
    }

    /// A thin sheet that scatters all of its light onwards is glTF's Lambertian transmission.
    fn with_translucency(&self, base: Material) -> Material {
        let sheet = extension(self.json, "diffuse_transmission");
        let weight = self.unless_lost(TRANSLUCENCY, fraction(&sheet["diffuseTransmissionFactor"], 0.0), 0.0);
        if weight == 0.0 {
            return base;
        }
        Material {
            subsurface_weight: weight,
            subsurface_weight_texture: self.channel(TRANSLUCENCY, Channel::Alpha),
            subsurface_color: color(&sheet["diffuseTransmissionColorFactor"], 1.0),
            subsurface_color_texture: self.texture(TRANSLUCENT_COLOR),
            subsurface_scatter_anisotropy: 1.0,
            thin_walled: true,
            ..base
        }
    }
}
