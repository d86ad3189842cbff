//! The worker's loop: take instructions, launch, and pass on frames and snapshots.

use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use candela_device::{
    CompiledKernels, FilmLayout, PackedBvh, PackedEnvironment, PackedScene, Result, SharedMemory, Tracer,
};
use candela_document::Limits;
use candela_settings::RenderSettings;

use super::film::{Film, MOVING_TIME};
use super::frames::Frames;
use super::link::{Input, is_film_outdated, tell, tell_busy, tell_copying};
use super::memory::check_memory;
use super::paging::{Paging, page_large_films};
use super::snapshots::Snapshots;
use crate::process::protocol::{Band, FilmBrief, Instruction, Report, Task, WorkerConfig};
use crate::schedule::scheduler::{Cursor, Demand, Pace, Scheduler};
use crate::{InjectionPlan, Launch};

/// A preview waits this long for the user's next move before the full size starts.
const PREVIEW_LINGER: Duration = Duration::from_millis(60);
/// While the user moves, a first frame at full size waits this long for the next move, and leaves the card free
/// for the window to show it.
const FIRST_FRAME_LINGER: Duration = Duration::from_millis(30);
const PROFILE_INTERVAL: Duration = Duration::from_secs(1);
/// With no progress, in which the driver may be compiling a kernel.
const PILOT_PATIENCE_SECONDS: f64 = 30.0;
const MEMORY_INTERVAL: Duration = Duration::from_millis(500);

pub(super) struct Renderer {
    tracer: Tracer,
    attended: bool,
    started: Instant,
    scheduler: Scheduler,
    frames: Frames,
    snapshots: Snapshots,
    pending: Pending,
    film: Option<Film>,
    /// When a finished preview gives way to the full size.
    preview_ends: Option<Instant>,
    linger_ends: Option<Instant>,
    /// When the kernels are to be timed next.
    next_profile: Option<Instant>,
    limits: Limits,
    paused: bool,
    injection: Option<InjectionPlan>,
    awaits_kernels: bool,
    memory_told: Instant,
}

/// What has been asked for, and is not yet on the device. A newer instruction replaces an older one.
#[derive(Default)]
struct Pending {
    scene: Option<PackedScene>,
    /// With no tree inside, the device builds one.
    bvh: Option<Option<PackedBvh>>,
    environment: Option<Option<PackedEnvironment>>,
    accumulation: Option<SharedMemory>,
    film: Option<(FilmBrief, Option<SharedMemory>)>,
    traces: Vec<([u32; 2], u32)>,
    picks: Vec<([f32; 2], u64)>,
}

impl Renderer {
    pub fn new(
        mut tracer: Tracer,
        config: &WorkerConfig,
        awaits_kernels: bool,
        started: Instant,
        inputs: Sender<Input>,
    ) -> Self {
        for _ in 0..config.caution.shrinks {
            tracer.shrink_paths_in_flight();
        }
        if config.attended {
            tracer.prefer_short_pieces();
        }
        Self {
            tracer,
            attended: config.attended,
            started,
            scheduler: Scheduler::default(),
            frames: Frames::new(config.caution),
            snapshots: Snapshots::new(inputs),
            pending: Pending::default(),
            film: None,
            preview_ends: None,
            linger_ends: None,
            next_profile: None,
            limits: Limits::default(),
            paused: false,
            injection: None,
            awaits_kernels,
            memory_told: started,
        }
    }

    pub fn run(&mut self, inputs: &Receiver<Input>) -> Result<()> {
        self.tell_memory()?;
        if !self.attended {
            page_large_films(&mut self.tracer)?;
        }
        loop {
            let awaited = if self.step()? { None } else { self.wait(inputs) };
            for input in awaited.into_iter().chain(inputs.try_iter()) {
                if matches!(input, Input::Instruction(Instruction::Quit)) {
                    return Ok(());
                }
                self.take(input)?;
            }
        }
    }

    fn wait(&self, inputs: &Receiver<Input>) -> Option<Input> {
        if let Some(end) = self.preview_ends.or(self.linger_ends) {
            return inputs.recv_timeout(end.saturating_duration_since(Instant::now())).ok();
        }
        if self.awaits_kernels || self.snapshots.is_copying() {
            tell_busy(Task::Other);
        } else {
            let finished = self.film.as_ref().filter(|film| film.has_reached(self.limits) && film.is_saved());
            tell(&Report::Idle { finished_film: finished.map(|film| film.tally.film) });
        }
        inputs.recv().ok()
    }

    fn take(&mut self, input: Input) -> Result<()> {
        input.note_arrival();
        match input {
            Input::Instruction(instruction) => self.obey(instruction),
            // Its tree and an instruction to render it follow. An earlier instruction must not start it without them.
            Input::Scene(scene) => (self.pending.scene, self.pending.film) = (Some(scene), None),
            Input::Bvh(bvh) => self.pending.bvh = Some(Some(bvh)),
            Input::Environment(environment) => self.pending.environment = Some(environment),
            Input::Accumulation(memory) => self.pending.accumulation = Some(memory),
            Input::PagedFilm(memory, tally) => {
                if let Some(film) = &mut self.film {
                    film.hear_of_paged_film(memory, tally)
                }
            }
            Input::SnapshotBuffer(memory) => self.snapshots.lend(memory),
            Input::Kernels(compiled) => self.load_kernels(compiled),
            Input::Copied(copied) => {
                let copied = copied?;
                self.snapshots.copied(&copied);
                if let Some(film) = self.film.as_mut().filter(|film| film.tally.film == copied.tally.film) {
                    film.saved = copied.tally.cursor;
                }
            }
        }
        Ok(())
    }

    fn obey(&mut self, instruction: Instruction) {
        match instruction {
            Instruction::Clear => (self.film, self.pending.film, self.preview_ends) = (None, None, None),
            Instruction::BuildBvh => self.pending.bvh = Some(None),
            Instruction::Render(brief) => {
                self.pending.film = Some((*brief, self.pending.accumulation.take()))
            }
            Instruction::Limits(limits) => self.limits = limits,
            Instruction::Paused(paused) => self.paused = paused,
            Instruction::Develop(development) => self.frames.set_development(development),
            Instruction::Profile(is_on) => self.next_profile = is_on.then(Instant::now),
            Instruction::Pick { place, ticket } => self.pending.picks.push((place, ticket)),
            Instruction::Output { target, held_slots } => self.frames.open(&self.tracer, &target, held_slots),
            Instruction::ReleaseSlot { target, slot } => self.frames.release(target, slot),
            Instruction::Snapshot => self.snapshots.request(),
            Instruction::TracePixel { pixel, sample } => self.pending.traces.push((pixel, sample)),
            Instruction::Inject(plan) => self.injection = Some(plan),
            Instruction::LogLevel(level) => log::set_max_level(level),
            Instruction::Print(_) => unreachable!("only for a developer"),
            Instruction::Map(_) | Instruction::Quit => unreachable!("handled on the way here"),
        }
    }

    fn load_kernels(&mut self, compiled: Result<CompiledKernels>) {
        tell_busy(Task::Other);
        let result = compiled.and_then(|kernels| {
            Ok(format!("{}{}", kernels.log, self.tracer.device().use_kernels(&kernels)?))
        });
        tell(&Report::Kernels {
            loaded: result.is_ok(),
            log: result.unwrap_or_else(|error| error.to_string()),
        });
        self.awaits_kernels = false;
    }

    /// Does the next piece of work. False if there is none until more input comes.
    fn step(&mut self) -> Result<bool> {
        if self.awaits_kernels {
            return Ok(false);
        }
        self.start_next_film()?;
        self.linger_ends.take_if(|end| *end <= Instant::now());
        let Some(mut film) = self.film.take() else {
            self.snapshots.take_if_due(&mut self.tracer, None)?;
            return Ok(false);
        };
        if self.pending.scene.is_none() {
            if film.age() > MOVING_TIME && self.tracer.wants_a_new_bvh() {
                self.pending.bvh.get_or_insert(None);
            }
            self.update_bvh()?;
        }
        for (place, ticket) in std::mem::take(&mut self.pending.picks) {
            tell_busy(Task::Other);
            tell(&Report::Picked { ticket, picked: self.tracer.pick(place)? });
        }
        if !film.is_preview {
            self.trace_pixels();
        }
        let goes_on = self.wants_samples(&film);
        let launches = goes_on && !film.waits_for_the_parent() && self.linger_ends.is_none();
        let is_profiled = !film.is_preview && self.next_profile.is_some_and(|due| due <= Instant::now());
        if is_profiled {
            self.next_profile =
                Some(Instant::now() + if self.attended { PROFILE_INTERVAL } else { Duration::ZERO });
            self.tracer.device().start_timing();
            self.frames.hurry();
        }
        if launches {
            // The kept samples need not wait until guiding has been trained again.
            if film.brief.recovering && !self.frames.has_written() {
                self.frames.write_if_due(&mut self.tracer, &film)?;
            }
            let owed_first_frame = film.owes_first_frame();
            self.launch(&mut film)?;
            if owed_first_frame && !film.owes_first_frame() && film.follows_a_move && !film.is_preview {
                self.linger_ends = Some(Instant::now() + FIRST_FRAME_LINGER);
            }
        } else if !goes_on {
            film.stop_clock();
        }
        self.frames.write_if_due(&mut self.tracer, &film)?;
        if is_profiled {
            tell(&Report::KernelTimes(self.tracer.device().take_times()));
        }
        self.snapshots.take_if_due(&mut self.tracer, Some(&film))?;
        if film.is_preview && film.has_reached(self.limits) {
            self.preview_ends.get_or_insert(Instant::now() + PREVIEW_LINGER);
        }
        self.film = Some(film);
        Ok(launches || self.pending.bvh.is_some() && self.pending.scene.is_none())
    }

    fn wants_samples(&self, film: &Film) -> bool {
        // Even when paused the picture follows the camera, and even when finished a fault can be asked for.
        let has_no_picture = self.attended && film.tally.cursor.samples == 0;
        let is_asked_to_fault =
            self.injection.is_some_and(|plan| plan.at_sample == 0 && plan.count == Some(1));
        let is_unfinished = !film.has_reached(self.limits) || is_asked_to_fault && !film.is_preview;
        has_no_picture || is_unfinished && !self.paused
    }

    fn start_next_film(&mut self) -> Result<()> {
        let can_restart = !self.film.as_ref().is_some_and(Film::owes_first_frame);
        if let Some((brief, accumulation)) = self.pending.film.take_if(|_| can_restart) {
            tell_copying(FilmLayout::of(&brief.settings).bytes());
            let began = Instant::now();
            let uploaded = self.upload(&brief.settings)?;
            let is_watched = self.frames.has_output() && accumulation.is_none() && !brief.recovering;
            let fill = self.tracer.paths_in_flight();
            let scale = if is_watched { self.scheduler.preview_scale(brief.settings.size, fill) } else { 1 };
            let follows_a_move = self.film.as_ref().is_some_and(|last| last.age() < MOVING_TIME);
            let mut film = self.start_film(brief, scale)?;
            (film.is_quick, film.follows_a_move) = (is_watched, follows_a_move);
            if let Some(band_rows) = self.tracer.band_rows() {
                film.paging = Some(Paging::new(band_rows, accumulation, film.tally.cursor));
            } else if let Some(accumulation) = accumulation {
                self.tracer.restore(&accumulation.bytes()[..film.bytes])?;
            }
            if !self.attended && film.paging.is_none() && !film.brief.recovering {
                self.snapshots.prepare_buffer();
            }
            if uploaded {
                self.tell_memory()?;
            }
            log::trace!("starting a film took {:.2?}", began.elapsed());
            self.film = Some(film);
        } else if self.preview_ends.is_some_and(|end| end <= Instant::now())
            && let Some(preview) = self.film.take()
        {
            self.film = Some(self.start_film(preview.brief, 1)?);
        }
        Ok(())
    }

    fn start_film(&mut self, brief: FilmBrief, scale: u32) -> Result<Film> {
        let size = brief.settings.size.map(|side| side.div_ceil(scale));
        let settings = RenderSettings {
            size,
            region: brief.settings.region.filter(|_| scale == 1),
            ..brief.settings.clone()
        };
        match scale {
            1 => self.tracer.start(&settings)?,
            _ => self.tracer.start_preview(&brief.settings, scale)?,
        }
        (self.preview_ends, self.linger_ends) = (None, None);
        self.frames.hurry();
        self.snapshots.film_started(brief.recovering);
        let mut film = Film::new(brief, &settings);
        if film.brief.recovering {
            film.run_clock_from(self.started);
        }
        Ok(film)
    }

    /// True if there was anything to upload.
    fn upload(&mut self, settings: &RenderSettings) -> Result<bool> {
        let (scene, environment) = (self.pending.scene.take(), self.pending.environment.take());
        if let Some(scene) = &scene {
            let is_new = !self.tracer.has_version_of(scene);
            if is_new {
                let environment = environment.as_ref().and_then(Option::as_ref);
                check_memory(&self.tracer, scene, environment, settings)?;
                self.scheduler = Scheduler::default();
            }
            self.tracer.set_scene(scene)?;
            if is_new {
                self.tracer.compile_ahead(settings, matches!(self.pending.bvh, Some(None)), self.attended)?;
            }
        }
        self.update_bvh()?;
        if let Some(environment) = &environment {
            self.tracer.set_environment(environment.as_ref())?;
        }
        Ok(scene.is_some() || environment.is_some())
    }

    fn update_bvh(&mut self) -> Result<()> {
        if let Some(Some(bvh)) = &self.pending.bvh
            && self.attended
            && !self.tracer.preload_bvh(bvh)?
        {
            return Ok(());
        }
        let Some(bvh) = self.pending.bvh.take() else { return Ok(()) };
        tell_busy(if bvh.is_some() { Task::Other } else { Task::BuildBvh });
        match bvh {
            Some(bvh) => self.tracer.set_bvh(&bvh)?,
            None => tell(&Report::BvhBuilt(self.tracer.build_bvh()?)),
        }
        tell_busy(Task::Other);
        Ok(())
    }

    fn trace_pixels(&mut self) {
        for (pixel, sample) in std::mem::take(&mut self.pending.traces) {
            tell_busy(Task::Other);
            tell(&Report::PixelTraced(self.tracer.trace_pixel(pixel, sample).map_err(|e| e.to_string())));
        }
    }

    fn launch(&mut self, film: &mut Film) -> Result<()> {
        let cursor = film.tally.cursor;
        let plan = self.injection.filter(|_| !film.is_preview);
        let fault_sample = plan.map(|plan| plan.at_sample.min(self.limits.samples.saturating_sub(1)));
        let firing = plan.filter(|_| cursor.is_level() && fault_sample <= Some(cursor.samples));
        let fault_stop = fault_sample.map_or(u32::MAX, |sample| sample.max(cursor.samples + 1));
        let mut stop_sample = film.stop_sample(self.limits).min(fault_stop);
        if cursor.is_level() {
            let Some(end) = self.prepare_pass(film, stop_sample)? else { return Ok(()) };
            stop_sample = stop_sample.min(end);
        }
        if is_film_outdated() && !film.owes_first_frame() {
            return Ok(());
        }
        let launch = self.scheduler.next(Demand {
            size: film.size,
            cursor,
            pace: self.pace(film),
            fill: self.tracer.paths_in_flight(),
            stop_sample,
            seconds_left: self.limits.seconds.map(|limit| limit - film.tally.seconds),
        });
        let launch = film.fitting(film.brief.suspect.iter().fold(launch, Launch::within_a_part_of));
        if let Some(plan) = firing {
            self.tracer.inject(plan.next_kind());
            self.injection = plan.after_firing();
        }
        let task = Task::Launch { launch: launch.clone(), injected: firing.map(InjectionPlan::next_kind) };
        tell(&Report::Busy {
            task,
            patience_seconds: self.scheduler.patience_seconds(
                &launch,
                film.size[0],
                self.tracer.paths_in_flight(),
            ),
        });

        let launched = Instant::now();
        film.run_clock_from(launched);
        let Launch { samples, rows } = launch.clone();
        let may_be_called_off = self.attended && !film.owes_first_frame();
        let report = match &film.paging {
            Some(paging) => Some(self.tracer.launch_paged(samples, rows, paging.source())?),
            None => {
                self.tracer.launch_unless(samples, rows, may_be_called_off.then_some(&is_film_outdated))?
            }
        };
        let Some(report) = report else { return Ok(()) };
        let took = launched.elapsed();
        log::trace!("samples {:?} of rows {:?} took {took:.2?}", launch.samples, launch.rows);
        self.scheduler.record(&launch, film.size, took.as_secs_f64());
        film.tally.cursor = Cursor::after(&launch, film.size[1]);
        film.count(&report);
        if film.paging.is_some() {
            film.band = Some(Band { rows: launch.rows, ends_a_round: film.is_time_to_retire() });
        } else if film.is_time_to_retire() {
            film.tally.retired_pixels = film.pixels() - self.tracer.retire_clean_pixels()?;
        }
        film.read_clock();

        self.frames.film_changed();
        if !report.exceptions.is_empty() {
            tell(&Report::Exceptions(report.exceptions));
        }
        if !film.is_preview {
            tell(&Report::Progress(film.tally));
        }
        if self.memory_told.elapsed() > MEMORY_INTERVAL {
            self.tell_memory()?;
        }
        Ok(())
    }

    /// Pilots and training count as rendering, but must not mislead the scheduler. None while more of them is to come.
    fn prepare_pass(&mut self, film: &mut Film, stop_sample: u32) -> Result<Option<u32>> {
        let first = film.tally.cursor.samples;
        // A first frame waits for nothing that only later samples need.
        let end = if self.attended { first + 1 } else { stop_sample };
        tell(&Report::Busy { task: Task::Other, patience_seconds: PILOT_PATIENCE_SECONDS });
        self.tracer.compile_for(end)?;
        let began = Instant::now();
        film.run_clock_from(began);
        let prepared = self.tracer.prepare_pass(first..end)?;
        log::trace!("preparing sample {first} took {:.2?}", began.elapsed());
        film.read_clock();
        Ok(prepared)
    }

    fn pace(&self, film: &Film) -> Pace {
        match self.attended {
            false if film.brief.prefers_one_pass => Pace::PAGED_IN_ONE_PASS,
            false if film.paging.is_some() => Pace::PAGED,
            false => Pace::UNATTENDED,
            true if film.age() < MOVING_TIME => Pace::MOVING,
            true => Pace::WATCHED,
        }
    }

    fn tell_memory(&mut self) -> Result<()> {
        tell(&Report::Memory(self.tracer.device().memory()?));
        self.memory_told = Instant::now();
        Ok(())
    }
}
