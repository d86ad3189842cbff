//! What the window knows, with no handle to anything: panels draw from it, and tests make it up.

use std::sync::Arc;

use candela_device::{DeviceInfo, ModeStatus, OutputMode, PixelTrace, RenderSettings};
use candela_render::doctor::Check;
use candela_render::{Activity, CameraRequest, Fault, Frame, SceneRequest, SceneSummary, Status};

use crate::controls::Controls;

/// Validation can raise exceptions in every launch, for hours.
const MOST_FAULTS_KEPT: usize = 200;

pub struct State {
    pub controls: Controls,
    pub scene: Option<Arc<SceneSummary>>,
    /// What is being rendered, and the generation that its frames carry.
    pub settings: Option<RenderSettings>,
    pub generation: u64,
    pub status: Status,
    /// The latest that opened, which stays known while a worker restarts.
    pub device: Option<DeviceInfo>,
    /// The last good frame.
    pub shown: Option<Shown>,
    pub output_modes: Vec<ModeStatus>,
    pub measuring_output: bool,
    /// Oldest first.
    pub faults: Vec<Arc<Fault>>,
    pub recovery_seconds: Option<f64>,
    pub error: Option<String>,
    pub notice: Option<String>,
    pub pixel_trace: Option<Result<PixelTrace, String>>,
    pub kernels: Option<KernelLog>,
    /// None while the checks run.
    pub doctor: Option<Vec<Check>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Shown {
    pub frame: Frame,
    pub mode: OutputMode,
}

pub struct KernelLog {
    pub loaded: bool,
    pub log: String,
}

impl State {
    /// It follows the window, unless that alone would throw away a render that the user will want to keep.
    pub fn image_size(&self) -> Option<[u32; 2]> {
        const SECONDS_WORTH_KEEPING: f64 = 10.0;
        let is_stopped = self.status.activity == Activity::Stopped;
        let is_kept = self.controls.paused || self.status.render_seconds > SECONDS_WORTH_KEEPING;
        let kept = self.settings.as_ref().zip(self.scene.as_ref()).filter(|&(settings, scene)| {
            is_stopped || is_kept && self.controls.settings(scene, settings.size).as_ref() == Ok(settings)
        });
        kept.map(|(settings, _)| settings.size).or(self.controls.image_size())
    }

    pub fn new(controls: Controls) -> Self {
        Self {
            controls,
            scene: None,
            settings: None,
            generation: 0,
            status: Status::default(),
            device: None,
            shown: None,
            output_modes: Vec::new(),
            measuring_output: false,
            faults: Vec::new(),
            recovery_seconds: None,
            error: None,
            notice: None,
            pixel_trace: None,
            kernels: None,
            doctor: None,
        }
    }

    pub fn scene_name(&self) -> Option<String> {
        let file = self.scene.as_ref()?.path.as_deref().and_then(|path| path.file_name());
        Some(file.map_or("Built-in scene".into(), |name| name.to_string_lossy().into_owned()))
    }

    pub fn selected_fault(&self) -> Option<&Arc<Fault>> {
        self.controls.layout.selected_fault.and_then(|index| self.faults.get(index)).or(self.faults.last())
    }

    /// Opening the same file again keeps the camera.
    pub fn open_scene(&mut self, scene: Arc<SceneSummary>, request: SceneRequest) {
        if self.scene.is_some() && self.controls.job.scene.path != request.path {
            self.controls.job.camera = CameraRequest::default();
            self.controls.camera = None;
        }
        self.controls.job.scene = request;
        self.controls.paused = false;
        self.scene = Some(scene);
        self.settings = None;
        self.error = None;
    }

    pub fn add_fault(&mut self, fault: Arc<Fault>) {
        // A stream of exceptions must not keep opening a panel that the user has closed.
        let goes_on = self.faults.last().is_some_and(|last| {
            fault.exception.is_some() && (last.kind, &last.kernel) == (fault.kind, &fault.kernel)
        });
        let layout = &mut self.controls.layout;
        if !goes_on {
            layout.failures = true;
            layout.selected_fault = None;
        }
        if self.faults.len() == MOST_FAULTS_KEPT {
            self.faults.remove(0);
            layout.selected_fault = layout.selected_fault.and_then(|index| index.checked_sub(1));
        }
        self.faults.push(fault);
        self.recovery_seconds = None;
    }
}

#[cfg(test)]
pub mod tests {
    use std::path::PathBuf;

    use candela_device::{DeviceError, FaultKind, KernelLaunch};
    use candela_scene::{Camera, UpAxis};
    use glam::DVec3;

    use super::*;
    use crate::ViewerOptions;

    const BOUNDS: (DVec3, DVec3) = (DVec3::NEG_ONE, DVec3::ONE);

    pub fn camera() -> Camera {
        Camera::framing(BOUNDS, UpAxis::Y, 1.5)
    }

    pub fn open(state: &mut State, file: &str, change: impl FnOnce(&mut SceneSummary)) {
        let path = Some(PathBuf::from(file));
        let mut scene = SceneSummary {
            outline: Vec::new(),
            path: path.clone(),
            bounds: BOUNDS,
            cameras: Vec::new(),
            triangles: 1_234_567,
            lights_itself: false,
            survey: None,
            warnings: Vec::new(),
            missing_textures: Vec::new(),
            files: Vec::new(),
            load_seconds: 0.1,
        };
        change(&mut scene);
        state.open_scene(Arc::new(scene), SceneRequest { path, ..SceneRequest::default() });
        state.settings = Some(RenderSettings::new([300, 200], camera()));
    }

    pub fn rendering() -> State {
        let mut state = State::new(Controls::new(&ViewerOptions::default()));
        open(&mut state, "/models/mill.obj", |_| ());
        let frame = Frame { target: 1, slot: 0, size: [300, 200], generation: 0, samples: 8 };
        state.shown = Some(Shown { frame, mode: OutputMode::Device });
        state
    }

    pub fn illegal_address(kernel: &str) -> Arc<Fault> {
        Arc::new(Fault::from(DeviceError {
            code: 700,
            name: "CUDA_ERROR_ILLEGAL_ADDRESS".into(),
            launch: Some(KernelLaunch { kernel: kernel.into(), threads: 4096 }),
            ..DeviceError::new(FaultKind::IllegalAddress, "an illegal memory access was encountered")
        }))
    }

    #[test]
    fn only_another_file_resets_the_camera() {
        let mut state = rendering();
        state.controls.camera = Some(camera());
        open(&mut state, "/models/mill.obj", |_| ());
        assert_eq!(state.controls.camera, Some(camera()));
        open(&mut state, "/models/house.obj", |_| ());
        assert_eq!(state.controls.camera, None);
    }

    #[test]
    fn the_list_of_faults_keeps_the_latest() {
        let mut state = rendering();
        (0..=MOST_FAULTS_KEPT).for_each(|index| state.add_fault(illegal_address(&index.to_string())));
        assert_eq!(state.faults.len(), MOST_FAULTS_KEPT);
        assert_eq!(state.faults[0].kernel, "1");
    }
}
