//! Runs the pilot that plans a film's light paths, and then traces those of each sample.

use std::f64::consts::PI;
use std::ops::Range;

use bytemuck::Zeroable;
use candela_shaders::abi::{
    Batch, Buffer, CasterPatch, FINDINGS_PER_PATH, Film, Finding, Job, Photons, Trail,
};

use super::survey::{SAMPLES as SURVEY_SAMPLES, Survey, pixels_of, survey_of};
use super::{MOST_SAMPLES_IN_A_BATCH, Tracer, required};
use crate::photons::{Casters, Forecast, Patches, PhotonMap, Pilot};
use crate::{Device, DeviceBuffer, Result};

/// Of the first sample's merges.
const REACH_IN_PIXELS: f32 = 1.5;
/// A wider reach would change too much from one of its sides to the other.
const WIDEST_REACH_IN_RADIANS: f32 = 0.03;
/// Of a survey's.
const PILOT_PATHS_PER_PIXEL: u32 = 2;
/// A narrower spot lights so little of the casters that a pilot needs more paths, lest it miss light that only photons bring.
const NARROW_CONE_DEGREES: f32 = 15.0;
const MOST_PILOTS_FOR_A_CONE: f32 = 32.0;
const MOST_PATHS_IN_THE_MAP: u64 = 8 << 20;

/// What outlasts a film, because it is slow to make.
#[derive(Default)]
pub struct CausticsRoom {
    casters: Option<Casters>,
    patches: Option<DeviceBuffer<CasterPatch>>,
    map: Option<PhotonMap>,
    trails: Option<DeviceBuffer<Trail>>,
    findings: Option<DeviceBuffer<Finding>>,
}

/// Of one film.
pub struct Caustics {
    /// With no map, and no trails.
    pub plan: Photons,
    held: Option<Filling>,
}

/// The samples whose photons the map is for.
struct Filling {
    samples: Range<u32>,
    photons: Photons,
    /// Of their light paths.
    traced: u32,
}

impl Filling {
    fn paths(&self) -> u32 {
        self.samples.len() as u32 * self.photons.paths_per_sample
    }

    fn is_done(&self) -> bool {
        self.traced == self.paths()
    }
}

impl CausticsRoom {
    /// The map gets room for `most_samples`.
    fn empty_map(
        &mut self,
        device: &Device,
        plan: Photons,
        samples: Range<u32>,
        most_samples: u32,
    ) -> Result<Filling> {
        let paths = (most_samples * plan.paths_per_sample) as usize;
        let kept = self.map.take().filter(|map| map.capacity() >= paths);
        let map = self.map.insert(kept.map_or_else(|| PhotonMap::allocate(device, paths), Ok)?);
        Ok(Filling { photons: map.emptied(plan, &samples)?, samples, traced: 0 })
    }

    fn with_patches(&mut self, device: &Device, patches: &Patches, plan: Photons) -> Result<Photons> {
        let table = patches.table();
        let buffer = device.at_least(&mut self.patches, "caster_patches", table.len())?;
        buffer.write(0, &table)?;
        Ok(Photons { patches: buffer.part(0..table.len()), ..plan })
    }
}

impl Tracer {
    /// None if photons do not pay, unless they are `insisted` on. The survey is of the light that they leave to the camera's
    /// paths.
    pub(super) fn plan_caustics(
        &self,
        room: &mut CausticsRoom,
        job: &Job,
        survey: impl FnOnce(&Job) -> Result<Survey>,
        insisted: bool,
    ) -> Result<Option<(Caustics, Survey)>> {
        let (device, scene, camera) = (&self.device, &self.scene()?.packed, job.camera);
        let kept = room.casters.take().filter(|casters| casters.serves(scene));
        let casters = room.casters.insert(kept.map_or_else(|| Casters::new(device, scene), Ok)?);
        let mut patches = casters.patches(scene);
        if patches.chances.is_empty() {
            return Ok(None);
        }
        let size = self.image_size()?;
        let (pixels, Film { width, height, .. }) = (pixels_of(size), survey_of(job, size).film);
        let to_corner = camera
            .center_x
            .max(size.x - camera.center_x)
            .hypot(camera.center_y.max(size.y - camera.center_y));
        let reach_of = |pixels_wide: f32| {
            let reach = REACH_IN_PIXELS * pixels_wide * camera.pixel_size;
            if camera.is_orthographic != 0 { reach } else { reach.min(WIDEST_REACH_IN_RADIANS) }
        };
        let slots = (SURVEY_SAMPLES * width * height * FINDINGS_PER_PATH) as usize;
        let findings = device.at_least(&mut room.findings, "findings", slots)?;
        findings.zero_part(0..slots)?;
        let narrowness =
            (1.0 - NARROW_CONE_DEGREES.to_radians().cos()) / (1.0 - scene.surfaces.header.narrowest_cone);
        let pilot = Photons {
            area_shares: casters.area_shares.view(),
            findings: findings.part(0..slots),
            paths_per_sample: PILOT_PATHS_PER_PIXEL
                * width
                * height
                * narrowness.clamp(1.0, MOST_PILOTS_FOR_A_CONE) as u32,
            reach: reach_of((pixels as f32 / (width * height) as f32).sqrt()),
            corner_narrowing: 1.0 / (1.0 + (to_corner * camera.pixel_size).powi(2)),
            brightness: 1.0,
            ..Photons::zeroed()
        };
        let pilot = room.with_patches(device, &patches, pilot)?;
        let mut filling = room.empty_map(device, pilot, 0..SURVEY_SAMPLES, SURVEY_SAMPLES)?;
        while !filling.is_done() {
            self.trace_light_paths(&Job { seed: 0, ..*job }, &mut filling)?;
        }
        let mut rest = survey(&Job { photons: self.with_trails(room, filling.photons)?, ..*job })?;

        let found = Pilot {
            findings: &required(&room.findings, "findings")?.read(0..slots)?,
            chances: &patches.chances,
            coverage: f64::from(pilot.paths_per_sample)
                * PI
                * f64::from(pilot.reach / camera.pixel_size).powi(2),
            brightness: rest.brightness,
            brightness_at: &|slot| rest.brightness_at(slot),
        };
        let Some(forecast) = Forecast::new(&found, pixels) else { return Ok(None) };
        rest.brightness = forecast.brightness;
        let (paths_per_sample, pays) = forecast.best(rest.relative_variance(), rest.rays_per_path);
        log::debug!(
            "caustics are {:.2}% of the light, with a relative variance of {:.2} beside {:.2}: {} light paths",
            100.0 * forecast.share,
            forecast.variance_without_photons(),
            rest.relative_variance(),
            if pays { paths_per_sample } else { 0 },
        );
        if !(pays || insisted) {
            return Ok(None);
        }
        // Enough that they carry much of the light even where paths find it easily.
        let paths_per_sample =
            if insisted { paths_per_sample.max(pilot.paths_per_sample) } else { paths_per_sample };
        patches.chances = forecast.chances;
        let (reach, brightness) = (reach_of(1.0), forecast.brightness as f32);
        let plan = Photons { findings: Buffer::EMPTY, paths_per_sample, reach, brightness, ..pilot };
        Ok(Some((Caustics { plan: room.with_patches(device, &patches, plan)?, held: None }, rest)))
    }

    /// How many samples' photons the map takes at a time.
    pub(super) fn samples_in_map(&self, caustics: &Caustics) -> u32 {
        let fitting = self.paths_in_flight.min(MOST_PATHS_IN_THE_MAP) as u32 / caustics.plan.paths_per_sample;
        1 << fitting.clamp(1, MOST_SAMPLES_IN_A_BATCH).ilog2()
    }

    pub(super) fn with_trails(&self, room: &mut CausticsRoom, photons: Photons) -> Result<Photons> {
        let slots = self.queues.as_ref().map_or(0, |queues| queues.capacity());
        Ok(Photons { trails: self.device.at_least(&mut room.trails, "trails", slots)?.view(), ..photons })
    }

    /// The photons of the first of these samples, and where the samples end that they serve. None while more light paths
    /// are to come.
    pub(super) fn photons_for(
        &self,
        room: &mut CausticsRoom,
        caustics: &mut Caustics,
        job: &Job,
        samples: Range<u32>,
    ) -> Result<Option<(Photons, u32)>> {
        let (plan, most) = (caustics.plan, self.samples_in_map(caustics));
        let kept = caustics.held.take().filter(|held| held.samples.contains(&samples.start));
        let wanted = samples.start..samples.end.min(samples.start + most);
        let held =
            caustics.held.insert(kept.map_or_else(|| room.empty_map(&self.device, plan, wanted, most), Ok)?);
        if !held.is_done() {
            self.trace_light_paths(job, held)?;
        }
        let ready = (self.with_trails(room, held.photons)?, samples.end.min(held.samples.end));
        Ok(held.is_done().then_some(ready))
    }

    /// One piece of them.
    fn trace_light_paths(&self, job: &Job, filling: &mut Filling) -> Result<()> {
        let (left, capacity) =
            (filling.paths() - filling.traced, self.batch_capacity().min(self.paths_in_a_piece()));
        let pixel_count = left.div_ceil(left.div_ceil(capacity as u32));
        let batch = Batch { first_pixel: filling.traced, pixel_count, ..Batch::zeroed() };
        self.follow_light_batch(Job { batch, photons: filling.photons, ..*job })?;
        filling.traced += pixel_count;
        if filling.is_done() {
            PhotonMap::sort(&self.device, &filling.photons, filling.traced)
        } else {
            Ok(())
        }
    }
}
