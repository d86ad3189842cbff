//! Folders of generated files that are committed.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use candela_compiler::files_in;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Write,
    Check,
}

/// Makes, or checks that, the folder's files with this extension are exactly `contents`, by stem.
pub fn update(
    folder: &str,
    extension: &str,
    contents: &BTreeMap<String, String>,
    mode: Mode,
    command: &str,
) -> Result<()> {
    let allow_change = |path: &Path| {
        ensure!(mode == Mode::Write, "{} is stale: run `cargo xtask {command}`", path.display());
        Ok(())
    };
    for (stem, path) in files_in(Path::new(folder), extension)? {
        if !contents.contains_key(&stem) {
            allow_change(&path)?;
            fs::remove_file(path)?;
        }
    }
    for (stem, text) in contents {
        let path = Path::new(folder).join(format!("{stem}.{extension}"));
        if fs::read_to_string(&path).ok().as_ref() != Some(text) {
            allow_change(&path)?;
            fs::write(path, text)?;
        }
    }
    Ok(())
}
