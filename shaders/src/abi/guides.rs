//! What the camera sees beside light: the denoiser's guides, the matte, and the object under a click.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::buffer::Buffer;
use super::job::Job;

/// The triangles in world space belong to this object, from here to the next run.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct ObjectRun {
    pub first_triangle: u32,
    pub object: u32,
}
layout!(ObjectRun, 8, 4);

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct PickRecord {
    pub position: Vec3,
    /// As in `GuidePixel`.
    pub object: u32,
    pub material: u32,
}
layout!(PickRecord, 20, 4);

/// The pixels and the first sample are those of the job's batch.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct GuideParams {
    pub job: Job,
    pub object_runs: Buffer<ObjectRun>,
    /// 0 for the instance that holds the triangles in world space.
    pub instance_objects: Buffer<u32>,
    pub picked: Buffer<PickRecord>,
    /// Zero when there is no ground.
    pub ground_normal: Vec3,
    pub ground_height: f32,
    /// In pixels of the image.
    pub pick_x: f32,
    pub pick_y: f32,
    pub sample_count: u32,
    pub padding: u32,
}
layout!(GuideParams, 776, 8);
holds_buffers!(GuideParams {
    job, object_runs, instance_objects, picked;
    ground_normal, ground_height, pick_x, pick_y, sample_count, padding
});
