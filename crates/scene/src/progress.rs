use std::io::{self, Read, Seek, SeekFrom};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use crate::error::Fault;

/// How far a load has come, and the way to stop it. Clones share their state.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    cancelled: AtomicBool,
    position: Mutex<(&'static str, f32)>,
}

impl Progress {
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Ordering::Relaxed)
    }

    /// `fraction` is the finished part of this stage, from 0 to 1.
    pub fn set(&self, stage: &'static str, fraction: f32) {
        *self.0.position.lock().unwrap_or_else(PoisonError::into_inner) = (stage, fraction);
    }

    pub fn get(&self) -> (&'static str, f32) {
        *self.0.position.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn check(&self) -> Result<(), Fault> {
        if self.is_cancelled() { Err(Fault::Cancelled) } else { Ok(()) }
    }

    pub(crate) fn stage(&self, name: &'static str, steps: usize) -> Stage<'_> {
        self.set(name, 0.0);
        Stage { progress: self, name, steps, started: AtomicUsize::new(0) }
    }
}

/// Counts the steps of a stage, which may run in parallel.
pub(crate) struct Stage<'a> {
    progress: &'a Progress,
    name: &'static str,
    steps: usize,
    started: AtomicUsize,
}

impl Stage<'_> {
    /// Call before each step. Fails once the load is cancelled.
    pub fn step(&self) -> Result<(), Fault> {
        let started = self.started.fetch_add(1, Ordering::Relaxed);
        self.progress.set(self.name, (started as f32 / self.steps.max(1) as f32).min(1.0));
        self.progress.check()
    }
}

/// Fails once the load is cancelled, which stops a decoder in the middle of a large image.
pub(crate) struct Cancellable<'a, R>(pub R, pub &'a Progress);

impl<R: Read> Read for Cancellable<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.check().map_err(io::Error::other)?;
        self.0.read(buffer)
    }
}

impl<R: Seek> Seek for Cancellable<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}
