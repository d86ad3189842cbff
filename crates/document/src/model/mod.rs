//! A scene as it was read, and as the edits make it.

mod arrangement;
mod catalog;
mod graph;
mod names;
mod reach;
mod request;
mod summary;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use candela_scene::{Channel, Light, Material, Pixels, Placement, Progress, Scene, load_texture};

use self::arrangement::Arrangement;
pub use self::catalog::Catalog;
pub use self::graph::{Group, GroupId, Object, ObjectId, Pose, SceneGraph};
use self::reach::Reach;
pub use self::request::{BuiltScene, SceneRequest};
pub use self::summary::SceneSummary;
use crate::first_view::{OwnLight, Survey};
use crate::{Edits, Extent, Label, Lamp};

/// What an edit has changed, by id.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// Their placements.
    pub objects: Vec<ObjectId>,
    pub materials: Vec<u32>,
    pub lights: bool,
}

pub struct Model {
    /// With its instances as they were loaded, and the edited materials and lights.
    scene: Scene,
    arrangement: Arrangement,
    reach: Reach,
    /// Without the edits' lamps.
    lights: Vec<Light>,
    /// The images that edits have brought: where each is in the scene, and its channel for opacity.
    textures: BTreeMap<PathBuf, (u32, Channel)>,
    unedited: SceneSummary,
    summary: Arc<SceneSummary>,
}

impl Model {
    pub fn open(request: &SceneRequest, progress: &Progress) -> Result<Self, String> {
        static LAST_ID: AtomicU64 = AtomicU64::new(0);
        let mut scene = request.read(progress)?;
        progress.set("Packing the scene", 0.0);
        let own_light = OwnLight::after_adding(&request.extra_lights, &mut scene);
        let ((reach, extent), catalog) = rayon::join(|| Reach::of(&scene), || Catalog::of(&scene));
        let extent = Arc::new(extent);
        scene.materials.clone_from(&catalog.materials);
        let survey = Survey::of(&mut scene, &extent, own_light, request.pack.clay).map(Arc::new);
        let lights_itself = survey.as_ref().is_some_and(|survey| survey.lights_itself(scene.upright.axis));
        let unedited = SceneSummary {
            id: LAST_ID.fetch_add(1, Ordering::Relaxed) + 1,
            path: request.path.clone(),
            first_extent: extent.clone(),
            extent,
            cameras: scene.cameras.clone(),
            frame_aspect: scene.frame_aspect,
            upright: scene.upright,
            meters_per_unit: scene.meters_per_unit,
            triangles: scene.triangle_count(),
            lights_itself,
            survey,
            catalog: Arc::new(catalog),
            edits: Edits::default(),
            variants: scene.variants.clone(),
            warnings: [&request.warnings[..], &scene.warnings].concat(),
            missing_textures: scene.missing_textures.clone(),
            lost_edits: Vec::new(),
            files: scene.files.clone(),
            load_seconds: 0.0,
        };
        let mut model = Self {
            arrangement: Arrangement::as_loaded(&scene),
            reach,
            lights: scene.lights.clone(),
            textures: BTreeMap::new(),
            summary: Arc::new(unedited.clone()),
            unedited,
            scene,
        };
        model.edit(&request.edits);
        Ok(model)
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// One for each of the scene's instances.
    pub fn placements(&self) -> &[Placement] {
        self.arrangement.placements()
    }

    pub fn summary(&self) -> &Arc<SceneSummary> {
        &self.summary
    }

    /// The model that results depends on the edits alone, not on those before them. No edit reads a mesh.
    pub fn edit(&mut self, edits: &Edits) -> Changes {
        let (last, textures) = (self.summary.clone(), self.textures.clone());
        let (catalog, texture_errors) = (self.catalog_for(edits), self.load_textures(edits));
        let last_edits = Arc::ptr_eq(&catalog, &last.catalog).then_some(&last.edits);
        let materials = self.restyle(&catalog, edits, last_edits.filter(|_| textures == self.textures));
        let lights = edits.lamps != last.edits.lamps;
        if lights {
            let lamps = edits.lamps.iter().filter_map(Lamp::light);
            self.scene.lights = self.lights.iter().cloned().chain(lamps).collect();
        }
        let objects = self.arrangement.follow(edits, last_edits, &catalog, &self.scene);
        let (extent, triangles) =
            if objects.is_empty() { (last.extent.clone(), last.triangles) } else { self.measure(&objects) };
        let mut lost_edits = catalog.orphans(edits);
        lost_edits.extend(texture_errors.into_iter().chain(self.arrangement.complaint(&catalog)));
        let edits = edits.clone();
        self.summary =
            Arc::new(SceneSummary { extent, triangles, catalog, edits, lost_edits, ..self.unedited.clone() });
        Changes { objects, materials, lights }
    }

    /// The last one, unless the edits have other materials of their own.
    fn catalog_for(&self, edits: &Edits) -> Arc<Catalog> {
        let (of_file, last) = (&self.unedited.catalog, &self.summary.catalog);
        let own = of_file.own_materials_of(edits);
        let is_the_same =
            last.materials[of_file.materials.len()..].iter().map(|it| &it.name).eq(own.iter().copied());
        if is_the_same { last.clone() } else { Arc::new(of_file.with_materials(&own)) }
    }

    /// Returns the materials whose edits differ from the last ones or, without those, all.
    fn restyle(&mut self, catalog: &Catalog, edits: &Edits, last: Option<&Edits>) -> Vec<u32> {
        if last.is_some_and(|last| last.materials == edits.materials) {
            return Vec::new();
        }
        self.scene.materials.resize_with(catalog.materials.len(), Material::default);
        let mut changed = Vec::new();
        for (id, original) in (0..).zip(&catalog.materials) {
            if last.is_none_or(|last| last.material(&original.name) != edits.material(&original.name)) {
                self.scene.materials[id as usize] = self.material(original, edits);
                changed.push(id);
            }
        }
        changed
    }

    /// The extent and the triangles of what shows. If nothing does, the view still needs a size.
    fn measure(&mut self, changed: &[ObjectId]) -> (Arc<Extent>, u64) {
        let placements = self.arrangement.placements();
        self.reach.forget(changed);
        let is_rearranged = placements.iter().any(|it| it.is_hidden || it.world_from_loaded.is_some());
        let extent = is_rearranged.then(|| self.reach.extent(&self.scene, placements)).flatten();
        let shown =
            self.unedited.catalog.graph.objects().iter().zip(placements).filter(|(_, it)| !it.is_hidden);
        (
            extent.map_or_else(|| self.unedited.extent.clone(), Arc::new),
            shown.map(|(object, _)| object.triangles).sum(),
        )
    }

    /// Returns why some could not be read.
    fn load_textures(&mut self, edits: &Edits) -> Vec<String> {
        let wanted: BTreeSet<&Path> = edits.texture_paths().map(PathBuf::as_path).collect();
        for (_, (image, _)) in self.textures.extract_if(.., |path, _| !wanted.contains(path.as_path())) {
            // Its index is not used again, since packed images go by it.
            self.scene.images[image as usize].pixels = Pixels::Gray8(Vec::new());
        }
        let mut errors = Vec::new();
        for path in wanted {
            match (!self.textures.contains_key(path)).then(|| load_texture(path)) {
                Some(Ok((image, channel))) => {
                    self.textures.insert(path.to_owned(), (self.scene.images.len() as u32, channel));
                    self.scene.images.push(image);
                }
                Some(Err(error)) => errors.push(format!("a texture is left out: {error}")),
                None => {}
            }
        }
        errors
    }

    fn material(&self, original: &Material, edits: &Edits) -> Material {
        let Some(edit) = edits.material(&original.name) else { return original.clone() };
        let mut material = edit.textured(original, |path| self.textures.get(path).copied());
        let decal =
            |label: &Label| Some(label.decal(self.textures.get(&label.image)?.0, self.scene.upright.axis));
        material.decals.extend(edit.labels.iter().filter_map(decal));
        material
    }
}
