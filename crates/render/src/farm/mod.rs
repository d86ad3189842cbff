//! Jobs for render farms. A job is a folder; its engine's files hold no text of the user's, and only number the tasks.

mod engines;

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use candela_scene::Progress;
pub use engines::Engine;
use serde::{Deserialize, Serialize};

use crate::model::Model;
use crate::{
    CameraRequest, ImageFormat, Job, Limits, MAX_SAMPLES, MAX_TURNTABLE_FRAMES, Project, Turn, write_text,
};

const VERSION: u32 = 1;
const PLAN_FILE: &str = "job.json";
const PROJECT_FILE: &str = "shot.candela";
const PARTS_FOLDER: &str = "parts";
const MAX_PLAN_BYTES: u64 = 64_000_000;
/// For each frame.
pub const MAX_PARTS: u32 = 10_000;

/// Its paths are relative to the job's folder.
#[derive(Debug, Serialize, Deserialize)]
pub struct Plan {
    version: u32,
    image: PathBuf,
    /// Of a turntable.
    frames: Option<u32>,
    /// Of each frame.
    parts: u32,
    /// All that a node must be able to read.
    assets: Vec<PathBuf>,
}

/// A job, as its tasks see it.
pub struct Farm {
    folder: PathBuf,
    plan: Plan,
    pub job: Job,
}

/// What one render task does.
pub struct Part {
    pub turn: Option<Turn>,
    pub samples: Range<u32>,
    pub path: PathBuf,
}

pub struct Order<'a> {
    /// It must have a size.
    pub job: Job,
    pub engine: Engine,
    pub folder: &'a Path,
    pub image: &'a Path,
    pub frames: Option<u32>,
    pub parts: u32,
}

impl Farm {
    /// Returns the scene's warnings too.
    pub fn write(
        Order { mut job, engine, folder, image, frames, parts }: Order,
    ) -> Result<(Self, Vec<String>), String> {
        ImageFormat::of(image)?;
        let scene = Model::open(&job.scene, &Progress::default())?.1.summary;
        job.lighting.load()?;
        // Each node would otherwise find a view of its own.
        let camera = job.settings(&scene, job.size.ok_or("the job has no size")?)?.camera;
        job.camera = CameraRequest { base: Some(camera), ..CameraRequest::default() };

        let about_folder = |error| format!("cannot write {}: {error}", folder.display());
        let is_foreign = fs::read_dir(folder).is_ok_and(|mut all| all.next().is_some())
            && !folder.join(PLAN_FILE).exists();
        if is_foreign {
            return Err(format!("{} holds other files, and no job; name a new folder", folder.display()));
        }
        fs::create_dir_all(folder.join(PARTS_FOLDER)).map_err(about_folder)?;
        let root = folder.canonicalize().map_err(about_folder)?;
        let relative = |path: &Path| {
            let whole =
                crate::project::settled(&std::path::absolute(path).map_err(|error| error.to_string())?);
            Ok::<_, String>(pathdiff::diff_paths(&whole, &root).unwrap_or(whole))
        };
        let assets = job.files(&scene).iter().map(|path| relative(path)).collect::<Result<_, _>>()?;
        let plan = Plan {
            version: VERSION,
            image: relative(image)?,
            frames,
            parts: parts.min(job.limits.samples),
            assets,
        };
        let text =
            serde_json::to_string_pretty(&plan).map_err(|error| format!("cannot list the files: {error}"))?;
        write_text(&folder.join(PLAN_FILE), &(text + "\n"))?;
        crate::check_writable(image)?;
        Project { job: job.clone(), ..Project::default() }.save(&folder.join(PROJECT_FILE))?;
        let farm = Self { folder: folder.to_owned(), plan, job };
        engine.write(folder, farm.render_tasks(), farm.merge_tasks())?;
        Ok((farm, scene.warnings.iter().chain(&scene.lost_edits).cloned().collect()))
    }

    pub fn open(folder: &Path) -> Result<Self, String> {
        let path = folder.join(PLAN_FILE);
        let plan = Plan::read(&path).map_err(|cause| format!("{}: {cause}", path.display()))?;
        let mut job = Project::load(&folder.join(PROJECT_FILE))?.job;
        (job.limits, job.noise_threshold) = (Limits { seconds: None, ..job.limits }, None);
        if plan.parts > job.limits.samples {
            return Err(format!("{}: it has more parts than its project has samples", path.display()));
        }
        Ok(Self { folder: folder.to_owned(), plan, job })
    }

    pub fn render_tasks(&self) -> u32 {
        self.merge_tasks() * self.plan.parts
    }

    pub fn merge_tasks(&self) -> u32 {
        self.plan.frames.unwrap_or(1)
    }

    pub fn assets(&self) -> impl Iterator<Item = PathBuf> {
        self.plan.assets.iter().map(|asset| self.folder.join(asset))
    }

    /// A missing texture is only a warning elsewhere, but here it would spoil a frame unseen.
    pub fn check_assets(&self) -> Result<(), String> {
        let missing = Vec::from_iter(
            self.assets().filter(|path| !path.is_file()).map(|path| path.display().to_string()),
        );
        if missing.is_empty() {
            Ok(())
        } else {
            Err(format!("this node lacks the job's {}", missing.join(", ")))
        }
    }

    pub fn part(&self, task: u32) -> Part {
        let (frame, index) = (task / self.plan.parts, task % self.plan.parts);
        let bound = |index: u32| {
            (u64::from(self.job.limits.samples) * u64::from(index) / u64::from(self.plan.parts)) as u32
        };
        Part {
            turn: self.plan.frames.map(|frames| Turn { frame, frames }),
            samples: bound(index)..bound(index + 1),
            path: self.folder.join(PARTS_FOLDER).join(format!("{:04}-{index:04}.exr", frame + 1)),
        }
    }

    /// A frame's parts, and its image.
    pub fn merge(&self, frame: u32) -> (Vec<PathBuf>, PathBuf) {
        let (first, image) = (frame * self.plan.parts, self.folder.join(&self.plan.image));
        let parts = (first..first + self.plan.parts).map(|task| self.part(task).path).collect();
        (parts, self.part(first).turn.map_or(image.clone(), |turn| turn.path(&image)))
    }
}

impl Plan {
    fn read(path: &Path) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }

        let file = fs::metadata(path).map_err(|error| error.to_string())?;
        if !file.is_file() || file.len() > MAX_PLAN_BYTES {
            return Err("it is no regular file, or past the limit of 64 MB".into());
        }
        let text = fs::read_to_string(path).map_err(|error| error.to_string())?;
        let text = text.trim_start_matches('\u{feff}');
        let Versioned { version } = serde_json::from_str(text).map_err(|error| error.to_string())?;
        if version > VERSION {
            return Err(format!(
                "it is from a newer version of Candela: its format is {version}, and this one reads {VERSION}"
            ));
        }
        let plan: Self = serde_json::from_str(text).map_err(|error| error.to_string())?;
        let is_sound = (1..=MAX_PARTS.min(MAX_SAMPLES)).contains(&plan.parts)
            && plan.frames.is_none_or(|frames| (1..=MAX_TURNTABLE_FRAMES).contains(&frames));
        is_sound
            .then_some(plan)
            .ok_or(format!("expected 1 to {MAX_PARTS} parts, and 1 to {MAX_TURNTABLE_FRAMES} frames"))
    }
}
