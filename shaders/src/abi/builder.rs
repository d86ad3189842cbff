//! The working data of the BVH builder that runs on the device.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::buffer::Buffer;
use super::bvh::{BvhNode, MAX_BVH_DEPTH};
use super::geometry::Triangle;

/// The sort's first pass leaves runs of this many keys.
pub const SORTED_RUN: u32 = 64;
/// A team of threads takes this many clusters, and leaves one in `BUILD_SHRINKAGE`; or one, if they are all.
pub const BUILD_RUN: u32 = 512;
pub const BUILD_SHRINKAGE: u32 = 4;

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct MortonKey {
    pub code: u64,
    pub triangle: u32,
    pub padding: u32,
}
layout!(MortonKey, 16, 16);

/// A subtree that has no parent yet.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct BuildCluster {
    pub low: Vec3,
    /// A triangle's index, or the number of triangles plus a `BuildNode`'s index.
    pub subtree: u32,
    pub high: Vec3,
    /// A `BuildNode` that is free, and that no other cluster may use.
    pub spare_node: u32,
}
layout!(BuildCluster, 32, 16);

/// An inner node of the binary tree.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct BuildNode {
    pub low: Vec3,
    pub left: u32,
    pub high: Vec3,
    pub right: u32,
    /// Three bits for each number of slots from 1 to 8: how many go to the left. Then the node's height.
    pub plan: u32,
    /// Entry i is the subtree's cost when spread over at most i + 1 slots of a wide node.
    pub costs: [f32; 7],
}
layout!(BuildNode, 64, 16);

/// A wide node before it is compressed.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct BuildOutline {
    pub subtree: u32,
    pub first_child: u32,
    pub first_leaf: u32,
    /// Four bits for each slot: which member it holds.
    pub arrangement: u32,
}
layout!(BuildOutline, 16, 16);

/// Starts zeroed.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct BuildStatus {
    /// The maxima of the triangles' centres, and of their negatives, as integers that sort like floats.
    pub center_limits: [u32; 6],
    /// The wide nodes in each level.
    pub level_sizes: [u32; MAX_BVH_DEPTH as usize],
    pub leaf_count: u32,
    /// The surface area cost of the wide tree below its root, in fixed point.
    pub cost_whole: u32,
    pub cost_fraction: u32,
}
layout!(BuildStatus, 132, 4);

/// Buffers that are never needed at the same time may share memory.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct BuildParams {
    pub triangles: Buffer<Triangle>,
    pub status: Buffer<BuildStatus>,
    pub keys: Buffer<MortonKey>,
    pub next_keys: Buffer<MortonKey>,
    pub clusters: Buffer<BuildCluster>,
    pub next_clusters: Buffer<BuildCluster>,
    pub binary_nodes: Buffer<BuildNode>,
    pub outlines: Buffer<BuildOutline>,
    pub nodes: Buffer<BvhNode>,
    pub leaves: Buffer<Triangle>,
    /// The number of the sorting pass or the level, or as the kernel says.
    pub step: u32,
    pub padding: u32,
}
layout!(BuildParams, 168, 8);
holds_buffers!(BuildParams {
    triangles, status, keys, next_keys, clusters, next_clusters, binary_nodes, outlines, nodes, leaves;
    step, padding
});
