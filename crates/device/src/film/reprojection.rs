//! Keeps a moving view sharp: a small preview borrows its detail from the last picture at full size.

use bytemuck::Zeroable;
use candela_scene::Projection;
use candela_shaders::abi::{Buffer, Film, Pinhole, ReprojectParams};
use glam::{DVec3, Vec4};

use crate::denoise::Noisy;
use crate::{Device, DeviceBuffer, Kernel, RenderSettings, Result};

pub(crate) const REPROJECT: Kernel = Kernel::new("reproject", "reproject");

/// The CPU sharpens and tone-maps about as many in 20 ms.
const PIXELS_PER_CPU_THREAD: f64 = 200_000.0;

/// A denoised picture, and how far away each of its pixels is.
pub(crate) struct EarlierView {
    settings: RenderSettings,
    picture: DeviceBuffer<Vec4>,
    nearness: DeviceBuffer<f32>,
    sharpened: Option<DeviceBuffer<Vec4>>,
}

impl EarlierView {
    pub fn keep(
        device: &Device,
        film: Film,
        settings: &RenderSettings,
        picture: DeviceBuffer<Vec4>,
    ) -> Result<Self> {
        let nearness = device.allocate_unwritten("earlier_nearness", film.radiance.len as usize)?;
        let params = ReprojectParams { film, earlier_nearness: nearness.view(), ..Zeroable::zeroed() };
        device.launch(Kernel::new("reproject", "keep_nearness"), nearness.len() as u32, &params)?;
        Ok(Self { settings: settings.clone(), picture, nearness, sharpened: None })
    }

    /// Whether it shows the same scene in the same way, though from elsewhere.
    pub fn suits(&self, settings: &RenderSettings) -> bool {
        let [own, other] = [&self.settings, settings].map(|it| it.camera.aperture_radius);
        // The kernel's pinholes look through the middle of the picture.
        let is_shifted = [&self.settings, settings].iter().any(|it| it.camera.shift != glam::Vec2::ZERO);
        own == other
            && !is_shifted
            && self.settings == RenderSettings { camera: self.settings.camera, ..settings.clone() }
    }

    /// Returns a larger picture and its size, or none if the device has no time for more pixels.
    pub fn sharpen(
        &mut self,
        device: &Device,
        preview: &Noisy,
        clean: Buffer<Vec4>,
    ) -> Result<Option<(Buffer<Vec4>, [u32; 2])>> {
        let affordable = match device.cuda() {
            Some(_) => f64::INFINITY,
            None => PIXELS_PER_CPU_THREAD * f64::from(device.info().processors),
        };
        let share = (affordable / self.nearness.len() as f64).sqrt().min(1.0);
        let size = self.settings.size.map(|side| (f64::from(side) * share).ceil() as u32);
        if size[1] <= preview.film.height {
            return Ok(None);
        }
        let (pixels, origin) = (size[0] as usize * size[1] as usize, preview.settings.camera.eye);
        let params = ReprojectParams {
            film: preview.film,
            preview: clean,
            earlier: self.picture.part(0..self.nearness.len()),
            earlier_nearness: self.nearness.view(),
            target: device.at_least(&mut self.sharpened, "sharpened", pixels)?.part(0..pixels),
            preview_view: pinhole(preview.settings, preview.settings.size, origin),
            earlier_view: pinhole(&self.settings, self.settings.size, origin),
            target_view: pinhole(preview.settings, size, origin),
            dark: 0.05 / preview.gain,
            padding: 0,
        };
        device.launch(REPROJECT, pixels as u32, &params)?;
        Ok(Some((params.target, size)))
    }
}

/// Floats are exact only near `origin`.
fn pinhole(settings: &RenderSettings, [width, height]: [u32; 2], origin: DVec3) -> Pinhole {
    let ([right, down, forward], camera) = (settings.view_axes(), settings.camera);
    Pinhole {
        eye: (camera.eye - origin).as_vec3(),
        right,
        down,
        forward,
        pixel_size: settings.image_height(1.0) / height as f32,
        is_orthographic: matches!(camera.projection, Projection::Orthographic { .. }).into(),
        width,
        height,
    }
}
