//! A project as its file has it. Whatever is left out takes its default.

use std::collections::BTreeMap;
use std::path::PathBuf;

use candela_scene::parameter::{Domain, Value};
use candela_scene::{Camera, Light, Projection, Sample};
use candela_settings::ProjectTable;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Bookmark, Project};
use crate::edits::MaterialTable;
use crate::keyed::{Keyed, OwnKeys, Values};
use crate::{
    CameraRequest, Edits, Job, JobSetting, Lamp, Lighting, ObjectEdit, Region, SceneRequest, checked,
};

pub const VERSION: u64 = 3;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProjectFile {
    version: u64,
    stands_for: Option<PathBuf>,
    model: ModelTable,
    camera: Option<CheckedCamera>,
    #[serde(default)]
    light: Keyed<LightTable>,
    #[serde(default)]
    picture: Keyed<PictureTable>,
    #[serde(default)]
    output: Keyed<OutputTable>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub materials: BTreeMap<String, MaterialTable>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    objects: BTreeMap<String, ObjectEdit>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    groups: BTreeMap<String, ObjectEdit>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    lamps: Vec<Lamp>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    bookmarks: Vec<BookmarkTable>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct ModelFields {
    path: Option<PathBuf>,
    sample: Option<Sample>,
    texture_folders: Vec<PathBuf>,
    variant: Option<String>,
    isolated: Option<String>,
    /// Those of `--light`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    lights: Vec<Light>,
}

#[derive(Serialize, Deserialize)]
#[serde(try_from = "Keyed<ModelFields>")]
struct ModelTable(Keyed<ModelFields>);

impl TryFrom<Keyed<ModelFields>> for ModelTable {
    type Error = &'static str;

    fn try_from(fields: Keyed<ModelFields>) -> Result<Self, Self::Error> {
        let names_one = fields.own.path.is_some() != fields.own.sample.is_some();
        names_one.then_some(Self(fields)).ok_or("the model needs either a `path` or a `sample`")
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct CameraFields {
    eye: DVec3,
    target: DVec3,
    up: DVec3,
    fov_degrees: Option<f32>,
    orthographic_height: Option<f32>,
    #[serde(default)]
    aperture_radius: f32,
    focus_distance: Option<f32>,
    near_distance: Option<f32>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "CameraFields", into = "CameraFields")]
struct CheckedCamera(Camera);

impl TryFrom<CameraFields> for CheckedCamera {
    type Error = String;

    fn try_from(fields: CameraFields) -> Result<Self, String> {
        let CameraFields { eye, target, up, aperture_radius, focus_distance, near_distance, .. } = fields;
        let projection = match (fields.fov_degrees, fields.orthographic_height) {
            (Some(vertical_fov_degrees), None) => Projection::Perspective { vertical_fov_degrees },
            (None, Some(height)) => Projection::Orthographic { height },
            _ => return Err("a camera needs either `fov_degrees` or `orthographic_height`".into()),
        };
        let camera = Camera { eye, target, up, projection, aperture_radius, focus_distance, near_distance };
        camera.check().map(|()| Self(camera))
    }
}

impl From<CheckedCamera> for CameraFields {
    fn from(CheckedCamera(camera): CheckedCamera) -> Self {
        let Camera { eye, target, up, projection, aperture_radius, focus_distance, near_distance } = camera;
        let (fov_degrees, orthographic_height) = match projection {
            Projection::Perspective { vertical_fov_degrees } => (Some(vertical_fov_degrees), None),
            Projection::Orthographic { height } => (None, Some(height)),
        };
        Self {
            eye,
            target,
            up,
            fov_degrees,
            orthographic_height,
            aperture_radius,
            focus_distance,
            near_distance,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct BookmarkTable {
    name: String,
    camera: CheckedCamera,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct LightTable {
    environment: Lighting,
}

#[derive(Default, Serialize, Deserialize)]
struct PictureTable {}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct OutputTable {
    #[serde(deserialize_with = "checked::side")]
    size: Option<[u32; 2]>,
    #[serde(deserialize_with = "checked::side")]
    window_size: Option<[u32; 2]>,
    #[serde(deserialize_with = "checked::share")]
    region: Option<[f32; 4]>,
}

/// Beside its own keys, a table holds the settings that are declared for it.
trait SettingsTable: Sized {
    const TABLE: ProjectTable;

    fn settings() -> impl Iterator<Item = &'static JobSetting> {
        JobSetting::all().iter().filter(|setting| setting.about.table == Self::TABLE)
    }

    fn with_settings_of(self, job: &Job) -> Keyed<Self> {
        let written = Self::settings().filter(|it| it.about.is_pinned || it.get(job) != it.default);
        Keyed { own: self, values: written.map(|setting| (setting.key, setting.get(job))).collect() }
    }

    fn apply(values: &Values, job: &mut Job) {
        for setting in Self::settings() {
            values.get(setting.key).into_iter().for_each(|&value| setting.set(job, value));
        }
    }
}

impl<T: SettingsTable> OwnKeys for T {
    fn declared() -> impl Iterator<Item = (&'static str, Domain)> {
        T::settings().map(|setting| (setting.key, setting.about.form.domain))
    }
}

impl SettingsTable for ModelFields {
    const TABLE: ProjectTable = ProjectTable::Model;
}

impl SettingsTable for LightTable {
    const TABLE: ProjectTable = ProjectTable::Light;
}

impl SettingsTable for PictureTable {
    const TABLE: ProjectTable = ProjectTable::Picture;
}

impl SettingsTable for OutputTable {
    const TABLE: ProjectTable = ProjectTable::Output;
}

impl ProjectFile {
    /// Format 1 had no up axis and no exposure that came from the model: one that was left out was Y, or 0.
    fn migrated(mut self) -> Self {
        if self.version < 2 {
            self.model.0.values.entry("up_axis").or_insert(Value::Word("Y"));
            self.picture.values.entry("exposure_stops").or_insert(Value::Number(0.0));
        }
        self
    }
}

impl From<Project> for ProjectFile {
    fn from(Project { job, bookmarks, window_size, stands_for, leaves_samples_open }: Project) -> Self {
        let SceneRequest {
            path,
            sample,
            texture_folders,
            variant,
            extra_lights: lights,
            edits,
            pack: _,
            warnings: _,
            built: _,
        } = job.scene.clone();
        let Edits { materials, objects, groups, isolated, lamps } = edits;
        let sample = path.is_none().then_some(sample);
        let model = ModelFields { path, sample, texture_folders, variant, isolated, lights };
        let output = OutputTable {
            size: job.size,
            window_size: window_size.filter(|_| job.size.is_none()),
            region: job.region.map(|region| region.0),
        };
        let mut output = output.with_settings_of(&job);
        if leaves_samples_open {
            output.values.remove("samples");
        }
        let bookmark = |Bookmark { name, camera }| BookmarkTable { name, camera: CheckedCamera(camera) };
        Self {
            version: VERSION,
            stands_for,
            model: ModelTable(model.with_settings_of(&job)),
            camera: job.camera.base.map(CheckedCamera),
            light: LightTable { environment: job.lighting.clone() }.with_settings_of(&job),
            picture: PictureTable {}.with_settings_of(&job),
            output,
            materials: materials.into_iter().map(|(name, edit)| (name, edit.into())).collect(),
            objects,
            groups,
            lamps,
            bookmarks: bookmarks.into_iter().map(bookmark).collect(),
        }
    }
}

impl From<ProjectFile> for Project {
    fn from(file: ProjectFile) -> Self {
        let file = file.migrated();
        let ProjectFile {
            model: ModelTable(model),
            light,
            picture,
            output,
            materials,
            objects,
            groups,
            lamps,
            ..
        } = file;
        let ModelFields { path, sample, texture_folders, variant, isolated, lights } = model.own;
        let materials = materials.into_iter().map(|(name, table)| (name, table.edit)).collect();
        let mut job = Job {
            scene: SceneRequest {
                path,
                sample: sample.unwrap_or_default(),
                texture_folders,
                variant,
                extra_lights: lights,
                edits: Edits { materials, objects, groups, isolated, lamps },
                ..SceneRequest::default()
            },
            lighting: light.own.environment,
            camera: CameraRequest { base: file.camera.map(|camera| camera.0), ..CameraRequest::default() },
            size: output.own.size,
            region: output.own.region.map(Region),
            ..Job::default()
        };
        ModelFields::apply(&model.values, &mut job);
        LightTable::apply(&light.values, &mut job);
        PictureTable::apply(&picture.values, &mut job);
        OutputTable::apply(&output.values, &mut job);
        job.stand_labels();
        let bookmark = |BookmarkTable { name, camera }| Bookmark { name, camera: camera.0 };
        let bookmarks = file.bookmarks.into_iter().map(bookmark).collect();
        let (window_size, leaves_samples_open) =
            (output.own.window_size, !output.values.contains_key("samples"));
        let usual_samples = job.limits.samples;
        Self { job, bookmarks, window_size, stands_for: file.stands_for, leaves_samples_open }
            .with_usual_samples(usual_samples)
    }
}
