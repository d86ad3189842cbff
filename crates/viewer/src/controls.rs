//! Everything that the user can set, as one plain value.

use candela_device::{OutputChoice, RenderSettings, ToneCurve, ToneMapping, View};
use candela_render::{BvhPolicy, DeviceChoice, Job, SceneSummary};
use candela_scene::Camera;

use crate::ViewerOptions;
use crate::path_prompt::PathPrompt;

#[derive(Clone, Debug, PartialEq)]
pub struct Controls {
    /// Its scene is the one that is open, not one that is still loading.
    pub job: Job,
    /// Until the user moves it, the camera is the job's, which follows the picture's shape.
    pub camera: Option<Camera>,
    /// The room for the picture, once the window has been laid out.
    pub viewport_px: Option<[u32; 2]>,
    pub paused: bool,
    pub output: OutputChoice,
    pub device: DeviceChoice,
    pub validate: bool,
    pub bvh: BvhPolicy,
    pub layout: Layout,
}

/// Which panels are open, and what is picked in them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    pub side: Side,
    pub side_hidden: bool,
    pub failures: bool,
    /// With none, the latest.
    pub selected_fault: Option<usize>,
    pub report_with_scene: bool,
    pub pixel_trace: bool,
    pub log: bool,
    pub kernel_log: bool,
    pub doctor: bool,
    pub shortcuts: bool,
    pub prompt: Option<PathPrompt>,
}

/// The two share one place, so that going between them does not resize the picture and restart it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Side {
    #[default]
    Artist,
    Developer,
}

impl Layout {
    pub fn is_developing(&self) -> bool {
        self.side == Side::Developer && !self.side_hidden
    }
}

impl Controls {
    pub fn new(options: &ViewerOptions) -> Self {
        Self {
            job: options.job.clone(),
            camera: None,
            viewport_px: None,
            paused: false,
            output: options.output,
            device: options.session.device,
            validate: options.session.validate,
            bvh: options.session.bvh,
            layout: Layout::default(),
        }
    }

    pub fn image_size(&self) -> Option<[u32; 2]> {
        self.job.size.or(self.viewport_px)
    }

    pub fn settings(&self, scene: &SceneSummary, size: [u32; 2]) -> Result<RenderSettings, String> {
        let settings = self.job.settings(scene, size)?;
        let camera = self.camera.unwrap_or(settings.camera);
        camera.check()?;
        Ok(RenderSettings { camera, ..settings })
    }

    pub fn tone(&self) -> ToneMapping {
        match self.job.view {
            View::Light => self.job.tone,
            _ => ToneMapping { exposure_stops: 0.0, curve: ToneCurve::Srgb },
        }
    }
}
