//! A scene as it was written, with the overrides given for it.

mod item;
mod path;
mod setting;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use item::{Data, Entry, Item};
pub(crate) use path::{canonical_path, join_path};

use crate::diagnostic::Origin;
use crate::files::{Assets, FileName, Source};
use crate::{Diagnostic, Result};

/// The values of a scene file and where each stands, before anything is known of their meaning.
#[derive(Clone, Debug)]
pub struct Document {
    pub(crate) root: Item,
    /// Where the files that it names are.
    pub(crate) folder: PathBuf,
    /// Whether it stands for a bare capture or mesh, which is staged automatically.
    pub(crate) is_bare: bool,
    pub(crate) assets: Assets,
}

impl Document {
    /// Reads a scene file. A `.bvh` or `.obj` file becomes a scene that holds only that, and is staged automatically.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let (file, mut assets) = (FileName { path: path.to_owned(), origin: Origin::Nowhere }, Assets::default());
        let name = || toml_edit::Value::from(path.file_name().unwrap_or_default().to_string_lossy().as_ref());
        let text = match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "bvh" => {
                let bvh = assets.capture(&file)?;
                let (duration, fps) = (bvh.frames() as f64 * bvh.frame_time(), 1.0 / bvh.frame_time());
                format!("duration = {duration:?}\nfps = {fps:?}\nfigure.capture.file = {}", name())
            }
            "obj" => {
                assets.mesh(&file)?;
                format!("duration = 4\nnode.mesh.shape = {{ kind = 'mesh', file = {} }}", name())
            }
            other @ ("glb" | "gltf" | "fbx" | "blend" | "csv" | "png" | "gif") => {
                return Err(Diagnostic::io("open", path, &format!("`.{other}` is none of `.toml`, `.bvh` and `.obj`")));
            }
            _ => return Self::from_source(&Source::read(path)?),
        };
        let text = format!("format = 1\nrender.size = [960, 540]\nrender.background = '#dde3ea'\n{text}");
        let mut document = Self::parse(path, &text)?;
        document.root.forget_origins();
        Ok(Self { is_bare: true, assets, ..document })
    }

    /// Reads `text` as if it were the file at `path`.
    pub fn parse(path: impl AsRef<Path>, text: &str) -> Result<Self> {
        Self::from_source(&Source::new(path.as_ref(), text.to_owned()))
    }

    /// Overrides one value, from text such as `node.arm.position.y=2.5`. The value is TOML; a word needs no quotes.
    /// Whether the path means anything is found out when the scene is compiled.
    pub fn set(&mut self, setting: &str) -> Result<()> {
        setting::apply(&mut self.root, setting)
    }

    fn from_source(source: &Arc<Source>) -> Result<Self> {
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
        let (root, folder) =
            (Item::from_document(parsed.as_table(), source), source.path.parent().unwrap_or(Path::new("")));
        Ok(Self { root, folder: folder.to_owned(), is_bare: false, assets: Assets::default() })
    }
}
