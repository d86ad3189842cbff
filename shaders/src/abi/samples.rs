//! What the paths of a batch have found, until it joins the film in the order of the samples.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use super::buffer::Buffer;
use super::media::{Journey, Nest};

pub const SEES_SURFACE: u32 = 0;
pub const SEES_BACKDROP: u32 = 1;
pub const SEES_BACKDROP_THROUGH_GLASS: u32 = 2;

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct BackdropSample {
    /// The backdrop's radiance or, through glass, the share of it that would show.
    pub seen: Vec3,
    /// One of `SEES_*`. With `SEES_SURFACE` the other fields hold nothing.
    pub sight: u32,
    /// The part of `ground_light` that gets past the scene.
    pub ground_lit: Vec3,
    /// What would reach the ground with no scene on it, as a grey.
    pub ground_light: f32,
}
layout!(BackdropSample, 32, 16);

/// As `GuidePixel`, with the albedo and the normal in 10 bits a channel.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct GuideSample {
    pub emitted: Vec3,
    pub albedo: u32,
    pub normal: u32,
}
layout!(GuideSample, 20, 4);

/// What lies under a pixel's centre.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct ProbeSample {
    pub position: Vec3,
    /// As in `GuidePixel`.
    pub object: u32,
    pub material: u32,
}
layout!(ProbeSample, 20, 4);

/// Each has an entry for each slot of the batch, or is empty if it is not wanted.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Samples {
    pub radiance: Buffer<Vec4>,
    pub backdrops: Buffer<BackdropSample>,
    pub guides: Buffer<GuideSample>,
    pub probes: Buffer<ProbeSample>,
    pub nests: Buffer<Nest>,
    pub journeys: Buffer<Journey>,
}
layout!(Samples, 96, 8);
holds_buffers!(Samples { radiance, backdrops, guides, probes, nests, journeys; });
