//! Marks the triangles in a tree's leaves with what their materials now do, so that an edit needs no new tree.

use bytemuck::{Pod, Zeroable};

use super::buffer::Buffer;
use super::bvh::Triangle;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct LitTriangle {
    pub id: u32,
    pub light: u32,
}
layout!(LitTriangle, 8, 4);

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct RelabelParams {
    pub triangles: Buffer<Triangle>,
    /// For each material, `TRIANGLE_HAS_CUTOUT` or 0.
    pub material_flags: Buffer<u32>,
    /// Sorted by id.
    pub lit_triangles: Buffer<LitTriangle>,
}
layout!(RelabelParams, 48, 8);
holds_buffers!(RelabelParams { triangles, material_flags, lit_triangles; });
