//! Carries out what the panels ask for.

use std::path::PathBuf;

use candela_render::{Command, Lighting, SceneRequest, doctor};

use super::{App, Errand};
use crate::action::Action;
use crate::gl_window::GlWindow;
use crate::path_prompt::{DialogAnswer, PathPrompt, Purpose};
use crate::present_sweep::PresentSweep;

impl App {
    pub fn act(&mut self, action: Action, window: &GlWindow) {
        let controls = &mut self.state.controls;
        match action {
            Action::Adjust(adjusted) => *controls = *adjusted,
            Action::Browse(purpose) => {
                let prompt = PathPrompt::new(purpose, controls.job.scene.path.as_deref());
                controls.layout.prompt = Some(prompt.clone());
                self.run_errand(move || {
                    let answer = prompt.ask_desktop();
                    Errand::Dialog(prompt, answer)
                });
            }
            Action::UsePath(purpose, path) => self.use_path(purpose, path),
            Action::ReloadScene => {
                let request = controls.job.scene.clone();
                self.open_scene(request);
            }
            Action::CancelLoading => self.session.send(Command::CancelLoading),
            Action::DismissError => self.state.error = None,
            Action::Retry => self.session.send(Command::Retry),
            Action::TracePixel { pixel, sample } => self.session.send(Command::TracePixel { pixel, sample }),
            Action::Inject(injection) => self.session.send(Command::Inject(injection)),
            Action::MeasureOutputModes => self.sweep = Some(PresentSweep::new()),
            Action::RunDoctor => {
                let running = controls.layout.doctor && self.state.doctor.is_none();
                controls.layout.doctor = true;
                if !running {
                    self.state.doctor = None;
                    let gl = doctor::gl_check(Ok(window.describe()));
                    self.run_errand(move || Errand::Doctor(doctor::run().into_iter().chain([gl]).collect()));
                }
            }
            Action::Quit => self.quit = true,
        }
    }

    pub(super) fn finish_errand(&mut self, errand: Errand) {
        match errand {
            Errand::Doctor(checks) => self.state.doctor = Some(checks),
            Errand::Dialog(prompt, DialogAnswer::Chosen(path)) => self.use_path(prompt.purpose, path),
            Errand::Dialog(prompt, DialogAnswer::Cancelled) => {
                // What was typed meanwhile is kept.
                self.state.controls.layout.prompt.take_if(|open| *open == prompt);
            }
            Errand::Dialog(_, DialogAnswer::NoDialog) => log::info!("this desktop showed no file dialog"),
        }
    }

    fn use_path(&mut self, purpose: Purpose, path: PathBuf) {
        self.state.controls.layout.prompt = None;
        self.state.error = None;
        let job = &mut self.state.controls.job;
        match purpose {
            Purpose::OpenScene => {
                let request =
                    SceneRequest { path: Some(path), pack: job.scene.pack, ..SceneRequest::default() };
                self.open_scene(request);
            }
            Purpose::TextureFolder => {
                let mut request = job.scene.clone();
                request.texture_folders.push(path);
                self.open_scene(request);
            }
            Purpose::OpenEnvironment => {
                job.lighting = Lighting::File(path);
                // The file may have changed since it was last read.
                self.told.lighting = None;
                self.user_has_loaded = true;
            }
            Purpose::SaveImage => self.session.send(Command::SaveImage(path)),
            Purpose::SaveReport { fault, with_scene } => {
                self.session.send(Command::SaveReport { path, fault, with_scene });
            }
        }
    }

    pub(super) fn open_scene(&mut self, request: SceneRequest) {
        self.user_has_loaded = true;
        self.requested_scene = request.clone();
        self.session.send(Command::OpenScene(request));
    }
}
