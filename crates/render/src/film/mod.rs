//! Samples outside a session: checkpoints, the parts of a split render, and their sums.

mod file;
mod merge;
mod recipe;
mod words;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use candela_device::{Development, FilmLayout, Negative, RenderSettings, SharedMemory, ToneMapping};
pub use file::{Label, is_stored_film};
pub use merge::{Merged, merge};
pub use recipe::{Recipe, hash_of_file};

use crate::scheduler::Cursor;
use crate::{ImageOptions, Picture, image_file};

/// A film in host memory. Clones share it.
#[derive(Clone, Debug)]
pub struct Exposure {
    pub settings: RenderSettings,
    pub(crate) cursor: Cursor,
    pub(crate) retired_pixels: u64,
    /// It may be longer than the film.
    pub(crate) memory: Arc<SharedMemory>,
}

/// Where a session's film begins.
#[derive(Clone, Debug, Default)]
pub struct FilmStart {
    /// Its end takes the place of the session's limit.
    pub samples: Option<Range<u32>>,
    /// What the samples are added to. If it has come past the first of them, the film goes on from there.
    pub earlier: Option<Exposure>,
}

impl Exposure {
    /// The sample that comes next.
    pub fn reach(&self) -> u32 {
        self.cursor.samples
    }

    /// The same for the top rows, which may be ahead.
    pub fn end_of_pass(&self) -> u32 {
        self.cursor.samples + self.cursor.pass_samples
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.memory.bytes()[..FilmLayout::of(&self.settings).bytes()]
    }

    pub fn negative(&self, development: Development) -> Negative<'_> {
        Negative { settings: &self.settings, film: self.bytes(), development, clean_subject: None }
    }

    pub fn picture(&self, development: Development) -> Result<Picture, String> {
        Picture::of(&self.negative(development))
    }

    pub fn save_image(
        &self,
        path: &Path,
        tone: ToneMapping,
        options: ImageOptions,
        object_names: &[String],
    ) -> Result<(), String> {
        let negative = self.negative(Development { tone, ..Development::default() });
        image_file::save(path, negative, options, object_names)
    }

    /// Of films with the same settings, and no sample in common. One at a time is held beside the sum.
    pub fn sum(films: impl IntoIterator<Item = Result<Self, String>>) -> Result<Option<Self>, String> {
        let mut sum: Option<(RenderSettings, Cursor, SharedMemory)> = None;
        for film in films {
            let film = film?;
            let layout = FilmLayout::of(&film.settings);
            let (_, cursor, memory) = match &mut sum {
                Some(sum) => sum,
                None => sum.insert((film.settings.clone(), film.cursor, new_memory(layout)?)),
            };
            words::add(layout, memory.bytes_mut(), film.bytes());
            *cursor = film.cursor.max(*cursor);
        }
        Ok(sum.map(|(settings, cursor, memory)| Self {
            settings,
            cursor,
            retired_pixels: 0,
            memory: memory.into(),
        }))
    }
}

fn new_memory(layout: FilmLayout) -> Result<SharedMemory, String> {
    SharedMemory::create(layout.bytes()).map_err(|error| format!("there is no memory for the film: {error}"))
}
