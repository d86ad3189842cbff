//! Drives a session for a caller who waits.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use candela_device::{Care, Injection};
use candela_document::{CameraRequest, DEFAULT_SIZE, Job, Limits, SceneSummary};
use candela_render::{
    BvhPolicy, Command, Developer, Event as News, FilmStart, HostFilm, Session, SessionOptions,
};
use candela_settings::{Denoiser, MAX_SAMPLES, RenderSettings};

use super::{CAN_SERVE, Camera, Device, Environment, Error, Fault, Frame, Scene, UpAxis};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(10);
/// The samples between two frames double, until they take this long.
const FRAME_INTERVAL: Duration = Duration::from_millis(500);

/// What [`Renderer::render_with`] tells its callback.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// The image so far: after one sample, then at doubling counts, then about once a second, and at the end.
    Frame(Frame),
    /// It comes every 10 ms or so, as a chance to cancel.
    #[non_exhaustive]
    Progress {
        /// The share of the samples that is done.
        fraction: f32,
    },
    /// The device failed. A new worker goes on from the last good samples, so the image does not change.
    Fault(Fault),
    /// Such as a missing texture, or why the CPU is used.
    Warning(String),
}

/// Holds a scene on a device, and renders it as often as you like. Dropping it ends its worker process. The
/// one that denoises ends with its last [`Frame`].
///
/// The same scene and settings give the same pixels on the same device.
pub struct Renderer {
    session: Session,
    developer: Arc<Developer>,
    job: Job,
    scene: Arc<SceneSummary>,
    /// For the next callback.
    untold: VecDeque<Event>,
    last_fault: Option<Fault>,
    /// The samples so far, which the next render goes on from if it can.
    film: Option<HostFilm>,
}

impl Renderer {
    /// Opens the device, and builds the scene's BVH.
    pub fn new(Scene { mut job }: Scene, device: Device) -> Result<Self, Error> {
        if !CAN_SERVE.load(Ordering::Relaxed) {
            return Err(Error::NoWorker);
        }
        let options =
            SessionOptions { device: device.choice(), bvh: BvhPolicy::Quality, ..Default::default() };
        let session = Session::start(options, || {});
        session.open(&job);
        job.scene.built = None;
        let mut renderer = Self {
            session,
            developer: Developer::on(device.choice()).into(),
            job,
            scene: Arc::default(),
            untold: VecDeque::new(),
            last_fault: None,
            film: None,
        };
        let (mut scene, mut has_light, mut has_device) = (None, false, false);
        while !(scene.is_some() && has_light && has_device) {
            match renderer.listen()? {
                Some(News::SceneOpened(opened)) => scene = Some(opened),
                Some(News::LightingChanged(_)) => has_light = true,
                Some(News::DeviceOpened(_)) => has_device = true,
                _ => {}
            }
        }
        renderer.scene = scene.unwrap_or_default();
        let warnings = renderer.scene.warnings.iter().chain(&renderer.scene.lost_edits);
        renderer.untold.extend(warnings.cloned().map(Event::Warning));
        Ok(renderer)
    }

    /// By default it is the scene's first, or else one that frames its subject.
    pub fn set_camera(&mut self, camera: Camera) {
        self.job.camera = CameraRequest { base: Some(camera.lens()), ..CameraRequest::default() };
    }

    /// Width and height, each from 1 to 32,768. The default is 1920 by 1080.
    pub fn set_size(&mut self, size: [u32; 2]) {
        self.job.size = Some(size);
    }

    /// For each pixel, from 1 to 1,048,576. The default is 64.
    pub fn set_samples(&mut self, samples: u32) {
        self.job.limits.samples = samples;
    }

    /// Different seeds give independent noise. The default is 0.
    pub fn set_seed(&mut self, seed: u64) {
        self.job.sampling.seed = seed;
    }

    /// Indirect bounces; 0 is direct light only. The default is the most, 1,000.
    pub fn set_bounces(&mut self, bounces: u32) {
        self.job.sampling.bounces = bounces;
    }

    /// It is on by default.
    pub fn set_denoise(&mut self, is_on: bool) {
        self.job.image.denoiser = if is_on { Denoiser::Auto } else { Denoiser::Off };
    }

    /// In stops, for tone-mapped pixels. The default is 0, or what suits the scene's own light.
    pub fn set_exposure(&mut self, stops: f32) {
        self.job.tone.exposure_stops = Some(stops);
    }

    /// In stops: the one that was set, or else the default.
    pub fn exposure(&self) -> f32 {
        self.job.exposure_stops(&self.scene)
    }

    /// It turns the environment, the ground and the default camera. By default it goes by the file's format and
    /// writer, but is Y for a [`Camera`] with Y up.
    pub fn set_up_axis(&mut self, axis: UpAxis) {
        self.job.environment.up = Some(axis.axis());
    }

    /// Reads the file, if there is one. After an error the last environment stays.
    pub fn set_environment(&mut self, environment: Environment) -> Result<(), Error> {
        self.session.send(Command::SetLighting(environment.lighting()));
        loop {
            match self.listen() {
                Ok(Some(News::LightingChanged(lighting))) => {
                    (self.job.lighting, self.film) = (lighting, None);
                    return Ok(());
                }
                // The next render tries the device again.
                Ok(_) | Err(Error::Device(_)) => {}
                Err(error) => return Err(error),
            }
        }
    }

    /// Makes the next launch really touch an illegal address, so that you can try out what you do with a [`Fault`].
    pub fn inject_fault(&mut self) {
        self.session.send(Command::Inject(Injection::IllegalAddress));
    }

    /// Waits for all the samples. Warnings, and faults that were survived, go to the `log` crate.
    pub fn render(&mut self) -> Result<Frame, Error> {
        self.run(self.job.limits.samples, &mut |event| {
            match event {
                Event::Fault(fault) => log::warn!("{fault}"),
                Event::Warning(warning) => log::warn!("{warning}"),
                Event::Frame(_) | Event::Progress { .. } => {}
            }
            ControlFlow::Continue(())
        })
    }

    /// Renders progressively. The callback runs on this thread, while the device goes on; `Break` cancels.
    ///
    /// Unless a setting has changed the image, the next call goes on from the last frame.
    ///
    /// ```standalone_crate
    /// use std::ops::ControlFlow;
    /// use candela::{Error, Event};
    /// # use candela::{Device, Material, Mesh, Renderer, Scene};
    /// # candela::serve_as_worker_if_asked();
    /// # let corners = vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    /// # let scene = Scene::from_meshes(&[Mesh::new(corners, vec![[0, 1, 2]], Material::matte([0.5; 3]))])?;
    /// # let mut renderer = Renderer::new(scene, Device::Auto)?;
    /// # renderer.set_size([16, 16]);
    ///
    /// let outcome = renderer.render_with(|event| match event {
    ///     Event::Frame(frame) if frame.samples() >= 2 => ControlFlow::Break(()),
    ///     _ => ControlFlow::Continue(()),
    /// });
    /// assert!(matches!(outcome, Err(Error::Cancelled)));
    /// assert_eq!(renderer.render()?.samples(), 64);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn render_with(
        &mut self,
        mut callback: impl FnMut(Event) -> ControlFlow<()>,
    ) -> Result<Frame, Error> {
        self.run(1, &mut callback)
    }

    /// The samples that the renderer has kept, even after an error. None if there are none.
    pub fn last_frame(&self) -> Option<Frame> {
        self.film.clone().map(|film| self.frame_of(film))
    }

    fn frame_of(&self, film: HostFilm) -> Frame {
        let tone = self.job.tone_mapping(&self.scene);
        let care = if film.reach() < self.job.limits.samples { Care::Draft } else { Care::Final };
        Frame {
            film: film.into(),
            developer: self.developer.clone(),
            care,
            tone,
            options: self.job.image,
            scene: self.scene.clone(),
        }
    }

    fn run(&mut self, step: u32, callback: &mut dyn FnMut(Event) -> ControlFlow<()>) -> Result<Frame, Error> {
        let outcome = self.settings().and_then(|settings| self.add_samples(settings, step, callback));
        self.session.send(Command::SetPaused(true));
        if let Err(Error::Device(_)) = outcome {
            self.film = self.fetch_film().ok().flatten().or(self.film.take());
        }
        if matches!(outcome, Ok(_) | Err(Error::Device(_))) {
            _ = self.untold.drain(..).try_for_each(callback);
        }
        self.untold.retain(|event| !matches!(event, Event::Frame(_) | Event::Progress { .. }));
        outcome
    }

    fn settings(&self) -> Result<RenderSettings, Error> {
        let (samples, stops) = (self.job.limits.samples, self.exposure());
        if !(1..=MAX_SAMPLES).contains(&samples) {
            return Err(Error::Input(format!("a pixel takes 1 to {MAX_SAMPLES} samples, not {samples}")));
        }
        if !stops.exp2().is_normal() {
            return Err(Error::Input(format!("an exposure of {stops} stops shows nothing")));
        }
        self.job.settings(&self.scene, self.job.size.unwrap_or(DEFAULT_SIZE)).map_err(Error::Input)
    }

    /// The session's limit rises in steps, so that each frame has the same number of samples in every pixel.
    fn add_samples(
        &mut self,
        settings: RenderSettings,
        mut step: u32,
        callback: &mut dyn FnMut(Event) -> ControlFlow<()>,
    ) -> Result<Frame, Error> {
        let all = self.job.limits.samples;
        self.film.take_if(|film| film.settings != settings || film.end_of_pass() > all);
        let first = self.film.as_ref().map_or(0, HostFilm::end_of_pass);
        let (mut goal, mut step_began) = (all.min(first + step), Instant::now());
        self.session.render_from(settings, FilmStart { samples: Some(0..goal), earlier: self.film.clone() });
        self.session.send(Command::SetPaused(false));
        self.session.send(Command::Retry);
        loop {
            if std::iter::from_fn(|| self.untold.pop_front()).try_for_each(&mut *callback).is_break() {
                return Err(Error::Cancelled);
            }
            if !matches!(self.listen()?, Some(News::Finished)) {
                let done =
                    self.session.status().samples.clamp(self.film.as_ref().map_or(0, HostFilm::reach), goal);
                self.untold.push_back(Event::Progress { fraction: done as f32 / all as f32 });
                continue;
            }
            // The news may be of a render that was cancelled.
            let Some(film) = self.fetch_film()?.filter(|film| film.reach() == goal) else { continue };
            self.film = Some(film.clone());
            let frame = self.frame_of(film);
            self.untold.push_back(Event::Frame(frame.clone()));
            if goal == all {
                return Ok(frame);
            }
            if goal > first + 1 && step_began.elapsed() < FRAME_INTERVAL {
                step *= 2;
            }
            (goal, step_began) = (all.min(goal + step), Instant::now());
            self.session.send(Command::SetLimits(Limits { samples: goal, seconds: None }));
        }
    }

    fn fetch_film(&mut self) -> Result<Option<HostFilm>, Error> {
        self.session.send(Command::FetchFilm);
        loop {
            match self.listen()? {
                Some(News::Film(film)) => return Ok(film),
                // The film that was asked for may be older than this.
                Some(News::Finished) => self.session.send(Command::FetchFilm),
                _ => {}
            }
        }
    }

    /// Notes the news that can come at any time, and returns the rest.
    fn listen(&mut self) -> Result<Option<News>, Error> {
        match self.session.wait_for_event(PROGRESS_INTERVAL) {
            Some(News::LoadFailed(error) | News::LightingFailed(error)) => return Err(Error::Input(error)),
            Some(News::Stopped) => {
                return self.last_fault.clone().map_or(Ok(None), |fault| Err(Error::Device(fault)));
            }
            Some(News::Fault(fault)) => {
                self.untold.push_back(Event::Fault(self.last_fault.insert(Fault(fault)).clone()));
            }
            Some(News::Notice(warning)) => self.untold.push_back(Event::Warning(warning)),
            other => return Ok(other),
        }
        Ok(None)
    }
}
