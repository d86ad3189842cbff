//! How a session renders, as opposed to what.

use std::path::PathBuf;

use candela_device::{AcceleratorChoice, Device, DeviceError, DeviceId, Injection, Result};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SessionOptions {
    pub device: DeviceChoice,
    pub accelerator: AcceleratorChoice,
    pub validate: bool,
    /// Unattended: times every kernel of every launch.
    pub profile: bool,
    pub bvh: BvhPolicy,
    /// A folder of shader source to compile, and to watch for changes.
    pub kernels: Option<PathBuf>,
    pub inject: Option<InjectionPlan>,
    pub hang_timeout: HangTimeout,
    /// Someone is watching: launches are short, and a fault that repeats waits for their decision.
    pub attended: bool,
    /// Keeps the model for edits even when unattended, at the cost of its memory.
    pub editable: bool,
    /// Tells `BvhPolicy::Auto` how long an unattended job is before the job has its settings.
    pub expected_pixels: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum DeviceChoice {
    /// The first card if it works, and the CPU if not.
    #[default]
    Auto,
    Cpu,
    Cuda(u32),
}

impl DeviceChoice {
    /// When `Auto` falls back to the CPU, also says why.
    pub(crate) fn open(
        self,
        open: impl Fn(DeviceId) -> Result<Device>,
    ) -> Result<(Device, Option<DeviceError>)> {
        Ok(match self {
            Self::Cpu => (open(DeviceId::Cpu)?, None),
            Self::Cuda(ordinal) => (open(DeviceId::Cuda(ordinal))?, None),
            Self::Auto => match open(DeviceId::Cuda(0)) {
                Ok(device) => (device, None),
                Err(error) => (open(DeviceId::Cpu)?, Some(error)),
            },
        })
    }
}

impl From<DeviceId> for DeviceChoice {
    fn from(id: DeviceId) -> Self {
        match id {
            DeviceId::Cpu => Self::Cpu,
            DeviceId::Cuda(ordinal) => Self::Cuda(ordinal),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum BvhPolicy {
    #[default]
    Auto,
    Fast,
    Quality,
}

/// How long a launch may show no progress before it counts as hung.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum HangTimeout {
    /// Far longer than the launches before it took.
    #[default]
    Auto,
    Seconds(f64),
    /// For debuggers and profilers.
    Off,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InjectionPlan {
    /// With none, each sample has the next kind.
    pub kind: Option<Injection>,
    pub at_sample: u32,
    /// Each repeat comes one sample later. With no count, the same sample faults every time.
    pub count: Option<u32>,
}

impl InjectionPlan {
    pub(crate) fn next_kind(self) -> Injection {
        use Injection::*;
        let kinds = [BadIndex, IllegalAddress, MisalignedAddress, Hang, OutOfMemory, BadPtx];
        self.kind.unwrap_or(kinds[self.at_sample as usize % kinds.len()])
    }

    pub(crate) fn after_firing(self) -> Option<Self> {
        match self.count {
            None => Some(self),
            Some(0 | 1) => None,
            Some(count) => Some(Self { at_sample: self.at_sample + 1, count: Some(count - 1), ..self }),
        }
    }
}
