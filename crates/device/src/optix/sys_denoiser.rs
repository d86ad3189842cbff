//! The denoiser's part of OptiX's binary interface, as of version 8.0.

use bytemuck::Zeroable;

use super::sys::{Handle, Status};
use crate::cuda::sys::CUstream;

/// It predicts a filter for each pixel, and so keeps colours better than the older model does.
pub const MODEL_AOV: u32 = 0x2324;
pub const THREE_FLOATS: u32 = 0x2203;

#[repr(C)]
pub struct Options {
    pub has_albedo: u32,
    pub has_normal: u32,
    pub denoises_alpha: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Zeroable)]
pub struct Image {
    pub address: u64,
    pub width: u32,
    pub height: u32,
    pub row_bytes: u32,
    pub pixel_bytes: u32,
    pub format: u32,
}

#[repr(C)]
#[derive(Zeroable)]
pub struct Guides {
    pub albedo: Image,
    pub normal: Image,
    pub for_animations: [Image; 4],
}

#[repr(C)]
#[derive(Zeroable)]
pub struct Layer {
    pub input: Image,
    pub last_output: Image,
    pub output: Image,
    pub kind: u32,
}

#[repr(C)]
#[derive(Zeroable)]
pub struct Params {
    /// The address of one float.
    pub intensity: u64,
    pub share_of_input: f32,
    /// The address of three.
    pub average_color: u64,
    pub has_last_output: u32,
}

/// In bytes, but for the overlap.
#[repr(C)]
#[derive(Clone, Copy, Zeroable)]
pub struct Sizes {
    pub state: usize,
    pub scratch_with_overlap: usize,
    pub scratch: usize,
    pub overlap_pixels: u32,
    pub scratch_for_average_color: usize,
    pub scratch_for_intensity: usize,
    pub guide_pixel: usize,
}

type Measure = unsafe extern "C" fn(
    denoiser: Handle,
    CUstream,
    *const Image,
    result: u64,
    scratch: u64,
    scratch_bytes: usize,
) -> Status;

/// The end of the function table.
#[repr(C)]
pub struct Functions {
    pub create:
        unsafe extern "C" fn(context: Handle, model: u32, *const Options, denoiser: *mut Handle) -> Status,
    pub destroy: unsafe extern "C" fn(denoiser: Handle) -> Status,
    pub get_sizes: unsafe extern "C" fn(denoiser: Handle, width: u32, height: u32, *mut Sizes) -> Status,
    pub set_up: unsafe extern "C" fn(
        denoiser: Handle,
        CUstream,
        width: u32,
        height: u32,
        state: u64,
        state_bytes: usize,
        scratch: u64,
        scratch_bytes: usize,
    ) -> Status,
    pub invoke: unsafe extern "C" fn(
        denoiser: Handle,
        CUstream,
        *const Params,
        state: u64,
        state_bytes: usize,
        *const Guides,
        *const Layer,
        layer_count: u32,
        left: u32,
        top: u32,
        scratch: u64,
        scratch_bytes: usize,
    ) -> Status,
    pub measure_intensity: Measure,
    pub measure_average_color: Measure,
    _own_models: usize,
}
