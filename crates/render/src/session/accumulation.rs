//! The parent's side of the film: what is being rendered, and the last good snapshot of it.

use std::io;
use std::sync::Arc;
use std::time::Instant;

use candela_device::{DeviceError, FaultKind, FilmLayout, SharedMemory, retire_on_the_host};
use candela_document::Limits;
use candela_settings::RenderSettings;

use super::background::next_serial;
use super::pressing::Pressing;
use crate::process::protocol::{Band, FilmBrief, Tally};
use crate::schedule::scheduler::Cursor;
use crate::{FilmStart, HostFilm, Launch};

pub(super) struct Accumulation {
    pub generation: u64,
    pub settings: RenderSettings,
    first_sample: u32,
    /// The worker's latest word, which may be ahead of the snapshot.
    pub tally: Tally,
    pub snapshot: Option<Snapshot>,
    /// While the worker's clock runs, the moment up to which `tally.seconds` counts.
    pub clock: Option<Instant>,
    pub suspect: Option<Launch>,
    pub finished: bool,
    pub pressing: Option<Pressing>,
}

pub(super) struct Snapshot {
    pub tally: Tally,
    pub memory: Arc<SharedMemory>,
}

impl Accumulation {
    pub fn new(generation: u64, settings: RenderSettings, start: FilmStart) -> Self {
        let first_sample = start.samples.as_ref().map_or(0, |samples| samples.start);
        let mut tally = Tally { film: next_serial(), ..Tally::default() };
        tally.cursor.samples = first_sample;
        let snapshot = start.earlier.map(|earlier| {
            if start.samples.is_none_or(|samples| (samples.start..=samples.end).contains(&earlier.reach())) {
                tally.cursor = earlier.cursor;
            }
            tally.retired_pixels = earlier.retired_pixels;
            Snapshot { tally, memory: earlier.memory }
        });
        Self {
            generation,
            settings,
            first_sample,
            tally,
            snapshot,
            clock: None,
            suspect: None,
            finished: false,
            pressing: None,
        }
    }

    /// What to begin again from. An earlier film is kept only while nothing has been added to it.
    pub fn start(&self, limits: Limits) -> FilmStart {
        FilmStart {
            samples: Some(self.first_sample..limits.samples),
            earlier: self.saved().filter(|_| self.tally.paths == 0),
        }
    }

    pub fn saved(&self) -> Option<HostFilm> {
        self.snapshot.as_ref().map(|Snapshot { tally, memory }| HostFilm {
            settings: self.settings.clone(),
            cursor: tally.cursor,
            retired_pixels: tally.retired_pixels,
            memory: memory.clone(),
            press: self.pressing.as_ref().map(|pressing| pressing.press.clone()),
        })
    }

    pub fn samples(&self) -> u32 {
        self.tally.cursor.samples - self.first_sample
    }

    pub fn layout(&self) -> FilmLayout {
        FilmLayout::of(&self.settings)
    }

    pub fn new_buffer(&self) -> io::Result<Arc<SharedMemory>> {
        SharedMemory::create(self.layout().bytes()).map(Arc::new)
    }

    pub fn saved_cursor(&self) -> Cursor {
        self.snapshot
            .as_ref()
            .map(|snapshot| snapshot.tally.cursor)
            .unwrap_or(Cursor { samples: self.first_sample, ..Cursor::default() })
    }

    pub fn unsaved_seconds(&self) -> f64 {
        self.tally.seconds - self.snapshot.as_ref().map_or(0.0, |snapshot| snapshot.tally.seconds)
    }

    /// Returns the buffer of the snapshot before, unless a file is still being written from it.
    pub fn keep(&mut self, snapshot: Snapshot) -> Option<Arc<SharedMemory>> {
        self.snapshot.replace(snapshot).map(|old| old.memory).filter(|memory| Arc::strong_count(memory) == 1)
    }

    /// Puts a band of a paged film into the snapshot. Only this process writes that, so no fault can tear it.
    pub fn take_in(&mut self, band: &Band, rows: &[u8], mut tally: Tally) -> Result<&Snapshot, DeviceError> {
        let layout = self.layout();
        let no_room = |error| {
            DeviceError::new(FaultKind::OutOfMemory, format!("there is no memory for the film: {error}"))
        };
        // A checkpoint or a frame that has the snapshot must not see it change.
        let mut memory = match self.snapshot.take().map(|old| (old.tally, Arc::try_unwrap(old.memory))) {
            Some((_, Ok(memory))) => memory,
            None => SharedMemory::create(layout.bytes()).map_err(no_room)?,
            // The press reads only rows above the band.
            Some((before, Err(memory))) if self.pressing.is_some() => {
                let snapshot = self.snapshot.insert(Snapshot { tally: before, memory });
                let mut writer = SharedMemory::open(snapshot.memory.handle()).map_err(no_room)?;
                layout.put_rows(writer.bytes_mut(), &band.rows, rows);
                snapshot.tally = tally;
                return Ok(snapshot);
            }
            Some((tally, Err(shared))) => {
                let shared = &self.snapshot.insert(Snapshot { tally, memory: shared }).memory;
                let mut copy = SharedMemory::create(layout.bytes()).map_err(no_room)?;
                layout.put_rows(copy.bytes_mut(), &(0..layout.height), shared.bytes());
                copy
            }
        };
        layout.put_rows(memory.bytes_mut(), &band.rows, rows);
        let active =
            band.ends_a_round.then(|| retire_on_the_host(memory.bytes_mut(), &self.settings)).transpose();
        if let Ok(Some(active)) = active {
            tally.retired_pixels = layout.pixel_count() as u64 - active;
            self.tally.retired_pixels = tally.retired_pixels;
        }
        let snapshot = self.snapshot.insert(Snapshot { tally, memory: memory.into() });
        active.map(|_| &*snapshot)
    }

    /// Forgets the samples that went with the worker. The time that they took stays counted.
    pub fn fall_back_to_snapshot(&mut self) {
        let seconds = self.tally.seconds + self.clock.map_or(0.0, |since| since.elapsed().as_secs_f64());
        let saved = self.snapshot.as_ref().map(|snapshot| snapshot.tally).unwrap_or_default();
        self.tally = Tally { film: self.tally.film, seconds, cursor: self.saved_cursor(), ..saved };
        self.clock = self.clock.map(|_| Instant::now());
    }

    pub fn brief(&self, revision: u64, prefers_one_pass: bool) -> FilmBrief {
        FilmBrief {
            generation: self.generation,
            revision,
            settings: self.settings.clone(),
            tally: self.tally,
            suspect: self.suspect.clone(),
            recovering: self.clock.is_some(),
            prefers_one_pass,
        }
    }

    pub fn fraction_done(&self, limits: Limits) -> f64 {
        let first = f64::from(self.first_sample);
        let of_samples = (self.tally.cursor.mean_samples(self.layout().height) - first)
            / (f64::from(limits.samples) - first);
        let of_time = limits.seconds.map_or(0.0, |limit| self.tally.seconds / limit);
        if self.finished { 1.0 } else { of_samples.max(of_time).min(1.0) }
    }
}
