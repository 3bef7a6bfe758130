//! A scene as it was written, with the overrides given for it.

mod include;
mod item;
mod like;
mod overlay;
mod path;
mod setting;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use item::{Data, Entry, Item};
pub(crate) use path::{canonical_path, join_path, split_path};
pub(crate) use setting::setting_path;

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
    /// The other scene files that are in it.
    pub(crate) included: Vec<PathBuf>,
}

impl Document {
    /// Reads a scene file. A `.bvh`, `.glb`, `.gltf` or `.obj` file becomes a scene that holds only that, and is staged
    /// automatically.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let (file, mut assets) = (FileName { path: path.to_owned(), origin: Origin::Nowhere }, Assets::default());
        let name = || toml_edit::Value::from(path.file_name().unwrap_or_default().to_string_lossy().as_ref());
        let text = match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "bvh" | "glb" | "gltf" => {
                assets.figure(&file)?;
                format!("duration = 4\nfps = 30\nfigure.capture.file = {}", name())
            }
            "obj" => {
                assets.mesh(&file)?;
                format!("duration = 4\nnode.mesh.shape = {{ kind = 'mesh', file = {} }}", name())
            }
            other @ ("fbx" | "blend" | "csv" | "png" | "gif") => {
                return Err(Diagnostic::io(
                    "open",
                    path,
                    &format!("`.{other}` is none of `.toml`, `.bvh`, `.glb`, `.gltf` and `.obj`"),
                ));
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
        self.set_from(setting, &Origin::Setting(setting.into()))
    }

    pub(crate) fn set_from(&mut self, setting: &str, origin: &Origin) -> Result<()> {
        setting::apply(&mut self.root, setting, origin.clone())
    }

    /// Whether it lists shots, and so is for a [`Film`](crate::Film) rather than a [`Scene`](crate::Scene).
    pub fn is_film(&self) -> bool {
        self.root.get("shot").is_some()
    }

    /// The settings that choose the clip of every figure whose motion is a glTF file's, by its name or its index.
    #[doc(hidden)]
    pub fn clip_settings(&self, clip: &str) -> Vec<String> {
        let is_gltf = |file: &Item| {
            file.text("file").is_ok_and(|name| [".glb", ".gltf"].iter().any(|end| name.to_lowercase().ends_with(end)))
        };
        let figures = self.root.get("figure").into_iter().flat_map(|figures| &figures.entries);
        figures
            .filter(|figure| figure.item.get("motion").or(figure.item.get("file")).is_some_and(is_gltf))
            .map(|figure| format!("{}.clip={}", join_path("figure", &figure.key), toml_edit::Value::from(clip)))
            .collect()
    }

    /// Gives a bare figure the motion of another file. Each of `pairs` is a joint of the figure and the joint of the
    /// motion that it is to follow, or `""` for none.
    #[doc(hidden)]
    pub fn retarget_from(&mut self, motion: &Path, pairs: &[(&str, &str)]) -> Result<()> {
        if !self.is_bare || self.root.get("figure").is_none() {
            return Err(Diagnostic::new(crate::Cause::Input, "motion can be retargeted only to a BVH or a glTF file"));
        }
        let motion = std::path::absolute(motion).map_err(|error| Diagnostic::io("read", motion, &error))?;
        let quoted = |text: &str| toml_edit::Value::from(text).to_string();
        let pairs: Vec<String> =
            pairs.iter().map(|(joint, source)| format!("{} = {}", join_path("", joint), quoted(source))).collect();
        self.set(&format!("figure.capture.motion={}", quoted(&motion.to_string_lossy())))?;
        if pairs.is_empty() { Ok(()) } else { self.set(&format!("figure.capture.map={{ {} }}", pairs.join(", "))) }
    }

    fn from_source(source: &Arc<Source>) -> Result<Self> {
        let (root, included) = include::read(source)?;
        Ok(Self { root, folder: source.folder().to_owned(), is_bare: false, assets: Assets::default(), included })
    }

    /// Replaces the table of the curve whose key is `key`.
    pub(crate) fn put_curve(&mut self, key: String, table: Item) {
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
