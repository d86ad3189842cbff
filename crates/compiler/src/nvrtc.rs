//! NVIDIA's run-time compiler, loaded from a path of our choice so that the committed PTX has one pinned source.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::{fs, io, ptr};

use libloading::Library;

use crate::{MIN_COMPUTE_CAPABILITY, Module};

/// Those of CUDA 13 and 12, after the toolkit's own choice.
const NAMES: &[&str] = if cfg!(windows) {
    &["nvrtc64_130_0.dll", "nvrtc64_120_0.dll"]
} else {
    &["libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12"]
};

type Program = *mut c_void;
type Strings = *const *const c_char;

pub struct Nvrtc {
    library: Library,
    _builtins: Vec<Library>,
}

pub struct Ptx {
    pub code: String,
    /// The compiler's warnings.
    pub log: String,
}

impl Nvrtc {
    /// From `folder`, or else wherever the system's loader finds a toolkit's.
    pub fn load(folder: Option<&Path>) -> Result<Self, String> {
        // SAFETY: NVRTC's libraries do nothing unsound when loaded.
        let open = |path: PathBuf| unsafe { Library::new(path.as_os_str()) }.ok();
        let mut _builtins = Vec::new();
        if let Some(folder) = folder {
            // NVRTC opens its builtins by bare name, which finds them only if they are loaded already.
            let entries = fs::read_dir(folder).map_err(|e| format!("{}: {e}", folder.display()))?.flatten();
            let builtins =
                entries.filter(|entry| entry.file_name().to_string_lossy().contains("nvrtc-builtins"));
            _builtins.extend(builtins.filter_map(|entry| open(entry.path())));
        }
        let library = NAMES.iter().find_map(|name| open(folder.unwrap_or(Path::new("")).join(name)));
        let place = folder.map(|folder| format!(" in {}", folder.display())).unwrap_or_default();
        let library = library.ok_or_else(|| format!("cannot load {}{place}", NAMES.join(" or ")))?;
        Ok(Self { library, _builtins })
    }

    /// The error is the compiler's log.
    pub fn compile(&self, kernels: &Path, module: &Module, validate: bool) -> Result<Ptx, String> {
        let mut sources = Vec::new();
        read_sources(kernels, "", &mut sources).map_err(|e| format!("{}: {e}", kernels.display()))?;
        sources.sort();
        let (name, main) = (sources.iter())
            .find(|(name, _)| name.as_bytes() == module.source.as_bytes())
            .ok_or(format!("{} is missing", module.source))?;
        let (names, headers): (Vec<_>, Vec<_>) = (sources.iter())
            .filter(|(other, _)| other != name)
            .map(|(name, text)| (name.as_ptr(), text.as_ptr()))
            .unzip();

        let [major, minor] = MIN_COMPUTE_CAPABILITY;
        let architecture =
            CString::new(format!("--gpu-architecture=compute_{major}{minor}")).map_err(|e| e.to_string())?;
        let mut options = vec![&*architecture, c"--std=c++20", c"--use_fast_math"];
        // Validation names its own lines, and those of a debugger would more than double its size.
        options.push(if validate { c"-DCANDELA_VALIDATE" } else { c"--generate-line-info" });
        let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();

        // SAFETY: the signatures are those of nvrtc.h, and every string and array outlives the program.
        unsafe {
            type Create = unsafe extern "C" fn(
                *mut Program,
                *const c_char,
                *const c_char,
                c_int,
                Strings,
                Strings,
            ) -> c_int;
            let create: Create = self.function("nvrtcCreateProgram")?;
            let compile: unsafe extern "C" fn(Program, c_int, Strings) -> c_int =
                self.function("nvrtcCompileProgram")?;
            let destroy: unsafe extern "C" fn(*mut Program) -> c_int =
                self.function("nvrtcDestroyProgram")?;
            let mut program = ptr::null_mut();
            let count = names.len() as c_int;
            if create(&mut program, main.as_ptr(), name.as_ptr(), count, headers.as_ptr(), names.as_ptr())
                != 0
            {
                return Err(format!("NVRTC cannot read {}", module.source));
            }
            let status = compile(program, options.len() as c_int, options.as_ptr());
            let (log, code) = (self.text(program, "nvrtcGetProgramLog"), self.text(program, "nvrtcGetPTX"));
            destroy(&mut program);
            if status == 0 { Ok(Ptx { code: repeatable(&code?)?, log: log? }) } else { Err(log?) }
        }
    }

    /// # Safety
    /// `F` must be the function's signature.
    unsafe fn function<F: Copy>(&self, name: &str) -> Result<F, String> {
        // SAFETY: the caller vouches for the type.
        unsafe { self.library.get::<F>(name) }
            .map(|symbol| *symbol)
            .map_err(|_| format!("NVRTC lacks {name}"))
    }

    /// # Safety
    /// `program` must be live, and `getter` a function that copies a string whose size `<getter>Size` gives.
    unsafe fn text(&self, program: Program, getter: &str) -> Result<String, String> {
        // SAFETY: the buffer has the size that NVRTC asked for.
        let bytes = unsafe {
            let get_size: unsafe extern "C" fn(Program, *mut usize) -> c_int =
                self.function(&format!("{getter}Size"))?;
            let get: unsafe extern "C" fn(Program, *mut u8) -> c_int = self.function(getter)?;
            let mut size = 0;
            let sized = get_size(program, &mut size) == 0;
            let mut bytes = vec![0; size + 1];
            (sized && get(program, bytes.as_mut_ptr()) == 0)
                .then_some(bytes)
                .ok_or(format!("{getter} failed"))?
        };
        Ok(CStr::from_bytes_until_nul(&bytes).unwrap_or_default().to_string_lossy().into_owned())
    }
}

/// NVRTC prefixes the names in its line information with the working folder, which differs between machines. Its
/// comments number calls with one counter for the whole process, and so by the order in which modules were compiled.
fn repeatable(ptx: &str) -> Result<String, String> {
    let folder = std::env::current_dir().map_err(|error| error.to_string())?;
    let ptx = ptx.replace(&format!("\"{}", folder.join("").display()), "\"");
    Ok(ptx
        .lines()
        .flat_map(|line| [line.split_once(" // callseq").map_or(line, |(code, _)| code), "\n"])
        .collect())
}

fn read_sources(folder: &Path, prefix: &str, sources: &mut Vec<(CString, CString)>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, name) = (entry.path(), format!("{prefix}{}", entry.file_name().to_string_lossy()));
        if entry.file_type()?.is_dir() {
            read_sources(&path, &format!("{name}/"), sources)?;
        } else if path.is_file() && path.extension().is_some_and(|e| e == "cu" || e == "cuh" || e == "h") {
            sources.push((CString::new(name)?, CString::new(fs::read(path)?)?));
        }
    }
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn a_folder_may_hold_either_version_of_cuda() {
        for name in ["libnvrtc.so.12", "libnvrtc.so.13"] {
            let folder = tempfile::tempdir().unwrap();
            let error = Nvrtc::load(Some(folder.path())).err().unwrap();
            assert!(error.contains(name) && error.contains(folder.path().to_str().unwrap()), "{error}");

            let mut build_empty_library = Command::new("c++");
            build_empty_library.args(["-shared", "-xc++", "/dev/null", "-o"]).arg(folder.path().join(name));
            assert!(build_empty_library.status().unwrap().success());
            assert_eq!(Nvrtc::load(Some(folder.path())).err(), None);
        }
    }
}
