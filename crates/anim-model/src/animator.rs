//! What moves each number. Later wins: the file, a setting, a clip, a curve on a vector, a curve on a component.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use anim_curves::RotationCurve;
use anim_document::{Data, Item, Origin};
use anim_math::Rotation;

use crate::hierarchy::Hierarchy;
use crate::order::dependency_order;
use crate::property::{Reader, Registry, Values};
use crate::tables::curve::{Animation, CurveTable, Driver, Motion};
use crate::tables::settings::Settings;
use crate::{Diagnostic, PropertyId, Result};

/// The curves of a scene, and the order in which its numbers are found.
#[derive(Clone, Debug)]
pub struct Animator {
    /// The animations, in the order of their tables.
    pub animations: Vec<Arc<Animation>>,
    /// What has the last word on each number that moves.
    sources: BTreeMap<PropertyId, Source>,
    /// The numbers that drivers move, each after those that its formula reads.
    order: Vec<(PropertyId, usize)>,
}

/// The part of an animator's work that some numbers need.
#[derive(Debug)]
pub(crate) struct Selection {
    characters: Vec<usize>,
    /// The animations of quaternions.
    rotations: Vec<usize>,
    /// A part of [`Animator::order`].
    order: Vec<(PropertyId, usize)>,
}

/// What moves a number.
#[derive(Clone, Copy, Debug)]
pub enum Source {
    /// A figure's motion.
    Clip,
    /// An animation, by its index.
    Animation(usize),
}

impl Animator {
    pub(crate) fn read(root: &Item, settings: &Settings, hierarchy: &Hierarchy, reader: &mut Reader) -> Result<Self> {
        for entry in Reader::members(root, "curve")?.iter().filter(|entry| entry.item.get("kind").is_none()) {
            if entry.item.entries.iter().any(|part| matches!(part.item.data, Data::Table)) {
                return Err(entry
                    .origin
                    .error("a curve's path goes in quotes, as in `[curve.\"node.arm.position.x\"]`"));
            }
        }
        let mut animations = Vec::new();
        for ((name, table), entry) in
            reader.group::<CurveTable>(root, "curve")?.iter().zip(Reader::members(root, "curve")?)
        {
            let kind = entry.item.get("kind").map_or(Ok(""), |kind| kind.text("kind"))?;
            animations.push(Arc::new(table.build(name, kind, &reader.registry, settings)?));
        }
        let mut animator = Self { sources: sources(&animations, hierarchy)?, animations, order: Vec::new() };
        animator.order = animator.sort(&reader.registry)?;
        animator.follow_quaternions(hierarchy, -settings.preroll..=settings.duration, &mut reader.registry);
        reader.warnings.extend(animator.warnings(&reader.registry));
        Ok(animator)
    }

    /// What has the last word on a number, if anything moves it.
    pub fn source(&self, id: PropertyId) -> Option<Source> {
        self.sources.get(&id).copied()
    }

    /// What drives one number, unless that is a quaternion or nothing.
    pub fn driver(&self, id: PropertyId) -> Option<&Driver> {
        let Source::Animation(index) = self.source(id)? else { return None };
        self.animations[index].driver(id)
    }

    fn follow_quaternions(&self, hierarchy: &Hierarchy, times: RangeInclusive<f64>, registry: &mut Registry) {
        for character in &hierarchy.characters {
            for (joint, node) in character.skeleton().ids().zip(hierarchy.nodes_of(character)) {
                let character = character.clone();
                let motion = move |time| {
                    let performance = &character.performance;
                    performance
                        .clip
                        .rotation(joint, performance.clip.locate(performance.clip_time(time)))
                        .unwrap_or_default()
                };
                registry.follow(node.place.rotation.id(0), times.clone(), motion);
            }
        }
        for animation in &self.animations {
            if let Motion::Rotation(curve, _) = &animation.motion {
                let curve = curve.clone();
                registry.follow(animation.first, times.clone(), move |time| rotation_at(&curve, time));
            }
        }
    }

    fn sort(&self, registry: &Registry) -> Result<Vec<(PropertyId, usize)>> {
        let driven: Vec<(PropertyId, usize)> = (self.sources.iter())
            .filter_map(|(&id, &source)| {
                if let Source::Animation(index) = source { self.driver(id).and(Some((id, index))) } else { None }
            })
            .collect();
        let needs = |&(id, _): &(PropertyId, usize)| match self.driver(id) {
            Some(Driver::Formula(_, inputs)) => {
                inputs.iter().filter_map(|input| driven.binary_search_by_key(input, |entry| entry.0).ok()).collect()
            }
            _ => Vec::new(),
        };
        let needs: Vec<Vec<usize>> = driven.iter().map(needs).collect();
        let order = dependency_order(driven.len(), |index| &needs[index]).map_err(|cycle| {
            let paths: Vec<&str> =
                cycle.iter().chain(&cycle[..1]).map(|&index| registry.properties[driven[index].0.0].path()).collect();
            self.animations[driven[cycle[0]].1]
                .origin
                .error(format!("these expressions read each other in a cycle: `{}`", paths.join("` → `")))
        })?;
        Ok(order.into_iter().map(|index| driven[index]).collect())
    }

    fn warnings(&self, registry: &Registry) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for (&id, &source) in &self.sources {
            let property = &registry.properties[id.0];
            let path = registry.properties[id.0].path();
            match (source, &property.origin) {
                (Source::Clip, origin) if origin.is_given() => {
                    warnings.push(origin.warning(format!("the figure's motion wins over this value of `{path}`")))
                }
                (Source::Animation(index), origin @ Origin::Setting(_))
                    if !self.animations[index].starts_from_own_value =>
                {
                    warnings.push(origin.warning(format!("`{path}` is keyed, and the curve wins over this setting")));
                }
                _ => {}
            }
            if let (Source::Animation(index), Some(Driver::Keys(_, keys))) = (source, self.driver(id))
                && let Some(key) = keys
                    .iter()
                    .find(|key| !(property.range.start() - 1e-9..=*property.range.end()).contains(&key.value))
            {
                let message =
                    format!("the key at {} s is outside the range of `{path}`, and is clamped to it", key.time);
                warnings.push(self.animations[index].origin.warning(message));
            }
        }
        warnings
    }

    /// What a number's curve or formula gives, if it has one.
    fn driven(&self, id: PropertyId, time: f64, values: &Values<'_>, input: impl Fn(PropertyId) -> f64) -> Option<f64> {
        let Source::Animation(index) = self.source(id)? else { return None };
        let animation = &self.animations[index];
        Some(match animation.driver(id)? {
            Driver::Keys(curve, _) => curve.value(time),
            Driver::Ramp(ramp) => {
                ramp.value(time) + if animation.starts_from_own_value { values.number(id) } else { 0.0 }
            }
            Driver::Formula(expression, inputs) => expression.value(time, |number| input(inputs[number])),
        })
    }

    /// A layer's weight, which is needed before clips and so before the other numbers. Any that its formula reads are
    /// taken from their own curves.
    fn weight(&self, id: PropertyId, time: f64, values: &Values<'_>) -> f32 {
        let own = |id| self.driven(id, time, values, |input| values.number(input)).unwrap_or(values.number(id));
        (self.driven(id, time, values, own).unwrap_or(values.number(id)) as f32).clamp(0.0, 1.0)
    }

    /// The work for the numbers that are needed, which include all that their formulas read.
    pub(crate) fn select(&self, hierarchy: &Hierarchy, is_needed: impl Fn(PropertyId) -> bool) -> Selection {
        let is_rotation = |animation: &Animation| matches!(animation.motion, Motion::Rotation(..));
        Selection {
            characters: (0..hierarchy.characters.len())
                .filter(|&index| is_needed(hierarchy.characters[index].table.scale.id(0)))
                .collect(),
            rotations: (0..self.animations.len())
                .filter(|&index| is_rotation(&self.animations[index]) && is_needed(self.animations[index].first))
                .collect(),
            order: self.order.iter().copied().filter(|&(id, _)| is_needed(id)).collect(),
        }
    }

    /// Moves the `values` of a selection to `time`.
    pub(crate) fn animate(
        &self,
        selection: &Selection,
        hierarchy: &Hierarchy,
        time: f64,
        values: &mut Values<'_>,
    ) -> Result<()> {
        for character in selection.characters.iter().map(|&index| &hierarchy.characters[index]) {
            // The joints of a ragdoll that are too small to be bodies stay as they were when it was let go.
            let time = character.table.ragdoll.as_ref().map_or(time, |ragdoll| time.min(ragdoll.release));
            let pose = character
                .performance
                .pose(character.skeleton(), time, |layer| self.weight(layer.weight.id(0), time, values));
            for ((local, &[slides, turns, stretches]), node) in
                pose.iter().zip(&character.moves).zip(hierarchy.nodes_of(character))
            {
                slides.then(|| values.set_vector(node.place.position, local.translation));
                turns.then(|| values.set_rotation(node.place.rotation.id(0), local.rotation));
                stretches.then(|| values.set_vector(node.scale, local.scale));
            }
        }
        for animation in selection.rotations.iter().map(|&index| &self.animations[index]) {
            if let Motion::Rotation(curve, _) = &animation.motion {
                values.set_rotation(animation.first, rotation_at(curve, time));
            }
        }
        for &(id, index) in &selection.order {
            let animation = &self.animations[index];
            let Some(value) = self.driven(id, time, values, |input| values.number(input)) else { continue };
            if !value.is_finite() {
                let error =
                    animation.origin.error(format!("the curve of `{}` gives {value} at {time} s", animation.path));
                return Err(
                    error.with_help("look for a division by zero, or the root or logarithm of a negative number")
                );
            }
            values.set(id, value);
        }
        Ok(())
    }
}

fn rotation_at(curve: &RotationCurve, time: f64) -> Rotation {
    Rotation::from_xyzw_or_identity(curve.value(time).map(|part| part as f32))
}

fn sources(animations: &[Arc<Animation>], hierarchy: &Hierarchy) -> Result<BTreeMap<PropertyId, Source>> {
    let mut sources = BTreeMap::new();
    for character in &hierarchy.characters {
        for (moves, node) in character.moves.iter().zip(hierarchy.nodes_of(character)) {
            let firsts = [node.place.position.id(0), node.place.rotation.id(0), node.scale.id(0)];
            let moved = [0, 1, 2].map(|part| moves[part].then_some(firsts[part]));
            sources.extend(
                moved
                    .into_iter()
                    .flatten()
                    .flat_map(|first| (0..3).map(move |axis| (PropertyId(first.0 + axis), Source::Clip))),
            );
        }
    }
    let mut vectors_first: Vec<usize> = (0..animations.len()).collect();
    vectors_first.sort_by_key(|&index| animations[index].len() == 1);
    for index in vectors_first {
        let animation = &animations[index];
        for id in (animation.first.0..).take(animation.len()).map(PropertyId) {
            if let Some(Source::Animation(other)) = sources.insert(id, Source::Animation(index))
                && animations[other].len() == animation.len()
            {
                return Err(animation.origin.error(format!("`{}` already has a curve", animation.path)));
            }
        }
    }
    Ok(sources)
}
