//! Changing a scene through commands, which can be undone. No window is needed.
//!
//! The text is the only state. A command changes the few bytes that it must, and the scene is derived again: from just
//! one curve or one number where that is all that changed, and otherwise whole.
//!
//! ```
//! use anim_scene::edit::{Command, Editor};
//!
//! let mut editor = Editor::from_text("shot.toml", "format = 1\nduration = 2  # seconds\n")?;
//! editor.apply(&Command::Set { path: "duration".into(), value: "3".into() })?;
//! assert_eq!(editor.text(), "format = 1\nduration = 3  # seconds\n");
//! editor.undo()?;
//! assert_eq!(editor.scene().duration(), 2.0);
//! # Ok::<(), anim_scene::Diagnostic>(())
//! ```

mod adding;
mod baking;
mod cages;
mod camera;
mod carrying;
mod command;
mod copying;
mod curves;
mod disk;
mod draft;
mod history;
mod keying;
mod numbers;
mod parenting;
mod pins;
mod points;
mod posing;
mod shots;
mod structure;
mod template;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use anim_model::tables::curve::{CurveOf, Keyframe};
pub use cages::CageOutline;
pub use command::{Command, Keying, Posture};
pub use disk::{DiskChange, Saved};
pub use points::{Point, PointKind};
pub use posing::limb;
pub use shots::{OpenFilm, Strip};
pub use template::Template;

use crate::{Cause, Diagnostic, Document, Result, Scene};
use anim_document::edits::Scanned;
use anim_model::assets::Assets;
use draft::Draft;
use history::History;

/// What [`Editor::empty`] starts from.
const EMPTY: &str = "format = 1\nduration = 4\n";

/// A scene or a film file that is being edited. Its text always compiles.
#[derive(Debug)]
pub struct Editor {
    path: PathBuf,
    text: Scanned,
    /// Overrides that are not in the text.
    settings: Vec<String>,
    document: Document,
    scene: Scene,
    film: Option<Arc<OpenFilm>>,
    history: History,
    disk: disk::Disk,
    version: u64,
}

/// All that is derived from a text.
#[derive(Debug)]
struct Compiled {
    document: Document,
    scene: Scene,
    film: Option<Arc<OpenFilm>>,
}

/// A command that has been worked out, and is ready for [`Editor::commit`].
#[derive(Debug)]
pub struct Edit {
    /// The version that it was made from.
    version: u64,
    text: Scanned,
    settings: Vec<String>,
    outcome: Outcome,
    note: Option<String>,
    /// Set if it is an undo or a redo.
    way: Option<history::Way>,
}

#[derive(Debug)]
enum Outcome {
    Unchanged,
    /// Only numbers and keys have changed.
    Quick(draft::Update),
    /// The whole text is still to be compiled. The tables are those that the command deletes.
    Due(Box<Compiler>, Vec<String>),
    Whole(Box<Compiled>),
}

/// All that compiling takes, beside a text and its settings.
#[derive(Debug)]
struct Compiler {
    path: PathBuf,
    allowed_folders: Vec<PathBuf>,
    assets: Assets,
}

impl Edit {
    /// Whether [`Edit::compiled`] has work to do.
    pub fn needs_compiling(&self) -> bool {
        matches!(self.outcome, Outcome::Due(..))
    }

    /// The same, with the part done that may be slow. Any thread can do that.
    pub fn compiled(self) -> Result<Self> {
        let Outcome::Due(compiler, deleted) = self.outcome else { return Ok(self) };
        let compiled = compiler.compile(&self.text, &self.settings).map_err(|error| match &deleted[..] {
            [] => error,
            tables => refusal(format!("`{}` is still needed: without it, {}", tables.join("`, `"), error.message())),
        })?;
        Ok(Self { outcome: Outcome::Whole(Box::new(compiled)), ..self })
    }
}

impl Compiler {
    fn compile(self, text: &str, settings: &[String]) -> Result<Compiled> {
        let mut document = Document::parse(&self.path, text)?;
        document.allowed_folders = self.allowed_folders;
        settings.iter().try_for_each(|setting| document.set(setting))?;
        compile(document, self.assets)
    }
}

impl Editor {
    /// An editor of `text`, which has no file yet. The files that it names are found as if it were at `path`.
    pub fn from_text(path: impl AsRef<Path>, text: &str) -> Result<Self> {
        Self::of(path.as_ref(), text.to_owned(), Document::parse(&path, text)?, disk::Disk::unsaved(text))
    }

    /// An editor of a scene with nothing in it.
    pub fn empty(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_text(path, EMPTY)
    }

    fn of(path: &Path, text: String, document: Document, disk: disk::Disk) -> Result<Self> {
        let Compiled { document, scene, film } = compile(document, Assets::default())?;
        let history = History::default();
        let text = Scanned::new(text);
        Ok(Self { path: path.to_owned(), text, settings: Vec::new(), document, scene, film, history, disk, version: 0 })
    }

    /// Lays `PATH=VALUE` settings over the text, without saving them. One lapses when its value is edited.
    pub fn with_settings(mut self, settings: Vec<String>) -> Result<Self> {
        if settings.is_empty() {
            return Ok(self);
        }
        self.settings.extend(settings);
        let compiled = if self.is_bare() {
            self.settings.iter().try_for_each(|setting| self.document.set(setting))?;
            compile(self.document.clone(), self.assets())?
        } else {
            self.compile(&self.text, &self.settings, self.assets())?
        };
        self.take(compiled);
        Ok(self)
    }

    /// The scene as it is now. That of a film is empty, and has the film's length, rate and size.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The film, if its file is one.
    pub fn film(&self) -> Option<&Arc<OpenFilm>> {
        self.film.as_ref()
    }

    /// The document that the scene was made from.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// What would be saved.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where each key of that text is.
    pub fn entries(&self) -> &[anim_document::edits::Entry] {
        self.text.entries()
    }

    /// Where its file is, or would be.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A number that rises whenever the scene changes.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Whether it is of a bare capture or mesh, which has no text to edit. [`Command::Import`] puts one in a scene.
    pub fn is_bare(&self) -> bool {
        self.document.is_bare
    }

    /// Carries out a command, and returns any warning about it. If it fails, nothing changes. Commands are one step to
    /// undo until [`Editor::seal`].
    pub fn apply(&mut self, command: &Command) -> Result<Option<Diagnostic>> {
        self.commit(self.prepare(command)?)
    }

    /// A copy with no history, on which another thread can [`Editor::prepare`] a slow command.
    pub fn detached(&self) -> Self {
        Self {
            path: self.path.clone(),
            text: Scanned::new(self.text.clone()),
            settings: self.settings.clone(),
            document: self.document.clone(),
            scene: self.scene.clone(),
            film: self.film.clone(),
            history: History::default(),
            disk: disk::Disk::unsaved(""),
            version: self.version,
        }
    }

    /// Works out a command, and changes nothing.
    pub fn prepare(&self, command: &Command) -> Result<Edit> {
        self.draft(command)?.compiled()
    }

    /// The same, but leaves it to [`Edit::compiled`] to compile the whole text, if there is need.
    pub fn draft(&self, command: &Command) -> Result<Edit> {
        if self.is_bare() {
            return Err(refusal("a bare capture or mesh cannot be edited").with_help("import it into a scene"));
        }
        let mut draft = Draft::new(self);
        if self.film.is_some() { draft.cut(command) } else { draft.carry_out(command) }?;
        let text = Scanned::new(std::mem::take(&mut draft.text));
        let outcome = if *text == *self.text && draft.settings == self.settings {
            Outcome::Unchanged
        } else if let Some(update) = draft.quick_update(&text)? {
            Outcome::Quick(update)
        } else {
            let deleted = if let Command::Delete { tables, .. } = command { tables.clone() } else { Vec::new() };
            Outcome::Due(Box::new(self.compiler(self.assets())), deleted)
        };
        let Draft { settings, note, .. } = draft;
        Ok(Edit { version: self.version, text, settings, outcome, note, way: None })
    }

    /// Makes an edit, unless the scene has changed since it was prepared, and returns any warning about it.
    pub fn commit(&mut self, edit: Edit) -> Result<Option<Diagnostic>> {
        match edit.outcome {
            _ if edit.version != self.version => return Err(refusal("the scene has changed meanwhile")),
            Outcome::Unchanged => return Ok(None),
            Outcome::Due(..) => return self.commit(edit.compiled()?),
            Outcome::Quick((scene, curves)) => {
                curves.into_iter().for_each(|(path, table)| self.document.put_curve(path, table));
                self.scene = scene;
            }
            Outcome::Whole(compiled) => self.take(*compiled),
        }
        let before = self.text.exchange(edit.text);
        match edit.way {
            Some(way) => self.history.step(way),
            None => self.history.begin(before),
        }
        self.settings = edit.settings;
        self.version += 1;
        Ok(edit.note.map(|note| Diagnostic::new(Cause::Warning, note)))
    }

    /// Ends the step that is under way, as at the end of a drag.
    pub fn seal(&mut self) {
        self.history.seal(&self.text);
    }

    /// Whether there is a step to undo, and one to redo.
    pub fn can_undo_and_redo(&self) -> (bool, bool) {
        self.history.has_steps()
    }

    /// Takes back the last step, if there is one. It fails only if a file that the scene names has changed.
    pub fn undo(&mut self) -> Result<()> {
        self.draft_undo().into_iter().try_for_each(|edit| self.commit(edit).map(drop))
    }

    /// Makes the last step that was undone again.
    pub fn redo(&mut self) -> Result<()> {
        self.draft_redo().into_iter().try_for_each(|edit| self.commit(edit).map(drop))
    }

    /// Ends the step that is under way, and gives the edit that would take the last back, as [`Editor::draft`] would.
    pub fn draft_undo(&mut self) -> Option<Edit> {
        self.draft_step(history::Way::Back)
    }

    /// The same for a redo.
    pub fn draft_redo(&mut self) -> Option<Edit> {
        self.draft_step(history::Way::On)
    }

    fn draft_step(&mut self, way: history::Way) -> Option<Edit> {
        self.seal();
        let text = Scanned::new(self.history.peek(way, &self.text)?);
        let outcome = Outcome::Due(Box::new(self.compiler(self.assets())), Vec::new());
        Some(Edit { version: self.version, text, settings: self.settings.clone(), outcome, note: None, way: Some(way) })
    }

    /// Replaces the whole text, as one step.
    fn replace_with(&mut self, text: String, assets: Assets) -> Result<()> {
        self.seal();
        let before = self.load(text, assets)?;
        self.history.begin(before);
        self.seal();
        Ok(())
    }

    /// Returns the text that it had.
    fn load(&mut self, text: String, assets: Assets) -> Result<String> {
        self.take(self.compile(&text, &self.settings, assets)?);
        self.version += 1;
        Ok(self.text.exchange(Scanned::new(text)))
    }

    fn take(&mut self, compiled: Compiled) {
        Compiled { document: self.document, scene: self.scene, film: self.film } = compiled;
    }

    /// Compiles another text and other settings, at the editor's own path.
    fn compile(&self, text: &str, settings: &[String], assets: Assets) -> Result<Compiled> {
        self.compiler(assets).compile(text, settings)
    }

    fn compiler(&self, assets: Assets) -> Compiler {
        Compiler { path: self.path.clone(), allowed_folders: self.document.allowed_folders.clone(), assets }
    }

    /// The files that have been read already.
    fn assets(&self) -> Assets {
        self.scene.assets().clone()
    }
}

/// The document comes back spelt out, so that the keys which a node takes from another are listed too.
fn compile(mut document: Document, assets: Assets) -> Result<Compiled> {
    if document.is_film() {
        let (film, scene) = OpenFilm::of(&document)?;
        return Ok(Compiled { document, scene, film: Some(Arc::new(film)) });
    }
    let scene = Scene::from(crate::Model::compile_with(&document, assets)?);
    if let Cow::Owned(whole) = document.spelt_out()? {
        document = whole;
    }
    Ok(Compiled { document, scene, film: None })
}

fn refusal(message: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(Cause::Input, message)
}
