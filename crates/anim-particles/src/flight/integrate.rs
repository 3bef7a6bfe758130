//! The integrators, under any forces.

use anim_math::simd::{Lanes, SimdLevel, Vec3Lanes};
use anim_math::{Columns, Vec3};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::Plan;
use crate::Integrator;
use crate::chunks::{Divisible, Rows, in_chunks};
use crate::forces::Probe;
use crate::particles::column::{MASS, POSITION, VELOCITY};
use crate::system::Population;

/// For each stage of Runge-Kutta: whether it is at the start, the middle or the end of the step.
pub(crate) const STAGE_SAMPLES: [usize; 4] = [0, 1, 1, 2];
/// Its weight in the result.
pub(super) const STAGE_WEIGHTS: [f32; 4] = [1.0 / 6.0, 1.0 / 3.0, 1.0 / 3.0, 1.0 / 6.0];
/// How far into the step its slopes carry the next stage.
pub(super) const STAGE_REACHES: [f32; 4] = [0.5, 0.5, 1.0, 0.0];

/// Every force on one block during one step.
pub(crate) struct Forces<'a> {
    pub(crate) plan: &'a Plan,
    pub(crate) mutual: Option<&'a Columns>,
    pub(crate) block: usize,
}

impl Forces<'_> {
    #[inline(always)]
    pub(crate) fn acceleration<S: Simd>(&self, simd: S, stage: usize, probe: &Probe<S>) -> Vec3Lanes<S> {
        let local = self.plan.fields[STAGE_SAMPLES[stage]].acceleration(simd, probe);
        match self.mutual {
            Some(mutual) => local + load(simd, mutual, 3 * stage, self.block),
            None => local,
        }
    }

    /// The position and velocity after a step, or those at which stage `stop_at` of Runge-Kutta asks for forces.
    #[inline(always)]
    pub(super) fn integrate<S: Simd>(
        &self,
        simd: S,
        integrator: Integrator,
        start: &Probe<S>,
        seconds: Lanes<S>,
        stop_at: Option<usize>,
    ) -> (Vec3Lanes<S>, Vec3Lanes<S>) {
        let zero = Vec3Lanes::splat(simd, Vec3::ZERO);
        let (mut probe, mut mean_velocity, mut mean_acceleration) = (*start, zero, zero);
        for stage in 0..stop_at.unwrap_or(4) {
            let acceleration = self.acceleration(simd, stage, &probe);
            if integrator != Integrator::Rk4 {
                let velocity = start.velocity + acceleration * seconds;
                let moving = if integrator == Integrator::Euler { start.velocity } else { velocity };
                return (start.position + moving * seconds, velocity);
            }
            mean_velocity += probe.velocity * STAGE_WEIGHTS[stage];
            mean_acceleration += acceleration * STAGE_WEIGHTS[stage];
            let reach = seconds * STAGE_REACHES[stage];
            (probe.position, probe.velocity) =
                (start.position + probe.velocity * reach, start.velocity + acceleration * reach);
        }
        match stop_at {
            Some(_) => (probe.position, probe.velocity),
            None => (start.position + mean_velocity * seconds, start.velocity + mean_acceleration * seconds),
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, table: &Columns, first: usize, block: usize) -> Vec3Lanes<S> {
    Vec3Lanes::load(
        simd,
        [&table.blocks(first)[block], &table.blocks(first + 1)[block], &table.blocks(first + 2)[block]],
    )
}

/// Fills `staged` with the positions and velocities at a stage of Runge-Kutta, from the mutual accelerations of the
/// stages before it. Those stages' local forces are worked out again, which is little beside the mutual ones.
pub(crate) fn stage_state(level: SimdLevel, population: &Population, stage: usize, staged: &mut Columns) {
    staged.resize(population.mutual.len());
    let task = |rows| dispatch!(level.token(), simd => stage_chunk(simd, population, stage, rows));
    in_chunks(Rows::of(staged), 128, &task, &|(), ()| ());
}

#[simd]
fn stage_chunk<S: Simd>(simd: S, population: &Population, stage: usize, mut rows: Rows<'_, 6>) {
    let (table, plan) = (&population.particles.table, &population.plans[0]);
    for index in 0..rows.blocks() {
        let block = rows.first_block + index;
        let (position, velocity) = (load(simd, table, POSITION, block), load(simd, table, VELOCITY, block));
        let start =
            Probe { position, velocity, mass: table.blocks(MASS)[block].load(simd), used: rows.used_lanes(index) };
        let forces = Forces { plan, mutual: Some(&population.mutual), block };
        let (position, velocity) =
            forces.integrate(simd, Integrator::Rk4, &start, Lanes::splat(simd, plan.seconds), Some(stage));
        position.store(rows.vector_mut(POSITION, index));
        velocity.store(rows.vector_mut(VELOCITY, index));
    }
}
