//! The session's thread: its state, its loop, and the user's commands.

use std::sync::mpsc::{Receiver, Sender};
use std::time::Instant;

use candela_device::{AcceleratorChoice, DeviceId};
use candela_document::Limits;
use candela_settings::RenderSettings;

use super::accumulation::Accumulation;
use super::allowance::Allowance;
use super::builders::Circumstances;
use super::crew::Crew;
use super::recovery::Recovery;
use super::saving::{Print, Savers};
use super::screen::Screen;
use super::stage::{Change, Stage};
use super::standing::{Pause, Standing};
use super::supervision::{Deferred, Worker};
use super::{Command, Event, Input, Outlet};
use crate::faults::report;
use crate::process::protocol::Instruction;
use crate::process::watchdog::TICK as WATCHDOG_TICK;
use crate::{FilmStart, InjectionPlan, SessionOptions};

/// Each part keeps its own state. The coordinator passes news from one to the others.
pub(super) struct Coordinator {
    pub options: SessionOptions,
    pub standing: Standing,
    pub stage: Stage,
    pub film: Option<Accumulation>,
    pub allowance: Allowance,
    /// None once a fault has stopped the session.
    pub worker: Option<Worker>,
    pub crew: Crew,
    pub recovery: Recovery,
    pub screen: Screen,
    pub savers: Savers,
    /// Go out after the status that they belong to.
    pub events: Vec<Event>,
}

impl Coordinator {
    pub fn new(options: SessionOptions, inputs: Sender<Input>) -> Self {
        Self {
            standing: Standing::default(),
            stage: Stage::new(inputs.clone(), options.attended || options.editable),
            film: None,
            allowance: Allowance::default(),
            worker: None,
            crew: Crew::new(&options, inputs.clone()),
            recovery: Recovery::default(),
            screen: Screen::default(),
            savers: Savers::new(inputs, options.attended),
            events: Vec::new(),
            options,
        }
    }

    pub fn run(mut self, queue: &Receiver<Input>, outlet: &Outlet) {
        self.standing.set_profiling(self.options.profile);
        self.replace_worker();
        loop {
            self.publish(outlet);
            let waiting_since = Instant::now();
            let is_watching = self.worker.as_ref().is_some_and(Worker::is_busy);
            let input = if is_watching { queue.recv_timeout(WATCHDOG_TICK).ok() } else { queue.recv().ok() };
            self.check_for_hang(waiting_since.elapsed());
            match input {
                Some(Input::End) => break,
                Some(input) => self.take(input),
                None => {}
            }
            self.advance_stage();
            self.brief_worker();
        }
        self.finish(queue);
    }

    fn finish(mut self, queue: &Receiver<Input>) {
        // An image that the user has asked for is worth the wait for one launch.
        while self.worker.as_ref().is_some_and(|worker| !worker.owed.after_snapshot.is_empty()) {
            match queue.recv_timeout(WATCHDOG_TICK) {
                Ok(input) => self.take(input),
                Err(_) => self.check_for_hang(WATCHDOG_TICK),
            }
            self.brief_worker();
        }
        if let Some(mut worker) = self.worker.take() {
            if self.film.as_ref().is_some_and(|film| film.finished) {
                worker.process.ask_to_quit();
            }
            self.crew.reaper.end(worker.process);
        }
        self.savers.wait();
    }

    fn take(&mut self, input: Input) {
        match input {
            Input::Command(command) => self.obey(*command),
            Input::Render { generation, settings, start } => self.render(generation, settings, *start),
            Input::Worker { serial, report } => self.hear(serial, report),
            Input::Loaded { task, result } => self.stage.accept(task, result),
            Input::Done(event) => self.events.push(event),
            Input::End => {}
        }
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::OpenScene(request) => self.stage.open_scene(request),
            Command::SetLighting(lighting) => self.stage.set_lighting(lighting),
            Command::CancelLoading => self.events.extend(self.stage.cancel().then_some(Event::LoadCancelled)),
            Command::Edit { scene, revision, edits } => self.stage.edit(scene, revision, edits),
            Command::SetDevelopment(development) => self.set(|it| it.set_development(development)),
            Command::SetProfiling(profiling) => self.set(|it| it.set_profiling(profiling)),
            Command::Pick { place, ticket } => self.instruct(Instruction::Pick { place, ticket }),
            Command::SetLimits(limits) => self.set(|it| it.set_limits(limits)),
            Command::PlanSaving(saving) => self.allowance.plan(saving),
            Command::SetPaused(paused) => {
                self.set(|it| it.set_pause(if paused { Pause::On } else { Pause::Off }))
            }
            Command::Interrupt => {
                self.set(|it| it.set_pause(Pause::Urgent));
                self.hurry_worker();
            }
            Command::SetOutput(target) => {
                let instruction = self.screen.set_output(target);
                self.instruct(instruction);
            }
            Command::ReleaseSlot { target, slot } => self.release_slot(target, slot),
            Command::SetDevice { device, accelerator } => {
                (self.options.device, self.options.accelerator) = (device, accelerator);
                self.crew.move_to(device, accelerator);
                self.retry();
            }
            Command::SetValidate(validate) => {
                self.options.validate = validate;
                self.retry();
            }
            Command::SetBvhPolicy(policy) => self.options.bvh = policy,
            Command::Retry if self.worker.is_none() => self.retry(),
            Command::Retry => {}
            Command::TracePixel { pixel, sample } => self.trace_pixel(pixel, sample),
            Command::Inject(kind) => {
                let plan = InjectionPlan { kind: Some(kind), at_sample: 0, count: Some(1) };
                self.options.inject = Some(plan);
                self.instruct(Instruction::Inject(plan));
            }
            Command::SaveImage(path, options) => self.defer(Deferred::Print(Print::File(path, options))),
            Command::CopyImage => self.defer(Deferred::Print(Print::Clipboard)),
            Command::FetchFilm => self.defer(Deferred::Print(Print::Film)),
            Command::SaveReport { path, fault, with_scene } => {
                self.savers
                    .start(move || Event::Saved(report::save(&path, &fault, with_scene).map(|()| path)));
            }
        }
    }

    fn set(&mut self, change: impl FnOnce(&mut Standing) -> Instruction) {
        let instruction = change(&mut self.standing);
        self.instruct(instruction);
    }

    pub fn instruct(&mut self, instruction: Instruction) {
        if let Some(worker) = &mut self.worker {
            worker.send(instruction);
        }
    }

    pub fn hurry_worker(&mut self) {
        if let Some(worker) = self.worker.as_mut().filter(|_| self.standing.is_interrupted()) {
            worker.hurry(self.film.as_ref().map_or(0.0, Accumulation::unsaved_seconds));
        }
    }

    pub fn release_slot(&mut self, target: u64, slot: usize) {
        if let Some(instruction) = self.screen.release(target, slot) {
            self.instruct(instruction);
        }
    }

    fn render(&mut self, generation: u64, settings: RenderSettings, start: FilmStart) {
        if let Err(error) = settings.check() {
            return self.events.push(Event::Notice(error));
        }
        self.screen.film_started(generation);
        let limits = self.standing.limits();
        if let Some(samples) = start.samples.as_ref().filter(|samples| samples.end != limits.samples) {
            self.obey(Command::SetLimits(Limits { samples: samples.end, ..limits }));
        }
        self.film = Some(Accumulation::new(generation, settings, start));
        self.recovery.forgive();
    }

    pub fn restart_film(&mut self) {
        if let Some(film) = self.film.take() {
            self.render(film.generation, film.settings.clone(), film.start(self.standing.limits()));
        }
    }

    fn retry(&mut self) {
        self.recovery = Recovery::default();
        self.defer(Deferred::ReplaceWorker);
    }

    fn trace_pixel(&mut self, pixel: [u32; 2], sample: u32) {
        let refusal =
            match self.film.as_ref().filter(|_| self.worker_has_film()).map(|film| film.settings.size) {
                None => "nothing is being rendered".into(),
                Some([width, height]) if pixel[0] >= width || pixel[1] >= height => {
                    format!("pixel {},{} lies outside the {width}x{height} image", pixel[0], pixel[1])
                }
                Some(_) => {
                    self.worker.iter_mut().for_each(|worker| worker.owed.traces += 1);
                    return self.instruct(Instruction::TracePixel { pixel, sample });
                }
            };
        self.events.push(Event::PixelTraced(Err(refusal)));
    }

    pub fn worker_has_film(&self) -> bool {
        self.worker
            .as_ref()
            .zip(self.film.as_ref())
            .is_some_and(|(worker, film)| worker.given.film == film.tally.film)
    }

    /// Does it once the worker has handed over the samples that it has.
    fn defer(&mut self, deferred: Deferred) {
        let has_film = self.worker_has_film();
        match self.worker.as_mut().filter(|_| has_film) {
            Some(worker) => worker.ask_for_snapshot(deferred),
            None => self.carry_out(deferred),
        }
    }

    pub fn carry_out(&mut self, deferred: Deferred) {
        match deferred {
            Deferred::ReplaceWorker => {
                self.film.iter_mut().for_each(|film| film.clock = None);
                self.replace_worker();
            }
            Deferred::Print(print) => self.print(print),
        }
    }

    pub fn print(&mut self, print: Print) {
        let film = self.film.as_ref().and_then(Accumulation::saved);
        let scene = self.stage.scene.as_ref().map(|scene| scene.summary.clone());
        let developer = self.savers.developer(self.crew.device(), self.recovery.caution.failed_denoisers);
        self.events.extend(self.savers.print(print, film, developer, self.standing.development(), scene));
    }

    fn advance_stage(&mut self) {
        let on_card = match &self.worker {
            Some(worker) if !self.crew.is_for_the_cpu() => {
                worker.info.as_ref().map(|i| i.id != DeviceId::Cpu)
            }
            _ => Some(false),
        };
        let SessionOptions { bvh: policy, attended, expected_pixels: pixels, .. } = self.options;
        let (samples, with_optix) =
            (self.standing.limits().samples, self.crew.accelerator() == AcceleratorChoice::OPTIX);
        let circumstances = Circumstances { policy, attended, pixels, samples, on_card, with_optix };
        let had_scene = self.stage.scene.is_some();
        for change in self.stage.advance(circumstances) {
            let event = match change {
                Change::Scene(summary) => {
                    log::info!(
                        "opened a scene of {} triangles in {:.3} s",
                        summary.triangles,
                        summary.load_seconds
                    );
                    self.film = None;
                    self.screen.scene_changed();
                    self.instruct(Instruction::Clear);
                    if had_scene && self.worker.is_none() {
                        self.retry();
                    }
                    Event::SceneOpened(summary)
                }
                Change::Edits(summary) if !attended => {
                    self.film = None;
                    self.instruct(Instruction::Clear);
                    Event::SceneEdited(summary)
                }
                Change::Edits(summary) => {
                    self.restart_film();
                    Event::SceneEdited(summary)
                }
                Change::Lighting(lighting) => {
                    self.restart_film();
                    Event::LightingChanged(lighting)
                }
                Change::SceneFailed(error) => Event::LoadFailed(error),
                Change::LightingFailed(error) => Event::LightingFailed(error),
            };
            self.events.push(event);
        }
    }
}
