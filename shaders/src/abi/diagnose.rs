//! Parameters of the kernels that test the device itself.

use bytemuck::{Pod, Zeroable};

use super::buffer::Buffer;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct MemoryTestParams {
    pub words: Buffer<u32>,
    pub wrong_words: Buffer<u32>,
    pub pattern: u32,
    pub padding: u32,
}
layout!(MemoryTestParams, 40, 8);
holds_buffers!(MemoryTestParams { words, wrong_words; pattern, padding });
