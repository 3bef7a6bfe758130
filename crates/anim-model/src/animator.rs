//! What moves each number. Later wins: the file, a setting, a clip, a curve on a vector, a curve on a component.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use anim_document::{Data, Item, Origin, split_path};
use anim_math::{DVec3, Transform};

use crate::hierarchy::{Character, Hierarchy};
use crate::order::dependency_order;
use crate::property::{Reader, Registry, Values};
use crate::tables::curve::{Animation, CurveTable, Driver, Input, Probe};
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
    /// The animations that are turns.
    rotations: Vec<usize>,
    /// A part of [`Animator::order`].
    order: Vec<(PropertyId, usize)>,
}

/// Finds what a probe does at a time.
pub(crate) type Prober<'a> = &'a dyn Fn(Probe, f64) -> Result<DVec3>;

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
            animations.push(Arc::new(
                table.build(name, kind, &reader.registry, settings, &|table| hierarchy.frame_of(table))?,
            ));
        }
        animations.iter().try_for_each(|animation| check_additive(animation, hierarchy))?;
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
        for animation in self.animations.iter().filter(|own| own.is_turn() && !own.is_additive) {
            let own = animation.clone();
            registry.follow(animation.first, times.clone(), move |time| own.rotation(time).unwrap_or_default());
        }
    }

    fn sort(&self, registry: &Registry) -> Result<Vec<(PropertyId, usize)>> {
        let driven: Vec<(PropertyId, usize)> = (self.sources.iter())
            .filter_map(|(&id, &source)| {
                let Source::Animation(index) = source else { return None };
                (!self.animations[index].is_turn()).then_some((id, index))
            })
            .collect();
        let needs = |&(id, _): &(PropertyId, usize)| match self.driver(id) {
            Some(Driver::Formula(_, inputs)) => {
                let numbers =
                    inputs.iter().filter_map(|input| if let Input::Number(id) = input { Some(id) } else { None });
                numbers.filter_map(|id| driven.binary_search_by_key(id, |entry| entry.0).ok()).collect()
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
                (Source::Animation(index), origin @ Origin::Setting(_)) if !self.animations[index].is_additive => {
                    warnings.push(origin.warning(format!("`{path}` is keyed, and the curve wins over this setting")));
                }
                _ => {}
            }
            if let (Source::Animation(index), Some(Driver::Keys(_, keys))) = (source, self.driver(id))
                && !self.animations[index].is_additive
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

    /// Each probe of a number's formula.
    pub(crate) fn probes_of(&self, id: PropertyId) -> impl Iterator<Item = Probe> {
        let inputs = if let Some(Driver::Formula(_, inputs)) = self.driver(id) { &inputs[..] } else { &[] };
        inputs.iter().filter_map(|input| if let Input::Probed(probe, _) = input { Some(*probe) } else { None })
    }

    /// The numbers that drivers move.
    pub(crate) fn driven_numbers(&self) -> impl Iterator<Item = PropertyId> {
        self.order.iter().map(|entry| entry.0)
    }

    /// Where the curve of a number is written.
    pub(crate) fn origin_of(&self, id: PropertyId) -> Origin {
        if let Some(Source::Animation(index)) = self.source(id) {
            self.animations[index].origin.clone()
        } else {
            Origin::Nowhere
        }
    }

    /// What a number's curve or formula gives, if it has one. `number` gives those that it reads.
    fn driven(
        &self,
        id: PropertyId,
        time: f64,
        number: &dyn Fn(PropertyId) -> Result<f64>,
        prober: Prober<'_>,
    ) -> Result<Option<f64>> {
        let Some(Source::Animation(index)) = self.source(id) else { return Ok(None) };
        let animation = &self.animations[index];
        Ok(match animation.driver(id) {
            None => None,
            Some(Driver::Keys(curve, _)) if animation.is_additive => Some(curve.value(time) + number(id)?),
            Some(Driver::Keys(curve, _)) => Some(curve.value(time)),
            Some(Driver::Ramp(ramp)) => Some(ramp.value(time) + if animation.is_additive { number(id)? } else { 0.0 }),
            Some(Driver::Formula(expression, inputs)) => {
                let mut failure = None;
                let value = expression.value_through_time(time, |variable, time| {
                    let value = match inputs[variable] {
                        _ if failure.is_some() || !time.is_finite() => Ok(f64::NAN),
                        Input::Number(id) => number(id),
                        Input::Probed(probe, axis) => prober(probe, time).map(|found| found[axis]),
                    };
                    value.map_err(|error| failure = Some(error)).unwrap_or(f64::NAN)
                });
                Some(failure.map_or(Ok(value), Err)?)
            }
        })
    }

    /// A figure's local pose, in its file's units. Its layers' weights are needed before clips, and so before the other
    /// numbers; any that their formulas read are taken from their own curves.
    pub(crate) fn performed(
        &self,
        character: &Character,
        time: f64,
        values: &Values<'_>,
        prober: Prober<'_>,
    ) -> Result<Vec<Transform>> {
        let stored = |id| Ok(values.number(id));
        let own = |input| Ok(self.driven(input, time, &stored, prober)?.unwrap_or(values.number(input)));
        let weight = |id| {
            let read = |input| if input == id { stored(id) } else { own(input) };
            Ok((self.driven(id, time, &read, prober)?.unwrap_or(values.number(id)) as f32).clamp(0.0, 1.0))
        };
        let weights = character.performance.weights().map(weight).collect::<Result<Vec<f32>>>()?;
        Ok(character.performance.pose(character.skeleton(), time, &weights))
    }

    /// The work for some `characters`, and for the numbers that are needed, which include all that their formulas read.
    pub(crate) fn select(&self, characters: Vec<usize>, is_needed: impl Fn(PropertyId) -> bool) -> Selection {
        let is_needed_rotation = |animation: &Animation| animation.is_turn() && animation.ids().any(&is_needed);
        Selection {
            characters,
            rotations: (0..self.animations.len())
                .filter(|&index| is_needed_rotation(&self.animations[index]))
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
        prober: Prober<'_>,
    ) -> Result<()> {
        for character in selection.characters.iter().map(|&index| &hierarchy.characters[index]) {
            let time = character.acting_time(time);
            let pose = self.performed(character, time, values, prober)?;
            let set = |values: &mut Values<'_>, id: PropertyId, value: f32| {
                _ = values.is_movable(id).then(|| values.set(id, value.into()))
            };
            for ((local, &[slides, turns, stretches]), node) in
                pose.iter().zip(&character.moves).zip(hierarchy.nodes_of(character))
            {
                (0..3)
                    .filter(|_| slides)
                    .for_each(|axis| set(values, node.place.position.id(axis), local.translation[axis]));
                turns.then(|| values.set_rotation(node.place.rotation.id(0), local.rotation));
                (0..3).filter(|_| stretches).for_each(|axis| set(values, node.scale.id(axis), local.scale[axis]));
            }
            character.performed_weights(time).for_each(|(id, weight)| set(values, id, weight));
        }
        for animation in selection.rotations.iter().map(|&index| &self.animations[index]) {
            let own = animation.rotation(time).unwrap_or_default();
            let under = animation.is_additive.then(|| values.rotation_from(animation.first));
            values.set_rotation(animation.first, under.map_or(own, |under| (under * own).normalized()));
        }
        for &(id, index) in &selection.order {
            let animation = &self.animations[index];
            let Some(value) = self.driven(id, time, &|input| Ok(values.number(input)), prober)? else { continue };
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

fn check_additive(animation: &Animation, hierarchy: &Hierarchy) -> Result<()> {
    let frame = split_path(&animation.path).get(..2).and_then(|table| hierarchy.frame_of(table));
    if animation.is_additive && animation.has_keys() && frame.and_then(|frame| hierarchy.character_of(frame)).is_none()
    {
        return Err(animation
            .origin
            .error(format!("`additive` is for a figure's joints, and `{}` is not of one", animation.path)));
    }
    Ok(())
}

fn sources(animations: &[Arc<Animation>], hierarchy: &Hierarchy) -> Result<BTreeMap<PropertyId, Source>> {
    let mut sources = BTreeMap::new();
    for character in &hierarchy.characters {
        sources.extend(character.performed_weights(0.0).map(|(id, _)| (id, Source::Clip)));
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
