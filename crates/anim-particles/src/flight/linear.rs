//! A step under linear forces, `a = A - k v`. Every integrator's step is then an affine map of the velocity, which is
//! worked out once for all the steps that share their forces.

use anim_math::Vec3;
use anim_math::simd::{HalfBlock, Octet, OctetMask, Vec3Octet, max};
use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::tile::State;
use crate::Integrator;
use crate::colliders::Trajectory;
use crate::forces::{Field, STAGE_REACHES, STAGE_SAMPLES, STAGE_WEIGHTS};
use crate::plan::Plan;

/// `fixed + per_velocity * v`.
#[derive(Clone, Copy)]
struct Affine<S: Simd> {
    fixed: Vec3Octet<S>,
    per_velocity: Octet<S>,
}

impl<S: Simd> Affine<S> {
    #[inline(always)]
    fn plus(self, other: Self, factor: f32) -> Self {
        Self { fixed: self.fixed + other.fixed * factor, per_velocity: self.per_velocity + other.per_velocity * factor }
    }

    /// The acceleration in `field` at a `velocity` that is itself affine.
    #[inline(always)]
    fn acceleration(simd: S, field: &Field, inverse_mass: Octet<S>, velocity: Self) -> Self {
        let steady = Vec3Octet::splat(simd, field.gravity) + Vec3Octet::splat(simd, field.air.push) * inverse_mass;
        let damping = inverse_mass * field.air.linear;
        Self { fixed: steady - velocity.fixed * damping, per_velocity: -(velocity.per_velocity * damping) }
    }

    #[inline(always)]
    fn stored(self, unless: OctetMask<S>, instead: Self) -> [HalfBlock; 4] {
        let fixed = Vec3Octet::select(unless, instead.fixed, self.fixed);
        let per_velocity = unless.select(instead.per_velocity, self.per_velocity);
        [
            HalfBlock(fixed.x.to_array()),
            HalfBlock(fixed.y.to_array()),
            HalfBlock(fixed.z.to_array()),
            HalfBlock(per_velocity.to_array()),
        ]
    }
}

/// The step of one block. Each map is the x, y and z of its fixed part, and its factor.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Propagator {
    velocity_change: [HalfBlock; 4],
    displacement: [HalfBlock; 4],
}

impl Propagator {
    #[inline(always)]
    pub(super) fn new<S: Simd>(simd: S, integrator: Integrator, plan: &Plan, mass: Octet<S>) -> Self {
        let fields = &plan.fields;
        let seconds = plan.seconds;
        let one = Octet::splat(simd, 1.0);
        let inverse_mass = one / mass;
        let zero = Affine { fixed: Vec3Octet::splat(simd, Vec3::ZERO), per_velocity: Octet::splat(simd, 0.0) };
        let start = Affine { per_velocity: one, ..zero };
        let mut change = zero;
        let mut displacement = zero;
        if integrator == Integrator::Rk4 {
            let mut velocity = start;
            for stage in 0..4 {
                let acceleration = Affine::acceleration(simd, &fields[STAGE_SAMPLES[stage]], inverse_mass, velocity);
                displacement = displacement.plus(velocity, STAGE_WEIGHTS[stage] * seconds);
                change = change.plus(acceleration, STAGE_WEIGHTS[stage] * seconds);
                velocity = start.plus(acceleration, STAGE_REACHES[stage] * seconds);
            }
        } else {
            change = zero.plus(Affine::acceleration(simd, &fields[0], inverse_mass, start), seconds);
            displacement =
                zero.plus(if integrator == Integrator::Euler { start } else { start.plus(change, 1.0) }, seconds);
        }

        // Stiff drag takes a step of backward Euler, as it does among other forces.
        let used = if integrator == Integrator::Rk4 { &fields[..] } else { &fields[..1] };
        let drag = used.iter().map(|field| field.air.linear).fold(0.0, f32::max);
        let is_stiff = (mass * integrator.stiffest_drag()).simd_lt(drag * seconds);
        let Field { gravity, air, .. } = &used[used.len() - 1];
        let share = (one * seconds) / max(mass + air.linear * seconds, one * f32::MIN_POSITIVE);
        let force = Vec3Octet::splat(simd, *gravity) * mass + Vec3Octet::splat(simd, air.push);
        let implicit = Affine { fixed: force * share, per_velocity: max(share * -air.linear, -one) };
        Self {
            velocity_change: change.stored(is_stiff, implicit),
            displacement: displacement.stored(is_stiff, zero.plus(start.plus(implicit, 1.0), seconds)),
        }
    }

    #[inline(always)]
    pub(super) fn along<S: Simd>(&self, simd: S, axis: usize) -> AxisRule<S> {
        AxisRule {
            drift: self.displacement[axis].load(simd),
            span: self.displacement[3].load(simd),
            gain: self.velocity_change[axis].load(simd),
            damping: self.velocity_change[3].load(simd),
        }
    }

    /// Takes a step from `before` to `after`, and returns the new position. Lanes that are not `awake` have no
    /// velocity, and stay as they are. Each axis is finished before the next is begun, so that few registers are needed.
    #[inline(always)]
    pub(super) fn step<S: Simd>(
        &self,
        simd: S,
        before: &State,
        after: &mut State,
        awake: OctetMask<S>,
    ) -> Vec3Octet<S> {
        let zero = Octet::splat(simd, 0.0);
        let mut end = [zero; 3];
        for (axis, end) in end.iter_mut().enumerate() {
            let rule = self.along(simd, axis);
            let rule = AxisRule { drift: awake.select(rule.drift, zero), gain: awake.select(rule.gain, zero), ..rule };
            let [position, velocity] = rule.step([before.0[axis].load(simd), before.0[3 + axis].load(simd)]);
            after.0[axis].store(position);
            after.0[3 + axis].store(velocity);
            *end = position;
        }
        Vec3Octet { x: end[0], y: end[1], z: end[2] }
    }

    /// What holds the path of `steps` from a position and a velocity. Drag only ever shrinks the acceleration.
    #[inline(always)]
    pub(super) fn trajectory<S: Simd>(
        &self,
        simd: S,
        start: Vec3Octet<S>,
        velocity: Vec3Octet<S>,
        steps: usize,
    ) -> Trajectory<S> {
        let ([x, y, z, span], [vx, vy, vz, damping]) = (&self.displacement, &self.velocity_change);
        let span = span.load(simd);
        let steps = steps as f32;
        let displacement = Vec3Octet::load_halves(simd, [x, y, z]) + velocity * span;
        let change = Vec3Octet::load_halves(simd, [vx, vy, vz]) + velocity * damping.load(simd);
        Trajectory { start, straight: displacement * steps, bend: change * (span * (0.5 * steps * (steps - 1.0))) }
    }
}

/// A [`Propagator`] along one axis: `x += drift + span v`, and `v += gain + damping v`.
#[derive(Clone, Copy)]
pub(super) struct AxisRule<S: Simd> {
    drift: Octet<S>,
    span: Octet<S>,
    gain: Octet<S>,
    damping: Octet<S>,
}

impl<S: Simd> AxisRule<S> {
    #[inline(always)]
    pub(super) fn step(&self, [position, velocity]: [Octet<S>; 2]) -> [Octet<S>; 2] {
        [position + (self.drift + velocity * self.span), velocity + (self.gain + velocity * self.damping)]
    }

    /// The lanes with gravity or wind along the axis.
    #[inline(always)]
    pub(super) fn is_forced(&self) -> OctetMask<S> {
        self.drift.simd_ne(0.0) | self.gain.simd_ne(0.0)
    }

    /// The same as [`AxisRule::step`] where it is not forced. Only a negative zero would differ, and no
    /// particle has one.
    #[inline(always)]
    pub(super) fn step_unforced(&self, [position, velocity]: [Octet<S>; 2]) -> [Octet<S>; 2] {
        [position + velocity * self.span, velocity + velocity * self.damping]
    }
}
