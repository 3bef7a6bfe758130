//! The spline that is added to a clip.

use anim_math::{Rotation, Transform, Vec3};
use anim_skeleton::{JointId, Skeleton};

use crate::Knots;

/// Seconds between the spline's control points.
pub(super) const SPACING: f64 = 0.07;

/// What adds the solution of an [`Adjustment`](super::Adjustment) to poses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Displacement {
    /// The root first.
    pub(super) joints: Vec<JointId>,
}

/// The first control point that matters at `time`, and the weights of it and the next three.
pub(super) fn basis(time: f64, controls: usize) -> (usize, [f64; 4]) {
    let place = (time / SPACING).clamp(0.0, (controls - 3) as f64);
    let first = (place as usize).min(controls - 4);
    let [t, s] = [place - first as f64, 1.0 - (place - first as f64)];
    (
        first,
        [s * s * s, 4.0 - 3.0 * t * t * (2.0 - t), 4.0 - 3.0 * s * s * (2.0 - s), t * t * t].map(|weight| weight / 6.0),
    )
}

/// The displacement of one of the vectors of control points that are given by `row`.
pub(super) fn vector<'a>(row: impl Fn(usize) -> &'a [f64], (first, weights): (usize, [f64; 4]), index: usize) -> Vec3 {
    (0..4)
        .map(|own| anim_math::DVec3::from_slice(&row(first + own)[3 * index..]) * weights[own])
        .sum::<anim_math::DVec3>()
        .as_vec3()
}

impl Displacement {
    /// The spline for an adjustment with this `root`, whose moved and held joints are `ends`.
    pub fn new(skeleton: &Skeleton, root: JointId, ends: impl IntoIterator<Item = JointId>) -> Self {
        let mut joints: Vec<JointId> =
            ends.into_iter().flat_map(|end| skeleton.ancestry(end).take_while(|&joint| joint != root)).collect();
        joints.sort_unstable();
        joints.dedup();
        joints.insert(0, root);
        Self { joints }
    }

    /// The joints that it changes, from the root.
    pub fn joints(&self) -> &[JointId] {
        &self.joints
    }

    /// The same for a skeleton in which its joints have other ids.
    pub fn renumbered(&self, id: impl Fn(JointId) -> JointId) -> Self {
        Self { joints: self.joints.iter().copied().map(id).collect() }
    }

    /// Changes the clip's `pose` at `time` by a solution's knots. Those of another task are left out.
    pub fn apply(&self, knots: &Knots, time: f64, pose: &mut [Transform]) {
        if knots.len() >= 4 && knots.row(0).len() == self.width() {
            self.add(|index| vector(|knot| knots.row(knot), basis(time, knots.len()), index), pose);
        }
    }

    pub(super) fn width(&self) -> usize {
        3 + 3 * self.joints.len()
    }

    pub(super) fn add(&self, vector: impl Fn(usize) -> Vec3, pose: &mut [Transform]) {
        pose[self.joints[0].index()].translation += vector(0);
        for (index, joint) in self.joints.iter().enumerate() {
            pose[joint.index()].rotation = pose[joint.index()].rotation * Rotation::from_scaled_axis(vector(index + 1));
        }
    }
}
