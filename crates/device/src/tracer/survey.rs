//! Pilot paths from the camera, and what a few of them say of the image's brightness and noise.

use std::ops::Range;

use bytemuck::Zeroable;
use candela_shaders::abi::{Camera, FINDINGS_PER_PATH, Film, Job, Photons, Samples};
use glam::{Vec2, Vec4};

use super::Tracer;
use super::launch::batches;
use crate::{DeviceBuffer, Result};

pub const SAMPLES: u32 = 2;
/// Fewer for a small image.
const PIXELS: Range<u32> = 2304..16384;
/// Its pixels are judged in squares of this side, which have enough samples to catch light that is hard to find.
const BLOCK_SIDE: u32 = 11;
/// Neither a lamp in view nor a black background is usual.
const USUAL_QUANTILE: f64 = 0.6;

#[derive(Clone, Debug)]
pub struct Survey {
    /// Of a usual pixel.
    pub brightness: f64,
    pub variance: f64,
    pub rays_per_path: f64,
    /// The blocks' mean radiance.
    blocks: Vec<f64>,
    width: u32,
}

impl Survey {
    pub fn brightness_at(&self, slot: usize) -> f64 {
        self.blocks[block_of(slot as u32 / SAMPLES, self.width)]
    }

    pub fn relative_variance(&self) -> f64 {
        self.variance / self.brightness.powi(2)
    }
}

/// The same view with about so many pixels. It depends on neither the seed nor the part of the image that is wanted.
pub fn pilot_of(job: &Job, image_size: Vec2, pixels: u32) -> Job {
    let (camera, half) = (job.camera, image_size / 2.0);
    let width = ((pixels as f32 * half.x / half.y).sqrt() as u32).clamp(1, pixels);
    let height = pixels / width;
    let own_half = Vec2::new(width as f32, height as f32) / 2.0;
    let [center_x, center_y] = (Vec2::new(camera.center_x, camera.center_y) / half * own_half).to_array();
    // Its pixels need not be square.
    let (right, down) = (camera.right * half.x / own_half.x, camera.down * half.y / own_half.y);
    Job {
        film: Film { width, height, ..Film::zeroed() },
        camera: Camera { center_x, center_y, right, down, aperture_radius: 0.0, ..camera },
        seed: 0,
        has_tent_filter: 0,
        ..*job
    }
}

pub fn pixels_of(image_size: Vec2) -> f64 {
    image_size.as_dvec2().element_product()
}

pub fn survey_of(job: &Job, image_size: Vec2) -> Job {
    pilot_of(job, image_size, ((pixels_of(image_size) / 2.0) as u32).clamp(PIXELS.start, PIXELS.end))
}

fn block_of(pixel: u32, width: u32) -> usize {
    (pixel / width / BLOCK_SIDE * width.div_ceil(BLOCK_SIDE) + pixel % width / BLOCK_SIDE) as usize
}

fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    let place = (values.len() as f64 * share) as usize;
    *values.select_nth_unstable_by(place, f64::total_cmp).1
}

impl Tracer {
    pub(super) fn survey(&self, room: &mut Option<DeviceBuffer<Vec4>>, job: &Job) -> Result<Survey> {
        let (job, rays) = (survey_of(job, self.image_size()?), &self.film()?.rays);
        let (width, pixels) = (job.film.width, job.film.width * job.film.height);
        let room = self.device.at_least(room, "survey", (SAMPLES * PIXELS.end) as usize)?;
        let rays_before = rays.read(0..1)?[0];
        for batch in batches(0..SAMPLES, 0..pixels, self.batch_capacity()) {
            let first_slot = (SAMPLES * batch.first_pixel) as usize;
            let samples = Samples { radiance: room.part(first_slot..room.len()), ..Samples::zeroed() };
            let findings = job.photons.findings.after(first_slot * FINDINGS_PER_PATH as usize);
            self.follow_batch(&Job { batch, samples, photons: Photons { findings, ..job.photons }, ..job })?;
        }
        let mut blocks = vec![(0.0, 0.0, 0.0); block_of(pixels - 1, width) + 1];
        let grey = |sample: &Vec4| f64::from(sample.truncate().element_sum()) / 3.0;
        let samples = Vec::from_iter(room.read(0..(SAMPLES * pixels) as usize)?.iter().map(grey));
        for (pixel, [a, b]) in (0..pixels).zip(samples.as_chunks::<2>().0) {
            let (count, sum, squares) = &mut blocks[block_of(pixel, width)];
            (*count, *sum, *squares) = (*count + 1.0, *sum + (a + b) / 2.0, *squares + (a - b).powi(2) / 2.0);
        }
        let means = Vec::from_iter(blocks.iter().map(|(count, sum, _)| sum / count));
        let mut brightness = quantile(means.clone(), USUAL_QUANTILE);
        if brightness == 0.0 {
            // A small subject in the dark, or light that paths hardly ever find.
            let most = quantile(samples.clone(), 0.99);
            brightness = samples.iter().map(|sample| sample.min(most)).sum::<f64>() / samples.len() as f64;
        }
        Ok(Survey {
            brightness,
            variance: quantile(
                blocks.iter().map(|(count, _, squares)| squares / count).collect(),
                USUAL_QUANTILE,
            ),
            blocks: means,
            width,
            rays_per_path: (rays.read(0..1)?[0] - rays_before) as f64 / samples.len() as f64,
        })
    }
}
