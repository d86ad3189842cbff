//! `candela render`: drives its sessions to their end, and saves what they made.

mod batch;
mod checkpoint;
mod plan;
mod run;
mod summary;
mod team;

use std::path::{Path, PathBuf};
use std::time::Instant;

use candela_document::{SceneSummary, Turn};
use candela_render::{
    Command, Denoised, Event, FilmStart, HostFilm, Label, Ledger, Recipe, SessionOptions, hash_of_kernels,
    write_or_rescue,
};
use candela_settings::ToneMapping;

pub use self::batch::{render_all, shots};
use self::checkpoint::{Checkpoint, Start};
pub use self::plan::{RenderPlan, check_divisible, job_and_size};
use self::run::{Run, catch_interrupts};
use self::summary::Summary;
use crate::terminal::progress::Bar;
use crate::terminal::{Exit, Failure, Outcome, print_json};

/// One still, or one frame of a turntable, as far as it came.
struct Frame {
    exit: Exit,
    film: Option<HostFilm>,
    samples: u32,
    paths: u64,
    rays: u64,
    seconds: f64,
}

struct Render {
    plan: RenderPlan,
    /// One for each device.
    runs: Vec<Run>,
    checkpoint: Option<Checkpoint>,
    bar: Bar,
    summary: Summary,
    last_file: PathBuf,
}

pub fn render(plan: RenderPlan, started: Instant) -> Outcome {
    let json = plan.json;
    let (exit, summary) = render_noting(plan, started, None)?;
    if json {
        print_json(&summary);
    }
    Ok(exit)
}

/// Leaves out the images that the ledger has, and notes the others in it.
fn render_noting(
    mut plan: RenderPlan,
    started: Instant,
    ledger: Option<&mut Ledger>,
) -> Result<(Exit, Summary), Failure> {
    let bar = Bar::new();
    let open = |path| Checkpoint::open(path, plan.checkpoint.interval(), bar.clone());
    let checkpoint =
        plan.checkpoint.checkpoint.as_deref().map(open).transpose().map_err(Failure::bad_input)?;
    // Whether the whole will be denoised is for the merge to say.
    plan.job.image.layers |= plan.part.is_some();
    catch_interrupts();
    let start = |(index, &device)| {
        let options = SessionOptions {
            device,
            editable: Turn::moves_lamps(plan.frames[0].0.map(|turn| turn.frames), &plan.job),
            expected_pixels: u64::from(plan.size[0]) * u64::from(plan.size[1]),
            inject: plan.options.inject.filter(|_| index == 0),
            ..plan.options.clone()
        };
        let mut run = Run::start(&plan.job, plan.size, options, bar.clone());
        run.session.send(Command::PlanSaving(plan.saving(index)));
        (run.is_alone, run.develops) = (plan.devices.len() == 1, index == 0 && plan.part.is_none());
        run
    };
    let runs = plan.devices.iter().enumerate().map(start).collect();
    // A farm's task has one frame of many, and counts none.
    let is_turntable = plan.frames[0].0.is_some_and(|turn| turn.frames as usize == plan.frames.len());
    let summary = Summary { frames: is_turntable.then_some(0), ..Summary::default() };
    let mut render = Render { plan, runs, checkpoint, bar, summary, last_file: PathBuf::new() };
    let exit = render.all_frames(ledger).and_then(|exit| render.trace_pixel(exit));
    let written = [render.checkpoint.take().map_or(Ok(()), Checkpoint::finish), render.write_report()];
    let has_written_all = written.iter().all(Result::is_ok);
    render.summary.warnings.extend(written.into_iter().filter_map(Result::err));
    let exit = exit?;
    render.take_stock(exit, started);
    let Render { plan, summary, last_file, bar, runs, .. } = render;
    drop((runs, bar));
    summary.tell(exit, &last_file);
    if !plan.json {
        summary.print_details();
    }
    Ok((if exit == Exit::DONE && !has_written_all { Exit::BAD_INPUT } else { exit }, summary))
}

impl Render {
    fn all_frames(&mut self, mut ledger: Option<&mut Ledger>) -> Outcome {
        let scene = self.runs.iter_mut().find_map(|run| run.wait_for_scene().transpose()).transpose()?;
        let Some(scene) = scene else { return Ok(self.runs[0].cut_short.unwrap_or(Exit::DEVICE_FAILURE)) };
        (self.summary.triangles, self.summary.load_seconds) = (scene.triangles, scene.load_seconds);
        scene.warnings.iter().chain(&scene.lost_edits).for_each(|warning| self.runs[0].warn(warning));
        self.plan.job.focus.complaint(&scene).inspect(|warning| self.runs[0].warn(warning));
        let RenderPlan { job, frames, checkpoint, diagnosis, .. } = &self.plan;
        let outputs =
            frames.iter().map(|(_, path)| path).chain(&checkpoint.checkpoint).chain(&diagnosis.report);
        job.check_outputs(&scene, outputs).map_err(Failure::bad_input)?;
        let recipe = self.recipe(&scene, ledger.is_some())?;
        if let Some(expected) = &self.plan.expected_files {
            expected.check(&recipe).map_err(Failure::bad_input)?;
        }

        let (frames, job) = (self.plan.frames.clone(), self.plan.job.clone());
        let samples = self.plan.part.clone().unwrap_or(0..job.limits.samples);
        let tone = job.tone_mapping(&scene);
        (self.summary.exposure_stops, self.summary.up_axis) = (tone.exposure_stops, job.up_axis(&scene));
        let is_denoiser_chosen = self.plan.is_denoiser_chosen;
        let label_of = |turn| Label {
            samples: samples.clone(),
            is_denoiser_chosen,
            ..Label::of(&job, &scene, recipe.clone(), turn)
        };
        let start = self.checkpoint.as_mut().map(|checkpoint| checkpoint.start(&job, &frames, label_of));
        let first = match start.transpose().map_err(Failure::bad_input)?.unwrap_or(Start::Frame(0)) {
            Start::Frame(first) => first,
            Start::Done(stored) => return self.save_another_versions(*stored, tone),
        };
        self.summary.frames = self.summary.frames.and(Some(first as u32));
        for (index, (turn, path)) in frames.iter().enumerate().skip(first) {
            let mut label = label_of(*turn);
            if ledger.as_ref().is_some_and(|ledger| ledger.has(path, &label)) {
                self.bar.say(format_args!("Kept {}, which is finished", path.display()));
                self.summary.frames = self.summary.frames.map(|written| written + 1);
                continue;
            }
            let Frame { exit, film, samples, paths, rays, seconds } = self.frame(&label)?;
            let summary = &mut self.summary;
            (summary.spp, summary.paths, summary.rays, summary.render_seconds) =
                (samples, paths, rays, seconds);
            let kernels_hash = self.runs[0].kernels_hash.clone();
            label.recipe = label.recipe.with_kernels(kernels_hash.as_deref());
            if let Some(checkpoint) =
                self.checkpoint.as_mut().filter(|_| exit != Exit::DONE || index + 1 == frames.len())
            {
                checkpoint.keep(film.clone(), kernels_hash.as_deref());
            }
            // Among a turntable's frames, or a render's parts, a partial one would pass for whole.
            if exit == Exit::DONE || turn.is_none() && self.plan.part.is_none() {
                match self.save(film, &label, path) {
                    Err(error) if exit == Exit::DONE => return Err(Failure::bad_input(error)),
                    saved => saved.unwrap_or_else(|error| self.runs[0].warn(&error)),
                }
            }
            if exit != Exit::DONE {
                return Ok(exit);
            }
            if let Some(Err(error)) = ledger.as_mut().map(|ledger| ledger.note(path, &label)) {
                self.runs[0].warn(&error);
            }
            self.checkpoint.iter_mut().for_each(|checkpoint| checkpoint.end_frame(path));
        }
        Ok(Exit::DONE)
    }

    /// Gives the image of a checkpoint that is finished, and leaves the checkpoint alone.
    fn save_another_versions(&mut self, (film, stored): (HostFilm, Label), tone: ToneMapping) -> Outcome {
        let RenderPlan { job, frames, .. } = &self.plan;
        // An exposure that this version would choose goes with this version's samples.
        let exposure_stops = job.tone.exposure_stops.unwrap_or(stored.tone.exposure_stops);
        let tone = ToneMapping { exposure_stops, ..tone };
        self.summary.exposure_stops = exposure_stops;
        let label = Label { tone, image: job.image, is_checkpoint: false, ..stored };
        let (last, samples) = (frames.len() - 1, film.reach() - label.samples.start);
        let (summary, path) = (&mut self.summary, frames[last].1.clone());
        (summary.spp, summary.resumed_spp, summary.frames) =
            (samples, samples, summary.frames.and(Some(last as u32)));
        self.runs[0].warn(
            "the checkpoint was finished by another version of Candela, and this is that version's picture; name \
             another checkpoint to get this one's",
        );
        self.save(Some(film), &label, &path).map(|()| Exit::DONE).map_err(Failure::bad_input)
    }

    /// It reads every file again, so it is left empty unless a film will be stored or noted.
    fn recipe(&self, scene: &SceneSummary, is_noted: bool) -> Result<Recipe, Failure> {
        let RenderPlan { job, size, part, options, .. } = &self.plan;
        let settings = job.settings(scene, *size).map_err(Failure::bad_usage)?;
        match is_noted || part.is_some() || self.checkpoint.is_some() {
            true => {
                let recipe = Recipe::of(job, scene, &settings).map_err(Failure::bad_input)?;
                Ok(recipe.with_kernels(options.kernels.as_deref().map(hash_of_kernels).as_deref()))
            }
            false => Ok(Recipe::default()),
        }
    }

    fn frame(&mut self, label: &Label) -> Result<Frame, Failure> {
        let [run] = &mut self.runs[..] else {
            return team::render(&mut self.runs, label.turn, label.samples.clone(), &self.bar);
        };
        let earlier = self.checkpoint.as_mut().and_then(|checkpoint| checkpoint.begin_frame(label));
        self.summary.resumed_spp = earlier.as_ref().map_or(0, |film| film.reach() - label.samples.start);
        let start = FilmStart { samples: Some(label.samples.clone()), earlier };
        let exit = run.render(label.turn, start, self.checkpoint.as_mut())?;
        let (film, status) = (run.film()?, run.session.status());
        Ok(Frame {
            exit,
            film,
            samples: status.samples,
            paths: status.paths,
            rays: status.rays,
            seconds: status.render_seconds,
        })
    }

    fn save(&mut self, film: Option<HostFilm>, label: &Label, path: &Path) -> Result<(), String> {
        let film =
            film.ok_or_else(|| format!("{} was not written: there are no samples yet", path.display()))?;
        let denoised = write_or_rescue(path, |path| match self.plan.part {
            Some(_) => film.store(path, label).map(|()| Denoised::default()),
            None => film.save_image(&self.runs[0].developer, path, label.tone, label.image, &label.names),
        })?;
        denoised.warning(path.display()).inspect(|warning| self.runs[0].warn(warning));
        (self.summary.denoiser, self.summary.denoise_seconds) = (denoised.denoiser(), denoised.seconds);
        let frames = self.summary.frames.map(|written| written + 1);
        (self.summary.saved, self.summary.frames, self.last_file) = (true, frames, path.to_owned());
        Ok(())
    }

    fn trace_pixel(&mut self, exit: Exit) -> Outcome {
        let Some((pixel, sample)) = self.plan.diagnosis.trace_pixel.filter(|_| exit == Exit::DONE) else {
            return Ok(exit);
        };
        let answer = |event| if let Event::PixelTraced(trace) = event { Some(trace) } else { None };
        let trace = self.runs[0].ask(Command::TracePixel { pixel, sample }, answer)?;
        self.summary.pixel_trace = trace.inspect_err(|error| self.runs[0].warn(error)).ok();
        Ok(if self.summary.pixel_trace.is_some() { exit } else { Exit::DEVICE_FAILURE })
    }

    /// If one was asked for, and there was a fault.
    fn write_report(&self) -> Result<(), String> {
        let (flags, fault) = (&self.plan.diagnosis, self.runs.iter().find_map(|run| run.last_fault.as_ref()));
        let Some((path, fault)) = flags.report.as_ref().zip(fault) else { return Ok(()) };
        candela_render::report::save(path, fault, flags.report_scene)
            .inspect(|()| self.bar.say(format_args!("Wrote the report {}", path.display())))
            .inspect_err(|error| self.bar.say(format_args!("error: {error}")))
    }

    fn take_stock(&mut self, exit: Exit, started: Instant) {
        let (status, summary, size) = (self.runs[0].session.status(), &mut self.summary, self.plan.size);
        summary.complete = exit == Exit::DONE;
        summary.is_adaptive = self.plan.job.noise_threshold.is_some();
        summary.size =
            self.plan.job.region.map(|region| region.tile(size)).map_or(size, |it| [it.width, it.height]);
        summary.first_frame_seconds = status.first_frame_at.map(|moment| (moment - started).as_secs_f64());
        summary.build_seconds = status.bvh.as_ref().map_or(0.0, |bvh| bvh.seconds);
        (summary.bvh, summary.kernel_times) = (status.bvh, status.kernel_times);
        self.runs.iter_mut().for_each(|run| summary.join(std::mem::take(&mut run.summary)));
    }
}
