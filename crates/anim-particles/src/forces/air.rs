//! Drag and wind, and the step that is stable however light a particle is.
//!
//! With `u` the velocity through the air, `du/dt = A - (b + c |u|) u / m`, where `A` is every other acceleration. The
//! stiffness of a step `h` is `h (b + 2 c |u|) / m`. An explicit step that is too stiff overshoots the wind, so there
//! the step is backward Euler, which has the right terminal velocity and stopping distance at any stiffness.

use anim_math::Vec3;
use anim_math::simd::{Octet, Vec3Octet, max, min};
use fearless_simd::prelude::*;

use super::Drag;

/// All the drags on one system at one instant.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Air {
    /// The sum of the linear coefficients.
    pub(crate) linear: f32,
    /// The force of the linear terms on a particle that stands still.
    pub(crate) push: Vec3,
    /// Each quadratic coefficient, and its wind.
    quadratic: Vec<(f32, Vec3)>,
}

/// The air as each lane meets it. The force is `push - coefficient * velocity`.
struct Resistance<S: Simd> {
    push: Vec3Octet<S>,
    coefficient: Octet<S>,
}

impl Air {
    pub(super) fn clear(&mut self) {
        self.linear = 0.0;
        self.push = Vec3::ZERO;
        self.quadratic.clear();
    }

    pub(super) fn add(&mut self, drag: &Drag) {
        self.linear += drag.linear;
        self.push += drag.wind * drag.linear;
        if drag.quadratic != 0.0 {
            self.quadratic.push((drag.quadratic, drag.wind));
        }
    }

    pub(super) fn is_linear(&self) -> bool {
        self.quadratic.is_empty()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.linear == 0.0 && self.is_linear()
    }

    pub(super) fn numbers(&self) -> impl Iterator<Item = f32> {
        let terms = self.quadratic.iter().copied().chain([(self.linear, self.push)]);
        terms.flat_map(|(coefficient, vector)| vector.extend(coefficient).to_array())
    }

    #[inline(always)]
    pub(super) fn force<S: Simd>(&self, simd: S, velocity: Vec3Octet<S>) -> Vec3Octet<S> {
        let mut force = Vec3Octet::splat(simd, self.push) - velocity * self.linear;
        for &(coefficient, wind) in &self.quadratic {
            let flow = Vec3Octet::splat(simd, wind) - velocity;
            force += flow * (flow.length() * coefficient);
        }
        force
    }

    /// The most that the force changes for each unit of velocity, between two velocities.
    #[inline(always)]
    pub(super) fn slope<S: Simd>(&self, simd: S, velocities: [Vec3Octet<S>; 2]) -> Octet<S> {
        let mut slope = Octet::splat(simd, self.linear);
        for &(coefficient, wind) in &self.quadratic {
            let wind = Vec3Octet::splat(simd, wind);
            let flows = [wind - velocities[0], wind - velocities[1]];
            slope += max(flows[0].dot(flows[0]), flows[1].dot(flows[1])).sqrt() * (2.0 * coefficient);
        }
        slope
    }

    #[inline(always)]
    fn resistance<S: Simd>(&self, simd: S, velocity: Vec3Octet<S>) -> Resistance<S> {
        let mut sum =
            Resistance { push: Vec3Octet::splat(simd, self.push), coefficient: Octet::splat(simd, self.linear) };
        for &(coefficient, wind) in &self.quadratic {
            let wind = Vec3Octet::splat(simd, wind);
            // The floor gives a particle that moves with the wind some wind to be measured against.
            let own = max((wind - velocity).length(), Octet::splat(simd, 1e-12)) * coefficient;
            sum.push += wind * own;
            sum.coefficient += own;
        }
        sum
    }

    /// Solves `v = unresisted + mobility * force(v)`, where `mobility` is the step over the mass. `before` is the
    /// velocity at the start of the step.
    #[inline(always)]
    pub(super) fn backward_euler<S: Simd>(
        &self,
        simd: S,
        before: Vec3Octet<S>,
        unresisted: Vec3Octet<S>,
        mobility: Octet<S>,
    ) -> Vec3Octet<S> {
        let zero = Octet::splat(simd, 0.0);
        // In one wind the speed through the air is the root of a quadratic. Several count as their weighted mean.
        let Resistance { push, coefficient } = self.resistance(simd, before);
        let wind = push * ((zero + 1.0) / max(coefficient, zero + 1e-30));
        let speed_before = (before - wind).length();
        let quadratic = zero + self.quadratic.iter().map(|term| term.0).sum::<f32>();
        let quadratic = min(coefficient / speed_before, quadratic);
        let linear = max(coefficient - quadratic * speed_before, zero) * mobility + 1.0;
        let flow = unresisted - wind;
        let root = (linear * linear + quadratic * mobility * flow.length() * 4.0).sqrt();
        let mut velocity = wind + flow * ((zero + 2.0) / (linear + root));
        // Newton's method mends what that mean leaves out.
        for _ in 0..if self.is_linear() { 0 } else { 3 } {
            let residual = unresisted - velocity + self.force(simd, velocity) * mobility;
            let slope = self.slope(simd, [velocity, velocity]);
            velocity += residual * ((zero + 1.0) / (slope * mobility + 1.0));
        }
        velocity
    }
}
