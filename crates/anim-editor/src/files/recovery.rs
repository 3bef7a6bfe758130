//! A copy of unsaved work, to offer back after a crash.
//!
//! Each copy is a plain scene file. Beside it is a lock, which the system frees when its process ends in any way; a
//! copy whose lock is free has no editor. The lock also says what the work was begun from: a hash of its file, and that
//! file's path.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anim_document::{create_folder, write_file};
use anim_scene::edit::Editor;
use anim_scene::{Diagnostic, Result};

/// Keeps the copy of one editor's work. Dropping it leaves the copy, as a crash would.
#[derive(Debug)]
pub(crate) struct Recovery {
    folder: PathBuf,
    kept: Option<Recovered>,
}

/// A copy of unsaved work, which no other editor is offered while this is held.
#[derive(Debug)]
pub(crate) struct Recovered {
    path: PathBuf,
    text: String,
    base: u64,
    scene: PathBuf,
    _lock: File,
}

impl Recovered {
    /// Where the copy is.
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Removes the copy.
    pub(crate) fn discard(self) {
        let _ = fs::remove_file(&self.path).and_then(|()| fs::remove_file(self.path.with_extension("lock")));
    }
}

impl Recovery {
    /// Copies are kept in `folder`, which is made when one is needed.
    pub(crate) fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), kept: None }
    }

    /// Brings the copy up to date with `editor`. If that has nothing unsaved, there is none.
    pub(crate) fn keep(&mut self, editor: &Editor) -> Result<()> {
        let prefix = prefix(editor);
        let is_its =
            |kept: &Recovered| kept.path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&prefix));
        self.kept
            .take_if(|kept| !editor.is_modified() || !is_its(kept) || kept.base != editor.base())
            .into_iter()
            .for_each(Recovered::discard);
        if editor.is_modified() && self.kept.is_none() {
            let failed = |error: std::io::Error| Diagnostic::io("write to", &self.folder, &error);
            create_folder(&self.folder)?;
            let (mut lock, path) = tempfile::Builder::new()
                .prefix(&prefix)
                .suffix(".lock")
                .tempfile_in(&self.folder)
                .and_then(|file| Ok(file.keep()?))
                .map_err(failed)?;
            lock.lock().map_err(failed)?;
            let base = editor.base();
            let scene = std::path::absolute(editor.path()).map_err(failed)?;
            write!(lock, "{base} {}", scene.display()).map_err(failed)?;
            self.kept =
                Some(Recovered { path: path.with_extension("toml"), text: String::new(), base, scene, _lock: lock });
        }
        if let Some(kept) = self.kept.as_mut().filter(|kept| kept.text != editor.text()) {
            write_file(&kept.path, editor.text().as_bytes())?;
            editor.text().clone_into(&mut kept.text);
        }
        Ok(())
    }

    /// Removes the copy, for work that its user has given up.
    pub(crate) fn discard(&mut self) {
        self.kept.take().into_iter().for_each(Recovered::discard);
    }

    /// The newest work that was left of the editor's file; for an editor with no file, of any that had none.
    pub(crate) fn find(&self, editor: &Editor) -> Option<Recovered> {
        let prefix = prefix(editor);
        let files = fs::read_dir(&self.folder).ok()?.flatten();
        let is_copy = |name: &str| name.starts_with(&prefix) && name.ends_with(".toml");
        let mut copies: Vec<_> = files.filter(|file| is_copy(&file.file_name().to_string_lossy())).collect();
        copies.sort_by_key(|file| file.metadata().and_then(|file| file.modified()).ok());
        copies.iter().rev().find_map(|file| {
            let mut lock =
                File::options().read(true).append(true).create(true).open(file.path().with_extension("lock")).ok()?;
            lock.try_lock().ok()?;
            let mut note = String::new();
            let (base, scene) =
                lock.read_to_string(&mut note).ok().and_then(|_| note.split_once(' ')).unwrap_or(("", "untitled.toml"));
            let text = fs::read_to_string(file.path()).ok()?;
            let base = base.parse().unwrap_or(0);
            Some(Recovered { text, path: file.path(), base, scene: scene.into(), _lock: lock })
        })
    }
}

impl Recovered {
    /// An editor of this work, in place of the one that it was found for.
    pub(crate) fn resume(&self, editor: &Editor) -> Result<Editor> {
        let mut resumed = if editor.has_file() { Editor::open(editor.path())? } else { Editor::empty(&self.scene)? };
        resumed.resume(self.text.clone(), self.base)?;
        Ok(resumed)
    }
}

fn prefix(editor: &Editor) -> String {
    let path = editor.path().canonicalize().ok().filter(|_| editor.has_file() || editor.is_bare());
    path.map_or("untitled-".to_owned(), |path| {
        format!("{:016x}-", anim_math::hash_bytes(path.as_os_str().as_encoded_bytes()))
    })
}

#[cfg(test)]
mod tests {
    use anim_scene::edit::{Command, Saved};

    use super::*;

    const HEADER: &str = "format = 1\nduration = 4\n";

    fn zoomed(mut editor: Editor) -> Editor {
        editor.apply(&Command::Set { path: "camera.fov".into(), value: "50".into() }).unwrap();
        editor
    }

    #[test]
    fn unsaved_work_is_offered_only_once_its_editor_has_gone() {
        let folder = tempfile::tempdir().unwrap();
        let editor = zoomed(Editor::from_text(folder.path().join("sketch.toml"), HEADER).unwrap());
        let [mut first, second] = [(); 2].map(|()| Recovery::new(folder.path().join("state")));
        first.keep(&editor).unwrap();
        assert!(second.find(&editor).is_none());
        drop(first);
        let elsewhere = Editor::empty(folder.path().join("untitled.toml")).unwrap();
        let back = second.find(&elsewhere).unwrap().resume(&elsewhere).unwrap();
        assert_eq!((back.text(), back.path()), (editor.text(), editor.path()));
    }

    #[test]
    fn recovered_work_is_not_saved_over_later_changes_to_its_file() {
        for (later, want) in [("", Saved::Written), ("node.precious = {}", Saved::WouldOverwrite)] {
            let folder = tempfile::tempdir().unwrap();
            let open = |text: &str| {
                fs::write(folder.path().join("shot.toml"), text).unwrap();
                Editor::open(folder.path().join("shot.toml")).unwrap()
            };
            Recovery::new(folder.path().join("state")).keep(&zoomed(open(HEADER))).unwrap();
            let editor = open(&format!("{HEADER}{later}"));
            let work = Recovery::new(folder.path().join("state")).find(&editor).unwrap();
            assert_eq!(work.resume(&editor).unwrap().save().unwrap(), want);
        }
    }
}
