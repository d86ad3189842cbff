//! One worker as its parent knows it: what it has been given, what it is doing, and whether it is late.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::Duration;

use candela_device::{
    AcceleratorChoice, AcceleratorKind, Breadcrumb, DenoiseMethod, DeviceId, DeviceInfo, KernelTime,
    MemoryUse, SharedMemory,
};

use super::Input;
use super::background::next_serial;
use super::saving::Print;
use crate::process::handle::{Watched, WorkerProcess};
use crate::process::protocol::{
    Assignment, Caution, Instruction, SETUP_PATIENCE_SECONDS, Shared, Task, WorkerConfig,
};
use crate::process::watchdog::{Verdict, Watchdog};
use crate::{DeviceChoice, SessionOptions};

pub(super) struct Worker {
    pub serial: u64,
    pub process: WorkerProcess,
    pub breadcrumb: Breadcrumb,
    pub info: Option<DeviceInfo>,
    pub accelerator: Option<AcceleratorKind>,
    pub denoiser: Option<DenoiseMethod>,
    pub memory_at_start: Option<MemoryUse>,
    pub memory: Option<MemoryUse>,
    pub kernel_times: Vec<KernelTime>,
    pub task: Task,
    pub given: Given,
    pub owed: Owed,
    /// Where its next snapshot goes.
    pub snapshot_buffer: Option<Arc<SharedMemory>>,
    pub has_compiled_kernels: bool,
    pub log_level: log::LevelFilter,
    /// Shared memory that must live until the worker has mapped it.
    lent: VecDeque<Box<dyn Send>>,
    /// None while it is idle.
    watchdog: Option<Watchdog>,
}

/// Serial numbers, or 0 for what it lacks.
#[derive(Default)]
pub(super) struct Given {
    pub scene: u64,
    pub tree: u64,
    pub lighting: u64,
    pub film: u64,
}

/// The answers that someone waits for, which are due even if the worker ends first.
#[derive(Default)]
pub(super) struct Owed {
    /// One for each snapshot that has been asked for.
    pub after_snapshot: VecDeque<Deferred>,
    pub traces: u32,
}

pub(super) enum Deferred {
    Print(Print),
    ReplaceWorker,
}

impl Worker {
    pub fn start(
        options: &SessionOptions,
        device: DeviceChoice,
        accelerator: AcceleratorChoice,
        caution: Caution,
        inputs: Sender<Input>,
    ) -> io::Result<Self> {
        let (serial, breadcrumb, log_level) = (next_serial(), Breadcrumb::create()?, log::max_level());
        let SessionOptions { validate, attended, .. } = *options;
        let config = WorkerConfig {
            device,
            accelerator,
            validate,
            attended,
            breadcrumb: breadcrumb.handle(),
            caution,
            log_level,
        };
        let process =
            WorkerProcess::start(&Assignment::Render(config), options.kernels.as_deref(), move |report| {
                inputs.send(Input::Worker { serial, report }).ok();
            })?;
        log::info!("started worker {}", process.id());
        Ok(Self {
            serial,
            process,
            breadcrumb,
            info: None,
            accelerator: None,
            denoiser: None,
            memory_at_start: None,
            memory: None,
            kernel_times: Vec::new(),
            task: Task::Other,
            given: Given::default(),
            owed: Owed::default(),
            snapshot_buffer: None,
            has_compiled_kernels: false,
            log_level,
            lent: VecDeque::new(),
            watchdog: Some(Watchdog::new(SETUP_PATIENCE_SECONDS)),
        })
    }

    pub fn send(&mut self, instruction: Instruction) {
        self.watchdog.get_or_insert(Watchdog::new(SETUP_PATIENCE_SECONDS));
        self.process.send(instruction);
    }

    pub fn share(&mut self, shared: Shared, owner: impl Send + 'static) {
        self.lent.push_back(Box::new(owner));
        self.send(Instruction::Map(shared));
    }

    pub fn ask_for_snapshot(&mut self, then: Deferred) {
        self.owed.after_snapshot.push_back(then);
        self.send(Instruction::Snapshot);
    }

    pub fn has_mapped(&mut self) {
        self.lent.pop_front();
    }

    pub fn lend_snapshot_buffer(&mut self, buffer: Arc<SharedMemory>) {
        self.share(Shared::SnapshotBuffer(buffer.handle()), buffer.clone());
        self.snapshot_buffer = Some(buffer);
    }

    pub fn expect(&mut self, task: Task, patience_seconds: Option<f64>) {
        (self.task, self.watchdog) = (task, patience_seconds.map(Watchdog::new));
    }

    /// Of the launch in hand. The copy of a large film is worth its time.
    pub fn hurry(&mut self, unsaved_seconds: f64) {
        if let (Task::Launch { .. }, Some(watchdog)) = (&self.task, &mut self.watchdog) {
            watchdog.hurry(unsaved_seconds);
        }
    }

    pub fn is_busy(&self) -> bool {
        self.watchdog.is_some()
    }

    pub fn is_on_a_card(&self) -> bool {
        self.info.as_ref().is_some_and(|info| info.id != DeviceId::Cpu)
    }

    pub fn judge_after(&mut self, time: Duration) -> Option<Verdict> {
        let waits_for_a_card = self.is_on_a_card() && self.task != Task::Other;
        let process = (!waits_for_a_card).then(|| self.process.id());
        self.watchdog.as_mut()?.judge_after(time, &Watched { breadcrumb: &self.breadcrumb, process })
    }
}
