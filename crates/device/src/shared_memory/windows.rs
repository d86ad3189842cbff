//! A named section of the paging file, which goes with its last handle.

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::sync::atomic::{AtomicU64, Ordering};
use std::{io, ptr};

use serde::{Deserialize, Serialize};
use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::System::Memory::{
    CreateFileMappingA, FILE_MAP, FILE_MAP_READ, FILE_MAP_WRITE, MEMORY_MAPPED_VIEW_ADDRESS, MapViewOfFile,
    OpenFileMappingA, PAGE_READWRITE, UnmapViewOfFile,
};

#[derive(Debug)]
pub struct Mapping {
    address: usize,
    _section: OwnedHandle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Name {
    process: u32,
    serial: u64,
}

impl Name {
    fn text(self) -> String {
        format!("Local\\candela-{}-{}\0", self.process, self.serial)
    }
}

impl Mapping {
    pub fn create(len: usize) -> io::Result<(Self, Name)> {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let name = Name { process: std::process::id(), serial: SERIAL.fetch_add(1, Ordering::Relaxed) };
        let (text, high, low) = (name.text(), (len as u64 >> 32) as u32, len as u32);
        // SAFETY: the name is a C string.
        let section = unsafe {
            CreateFileMappingA(INVALID_HANDLE_VALUE, ptr::null(), PAGE_READWRITE, high, low, text.as_ptr())
        };
        Ok((Self::map(section, len, FILE_MAP_WRITE)?, name))
    }

    pub fn open(name: Name, len: usize, is_writable: bool) -> io::Result<Self> {
        let (text, access) = (name.text(), if is_writable { FILE_MAP_WRITE } else { FILE_MAP_READ });
        // SAFETY: the name is a C string.
        Self::map(unsafe { OpenFileMappingA(access, 0, text.as_ptr()) }, len, access)
    }

    fn map(section: HANDLE, len: usize, access: FILE_MAP) -> io::Result<Self> {
        if section.is_null() {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the handle is new, so nothing else owns it.
        let section = unsafe { OwnedHandle::from_raw_handle(section) };
        // SAFETY: the handle is a live section's.
        let view = unsafe { MapViewOfFile(section.as_raw_handle(), access, 0, 0, len) }.Value;
        if view.is_null() {
            return Err(io::Error::last_os_error());
        }
        Ok(Self { address: view.expose_provenance(), _section: section })
    }

    /// A section is charged for whole, as long as it lives.
    pub fn discard(&self, _: std::ops::Range<usize>) {}

    pub fn as_mut_ptr(&self) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.address)
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the view is this mapping's own, and nothing borrows it any more.
        unsafe { UnmapViewOfFile(MEMORY_MAPPED_VIEW_ADDRESS { Value: self.as_mut_ptr().cast() }) };
    }
}
