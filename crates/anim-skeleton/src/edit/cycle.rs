//! Seamless loops with root motion.

use anim_math::{Placement, Rotation, Transform, Vec3};

use super::{Mask, frames_in};
use crate::{Clip, JointId, Skeleton};

/// A clip that turns by less than this many radians is taken to go straight, or its loop would walk in a circle.
pub(crate) const STRAIGHT: f32 = 0.25;

/// A move along the ground and a turn about the vertical.
#[derive(Clone, Copy)]
pub(super) struct Footing {
    /// What is moved: the highest joint that the clip slides.
    carrier: Option<JointId>,
    turn: Rotation,
    shift: Vec3,
}

impl Footing {
    /// What takes the figure from where it stands in one clip at a time to where it stands in another.
    pub(super) fn between(skeleton: &Skeleton, from: (&Clip, f64), to: (&Clip, f64), up: Vec3) -> Self {
        Self::turning_past(STRAIGHT, skeleton, from, to, up)
    }

    /// The same, with no turn unless that is of at least `least` radians.
    pub(super) fn turning_past(
        least: f32,
        skeleton: &Skeleton,
        from: (&Clip, f64),
        to: (&Clip, f64),
        up: Vec3,
    ) -> Self {
        let slides =
            |&joint: &JointId| [from.0, to.0].iter().any(|clip| clip.translation(joint, clip.locate(0.0)).is_some());
        let carrier = skeleton.breadth_first().find(slides);
        let [from, to] = [from, to]
            .map(|(clip, time)| carrier.map_or(Placement::IDENTITY, |joint| clip.world(skeleton, time)[joint.index()]));
        let [x, y, z, w] = (to.rotation * from.rotation.inverse()).to_xyzw();
        let twist = Rotation::from_xyzw_or_identity((up * Vec3::new(x, y, z).dot(up)).extend(w).to_array());
        let turn = if twist.angle_to(Rotation::IDENTITY) < least { Rotation::IDENTITY } else { twist };
        Self { carrier, turn, shift: (to.position() - turn * from.position()).reject_from_normalized(up) }
    }

    /// This turn, with the shift that takes the carrier of `pose` to where `before` takes it.
    pub(super) fn going_on_from(self, before: Self, skeleton: &Skeleton, pose: &[Transform]) -> Self {
        let place = self.carrier.map_or(Vec3::ZERO, |joint| skeleton.placement(pose, joint).position());
        Self { shift: before.turn * place + before.shift - self.turn * place, ..self }
    }

    fn then(self, next: Self) -> Self {
        Self { turn: (next.turn * self.turn).normalized(), shift: next.turn * self.shift + next.shift, ..self }
    }

    pub(super) fn carry(&self, skeleton: &Skeleton, pose: &mut [Transform]) {
        let Some(joint) = self.carrier else { return };
        let above = skeleton.joints()[joint.index()]
            .parent
            .map_or(Placement::IDENTITY, |parent| skeleton.placement(pose, parent));
        let local = &mut pose[joint.index()];
        let position = self.turn * above.affine.transform_point3(local.translation) + self.shift;
        local.translation = Some(above.affine.inverse().transform_point3(position))
            .filter(|own| own.is_finite())
            .unwrap_or(local.translation);
        local.rotation = above.rotation.inverse() * self.turn * above.rotation * local.rotation;
    }
}

impl Clip {
    /// This clip, moved along the ground, which faces `up`, and turned, to start where `leader` is at `seconds`.
    pub fn placed_after(&self, skeleton: &Skeleton, leader: &Self, seconds: f64, up: Vec3) -> Self {
        let footing = Footing::between(skeleton, (self, 0.0), (leader, seconds), up);
        self.remade(skeleton, self.frame_time(), self.frames(), |time| time, |_, pose| footing.carry(skeleton, pose))
    }

    /// The clip again and again for `seconds`, each time going on from where it got to on the ground, which faces `up`.
    /// The difference between its last pose and its first is spread over the whole cycle, so the seam has no jump.
    pub fn looped(&self, skeleton: &Skeleton, seconds: f64, up: Vec3) -> Self {
        let period = self.duration();
        if period == 0.0 {
            return self.clone();
        }
        let stride = Footing::between(skeleton, (self, 0.0), (self, period), up);
        let mut wanted = self.pose(skeleton, 0.0);
        let last = self.pose(skeleton, period);
        stride.carry(skeleton, &mut wanted);
        let mut cycles = 0.0;
        let mut travel = Footing { turn: Rotation::IDENTITY, shift: Vec3::ZERO, ..stride };
        let cycles_by = |time: f64| (time / period + 1e-9).floor();
        let within = |time: f64| time - cycles_by(time) * period;
        self.remade(skeleton, self.frame_time(), frames_in(seconds, self.frame_time()) + 1, within, |time, pose| {
            while cycles < cycles_by(time) {
                cycles += 1.0;
                travel = travel.then(stride);
            }
            Mask::ALL.add(pose, [&wanted, &last], (within(time) / period) as f32);
            travel.carry(skeleton, pose);
        })
    }
}
