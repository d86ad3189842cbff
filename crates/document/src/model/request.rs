//! Which model to open, and what to make of it.

use std::path::PathBuf;
use std::sync::Arc;

use candela_scene::{Light, LoadOptions, Progress, Sample, Scene};
use candela_settings::PackOptions;
use serde::{Deserialize, Serialize};

use crate::Edits;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SceneRequest {
    /// With none, the sample.
    pub path: Option<PathBuf>,
    #[serde(default)]
    pub sample: Sample,
    pub texture_folders: Vec<PathBuf>,
    /// One of a glTF file's sets of materials.
    #[serde(default)]
    pub variant: Option<String>,
    pub pack: PackOptions,
    pub extra_lights: Vec<Light>,
    #[serde(default)]
    pub edits: Edits,
    /// From reading the files that the edits' materials came from. They join the model's.
    #[serde(skip)]
    pub warnings: Vec<String>,
    /// Takes the sample's place.
    #[serde(skip)]
    pub built: Option<BuiltScene>,
}

/// A scene that a program has made.
#[derive(Clone, Debug)]
pub struct BuiltScene(pub Arc<Scene>);

impl PartialEq for BuiltScene {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl SceneRequest {
    /// The model as its files have it.
    pub fn read(&self, progress: &Progress) -> Result<Scene, String> {
        let Some(path) = &self.path else {
            return Ok(self
                .built
                .as_ref()
                .map_or_else(|| self.sample.scene(), |built| Scene::clone(&built.0)));
        };
        let options = LoadOptions {
            texture_folders: self.texture_folders.clone(),
            skip_textures: self.pack.clay,
            variant: self.variant.clone(),
        };
        candela_scene::load(path, &options, progress).map_err(|error| error.to_string())
    }

    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.path.iter_mut().chain(&mut self.texture_folders).chain(self.edits.texture_paths_mut())
    }
}
