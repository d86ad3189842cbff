use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use candela_document::{Lighting, atomic_file};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{MANIFEST_ENTRY, Manifest, VERSION};
use crate::{Fault, Work, logging};

pub fn save(path: &Path, fault: &Fault, with_scene: bool) -> Result<(), String> {
    atomic_file::write(path, |file| {
        let mut work = fault.work.as_deref().cloned();
        let mut files = BTreeMap::new();
        if let Some(work) = &mut work {
            for path in work.paths_mut() {
                *path = plain_absolute(path)?;
            }
            if with_scene {
                files = move_into_zip(work)?;
            }
            // JSON holds only Unicode.
            work.paths_mut().for_each(|path| *path = path.to_string_lossy().into_owned().into());
        }
        let candela_version = env!("CARGO_PKG_VERSION").into();
        let manifest = Manifest {
            version: VERSION,
            candela_version,
            fault: fault.clone(),
            work,
            holds_scene: with_scene,
        };

        let options = SimpleFileOptions::default();
        let mut zip = ZipWriter::new(file);
        zip.start_file(MANIFEST_ENTRY, options)?;
        serde_json::to_writer_pretty(&mut zip, &manifest)?;
        zip.start_file("fault.txt", options)?;
        writeln!(zip, "{fault}")?;
        zip.start_file("log.txt", options)?;
        logging::recent().iter().try_for_each(|line| writeln!(zip, "{line}"))?;
        for (entry, source) in files {
            let mut source = File::open(&source).map_err(|error| format!("{}: {error}", source.display()))?;
            zip.start_file(entry.to_string_lossy(), options.large_file(true))?;
            io::copy(&mut source, &mut zip)?;
        }
        zip.finish()?;
        Ok(())
    })
}

/// Makes the work's paths lead into the zip. Returns each entry with the file that it is a copy of.
fn move_into_zip(work: &mut Work) -> io::Result<BTreeMap<PathBuf, PathBuf>> {
    let sources: Vec<_> = work.files.iter().map(|file| plain_absolute(file)).collect::<io::Result<_>>()?;
    let holds_all = |folder: &&Path| sources.iter().all(|source| source.starts_with(folder));
    let root =
        sources.first().and_then(|scene| scene.ancestors().skip(1).find(holds_all)).unwrap_or(Path::new("/"));
    let entry_of = |source: &Path| Path::new("scene").join(source.strip_prefix(root).unwrap_or(source));
    let mut files: BTreeMap<_, _> = sources.iter().map(|source| (entry_of(source), source.clone())).collect();

    let added = work.scene.added.iter_mut().map(|model| &mut model.path);
    work.scene.path.iter_mut().chain(added).for_each(|path| *path = entry_of(path));
    // A texture that the scene names by an absolute path is then found by its base name.
    let folders: BTreeSet<_> = files.keys().filter_map(|entry| entry.parent()).map(Path::to_owned).collect();
    work.scene.texture_folders = folders.into_iter().collect();
    if let Lighting::File(path) = &mut work.lighting {
        let entry = Path::new("environment").join(path.file_name().unwrap_or_default());
        files.insert(entry.clone(), std::mem::replace(path, entry));
    }
    for (number, path) in work.scene.edits.texture_paths_mut().enumerate() {
        let entry = Path::new("textures").join(number.to_string()).join(path.file_name().unwrap_or_default());
        let source = std::mem::replace(path, entry.clone());
        files.extend(source.is_file().then_some((entry, source)));
    }
    Ok(files)
}

/// With no `..` in it, which a zip entry must not have.
fn plain_absolute(path: &Path) -> io::Result<PathBuf> {
    let mut plain = PathBuf::new();
    for component in std::path::absolute(path)?.components() {
        if component == Component::ParentDir {
            // Where a link leads decides what its parent is.
            plain = plain.canonicalize()?;
            plain.pop();
        } else {
            plain.push(component);
        }
    }
    Ok(plain)
}
