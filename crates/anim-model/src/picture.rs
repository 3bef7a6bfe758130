//! The tables that decide what a scene's pictures show, apart from its shapes and particles.

use std::collections::BTreeMap;

use anim_document::{Item, Name};
use anim_raster::Light as RasterLight;

use crate::Result;
use crate::hierarchy::Hierarchy;
use crate::property::Reader;
use crate::tables::camera::Cameras;
use crate::tables::light::Light;
use crate::tables::line::{LineKind, Lines};
use crate::tables::render::{Render, Sound};
use crate::tables::settings::Settings;

/// What a scene's pictures show, apart from its shapes and particles.
#[derive(Debug)]
pub struct Picture {
    /// The cameras and the cuts.
    pub cameras: Cameras,
    /// The `[render]` table.
    pub render: Render,
    /// Each `[light]`.
    pub lights: Vec<(Name, Light)>,
    /// Each `[line]`.
    pub lines: Vec<(Name, Lines)>,
    /// The `[sound]` table.
    pub sound: Option<Sound>,
}

impl Picture {
    pub(crate) fn read(root: &Item, settings: &Settings, hierarchy: &Hierarchy, reader: &mut Reader) -> Result<Self> {
        let cameras = Cameras::read(root, settings.cuts.as_deref().unwrap_or_default(), reader)?;
        let render = reader.single(root, "render")?;
        let lights = reader.group::<Light>(root, "light")?;
        if let Some((name, _)) =
            lights.iter().filter(|(_, light)| light.edge().is_some()).nth(RasterLight::MOST_WITH_SHADOWS)
        {
            let message = format!("lights that cast shadows have a limit of {}", RasterLight::MOST_WITH_SHADOWS);
            return Err(name.origin.error(message).with_help("give some `shadows = false`"));
        }
        if let Some((name, _)) = lights.iter().filter(|(_, light)| light.environment().is_some()).nth(1) {
            return Err(name.origin.error("lights of the kind `environment` have a limit of 1"));
        }
        let lines = reader.group::<Lines>(root, "line")?;
        let figures: BTreeMap<String, ()> =
            hierarchy.characters.iter().map(|figure| (figure.name.text.clone(), ())).collect();
        for (_, lines) in &lines {
            if let LineKind::Bones(bones) = &lines.kind {
                bones.figure.iter().try_for_each(|figure| figure.find("figure", &figures))?;
            }
        }
        Ok(Self { cameras, render, lights, lines, sound: Sound::of(root, reader)? })
    }
}
