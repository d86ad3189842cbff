//! The working data of the BVH builder that runs on the device.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::buffer::Buffer;
use super::bvh::{BvhNode, MAX_BVH_DEPTH, Triangle};

/// Clusters share a word of marks, and words share sums, in groups of 2 to this power.
pub const BUILD_GROUP_BITS: u32 = 5;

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

/// The state at the start of a round of merging.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct BuildRound {
    pub clusters: u32,
    pub clusters_before: u32,
    /// Of the highest cluster.
    pub height: u32,
}
layout!(BuildRound, 12, 4);

/// Starts zeroed.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct BuildStatus {
    /// The maxima of the triangles' centres, and of their negatives, as integers that sort like floats.
    pub center_limits: [u32; 6],
    /// For even and odd rounds.
    pub rounds: [BuildRound; 2],
    /// The wide nodes in each level.
    pub level_sizes: [u32; MAX_BVH_DEPTH as usize],
    pub leaf_count: u32,
    /// The surface area cost of the wide tree below its root, in fixed point.
    pub cost_whole: u32,
    pub cost_fraction: u32,
}
layout!(BuildStatus, 156, 4);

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
    /// The cluster that each would like to merge with.
    pub partners: Buffer<u32>,
    /// A bit for each cluster that this round merges into a later one.
    pub absorbed: Buffer<u32>,
    /// The set bits in each group of words of `absorbed`, then in each group of those groups, and so on.
    pub absorbed_sums: Buffer<u32>,
    pub binary_nodes: Buffer<BuildNode>,
    pub outlines: Buffer<BuildOutline>,
    pub nodes: Buffer<BvhNode>,
    pub leaves: Buffer<Triangle>,
    /// The number of the sorting pass, the round or the level; or the threads that measure the centres.
    pub step: u32,
    pub padding: u32,
}
layout!(BuildParams, 216, 8);
holds_buffers!(BuildParams {
    triangles, status, keys, next_keys, clusters, next_clusters, partners, absorbed, absorbed_sums,
    binary_nodes, outlines, nodes, leaves;
    step, padding
});
