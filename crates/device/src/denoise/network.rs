//! What every neural denoiser shares: its inputs, its windows, and the test that it must pass.

use candela_shaders::abi::NetworkParams;
use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::spans::{MARGIN, spans};
use super::{Errand, Noisy, region_in};
use crate::{Device, DeviceBuffer, DeviceError, FaultKind, Kernel, Result};

const GATHER: Kernel = Kernel::new("network", "denoise_gather");
const BLEND: Kernel = Kernel::new("network", "denoise_blend");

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
            return Ok(Self { network, store });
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
        // A region sees nothing around it, as in a film that is cut to it.
        let mut areas = vec![[0, 0, film.width, film.height], region_in(film, noisy.settings)];
        areas.dedup();
        for [left, top, end, bottom] in areas {
            let (columns, rows) = (spans(left..end, MARGIN), spans(top..bottom, MARGIN));
            for (row, column) in rows.iter().flat_map(|row| columns.iter().map(move |column| (row, column))) {
                let planes = self.store.planes(device, [column, row].map(|span| span.window.len() as u32))?;
                let plane = |buffer: &DeviceBuffer<Vec4>| buffer.part(0..planes.pixels() as usize);
                for is_alpha in 0..=u32::from(noisy.is_transparent()) {
                    let params = NetworkParams {
                        film,
                        color: plane(planes.color),
                        albedo: plane(planes.albedo),
                        normal: plane(planes.normal),
                        answer: plane(planes.answer),
                        clean: clean.part(0..film.radiance.len as usize),
                        window: [column.window.start, row.window.start, column.window.end, row.window.end],
                        core: [column.core.start, row.core.start, column.core.end, row.core.end],
                        axes: [right, -down, -forward],
                        gain: noisy.gain,
                        is_alpha,
                        is_transparent: noisy.is_transparent().into(),
                    };
                    device.launch(GATHER, planes.pixels(), &params)?;
                    if !self.network.run(&planes, errand)? {
                        return Ok(false);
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
    use super::*;
    use crate::{DeviceId, DeviceOptions};

    /// Answers with a function of each pixel's colour.
    struct Pointwise(fn(Vec4) -> Vec4);

    impl Network for Pointwise {
        fn run(&mut self, planes: &Planes, _: Errand) -> Result<bool> {
            let colors = planes.color.read(0..planes.pixels() as usize)?;
            planes.answer.write(0, &Vec::from_iter(colors.into_iter().map(self.0))).map(|()| true)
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
