//! The accumulated samples, and their way to the screen.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::buffer::Buffer;

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct FilmPixel {
    pub sum: Vec3,
    pub samples: u32,
}
layout!(FilmPixel, 16, 16);

impl FilmPixel {
    pub fn mean(&self) -> Vec3 {
        self.sum / self.samples.max(1) as f32
    }
}

#[repr(C, align(8))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct NoisePixel {
    /// Of the samples' mean over the channels.
    pub sum_of_squares: f32,
    /// Not 0 once the pixel is clean enough to take no more samples.
    pub retired: u32,
}
layout!(NoisePixel, 8, 8);

/// A tile of the image, by rows from the top.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Film {
    pub radiance: Buffer<FilmPixel>,
    /// Empty unless sampling is adaptive.
    pub noise: Buffer<NoisePixel>,
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}
layout!(Film, 48, 8);
holds_buffers!(Film { radiance, noise; x, y, width, height });

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct RetireParams {
    pub film: Film,
    pub active_pixels: Buffer<u32>,
    pub threshold: f32,
    pub padding: u32,
}
layout!(RetireParams, 72, 8);
holds_buffers!(RetireParams { film, active_pixels; threshold, padding });

pub const CURVE_NEUTRAL: u32 = 0;
pub const CURVE_SRGB: u32 = 1;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct ToneMapParams {
    pub radiance: Buffer<FilmPixel>,
    /// Empty unless validating.
    pub bad_pixels: Buffer<u8>,
    pub frame: Buffer<u32>,
    pub gain: f32,
    pub curve: u32,
}
layout!(ToneMapParams, 56, 8);
holds_buffers!(ToneMapParams { radiance, bad_pixels, frame; gain, curve });
