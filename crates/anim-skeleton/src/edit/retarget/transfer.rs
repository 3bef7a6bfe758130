//! Making the target's clip.
//!
//! Each matched joint turns in the world as its match does, from reference poses whose limbs are first lined up. The
//! paths of the hips and the ankles are scaled by the ratio of the legs, and the legs reach for the ankles by inverse
//! kinematics, so a foot that was planted still is.

use std::collections::BTreeMap;

use anim_math::{Placement, Rotation, Transform, Vec3};

use super::RetargetError;
use super::body::Body;
use crate::edit::humanoid::{Humanoid, Limb};
use crate::{Clip, JointId, TwoBone};

pub(super) struct Transfer<'a> {
    pub(super) source: Body<'a>,
    pub(super) target: Body<'a>,
    pub(super) matches: &'a BTreeMap<JointId, JointId>,
}

impl Transfer<'_> {
    pub(super) fn clip(&self) -> Result<Clip, RetargetError> {
        let (source, target) = (&self.source, &self.target);
        let (&top, &leader) = self.matches.first_key_value().ok_or(RetargetError::NoMatches)?;
        let turn = target.axes() * source.axes().inverse();
        let offsets = self.offsets();
        let legs = source
            .parts
            .as_ref()
            .zip(target.parts.as_ref())
            .map(|(from, to)| [0, 1].map(|side| (from.legs[side], to.legs[side])));
        let size = |body: &Body<'_>, joint: JointId| {
            body.world.iter().map(|own| own.position().distance(body.at(joint))).fold(0.0, f32::max)
        };
        let ratio = legs.map_or(size(target, top) / size(source, leader), |[(from, to), _]| {
            target.length(to) / source.length(from)
        });
        let ratio = if ratio.is_normal() { ratio } else { 1.0 };
        let lift = legs.map_or(0.0, |legs| {
            let mut lows: Vec<f32> = (source.clip.times().map(|time| source.clip.world(source.skeleton, time)))
                .map(|world| {
                    legs.iter()
                        .map(|leg| world[leg.0[2].index()].position().dot(source.up))
                        .fold(f32::INFINITY, f32::min)
                })
                .collect();
            lows.sort_by(f32::total_cmp);
            let ankle = legs[0].1[2];
            target.at(ankle).dot(target.up) - target.sole(&target.world, ankle) - lows[lows.len() / 10] * ratio
        });
        let mapped = |point: Vec3| turn * point * ratio + target.up * lift;

        let mut world = Vec::new();
        Ok(Clip::record(target.skeleton, source.clip.frame_time(), source.clip.frames(), |time, pose| {
            let given = source.clip.world(source.skeleton, time);
            pose.copy_from_slice(&target.pose);
            world.clear();
            for (id, joint) in target.skeleton.ids().zip(target.skeleton.joints()) {
                let above = joint.parent.map_or(Placement::IDENTITY, |parent| world[parent.index()]);
                if let Some(from) = self.matches.get(&id) {
                    pose[id.index()].rotation =
                        (above.rotation.inverse() * turn * given[from.index()].rotation * offsets[&id]).normalized();
                }
                world.push(above * pose[id.index()]);
            }
            let Some(legs) = legs else {
                return self.shift(pose, top, mapped(given[leader.index()].position()) - world[top.index()].position());
            };
            // Hips are matched between the thighs, since rigs put the hip joint itself at different heights.
            let thighs =
                legs.map(|(from, to)| mapped(given[from[0].index()].position()) - world[to[0].index()].position());
            self.plant(
                pose,
                &world,
                top,
                thighs[0].midpoint(thighs[1]),
                legs.map(|(from, to)| (to, mapped(given[from[2].index()].position()))),
            );
        }))
    }

    /// For each matched joint, its rotation in its source's frame.
    fn offsets(&self) -> BTreeMap<JointId, Rotation> {
        let (source, target) = (&self.source, &self.target);
        let back = source.axes() * target.axes().inverse();
        let mut swings = BTreeMap::new();
        let limbs =
            |parts: &Humanoid| parts.legs.into_iter().chain(parts.arms.into_iter().flatten()).collect::<Vec<_>>();
        for (limb, (from, to)) in source
            .parts
            .iter()
            .zip(&target.parts)
            .flat_map(|(from, to)| limbs(from).into_iter().zip(limbs(to)))
            .enumerate()
        {
            let way = |body: &Body<'_>, limb: Limb, bone: usize| {
                (body.at(limb[bone + 1]) - body.at(limb[bone])).normalize_or(body.up)
            };
            let upper = Rotation::between(back * way(target, to, 0), way(source, from, 0));
            let lower = Rotation::between(upper * back * way(target, to, 1), way(source, from, 1)) * upper;
            // A hand goes with its forearm, and a foot stays flat.
            swings.extend([(to[0], upper), (to[1], lower), (to[2], if limb < 2 { Rotation::IDENTITY } else { lower })]);
        }
        let offset = |(&joint, from): (&JointId, &JointId)| {
            let swing = target
                .skeleton
                .ancestry(joint)
                .take(16)
                .find_map(|above| swings.get(&above).copied())
                .unwrap_or_default();
            (joint, source.world[from.index()].rotation.inverse() * swing * back * target.world[joint.index()].rotation)
        };
        self.matches.iter().map(offset).collect()
    }

    /// Moves a joint by a vector of the world.
    fn shift(&self, pose: &mut [Transform], joint: JointId, by: Vec3) {
        let parent = self.target.skeleton.joints()[joint.index()].parent;
        let by = parent
            .map_or(by, |parent| self.target.skeleton.placement(pose, parent).affine.inverse().transform_vector3(by));
        pose[joint.index()].translation += if by.is_finite() { by } else { Vec3::ZERO };
    }

    /// Moves the hips, and puts each ankle at its place, or as far above it as keeps the foot out of the floor.
    fn plant(&self, pose: &mut [Transform], world: &[Placement], hips: JointId, by: Vec3, mut legs: [(Limb, Vec3); 2]) {
        let body = &self.target;
        let up = self.target.up;
        let mut drop = 0f32;
        for (leg, place) in &mut legs {
            let depth = world[leg[2].index()].position().dot(up) - body.sole(world, leg[2]);
            *place += up * (depth - place.dot(up)).max(0.0);
            // The hips sink as far as a leg needs to reach.
            let way = world[leg[0].index()].position() + by - *place;
            let length = 0.9995 * body.length(*leg);
            let highest = (length * length - way.reject_from_normalized(up).length_squared()).max(0.0).sqrt();
            drop = drop.max((way.dot(up) - highest).min(0.15 * length));
        }
        self.shift(pose, hips, by - up * drop);
        for ([top, middle, ankle], place) in legs {
            let forwards =
                world[top.index()].rotation * body.world[top.index()].rotation.inverse() * body.axes() * Vec3::Z;
            TwoBone::new(ankle, place).turning(top, middle).leaning(forwards).solve(body.skeleton, pose);
            let above = body.skeleton.placement(pose, ankle).rotation * pose[ankle.index()].rotation.inverse();
            pose[ankle.index()].rotation = (above.inverse() * world[ankle.index()].rotation).normalized();
        }
    }
}
