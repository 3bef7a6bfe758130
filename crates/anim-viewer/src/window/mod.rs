//! The window.
//!
//! `viewer` is the whole interface, and needs no window: egui input goes in, and pixels come out. This file connects it
//! to winit. Simulation and drawing happen on another thread, so the interface answers however slow the scene is.

mod orbit;
mod paint;
mod present;
mod sliders;
mod transport;
mod viewer;
mod worker;

use std::sync::Arc;
use std::time::Instant;

use anim_scene::{Cache, Cause, Diagnostic, Document};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use crate::arguments::{Options, Present, View};
use crate::failure::{Failure, Outcome};
use present::Presenter;
use viewer::Viewer;
use worker::Worker;

const DEMO: &str = include_str!("demo.toml");

pub(crate) fn view(view: &View, options: &Options) -> Outcome {
    let scene =
        options.compile(view.file.as_ref().map_or_else(|| Document::parse("demo.toml", DEMO), Document::open)?)?;
    let events = EventLoop::<PictureReady>::with_user_event().build().map_err(|_| {
        let error = Diagnostic::new(Cause::Io, "there is no display to open a window on, or its libraries are missing");
        error.with_help("`animator render FILE -o movie.gif` needs none")
    })?;

    // The demo, and scenes that sliders have changed, are baked to a folder that goes when the window does.
    let scratch = tempfile::tempdir().ok();
    let scratch_cache = scratch.as_ref().map(|folder| Cache::writable(folder.path(), options.cache_size));
    let own_folder = view.file.as_deref().map(|file| options.cache_folder(file)).or(options.cache.clone());
    let cache = own_folder.map(|folder| Cache::writable(folder, options.cache_size)).or(scratch_cache.clone());
    let proxy = events.create_proxy();
    let worker = Worker::start(scene.clone(), cache, scratch_cache, move || drop(proxy.send_event(PictureReady)));

    let name =
        view.file.as_ref().and_then(|file| file.file_name()).map_or("demo".into(), |name| name.to_string_lossy());
    let title = format!("{name} - Animator");
    let mut app = App { viewer: Viewer::new(scene, worker), title, present: view.present, open: None, outcome: Ok(()) };
    events.run_app(&mut app).map_err(Failure::new)?;
    app.outcome
}

struct PictureReady;

struct App {
    viewer: Viewer,
    title: String,
    present: Present,
    open: Option<OpenWindow>,
    outcome: Outcome,
}

struct OpenWindow {
    presenter: Presenter,
    input: egui_winit::State,
    window: Arc<Window>,
}

impl App {
    fn open(&self, events: &ActiveEventLoop) -> Outcome<OpenWindow> {
        let attributes =
            Window::default_attributes().with_title(&self.title).with_inner_size(LogicalSize::new(960, 580));
        let window = Arc::new(
            events.create_window(attributes).map_err(|error| Failure::new(format!("cannot open a window: {error}")))?,
        );
        let (context, scale) = (self.viewer.context().clone(), Some(window.scale_factor() as f32));
        let input = egui_winit::State::new(context, egui::ViewportId::ROOT, &window, scale, None, Some(2048));
        Ok(OpenWindow { presenter: Presenter::new(&window, self.present)?, input, window })
    }

    fn redraw(&mut self, events: &ActiveEventLoop) -> Outcome {
        let Some(OpenWindow { presenter, input, window }) = &mut self.open else { return Ok(()) };
        let size = anim_raster::Size::clamped(window.inner_size().width, window.inner_size().height);
        let frame = self.viewer.frame(input.take_egui_input(window), size);
        input.handle_platform_output(window, frame.platform);
        presenter.show(&frame.image)?;
        events.set_control_flow(
            Instant::now().checked_add(frame.next_after).map_or(ControlFlow::Wait, ControlFlow::WaitUntil),
        );
        if frame.wants_to_close {
            events.exit();
        }
        Ok(())
    }

    fn request_redraw(&self) {
        self.open.iter().for_each(|open| open.window.request_redraw());
    }

    fn stop_on_failure(&mut self, events: &ActiveEventLoop, outcome: Outcome) {
        if outcome.is_err() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl ApplicationHandler<PictureReady> for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.open.is_none() {
            let outcome = self.open(events).map(|open| self.open = Some(open));
            self.stop_on_failure(events, outcome);
        }
    }

    fn new_events(&mut self, events: &ActiveEventLoop, cause: StartCause) {
        if let StartCause::ResumeTimeReached { .. } = cause {
            events.set_control_flow(ControlFlow::Wait);
            self.request_redraw();
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, _: PictureReady) {
        self.request_redraw();
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::RedrawRequested => {
                let outcome = self.redraw(events);
                self.stop_on_failure(events, outcome);
            }
            _ if self.open.as_mut().is_some_and(|open| open.input.on_window_event(&open.window, &event).repaint) => {
                self.request_redraw()
            }
            _ => {}
        }
    }

    /// Surfaces must go while the connection to the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.open = None;
    }
}
