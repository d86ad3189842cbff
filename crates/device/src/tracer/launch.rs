//! Splits a launch into batches, and hands them to the device's scheduler.

use std::ops::Range;

use candela_shaders::abi::{self, Batch, Buffer, Job, PixelLoopParams, WAVE_PATHS};

use super::probes::probing;
use super::samples::SampleBuffers;
use super::wavefront::{CARRY_PHOTONS, CallOff, Pipeline, Queues};
use super::{MOST_SAMPLES_IN_A_BATCH, Techniques, Tracer, required};
use crate::accelerator::{Accelerator, Optix};
use crate::{AcceleratorKind, DeviceError, Exception, FaultKind, Injection, Kernel, KernelLaunch, Result};

const RENDER_PATHS: Kernel = Kernel::new("paths", "render_paths");
const COUNT_STEPS: Kernel = Kernel::new("traversal_steps", "count_steps");

#[derive(Clone, Debug, Default)]
pub struct LaunchReport {
    pub paths: u64,
    pub rays: u64,
    /// What its last samples had beside paths from the camera.
    pub techniques: Techniques,
    /// The first few that validation found.
    pub exceptions: Vec<Exception>,
}

/// Batches of at most `capacity` paths and nearly equal size, which give each pixel its samples in order.
pub(super) fn batches(samples: Range<u32>, pixels: Range<u32>, capacity: u64) -> Vec<Batch> {
    let mut batches = Vec::new();
    let mut first_sample = samples.start;
    while first_sample < samples.end && !pixels.is_empty() {
        let sample_shift =
            u64::from((samples.end - first_sample).min(MOST_SAMPLES_IN_A_BATCH)).min(capacity).ilog2();
        let count = (pixels.len() as u64).div_ceil(capacity >> sample_shift);
        let size = (pixels.len() as u64).div_ceil(count) as u32;
        batches.extend(pixels.clone().step_by(size as usize).map(|first_pixel| Batch {
            first_pixel,
            pixel_count: size.min(pixels.end - first_pixel),
            first_sample,
            sample_shift,
        }));
        first_sample += 1 << sample_shift;
    }
    batches
}

impl Tracer {
    /// Adds these samples to these rows of the film, and waits for them. After an error the film is not to be
    /// trusted.
    pub fn launch(&mut self, samples: Range<u32>, rows: Range<u32>) -> Result<LaunchReport> {
        self.launch_unless(samples, rows, None).map(Option::unwrap_or_default)
    }

    /// As `launch`, but a card asks now and then whether to go on, until the first samples join the film. None if it has
    /// given up, which leaves the film as it was.
    pub fn launch_unless(
        &mut self,
        samples: Range<u32>,
        rows: Range<u32>,
        call_off: CallOff,
    ) -> Result<Option<LaunchReport>> {
        let job = self.begin_launch(samples.start)?;
        if self.band_rows().is_some() {
            return Err(DeviceError::new(FaultKind::BadLaunch, "a paged film takes its launches in bands"));
        }
        self.launch_rows(
            job,
            samples,
            rows.start.min(job.film.height)..rows.end.min(job.film.height),
            call_off,
        )
    }

    pub(super) fn begin_launch(&mut self, sample: u32) -> Result<Job> {
        self.frames.film_changed();
        self.allocate_queues()?;
        let job = self.job()?;
        let (width, height) = (job.film.width, job.film.height);
        if let Some(injection) = self.injection.take() {
            self.cause(injection, job, height / 2 * width + width / 2, sample)?;
        }
        Ok(job)
    }

    pub(super) fn launch_rows(
        &self,
        job: Job,
        samples: Range<u32>,
        rows: Range<u32>,
        mut call_off: CallOff,
    ) -> Result<Option<LaunchReport>> {
        self.film()?.rays.zero()?;
        let pixels = rows.start * job.film.width..rows.end * job.film.width;
        let paths = pixels.len() as u64 * samples.len() as u64;
        let capacity = self.batch_capacity();
        if samples.contains(&0) && job.film.guides.len > 0 {
            batches(0..1, pixels.clone(), capacity)
                .into_iter()
                .try_for_each(|batch| self.add_batch(Job { batch, ..probing(job) }, None).map(drop))?;
            // Probes are no part of the image.
            self.film()?.rays.zero()?;
        }
        let (mut first, mut techniques) = (samples.start, Techniques::default());
        while first < samples.end && !pixels.is_empty() {
            let (job, end) = self.equip(job, first..samples.end)?;
            for batch in batches(first..end, pixels.clone(), capacity) {
                if !self.add_batch(Job { batch, ..job }, call_off.take())? {
                    return self.device.take_exceptions().map(|_| None);
                }
            }
            techniques =
                Techniques { photons: job.photons.paths_per_sample > 0, guiding: job.guiding.cells.len > 0 };
            first = end;
        }
        self.device.finish()?;
        let rays = self.film()?.rays.read(0..1)?[0];
        Ok(Some(LaunchReport { paths, rays, techniques, exceptions: self.device.take_exceptions()? }))
    }

    /// In paths.
    pub(super) fn batch_capacity(&self) -> u64 {
        self.queues.as_ref().map_or(u32::MAX.into(), |queues| queues.capacity() as u64)
    }

    /// False if it was called off.
    fn add_batch(&self, mut job: Job, call_off: CallOff) -> Result<bool> {
        if job.view == abi::VIEW_TRAVERSAL_STEPS {
            return self
                .device
                .launch(COUNT_STEPS, job.batch.pixel_count, &self.with_trees(&job)?)
                .map(|()| true);
        }
        let Some(queues) = &self.queues else { return self.follow_batch(&job).map(|()| true) };
        job.samples = queues.samples.view(&job, self.wanted()?);
        if !queues.trace_batch(&self.device, &*self.accelerator, self.pipeline(&job)?, &job, call_off)? {
            return Ok(false);
        }
        Queues::accumulate(&self.device, &job).map(|()| true)
    }

    pub(super) fn follow_batch(&self, job: &Job) -> Result<()> {
        if self.device.cuda().is_some() {
            let (queues, pipeline) = (required(&self.queues, "queues")?, self.pipeline(job)?);
            return queues.trace_batch(&self.device, &*self.accelerator, pipeline, job, None).map(drop);
        }
        let waves = job.batch.pixel_count.div_ceil(WAVE_PATHS >> job.batch.sample_shift);
        self.device.launch(RENDER_PATHS, waves, &self.with_trees(job)?)
    }

    /// The batch's pixels are light paths.
    pub(super) fn follow_light_batch(&self, mut job: Job) -> Result<()> {
        let Some(queues) = &self.queues else {
            return self.device.launch(
                CARRY_PHOTONS,
                job.batch.pixel_count.div_ceil(WAVE_PATHS),
                &self.with_trees(&job)?,
            );
        };
        job.samples = queues.samples.view(&job, self.wanted()?);
        queues.trace_light_paths(&self.device, &*self.accelerator, self.pipeline(&job)?, &job)
    }

    fn with_trees(&self, job: &Job) -> Result<PixelLoopParams> {
        let filter = self.pipeline(job)?.filter;
        let trees = self.accelerator.trees(filter).or_else(|| self.step_counter.as_ref()?.trees(filter));
        Ok(PixelLoopParams { job: *job, trees: *required(&trees, "BVH")? })
    }

    pub(super) fn pipeline(&self, job: &Job) -> Result<Pipeline> {
        let pipeline =
            Pipeline::of(self.scene()?, job.view == abi::VIEW_LIGHT, &self.film()?.settings, self.wanted()?);
        Ok(if job.guiding.cells.len > 0 { pipeline.guided() } else { pipeline })
    }

    /// Runs one sample through the real kernels, and leaves the film alone.
    pub(super) fn follow_sample(&self, mut job: Job, film_pixel: u32, sample: u32) -> Result<SampleBuffers> {
        job.batch = Batch { first_pixel: film_pixel, pixel_count: 1, first_sample: sample, sample_shift: 0 };
        // A retired pixel can be followed too.
        job.film.noise = Buffer::EMPTY;
        let found = SampleBuffers::allocate(&self.device, 1, self.wanted()?.with_probes())?;
        job.samples = found.view(&job, self.wanted()?);
        self.follow_batch(&job)?;
        self.device.finish()?;
        Ok(found)
    }

    fn cause(&self, injection: Injection, job: Job, film_pixel: u32, sample: u32) -> Result<()> {
        let in_optix = self.accelerator.kind() == AcceleratorKind::Optix;
        let (kernel, place) = match self.device.cuda() {
            None => (RENDER_PATHS, 0),
            Some(_) if in_optix => (Optix::KERNEL, abi::INJECT_IN_OPTIX),
            Some(_) => (self.pipeline(&job)?.shade, 0),
        };
        let injection = match (injection, self.device.cuda()) {
            (Injection::IllegalAddress, _) => abi::INJECT_ILLEGAL_ADDRESS,
            (Injection::MisalignedAddress, _) => abi::INJECT_MISALIGNED_ADDRESS,
            (Injection::Hang, _) => abi::INJECT_HANG,
            (Injection::BadIndex, _) => abi::INJECT_BAD_INDEX,
            (Injection::BadPtx, None) => abi::INJECT_BAD_INSTRUCTION,
            (Injection::BadPtx, Some(_)) if in_optix => return Optix::load_damaged(&self.device),
            (Injection::BadPtx, Some(cuda)) => return cuda.load_damaged(kernel),
            (Injection::OutOfMemory, cuda) => {
                // A system that overcommits refuses only what exceeds the address space.
                let bytes =
                    if cuda.is_some() { 2 * self.device.memory()?.total_bytes as usize } else { 1 << 60 };
                let launch = Some(KernelLaunch { kernel: kernel.name.into(), threads: 0 });
                let error = self.device.allocate_unwritten::<u8>("path_radiance", bytes).err();
                let granted = || DeviceError::new(FaultKind::Other, "the injected allocation succeeded");
                return Err(DeviceError { launch, ..error.unwrap_or_else(granted) });
            }
        };
        self.follow_sample(Job { injection: injection | place, ..job }, film_pixel, sample).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn batches_give_each_pixel_each_sample_once_and_in_order(
            (first, samples) in (0..1000u32, 0..700u32), (first_pixel, pixels) in (0..50u32, 0..200u32), capacity in 1..5000u64,
        ) {
            let mut next_sample = vec![first; pixels as usize];
            for batch in super::batches(first..first + samples, first_pixel..first_pixel + pixels, capacity) {
                prop_assert!(u64::from(batch.pixel_count << batch.sample_shift) <= capacity);
                for next in &mut next_sample[(batch.first_pixel - first_pixel) as usize..][..batch.pixel_count as usize] {
                    prop_assert_eq!(*next, batch.first_sample);
                    *next += 1 << batch.sample_shift;
                }
            }
            prop_assert!(next_sample.iter().all(|&next| next == first + samples));
        }
    }
}
