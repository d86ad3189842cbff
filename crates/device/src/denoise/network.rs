//! What every neural denoiser shares: its inputs, its windows, and the test that it must pass.

use candela_shaders::abi::{BALANCE_BLOCK, Buffer, NetworkParams};
use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::builtin::Builtin;
use super::spans::{MARGIN, spans};
use super::{Errand, Noisy, region_in};
use crate::{Device, DeviceBuffer, DeviceError, FaultKind, Kernel, Result};

const GATHER: Kernel = Kernel::new("network", "denoise_gather");
const RETEXTURE: Kernel = Kernel::new("network", "denoise_retexture");
const BALANCE: Kernel = Kernel::new("network", "denoise_balance");
const BLEND: Kernel = Kernel::new("network", "denoise_blend");
/// Keeps the noise on dark textures from being magnified.
const ALBEDO_FLOOR: f32 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Care {
    /// For a picture that will soon be replaced: a smaller network, where there is one.
    Draft,
    Final,
}

/// Images of one size, whose first three channels count. The colours' geometric mean is about middle grey.
pub(super) struct Planes<'a> {
    pub size: [u32; 2],
    pub color: &'a DeviceBuffer<Vec4>,
    /// A network may overwrite these two.
    pub albedo: &'a DeviceBuffer<Vec4>,
    pub normal: &'a DeviceBuffer<Vec4>,
    pub answer: &'a DeviceBuffer<Vec4>,
}

impl Planes<'_> {
    pub fn pixels(&self) -> u32 {
        self.size[0] * self.size[1]
    }
}

pub(super) trait Network {
    /// Whether it blurs textures, and can make a whole surface too bright or too dark. It then gets the light with no
    /// textures, and its answer is brought back to the samples' level and mixed with our own filter's.
    fn needs_help(&self) -> bool {
        false
    }

    /// False if it was called off.
    fn run(&mut self, planes: &Planes, errand: Errand) -> Result<bool>;
}

/// Keeps its memory from one window to the next.
#[derive(Default)]
pub(super) struct PlaneStore([Option<DeviceBuffer<Vec4>>; 4]);

impl PlaneStore {
    pub fn planes(&mut self, device: &Device, size: [u32; 2]) -> Result<Planes<'_>> {
        let ([color, albedo, normal, answer], pixels) = (&mut self.0, size[0] as usize * size[1] as usize);
        Ok(Planes {
            size,
            color: device.at_least(color, "denoiser_color", pixels)?,
            albedo: device.at_least(albedo, "denoiser_albedo", pixels)?,
            normal: device.at_least(normal, "denoiser_normal", pixels)?,
            answer: device.at_least(answer, "denoiser_answer", pixels)?,
        })
    }
}

pub(super) struct Neural {
    network: Box<dyn Network>,
    store: PlaneStore,
    balances: Option<DeviceBuffer<Vec4>>,
    filter: Builtin,
    second_opinion: Option<DeviceBuffer<Vec4>>,
}

impl Neural {
    /// A library can load, report no error, and still give a black or a noisy picture. So it first cleans a grey one.
    pub fn tested(device: &Device, mut network: Box<dyn Network>) -> Result<Self> {
        const SIDE: u32 = 64;
        const GREY: f32 = 0.18;
        let (mut store, pixels) = (PlaneStore::default(), (SIDE * SIDE) as usize);
        let planes = store.planes(device, [SIDE; 2])?;
        let grain = |pixel: usize| {
            let bits =
                (pixel as u32).pow(2).wrapping_mul(0x9e37_79b9).rotate_left(13).wrapping_mul(0x85eb_ca6b);
            Vec4::splat(GREY * (0.5 + bits as f32 / u32::MAX as f32))
        };
        let noisy = Vec::from_iter((0..pixels).map(grain));
        planes.color.write(0, &noisy)?;
        planes.albedo.write(0, &vec![Vec4::splat(0.5); pixels])?;
        planes.normal.write(0, &vec![Vec4::Z; pixels])?;
        planes.answer.zero()?;
        network.run(&planes, Errand { care: Care::Draft, ..Errand::default() })?;
        let error =
            |image: &[Vec4]| image.iter().map(|it| it.truncate().distance_squared(Vec3::splat(GREY))).sum();
        let [before, after]: [f32; 2] = [error(&noisy), error(&planes.answer.read(0..pixels)?)];
        if after < 0.5 * before {
            return Ok(Self {
                network,
                store,
                balances: None,
                filter: Builtin::default(),
                second_opinion: None,
            });
        }
        let message = format!("it leaves {:.0}% of the error in a test picture", 100.0 * after / before);
        Err(DeviceError::new(FaultKind::Other, message))
    }

    pub fn clean(
        &mut self,
        device: &Device,
        noisy: &Noisy,
        errand: Errand,
        clean: &DeviceBuffer<Vec4>,
    ) -> Result<bool> {
        let (film, [right, down, forward]) = (noisy.film, noisy.settings.view_axes());
        let mut second_opinion = Buffer::EMPTY;
        if self.network.needs_help() {
            let filtered =
                device.at_least(&mut self.second_opinion, "denoiser_opinion", film.radiance.len as usize)?;
            self.filter.clean(device, noisy, errand.bands, filtered)?;
            second_opinion = filtered.view();
        }
        // A region sees nothing around it, as in a film that is cut to it.
        let mut areas = vec![[0, 0, film.width, film.height], region_in(film, noisy.settings)];
        areas.dedup();
        for [left, top, end, bottom] in areas {
            let (columns, rows) = (spans(left..end, MARGIN), spans(top..bottom, MARGIN));
            for (row, column) in rows.iter().flat_map(|row| columns.iter().map(move |column| (row, column))) {
                let planes = self.store.planes(device, [column, row].map(|span| span.window.len() as u32))?;
                let plane = |buffer: &DeviceBuffer<Vec4>| buffer.part(0..planes.pixels() as usize);
                let blocks: u32 = planes.size.iter().map(|side| side.div_ceil(BALANCE_BLOCK)).product();
                let balances =
                    device.at_least(&mut self.balances, "denoiser_balances", blocks as usize)?.view();
                for is_alpha in 0..=u32::from(noisy.is_transparent()) {
                    let is_helped = self.network.needs_help() && is_alpha == 0;

                    let params = NetworkParams {
                        film,
                        color: plane(planes.color),
                        albedo: plane(planes.albedo),
                        normal: plane(planes.normal),
                        answer: plane(planes.answer),
                        balances,
                        second_opinion,
                        clean: clean.part(0..film.radiance.len as usize),
                        window: [column.window.start, row.window.start, column.window.end, row.window.end],
                        core: [column.core.start, row.core.start, column.core.end, row.core.end],
                        axes: [right, -down, -forward],
                        gain: noisy.gain,
                        is_alpha,
                        is_transparent: noisy.is_transparent().into(),
                        albedo_floor: ALBEDO_FLOOR,
                        is_helped: is_helped.into(),
                    };
                    device.launch(GATHER, planes.pixels(), &params)?;
                    if !self.network.run(&planes, errand)? {
                        return Ok(false);
                    }
                    if is_helped {
                        device.launch(RETEXTURE, planes.pixels(), &params)?;
                        device.launch(BALANCE, blocks, &params)?;
                    }
                    device.launch(BLEND, (column.core.len() * row.core.len()) as u32, &params)?;
                }
            }
        }
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;
    use candela_scene::{Camera, UpAxis};
    use candela_shaders::abi::{Film, FilmPixel, GUIDE_STEPS, GuidePixel, NoisePixel};
    use glam::DVec3;

    use super::*;
    use crate::{DeviceId, DeviceOptions, RenderSettings};

    /// Answers with a function of each pixel's colour.
    struct Pointwise(fn(Vec4) -> Vec4);

    impl Network for Pointwise {
        fn run(&mut self, planes: &Planes, _: Errand) -> Result<bool> {
            let colors = planes.color.read(0..planes.pixels() as usize)?;
            planes.answer.write(0, &Vec::from_iter(colors.into_iter().map(self.0))).map(|()| true)
        }
    }

    /// Answers with the mean colour, and 8% more.
    struct BlurredAndBright;

    impl Network for BlurredAndBright {
        fn needs_help(&self) -> bool {
            true
        }

        fn run(&mut self, planes: &Planes, _: Errand) -> Result<bool> {
            let colors = planes.color.read(0..planes.pixels() as usize)?;
            let mean = colors.iter().sum::<Vec4>() / colors.len() as f32;
            planes.answer.write(0, &vec![mean * 1.08; colors.len()]).map(|()| true)
        }
    }

    #[test]
    fn a_network_that_needs_help_keeps_its_textures_and_its_light() {
        const SIDE: usize = 64;
        let cpu = Device::open(DeviceOptions::new(DeviceId::Cpu)).unwrap();
        // Stripes that reflect in proportion to their albedo and its floor, with 20% of noise in each pixel.
        let albedo = |pixel: usize| [0.2, 0.8][pixel % 2];
        let truth = |pixel: usize| albedo(pixel) + ALBEDO_FLOOR;
        let sum = |pixel: usize| Vec3::splat(16.0 * truth(pixel) * [0.8, 1.2][pixel / 2 % 2]);
        let guide = |pixel| GuidePixel {
            albedo: [(16.0 * GUIDE_STEPS * albedo(pixel)) as u16; 3],
            ..Zeroable::zeroed()
        };
        let pixels = 0..SIDE * SIDE;
        let radiance = Vec::from_iter(pixels.clone().map(|pixel| FilmPixel { sum: sum(pixel), samples: 16 }));
        let radiance = cpu.upload("film", &radiance).unwrap();
        let noise =
            cpu.upload("noise", &[NoisePixel { sum_of_squares: 32.0, retired: 0 }; SIDE * SIDE]).unwrap();
        let guides = cpu.upload("guides", &Vec::from_iter(pixels.clone().map(guide))).unwrap();
        let (radiance, noise, guides, side) = (radiance.view(), noise.view(), guides.view(), SIDE as u32);
        let film = Film { radiance, noise, guides, width: side, height: side, ..Zeroable::zeroed() };
        let camera = Camera::framing((DVec3::ZERO, DVec3::ONE), UpAxis::Y, 1.0);
        let noisy = Noisy { film, settings: &RenderSettings::new([side; 2], camera), gain: 1.0 };
        let clean = cpu.allocate("clean", pixels.len()).unwrap();
        let mut neural = Neural::tested(&cpu, Box::new(BlurredAndBright)).unwrap();
        neural.clean(&cpu, &noisy, Errand::default(), &clean).unwrap();
        for (pixel, clean) in clean.read(pixels).unwrap().into_iter().enumerate() {
            assert!((clean.y / truth(pixel) - 1.0).abs() < 0.02, "{pixel}: {clean}");
        }
    }

    #[test]
    fn a_network_that_cleans_nothing_or_spoils_the_picture_is_refused() {
        let cpu = Device::open(DeviceOptions::new(DeviceId::Cpu)).unwrap();
        let passes = |answer| Neural::tested(&cpu, Box::new(Pointwise(answer))).is_ok();
        assert!(passes(|color| color.lerp(Vec4::splat(0.18), 0.8)));
        assert!(!passes(|color| color) && !passes(|_| Vec4::ZERO) && !passes(|_| Vec4::NAN));
    }
}
