//! The viewer's window.

mod controls;
mod display;
mod session;

pub use session::{KEYS, Notice};

use crate::options::Options;
use crate::render::Setup;
use crate::{Error, Result};
use bake_bundle::Bundle;
use controls::Controls;
use display::Display;
use session::Session;
use std::time::{Duration, Instant};
use winit::application::ApplicationHandler;
use winit::event::{KeyEvent, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::WindowId;

/// How often to look for a new bake. Polling one small file is not thrown by a folder being swapped.
const POLL: Duration = Duration::from_millis(100);

/// Shows a bundle until the window is closed. Call it on the main thread.
pub fn open_window(bundle: &Bundle, options: &Options, notify: &dyn Fn(Notice)) -> Result<()> {
    bundle.tier(options.tier.as_deref())?;
    let mut app = App { bundle, options, notify, open: None, result: Ok(()) };
    EventLoop::new().and_then(|events| events.run_app(&mut app)).map_err(Error::window)?;
    app.result
}

struct App<'a> {
    bundle: &'a Bundle,
    options: &'a Options,
    notify: &'a dyn Fn(Notice),
    open: Option<OpenWindow>,
    result: Result<()>,
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.open.is_none() {
            self.result =
                OpenWindow::open(events, self.bundle, self.options).map(|window| self.open = Some(window));
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(window) = &mut self.open else { return };
        match event {
            WindowEvent::CloseRequested
            | WindowEvent::Destroyed
            | WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(KeyCode::Escape), .. },
                is_synthetic: false,
                ..
            } => events.exit(),
            WindowEvent::RedrawRequested if self.result.is_ok() => self.result = window.draw(),
            event => window.input(event).into_iter().for_each(self.notify),
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let (Some(window), Ok(())) = (&mut self.open, &self.result) else { return events.exit() };
        if window.polled.elapsed() >= POLL {
            window.polled = Instant::now();
            if let Some(notice) = window.session.follow().or_else(|| window.session.tile_trouble()) {
                (self.notify)(notice);
                window.display.window.request_redraw();
            }
            if !window.session.paused {
                window.display.window.request_redraw();
            }
        }
        events.set_control_flow(ControlFlow::WaitUntil(window.polled + POLL));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // A surface must not outlive the connection to the display.
        self.open = None;
    }
}

struct OpenWindow {
    session: Session,
    display: Display,
    controls: Controls,
    drawn: Instant,
    polled: Instant,
}

impl OpenWindow {
    fn open(events: &ActiveEventLoop, bundle: &Bundle, options: &Options) -> Result<Self> {
        let display = Display::open(events, options.size)?;
        let setup = Setup {
            motion: true,
            overdraw: true,
            density: true,
            format: display.format(),
            ..options.setup()
        };
        let session = Session::new(&display.gpu, setup, bundle, options)?;
        Ok(Self {
            session,
            display,
            controls: Controls::default(),
            drawn: Instant::now(),
            polled: Instant::now(),
        })
    }

    fn draw(&mut self) -> Result<()> {
        // After a pause or a load, go on from where things were.
        let seconds = std::mem::replace(&mut self.drawn, Instant::now()).elapsed().as_secs_f32().min(0.1);
        self.session.advance(seconds);
        let flying = self.controls.fly(&mut self.session.viewer.view.camera, seconds);
        // A hidden window has no display to pace it, and waits for the next poll instead.
        let is_shown = self.display.draw(&mut self.session)?;
        let is_loading = !self.session.viewer.gpu_scene.streamed.streamer.is_settled();
        if is_shown && (flying || is_loading || !self.session.paused) {
            self.display.window.request_redraw();
        }
        Ok(())
    }

    fn input(&mut self, event: WindowEvent) -> Option<Notice> {
        let (camera, controls) = (&mut self.session.viewer.view.camera, &mut self.controls);
        self.display.window.request_redraw();
        match event {
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                let PhysicalKey::Code(key) = event.physical_key else { return None };
                if !event.state.is_pressed() {
                    controls.keys.remove(&key);
                } else if !is_synthetic && controls.keys.insert(key) {
                    return self.session.press(key);
                }
            }
            WindowEvent::MouseInput { state, button, .. } => {
                let cursor = controls.set_button(state.is_pressed().then_some(button))?;
                return self.session.click(cursor * self.display.window.scale_factor() as f32);
            }
            WindowEvent::CursorMoved { position, .. } => {
                let position = position.to_logical(self.display.window.scale_factor());
                controls.move_cursor(camera, glam::vec2(position.x, position.y));
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. } => {
                controls::zoom(camera, lines)
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(by), .. } => {
                controls::zoom(camera, by.y as f32 / 50.0)
            }
            WindowEvent::Focused(false) => controls.keys.clear(),
            _ => {}
        }
        None
    }
}
