//! A step under linear forces, `a = A - k v`. Every integrator's step is then an affine map of the velocity, which is
//! worked out once for several steps that share their forces.

use anim_math::Vec3;
use anim_math::simd::{Lanes, Mask, Vec3Lanes, max};
use fearless_simd::prelude::*;

use super::integrate::{STAGE_REACHES, STAGE_SAMPLES, STAGE_WEIGHTS};
use crate::Integrator;
use crate::forces::Linear;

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

#[derive(Clone, Copy)]
pub(super) struct Propagator<S: Simd> {
    velocity_change: Affine<S>,
    displacement: Affine<S>,
}

impl<S: Simd> Propagator<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, integrator: Integrator, forces: &[Linear; 3], seconds: f32, mass: Lanes<S>) -> Self {
        let inverse_mass = Lanes::splat(simd, 1.0) / mass;
        let zero = Affine { fixed: Vec3Lanes::splat(simd, Vec3::ZERO), per_velocity: Lanes::splat(simd, 0.0) };
        if integrator != Integrator::Rk4 {
            let (steady, damping) = forces[0].terms(simd, inverse_mass);
            let velocity_change = Affine { fixed: steady * seconds, per_velocity: damping * -seconds };
            return Self {
                velocity_change,
                displacement: Affine { per_velocity: Lanes::splat(simd, seconds), ..zero },
            };
        }
        let start = Affine { per_velocity: Lanes::splat(simd, 1.0), ..zero };
        let (mut velocity, mut sums) = (start, Self { velocity_change: zero, displacement: zero });
        for stage in 0..4 {
            let (steady, damping) = forces[STAGE_SAMPLES[stage]].terms(simd, inverse_mass);
            let acceleration =
                Affine { fixed: steady - velocity.fixed * damping, per_velocity: -(velocity.per_velocity * damping) };
            sums.displacement = sums.displacement.plus(velocity, STAGE_WEIGHTS[stage] * seconds);
            sums.velocity_change = sums.velocity_change.plus(acceleration, STAGE_WEIGHTS[stage] * seconds);
            velocity = start.plus(acceleration, STAGE_REACHES[stage] * seconds);
        }
        sums
    }

    /// The axes do not affect each other.
    #[inline(always)]
    pub(super) fn along(&self, axis: usize) -> Rule<S> {
        Rule {
            gain: self.velocity_change.fixed.along(axis),
            damping: self.velocity_change.per_velocity,
            retained: self.velocity_change.per_velocity + 1.0,
            drift: self.displacement.fixed.along(axis),
            seconds: self.displacement.per_velocity,
        }
    }

    /// The new position and velocity.
    #[inline(always)]
    pub(super) fn step(
        &self,
        integrator: Integrator,
        position: Vec3Lanes<S>,
        velocity: Vec3Lanes<S>,
    ) -> (Vec3Lanes<S>, Vec3Lanes<S>) {
        let [x, vx] = self.along(0).step(integrator, [position.x, velocity.x]);
        let [y, vy] = self.along(1).step(integrator, [position.y, velocity.y]);
        let [z, vz] = self.along(2).step(integrator, [position.z, velocity.z]);
        (Vec3Lanes { x, y, z }, Vec3Lanes { x: vx, y: vy, z: vz })
    }

    /// Whether velocity moves steadily one way from step to step, as it does unless drag is very stiff.
    #[inline(always)]
    pub(super) fn is_gentle(&self) -> Mask<S> {
        (self.velocity_change.per_velocity + 0.125).abs().simd_le(0.125)
    }

    /// The change that led to `velocity`. Drag that stops a particle in one step leaves no way back, and the floor on
    /// the divisor keeps the answer finite there.
    #[inline(always)]
    pub(super) fn change_before(&self, simd: S, velocity: Vec3Lanes<S>) -> Vec3Lanes<S> {
        let one = Lanes::splat(simd, 1.0);
        self.velocity_change.at(velocity) * (one / max(one + self.velocity_change.per_velocity, one * 1e-3))
    }
}

/// A position and a velocity along one axis.
pub(super) type Phase<S> = [Lanes<S>; 2];

/// A [`Propagator`] along one axis.
#[derive(Clone, Copy)]
pub(super) struct Rule<S: Simd> {
    gain: Lanes<S>,
    damping: Lanes<S>,
    /// One more than `damping`.
    retained: Lanes<S>,
    drift: Lanes<S>,
    seconds: Lanes<S>,
}

impl<S: Simd> Rule<S> {
    /// The rounding of `retained` is nothing beside the error of Euler's schemes, but would show in Runge-Kutta's.
    #[inline(always)]
    pub(super) fn step(&self, integrator: Integrator, [position, velocity]: Phase<S>) -> Phase<S> {
        let damped = velocity * self.retained + self.gain;
        match integrator {
            Integrator::Euler => [position + velocity * self.seconds, damped],
            Integrator::SymplecticEuler => [position + damped * self.seconds, damped],
            Integrator::Rk4 => {
                [position + (self.drift + velocity * self.seconds), velocity + (self.gain + velocity * self.damping)]
            }
        }
    }

    /// Whether no lane has gravity or wind along the axis.
    #[inline(always)]
    pub(super) fn is_unforced(&self) -> bool {
        (self.gain.simd_eq(0.0) & self.drift.simd_eq(0.0)).all_true()
    }

    /// The same as [`Rule::step`] for one that is unforced, except that a zero may come out negative.
    #[inline(always)]
    pub(super) fn step_unforced(&self, integrator: Integrator, [position, velocity]: Phase<S>) -> Phase<S> {
        let damped = velocity * self.retained;
        match integrator {
            Integrator::Euler => [position + velocity * self.seconds, damped],
            Integrator::SymplecticEuler => [position + damped * self.seconds, damped],
            Integrator::Rk4 => [position + velocity * self.seconds, velocity + velocity * self.damping],
        }
    }

    /// The first lane's rule in every lane, which takes fewer registers.
    #[inline(always)]
    pub(super) fn of_first_lane(&self, simd: S) -> Self {
        Self {
            gain: Lanes::splat(simd, self.gain[0]),
            damping: Lanes::splat(simd, self.damping[0]),
            retained: Lanes::splat(simd, self.retained[0]),
            drift: Lanes::splat(simd, self.drift[0]),
            seconds: Lanes::splat(simd, self.seconds[0]),
        }
    }
}
