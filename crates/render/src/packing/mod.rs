//! Turns the document's model and lighting into what a device takes.

#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Instant;

use candela_device::{PackedEnvironment, PackedScene};
use candela_document::{Changes, Edits, Lighting, Model, SceneRequest, SceneSummary};
use candela_scene::Progress;
use candela_settings::PackOptions;

/// Packs each version of a model from the one before it.
pub(crate) struct ModelPacker {
    model: Model,
    options: PackOptions,
    latest: Option<PackedScene>,
}

/// The model under one set of edits.
#[derive(Clone)]
pub(crate) struct Version {
    pub packed: PackedScene,
    pub summary: Arc<SceneSummary>,
}

impl ModelPacker {
    pub fn open(request: &SceneRequest, progress: &Progress) -> Result<(Self, Version), String> {
        let started = Instant::now();
        let mut packer = Self { model: Model::open(request, progress)?, options: request.pack, latest: None };
        let mut version = packer.pack()?;
        Arc::make_mut(&mut version.summary).load_seconds = started.elapsed().as_secs_f64();
        Ok((packer, version))
    }

    pub fn edit(&mut self, edits: &Edits) -> Result<Version, String> {
        let changes = self.model.edit(edits);
        self.latest.take_if(|_| changes.geometry);
        match self.latest.clone().filter(|_| changes == Changes::default()) {
            Some(packed) => Ok(Version { packed, summary: self.model.summary().clone() }),
            None => self.pack(),
        }
    }

    fn pack(&mut self) -> Result<Version, String> {
        let packed = PackedScene::pack(
            self.model.scene(),
            self.model.placements(),
            &self.options,
            self.latest.as_ref(),
        );
        let packed = self.latest.insert(packed.map_err(|error| error.to_string())?).clone();
        Ok(Version { packed, summary: self.model.summary().clone() })
    }
}

pub(crate) fn pack_lighting(lighting: &Lighting) -> Result<Option<PackedEnvironment>, String> {
    lighting.load()?.as_ref().map(PackedEnvironment::new).transpose().map_err(|error| error.to_string())
}
