//! A checked scene, with every name resolved.

mod animator;
mod compile;
mod derived;
mod figure;
mod goals;
mod hierarchy;
mod order;
mod performance;
mod state;
mod summary;

use std::sync::Arc;

use anim_raster::Size;

pub(crate) use animator::{Animator, Source};
pub(crate) use figure::Character;
pub(crate) use goals::freedom;
pub(crate) use hierarchy::{Hierarchy, Role};
pub(crate) use state::Depth;
pub use state::State;
pub use summary::{CurveSummary, FigureSummary, Summary, SystemSummary};

use crate::diagnostic::Origin;
use crate::draw::{Picture, Staging};
use crate::files::Assets;
use crate::property::Registry;
use crate::rigid::Bodies;
use crate::simulate::Effects;
use crate::tables::settings::Settings;
use crate::{Cause, Diagnostic, ParticleSystemId, Property, PropertyId, Result};

/// A scene that is ready to be evaluated at any time. What it shows depends on that time alone.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) registry: Registry,
    pub(crate) animator: Arc<Animator>,
    /// All that a change to one number or one curve leaves alone.
    pub(crate) parts: Arc<Parts>,
    derived: Arc<derived::Derived>,
}

#[derive(Debug)]
pub(crate) struct Parts {
    pub(crate) settings: Settings,
    pub(crate) picture: Picture,
    pub(crate) hierarchy: Hierarchy,
    pub(crate) goals: goals::Goals,
    pub(crate) tasks: crate::solve::Tasks,
    pub(crate) bodies: Bodies,
    pub(crate) effects: Effects,
    /// For a bare capture or mesh, once a picture has been asked for.
    pub(crate) staging: Option<std::sync::OnceLock<Staging>>,
    /// The files that it has read, so that an edit need not read them again.
    pub(crate) assets: Assets,
    warnings: Vec<Diagnostic>,
}

impl Scene {
    /// What is odd about the scene, but does not stop it.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.parts.warnings
    }

    /// Its length in seconds.
    pub fn duration(&self) -> f64 {
        self.parts.settings.duration
    }

    /// Frames a second.
    pub fn fps(&self) -> f64 {
        self.parts.settings.fps
    }

    /// How many frames it has: the duration times the rate, rounded, and at least one.
    pub fn frames(&self) -> u32 {
        ((self.duration() * self.fps()).round() as u32).max(1)
    }

    /// The time that a frame shows.
    pub fn time_of(&self, frame: u32) -> f64 {
        f64::from(frame) / self.fps()
    }

    /// Its up axis: Y, unless it stands for a bare capture that was made another way up.
    pub fn up(&self) -> anim_math::Vec3 {
        let character = self.parts.hierarchy.characters.first().filter(|_| self.parts.staging.is_some());
        character
            .filter(|character| character.table.up.is_none())
            .map_or(anim_math::Vec3::Y, |character| character.up())
    }

    /// The size of its pictures.
    pub fn size(&self) -> Size {
        let [width, height] = self.parts.picture.render.size;
        Size::clamped(width, height)
    }

    /// Checks that `time` is in the scene. One that is past an end only by rounding becomes that end.
    #[doc(hidden)]
    pub fn checked_time(&self, time: f64) -> Result<f64> {
        if (-1e-6..=self.duration() * (1.0 + 1e-6) + 1e-6).contains(&time) {
            return Ok(time.clamp(0.0, self.duration()));
        }
        Err(Diagnostic::new(
            Cause::Input,
            format!("time {time} is outside the scene, which runs from 0 to {} s", self.duration()),
        ))
    }

    /// Checks that there is at least one of `frames`, and that all are the scene's.
    #[doc(hidden)]
    pub fn check_frames(&self, frames: &std::ops::Range<u32>) -> Result<()> {
        check_frames(frames, self.frames(), "scene")
    }

    /// Every number of the scene, whether the file states it or leaves it at its default.
    pub fn properties(&self) -> impl Iterator<Item = (PropertyId, &Property)> {
        (0..).map(PropertyId).zip(&self.registry.properties)
    }

    /// The one number at `path`.
    pub fn property(&self, path: &str) -> Result<PropertyId> {
        self.registry.number(path, &Origin::Nowhere)
    }

    /// The number at `path`, or each component of the vector there.
    pub fn components(&self, path: &str) -> Result<Vec<PropertyId>> {
        Ok(self.registry.target(path, &Origin::Nowhere)?.ids().collect())
    }

    /// Whether a curve or a clip moves a number, so that its own value is not used.
    pub fn is_animated(&self, id: PropertyId) -> bool {
        self.animator.source(id).is_some()
    }

    /// Changes a keyable number's own value, clamped to its range, without reading the document again. This is what a
    /// slider calls. Anything else is left as it is.
    pub fn set(&mut self, id: PropertyId, value: f64) {
        if let Some(property) =
            self.registry.properties.get_mut(id.0).filter(|property| property.is_keyable && !value.is_nan())
        {
            property.value = value.clamp(*property.range.start(), *property.range.end());
            self.forget_derived();
        }
    }

    /// Whether it has anything to simulate.
    pub fn is_simulated(&self) -> bool {
        !self.parts.effects.systems.is_empty() || self.parts.bodies.are_simulated()
    }

    /// The particle system called `name`; without a name, the only one.
    pub fn system(&self, name: Option<&str>) -> Result<ParticleSystemId> {
        let systems = &self.parts.effects.systems;
        let names = systems.iter().map(|system| system.name.text.as_str());
        let refusal = match name {
            _ if systems.is_empty() => "the scene has no particles".to_owned(),
            None if systems.len() == 1 => return Ok(ParticleSystemId(0)),
            None => "the scene has several particle systems, so one must be named".to_owned(),
            Some(name) => match names.clone().position(|known| known == name) {
                Some(index) => return Ok(ParticleSystemId(index)),
                None => format!("there is no particle system named `{name}`"),
            },
        };
        Err(Diagnostic::new(Cause::Input, refusal).suggesting(name.unwrap_or_default(), names))
    }
}

/// Panics if the id is of another scene with more numbers.
impl std::ops::Index<PropertyId> for Scene {
    type Output = Property;

    fn index(&self, id: PropertyId) -> &Property {
        &self.registry.properties[id.0]
    }
}

/// Checks that there is at least one of `frames`, and that all are among the `count` of a scene or a film.
pub(crate) fn check_frames(frames: &std::ops::Range<u32>, count: u32, whose: &str) -> Result<()> {
    if frames.is_empty() || frames.end > count {
        let asked =
            if frames.len() == 1 { format!("frame {} is", frames.start) } else { format!("frames {frames:?} are") };
        let message = format!("{asked} not a part of the {whose}'s, which are 0..{}", count);
        return Err(Diagnostic::new(Cause::Input, message)
            .with_help("`A..B` runs from frame A up to, but not including, frame B"));
    }
    Ok(())
}
