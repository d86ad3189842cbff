//! One material, turned into the records that kernels read.

use candela_scene::{Material, Scene};
use candela_shaders::abi::{
    self, CLEAR_ROUGHNESS, DecalRecord, FOCUSING_ROUGHNESS, MIN_ROUGHNESS, MaterialCutout, MaterialDetail,
    MaterialFinish, MaterialLayers, MaterialMapping, MaterialMaps, NO_CALLABLE, NO_TEXTURE,
    TRIANGLE_HAS_CUTOUT, TRIANGLE_HAS_LAYERS, TRIANGLE_IS_GLASS, TRIANGLE_IS_PANE, TRIANGLE_IS_SINGLE_SIDED,
    TexturedColor,
};
use glam::Vec3;

use super::albedo::AlbedoTable;
use super::detail::{self, has_detail, is_placed};
use super::texels::Reading;
use super::textures::TextureList;
use super::tidying::tidied;
use super::{Inside, MaterialTraits, Shading};

/// How high white stands above black in a bump map of strength 1, in widths of the texture.
const BUMP_HEIGHT: f32 = 0.005;
const MAX_IOR: f32 = 10.0;

pub(super) struct Records {
    pub base_color: TexturedColor,
    pub emission: TexturedColor,
    pub finish: MaterialFinish,
    pub maps: MaterialMaps,
    pub layers: MaterialLayers,
    pub cutout: MaterialCutout,
    pub detail: Option<Box<MaterialDetail>>,
    pub mapping: MaterialMapping,
    /// What it asks of the kernels that shade all else, which may sample its light.
    pub shading: Shading,
    pub traits: MaterialTraits,
}

/// What the records of all materials point into.
pub(super) struct Tables<'a> {
    pub scene: &'a Scene,
    pub textures: TextureList<'a>,
    pub albedos: AlbedoTable,
    pub decals: Vec<DecalRecord>,
}

impl<'a> Tables<'a> {
    pub fn of(scene: &'a Scene) -> Self {
        Self {
            scene,
            textures: TextureList::new(&scene.images),
            albedos: AlbedoTable::default(),
            decals: Vec::new(),
        }
    }
}

impl Records {
    pub fn new(material: &Material, Tables { scene, textures, albedos, decals }: &mut Tables) -> Self {
        let material = &tidied(material, scene, textures);
        // A cut-out's image may hold anything where it is clear, which a mipmap would mix in.
        let base_color_texture = match material.has_cutout() {
            true => textures.add(&material.base_color_texture, Reading::Color),
            false => textures.add_reducible(&material.base_color_texture),
        };
        let base_color = TexturedColor { color: material.base_color, texture: base_color_texture };
        let emission = TexturedColor {
            color: material.emission,
            texture: textures.add(&material.emission_texture, Reading::Color),
        };
        let has_detail = has_detail(material);
        let detail = has_detail.then(|| Box::new(detail::detail(material, textures, decals.len())));
        decals.extend(material.decals.iter().map(|decal| detail::decal(decal, scene, textures)));
        let maps = maps(material, textures);
        let layers = layers(material, textures, albedos);
        let cutout = MaterialCutout {
            opacity: material.opacity,
            texture: textures.add_scalar(&material.opacity_texture),
            cutoff: material.opacity_cutoff.unwrap_or(-1.0),
            uses_vertex_alpha: material.uses_vertex_alpha.into(),
        };

        let has_maps =
            [maps.specular, maps.metallic, maps.roughness, maps.normal, maps.bump] != [NO_TEXTURE; 5];
        let has_grain = material.anisotropy > 0.0 || material.callable.is_some();
        let has_layers = has_grain
            || has_detail
            || material.is_outline
            || material.transmits()
            || material.is_coated()
            || material.has_fuzz();
        let is_textured = material.is_textured();
        let has_cutout = material.has_cutout();
        let is_glossy = material.reflects() || material.metallic > 0.0;
        if is_glossy || has_layers {
            albedos.add_reflection();
        }
        let is_lambert = !(is_glossy || is_textured || has_cutout || material.uses_vertex_colors);
        let serves = is_lambert || has_layers && emission.texture == NO_TEXTURE;
        let shading = if serves { Shading::Lambert } else { Shading::Simple };

        // A texture can only lower each of these values.
        let is_whole = |value: f32, texture: u32| value >= 1.0 && texture == NO_TEXTURE;
        let is_all_metal_or_glass = is_whole(material.metallic, maps.metallic)
            || is_whole(material.transmission, layers.transmission_texture);
        let coat_roughness = material.is_coated().then_some(material.coat_roughness);
        let roughest =
            material.roughness + material.pattern_roughness.max(0.0) * f32::from(material.has_pattern());
        let focuses = is_all_metal_or_glass
            && roughest.max(coat_roughness.unwrap_or(0.0)) <= FOCUSING_ROUGHNESS
            && !(has_grain || material.has_fuzz() || material.is_outline)
            && material.decals.is_empty();
        let scatters = material.is_cloudy() || material.has_solid_subsurface();
        let absorbs = scatters || material.has_depth() && material.transmission_color != Vec3::ONE;
        let flags = flags_of([
            (focuses, abi::MATERIAL_FOCUSES),
            (material.uses_vertex_colors, abi::MATERIAL_USES_VERTEX_COLORS),
            (has_maps, abi::MATERIAL_HAS_MAPS),
            (has_layers, abi::MATERIAL_HAS_LAYERS),
            (material.thin_walled, abi::MATERIAL_IS_THIN_WALLED),
            (absorbs, abi::MATERIAL_ABSORBS),
            (material.has_inside(), abi::MATERIAL_HAS_INSIDE),
            (has_detail, abi::MATERIAL_HAS_DETAIL),
            (material.is_open_pbr(), abi::MATERIAL_IS_OPEN_PBR),
            (is_placed(material), abi::MATERIAL_IS_PLACED),
            (material.has_solid_subsurface() && material.transmission < 1.0, abi::MATERIAL_HAS_SUBSURFACE),
            (material.edge_radius > 0.0, abi::MATERIAL_ROUNDS_EDGES),
            (material.anisotropy_only_roughens, abi::MATERIAL_ANISOTROPY_ONLY_ROUGHENS),
            (material.is_outline, abi::MATERIAL_IS_OUTLINE),
        ]);
        let is_glass = material.lets_light_in();
        let may_be_clear =
            material.transmits() && (material.roughness <= CLEAR_ROUGHNESS || maps.roughness != NO_TEXTURE);
        let emission_texture = material.emission_texture.as_ref();
        let traits = MaterialTraits {
            triangle_flags: flags_of([
                (has_cutout, TRIANGLE_HAS_CUTOUT),
                (may_be_clear && material.thin_walled || material.is_outline, TRIANGLE_IS_PANE),
                (is_glass || material.is_outline, TRIANGLE_IS_GLASS),
                (has_layers, TRIANGLE_HAS_LAYERS),
                (material.single_sided && !is_glass, TRIANGLE_IS_SINGLE_SIDED),
            ]),
            may_form_panes: may_be_clear && !material.thin_walled && !scatters,
            inside: material.has_inside().then_some(Inside { ior: layers.ior, absorbs, scatters }),
            is_placed: is_placed(material),
            casts_caustics: focuses
                || may_be_clear && maps.roughness != NO_TEXTURE
                || (is_glossy || is_glass) && material.roughness < MIN_ROUGHNESS
                || coat_roughness.is_some_and(|roughness| roughness < MIN_ROUGHNESS),
            mean_emission: material.emission
                * emission_texture.map_or(Vec3::ONE, |map| textures.mean_color(map)),
            needs_uvs: is_textured || has_grain,
            needs_tangents: maps.normal != NO_TEXTURE
                || layers.coat_normal_texture != NO_TEXTURE
                || has_grain,
            needs_colors: material.uses_vertex_colors,
            needs_alphas: material.uses_vertex_alpha,
            needs_second_uvs: material.textures().any(|texture| texture.uses_second_uvs),
        };
        Self {
            base_color,
            emission,
            finish: finish(material, textures, flags),
            maps,
            layers,
            cutout,
            detail,
            mapping: detail::mapping(material, scene),
            shading,
            traits,
        }
    }
}

fn flags_of<const N: usize>(flags: [(bool, u32); N]) -> u32 {
    flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).sum()
}

fn finish(material: &Material, textures: &mut TextureList, flags: u32) -> MaterialFinish {
    MaterialFinish {
        facing_reflectance: material.specular_color * (1.0 - 2.0 / (material.ior.max(0.0) + 1.0)).powi(2),
        specular_color_texture: textures.add(&material.specular_color_texture, Reading::Color),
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
        green_sign: if material.normal_flips_green { -1.0 } else { 1.0 },
    }
}

/// Of its glass, as `medium_of` finds it where there is no texture.
fn extinction_of(material: &Material) -> Vec3 {
    if !material.has_depth() {
        return Vec3::ZERO;
    }
    let absorbed = -material.transmission_color.max(Vec3::splat(1e-6)).ln() - material.transmission_scatter;
    let extinction = absorbed - absorbed.min_element().min(0.0) + material.transmission_scatter;
    (extinction / material.transmission_depth).min(Vec3::MAX)
}

fn layers(material: &Material, textures: &mut TextureList, albedos: &mut AlbedoTable) -> MaterialLayers {
    // A callable program may turn any lobe on.
    let may_change = material.callable.is_some();
    let has_detail = has_detail(material);
    // A coat, a pattern or a label may roughen it.
    let is_rough =
        material.roughness >= MIN_ROUGHNESS || has_detail && (material.is_coated() || is_placed(material));
    let has_rough_glass = may_change || material.has_inside() && is_rough;
    let is_anisotropic = may_change
        || material.has_brushed_coat()
        || material.is_brushed() && (is_rough || material.anisotropy_only_roughens);
    let ior = material.ior.clamp(1.0 / MAX_IOR, MAX_IOR);
    let has_sheen = may_change || material.has_fuzz() && !material.is_open_pbr();
    MaterialLayers {
        transmission: material.transmission,
        transmission_texture: textures.add_scalar(&material.transmission_texture),
        ior,
        glass_slice: if has_rough_glass && !has_detail { albedos.add_glass(ior) } else { 0 },
        coat: material.coat,
        coat_texture: textures.add_scalar(&material.coat_texture),
        coat_roughness: material.coat_roughness,
        coat_roughness_texture: textures.add_scalar(&material.coat_roughness_texture),
        sheen_color: material.fuzz_color
            * if has_detail && material.has_fuzz() { 1.0 } else { material.fuzz_weight },
        sheen_roughness: material.fuzz_roughness,
        anisotropy: material.anisotropy,
        anisotropy_turns: material.anisotropy_rotation,
        first_anisotropic_slice: if is_anisotropic { albedos.add_anisotropic() } else { 0 },
        sheen_slice: if has_sheen { albedos.add_sheen() } else { 0 },
        absorption: extinction_of(material),
        callable: material.callable.unwrap_or(NO_CALLABLE),
        sheen_color_texture: textures.add(&material.fuzz_color_texture, Reading::Color),
        sheen_roughness_texture: textures.add_scalar(&material.fuzz_roughness_texture),
        anisotropy_texture: textures.add(&material.anisotropy_texture, Reading::Vector),
        coat_normal_texture: textures.add(&material.coat_normal_texture, Reading::Vector),
        coat_normal_strength: material.coat_normal_strength,
        first_ladder_slice: if has_rough_glass { albedos.add_ladder() } else { 0 },
        padding: [0; 2],
    }
}

#[cfg(test)]
mod tests {
    use bytemuck::bytes_of;
    use candela_scene::{Image, Pixels, Slot, Standard, Texture};

    use super::*;

    #[test]
    fn every_parameter_and_every_texture_reaches_the_records() {
        let images = vec![Image { name: String::new(), width: 1, height: 1, pixels: Pixels::Gray8(vec![9]) }];
        let meshes = vec![candela_scene::Mesh::default()];
        let scene = Scene { images, meshes, meters_per_unit: Some(0.01), ..Scene::default() };
        let bytes = |material: &Material| {
            let Records { base_color, emission, finish, maps, layers, cutout, detail, mapping, .. } =
                &Records::new(material, &mut Tables::of(&scene));
            let colors = [bytes_of(base_color), bytes_of(emission), bytes_of(mapping)].concat();
            let detail = bytes_of(&**detail.as_ref().unwrap());
            [&colors, bytes_of(finish), bytes_of(maps), bytes_of(layers), bytes_of(cutout), detail].concat()
        };
        let change = |material: &mut Material, parameter: &candela_scene::MaterialParameter| {
            parameter.set(material, parameter.about.form.other_than(parameter.get(material)));
        };
        let mut full = Material::default();
        Material::PARAMETERS.iter().for_each(|parameter| change(&mut full, parameter));
        Slot::all().for_each(|slot| *slot.of_mut(&mut full) = Some(Texture::of_image(0)));
        (full.thin_walled, full.standard) = (false, Standard::OpenPbr);
        let usual = bytes(&full);
        for parameter in Material::PARAMETERS {
            let mut other = full.clone();
            change(&mut other, parameter);
            assert!(bytes(&other) != usual, "{} is not packed", parameter.name);
        }
        for slot in Slot::all() {
            let mut other = full.clone();
            *slot.of_mut(&mut other) = None;
            assert!(bytes(&other) != usual, "the {slot:?} texture is not packed");
        }
    }
}
