//! Memory that a process and its workers all map.

#[cfg_attr(unix, path = "linux.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::io;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use self::system::{Mapping, Name};

/// Zeroed, page-aligned memory with no name in any file system, so that a killed process leaves nothing
/// behind. The processes that share it must agree, by messages, on whose turn it is to write.
#[derive(Debug)]
pub struct SharedMemory {
    map: Mapping,
    handle: SharedMemoryHandle,
    is_writable: bool,
}

/// Opens the memory in another process, for as long as its creator keeps it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SharedMemoryHandle {
    name: Name,
    len: usize,
}

impl SharedMemory {
    pub fn create(len: usize) -> io::Result<Self> {
        let (map, name) = Mapping::create(len.max(1))?;
        Ok(Self { map, handle: SharedMemoryHandle { name, len }, is_writable: true })
    }

    /// Fails with `NotFound` when the creator has dropped the memory.
    pub fn open(handle: SharedMemoryHandle) -> io::Result<Self> {
        Ok(Self { map: Mapping::open(handle.name, handle.len.max(1), true)?, handle, is_writable: true })
    }

    /// A stray write then ends this process, and spoils nothing of the creator's.
    pub fn open_read_only(handle: SharedMemoryHandle) -> io::Result<Self> {
        Ok(Self { map: Mapping::open(handle.name, handle.len.max(1), false)?, handle, is_writable: false })
    }

    pub fn handle(&self) -> SharedMemoryHandle {
        self.handle
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the mapping lives as long as `self`, and no process writes while it is another's turn.
        unsafe { std::slice::from_raw_parts(self.map.as_mut_ptr(), self.handle.len) }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        assert!(self.is_writable, "the memory was opened read-only");
        // SAFETY: as in `bytes`, and the borrow is exclusive within this process.
        unsafe { std::slice::from_raw_parts_mut(self.map.as_mut_ptr(), self.handle.len) }
    }

    /// Gives these bytes' memory back to the system, where it can take it. No process may read them again.
    pub fn discard(&self, bytes: Range<usize>) {
        self.map.discard(bytes);
    }

    /// For a device or an atomic that writes while the memory is borrowed.
    pub(crate) fn as_mut_ptr(&self) -> *mut u8 {
        self.map.as_mut_ptr()
    }
}
