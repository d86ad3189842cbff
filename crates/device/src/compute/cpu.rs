//! The CPU as a device: host memory, and native kernels on all cores.

use std::alloc::{self, Layout};
use std::ffi::CString;
use std::path::Path;
use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use candela_compiler::NativeBuild;
use candela_shaders::abi::LaunchContext;
use candela_shaders::{NATIVE_MODULES, NativeKernel, NativeModule};
use libloading::Library;

use crate::base::{Kernel, locked};
use crate::{DeviceError, DeviceId, DeviceInfo, FaultKind, Result};

/// The most that any shared struct asks for.
const ALIGNMENT: usize = 16;
/// Linux gives these when asked, but not for shared memory. They spare most page faults and misses of the TLB.
pub const HUGE_PAGE_BYTES: usize = 2 << 20;

pub(crate) struct CpuDevice {
    build: NativeBuild,
    /// A kernel developer's build, which takes the place of the embedded modules.
    library: Mutex<Option<Library>>,
}

impl CpuDevice {
    pub fn open(validate: bool) -> (Self, DeviceInfo) {
        let build = NativeBuild::best(validate);
        let threads = rayon::current_num_threads();
        let vectors = if build == NativeBuild::Avx2 { ", AVX2" } else { "" };
        let info = DeviceInfo {
            id: DeviceId::Cpu,
            description: format!("cpu ({threads} threads{vectors})"),
            processors: threads as u32,
            driver_version: None,
            ptx_version: None,
            compute_capability: None,
            has_watchdog: false,
        };
        (Self { build, library: Mutex::new(None) }, info)
    }

    /// Free and total bytes.
    pub fn memory() -> (u64, u64) {
        (candela_scene::free_memory_bytes(), candela_scene::total_memory_bytes())
    }

    /// Zeroed. `bytes` must not be 0.
    pub fn allocate(bytes: usize) -> Result<u64> {
        let layout = Layout::from_size_align(bytes, ALIGNMENT).ok().filter(|layout| layout.size() > 0);
        // SAFETY: the layout is not empty.
        let pointer = layout.map_or(ptr::null_mut(), |layout| unsafe { alloc::alloc_zeroed(layout) });
        if pointer.is_null() {
            return Err(DeviceError::new(FaultKind::OutOfMemory, "the system refused an allocation"));
        }
        #[cfg(unix)]
        {
            let skipped = pointer.align_offset(HUGE_PAGE_BYTES).min(bytes);
            let whole_pages = (bytes - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
            if whole_pages > 0 {
                // SAFETY: the range is within the allocation, and the advice changes none of its bytes.
                unsafe { libc::madvise(pointer.add(skipped).cast(), whole_pages, libc::MADV_HUGEPAGE) };
            }
        }
        Ok(pointer.expose_provenance() as u64)
    }

    /// # Safety
    /// `address` came from `allocate(bytes)`, and is not used again.
    pub unsafe fn free(address: u64, bytes: usize) {
        // SAFETY: `allocate` accepted the same layout.
        unsafe { alloc::dealloc(pointer_to(address), Layout::from_size_align_unchecked(bytes, ALIGNMENT)) }
    }

    pub fn use_library(&self, path: &Path) -> Result<()> {
        // SAFETY: the user asked for this code to run, and it runs in the worker.
        let library = unsafe { Library::new(path.as_os_str()) };
        *locked(&self.library) =
            Some(library.map_err(|e| DeviceError::new(FaultKind::BadPtx, e.to_string()))?);
        Ok(())
    }

    fn find(&self, kernel: Kernel) -> Option<NativeKernel> {
        let name = format!("{}{}", kernel.module, self.build.suffix());
        let module = match &*locked(&self.library) {
            // SAFETY: `base/native_module.cpp` exports this signature under this name.
            Some(library) => *unsafe { library.get::<NativeModule>(&format!("candela_{name}")) }.ok()?,
            None => NATIVE_MODULES.iter().find(|(other, _)| *other == name)?.1,
        };
        let kernel_name = CString::new(kernel.name).ok()?;
        // SAFETY: it reads a C string.
        unsafe { module(kernel_name.as_ptr()) }
    }

    /// # Safety
    /// `params` must be the kernel's parameter struct, and its buffers live.
    pub unsafe fn launch(
        &self,
        kernel: Kernel,
        params: &[u8],
        context: &LaunchContext,
        pulse: &AtomicU32,
    ) -> Result<()> {
        let missing = || format!("there is no kernel {} in module {}", kernel.name, kernel.module);
        let run = self.find(kernel).ok_or_else(|| DeviceError::new(FaultKind::BadPtx, missing()))?;
        // Many small pieces, taken in order: cores finish together, and work on neighbouring pixels.
        let threads = u64::from(context.thread_count);
        let piece = (threads / (rayon::current_num_threads() as u64 * 64)).clamp(1, 4096);
        let next = AtomicU64::new(0);
        let work = || {
            while let begin = next.fetch_add(piece, Ordering::Relaxed)
                && begin < threads
            {
                let end = (begin + piece).min(threads);
                // SAFETY: the caller vouches for the parameters, and no two cores get the same threads.
                unsafe { run(params.as_ptr().cast(), context, begin as u32, end as u32, pulse.as_ptr()) };
            }
        };
        rayon::in_place_scope(|scope| {
            for _ in 1..threads.min(rayon::current_num_threads() as u64) {
                scope.spawn(|_| work());
            }
            work();
        });
        Ok(())
    }
}

pub(crate) fn pointer_to(address: u64) -> *mut u8 {
    ptr::with_exposed_provenance_mut(address as usize)
}
