//! All that decides a film's samples, in a form that is the same on every machine.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::path::Path;

use candela_device::RenderSettings;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use xxhash_rust::xxh3::Xxh3;

use crate::job::place_of;
use crate::{Job, Lighting, SceneSummary, Turn};

/// Each value under its name. Files count by their contents, wherever they lie.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recipe(BTreeMap<String, String>);

const CONTENTS: &str = "'s contents";
const MODEL: &str = "the model";
const FRAME: &str = "frame";
const MOST_DIFFERENCES_TOLD: usize = 4;

/// What users call an entry, or all the entries under it. The ground and the camera often only follow from another
/// change, so they come last.
const TERMS: &[(&str, &str)] = &[
    ("model.sample", "the sample scene"),
    ("size", "--size"),
    ("tile", "--region"),
    (FRAME, "the frame"),
    ("seed", "--seed"),
    ("bounces", "--bounces"),
    ("filter", "--filter"),
    ("clamp", "--clamp"),
    ("noise_threshold", "--noise"),
    ("view", "--view"),
    ("guides", "denoising or --layers"),
    ("model.clay", "--clay"),
    ("model.flat", "--flat"),
    ("model.one_sided_lights", "--one-sided-lights"),
    ("lighting", "the environment"),
    ("environment.strength", "--env-strength"),
    ("environment.rotation_degrees", "--env-rotation"),
    ("environment.up", "--up-axis"),
    ("lights", "--light"),
    ("edits.materials", "a material"),
    ("edits.objects", "an object"),
    ("edits.isolated", "the isolated object"),
    ("edits.lamps", "a lamp"),
    ("backdrop.transparent", "--transparent"),
    ("backdrop.ground", "--ground"),
    ("camera.projection", "--fov or --ortho"),
    ("camera.aperture_radius", "--aperture"),
    ("camera.focus_distance", "--focus"),
    ("camera", "the camera"),
];

impl Recipe {
    /// `settings` are those of a still, or of a turntable's first frame.
    pub fn of(job: &Job, scene: &SceneSummary, settings: &RenderSettings) -> Result<Self, String> {
        let mut edits = job.scene.edits.clone();
        edits.texture_paths_mut().for_each(|path| *path = "a file".into());
        let mut values = json!(settings);
        values["size"] = json!(format!("{}x{}", settings.size[0], settings.size[1]));
        values["lighting"] = json!(match &job.lighting {
            Lighting::Auto => "the default".into(),
            Lighting::None => "none".into(),
            Lighting::Studio(studio) => format!("the {} studio", word_for(studio)),
            Lighting::File(_) => "a file".into(),
            Lighting::Sky(sky) => {
                format!("--sky={},{},{}", sky.elevation_degrees, sky.azimuth_degrees, sky.turbidity)
            }
        });
        values["model"] = json!(job.scene.pack);
        values["model"]["sample"] = json!(job.scene.path.is_none().then_some(job.scene.sample));
        values["lights"] = json!(job.scene.extra_lights);
        values["edits"] = json!(edits);
        let mut entries = BTreeMap::new();
        flatten(String::new(), &values, &mut entries);

        let hashed = job.files(scene).into_par_iter().map(|path| Ok((place_of(&path), hash_of_file(&path)?)));
        let hashes = hashed.collect::<Result<BTreeMap<_, _>, String>>()?;
        for (name, path) in named_files(job, scene) {
            let Some(hash) = hashes.get(&place_of(path)) else { continue };
            // Files in several folders may share a name.
            let entry = entries.entry(name + CONTENTS).or_default();
            if !entry.contains(hash) {
                entry.push_str(hash);
            }
        }
        Ok(Self(entries))
    }

    /// Only what it says of the files' contents.
    pub fn files(&self) -> Self {
        Self(self.0.clone().into_iter().filter(|(name, _)| name.ends_with(CONTENTS)).collect())
    }

    pub fn in_frame(mut self, turn: Option<Turn>) -> Self {
        self.0.extend(turn.map(|turn| (FRAME.into(), format!("{} of {}", turn.frame + 1, turn.frames))));
        self
    }

    /// The error says what differs, causes first: each as it is in `self`, then as it is in `other`.
    pub fn must_match(&self, other: &Self) -> Result<(), String> {
        let told = |name: &String| {
            let [own, others] = [self, other].map(|it| it.0.get(name));
            (own != others).then(|| difference(name, own, others))
        };
        let ranked = BTreeSet::from_iter(self.0.keys().chain(other.0.keys()).filter_map(told));
        let mut differences = Vec::from_iter(ranked.into_iter().map(|(_, words)| words));
        if let Some(more @ 1..) = differences.len().checked_sub(MOST_DIFFERENCES_TOLD) {
            differences.truncate(MOST_DIFFERENCES_TOLD);
            differences.push(format!("and {more} more"));
        }
        if differences.is_empty() { Ok(()) } else { Err(differences.join("; ")) }
    }
}

/// A file that the user chose goes by its role, so that it may be renamed. The model names the others.
fn named_files<'a>(job: &'a Job, scene: &'a SceneSummary) -> Vec<(String, &'a Path)> {
    let mut files = Vec::new();
    for path in &scene.files {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        files.push((if Some(path) == scene.path.as_ref() { MODEL } else { &name }.to_owned(), &**path));
    }
    for (material, edit) in &job.scene.edits.materials {
        for (slot, path) in &edit.textures {
            files.push((format!("the {material} {} texture", word_for(slot)), path));
        }
    }
    if let Lighting::File(path) = &job.lighting {
        files.push(("the environment file".into(), path));
    }
    files
}

/// With its rank. The entries under one term give the same words.
fn difference(name: &str, own: Option<&String>, others: Option<&String>) -> (usize, String) {
    if let Some(file) = name.strip_suffix(CONTENTS) {
        return match own.and(others) {
            Some(_) => (usize::from(file != MODEL), format!("{name} differ")),
            None => (usize::MAX, format!("only one of the two reads {file}")),
        };
    }
    let covers =
        |key: &str| name.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    let index = TERMS.iter().position(|(key, _)| covers(key)).unwrap_or(TERMS.len());
    let (key, term) = TERMS.get(index).copied().unwrap_or((name, name));
    let words = match readable(own).zip(readable(others)).filter(|_| key == name) {
        Some((own, others)) => format!("{term} is {own}, not {others}"),
        None => format!("{term} differs"),
    };
    (2 + index, words)
}

/// What is not set, or off, has no entry, so that a setting added later leaves older recipes as they are.
fn flatten(name: String, value: &Value, entries: &mut BTreeMap<String, String>) {
    match value {
        Value::Null | Value::Bool(false) => {}
        Value::Array(items) if items.is_empty() => {}
        Value::Object(fields) => {
            for (key, value) in fields {
                flatten(if name.is_empty() { key.clone() } else { format!("{name}.{key}") }, value, entries);
            }
        }
        value => drop(entries.insert(name, value.to_string())),
    }
}

/// None for a list.
fn readable(entry: Option<&String>) -> Option<String> {
    let Some(entry) = entry else { return Some("off".into()) };
    match serde_json::from_str(entry) {
        Ok(Value::Array(_)) => None,
        Ok(Value::Bool(true)) => Some("on".into()),
        Ok(Value::String(text)) => Some(text),
        // JSON widens a single-precision setting, and shows its rounding.
        Ok(Value::Number(number)) if number.is_f64() => number.as_f64().map(|it| (it as f32).to_string()),
        _ => Some(entry.clone()),
    }
}

fn word_for(variant: impl Serialize) -> String {
    json!(variant).as_str().unwrap_or_default().into()
}

pub fn hash_of_file(path: &Path) -> Result<String, String> {
    let mut hasher = Xxh3::new();
    let read = File::open(path).and_then(|mut file| io::copy(&mut file, &mut hasher));
    read.map(|_| format!("{:016x}", hasher.digest())).map_err(|error| format!("{}: {error}", path.display()))
}
