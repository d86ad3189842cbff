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

use crate::{Job, Lighting, SceneSummary, Turn};

/// Each value under a name that a user can tell it by. Files count by their contents, wherever they lie.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recipe(BTreeMap<String, String>);

const CONTENTS: &str = "'s contents";
const FRAME: &str = "frame";
const MOST_DIFFERENCES_TOLD: usize = 4;

impl Recipe {
    /// `settings` are those of a still, or of a turntable's first frame.
    pub fn of(job: &Job, scene: &SceneSummary, settings: &RenderSettings) -> Result<Self, String> {
        let mut edits = job.scene.edits.clone();
        edits.texture_paths_mut().for_each(|path| *path = name_of(path).into());
        let environment = match &job.lighting {
            Lighting::File(path) => Lighting::File(name_of(path).into()),
            other => other.clone(),
        };
        let mut values = json!(settings);
        values["denoising or layers"] = values["guides"].take();
        values["lit by"] = json!(environment);
        values["model"] = json!(job.scene.pack);
        values["model"]["sample"] = json!(job.scene.path.is_none().then_some(job.scene.sample));
        values["lights"] = json!(job.scene.extra_lights);
        values["edits"] = json!(edits);
        let mut entries = BTreeMap::new();
        flatten(String::new(), &values, &mut entries);

        let files = job.files(scene);
        let hashes: Vec<_> = files.par_iter().map(|path| hash_of(path)).collect::<Result<_, _>>()?;
        for (path, hash) in files.iter().zip(hashes) {
            let is_model = Some(path) == scene.path.as_ref();
            let name = if is_model {
                format!("the model{CONTENTS}")
            } else {
                format!("{}{CONTENTS}", name_of(path))
            };
            entries.entry(name).or_default().push_str(&hash);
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

    /// The error says what differs: first as it is in `self`, then as it is in `other`.
    pub fn must_match(&self, other: &Self) -> Result<(), String> {
        let names = BTreeSet::from_iter(self.0.keys().chain(other.0.keys()));
        let told = |name: &String| match ([self, other].map(|it| it.0.get(name)), name.strip_suffix(CONTENTS))
        {
            ([own, others], _) if own == others => None,
            ([Some(_), Some(_)], Some(_)) => Some(format!("{name} differ")),
            ([Some(_), None], Some(file)) => Some(format!("{file} is in use, not absent")),
            (_, Some(file)) => Some(format!("{file} is absent, not in use")),
            ([own, others], None) => Some(format!("{name} is {}, not {}", readable(own), readable(others))),
        };
        let mut differences = Vec::from_iter(names.into_iter().filter_map(told));
        if let Some(more @ 1..) = differences.len().checked_sub(MOST_DIFFERENCES_TOLD) {
            differences.truncate(MOST_DIFFERENCES_TOLD);
            differences.push(format!("and {more} more"));
        }
        if differences.is_empty() { Ok(()) } else { Err(differences.join("; ")) }
    }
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

fn readable(value: Option<&String>) -> String {
    match value.map(|text| (text.as_str(), text.parse::<f64>())) {
        None => "off".into(),
        Some(("true", _)) => "on".into(),
        // JSON widens a single-precision setting, and shows its rounding.
        Some((_, Ok(number))) if number.fract() != 0.0 && f64::from(number as f32) == number => {
            (number as f32).to_string()
        }
        Some((text, _)) => text.into(),
    }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn hash_of(path: &Path) -> Result<String, String> {
    let mut hasher = Xxh3::new();
    let read = File::open(path).and_then(|mut file| io::copy(&mut file, &mut hasher));
    read.map(|_| format!("{:016x}", hasher.digest())).map_err(|error| format!("{}: {error}", path.display()))
}
