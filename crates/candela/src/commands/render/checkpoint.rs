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

    /// Where a turntable goes on: in the stored frame, unless one before it is not what is now asked for.
    pub fn first_frame(
        &mut self,
        frames: &[(Option<Turn>, PathBuf)],
        label_of: impl Fn(Option<Turn>) -> Label,
    ) -> Result<usize, String> {
        let Some((film, stored)) = &self.stored else { return Ok(0) };
        let reached = frames.iter().position(|(turn, _)| *turn == stored.turn).unwrap_or(0);
        let wanted = label_of(frames[reached].0);
        let refusal = |cause| left_alone(format!("cannot go on from {}: {cause}", self.path.display()));
        film.check_resumable(stored, &wanted).map_err(refusal)?;
        let looks_the_same = (&stored.samples, stored.tone) == (&wanted.samples, wanted.tone);
        let done = frames[..reached].iter().take_while(|(_, path)| looks_the_same && path.is_file()).count();
        if done < reached {
            let path = frames[done].1.display();
            self.bar.say(format_args!(
                "Starting at {path}, which is missing or has other samples or another tone"
            ));
            self.stored = None;
        }
        Ok(done)
    }

    /// Returns the film to go on from.
    pub fn begin_frame(&mut self, label: &Label) -> Option<Exposure> {
        self.label = Some(label.clone());
        self.stored.take().map(|(film, _)| film)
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
