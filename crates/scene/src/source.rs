use std::path::{Path, PathBuf};

use crate::Progress;
use crate::error::Fault;
use crate::text::quoted;

#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// Where else to look for textures and material libraries.
    pub texture_folders: Vec<PathBuf>,
    /// Reads materials as if they named no textures.
    pub skip_textures: bool,
    /// One of `Scene::variants`. With none, each part has its usual material.
    pub variant: Option<String>,
    /// A file that lacks the variant is read as it is, since another file of the shot may have it.
    pub may_lack_variant: bool,
}

impl LoadOptions {
    pub(crate) fn variant_among(&self, names: &[String]) -> Result<Option<usize>, Fault> {
        let Some(wanted) = &self.variant else { return Ok(None) };
        let found = names.iter().position(|name| name == wanted);
        (found.is_some() || self.may_lack_variant).then_some(found).ok_or_else(|| {
            let known = if names.is_empty() { "none".to_owned() } else { quoted(names) };
            Fault::Invalid(format!("there is no variant {wanted:?}; the file has {known}"))
        })
    }
}

/// What every format's reader is given beside the file's bytes.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub path: &'a Path,
    pub options: &'a LoadOptions,
    pub progress: &'a Progress,
}
