//! The committed PTX.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Error, Result};
use candela_compiler::{Nvrtc, Target, VALIDATE_SUFFIX, modules};

use crate::generated::{self, Mode};
use crate::tools;

pub fn generate(mode: Mode) -> Result<()> {
    let nvrtc = Nvrtc::load(Some(&tools::pinned_nvrtc()?)).map_err(Error::msg)?;
    let kernels = Path::new("shaders/kernels");
    let mut files = BTreeMap::new();
    for module in modules(kernels, Target::Ptx)? {
        for (suffix, validate) in [("", false), (VALIDATE_SUFFIX, true)] {
            let ptx = nvrtc.compile(kernels, &module, validate).map_err(Error::msg)?;
            eprint!("{}", ptx.log);
            files.insert(format!("{}{suffix}", module.name), ptx.code);
        }
    }
    generated::update("shaders/ptx", "ptx", &files, mode, "ptx")
}
