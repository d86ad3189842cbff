//! Keeps a render's samples on disk while it goes on.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use candela_render::{Exposure, Label, Turn, check_writable};

use crate::commands::progress::Bar;

pub struct Checkpoint {
    path: PathBuf,
    interval: Duration,
    bar: Bar,
    /// What the file held at the start.
    stored: Option<(Exposure, Label)>,
    /// Of the frame in hand.
    label: Option<Label>,
    last_kept: Instant,
    writer: Option<JoinHandle<Result<(), String>>>,
}

impl Checkpoint {
    pub fn open(path: &Path, interval: Duration, bar: Bar) -> Result<Self, String> {
        check_writable(path)?;
        let has_contents = path.metadata().is_ok_and(|file| file.len() > 0);
        let stored = has_contents.then(|| Exposure::load(path)).transpose().map_err(left_alone)?;
        Ok(Self {
            path: path.to_owned(),
            interval,
            bar,
            stored,
            label: None,
            last_kept: Instant::now(),
            writer: None,
        })
    }

    /// The frames before it are done.
    pub fn stored_turn(&self) -> Option<Turn> {
        self.stored.as_ref()?.1.turn
    }

    /// Returns the film to go on from.
    pub fn begin_frame(&mut self, label: &Label) -> Result<Option<Exposure>, String> {
        self.label = Some(label.clone());
        let Some((film, stored)) = self.stored.take() else { return Ok(None) };
        let refusal = |cause| left_alone(format!("cannot go on from {}: {cause}", self.path.display()));
        film.check_resumable(&stored, label).map_err(refusal)?;
        Ok(Some(film))
    }

    pub fn is_due(&self) -> bool {
        self.last_kept.elapsed() >= self.interval && self.writer.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Writes on another thread. A failure is told at once, and the render goes on, since the disk may get room again.
    pub fn keep(&mut self, film: Option<Exposure>) {
        self.last_kept = Instant::now();
        let Some((film, label)) = film.zip(self.label.clone()) else { return };
        self.writer.take().map(JoinHandle::join);
        let (path, bar) = (self.path.clone(), self.bar.clone());
        self.writer = Some(std::thread::spawn(move || {
            film.store(&path, &label).inspect_err(|error| bar.say(format_args!("error: {error}")))?;
            log::debug!("checkpoint at sample {}", film.reach());
            Ok(())
        }));
    }

    /// Returns whether the last write went well.
    pub fn finish(self) -> bool {
        self.writer.is_none_or(|writer| matches!(writer.join(), Ok(Ok(()))))
    }
}

fn left_alone(error: String) -> String {
    format!("{error}. It is left as it is; delete it, or name another checkpoint.")
}
