//! The window. The whole interface is `anim_editor`'s, and this connects it to winit.

mod present;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anim_scene::edit::Editor;
use anim_scene::{Cause, Diagnostic};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use crate::arguments::{Options, Present, View};
use crate::failure::{Failure, Outcome, warn};
use present::Presenter;

const DEMO: &str = include_str!("demo.toml");

pub(crate) fn view(view: &View, options: &Options) -> Outcome {
    let editor = view.file.as_ref().map_or_else(
        || Editor::from_text("demo.toml", DEMO),
        |file| Editor::open_allowing(file, &options.allow_folder),
    )?;
    let settings = options.settings(editor.document());
    let editor = editor.with_settings(settings)?;
    warn(editor.scene().warnings());
    let events = EventLoop::<Wake>::with_user_event().build().map_err(|_| {
        let error = Diagnostic::new(Cause::Io, "there is no display to open a window on, or its libraries are missing");
        error.with_help("`animator render FILE -o movie.gif` needs none")
    })?;

    let mut own = anim_editor::Options::default();
    (own.cache, own.cache_size, own.recovery) = (options.cache.clone(), options.cache_size, recovery_folder());
    let interface = anim_editor::App::new(editor, own);
    let proxy = events.create_proxy();
    let own_thread = std::thread::current().id();
    // What this thread asks for is in each frame's `next_after`.
    interface.context().set_request_repaint_callback(move |_| {
        if std::thread::current().id() != own_thread {
            let _ = proxy.send_event(Wake);
        }
    });
    let mut app = App { interface, title: String::new(), present: view.present, open: None, outcome: Ok(()) };
    events.run_app(&mut app).map_err(Failure::new)?;
    app.outcome
}

/// Where the system keeps a program's state between runs.
fn recovery_folder() -> Option<PathBuf> {
    let named = ["XDG_STATE_HOME", "LOCALAPPDATA"]
        .into_iter()
        .filter_map(std::env::var_os)
        .map(PathBuf::from)
        .find(|folder| folder.is_absolute());
    Some(named.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?.join("animator"))
}

/// Another thread has something to show.
struct Wake;

struct App {
    interface: anim_editor::App,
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
            Window::default_attributes().with_title("Animator").with_inner_size(LogicalSize::new(1200, 740));
        let window = Arc::new(
            events.create_window(attributes).map_err(|error| Failure::new(format!("cannot open a window: {error}")))?,
        );
        let context = self.interface.context().clone();
        let scale = Some(window.scale_factor() as f32);
        let input = egui_winit::State::new(context, egui::ViewportId::ROOT, &window, scale, None, Some(2048));
        Ok(OpenWindow { presenter: Presenter::new(&window, self.present)?, input, window })
    }

    fn redraw(&mut self, events: &ActiveEventLoop) -> Outcome {
        let Some(OpenWindow { presenter, input, window }) = &mut self.open else { return Ok(()) };
        let size = anim_raster::Size::clamped(window.inner_size().width, window.inner_size().height);
        let frame = self.interface.frame(input.take_egui_input(window), size);
        input.handle_platform_output(window, frame.platform);
        if let Some(text) = frame.wants_clipboard.then(|| input.clipboard_text()).flatten() {
            self.interface.take_clipboard(text);
        }
        if self.title != frame.title {
            window.set_title(&frame.title);
            self.title = frame.title;
        }
        // Wayland then holds the next frame back until this one is on the screen.
        window.pre_present_notify();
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

impl ApplicationHandler<Wake> for App {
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

    fn user_event(&mut self, _: &ActiveEventLoop, _: Wake) {
        self.request_redraw();
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::Destroyed => events.exit(),
            WindowEvent::CloseRequested => {
                self.interface.ask_to_close();
                self.request_redraw();
            }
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

#[cfg(test)]
mod tests {
    #[test]
    fn the_demo_has_no_warnings() {
        assert!(super::Editor::from_text("demo.toml", super::DEMO).unwrap().scene().warnings().is_empty());
    }
}
