//! Surfaces that particles are held on.

use anim_math::Vec3;
use anim_math::simd::{Lanes, Vec3Lanes};
use fearless_simd::prelude::*;

use crate::Sampled;
use crate::colliders::Mover;

/// Where particles' centres must stay.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Constraint {
    /// On the surface of a sphere, without friction. A particle that is off it is put on it.
    Sphere {
        /// Its centre.
        center: Sampled<Vec3>,
        /// Its radius.
        radius: f32,
    },
}

/// A sphere constraint over part of a step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shell {
    start: Vec3,
    end: Vec3,
    velocity: Vec3,
    radius: f32,
}

impl Shell {
    pub(crate) fn new(constraint: &Constraint, [from, to]: [f32; 2], seconds: f32) -> Self {
        let Constraint::Sphere { center, radius } = constraint;
        let (start, end) = (center.at(from), center.at(to));
        Self { start, end, velocity: (end - start) / seconds, radius: *radius }
    }

    /// The velocity along the surface at the start of the move is turned, not projected, on to the surface at its
    /// end. Projecting would lose a little speed at every step.
    #[inline(always)]
    pub(crate) fn hold<S: Simd>(&self, simd: S, mover: &mut Mover<S>) {
        let (center, carried) = (Vec3Lanes::splat(simd, self.end), Vec3Lanes::splat(simd, self.velocity));
        let old_normal = direction(simd, mover.start - Vec3Lanes::splat(simd, self.start));
        let normal = direction(simd, mover.position - center);
        let relative = mover.velocity - carried;
        let along = relative.reject(old_normal);
        let turned = along.reject(normal);
        // Two spheres meet along a chord, so part of their blow points off the surface. Its energy is kept too.
        let off_surface = mover.knock.dot(old_normal);
        let gain = (along.dot(along) + off_surface * off_surface).sqrt() / turned.length();
        let velocity = carried + turned * gain.simd_lt(2.0).select(gain, Lanes::splat(simd, 1.0));
        mover.support += along - relative;
        (mover.position, mover.velocity) = (center + normal * self.radius, velocity);
    }
}

/// Up, for a particle at the very centre.
#[inline(always)]
fn direction<S: Simd>(simd: S, offset: Vec3Lanes<S>) -> Vec3Lanes<S> {
    let length = offset.length();
    Vec3Lanes::select(
        length.simd_lt(1e-18),
        Vec3Lanes::splat(simd, Vec3::Y),
        offset * (Lanes::splat(simd, 1.0) / length),
    )
}
