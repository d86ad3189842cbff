//! The worker's end of the socket to its parent.

use std::io::{self, BufReader};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::Sender;
use std::sync::{Mutex, OnceLock, PoisonError};

use candela_device::{
    CompiledKernels, DeviceError, FaultKind, PackedBvh, PackedEnvironment, PackedScene, Result, SharedMemory,
};

use super::snapshots::Copied;
use super::system_error;
use crate::logging;
use crate::process::os::{self, Reader, Writer, die};
use crate::process::protocol::{self, Assignment, Instruction, Report, Shared, Tally, Task};

static SOCKET: OnceLock<Mutex<Writer>> = OnceLock::new();
/// How many of the inputs that are on their way will end the film.
static WAITING_ENDS: AtomicU32 = AtomicU32::new(0);

/// Everything that can wake the thread that launches.
pub(super) enum Input {
    Instruction(Instruction),
    Scene(PackedScene),
    Bvh(PackedBvh),
    Environment(Option<PackedEnvironment>),
    SnapshotBuffer(SharedMemory),
    Accumulation(SharedMemory),
    PagedFilm(SharedMemory, Tally),
    Copied(Result<Copied>),
    Kernels(Result<CompiledKernels>),
}

impl Input {
    fn ends_the_film(&self) -> bool {
        matches!(self, Self::Instruction(Instruction::Render(_) | Instruction::Clear | Instruction::Quit))
    }

    pub fn note_arrival(&self) {
        WAITING_ENDS.fetch_sub(self.ends_the_film().into(), Ordering::Relaxed);
    }
}

/// Whether slow work on the film would only keep the user waiting.
pub(super) fn is_film_outdated() -> bool {
    WAITING_ENDS.load(Ordering::Relaxed) > 0
}

pub(super) struct Inbox(BufReader<Reader>);

/// None if standard input is not a parent's socket.
pub(super) fn connect() -> Option<(Inbox, Assignment)> {
    let (reader, writer) = os::link_to_parent().ok()?;
    SOCKET.set(Mutex::new(writer)).ok()?;
    let mut reader = BufReader::new(reader);
    let assignment = protocol::receive(&mut reader)?;
    log::set_logger(&Forwarder).ok();
    std::panic::set_hook(Box::new(|panic| fail(DeviceError::new(FaultKind::WorkerCrash, panic.to_string()))));
    Some((Inbox(reader), assignment))
}

impl Inbox {
    pub fn forward_to(mut self, inputs: Sender<Input>) {
        std::thread::spawn(move || {
            while let Some(instruction) = protocol::receive(&mut self.0) {
                let input = match instruction {
                    Instruction::Map(shared) => map(shared).unwrap_or_else(|error| fail(system_error(error))),
                    instruction => Input::Instruction(instruction),
                };
                WAITING_ENDS.fetch_add(input.ends_the_film().into(), Ordering::Relaxed);
                inputs.send(input).ok();
            }
            die();
        });
    }
}

fn map(shared: Shared) -> io::Result<Input> {
    let input = match shared {
        Shared::Scene(handle) => Input::Scene(PackedScene::open(&handle)?),
        Shared::Bvh(handle) => Input::Bvh(PackedBvh::open(&handle)?),
        Shared::Environment(handle) => {
            Input::Environment(handle.as_ref().map(PackedEnvironment::open).transpose()?)
        }
        Shared::SnapshotBuffer(handle) => Input::SnapshotBuffer(SharedMemory::open(handle)?),
        Shared::Accumulation(handle) => Input::Accumulation(SharedMemory::open_read_only(handle)?),
        Shared::PagedFilm(handle, tally) => Input::PagedFilm(SharedMemory::open_read_only(handle)?, tally),
    };
    tell(&Report::Mapped);
    Ok(input)
}

pub(super) fn tell(report: &Report) {
    let socket = SOCKET.get().map(|socket| socket.lock().unwrap_or_else(PoisonError::into_inner));
    if socket.is_none_or(|socket| protocol::send(&socket, report).is_err()) {
        die();
    }
}

/// Announces slow work that is no launch.
pub(super) fn tell_busy(task: Task) {
    tell(&Report::Busy { task, patience_seconds: protocol::SETUP_PATIENCE_SECONDS });
}

/// The same for work that moves this much memory, which may have to come from swap.
pub(super) fn tell_copying(bytes: usize) {
    const SLOWEST_BYTES_PER_SECOND: f64 = 1e7;
    let patience_seconds = protocol::SETUP_PATIENCE_SECONDS + bytes as f64 / SLOWEST_BYTES_PER_SECOND;
    tell(&Report::Busy { task: Task::Other, patience_seconds });
}

pub(super) fn fail(error: DeviceError) -> ! {
    tell(&Report::Failed(error));
    die()
}

struct Forwarder;

impl log::Log for Forwarder {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        logging::is_of_interest(metadata)
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            tell(&Report::Log { level: record.level(), text: record.args().to_string() });
        }
    }

    fn flush(&self) {}
}
