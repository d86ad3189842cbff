//! The queues between the GPU's kernels. Each field of an entry has its own array, so loads are 16 bytes wide.

use bytemuck::{Pod, Zeroable};
use glam::Vec4;

use super::buffer::Buffer;
use super::geometry::Hit;
use super::job::Job;

/// A slot shares a word with its path's flags.
pub const SLOT_BITS: u32 = 24;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct PathQueue {
    pub origin_and_slot: Buffer<Vec4>,
    pub direction_and_pdf: Buffer<Vec4>,
    pub throughput_and_depth: Buffer<Vec4>,
    /// Only for the paths that have been in glass or keep a cone, and empty in a scene with no such material.
    pub passages: Buffer<Vec4>,
}
layout!(PathQueue, 64, 8);
holds_buffers!(PathQueue { origin_and_slot, direction_and_pdf, throughput_and_depth, passages; });

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct ShadowQueue {
    pub origin_and_slot: Buffer<Vec4>,
    pub direction_and_distance: Buffer<Vec4>,
    pub radiance_and_slot: Buffer<Vec4>,
}
layout!(ShadowQueue, 48, 8);
holds_buffers!(ShadowQueue { origin_and_slot, direction_and_distance, radiance_and_slot; });

/// Rounds take turns with this many `QueueCounters`: one is read, the next is filled, and the third is cleared.
pub const COUNTER_SETS: u32 = 4;

/// The queues' lengths before one round, and how far tracing has got in them.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct QueueCounters {
    /// Paths in the low half and shadow rays in the high half, so that one atomic reserves both.
    pub lengths: u64,
    pub next_path: u32,
    pub next_shadow_ray: u32,
    /// Likewise, the lengths of `layered_paths` and `backdrop_paths`.
    pub deferred_lengths: u64,
    /// Shadow rays that met only panes. Until shading begins, `layered_paths` lists these.
    pub glazed_rays: u32,
    pub next_walk: u32,
}
layout!(QueueCounters, 32, 16);

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct WavefrontParams {
    pub job: Job,
    pub paths: PathQueue,
    pub next_paths: PathQueue,
    pub shadow_rays: ShadowQueue,
    /// For each entry of `paths`.
    pub hits: Buffer<Hit>,
    /// The entries of `paths` that the first shading kernel leaves to others. Empty if there can be none.
    pub layered_paths: Buffer<u32>,
    pub backdrop_paths: Buffer<u32>,
    pub counters: Buffer<QueueCounters>,
    /// How many rays each path has behind it.
    pub round: u32,
    pub padding: u32,
}
layout!(WavefrontParams, size_of::<Job>() + 248, 8);
holds_buffers!(WavefrontParams {
    job, paths, next_paths, shadow_rays, hits, layered_paths, backdrop_paths, counters;
    round, padding
});

/// How many paths one thread of the CPU's `render_paths` takes: few enough for a core's cache.
pub const WAVE_PATHS: u32 = 256;
