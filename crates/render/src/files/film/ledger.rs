//! Which images of a batch are finished, so that a batch that was killed goes on where it stopped.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use candela_document::write_text;
use xxhash_rust::xxh3::xxh3_64;

use super::{Label, hash_of_file};

const MAX_BYTES: u64 = 16_000_000;

pub struct Ledger {
    path: PathBuf,
    /// By file name: a hash of all that decided the image, and one of the file.
    finished: BTreeMap<String, [String; 2]>,
}

impl Ledger {
    /// Of the batch that is named after this image. One that cannot be read is empty, which only costs time.
    pub fn beside(image: &Path) -> Self {
        let mut name = OsString::from(".");
        name.extend([image.file_name().unwrap_or_default(), ".candela-progress".as_ref()]);
        let path = image.with_file_name(name);
        let is_sound = fs::metadata(&path).is_ok_and(|file| file.is_file() && file.len() <= MAX_BYTES);
        let finished = is_sound.then(|| serde_json::from_slice(&fs::read(&path).ok()?).ok()).flatten();
        Self { path, finished: finished.unwrap_or_default() }
    }

    /// The image is there, untouched, and this render would only make it again.
    pub fn has(&self, image: &Path, label: &Label) -> bool {
        self.finished.get(&name_of(image)).is_some_and(|noted| entry(image, label).as_ref() == Ok(noted))
    }

    pub fn note(&mut self, image: &Path, label: &Label) -> Result<(), String> {
        self.finished.insert(name_of(image), entry(image, label)?);
        write_text(&self.path, &serde_json::json!(self.finished).to_string())
    }

    /// Once the batch is whole.
    pub fn remove(self) {
        fs::remove_file(self.path).ok();
    }
}

fn name_of(image: &Path) -> String {
    image.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn entry(image: &Path, label: &Label) -> Result<[String; 2], String> {
    let causes =
        serde_json::to_vec(&(env!("CARGO_PKG_VERSION"), label)).map_err(|error| error.to_string())?;
    Ok([format!("{:016x}", xxh3_64(&causes)), hash_of_file(image)?])
}
