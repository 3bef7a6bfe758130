//! The editor's file: opening it, saving it, and noticing that something else has changed it.

use std::path::{Component, Path, PathBuf};

use anim_document::{FileName, Origin, edits, write_durably};
use anim_text::Encoding;

use super::Editor;
use super::draft::Draft;
use crate::Protected;
use crate::{Document, Result};
use anim_model::assets::Assets;

/// The keys whose values are files.
pub(super) const FILE_KEYS: [&str; 8] =
    ["file", "motion", "reference", "texture", "font", "initial", "include", "scene"];

#[derive(Debug)]
pub(super) struct Disk {
    /// The text as it was last opened or saved.
    text: String,
    /// What the file held then. None if there is no file yet.
    bytes: Option<Vec<u8>>,
    encoding: Encoding,
}

impl Disk {
    pub(super) fn unsaved(text: &str) -> Self {
        Self { text: text.to_owned(), bytes: None, encoding: Encoding::default() }
    }

    fn read(path: &Path) -> Result<Self> {
        let bytes = FileName { path: path.to_owned(), origin: Origin::Nowhere }.bytes()?;
        let (text, encoding) = Encoding::decode(&bytes);
        Ok(Self { text, bytes: Some(bytes), encoding })
    }
}

/// What came of [`Editor::save`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub enum Saved {
    /// The file holds the text.
    Written,
    /// Nothing was written, since it has no file yet.
    NeedsName,
    /// Nothing was written, since something else has changed the file. [`Editor::save_as`] writes over that.
    WouldOverwrite,
}

/// What came of [`Editor::refresh`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DiskChange {
    /// The scene is up to date with its files.
    Loaded,
    /// Its file has changed, and so has the text here, which is kept. [`Editor::revert`] takes the file's.
    Conflict,
}

impl Editor {
    /// Opens a scene file, or a bare capture or mesh.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_allowing(path, &[])
    }

    /// The same, with `folders` [allowed](Document::allow_folder) to its models.
    pub fn open_allowing(path: impl AsRef<Path>, folders: &[PathBuf]) -> Result<Self> {
        let (path, document) = (path.as_ref(), Document::open(&path)?);
        let disk = if document.is_bare { Disk::unsaved("") } else { Disk::read(path)? };
        let mut document = if document.is_bare { document } else { Document::parse(path, &disk.text)? };
        folders.iter().for_each(|folder| document.allow_folder(folder));
        Self::of(path, disk.text.clone(), document, disk)
    }

    /// Whether the text differs from what was last opened or saved.
    pub fn is_modified(&self) -> bool {
        *self.text != self.disk.text
    }

    /// Whether it was opened from a scene file, or has been saved to one.
    pub fn has_file(&self) -> bool {
        self.disk.bytes.is_some()
    }

    /// A hash of what its file held when that was last read or written.
    pub fn base(&self) -> u64 {
        self.disk.bytes.as_deref().map_or(0, anim_math::hash_bytes)
    }

    /// Takes up unsaved `text`, which was begun when its file had the hash `base`. If the file has changed since, saving
    /// over it takes [`Editor::save_as`].
    pub fn resume(&mut self, text: String, base: u64) -> Result<()> {
        self.replace_with(text, self.assets())?;
        if self.base() != base {
            self.disk.bytes.iter_mut().for_each(Vec::clear);
        }
        Ok(())
    }

    /// Its own file, and all that it has read.
    pub fn files(&self) -> Vec<PathBuf> {
        self.other_files()
            .chain((self.has_file() || self.is_bare()).then_some(&*self.path))
            .map(Path::to_owned)
            .collect()
    }

    fn other_files(&self) -> impl Iterator<Item = &Path> {
        let shots = self.film.iter().flat_map(|film| &film.inputs).map(PathBuf::as_path);
        self.scene.inputs().chain(shots).filter(|&path| path != self.path)
    }

    /// Writes the text to its file, in the encoding that the file had. The file is replaced only by a complete new one.
    pub fn save(&mut self) -> Result<Saved> {
        match (&self.disk.bytes, Disk::read(&self.path)) {
            (None, _) => Ok(Saved::NeedsName),
            (known, Ok(now)) if *known != now.bytes && now.text != *self.text => Ok(Saved::WouldOverwrite),
            _ => self.save_as(self.path.clone()).map(|()| Saved::Written),
        }
    }

    /// Writes the text to `path`, which becomes its file. In another folder, the files that it names are named anew
    /// from there, in the steps that can be undone too. None of those is written over.
    pub fn save_as(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        if self.is_bare() {
            return Err(
                super::refusal("a bare capture or mesh has no scene to save").with_help("import it into a scene")
            );
        }
        Protected::new(self.other_files()).check(path)?;
        self.seal();
        let folder = path.parent().unwrap_or(Path::new(""));
        let text = self.text_for(folder, &self.text);
        let bytes = self.disk.encoding.encode(&text);
        write_durably(path, &bytes)?;
        self.disk.text = text.clone();
        self.disk.bytes = Some(bytes);
        if resolved(folder) != resolved(&self.document.folder) {
            self.history = self.history.rewritten(&self.text, |text| self.text_for(folder, text));
            self.text = edits::Scanned::new(text.clone());
        }
        if std::mem::replace(&mut self.path, path.to_owned()) != path {
            self.load(text, Assets::default())?;
        }
        Ok(())
    }

    /// Reads its files again. If that fails, the scene stays as it was.
    pub fn refresh(&mut self) -> Result<DiskChange> {
        if self.is_bare() {
            let settings = self.settings.clone();
            let version = self.version + 1;
            *self = Self {
                version,
                ..Self::open_allowing(&self.path, &self.document.allowed_folders)?.with_settings(settings)?
            };
            return Ok(DiskChange::Loaded);
        }
        let changed =
            self.has_file().then(|| Disk::read(&self.path)).transpose()?.filter(|now| now.bytes != self.disk.bytes);
        match changed {
            Some(now) if self.is_modified() && now.text != *self.text => return Ok(DiskChange::Conflict),
            Some(_) => self.revert()?,
            None => self.replace_with(self.text.clone(), Assets::default())?,
        }
        Ok(DiskChange::Loaded)
    }

    /// Takes the file's text, as a step that can be undone.
    pub fn revert(&mut self) -> Result<()> {
        let now = Disk::read(&self.path)?;
        self.replace_with(now.text.clone(), Assets::default())?;
        self.disk = now;
        Ok(())
    }

    /// A version of the text, with its files named from `folder`.
    fn text_for(&self, folder: &Path, text: &str) -> String {
        let mut draft = Draft::new(self);
        let own = &self.document.folder;
        text.clone_into(&mut draft.text);
        let is_file = |entry: &edits::Entry| {
            (entry.path.len() > edits::owner_length(&entry.path) || entry.path[0] == "shot")
                && FILE_KEYS.contains(&entry.path[entry.path.len() - 1].as_str())
        };
        let values = edits::entries(text)
            .into_iter()
            .filter(|entry| is_file(entry) && resolved(own) != resolved(folder))
            .filter_map(|entry| entry.value);
        let names: Vec<_> =
            values.flat_map(|value| draft.strings(value)).filter(|(_, name)| Path::new(name).is_relative()).collect();
        for (span, name) in names.into_iter().rev() {
            draft.text.replace_range(
                span,
                &edits::quoted(&relative_name(&FileName::new(&name, &Origin::Nowhere, own).path, folder)),
            );
        }
        draft.text
    }
}

/// The absolute path, through any links in as much of it as exists.
fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    let real = |start: &Path| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(real).unwrap_or(path.clone())
}

/// The way from `folder` to `file`, with `/` between its parts; or from the root, if that is all that they share.
pub(super) fn relative_name(file: &Path, folder: &Path) -> String {
    let file = resolved(file.parent().unwrap_or(file)).join(file.file_name().unwrap_or_default());
    let folder = resolved(folder);
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    if !file.components().take(shared).any(|part| matches!(part, Component::Normal(_))) {
        return file.to_string_lossy().into_owned();
    }
    let parts = folder.components().skip(shared).map(|_| Component::ParentDir).chain(file.components().skip(shared));
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}
