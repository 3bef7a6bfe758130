//! Blends of poses.

use anim_math::{Rotation, Transform, Vec3};

use super::cycle::Footing;
use super::frames_in;
use crate::{Clip, JointId, Skeleton};

/// The joints that a blend affects.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mask(Option<Vec<bool>>);

impl Mask {
    /// Every joint.
    pub const ALL: Self = Self(None);

    /// Some joints and all that hangs from them.
    pub fn below(skeleton: &Skeleton, tops: &[JointId]) -> Self {
        let mut included = Vec::new();
        for (id, joint) in skeleton.ids().zip(skeleton.joints()) {
            included.push(tops.contains(&id) || joint.parent.is_some_and(|parent| included[parent.index()]));
        }
        Self(Some(included))
    }

    /// Whether it affects a joint.
    pub fn includes(&self, joint: JointId) -> bool {
        self.has(joint.index())
    }

    fn has(&self, index: usize) -> bool {
        self.0.as_ref().is_none_or(|included| included.get(index) == Some(&true))
    }

    /// Moves `pose` a share of the way to `other`, each rotation the short way round.
    pub fn blend(&self, pose: &mut [Transform], other: &[Transform], share: f32) {
        for (_, (local, other)) in pose.iter_mut().zip(other).enumerate().filter(|(index, _)| self.has(*index)) {
            *local = local.interpolate(other, share);
        }
    }

    /// Adds to `pose` a share of the way in which `layer` differs from `reference`.
    pub fn add(&self, pose: &mut [Transform], [layer, reference]: [&[Transform]; 2], share: f32) {
        let joints = pose.iter_mut().zip(layer.iter().zip(reference)).enumerate();
        for (_, (local, (layer, reference))) in joints.filter(|(index, _)| self.has(*index)) {
            local.translation += (layer.translation - reference.translation) * share;
            local.rotation =
                local.rotation * Rotation::IDENTITY.slerp(reference.rotation.inverse() * layer.rotation, share);
            local.scale += (layer.scale - reference.scale) * share;
        }
    }
}

/// Rises from 0 to 1 with no slope at either end.
pub(crate) fn ease(share: f64) -> f32 {
    let share = share.clamp(0.0, 1.0) as f32;
    share * share * (3.0 - 2.0 * share)
}

impl Clip {
    /// This clip and then `next`, overlapping by `seconds`. The next is moved along the ground, which faces `up`, and
    /// turned, to go on from where this one is.
    pub fn cross_faded(&self, skeleton: &Skeleton, next: &Self, seconds: f64, up: Vec3) -> Self {
        let overlap = seconds.max(0.0).min(self.duration()).min(next.duration());
        let start = self.duration() - overlap;
        let footing = Footing::between(skeleton, (next, 0.5 * overlap), (self, start + 0.5 * overlap), up);
        self.remade(
            skeleton,
            self.frame_time(),
            frames_in(start + next.duration(), self.frame_time()),
            |time| time,
            |time, pose| {
                if time > start {
                    let mut other = next.pose(skeleton, time - start);
                    footing.carry(skeleton, &mut other);
                    Mask::ALL.blend(pose, &other, ease((time - start) / overlap));
                }
            },
        )
    }
}
