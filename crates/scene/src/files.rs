//! Opens files safely, and finds the ones that a scene names with another machine's paths.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::error::Fault;
use crate::{Progress, limits};

/// Refuses anything but a regular file before opening it, because opening a pipe can block for ever.
pub(crate) fn open(path: &Path) -> Result<File, Fault> {
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        return Err(Fault::invalid("it is a folder, not a file"));
    }
    if !metadata.is_file() {
        return Err(Fault::invalid("it is a pipe or a device, not a file"));
    }
    if metadata.len() > limits::FILE_BYTES {
        return Err(Fault::Invalid(format!(
            "it is larger than the limit of {} GiB",
            limits::FILE_BYTES >> 30
        )));
    }
    Ok(File::open(path)?)
}

pub(crate) fn read(path: &Path, progress: &Progress) -> Result<Vec<u8>, Fault> {
    const BLOCK_BYTES: u64 = 16 << 20;
    let file = open(path)?;
    let size = file.metadata()?.len();
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize).map_err(|_| Fault::invalid("it does not fit in memory"))?;
    let blocks = size.div_ceil(BLOCK_BYTES);
    let stage = progress.stage("Reading", blocks as usize);
    for _ in 0..blocks {
        stage.step()?;
        (&file).take(BLOCK_BYTES).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

pub(crate) fn base_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(unix)]
fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

fn fold_case(name: &[u8]) -> Vec<u8> {
    str::from_utf8(name).map_or_else(|_| name.to_ascii_lowercase(), |text| text.to_lowercase().into_bytes())
}

/// Folders beside a model in which exporters and asset shops put its textures.
const TEXTURE_FOLDER_NAMES: [&str; 6] = ["textures", "texture", "tex", "maps", "images", "../textures"];

pub(crate) struct Finder {
    /// The scene's folder, then those that the user named.
    roots: Vec<PathBuf>,
    /// Each folder's entries by their lower-case names, listed once.
    listings: HashMap<PathBuf, HashMap<Vec<u8>, PathBuf>>,
}

impl Finder {
    pub fn new(scene_file: &Path, texture_folders: &[PathBuf]) -> Self {
        let roots = [folder_of(scene_file).to_owned()].into_iter().chain(texture_folders.iter().cloned());
        Self { roots: roots.collect(), listings: HashMap::new() }
    }

    /// Follows a path as the file in `folder` spells it. If that leads nowhere, tries ever shorter
    /// endings of it in every known folder, and at last its base name in the usual texture folders.
    pub fn find(&mut self, spelling: &[u8], folder: &Path) -> Option<PathBuf> {
        const LONGEST_PATH_BYTES: usize = 4096;
        let spelling =
            spelling.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(spelling);
        if spelling.len() > LONGEST_PATH_BYTES {
            return None;
        }
        let parts: Vec<&[u8]> = spelling
            .split(|byte| b"/\\".contains(byte))
            .filter(|part| !matches!(*part, b"" | b"."))
            .collect();
        let name = *parts.last()?;
        if spelling.starts_with(b"/")
            && let Some(found) = self.descend(Path::new("/"), &parts)
        {
            return Some(found);
        }
        let mut roots = self.roots.clone();
        roots.insert(0, folder.to_owned());
        roots.dedup();
        let endings = (0..parts.len()).map(|first| parts[first..].to_vec());
        let usual = TEXTURE_FOLDER_NAMES.map(|sub| sub.split('/').map(str::as_bytes).chain([name]).collect());
        endings.chain(usual).find_map(|parts| roots.iter().find_map(|root| self.descend(root, &parts)))
    }

    fn descend(&mut self, root: &Path, parts: &[&[u8]]) -> Option<PathBuf> {
        parts.iter().try_fold(root.to_owned(), |folder, part| {
            let exact = folder.join(path_from_bytes(part));
            if exact.exists() { Some(exact) } else { self.listing(folder).get(&fold_case(part)).cloned() }
        })
    }

    fn listing(&mut self, folder: PathBuf) -> &HashMap<Vec<u8>, PathBuf> {
        self.listings.entry(folder).or_insert_with_key(|folder| {
            let mut entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().collect();
            // Of names that differ only in case, the same one wins on every machine.
            entries.sort_by_key(fs::DirEntry::file_name);
            entries
                .iter()
                .map(|entry| (fold_case(entry.file_name().as_encoded_bytes()), entry.path()))
                .collect()
        })
    }
}
