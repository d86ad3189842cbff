//! Keeps a render's samples on disk while it goes on.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use candela_render::{Exposure, Label, Turn, check_writable, hash_of_file};

use crate::commands::progress::Bar;

pub struct Checkpoint {
    path: PathBuf,
    interval: Duration,
    bar: Bar,
    /// What the file held at the start.
    stored: Option<(Exposure, Label)>,
    /// Of the frame in hand.
    label: Option<Label>,
    /// The hashes of the finished frames' files.
    earlier_frames: Vec<String>,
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
            earlier_frames: Vec::new(),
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
        let looks_the_same = *stored == Label { earlier_frames: stored.earlier_frames.clone(), ..wanted };
        let is_intact = |path: &Path, hash| path.is_file() && hash_of_file(path).as_ref() == Ok(hash);
        self.earlier_frames = (frames[..reached].iter().zip(&stored.earlier_frames))
            .take_while(|((_, path), hash)| looks_the_same && is_intact(path, *hash))
            .map(|(_, hash)| hash.clone())
            .collect();
        let done = self.earlier_frames.len();
        if done < reached {
            let cause = if looks_the_same { "is missing or has changed" } else { "had other settings" };
            self.bar.say(format_args!("Starting at {}, which {cause}", frames[done].1.display()));
            self.stored = None;
        }
        Ok(done)
    }

    /// Returns the film to go on from.
    pub fn begin_frame(&mut self, label: &Label) -> Option<Exposure> {
        self.label = Some(Label { earlier_frames: self.earlier_frames.clone(), ..label.clone() });
        self.stored.take().map(|(film, _)| film)
    }

    /// A frame that cannot be read back is rendered again by the next run.
    pub fn end_frame(&mut self, saved: &Path) {
        self.earlier_frames.push(hash_of_file(saved).unwrap_or_default());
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

    /// Returns how the last write went.
    pub fn finish(self) -> Result<(), String> {
        self.writer.map_or(Ok(()), |writer| writer.join().expect("the checkpoint's writer has panicked"))
    }
}

fn left_alone(error: String) -> String {
    format!("{error}. It is left as it is; delete it, or name another checkpoint.")
}
