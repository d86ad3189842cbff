//! The queues between the GPU's kernels. Each field of an entry has its own array, so loads are 16 bytes wide.

use bytemuck::{Pod, Zeroable};
use glam::Vec4;

use super::buffer::Buffer;
use super::job::Job;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct PathQueue {
    pub origin_and_slot: Buffer<Vec4>,
    pub direction_and_pdf: Buffer<Vec4>,
    pub throughput_and_normal: Buffer<Vec4>,
}
layout!(PathQueue, 48, 8);
holds_buffers!(PathQueue { origin_and_slot, direction_and_pdf, throughput_and_normal; });

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct ShadowQueue {
    pub origin_and_slot: Buffer<Vec4>,
    pub direction_and_distance: Buffer<Vec4>,
    pub radiance_and_slot: Buffer<Vec4>,
}
layout!(ShadowQueue, 48, 8);
holds_buffers!(ShadowQueue { origin_and_slot, direction_and_distance, radiance_and_slot; });

/// The queues' lengths before one bounce, and how far tracing has got in them.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct QueueCounters {
    /// Paths in the low half and shadow rays in the high half, so that one atomic reserves both.
    pub lengths: u64,
    pub next_path: u32,
    pub next_shadow_ray: u32,
}
layout!(QueueCounters, 16, 16);

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct WavefrontParams {
    pub job: Job,
    pub paths: PathQueue,
    pub next_paths: PathQueue,
    pub shadow_rays: ShadowQueue,
    /// For each entry of `paths`.
    pub hit_leaves: Buffer<u32>,
    /// Empty when the scene has no instances.
    pub hit_instances: Buffer<u32>,
    /// What each slot of the batch has gathered.
    pub radiance: Buffer<Vec4>,
    /// By bounce.
    pub counters: Buffer<QueueCounters>,
    pub bounce: u32,
    pub padding: u32,
}
layout!(WavefrontParams, 912, 8);
holds_buffers!(WavefrontParams {
    job, paths, next_paths, shadow_rays, hit_leaves, hit_instances, radiance, counters; bounce, padding
});

/// How many paths one thread of the CPU's `render_paths` takes: few enough for a core's cache.
pub const WAVE_PATHS: u32 = 256;

/// For kernels that need no queues, since a thread takes all the samples of its pixels.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct PixelLoopParams {
    pub job: Job,
    /// When it is not empty, the one sample's radiance goes here and the film is left alone.
    pub radiance: Buffer<Vec4>,
}
layout!(PixelLoopParams, 712, 8);
holds_buffers!(PixelLoopParams { job, radiance; });
