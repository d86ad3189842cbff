//! Turns a scene into samples, on a CUDA card or on the CPU.
//!
//! Internal to Candela: this crate has no stable API.
#![allow(unsafe_code)]

mod breadcrumb;
mod error;
mod info;
mod output;
mod settings;
mod shared_memory;

pub use breadcrumb::Breadcrumb;
pub use error::{DeviceError, Exception, FaultKind, Injection, KernelLaunch, Result};
pub use info::{DeviceId, DeviceInfo, MemoryUse};
pub use output::*;
pub use settings::*;
pub use shared_memory::{SharedMemory, SharedMemoryHandle};
