//! A step under linear forces, `a = A - k v`. Every integrator's step is then an affine map of the velocity, which is
//! worked out once for all the steps of a batch that share their forces.

use anim_math::Vec3;
use anim_math::simd::{Lanes, Vec3Lanes};
use fearless_simd::prelude::*;

use super::Plan;
use super::integrate::{STAGE_REACHES, STAGE_SAMPLES, STAGE_WEIGHTS};
use crate::Integrator;

/// `fixed + per_velocity * v`.
#[derive(Clone, Copy)]
struct Affine<S: Simd> {
    fixed: Vec3Lanes<S>,
    per_velocity: Lanes<S>,
}

impl<S: Simd> Affine<S> {
    #[inline(always)]
    fn at(self, velocity: Vec3Lanes<S>) -> Vec3Lanes<S> {
        self.fixed + velocity * self.per_velocity
    }

    #[inline(always)]
    fn plus(self, other: Self, factor: f32) -> Self {
        Self { fixed: self.fixed + other.fixed * factor, per_velocity: self.per_velocity + other.per_velocity * factor }
    }
}

pub(super) struct Propagator<S: Simd> {
    velocity_change: Affine<S>,
    displacement: Affine<S>,
}

impl<S: Simd> Propagator<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, integrator: Integrator, plan: &Plan, mass: Lanes<S>) -> Self {
        let (inverse_mass, seconds) = (Lanes::splat(simd, 1.0) / mass, plan.seconds);
        let zero = Affine { fixed: Vec3Lanes::splat(simd, Vec3::ZERO), per_velocity: Lanes::splat(simd, 0.0) };
        if integrator != Integrator::Rk4 {
            let (steady, damping) = plan.fields[0].linear.terms(simd, inverse_mass);
            let velocity_change = Affine { fixed: steady * seconds, per_velocity: damping * -seconds };
            return Self {
                velocity_change,
                displacement: Affine { per_velocity: Lanes::splat(simd, seconds), ..zero },
            };
        }
        let start = Affine { per_velocity: Lanes::splat(simd, 1.0), ..zero };
        let (mut velocity, mut sums) = (start, Self { velocity_change: zero, displacement: zero });
        for stage in 0..4 {
            let (steady, damping) = plan.fields[STAGE_SAMPLES[stage]].linear.terms(simd, inverse_mass);
            let acceleration =
                Affine { fixed: steady - velocity.fixed * damping, per_velocity: -(velocity.per_velocity * damping) };
            sums.displacement = sums.displacement.plus(velocity, STAGE_WEIGHTS[stage] * seconds);
            sums.velocity_change = sums.velocity_change.plus(acceleration, STAGE_WEIGHTS[stage] * seconds);
            velocity = start.plus(acceleration, STAGE_REACHES[stage] * seconds);
        }
        sums
    }

    /// The new position, the new velocity, and the change in velocity.
    #[inline(always)]
    pub(super) fn step(
        &self,
        integrator: Integrator,
        position: Vec3Lanes<S>,
        velocity: Vec3Lanes<S>,
    ) -> [Vec3Lanes<S>; 3] {
        let change = self.velocity_change.at(velocity);
        let displacement = match integrator {
            Integrator::Euler => velocity * self.displacement.per_velocity,
            Integrator::SymplecticEuler => (velocity + change) * self.displacement.per_velocity,
            Integrator::Rk4 => self.displacement.at(velocity),
        };
        [position + displacement, velocity + change, change]
    }
}
