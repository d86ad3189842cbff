//! Parameters of the kernels through which tests reach materials and textures.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::buffer::Buffer;
use super::material::MaterialTable;

/// A `SurfacePoint`, with what to ask of its BSDF.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct BsdfQuery {
    pub material: u32,
    pub is_front: u32,
    pub distance: f32,
    pub position: Vec3,
    pub to_viewer: Vec3,
    pub geometric_normal: Vec3,
    pub shading_normal: Vec3,
    pub uv: Vec2,
    pub color: Vec3,
    pub tangent: Vec3,
    pub tangent_sign: f32,
    pub edge1: Vec3,
    pub edge2: Vec3,
    pub uv_edge1: Vec2,
    pub uv_edge2: Vec2,
    /// To evaluate.
    pub to_light: Vec3,
    /// To sample: z picks the lobe.
    pub random: Vec3,
    /// In nanometres, for a view into glass that disperses. 0 is none.
    pub wavelength: f32,
}
layout!(BsdfQuery, 164, 4);

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct BsdfAnswer {
    pub value: Vec3,
    pub pdf: f32,
    pub sampled_direction: Vec3,
    pub sampled_weight: Vec3,
    pub sampled_pdf: f32,
    pub is_delta: u32,
    pub has_rough_lobe: u32,
    pub transmits: u32,
    pub albedo: Vec3,
    pub transmittance: Vec3,
}
layout!(BsdfAnswer, 80, 4);

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct BsdfProbeParams {
    pub table: MaterialTable,
    pub queries: Buffer<BsdfQuery>,
    pub answers: Buffer<BsdfAnswer>,
}
layout!(BsdfProbeParams, 240, 8);
holds_buffers!(BsdfProbeParams { table, queries, answers; });

/// Reads material 0's emission as a colour, and its opacity as a number.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct TextureProbeParams {
    pub table: MaterialTable,
    pub uvs: Buffer<Vec2>,
    pub colors: Buffer<Vec3>,
    pub numbers: Buffer<f32>,
}
layout!(TextureProbeParams, 256, 8);
holds_buffers!(TextureProbeParams { table, uvs, colors, numbers; });
