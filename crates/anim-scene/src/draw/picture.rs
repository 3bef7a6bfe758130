//! The tables that decide what a scene's pictures show, apart from its shapes and particles.

use std::collections::BTreeMap;

use anim_raster::Light as RasterLight;

use crate::Result;
use crate::document::Item;
use crate::property::Reader;
use crate::scene::Hierarchy;
use crate::tables::camera::Cameras;
use crate::tables::light::Light;
use crate::tables::line::{LineKind, Lines};
use crate::tables::render::{Render, Sound};
use crate::tables::settings::Settings;

#[derive(Debug)]
pub(crate) struct Picture {
    pub(crate) cameras: Cameras,
    pub(crate) render: Render,
    pub(crate) lights: Vec<Light>,
    pub(crate) lines: Vec<Lines>,
    pub(crate) sound: Option<Sound>,
}

impl Picture {
    pub(crate) fn read(root: &Item, settings: &Settings, hierarchy: &Hierarchy, reader: &mut Reader) -> Result<Self> {
        let cameras = Cameras::read(root, settings.cuts.as_deref().unwrap_or_default(), reader)?;
        let (render, lights) = (reader.single(root, "render")?, reader.group::<Light>(root, "light")?);
        if let Some((name, _)) =
            lights.iter().filter(|(_, light)| light.edge().is_some()).nth(RasterLight::MOST_WITH_SHADOWS)
        {
            let message = format!("lights that cast shadows have a limit of {}", RasterLight::MOST_WITH_SHADOWS);
            return Err(name.origin.error(message).with_help("give some `shadows = false`"));
        }
        let lines: Vec<Lines> = reader.group(root, "line")?.into_iter().map(|(_, lines)| lines).collect();
        let figures: BTreeMap<String, ()> =
            hierarchy.characters.iter().map(|figure| (figure.name.text.clone(), ())).collect();
        for lines in &lines {
            if let LineKind::Bones(bones) = &lines.kind {
                bones.figure.iter().try_for_each(|figure| figure.find("figure", &figures))?;
            }
        }
        Ok(Self {
            cameras,
            render,
            lights: lights.into_iter().map(|(_, light)| light).collect(),
            lines,
            sound: Sound::of(root, reader)?,
        })
    }
}
