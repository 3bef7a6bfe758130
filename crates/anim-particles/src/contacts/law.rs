//! What one contact does in one pass, whether its other side is a sphere or a wall.
//!
//! This is a step of projected Gauss-Seidel with a warm start (Catto 2005). The impulse `P` of the substep before has
//! already been given to both sides, and the pass corrects it:
//!
//! ```text
//! Pn = max(Pn - mn (un + max(gap, 0) / h), 0)
//! Pt = Pt - mt ut,  no longer than μ Pn
//! Pr = Pr - mr ur,  no longer than μr Pn
//! ```
//!
//! `Pn` is the normal impulse, `Pt` that of friction, and `μ Pn` the friction limit.
//! `un` and `ut` are the velocity of the second side's surface against the first's, along the normal and across it.
//! `ur` is their relative angular velocity times the smaller radius, and `Pr` the angular impulse over that radius.
//! Each `m` is the effective mass of its row, and `h` is the substep. `pairs` and `walls` do the same eight
//! at a time; a wall has no inverse mass and no mobility.

use anim_math::Vec3;

use super::records::{Body, Rotor};
use crate::Material;

/// The impulses on a contact's second side.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Impulses {
    pub(super) linear: Vec3,
    /// The resistance to rolling and twisting, over the lever.
    pub(super) rolling: Vec3,
}

impl Impulses {
    #[inline(always)]
    pub(super) fn times(self, factor: f32) -> Self {
        Self { linear: self.linear * factor, rolling: self.rolling * factor }
    }
}

/// One side of a contact.
#[derive(Clone, Copy, Debug)]
pub(super) struct Side {
    pub(super) velocity: Vec3,
    pub(super) inverse_mass: f32,
    /// What turning adds to the velocity of its surface is this, crossed with the way to the surface.
    pub(super) rim_velocity: Vec3,
    pub(super) mobility: f32,
    pub(super) inverse_radius: f32,
}

impl Side {
    #[inline(always)]
    pub(super) fn sphere(body: &Body, rotor: &Rotor) -> Self {
        Self {
            velocity: body.velocity,
            inverse_mass: body.inverse_mass,
            rim_velocity: rotor.rim_velocity,
            mobility: rotor.mobility,
            inverse_radius: rotor.inverse_radius,
        }
    }
}

pub(super) struct Contact {
    /// The normal, from the first side to the second.
    pub(super) normal: Vec3,
    /// The gap over the substep, or zero if there is none.
    pub(super) allowed_closing: f32,
    /// The smaller radius.
    pub(super) lever: f32,
    pub(super) material: Material,
}

impl Contact {
    /// Corrects the velocities of `sides`, which have been given `old`, and returns the impulses that they now have.
    #[inline(always)]
    pub(super) fn solve(&self, [first, second]: &mut [Side; 2], old: Impulses) -> Impulses {
        let normal = self.normal;
        let relative = second.velocity - first.velocity - (first.rim_velocity + second.rim_velocity).cross(normal);
        let mass = 1.0 / (first.inverse_mass + second.inverse_mass);
        let sliding_mass = 1.0 / (first.inverse_mass + second.inverse_mass + (first.mobility + second.mobility));
        let normal_impulse = (old.linear.dot(normal) - (relative.dot(normal) + self.allowed_closing) * mass).max(0.0);
        let sticking = (old.linear - relative * sliding_mass).reject_from_normalized(normal);
        let linear = normal * normal_impulse + shortened(sticking, self.material.friction * normal_impulse);
        let change = linear - old.linear;
        first.velocity -= change * first.inverse_mass;
        second.velocity += change * second.inverse_mass;
        let turn = change.cross(normal);
        first.rim_velocity += turn * first.mobility;
        second.rim_velocity += turn * second.mobility;

        let shares = [self.lever * first.inverse_radius, self.lever * second.inverse_radius];
        let mobilities = [first.mobility * shares[0], second.mobility * shares[1]];
        let turning = second.rim_velocity * shares[1] - first.rim_velocity * shares[0];
        let rolling_mass = 1.0 / (mobilities[0] * shares[0] + mobilities[1] * shares[1]).max(TINY);
        let limit = if rolling_mass < 1.0 / TINY { self.material.rolling_friction * normal_impulse } else { 0.0 };
        let rolling = shortened(old.rolling - turning * rolling_mass, limit);
        first.rim_velocity -= (rolling - old.rolling) * mobilities[0];
        second.rim_velocity += (rolling - old.rolling) * mobilities[1];
        Impulses { linear, rolling }
    }
}

/// A mobility below this counts as none.
pub(super) const TINY: f32 = 1e-15;

/// `vector`, made no longer than `limit`.
#[inline(always)]
pub(super) fn shortened(vector: Vec3, limit: f32) -> Vec3 {
    // Where both are zero the share is NaN, and the minimum is 1.
    vector * (limit / vector.length()).min(1.0)
}
