//! The scene, its tree and its lighting, and whatever is being loaded to replace them.

use std::sync::Arc;
use std::sync::mpsc::Sender;

use candela_device::{BvhStats, Effort, PackedBvh, PackedEnvironment, PackedScene};
use candela_scene::Progress;

use super::Input;
use super::background::{Background, next_serial};
use super::builders::{Builder, Circumstances};
use crate::{Lighting, SceneRequest, SceneSummary, loading};

pub(super) enum Loaded {
    Scene(Box<StagedScene>),
    Lighting(StagedLighting),
    Bvh(PackedBvh),
}

pub(super) struct StagedScene {
    pub serial: u64,
    pub request: SceneRequest,
    pub summary: Arc<SceneSummary>,
    pub packed: PackedScene,
    pub tree: Option<Tree>,
    /// Turns false if the device's builder fails on it.
    pub suits_device: bool,
    building: Option<(Builder, Background)>,
    failed_builder: Option<Builder>,
}

pub(super) struct Tree {
    pub serial: u64,
    pub builder: Builder,
    /// None for a tree that each worker builds on its device.
    pub packed: Option<PackedBvh>,
    pub stats: Option<BvhStats>,
}

pub(super) struct StagedLighting {
    pub serial: u64,
    pub lighting: Lighting,
    pub packed: Option<PackedEnvironment>,
}

pub(super) struct Stage {
    inputs: Sender<Input>,
    pub scene: Option<StagedScene>,
    pub lighting: Option<StagedLighting>,
    /// Takes the scene's place once it has a tree. Until then it can fail or be cancelled without loss.
    successor: Option<StagedScene>,
    scene_load: Option<Background>,
    lighting_load: Option<Background>,
}

impl Stage {
    pub fn new(inputs: Sender<Input>) -> Self {
        Self { inputs, scene: None, lighting: None, successor: None, scene_load: None, lighting_load: None }
    }

    pub fn open_scene(&mut self, request: SceneRequest) {
        self.successor = None;
        self.scene_load = Some(Background::start("Reading the scene", &self.inputs, |progress| {
            let (packed, summary) = loading::load_scene(&request, progress)?;
            Ok(Loaded::Scene(Box::new(StagedScene {
                serial: next_serial(),
                request,
                summary: Arc::new(summary),
                suits_device: packed.suits_fast_builder(),
                packed,
                tree: None,
                building: None,
                failed_builder: None,
            })))
        }));
    }

    pub fn set_lighting(&mut self, lighting: Lighting) {
        self.lighting_load = Some(Background::start("Reading the environment", &self.inputs, |_| {
            let packed = loading::load_lighting(&lighting)?;
            Ok(Loaded::Lighting(StagedLighting { serial: next_serial(), lighting, packed }))
        }));
    }

    /// True if anything was being loaded.
    pub fn cancel(&mut self) -> bool {
        let was_loading = self.progress().is_some();
        (self.scene_load, self.successor, self.lighting_load) = (None, None, None);
        was_loading
    }

    pub fn progress(&self) -> Option<&Progress> {
        let build = self.successor.as_ref().and_then(|scene| scene.building.as_ref()).map(|(_, build)| build);
        self.scene_load.as_ref().or(build).or(self.lighting_load.as_ref()).map(|load| &load.progress)
    }

    /// What `Lighting::Auto` comes to for this scene, or any other lighting as it is.
    pub fn environment(&self) -> Option<&PackedEnvironment> {
        let (scene, lighting) = (self.scene.as_ref()?, self.lighting.as_ref()?);
        lighting
            .packed
            .as_ref()
            .filter(|_| lighting.lighting != Lighting::Auto || !scene.summary.lights_itself)
    }

    /// Takes a background task's result. Returns the new lighting, if that is what it was.
    pub fn accept(&mut self, task: u64, result: Result<Loaded, String>) -> Result<Option<Lighting>, String> {
        let loads = [&mut self.scene_load, &mut self.lighting_load];
        if loads.into_iter().any(|load| load.take_if(|load| load.task == task).is_some()) {
            match result? {
                Loaded::Scene(scene) => self.successor = Some(*scene),
                Loaded::Lighting(staged) => return Ok(Some(self.lighting.insert(staged).lighting.clone())),
                Loaded::Bvh(_) => {}
            }
            return Ok(None);
        }
        for slot in [&mut self.successor, &mut self.scene] {
            let Some(scene) = slot else { continue };
            let Some((builder, _)) = scene.building.take_if(|(_, build)| build.task == task) else {
                continue;
            };
            match result {
                Ok(Loaded::Bvh(bvh)) => scene.tree = Some(Tree::new(builder, Some(bvh))),
                Ok(_) => {}
                Err(error) => {
                    scene.failed_builder = Some(builder);
                    slot.take_if(|scene| scene.tree.is_none());
                    return Err(error);
                }
            }
            break;
        }
        Ok(None)
    }

    /// Starts whatever is missing. Returns the summary of a scene that has just taken the stage.
    pub fn advance(&mut self, circumstances: Circumstances) -> Option<Arc<SceneSummary>> {
        let has_a_scene = self.scene.is_some() || self.successor.is_some();
        if has_a_scene && self.lighting.is_none() && self.lighting_load.is_none() {
            self.set_lighting(Lighting::Auto);
        }
        if let Some(successor) = &mut self.successor {
            successor.plan_tree(circumstances, &self.inputs);
        }
        let arrived = self.successor.take_if(|scene| scene.tree.is_some());
        let summary = arrived.map(|scene| self.scene.insert(scene).summary.clone());
        if let Some(scene) = &mut self.scene {
            scene.plan_tree(circumstances, &self.inputs);
        }
        summary
    }
}

impl StagedScene {
    fn plan_tree(&mut self, circumstances: Circumstances, inputs: &Sender<Input>) {
        let device_can_build = self.suits_device && circumstances.on_card != Some(false);
        self.tree.take_if(|tree| tree.builder == Builder::OnDevice && !device_can_build);
        let present = self.tree.as_ref().map(|tree| tree.builder);
        let Some(wanted) = circumstances.builder(self.summary.triangles, self.suits_device, present) else {
            return;
        };
        self.building.take_if(|(builder, _)| *builder != wanted);
        if self.building.is_some() || [present, self.failed_builder].contains(&Some(wanted)) {
            return;
        }
        let effort = match wanted {
            Builder::OnDevice => return self.tree = Some(Tree::new(wanted, None)),
            Builder::Quick => Effort::Quick,
            Builder::Quality => Effort::Quality,
        };
        let scene = self.packed.clone();
        let build = Background::start("Building the BVH", inputs, move |progress| {
            PackedBvh::build(&scene, effort, progress).map(Loaded::Bvh).map_err(|error| error.to_string())
        });
        self.building = Some((wanted, build));
    }
}

impl Tree {
    fn new(builder: Builder, packed: Option<PackedBvh>) -> Self {
        Self { serial: next_serial(), builder, stats: packed.as_ref().map(|bvh| bvh.stats()), packed }
    }
}
