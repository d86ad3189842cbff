//! The film on the device: snapshots, frames, and the test of which pixels are clean.

use std::sync::Arc;

use candela_shaders::abi::{Film, RetireParams, SobolEntry};

use super::{Tracer, sobol};
use crate::{
    Device, DeviceBuffer, DeviceError, FaultKind, FilmLayout, FilmSnapshot, Kernel, Layer, MAX_IMAGE_SIDE,
    RenderSettings, Result, Tile, ToneMapping,
};

/// Where a frame goes: RGBA8 in sRGB, the film's size, top row first.
pub enum FrameTarget<'a> {
    /// The kernel writes device memory, which is then copied here.
    Host(&'a mut [u8]),
    /// The kernel writes here.
    Device { address: u64, bytes: usize },
}

/// Its buffers may be larger than the film, so that a preview needs no new ones.
pub struct ResidentFilm {
    pub settings: RenderSettings,
    pub layout: FilmLayout,
    bytes: DeviceBuffer<u8>,
    snapshot: Arc<DeviceBuffer<u8>>,
    frame: DeviceBuffer<u8>,
    active_pixels: DeviceBuffer<u32>,
    pub sobol: DeviceBuffer<SobolEntry>,
    pub rays: DeviceBuffer<u64>,
}

impl ResidentFilm {
    pub fn new(device: &Device, settings: &RenderSettings, old: Option<Self>) -> Result<Self> {
        let (layout, tile) = (FilmLayout::of(settings), settings.film_tile());
        let fits = |start: u32, len: u32, side: u32| {
            len > 0 && start.saturating_add(len) <= side && side <= MAX_IMAGE_SIDE
        };
        if !fits(tile.x, tile.width, settings.size[0]) || !fits(tile.y, tile.height, settings.size[1]) {
            let message = format!("{tile:?} is no part of an image of {:?} pixels", settings.size);
            return Err(DeviceError::new(FaultKind::BadLaunch, message));
        }
        let frame_bytes = 4 * layout.pixel_count();
        let film = match old.filter(|old| old.bytes.len() >= layout.bytes() && old.frame.len() >= frame_bytes)
        {
            Some(old) => {
                old.bytes.zero_part(0..layout.bytes())?;
                Self { settings: settings.clone(), layout, ..old }
            }
            None => Self {
                settings: settings.clone(),
                layout,
                bytes: device.allocate("film", layout.bytes())?,
                snapshot: Arc::new(device.allocate_unwritten("snapshot", layout.bytes())?),
                frame: device.allocate_unwritten("frame", frame_bytes)?,
                active_pixels: device.allocate("active_pixels", 1)?,
                sobol: device.upload("sobol", &sobol::table())?,
                rays: device.allocate("rays", 1)?,
            },
        };
        device.watch_film(tile)?;
        Ok(film)
    }

    pub fn view(&self) -> Film {
        let Tile { x, y, width, height } = self.settings.film_tile();
        let (radiance, noise) = (self.layout.layer(Layer::Radiance), self.layout.layer(Layer::Noise));
        Film { radiance: self.bytes.part(radiance), noise: self.bytes.part(noise), x, y, width, height }
    }
}

fn too_small(what: &str, bytes: usize, needed: usize) -> DeviceError {
    DeviceError::new(FaultKind::BadLaunch, format!("{what} has {bytes} bytes, but needs {needed}"))
}

impl Tracer {
    pub fn film_size(&self) -> Result<[u32; 2]> {
        self.film().map(|film| [film.layout.width, film.layout.height])
    }

    /// A quick copy on the device, which the caller can then fetch at leisure.
    pub fn snapshot(&mut self) -> Result<FilmSnapshot> {
        let film = self.film()?;
        let bytes = film.layout.bytes();
        let copy = match Arc::strong_count(&film.snapshot) {
            1 => film.snapshot.clone(),
            _ => Arc::new(self.device.allocate_unwritten("snapshot", bytes)?),
        };
        copy.copy_from(&film.bytes, bytes)?;
        self.device.finish()?;
        Ok(FilmSnapshot { copy, bytes })
    }

    /// Puts a snapshot's bytes back, after `start` with the same settings.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<()> {
        let film = self.film()?;
        let bytes = film.layout.bytes();
        film.bytes
            .write(0, snapshot.get(..bytes).ok_or_else(|| too_small("the snapshot", snapshot.len(), bytes))?)
    }

    /// Returns when the frame is written.
    pub fn tone_map(&mut self, mapping: &ToneMapping, target: FrameTarget) -> Result<()> {
        let film = self.film()?;
        let (radiance, needed) = (film.view().radiance, 4 * film.layout.pixel_count());
        match target {
            FrameTarget::Host(host) if host.len() >= needed => {
                self.device.tone_map(radiance, mapping, film.frame.part(0..needed))?;
                film.frame.read_without_waiting(0, &mut host[..needed])
            }
            FrameTarget::Device { address, bytes } if bytes >= needed => {
                let frame = self.device.borrow_memory("output_buffer", address, needed / 4)?;
                self.device.tone_map(radiance, mapping, frame.view())
            }
            FrameTarget::Host(host) => Err(too_small("the output buffer", host.len(), needed)),
            FrameTarget::Device { bytes, .. } => Err(too_small("the output buffer", bytes, needed)),
        }
    }

    /// Stops sampling the pixels that are under the noise threshold, and returns how many go on. To keep a
    /// render repeatable, call it only at fixed sample counts.
    pub fn retire_clean_pixels(&mut self) -> Result<u64> {
        let film = self.film()?;
        let pixels = film.layout.pixel_count() as u32;
        let Some(threshold) = film.settings.noise_threshold else { return Ok(pixels.into()) };
        film.active_pixels.zero()?;
        let params = RetireParams {
            film: film.view(),
            active_pixels: film.active_pixels.view(),
            threshold,
            padding: 0,
        };
        self.device.launch(Kernel::new("develop", "retire_clean_pixels"), pixels, &params)?;
        self.device.finish()?;
        Ok(film.active_pixels.read(0..1)?[0].into())
    }
}
