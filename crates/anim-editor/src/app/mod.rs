//! The whole interface, and where its parts go.

mod actions;
mod typeahead;

use std::sync::Arc;
use std::time::Duration;

use anim_raster::{Image, Size};
use anim_scene::edit::Editor;
use egui::{CentralPanel, Context, Panel, PlatformOutput, RawInput, Ui};

use crate::Options;
use crate::clipboard::Clipboard;
use crate::errand::Waker;
use crate::files::Files;
use crate::graph::Graph;
use crate::paint::Painter;
use crate::panels::{Inspector, Strips, Timeline, Tree, help, menus};
use crate::pictures::Pictures;
use crate::session::Session;
use crate::sheet::Sheet;
use crate::shortcuts::{Action, Asked};
use crate::sound::Sound;
use crate::viewport::Viewport;
use typeahead::Typeahead;

/// One look of the interface.
#[non_exhaustive]
pub struct Frame {
    /// Its pixels.
    pub image: Arc<Image>,
    /// Requests for the window system: the pointer's shape, and copied text.
    pub platform: PlatformOutput,
    /// The window's title.
    pub title: String,
    /// When to ask for the next, if nothing happens before then.
    pub next_after: Duration,
    /// Whether the window should close now.
    pub wants_to_close: bool,
    /// Whether [`App::take_clipboard`] should be called before the next.
    pub wants_clipboard: bool,
}

/// A viewer, with editing panels that a key brings up.
pub struct App {
    context: Context,
    painter: Painter,
    waker: Waker,
    pub(crate) session: Session,
    pub(crate) pictures: Pictures,
    pub(crate) viewport: Viewport,
    pub(crate) graph: Graph,
    pub(crate) sheet: Sheet,
    pub(crate) strips: Strips,
    pub(crate) clipboard: Clipboard,
    pub(crate) timeline: Timeline,
    pub(crate) files: Files,
    pub(crate) sound: Sound,
    tree: Tree,
    inspector: Inspector,
    asked: Asked,
    typeahead: Typeahead,
    is_editing: bool,
    shows_help: bool,
    /// Whether the graph is under the picture, rather than the dope sheet.
    shows_curves: bool,
    /// Whether the pointer is on either of those.
    is_over_keys: bool,
    /// The last [choice](Session::choices) that they have seen. Another deselects their keys.
    choices: u64,
    /// The field that was being typed in.
    focus: Option<egui::Id>,
}

impl App {
    /// It starts as a viewer, playing.
    pub fn new(editor: Editor, options: Options) -> Self {
        let context = Context::default();
        let waker = Waker::default();
        let session = Session::new(editor, &waker);
        context.set_theme(egui::Theme::Dark);
        context.all_styles_mut(|style| {
            style.interaction.selectable_labels = false;
            // A blinking cursor would keep an idle window at work.
            style.visuals.text_cursor.blink = false;
        });
        Self {
            context,
            painter: Painter::default(),
            pictures: Pictures::start(&options, &waker),
            viewport: Viewport::default(),
            graph: Graph::default(),
            sheet: Sheet::default(),
            strips: Strips::default(),
            clipboard: Clipboard::default(),
            timeline: Timeline::default(),
            files: Files::new(&session, &options, &waker),
            sound: Sound::new(&waker),
            tree: Tree::default(),
            inspector: Inspector::default(),
            asked: Asked::default(),
            typeahead: Typeahead::default(),
            is_editing: false,
            shows_help: false,
            shows_curves: false,
            is_over_keys: false,
            choices: 0,
            focus: None,
            session,
            waker,
        }
    }

    /// Other threads ask for a new frame through this context's repaint callback.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// What is being edited.
    pub fn editor(&self) -> &Editor {
        &self.session.editor
    }

    /// Whether a picture, or a slow command, has been asked for and is not yet shown.
    pub fn is_drawing(&self) -> bool {
        !self.typeahead.is_empty()
            || self.pictures.is_busy()
            || self.session.is_working()
            || self.session.is_behind()
            || self.files.is_opening()
    }

    /// Closes as when the window's close button is pressed. Unsaved work is asked about first.
    pub fn ask_to_close(&mut self) {
        self.asked.actions.push(Action::Close);
    }

    /// Takes the text of the system's clipboard, for a paste from a menu. Without it, that pastes what was last copied here.
    pub fn take_clipboard(&mut self, text: String) {
        self.clipboard.text = text;
    }

    /// Takes the input since the last frame, and paints one of `size` pixels.
    pub fn frame(&mut self, mut input: RawInput, size: Size) -> Frame {
        // egui takes this off every delay, and would then redraw without rest just before each frame is due.
        input.predicted_dt = 0.0;
        self.session.go_on();
        input.events = self.typeahead.pass(input.events, self.session.is_behind());
        if input.events.is_empty() {
            self.pictures.await_draft();
        }
        let output = self.context.clone().run_ui(input, |ui| self.show(ui));
        let image =
            self.painter.paint(&self.context, size, output.shapes, output.textures_delta, output.pixels_per_point);
        let next_after =
            output.viewport_output.values().map(|viewport| viewport.repaint_delay).min().unwrap_or(Duration::MAX);
        Frame {
            image,
            platform: output.platform_output,
            title: self.title(),
            next_after,
            wants_to_close: self.files.wants_to_close,
            wants_clipboard: self.clipboard.awaited.is_some(),
        }
    }

    fn title(&self) -> String {
        let editor = self.editor();
        let name =
            if editor.has_file() || editor.is_bare() { editor.path().file_name() } else { editor.path().file_stem() };
        format!(
            "{}{} - Animator",
            if editor.is_modified() { "*" } else { "" },
            name.unwrap_or_default().to_string_lossy()
        )
    }

    pub(crate) fn show(&mut self, ui: &mut Ui) {
        self.waker.0.get_or_init(|| ui.ctx().clone());
        let before = (self.session.revision(), self.session.frame(), self.session.choices());
        let takes_keys = !ui.ctx().text_edit_focused() && !self.files.is_asking();
        self.pictures.collect(&mut self.session, ui.input(|input| input.time));
        self.session.go_on();
        if !self.typeahead.is_empty() && !self.session.is_behind() {
            ui.ctx().request_repaint();
        }
        // A slow command's step must not end up inside a drag's.
        if !ui.input(|input| input.pointer.any_down()) {
            self.session.collect();
        }
        self.clipboard.awaited.take().into_iter().for_each(|action| self.edit_selection(action));
        if takes_keys {
            self.asked.take_keys(ui, self.is_editing);
            self.shows_help &= !ui.input(|input| input.key_pressed(egui::Key::Escape));
        }
        self.act();
        if !takes_keys && !self.files.is_asking() {
            self.leave_field(ui);
        }
        self.lay_out(ui);
        self.timeline.sought.take().inspect(|&frame| self.session.clock.go_to(frame));
        self.files.show(ui, &mut self.session, self.is_editing);
        if self.shows_help {
            self.shows_help = help(ui);
        }
        if self.act() || before != (self.session.revision(), self.session.frame(), self.session.choices()) {
            ui.ctx().request_repaint();
        }

        // A drag is one step to undo, and so is what is typed into one field.
        let focus = ui.memory(|memory| memory.focused()).filter(|_| ui.ctx().text_edit_focused());
        let is_held = ui.input(|input| input.pointer.any_down());
        if !is_held && (focus.is_none() || focus != self.focus) {
            self.session.seal();
            self.files.keep_copy(&mut self.session);
        }
        self.focus = focus;
        self.clipboard.hand_over(ui.ctx());
        self.sound.follow(&mut self.session);
        let is_moving = is_held || self.session.clock.is_playing || ui.input(|input| input.is_scrolling());
        let shot = self.viewport.shot(&self.session, is_moving, self.is_editing);
        self.pictures.want(ui, &mut self.session, shot, is_held);
    }

    /// A press elsewhere, or a shortcut for files, ends typing before it does anything itself.
    fn leave_field(&mut self, ui: &Ui) {
        let Some(field) = ui.memory(|memory| memory.focused()) else { return };
        let mut asked = Asked::default();
        asked.take_keys(ui, false);
        asked.actions.retain(|action| action.is_of_files());
        let press = ui.input(|input| input.pointer.press_origin().filter(|_| input.pointer.any_pressed()));
        let is_elsewhere = press
            .zip(ui.ctx().read_response(field))
            .is_some_and(|(press, field)| !field.rect.expand(4.0).contains(press));
        if is_elsewhere || !asked.actions.is_empty() {
            ui.memory_mut(|memory| memory.surrender_focus(field));
            self.asked.actions.extend(asked.actions);
        }
    }

    fn lay_out(&mut self, ui: &mut Ui) {
        if std::mem::replace(&mut self.choices, self.session.choices()) != self.session.choices() {
            self.sheet.forget_selection();
            self.graph.forget_selection();
        }
        let marks = if self.is_editing { self.key_times() } else { Vec::new() };
        let view = self.viewport.camera(&self.pictures);
        let Self { session, asked, is_editing, .. } = self;
        if *is_editing {
            Panel::top("menus").resizable(false).show(ui, |ui| menus(ui, session, asked, &self.viewport, view));
        }
        Panel::bottom("timeline").resizable(false).show(ui, |ui| {
            self.timeline.show(
                ui,
                session,
                asked,
                (*is_editing, self.viewport.is_free()),
                (&self.pictures, &self.sound, &marks),
            );
        });
        if *is_editing {
            let height = ui.available_height();
            Panel::right("inspector")
                .default_size(310.0)
                .min_size(290.0)
                .show(ui, |ui| self.inspector.show(ui, session, asked));
            if session.editor.film().is_some() {
                Panel::bottom("shots")
                    .resizable(false)
                    .exact_size(150.0)
                    .show(ui, |ui| self.strips.show(ui, session, asked));
            } else {
                let keys =
                    Panel::bottom("keys").resizable(true).default_size(0.36 * height).min_size(130.0).show(ui, |ui| {
                        key_buttons(ui, session, asked, self.shows_curves, self.graph.snaps);
                        if self.shows_curves {
                            self.graph.show(ui, session, asked)
                        } else {
                            self.sheet.show(ui, session, asked, self.graph.snaps)
                        }
                    });
                self.is_over_keys = ui
                    .input(|input| input.pointer.latest_pos())
                    .is_some_and(|pointer| keys.response.rect.contains(pointer));
            }
            Panel::left("tree").default_size(190.0).min_size(110.0).show(ui, |ui| self.tree.show(ui, session, asked));
        }
        CentralPanel::no_frame().show(ui, |ui| self.viewport.show(ui, session, &self.pictures, *is_editing));
    }

    /// Those of the keys that the lower panel has at the front.
    fn key_times(&self) -> Vec<f64> {
        match self.shows_curves {
            _ if self.session.editor.film().is_some() => {
                self.session.editor.film().into_iter().flat_map(|film| film.strips()).map(|strip| strip.start).collect()
            }
            true => self.graph.key_times(),
            false => self.sheet.key_times(&self.session),
        }
    }
}

fn key_buttons(ui: &mut Ui, session: &Session, asked: &mut Asked, shows_curves: bool, snaps: bool) {
    ui.horizontal(|ui| {
        asked.button(ui, Action::DopeSheet, !shows_curves);
        asked.button(ui, Action::Curves, shows_curves);
        ui.separator();
        asked.button(ui, Action::Fit, false);
        asked.button(ui, Action::Snap, snaps);
        asked.button(ui, Action::Stepped, session.is_stepped);
        asked.button(ui, Action::Marker, false);
        ui.separator();
        asked.button(ui, Action::PlayFromHere, false);
        asked.button(ui, Action::PlayToHere, false);
        session.clock.range.inspect(|_| asked.button(ui, Action::PlayAll, false));
    });
}
