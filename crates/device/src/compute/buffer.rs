//! Typed device memory.

use std::marker::PhantomData;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use bytemuck::Pod;
use candela_shaders::abi::Buffer;

use super::cpu::{CpuDevice, HUGE_PAGE_BYTES, pointer_to};
use super::device::{Backend, Memory};
use crate::base::{locked, megabytes};
use crate::{Device, DeviceError, FaultKind, Result, Section, SharedMemory};

enum Owner {
    Itself,
    /// The CPU reads packed data where it lies.
    Shared(#[expect(dead_code, reason = "it keeps the mapping alive")] Arc<SharedMemory>),
    /// Lent, or empty.
    Other,
}

pub struct DeviceBuffer<T> {
    memory: Arc<Memory>,
    address: u64,
    len: usize,
    owner: Owner,
    element: PhantomData<fn() -> T>,
}

impl Device {
    /// Zeroed. `name` is what faults call it.
    pub fn allocate<T: Pod>(&self, name: &'static str, len: usize) -> Result<DeviceBuffer<T>> {
        let buffer = self.allocate_unwritten(name, len)?;
        if self.cuda().is_some() {
            buffer.zero()?;
        }
        Ok(buffer)
    }

    /// For a buffer that is written before it is read.
    pub fn allocate_unwritten<T: Pod>(&self, name: &'static str, len: usize) -> Result<DeviceBuffer<T>> {
        let bytes = len.saturating_mul(size_of::<T>());
        if bytes == 0 {
            return Ok(self.adopt(name, 0, 0, Owner::Other));
        }
        match self.cuda().map_or_else(|| CpuDevice::allocate(bytes), |cuda| cuda.allocate(bytes)) {
            Ok(address) => Ok(self.adopt(name, address, len, Owner::Itself)),
            Err(error) if error.kind == FaultKind::OutOfMemory => {
                let (needed, free) = (megabytes(bytes as u64), megabytes(self.memory()?.free_bytes));
                let message = format!("{}: `{name}` needed {needed}, and {free} was free", error.message);
                Err(DeviceError { message, ..error })
            }
            Err(error) => Err(error),
        }
    }

    /// Keeps a buffer that is large enough, with what it holds.
    pub(crate) fn at_least<'a, T: Pod>(
        &self,
        buffer: &'a mut Option<DeviceBuffer<T>>,
        name: &'static str,
        len: usize,
    ) -> Result<&'a DeviceBuffer<T>> {
        let kept = buffer.take().filter(|buffer| buffer.len() >= len);
        Ok(buffer.insert(kept.map_or_else(|| self.allocate_unwritten(name, len), Ok)?))
    }

    pub fn upload<T: Pod>(&self, name: &'static str, elements: &[T]) -> Result<DeviceBuffer<T>> {
        let buffer = self.allocate_unwritten(name, elements.len())?;
        buffer.write(0, elements)?;
        Ok(buffer)
    }

    /// Packed data, which no kernel may write. A card gets a copy; the CPU needs none.
    pub fn upload_section<T: Pod>(
        &self,
        name: &'static str,
        memory: &Arc<SharedMemory>,
        section: Section<T>,
    ) -> Result<DeviceBuffer<T>> {
        let elements = section.of(memory);
        if self.cuda().is_some() || elements.is_empty() {
            return self.upload(name, elements);
        }
        let address = elements.as_ptr().expose_provenance() as u64;
        Ok(self.adopt(name, address, elements.len(), Owner::Shared(memory.clone())))
    }

    /// The same, for a table that every ray reads at random. The CPU takes a copy in huge pages, unless that is dear.
    pub(crate) fn upload_hot_section<T: Pod>(
        &self,
        name: &'static str,
        memory: &Arc<SharedMemory>,
        section: Section<T>,
    ) -> Result<DeviceBuffer<T>> {
        const LARGEST_COPY: usize = 64 << 20;
        let elements = section.of(memory);
        if cfg!(unix) && (2 * HUGE_PAGE_BYTES..=LARGEST_COPY).contains(&size_of_val(elements)) {
            return self.upload(name, elements);
        }
        self.upload_section(name, memory, section)
    }

    /// Memory on or mapped into a card that someone else allocated, once the driver has confirmed it.
    pub(crate) fn borrow_memory<T: Pod>(
        &self,
        name: &'static str,
        address: u64,
        len: usize,
    ) -> Result<DeviceBuffer<T>> {
        let available = self.cuda().map_or(Ok(0), |cuda| cuda.bytes_from(address))?;
        let needed = (len * size_of::<T>()) as u64;
        if available < needed {
            let message =
                format!("`{name}` needs {needed} bytes at {address:#x}, where the card has {available}");
            return Err(DeviceError::new(FaultKind::BadLaunch, message));
        }
        let is_ours = locked(&self.memory.allocations).find(address).is_some();
        if is_ours {
            return Err(DeviceError::new(FaultKind::BadLaunch, format!("`{name}` lies in another buffer")));
        }
        Ok(self.adopt(name, address, len, Owner::Other))
    }

    /// Lets the CPU's kernels work on memory where it lies.
    pub(crate) fn with_host_memory<T>(
        &self,
        name: &'static str,
        bytes: &mut [u8],
        work: impl FnOnce(&DeviceBuffer<u8>) -> T,
    ) -> T {
        assert!(self.cuda().is_none());
        work(&self.adopt(name, bytes.as_mut_ptr().expose_provenance() as u64, bytes.len(), Owner::Other))
    }

    fn adopt<T>(&self, name: &'static str, address: u64, len: usize, owner: Owner) -> DeviceBuffer<T> {
        if len > 0 {
            locked(&self.memory.allocations).insert(address, (len * size_of::<T>()) as u64, name);
        }
        DeviceBuffer { memory: self.memory.clone(), address, len, owner, element: PhantomData }
    }
}

impl<T: Pod> DeviceBuffer<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn bytes(&self) -> u64 {
        (self.len * size_of::<T>()) as u64
    }

    pub fn view(&self) -> Buffer<T> {
        self.part(0..self.len)
    }

    /// A view of some elements, as another type if need be. The launch refuses one that is out of bounds.
    pub fn part<U>(&self, elements: Range<usize>) -> Buffer<U> {
        let len = elements.len() * size_of::<T>() / size_of::<U>();
        Buffer::new(self.address + (elements.start * size_of::<T>()) as u64, len as u64)
    }

    /// For counters that a card's kernels move as they work: while these change, a long kernel has not hung.
    pub fn use_as_gauge(&self) {
        if let Backend::Cuda(cuda) = &self.memory.backend {
            cuda.set_gauge(self.address, self.bytes() as usize);
        }
    }

    pub fn zero(&self) -> Result<()> {
        self.zero_part(0..self.len)
    }

    pub fn zero_part(&self, elements: Range<usize>) -> Result<()> {
        let (address, bytes) = self.span(elements.start, elements.len());
        match &self.memory.backend {
            _ if bytes == 0 => {}
            Backend::Cuda(cuda) => cuda.zero(address, bytes)?,
            // SAFETY: `span` is within the buffer, and no kernel runs between launches.
            Backend::Cpu(_) => unsafe { ptr::write_bytes(pointer_to(address), 0, bytes) },
        }
        Ok(())
    }

    pub fn write(&self, start: usize, elements: &[T]) -> Result<()> {
        let (address, bytes) = self.span(start, elements.len());
        match &self.memory.backend {
            _ if bytes == 0 => {}
            Backend::Cuda(cuda) => cuda.write(address, bytemuck::cast_slice(elements))?,
            // SAFETY: as in `zero_part`.
            Backend::Cpu(_) => unsafe { ptr::copy(elements.as_ptr().cast(), pointer_to(address), bytes) },
        }
        Ok(())
    }

    /// Copies the first `len` elements of another buffer of the same device.
    pub fn copy_from(&self, source: &Self, len: usize) -> Result<()> {
        self.copy_part_from(0, source, 0..len)
    }

    /// Copies these elements of another buffer of the same device to `start`.
    pub fn copy_part_from(&self, start: usize, source: &Self, elements: Range<usize>) -> Result<()> {
        let ((to, bytes), (from, _)) =
            (self.span(start, elements.len()), source.span(elements.start, elements.len()));
        match &self.memory.backend {
            _ if bytes == 0 => {}
            Backend::Cuda(cuda) => cuda.copy(to, from, bytes)?,
            // SAFETY: as in `zero_part`.
            Backend::Cpu(_) => unsafe { ptr::copy(pointer_to(from), pointer_to(to), bytes) },
        }
        Ok(())
    }

    /// Copies elements of another device's buffer to `start`. One of the two devices must be the CPU, and neither
    /// may have a kernel queued.
    pub(crate) fn exchange(&self, start: usize, source: &Self, elements: Range<usize>) -> Result<()> {
        let ((to, bytes), (from, _)) =
            (self.span(start, elements.len()), source.span(elements.start, elements.len()));
        match (&self.memory.backend, &source.memory.backend) {
            _ if bytes == 0 => Ok(()),
            (_, Backend::Cpu(_)) => {
                // SAFETY: `span` is within the source, which no kernel is writing.
                self.write(start, unsafe {
                    std::slice::from_raw_parts(pointer_to(from).cast(), elements.len())
                })
            }
            (Backend::Cpu(_), Backend::Cuda(cuda)) => {
                // SAFETY: `span` is within this buffer, which no kernel is using.
                cuda.read(unsafe { std::slice::from_raw_parts_mut(pointer_to(to), bytes) }, from)
            }
            _ => Err(DeviceError::new(FaultKind::BadLaunch, "a copy between two cards")),
        }
    }

    /// Waits for queued kernels first.
    pub fn read(&self, elements: Range<usize>) -> Result<Vec<T>> {
        if let Backend::Cuda(cuda) = &self.memory.backend {
            cuda.finish()?;
        }
        let mut copy = bytemuck::zeroed_vec(elements.len());
        self.read_without_waiting(elements.start, &mut copy)?;
        Ok(copy)
    }

    /// For elements that no queued kernel writes.
    pub fn read_without_waiting(&self, start: usize, elements: &mut [T]) -> Result<()> {
        let (address, bytes) = self.span(start, elements.len());
        match &self.memory.backend {
            _ if bytes == 0 => {}
            Backend::Cuda(cuda) => cuda.read(bytemuck::cast_slice_mut(elements), address)?,
            // SAFETY: `span` is within the buffer, and any bytes are a valid `T`.
            Backend::Cpu(_) => unsafe { ptr::copy(pointer_to(address), elements.as_mut_ptr().cast(), bytes) },
        }
        Ok(())
    }

    fn span(&self, start: usize, len: usize) -> (u64, usize) {
        assert!(
            start <= self.len && len <= self.len - start,
            "{start}+{len} is past a buffer of {}",
            self.len
        );
        (self.address + (start * size_of::<T>()) as u64, len * size_of::<T>())
    }
}

impl<T> Drop for DeviceBuffer<T> {
    fn drop(&mut self) {
        locked(&self.memory.allocations).remove(self.address);
        if let Owner::Itself = self.owner {
            match &self.memory.backend {
                // SAFETY: the buffer owns the allocation, and views of it no longer pass a launch's check.
                Backend::Cpu(_) => unsafe { CpuDevice::free(self.address, self.len * size_of::<T>()) },
                Backend::Cuda(cuda) => {
                    // SAFETY: as above.
                    if let Err(error) = unsafe { cuda.free(self.address) } {
                        log::debug!("freeing a buffer: {error}");
                    }
                }
            }
        }
    }
}
