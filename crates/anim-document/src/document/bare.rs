//! A capture or a mesh that is given in place of a scene, and the settings that the command line has for those.

use std::path::Path;

use crate::{Diagnostic, Document, FileName, ModelKind, Origin, Result, join_path};

/// The scene that holds only the file at `path`, if that is a capture or a mesh.
pub(super) fn scene_text(path: &Path) -> Option<String> {
    let name = toml_edit::Value::from(path.file_name()?.to_string_lossy().as_ref());
    let tables = match ModelKind::of(path)?.is_mesh() {
        true => format!("node.mesh.shape = {{ kind = 'mesh', file = {name} }}"),
        false => format!("fps = 30\nfigure.capture.file = {name}"),
    };
    Some(format!("format = 1\nrender.size = [960, 540]\nrender.background = '#dde3ea'\nduration = 4\n{tables}"))
}

impl Document {
    /// Nobody wrote `text`, so its values count as defaults.
    pub(super) fn of_bare_file(path: &Path, text: &str) -> Result<Self> {
        FileName { path: path.to_owned(), origin: Origin::Nowhere }.check()?;
        Self::bare(path, text)
    }

    /// The same for a figure that is held in memory, under a `path` that need not exist.
    pub fn of_held_figure(path: &Path) -> Result<Self> {
        Self::bare(path, &scene_text(path).unwrap_or_default())
    }

    fn bare(path: &Path, text: &str) -> Result<Self> {
        let mut document = Self::parse(path, text)?;
        document.root.forget_origins();
        Ok(Self { is_bare: true, ..document })
    }

    /// Whether it is a bare figure that only its own clip moves: no setting places it, or adds to its motion.
    pub fn is_plain_capture(&self) -> bool {
        let is_placed = ["position", "rotation", "parent", "path", "ground", "cycle", "repeat", "ragdoll"]
            .iter()
            .any(|key| self.root.at(&["figure", "capture", key]).is_some());
        let is_plain = |key: &str| ["format", "duration", "fps", "figure", "render", "camera", "light"].contains(&key);
        let figures = self.root.get("figure").map_or(0, |figures| figures.entries.len());
        self.is_bare && figures == 1 && !is_placed && self.root.entries.iter().all(|entry| is_plain(&entry.key))
    }

    /// The settings that choose the clip of every figure whose motion's file has clips, by its name or its index.
    pub fn clip_settings(&self, clip: &str) -> Vec<String> {
        self.figure_settings(ModelKind::has_clips, "clip", clip)
    }

    /// The settings that give a skeleton to every figure whose motion is an array.
    pub fn skeleton_settings(&self, skeleton: &Path) -> Vec<String> {
        let path = std::path::absolute(skeleton).unwrap_or_else(|_| skeleton.to_owned());
        self.figure_settings(ModelKind::is_array, "skeleton", &path.to_string_lossy())
    }

    fn figure_settings(&self, is_wanted: fn(ModelKind) -> bool, key: &str, text: &str) -> Vec<String> {
        let figures = self.root.get("figure").into_iter().flat_map(|figures| &figures.entries);
        figures
            .filter(|figure| {
                figure.item.word("motion").or(figure.item.word("file")).and_then(ModelKind::of).is_some_and(is_wanted)
            })
            .map(|figure| format!("{}.{key}={}", join_path("figure", &figure.key), toml_edit::Value::from(text)))
            .collect()
    }

    /// Gives a bare figure's motion a reference pose: a time, or else a file.
    pub fn refer_to(&mut self, reference: &str) -> Result<()> {
        let value = match reference.parse::<f64>() {
            Ok(time) => toml_edit::Value::from(time),
            Err(_) => {
                let path = std::path::absolute(reference)
                    .map_err(|error| Diagnostic::io("read", Path::new(reference), &error))?;
                path.to_string_lossy().as_ref().into()
            }
        };
        self.set(&format!("figure.capture.reference={value}"))
    }

    /// Has every figure's motion mended in the ways that `words` name.
    pub fn mend(&mut self, words: &[String]) -> Result<()> {
        let figures: Vec<String> = self
            .root
            .get("figure")
            .into_iter()
            .flat_map(|all| &all.entries)
            .map(|own| join_path("figure", &own.key))
            .collect();
        if figures.is_empty() {
            return Err(Diagnostic::new(
                crate::Cause::Input,
                format!("`{}` has no figure to mend", self.path.display()),
            ));
        }
        figures.iter().try_for_each(|figure| self.set(&format!("{figure}.mend={}", toml_edit::Array::from_iter(words))))
    }

    /// Gives a bare figure the motion of another file. Each of `pairs` is a joint of the figure and the joint of the
    /// motion that it is to follow, or `""` for none.
    pub fn retarget_from(&mut self, motion: &Path, pairs: &[(&str, &str)]) -> Result<()> {
        if !self.is_bare || self.root.get("figure").is_none() {
            return Err(Diagnostic::new(
                crate::Cause::Input,
                "motion can be retargeted only to the file of a figure, and not to a scene or a mesh",
            ));
        }
        let motion = std::path::absolute(motion).map_err(|error| Diagnostic::io("read", motion, &error))?;
        let quoted = |text: &str| toml_edit::Value::from(text).to_string();
        let pairs: Vec<String> =
            pairs.iter().map(|(joint, source)| format!("{} = {}", join_path("", joint), quoted(source))).collect();
        self.set(&format!("figure.capture.motion={}", quoted(&motion.to_string_lossy())))?;
        if pairs.is_empty() { Ok(()) } else { self.set(&format!("figure.capture.map={{ {} }}", pairs.join(", "))) }
    }
}
