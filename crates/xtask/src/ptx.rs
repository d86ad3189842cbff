//! The committed PTX.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Error, Result};
use candela_compiler::{Nvrtc, Target, VALIDATE_SUFFIX, modules};
use rayon::prelude::*;

use crate::generated::{self, Mode};
use crate::tools;

pub fn generate(mode: Mode) -> Result<()> {
    let nvrtc = Nvrtc::load(Some(&tools::pinned_nvrtc()?)).map_err(Error::msg)?;
    let kernels = Path::new("shaders/kernels");
    let modules = modules(kernels, Target::Ptx)?;
    let builds = modules.par_iter().flat_map(|module| [(module, "", false), (module, VALIDATE_SUFFIX, true)]);
    let files = builds.map(|(module, suffix, validate)| {
        let ptx = nvrtc.compile(kernels, module, validate).map_err(Error::msg)?;
        eprint!("{}", ptx.log);
        Ok((format!("{}{suffix}", module.name), ptx.code))
    });
    let files = files.collect::<Result<BTreeMap<_, _>>>()?;
    generated::update("shaders/ptx", "ptx", &files, mode, "ptx")
}
