//! `candela render`: drives a session to its end, with nobody watching.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use candela_device::{BvhStats, PixelTrace};
use candela_render::{
    Command, Denoiser, Event, Fault, ImageFormat, Job, Project, SceneSummary, Session, SessionOptions, Turn,
    check_image_path, check_writable,
};
use serde::Serialize;

use super::progress::Bar;
use crate::cli::RenderArguments;
use crate::terminal::{Exit, Failure, FaultRecord, Outcome, print, print_json, say};

const DEFAULT_SIZE: [u32; 2] = [1920, 1080];
const DEFAULT_SAMPLES: u32 = 64;
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// What `--json` prints.
#[derive(Default, Serialize)]
struct Summary {
    device: String,
    size: [u32; 2],
    spp: u32,
    resumed_spp: u32,
    complete: bool,
    saved: bool,
    /// Of a turntable: how many were written.
    #[serde(skip_serializing_if = "Option::is_none")]
    frames: Option<u32>,
    triangles: u64,
    load_seconds: f64,
    build_seconds: f64,
    render_seconds: f64,
    first_frame_seconds: Option<f64>,
    paths: u64,
    rays: u64,
    bvh: Option<BvhStats>,
    device_memory_bytes: u64,
    warnings: Vec<String>,
    faults: Vec<FaultRecord>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pixel_trace: Option<PixelTrace>,
}

struct Run {
    session: Session,
    job: Job,
    scene: Option<Arc<SceneSummary>>,
    bar: Bar,
    summary: Summary,
    last_fault: Option<Arc<Fault>>,
}

pub fn render(arguments: RenderArguments, started: Instant) -> Outcome {
    let (job, size @ [width, height]) = job_and_size(&arguments)?;
    if let Some(([x, y], _)) = arguments.trace_pixel.filter(|([x, y], _)| *x >= width || *y >= height) {
        return Err(Failure::bad_usage(format_args!(
            "--trace-pixel={x},{y} lies outside the {width}x{height} image"
        )));
    }
    check_image_path(&arguments.output).map_err(Failure::bad_input)?;
    let is_no_zip =
        |path: &&Path| path.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("zip"));
    if let Some(path) = arguments.report.as_deref().filter(is_no_zip) {
        return Err(Failure::bad_usage(format_args!("--report={}: a report is a .zip file", path.display())));
    }
    arguments.report.as_deref().map(check_writable).transpose().map_err(Failure::bad_input)?;
    let expected_pixels = u64::from(width) * u64::from(height);
    let editable = Turn::moves_lamps(arguments.turntable, &job);
    let options = SessionOptions { editable, expected_pixels, ..arguments.job.session_options()? };
    catch_interrupts();

    let session = Session::start(options, || {});
    let summary = Summary { size, ..Summary::default() };
    session.open(&job);
    let mut run = Run { session, job, scene: None, bar: Bar::new(), summary, last_fault: None };
    let (mut exit, mut image) = (Exit::DONE, arguments.output.clone());
    for turn in Turn::all(arguments.turntable) {
        exit = run.render(turn)?;
        // Among a turntable's frames, a partial one would pass for whole.
        if exit != Exit::DONE && turn.is_some() {
            break;
        }
        image = turn.map_or(image, |turn| turn.path(&arguments.output));
        match run.save(Command::SaveImage(image.clone(), run.job.image)) {
            Ok(()) => (run.summary.saved, run.summary.frames) = (true, turn.map(|turn| turn.frame + 1)),
            Err(error) if exit == Exit::DONE => return Err(Failure::bad_input(error)),
            Err(error) => run.bar.say(error),
        }
    }
    run.take_stock(exit, started);
    if let Some((pixel, sample)) = arguments.trace_pixel.filter(|_| exit == Exit::DONE)
        && let Err(error) = run.trace(pixel, sample)
    {
        run.bar.say(format_args!("error: {error}"));
        exit = Exit::DEVICE_FAILURE;
    }
    if let Some((path, fault)) = arguments.report.zip(run.last_fault.clone()) {
        let said = format!("Wrote the report {}", path.display());
        let saved = run.save(Command::SaveReport { path, fault, with_scene: arguments.report_scene });
        run.bar.say(saved.map_or_else(|error| format!("error: {error}"), |()| said));
    }

    drop(run.bar);
    run.summary.tell(exit, &image, arguments.json);
    Ok(exit)
}

fn job_and_size(arguments: &RenderArguments) -> Result<(Job, [u32; 2]), Failure> {
    let mut for_a_model = Job::default();
    for_a_model.limits.samples = DEFAULT_SAMPLES;
    if ImageFormat::of(&arguments.output) == Ok(ImageFormat::Exr) {
        for_a_model.image.denoiser = Denoiser::Off;
    }
    let Project { job, window_size, .. } = arguments.job.project(Some(&arguments.scene), for_a_model)?;
    job.image.denoiser.library().map_err(Failure::bad_input)?;
    let has_moved = |model: &&Path| Project::is_project(&arguments.scene) && !model.exists();
    if let Some(model) = job.scene.path.as_deref().filter(has_moved) {
        let (project, model) = (arguments.scene.display(), model.display());
        return Err(Failure::bad_input(format_args!(
            "{project}: its model {model} is not there; name it with --model"
        )));
    }
    let size = job.size.or(window_size).unwrap_or(DEFAULT_SIZE);
    Ok((job, size))
}

/// The first Ctrl-C or SIGTERM saves what there is, and the second ends the program at once.
fn catch_interrupts() {
    let handler = || {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(Exit::INTERRUPTED.0.into());
        }
    };
    if let Err(error) = ctrlc::set_handler(handler) {
        log::warn!("Ctrl-C will not save the image: {error}");
    }
}

impl Run {
    fn start(&self, turn: Option<Turn>) -> Result<(), Failure> {
        let Some(scene) = &self.scene else { return Ok(()) };
        Turn::start(turn, &self.session, &self.job, scene, self.summary.size).map_err(Failure::bad_usage)
    }

    fn render(&mut self, turn: Option<Turn>) -> Outcome {
        self.start(turn)?;
        let mut has_kernels = self.scene.is_some();
        while !INTERRUPTED.load(Ordering::Relaxed) {
            match self.next_event() {
                Some(Event::SceneOpened(scene)) => {
                    (self.summary.triangles, self.summary.load_seconds) =
                        (scene.triangles, scene.load_seconds);
                    scene.warnings.iter().chain(&scene.lost_edits).for_each(|warning| self.warn(warning));
                    self.scene = Some(scene);
                    self.start(turn)?;
                }
                Some(Event::SceneEdited(scene)) => {
                    self.scene = Some(scene);
                    self.start(turn)?;
                }
                Some(Event::LoadFailed(error) | Event::LightingFailed(error)) => {
                    return Err(Failure::bad_input(error));
                }
                Some(Event::Kernels { loaded: true, log }) => {
                    has_kernels = true;
                    self.bar.say(format!("Loaded the kernels\n{log}").trim_end());
                }
                Some(Event::Kernels { log, .. }) if has_kernels => {
                    self.warn(&format!("the new kernels are not used, since they do not compile:\n{log}"));
                }
                Some(Event::Kernels { log, .. }) => {
                    return Err(Failure::bad_input(format_args!("the kernels do not compile:\n{log}")));
                }
                Some(Event::Finished) => return Ok(Exit::DONE),
                Some(Event::Stopped) => return Ok(Exit::DEVICE_FAILURE),
                _ => {}
            }
        }
        self.bar.say("Saving what there is. Press Ctrl-C again to end at once.");
        self.session.send(Command::Interrupt);
        Ok(Exit::INTERRUPTED)
    }

    fn save(&mut self, command: Command) -> Result<(), String> {
        self.session.send(command);
        loop {
            if let Some(Event::Saved(result)) = self.next_event() {
                return result.map(drop);
            }
        }
    }

    fn trace(&mut self, pixel: [u32; 2], sample: u32) -> Result<(), String> {
        self.session.send(Command::TracePixel { pixel, sample });
        loop {
            if let Some(Event::PixelTraced(trace)) = self.next_event() {
                return trace.map(|trace| self.summary.pixel_trace = Some(trace));
            }
        }
    }

    /// Notes the events that can come at any time, and returns the others.
    fn next_event(&mut self) -> Option<Event> {
        let event = self.session.wait_for_event(REDRAW_INTERVAL);
        let status = self.session.status();
        self.bar.show(&status);
        self.summary.device_memory_bytes = self.summary.device_memory_bytes.max(status.memory.used_bytes);
        match event? {
            Event::DeviceOpened(device) => self.summary.device = device.description,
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
            other => return Some(other),
        }
        None
    }

    fn warn(&mut self, warning: &str) {
        self.bar.say(format_args!("warning: {warning}"));
        self.summary.warnings.push(warning.into());
    }

    fn take_stock(&mut self, exit: Exit, started: Instant) {
        let (status, summary) = (self.session.status(), &mut self.summary);
        summary.complete = exit == Exit::DONE;
        summary.size = self
            .job
            .region
            .map(|region| region.tile(summary.size))
            .map_or(summary.size, |it| [it.width, it.height]);
        (summary.spp, summary.paths, summary.rays) = (status.samples, status.paths, status.rays);
        summary.render_seconds = status.render_seconds;
        summary.first_frame_seconds = status.first_frame_at.map(|moment| (moment - started).as_secs_f64());
        summary.build_seconds = status.bvh.as_ref().map_or(0.0, |bvh| bvh.seconds);
        summary.bvh = status.bvh;
    }
}

impl Summary {
    fn tell(&self, exit: Exit, image: &Path, json: bool) {
        let Self { size: [width, height], spp, render_seconds, device, .. } = self;
        if let Some(frames) = self.frames {
            say(format_args!(
                "Wrote {frames} frames, up to {}: {width}x{height} on {device}",
                image.display()
            ));
        } else if self.saved {
            let partial = if self.complete { "" } else { "the partial image " };
            let most = if self.paths < u64::from(*width) * u64::from(*height) * u64::from(*spp) {
                "up to "
            } else {
                ""
            };
            let image = image.display();
            say(format_args!(
                "Wrote {partial}{image}: {width}x{height}, {most}{spp} spp in {render_seconds:.2} s on {device}"
            ));
        }
        if let Some(last) = self.faults.last().filter(|_| exit == Exit::DEVICE_FAILURE) {
            say(format_args!("error: the render cannot go on: {}", last.fault.title()));
        }
        if json { print_json(self) } else { self.pixel_trace.iter().for_each(print) }
    }
}
