//! Candela, a progressive path-tracing renderer for NVIDIA GPUs and CPUs.
//!
//! The product is the `candela` program; see its manual.

/// Call this first in `main`.
///
/// Candela runs its kernels in a second process, so that no fault of the device can end the first one. That
/// process is the same program, started again. There this function does the work and then exits; in any other
/// process it returns at once.
///
/// ```
/// candela::serve_as_worker_if_asked();
/// ```
pub fn serve_as_worker_if_asked() {
    candela_render::serve_if_asked();
}
