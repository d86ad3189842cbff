//! Trains path guiding in stages, at fixed sample numbers and with paths of its own. So any worker can bring it to the state
//! that a sample needs, and nothing of it is saved.

use std::ops::Range;

use bytemuck::Zeroable;
use candela_shaders::abi::{
    Buffer, Camera, GUIDING_BINS, GUIDING_CELLS, GUIDING_SPLITS, Guiding, GuidingCell, GuidingNote,
    GuidingSplit, Job, NOTES_PER_PATH, Samples,
};
use glam::{Vec2, Vec4};

use super::Tracer;
use super::launch::batches;
use super::survey::{pilot_of, pixels_of};
use crate::{Device, DeviceBuffer, Kernel, Result};

pub const TALLY_NOTES: Kernel = Kernel::new("guiding", "tally_notes");
pub const GROW_TREES: Kernel = Kernel::new("guiding", "grow_trees");

/// Earlier samples wait for no training. Each later stage comes at four times the sample number.
pub const FIRST_GUIDED_SAMPLE: u32 = 4;
/// For each path of the samples before it.
const PATHS_OF_A_STAGE: f64 = 0.125;
/// The stage that gets this many is the last.
const MOST_PATHS_IN_A_STAGE: f64 = 16e6;
const TRAINING_PIXELS: u32 = 4096;
const MOST_TRAINING_PATHS_IN_FLIGHT: u64 = 2 << 20;

/// About 470 MB, of which the CPU touches only what it uses.
pub struct GuidingRoom {
    cells: DeviceBuffer<GuidingCell>,
    splits: DeviceBuffer<GuidingSplit>,
    bin_chances: DeviceBuffer<f32>,
    tallies: DeviceBuffer<u64>,
    visits: DeviceBuffer<u32>,
    notes: DeviceBuffer<GuidingNote>,
    radiance: DeviceBuffer<Vec4>,
}

impl GuidingRoom {
    pub fn allocate(device: &Device, paths_in_flight: u64) -> Result<Self> {
        let (cells, paths) =
            (GUIDING_CELLS as usize, paths_in_flight.min(MOST_TRAINING_PATHS_IN_FLIGHT) as usize);
        Ok(Self {
            cells: device.allocate_unwritten("guiding_cells", cells)?,
            splits: device.allocate_unwritten("guiding_splits", cells * GUIDING_SPLITS as usize)?,
            bin_chances: device.allocate_unwritten("guiding_chances", cells * GUIDING_BINS as usize)?,
            tallies: device.allocate_unwritten("guiding_tallies", cells * GUIDING_BINS as usize)?,
            visits: device.allocate_unwritten("guiding_visits", cells)?,
            notes: device.allocate_unwritten("guiding_notes", paths * NOTES_PER_PATH as usize)?,
            radiance: device.allocate_unwritten("training_radiance", paths)?,
        })
    }

    pub fn view(&self, camera: &Camera, image_size: Vec2, brightness: f64) -> Guiding {
        Guiding {
            cells: self.cells.view(),
            splits: self.splits.view(),
            bin_chances: self.bin_chances.view(),
            tallies: self.tallies.view(),
            visits: self.visits.view(),
            notes: Buffer::EMPTY,
            brightness: brightness as f32,
            view_height: image_size.y * camera.pixel_size,
        }
    }
}

struct Stage {
    /// Of the film: those that it guides.
    samples: Range<u32>,
    /// Of the pilot: those that train it.
    training: Range<u32>,
}

/// How far one film's training has come.
pub struct Course {
    stages: Vec<Stage>,
    /// The room has had the pilot's samples up to this one.
    trained: u32,
}

impl Course {
    pub fn of(image_size: Vec2) -> Self {
        let (mut stages, mut first, mut trained) = (Vec::new(), FIRST_GUIDED_SAMPLE, 0);
        while first < u32::MAX {
            let paths =
                (pixels_of(image_size) * f64::from(first) * PATHS_OF_A_STAGE).min(MOST_PATHS_IN_A_STAGE);
            let end = if paths < MOST_PATHS_IN_A_STAGE { first.saturating_mul(4) } else { u32::MAX };
            let training = trained..trained + (paths as u32).div_ceil(TRAINING_PIXELS).next_power_of_two();
            stages.push(Stage { samples: first..end, training: training.clone() });
            (first, trained) = (end, training.end);
        }
        Self { stages, trained: 0 }
    }

    fn stage_of(&self, sample: u32) -> Option<&Stage> {
        self.stages.iter().find(|stage| stage.samples.contains(&sample))
    }

    /// The film's samples that are guided as this one is. None for the first few.
    pub fn samples_like(&self, sample: u32) -> Option<Range<u32>> {
        self.stage_of(sample).map(|stage| stage.samples.clone())
    }

    pub fn has_reached(&self, sample: u32) -> bool {
        self.stage_of(sample).is_none_or(|stage| stage.training.end == self.trained)
    }
}

impl Tracer {
    /// Traces one piece of the paths that the film's `sample` still needs. The job has the room's `view`.
    pub(super) fn train(
        &self,
        room: &GuidingRoom,
        job: &Job,
        course: &mut Course,
        sample: u32,
    ) -> Result<()> {
        // What has been learned cannot be taken back.
        if course.stage_of(sample).is_some_and(|stage| stage.training.end < course.trained) {
            course.trained = 0;
        }
        let mut ends = course.stages.iter().map(|stage| stage.training.end);
        let Some(stage_end) = ends.find(|&end| end > course.trained) else { return Ok(()) };
        if course.trained == 0 {
            room.cells.zero().and(room.tallies.zero()).and(room.visits.zero())?;
        }
        // A survey must not judge by the very paths that taught.
        let mut job = Job { seed: 1, ..pilot_of(job, self.image_size()?, TRAINING_PIXELS) };
        job.samples = Samples { radiance: room.radiance.view(), ..Samples::zeroed() };
        job.guiding.notes = room.notes.view();
        let capacity = self.batch_capacity().min(room.radiance.len() as u64);
        let paths = self.paths_in_a_piece().min(room.radiance.len() as u64) as u32;
        let end = stage_end.min(course.trained + (paths / TRAINING_PIXELS).max(1));
        for batch in batches(course.trained..end, 0..job.film.width * job.film.height, capacity) {
            let notes = (batch.pixel_count << batch.sample_shift) * NOTES_PER_PATH;
            room.notes.zero_part(0..notes as usize)?;
            self.follow_batch(&Job { batch, ..job })?;
            self.device.launch(TALLY_NOTES, notes, &job)?;
        }
        course.trained = end;
        if end == stage_end {
            self.device.launch(GROW_TREES, GUIDING_CELLS, &job)?;
        }
        // What is left in the queue would count against the next piece, or the next frame.
        self.device.finish()
    }
}
