//! The GPU's scheduler: a batch of paths goes through queues, one ray at a time, until none is left.

use candela_shaders::abi::{
    self, COUNTER_SETS, Hit, Job, Journey, MATERIAL_ROUNDS_EDGES, MOST_SEGMENTS, NO_BODY, Nest, PathQueue,
    QueueCounters, ShadowQueue, TRIANGLE_HAS_CUTOUT, TRIANGLE_HAS_LAYERS, TRIANGLE_IS_GLASS,
    TRIANGLE_IS_SINGLE_SIDED, WavefrontParams,
};
use glam::Vec4;

use super::resident::ResidentScene;
use super::samples::{SampleBuffers, Wanted};
use super::surroundings::is_rich;
use crate::accelerator::{Accelerator, Filter};
use crate::{Device, DeviceBuffer, Kernel, PackedScene, RenderSettings, Result, Sampling, Shading};

const GENERATE: Kernel = Kernel::new("batch", "generate");
const ACCUMULATE: Kernel = Kernel::new("batch", "accumulate");
const START_JOURNEYS: Kernel = Kernel::new("batch", "start_journeys");
const SHADE_BACKDROP: Kernel = Kernel::new("shade_backdrop", "shade_backdrop");
pub const CARRY_PHOTONS: Kernel = Kernel::new("light_paths", "carry_photons");
const FIND_PHOTONS: Kernel = Kernel::new("merge", "find_photons");
pub const TAKE_NOTES: Kernel = Kernel::new("notes", "take_notes");

/// Asking how many paths are left idles the card about as long as a round with none does.
const ROUNDS_BETWEEN_COUNTS: u32 = 6;
/// A batch can be given up only at a count.
const ROUNDS_BETWEEN_COUNTS_TO_CALL_OFF: u32 = 2;

/// Says whether the work is no longer wanted. None for work that must be done in any case.
pub type CallOff<'a> = Option<&'a dyn Fn() -> bool>;

/// The kernels that a job needs, and no more general ones.
#[derive(Clone, Copy)]
pub struct Pipeline {
    pub filter: Filter,
    pub shade: Kernel,
    has_layers: bool,
    has_backdrop: bool,
    /// A ray may go on past a surface with no bounce, so that bounces do not bound the rounds.
    has_passes: bool,
    is_seen_through: bool,
}

impl Pipeline {
    pub fn of(scene: &ResidentScene, gathers_light: bool, settings: &RenderSettings, wanted: Wanted) -> Self {
        let is_rich = gathers_light && is_rich(&scene.packed, &settings.sampling);
        let materials = &scene.packed.materials;
        let has_backdrop = gathers_light && wanted.backdrops;
        let has_panes =
            scene.packed.surfaces.header.has_panes || has_backdrop && materials.any_is(TRIANGLE_IS_GLASS);
        let shade = match materials.plain_shading() {
            _ if !gathers_light => "shade_view",
            Shading::Lambert => "shade_lambert",
            _ => "shade_simple",
        };
        let culls = materials.any_is(TRIANGLE_IS_SINGLE_SIDED) || scene.packed.surfaces.header.has_unseen;
        let catches = has_backdrop && settings.backdrop.catchers;
        Self {
            filter: Filter {
                has_cutouts: catches || materials.any_is(TRIANGLE_HAS_CUTOUT),
                projects_cutouts: materials.any_is(TRIANGLE_HAS_CUTOUT)
                    && materials.any_has(abi::MATERIAL_IS_PLACED),
                has_panes,
                is_rich,
                walks: is_rich && materials.any_scatters(),
                rounds_edges: is_rich && materials.any_has(MATERIAL_ROUNDS_EDGES),
            },
            shade: Kernel::new(shade, "shade"),
            has_layers: is_rich || gathers_light && materials.any_is(TRIANGLE_HAS_LAYERS),
            has_backdrop,
            has_passes: culls || catches || gathers_light && (has_panes || materials.any_scatters()),
            is_seen_through: culls
                || settings.backdrop.is_see_through() && materials.any_is(TRIANGLE_IS_GLASS),
        }
    }

    pub fn guided(self) -> Self {
        let module =
            if self.shade.module == "shade_lambert" { "shade_lambert_guided" } else { "shade_simple_guided" };
        Self { shade: Kernel { module, ..self.shade }, ..self }
    }

    /// The last round only collects the light that the last bounce's rays find.
    fn most_rounds(self, job: &Job) -> u32 {
        match job.view {
            _ if self.has_passes => MOST_SEGMENTS,
            abi::VIEW_LIGHT => job.bounces + 2,
            _ => 1,
        }
    }

    fn shaders(self, round: u32) -> impl Iterator<Item = Kernel> {
        let layers = self.of_its_build(["shade_full", "shade_rich"], "shade_layers");
        let sees_backdrop = self.has_backdrop && (round == 0 || self.is_seen_through);
        [Some(self.shade), self.has_layers.then_some(layers), sees_backdrop.then_some(SHADE_BACKDROP)]
            .into_iter()
            .flatten()
    }

    fn of_its_build(self, modules: [&'static str; 2], name: &'static str) -> Kernel {
        Kernel::new(modules[usize::from(self.filter.is_rich)], name)
    }

    /// Those that carry photons, find them and merge them.
    pub fn photon_kernels(self) -> [Kernel; 3] {
        let carry = self.of_its_build([CARRY_PHOTONS.module, "light_paths_rich"], CARRY_PHOTONS.name);
        [carry, FIND_PHOTONS, self.of_its_build(["merge", "merge_rich"], "merge")]
    }

    pub fn kernels(self) -> impl Iterator<Item = Kernel> {
        [GENERATE, ACCUMULATE].into_iter().chain(self.shaders(0))
    }
}

/// Which of the arrays that not all jobs need there are.
#[derive(Clone, Copy, Debug)]
pub struct Extras {
    pub samples: Wanted,
    layers: bool,
    journeys: bool,
}

impl Extras {
    pub fn of(scene: &PackedScene, sampling: &Sampling, samples: Wanted) -> Self {
        let journeys = is_rich(scene, sampling);
        Self { samples, layers: journeys || scene.materials.any_is(TRIANGLE_HAS_LAYERS), journeys }
    }

    pub fn bytes_per_path(self) -> u64 {
        const ALWAYS: u64 = 10 * 16;
        let (layers, backdrops) = (u64::from(self.layers), u64::from(self.samples.backdrops));
        let journeys = u64::from(self.journeys) * size_of::<Journey>() as u64;
        ALWAYS + layers * (3 * 16 + 4) + journeys + backdrops * 4 + self.samples.bytes_per_path()
    }
}

pub struct Queues {
    /// Those of even and of odd rounds.
    paths: [[DeviceBuffer<Vec4>; 4]; 2],
    shadow_rays: [DeviceBuffer<Vec4>; 3],
    hits: DeviceBuffer<Hit>,
    layered_paths: DeviceBuffer<u32>,
    backdrop_paths: DeviceBuffer<u32>,
    nests: DeviceBuffer<Nest>,
    journeys: DeviceBuffer<Journey>,
    pub samples: SampleBuffers,
    /// Those of the paths, and then those of the merges.
    counters: DeviceBuffer<QueueCounters>,
}

impl Queues {
    pub fn allocate(device: &Device, capacity: usize, extras: Extras) -> Result<Self> {
        let array = |name| device.allocate_unwritten(name, capacity);
        let layered = capacity * usize::from(extras.layers);
        let paths = || -> Result<_> {
            let passages = device.allocate_unwritten("path_passages", layered)?;
            Ok([array("path_origins")?, array("path_directions")?, array("path_throughputs")?, passages])
        };
        Ok(Self {
            paths: [paths()?, paths()?],
            shadow_rays: [array("shadow_origins")?, array("shadow_directions")?, array("shadow_radiance")?],
            hits: device.allocate_unwritten("hits", capacity)?,
            layered_paths: device.allocate_unwritten("layered_paths", layered)?,
            backdrop_paths: device
                .allocate_unwritten("backdrop_paths", capacity * usize::from(extras.samples.backdrops))?,
            nests: device.allocate_unwritten("path_nests", layered)?,
            journeys: device.allocate_unwritten("path_journeys", capacity * usize::from(extras.journeys))?,
            samples: SampleBuffers::allocate(device, capacity, extras.samples)?,
            counters: device.allocate("queue_counters", 2 * COUNTER_SETS as usize)?,
        })
    }

    pub fn capacity(&self) -> usize {
        self.hits.len()
    }

    pub fn has(&self, extras: Extras) -> bool {
        self.samples.wanted.covers(extras.samples)
            && !(extras.layers && self.layered_paths.is_empty()
                || extras.journeys && self.journeys.is_empty())
    }

    /// Fills the job's `samples`, or is called off and returns false. The last kernels may still be queued.
    pub fn trace_batch(
        &self,
        device: &Device,
        accelerator: &dyn Accelerator,
        pipeline: Pipeline,
        job: &Job,
        call_off: CallOff,
    ) -> Result<bool> {
        let first_count =
            if job.view == abi::VIEW_LIGHT { (job.bounces + 2).min(2 * ROUNDS_BETWEEN_COUNTS) } else { 1 };
        self.run_rounds(job, pipeline, first_count, call_off, |params, alive| {
            if params.round == 0 {
                device.launch(GENERATE, alive, params)?;
                if pipeline.has_layers
                    && (pipeline.filter.is_rich || job.surroundings.eye_bodies[0] != NO_BODY)
                {
                    device.launch(START_JOURNEYS, alive, &params.job)?;
                }
            }
            accelerator.trace(device, params, pipeline.filter, alive)?;
            accelerator.explore(device, params, pipeline.filter, alive)?;
            if job.guiding.notes.len > 0 && params.round > 0 {
                device.launch(TAKE_NOTES, alive, params)?;
            }
            if job.photons.paths_per_sample > 0 {
                pipeline.photon_kernels()[1..]
                    .iter()
                    .try_for_each(|&kernel| launch_over_queue(device, kernel, alive, params))?;
                let counters = self.counters.part(COUNTER_SETS as usize..self.counters.len());
                let merges = WavefrontParams { counters, round: params.round + 1, ..*params };
                accelerator.trace(device, &merges, pipeline.filter, alive)?;
            }
            pipeline
                .shaders(params.round)
                .try_for_each(|shader| launch_over_queue(device, shader, alive, params))
        })
    }

    /// Leaves their photons in the job's map. The last kernels may still be queued.
    pub fn trace_light_paths(
        &self,
        device: &Device,
        accelerator: &dyn Accelerator,
        pipeline: Pipeline,
        job: &Job,
    ) -> Result<()> {
        self.run_rounds(job, pipeline, ROUNDS_BETWEEN_COUNTS, None, |params, alive| {
            if params.round > 0 {
                accelerator.trace(device, params, pipeline.filter, alive)?;
            }
            launch_over_queue(device, pipeline.photon_kernels()[0], alive, params)
        })
        .map(drop)
    }

    /// Calls `run(parameters, the longest that a queue can be)` until no ray is left. False if it was called off.
    fn run_rounds(
        &self,
        job: &Job,
        pipeline: Pipeline,
        first_count: u32,
        call_off: CallOff,
        run: impl Fn(&WavefrontParams, u32) -> Result<()>,
    ) -> Result<bool> {
        let (mut next_count, interval) = match call_off {
            Some(_) => {
                (first_count.min(ROUNDS_BETWEEN_COUNTS_TO_CALL_OFF), ROUNDS_BETWEEN_COUNTS_TO_CALL_OFF)
            }
            None => (first_count, ROUNDS_BETWEEN_COUNTS),
        };
        let mut alive = job.batch.pixel_count << job.batch.sample_shift;
        self.counters.zero()?;
        self.counters.use_as_gauge();
        for round in 0..pipeline.most_rounds(job) {
            if round == next_count {
                let set = (round % COUNTER_SETS) as usize;
                let lengths = self.counters.read(set..set + 1)?[0].lengths;
                (alive, next_count) = ((lengths as u32).max((lengths >> 32) as u32), round + interval);
                if alive == 0 {
                    break;
                }
                if call_off.is_some_and(|is_called_off| is_called_off()) {
                    return Ok(false);
                }
            }
            run(&self.params(job, pipeline, round), alive)?;
        }
        Ok(true)
    }

    pub fn accumulate(device: &Device, job: &Job) -> Result<()> {
        device.launch(ACCUMULATE, job.batch.pixel_count, job)
    }

    fn params(&self, job: &Job, pipeline: Pipeline, round: u32) -> WavefrontParams {
        let path_queue = |round: u32| {
            let [origin_and_slot, direction_and_pdf, throughput_and_depth, passages] =
                self.paths[round as usize % 2].each_ref().map(DeviceBuffer::view);
            PathQueue { origin_and_slot, direction_and_pdf, throughput_and_depth, passages }
        };
        let [origin_and_slot, direction_and_distance, radiance_and_slot] =
            self.shadow_rays.each_ref().map(DeviceBuffer::view);
        let view_if =
            |is_used: bool, array: &DeviceBuffer<u32>| array.part(0..array.len() * usize::from(is_used));
        WavefrontParams {
            job: Job {
                samples: abi::Samples {
                    nests: self.nests.view(),
                    journeys: self.journeys.view(),
                    ..job.samples
                },
                ..*job
            },
            paths: path_queue(round),
            next_paths: path_queue(round + 1),
            shadow_rays: ShadowQueue { origin_and_slot, direction_and_distance, radiance_and_slot },
            hits: self.hits.view(),
            layered_paths: view_if(pipeline.has_layers, &self.layered_paths),
            backdrop_paths: view_if(
                pipeline.shaders(round).any(|it| it == SHADE_BACKDROP),
                &self.backdrop_paths,
            ),
            counters: self.counters.view(),
            round,
            padding: 0,
        }
    }
}

/// Each thread has a fixed share of the queue, so it takes several for each place on the card.
fn launch_over_queue(device: &Device, kernel: Kernel, alive: u32, params: &WavefrontParams) -> Result<()> {
    device.launch(kernel, alive.min(8 * device.resident_threads(kernel)?), params)
}
