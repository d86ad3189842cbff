//! Writes frames into the window's output buffer.

use std::time::{Duration, Instant};

use candela_device::{
    CONVERGED_SAMPLES, Care, DenoiseMethod, Errand, FrameWriter, NoiseFilter, OutputTarget, Result, Tracer,
};
use candela_settings::{Denoiser, Development};

use super::denoising::Denoising;
use super::film::{Film, MOVING_TIME};
use super::link::{is_film_outdated, tell};
use crate::process::protocol::{Caution, Report, Task};
use crate::{Cost, Frame};

const SHORTEST_INTERVAL: Duration = Duration::from_millis(16);
const LONGEST_INTERVAL: Duration = Duration::from_millis(250);
/// A picture changes ever more slowly, so a film waits this part of its age between frames.
const INTERVAL_PER_AGE: f64 = 0.05;
/// These keep frames to under a tenth of a card's time, and to a fifth of the CPU's, where they take far longer.
const INTERVAL_PER_COST_ON_A_CARD: u32 = 10;
const INTERVAL_PER_COST_ON_THE_CPU: u32 = 4;
/// With no progress. The driver compiles the denoiser during the first frame that needs it.
const PATIENCE_SECONDS: f64 = 30.0;

pub(super) struct Frames {
    output: Option<Output>,
    denoising: Denoising,
    /// For a running film on a card that has no network of its own.
    stand_in: NoiseFilter,
    /// Of rows, in which the built-in filter works.
    bands: u32,
    /// Of the last frame; none before the first.
    care: Option<Care>,
    development: Development,
    cost: Cost,
    /// The film has changed since the last frame.
    stale: bool,
    /// None when the next frame should not wait.
    last_written: Option<Instant>,
}

struct Output {
    target: u64,
    writer: FrameWriter,
    held_slots: Vec<usize>,
}

impl Frames {
    pub fn new(caution: Caution) -> Self {
        Self {
            output: None,
            denoising: Denoising::without(caution.failed_denoisers),
            stand_in: NoiseFilter::builtin(),
            bands: 1 << caution.frame_shrinks,
            care: None,
            development: Development::default(),
            cost: Cost::default(),
            stale: false,
            last_written: None,
        }
    }

    pub fn open(&mut self, tracer: &Tracer, target: &OutputTarget, held_slots: Vec<usize>) {
        // The window frees the old target as soon as it hears of the new one.
        self.output = None;
        let opened = FrameWriter::open(tracer.device(), target)
            .map(|writer| self.output = Some(Output { target: target.id, writer, held_slots }));
        tell(&Report::Output { target: target.id, opened: opened.map_err(|error| error.to_string()) });
        self.hurry();
    }

    pub fn has_output(&self) -> bool {
        self.output.is_some()
    }

    pub fn has_written(&self) -> bool {
        self.care.is_some()
    }

    pub fn release(&mut self, target: u64, slot: usize) {
        if let Some(output) = self.output.as_mut().filter(|output| output.target == target) {
            output.held_slots.retain(|&held| held != slot);
        }
    }

    pub fn set_development(&mut self, development: Development) {
        self.development = development;
        self.hurry();
    }

    pub fn film_changed(&mut self) {
        self.stale = true;
    }

    pub fn hurry(&mut self) {
        (self.stale, self.last_written) = (true, None);
    }

    pub fn write_if_due(&mut self, tracer: &mut Tracer, film: &Film) -> Result<()> {
        let (samples, is_on_a_card) = (film.tally.cursor.samples, tracer.device().cuda().is_some());
        let method = self.denoising.method();
        let is_quick = is_on_a_card && method != Some(DenoiseMethod::OidnOnCpu);
        let has_time = !film.is_running() || is_quick && self.care.is_some() && film.age() > MOVING_TIME;
        let care = if has_time && !film.is_preview { Care::Final } else { Care::Draft };
        self.stale |= care == Care::Final && self.care == Some(Care::Draft);
        let per_cost = if is_on_a_card { INTERVAL_PER_COST_ON_A_CARD } else { INTERVAL_PER_COST_ON_THE_CPU };
        let interval = film.age().mul_f64(INTERVAL_PER_AGE).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL);
        let interval = interval.max(self.cost.usual() * per_cost);
        let too_soon = film.is_running() && self.last_written.is_some_and(|last| last.elapsed() < interval);
        // A user who keeps moving must still see something.
        let is_owed = film.is_preview || film.is_quick && self.last_written.is_none() && care == Care::Draft;
        let errand = Errand { care, bands: self.bands, is_called_off: &|| !is_owed && is_film_outdated() };
        let is_due = self.stale && samples > 0 && !too_soon && !(errand.is_called_off)();
        let Some(output) = self.output.as_ref().filter(|_| is_due) else { return Ok(()) };
        let free_slot = (0..output.writer.slot_count()).find(|slot| !output.held_slots.contains(slot));
        let Some(slot) = free_slot.filter(|_| output.writer.fits(film.size)) else { return Ok(()) };

        let started = Instant::now();
        tell(&Report::Busy { task: Task::Develop, patience_seconds: PATIENCE_SECONDS });
        tracer.set_development(&self.development);
        let Some(development) = self.denoise(tracer, film, errand)? else { return Ok(()) };
        let size = tracer.frame_size(&development)?;
        let Some(output) = self.output.as_mut().filter(|output| output.writer.fits(size)) else {
            return Ok(());
        };
        output.writer.write(tracer, &development, slot)?;
        let took = started.elapsed();
        log::trace!("a frame of {:?} pixels took {took:.2?}", film.size);
        // Opening a network, or setting it up for another care, takes far longer than the next frame will.
        if !film.is_preview && (method, self.care) == (self.denoising.method(), Some(care)) {
            self.cost.record(took);
        }
        output.held_slots.push(slot);
        (self.stale, self.last_written, self.care) = (false, Some(Instant::now()), Some(care));
        let (generation, revision) = (film.brief.generation, film.brief.revision);
        tell(&Report::Frame(Frame { target: output.target, slot, size, generation, revision, samples }));
        Ok(())
    }

    /// Returns how to develop the frame, or none if the film has ended meanwhile.
    fn denoise(&mut self, tracer: &mut Tracer, film: &Film, errand: Errand) -> Result<Option<Development>> {
        let (wanted, device, care) = (self.development.denoiser, tracer.device().clone(), errand.care);
        let has_converged = film.tally.cursor.samples >= CONVERGED_SAMPLES && !film.is_adaptive();
        let (mut development, is_on_a_card) = (self.development, device.cuda().is_some());
        let is_done = match wanted {
            Denoiser::Off => true,
            // A card takes far longer to open a network than to render a frame, so a worker's first does not wait.
            _ if self.care.is_none() && care == Care::Draft && is_on_a_card => {
                tracer.denoise(&mut NoiseFilter::builtin(), errand)?
            }
            _ => self.denoising.with_the_best(&device, wanted, film.pixels(), |filter| {
                if has_converged && filter.method() == DenoiseMethod::Builtin {
                    development.denoiser = Denoiser::Off;
                    return Ok(true);
                }
                // A card would stand idle for seconds while the CPU denoises.
                if is_on_a_card && filter.method() == DenoiseMethod::OidnOnCpu && care == Care::Draft {
                    return tracer.denoise(&mut self.stand_in, errand);
                }
                tracer.denoise(filter, errand)
            })?,
        };
        Ok(is_done.then_some(development))
    }
}
