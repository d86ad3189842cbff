//! The messages between a parent and its worker: MessagePack over a socket or pipes. Bulk data goes in shared memory.

use std::io::{self, BufReader, Write};
use std::ops::Range;

use candela_device::{
    AcceleratorChoice, AcceleratorKind, BvhStats, Care, DenoiseMethod, DenoiseMethods, DeviceError,
    DeviceInfo, Exception, Injection, KernelTime, MemoryUse, OutputTarget, PackedBvhHandle,
    PackedEnvironmentHandle, PackedSceneHandle, Picked, PixelTrace, PrintForm, SharedMemoryHandle, Strip,
    WhySoftware,
};
use candela_document::Limits;
use candela_settings::{Denoiser, Development, RenderSettings};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::process::os::{Reader, Writer};
use crate::schedule::scheduler::Cursor;
use crate::{DeviceChoice, InjectionPlan, Launch};

/// The hidden subcommand. A folder of kernels may follow it.
pub(crate) const WORKER_ARGUMENT: &str = "__worker";

/// The first message to a worker.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Assignment {
    Render(WorkerConfig),
    /// Runs the doctor's checks of the devices, and ends.
    Examine,
    /// Takes `Instruction::Print`, and `Instruction::Develop` to get a denoiser ready.
    Develop(DeveloperConfig),
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct DeveloperConfig {
    pub device: DeviceChoice,
    pub breadcrumb: SharedMemoryHandle,
    pub failed: DenoiseMethods,
    pub log_level: log::LevelFilter,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PrintOrder {
    pub settings: RenderSettings,
    pub film: SharedMemoryHandle,
    pub strip: Option<Strip>,
    /// Takes the result.
    pub print: SharedMemoryHandle,
    pub form: PrintForm,
    pub denoiser: Denoiser,
    pub care: Care,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct WorkerConfig {
    pub device: DeviceChoice,
    pub accelerator: AcceleratorChoice,
    pub validate: bool,
    pub attended: bool,
    pub breadcrumb: SharedMemoryHandle,
    pub caution: Caution,
    pub log_level: log::LevelFilter,
}

/// What the faults of earlier workers have taught.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Caution {
    /// How often to halve the paths in flight.
    pub shrinks: u32,
    /// How often to halve the rows of a frame that the built-in filter takes at once.
    pub frame_shrinks: u32,
    pub failed_denoisers: DenoiseMethods,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Instruction {
    /// Answered with `Report::Mapped`, until when the parent keeps the memory alive.
    Map(Shared),
    /// Ends the film, since another scene is coming.
    Clear,
    BuildBvh,
    Render(Box<FilmBrief>),
    Limits(Limits),
    Paused(bool),
    Develop(Development),
    /// Answered with `Report::Printed`.
    Print(Box<PrintOrder>),
    Profile(bool),
    Pick {
        place: [f32; 2],
        ticket: u64,
    },
    Output {
        target: OutputTarget,
        held_slots: Vec<usize>,
    },
    ReleaseSlot {
        target: u64,
        slot: usize,
    },
    /// Answered with `Report::SnapshotIsCurrent`.
    Snapshot,
    TracePixel {
        pixel: [u32; 2],
        sample: u32,
    },
    Inject(InjectionPlan),
    LogLevel(log::LevelFilter),
    Quit,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Shared {
    Scene(PackedSceneHandle),
    Bvh(PackedBvhHandle),
    Environment(Option<PackedEnvironmentHandle>),
    /// Takes one snapshot, and is then the parent's again.
    SnapshotBuffer(SharedMemoryHandle),
    /// What the next `Instruction::Render` goes on from.
    Accumulation(SharedMemoryHandle),
    /// Answers a snapshot of a band: the whole film, with that in it.
    PagedFilm(SharedMemoryHandle, Tally),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FilmBrief {
    pub generation: u64,
    pub revision: u64,
    pub settings: RenderSettings,
    /// Where the film starts, and which film it is.
    pub tally: Tally,
    /// The launch that ended the worker before this one.
    pub suspect: Option<Launch>,
    /// The film's clock has been running since the worker started.
    pub recovering: bool,
    /// A paged film then takes far less memory, though its lower rows stay blank for longer.
    pub prefers_one_pass: bool,
}

/// What has gone into a film.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tally {
    /// Counts the restarts of the film, so that news of an older one is recognised.
    pub film: u64,
    pub cursor: Cursor,
    pub seconds: f64,
    pub paths: u64,
    pub rays: u64,
    /// Those below the noise threshold, which get no more samples.
    pub retired_pixels: u64,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Report {
    Opened {
        info: DeviceInfo,
        why_not_cuda: Option<DeviceError>,
    },
    /// Follows `Opened`.
    Accelerator {
        kind: AcceleratorKind,
        why_software: Option<WhySoftware>,
    },
    Mapped,
    Memory(MemoryUse),
    /// The worker has hung if it shows no progress for this long, and says neither this again nor `Idle`.
    Busy {
        task: Task,
        patience_seconds: f64,
    },
    /// Names the film if it has reached its limits, and the parent has its last snapshot.
    Idle {
        finished_film: Option<u64>,
    },
    BvhBuilt(BvhStats),
    Progress(Tally),
    Snapshot {
        tally: Tally,
        buffer: SharedMemoryHandle,
        band: Option<Band>,
    },
    SnapshotIsCurrent,
    Frame(Frame),
    /// It is being opened, and is in use until the next is named.
    Denoiser(DenoiseMethod),
    /// The device has survived, and the next denoiser takes over.
    DenoiserFailed {
        method: DenoiseMethod,
        cause: String,
    },
    Printed,
    Output {
        target: u64,
        opened: Result<(), String>,
    },
    Picked {
        ticket: u64,
        picked: Option<Picked>,
    },
    KernelTimes(Vec<KernelTime>),
    Exceptions(Vec<Exception>),
    PixelTraced(Result<PixelTrace, String>),
    Kernels {
        loaded: bool,
        log: String,
    },
    Check(Check),
    Log {
        level: log::Level,
        text: String,
    },
    /// The worker's last word.
    Failed(DeviceError),
}

/// The part of a paged film that a snapshot holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Band {
    pub rows: Range<u32>,
    /// With it, the film's clean pixels are due to retire.
    pub ends_a_round: bool,
}

/// A picture in a slot of the output target. The slot is the window's until it is released.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    pub target: u64,
    pub slot: usize,
    /// Smaller than the settings' size for a preview.
    pub size: [u32; 2],
    pub generation: u64,
    /// Of the last edit that it shows, or 0.
    pub revision: u64,
    pub samples: u32,
}

/// One line of `candela doctor`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub name: String,
    pub status: CheckStatus,
    pub detail: String,
    pub advice: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CheckStatus {
    Ok,
    Failed,
    /// The machine lacks what the check is about, which is no failure.
    Unavailable,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Task {
    #[default]
    Other,
    BuildBvh,
    /// Denoises and tone-maps a frame.
    Develop,
    Launch {
        launch: Launch,
        injected: Option<Injection>,
    },
}

/// How long anything but a launch may take: the driver's first compile is the slowest.
pub(crate) const SETUP_PATIENCE_SECONDS: f64 = 180.0;

pub(crate) fn send(mut socket: &Writer, message: &impl Serialize) -> io::Result<()> {
    socket.write_all(&rmp_serde::to_vec_named(message).map_err(io::Error::other)?)
}

/// None once the other side has gone.
pub(crate) fn receive<T: DeserializeOwned>(socket: &mut BufReader<Reader>) -> Option<T> {
    rmp_serde::from_read(socket).ok()
}
