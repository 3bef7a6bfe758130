//! Inverse kinematics.

use std::ops::RangeInclusive;

use anim_math::Vec3;
use anim_skeleton::JointId;

use crate::property::{Angles, Keyed, declare, flag, name, number, optional, required, vector};

declare! {
    /// Where a node should be. Goals that share joints are solved together, from the keyed pose, for the least sum of squared misses.
    struct Goal {
        /// What is to get there.
        node: JointId = name(),
        /// The node in whose frame the goal is, so that it rides on that; the world's if left out.
        parent: Option<JointId> = optional(name()),
        /// For the node's origin; left free only if there is a `rotation` and no `position`.
        position: Keyed<Vec3> = vector([0.0, 0.0, 0.0]),
        /// For the node's frame, in degrees as Rx Ry Rz.
        rotation: Option<Keyed<Angles>> = optional(required()),
        /// Multiplies its squared miss, where goals conflict.
        weight: Keyed<f32> = number(1.0).at_least(0.0),
        /// The share of the way from the keyed pose to the goal that is asked for; key it to fade the goal in and out.
        influence: Keyed<f32> = number(1.0).within(0.0, 1.0),
        /// A point that the node's parent, an elbow or a knee, points towards. That and its own parent then turn freely.
        pole: Option<Keyed<Vec3>> = optional(required()),
        /// How many joints above the node may turn freely, where they have no `dof`.
        chain: u32 = number(0.0).at_least(0.0),
    }

    /// The angles that may be turned, each with its limits in degrees. A range of a whole turn is no limit.
    struct Dof {
        /// About X.
        x: Option<Keyed<RangeInclusive<f32>>> = optional(required()),
        /// About Y.
        y: Option<Keyed<RangeInclusive<f32>>> = optional(required()),
        /// About Z.
        z: Option<Keyed<RangeInclusive<f32>>> = optional(required()),
        /// Whether it may be moved too, as a free root.
        position: bool = flag(false),
    }
}
