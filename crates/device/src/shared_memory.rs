//! Memory that a process and its workers all map.

use std::fs::{File, OpenOptions};
use std::io;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::MetadataExt;

use memmap2::{MmapOptions, MmapRaw};
use serde::{Deserialize, Serialize};

/// Zeroed, page-aligned memory with no name in any file system, so that a killed process leaves nothing
/// behind. The processes that share it must agree, by messages, on whose turn it is to write.
#[derive(Debug)]
pub struct SharedMemory {
    map: MmapRaw,
    handle: SharedMemoryHandle,
    _file: File,
}

/// Opens the memory in another process, for as long as its creator keeps it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SharedMemoryHandle {
    process: u32,
    descriptor: i32,
    inode: u64,
    len: usize,
}

impl SharedMemory {
    pub fn create(len: usize) -> io::Result<Self> {
        // SAFETY: the name is a C string.
        let descriptor = unsafe { libc::memfd_create(c"candela".as_ptr(), libc::MFD_CLOEXEC) };
        if descriptor < 0 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the descriptor is new, so nothing else owns it.
        let file = unsafe { File::from_raw_fd(descriptor) };
        file.set_len(len.max(1) as u64)?;
        let inode = file.metadata()?.ino();
        let handle =
            SharedMemoryHandle { process: std::process::id(), descriptor: file.as_raw_fd(), inode, len };
        Self::map(file, handle)
    }

    /// Fails with `NotFound` when the creator has dropped the memory.
    pub fn open(handle: SharedMemoryHandle) -> io::Result<Self> {
        let path = format!("/proc/{}/fd/{}", handle.process, handle.descriptor);
        // The creator may have closed the descriptor and reused its number.
        let expect_same_file = |metadata: std::fs::Metadata| {
            let same = metadata.is_file() && metadata.ino() == handle.inode;
            same.then_some(()).ok_or(io::Error::new(io::ErrorKind::NotFound, "the shared memory is gone"))
        };
        expect_same_file(std::fs::metadata(&path)?)?;
        let file = OpenOptions::new().read(true).write(true).open(&path)?;
        expect_same_file(file.metadata()?)?;
        Self::map(file, handle)
    }

    fn map(file: File, handle: SharedMemoryHandle) -> io::Result<Self> {
        Ok(Self { map: MmapOptions::new().len(handle.len.max(1)).map_raw(&file)?, handle, _file: file })
    }

    pub fn handle(&self) -> SharedMemoryHandle {
        self.handle
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the mapping lives as long as `self`, and no process writes while it is another's turn.
        unsafe { std::slice::from_raw_parts(self.map.as_ptr(), self.handle.len) }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `bytes`, and the borrow is exclusive within this process.
        unsafe { std::slice::from_raw_parts_mut(self.map.as_mut_ptr(), self.handle.len) }
    }

    /// For a device or an atomic that writes while the memory is borrowed.
    pub(crate) fn as_mut_ptr(&self) -> *mut u8 {
        self.map.as_mut_ptr()
    }
}
