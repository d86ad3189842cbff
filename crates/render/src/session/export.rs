//! Renders a job to files in a session of its own, so that the window's goes on.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use candela_document::{ImageFormat, Job, Turn};

use crate::{
    Command, Event, FilmStart, Product, Saving, Session, SessionOptions, check_denoiser, check_output,
};

const NEWS_INTERVAL: Duration = Duration::from_millis(100);

/// Dropping it cancels it, and waits for a file that is being written.
pub struct Export {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExportProgress {
    pub stage: String,
    pub fraction: f32,
    pub seconds_left: Option<f64>,
    /// What to tell the user, once it has ended.
    pub outcome: Option<Result<String, String>>,
}

struct Shared {
    progress: Mutex<ExportProgress>,
    is_cancelled: AtomicBool,
    wake: Box<dyn Fn() + Send + Sync>,
}

impl Export {
    /// The job must have a size. `wake` is called, from another thread, when there is news.
    pub fn start(
        job: Job,
        options: SessionOptions,
        path: PathBuf,
        frames: Option<u32>,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        let shared =
            Arc::new(Shared { progress: Mutex::default(), is_cancelled: false.into(), wake: Box::new(wake) });
        let own = shared.clone();
        let thread = std::thread::spawn(move || {
            let outcome = own.run(&job, options, &path, frames);
            own.tell(ExportProgress { outcome: Some(outcome), ..ExportProgress::default() });
        });
        Self { shared, thread: Some(thread) }
    }

    pub fn progress(&self) -> ExportProgress {
        self.shared.progress.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The frames that are already written stay.
    pub fn cancel(&self) {
        self.shared.is_cancelled.store(true, Ordering::Relaxed);
    }
}

impl Drop for Export {
    fn drop(&mut self) {
        self.cancel();
        self.thread.take().map(JoinHandle::join);
    }
}

impl Shared {
    fn tell(&self, progress: ExportProgress) {
        *self.progress.lock().unwrap_or_else(PoisonError::into_inner) = progress;
        (self.wake)();
    }

    fn run(
        &self,
        job: &Job,
        options: SessionOptions,
        path: &Path,
        frames: Option<u32>,
    ) -> Result<String, String> {
        let size = job.size.ok_or("the export has no size")?;
        let product = Some(Product::Image(ImageFormat::of(path)?, job.image));
        let files = || Turn::files(frames, path).map(|(_, file)| file);
        files().try_for_each(|file| check_output(&file))?;
        check_denoiser(job.image.denoiser)?;
        let expected_pixels = u64::from(size[0]) * u64::from(size[1]) * u64::from(frames.unwrap_or(1));
        let editable = Turn::moves_lamps(frames, job);
        let session =
            Session::start(SessionOptions { attended: false, editable, expected_pixels, ..options }, || {});
        session.send(Command::PlanSaving(Saving { product, ..Saving::default() }));
        session.open(job);

        let mut turns = Turn::all(frames);
        let (mut turn, mut scene, mut last_fault) = (None, None, String::new());
        let (mut written, mut is_saving, mut started) = (0, false, Instant::now());
        while is_saving || !self.is_cancelled.load(Ordering::Relaxed) {
            let mut is_next_due = false;
            match session.wait_for_event(NEWS_INTERVAL) {
                Some(Event::SceneOpened(opened)) => {
                    job.check_outputs(&opened, files())?;
                    (scene, is_next_due, started) = (Some(opened), true, Instant::now())
                }
                Some(Event::SceneEdited(edited)) => {
                    _ = session.render_job(job, turn, scene.insert(edited), size, FilmStart::default())?
                }
                Some(Event::LoadFailed(error) | Event::LightingFailed(error)) => return Err(error),
                Some(Event::Fault(fault)) => last_fault = format!("{}: {}", fault.title(), fault.message),
                Some(Event::Notice(notice)) => log::warn!("{notice}"),
                Some(Event::Stopped) => return Err(format!("the export cannot go on: {last_fault}")),
                Some(Event::Finished) => {
                    is_saving = true;
                    let path = turn.map_or(path.to_owned(), |turn: Turn| turn.path(path));
                    session.send(Command::SaveImage(path, job.image));
                }
                Some(Event::Saved(saved)) => {
                    saved?;
                    (written, is_saving, is_next_due) = (written + 1, false, true);
                }
                _ => {}
            }
            if let Some(scene) = scene.as_ref().filter(|_| is_next_due) {
                let Some(next) = turns.next() else {
                    let files = match turn {
                        Some(last) => format!("{written} frames, up to {}", last.path(path).display()),
                        None => path.display().to_string(),
                    };
                    return Ok(match scene.lost_edits.len() + scene.missing_textures.len() {
                        0 => format!("Exported {files}"),
                        _ => format!(
                            "Exported {files}, but some textures or edits are missing: see the Scene panel"
                        ),
                    });
                };
                session.render_job(job, next, scene, size, FilmStart::default())?;
                turn = next;
                continue;
            }
            let status = session.status();
            let fraction = (written as f32 + status.fraction_done) / frames.unwrap_or(1) as f32;
            let stage = match (&status.loading, turn) {
                (Some(loading), _) => loading.stage.clone(),
                (_, Some(Turn { frame, frames })) => format!("Frame {} of {frames}", frame + 1),
                _ if is_saving => "Developing".into(),
                _ => format!("{} of {} samples", status.samples, job.limits.samples),
            };
            let seconds_left =
                (fraction > 0.0).then(|| started.elapsed().as_secs_f64() * f64::from(1.0 / fraction - 1.0));
            self.tell(ExportProgress { stage, fraction, seconds_left, outcome: None });
        }
        Ok("The export was cancelled".into())
    }
}
