//! Rigid bodies, and the joints between them.

use std::ops::RangeInclusive;

use anim_math::Vec3;
use anim_skeleton::JointId;

use super::particles::Surface;
use crate::property::{Keyed, declare, declare_kinds, flag, name, number, optional, required, vector};

declare_kinds! {
    enum JointKind {
        "ball" => Ball(Ball),
        "hinge" => Hinge(Hinge),
    }
}

declare! {
    /// A node moves as a solid of its own shape and its children's, and meets colliders and other bodies by the geometric
    /// mean of their coefficients.
    struct Body {
        /// In kilograms, spread evenly.
        mass: f64 = number(1.0).at_least(1e-9).limited_to(1e12),
        /// Whether it follows its keys throughout, and only pushes others.
        keyed: bool = flag(false),
        /// If given, it follows its keys until this time, and is then let go with the velocity that they gave it.
        release: Option<f64> = optional(required()),
        /// Added to its velocity when it is let go, in the world's frame.
        velocity: Vec3 = vector([0.0, 0.0, 0.0]),
        /// Added to its spin, in degrees a second about the world's axes.
        spin: Vec3 = vector([0.0, 0.0, 0.0]),
        /// The rate at which its spin dies, in 1/s, so that a ball stops rolling.
        spin_damping: Keyed<f32> = number(0.0).at_least(0.0),
        /// Whether it meets particles and other matter.
        stops_particles: bool = flag(true),
        ..surface: Surface,
    }

    /// A figure is let go, as a capsule for each limb, with the velocity that its motion gave it.
    struct Ragdoll {
        /// When it is let go.
        release: f64 = number(0.0),
        /// Of the whole figure, in kilograms. By default, so much that it just floats.
        mass: Option<f64> = optional(number(70.0).at_least(1e-9).limited_to(1e12)),
        /// Added to its velocity then, in the world's frame.
        velocity: Vec3 = vector([0.0, 0.0, 0.0]),
        /// The rate at which its joints' turning dies, in 1/s.
        damping: f64 = number(8.0).at_least(0.0),
        /// The rate at which its limbs' spin dies, in 1/s.
        spin_damping: Keyed<f32> = number(0.5).at_least(0.0),
        /// Whether it meets particles and other matter.
        stops_particles: bool = flag(true),
        ..surface: Surface,
    }

    /// Holds a point of a rigid body to another node, as they are at the start. The two do not collide.
    struct Joint {
        /// The body.
        node: JointId = name(),
        /// What it is held to: a body, or a keyed node. By default, the world.
        parent: Option<JointId> = optional(name()),
        /// The point, in the body's frame.
        position: Vec3 = vector([0.0, 0.0, 0.0]),
        ..kind: JointKind,
    }

    /// It turns freely.
    struct Ball {
    }

    /// It turns about one axis.
    struct Hinge {
        /// In the body's frame.
        axis: Vec3 = vector([0.0, 0.0, 1.0]),
        /// How far it may turn from the start, in degrees.
        limits: Option<RangeInclusive<f32>> = optional(required().within(-180.0, 180.0)),
    }
}
