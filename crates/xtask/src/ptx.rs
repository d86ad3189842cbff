//! The committed PTX.
//!
//! NVRTC orders a few instructions differently from run to run. So the check compiles nothing: it compares a
//! fingerprint of the PTX and of all that it was made from.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Error, Result};
use candela_compiler::{Nvrtc, Target, VALIDATE_SUFFIX, modules};
use rayon::prelude::*;
use walkdir::WalkDir;
use xxhash_rust::xxh3::Xxh3;

use crate::generated::{self, Mode};
use crate::tools;

const KERNELS: &str = "shaders/kernels";
const PTX: &str = "shaders/ptx";
const COMPILER_OPTIONS: &str = "crates/compiler/src/nvrtc.rs";
const EXTENSIONS: [&str; 5] = ["cu", "cuh", "h", "ptx", "rs"];

pub fn generate(mode: Mode) -> Result<()> {
    if mode == Mode::Write {
        generated::update(PTX, "ptx", &compile()?, mode, "ptx")?;
    }
    let fingerprint = fingerprint([KERNELS, PTX, COMPILER_OPTIONS].map(Path::new))?;
    generated::update(PTX, "txt", &[("fingerprint".into(), fingerprint)].into(), mode, "ptx")
}

fn compile() -> Result<BTreeMap<String, String>> {
    let nvrtc = Nvrtc::load(Some(&tools::pinned_nvrtc()?)).map_err(Error::msg)?;
    let kernels = Path::new(KERNELS);
    let modules = modules(kernels, Target::Ptx)?;
    let builds = modules.par_iter().flat_map(|module| [(module, "", false), (module, VALIDATE_SUFFIX, true)]);
    let files = builds.map(|(module, suffix, validate)| {
        let ptx = nvrtc.compile(kernels, module, validate).map_err(Error::msg)?;
        eprint!("{}", ptx.log);
        Ok((format!("{}{suffix}", module.name), ptx.code))
    });
    files.collect()
}

fn fingerprint<'a>(roots: impl IntoIterator<Item = &'a Path>) -> Result<String> {
    let mut hasher = Xxh3::new();
    hasher.update(tools::NVRTC_WHEEL.as_bytes());
    for entry in roots.into_iter().flat_map(|root| WalkDir::new(root).sort_by_file_name()) {
        let entry = entry?;
        if entry.path().extension().is_some_and(|own| EXTENSIONS.iter().any(|known| own == *known)) {
            hasher.update(entry.file_name().as_encoded_bytes());
            hasher.update(fs::read_to_string(entry.path())?.replace("\r\n", "\n").as_bytes());
        }
    }
    Ok(format!("{:016x}\n", hasher.digest()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fingerprint_follows_sources_and_ptx_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("base")).unwrap();
        let after = |name: &str, text: &str| {
            fs::write(folder.path().join(name), text).unwrap();
            fingerprint([folder.path()]).unwrap()
        };
        let first = after("base/a.cuh", "one\n");
        assert_eq!([after("base/a.cuh", "one\r\n"), after("base/a.cuh~", "two")], [first.as_str(); 2]);
        let second = after("base/a.cuh", "two\n");
        assert!(second != first && after("a.ptx", "ret;") != second);
    }
}
