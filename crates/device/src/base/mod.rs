//! What all other folders speak of: errors, names of devices and kernels, and tables that processes share.

pub mod breadcrumb;
pub mod error;
pub mod info;
pub mod packed;

use std::sync::{Mutex, MutexGuard, PoisonError};

use candela_shaders::abi::BLOCK_THREADS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kernel {
    pub module: &'static str,
    pub name: &'static str,
    pub block_threads: u32,
}

impl Kernel {
    pub const fn new(module: &'static str, name: &'static str) -> Self {
        Self { module, name, block_threads: BLOCK_THREADS }
    }
}

/// Our locks guard plain tables, which a panic elsewhere leaves whole.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}
