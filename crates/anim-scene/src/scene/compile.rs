//! From a document to a scene. Tables are read in an order in which each names only earlier ones.

use std::sync::{Arc, OnceLock};

use super::goals::Goals;
use super::{Animator, Hierarchy, Parts, Scene};
use crate::draw::Picture;
use crate::property::Reader;
use crate::rigid::Bodies;
use crate::simulate::Effects;
use crate::solve::{AimTask, Tasks};
use crate::tables::other_keys;
use crate::tables::settings::{Control, Settings, check_format};
use crate::{Document, Result};

impl Scene {
    /// Checks a document, and reads the files that it names.
    pub fn compile(document: &Document) -> Result<Self> {
        check_format(&document.root)?;
        Self::from_spelt_out(&*document.spelt_out()?)
    }

    fn from_spelt_out(document: &Document) -> Result<Self> {
        let root = &document.root;
        if let Some(shots) = root.get("shot") {
            return Err(shots
                .origin
                .error("this is a film, where a scene is needed")
                .with_help("a film is for `render`, `check` and `info`"));
        }
        let mut reader =
            Reader { folder: document.folder.clone(), assets: document.assets.clone(), ..Reader::default() };
        let mut settings: Settings = reader.table_with(root, "", &other_keys())?;
        settings.check_length(root)?;
        // The document has already taken in a file's own.
        settings.include.iter().try_for_each(|origin| Err(origin.error("`include` can be given only in a file")))?;

        for (name, control) in reader.group::<Control>(root, "control")? {
            control.register(&name, &mut reader)?;
        }
        let hierarchy = Hierarchy::read(root, document.is_bare, settings.duration, &mut reader)?;
        if let Some(clip) =
            hierarchy.characters.first().filter(|_| document.is_bare).map(|character| &character.performance.clip)
        {
            let is_set = |key: &str| root.get(key).is_some_and(|item| item.origin.is_given());
            let is_still_model = clip.frames() == 1 && !hierarchy.characters[0].file.model.parts.is_empty();
            if !is_set("duration") && !is_still_model {
                settings.duration = clip.frames() as f64 * clip.frame_time();
            }
            if !is_set("fps") {
                settings.fps = 1.0 / clip.frame_time();
            }
            reader.registry.restate([("duration", settings.duration), ("fps", settings.fps)]);
            settings.check_length(root)?;
        }
        let goals = Goals::read(root, &hierarchy, &mut reader)?;
        let picture = Picture::read(root, &settings, &hierarchy, &mut reader)?;
        let mut tasks = Tasks::read(root, &hierarchy, &mut reader)?;
        let bodies = Bodies::read(root, &settings, &hierarchy, &mut reader)?;
        let effects = Effects::read(root, &settings, (&hierarchy, &bodies), &mut reader)?;
        tasks.aims = AimTask::read_all(root, &settings, &effects, &mut reader)?;
        let animator = Animator::read(root, &settings, &hierarchy, &mut reader)?;

        let (staging, warnings) =
            (document.is_bare.then(OnceLock::new), [reader.assets.warnings.clone(), reader.warnings].concat());
        let parts = Parts {
            settings,
            picture,
            hierarchy,
            goals,
            tasks,
            bodies,
            effects,
            staging,
            assets: reader.assets,
            warnings,
        };
        let scene = Self {
            registry: reader.registry,
            animator: Arc::new(animator),
            parts: Arc::new(parts),
            derived: Arc::default(),
        };
        scene.parts.effects.check_population(&scene)?;
        Ok(scene)
    }

    /// Opens and compiles a file.
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self> {
        Self::compile(&Document::open(path)?)
    }
}
