//! The states at which Runge-Kutta asks for the forces between particles.

use anim_math::Columns;
use anim_math::simd::{Octet, SimdLevel};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::chunks::{Rows, in_chunks};
use crate::forces::{Forces, MutualStages, NoiseCache, Probe};
use crate::particles::column::{POSITION, VELOCITY};
use crate::population::Population;

/// Fills `staged` with the positions and velocities at a stage, from the mutual accelerations of the stages before it.
/// Those stages' local forces are worked out again, which is little beside the mutual ones.
pub(super) fn stage_state(level: SimdLevel, population: &Population, stage: usize, staged: &mut Columns) {
    staged.resize(population.mutual.len());
    let task = |rows| dispatch!(level.token(), simd => stage_chunk(simd, population, stage, rows));
    in_chunks(Rows::of(staged), 128, &task, &|(), ()| ());
}

#[simd]
fn stage_chunk<S: Simd>(simd: S, population: &Population, stage: usize, mut rows: Rows<'_, 6>) {
    let table = &population.particles.table;
    let plan = &population.plans[0];
    let caches = &mut [NoiseCache::EMPTY];
    for index in 0..rows.octets() {
        let octet = rows.first_octet() + index;
        let start = Probe::load(simd, table, octet, rows.used_in_octet(index));
        let mutual = MutualStages::load(simd, &population.mutual, octet);
        let mut forces = Forces { fields: &plan.fields, mutual: mutual.stages(), caches };
        let drive = forces.drive(simd, 0, &start);
        let phase = forces.runge_kutta(simd, &start, drive, Octet::splat(simd, plan.seconds), stage);
        rows.store_octet(POSITION, index, phase.position);
        rows.store_octet(VELOCITY, index, phase.velocity);
    }
}
