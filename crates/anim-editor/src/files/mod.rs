//! New, open, import, save and close, with the questions that keep work from being lost.

mod chooser;
mod movie;
mod recovery;
mod watch;

use std::path::{Path, PathBuf};

use anim_scene::edit::{Command, DiskChange, Editor, Saved};
use anim_scene::{Cause, Diagnostic};
use egui::{Id, Modal, Ui};
use recovery::{Recovered, Recovery};

use chooser::{Choice, Chooser, Purpose};
use movie::{Export, Order};
use watch::Watch;

use crate::Options;
use crate::errand::{Errand, Waker};
use crate::session::{Revision, Session};
use crate::shortcuts::{Action, FileWish};

const UNTITLED: &str = "untitled.toml";

pub(crate) struct Files {
    pub(crate) wants_to_close: bool,
    pub(crate) export: Option<Export>,
    dialog: Option<Dialog>,
    chooser: Option<Chooser>,
    /// What is to be done once the work is saved.
    after_saving: Option<Leaving>,
    /// Whether the last save lacked a slow command that was under way.
    saves_again: bool,
    /// What is wrong with the files on disk, until they change again.
    trouble: Option<Trouble>,
    recovery: Option<Recovery>,
    /// The state of the scene that is watched and has a copy, and whether it was unsaved.
    kept: Option<(Revision, bool)>,
    watch: Watch,
    waker: Waker,
}

/// What would lose unsaved work.
#[derive(Clone)]
enum Leaving {
    New,
    Open(PathBuf),
    Close,
}

enum Dialog {
    Unsaved(Leaving),
    /// A file is there already.
    Replace(Purpose, PathBuf),
    /// Something else has changed the scene's file.
    Changed,
    Recover(Recovered),
    Movie(Order),
    /// Another thread is reading a file.
    Opening(Errand<Result<Editor, Diagnostic>>),
}

enum Trouble {
    Mistake(Diagnostic),
    Conflict,
}

impl Files {
    pub(crate) fn new(session: &Session, options: &Options, waker: &Waker) -> Self {
        let recovery = options.recovery.as_ref().map(Recovery::new);
        let waker = waker.clone();
        let dialog = recovery.as_ref().and_then(|recovery| recovery.find(&session.editor)).map(Dialog::Recover);
        Self {
            wants_to_close: false,
            export: None,
            dialog,
            chooser: None,
            after_saving: None,
            saves_again: false,
            trouble: None,
            recovery,
            kept: None,
            watch: Watch::start(waker.clone()),
            waker,
        }
    }

    pub(crate) fn is_asking(&self) -> bool {
        self.dialog.is_some() || self.chooser.is_some()
    }

    pub(crate) fn is_opening(&self) -> bool {
        matches!(self.dialog, Some(Dialog::Opening(_)))
    }

    pub(crate) fn choose_for(&mut self, wish: FileWish, session: &Session) {
        self.chooser = Some(Chooser::new(Purpose::Setting(wish), session.editor.path()));
    }

    /// Brings the copy of unsaved work and the list of watched files up to date.
    pub(crate) fn keep_copy(&mut self, session: &mut Session) {
        let state = (session.revision(), session.editor.is_modified());
        if self.kept.replace(state) != Some(state) && !self.wants_to_close {
            self.watch.set(session.editor.files());
            if let Some(Err(error)) = self.recovery.as_mut().map(|recovery| recovery.keep(&session.editor)) {
                session.message = Some(format!("No copy of unsaved work can be kept: {}", error.message()));
                self.recovery = None;
            }
        }
    }

    pub(crate) fn carry_out(&mut self, action: Action, session: &mut Session) {
        session.catch_up();
        let choose = |purpose: Purpose| Some(Chooser::new(purpose, session.editor.path()));
        match action {
            Action::New => self.ask_to_leave(Leaving::New, session),
            Action::Close => self.ask_to_leave(Leaving::Close, session),
            Action::Save => self.save(session),
            Action::Import if session.editor.is_bare() => {
                let file = session.editor.path().to_owned();
                self.leave(Leaving::New, session);
                import(&file, session);
            }
            Action::Import | Action::AddShot if session.editor.film().is_some() => self.chooser = choose(Purpose::Shot),
            Action::OpenShot => {
                let strip =
                    session.editor.film().zip(shot_index(session)).and_then(|(film, index)| film.strips().get(index));
                strip
                    .and_then(|strip| strip.scene.clone())
                    .into_iter()
                    .for_each(|(file, _)| self.ask_to_leave(Leaving::Open(file), session));
            }
            Action::AddCard => add_shot(None, session),
            Action::Import => self.chooser = choose(Purpose::Import),
            Action::Open => self.chooser = choose(Purpose::Open),
            Action::SaveAs => self.chooser = choose(Purpose::Save),
            Action::SaveMovie if self.export.is_none() => self.dialog = Some(Dialog::Movie(Order::usual(session))),
            _ => {}
        }
    }

    fn ask_to_leave(&mut self, leaving: Leaving, session: &mut Session) {
        if session.editor.is_modified() {
            self.dialog = Some(Dialog::Unsaved(leaving))
        } else {
            self.leave(leaving, session)
        }
    }

    fn leave(&mut self, leaving: Leaving, session: &mut Session) {
        match leaving {
            Leaving::New => self.take_up(Editor::empty(session.editor.path().with_file_name(UNTITLED)), false, session),
            Leaving::Open(path) => {
                self.dialog = Some(Dialog::Opening(Errand::start(&self.waker, || Editor::open(path))))
            }
            Leaving::Close => {
                self.recovery.iter_mut().for_each(Recovery::discard);
                self.wants_to_close = true;
            }
        }
    }

    /// One that `has_file` may have unsaved work from an earlier run.
    fn take_up(&mut self, editor: Result<Editor, Diagnostic>, has_file: bool, session: &mut Session) {
        if let Some(editor) = session.report(editor) {
            self.recovery.iter_mut().for_each(Recovery::discard);
            let left = self.recovery.as_ref().filter(|_| has_file).and_then(|recovery| recovery.find(&editor));
            self.dialog = left.map(Dialog::Recover);
            self.trouble = None;
            self.saves_again = false;
            session.replace(editor);
        }
    }

    fn save(&mut self, session: &mut Session) {
        let outcome = session.editor.save();
        match session.report(outcome) {
            Some(Saved::NeedsName) => self.carry_out(Action::SaveAs, session),
            Some(Saved::WouldOverwrite) => self.dialog = Some(Dialog::Changed),
            saved => self.after_save(saved.is_some(), session),
        }
    }

    fn after_save(&mut self, is_saved: bool, session: &mut Session) {
        self.trouble.take_if(|_| is_saved);
        self.saves_again = is_saved && session.is_working();
        self.after_saving.take().filter(|_| is_saved).into_iter().for_each(|leaving| self.leave(leaving, session));
    }

    fn take_file(&mut self, purpose: Purpose, path: PathBuf, session: &mut Session) {
        session.catch_up();
        match purpose {
            Purpose::Open => self.ask_to_leave(Leaving::Open(path), session),
            Purpose::Import => import(&path, session),
            Purpose::Save => {
                let outcome = session.editor.save_as(&path);
                self.after_save(session.report(outcome).is_some(), session);
            }
            Purpose::Movie(order) => self.export = Some(Export::start(session, order, path, self.waker.clone())),
            Purpose::Shot => add_shot(Some(path), session),
            Purpose::Setting(FileWish { path: key, .. }) => {
                // A mesh comes from a file or from lists, and a curve from a file or from keys.
                let table = key.strip_suffix(".file").filter(|table| *table != "sound");
                let others = table.into_iter().flat_map(|table| {
                    ["vertices", "faces", "keys"].map(|other| Command::Reset { path: format!("{table}.{other}") })
                });
                let commands = others.chain([Command::SetFile { path: key.clone(), file: path }]).collect();
                session.start(Command::All(commands));
            }
        }
    }

    /// A model that is dropped on the editor is imported, and any other file is opened.
    pub(crate) fn show(&mut self, ui: &Ui, session: &mut Session, is_editing: bool) {
        if let Some(path) = ui
            .input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()))
            .filter(|_| !self.is_asking())
        {
            let is_for_scene = is_editing
                && !session.editor.is_bare()
                && session.editor.film().is_none()
                && Purpose::Import.takes(&path);
            self.take_file(if is_for_scene { Purpose::Import } else { Purpose::Open }, path, session);
        }
        if !ui.input(|input| input.pointer.any_down()) && !session.is_behind() && self.watch.has_changed() {
            self.trouble = match session.editor.refresh() {
                Ok(DiskChange::Conflict) => Some(Trouble::Conflict),
                outcome => outcome.err().map(Trouble::Mistake),
            };
        }
        if self.saves_again && !session.is_working() && !session.is_behind() {
            self.saves_again = false;
            self.save(session);
        }
        self.show_trouble(ui, session);
        self.export.take_if(|export| !export.show(ui, session));
        if session.is_working()
            && banner(ui, "working", 70.0, |ui| {
                ui.horizontal(|ui| (ui.label("Working..."), ui.button("Cancel")).1.clicked()).inner
            })
        {
            session.cancel();
        }
        if let Some(Dialog::Opening(errand)) = &self.dialog
            && let Some(editor) = errand.finished()
        {
            self.dialog = None;
            self.take_up(editor, true, session);
        }
        if let Some(dialog) = self.dialog.take() {
            self.show_dialog(ui, dialog, session);
        } else if let Some(mut chooser) = self.chooser.take() {
            match chooser.show(ui.ctx()) {
                Choice::Undecided => return self.chooser = Some(chooser),
                Choice::Cancelled => {}
                Choice::File(path) => self.take_file(chooser.purpose, path, session),
                Choice::Taken(path) => self.dialog = Some(Dialog::Replace(chooser.purpose, path)),
            }
            ui.ctx().request_repaint();
        }
        if !self.is_asking() {
            self.after_saving = None;
        }
    }

    fn show_trouble(&mut self, ui: &Ui, session: &mut Session) {
        let Some(trouble) = self.trouble.take() else { return };
        let stays = banner(ui, "trouble", 40.0, |ui| match &trouble {
            Trouble::Mistake(error) => {
                ui.monospace(error.to_string());
                ui.weak(if error.cause() == Cause::Io {
                    "The scene stays as it was."
                } else {
                    "The last good scene stays until the file is mended."
                });
                !ui.button("Dismiss").clicked()
            }
            Trouble::Conflict => {
                ui.label("The file has changed on disk, and you have unsaved edits.");
                let answer = buttons(ui, &["Load the file", "Keep my edits"]);
                if answer == Some(0) {
                    session.catch_up();
                    let outcome = session.editor.revert();
                    session.report(outcome);
                }
                answer.is_none()
            }
        });
        self.trouble = stays.then_some(trouble);
    }

    fn show_dialog(&mut self, ui: &Ui, mut dialog: Dialog, session: &mut Session) {
        let modal = Modal::new(Id::new("files")).show(ui.ctx(), |ui| {
            let (question, answers): (String, &[&str]) = match &dialog {
                Dialog::Unsaved(_) => ("Save your changes first?".to_owned(), &["Save", "Don't save", "Cancel"]),
                Dialog::Replace(_, path) => (format!("{} is there already.", path.display()), &["Replace", "Cancel"]),
                Dialog::Changed => (
                    "The file has changed on disk since it was read.".to_owned(),
                    &["Write over it", "Save As...", "Cancel"],
                ),
                Dialog::Movie(_) => ("Save a movie".to_owned(), &["Choose its file...", "Cancel"]),
                Dialog::Opening(_) => ("Opening...".to_owned(), &["Cancel"]),
                Dialog::Recover(_) => (
                    "Animator stopped last time with unsaved work.".to_owned(),
                    &["Bring it back", "Throw it away", "Later"],
                ),
            };
            ui.label(question);
            if let Dialog::Movie(order) = &mut dialog {
                order.show(ui, session);
            }
            buttons(ui, answers)
        });
        let is_escaped = ui.input(|input| input.key_pressed(egui::Key::Escape));
        match (dialog, modal.inner) {
            (dialog, None) if !is_escaped => return self.dialog = Some(dialog),
            (Dialog::Replace(purpose, path), Some(0)) => self.take_file(purpose, path, session),
            (Dialog::Unsaved(leaving), Some(0)) => {
                self.after_saving = Some(leaving);
                self.save(session);
            }
            (Dialog::Unsaved(leaving), Some(1)) => self.leave(leaving, session),
            (Dialog::Changed, Some(0)) => self.take_file(Purpose::Save, session.editor.path().to_owned(), session),
            (Dialog::Changed, Some(1)) => self.carry_out(Action::SaveAs, session),
            (Dialog::Movie(order), Some(0)) => {
                self.chooser = Some(Chooser::new(Purpose::Movie(order), session.editor.path()))
            }
            (Dialog::Recover(work), Some(0)) => self.bring_back(work, session),
            (Dialog::Recover(work), Some(1)) => work.discard(),
            _ => {}
        }
        ui.ctx().request_repaint();
    }

    /// The old copy goes only once there is a new one.
    fn bring_back(&mut self, work: Recovered, session: &mut Session) {
        let outcome = work.resume(&session.editor).map(|editor| session.replace(editor));
        match outcome.and_then(|()| self.recovery.iter_mut().try_for_each(|recovery| recovery.keep(&session.editor))) {
            Ok(()) => work.discard(),
            Err(error) => session.message = Some(format!("{error}\nThe work is in {}", work.path().display())),
        }
    }
}

fn import(file: &Path, session: &mut Session) {
    let group = if anim_document::ModelKind::of(file).is_some_and(|kind| kind.is_mesh()) { "node" } else { "figure" };
    let name = session.editor.free_name(group, file.file_stem().unwrap_or_default().to_string_lossy().trim());
    session.start(Command::Import { file: file.to_owned(), name });
}

/// The place of the selected shot.
fn shot_index(session: &Session) -> Option<usize> {
    session.active().strip_prefix("shot.")?.parse().ok()
}

/// After the selected shot, or else last.
fn add_shot(scene: Option<PathBuf>, session: &mut Session) {
    session.start(Command::AddShot { place: shot_index(session).map_or(usize::MAX, |index| index + 1), scene });
}

/// The place of the one that is clicked.
fn buttons(ui: &mut Ui, labels: &[&str]) -> Option<usize> {
    ui.horizontal(|ui| (0..labels.len()).filter(|&place| ui.button(labels[place]).clicked()).last()).inner
}

/// A box over the top of the picture, which leaves the rest to be used.
fn banner<T>(ui: &Ui, name: &str, top: f32, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let area = egui::Area::new(Id::new(name)).anchor(egui::Align2::CENTER_TOP, [0.0, top]).default_width(600.0);
    area.show(ui.ctx(), |ui| egui::Frame::popup(ui.style()).show(ui, contents).inner).inner
}
