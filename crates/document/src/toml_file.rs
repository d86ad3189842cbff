//! Reads a TOML file that has a version, with errors that name their lines.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::atomic_file::{followed, settled};
use crate::units::format_bytes;

const MAX_BYTES: u64 = 64_000_000;

/// `kind` is what the file should be, as "a project".
pub fn read(path: &Path, kind: &str) -> Result<Vec<u8>, String> {
    let file = fs::metadata(path).map_err(|error| error.to_string())?;
    if !file.is_file() {
        return Err("it is not a regular file".into());
    }
    if file.len() > MAX_BYTES {
        return Err(format!("it is past the limit of {} for {kind}", format_bytes(MAX_BYTES)));
    }
    fs::read(path).map_err(|error| error.to_string())
}

pub fn parse<T: DeserializeOwned>(bytes: &[u8], newest_version: u64) -> Result<T, String> {
    #[derive(Deserialize)]
    struct Versioned {
        version: toml::Spanned<u64>,
    }

    let located =
        |error: toml::de::Error| at(bytes, error.span().map_or(0, |span| span.start), error.message());
    let text =
        str::from_utf8(bytes).map_err(|error| at(bytes, error.valid_up_to(), "this is not UTF-8 text"))?;
    let Versioned { version } = toml::from_str(text).map_err(located)?;
    if *version.get_ref() > newest_version {
        let cause = format!(
            "it is from a newer version of Candela: its format is {}, and this one reads {newest_version}",
            version.get_ref()
        );
        return Err(at(bytes, version.span().start, &cause));
    }
    toml::from_str(text).map_err(located)
}

pub fn at(bytes: &[u8], offset: usize, cause: &str) -> String {
    format!("line {}: {cause}", 1 + bytes.iter().take(offset).filter(|&&byte| byte == b'\n').count())
}

/// What the paths in a file start from.
pub fn folder_of(file: &Path) -> std::io::Result<PathBuf> {
    std::path::absolute(followed(file))?.parent().unwrap_or(Path::new("/")).canonicalize()
}

/// Where a path leads that is written in a file in this folder.
pub fn place_from(folder: &Path, path: &Path) -> PathBuf {
    let as_written = folder.join(path);
    // Windows' separators, unless a file really has such a name.
    let with_slashes = || folder.join(path.to_string_lossy().replace('\\', "/"));
    settled(&if as_written.exists() { as_written } else { with_slashes() })
}
