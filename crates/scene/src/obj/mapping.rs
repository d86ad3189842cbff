//! From MTL's classic and PBR statements to the principled material. docs/scenes.md has the table.

use std::collections::BTreeMap;

use glam::Vec3;

use super::convention::Convention;
use super::mtl::{Definition, Map, Slot};
use super::surface::surface;
use crate::image::textures::Content;
use crate::material::unit;
use crate::{Channel, Material, Texture, TextureImages, limits, text};

pub(super) struct LoadedMap<'a> {
    pub map: &'a Map,
    pub images: TextureImages,
    pub content: Content,
}

impl LoadedMap<'_> {
    pub fn texture(&self) -> Texture {
        Texture {
            images: self.images.clone(),
            texture_from_uv: self.map.texture_from_uv,
            wrap: [self.map.wrap; 2],
            channel: self.map.channel.unwrap_or(Channel::Red),
            ..Texture::of_image(0)
        }
    }

    fn alpha(&self) -> Option<Texture> {
        self.content.has_transparency().then(|| Texture { channel: Channel::Alpha, ..self.texture() })
    }
}

pub(super) type Maps<'a> = BTreeMap<Slot, LoadedMap<'a>>;

/// The maps that have a meaning here, under the slots that they fill.
pub(super) fn wanted_maps(definition: &Definition) -> impl Iterator<Item = (Slot, &Map)> {
    definition.maps.iter().filter_map(|(&slot, map)| {
        let unless_given = |pbr: Slot| (!definition.maps.contains_key(&pbr)).then_some((pbr, map));
        // Blender and its imitators keep PBR maps in classic statements; elsewhere these are gloss and sphere maps.
        let is_pbr =
            |short, long| definition.convention == Convention::Blender || is_named(&map.path, short, long);
        match slot {
            Slot::Shininess if is_pbr("rough", &["roughness"]) => unless_given(Slot::Roughness),
            Slot::Shininess if definition.number("pr").is_none() => {
                unless_given(Slot::Roughness).and(Some((slot, map)))
            }
            Slot::Reflection if is_pbr("metal", &["metallic", "metalness"]) => unless_given(Slot::Metallic),
            Slot::Shininess | Slot::Reflection => None,
            _ => Some((slot, map)),
        }
    })
}

/// A file's name says what the thing is before what the map is, so "rough_oak_gloss.png" is no roughness map.
fn is_named(path: &[u8], as_last_word: &str, anywhere: &[&str]) -> bool {
    let name = path.rsplit(|byte| b"/\\".contains(byte)).next().unwrap_or_default();
    let words = text::name_words(&name[..memchr::memrchr(b'.', name).unwrap_or(name.len())]);
    let is_tag =
        |word: &str| word.len() == 1 || ["map", "raw", "linear", "udim", "png", "jpg"].contains(&word);
    words.iter().any(|word| anywhere.iter().any(|name| word.ends_with(name)))
        || words.iter().rfind(|word| !is_tag(word)).is_some_and(|word| word == as_last_word)
}

pub(super) fn material(definition: &Definition, maps: &Maps) -> Material {
    let mut material = surface(definition);
    // Blender's coat was once a quarter as strong, and its exporter makes up for that.
    let full_coat = if definition.convention == Convention::Blender { 4.0 } else { 1.0 };
    material.coat = unit(definition.number("pc").unwrap_or(0.0) / full_coat);
    material.coat_roughness = definition.fraction("pcr").unwrap_or(material.coat_roughness);
    material = material.with_sheen(definition.tint("ps").unwrap_or_default());
    material.anisotropy = definition.fraction("aniso").unwrap_or(0.0);
    material.anisotropy_rotation = definition.number("anisor").unwrap_or(0.0).rem_euclid(1.0);
    material.emission =
        definition.color("ke").unwrap_or_default().clamp(Vec3::ZERO, Vec3::splat(limits::RADIANCE));
    material.callable =
        definition.number("callable").filter(|&number| number >= 0.0).map(|number| number as u32);
    apply_maps(&mut material, definition, maps);
    material
}

fn apply_maps(material: &mut Material, definition: &Definition, maps: &Maps) {
    let texture = |slot| maps.get(&slot).map(LoadedMap::texture);
    let replacing = |slot, factor: &mut f32| texture(slot).inspect(|_| *factor = 1.0);
    material.base_color_texture = texture(Slot::Color).inspect(|_| material.base_color = Vec3::ONE);
    material.roughness_texture = replacing(Slot::Roughness, &mut material.roughness);
    if let Some(gloss) = maps.get(&Slot::Shininess) {
        // The map scales `Ns`, except in 3ds Max, where it takes its place.
        let stated = definition.number("ns").filter(|_| definition.convention != Convention::Max);
        let full = stated.unwrap_or(if definition.convention == Convention::Max { 100.0 } else { 1000.0 });
        let levels = [0.0, full].map(|ns| definition.convention.roughness(ns));
        (material.roughness, material.roughness_texture) = match gloss.content.is_white() {
            true => (levels[1], None),
            false => (1.0, Some(Texture { levels, ..gloss.texture() })),
        };
    }
    material.metallic_texture = replacing(Slot::Metallic, &mut material.metallic);
    material.specular_texture = replacing(Slot::Specular, &mut material.specular);
    material.coat_texture = replacing(Slot::Coat, &mut material.coat);
    material.coat_roughness_texture = replacing(Slot::CoatRoughness, &mut material.coat_roughness);
    material.fuzz_color_texture =
        texture(Slot::Sheen).inspect(|_| (material.fuzz_weight, material.fuzz_color) = (1.0, Vec3::ONE));
    material.emission_texture = texture(Slot::Emission);
    if material.emission_texture.is_some() && material.emission == Vec3::ZERO {
        material.emission = Vec3::ONE;
    }

    material.opacity_texture = cut_out(maps, definition.convention);
    if definition.maps.contains_key(&Slot::Opacity) && material.opacity == 0.0 {
        material.opacity = 1.0;
    }

    let (bumpy_normals, heights) = match maps.get(&Slot::Bump) {
        Some(bump) if bump.content.is_normal_map => (Some(bump), None),
        bump => (None, bump),
    };
    if let Some(normals) = maps.get(&Slot::Normal).or(bumpy_normals) {
        material.normal_texture = Some(normals.texture());
        material.normal_strength = normals.map.bump_multiplier;
    }
    if let Some(heights) = heights {
        material.bump_texture = Some(heights.texture());
        material.bump_strength = heights.map.bump_multiplier;
    }
}

/// None unless some pixel really lets light through, because cut-outs slow every ray that meets them.
fn cut_out(maps: &Maps, convention: Convention) -> Option<Texture> {
    let color = maps.get(&Slot::Color);
    let Some(mask) = maps.get(&Slot::Opacity) else {
        // Blender writes a `map_d` if it uses the alpha, and a scan's alpha only marks the atlas's unused space.
        return color.filter(|_| !matches!(convention, Convention::Blender | Convention::Scan))?.alpha();
    };
    let is_the_color_image = color.is_some_and(|color| color.images == mask.images);
    let gray = || (!mask.content.is_white()).then(|| mask.texture());
    match mask.map.channel {
        Some(Channel::Alpha) => mask.alpha(),
        Some(_) => gray(),
        None if is_the_color_image => mask.alpha(),
        None => mask.alpha().or_else(gray),
    }
}
