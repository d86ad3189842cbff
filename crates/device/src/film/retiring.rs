//! The test of which pixels need no more samples.

use candela_shaders::abi::{Film, RetireParams};

use crate::denoise::region_in;
use crate::{Device, DeviceBuffer, DeviceId, DeviceOptions, FilmLayout, Kernel, RenderSettings, Result};

/// Returns how many go on.
pub(crate) fn retire(
    device: &Device,
    film: Film,
    settings: &RenderSettings,
    counter: &DeviceBuffer<u32>,
) -> Result<u64> {
    let RenderSettings { noise_threshold, region, .. } = *settings;
    if noise_threshold.is_none() && region.is_none() {
        return Ok(film.radiance.len);
    }
    counter.zero()?;
    let params = RetireParams {
        film,
        active_pixels: counter.view(),
        region: region_in(film, settings),
        threshold: noise_threshold.unwrap_or(0.0),
        dark_radiance: 0.1 / settings.noise_exposure_stops.unwrap_or(0.0).exp2(),
    };
    device.launch(Kernel::new("develop", "retire_clean_pixels"), film.radiance.len as u32, &params)?;
    Ok(counter.read(0..1)?[0].into())
}

/// What `Tracer::retire_clean_pixels` does, for a paged film. It must be aligned to 16 bytes, as shared memory is.
pub fn retire_on_the_host(film: &mut [u8], settings: &RenderSettings) -> Result<u64> {
    let (cpu, tile) = (Device::open(DeviceOptions::new(DeviceId::Cpu))?, settings.film_tile());
    let counter = cpu.allocate("active_pixels", 1)?;
    cpu.with_host_memory("film", film, |bytes| {
        retire(&cpu, FilmLayout::of(settings).view(bytes, [tile.x, tile.y]), settings, &counter)
    })
}
