//! The figures, meshes, pictures and fonts that a scene names, each read once.

mod arrays;
mod companions;
mod font;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anim_document::{FileName, ModelKind, Origin};
use anim_mesh::{Mesh, Obj, ScanError, Texture};
use anim_raster::Panorama;
use anim_skeleton::{Bvh, GltfError, Joint, JointId, Model, Part, Resource, Skeleton};

use crate::{Cause, Diagnostic, Result};
pub use arrays::{Columns, POSES_MARK, PoseNote};
use companions::Companions;
pub use font::{missing_letter, read_font};

/// A figure's file.
#[derive(Debug)]
pub struct FigureFile {
    /// A BVH file's has no clips, since those depend on how its channels are taken.
    pub model: Model,
    /// The file, if it is BVH.
    pub bvh: Option<Bvh>,
}

impl FigureFile {
    /// Its up axis in a `clip`. Unless the file says, that of meshes is Y, and bare bones may have come from anywhere.
    pub(crate) fn up(&self, clip: &anim_skeleton::Clip) -> anim_math::Vec3 {
        let of_meshes = (!self.model.parts.is_empty()).then_some(anim_math::Vec3::Y);
        self.model.up.or(of_meshes).unwrap_or_else(|| anim_skeleton::up_axis(&self.model.skeleton, clip))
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
    /// An array is read again for each skeleton that it is given.
    figures: BTreeMap<PathBuf, BTreeMap<Option<PathBuf>, Arc<FigureFile>>>,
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
        self.figures.get(path)?.values().next().map(|file| &file.model)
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

    /// Lets `model` stand for the file at `path`, which need not exist.
    pub fn hold(&mut self, path: &Path, model: Model) {
        self.figures.insert(path.to_owned(), [(None, Arc::new(FigureFile { model, bvh: None }))].into());
    }

    /// The same for the bytes of an `.npy` or an `.npz` file, whose joints may be those of a `skeleton`'s file.
    pub fn hold_arrays(&mut self, path: &Path, bytes: &[u8], skeleton: Option<&Path>) -> Result<()> {
        let named = |path: &Path| FileName { path: path.to_owned(), origin: Origin::Nowhere };
        let model = self.arrays(&named(path), bytes, skeleton.map(named).as_ref())?;
        self.hold(path, model);
        Ok(())
    }

    /// `skeleton` counts only for an array.
    pub(crate) fn figure(&mut self, file: &FileName, skeleton: Option<&FileName>) -> Result<Arc<FigureFile>> {
        let kind = ModelKind::of(&file.path).unwrap_or(ModelKind::Bvh);
        let skeleton = skeleton.filter(|_| kind.is_array());
        let key = skeleton.map(|own| own.path.clone());
        if let Some(known) = self.figures.get(&file.path).and_then(|all| all.get(&key)) {
            return Ok(known.clone());
        }
        let plain = |model| FigureFile { model, bvh: None };
        let figure = Arc::new(match kind {
            ModelKind::Bvh => self.bvh(file)?,
            ModelKind::Gltf => plain(self.gltf(file)?),
            ModelKind::Fbx => plain(self.fbx(file)?),
            ModelKind::Npy | ModelKind::Npz => plain(self.arrays(file, &file.bytes()?, skeleton)?),
            ModelKind::Obj | ModelKind::Stl | ModelKind::Ply => {
                let mut skeleton = Skeleton::new();
                let joint = skeleton.push(Joint::new("mesh", None, anim_math::Transform::IDENTITY));
                let mut model = Model::new(skeleton, Vec::new());
                model.parts.push(Part::new(joint, self.mesh(file)?));
                plain(model)
            }
        });
        self.figures.entry(file.path.clone()).or_default().insert(key, figure.clone());
        Ok(figure)
    }

    fn bvh(&mut self, file: &FileName) -> Result<FigureFile> {
        let source = file.read_as("bvh", "HIERARCHY")?;
        let bvh = Bvh::parse(&source.text).map_err(|error| source.line(error.line).error(error.fault))?;
        self.warnings.extend(bvh.warnings().iter().map(|warning| source.line(warning.line()).warning(warning)));
        Ok(FigureFile { model: Model::new(bvh.skeleton().clone(), Vec::new()), bvh: Some(bvh) })
    }

    fn gltf(&mut self, file: &FileName) -> Result<Model> {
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
        self.warn(file, &model.warnings);
        self.note(file, companions, &model.unread);
        Ok(model)
    }

    fn fbx(&mut self, file: &FileName) -> Result<Model> {
        let mut companions = self.companions_of(file);
        let model = Model::from_fbx(&file.bytes()?, |name| companions.load(name, Resource::Picture));
        let model = model.map_err(|error| file.unreadable(&error).caused_by(Cause::Input))?;
        self.warn(file, &model.warnings);
        self.note(file, companions, &model.unread);
        Ok(model)
    }

    fn warn(&mut self, file: &FileName, warnings: &[String]) {
        self.warnings
            .extend(warnings.iter().map(|own| file.origin.warning(format!("in `{}`, {own}", file.path.display()))));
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
            let refusal = |error: ScanError| match (&error, file.read()) {
                (ScanError::Damaged { line: Some(line), .. }, Ok(source)) => source.line(*line).error(error),
                _ => file.unreadable(&error).caused_by(Cause::Input),
            };
            let mesh = match ModelKind::of(&file.path) {
                Some(ModelKind::Stl) => anim_mesh::read_stl(&file.bytes()?).map_err(refusal)?,
                Some(ModelKind::Ply) => anim_mesh::read_ply(&file.bytes()?).map_err(refusal)?,
                Some(ModelKind::Obj) | None => self.obj(file)?,
                Some(_) => {
                    let refusal = file.unreadable(&"a shape's file is an `.obj`, an `.stl` or a `.ply`");
                    return Err(refusal.caused_by(Cause::Input).with_help("give it to a `[figure]`, or `convert` it"));
                }
            };
            self.meshes.insert(file.path.clone(), Arc::new(mesh));
        }
        Ok(self.meshes[&file.path].clone())
    }

    fn obj(&mut self, file: &FileName) -> Result<Mesh> {
        let source = file.read_as("obj", "v ")?;
        let mut companions = self.companions_of(file);
        // No bytes of a material library are passed on, so it is found as freely as a picture.
        let obj = Obj::parse(&source.text, |name| companions.load(name, Resource::Picture));
        let obj = obj.map_err(|error| source.line(error.line).error(error.fault))?;
        self.warnings.extend(obj.warnings.iter().map(|warning| source.line(warning.line).warning(&warning.fault)));
        self.note(file, companions, &obj.unread);
        Ok(obj.mesh)
    }
}
