//! A scene as it was written, with the overrides given for it.

mod bare;
mod include;
mod like;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::tables::apply_setting;
use crate::{Entry, Item, Origin, Result, Source, combined};

/// The values of a scene file and where each stands, before anything is known of their meaning.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Document {
    /// Its top table, with all that it includes.
    pub root: Item,
    /// Its file, or where that would be.
    pub path: PathBuf,
    /// Where the files that it names are.
    pub folder: PathBuf,
    /// Whether it stands for a bare capture or mesh, which is staged automatically.
    pub is_bare: bool,
    /// Those from which its models may take files, beside their own.
    pub allowed_folders: Vec<PathBuf>,
    /// The other scene files that are in it.
    pub included: Vec<PathBuf>,
}

impl Document {
    /// Reads a scene file. A [figure or a mesh](crate::ModelKind) becomes a scene that holds only that, and is staged
    /// automatically.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        match bare::scene_text(path) {
            Some(text) => Self::of_bare_file(path, &text),
            None => Self::from_source(&Source::read_as(path, "toml", "format")?),
        }
    }

    /// Reads `text` as if it were the file at `path`.
    pub fn parse(path: impl AsRef<Path>, text: &str) -> Result<Self> {
        Self::from_source(&Source::new(path.as_ref(), text.to_owned()))
    }

    /// Lets its models take buffers from `folder`, and lets a conversion copy their pictures from there. Otherwise those
    /// must be in the model's folder or the scene's, or for pictures, in a folder of textures beside the model's.
    pub fn allow_folder(&mut self, folder: impl AsRef<Path>) {
        self.allowed_folders.push(folder.as_ref().to_owned());
    }

    /// A digest of its tables as they are written, but for `[sound]` and `markers`. Comments and layout do not count.
    pub fn digest(&self) -> u64 {
        let tables = self
            .root
            .entries
            .iter()
            .filter(|entry| !["sound", "markers"].contains(&entry.key.as_str()))
            .map(Entry::digest);
        combined(tables.chain([self.is_bare.into()]))
    }

    /// Overrides one value, from text such as `node.arm.position.y=2.5`. The value is TOML; a word needs no quotes.
    /// Whether the path means anything is found out when the scene is compiled.
    pub fn set(&mut self, setting: &str) -> Result<()> {
        self.set_from(setting, &Origin::Setting(setting.into()))
    }

    /// The same as [`Document::set`], for a setting that is written at `origin`.
    pub fn set_from(&mut self, setting: &str, origin: &Origin) -> Result<()> {
        apply_setting(&mut self.root, setting, origin.clone())
    }

    /// Whether it lists shots, and so is a film rather than a scene.
    pub fn is_film(&self) -> bool {
        self.root.get("shot").is_some()
    }

    fn from_source(source: &Arc<Source>) -> Result<Self> {
        let (root, included) = include::read(source)?;
        Ok(Self {
            root,
            path: source.path.clone(),
            folder: source.folder().to_owned(),
            is_bare: false,
            allowed_folders: Vec::new(),
            included,
        })
    }

    /// Replaces the table of the curve whose key is `key`.
    pub fn put_curve(&mut self, key: String, table: Item) {
        let curves = self
            .root
            .entries
            .iter_mut()
            .filter(|entry| entry.key == "curve")
            .flat_map(|curves| &mut curves.item.entries);
        if let Some(curve) = curves.into_iter().find(|curve| curve.key == key) {
            curve.item = table;
        }
    }
}

fn parse_root(source: &Arc<Source>) -> Result<Item> {
    let parsed = toml_edit::Document::parse(source.text.as_str()).map_err(|error| {
        let span = error.span().unwrap_or_default();
        let diagnostic = Origin::File(source.clone(), span.clone()).error(error.message().trim());
        let line = source.text.get(span.start..).and_then(|rest| rest.lines().next()).unwrap_or_default();
        if line.contains(['\u{201c}', '\u{201d}', '\u{2018}', '\u{2019}', '\u{2212}', '\u{a0}']) {
            diagnostic.with_help("this line has typeset quotes, minus signs or spaces; TOML needs the plain ones")
        } else {
            diagnostic
        }
    })?;
    Ok(Item::from_document(parsed.as_table(), source))
}
