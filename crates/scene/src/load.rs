use std::path::{Path, PathBuf};

use crate::error::Fault;
use crate::{LoadError, Progress, Scene, files, geometry, obj};

/// In lower case, without the dot.
pub const SCENE_EXTENSIONS: &[&str] = &["obj", "gltf", "glb", "ply", "stl"];

#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// Where else to look for textures and material libraries.
    pub texture_folders: Vec<PathBuf>,
    /// Reads materials as if they named no textures.
    pub skip_textures: bool,
}

/// What every format's reader is given beside the file's bytes.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub path: &'a Path,
    pub options: &'a LoadOptions,
    pub progress: &'a Progress,
}

pub fn load(path: &Path, options: &LoadOptions, progress: &Progress) -> Result<Scene, LoadError> {
    read(Source { path, options, progress }).map_err(|fault| fault.in_file(path))
}

fn read(source: Source) -> Result<Scene, Fault> {
    let bytes = files::read(source.path, source.progress)?;
    let mut scene = obj::read(bytes, None, source)?;
    scene.files.insert(0, source.path.to_owned());
    geometry::add_tangents(&mut scene, source.progress)?;
    Ok(scene)
}

/// The still life that Candela shows when it is given no file.
pub fn builtin_scene() -> Scene {
    let source = Source {
        path: Path::new("still-life.obj"),
        options: &LoadOptions::default(),
        progress: &Progress::default(),
    };
    let geometry = include_bytes!("../../../assets/still-life.obj");
    let library = include_bytes!("../../../assets/still-life.mtl");
    obj::read(geometry.to_vec(), Some(library), source).expect("a test reads the embedded scene")
}
