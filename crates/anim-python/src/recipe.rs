//! What a scene is made from. It is kept so that the scene can be changed, and opened again after an interruption.

use std::path::{Path, PathBuf};

use anim_model::assets::Assets;
use anim_model::hierarchy::Character;
use anim_scene::{Arrangement, Cache, Document, Film, Model, Player, Result, Scene};
use anim_skeleton::Clip;

use crate::refusal;

/// The names that messages give to what is held in memory.
const ARRAYS: &str = "<arrays>.npz";
const SOURCE: &str = "<motion>.npz";

#[derive(Clone)]
pub(crate) enum Recipe {
    Document(Box<Source>),
    Comparison(Vec<(String, Source)>, Arrangement),
}

#[derive(Clone)]
pub(crate) struct Source {
    pub(crate) document: Document,
    /// The files that have been read, and the figures that have no file.
    pub(crate) assets: Assets,
    /// Where its bake may be.
    pub(crate) cache: Option<PathBuf>,
}

impl Recipe {
    pub(crate) fn open(&mut self) -> Result<Film> {
        match self {
            Self::Document(source) if source.document.is_film() => Film::compile(&source.document, None),
            Self::Document(source) => Ok(source.player()?.into()),
            Self::Comparison(sources, arrangement) => {
                let players = sources.iter_mut().map(|(label, source)| Ok((label.clone(), source.player()?)));
                Film::comparing(players.collect::<Result<_>>()?, *arrangement)
            }
        }
    }

    pub(crate) fn source(&self) -> Result<Source> {
        match self {
            Self::Document(source) => Ok(*source.clone()),
            Self::Comparison(..) => Err(refusal("this is a comparison, where a scene is needed")),
        }
    }
}

impl From<Source> for Recipe {
    fn from(source: Source) -> Self {
        Self::Document(Box::new(source))
    }
}

impl Source {
    pub(crate) fn new(document: Document) -> Self {
        Self { document, assets: Assets::default(), cache: None }
    }

    pub(crate) fn of_arrays(archive: &[u8], skeleton: Option<&Path>) -> Result<Self> {
        let mut source = Self::new(Document::of_held_figure(ARRAYS.as_ref())?);
        source.assets.hold_arrays(ARRAYS.as_ref(), archive, skeleton)?;
        Ok(source)
    }

    fn player(&mut self) -> Result<Player> {
        let scene = Scene::from(Model::compile_with(&self.document, self.assets.clone())?);
        self.assets = scene.assets().clone();
        match &self.cache {
            Some(folder) => Player::with_cache(scene, &Cache::read_only(folder)),
            None => Ok(Player::new(scene)),
        }
    }

    /// Its figure with the motion that it has in its `scene`, as `change` leaves that, with no file behind either.
    pub(crate) fn held(&self, scene: &Scene, change: impl FnOnce(&Character, &Clip) -> Result<Clip>) -> Result<Self> {
        let mut source = Self { assets: self.assets.clone(), ..Self::new(Document::of_held_figure(ARRAYS.as_ref())?) };
        source.assets.hold(ARRAYS.as_ref(), Self::performed(scene, change)?);
        Ok(source)
    }

    /// The figure of `target` with its motion.
    pub(crate) fn retargeted(scene: &Scene, mut target: Self, map: &[(String, String)]) -> Result<Self> {
        let path = std::path::absolute(SOURCE).map_err(refusal)?;
        target.assets.hold(&path, Self::performed(scene, |_, clip| Ok(clip.clone()))?);
        let pairs: Vec<(&str, &str)> = map.iter().map(|(own, followed)| (own.as_str(), followed.as_str())).collect();
        target.document.retarget_from(&path, &pairs)?;
        Ok(target)
    }

    fn performed(
        scene: &Scene,
        change: impl FnOnce(&Character, &Clip) -> Result<Clip>,
    ) -> Result<anim_skeleton::Model> {
        let character = scene.plain_capture();
        let character = character.ok_or_else(|| {
            refusal("this needs a capture as its file has it, and this is a scene, or has been moved or edited")
                .with_help("write it to a `.bvh` or a `.glb`, and load that")
        })?;
        let mut model = character.file.model.clone();
        model.clips = vec![change(character, &character.performance.clip)?];
        let scale = scene.keyed_at(0.0)?.get(character.table.scale);
        Ok(if scale == 1.0 && character.table.up.is_none() {
            model
        } else {
            model.converted(character.upright(), scale)
        })
    }
}
