//! Materials and textures. A material is split into records by how often kernels need them; each list of
//! records is indexed by the material's number. `docs/materials.md` describes the model.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::buffer::Buffer;

pub const NO_TEXTURE: u32 = 0xffff_ffff;
pub const NO_CALLABLE: u32 = 0xffff_ffff;

pub const MATERIAL_USES_VERTEX_COLORS: u32 = 1;
/// Its `MaterialMaps` name a texture.
pub const MATERIAL_HAS_MAPS: u32 = 2;
/// Its `MaterialLayers` count.
pub const MATERIAL_HAS_LAYERS: u32 = 4;
pub const MATERIAL_IS_THIN_WALLED: u32 = 8;
/// What is inside it absorbs or scatters.
pub const MATERIAL_ABSORBS: u32 = 16;
/// As `candela_scene::Material::anisotropy_only_roughens`.
pub const MATERIAL_ANISOTROPY_ONLY_ROUGHENS: u32 = 32;
/// All light passes it: only the camera sees it.
pub const MATERIAL_IS_OUTLINE: u32 = 64;
/// All its lobes are within `FOCUSING_ROUGHNESS`, so it focuses light as a mirror or a lens does.
pub const MATERIAL_FOCUSES: u32 = 128;
/// Its surface bounds a medium.
pub const MATERIAL_HAS_INSIDE: u32 = 256;
/// Its `MaterialDetail` counts. The flags below come only with this one.
pub const MATERIAL_HAS_DETAIL: u32 = 512;
pub const MATERIAL_IS_OPEN_PBR: u32 = 1024;
/// It has a projection, a pattern or a label, and so needs its object's `Rest`.
pub const MATERIAL_IS_PLACED: u32 = 2048;
pub const MATERIAL_HAS_SUBSURFACE: u32 = 4096;
pub const MATERIAL_ROUNDS_EDGES: u32 = 8192;

/// Glass up to this rough blurs by less than the sun is wide, so light goes straight through its panes.
pub const CLEAR_ROUGHNESS: f32 = 0.1;
/// Up to this, a lobe is narrower than a tenth of a steradian, and a path from a diffuse surface seldom finds it lit.
pub const FOCUSING_ROUGHNESS: f32 = 0.35;

/// Below it, a lobe is a perfect mirror.
pub const MIN_ROUGHNESS: f32 = 0.02;
pub const MIN_SHEEN_ROUGHNESS: f32 = 0.27;
/// What an anisotropy of 1 takes from GGX's alpha across the tangent, as a share of that along it.
pub const MAX_ANISOTROPY: f32 = 0.9;

/// A slice of the albedo table has a column for each view angle and a row for each roughness.
pub const ALBEDO_COLUMNS: u32 = 32;
pub const ALBEDO_ROWS: u32 = 16;
/// The slice of isotropic GGX reflection.
pub const REFLECTION_SLICE: u32 = 0;
/// Anisotropic reflection has this many runs of slices, by anisotropy, of this many slices, by azimuth.
pub const ANISOTROPY_STEPS: u32 = 6;

/// Glass inside other glass may have any index. Its ladder has this many pairs of slices, from one whose index is this
/// far from 1, and with this many for each doubling of that distance.
pub const LADDER_RUNGS: u32 = 17;
pub const RUNGS_TO_DOUBLE: f32 = 2.0;
pub const LEAST_IOR_CONTRAST: f32 = 0.01;

/// In the order of `candela_scene::Mapping`.
pub const MAPPING_UV: u32 = 0;
pub const MAPPING_AUTO: u32 = 1;
pub const MAPPING_BOX: u32 = 2;
pub const MAPPING_PLANAR: u32 = 3;
pub const MAPPING_CYLINDER: u32 = 4;

/// In the order of `candela_scene::Pattern`.
pub const PATTERN_NONE: u32 = 0;
pub const PATTERN_WOOD: u32 = 1;
pub const PATTERN_VEINS: u32 = 2;
pub const PATTERN_CLOUDS: u32 = 3;
pub const PATTERN_GRAINS: u32 = 4;
pub const PATTERN_CHIPS: u32 = 5;
pub const PATTERN_LEATHER: u32 = 6;
pub const PATTERN_HAMMERED: u32 = 7;
pub const PATTERN_FLAKES: u32 = 8;
pub const PATTERN_BRUSHED: u32 = 9;
pub const PATTERN_WEAVE: u32 = 10;
pub const PATTERN_TWILL: u32 = 11;
pub const PATTERN_RIBS: u32 = 12;
pub const PATTERN_KNURL: u32 = 13;
pub const PATTERN_BRICKS: u32 = 14;
pub const PATTERN_CARBON: u32 = 15;

pub const UDIM_TILES_IN_ROW: u32 = 10;

pub const TEXELS_U8: u32 = 0;
pub const TEXELS_SRGB8: u32 = 1;
pub const TEXELS_U16: u32 = 2;
pub const TEXELS_F32: u32 = 3;

pub const WRAP_REPEAT: u32 = 0;
pub const WRAP_CLAMP: u32 = 1;
pub const WRAP_MIRROR: u32 = 2;

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct TexturedColor {
    pub color: Vec3,
    pub texture: u32,
}
layout!(TexturedColor, 16, 16);

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct MaterialFinish {
    /// Of the dielectric, seen head on, before its texture and `specular` weigh it.
    pub facing_reflectance: Vec3,
    pub specular_color_texture: u32,
    pub specular: f32,
    pub metallic: f32,
    pub roughness: f32,
    pub flags: u32,
}
layout!(MaterialFinish, 32, 16);

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct MaterialMaps {
    pub specular: u32,
    pub metallic: u32,
    pub roughness: u32,
    pub normal: u32,
    pub bump: u32,
    pub normal_strength: f32,
    /// Of white over black, in widths of the texture.
    pub bump_height: f32,
    /// -1 where green points down the normal map.
    pub green_sign: f32,
}
layout!(MaterialMaps, 32, 16);

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct MaterialLayers {
    pub transmission: f32,
    pub transmission_texture: u32,
    pub ior: f32,
    /// For light that goes into the denser medium. The next slice is for the way out.
    pub glass_slice: u32,
    pub coat: f32,
    pub coat_texture: u32,
    pub coat_roughness: f32,
    pub coat_roughness_texture: u32,
    pub sheen_color: Vec3,
    pub sheen_roughness: f32,
    pub anisotropy: f32,
    pub anisotropy_turns: f32,
    pub first_anisotropic_slice: u32,
    pub sheen_slice: u32,
    /// With all that scattering takes from a beam.
    pub absorption: Vec3,
    pub callable: u32,
    pub sheen_color_texture: u32,
    pub sheen_roughness_texture: u32,
    pub anisotropy_texture: u32,
    pub coat_normal_texture: u32,
    pub coat_normal_strength: f32,
    pub first_ladder_slice: u32,
    pub padding: [u32; 2],
}
layout!(MaterialLayers, 112, 16);

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct TexturedNumber {
    pub value: f32,
    pub texture: u32,
}
layout!(TexturedNumber, 8, 4);

/// The rest of OpenPBR, and the pattern. Lengths are in the file's units.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct MaterialDetail {
    pub specular_color: TexturedColor,
    pub transmission_color: TexturedColor,
    pub transmission_scatter: TexturedColor,
    pub subsurface_color: TexturedColor,
    pub subsurface_radius_scale: TexturedColor,
    pub coat_color: TexturedColor,
    pub base_weight: TexturedNumber,
    pub diffuse_roughness: TexturedNumber,
    pub ior: TexturedNumber,
    pub anisotropy: TexturedNumber,
    pub transmission_depth: TexturedNumber,
    pub transmission_anisotropy: TexturedNumber,
    pub dispersion: TexturedNumber,
    pub abbe_number: TexturedNumber,
    pub subsurface: TexturedNumber,
    pub subsurface_radius: TexturedNumber,
    pub subsurface_anisotropy: TexturedNumber,
    pub fuzz: TexturedNumber,
    pub coat_anisotropy: TexturedNumber,
    pub coat_ior: TexturedNumber,
    pub coat_darkening: TexturedNumber,
    pub film: TexturedNumber,
    pub film_thickness: TexturedNumber,
    pub film_ior: TexturedNumber,
    pub pattern_color: Vec3,
    pub pattern: u32,
    pub pattern_size: f32,
    pub pattern_roughness: f32,
    pub pattern_bump: f32,
    pub edge_radius: f32,
    pub coat_turns: f32,
    pub coat_tangent_texture: u32,
    pub first_decal: u32,
    pub decal_count: u32,
}
layout!(MaterialDetail, 288, 16);

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct MaterialMapping {
    /// One of `MAPPING_*`.
    pub kind: u32,
    /// 0, 1 or 2. Patterns use it too.
    pub axis: u32,
    /// Of one repeat, or 0 for the object's.
    pub size: f32,
    pub padding: u32,
}
layout!(MaterialMapping, 16, 16);

/// A label, in the space of `Rest`.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct DecalRecord {
    pub color: TexturedColor,
    pub position: Vec3,
    /// 0 if it is flat.
    pub radius: f32,
    pub facing: Vec3,
    pub depth: f32,
    pub up: Vec3,
    pub specular: f32,
    pub size: Vec2,
    pub opacity: TexturedNumber,
    pub metallic: f32,
    pub roughness: f32,
    pub padding: [u32; 2],
}
layout!(DecalRecord, 96, 16);

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct MaterialCutout {
    pub opacity: f32,
    pub texture: u32,
    /// Negative when there is none.
    pub cutoff: f32,
    pub uses_vertex_alpha: u32,
}
layout!(MaterialCutout, 16, 16);

/// Colour textures have four channels and all others one, so that no kernel picks a channel.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct TextureRecord {
    /// With `v_axis` and `origin`, takes a mesh's uv to the texture's.
    pub u_axis: Vec2,
    pub v_axis: Vec2,
    pub origin: Vec2,
    /// A CUDA texture object, or on the CPU an index into `MaterialTable::samplers`.
    pub sampler: u64,
    pub texel_size: Vec2,
    /// Unless zero, this many rows of UDIM tiles follow this record, and they hold the samplers.
    pub udim_rows: u32,
    pub uses_second_uvs: u16,
    /// This many records follow it, each of an image a quarter as wide as the last.
    pub reductions: u16,
}
layout!(TextureRecord, 48, 16);

/// What a CUDA texture object holds, for the CPU. The top row comes first.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct SoftwareSampler {
    pub texels: Buffer<u8>,
    pub width: u32,
    pub height: u32,
    pub format: u32,
    pub wrap_u: u32,
    pub wrap_v: u32,
    pub nearest: u32,
}
layout!(SoftwareSampler, 40, 8);

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct MaterialTable {
    pub base_colors: Buffer<TexturedColor>,
    pub emissions: Buffer<TexturedColor>,
    pub finishes: Buffer<MaterialFinish>,
    pub maps: Buffer<MaterialMaps>,
    pub layers: Buffer<MaterialLayers>,
    pub cutouts: Buffer<MaterialCutout>,
    /// These two are empty if no material has detail.
    pub details: Buffer<MaterialDetail>,
    pub mappings: Buffer<MaterialMapping>,
    pub decals: Buffer<DecalRecord>,
    pub textures: Buffer<TextureRecord>,
    /// x is the share of light that a white lobe scatters. y weighs that by how far the facets' (1 - cos)^5
    /// is from the surface's: the difference interpolates better than either.
    pub albedos: Buffer<Vec2>,
    /// These two are empty on a card.
    pub samplers: Buffer<SoftwareSampler>,
    pub linear_from_srgb: Buffer<f32>,
}
layout!(MaterialTable, 208, 8);
holds_buffers!(MaterialTable {
    base_colors, emissions, finishes, maps, layers, cutouts, details, mappings, decals, textures, albedos, samplers,
    linear_from_srgb;
});
