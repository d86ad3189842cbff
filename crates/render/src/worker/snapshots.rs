//! Copies the film to the parent while launches go on.
//!
//! The parent keeps the last good snapshot and lends one other buffer, so a fault in mid-copy spoils nothing.

use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use candela_device::{DeviceId, Result, SharedMemory, Tracer};
use rayon::prelude::*;

use super::film::Film;
use super::link::{Input, tell, tell_copying};
use crate::Cost;
use crate::process::protocol::{Report, Tally};

const SHORTEST_INTERVAL: Duration = Duration::from_secs(1);
/// After a fault the interval starts here and doubles, so that progress is kept between frequent faults.
const INTERVAL_AFTER_FAULT: Duration = Duration::from_millis(20);
/// Keeps snapshots to 1% of the time.
const INTERVAL_PER_COST: u32 = 100;
/// Until a copy has been timed.
const GUESSED_BYTES_PER_SECOND: f64 = 1e9;
/// Turns the periodic snapshots off, so that a benchmark can tell what they cost.
const NO_SNAPSHOTS_VARIABLE: &str = "CANDELA_NO_SNAPSHOTS";
const PAGE_BYTES: usize = 4096;

pub(super) struct Copied {
    pub tally: Tally,
    cost: Duration,
}

pub(super) struct Snapshots {
    inputs: Sender<Input>,
    spare: Option<SharedMemory>,
    /// While a copy is under way: how many of the parent's requests it will answer.
    copying: Option<u32>,
    requests: u32,
    last_taken: Instant,
    cost: Option<Cost>,
    longest_interval: Duration,
}

impl Snapshots {
    pub fn new(inputs: Sender<Input>) -> Self {
        Self {
            inputs,
            spare: None,
            copying: None,
            requests: 0,
            last_taken: Instant::now(),
            cost: None,
            longest_interval: Duration::MAX,
        }
    }

    pub fn lend(&mut self, buffer: SharedMemory) {
        self.spare = Some(buffer);
    }

    /// Takes the page faults of the first copy now, when no clock runs.
    pub fn prepare_buffer(&mut self) {
        if let Some(buffer) = &mut self.spare {
            buffer.bytes_mut().par_chunks_mut(4096 * PAGE_BYTES).for_each(touch_pages);
        }
    }

    pub fn film_started(&mut self, after_fault: bool) {
        self.last_taken = Instant::now();
        self.longest_interval = if after_fault { INTERVAL_AFTER_FAULT } else { Duration::MAX };
    }

    pub fn request(&mut self) {
        self.requests += 1;
    }

    pub fn is_copying(&self) -> bool {
        self.copying.is_some()
    }

    pub fn copied(&mut self, copied: &Copied) {
        self.cost.iter_mut().for_each(|cost| cost.record(copied.cost));
        answer(self.copying.take().unwrap_or(0));
    }

    pub fn take_if_due(&mut self, tracer: &mut Tracer, film: Option<&Film>) -> Result<()> {
        let Some(film) = film.filter(|film| !film.is_saved()) else {
            answer(std::mem::take(&mut self.requests));
            return Ok(());
        };
        let device = tracer.device().info().id;
        let is_due = self.requests > 0
            || !film.is_running()
            || film.must_be_saved()
            || self.last_taken.elapsed() > self.interval(device, film.bytes);
        let is_due = is_due && !self.is_copying();
        let Some(mut buffer) = self.spare.take_if(|spare| is_due && spare.bytes().len() >= film.bytes) else {
            return Ok(());
        };
        self.cost.get_or_insert(guessed_cost(device, film.bytes));
        self.last_taken = Instant::now();
        self.longest_interval = self.longest_interval.saturating_mul(2);
        self.copying = Some(std::mem::take(&mut self.requests));
        tell_copying(film.bytes);
        let snapshot = tracer.snapshot()?;
        let (held_up, tally, bytes, inputs) =
            (self.last_taken.elapsed(), film.tally, snapshot.bytes, self.inputs.clone());
        let (is_live, band) = (snapshot.is_live, film.band.clone());
        let copy = move || {
            let started = Instant::now();
            // A page fault inside the driver's copy would hold a lock that launches need.
            touch_pages(&mut buffer.bytes_mut()[..bytes]);
            let result = snapshot.copy_to(&mut buffer.bytes_mut()[..bytes]);
            drop(snapshot);
            if result.is_ok() {
                tell(&Report::Snapshot { tally, buffer: buffer.handle(), band });
            }
            // An error goes by way of the launching thread, which can name the guilty kernel if there is one.
            let took = started.elapsed();
            let cost = held_up + if is_live { took } else { cost_beside_launches(device, took) };
            inputs.send(Input::Copied(result.map(|()| Copied { tally, cost }))).ok();
        };
        if is_live {
            copy();
        } else {
            std::thread::spawn(copy);
        }
        Ok(())
    }

    fn interval(&self, device: DeviceId, film_bytes: usize) -> Duration {
        if std::env::var_os(NO_SNAPSHOTS_VARIABLE).is_some() {
            return Duration::MAX;
        }
        let cost = self.cost.unwrap_or(guessed_cost(device, film_bytes)).usual();
        (cost * INTERVAL_PER_COST).max(SHORTEST_INTERVAL).min(self.longest_interval)
    }
}

/// A card has an engine for copies. On the CPU, a copy takes a core from the render.
fn cost_beside_launches(device: DeviceId, copy: Duration) -> Duration {
    if device == DeviceId::Cpu { copy } else { copy / 5 }
}

fn guessed_cost(device: DeviceId, film_bytes: usize) -> Cost {
    let copy = Duration::from_secs_f64(film_bytes as f64 / GUESSED_BYTES_PER_SECOND);
    Cost::guessed(cost_beside_launches(device, copy))
}

fn answer(requests: u32) {
    (0..requests).for_each(|_| tell(&Report::SnapshotIsCurrent));
}

fn touch_pages(bytes: &mut [u8]) {
    bytes.iter_mut().step_by(PAGE_BYTES).for_each(|byte| *byte = 0);
    std::hint::black_box(bytes);
}
