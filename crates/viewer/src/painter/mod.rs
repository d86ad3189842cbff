//! Runs egui, and paints what it makes: with OpenGL, or on the CPU once that has stalled.

mod raster;
mod software;

use std::time::Instant;

use egui::{Color32, TextureId, ViewportId};
use egui_glow::egui_winit::{self, EventResponse};
use winit::event::WindowEvent;

use self::raster::Texture;
use self::software::{SoftwareSurface, Textures};
use crate::ViewerError;
use crate::gl_window::GlWindow;

pub struct Painter {
    pub egui: egui::Context,
    /// The output buffer's frame.
    pub picture: TextureId,
    input: egui_winit::State,
    gl: egui_glow::Painter,
    textures: Textures,
    software: Option<SoftwareSurface>,
    /// Of the last run.
    output: egui::FullOutput,
}

impl Painter {
    pub fn new(window: &GlWindow) -> Result<Self, ViewerError> {
        // No dithering: the screen shows the very bytes that a saved PNG holds.
        let mut gl =
            egui_glow::Painter::new(window.gl.clone(), "", None, false).map_err(ViewerError::window)?;
        let (egui, theme, longest) = (egui::Context::default(), window.window.theme(), gl.max_texture_side());
        Ok(Self {
            input: egui_winit::State::new(
                egui.clone(),
                ViewportId::ROOT,
                &window.window,
                None,
                theme,
                Some(longest),
            ),
            egui,
            picture: gl.register_native_texture(window.output.texture()),
            gl,
            textures: Textures::default(),
            software: None,
            output: egui::FullOutput::default(),
        })
    }

    pub fn uses_gl(&self) -> bool {
        self.software.is_none()
    }

    /// For good. It fails on Wayland, where a surface has one owner.
    pub fn leave_gl(&mut self, window: &mut GlWindow) {
        match SoftwareSurface::open(&window.window) {
            Ok(surface) => {
                self.software = Some(surface);
                window.output.leave_gl();
            }
            Err(error) => {
                log::warn!("the window must go on with OpenGL; try unsetting WAYLAND_DISPLAY: {error}")
            }
        }
    }

    pub fn on_window_event(&mut self, window: &GlWindow, event: &WindowEvent) -> EventResponse {
        self.input.on_window_event(&window.window, event)
    }

    pub fn run(&mut self, window: &GlWindow, show: impl FnMut(&mut egui::Ui)) {
        self.output = self.egui.run_ui(self.input.take_egui_input(&window.window), show);
        self.input.handle_platform_output(&window.window, std::mem::take(&mut self.output.platform_output));
    }

    /// Shows the last run. Returns when it had been painted, which is only true of OpenGL if it `waits`.
    pub fn show(
        &mut self,
        window: &GlWindow,
        backdrop: Color32,
        waits: bool,
    ) -> Result<Instant, ViewerError> {
        let egui::FullOutput { shapes, pixels_per_point, mut textures_delta, .. } =
            std::mem::take(&mut self.output);
        let (primitives, uses_gl) = (self.egui.tessellate(shapes, pixels_per_point), self.uses_gl());
        for (id, deltas) in textures_delta.set.drain() {
            for delta in deltas {
                self.textures.set(id, &delta);
                if uses_gl {
                    self.gl.set_texture(id, &delta);
                }
            }
        }
        let painted;
        if let Some(surface) = &mut self.software {
            let frame = window
                .output
                .host_frame()
                .map(|(size, texels)| Texture { size: size.map(|it| it as usize), texels });
            let (picture, textures) = (self.picture, &self.textures);
            let texture_of = |id| if id == picture { frame } else { textures.get(id) };
            surface.show(backdrop, pixels_per_point, &primitives, texture_of).map_err(ViewerError::window)?;
            painted = Instant::now();
        } else {
            let size = window.window.inner_size().into();
            self.gl.clear(size, backdrop.to_normalized_gamma_f32());
            self.gl.paint_primitives(size, pixels_per_point, &primitives);
            if waits {
                window.finish_drawing();
            }
            painted = Instant::now();
            window.swap()?;
        }
        for id in textures_delta.free.drain() {
            self.textures.free(id);
            if uses_gl {
                self.gl.free_texture(id);
            }
        }
        Ok(painted)
    }

    pub fn destroy(&mut self) {
        self.gl.destroy();
    }
}
