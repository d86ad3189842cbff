//! Connects the state, the render session and the output buffer.

mod actions;
mod events;

use std::io::Write;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use candela_device::{ModeStatus, OutputBuffer, OutputChoice, ToneMapping};
use candela_render::doctor::Check;
use candela_render::{
    Activity, BvhPolicy, Command, DeviceChoice, Lighting, Limits, MAX_SAMPLES, SceneRequest, Session,
    SessionOptions,
};
use serde_json::json;

use crate::controls::Controls;
use crate::path_prompt::{DialogAnswer, PathPrompt};
use crate::present_sweep::{PresentSweep, Step};
use crate::state::State;
use crate::{ViewerError, ViewerOptions};

/// Has the window drawn again soon. Any thread may call it.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

pub struct App {
    pub state: State,
    session: Session,
    /// What the session was last told. None is what it has not been told yet.
    told: Told,
    requested_scene: SceneRequest,
    lighting_in_use: Option<Lighting>,
    /// Until then, a file that fails to load came from the command line.
    user_has_loaded: bool,
    sweep: Option<PresentSweep>,
    sweep_step: Option<Step>,
    benchmarking: bool,
    quit: bool,
    wake: Wake,
    errands: (Sender<Errand>, Receiver<Errand>),
}

/// The result of something that would have blocked the window.
enum Errand {
    Dialog(PathPrompt, DialogAnswer),
    Doctor(Vec<Check>),
}

#[derive(Default)]
struct Told {
    lighting: Option<Lighting>,
    tone: Option<ToneMapping>,
    limits: Option<Limits>,
    paused: Option<bool>,
    device: Option<DeviceChoice>,
    validate: Option<bool>,
    bvh: Option<BvhPolicy>,
}

impl App {
    pub fn start(options: ViewerOptions, wake: Wake) -> Self {
        let mut controls = Controls::new(&options);
        if options.benchmark_present {
            controls.job.limits = Limits { samples: MAX_SAMPLES, seconds: None };
        }
        let session_wake = wake.clone();
        let session =
            Session::start(SessionOptions { attended: true, ..options.session }, move || session_wake());
        session.send(Command::OpenScene(controls.job.scene.clone()));
        let mut app = Self {
            session,
            told: Told {
                device: Some(controls.device),
                validate: Some(controls.validate),
                bvh: Some(controls.bvh),
                ..Told::default()
            },
            requested_scene: controls.job.scene.clone(),
            lighting_in_use: None,
            user_has_loaded: false,
            sweep: options.benchmark_present.then(PresentSweep::new),
            sweep_step: None,
            benchmarking: options.benchmark_present,
            quit: false,
            state: State::new(controls),
            wake,
            errands: mpsc::channel(),
        };
        app.tell_session();
        app
    }

    pub fn has_quit(&self) -> bool {
        self.quit
    }

    /// Brings the session and the output buffer in line with the controls.
    pub fn send_changes(&mut self, output: &mut OutputBuffer) -> Result<(), ViewerError> {
        self.advance_sweep(output);
        self.tell_session();
        let Some(size) = self.state.image_size() else { return Ok(()) };
        self.update_output(output, size)?;
        // Before the device is known the worker has no output buffer, and its first frames would go nowhere.
        let (Some(scene), Some(_)) = (&self.state.scene, &self.state.device) else { return Ok(()) };
        match self.state.controls.settings(scene, size) {
            Ok(settings) if self.state.settings.as_ref() == Some(&settings) => {}
            // Nothing could render it, and the samples from before the fault would be gone.
            Ok(_) if self.state.settings.is_some() && self.state.status.activity == Activity::Stopped => {
                self.state.controls.camera = self.state.settings.as_ref().map(|settings| settings.camera);
            }
            Ok(settings) => {
                self.state.generation = self.session.render(settings.clone());
                self.state.settings = Some(settings);
            }
            Err(reason) if self.state.generation == 0 => return Err(ViewerError::BadUsage(reason)),
            Err(reason) => {
                self.state.controls.camera = self.state.settings.as_ref().map(|settings| settings.camera);
                self.state.error = Some(reason);
            }
        }
        Ok(())
    }

    fn update_output(&mut self, output: &mut OutputBuffer, size: [u32; 2]) -> Result<(), ViewerError> {
        let Some(device) = &self.state.device else { return Ok(()) };
        let choice = self.sweep_step.map_or(self.state.controls.output, |step| OutputChoice::Mode(step.mode));
        if let Some(target) = output.update(choice, device.id, size).map_err(ViewerError::window)? {
            self.session.send(Command::SetOutput(target));
        }
        let before = std::mem::replace(&mut self.state.output_modes, output.status().to_vec());
        for ModeStatus { mode, obstacle, .. } in &self.state.output_modes {
            let Some(obstacle) = obstacle else { continue };
            if !before.iter().any(|status| status.mode == *mode && status.obstacle.is_some()) {
                if self.state.controls.output == OutputChoice::Mode(*mode) {
                    self.state.notice = Some(format!("{mode} cannot work, so device takes over: {obstacle}"));
                }
                // No frame comes by a mode that was just ruled out, so nothing else would move a sweep on.
                (self.wake)();
            }
        }
        Ok(())
    }

    fn tell_session(&mut self) {
        fn changed<T: Clone + PartialEq>(told: &mut Option<T>, now: T) -> Option<T> {
            (told.replace(now.clone()).as_ref() != Some(&now)).then_some(now)
        }
        let (controls, told) = (&self.state.controls, &mut self.told);
        let paused = controls.paused || self.sweep_step.is_some_and(|step| step.paused);
        // A new sky cancels the one being computed, so while the sun is dragged each has to wait its turn.
        let sky_waits =
            matches!((&told.lighting, &controls.job.lighting), (Some(Lighting::Sky(_)), Lighting::Sky(_)))
                && told.lighting != self.lighting_in_use;
        let is_stopped = self.state.status.activity == Activity::Stopped;
        let lighting = if sky_waits || is_stopped {
            None
        } else {
            changed(&mut told.lighting, controls.job.lighting.clone())
        };
        let commands = [
            lighting.map(Command::SetLighting),
            changed(&mut told.tone, controls.tone()).map(Command::SetToneMapping),
            changed(&mut told.limits, controls.job.limits).map(Command::SetLimits),
            changed(&mut told.paused, paused).map(Command::SetPaused),
            changed(&mut told.device, controls.device).map(Command::SetDevice),
            changed(&mut told.validate, controls.validate).map(Command::SetValidate),
            changed(&mut told.bvh, controls.bvh).map(Command::SetBvhPolicy),
        ];
        commands.into_iter().flatten().for_each(|command| self.session.send(command));
    }

    fn advance_sweep(&mut self, output: &OutputBuffer) {
        let modes = output.status();
        let step = self.sweep.as_ref().and_then(|sweep| sweep.step(&modes));
        if std::mem::replace(&mut self.sweep_step, step) != step {
            self.ask_for_frame();
        }
        if let Some(sweep) = self.sweep.take_if(|_| step.is_none()).filter(|_| self.benchmarking) {
            let report = json!({
                "device": self.state.device.as_ref().map(|device| &device.description),
                "size": self.state.controls.image_size(),
                "modes": sweep.report(&modes),
            });
            writeln!(std::io::stdout(), "{report}").unwrap_or_else(|error| log::error!("{error}"));
            self.quit = true;
        }
        self.state.measuring_output = step.is_some();
    }

    /// Telling the session the tone mapping again makes even a paused worker write a frame.
    fn ask_for_frame(&mut self) {
        self.told.tone = None;
    }

    fn run_errand(&self, errand: impl FnOnce() -> Errand + Send + 'static) {
        let (sender, wake) = (self.errands.0.clone(), self.wake.clone());
        std::thread::spawn(move || {
            if sender.send(errand()).is_ok() {
                wake();
            }
        });
    }
}
