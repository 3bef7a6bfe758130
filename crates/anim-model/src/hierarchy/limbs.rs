//! The capsules that a figure is drawn and collided with.

use anim_math::{Bounds, Transform, Vec3};
use anim_skeleton::{Clip, JointId, Skeleton};

/// A capsule from a joint. Lengths are in that joint's frame, in the file's units.
#[derive(Clone, Copy, Debug)]
pub struct Limb {
    pub(super) from: usize,
    pub(super) start: Vec3,
    pub(super) to: LimbEnd,
    pub(super) radius: f32,
}

impl Limb {
    /// The index of its joint in the file's skeleton.
    pub(crate) fn joint(&self) -> usize {
        self.from
    }

    /// Its far end in its joint's frame, at a `pose` of the file's skeleton.
    pub(crate) fn end(&self, pose: &[Transform]) -> Vec3 {
        match self.to {
            LimbEnd::Joint(child) => pose[child].translation,
            LimbEnd::Tip(end) | LimbEnd::Ball(end) => end,
        }
    }

    pub(crate) fn length(&self, pose: &[Transform]) -> f32 {
        if let LimbEnd::Ball(_) = self.to { 0.0 } else { self.end(pose).distance(self.start) }
    }

    /// The capsule along the longest axis of some `points` in a `joint`'s frame, with few of them outside it.
    pub(crate) fn around(joint: usize, points: &[Vec3]) -> Self {
        let center = Bounds::around(points.iter().copied()).center();
        let offsets = || points.iter().map(|&point| point - center);
        let farthest = offsets().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        // Power iteration finds the principal axis.
        let turned = |axis: Vec3, _| offsets().map(|own| own * own.dot(axis)).sum::<Vec3>().normalize_or(Vec3::Y);
        let axis = (0..12).fold(farthest.unwrap_or(Vec3::Y), turned);
        let mut radii: Vec<f32> = offsets().map(|own| own.reject_from_normalized(axis).length()).collect();
        let radius = *radii.select_nth_unstable_by(points.len() * 3 / 4, f32::total_cmp).1;
        let end = |way: Vec3| center + way * (offsets().map(|own| own.dot(way)).fold(0.0, f32::max) - radius).max(0.0);
        let outwards = axis * axis.dot(center).signum();
        Self { from: joint, start: end(-outwards), to: LimbEnd::Tip(end(outwards)), radius }
    }

    pub(crate) fn radius(&self) -> f32 {
        self.radius
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum LimbEnd {
    Joint(usize),
    Tip(Vec3),
    /// A ball, for the head, at this place in the joint's frame.
    Ball(Vec3),
}

/// A limb is thicker the longer the chain that it carries, which makes thighs stout and fingers thin on any rig.
pub(super) fn limbs(skeleton: &Skeleton, clip: &Clip) -> Vec<Limb> {
    let joints = skeleton.joints();
    let pose = clip.pose(skeleton, 0.0);
    let mut world = Vec::new();
    skeleton.place(&pose, &mut world);
    // An armature may be scaled, so lengths are compared in the world.
    let mut scales = Vec::<f32>::new();
    for (joint, local) in joints.iter().zip(&pose) {
        let scale = joint.parent.map_or(1.0, |parent| scales[parent.index()]) * local.scale.x.abs();
        scales.push(if scale.is_normal() { scale } else { 1.0 });
    }
    let is_carrier = carriers(skeleton, clip);
    let is_loose = |id: JointId| {
        skeleton.children(id).is_empty() && joints[id.index()].parent.is_some_and(|parent| is_carrier[parent.index()])
    };
    let tip_of = |index: usize| joints[index].tip.map_or(0.0, |tip| tip.length() * scales[index]);
    let mut reaches: Vec<f32> = (0..joints.len()).map(tip_of).collect();
    let body = skeleton.ids().filter(|&id| !is_carrier[id.index()] && !is_loose(id));
    let body = Bounds::around(body.map(|id| world[id.index()].position()));
    let size = body.size().max_element().max(reaches.first().copied().unwrap_or(0.0));
    let radius =
        |length: f32, reach: f32| (0.04 * (reach.min(0.6 * size) * size).sqrt()).min(0.6 * length + 0.004 * size);

    let mut limbs = Vec::new();
    for (index, joint) in joints.iter().enumerate().rev() {
        if let Some(tip) = joint.tip {
            let radius = radius(tip_of(index), tip_of(index)) / scales[index];
            limbs.push(Limb { from: index, start: Vec3::ZERO, to: LimbEnd::Tip(tip), radius });
        }
        if let Some(parent) = joint.parent.map(JointId::index).filter(|&parent| !is_carrier[parent]) {
            let length = pose[index].translation.length() * scales[parent];
            let radius = radius(length, reaches[index] + length) / scales[parent];
            limbs.push(Limb { from: parent, start: Vec3::ZERO, to: LimbEnd::Joint(index), radius });
            reaches[parent] = reaches[parent].max(reaches[index] + length);
        }
    }
    if let Some(head) = joints.iter().position(|joint| joint.name.to_lowercase().ends_with("head")) {
        let neck = pose[head].rotation.inverse() * pose[head].translation;
        let crown = joints[head].tip.and_then(Vec3::try_normalize).unwrap_or(neck.normalize_or_zero());
        let size = size / scales[head];
        limbs.retain(|limb| limb.from != head);
        limbs.push(Limb {
            from: head,
            start: Vec3::ZERO,
            to: LimbEnd::Ball(crown * 0.045 * size),
            radius: 0.064 * size,
        });
    }
    limbs
}

/// For each joint, whether it only carries a figure about, as an armature's node or a bone for root motion does. The
/// way from such a joint to the body is no limb.
fn carriers(skeleton: &Skeleton, clip: &Clip) -> Vec<bool> {
    const SAMPLES: u32 = 8;
    let joints = skeleton.joints();
    let poses: Vec<_> = (0..=SAMPLES)
        .map(|sample| clip.pose(skeleton, clip.duration() * f64::from(sample) / f64::from(SAMPLES)))
        .collect();
    let travels = |index: usize| {
        let start = poses[0][index].translation;
        poses.iter().any(|pose| pose[index].translation.distance(start) > 1e-3 * start.length())
    };
    let is_hips = |id: JointId| {
        let name = joints[id.index()].name.to_lowercase();
        ["hips", "hip", "pelvis"].iter().any(|word| name.ends_with(word)) && skeleton.children(id).len() > 2
    };
    // Whether each joint, or anything above it, moves.
    let mut moves = Vec::<bool>::new();
    let mut is_carrier = vec![false; joints.len()];
    for (id, joint) in skeleton.ids().zip(joints) {
        let is_carried_still = !joint.parent.is_some_and(|parent| moves[parent.index()]);
        moves.push(!is_carried_still || poses.iter().any(|pose| pose[id.index()] != poses[0][id.index()]));
        let is_rigs_top = is_carried_still && travels(id.index()) && !skeleton.children(id).is_empty();
        let is_only_body = || {
            joint.parent.is_some_and(|parent| {
                skeleton.children(parent).iter().filter(|&&own| !skeleton.children(own).is_empty()).nth(1).is_none()
            })
        };
        if is_rigs_top || (is_hips(id) && (is_carried_still || is_only_body())) {
            for ancestor in skeleton.ancestry(id).skip(1) {
                if std::mem::replace(&mut is_carrier[ancestor.index()], true) {
                    break;
                }
            }
        }
    }
    is_carrier
}
