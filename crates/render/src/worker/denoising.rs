//! Finds the best denoiser that works, and takes the next when one fails.

use candela_device::{DenoiseMethod, DenoiseMethods, Device, DeviceError, FaultKind, NoiseFilter, Result};
use candela_document::format_bytes;
use candela_settings::Denoiser;

use super::link::tell;
use crate::process::protocol::Report;

/// About what OIDN takes of the host's memory for each pixel of a window, and the most pixels in one.
const OIDN_BYTES_PER_PIXEL: u64 = 500;
const WINDOW_PIXELS: u64 = 2304 * 2304;

pub(super) struct Denoising {
    /// Those that have failed, and those that this machine lacks.
    skipped: DenoiseMethods,
    filter: Option<NoiseFilter>,
    /// The most that the filter has had room for.
    pixels: u64,
}

impl Denoising {
    pub fn without(failed: DenoiseMethods) -> Self {
        Self { skipped: failed, filter: None, pixels: 0 }
    }

    pub fn method(&self) -> Option<DenoiseMethod> {
        self.filter.as_ref().map(NoiseFilter::method)
    }

    /// Does `work` on so many pixels with one filter after another, until it succeeds. An error is the device's own.
    pub fn with_the_best<T>(
        &mut self,
        device: &Device,
        wanted: Denoiser,
        pixels: u64,
        mut work: impl FnMut(&mut NoiseFilter) -> Result<T>,
    ) -> Result<T> {
        for method in DenoiseMethod::ranked(wanted) {
            if self.skipped.contains(method) {
                continue;
            }
            match self.ready(device, method, pixels).and_then(|filter| filter.map(&mut work).transpose()) {
                Ok(Some(outcome)) => return Ok(outcome),
                Ok(None) => {}
                Err(error) if method == DenoiseMethod::Builtin || device.finish().is_err() => {
                    return Err(error);
                }
                Err(error) => tell(&Report::DenoiserFailed { method, cause: error.to_string() }),
            }
            self.filter = None;
            self.skipped.insert(method);
        }
        unreachable!("the built-in filter is never skipped")
    }

    fn ready(
        &mut self,
        device: &Device,
        method: DenoiseMethod,
        pixels: u64,
    ) -> Result<Option<&mut NoiseFilter>> {
        if self.method() != Some(method) {
            // Its parent must know whom to blame for a crash.
            tell(&Report::Denoiser(method));
            (self.filter, self.pixels) = (None, 0);
            self.filter = NoiseFilter::open(device, method)?;
        }
        let more = pixels.min(WINDOW_PIXELS).saturating_sub(self.pixels);
        if self.method() == Some(DenoiseMethod::OidnOnCpu) && more > 0 {
            // The system would grant too much, and end some process when it is used.
            let (needed, free) = (more * OIDN_BYTES_PER_PIXEL, candela_scene::free_memory_bytes());
            if needed > free {
                let message = format!(
                    "it needs {} of memory, and {} is free",
                    format_bytes(needed),
                    format_bytes(free)
                );
                return Err(DeviceError::new(FaultKind::OutOfMemory, message));
            }
            self.pixels += more;
        }
        Ok(self.filter.as_mut())
    }
}
