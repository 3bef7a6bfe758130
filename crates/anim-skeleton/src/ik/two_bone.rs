//! A limb of two bones, by the law of cosines.

use anim_math::{Rotation, Transform, Vec3};

use crate::{JointId, Skeleton};

/// The sine of an angle past which a limb's own plane is sure.
const BENT: f32 = 0.35;

/// Turns a joint's parent and grandparent so that it reaches a target. Both turn freely, and scales must be even.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TwoBone {
    /// The hand or the foot.
    pub end: JointId,
    /// The target, in the world. Out of reach, the limb points at it.
    pub target: Vec3,
    /// A point in the world that the elbow or the knee points towards. Without one, or with one that is in line with
    /// the target, the limb keeps the plane that it is bent in.
    pub pole: Option<Vec3>,
    /// The upper joint and the middle one, where they are not the end's grandparent and parent.
    joints: Option<[JointId; 2]>,
    lean: Vec3,
}

impl TwoBone {
    /// A limb with no pole.
    pub fn new(end: JointId, target: Vec3) -> Self {
        Self { end, target, pole: None, joints: None, lean: Vec3::ZERO }
    }

    /// The same with a pole.
    pub fn towards(self, pole: Vec3) -> Self {
        Self { pole: Some(pole), ..self }
    }

    /// The same, but turning other joints above the end, for a rig with twist bones between them.
    pub fn turning(self, upper: JointId, middle: JointId) -> Self {
        Self { joints: Some([upper, middle]), ..self }
    }

    /// The same, but the straighter the limb is now, the more its middle goes this way of the world. The plane of a
    /// nearly straight limb is mostly noise.
    pub(crate) fn leaning(self, way: Vec3) -> Self {
        Self { lean: way, ..self }
    }

    /// Changes the local `pose`, and returns the distance that is left; none if the joint has no grandparent.
    pub fn solve(&self, skeleton: &Skeleton, pose: &mut [Transform]) -> Option<f32> {
        let above = |steps: usize| skeleton.ancestry(self.end).nth(steps);
        let [top, middle] = self.joints.or_else(|| Some([above(2)?, above(1)?]))?;
        let [upper, lower, end] = [top, middle, self.end].map(|joint| skeleton.placement(pose, joint));
        let first = lower.position() - upper.position();
        let second = end.position() - lower.position();
        let (a, b) = (first.length(), second.length());
        let way = self.target - upper.position();
        let (Some(first), Some(second)) = (first.try_normalize(), second.try_normalize()) else {
            return Some(self.target.distance(end.position()));
        };
        let old_line = (first * a + second * b).normalize_or(first);
        let line = way.normalize_or(old_line);
        let distance = way.length().min(a + b).max((a - b).abs()).max(1e-6 * a);

        // A straight limb has no plane. It takes the pole's, so as not to twist; or one that is fixed in its upper bone.
        let fixed = upper.rotation * (upper.rotation.inverse() * first).normalize().any_orthonormal_vector();
        let straight = self.pole.map_or(fixed, |pole| (pole - upper.position()).cross(old_line).normalize_or(fixed));
        let straightness = (1.0 - first.cross(second).length() / BENT).max(0.0);
        let hinge = Some(first.cross(second) + self.lean.cross(old_line) * (BENT * straightness))
            .filter(|axis| axis.length() > 1e-4)
            .map_or(straight, Vec3::normalize);
        let carried = Rotation::between(old_line, line) * old_line.cross(hinge);
        let to_pole = self.pole.map(|pole| (pole - upper.position()).reject_from_normalized(line));
        let outwards = to_pole
            .filter(|way| way.length() > 1e-4 * (a + b))
            .unwrap_or(carried)
            .normalize_or(line.any_orthonormal_vector());

        let along = (a * a - b * b + distance * distance) / (2.0 * distance);
        let elbow = line * along + outwards * (a * a - along * along).max(0.0).sqrt();
        let new_first = elbow.normalize_or(line);
        let new_second = (line * distance - elbow).normalize_or(line);
        let new_hinge = outwards.cross(line);
        // Each bone takes its hinge along, so the elbow does not twist.
        let turn = |old: Vec3, new: Vec3| Rotation::looking(new, new_hinge) * Rotation::looking(old, hinge).inverse();
        let upper_world = turn(first, new_first) * upper.rotation;
        let lower_world = turn(second, new_second) * lower.rotation;
        for (joint, world) in [(top, upper_world), (middle, lower_world)] {
            let now = skeleton.placement(pose, joint).rotation;
            pose[joint.index()].rotation = (pose[joint.index()].rotation * now.inverse() * world).normalized();
        }
        Some(self.target.distance(skeleton.placement(pose, self.end).position()))
    }
}
