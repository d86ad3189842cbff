//! Holds a scene and a film on one device, and adds samples to the film.

mod caustics;
mod choice;
mod compiling;
mod film;
mod frames;
mod guiding;
mod hard_light;
mod job;
mod launch;
mod paging;
mod pixel_trace;
mod plate;
mod probes;
mod resident;
mod samples;
mod self_test;
mod sobol;
mod surroundings;
mod survey;
mod wavefront;

pub use choice::{AcceleratorChoice, WhySoftware};
pub use frames::FrameTarget;
pub use hard_light::Techniques;
pub use launch::LaunchReport;
pub use pixel_trace::{Bounce, PixelTrace};
pub use probes::Picked;

use std::cell::RefCell;

use candela_shaders::abi::SLOT_BITS;

use crate::accelerator::{Accelerator, Software, Subject};
use crate::base::megabytes;
use crate::{
    AcceleratorKind, BvhStats, Device, DeviceError, FaultKind, FilmLayout, Injection, PackedBvh,
    PackedEnvironment, PackedScene, RenderSettings, Result, View,
};
use film::ResidentFilm;
use frames::Frames;
use hard_light::HardLight;
use resident::{ResidentEnvironment, ResidentScene};
use samples::Wanted;
use wavefront::{Extras, Queues};

/// Each bounce ends with a moment in which the card runs empty. This many paths make that a small share.
const PATHS_PER_MULTIPROCESSOR: u64 = 80 * 1024;
const PATHS_PER_CPU_THREAD: u64 = 8 * 1024;
/// On a card that keeps a user waiting, so many pieces of training or light paths make one launch's worth.
const SHORT_PIECES_IN_A_FILL: u64 = 8;
const FEWEST_PATHS_IN_FLIGHT: u64 = 16 * 1024;
/// Keeps the queues of a small image small.
const MOST_PATHS_PER_PIXEL: u64 = 32;
/// The queues give way to a large film.
const LARGE_FILM_BYTES: usize = 1 << 30;
const PATHS_BESIDE_A_LARGE_FILM: u64 = 4 << 20;
/// A batch takes up to this many samples of each of its pixels, whose rays then start out alike.
const MOST_SAMPLES_IN_A_BATCH: u32 = candela_shaders::abi::WAVE_PATHS;

pub struct Tracer {
    device: Device,
    scene: Option<ResidentScene>,
    accelerator: Box<dyn Accelerator>,
    /// For the view of traversal steps, which only our own trees can give.
    step_counter: Option<Software>,
    environment: Option<ResidentEnvironment>,
    film: Option<ResidentFilm>,
    /// A larger film is paged.
    film_limit_bytes: usize,
    hard_light: RefCell<HardLight>,
    frames: Frames,
    /// Only on a card.
    queues: Option<Queues>,
    paths_in_flight: u64,
    has_short_pieces: bool,
    injection: Option<Injection>,
}

fn required<'a, T>(part: &'a Option<T>, name: &str) -> Result<&'a T> {
    part.as_ref()
        .ok_or_else(|| DeviceError::new(FaultKind::BadLaunch, format!("the device has no {name} yet")))
}

impl Tracer {
    /// With the software accelerator.
    pub fn new(device: Device) -> Self {
        let each = if device.cuda().is_some() { PATHS_PER_MULTIPROCESSOR } else { PATHS_PER_CPU_THREAD };
        let paths_in_flight = (each * u64::from(device.info().processors)).min(1 << SLOT_BITS);
        Self {
            device,
            scene: None,
            accelerator: Box::new(Software::default()),
            step_counter: None,
            environment: None,
            film: None,
            film_limit_bytes: usize::MAX,
            hard_light: RefCell::default(),
            frames: Frames::default(),
            queues: None,
            paths_in_flight,
            has_short_pieces: false,
            injection: None,
        }
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The least device memory in which a render can run.
    pub fn estimate_bytes(
        &self,
        scene: &PackedScene,
        environment: Option<&PackedEnvironment>,
        settings: &RenderSettings,
    ) -> u64 {
        let layout = FilmLayout::of(settings);
        let film_snapshot_and_frame = layout.bytes() + layout.snapshot_bytes() + 4 * layout.pixel_count();
        let film = paging::band_of(layout, self.film_limit_bytes)
            .map_or(film_snapshot_and_frame, |band| band.bytes());
        let queues = FEWEST_PATHS_IN_FLIGHT
            * Extras::of(scene, &settings.sampling, Wanted::by(layout)).bytes_per_path();
        scene.device_bytes() + environment.map_or(0, PackedEnvironment::bytes) + film as u64 + queues
    }

    /// It drops the trees, unless the last scene had the same geometry.
    pub fn set_scene(&mut self, scene: &PackedScene) -> Result<()> {
        self.step_counter = None;
        self.frames.scene_changed();
        self.hard_light.get_mut().start_film();
        let earlier = self.scene.take().filter(|it| it.packed.materials.shares_images_with(&scene.materials));
        if !earlier.as_ref().is_some_and(|earlier| earlier.packed.shares_geometry_with(scene)) {
            self.accelerator.clear();
            self.hard_light.get_mut().clear();
        }
        let has_moved =
            !earlier.as_ref().is_some_and(|earlier| earlier.packed.arrangement.is(&scene.arrangement));
        self.scene =
            Some(self.making_room(|tracer| ResidentScene::upload(&tracer.device, scene, earlier.as_ref()))?);
        if has_moved && self.accelerator.is_ready() {
            self.with_accelerator(|accelerator, subject| accelerator.arrange(subject))?;
        }
        Ok(())
    }

    /// Whether the scene is the one on the device, or an edit of it.
    pub fn has_version_of(&self, scene: &PackedScene) -> bool {
        self.scene.as_ref().is_some_and(|own| own.packed.materials.shares_images_with(&scene.materials))
    }

    /// Does a short piece of `set_bvh`'s work, so that frames can go on between the pieces. True once none is left.
    pub fn preload_bvh(&mut self, bvh: &PackedBvh) -> Result<bool> {
        let can_wait = self.accelerator.is_ready() && self.device.cuda().is_some();
        if can_wait { self.accelerator.preload(&self.device, bvh) } else { Ok(true) }
    }

    /// The image does not depend on the tree, so the film may keep its samples.
    pub fn set_bvh(&mut self, bvh: &PackedBvh) -> Result<()> {
        self.with_accelerator(|accelerator, subject| accelerator.adopt(subject, bvh))?;
        self.with_accelerator(|accelerator, subject| accelerator.arrange(subject))
    }

    /// Builds the trees as quickly as this device can.
    pub fn build_bvh(&mut self) -> Result<BvhStats> {
        let stats = self.with_accelerator(|accelerator, subject| accelerator.build(subject))?;
        self.with_accelerator(|accelerator, subject| accelerator.arrange(subject)).map(|()| stats)
    }

    /// Whether `build_bvh` would win back speed that edits have cost.
    pub fn wants_a_new_bvh(&self) -> bool {
        self.accelerator.would_gain_by_a_build()
    }

    fn with_accelerator<T>(
        &mut self,
        work: impl Fn(&mut dyn Accelerator, Subject) -> Result<T>,
    ) -> Result<T> {
        self.making_room(|Self { device, scene, accelerator, .. }| {
            work(&mut **accelerator, required(scene, "scene")?.subject(device))
        })
    }

    pub fn set_environment(&mut self, environment: Option<&PackedEnvironment>) -> Result<()> {
        self.environment = None;
        self.frames.scene_changed();
        self.hard_light.get_mut().start_film();
        if let Some(environment) = environment {
            self.environment =
                Some(self.making_room(|tracer| ResidentEnvironment::upload(&tracer.device, environment))?);
        }
        Ok(())
    }

    /// Clears the film, and does all allocating and compiling that launches would otherwise wait for.
    pub fn start(&mut self, settings: &RenderSettings) -> Result<()> {
        self.hard_light.get_mut().start_film();
        self.frames.film_started();
        let (mut old, limit) = (self.film.take(), self.film_limit_bytes);
        self.film =
            Some(self.making_room(|tracer| ResidentFilm::new(&tracer.device, settings, limit, old.take()))?);
        if let (Some(_), Some(scene)) = (self.device.cuda(), &self.scene) {
            let lacks_trees =
                self.accelerator.kind() != AcceleratorKind::Software && self.step_counter.is_none();
            if settings.view == View::TraversalSteps && lacks_trees {
                self.step_counter.insert(Software::default()).arrange(scene.subject(&self.device))?;
            }
            self.compile(settings, &[])?;
            self.allocate_queues()?;
        }
        self.device.finish()
    }

    /// A launch of this many paths fills the device.
    pub fn paths_in_flight(&self) -> u64 {
        self.paths_in_flight
    }

    /// Makes `prepare_pass` return sooner, and take a little longer in all. The image stays the same.
    pub fn prefer_short_pieces(&mut self) {
        self.has_short_pieces = self.device.cuda().is_some();
    }

    fn paths_in_a_piece(&self) -> u64 {
        match self.has_short_pieces {
            true => 1 << (self.paths_in_flight / SHORT_PIECES_IN_A_FILL).ilog2(),
            false => self.paths_in_flight,
        }
    }

    /// Halves the paths in flight, unless they are at the fewest already.
    pub fn shrink_paths_in_flight(&mut self) -> bool {
        let can_shrink = self.paths_in_flight >= 2 * FEWEST_PATHS_IN_FLIGHT;
        if can_shrink {
            self.paths_in_flight /= 2;
            self.queues = None;
        }
        can_shrink
    }

    /// The next launch really faults.
    pub fn inject(&mut self, injection: Injection) {
        self.injection = Some(injection);
    }

    /// The queues take what memory is left, so they give way to everything else. So does what can be learned again.
    fn making_room<T>(&mut self, mut allocate: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        match allocate(self) {
            Err(error) if error.kind == FaultKind::OutOfMemory && self.queues.take().is_some() => {
                self.hard_light.get_mut().clear();
                allocate(self)
            }
            outcome => outcome,
        }
    }

    fn allocate_queues(&mut self) -> Result<()> {
        if self.device.cuda().is_none() {
            return Ok(());
        }
        let layout = self.film()?.layout;
        let useful = match layout.bytes() > LARGE_FILM_BYTES && self.band_rows().is_none() {
            true => PATHS_BESIDE_A_LARGE_FILM,
            false => layout.pixel_count() as u64 * MOST_PATHS_PER_PIXEL,
        };
        let extras = Extras::of(&self.scene()?.packed, &self.film()?.settings.sampling, self.wanted()?);
        loop {
            let capacity = self.paths_in_flight.min(useful) as usize;
            if self.queues.as_ref().is_some_and(|queues| queues.capacity() >= capacity && queues.has(extras))
            {
                return Ok(());
            }
            self.queues = None;
            let (needed, free) =
                (capacity as u64 * extras.bytes_per_path(), self.device.memory()?.free_bytes);
            // Windows grants more than the card has, and then crawls. The denoiser and the display need some too.
            if needed > free / 2 && self.shrink_paths_in_flight() {
                continue;
            }
            match Queues::allocate(&self.device, capacity, extras) {
                Ok(queues) => self.queues = Some(queues),
                Err(error) if error.kind == FaultKind::OutOfMemory && self.shrink_paths_in_flight() => {
                    let [needed, free] = [needed, free].map(megabytes);
                    log::warn!(
                        "the paths in flight needed {needed}, and {free} was free: going on with half as many"
                    );
                }
                Err(error) => return Err(error),
            }
        }
    }

    fn wanted(&self) -> Result<Wanted> {
        Ok(Wanted::by(self.film()?.layout))
    }

    fn scene(&self) -> Result<&ResidentScene> {
        required(&self.scene, "scene")
    }

    fn film(&self) -> Result<&ResidentFilm> {
        required(&self.film, "film")
    }
}
