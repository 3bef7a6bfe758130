//! Surfaces that particles are held on.

use anim_math::Vec3;
use anim_math::simd::{Octet, OctetMask, Vec3Octet};
use fearless_simd::prelude::*;

use super::Mover;
use crate::Sampled;

/// Where particles' centres must stay.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Constraint {
    /// Holds particles on the surface of a sphere, without friction. A particle that is off it is put on it.
    Sphere {
        /// Its centre.
        center: Sampled<Vec3>,
        /// Its radius.
        radius: f32,
    },
}

anim_math::content!(enum Constraint { Sphere { center, radius } });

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

    /// Two shells act alike if these are the same.
    pub(crate) fn numbers(&self) -> impl Iterator<Item = f32> {
        self.start.to_array().into_iter().chain(self.end.extend(self.radius).to_array())
    }

    /// The part of `acceleration` that it bears, for particles that are at `position` as the move starts or ends.
    #[inline(always)]
    pub(crate) fn borne<S: Simd>(
        &self,
        simd: S,
        position: Vec3Octet<S>,
        is_at_end: bool,
        acceleration: Vec3Octet<S>,
    ) -> Vec3Octet<S> {
        let normal = direction(simd, position - Vec3Octet::splat(simd, if is_at_end { self.end } else { self.start }));
        normal * acceleration.dot(normal)
    }

    /// The part of `velocity` that keeps a particle at `position` on it.
    pub(crate) fn constrained(&self, position: Vec3, velocity: Vec3) -> Vec3 {
        self.velocity + (velocity - self.velocity).reject_from_normalized((position - self.start).normalize_or(Vec3::Y))
    }

    /// The velocity along the surface at the start of the move is turned, not projected, on to the surface at its
    /// end. Projecting would lose a little speed at every step. `knock` is the velocity without what steady forces
    /// added, for spheres that strike each other.
    #[inline(always)]
    pub(crate) fn hold<S: Simd>(
        &self,
        simd: S,
        mover: &mut Mover<S>,
        lanes: OctetMask<S>,
        knock: Option<Vec3Octet<S>>,
    ) {
        let center = Vec3Octet::splat(simd, self.end);
        let carried = Vec3Octet::splat(simd, self.velocity);
        let old_normal = direction(simd, mover.start - Vec3Octet::splat(simd, self.start));
        let normal = direction(simd, mover.position - center);
        let relative = mover.velocity - carried;
        let along = relative.reject(old_normal);
        let turned = along.reject(normal);
        // Two spheres meet along a chord, so part of their blow points off the surface. Its energy is kept too.
        let off_surface = match knock {
            Some(knock) => (knock - carried).dot(old_normal),
            None => Octet::splat(simd, 0.0),
        };
        let gain = (along.dot(along) + off_surface * off_surface).sqrt() / turned.length();
        let velocity = carried + turned * gain.simd_lt(2.0).select(gain, Octet::splat(simd, 1.0));
        mover.position = Vec3Octet::select(lanes, center + normal * self.radius, mover.position);
        mover.velocity = Vec3Octet::select(lanes, velocity, mover.velocity);
    }
}

/// Up, for a particle at the very centre.
#[inline(always)]
fn direction<S: Simd>(simd: S, offset: Vec3Octet<S>) -> Vec3Octet<S> {
    let length = offset.length();
    Vec3Octet::select(
        length.simd_lt(1e-18),
        Vec3Octet::splat(simd, Vec3::Y),
        offset * (Octet::splat(simd, 1.0) / length),
    )
}
