//! What a figure does: its clip, trimmed, retargeted, looped and warped, and the layers over that.

use std::collections::BTreeMap;

use anim_document::{FileName, Name, Origin};
use anim_math::{DVec3, Rotation, Transform, Vec3};
use anim_skeleton::{Clip, JointId, Mask, Pin, Retarget, Skeleton, WarpError, up_axis};

use crate::assets::{Assets, FigureFile};
use crate::tables::figure::{Figure, Layer, Take, Warp};
use crate::{PropertyId, Result};

/// Frames times joints in an edited clip.
const MOST_KEYS: f64 = 5e7;

/// A figure's motion.
#[derive(Debug)]
pub struct Performance {
    /// The motion under its layers.
    pub clip: Clip,
    repeats: bool,
    layers: Vec<(Layer, Clip, Mask)>,
}

/// The tables that edit one figure's motion.
#[derive(Default)]
pub(super) struct Edits {
    pub(super) layers: Vec<(Name, Layer)>,
    pub(super) warps: Vec<(Name, Warp)>,
}

/// A figure's own file, and where the scene names the figure.
#[derive(Clone, Copy)]
struct Performer<'a> {
    file: &'a FigureFile,
    table: &'a Figure,
    origin: &'a Origin,
}

impl Performance {
    pub(super) fn new(name: &Name, table: &Figure, edits: Edits, duration: f64, assets: &mut Assets) -> Result<Self> {
        let file = assets.figure(&table.file)?;
        let performer = Performer { file: &file, table, origin: &name.origin };
        let skeleton = &file.model.skeleton;
        let mut clip = performer.take(table.motion.as_ref(), &table.take, assets)?;
        let up = table.up.unwrap_or_else(|| up_axis(skeleton, &clip));
        if table.cycle {
            performer.check_length(duration, &clip)?;
            clip = clip.looped(skeleton, duration, up);
        }
        if !edits.warps.is_empty() {
            clip = performer.warp(&clip, &edits.warps)?;
        }
        let mut performance = Self { clip, repeats: table.repeat && !table.cycle, layers: Vec::new() };
        for (name, layer) in edits.layers {
            let performer = Performer { origin: &name.origin, ..performer };
            let mut own = performer.take(layer.file.as_ref(), &layer.take, assets)?;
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

    pub(crate) fn pose(&self, skeleton: &Skeleton, time: f64, weight_of: impl Fn(&Layer) -> f32) -> Vec<Transform> {
        let mut pose = self.clip.pose(skeleton, self.clip_time(time));
        for (layer, clip, mask) in &self.layers {
            let weight = weight_of(layer);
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
    fn warp(&self, clip: &Clip, warps: &[(Name, Warp)]) -> Result<Clip> {
        let skeleton = &self.file.model.skeleton;
        let mut pins = Vec::<Pin>::new();
        let mut origins = Vec::new();
        for (name, warp) in warps {
            Performer { origin: &name.origin, ..*self }.check_length(warp.time + clip.duration(), clip)?;
            let own = pin(self.file, warp)?;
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

    /// A clip of another file or of its own, on its own skeleton.
    fn take(&self, other: Option<&FileName>, take: &Take, assets: &mut Assets) -> Result<Clip> {
        let other =
            other.filter(|other| other.path != self.table.file.path).map(|other| assets.figure(other)).transpose()?;
        let source = other.as_deref().unwrap_or(self.file);
        let own = &self.file.model.skeleton;
        let skeleton = &source.model.skeleton;
        let mut clip = chosen_clip(source, Some(take))?;
        if let Some(frame_time) = take.frame_time {
            clip = clip.with_frame_time(frame_time);
        }
        if take.trim.is_some() || other.is_some() {
            self.check_length(clip.duration(), &clip)?;
        }
        if let Some([from, to]) = take.trim {
            if from > clip.duration() {
                return Err(self
                    .origin
                    .error(format!("`trim` starts after the motion ends, at {} s", clip.duration())));
            }
            clip = clip.resampled(skeleton, from..=to.min(clip.duration()), clip.frame_time());
        }
        let is_alike = |(a, b): (&anim_skeleton::Joint, &anim_skeleton::Joint)| {
            (&a.name, a.parent) == (&b.name, b.parent) && (a.parent.is_none() || a.rest == b.rest)
        };
        if take.map.is_none()
            && skeleton.joints().len() == own.joints().len()
            && skeleton.joints().iter().zip(own.joints()).all(is_alike)
        {
            return Ok(clip);
        }
        let stance = chosen_clip(self.file, None)?;
        let mut retarget = Retarget::new((skeleton, &clip), (own, &stance));
        for (target, followed) in take.map.iter().flatten() {
            retarget.assign(
                joint(self.file, target)?,
                (!followed.text.is_empty()).then(|| joint(source, followed)).transpose()?,
            );
        }
        retarget.clip().map_err(|error| {
            self.origin
                .error(error)
                .with_help("pair the joints with `map = { FIGURES_JOINT = \"MOTIONS_JOINT\" }`, or `convert`'s `--map`")
        })
    }

    fn check_length(&self, seconds: f64, clip: &Clip) -> Result<()> {
        let keys = seconds / clip.frame_time() * self.file.model.skeleton.joints().len().max(1) as f64;
        if keys <= MOST_KEYS {
            Ok(())
        } else {
            Err(self.origin.error(format!("the edited motion is past the limit of {MOST_KEYS} joints times frames")))
        }
    }
}

/// A file with no motion gives one frame of its rest pose.
fn chosen_clip(file: &FigureFile, take: Option<&Take>) -> Result<Clip> {
    let model = &file.model;
    match (&file.bvh, take.and_then(|take| take.clip.as_ref())) {
        (Some(_), Some(name)) => Err(name.origin.error("a BVH file has one motion, and no clips to choose from")),
        (Some(bvh), None) => {
            Ok(bvh.clip(take.and_then(|take| take.positions).unwrap_or_else(|| bvh.position_channels())))
        }
        (None, Some(Name { text, origin })) => model.clip(text).cloned().ok_or_else(|| {
            let error =
                origin.error(format!("there is no clip `{text}`: the file has {}, numbered from 0", model.clips.len()));
            error.suggesting(text, model.clips.iter().map(Clip::name).filter(|name| !name.is_empty()))
        }),
        (None, None) => {
            Ok(model.clips.first().cloned().unwrap_or_else(|| Clip::record(&model.skeleton, 1.0 / 30.0, 1, |_, _| ())))
        }
    }
}

fn joint(file: &FigureFile, name: &Name) -> Result<JointId> {
    let skeleton = &file.model.skeleton;
    let names =
        || skeleton.joints().iter().map(|joint| joint.name.clone()).zip(skeleton.ids()).collect::<BTreeMap<_, _>>();
    file.joint(&name.text).map_or_else(|| name.find("joint", &names()), Ok)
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
