//! Decides when to draw. With no input and no news from the session, the thread sleeps.

mod pace;
mod status_line;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use candela_render::Cost;
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::{Window, WindowAttributes, WindowId};

use self::pace::{Stalls, rest_after};
use self::status_line::StatusLines;
use crate::action::Departure;
use crate::app::{App, Wake};
use crate::gl_window::{GlWindow, connect_to_display};
use crate::painter::Painter;
use crate::state::State;
use crate::sweeps::latency::Drawn;
use crate::{ViewerError, ViewerOptions, ui};

/// For this long after input, frames are drawn as soon as they come.
const STEERING_TIME: Duration = Duration::from_millis(500);
/// For a host that is known to stall, so that not even the first fault does.
const WITHOUT_GL_VARIABLE: &str = "CANDELA_DRAW_WITHOUT_GL";
const SMALLEST_WINDOW: LogicalSize<f64> = LogicalSize::new(760.0, 480.0);
const USUAL_WINDOW: LogicalSize<f64> = LogicalSize::new(1440.0, 860.0);

/// Opens the window, and returns when it is closed. Call it on the main thread.
pub fn run(options: ViewerOptions) -> Result<(), ViewerError> {
    let event_loop = connect_to_display::<()>()?;
    let proxy = event_loop.create_proxy();
    // Sending fails only when the window has closed, and then there is nobody to wake.
    let wake: Wake = Arc::new(move || proxy.send_event(()).unwrap_or(()));
    let mut handler = Handler {
        status_lines: options.status_lines.then(StatusLines::default),
        // The worker starts, and the scene loads, while the window is being made.
        app: Some(App::start(options, wake.clone())),
        screen: None,
        wake,
        last_input: Instant::now(),
        last_drawn: Instant::now(),
        drawing: Cost::default(),
        stalls: Stalls::default(),
        next_draw: None,
        outcome: Ok(()),
    };
    event_loop.run_app(&mut handler).map_err(ViewerError::window)?;
    handler.outcome
}

struct Handler {
    app: Option<App>,
    screen: Option<Screen>,
    status_lines: Option<StatusLines>,
    wake: Wake,
    last_input: Instant,
    last_drawn: Instant,
    drawing: Cost,
    stalls: Stalls,
    next_draw: Option<Instant>,
    outcome: Result<(), ViewerError>,
}

struct Screen {
    painter: Painter,
    /// How soon egui wants to draw again, for an animation or a tooltip.
    repaint_delays: Receiver<Duration>,
    title: String,
    window: GlWindow,
}

impl Screen {
    fn open(event_loop: &ActiveEventLoop, state: &State, wake: Wake) -> Result<Self, ViewerError> {
        let mut window = GlWindow::open(event_loop, window_attributes(event_loop, state), move || wake())
            .map_err(ViewerError::window)?;
        let mut painter = Painter::new(&window)?;
        if std::env::var_os(WITHOUT_GL_VARIABLE).is_some_and(|value| value == "1") {
            painter.leave_gl(&mut window);
        }
        ui::apply_theme(&painter.egui);
        painter.egui.set_zoom_factor(state.preferences.zoom);
        let (sender, repaint_delays) = mpsc::channel();
        painter.egui.set_request_repaint_callback(move |request| sender.send(request.delay).unwrap_or(()));
        Ok(Self { painter, repaint_delays, title: String::new(), window })
    }
}

fn window_attributes(event_loop: &ActiveEventLoop, state: &State) -> WindowAttributes {
    let picture_px = state.controls.job.size.filter(|_| state.controls.every_pixel);
    let usual = state.preferences.window_size.map_or(USUAL_WINDOW, LogicalSize::from);
    let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
    let scale = monitor.as_ref().map_or(1.0, |monitor| monitor.scale_factor());
    let mut size = picture_px.map_or(usual, |picture_px| {
        let picture: LogicalSize<f64> = PhysicalSize::<u32>::from(picture_px).to_logical(scale);
        let chrome = ui::CHROME_SIZE;
        LogicalSize::new(picture.width + f64::from(chrome.x), picture.height + f64::from(chrome.y))
    });
    if let Some(room) = monitor.map(|monitor| monitor.size().to_logical::<f64>(scale)) {
        size = LogicalSize::new(size.width.min(room.width), size.height.min(room.height));
    }
    size = LogicalSize::new(size.width.max(SMALLEST_WINDOW.width), size.height.max(SMALLEST_WINDOW.height));
    let attributes = Window::default_attributes();
    // A desktop finds the icon by this name, on X11 too.
    #[cfg(target_os = "linux")]
    let attributes =
        winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, "candela", "candela");
    attributes.with_title("Candela").with_inner_size(size).with_min_inner_size(SMALLEST_WINDOW)
}

impl Handler {
    fn draw_at(&mut self, when: Instant) {
        self.next_draw = Some(self.next_draw.map_or(when, |planned| planned.min(when)));
    }

    fn draw(&mut self, event_loop: &ActiveEventLoop) -> Result<(), ViewerError> {
        let (Some(app), Some(screen)) = (&mut self.app, &mut self.screen) else { return Ok(()) };
        let Screen { painter, repaint_delays, title, window } = screen;
        let started = Instant::now();
        self.next_draw = None;
        app.receive(window, &painter.egui)?;
        if painter.uses_gl() && self.stalls.give_up(&app.state) {
            painter.leave_gl(window);
            if !painter.uses_gl() {
                app.has_left_gl();
            }
        }
        let (mut acted, picture) = (false, painter.picture);
        painter.run(window, |root| {
            for action in ui::show(root, &app.state, picture) {
                app.act(action, window);
                acted = true;
            }
        });
        app.send_changes(&mut window.output)?;
        if !painter.egui.input(|input| input.pointer.any_down()) && !painter.egui.text_edit_focused() {
            app.settle();
        }
        if std::mem::replace(title, app.state.window_title()) != *title {
            window.window.set_title(title);
        }

        let painted = painter.show(window, ui::BACKDROP, app.is_timing_latency())?;
        self.last_drawn = Instant::now();
        self.drawing.record(self.last_drawn - started);
        self.stalls.record(self.last_drawn - started);
        log::trace!("drawing took {:.2?}, and the swap {:.2?}", painted - started, self.last_drawn - painted);
        self.next_draw = app.was_drawn(Drawn { started, painted, swapped: self.last_drawn });
        // After an action the state is ahead of what was drawn.
        if let Some(lines) = self.status_lines.as_mut().filter(|_| !acted) {
            lines.print_if_changed(&app.state, window.window.id().into(), &painter.egui);
        }
        if app.has_quit() {
            event_loop.exit();
        }
        let delay = repaint_delays.try_iter().chain(acted.then_some(Duration::ZERO)).min();
        if let Some(when) = delay.and_then(|delay| self.last_drawn.checked_add(delay)) {
            self.draw_at(when);
        }
        Ok(())
    }

    fn end_on_error(&mut self, event_loop: &ActiveEventLoop, result: Result<(), ViewerError>) {
        if result.is_err() {
            self.outcome = result;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for Handler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let (Some(app), None) = (&self.app, &self.screen) {
            let opened = Screen::open(event_loop, &app.state, self.wake.clone());
            if let (Ok(screen), Some(_)) = (&opened, &self.status_lines) {
                StatusLines::find_widgets_in(&screen.painter.egui);
            }
            let result = opened.map(|screen| self.screen = Some(screen));
            self.end_on_error(event_loop, result);
            self.draw_at(Instant::now());
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        let awaits_frame =
            self.app.as_ref().is_some_and(|app| app.state.awaits_frame() || app.state.measuring_output);
        let resting = !awaits_frame && self.last_input.elapsed() > STEERING_TIME;
        self.draw_at(self.last_drawn + if resting { rest_after(self.drawing) } else { Duration::ZERO });
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(screen) = self.screen.as_mut().filter(|_| !event_loop.exiting()) else { return };
        match event {
            WindowEvent::CloseRequested => {
                self.app.iter_mut().for_each(|app| app.leave(Departure::Quit));
                screen.window.window.request_redraw();
            }
            WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => {
                let result = self.draw(event_loop);
                self.end_on_error(event_loop, result);
            }
            event => {
                if matches!(event, WindowEvent::Resized(_)) {
                    screen.window.fit_surface();
                }
                if screen.painter.on_window_event(&screen.window, &event).repaint {
                    self.last_input = Instant::now();
                    screen.window.window.request_redraw();
                }
            }
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(screen) = &self.screen
            && self.next_draw.take_if(|when| *when <= Instant::now()).is_some()
        {
            screen.window.window.request_redraw();
        }
        event_loop.set_control_flow(self.next_draw.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The worker ends first, since it writes into the window's output buffer.
        let (app, mut screen) = (self.app.take(), self.screen.take());
        if let (Some(app), Some(Screen { painter, .. })) = (app, &mut screen) {
            // A window that was made to fit `--size` says nothing of the size that the user likes.
            let size = painter.egui.content_rect().size() * painter.egui.zoom_factor();
            let liked = (!app.state.controls.every_pixel).then_some([size.x as u32, size.y as u32]);
            app.close(liked, painter.egui.zoom_factor());
        }
        screen.iter_mut().for_each(|screen| screen.painter.destroy());
    }
}
