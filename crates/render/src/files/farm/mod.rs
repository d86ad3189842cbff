//! Jobs for render farms. A job is a folder; its engine's files hold no text of the user's, and only number the tasks.

mod engines;

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use candela_device::ESTIMATOR;
use candela_document::{
    CameraRequest, ImageFormat, Job, Limits, MAX_TURNTABLE_FRAMES, Project, Shot, Turn, place_of, write_text,
};
use candela_scene::Progress;
use candela_settings::MAX_SAMPLES;
pub use engines::Engine;
use serde::{Deserialize, Serialize};

use crate::packing::{ModelPacker, pack_lighting};
use crate::{HostFilm, Recipe, check_output};

const VERSION: u32 = 2;
const PLAN_FILE: &str = "job.json";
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
    /// Their hashes.
    #[serde(default)]
    contents: Option<Recipe>,
    /// Where the folder was, in case an engine copies it away from the assets.
    #[serde(default)]
    origin: Option<PathBuf>,
    /// Other cameras and variants, each with a project of its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    more_shots: Vec<PlannedShot>,
}

#[derive(Debug, Serialize, Deserialize)]
struct PlannedShot {
    image: PathBuf,
    contents: Recipe,
}

fn project_file(shot: usize) -> String {
    if shot == 0 { "shot.candela".into() } else { format!("shot-{:04}.candela", shot + 1) }
}

/// A job, as its tasks see it.
pub struct Farm {
    folder: PathBuf,
    /// What the paths that lead out of the folder start from.
    base: PathBuf,
    plan: Plan,
    /// One for each shot.
    jobs: Vec<Job>,
}

/// What a job's scene must turn out to read.
pub struct ExpectedFiles {
    contents: Recipe,
    version: u32,
}

impl ExpectedFiles {
    pub fn check(&self, recipe: &Recipe) -> Result<(), String> {
        let matches = match self.version {
            1 => self.contents.must_be_among(recipe),
            _ => self.contents.must_match(&recipe.files()),
        };
        matches.map_err(other_assets)
    }
}

fn other_assets(difference: String) -> String {
    format!("this node's assets are not the job's: {difference}")
}

/// What one render task does.
pub struct Part {
    pub image: u32,
    pub turn: Option<Turn>,
    pub samples: Range<u32>,
    pub path: PathBuf,
}

impl Part {
    /// Its file is whole, and this build would write the same samples.
    pub fn is_done(&self) -> bool {
        HostFilm::load(&self.path).is_ok_and(|(film, label)| {
            (label.estimator, label.turn, &label.samples, film.reach())
                == (ESTIMATOR, self.turn, &self.samples, self.samples.end)
        })
    }
}

/// Share `number`, when `count` samples or tasks are dealt into so many `shares`.
pub fn share(count: u32, number: u32, shares: u32) -> Range<u32> {
    let bound = |number: u32| (u64::from(count) * u64::from(number) / u64::from(shares)) as u32;
    bound(number)..bound(number + 1)
}

pub struct FarmRequest<'a> {
    /// At least one job, each with a size, and with its image.
    pub shots: Vec<(Job, PathBuf)>,
    pub engine: Engine,
    pub folder: &'a Path,
    pub frames: Option<u32>,
    pub parts: u32,
    /// Of the tasks that render, where the engine's file says so.
    pub wants_a_card: bool,
}

impl Farm {
    /// Returns the scene's warnings too.
    pub fn write(
        FarmRequest { shots, engine, folder, frames, parts, wants_a_card }: FarmRequest,
    ) -> Result<(Self, Vec<String>), String> {
        let (mut jobs, images): (Vec<_>, Vec<_>) = shots.into_iter().unzip();
        let outputs = || images.iter().flat_map(|image| Turn::files(frames, image)).map(|(_, path)| path);
        images.iter().try_for_each(|image| ImageFormat::of(image).map(drop))?;
        let (mut files, mut recipes, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
        for job in &mut jobs {
            let scene = ModelPacker::open(&job.scene, &Progress::default())?.1.summary;
            pack_lighting(&job.lighting)?;
            job.check_outputs(&scene, outputs())?;
            // Each node would otherwise find a view of its own.
            let settings = job.settings(&scene, job.size.ok_or("the job has no size")?)?;
            job.pin(&scene);
            job.camera = CameraRequest { base: Some(settings.camera), ..CameraRequest::default() };
            recipes.push(Recipe::of(job, &scene, &settings)?.files());
            add_new(&mut files, job.files(&scene));
            add_new(
                &mut warnings,
                scene.warnings.iter().chain(&scene.lost_edits).cloned().chain(job.focus.complaint(&scene)),
            );
        }
        let first = jobs.first().ok_or("the job has no shot")?;

        let about_folder = |error| format!("cannot write {}: {error}", folder.display());
        check_folder(folder)?;
        fs::create_dir_all(folder).map_err(about_folder)?;
        outputs().try_for_each(|path| check_output(&path))?;
        let root = folder.canonicalize().map_err(about_folder)?;
        let relative = |path: &Path| {
            let whole = place_of(path);
            pathdiff::diff_paths(&whole, &root).unwrap_or(whole)
        };
        let mut named = files.iter().chain(&first.scene.texture_folders).chain(&images);
        if let Some(path) = named.find(|path| relative(path).to_str().is_none()) {
            fs::remove_dir(folder).ok();
            return Err(format!(
                "a job's files can hold only names in UTF-8, which {:?} is not; rename it",
                place_of(path)
            ));
        }
        let assets = files.iter().map(|path| relative(path)).collect();
        let mut more_shots = Vec::from_iter(
            images
                .iter()
                .zip(recipes)
                .map(|(image, contents)| PlannedShot { image: relative(image), contents }),
        );
        let PlannedShot { image, contents } = more_shots.remove(0);
        let plan = Plan {
            version: VERSION,
            image,
            frames,
            parts: parts.min(first.limits.samples),
            assets,
            contents: Some(contents),
            origin: root.to_str().map(PathBuf::from),
            more_shots,
        };
        let text =
            serde_json::to_string_pretty(&plan).map_err(|error| format!("cannot list the files: {error}"))?;
        write_text(&folder.join(PLAN_FILE), &(text + "\n"))?;
        for (shot, job) in jobs.iter().enumerate() {
            Project { job: job.clone(), ..Project::default() }.save(&folder.join(project_file(shot)))?;
        }
        let farm = Self { folder: folder.to_owned(), base: root, plan, jobs };
        engine.write(folder, farm.render_tasks(), farm.merge_tasks(), wants_a_card)?;
        Ok((farm, warnings))
    }

    pub fn open(folder: &Path) -> Result<Self, String> {
        let path = folder.join(PLAN_FILE);
        let plan = Plan::read(&path).map_err(|cause| format!("{}: {cause}", path.display()))?;
        let has_assets = |base: &&Path| plan.assets.iter().all(|asset| base.join(asset).is_file());
        let base =
            [folder].into_iter().chain(plan.origin.as_deref()).find(has_assets).unwrap_or(folder).to_owned();
        let load = |file: String| {
            let job = Project::load_as_if_at(&folder.join(&file), &base.join(&file))?.job;
            Ok(Job { limits: Limits { seconds: None, ..job.limits }, noise_threshold: None, ..job })
        };
        let jobs: Vec<_> =
            (0..=plan.more_shots.len()).map(project_file).map(load).collect::<Result<_, String>>()?;
        if jobs.iter().any(|job| plan.parts > job.limits.samples) {
            return Err(format!("{}: it has more parts than its project has samples", path.display()));
        }
        let parts = folder.join(PARTS_FOLDER);
        fs::create_dir_all(&parts).map_err(|error| format!("cannot make {}: {error}", parts.display()))?;
        Ok(Self { folder: folder.to_owned(), base, plan, jobs })
    }

    pub fn render_tasks(&self) -> u32 {
        self.merge_tasks() * self.plan.parts
    }

    pub fn merge_tasks(&self) -> u32 {
        self.plan.frames.unwrap_or(1) * self.jobs.len() as u32
    }

    /// Images are numbered as the merge tasks are: all the frames of one shot, and then the next shot's.
    pub fn job(&self, image: u32) -> &Job {
        &self.jobs[self.shot(image)]
    }

    fn shot(&self, image: u32) -> usize {
        (image / self.plan.frames.unwrap_or(1)) as usize
    }

    /// None for the first shot, which the plan itself describes.
    fn later_shot(&self, image: u32) -> Option<&PlannedShot> {
        self.plan.more_shots.get(self.shot(image).checked_sub(1)?)
    }

    pub fn assets(&self) -> impl Iterator<Item = PathBuf> {
        self.plan.assets.iter().map(|asset| self.base.join(asset))
    }

    pub fn expected_files(&self, image: u32) -> Option<ExpectedFiles> {
        let contents = self.later_shot(image).map(|shot| &shot.contents).or(self.plan.contents.as_ref());
        contents.cloned().map(|contents| ExpectedFiles { contents, version: self.plan.version })
    }

    /// A missing texture is only a warning elsewhere, but here it would spoil a frame unseen.
    pub fn check_assets(&self) -> Result<(), String> {
        let missing = Vec::from_iter(
            self.assets().filter(|path| !path.is_file()).map(|path| path.display().to_string()),
        );
        if !missing.is_empty() {
            return Err(format!("this node lacks the job's {}", missing.join(", ")));
        }
        let Some(contents) = self.plan.contents.as_ref().filter(|_| self.plan.version == 1) else {
            return Ok(());
        };
        let matches = contents.must_match_assets_of_format_1(self.job(0), &Vec::from_iter(self.assets()));
        matches.map_err(other_assets)
    }

    pub fn part(&self, task: u32) -> Part {
        let (image, index) = (task / self.plan.parts, task % self.plan.parts);
        Part {
            image,
            turn: self.plan.frames.map(|frames| Turn { frame: image % frames, frames }),
            samples: share(self.job(image).limits.samples, index, self.plan.parts),
            path: self.folder.join(PARTS_FOLDER).join(format!("{:04}-{index:04}.exr", image + 1)),
        }
    }

    /// A frame's parts, and its image.
    pub fn merge(&self, frame: u32) -> (Vec<PathBuf>, PathBuf) {
        let image = self.later_shot(frame).map_or(&self.plan.image, |shot| &shot.image);
        let start = if image.starts_with("..") { &self.base } else { &self.folder };
        let (first, image) = (frame * self.plan.parts, start.join(image));
        let parts = (first..first + self.plan.parts).map(|task| self.part(task).path).collect();
        (parts, self.part(first).turn.map_or(image.clone(), |turn| turn.path(&image)))
    }
}

fn add_new<T: Clone + Ord>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    let known = std::collections::BTreeSet::from_iter(list.iter().cloned());
    list.extend(items.into_iter().filter(|item| !known.contains(item)));
}

/// It may hold nothing, or a job that has not begun.
fn check_folder(folder: &Path) -> Result<(), String> {
    let entries =
        |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let parts = folder.join(PARTS_FOLDER);
    if entries(folder).next().is_some() && Plan::read(&folder.join(PLAN_FILE)).is_err() {
        Err(format!("{} holds other files, and no job; name a new folder", folder.display()))
    } else if entries(&parts).any(|path| ImageFormat::of(&path).is_ok()) {
        Err(format!("{} holds an earlier job's parts; delete them, or name a new folder", parts.display()))
    } else {
        Ok(())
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
            && plan.frames.is_none_or(|frames| (1..=MAX_TURNTABLE_FRAMES).contains(&frames))
            && Shot::check_count(1 + plan.more_shots.len(), plan.frames).is_ok();
        is_sound
            .then_some(plan)
            .ok_or(format!("expected 1 to {MAX_PARTS} parts, and 1 to {MAX_TURNTABLE_FRAMES} frames"))
    }
}
