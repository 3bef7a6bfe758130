//! A checked scene, with every name resolved.

mod compile;
mod derived;
mod lights;
mod posing;
mod scope;
mod shapes;
mod state;

use std::sync::Arc;

use anim_document::{Inputs, Origin, combined};
use anim_raster::Size;
use anim_skeleton::JointId;

use derived::Derived;
use posing::Posing;
use scope::{Scope, Scopes};
pub use state::State;

use crate::animator::{Animator, Source};
use crate::assets::Assets;
use crate::bodies::Bodies;
use crate::effects::Effects;
use crate::goals::Goals;
use crate::hierarchy::Hierarchy;
use crate::property::Registry;
use crate::rigging::{Hold, Rigging, Skins};
use crate::tables::curve::{Animation, CurveOf, Motion};
use crate::tables::settings::Settings;
use crate::tasks::Tasks;
use crate::{Cause, Diagnostic, ParticleSystemId, Picture, Placed, Property, PropertyId, Result, Results};

/// A scene's tables, checked and ready to be posed at any time.
#[derive(Clone, Debug)]
pub struct Model {
    registry: Arc<Registry>,
    animator: Arc<Animator>,
    /// All that a change to one number or one curve leaves alone.
    parts: Arc<Parts>,
    scopes: Arc<Scopes>,
    derived: Derived,
    /// A digest of its tables, which follows every change to a number or a curve.
    tables: u64,
    /// Whether its document is one, and no number has been set since.
    is_plain_capture: bool,
}

#[derive(Debug)]
struct Parts {
    settings: Settings,
    picture: Picture,
    hierarchy: Hierarchy,
    goals: Goals,
    rigging: Rigging,
    skins: Skins,
    tasks: Tasks,
    bodies: Bodies,
    effects: Effects,
    assets: Assets,
    is_bare: bool,
    inputs: Inputs,
    warnings: Vec<Diagnostic>,
}

impl Model {
    /// The scene at `time`, which may be outside its duration, with `results` laid over its keys. It fails where an
    /// expression has no finite value.
    pub fn pose(&self, time: f64, results: &Results) -> Result<State<'_>> {
        State::new(self, &self.scopes.whole, time, results)
    }

    /// The scene as its clips, curves and goals alone would have it.
    pub fn keyed_at(&self, time: f64) -> Result<State<'_>> {
        self.pose(time, &Results::default())
    }

    /// Poses as [`Model::pose`], but only as far as simulated things hang on it.
    pub(crate) fn pose_simulated(&self, time: f64, results: &Results) -> Result<State<'_>> {
        State::new(self, &self.scopes.simulated, time, results)
    }

    /// A digest of the tables, if goals, constraints or probing formulas that move anything simulated may go by where a
    /// rigid body has got to, which no step's inputs say.
    pub fn digest_of_rigging(&self) -> Option<u64> {
        let scope = &self.scopes.simulated;
        let goes_by_body = |&step: &usize| self.parts.rigging.goes_by_body(step, &self.parts.bodies);
        let is_held_by_results = !scope.steps.is_empty() && self.scopes.holds_results;
        (scope.steps.iter().any(goes_by_body) || is_held_by_results || !scope.probes.is_empty()).then_some(self.tables)
    }

    /// Every number and frame by clips and curves alone, before constraints and goals.
    pub fn animated_at(&self, time: f64) -> Result<Placed<'_>> {
        let whole = &self.scopes.whole;
        let results = Results::default();
        let known = self.known(time, &results)?;
        let posing = Posing::new(self, &results, &known);
        let mut values = crate::property::Values::movable(&self.registry, &whole.slots, time);
        self.animator
            .animate(&whole.animated, self.hierarchy(), time, &mut values, &|probe, time| posing.probe(probe, time))?;
        let pose = self.hierarchy().pose(&whole.subtree, &values);
        Ok(Placed::new(time, values, pose))
    }

    /// The same scene, with each key held until the next.
    pub fn stepped(&self) -> Self {
        let mut model = Self { derived: Derived::default(), tables: combined([self.tables, 1]), ..self.clone() };
        Arc::make_mut(&mut model.animator).animations.iter_mut().for_each(|own| *own = Arc::new(own.stepped()));
        model
    }

    /// The parent, aim and path constraints on a frame.
    pub fn constraints_on(&self, frame: JointId) -> impl Iterator<Item = Hold<'_>> {
        self.parts.rigging.constraints.iter().filter_map(move |constraint| constraint.hold_on(frame))
    }

    /// Its numbers, by their paths.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// What moves those.
    pub fn animator(&self) -> &Animator {
        &self.animator
    }

    /// The keys at the top of its file.
    pub fn settings(&self) -> &Settings {
        &self.parts.settings
    }

    /// Its cameras, lights, lines and sound.
    pub fn picture(&self) -> &Picture {
        &self.parts.picture
    }

    /// Its nodes and figures.
    pub fn hierarchy(&self) -> &Hierarchy {
        &self.parts.hierarchy
    }

    /// Its inverse kinematics.
    pub fn goals(&self) -> &Goals {
        &self.parts.goals
    }

    /// Its spacetime constraints.
    pub fn tasks(&self) -> &Tasks {
        &self.parts.tasks
    }

    /// Its rigid bodies.
    pub fn bodies(&self) -> &Bodies {
        &self.parts.bodies
    }

    /// Its particles and other matter, and what acts on them.
    pub fn effects(&self) -> &Effects {
        &self.parts.effects
    }

    /// The files that it has read, so that an edit need not read them again.
    pub fn assets(&self) -> &Assets {
        &self.parts.assets
    }

    /// Whether it stands for a bare capture or mesh.
    pub fn is_bare(&self) -> bool {
        self.parts.is_bare
    }

    /// What is odd about the scene, but does not stop it.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.parts.warnings
    }

    /// Its own file, and every file that it has read.
    pub fn inputs(&self) -> impl Iterator<Item = &std::path::Path> {
        self.parts.inputs.paths()
    }

    /// A digest of all that it is made from, but for its sound. It reads its files again.
    pub fn digest(&self) -> u64 {
        let sound = self.picture().sound.as_ref().map(|sound| sound.file.path.as_path());
        combined([self.tables, self.parts.inputs.digest(sound)])
    }

    /// Its one figure, if it is a [plain capture](anim_document::Document::is_plain_capture).
    pub fn plain_capture(&self) -> Option<&crate::hierarchy::Character> {
        self.hierarchy().characters.first().filter(|_| self.is_plain_capture).map(|own| &**own)
    }

    /// Its length in seconds.
    pub fn duration(&self) -> f64 {
        self.settings().duration
    }

    /// Frames a second.
    pub fn fps(&self) -> f64 {
        self.settings().fps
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
        let character = self.hierarchy().characters.first().filter(|_| self.is_bare());
        character
            .filter(|character| character.table.up.is_none())
            .map_or(anim_math::Vec3::Y, |character| character.up())
    }

    /// The size of its pictures.
    pub fn size(&self) -> Size {
        let [width, height] = self.picture().render.size;
        Size::clamped(width, height)
    }

    /// Checks that `time` is in the scene. One that is past an end only by rounding becomes that end.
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

    /// The curve that has the last word on a number, if one does.
    pub fn curve_of(&self, id: PropertyId) -> Option<CurveOf> {
        let Source::Animation(index) = self.animator.source(id)? else { return None };
        Some(CurveOf { animation: self.animator.animations[index].clone(), id })
    }

    /// Changes a keyable number's own value, clamped to its range, without reading the document again. This is what a
    /// slider calls. Anything else is left as it is.
    pub fn set(&mut self, id: PropertyId, value: f64) {
        if let Some(property) = Arc::make_mut(&mut self.registry)
            .properties
            .get_mut(id.0)
            .filter(|property| property.is_keyable && !value.is_nan())
        {
            property.value = value.clamp(*property.range.start(), *property.range.end());
            self.tables = combined([self.tables, id.0 as u64, value.to_bits()]);
            self.is_plain_capture = false;
            self.forget(id, true);
        }
    }

    /// Puts `new` in place of the animation at `index`, and says whether it could. It can if both are of keys, since
    /// formulas and quaternions decide the order in which numbers are found. `digest` stands for the change.
    pub fn replace_keys(&mut self, index: usize, new: Animation, digest: u64) -> bool {
        let is_keyed = |own: &Animation| own.has_keys() && matches!(own.motion, Motion::Numbers(_));
        let fits = self
            .animator
            .animations
            .get(index)
            .is_some_and(|old| old.path == new.path && old.is_additive == new.is_additive && is_keyed(old));
        if !(fits && is_keyed(&new)) {
            return false;
        }
        self.forget(new.first, false);
        Arc::make_mut(&mut self.animator).animations[index] = Arc::new(new);
        self.tables = combined([self.tables, digest]);
        true
    }

    /// Whether it has anything to simulate.
    pub fn is_simulated(&self) -> bool {
        !self.effects().systems.is_empty() || self.bodies().are_simulated()
    }

    /// The particle system called `name`; without a name, the only one.
    pub fn system(&self, name: Option<&str>) -> Result<ParticleSystemId> {
        let systems = &self.effects().systems;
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
impl std::ops::Index<PropertyId> for Model {
    type Output = Property;

    fn index(&self, id: PropertyId) -> &Property {
        &self.registry.properties[id.0]
    }
}

/// Checks that there is at least one of `frames`, and that all are among the `count` of a scene or a film.
pub fn check_frames(frames: &std::ops::Range<u32>, count: u32, whose: &str) -> Result<()> {
    if frames.is_empty() || frames.end > count {
        let asked =
            if frames.len() == 1 { format!("frame {} is", frames.start) } else { format!("frames {frames:?} are") };
        let message = format!("{asked} not a part of the {whose}'s, which are 0..{}", count);
        return Err(Diagnostic::new(Cause::Input, message)
            .with_help("`A..B` runs from frame A up to, but not including, frame B"));
    }
    Ok(())
}
