//! The integrators, under any forces: Euler's two methods, and the classical Runge-Kutta method (Hairer and others 1993).
//!
//! ```text
//! explicit Euler:    y += h k1
//! symplectic Euler:  v += h a(x, v),  then x += h v
//! RK4:               y += h (k1 + 2 k2 + 2 k3 + k4) / 6
//! ```
//!
//! `a` is the acceleration, and `h` the step. `y` is `(x, v)`, and the `k` are its rates at the start, twice at the
//! middle, and at the end. `air` takes over where drag is too stiff for them.

use anim_math::Vec3;
use anim_math::simd::{Octet, OctetMask, Vec3Octet, max};
use fearless_simd::prelude::*;

use super::{Field, NoiseCache, Probe};
use crate::Integrator;

/// For each stage of Runge-Kutta: whether it is at the start, the middle or the end of the step.
pub(crate) const STAGE_SAMPLES: [usize; 4] = [0, 1, 1, 2];
/// The weight of each stage in the result.
pub(crate) const STAGE_WEIGHTS: [f32; 4] = [1.0 / 6.0, 1.0 / 3.0, 1.0 / 3.0, 1.0 / 6.0];
/// How far into the step each stage's slopes carry the next.
pub(crate) const STAGE_REACHES: [f32; 4] = [0.5, 0.5, 1.0, 0.0];

impl Integrator {
    /// The stiffest drag that takes this integrator's own step. Past 1, Euler's schemes reverse a particle. At 2,
    /// Runge-Kutta and backward Euler agree, and past it Runge-Kutta slows a particle less the more drag there is.
    pub(crate) fn stiffest_drag(self) -> f32 {
        if self == Self::Rk4 { 2.0 } else { 1.0 }
    }

    /// The true velocity after a step is ahead of the stored one by this share of the step's change.
    pub(crate) fn lag(self) -> f32 {
        match self {
            Self::Euler => -0.5,
            Self::SymplecticEuler => 0.5,
            Self::Rk4 => 0.0,
        }
    }
}

/// Every force on one block during one step.
pub(crate) struct Forces<'a, S: Simd> {
    /// The force fields at the start, the middle and the end.
    pub(crate) fields: &'a [Field; 3],
    /// The acceleration by forces between particles, at as many stages as the integrator has; or none.
    pub(crate) mutual: &'a [Vec3Octet<S>],
    pub(crate) caches: &'a mut [NoiseCache],
}

/// Where a block is, and how fast it goes.
#[derive(Clone, Copy)]
pub(crate) struct Phase<S: Simd> {
    pub(crate) position: Vec3Octet<S>,
    pub(crate) velocity: Vec3Octet<S>,
}

/// The lanes whose drag is too stiff for an explicit step, and their velocity after an implicit one.
#[derive(Clone, Copy)]
struct Stiff<S: Simd> {
    lanes: OctetMask<S>,
    velocity: Vec3Octet<S>,
}

impl<S: Simd> Forces<'_, S> {
    /// The acceleration by every force but the air's.
    #[inline(always)]
    pub(crate) fn drive(&mut self, simd: S, stage: usize, probe: &Probe<S>) -> Vec3Octet<S> {
        let local = self.fields[STAGE_SAMPLES[stage]].drive(simd, probe, self.caches);
        match self.mutual.get(stage) {
            Some(&mutual) => local + mutual,
            None => local,
        }
    }

    /// The mean acceleration in a step of either of Euler's schemes, and the lanes in which that step is implicit.
    #[inline(always)]
    pub(crate) fn euler(
        &self,
        simd: S,
        start: &Probe<S>,
        drive: Vec3Octet<S>,
        seconds: Octet<S>,
    ) -> (Vec3Octet<S>, OctetMask<S>) {
        let air = &self.fields[0].air;
        let none = OctetMask::splat(simd, false);
        if air.is_empty() {
            return (drive, none);
        }
        let one = Octet::splat(simd, 1.0);
        let acceleration = drive + air.force(simd, start.velocity) * (one / start.mass);
        match self.stiff(simd, Integrator::Euler, start, drive, seconds) {
            None => (acceleration, none),
            Some(Stiff { lanes, velocity }) => {
                (Vec3Octet::select(lanes, (velocity - start.velocity) * (one / seconds), acceleration), lanes)
            }
        }
    }

    /// The state after a step. Here and below, `drive` is that of the first stage.
    #[inline(always)]
    pub(crate) fn integrate(
        &mut self,
        simd: S,
        integrator: Integrator,
        start: &Probe<S>,
        drive: Vec3Octet<S>,
        seconds: Octet<S>,
    ) -> Phase<S> {
        if integrator == Integrator::Rk4 {
            return self.runge_kutta(simd, start, drive, seconds, 4);
        }
        let (acceleration, is_implicit) = self.euler(simd, start, drive, seconds);
        let velocity = start.velocity + acceleration * seconds;
        let moving = match integrator {
            Integrator::Euler => Vec3Octet::select(is_implicit, velocity, start.velocity),
            _ => velocity,
        };
        Phase { position: start.position + moving * seconds, velocity }
    }

    /// The state after all four `stages`, or after fewer, the state at which the next asks for forces.
    #[inline(always)]
    pub(crate) fn runge_kutta(
        &mut self,
        simd: S,
        start: &Probe<S>,
        mut drive: Vec3Octet<S>,
        seconds: Octet<S>,
        stages: usize,
    ) -> Phase<S> {
        let zero = Vec3Octet::splat(simd, Vec3::ZERO);
        let inverse_mass = Octet::splat(simd, 1.0) / start.mass;
        let mut mean_velocity = zero;
        let mut mean_acceleration = zero;
        let mut probe = *start;
        let stiff = self.stiff(simd, Integrator::Rk4, start, drive, seconds);
        for stage in 0..stages {
            if stage > 0 {
                drive = self.drive(simd, stage, &probe);
            }
            let acceleration = drive + self.fields[STAGE_SAMPLES[stage]].air.force(simd, probe.velocity) * inverse_mass;
            mean_velocity += probe.velocity * STAGE_WEIGHTS[stage];
            mean_acceleration += acceleration * STAGE_WEIGHTS[stage];
            let (reach, moving, gaining) = match stage {
                3 => (seconds, mean_velocity, mean_acceleration),
                _ => (seconds * STAGE_REACHES[stage], probe.velocity, acceleration),
            };
            probe.position = start.position + moving * reach;
            probe.velocity = start.velocity + gaining * reach;
            if let Some(Stiff { lanes, velocity }) = stiff {
                probe.position = Vec3Octet::select(lanes, start.position + velocity * reach, probe.position);
                probe.velocity = Vec3Octet::select(lanes, velocity, probe.velocity);
            }
        }
        Phase { position: probe.position, velocity: probe.velocity }
    }

    #[inline(always)]
    fn stiff(
        &self,
        simd: S,
        integrator: Integrator,
        start: &Probe<S>,
        drive: Vec3Octet<S>,
        seconds: Octet<S>,
    ) -> Option<Stiff<S>> {
        let fields = if integrator == Integrator::Rk4 { &self.fields[..] } else { &self.fields[..1] };
        let unresisted = start.velocity + drive * seconds;
        let mut slope = Octet::splat(simd, 0.0);
        for field in fields {
            slope = max(field.air.slope(simd, [start.velocity, unresisted]), slope);
        }
        let lanes = (slope * seconds).simd_gt(start.mass * integrator.stiffest_drag());
        if !lanes.any_true() {
            return None;
        }
        let air = &fields[fields.len() - 1].air;
        Some(Stiff { lanes, velocity: air.backward_euler(simd, start.velocity, unresisted, seconds / start.mass) })
    }
}

/// The same steps for one particle.
#[cfg(test)]
mod plain {
    use anim_math::Random;
    use anim_math::simd::{OCTET, SimdLevel};
    use fearless_simd::dispatch;

    use super::*;
    use crate::{Drag, Force};

    const SECONDS: f32 = 0.05;
    const GRAVITY: Vec3 = Vec3::new(0.0, -9.0, 1.0);
    const WIND: Vec3 = Vec3::new(2.0, 0.0, 0.0);

    fn acceleration(velocity: Vec3, mass: f32) -> Vec3 {
        let flow = WIND - velocity;
        GRAVITY + flow * (0.5 + 0.2 * flow.length()) / mass
    }

    /// The move and the new velocity.
    fn step(integrator: Integrator, velocity: Vec3, mass: f32) -> [Vec3; 2] {
        let first = acceleration(velocity, mass);
        let after = velocity + first * SECONDS;
        match integrator {
            Integrator::Euler => [velocity * SECONDS, after],
            Integrator::SymplecticEuler => [after * SECONDS, after],
            Integrator::Rk4 => {
                let second = acceleration(velocity + first * SECONDS / 2.0, mass);
                let third = acceleration(velocity + second * SECONDS / 2.0, mass);
                let fourth = acceleration(velocity + third * SECONDS, mass);
                [
                    (velocity + (first + second + third) * SECONDS / 6.0) * SECONDS,
                    velocity + (first + (second + third) * 2.0 + fourth) * SECONDS / 6.0,
                ]
            }
        }
    }

    #[test]
    fn a_heavy_lane_takes_the_textbook_step_and_a_light_one_backward_eulers() {
        let forces = [Force::Gravity(GRAVITY), Drag { quadratic: 0.2, ..Drag::linear(0.5).in_wind(WIND) }.into()];
        let mut fields: [Field; 3] = Default::default();
        fields.iter_mut().for_each(|field| field.prepare(forces.iter(), 0.0));
        let mut random = Random::new(2);
        for integrator in [Integrator::Euler, Integrator::SymplecticEuler, Integrator::Rk4] {
            dispatch!(SimdLevel::best().token(), simd => {
                let start = Probe {
                    position: Vec3Octet::splat(simd, Vec3::ZERO),
                    velocity: Vec3Octet::from_fn(simd, |_| random.in_cube() * 3.0),
                    mass: Octet::from_fn(simd, |lane| if lane % 2 == 0 { 1.0 + lane as f32 } else { 0.005 }),
                    used: OCTET,
                };
                let mut forces = Forces { fields: &fields, mutual: &[], caches: &mut [NoiseCache::EMPTY] };
                let drive = forces.drive(simd, 0, &start);
                let end = forces.integrate(simd, integrator, &start, drive, Octet::splat(simd, SECONDS));
                for lane in 0..OCTET {
                    let got = [end.position.lane(lane), end.velocity.lane(lane)];
                    let implicit = start.velocity.lane(lane) + acceleration(got[1], start.mass[lane]) * SECONDS;
                    let explicit = step(integrator, start.velocity.lane(lane), start.mass[lane]);
                    let want = if lane % 2 == 0 { explicit } else { [got[1] * SECONDS, implicit] };
                    assert!(got[0].abs_diff_eq(want[0], 1e-5) && got[1].abs_diff_eq(want[1], 1e-4), "{got:?} {want:?}");
                }
            });
        }
    }
}
