//! The film as bytes: named layers, one after the other. Snapshots hold it so, and so does the device.

use std::ops::Range;
use std::sync::Arc;

pub use candela_shaders::abi::FilmPixel;
use candela_shaders::abi::{self, Buffer, NoisePixel, ToneMapParams};

use crate::{
    Device, DeviceBuffer, DeviceId, DeviceOptions, Kernel, RenderSettings, Result, ToneCurve, ToneMapping,
};

pub(crate) const TONE_MAP: Kernel = Kernel::new("develop", "tone_map");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    Radiance,
    /// Only when sampling is adaptive.
    Noise,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FilmLayout {
    pub width: u32,
    pub height: u32,
    has_noise: bool,
}

impl FilmLayout {
    pub fn of(settings: &RenderSettings) -> Self {
        let tile = settings.film_tile();
        Self { width: tile.width, height: tile.height, has_noise: settings.noise_threshold.is_some() }
    }

    pub fn pixel_count(&self) -> usize {
        self.width as usize * self.height as usize
    }

    /// Where a layer's bytes lie; empty when the film lacks it.
    pub fn layer(&self, layer: Layer) -> Range<usize> {
        let radiance_end = self.pixel_count() * size_of::<FilmPixel>();
        let noise_bytes = if self.has_noise { self.pixel_count() * size_of::<NoisePixel>() } else { 0 };
        match layer {
            Layer::Radiance => 0..radiance_end,
            Layer::Noise => radiance_end..radiance_end + noise_bytes,
        }
    }

    pub fn bytes(&self) -> usize {
        self.layer(Layer::Noise).end
    }

    /// By rows from the top. `film` must be aligned to 16 bytes, as shared memory is.
    pub fn radiance<'a>(&self, film: &'a [u8]) -> &'a [FilmPixel] {
        bytemuck::cast_slice(&film[self.layer(Layer::Radiance)])
    }
}

/// The film at one moment, still on the device.
pub struct FilmSnapshot {
    pub(crate) copy: Arc<DeviceBuffer<u8>>,
    pub(crate) bytes: usize,
}

impl FilmSnapshot {
    /// Meant for another thread, while launches go on. Fills the start of `film`.
    pub fn copy_to(&self, film: &mut [u8]) -> Result<()> {
        self.copy.read_without_waiting(0, &mut film[..self.bytes])
    }
}

impl Device {
    pub(crate) fn tone_map(
        &self,
        radiance: Buffer<FilmPixel>,
        mapping: &ToneMapping,
        frame: Buffer<u32>,
    ) -> Result<()> {
        let curve = match mapping.curve {
            ToneCurve::Neutral => abi::CURVE_NEUTRAL,
            ToneCurve::Srgb => abi::CURVE_SRGB,
        };
        let gain = mapping.exposure_stops.exp2();
        let params = ToneMapParams { radiance, bad_pixels: self.bad_pixels(), frame, gain, curve };
        self.launch(TONE_MAP, radiance.len as u32, &params)?;
        self.finish()
    }
}

/// With the kernel that the screen's frames come from, so that a saved image matches them.
pub fn tone_map_on_host(layout: &FilmLayout, film: &[u8], mapping: &ToneMapping) -> Result<Vec<[u8; 4]>> {
    let cpu = Device::open(DeviceOptions::new(DeviceId::Cpu))?;
    let radiance = cpu.upload("film", &film[layout.layer(Layer::Radiance)])?;
    let frame = cpu.allocate::<[u8; 4]>("frame", layout.pixel_count())?;
    cpu.tone_map(radiance.part(0..radiance.len()), mapping, frame.part(0..frame.len()))?;
    frame.read(0..frame.len())
}
