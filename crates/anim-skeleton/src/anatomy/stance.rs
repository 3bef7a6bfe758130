//! A pose in which a figure stands. A file's rest pose need not be one: every bone may lie along X in it, or it may be a
//! frame of a clip.

use anim_math::{Placement, Rotation, Transform, Vec3};

use super::{Humanoid, Limb, Rig, up_axis};
use crate::{Clip, JointId, Skeleton};

/// Where a stance comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    Rest,
    /// A frame in which it stands, or a pose that was given.
    Standing,
    /// The frame in which it comes nearest to standing.
    Nearest,
}

pub(crate) struct Stance<'a> {
    pub(crate) skeleton: &'a Skeleton,
    pub(crate) clip: &'a Clip,
    pub(crate) parts: Option<Humanoid>,
    /// That of its clip.
    pub(crate) up: Vec3,
    pub(crate) source: Source,
    pub(crate) pose: Vec<Transform>,
    pub(crate) world: Vec<Placement>,
}

/// How far from standing a pose may be: about the most radians that a bone leans by, or differs from its twin by.
const MOST_FAULT: f32 = 0.4;

/// The frames that are tried.
const SAMPLES: usize = 64;

impl<'a> Stance<'a> {
    pub(crate) fn new(rig: &Rig<'a>, parts: Option<Humanoid>) -> Self {
        let Rig { skeleton, clip, .. } = *rig;
        let up = up_axis(skeleton, clip);
        let of = |source: Source, pose: Vec<Transform>| {
            let mut world = Vec::new();
            skeleton.place(&pose, &mut world);
            Self { skeleton, clip, parts, up, source, pose, world }
        };
        if let Some(pose) = rig.reference {
            return of(Source::Standing, pose.to_vec());
        }
        // Some files have their bones' lengths only in their frames.
        let mut rest = skeleton.rest_pose();
        rest.iter_mut().zip(clip.pose(skeleton, 0.0)).for_each(|(rest, first)| rest.translation = first.translation);
        let rest = of(Source::Rest, rest);
        let first = of(Source::Standing, clip.pose(skeleton, 0.0));
        let [at_rest, at_first] = [&rest, &first].map(Self::fault);
        if at_rest < MOST_FAULT && at_rest < at_first + 0.2 || rest.is_on_all_fours() {
            return rest;
        }
        if at_first < 0.5 * MOST_FAULT {
            return first;
        }
        let frames = clip
            .times()
            .step_by(clip.frames().div_ceil(SAMPLES))
            .map(|time| of(Source::Nearest, clip.pose(skeleton, time)));
        frames.min_by(|a, b| a.fault().total_cmp(&b.fault())).unwrap_or(rest)
    }

    pub(crate) fn at(&self, joint: JointId) -> Vec3 {
        self.world[joint.index()].position()
    }

    /// Whether it stands upright on flat feet.
    pub(crate) fn is_true(&self) -> bool {
        self.source != Source::Nearest
    }

    /// Whether even its nearest frame is a poor guide to how its limbs are twisted.
    pub(crate) fn is_far_from_standing(&self) -> bool {
        !self.is_true() && self.fault() > 2.0 * MOST_FAULT
    }

    /// Whether its hands are as far down as its feet, and its back is level.
    pub(crate) fn is_on_all_fours(&self) -> bool {
        self.parts.as_ref().is_some_and(|parts| parts.is_on_all_fours(&self.world))
    }

    fn fault(&self) -> f32 {
        let Some(parts) = &self.parts else { return 0.0 };
        let axes = self.axes().inverse();
        let bone = |limb: Limb, bone: usize| axes * (self.at(limb[bone + 1]) - self.at(limb[bone])).normalize_or_zero();
        let bones = |[left, right]: [Limb; 2]| [0, 1].map(|own| [bone(left, own), bone(right, own)]);
        let unlike = parts.pairs().flat_map(bones).map(|[left, right]| left.distance(right.with_x(-right.x)));
        let leaning = bones(parts.legs).into_iter().flatten().map(|way| way.distance(Vec3::NEG_Y));
        let raised = parts.arms.into_iter().flat_map(bones).flatten().map(|way| way.y);
        let trunk = parts.trunk(&self.world).map(|trunk| (axes * trunk.normalize_or_zero()).distance(Vec3::Y));
        unlike.chain(leaning).chain(raised).chain(trunk).fold(0.0, f32::max)
    }

    /// The rotation from a frame with Y up and X to its left, as it is posed.
    pub(crate) fn axes(&self) -> Rotation {
        let Some(parts) = &self.parts else { return Rotation::between(Vec3::Y, self.up) };
        let legs = Humanoid::between(parts.legs, 0, &self.world) - Humanoid::between(parts.legs, 2, &self.world);
        let trunk = parts.trunk(&self.world).filter(|_| !self.is_on_all_fours()).unwrap_or_default();
        let up = (legs + trunk).normalize_or(self.up);
        let up = if self.is_true() { snapped(up, 0.9) } else { up };
        Rotation::looking(up.cross(parts.left(&self.world)), up)
    }

    /// The same for the world that its clip is in, where only a rest pose says which way is forwards.
    pub(crate) fn heading(&self) -> Rotation {
        let axes = self.axes();
        if self.source == Source::Rest && (axes * Vec3::Y).dot(self.up) > 0.99 {
            Rotation::looking(snapped(axes * Vec3::NEG_Z, 0.99), self.up)
        } else {
            Rotation::between(Vec3::Y, self.up)
        }
    }

    pub(crate) fn length(&self, [top, middle, end]: Limb) -> f32 {
        self.at(top).distance(self.at(middle)) + self.at(middle).distance(self.at(end))
    }
}

impl Humanoid {
    /// Whether it is on all fours at rest or as its clip starts. In a gallop, most frames would not tell.
    pub(crate) fn is_an_animal(&self, rig: &Rig<'_>) -> bool {
        let mut rest = Vec::new();
        rig.skeleton.place(&rig.skeleton.rest_pose(), &mut rest);
        self.is_on_all_fours(&rest) || self.is_on_all_fours(&rig.clip.world(rig.skeleton, 0.0))
    }

    fn is_on_all_fours(&self, world: &[Placement]) -> bool {
        let down =
            |pair: [Limb; 2]| (Self::between(pair, 2, world) - Self::between(pair, 0, world)).normalize_or_zero();
        self.arms.zip(self.trunk(world)).is_some_and(|(arms, trunk)| {
            down(arms).dot(down(self.legs)) > 0.8
                && trunk.normalize_or_zero().dot(down(arms) + down(self.legs)).abs() < 0.7
        })
    }
}

/// The axis that `way` is within a `cosine` of, or else itself.
pub(crate) fn snapped(way: Vec3, cosine: f32) -> Vec3 {
    let axis = way.abs().max_position();
    if way[axis].abs() > cosine { Vec3::AXES[axis] * way[axis].signum() } else { way }
}
