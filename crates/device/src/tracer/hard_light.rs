//! Decides what a film's samples need beside paths from the camera, and has it ready for them.
//!
//! Every decision rests on pilots with seeds of their own, and on counts. So it is the same for any worker, any seed and any
//! part of the image.

use std::ops::Range;

use candela_shaders::abi::{Job, VIEW_LIGHT};
use glam::Vec4;

use super::Tracer;
use super::caustics::{Caustics, CausticsRoom};
use super::guiding::{Course, FIRST_GUIDED_SAMPLE, GROW_TREES, GuidingRoom, TALLY_NOTES};
use super::survey::Survey;
use super::wavefront::TAKE_NOTES;
use crate::{DeviceBuffer, FaultKind, Integrator, Result};

/// A sample's variance, over the square of a usual pixel, from which guiding is tried.
const VARIANCE_WORTH_TRAINING: f64 = 2.0;
/// What guiding multiplies the cost of a ray by.
const COST_OF_GUIDING: f64 = 1.25;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Techniques {
    pub photons: bool,
    pub guiding: bool,
}

#[derive(Default)]
pub struct HardLight {
    /// Exactly these are used, whether they pay or not.
    pub insisted: Option<Techniques>,
    survey_room: Option<DeviceBuffer<Vec4>>,
    caustics_room: CausticsRoom,
    guiding_room: Option<GuidingRoom>,
    learned: Learned,
    /// Of the last pilot, whichever film had it.
    last_refused_photons: bool,
}

/// Of one film. Each is none until it is first needed.
#[derive(Default)]
struct Learned {
    /// Of the light that photons do not bring.
    survey: Option<Survey>,
    caustics: Option<Option<Caustics>>,
    training: Option<Option<Training>>,
}

struct Training {
    unguided: Survey,
    course: Course,
    /// None until the last stage that was trained has been surveyed.
    pays: Option<bool>,
}

impl HardLight {
    pub fn start_film(&mut self) {
        self.learned = Learned::default();
    }

    /// A pilot would keep the user waiting, and the film at full size will have its own.
    pub fn start_preview(&mut self) {
        self.learned.caustics = self.last_refused_photons.then_some(None);
    }

    /// Frees all. What is needed again comes out the same.
    pub fn clear(&mut self) {
        *self = Self { insisted: self.insisted, ..Self::default() };
    }
}

impl Tracer {
    /// Lets tests have each technique alone.
    #[doc(hidden)]
    pub fn insist_on(&mut self, techniques: Techniques) {
        self.hard_light.get_mut().insisted = Some(techniques);
    }

    /// Whether the film may come to need photons.
    pub(super) fn may_have_caustics(&self, sampling: &crate::Sampling) -> Result<bool> {
        Ok(sampling.integrator == Integrator::Auto
            && sampling.bounces > 0
            && !self.scene()?.packed.casters().is_empty())
    }

    fn learns(&self, job: &Job) -> Result<bool> {
        Ok(job.view == VIEW_LIGHT && self.film()?.settings.sampling.integrator == Integrator::Auto)
    }

    /// Compiles what samples up to this one may need, beyond what `start` has. A first frame need not wait for that.
    pub fn compile_for(&self, end_sample: u32) -> Result<()> {
        let job = self.job()?;
        match self.device.cuda() {
            Some(cuda) if end_sample > FIRST_GUIDED_SAMPLE && self.learns(&job)? => {
                let guided = self.pipeline(&job)?.guided().shade;
                cuda.prepare_beside(&[guided, TAKE_NOTES, TALLY_NOTES, GROW_TREES], || Ok(()))
            }
            _ => Ok(()),
        }
    }

    /// Does a short piece of the pilots, the training and the light paths that the first of these samples needs. It
    /// returns none while more is to come, so that the user's next move does not wait for it all. Rows that are then given
    /// samples up to the returned one, and no further, share that work.
    pub fn prepare_pass(&mut self, samples: Range<u32>) -> Result<Option<u32>> {
        self.allocate_queues()?;
        let hard = &mut *self.hard_light.borrow_mut();
        let Some((job, end)) = self.learn(hard, self.job()?, samples.clone())? else { return Ok(None) };
        let is_ready = match &mut hard.learned.caustics {
            // The photons of several samples are few, and the launch decides which samples those are.
            Some(Some(caustics)) if self.samples_in_map(caustics) == 1 => {
                self.photons_for(&mut hard.caustics_room, caustics, &job, samples)?.is_some()
            }
            _ => true,
        };
        Ok(is_ready.then_some(end))
    }

    /// The job for the first of these samples, and where the samples end that it serves.
    pub(super) fn equip(&self, job: Job, samples: Range<u32>) -> Result<(Job, u32)> {
        let hard = &mut *self.hard_light.borrow_mut();
        let (job, end) = until_done(|| self.learn(hard, job, samples.clone()))?;
        let samples = samples.start..samples.end.min(end);
        let Some(Some(caustics)) = &mut hard.learned.caustics else { return Ok((job, samples.end)) };
        let (photons, end) =
            until_done(|| self.photons_for(&mut hard.caustics_room, caustics, &job, samples.clone()))?;
        Ok((Job { photons, ..job }, end))
    }

    /// None after a pilot, or a piece of training.
    fn learn(&self, hard: &mut HardLight, mut job: Job, samples: Range<u32>) -> Result<Option<(Job, u32)>> {
        let mut end = u32::MAX;
        if !self.learns(&job)? {
            return Ok(Some((job, end)));
        }
        if hard.learned.caustics.is_none() {
            hard.learned.caustics = Some(self.decide_on_caustics(hard, &job)?);
            return Ok(None);
        }
        if let Some(Some(caustics)) = &hard.learned.caustics {
            job.photons = self.with_trails(&mut hard.caustics_room, caustics.plan)?;
            end = samples.start.saturating_add(self.samples_in_map(caustics));
        }
        if hard.learned.training.is_none() {
            if samples.end <= FIRST_GUIDED_SAMPLE {
                return Ok(Some((job, end.min(FIRST_GUIDED_SAMPLE))));
            }
            hard.learned.training = Some(self.decide_on_training(hard, &job)?);
            return Ok(None);
        }
        Ok(self.guide(hard, &mut job, samples.start)?.map(|guided_end| (job, end.min(guided_end))))
    }

    fn decide_on_caustics(&self, hard: &mut HardLight, job: &Job) -> Result<Option<Caustics>> {
        let insisted = hard.insisted.map(|techniques| techniques.photons);
        if insisted == Some(false) || !self.may_have_caustics(&self.film()?.settings.sampling)? {
            return Ok(None);
        }
        let survey = |job: &Job| self.survey(&mut hard.survey_room, job);
        let planned = self.plan_caustics(&mut hard.caustics_room, job, survey, insisted.is_some())?;
        hard.last_refused_photons = planned.is_none();
        let caustics;
        (caustics, hard.learned.survey) = planned.unzip();
        Ok(caustics)
    }

    fn decide_on_training(&self, hard: &mut HardLight, job: &Job) -> Result<Option<Training>> {
        let insisted = hard.insisted.map(|techniques| techniques.guiding);
        if insisted == Some(false) || job.bounces == 0 {
            return Ok(None);
        }
        let unguided =
            hard.learned.survey.take().map_or_else(|| self.survey(&mut hard.survey_room, job), Ok)?;
        let variance = unguided.relative_variance();
        log::debug!("a sample's relative variance is {variance:.2}");
        if !(unguided.brightness > 0.0 && (insisted.is_some() || variance > VARIANCE_WORTH_TRAINING)) {
            return Ok(None);
        }
        if hard.guiding_room.is_none() {
            match GuidingRoom::allocate(&self.device, self.paths_in_flight) {
                Ok(room) => hard.guiding_room = Some(room),
                // The picture is the same without, only noisier.
                Err(error) if error.kind == FaultKind::OutOfMemory => {
                    log::warn!("there is no memory left for path guiding, so the render goes on without it");
                    return Ok(None);
                }
                Err(error) => return Err(error),
            }
        }
        Ok(Some(Training { unguided, course: Course::of(self.image_size()?), pays: None }))
    }

    /// Gives the job the guiding of this sample, if any, and returns the first sample that needs another. None after a
    /// piece of training, or its survey.
    fn guide(&self, hard: &mut HardLight, job: &mut Job, sample: u32) -> Result<Option<u32>> {
        let (Some(Some(training)), Some(room)) = (&mut hard.learned.training, &hard.guiding_room) else {
            return Ok(Some(u32::MAX));
        };
        let Some(samples) = training.course.samples_like(sample) else {
            return Ok(Some(FIRST_GUIDED_SAMPLE));
        };
        let guided =
            Job { guiding: room.view(&job.camera, self.image_size()?, training.unguided.brightness), ..*job };
        if !training.course.has_reached(sample) {
            training.pays = None;
            return self.train(room, &guided, &mut training.course, sample).map(|()| None);
        }
        let Some(pays) = training.pays else {
            let time_to_clean = |survey: &Survey| survey.relative_variance() * survey.rays_per_path;
            let gain = time_to_clean(&training.unguided)
                / time_to_clean(&self.survey(&mut hard.survey_room, &guided)?);
            log::debug!("from sample {}, guiding gains {gain:.2} times", samples.start);
            training.pays = Some(hard.insisted.is_some() || gain > COST_OF_GUIDING);
            return Ok(None);
        };
        if pays {
            *job = guided;
        }
        Ok(Some(samples.end))
    }
}

fn until_done<T>(mut piece: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    loop {
        if let Some(done) = piece()? {
            return Ok(done);
        }
    }
}
