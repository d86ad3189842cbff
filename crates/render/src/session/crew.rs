//! What outlasts each worker: where the next one starts, and the ends of those before it.

use std::io;
use std::sync::mpsc::Sender;

use candela_device::{AcceleratorChoice, AcceleratorKind};

use super::Input;
use super::supervision::Worker;
use crate::process::handle::Reaper;
use crate::process::protocol::Caution;
use crate::{DeviceChoice, SessionOptions};

pub(super) struct Crew {
    inputs: Sender<Input>,
    /// What the options' device and accelerator have come to.
    device: DeviceChoice,
    accelerator: AcceleratorChoice,
    /// Of the film's samples.
    has_custom_kernels: bool,
    pub reaper: Reaper,
}

impl Crew {
    pub fn new(&SessionOptions { device, accelerator, .. }: &SessionOptions, inputs: Sender<Input>) -> Self {
        Self { inputs, device, accelerator, has_custom_kernels: false, reaper: Reaper::default() }
    }

    pub fn start_worker(&self, options: &SessionOptions, caution: Caution) -> io::Result<Worker> {
        Worker::start(options, self.device, self.accelerator, caution, self.inputs.clone())
    }

    pub fn device(&self) -> DeviceChoice {
        self.device
    }

    pub fn is_for_the_cpu(&self) -> bool {
        self.device == DeviceChoice::Cpu
    }

    pub fn move_to(&mut self, device: DeviceChoice, accelerator: AcceleratorChoice) {
        (self.device, self.accelerator) = (device, accelerator);
    }

    /// A recovered render is bit for bit only if the new worker traces as the last did.
    pub fn trace_with(&mut self, accelerator: AcceleratorKind) {
        self.accelerator = AcceleratorChoice::Only(accelerator);
    }

    pub fn accelerator(&self) -> AcceleratorChoice {
        self.accelerator
    }

    /// Whatever goes wrong later, a new worker must not change the device unasked.
    pub fn settle_on(&mut self, device: DeviceChoice) {
        if self.device == DeviceChoice::Auto {
            self.device = device;
        }
    }

    pub fn has_custom_kernels(&self) -> bool {
        self.has_custom_kernels
    }

    /// Whether a worker's compile leaves it with other kernels than the film's. A reload that fails keeps them.
    pub fn take_kernels(&mut self, loaded: bool, is_reload: bool) -> bool {
        let are_others = if is_reload { loaded } else { loaded != self.has_custom_kernels };
        if are_others {
            self.has_custom_kernels = loaded;
        }
        are_others
    }
}
