//! A memory file, which other processes open through `/proc`.

use std::fs::{File, OpenOptions};
use std::io;
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::MetadataExt;

use memmap2::{MmapOptions, MmapRaw};
use serde::{Deserialize, Serialize};

#[derive(Debug)]
pub struct Mapping {
    map: MmapRaw,
    file: File,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Name {
    process: u32,
    descriptor: i32,
    inode: u64,
}

impl Mapping {
    pub fn create(len: usize) -> io::Result<(Self, Name)> {
        // SAFETY: the name is a C string.
        let descriptor = unsafe { libc::memfd_create(c"candela".as_ptr(), libc::MFD_CLOEXEC) };
        if descriptor < 0 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the descriptor is new, so nothing else owns it.
        let file = unsafe { File::from_raw_fd(descriptor) };
        file.set_len(len as u64)?;
        let inode = file.metadata()?.ino();
        let name = Name { process: std::process::id(), descriptor: file.as_raw_fd(), inode };
        Ok((Self::map(file, len, true)?, name))
    }

    pub fn open(name: Name, len: usize, is_writable: bool) -> io::Result<Self> {
        let path = format!("/proc/{}/fd/{}", name.process, name.descriptor);
        // The creator may have closed the descriptor and reused its number.
        let expect_same_file = |metadata: std::fs::Metadata| {
            let same = metadata.is_file() && metadata.ino() == name.inode;
            same.then_some(()).ok_or(io::Error::new(io::ErrorKind::NotFound, "the shared memory is gone"))
        };
        expect_same_file(std::fs::metadata(&path)?)?;
        let file = OpenOptions::new().read(true).write(is_writable).open(&path)?;
        expect_same_file(file.metadata()?)?;
        Self::map(file, len, is_writable)
    }

    fn map(file: File, len: usize, is_writable: bool) -> io::Result<Self> {
        let map = if is_writable { MmapOptions::map_raw } else { MmapOptions::map_raw_read_only };
        Ok(Self { map: map(MmapOptions::new().len(len), &file)?, file })
    }

    pub fn discard(&self, bytes: Range<usize>) {
        let mode = libc::FALLOC_FL_PUNCH_HOLE | libc::FALLOC_FL_KEEP_SIZE;
        // SAFETY: the file keeps its size, so every mapping stays valid. If it fails, the memory just stays in use.
        unsafe { libc::fallocate(self.file.as_raw_fd(), mode, bytes.start as i64, bytes.len() as i64) };
    }

    pub fn as_mut_ptr(&self) -> *mut u8 {
        self.map.as_mut_ptr()
    }
}
