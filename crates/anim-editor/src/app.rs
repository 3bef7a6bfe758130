//! The whole interface: where its parts go, and what each action does.

use std::time::Duration;

use anim_raster::{Image, Size};
use anim_scene::edit::{Command, Editor};
use egui::{CentralPanel, Context, Panel, PlatformOutput, RawInput, Ui};

use crate::Options;
use crate::files::Files;
use crate::graph::Graph;
use crate::paint::Painter;
use crate::panels::{Inspector, Timeline, Tree, help, menus};
use crate::pictures::Pictures;
use crate::session::{Session, Waker};
use crate::shortcuts::{Action, Asked};
use crate::sound::Sound;
use crate::viewport::Viewport;

/// One look of the interface.
#[non_exhaustive]
pub struct Frame {
    /// Its pixels.
    pub image: Image,
    /// Requests for the window system: the pointer's shape, and copied text.
    pub platform: PlatformOutput,
    /// The window's title.
    pub title: String,
    /// When to ask for the next, if nothing happens before then.
    pub next_after: Duration,
    /// Whether the window should close now.
    pub wants_to_close: bool,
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
    pub(crate) timeline: Timeline,
    pub(crate) files: Files,
    pub(crate) sound: Sound,
    tree: Tree,
    inspector: Inspector,
    asked: Asked,
    is_editing: bool,
    shows_help: bool,
    /// The field that was being typed in.
    focus: Option<egui::Id>,
}

impl App {
    /// It starts as a viewer, playing.
    pub fn new(editor: Editor, options: Options) -> Self {
        let context = Context::default();
        let waker = Waker::default();
        let session = Session::new(editor);
        context.set_theme(egui::Theme::Dark);
        context.all_styles_mut(|style| style.interaction.selectable_labels = false);
        Self {
            context,
            painter: Painter::default(),
            pictures: Pictures::start(&options, &waker),
            viewport: Viewport::default(),
            graph: Graph::default(),
            timeline: Timeline::default(),
            files: Files::new(&session, &options, &waker),
            sound: Sound::new(&waker),
            tree: Tree::default(),
            inspector: Inspector::default(),
            asked: Asked::default(),
            is_editing: false,
            shows_help: false,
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

    /// Whether a picture has been asked for and is not yet shown.
    pub fn is_drawing(&self) -> bool {
        self.pictures.is_busy()
    }

    /// Closes as when the window's close button is pressed. Unsaved work is asked about first.
    pub fn ask_to_close(&mut self) {
        self.asked.0.push(Action::Close);
    }

    /// Takes the input since the last frame, and paints one of `size` pixels.
    pub fn frame(&mut self, mut input: RawInput, size: Size) -> Frame {
        // egui takes this off every delay, and would then redraw without rest just before each frame is due.
        input.predicted_dt = 0.0;
        let output = self.context.clone().run_ui(input, |ui| self.show(ui));
        let mut image = Image::new(size);
        let primitives = self.context.tessellate(output.shapes, output.pixels_per_point);
        self.painter.paint(&mut image, &primitives, output.textures_delta, output.pixels_per_point);
        let next_after =
            output.viewport_output.values().map(|viewport| viewport.repaint_delay).min().unwrap_or(Duration::MAX);
        Frame {
            image,
            platform: output.platform_output,
            title: self.title(),
            next_after,
            wants_to_close: self.files.wants_to_close,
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
        let before = (self.session.revision(), self.session.frame());
        let takes_keys = !ui.ctx().text_edit_focused() && !self.files.is_asking();
        self.pictures.collect(&mut self.session, ui.input(|input| input.time));
        if takes_keys {
            self.asked.take_keys(ui, self.is_editing);
            self.shows_help &= !ui.input(|input| input.key_pressed(egui::Key::Escape));
        }
        self.act();
        if !takes_keys && !self.files.is_asking() {
            self.leave_field(ui);
        }
        self.lay_out(ui, takes_keys);
        self.timeline.sought.take().inspect(|&frame| self.session.clock.go_to(frame));
        self.files.show(ui, &mut self.session, self.is_editing);
        if self.shows_help {
            self.shows_help = help(ui);
        }
        if self.act() || before != (self.session.revision(), self.session.frame()) {
            ui.ctx().request_repaint();
        }

        // A drag is one step to undo, and so is what is typed into one field.
        let focus = ui.memory(|memory| memory.focused()).filter(|_| ui.ctx().text_edit_focused());
        let is_held = ui.input(|input| input.pointer.any_down());
        if !is_held && (focus.is_none() || focus != self.focus) {
            self.session.editor.seal();
            self.files.keep_copy(&mut self.session);
        }
        self.focus = focus;
        self.sound.follow(&mut self.session);
        let is_moving = is_held || self.session.clock.is_playing || ui.input(|input| input.is_scrolling());
        self.pictures.want(ui, &mut self.session, self.viewport.shot(is_moving, self.is_editing), is_held);
    }

    /// A press elsewhere, or a shortcut for files, ends typing before it does anything itself.
    fn leave_field(&mut self, ui: &Ui) {
        let Some(field) = ui.memory(|memory| memory.focused()) else { return };
        let mut asked = Asked::default();
        asked.take_keys(ui, false);
        asked.0.retain(|action| action.is_of_files());
        let press = ui.input(|input| input.pointer.press_origin().filter(|_| input.pointer.any_pressed()));
        let is_elsewhere = press
            .zip(ui.ctx().read_response(field))
            .is_some_and(|(press, field)| !field.rect.expand(4.0).contains(press));
        if is_elsewhere || !asked.0.is_empty() {
            ui.memory_mut(|memory| memory.surrender_focus(field));
            self.asked.0.extend(asked.0);
        }
    }

    fn lay_out(&mut self, ui: &mut Ui, takes_keys: bool) {
        let Self { session, asked, is_editing, .. } = self;
        if *is_editing {
            Panel::top("menus").resizable(false).show(ui, |ui| menus(ui, session, asked, &self.viewport));
        }
        Panel::bottom("timeline").resizable(false).show(ui, |ui| {
            let marks = if *is_editing { self.graph.key_times() } else { Vec::new() };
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
            Panel::bottom("curves")
                .resizable(true)
                .default_size(0.38 * height)
                .min_size(110.0)
                .show(ui, |ui| self.graph.show(ui, session, asked, takes_keys));
            Panel::left("tree").default_size(170.0).min_size(110.0).show(ui, |ui| self.tree.show(ui, session));
        }
        CentralPanel::no_frame().show(ui, |ui| self.viewport.show(ui, session, &self.pictures, *is_editing));
    }

    /// Says whether anything was asked for.
    fn act(&mut self) -> bool {
        let actions = std::mem::take(&mut self.asked.0);
        actions.iter().for_each(|&action| self.carry_out(action));
        !actions.is_empty()
    }

    fn carry_out(&mut self, action: Action) {
        let Self { session, viewport, graph, .. } = self;
        let frame = session.frame();
        let last = session.scene().frames() - 1;
        let time = session.time();
        match action {
            Action::ShowPanels => {
                self.is_editing ^= true;
                session.clock.is_playing &= !self.is_editing;
            }
            Action::Help => self.shows_help ^= true,
            Action::Play => session.clock.toggle(session.editor.scene()),
            Action::Back => session.clock.go_to(frame.saturating_sub(1)),
            Action::Forward => session.clock.go_to(last.min(frame + 1)),
            Action::ToStart => session.clock.go_to(0),
            Action::ToEnd => session.clock.go_to(last),
            Action::PreviousKey | Action::NextKey => {
                let times = [graph.key_times(), Timeline::camera_keys(session)].concat();
                let frames = times.into_iter().map(|time| last.min((time * session.scene().fps()).round() as u32));
                let found = if action == Action::NextKey {
                    frames.filter(|&key| key > frame).min()
                } else {
                    frames.filter(|&key| key < frame).max()
                };
                session.clock.go_to(found.unwrap_or(frame));
            }
            Action::Loop => session.clock.loops ^= true,
            Action::Simulate => session.simulates ^= true,
            Action::AutoKey => session.keys_automatically ^= true,
            Action::Undo | Action::Redo => {
                let outcome = if action == Action::Undo { session.editor.undo() } else { session.editor.redo() };
                session.report(outcome);
            }
            Action::Delete if graph.has_selection() => graph.delete_selection(session),
            Action::Delete if viewport.has_picked(session) => {
                session.message =
                    Some("A part of a cage cannot be deleted. Choose another tool to delete the node.".to_owned());
            }
            Action::Delete if session.selected.contains('.') => {
                if session.apply(&Command::Delete { table: session.selected.clone(), time }) {
                    session.selected.clear();
                }
            }
            Action::Delete => {}
            Action::RemoveCameraKey | Action::RemoveCameraKeys => {
                let paths = crate::outline::camera_paths(session.scene(), time);
                let time = Some(time).filter(|_| action == Action::RemoveCameraKey);
                session.apply(&Command::RemoveKeys { paths, time });
            }
            Action::Fit | Action::Snap | Action::SelectAll => graph.carry_out(action),
            Action::SwitchCamera
            | Action::Use(_)
            | Action::Key
            | Action::Finer
            | Action::Coarser
            | Action::Extrude
            | Action::SetCameraKey
            | Action::MotionPath
            | Action::OnionSkins => {
                viewport.carry_out(action, session, &self.pictures);
            }
            Action::New
            | Action::Open
            | Action::Import
            | Action::Save
            | Action::SaveAs
            | Action::SaveMovie
            | Action::Close => {
                self.is_editing |= matches!(action, Action::New | Action::Import);
                self.files.carry_out(action, session);
            }
        }
    }
}
