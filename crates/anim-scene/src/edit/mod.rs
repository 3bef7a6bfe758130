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

mod baking;
mod camera;
mod command;
mod curves;
mod disk;
mod draft;
mod history;
mod numbers;
mod points;
mod posing;
mod structure;
mod template;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

pub use anim_model::tables::curve::{CurveOf, Keyframe};
pub use command::{Command, Keying};
pub use disk::{DiskChange, Saved};
pub use points::{CageOutline, Point};
pub use template::Template;

use crate::{Cause, Diagnostic, Document, Result, Scene};
use anim_document::edits::Scanned;
use anim_model::assets::Assets;
use draft::Draft;
use history::History;

/// What [`Editor::empty`] starts from.
const EMPTY: &str = "format = 1\nduration = 4\n";

/// A scene file that is being edited. Its text always compiles.
#[derive(Debug)]
pub struct Editor {
    path: PathBuf,
    text: Scanned,
    /// Overrides that are not in the text.
    settings: Vec<String>,
    document: Document,
    scene: Scene,
    history: History,
    disk: disk::Disk,
    version: u64,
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
        let (document, scene) = with_scene(document, Assets::default())?;
        let history = History::default();
        let text = Scanned::new(text);
        Ok(Self { path: path.to_owned(), text, settings: Vec::new(), document, scene, history, disk, version: 0 })
    }

    /// Lays `PATH=VALUE` settings over the text, without saving them. One lapses when its value is edited.
    pub fn with_settings(mut self, settings: Vec<String>) -> Result<Self> {
        if settings.is_empty() {
            return Ok(self);
        }
        self.settings.extend(settings);
        (self.document, self.scene) = if self.is_bare() {
            self.settings.iter().try_for_each(|setting| self.document.set(setting))?;
            with_scene(self.document.clone(), self.assets())?
        } else {
            self.compile(&self.text, &self.settings, self.assets())?
        };
        Ok(self)
    }

    /// The scene as it is now.
    pub fn scene(&self) -> &Scene {
        &self.scene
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
        if self.is_bare() {
            return Err(Diagnostic::new(Cause::Input, "a bare capture or mesh cannot be edited")
                .with_help("import it into a scene"));
        }
        let mut draft = Draft::new(self);
        draft.carry_out(command)?;
        if draft.text == *self.text && draft.settings == self.settings {
            return Ok(None);
        }
        let warning = draft.note.take().map(|note| Diagnostic::new(Cause::Warning, note));
        let (text, settings) = match draft.quick_update()? {
            Some((scene, curves)) => {
                let finished = (draft.text, draft.settings);
                curves.into_iter().for_each(|(path, table)| self.document.put_curve(path, table));
                self.scene = scene;
                finished
            }
            None => {
                let finished = (draft.text, draft.settings);
                let compiled = self.compile(&finished.0, &finished.1, self.assets());
                (self.document, self.scene) = compiled.map_err(|error| match command {
                    Command::Delete { table, .. } => {
                        refusal(format!("`{table}` is still needed: without it, {}", error.message()))
                    }
                    _ => error,
                })?;
                finished
            }
        };
        self.history.begin(self.text.exchange(text));
        self.settings = settings;
        self.version += 1;
        Ok(warning)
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
        self.travel(history::Way::Back)
    }

    /// Makes the last step that was undone again.
    pub fn redo(&mut self) -> Result<()> {
        self.travel(history::Way::On)
    }

    fn travel(&mut self, way: history::Way) -> Result<()> {
        self.seal();
        if let Some(text) = self.history.peek(way, &self.text) {
            self.load(text, self.assets())?;
            self.history.step(way);
        }
        Ok(())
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
        (self.document, self.scene) = self.compile(&text, &self.settings, assets)?;
        self.version += 1;
        Ok(self.text.exchange(text))
    }

    /// Compiles another text and other settings, at the editor's own path.
    fn compile(&self, text: &str, settings: &[String], assets: Assets) -> Result<(Document, Scene)> {
        let mut document = Document::parse(&self.path, text)?;
        document.allowed_folders.clone_from(&self.document.allowed_folders);
        settings.iter().try_for_each(|setting| document.set(setting))?;
        with_scene(document, assets)
    }

    /// The files that have been read already.
    fn assets(&self) -> Assets {
        self.scene.assets().clone()
    }
}

/// The document comes back spelt out, so that the keys which a node takes from another are listed too.
fn with_scene(mut document: Document, assets: Assets) -> Result<(Document, Scene)> {
    let scene = Scene::from(crate::Model::compile_with(&document, assets)?);
    if let Cow::Owned(whole) = document.spelt_out()? {
        document = whole;
    }
    Ok((document, scene))
}

fn refusal(message: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(Cause::Input, message)
}
