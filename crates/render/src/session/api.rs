//! What goes into a session and what comes out.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use candela_device::{
    AcceleratorChoice, AcceleratorKind, BvhStats, DenoiseMethod, DeviceInfo, Injection, KernelTime,
    MemoryUse, OutputTarget, Picked, PixelTrace, WhySoftware,
};
use candela_document::{Edits, ImageOptions, Lighting, Limits, SceneRequest, SceneSummary};
use candela_settings::Development;
use serde::Serialize;

use crate::{BvhPolicy, DeviceChoice, Fault, Frame, HostFilm, Picture, Saving};

/// Only a new scene, an edit or new lighting restarts the film; a scene or lighting that fails leaves the old one.
#[derive(Clone, Debug)]
pub enum Command {
    OpenScene(SceneRequest),
    /// Only in an attended or editable session. `scene` is a summary's id, and the frames will carry `revision`.
    Edit {
        scene: u64,
        revision: u64,
        edits: Edits,
    },
    SetLighting(Lighting),
    CancelLoading,
    SetDevelopment(Development),
    /// Times the kernels about once a second.
    SetProfiling(bool),
    /// `place` goes from (0, 0) at the top left to (1, 1). A fault may leave it unanswered.
    Pick {
        place: [f32; 2],
        ticket: u64,
    },
    SetLimits(Limits),
    /// For the films that are started from now on.
    PlanSaving(Saving),
    SetPaused(bool),
    /// Pauses, and waits only briefly for a launch that may never end.
    Interrupt,
    SetOutput(OutputTarget),
    ReleaseSlot {
        target: u64,
        slot: usize,
    },
    SetDevice {
        device: DeviceChoice,
        accelerator: AcceleratorChoice,
    },
    SetValidate(bool),
    SetBvhPolicy(BvhPolicy),
    Retry,
    TracePixel {
        pixel: [u32; 2],
        sample: u32,
    },
    Inject(Injection),
    SaveImage(PathBuf, ImageOptions),
    /// Answered with `Event::Picture`.
    CopyImage,
    /// Answered with `Event::Film`.
    FetchFilm,
    SaveReport {
        path: PathBuf,
        fault: Arc<Fault>,
        with_scene: bool,
    },
}

#[derive(Clone, Debug)]
pub enum Event {
    /// Nothing renders until the next call of `Session::render`.
    SceneOpened(Arc<SceneSummary>),
    /// Nor after this, in an unattended session.
    SceneEdited(Arc<SceneSummary>),
    LightingChanged(Lighting),
    LightingFailed(String),
    LoadFailed(String),
    LoadCancelled,
    /// Sent for each new worker.
    DeviceOpened(DeviceInfo),
    /// And so is this, after it.
    AcceleratorOpened {
        kind: AcceleratorKind,
        why_software: Option<WhySoftware>,
    },
    Frame(Frame),
    /// With this or `OutputFailed`, the worker has let go of all older targets.
    OutputOpened {
        target: u64,
    },
    OutputFailed {
        target: u64,
        reason: String,
    },
    Fault(Arc<Fault>),
    /// From the detection of a fault to the first new samples.
    Recovered {
        seconds: f64,
    },
    Finished,
    /// A fault repeats, and nothing more is tried until the user decides.
    Stopped,
    PixelTraced(Result<PixelTrace, String>),
    Picked {
        ticket: u64,
        picked: Option<Picked>,
    },
    Saved(Result<PathBuf, String>),
    Picture(Result<Picture, String>),
    /// None if there are no samples yet.
    Film(Option<HostFilm>),
    Kernels {
        loaded: bool,
        log: String,
    },
    Notice(String),
}

#[derive(Clone, Debug, Default)]
pub struct Status {
    pub activity: Activity,
    pub loading: Option<Loading>,
    /// What every pixel has had, unless it was clean sooner.
    pub samples: u32,
    pub fraction_done: f32,
    pub render_seconds: f64,
    pub seconds_left: Option<f64>,
    pub paths: u64,
    pub rays: u64,
    pub paths_per_second: f64,
    pub rays_per_second: f64,
    pub memory: MemoryUse,
    pub device: Option<DeviceInfo>,
    /// Of the window's frames, when they were last denoised.
    pub denoiser: Option<DenoiseMethod>,
    pub bvh: Option<BvhStats>,
    pub validate: bool,
    pub worker_process: Option<u32>,
    /// When every pixel first had a sample.
    pub first_frame_at: Option<Instant>,
    pub last_frame_at: Option<Instant>,
    /// Of one launch and one frame; unattended, of all of them.
    pub kernel_times: Vec<KernelTime>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Activity {
    /// For a scene, for settings or for the worker.
    #[default]
    Waiting,
    Rendering,
    Paused,
    Finished,
    Recovering,
    Stopped,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Loading {
    pub stage: String,
    pub fraction: Option<f32>,
}
