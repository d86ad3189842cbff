//! The worker's end of the output buffer.

use super::card::{expect_peer_access, import, log_failure, unsupported};
use super::mode::NEEDS_CUDA;
use super::target::{SLOT_COUNT, SlotLayout, TargetMemory};
use super::{OutputMode, OutputTarget};
use crate::cuda::driver::check;
use crate::cuda::sys;
use crate::{Development, Device, FrameTarget, Result, SharedMemory, Tracer};

/// Develops the film into the slots of one output buffer. Drop it before the window frees that buffer.
pub struct FrameWriter {
    device: Device,
    layout: SlotLayout,
    destination: Destination,
}

enum Destination {
    Host(SharedMemory),
    Pinned { memory: SharedMemory, address: u64 },
    Imported { address: u64 },
}

impl FrameWriter {
    /// An error says why this device cannot write there, and leaves the device usable.
    pub fn open(device: &Device, target: &OutputTarget) -> Result<Self> {
        let destination = match &target.memory {
            TargetMemory::Host(handle) => {
                let memory = SharedMemory::open(*handle)
                    .map_err(|error| unsupported(format!("cannot map the window's memory: {error}")))?;
                if memory.bytes().len() < target.layout.total_bytes() {
                    return Err(unsupported("the window's memory is smaller than its slots"));
                }
                match target.mode {
                    OutputMode::ZeroCopy => pin(device, memory)?,
                    _ => Destination::Host(memory),
                }
            }
            TargetMemory::Card { ordinal, ipc_handle } => {
                expect_peer_access(make_current(device)?, *ordinal)?;
                Destination::Imported { address: import(ipc_handle)? }
            }
        };
        Ok(Self { device: device.clone(), layout: target.layout, destination })
    }

    pub fn slot_count(&self) -> usize {
        SLOT_COUNT
    }

    pub fn fits(&self, size: [u32; 2]) -> bool {
        self.layout.fits(size)
    }

    /// Returns when the whole frame is in the slot, where the window may read it.
    pub fn write(&mut self, tracer: &mut Tracer, development: &Development, slot: usize) -> Result<()> {
        let frame = self.layout.frame(slot, tracer.frame_size(development)?)?;
        let target = match &mut self.destination {
            Destination::Host(memory) => FrameTarget::Host(&mut memory.bytes_mut()[frame]),
            Destination::Pinned { address, .. } | Destination::Imported { address } => {
                FrameTarget::Device { address: *address + frame.start as u64, bytes: frame.len() }
            }
        };
        tracer.develop(development, target)
    }

    fn close(&self) -> Result<()> {
        match &self.destination {
            Destination::Host(_) => Ok(()),
            Destination::Pinned { memory, .. } => {
                make_current(&self.device)?;
                unpin(memory)
            }
            Destination::Imported { address } => {
                make_current(&self.device)?;
                // SAFETY: `import` returned this address, and `write` leaves no kernel running.
                check("cuIpcCloseMemHandle", unsafe { sys::cuIpcCloseMemHandle(*address) })
            }
        }
    }
}

impl Drop for FrameWriter {
    fn drop(&mut self) {
        log_failure(self.close());
    }
}

/// Returns the card's ordinal.
pub(super) fn make_current(device: &Device) -> Result<u32> {
    let cuda = device.cuda().ok_or_else(|| unsupported(NEEDS_CUDA))?;
    cuda.make_current()?;
    Ok(cuda.ordinal())
}

fn pin(device: &Device, memory: SharedMemory) -> Result<Destination> {
    make_current(device)?;
    let start = memory.as_mut_ptr().cast();
    // SAFETY: the range is one whole mapping, which is kept until it has been unpinned.
    check("cuMemHostRegister", unsafe {
        sys::cuMemHostRegister_v2(start, memory.bytes().len(), sys::CU_MEMHOSTREGISTER_DEVICEMAP)
    })?;
    let mut address = 0;
    // SAFETY: the range was just registered, and the flags must be 0.
    let mapped = unsafe { sys::cuMemHostGetDevicePointer_v2(&mut address, start, 0) };
    check("cuMemHostGetDevicePointer", mapped).inspect_err(|_| log_failure(unpin(&memory)))?;
    Ok(Destination::Pinned { memory, address })
}

fn unpin(memory: &SharedMemory) -> Result<()> {
    // SAFETY: this is the base of a range that `pin` registered, and no kernel is writing it.
    check("cuMemHostUnregister", unsafe { sys::cuMemHostUnregister(memory.as_mut_ptr().cast()) })
}
