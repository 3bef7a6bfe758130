//! Putting feet in their places.

use anim_math::{Rotation, Transform, Vec3};

use crate::{JointId, Skeleton, TwoBone};

/// A leg is stretched to at most this share of its length, unless it is straighter already.
const LONGEST: f32 = 0.9995;

/// The hips sink by at most this share of a leg.
const DEEPEST: f32 = 0.35;

/// Where an ankle is to be, in the world.
pub(crate) struct Foothold {
    /// The hip, the knee and the ankle.
    pub(crate) leg: [JointId; 3],
    pub(crate) place: Vec3,
    pub(crate) rotation: Rotation,
    /// The way that the knee goes if the leg is straight.
    pub(crate) knee: Vec3,
}

/// Bends each leg to its foothold, after sinking the `hips` as far as any needs to reach.
pub(crate) fn stand_on(skeleton: &Skeleton, pose: &mut [Transform], hips: JointId, up: Vec3, footholds: &[Foothold]) {
    let needed = |Foothold { leg, place, .. }: &Foothold| {
        let [top, knee, ankle] = leg.map(|joint| skeleton.placement(pose, joint).position());
        let length = (LONGEST * (top.distance(knee) + knee.distance(ankle))).max(top.distance(ankle));
        let way = top - *place;
        let highest = (length * length - way.reject_from_normalized(up).length_squared()).max(0.0).sqrt();
        // For a leg that is far from upright, much sinking gains little reach, and would be a jolt.
        (way.dot(up) - highest).min(1.5 * (way.length() - length)).min(DEEPEST * length)
    };
    let sinking = footholds.iter().map(needed).fold(0.0, f32::max);
    skeleton.shift(pose, hips, up * -sinking);
    for &Foothold { leg: [top, middle, ankle], place, rotation, knee } in footholds {
        TwoBone::new(ankle, place).turning(top, middle).leaning(knee).solve(skeleton, pose);
        skeleton.turn_to(pose, ankle, rotation);
    }
}
