//! The denoiser that comes with NVIDIA's driver.

use super::Errand;
use super::network::{Network, Planes};
use crate::optix::{Context, OptixDenoiser};
use crate::{Device, FaultKind, Result};

pub(super) struct OptixNetwork(OptixDenoiser);

impl OptixNetwork {
    pub fn open(device: &Device) -> Result<Option<Self>> {
        match Context::open(device) {
            Err(error) if error.kind == FaultKind::NoOptix => Ok(None),
            context => OptixDenoiser::new(context?).map(|denoiser| Some(Self(denoiser))),
        }
    }
}

impl Network for OptixNetwork {
    fn needs_help(&self) -> bool {
        true
    }

    fn run(&mut self, planes: &Planes, _: Errand) -> Result<bool> {
        self.0.run(planes.size, [planes.color, planes.albedo, planes.normal], planes.answer).map(|()| true)
    }
}
