//! Shows a render as it converges, in a window of the program's own: `cargo run --example gl_window -- MODEL`.
//!
//! A thread renders, and sends each frame's pixels to the event loop. Closing the window cancels it.
#![allow(unsafe_code)]

use std::error::Error;
use std::ops::ControlFlow;

use candela::{Device, Event, Renderer, Scene};
use glow::HasContext;
use glutin::context::{ContextAttributesBuilder, PossiblyCurrentContext};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{Surface, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

const SIZE: [u32; 2] = [640, 480];

type Outcome<T = ()> = Result<T, Box<dyn Error>>;
/// The samples and their pixels, or what ended the render.
type Picture = Result<(u32, Vec<[u8; 4]>), candela::Error>;

fn main() -> Outcome {
    candela::serve_as_worker_if_asked();

    let model = std::env::args_os().nth(1).ok_or("name a model")?;
    let mut renderer = Renderer::new(Scene::load(model)?, Device::Auto)?;
    renderer.set_size(SIZE);
    renderer.set_samples(1024);
    let event_loop = EventLoop::<Picture>::with_user_event().build()?;
    let proxy = event_loop.create_proxy();
    let thread = std::thread::spawn(move || {
        let outcome = renderer.render_with(|event| {
            let is_open = match event {
                // Sending fails once the window has closed.
                Event::Frame(frame) => {
                    proxy.send_event(frame.rgba8().map(|it| (frame.samples(), it))).is_ok()
                }
                Event::Fault(fault) => {
                    eprintln!("{fault:#}");
                    true
                }
                _ => true,
            };
            if is_open { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        outcome.map_err(|error| proxy.send_event(Err(error))).ok();
    });
    let mut app = App { screen: None, pixels: Vec::new(), outcome: Ok(()) };
    event_loop.run_app(&mut app)?;
    app.screen = None;
    thread.join().map_err(|_| "the render's thread has panicked")?;
    app.outcome
}

struct App {
    screen: Option<Screen>,
    pixels: Vec<[u8; 4]>,
    outcome: Outcome,
}

impl App {
    fn end_on_error(&mut self, event_loop: &ActiveEventLoop, outcome: Outcome) {
        if outcome.is_err() {
            self.outcome = outcome;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler<Picture> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let opened = Screen::open(event_loop).map(|screen| self.screen = Some(screen));
        self.end_on_error(event_loop, opened);
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, picture: Picture) {
        let shown = picture.map(|(samples, pixels)| {
            self.pixels = pixels;
            if let Some(Screen { window, .. }) = &self.screen {
                window.set_title(&format!("Candela in your window: {samples} samples"));
                window.request_redraw();
            }
        });
        self.end_on_error(event_loop, shown.map_err(Into::into));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &self.screen) {
            (WindowEvent::CloseRequested, _) => event_loop.exit(),
            (WindowEvent::RedrawRequested, Some(screen)) => {
                let drawn = screen.draw(&self.pixels);
                self.end_on_error(event_loop, drawn);
            }
            _ => {}
        }
    }
}

struct Screen {
    gl: glow::Context,
    context: PossiblyCurrentContext,
    surface: Surface<WindowSurface>,
    window: Window,
}

impl Screen {
    fn open(event_loop: &ActiveEventLoop) -> Outcome<Self> {
        let attributes = Window::default_attributes().with_inner_size(PhysicalSize::<u32>::from(SIZE));
        let builder = DisplayBuilder::new().with_window_attributes(Some(attributes.with_resizable(false)));
        let (window, config) = builder.build(event_loop, Default::default(), |configs| {
            configs.min_by_key(GlConfig::num_samples).expect("glutin has found one")
        })?;
        let (window, display) = (window.ok_or("no window was made")?, config.display());
        let attributes = window.build_surface_attributes(Default::default())?;
        // SAFETY: the window outlives the surface, and the context is current when its functions are loaded.
        unsafe {
            let surface = display.create_window_surface(&config, &attributes)?;
            let context = display.create_context(&config, &ContextAttributesBuilder::new().build(None))?;
            let context = context.make_current(&surface)?;
            let gl = glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name));
            let (texture, target) = (Some(gl.create_texture()?), glow::READ_FRAMEBUFFER);
            gl.bind_texture(glow::TEXTURE_2D, texture);
            gl.bind_framebuffer(target, Some(gl.create_framebuffer()?));
            gl.framebuffer_texture_2d(target, glow::COLOR_ATTACHMENT0, glow::TEXTURE_2D, texture, 0);
            Ok(Self { gl, context, surface, window })
        }
    }

    fn draw(&self, pixels: &[[u8; 4]]) -> Outcome {
        let (gl, [width, height]) = (&self.gl, SIZE.map(|side| side as i32));
        let (format, data) = (glow::RGBA, glow::PixelUnpackData::Slice(Some(pixels.as_flattened())));
        // SAFETY: the context is current, and a frame has the size given.
        unsafe {
            gl.clear(glow::COLOR_BUFFER_BIT);
            if !pixels.is_empty() {
                gl.tex_image_2d(
                    glow::TEXTURE_2D,
                    0,
                    format as i32,
                    width,
                    height,
                    0,
                    format,
                    glow::UNSIGNED_BYTE,
                    data,
                );
                // Candela's rows go from the top, and OpenGL's from the bottom.
                gl.blit_framebuffer(
                    0,
                    0,
                    width,
                    height,
                    0,
                    height,
                    width,
                    0,
                    glow::COLOR_BUFFER_BIT,
                    glow::NEAREST,
                );
            }
        }
        Ok(self.surface.swap_buffers(&self.context)?)
    }
}
