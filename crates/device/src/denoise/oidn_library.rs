//! Finds and loads the library, when it is first needed.

use std::error::Error;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::ptr;
use std::sync::OnceLock;

use libloading::Library;

use crate::cuda::sys::CUstream;

const LIBRARY_NAME: &str = if cfg!(windows) { "OpenImageDenoise.dll" } else { "libOpenImageDenoise.so.2" };
/// Names the folder that holds the library.
const FOLDER_VARIABLE: &str = "CANDELA_OIDN";

pub type Handle = *mut c_void;
type SetImage =
    unsafe extern "C" fn(Handle, *const c_char, *mut c_void, c_int, usize, usize, usize, usize, usize);
type Listener = unsafe extern "C" fn(*mut c_void, f64) -> bool;

/// The functions' types are those of `oidn.h`.
pub struct Oidn {
    pub new_device: unsafe extern "C" fn(c_int) -> Handle,
    pub new_cuda_device: unsafe extern "C" fn(*const c_int, *const CUstream, c_int) -> Handle,
    pub commit_device: unsafe extern "C" fn(Handle),
    device_error: unsafe extern "C" fn(Handle, *mut *const c_char) -> c_int,
    pub release_device: unsafe extern "C" fn(Handle),
    pub new_filter: unsafe extern "C" fn(Handle, *const c_char) -> Handle,
    pub set_image: SetImage,
    pub set_bool: unsafe extern "C" fn(Handle, *const c_char, bool),
    pub set_int: unsafe extern "C" fn(Handle, *const c_char, c_int),
    pub set_float: unsafe extern "C" fn(Handle, *const c_char, f32),
    pub set_listener: unsafe extern "C" fn(Handle, Listener, *mut c_void),
    pub commit_filter: unsafe extern "C" fn(Handle),
    pub execute_filter: unsafe extern "C" fn(Handle),
    pub release_filter: unsafe extern "C" fn(Handle),
    _library: Library,
}

/// Whether it is installed, which mostly takes no loading of it. The error says where it was looked for.
pub fn check_oidn() -> Result<(), String> {
    let paths = paths();
    match paths.iter().any(|path| is_file(path)) || Oidn::get().is_ok_and(|library| library.is_some()) {
        true => Ok(()),
        false => Err(format!(
            "Intel Open Image Denoise 2 is not installed: there is no {}; the manual's page on pictures has the \
             command that installs it",
            paths[0].display()
        )),
    }
}

fn paths() -> Vec<PathBuf> {
    let data_folder = directories::BaseDirs::new().map(|dirs| dirs.data_dir().to_owned());
    let folders = match std::env::var_os(FOLDER_VARIABLE) {
        Some(folder) => vec![PathBuf::from(folder)],
        None => usual_folders(data_folder, std::env::current_exe().ok(), cfg!(windows)),
    };
    folders.iter().map(|folder| folder.join(LIBRARY_NAME)).collect()
}

/// The bare name is for the system's search, and no file in the working folder.
fn is_file(path: &Path) -> bool {
    path != Path::new(LIBRARY_NAME) && path.is_file()
}

impl Oidn {
    /// None if it is not installed, and an error if it is and does not load.
    pub fn get() -> Result<Option<&'static Self>, String> {
        static LOADED: OnceLock<Result<Option<Oidn>, String>> = OnceLock::new();
        let load = || {
            let mut outcome = Ok(None);
            for path in paths() {
                match Self::load(&path) {
                    Ok(library) => return Ok(Some(library)),
                    Err(error) if is_file(&path) => {
                        let cause = error.source().map_or(error.to_string(), ToString::to_string);
                        outcome = Err(format!("{} does not load: {cause}", path.display()));
                    }
                    Err(_) => {}
                }
            }
            outcome
        };
        LOADED.get_or_init(load).as_ref().map(Option::as_ref).map_err(String::clone)
    }

    fn load(path: &Path) -> Result<Self, libloading::Error> {
        // SAFETY: the user installed the library, and each field has its function's type.
        unsafe {
            let library = open_library(path)?;
            Ok(Self {
                new_device: *library.get("oidnNewDevice")?,
                new_cuda_device: *library.get("oidnNewCUDADevice")?,
                commit_device: *library.get("oidnCommitDevice")?,
                device_error: *library.get("oidnGetDeviceError")?,
                release_device: *library.get("oidnReleaseDevice")?,
                new_filter: *library.get("oidnNewFilter")?,
                set_image: *library.get("oidnSetSharedFilterImage")?,
                set_bool: *library.get("oidnSetFilterBool")?,
                set_int: *library.get("oidnSetFilterInt")?,
                set_float: *library.get("oidnSetFilterFloat")?,
                set_listener: *library.get("oidnSetFilterProgressMonitorFunction")?,
                commit_filter: *library.get("oidnCommitFilter")?,
                execute_filter: *library.get("oidnExecuteFilter")?,
                release_filter: *library.get("oidnReleaseFilter")?,
                _library: library,
            })
        }
    }

    /// The first since the last call, with its code. A null handle stands for a device that could not be made.
    pub fn take_error(&self, device: Handle) -> Option<(c_int, String)> {
        let mut message = ptr::null();
        // SAFETY: the message is null or a C string, and is copied before the next call.
        unsafe {
            let code = (self.device_error)(device, &mut message);
            let text =
                || (!message.is_null()).then(|| CStr::from_ptr(message).to_string_lossy().into_owned());
            (code != 0).then(|| (code, text().unwrap_or_default()))
        }
    }
}

/// The user's own copy, the one in Candela's package, and last an empty path for the system's search.
fn usual_folders(data_folder: Option<PathBuf>, program: Option<PathBuf>, is_windows: bool) -> Vec<PathBuf> {
    // On Windows: where conda-forge's package has its DLLs, and where Intel's archive has.
    let inner: &[&str] = if is_windows { &["Library/bin", "bin"] } else { &["lib"] };
    let own =
        data_folder.iter().flat_map(|data| inner.iter().map(|inner| data.join("candela/oidn").join(inner)));
    let packaged = program.and_then(|program| Some(program.parent()?.parent()?.join("lib/candela")));
    own.chain(packaged).chain([PathBuf::new()]).collect()
}

/// # Safety
/// The library's code runs.
unsafe fn open_library(path: &Path) -> Result<Library, libloading::Error> {
    // Unless it is told to, Windows does not look beside a DLL for those that it needs: here, OIDN's core and TBB.
    // The flag takes only a whole path with backslashes.
    #[cfg(windows)]
    if let Some(path) = std::path::absolute(path).ok().filter(|_| path != Path::new(LIBRARY_NAME)) {
        use libloading::os::windows::{
            self, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR,
        };
        let flags = LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;
        // SAFETY: the caller vouches for the library.
        return unsafe { windows::Library::load_with_flags(path.as_os_str(), flags) }.map(Library::from);
    }
    // SAFETY: the caller vouches for the library.
    unsafe { Library::new(path.as_os_str()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_is_searched_where_its_packages_put_the_library() {
        let folders =
            |is_windows| usual_folders(Some("data".into()), Some("usr/bin/candela".into()), is_windows);
        assert_eq!(folders(false), ["data/candela/oidn/lib", "usr/lib/candela", ""].map(PathBuf::from));
        assert_eq!(
            folders(true),
            ["data/candela/oidn/Library/bin", "data/candela/oidn/bin", "usr/lib/candela", ""]
                .map(PathBuf::from)
        );
    }
}
