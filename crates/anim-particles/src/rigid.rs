//! Rigid bodies that another solver moves, as particles and matter meet them.
//!
//! That solver first takes the step as a [`Trial`], with the load of the step before. The simulation then answers with a
//! [`Correction`] for the load that there really was.

use std::ops::{Add, AddAssign, Mul, Sub};
use std::sync::Arc;

use anim_math::{Mat3, Rotation, Vec3, content};
use bytemuck::{Pod, Zeroable};

use crate::{Acting, AnchorId, Collider};

/// A vector of translation with one of rotation, about a body's centre of mass: a velocity and a spin, a move and a
/// small turn, or a force and a torque.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Screw {
    /// The part that translates.
    pub linear: Vec3,
    /// The part that turns.
    pub angular: Vec3,
}

impl Screw {
    /// The velocity or the move of the point at the end of `arm`.
    #[inline]
    pub fn at(self, arm: Vec3) -> Vec3 {
        self.linear + self.angular.cross(arm)
    }

    /// A force or an impulse at the end of `arm`.
    #[inline]
    pub fn of(force: Vec3, arm: Vec3) -> Self {
        Self { linear: force, angular: arm.cross(force) }
    }
}

impl Add for Screw {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { linear: self.linear + other.linear, angular: self.angular + other.angular }
    }
}

impl AddAssign for Screw {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Screw {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f32> for Screw {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self { linear: self.linear * factor, angular: self.angular * factor }
    }
}

/// A body that pushes particles and matter, and is pushed by them. [Effects](crate::System::is_effect) and the air of a
/// gas do not meet it, so give them its parts as colliders.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RigidBody {
    /// Its shapes, which move as they do in its trial.
    pub parts: Vec<Acting<Collider>>,
    /// The anchors that it carries.
    pub anchors: Vec<AnchorId>,
    /// None while nothing can move it.
    pub trial: Option<Trial>,
}

/// A step that a body has taken on trial.
#[derive(Clone, Debug, Default)]
pub struct Trial {
    /// In kilograms.
    pub mass: f32,
    /// In m³.
    pub volume: f32,
    /// Half of its greatest width.
    pub radius: f32,
    /// Whether it has no hollow.
    pub is_convex: bool,
    /// Points that are spread evenly through it, in its own axes.
    pub samples: Arc<[Vec3]>,
    /// Of those axes, at the start.
    pub rotation: Rotation,
    /// About its centre of mass, in the world's axes.
    pub inertia: Mat3,
    /// Its centre of mass at the start.
    pub center: Vec3,
    /// How far it has moved and turned.
    pub travel: Screw,
    /// Its velocity at the start and at the end.
    pub velocities: [Screw; 2],
    /// The force from particles and matter with which the step was taken.
    pub load: Screw,
    /// What holds it that does not give.
    pub supports: Vec<Support>,
}

/// A contact or a joint between a body and something that it cannot move.
#[derive(Clone, Copy, Debug)]
pub struct Support {
    /// From the body's centre of mass to the point.
    pub arm: Vec3,
    /// The way in which it pushes the body.
    pub normal: Vec3,
    /// How far apart the two are after the trial.
    pub gap: f32,
    /// The force that it bore in the trial. It is infinite for a joint, which can also pull.
    pub force: f32,
    /// Of the other side.
    pub velocity: Vec3,
    /// Coulomb's coefficient.
    pub friction: f32,
}

/// What must be added to a [`Trial`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Correction {
    /// Added to its place.
    pub shift: Screw,
    /// Added to its velocity.
    pub kick: Screw,
    /// The force with which to take the next trial.
    pub load: Screw,
    /// A force of fluids on its centre in the next step. It is no part of that trial's load.
    pub lift: Vec3,
}

content!(struct Screw { linear, angular });
content!(struct RigidBody { parts, anchors, trial });
content!(struct Trial { mass, volume, radius, is_convex, samples, rotation, inertia, center, travel, velocities, load, supports });
content!(struct Support { arm, normal, gap, force, velocity, friction });
