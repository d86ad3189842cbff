//! One worker as its parent knows it: what it has been given, what it is doing, and whether it is late.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::Duration;

use candela_device::{Breadcrumb, DeviceInfo, MemoryUse, SharedMemory};

use super::Input;
use super::background::next_serial;
use crate::process::WorkerProcess;
use crate::protocol::{Assignment, Order, SETUP_PATIENCE_SECONDS, Shared, Task, WorkerConfig};
use crate::{DeviceChoice, SessionOptions};

pub(super) const WATCHDOG_TICK: Duration = Duration::from_millis(100);

pub(super) struct Worker {
    pub serial: u64,
    pub process: WorkerProcess,
    pub breadcrumb: Breadcrumb,
    pub info: Option<DeviceInfo>,
    pub memory_at_start: Option<MemoryUse>,
    pub memory: Option<MemoryUse>,
    pub task: Task,
    pub given: Given,
    /// Where its next snapshot goes.
    pub snapshot_buffer: Option<Arc<SharedMemory>>,
    pub has_compiled_kernels: bool,
    pub log_level: log::LevelFilter,
    /// Shared memory that must live until the worker has mapped it.
    lent: VecDeque<Box<dyn Send>>,
    /// None while it is idle.
    patience_seconds: Option<f64>,
    waited_seconds: f64,
}

/// Serial numbers, or 0 for what it lacks.
#[derive(Default)]
pub(super) struct Given {
    pub scene: u64,
    pub tree: u64,
    pub lighting: u64,
    pub film: u64,
}

impl Worker {
    pub fn start(
        options: &SessionOptions,
        device: DeviceChoice,
        shrinks: u32,
        inputs: Sender<Input>,
    ) -> io::Result<Self> {
        let (serial, breadcrumb, log_level) = (next_serial(), Breadcrumb::create()?, log::max_level());
        let SessionOptions { validate, attended, .. } = *options;
        let config =
            WorkerConfig { device, validate, attended, breadcrumb: breadcrumb.handle(), shrinks, log_level };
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
            memory_at_start: None,
            memory: None,
            task: Task::Other,
            given: Given::default(),
            snapshot_buffer: None,
            has_compiled_kernels: false,
            log_level,
            lent: VecDeque::new(),
            patience_seconds: Some(SETUP_PATIENCE_SECONDS),
            waited_seconds: 0.0,
        })
    }

    pub fn send(&mut self, order: Order) {
        self.patience_seconds.get_or_insert(SETUP_PATIENCE_SECONDS);
        self.process.send(order);
    }

    pub fn share(&mut self, shared: Shared, owner: impl Send + 'static) {
        self.lent.push_back(Box::new(owner));
        self.send(Order::Map(shared));
    }

    pub fn has_mapped(&mut self) {
        self.lent.pop_front();
    }

    pub fn lend_snapshot_buffer(&mut self, buffer: Arc<SharedMemory>) {
        self.share(Shared::SnapshotBuffer(buffer.handle()), buffer.clone());
        self.snapshot_buffer = Some(buffer);
    }

    pub fn expect(&mut self, task: Task, patience_seconds: Option<f64>) {
        (self.task, self.patience_seconds, self.waited_seconds) = (task, patience_seconds, 0.0);
    }

    /// Of the launch in hand. The copy of a large film is worth its time.
    pub fn hurry(&mut self) {
        const SECONDS: f64 = 5.0;
        if !matches!(self.task, Task::Launch { .. }) {
            return;
        }
        self.patience_seconds =
            self.patience_seconds.map(|patience| patience.min(self.waited_seconds + SECONDS));
    }

    pub fn is_busy(&self) -> bool {
        self.patience_seconds.is_some()
    }

    /// Returns how long the worker has been silent, if that is too long.
    pub fn is_late_after(&mut self, time: Duration) -> Option<f64> {
        let patience_seconds = self.patience_seconds?;
        // A long gap means that this process was suspended or starved, which is not the worker's fault.
        self.waited_seconds += time.min(2 * WATCHDOG_TICK).as_secs_f64();
        (self.waited_seconds > patience_seconds).then_some(self.waited_seconds)
    }
}
