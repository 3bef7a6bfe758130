//! What every solver of matter needs of one step: the forces, the air and the colliders.

use std::ops::Range;

use anim_math::simd::{HalfBlock, Octet, SimdLevel, Vec3Octet};
use anim_math::{Block, Columns, Vec3};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::AnchorId;
use crate::acting::acting_on;
use crate::chunks::{Rows, first_of_octet, in_chunks, in_shares, vector_at};
use crate::colliders::{Mover, Obstacles};
use crate::forces::{Forces, MutualStages, NoiseCache, Probe};
use crate::particles::column::{COUNT, MASS, POSITION, RADIUS, VELOCITY};
use crate::plan::Plan;
use crate::vectors::{Vectors, VectorsMut};
use crate::{Drag, Force, Motion, Particles, SimulationError, Substance, Surroundings, SystemId};

/// The blocks to a task of a pass that does little with each. One thread for all would draw every row into its own cache.
pub(super) const LIGHT_PASS: usize = 256;

#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    pub(crate) level: SimdLevel,
    pub(crate) surroundings: &'a Surroundings,
    pub(crate) system: SystemId,
    /// Its fields leave out drag and wind.
    pub(crate) plan: &'a Plan,
    /// Accelerations by other particles and by rigid bodies. It has no rows where there are none.
    pub(crate) mutual: &'a Columns,
    pub(crate) number: i64,
}

/// The drags and winds on a system.
pub(super) struct Air(Vec<Drag>);

impl Air {
    /// The mean acceleration over `seconds` of a `mass` that feels a `share` of the drag. It is by backward Euler, so
    /// nothing is so light that it overshoots the wind.
    pub(super) fn pull(&self, velocity: Vec3, share: f32, mass: f32, seconds: f32) -> Vec3 {
        let mut force = Vec3::ZERO;
        let mut drag = 0.0;
        for air in &self.0 {
            let flow = air.wind - velocity;
            let own = (air.linear + air.quadratic * flow.length()) * share;
            force += flow * own;
            drag += own;
        }
        force / (mass + drag * seconds)
    }
}

impl Step<'_> {
    pub(super) fn substance(&self) -> Option<Substance> {
        self.plan.substance
    }

    pub(super) fn anchor(&self, anchor: Option<AnchorId>) -> Motion {
        self.surroundings.anchor(anchor)
    }

    /// None where there is no drag or wind.
    pub(super) fn air(&self) -> Option<Air> {
        let forces = acting_on(&self.surroundings.forces, self.system);
        let drags: Vec<Drag> =
            forces.filter_map(|force| if let Force::Drag(drag) = force.0[1] { Some(drag) } else { None }).collect();
        (!drags.is_empty()).then_some(Air(drags))
    }

    /// The acceleration by all but the air, if it is the same for every particle.
    pub(super) fn uniform_acceleration(&self) -> Option<Vec3> {
        // Without the air, the only linear force is gravity.
        (self.plan.is_linear && self.mutual.is_empty()).then(|| self.plan.fields[0].gravity)
    }

    /// Fills the first three columns of `accelerations` with all but the air's.
    pub(super) fn accelerate(&self, particles: &Particles, accelerations: &mut Columns) {
        accelerations.resize(particles.len());
        if let Some(uniform) = self.uniform_acceleration() {
            (0..3).for_each(|axis| accelerations.column_mut(axis).fill(uniform[axis]));
            return;
        }
        let task = |rows| dispatch!(self.level.token(), simd => accelerate(simd, self, &particles.table, rows));
        in_chunks(Rows::of(accelerations), 64, &task, &|(), ()| ());
    }

    /// Adds the air's pull on particles that each feel it as a `mass` would.
    pub(super) fn blow(&self, particles: &Particles, mass: f32, accelerations: &mut Columns) {
        let Some(air) = self.air() else { return };
        let velocities = Vectors(particles.velocities());
        let mut sums = VectorsMut::of(accelerations, 0);
        (0..particles.len()).for_each(|row| sums.add(row, air.pull(velocities.at(row), 1.0, mass, self.plan.seconds)));
    }

    /// The colliders during one of `count` equal substeps.
    pub(super) fn prepare(&self, obstacles: &mut Obstacles, substep: u32, count: u32) {
        let shares = [substep, substep + 1].map(|end| end as f32 / count as f32);
        self.surroundings.prepare(obstacles, self.system, shares, self.plan.seconds / count as f32);
        obstacles.deaden();
    }

    /// Applies the colliders to particles that have just moved.
    pub(super) fn collide(&self, moves: &Moves<'_>, particles: &mut Particles) {
        if !moves.obstacles.is_empty() {
            let task = |rows| dispatch!(self.level.token(), simd => collide(simd, moves, rows));
            let blocks = if moves.obstacles.has_only_planes() { LIGHT_PASS } else { 16 };
            in_chunks(Rows::of(&mut particles.table), blocks, &task, &|(), ()| ());
        }
    }

    pub(super) fn check_finite(&self, particles: &Particles) -> Result<(), SimulationError> {
        let task = |rows: Range<usize>| {
            let mut columns = (0..MASS).map(|column| &particles.table.column(column)[rows.clone()]);
            columns.all(|values| dot(values, values).is_finite())
        };
        if in_shares(0..particles.len(), LIGHT_PASS, &task, &|a, b| a && b) { Ok(()) } else { Err(self.blow_up()) }
    }

    pub(super) fn blow_up(&self) -> SimulationError {
        SimulationError::BlowUp { system: self.system, time: self.plan.end }
    }
}

/// How particles have come to where they are.
pub(super) struct Moves<'a> {
    pub(super) obstacles: &'a Obstacles,
    /// Three columns.
    pub(super) starts: &'a Columns,
    pub(super) seconds: f32,
    /// The share of its radius at which a particle touches.
    pub(super) reach: f32,
    /// Inverse masses. A particle with none is pinned, and passes through anything.
    pub(super) weights: Option<&'a [Block]>,
}

#[simd]
fn accelerate<S: Simd>(simd: S, step: &Step<'_>, table: &Columns, mut rows: Rows<'_, 3>) {
    let caches = &mut [NoiseCache::EMPTY];
    for index in 0..rows.octets() {
        let octet = rows.first_octet() + index;
        let probe = Probe::load(simd, table, octet, rows.used_in_octet(index));
        let mutual = MutualStages::load(simd, step.mutual, octet);
        let mut forces = Forces { fields: &step.plan.fields, mutual: mutual.stages(), caches };
        rows.store_octet(0, index, forces.drive(simd, 0, &probe));
    }
}

#[simd]
fn collide<S: Simd>(simd: S, moves: &Moves<'_>, mut rows: Rows<'_, COUNT>) {
    let zero = Vec3Octet::splat(simd, Vec3::ZERO);
    for index in 0..rows.octets() {
        let octet = rows.first_octet() + index;
        let mut used = first_of_octet(simd, rows.used_in_octet(index));
        if let Some(weights) = moves.weights {
            used &= bytemuck::cast_slice::<_, HalfBlock>(weights)[octet].load(simd).simd_gt(0.0);
        }
        let mut mover = Mover {
            start: vector_at(simd, moves.starts, 0, octet),
            position: rows.load_octet(simd, POSITION, index),
            velocity: rows.load_octet(simd, VELOCITY, index),
            radius: rows.halves(RADIUS)[index].load(simd) * moves.reach,
            change: zero,
            seconds: Octet::splat(simd, moves.seconds),
            lag: 0.5,
            spin: None,
        };
        if !(used & moves.obstacles.cull(simd, [mover.start, mover.position], mover.radius)).any_true() {
            continue;
        }
        moves.obstacles.resolve(simd, &mut mover, used, &mut None);
        rows.store_octet(POSITION, index, mover.position);
        rows.store_octet(VELOCITY, index, mover.velocity);
    }
}

/// Copies the positions into the three columns of `starts`.
pub(super) fn note_starts(particles: &Particles, starts: &mut Columns) {
    starts.resize(particles.len());
    starts.columns_mut().zip(particles.positions()).for_each(|(start, now)| start.copy_from_slice(now));
}

/// `sum(a * b)`, in an order that is the same on every machine.
pub(super) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sums = [0.0f32; 16];
    let (a, a_rest) = a.as_chunks::<16>();
    let (b, b_rest) = b.as_chunks::<16>();
    for (a, b) in a.iter().zip(b) {
        (0..16).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}
