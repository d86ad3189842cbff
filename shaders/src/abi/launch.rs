//! What every kernel receives beside its own parameters.

use bytemuck::{Pod, Zeroable};

use super::buffer::Buffer;

pub const BLOCK_THREADS: u32 = 128;
/// The block of a `TEAM_KERNEL`, and the largest.
pub const TEAM_THREADS: u32 = 512;
pub const NO_PIXEL: u32 = 0xffff_ffff;

pub const MAX_EXCEPTIONS: u32 = 16;
pub const EXCEPTION_BAD_INDEX: u32 = 0;
pub const EXCEPTION_MISALIGNED: u32 = 1;
pub const EXCEPTION_STACK_OVERFLOW: u32 = 2;
pub const EXCEPTION_INVALID_RAY: u32 = 3;
pub const EXCEPTION_INVALID_RADIANCE: u32 = 4;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct ExceptionRecord {
    pub buffer_address: u64,
    pub index: u64,
    pub len: u64,
    pub kind: u32,
    pub launch_serial: u32,
    pub film_pixel: u32,
    pub sample: u32,
    pub line: u32,
    /// The end of the source file's path, padded with zeros.
    pub file: [u8; 52],
}
layout!(ExceptionRecord, 96, 8);

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct ExceptionLog {
    /// Stands in for an element that is out of bounds, so it is at least as large as any.
    pub spare: [u32; 127],
    pub count: u32,
    pub records: [ExceptionRecord; MAX_EXCEPTIONS as usize],
}
layout!(ExceptionLog, 2048, 16);

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct LaunchContext {
    /// One element when validating.
    pub log: Buffer<ExceptionLog>,
    /// A flag for each pixel of the film when validating.
    pub bad_pixels: Buffer<u8>,
    pub thread_count: u32,
    pub serial: u32,
}
layout!(LaunchContext, 40, 8);
holds_buffers!(LaunchContext { log, bad_pixels; thread_count, serial });
