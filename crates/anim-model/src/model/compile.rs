//! From a document to a model. Tables are read in an order in which each names only earlier ones.

use std::sync::Arc;

use anim_document::check_format;

use super::{Model, Parts, Scopes};
use crate::animator::Animator;
use crate::assets::Assets;
use crate::bodies::Bodies;
use crate::effects::Effects;
use crate::goals::Goals;
use crate::hierarchy::Hierarchy;
use crate::property::Reader;
use crate::rigging::{Rigging, Skins};
use crate::tables::other_keys;
use crate::tables::settings::{Control, Settings};
use crate::tasks::{AimTask, Tasks};
use crate::{Document, Picture, Result, Results};

impl Model {
    /// Checks a document, and reads the files that it names.
    pub fn compile(document: &Document) -> Result<Self> {
        Self::compile_with(document, Assets::default())
    }

    /// The same, but what is among `assets` is not read again.
    pub fn compile_with(document: &Document, assets: Assets) -> Result<Self> {
        check_format(&document.root)?;
        Self::from_spelt_out(&*document.spelt_out()?, assets)
    }

    fn from_spelt_out(document: &Document, assets: Assets) -> Result<Self> {
        let root = &document.root;
        if let Some(shots) = root.get("shot") {
            return Err(shots
                .origin
                .error("this is a film, where a scene is needed")
                .with_help("a film is for `render`, `check` and `info`"));
        }
        let mut reader = Reader::of(document, assets);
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
        let mut goals = Goals::read(root, &hierarchy, &mut reader)?;
        let picture = Picture::read(root, &settings, &hierarchy, &mut reader)?;
        let mut rigging = Rigging::read(root, &hierarchy, &mut goals, &picture, &mut reader)?;
        let skins = Skins::read(root, &hierarchy, &reader)?;
        let mut tasks = Tasks::read(root, &hierarchy, &mut reader)?;
        let ((bodies, effects), of_simulation) = reader.noting(|reader| {
            let bodies = Bodies::read(root, &settings, &hierarchy, reader)?;
            let effects = Effects::read(root, &settings, &hierarchy, &bodies, reader)?;
            Ok((bodies, effects))
        })?;
        rigging.meet_bodies(&hierarchy, &bodies, &settings, &mut reader)?;
        tasks.aims = AimTask::read_all(root, &settings, &effects, &mut reader)?;
        let animator = Animator::read(root, &settings, &hierarchy, &mut reader)?;

        effects.check_masses(&animator, &reader.registry)?;

        let parts = Parts {
            settings,
            picture,
            hierarchy,
            goals,
            rigging,
            skins,
            tasks,
            bodies,
            effects,
            is_bare: document.is_bare,
            inputs: reader.inputs(document),
            warnings: [&reader.assets.warnings[..], &reader.warnings].concat(),
            assets: reader.assets,
        };
        let model = Self {
            scopes: Arc::new(Scopes::new(&parts, &animator, &reader.registry, &of_simulation)?),
            derived: Default::default(),
            registry: Arc::new(reader.registry),
            animator: Arc::new(animator),
            parts: Arc::new(parts),
            tables: document.digest(),
            is_plain_capture: document.is_plain_capture(),
        };
        let keyed_at = |time| Ok(model.pose_simulated(time, &Results::default())?.placed);
        model.effects().check_population(model.settings(), keyed_at)?;
        Ok(model)
    }
}
