//! What a figure does: its clip, trimmed, retargeted, looped and warped, and the layers over that.

use anim_document::Name;
use anim_math::{DVec3, Rotation, Transform, Vec3};
use anim_skeleton::{Clip, JointId, Mask, Pin, Skeleton, WarpError};

use super::take::{Performer, Retargeting, joint};
use crate::assets::FigureFile;
use crate::property::Reader;
use crate::tables::figure::{Figure, Layer, Warp};
use crate::{PropertyId, Result};

/// A figure's motion.
#[derive(Debug)]
pub struct Performance {
    /// The motion under its layers.
    pub clip: Clip,
    /// How that was moved from another skeleton, if it was.
    pub retargeting: Option<Retargeting>,
    repeats: bool,
    layers: Vec<(Layer, Clip, Mask)>,
}

/// The tables that edit one figure's motion.
#[derive(Default)]
pub(super) struct Edits {
    pub(super) layers: Vec<(Name, Layer)>,
    pub(super) warps: Vec<(Name, Warp)>,
}

impl Performance {
    pub(super) fn new(name: &Name, table: &Figure, edits: Edits, duration: f64, reader: &mut Reader) -> Result<Self> {
        let file = reader.assets.figure(&table.file, table.own_skeleton())?;
        let performer = Performer { file: &file, table, origin: &name.origin };
        let skeleton = &file.model.skeleton;
        let (mut clip, retargeting) = performer.take(table.motion.as_ref(), &table.take, reader)?;
        let up = performer.up(&clip);
        // There is no jumping back to the start of a path.
        let cycles = table.cycle || (table.repeat && table.path.is_some());
        let mut repeats = table.repeat && !cycles;
        if cycles {
            performer.check_length(duration, &clip)?;
            clip = clip.looped(skeleton, duration, up);
        }
        if table.path.is_some() || table.ground.is_some() {
            performer.check_length(duration, &clip)?;
        }
        // Warps within a clip that repeats come each time round, and later ones come once.
        let timed = edits
            .warps
            .iter()
            .filter_map(|(_, warp)| Some((warp.time, warp.from.filter(|&from| from <= clip.duration())?)));
        let end = timed.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |(time, from)| time - from) + clip.duration();
        let (early, late): (Vec<_>, Vec<_>) =
            edits.warps.into_iter().partition(|(_, warp)| !repeats || warp.time <= end + 1e-6);
        if !early.is_empty() {
            clip = performer.warp(&clip, &early, &[])?;
        }
        if !late.is_empty() {
            let last = late.iter().map(|(_, warp)| warp.time.max(warp.from.unwrap_or(0.0))).fold(duration, f64::max);
            performer.check_length(last, &clip)?;
            clip = performer.warp(&clip.repeated(skeleton, last), &late, &early)?;
            repeats = false;
        }
        let mut performance = Self { clip, retargeting, repeats, layers: Vec::new() };
        for (name, layer) in edits.layers {
            let performer = Performer { origin: &name.origin, ..performer };
            let mut own = performer.take(layer.file.as_ref(), &layer.take, reader)?.0;
            performer.check_length(own.duration(), &own)?;
            if layer.cycle {
                performer.check_length(duration - layer.start, &own)?;
                own = own.looped(skeleton, duration - layer.start, up);
            }
            if layer.align {
                own = own.aligned_to(skeleton, &performance.clip, up);
            } else if layer.follow && !layer.additive {
                let (leader, time) = performance.leader_at(layer.start);
                own = own.placed_after(skeleton, leader, time, up);
            }
            let tops = layer.mask.iter().flatten().map(|name| joint(&file, name)).collect::<Result<Vec<_>>>()?;
            let mask = if layer.mask.is_some() { Mask::below(skeleton, &tops) } else { Mask::ALL };
            performance.layers.push((layer, own, mask));
        }
        let places = |time: f64| {
            let mut world = Vec::new();
            skeleton.place(&performance.clip.pose(skeleton, time), &mut world);
            anim_math::Bounds::around(world.iter().map(|joint| joint.position()))
        };
        if table.path.is_some() && performance.layers.is_empty() {
            let [first, middle, last] = [0.0, 0.5, 1.0].map(|share| places(share * performance.clip.duration()));
            if first.center().distance(middle.center()).max(first.center().distance(last.center()))
                < 0.15 * first.size().length()
            {
                let warning = name.origin.warning("its motion goes nowhere, so it stays at the start of its `path`");
                reader.warnings.push(
                    warning.with_help("choose a `clip` that walks, or carry it by a constraint of the kind \"path\""),
                );
            }
        }
        Ok(performance)
    }

    /// The last motion of the whole body that has started before `time`, and the time in it.
    fn leader_at(&self, time: f64) -> (&Clip, f64) {
        let layer =
            self.layers.iter().rfind(|(layer, ..)| !layer.additive && layer.mask.is_none() && layer.start < time);
        layer.map_or((&self.clip, self.clip_time(time)), |(layer, clip, _)| (clip, layer.clip_time(clip, time)))
    }

    /// The time in its clip at a time of the scene.
    pub fn clip_time(&self, time: f64) -> f64 {
        within(&self.clip, time, self.repeats)
    }

    /// Whether its translation, its rotation and its scale are moved.
    pub(super) fn moves(&self, joint: JointId) -> [bool; 3] {
        let layers = self.layers.iter().filter(|(_, _, mask)| mask.includes(joint)).map(|(_, clip, _)| clip);
        layers.chain([&self.clip]).fold([false; 3], |[slides, turns, stretches], clip| {
            let start = clip.locate(0.0);
            [
                slides || clip.translation(joint, start).is_some(),
                turns || clip.rotation(joint, start).is_some(),
                stretches || clip.scale(joint, start).is_some(),
            ]
        })
    }

    /// The weight of each layer.
    pub(crate) fn weights(&self) -> impl Iterator<Item = PropertyId> {
        self.layers.iter().map(|(layer, ..)| layer.weight.id(0))
    }

    /// `weights` are those of its layers.
    pub(crate) fn pose(&self, skeleton: &Skeleton, time: f64, weights: &[f32]) -> Vec<Transform> {
        let mut pose = self.clip.pose(skeleton, self.clip_time(time));
        for ((layer, clip, mask), &weight) in self.layers.iter().zip(weights) {
            let own = clip.pose(skeleton, layer.clip_time(clip, time));
            if layer.additive {
                mask.add(&mut pose, [&own, &clip.pose(skeleton, 0.0)], weight);
            } else {
                mask.blend(&mut pose, &own, weight);
            }
        }
        pose
    }
}

impl Layer {
    fn clip_time(&self, clip: &Clip, time: f64) -> f64 {
        within(clip, time - self.start, self.repeat && !self.cycle)
    }
}

fn within(clip: &Clip, time: f64, repeats: bool) -> f64 {
    if repeats && clip.frames() > 1 { time.rem_euclid(clip.duration()) } else { time }
}

impl Performer<'_> {
    /// The poses at the times of `held` stay as they are.
    fn warp(&self, clip: &Clip, warps: &[(Name, Warp)], held: &[(Name, Warp)]) -> Result<Clip> {
        let skeleton = &self.file.model.skeleton;
        let mut pins = Vec::<Pin>::new();
        let mut origins = Vec::new();
        for (index, (name, warp)) in warps.iter().chain(held).enumerate() {
            Performer { origin: &name.origin, ..*self }.check_length(warp.time + clip.duration(), clip)?;
            let own = if index < warps.len() { pin(self.file, warp)? } else { Pin::at(warp.time) };
            match pins.iter_mut().find(|pin| pin.time == own.time) {
                Some(pin) => {
                    pin.from = own.from.or(pin.from);
                    pin.rotations.extend(own.rotations);
                    pin.translations.extend(own.translations);
                }
                None => {
                    pins.push(own);
                    origins.push(&name.origin);
                }
            }
        }
        clip.warped(skeleton, &pins).map_err(|error| match error {
            WarpError::BadTime { pin } | WarpError::Backwards { pin } => origins[pin].error(error),
            _ => self.origin.error(error),
        })
    }
}

fn pin(file: &FigureFile, warp: &Warp) -> Result<Pin> {
    let skeleton = &file.model.skeleton;
    let named = |list: &Option<Vec<(Name, DVec3)>>| {
        list.iter().flatten().map(|(name, vector)| Ok((joint(file, name)?, *vector))).collect::<Result<Vec<_>>>()
    };
    let rotation = |(joint, degrees): (JointId, DVec3)| {
        (joint, Rotation::from_euler(skeleton.joints()[joint.index()].order, degrees.map(f64::to_radians)))
    };
    let translation = |(joint, position): (JointId, DVec3)| -> (JointId, Vec3) { (joint, position.as_vec3()) };
    let mut pin = Pin::at(warp.time);
    (pin.from, pin.rotations) = (warp.from, named(&warp.rotation)?.into_iter().map(rotation).collect());
    pin.translations = named(&warp.position)?.into_iter().map(translation).collect();
    Ok(pin)
}
