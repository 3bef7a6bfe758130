//! The figures, meshes, pictures and fonts that a scene names, each read once.

mod companions;
mod font;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anim_document::{FileName, Origin};
use anim_mesh::{Mesh, Obj, Texture};
use anim_raster::Panorama;
use anim_skeleton::{Bvh, GltfError, JointId, Model, Resource};

use crate::{Cause, Diagnostic, Result};
use companions::Companions;
pub use font::{missing_letter, read_font};

/// A BVH or glTF file.
#[derive(Debug)]
pub struct FigureFile {
    /// A BVH file's has no clips, since those depend on how its channels are taken.
    pub model: Model,
    /// The file, if it is BVH.
    pub bvh: Option<Bvh>,
}

impl FigureFile {
    /// Its up axis in a `clip`. That of glTF is Y, unless it is bare bones, which may have come from anywhere.
    pub(crate) fn up(&self, clip: &anim_skeleton::Clip) -> anim_math::Vec3 {
        if self.model.parts.is_empty() {
            anim_skeleton::up_axis(&self.model.skeleton, clip)
        } else {
            anim_math::Vec3::Y
        }
    }

    /// The joint that a scene means by `name`: its own, `NAME#INDEX` for one that shares that, or a glTF node's
    /// `#INDEX`.
    pub(crate) fn joint(&self, name: &str) -> Option<JointId> {
        let skeleton = &self.model.skeleton;
        skeleton.find(name).or_else(|| {
            match name.rsplit_once('#').map(|(own, index)| (own, index.parse::<usize>()))? {
                ("", Ok(index)) if self.bvh.is_none() => self.model.listed.get(index).copied(),
                (own, Ok(index)) => skeleton.ids().nth(index).filter(|_| skeleton.joints()[index].name == own),
                _ => None,
            }
        })
    }
}

/// The files that have been read, by their paths.
#[derive(Clone, Debug, Default)]
pub struct Assets {
    /// Those that the user has given, from which models may take files.
    pub(crate) allowed_folders: Vec<PathBuf>,
    pub(crate) scene_folder: PathBuf,
    /// The files that each model has named.
    companions: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// Pictures by their digests, each with its path if only a model names it and it is not that model's own.
    pictures: BTreeMap<u64, Option<PathBuf>>,
    /// What each model's file holds that is not read.
    pub unread: BTreeMap<PathBuf, Vec<String>>,
    figures: BTreeMap<PathBuf, Arc<FigureFile>>,
    meshes: BTreeMap<PathBuf, Arc<Mesh>>,
    textures: BTreeMap<PathBuf, Arc<Texture>>,
    panoramas: BTreeMap<PathBuf, Arc<Panorama>>,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Assets {
    /// Each of `files`, and after each those that it has named.
    pub(crate) fn with_companions<'a>(&'a self, files: &'a [PathBuf]) -> impl Iterator<Item = PathBuf> + 'a {
        files.iter().flat_map(|file| [file].into_iter().chain(self.companions.get(file).into_iter().flatten())).cloned()
    }

    /// What has been read from a figure's file.
    pub fn model(&self, path: &Path) -> Option<&Model> {
        self.figures.get(path).map(|file| &file.model)
    }

    /// Where a picture is, if it must not be copied into an output.
    pub fn withheld(&self, texture: &Texture) -> Option<&Path> {
        self.pictures.get(&texture.digest())?.as_deref()
    }

    /// How many pictures must not be copied into an output.
    pub fn withheld_count(&self) -> usize {
        self.pictures.values().flatten().count()
    }

    fn companions_of(&self, file: &FileName) -> Companions {
        let naming = if let Origin::File(source, _) = &file.origin { Some(source.folder()) } else { None };
        let given = self.allowed_folders.iter().chain([&self.scene_folder]).map(PathBuf::as_path);
        Companions::of(&file.path, given.chain(naming))
    }

    fn note(&mut self, file: &FileName, companions: Companions, unread: &[String]) {
        for (digest, outside) in companions.pictures {
            let known = self.pictures.entry(digest).or_insert(outside.clone());
            *known = known.take().and(outside);
        }
        self.companions.insert(file.path.clone(), companions.read);
        self.unread.insert(file.path.clone(), unread.to_vec());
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
        let source = file.read_as("bvh", "HIERARCHY")?;
        let bvh = Bvh::parse(&source.text).map_err(|error| source.line(error.line).error(error.fault))?;
        self.warnings.extend(bvh.warnings().iter().map(|warning| source.line(warning.line()).warning(warning)));
        Ok(FigureFile { model: Model::new(bvh.skeleton().clone(), Vec::new()), bvh: Some(bvh) })
    }

    fn gltf(&mut self, file: &FileName) -> Result<FigureFile> {
        let bytes = file.bytes()?;
        let mut companions = self.companions_of(file);
        let model = Model::from_gltf_resources(&bytes, |name, resource| companions.load(name, resource)).map_err(
            |error| match (&error, file.read()) {
                (GltfError::Json { line, .. }, Ok(source)) if !bytes.starts_with(b"glTF") => {
                    source.line(*line).error(error)
                }
                _ => file.unreadable(&error).caused_by(Cause::Input),
            },
        )?;
        let warning = |warning| file.origin.warning(format!("in `{}`, {warning}", file.path.display()));
        self.warnings.extend(model.warnings.iter().map(warning));
        self.note(file, companions, &model.unread);
        Ok(FigureFile { model, bvh: None })
    }

    pub(crate) fn texture(&mut self, file: &FileName) -> Result<Arc<Texture>> {
        if !self.textures.contains_key(&file.path) {
            let texture =
                Texture::decode(file.bytes()?).map_err(|error| file.unreadable(&error).caused_by(Cause::Input))?;
            self.pictures.insert(texture.digest(), None);
            self.textures.insert(file.path.clone(), Arc::new(texture));
        }
        Ok(self.textures[&file.path].clone())
    }

    pub(crate) fn panorama(&mut self, file: &FileName) -> Result<Arc<Panorama>> {
        if !self.panoramas.contains_key(&file.path) {
            let panorama =
                Panorama::decode(file.bytes()?).map_err(|error| file.unreadable(&error).caused_by(Cause::Input))?;
            self.panoramas.insert(file.path.clone(), Arc::new(panorama));
        }
        Ok(self.panoramas[&file.path].clone())
    }

    pub(crate) fn mesh(&mut self, file: &FileName) -> Result<Arc<Mesh>> {
        if !self.meshes.contains_key(&file.path) {
            let source = file.read_as("obj", "v ")?;
            let mut companions = self.companions_of(file);
            // No bytes of a material library are passed on, so it is found as freely as a picture.
            let obj = Obj::parse(&source.text, |name| companions.load(name, Resource::Picture));
            let obj = obj.map_err(|error| source.line(error.line).error(error.fault))?;
            self.warnings.extend(obj.warnings.iter().map(|warning| source.line(warning.line).warning(&warning.fault)));
            self.note(file, companions, &obj.unread);
            self.meshes.insert(file.path.clone(), Arc::new(obj.mesh));
        }
        Ok(self.meshes[&file.path].clone())
    }
}
