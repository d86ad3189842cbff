//! One session, driven with nobody watching.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Once};
use std::time::Duration;

use candela_document::{Job, SceneSummary, Turn};
use candela_render::{
    Command, Developer, Event, Fault, FilmStart, HostFilm, Session, SessionOptions, hash_of_kernels,
};

use super::checkpoint::Checkpoint;
use super::summary::Summary;
use crate::terminal::progress::Bar;
use crate::terminal::{Exit, Failure, Outcome};

const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub struct Run {
    pub session: Session,
    pub developer: Developer,
    /// It is the one that denoises the image.
    pub develops: bool,
    job: Job,
    size: [u32; 2],
    pub scene: Option<Arc<SceneSummary>>,
    bar: Bar,
    /// It has the bar to itself.
    pub is_alone: bool,
    pub summary: Summary,
    pub last_fault: Option<Arc<Fault>>,
    kernels_folder: Option<PathBuf>,
    /// Of the source there, once it has been loaded.
    pub kernels_hash: Option<String>,
    /// The session's film is the one that was last asked for.
    has_begun: bool,
    is_finished: bool,
    /// Once set, it renders nothing more.
    pub cut_short: Option<Exit>,
}

/// The first Ctrl-C, SIGTERM or hangup saves what there is, and the second ends the program at once.
pub fn catch_interrupts() {
    let handler = || {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(Exit::INTERRUPTED.0.into());
        }
    };
    // A farm's share is several renders.
    static CAUGHT: Once = Once::new();
    CAUGHT.call_once(|| {
        if let Err(error) = ctrlc::set_handler(handler) {
            log::warn!("Ctrl-C will not save the image: {error}");
        }
    });
}

impl Run {
    pub fn start(job: &Job, size: [u32; 2], options: SessionOptions, bar: Bar) -> Self {
        let (kernels_folder, developer) = (options.kernels.clone(), Developer::on(options.device));
        let session = Session::start(options, || {});
        session.open(job);
        Self {
            session,
            developer,
            develops: false,
            job: job.clone(),
            size,
            scene: None,
            bar,
            is_alone: true,
            summary: Summary::default(),
            last_fault: None,
            kernels_folder,
            kernels_hash: None,
            has_begun: false,
            is_finished: false,
            cut_short: None,
        }
    }

    /// None if the run was cut short first.
    pub fn wait_for_scene(&mut self) -> Result<Option<Arc<SceneSummary>>, Failure> {
        while self.scene.is_none() && self.cut_short.is_none() {
            self.next_event()?;
        }
        Ok(self.scene.clone())
    }

    pub fn render(
        &mut self,
        turn: Option<Turn>,
        mut start: FilmStart,
        mut checkpoint: Option<&mut Checkpoint>,
    ) -> Outcome {
        (self.has_begun, self.is_finished) = (false, false);
        let mut due = self.wait_for_scene()?;
        while self.cut_short.is_none() && !self.is_finished {
            if let Some(scene) = due.take() {
                self.has_begun = self
                    .session
                    .render_job(&self.job, turn, &scene, self.size, start.clone())
                    .map_err(Failure::bad_usage)?;
                // It may be very large, and the session lets go of it at its next snapshot.
                start.earlier.take_if(|_| self.has_begun);
            }
            if let Some(Event::SceneEdited(scene)) = self.next_event()? {
                due = Some(self.scene.insert(scene).clone());
            }
            if let Some(checkpoint) =
                checkpoint.as_mut().filter(|checkpoint| self.has_begun && checkpoint.is_due())
            {
                checkpoint.keep(self.film()?, self.kernels_hash.as_deref());
            }
        }
        Ok(self.cut_short.filter(|_| !self.is_finished).unwrap_or(Exit::DONE))
    }

    pub fn film(&mut self) -> Result<Option<HostFilm>, Failure> {
        if !self.has_begun {
            return Ok(None);
        }
        self.ask(Command::FetchFilm, |event| if let Event::Film(film) = event { Some(film) } else { None })
    }

    pub fn ask<T>(&mut self, command: Command, answer: impl Fn(Event) -> Option<T>) -> Result<T, Failure> {
        self.session.send(command);
        loop {
            if let Some(answer) = self.next_event()?.and_then(&answer) {
                return Ok(answer);
            }
        }
    }

    /// Notes the events that can come at any time, and returns the others.
    fn next_event(&mut self) -> Result<Option<Event>, Failure> {
        if INTERRUPTED.load(Ordering::Relaxed) && self.cut_short.is_none() && !self.is_finished {
            self.cut_short = Some(Exit::INTERRUPTED);
            self.bar.say("Saving what there is. Press Ctrl-C again to end at once.");
            self.session.send(Command::Interrupt);
        }
        let event = self.session.wait_for_event(REDRAW_INTERVAL);
        let status = self.session.status();
        if self.is_alone {
            self.bar.show(&status);
        }
        self.summary.device_memory_bytes = self.summary.device_memory_bytes.max(status.memory.used_bytes);
        let Some(event) = event else { return Ok(None) };
        match event {
            Event::SceneOpened(scene) => self.scene = Some(scene),
            Event::LoadFailed(error) | Event::LightingFailed(error) => return Err(Failure::bad_input(error)),
            Event::Kernels { loaded: true, log } => {
                self.kernels_hash = self.kernels_folder.as_deref().map(hash_of_kernels);
                self.bar.say(format!("Loaded the kernels\n{log}").trim_end());
            }
            Event::Kernels { log, .. } if self.kernels_hash.is_some() => {
                self.warn(&format!("the new kernels are not used, since they do not compile:\n{log}"));
            }
            Event::Kernels { log, .. } => {
                return Err(Failure::bad_input(format_args!("the kernels do not compile:\n{log}")));
            }
            Event::Finished => self.is_finished = true,
            Event::Stopped => _ = self.cut_short.get_or_insert(Exit::DEVICE_FAILURE),
            Event::DeviceOpened(device) => {
                if self.develops {
                    self.developer.expect(device.id, self.job.image.denoiser);
                }
                self.summary.device = device.description;
            }
            Event::AcceleratorOpened { kind, .. } => self.summary.accelerator = Some(kind),
            Event::Notice(notice) => self.warn(&notice),
            Event::Fault(fault) => {
                let is_repeat = self.last_fault.as_ref().is_some_and(|last| last.title() == fault.title());
                match is_repeat && fault.exception.is_none() {
                    true => self.bar.say(format_args!("fault: {}, again", fault.title())),
                    false => self.bar.say(format_args!("fault: {fault}")),
                }
                self.summary.faults.push(Fault::clone(&fault).into());
                self.last_fault = Some(fault);
            }
            Event::Recovered { seconds } => {
                for record in self.summary.faults.iter_mut().filter(|record| record.fault.exception.is_none())
                {
                    record.recovery_seconds.get_or_insert(seconds);
                }
            }
            other => return Ok(Some(other)),
        }
        Ok(None)
    }

    pub fn warn(&mut self, warning: &str) {
        self.bar.say(format_args!("warning: {warning}"));
        self.summary.warnings.push(warning.into());
    }
}
