//! What the user asks for, before the scene has been read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use candela_device::{
    Backdrop, EnvironmentPose, MAX_BOUNCES, MAX_IMAGE_SIDE, PackOptions, PixelFilter, RenderSettings, Tile,
    ToneMapping, View,
};
use candela_scene::{Camera, Light, LoadOptions, Progress, Projection, Sample, Scene, UpAxis};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::atomic_file::settled;
use crate::first_view::{FirstView, Survey};
use crate::{Catalog, Denoiser, Edits, ImageOptions, Lighting};

/// The most samples that a pixel may get. Beyond it, a single-precision sum no longer grows.
pub const MAX_SAMPLES: u32 = 1 << 20;
/// Of a render with no window.
pub const DEFAULT_SIZE: [u32; 2] = [1920, 1080];

#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub scene: SceneRequest,
    pub lighting: Lighting,
    pub camera: CameraRequest,
    pub size: Option<[u32; 2]>,
    pub seed: u64,
    pub bounces: u32,
    pub filter: PixelFilter,
    pub clamp: Option<f32>,
    pub environment: EnvironmentPose,
    pub view: View,
    pub noise_threshold: Option<f32>,
    pub tone: ToneMapping,
    pub limits: Limits,
    /// With none, there is one under Candela's own environments.
    pub ground: Option<bool>,
    pub transparent: bool,
    pub region: Option<Region>,
    pub image: ImageOptions,
}

/// Left, top, right and bottom, as shares of the image's width and height.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region(pub [f32; 4]);

impl Region {
    /// At least one pixel.
    pub fn tile(self, [width, height]: [u32; 2]) -> Tile {
        let span = |from: f32, to: f32, side: u32| {
            let [start, end] = [from.min(to), from.max(to)].map(|share| (share * side as f32).round() as u32);
            let start = start.min(side - 1);
            (start, end.clamp(start + 1, side) - start)
        };
        let [left, top, right, bottom] = self.0;
        let ((x, width), (y, height)) = (span(left, right, width), span(top, bottom, height));
        Tile { x, y, width, height }
    }
}

impl Default for Job {
    fn default() -> Self {
        Self {
            scene: SceneRequest::default(),
            lighting: Lighting::default(),
            camera: CameraRequest::default(),
            size: None,
            seed: 0,
            bounces: 8,
            filter: PixelFilter::default(),
            clamp: Some(10.0),
            environment: EnvironmentPose::default(),
            view: View::default(),
            noise_threshold: None,
            tone: ToneMapping::default(),
            limits: Limits::default(),
            ground: None,
            transparent: false,
            region: None,
            image: ImageOptions::default(),
        }
    }
}

impl Job {
    pub fn has_ground(&self, scene: &SceneSummary) -> bool {
        let is_candelas = !matches!(self.lighting, Lighting::None | Lighting::File(_));
        self.ground.unwrap_or(is_candelas && !scene.lights_itself)
    }

    /// Each file that it reads, once.
    pub fn files(&self, scene: &SceneSummary) -> Vec<PathBuf> {
        let environment = if let Lighting::File(path) = &self.lighting { Some(path) } else { None };
        let textures = self.scene.edits.materials.values().flat_map(|edit| edit.textures.values());
        let mut seen = BTreeSet::new();
        let files = scene.files.iter().chain(textures.filter(|path| path.is_file())).chain(environment);
        files.filter(|&path| seen.insert(place_of(path))).cloned().collect()
    }

    /// Refuses an output that would replace one of the files that it reads.
    pub fn check_outputs(
        &self,
        scene: &SceneSummary,
        outputs: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<(), String> {
        let inputs = BTreeSet::from_iter(self.files(scene).iter().flat_map(|path| path.canonicalize()));
        let is_input = |path: &Path| path.canonicalize().is_ok_and(|path| inputs.contains(&path));
        outputs.into_iter().find(|path| is_input(path.as_ref())).map_or(Ok(()), |path| {
            Err(format!("cannot write {}: the render reads it; name another file", path.as_ref().display()))
        })
    }

    pub fn settings(&self, scene: &SceneSummary, size: [u32; 2]) -> Result<RenderSettings, String> {
        let aspect = size[0] as f32 / size[1] as f32;
        let settings = RenderSettings {
            seed: self.seed,
            bounces: self.bounces,
            filter: self.filter,
            clamp: self.clamp,
            environment: self.environment,
            view: self.view,
            noise_threshold: self.noise_threshold,
            guides: self.image.denoiser != Denoiser::Off || self.image.layers,
            backdrop: Backdrop { ground: self.has_ground(scene), transparent: self.transparent },
            tile: self.region.map(|region| region.tile(size)),
            ..RenderSettings::new(size, self.camera.resolve(scene, self.environment.up, aspect))
        };
        check_settings(&settings)?;
        Ok(settings)
    }
}

/// The same however the way to the file is spelled.
pub(crate) fn place_of(path: &Path) -> PathBuf {
    settled(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}

pub(crate) fn check_settings(settings: &RenderSettings) -> Result<(), String> {
    let [width, height] = settings.size;
    if !settings.size.iter().all(|side| (1..=MAX_IMAGE_SIDE).contains(side)) {
        return Err(format!("the image is {width}x{height}, but a side takes 1 to {MAX_IMAGE_SIDE} pixels"));
    }
    let fits = |start: u32, len: u32, side: u32| len > 0 && start < side && len <= side - start;
    let is_inside = |tile: &Tile| fits(tile.x, tile.width, width) && fits(tile.y, tile.height, height);
    if !settings.tile.iter().chain(&settings.region).all(is_inside) {
        return Err("the tile does not lie inside the image".into());
    }
    if settings.bounces > MAX_BOUNCES {
        return Err(format!("{} bounces are more than the limit of {MAX_BOUNCES}", settings.bounces));
    }
    settings.camera.check()
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SceneRequest {
    /// With none, the sample.
    pub path: Option<PathBuf>,
    #[serde(default)]
    pub sample: Sample,
    pub texture_folders: Vec<PathBuf>,
    pub pack: PackOptions,
    pub extra_lights: Vec<Light>,
    #[serde(default)]
    pub edits: Edits,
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
        let options =
            LoadOptions { texture_folders: self.texture_folders.clone(), skip_textures: self.pack.clay };
        candela_scene::load(path, &options, progress).map_err(|error| error.to_string())
    }

    pub(crate) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.path.iter_mut().chain(&mut self.texture_folders).chain(self.edits.texture_paths_mut())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub samples: u32,
    pub seconds: Option<f64>,
}

impl Limits {
    pub const UNATTENDED: Self = Self { samples: 64, seconds: None };
}

impl Default for Limits {
    fn default() -> Self {
        Self { samples: 1024, seconds: None }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Extent {
    pub bounds: (DVec3, DVec3),
    /// The outermost vertices, which frame the scene more tightly than its bounds.
    pub outline: Vec<DVec3>,
}

/// What is known of a scene without its meshes and images.
#[derive(Clone, Debug, Default)]
pub struct SceneSummary {
    /// It stays the same through edits.
    pub id: u64,
    pub path: Option<PathBuf>,
    pub extent: Arc<Extent>,
    /// With no edits, so that the first view does not follow an object that is being moved.
    pub first_extent: Arc<Extent>,
    pub catalog: Arc<Catalog>,
    pub edits: Edits,
    /// Why some of the edits do not show.
    pub lost_edits: Vec<String>,
    pub cameras: Vec<Camera>,
    pub triangles: u64,
    pub lights_itself: bool,
    /// Of a scene that lights itself and has no camera.
    pub survey: Option<Arc<Survey>>,
    pub warnings: Vec<String>,
    pub missing_textures: Vec<String>,
    pub files: Vec<PathBuf>,
    pub load_seconds: f64,
}

/// Changes to the scene's first camera or, when it has none, to one that frames it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CameraRequest {
    /// Takes the place of the scene's.
    pub base: Option<Camera>,
    pub eye: Option<DVec3>,
    pub target: Option<DVec3>,
    pub up: Option<DVec3>,
    pub fov_degrees: Option<f32>,
    /// With no height, the view is as tall as the perspective one is at the target.
    pub orthographic: Option<Option<f32>>,
    pub aperture_radius: Option<f32>,
    pub focus_distance: Option<f32>,
}

impl CameraRequest {
    fn resolve(&self, scene: &SceneSummary, up: UpAxis, aspect: f32) -> Camera {
        let own = scene.cameras.first().filter(|_| self.eye.is_none() || self.target.is_none());
        let own = self.base.as_ref().or(own);
        let survey = scene
            .survey
            .as_ref()
            .filter(|_| own.is_none() && self.eye.is_none() && self.orthographic.is_none());
        let (mut camera, needs_fitting) = match (own, survey.map(|survey| survey.first_view(up))) {
            (Some(&camera), _) | (None, Some(FirstView::Inside(camera))) => (camera, false),
            (None, Some(FirstView::Outside(camera))) => (camera, true),
            (None, None) => (Camera::framing(scene.first_extent.bounds, up, aspect), true),
        };
        if let Some(vertical_fov_degrees) = self.fov_degrees {
            camera.projection = Projection::Perspective { vertical_fov_degrees };
        }
        if needs_fitting {
            camera = camera.fitted(&scene.first_extent.outline, aspect);
        }
        camera.eye = self.eye.unwrap_or(camera.eye);
        camera.target = self.target.unwrap_or(camera.target);
        let is_aimed_anew = self.eye.is_some() || self.target.is_some();
        camera.up = self.up.unwrap_or(if is_aimed_anew { level_up(camera, up) } else { camera.up });
        camera.aperture_radius = self.aperture_radius.unwrap_or(camera.aperture_radius);
        camera.focus_distance = self.focus_distance.or(camera.focus_distance);
        if let Some(height) = self.orthographic {
            let height = height.unwrap_or_else(|| view_height_at_target(&camera));
            camera.projection = Projection::Orthographic { height };
        }
        camera
    }
}

/// Keeps the horizon level. A view straight up or down has none, and keeps its own up or else gets +X on its right.
fn level_up(camera: Camera, axis: UpAxis) -> DVec3 {
    let rise = (camera.target - camera.eye).dot(axis.vector());
    let suits = |&up: &DVec3| Camera { up, ..camera }.check().is_ok();
    [axis.vector(), camera.up].into_iter().find(suits).unwrap_or(axis.front() * rise.signum())
}

fn view_height_at_target(camera: &Camera) -> f32 {
    match camera.projection {
        Projection::Orthographic { height } => height,
        Projection::Perspective { vertical_fov_degrees } => {
            2.0 * camera.eye.distance(camera.target) as f32 * (vertical_fov_degrees.to_radians() / 2.0).tan()
        }
    }
}
