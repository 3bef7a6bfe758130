//! The figures, meshes and textures that a scene names, each read once.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anim_mesh::{Mesh, Obj, Texture};
use anim_skeleton::{Bvh, GltfError, Model};

use super::Source;
use super::source::{check_readable, read_bytes};
use crate::diagnostic::Origin;
use crate::{Cause, Diagnostic, Result};

/// A file, and where the scene names it.
#[derive(Clone, Debug)]
pub(crate) struct FileName {
    pub(crate) path: PathBuf,
    pub(crate) origin: Origin,
}

impl FileName {
    /// `name` is taken from the folder of the file that it is written in, or else from `folder`.
    pub(crate) fn new(name: &str, origin: &Origin, folder: &Path) -> Self {
        let folder = if let Origin::File(source, _) = origin { source.folder() } else { folder };
        // A scene that was written on Windows must open elsewhere.
        let path = Some(folder.join(name)).filter(|path| path.exists());
        Self { path: path.unwrap_or_else(|| folder.join(name.replace('\\', "/"))), origin: origin.clone() }
    }

    /// That it is an ordinary file, for one that is read later.
    pub(crate) fn check(&self) -> Result<()> {
        check_readable(&self.path).map_err(|error| self.unreadable(&error))
    }

    pub(crate) fn bytes(&self) -> Result<Vec<u8>> {
        read_bytes(&self.path).map_err(|error| self.unreadable(&error))
    }

    pub(crate) fn unreadable(&self, cause: &dyn std::fmt::Display) -> Diagnostic {
        Diagnostic::io("read", &self.path, cause).at(&self.origin)
    }

    pub(crate) fn read(&self) -> Result<Arc<Source>> {
        Source::read(&self.path).map_err(|error| error.at(&self.origin))
    }

    /// A file that this one names, by a path that may have been written on Windows.
    fn read_beside(&self, name: &str) -> std::io::Result<Vec<u8>> {
        let path = |name: &str| self.path.with_file_name(name);
        read_bytes(&path(name)).or_else(|error| read_bytes(&path(&name.replace('\\', "/"))).map_err(|_| error))
    }
}

/// A BVH or glTF file.
#[derive(Debug)]
pub(crate) struct FigureFile {
    /// A BVH file's has no clips, since those depend on how its channels are taken.
    pub(crate) model: Model,
    pub(crate) bvh: Option<Bvh>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Assets {
    figures: BTreeMap<PathBuf, Arc<FigureFile>>,
    meshes: BTreeMap<PathBuf, Arc<Mesh>>,
    textures: BTreeMap<PathBuf, Arc<Texture>>,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Assets {
    pub(crate) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.figures.keys().chain(self.meshes.keys()).chain(self.textures.keys())
    }

    pub(crate) fn figure(&mut self, file: &FileName) -> Result<Arc<FigureFile>> {
        if !self.figures.contains_key(&file.path) {
            let is_gltf = file
                .path
                .extension()
                .is_some_and(|own| ["glb", "gltf"].iter().any(|known| own.eq_ignore_ascii_case(known)));
            let figure = if is_gltf { self.gltf(file)? } else { self.bvh(file)? };
            self.figures.insert(file.path.clone(), Arc::new(figure));
        }
        Ok(self.figures[&file.path].clone())
    }

    fn bvh(&mut self, file: &FileName) -> Result<FigureFile> {
        let source = file.read()?;
        let bvh = Bvh::parse(&source.text).map_err(|error| source.line(error.line).error(error.fault))?;
        self.warnings.extend(bvh.warnings().iter().map(|warning| source.line(warning.line()).warning(warning)));
        Ok(FigureFile { model: Model::new(bvh.skeleton().clone(), Vec::new()), bvh: Some(bvh) })
    }

    fn gltf(&mut self, file: &FileName) -> Result<FigureFile> {
        let bytes = file.bytes()?;
        let model =
            Model::from_gltf(&bytes, |name| file.read_beside(name)).map_err(|error| match (&error, file.read()) {
                (GltfError::Json { line, .. }, Ok(source)) if !bytes.starts_with(b"glTF") => {
                    source.line(*line).error(error)
                }
                _ => file.unreadable(&error).caused_by(Cause::Input),
            })?;
        let warning = |warning| file.origin.warning(format!("in `{}`, {warning}", file.path.display()));
        self.warnings.extend(model.warnings.iter().map(warning));
        Ok(FigureFile { model, bvh: None })
    }

    pub(crate) fn texture(&mut self, file: &FileName) -> Result<Arc<Texture>> {
        if !self.textures.contains_key(&file.path) {
            let texture =
                Texture::decode(file.bytes()?).map_err(|error| file.unreadable(&error).caused_by(Cause::Input))?;
            self.textures.insert(file.path.clone(), Arc::new(texture));
        }
        Ok(self.textures[&file.path].clone())
    }

    pub(crate) fn mesh(&mut self, file: &FileName) -> Result<Arc<Mesh>> {
        if !self.meshes.contains_key(&file.path) {
            let source = file.read()?;
            let obj = Obj::parse(&source.text, |name| file.read_beside(name));
            let obj = obj.map_err(|error| source.line(error.line).error(error.fault))?;
            self.warnings.extend(obj.warnings.iter().map(|warning| source.line(warning.line).warning(&warning.fault)));
            self.meshes.insert(file.path.clone(), Arc::new(obj.mesh));
        }
        Ok(self.meshes[&file.path].clone())
    }
}
