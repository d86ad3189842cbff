//! The parent's side of the film: what is being rendered, and the last good snapshot of it.

use std::io;
use std::sync::Arc;
use std::time::Instant;

use candela_device::{FilmLayout, RenderSettings, SharedMemory};

use super::background::next_serial;
use crate::protocol::{FilmOrder, Tally};
use crate::scheduler::Cursor;
use crate::{Launch, Limits};

pub(super) struct Accumulation {
    pub generation: u64,
    pub settings: RenderSettings,
    /// The worker's latest word, which may be ahead of the snapshot.
    pub tally: Tally,
    pub snapshot: Option<Snapshot>,
    /// While the worker's clock runs, the moment up to which `tally.seconds` counts.
    pub clock: Option<Instant>,
    pub suspect: Option<Launch>,
    pub finished: bool,
}

pub(super) struct Snapshot {
    pub tally: Tally,
    pub memory: Arc<SharedMemory>,
}

impl Accumulation {
    pub fn new(generation: u64, settings: RenderSettings) -> Self {
        let tally = Tally { film: next_serial(), ..Tally::default() };
        Self { generation, settings, tally, snapshot: None, clock: None, suspect: None, finished: false }
    }

    pub fn layout(&self) -> FilmLayout {
        FilmLayout::of(&self.settings)
    }

    pub fn new_buffer(&self) -> io::Result<Arc<SharedMemory>> {
        SharedMemory::create(self.layout().bytes()).map(Arc::new)
    }

    pub fn saved_cursor(&self) -> Cursor {
        self.snapshot.as_ref().map(|snapshot| snapshot.tally.cursor).unwrap_or_default()
    }

    /// Returns the buffer of the snapshot before, unless a file is still being written from it.
    pub fn keep(&mut self, snapshot: Snapshot) -> Option<Arc<SharedMemory>> {
        self.snapshot.replace(snapshot).map(|old| old.memory).filter(|memory| Arc::strong_count(memory) == 1)
    }

    /// Forgets the samples that went with the worker. The time that they took stays counted.
    pub fn fall_back_to_snapshot(&mut self) {
        let seconds = self.tally.seconds + self.clock.map_or(0.0, |since| since.elapsed().as_secs_f64());
        let saved = self.snapshot.as_ref().map(|snapshot| snapshot.tally).unwrap_or_default();
        self.tally = Tally { film: self.tally.film, seconds, ..saved };
        self.clock = self.clock.map(|_| Instant::now());
    }

    pub fn order(&self, revision: u64) -> FilmOrder {
        FilmOrder {
            generation: self.generation,
            revision,
            settings: self.settings.clone(),
            tally: self.tally,
            suspect: self.suspect.clone(),
            recovering: self.clock.is_some(),
        }
    }

    pub fn fraction_done(&self, limits: Limits) -> f64 {
        let of_samples = self.tally.cursor.mean_samples(self.layout().height) / f64::from(limits.samples);
        let of_time = limits.seconds.map_or(0.0, |limit| self.tally.seconds / limit);
        if self.finished { 1.0 } else { of_samples.max(of_time).min(1.0) }
    }
}
