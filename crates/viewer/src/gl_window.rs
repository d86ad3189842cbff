//! A window with an OpenGL context that is current on the main thread.
#![allow(unsafe_code)]

use std::error::Error;
use std::num::NonZeroU32;
use std::sync::Arc;

use candela_device::{OutputBuffer, card_driving_gl};
use glow::HasContext;
use glutin::config::ConfigTemplateBuilder;
use glutin::context::{ContextApi, ContextAttributesBuilder, PossiblyCurrentContext};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{Surface, SwapInterval, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow as _};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::raw_window_handle::HasWindowHandle;
use winit::window::{Window, WindowAttributes, WindowId};

use crate::ViewerError;

/// The fields drop in order, so the output buffer goes while its context is still current.
pub struct GlWindow {
    pub output: OutputBuffer,
    pub gl: Arc<glow::Context>,
    context: PossiblyCurrentContext,
    surface: Surface<WindowSurface>,
    pub window: Arc<Window>,
}

impl GlWindow {
    pub fn open(
        event_loop: &ActiveEventLoop,
        attributes: WindowAttributes,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Result<Self, Box<dyn Error>> {
        let template = ConfigTemplateBuilder::new().with_depth_size(0).with_stencil_size(0);
        let (window, config) = DisplayBuilder::new().with_window_attributes(Some(attributes)).build(
            event_loop,
            template,
            |configs| {
                // egui smooths its own edges, and a compositor must not see through the picture.
                let cost = |config: &glutin::config::Config| {
                    (config.num_samples(), config.supports_transparency() == Some(true))
                };
                configs.min_by_key(cost).expect("glutin reports an error when it finds no config")
            },
        )?;
        let window = window.ok_or("no window was made")?;
        let (display, handle) = (config.display(), Some(window.window_handle()?.as_raw()));
        let desktop = ContextAttributesBuilder::new().build(handle);
        let embedded = ContextAttributesBuilder::new().with_context_api(ContextApi::Gles(None)).build(handle);
        // SAFETY: the handle is that of a window that outlives the context.
        let context = unsafe {
            display.create_context(&config, &desktop).or_else(|_| display.create_context(&config, &embedded))
        }?;
        let surface_attributes = window.build_surface_attributes(Default::default())?;
        // SAFETY: the window outlives the surface.
        let surface = unsafe { display.create_window_surface(&config, &surface_attributes) }?;
        let context = context.make_current(&surface)?;
        if let Err(error) = surface.set_swap_interval(&context, SwapInterval::Wait(NonZeroU32::MIN)) {
            log::debug!("no vertical sync: {error}");
        }
        // SAFETY: the context is current, and the display loads its functions.
        let gl = Arc::new(unsafe {
            glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name))
        });
        // SAFETY: this is the thread's only context, and it is dropped after the output buffer.
        let output = unsafe { OutputBuffer::new(gl.clone(), wake) }?;
        Ok(Self { output, gl, context, surface, window: window.into() })
    }

    pub fn fit_surface(&self) {
        self.window.resize_surface(&self.surface, &self.context);
    }

    pub fn finish_drawing(&self) {
        // SAFETY: the context is current.
        unsafe { self.gl.finish() };
    }

    pub fn swap(&self) -> Result<(), ViewerError> {
        self.window.pre_present_notify();
        self.surface.swap_buffers(&self.context).map_err(ViewerError::window)
    }

    /// Names the GPU that draws the window, and its CUDA device if it has one.
    pub fn describe(&self) -> String {
        // SAFETY: plain queries of the current context.
        let [renderer, version] =
            [glow::RENDERER, glow::VERSION].map(|name| unsafe { self.gl.get_parameter_string(name) });
        match card_driving_gl(&self.gl) {
            Ok(ordinal) => format!("{renderer} (OpenGL {version}), which is cuda:{ordinal}"),
            Err(reason) => format!("OpenGL {version}; no gl-interop or peer output: {reason}"),
        }
    }
}

pub fn connect_to_display<T>() -> Result<EventLoop<T>, ViewerError> {
    EventLoop::with_user_event().build().map_err(|error| {
        log::debug!("connecting to the display: {error}");
        ViewerError::NoDisplay
    })
}

/// Says which GPU would draw the window, from one that is never shown.
///
/// Call it on the main thread, in a process that opens no other window.
pub fn probe_gl() -> Result<String, String> {
    struct Probe(Result<String, ViewerError>);

    impl ApplicationHandler for Probe {
        fn resumed(&mut self, event_loop: &ActiveEventLoop) {
            let hidden = Window::default_attributes().with_visible(false);
            let window = GlWindow::open(event_loop, hidden, || ());
            self.0 = window.map(|window| window.describe()).map_err(ViewerError::window);
            event_loop.exit();
        }

        fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
    }

    let mut probe = Probe(Err(ViewerError::NoDisplay));
    connect_to_display()
        .and_then(|event_loop| event_loop.run_app(&mut probe).map_err(ViewerError::window))
        .and(probe.0)
        .map_err(|error| error.to_string())
}
