//! Takes the noise out of a film: by a neural network of Intel's or NVIDIA's, or by our own filter.

mod builtin;
mod method;
mod network;
mod noisy;
mod oidn;
mod oidn_library;
mod optix;
mod spans;

pub use method::{DenoiseMethod, DenoiseMethods};
pub use network::Care;
pub(crate) use noisy::{Noisy, gain_of, region_in};
pub use oidn_library::check_oidn;
pub(crate) use spans::{MARGIN, spans};

use glam::Vec4;

use self::builtin::Builtin;
use self::network::{Network, Neural};
use self::oidn::OidnNetwork;
use self::optix::OptixNetwork;
use crate::{Device, DeviceBuffer, Result};

/// A denoiser that is ready to work on one device.
pub struct NoiseFilter {
    method: DenoiseMethod,
    engine: Engine,
}

enum Engine {
    Builtin(Builtin),
    Neural(Box<Neural>),
}

/// How to go about one picture.
#[derive(Clone, Copy)]
pub struct Errand<'a> {
    pub care: Care,
    /// Of rows, in which the built-in filter works: more take shorter kernels and less memory.
    pub bands: u32,
    /// Asked now and then by a network on the CPU, which can take seconds.
    pub is_called_off: &'a (dyn Fn() -> bool + Sync),
}

impl Default for Errand<'_> {
    fn default() -> Self {
        Self { care: Care::Final, bands: 1, is_called_off: &|| false }
    }
}

impl NoiseFilter {
    pub fn builtin() -> Self {
        Self { method: DenoiseMethod::Builtin, engine: Engine::Builtin(Builtin::default()) }
    }

    /// None if this machine or device has no such denoiser. A network must first pass a test.
    pub fn open(device: &Device, method: DenoiseMethod) -> Result<Option<Self>> {
        fn boxed(network: Option<impl Network + 'static>) -> Option<Box<dyn Network>> {
            network.map(|network| Box::new(network) as _)
        }
        let network = match method {
            DenoiseMethod::OidnOnCard => boxed(OidnNetwork::on_card(device)?),
            DenoiseMethod::Optix => boxed(OptixNetwork::open(device)?),
            DenoiseMethod::OidnOnCpu => boxed(OidnNetwork::on_cpu(device)?),
            DenoiseMethod::Builtin => return Ok(Some(Self::builtin())),
        };
        let neural = network.map(|network| Neural::tested(device, network)).transpose()?;
        Ok(neural.map(|neural| Self { method, engine: Engine::Neural(Box::new(neural)) }))
    }

    pub fn method(&self) -> DenoiseMethod {
        self.method
    }

    /// Fills `clean` with radiance and premultiplied alpha. False if it was called off.
    pub(crate) fn clean(
        &mut self,
        device: &Device,
        noisy: &Noisy,
        errand: Errand,
        clean: &DeviceBuffer<Vec4>,
    ) -> Result<bool> {
        match &mut self.engine {
            Engine::Builtin(builtin) => builtin.clean(device, noisy, errand.bands, clean).map(|()| true),
            Engine::Neural(neural) => neural.clean(device, noisy, errand, clean),
        }
    }
}
