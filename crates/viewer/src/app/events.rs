//! Folds the session's news into the state.

use candela_device::OutputBuffer;
use candela_render::{Activity, Command, Event, Frame, SceneRequest};

use super::App;
use crate::ViewerError;
use crate::gl_window::GlWindow;
use crate::state::{KernelLog, Shown};

impl App {
    pub fn receive(&mut self, window: &mut GlWindow) -> Result<(), ViewerError> {
        while let Ok(errand) = self.errands.1.try_recv() {
            self.finish_errand(errand);
        }
        // Read first, so that the events behind it, such as the last frame, are among those below.
        self.state.status = self.session.status();
        let events = Vec::from_iter(std::iter::from_fn(|| self.session.try_event()));
        let newest_frame = events.iter().rposition(|event| matches!(event, Event::Frame(_)));
        for (index, event) in events.into_iter().enumerate() {
            match event {
                Event::Frame(frame) => {
                    if Some(index) == newest_frame {
                        self.present(frame, &mut window.output);
                    }
                    self.session.send(Command::ReleaseSlot { target: frame.target, slot: frame.slot });
                }
                event => self.note(event, window)?,
            }
        }
        Ok(())
    }

    fn present(&mut self, frame: Frame, output: &mut OutputBuffer) {
        let Some((mode, present_time)) = output.present(frame.target, frame.slot, frame.size) else { return };
        self.state.shown = Some(Shown { frame, mode });
        if let (Some(sweep), Some(step)) = (&mut self.sweep, self.sweep_step) {
            let worker_is_as_asked = !step.paused || self.state.status.activity != Activity::Rendering;
            if mode == step.mode && worker_is_as_asked && Some(frame.size) == self.state.image_size() {
                sweep.record(step, present_time);
            }
            self.ask_for_frame();
        }
    }

    fn note(&mut self, event: Event, window: &mut GlWindow) -> Result<(), ViewerError> {
        let state = &mut self.state;
        match event {
            Event::SceneOpened(scene) => {
                let request = SceneRequest { path: scene.path.clone(), ..self.requested_scene.clone() };
                state.open_scene(scene, request);
                window.window.set_title(&format!("{} - Candela", state.scene_name().unwrap_or_default()));
            }
            Event::LightingChanged(lighting) => self.lighting_in_use = Some(lighting),
            Event::LoadFailed(message) if !self.user_has_loaded => {
                return Err(ViewerError::BadInput(message));
            }
            Event::LoadFailed(message) => {
                state.error = Some(message);
                self.restore_lighting();
            }
            Event::LoadCancelled => {
                if state.scene.is_none() {
                    state.controls.job.camera = Default::default();
                    self.open_scene(SceneRequest::default());
                }
                self.restore_lighting();
            }
            Event::DeviceOpened(device) => state.device = Some(device),
            Event::OutputOpened { target } => window.output.opened(target),
            Event::OutputFailed { target, reason } => window.output.refused(target, reason),
            Event::Fault(fault) => state.add_fault(fault),
            Event::Recovered { seconds } => state.recovery_seconds = Some(seconds),
            Event::Stopped if state.device.is_none() || self.benchmarking => {
                let fault = state.faults.last().map(|fault| format!("{}. {}", fault.message, fault.advice()));
                return Err(ViewerError::Device(fault.unwrap_or_default()));
            }
            Event::Stopped => {
                state.controls.layout.failures = true;
                self.sweep = None;
            }
            Event::PixelTraced(trace) => {
                state.pixel_trace = Some(trace);
                state.controls.layout.pixel_trace = true;
            }
            Event::Saved(Ok(path)) => state.notice = Some(format!("Saved {}", path.display())),
            Event::Saved(Err(message)) => state.error = Some(message),
            Event::Kernels { loaded, log } => {
                state.controls.layout.kernel_log |= !loaded;
                state.kernels = Some(KernelLog { loaded, log });
            }
            Event::Notice(text) => state.notice = Some(text),
            Event::Frame(_) | Event::Finished => {}
        }
        Ok(())
    }

    /// After a load that came to nothing, the controls go back to the light that is in the picture.
    fn restore_lighting(&mut self) {
        self.state.controls.job.lighting = self.lighting_in_use.clone().unwrap_or_default();
        // Sending it again would restart the render.
        self.told.lighting = self.lighting_in_use.clone();
    }
}
