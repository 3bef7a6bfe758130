//! What moves each number. Later wins: the file, a setting, a clip, a curve on a vector, a curve on a component.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use anim_curves::RotationCurve;
use anim_math::Rotation;

use super::Hierarchy;
use super::order::dependency_order;
use crate::diagnostic::Origin;
use crate::document::{Data, Item};
use crate::property::{Reader, Registry, Values};
use crate::tables::curve::{Animation, CurveTable, Driver, Motion};
use crate::tables::settings::Settings;
use crate::{Diagnostic, PropertyId, Result};

#[derive(Clone, Debug)]
pub(crate) struct Animator {
    /// In the order of their tables.
    pub(crate) animations: Vec<Arc<Animation>>,
    /// What has the last word on each number that moves.
    sources: BTreeMap<PropertyId, Source>,
    /// The numbers that drivers move, each after those that its formula reads.
    order: Vec<(PropertyId, usize)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Source {
    Clip,
    /// By its index.
    Animation(usize),
}

impl Animator {
    pub(super) fn read(root: &Item, settings: &Settings, hierarchy: &Hierarchy, reader: &mut Reader) -> Result<Self> {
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

    pub(crate) fn source(&self, id: PropertyId) -> Option<Source> {
        self.sources.get(&id).copied()
    }

    /// What drives one number, unless that is a quaternion or nothing.
    pub(crate) fn driver(&self, id: PropertyId) -> Option<&Driver> {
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
            let (property, path) = (&registry.properties[id.0], registry.properties[id.0].path());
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

    /// Moves `values` to `time`.
    pub(super) fn animate(&self, hierarchy: &Hierarchy, time: f64, values: &mut Values<'_>) -> Result<()> {
        for character in &hierarchy.characters {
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
        for animation in &self.animations {
            if let Motion::Rotation(curve, _) = &animation.motion {
                values.set_rotation(animation.first, rotation_at(curve, time));
            }
        }
        for &(id, index) in &self.order {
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
