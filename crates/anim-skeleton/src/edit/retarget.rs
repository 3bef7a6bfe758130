//! Moving motion to a body of other proportions.
//!
//! Each matched joint turns in the world as its match does, from reference poses whose limbs are first lined up. The
//! paths of the hips and the ankles are scaled by the ratio of the legs, and the legs reach for the ankles by inverse
//! kinematics, so a foot that was planted still is.

use std::collections::BTreeMap;

use anim_math::{Placement, Rotation, Transform, Vec3};

use super::humanoid::{Humanoid, Limb, chain, fork, reading};
use crate::{Clip, JointId, Skeleton, TwoBone, up_axis};

/// Which joints of a source skeleton drive which of a target.
pub struct Retarget<'a> {
    source: Body<'a>,
    target: Body<'a>,
    /// The source of each of the target's joints that has one.
    matches: BTreeMap<JointId, JointId>,
}

/// Why motion cannot be moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum RetargetError {
    #[error("no joint of the one skeleton could be matched to the other's by its name")]
    NoMatches,
}

struct Body<'a> {
    skeleton: &'a Skeleton,
    clip: &'a Clip,
    parts: Option<Humanoid>,
    up: Vec3,
    /// Standing: the rest pose if that stands, and else the first frame.
    pose: Vec<Transform>,
    world: Vec<Placement>,
}

impl<'a> Body<'a> {
    fn new(skeleton: &'a Skeleton, clip: &'a Clip) -> Self {
        let (first, mut pose, mut world) = (clip.pose(skeleton, 0.0), skeleton.rest_pose(), Vec::new());
        pose.iter_mut().zip(&first).for_each(|(rest, first)| rest.translation = first.translation);
        skeleton.place(&pose, &mut world);
        let (parts, up) = (Humanoid::find(skeleton), up_axis(skeleton, clip));
        let rises = |low: JointId, high: JointId| {
            (world[high.index()].position() - world[low.index()].position()).normalize_or_zero().dot(up) > 0.8
        };
        let stands = parts.as_ref().is_none_or(|parts| {
            parts.legs.iter().all(|leg| rises(leg[2], leg[0])) && parts.head.is_none_or(|head| rises(parts.hips, head))
        });
        if !stands {
            (pose, world) = (first, clip.world(skeleton, 0.0));
        }
        Self { skeleton, clip, parts, up, pose, world }
    }

    fn at(&self, joint: JointId) -> Vec3 {
        self.world[joint.index()].position()
    }

    /// From a frame with Y up and X to the body's left.
    fn axes(&self) -> Rotation {
        let left = self.parts.as_ref().map_or(Vec3::X, |parts| self.at(parts.legs[0][0]) - self.at(parts.legs[1][0]));
        Rotation::looking(self.up.cross(left), self.up)
    }

    fn length(&self, [top, middle, end]: Limb) -> f32 {
        self.at(top).distance(self.at(middle)) + self.at(middle).distance(self.at(end))
    }

    /// The height of the lowest point of a foot in a pose.
    fn sole(&self, world: &[Placement], ankle: JointId) -> f32 {
        let foot = self
            .skeleton
            .ids()
            .skip(ankle.index())
            .filter(|&joint| self.skeleton.ancestry(joint).take(8).any(|above| above == ankle));
        let points = foot.flat_map(|joint| {
            [Vec3::ZERO, self.skeleton.joints()[joint.index()].tip.unwrap_or_default()]
                .map(|point| world[joint.index()].affine.transform_point3(point))
        });
        points.map(|point| point.dot(self.up)).fold(f32::INFINITY, f32::min)
    }
}

impl<'a> Retarget<'a> {
    /// Matches the joints of people in the common naming schemes, and any others that have the same name. The target's
    /// clip only shows how it stands, and may be of one frame.
    pub fn new(source: (&'a Skeleton, &'a Clip), target: (&'a Skeleton, &'a Clip)) -> Self {
        let (source, target) = (Body::new(source.0, source.1), Body::new(target.0, target.1));
        let key = |body: &Body<'_>, joint: JointId| {
            let (side, rest) = reading(&body.skeleton.joints()[joint.index()].name);
            (side.map(|side| side as u8), rest)
        };
        let named: BTreeMap<_, JointId> = source.skeleton.ids().map(|joint| (key(&source, joint), joint)).collect();
        let matches =
            target.skeleton.ids().filter_map(|joint| Some((joint, *named.get(&key(&target, joint))?))).collect();
        let mut retarget = Self { source, target, matches };
        retarget.match_people();
        retarget
    }

    /// Matches the trunk and the limbs by their places, whatever their names say.
    fn match_people(&mut self) {
        let (Some(from), Some(to)) = (&self.source.parts, &self.target.parts) else { return };
        let (source, target, matches) = (self.source.skeleton, self.target.skeleton, &mut self.matches);
        target.ancestry(to.hips).for_each(|joint| _ = matches.remove(&joint));
        matches.insert(to.hips, from.hips);
        // Joints between two that are matched take those at the same share of the other's chain, or none.
        let mut along = |[top, own_top]: [JointId; 2], [end, own_end]: [JointId; 2], is_spread: bool| {
            let (theirs, own) = (chain(source, top, end), chain(target, own_top, own_end));
            for (index, &joint) in own.iter().enumerate() {
                let place = ((index + 1) * theirs.len()).div_ceil(own.len()).checked_sub(1);
                match place.filter(|_| is_spread || joint == own_end) {
                    Some(place) => matches.insert(joint, theirs[place]),
                    None => matches.remove(&joint),
                };
            }
        };
        let mut chest = [from.hips, to.hips];
        let arms = from.arms.zip(to.arms);
        if let Some((a, b)) = arms.and_then(|(a, b)| fork(source, a[0][0], a[1][0]).zip(fork(target, b[0][0], b[1][0])))
        {
            along(std::mem::replace(&mut chest, [a, b]), [a, b], true);
        }
        from.head.zip(to.head).inspect(|&(a, b)| along(chest, [a, b], true));
        let arms = arms.into_iter().flat_map(|(a, b)| a.into_iter().zip(b)).map(|limbs| (chest, limbs, true));
        for (top, (a, b), has_collar) in
            arms.chain(from.legs.into_iter().zip(to.legs).map(|limbs| ([from.hips, to.hips], limbs, false)))
        {
            let above = [(source, a), (target, b)]
                .map(|(skeleton, limb)| skeleton.joints()[limb[0].index()].parent.unwrap_or(limb[0]));
            along(top, [a[0], b[0]], false);
            if has_collar && above[0] != top[0] && above[1] != top[1] {
                along(top, above, false);
            }
            along([a[0], b[0]], [a[1], b[1]], false);
            along([a[1], b[1]], [a[2], b[2]], false);
        }
    }

    /// Lets `source` drive `target`; or with none, leaves `target` as it stands.
    pub fn assign(&mut self, target: JointId, source: Option<JointId>) {
        match source {
            Some(source) => self.matches.insert(target, source),
            None => self.matches.remove(&target),
        };
    }

    /// Each joint of the target that is driven, and what drives it.
    pub fn matches(&self) -> impl Iterator<Item = (JointId, JointId)> {
        self.matches.iter().map(|(&target, &source)| (target, source))
    }

    /// The source's motion on the target, in the target's axes and units, on a floor at height 0.
    pub fn clip(&self) -> Result<Clip, RetargetError> {
        let (source, target) = (&self.source, &self.target);
        let (&top, &leader) = self.matches.first_key_value().ok_or(RetargetError::NoMatches)?;
        let (turn, offsets) = (target.axes() * source.axes().inverse(), self.offsets());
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
        let (back, mut swings) = (source.axes() * target.axes().inverse(), BTreeMap::new());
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
        let (body, up, mut drop) = (&self.target, self.target.up, 0f32);
        for (leg, place) in &mut legs {
            let depth = world[leg[2].index()].position().dot(up) - body.sole(world, leg[2]);
            *place += up * (depth - place.dot(up)).max(0.0);
            // The hips sink as far as a leg needs to reach.
            let (way, length) = (world[leg[0].index()].position() + by - *place, 0.9995 * body.length(*leg));
            let highest = (length * length - way.reject_from_normalized(up).length_squared()).max(0.0).sqrt();
            drop = drop.max((way.dot(up) - highest).min(0.15 * length));
        }
        self.shift(pose, hips, by - up * drop);
        for ([top, middle, ankle], place) in legs {
            TwoBone::new(ankle, place).turning(top, middle).solve(body.skeleton, pose);
            let above = body.skeleton.placement(pose, ankle).rotation * pose[ankle.index()].rotation.inverse();
            pose[ankle.index()].rotation = (above.inverse() * world[ankle.index()].rotation).normalized();
        }
    }
}
