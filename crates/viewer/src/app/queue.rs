//! Exports shots one after another, and tells of them as of one.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread::JoinHandle;
use std::time::Instant;

use candela_document::{Job, Shot};
use candela_render::{Export, ExportProgress, SessionOptions, check_output};

use super::Wake;

/// It has a thread of its own, since a hidden window may not be drawn for hours. Dropping it cancels it.
pub(super) struct Queue {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

struct Shared {
    progress: Mutex<ExportProgress>,
    is_cancelled: AtomicBool,
    wake: Wake,
}

impl Queue {
    pub fn start(
        job: Job,
        shots: Vec<Shot>,
        image: PathBuf,
        frames: Option<u32>,
        options: SessionOptions,
        wake: Wake,
    ) -> Self {
        let shared = Arc::new(Shared { progress: Mutex::default(), is_cancelled: false.into(), wake });
        let own = shared.clone();
        let thread = std::thread::spawn(move || {
            let outcome = own.run(&job, &shots, &image, frames, &options);
            own.tell(ExportProgress { outcome: Some(outcome), ..ExportProgress::default() });
        });
        Self { shared, thread: Some(thread) }
    }

    pub fn progress(&self) -> ExportProgress {
        self.shared.progress.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn cancel(&self) {
        self.shared.is_cancelled.store(true, Ordering::Relaxed);
    }
}

impl Drop for Queue {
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
        shots: &[Shot],
        image: &Path,
        frames: Option<u32>,
        options: &SessionOptions,
    ) -> Result<String, String> {
        let (files, count, started) = (Shot::files(shots, image)?, shots.len(), Instant::now());
        // The first is checked as it starts. The others must not fail only after it has rendered.
        files.iter().skip(1).try_for_each(|file| check_output(file))?;
        let mut notice = String::new();
        for (done, (shot, file)) in shots.iter().zip(files).enumerate() {
            let of_all = |own: ExportProgress| {
                let fraction = (done as f32 + own.fraction) / count as f32;
                let left = || started.elapsed().as_secs_f64() * f64::from(1.0 / fraction - 1.0);
                let stage = format!("{} of {count}, {shot}", done + 1);
                if count == 1 {
                    own
                } else {
                    ExportProgress { stage, fraction, seconds_left: (fraction > 0.0).then(left), ..own }
                }
            };
            let (news, heard) = mpsc::channel();
            let export = Export::start(shot.job(job), options.clone(), file, frames, move || {
                news.send(()).unwrap_or(())
            });
            notice = loop {
                heard.recv().map_err(|_| "the export has ended")?;
                if self.is_cancelled.load(Ordering::Relaxed) {
                    export.cancel();
                }
                match export.progress() {
                    ExportProgress { outcome: Some(outcome), .. } => break outcome?,
                    own => self.tell(of_all(own)),
                }
            };
            if count > 1 && self.is_cancelled.load(Ordering::Relaxed) {
                return Ok("The export was cancelled; the finished pictures stay".into());
            }
        }
        Ok(if count == 1 { notice } else { format!("All {count} pictures are done. {notice}") })
    }
}
