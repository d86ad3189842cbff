//! Turns a scene into samples, on a CUDA card or on the CPU.
//!
//! Internal to Candela: this crate has no stable API.
#![allow(unsafe_code)]

mod allocations;
mod breadcrumb;
mod buffer;
mod cpu;
pub mod cuda;
mod custom_kernels;
mod device;
mod diagnose;
mod error;
mod film;
#[doc(hidden)]
pub mod fast_builder;
mod info;
mod materials;
mod output;
mod pack;
mod packed;
mod settings;
mod shared_memory;
mod tracer;
mod validation;

pub use breadcrumb::Breadcrumb;
pub use buffer::DeviceBuffer;
pub use cuda::driver::cuda_device_count;
pub use custom_kernels::{CompiledKernels, compile_kernels};
pub use device::{Device, DeviceOptions, Kernel};
pub use error::{DeviceError, Exception, FaultKind, Injection, KernelLaunch, Result};
pub use info::{DeviceId, DeviceInfo, MemoryUse};
pub use materials::{DeviceMaterials, MaterialTraits, PackedMaterials, Shading};
pub use output::*;
pub use packed::{Packed, PackedHandle, Packer, Section};
pub use settings::*;
pub use shared_memory::{SharedMemory, SharedMemoryHandle};
pub use candela_bvh::Effort;
pub use film::{FilmLayout, FilmPixel, FilmSnapshot, Layer, tone_map_on_host};
pub use pack::*;
pub use tracer::{Bounce, FrameTarget, LaunchReport, PixelTrace, Tracer, estimate_device_bytes};

pub(crate) fn tune(name: &str, default: f64) -> f64 {
    std::env::var(format!("TUNE_{name}")).ok().and_then(|value| value.parse().ok()).unwrap_or(default)
}
