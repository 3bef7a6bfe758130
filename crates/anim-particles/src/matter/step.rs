//! What every solver of matter needs of one step: the forces, the air and the colliders.

use anim_math::simd::{Lanes, Mask, SimdLevel, Vec3Lanes};
use anim_math::{Block, Columns, Vec3};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{AnchorId, Substance};
use crate::chunks::{Divisible, Rows, first_lanes, in_chunks};
use crate::colliders::{Mover, Obstacles};
use crate::flight::{Forces, Plan};
use crate::forces::Probe;
use crate::particles::column::{COUNT, MASS, POSITION, RADIUS, VELOCITY};
use crate::surroundings::acting_on;
use crate::{Drag, Force, Motion, Particles, SimulationError, Surroundings, SystemId};

pub(crate) struct Step<'a> {
    pub(crate) level: SimdLevel,
    pub(crate) surroundings: &'a Surroundings,
    pub(crate) system: SystemId,
    /// Its fields leave out drag and wind.
    pub(crate) plan: &'a Plan,
    pub(crate) mutual: Option<&'a Columns>,
    pub(crate) number: i64,
}

/// The drags and winds on a system.
pub(super) struct Air(Vec<Drag>);

impl Air {
    /// The mean acceleration over `seconds` of a `mass` that feels a `share` of the drag. It is by backward Euler, so
    /// nothing is so light that it overshoots the wind.
    pub(super) fn pull(&self, velocity: Vec3, share: f32, mass: f32, seconds: f32) -> Vec3 {
        let (mut force, mut drag) = (Vec3::ZERO, 0.0);
        for air in &self.0 {
            let flow = air.wind - velocity;
            let own = (air.linear + air.quadratic * flow.length()) * share;
            (force, drag) = (force + flow * own, drag + own);
        }
        force / (mass + drag * seconds)
    }
}

impl Step<'_> {
    pub(super) fn substance(&self) -> Option<Substance> {
        self.surroundings.substances.iter().rfind(|(id, _)| *id == self.system).map(|own| own.1)
    }

    /// One that is not listed is the world's frame.
    pub(super) fn anchor(&self, anchor: Option<AnchorId>) -> Motion {
        anchor.and_then(|anchor| self.surroundings.anchors.get(anchor.0 as usize)).copied().unwrap_or_default()
    }

    /// None where there is no drag or wind.
    pub(super) fn air(&self) -> Option<Air> {
        let forces = acting_on(&self.surroundings.forces, self.system);
        let drags: Vec<Drag> =
            forces.filter_map(|force| if let Force::Drag(drag) = force.0[1] { Some(drag) } else { None }).collect();
        (!drags.is_empty()).then_some(Air(drags))
    }

    /// Fills the first three columns of `accelerations` with all but the air's.
    pub(super) fn accelerate(&self, particles: &Particles, accelerations: &mut Columns) {
        accelerations.resize(particles.len());
        let task = |rows| dispatch!(self.level.token(), simd => accelerate(simd, self, &particles.table, rows));
        in_chunks(
            Rows::of(accelerations),
            if self.plan.fields[0].is_linear() { 4096 } else { 64 },
            &task,
            &|(), ()| (),
        );
    }

    /// Adds the air's pull on particles that each feel it as a `mass` would.
    pub(super) fn blow(&self, particles: &Particles, mass: f32, accelerations: &mut Columns) {
        let Some(air) = self.air() else { return };
        let (velocities, mut sums) = (Vectors(particles.velocities()), VectorsMut::of(accelerations, 0));
        (0..particles.len()).for_each(|row| sums.add(row, air.pull(velocities.at(row), 1.0, mass, self.plan.seconds)));
    }

    /// The colliders during one of `count` equal substeps.
    pub(super) fn prepare(&self, obstacles: &mut Obstacles, substep: u32, count: u32) {
        let shares = [substep, substep + 1].map(|end| end as f32 / count as f32);
        obstacles.prepare(self.surroundings, self.system, shares, self.plan.seconds / count as f32);
        obstacles.deaden();
    }

    /// Applies the colliders to particles that have just moved.
    pub(super) fn collide(&self, moves: &Moves<'_>, particles: &mut Particles) {
        if !moves.obstacles.is_empty() {
            let task = |rows| dispatch!(self.level.token(), simd => collide(simd, moves, rows));
            let blocks = if moves.obstacles.has_only_planes() { 512 } else { 16 };
            in_chunks(Rows::of(&mut particles.table), blocks, &task, &|(), ()| ());
        }
    }

    pub(super) fn check_finite(&self, particles: &Particles) -> Result<(), SimulationError> {
        let is_finite = |values: &[f32]| dot(values, values).is_finite();
        if (0..MASS).all(|column| is_finite(particles.table.column(column))) { Ok(()) } else { Err(self.blow_up()) }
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

#[inline(always)]
fn load<S: Simd>(simd: S, table: &Columns, first: usize, block: usize) -> Vec3Lanes<S> {
    Vec3Lanes::load(
        simd,
        [&table.blocks(first)[block], &table.blocks(first + 1)[block], &table.blocks(first + 2)[block]],
    )
}

#[simd]
fn accelerate<S: Simd>(simd: S, step: &Step<'_>, table: &Columns, mut rows: Rows<'_, 3>) {
    for index in 0..rows.blocks() {
        let block = rows.first_block + index;
        let (position, velocity) = (load(simd, table, POSITION, block), load(simd, table, VELOCITY, block));
        let probe =
            Probe { position, velocity, mass: table.blocks(MASS)[block].load(simd), used: rows.used_lanes(index) };
        Forces { plan: step.plan, mutual: step.mutual, block }
            .acceleration(simd, 0, &probe)
            .store(rows.vector_mut(0, index));
    }
}

#[simd]
fn collide<S: Simd>(simd: S, moves: &Moves<'_>, mut rows: Rows<'_, COUNT>) {
    let zero = Vec3Lanes::splat(simd, Vec3::ZERO);
    for index in 0..rows.blocks() {
        let (block, mut used) = (rows.first_block + index, first_lanes(simd, rows.used_lanes(index)));
        if let Some(weights) = moves.weights {
            used &= weights[block].load(simd).simd_gt(0.0);
        }
        let before = Mover {
            start: load(simd, moves.starts, 0, block),
            position: Vec3Lanes::load(simd, rows.vector(POSITION, index)),
            velocity: Vec3Lanes::load(simd, rows.vector(VELOCITY, index)),
            radius: rows.columns[RADIUS][index].load(simd) * moves.reach,
            change: zero,
            seconds: Lanes::splat(simd, moves.seconds),
            lag: 0.5,
            hit: Mask::splat(simd, false),
            contact: zero,
            knock: zero,
            support: zero,
        };
        let mut mover = before;
        moves.obstacles.resolve(simd, &mut mover, used);
        Vec3Lanes::select(used, mover.position, before.position).store(rows.vector_mut(POSITION, index));
        Vec3Lanes::select(used, mover.velocity, before.velocity).store(rows.vector_mut(VELOCITY, index));
    }
}

/// Three columns, a row at a time.
#[derive(Clone, Copy)]
pub(super) struct Vectors<'a>(pub(super) [&'a [f32]; 3]);

impl<'a> Vectors<'a> {
    pub(super) fn of(table: &'a Columns, first: usize) -> Self {
        Self([0, 1, 2].map(|axis| table.column(first + axis)))
    }

    /// Without the first `rows`.
    pub(super) fn after(self, rows: usize) -> Self {
        Self(self.0.map(|column| &column[rows..]))
    }

    #[inline(always)]
    pub(super) fn at(&self, row: usize) -> Vec3 {
        Vec3::new(self.0[0][row], self.0[1][row], self.0[2][row])
    }
}

/// The same, to change.
pub(super) struct VectorsMut<'a>(pub(super) [&'a mut [f32]; 3]);

impl<'a> VectorsMut<'a> {
    pub(super) fn of(table: &'a mut Columns, first: usize) -> Self {
        Self::next(&mut table.columns_mut().skip(first))
    }

    /// Positions and velocities.
    pub(super) fn motion(particles: &'a mut Particles) -> [Self; 2] {
        let mut columns = particles.table.columns_mut();
        [Self::next(&mut columns), Self::next(&mut columns)]
    }

    fn next(columns: &mut impl Iterator<Item = &'a mut [f32]>) -> Self {
        Self(std::array::from_fn(|_| columns.next().unwrap_or_default()))
    }

    #[inline(always)]
    pub(super) fn at(&self, row: usize) -> Vec3 {
        Vec3::new(self.0[0][row], self.0[1][row], self.0[2][row])
    }

    #[inline(always)]
    pub(super) fn set(&mut self, row: usize, vector: Vec3) {
        (self.0[0][row], self.0[1][row], self.0[2][row]) = vector.into();
    }

    #[inline(always)]
    pub(super) fn add(&mut self, row: usize, change: Vec3) {
        self.set(row, self.at(row) + change);
    }
}

/// Copies the positions into the three columns of `starts`.
pub(super) fn note_starts(particles: &Particles, starts: &mut Columns) {
    starts.resize(particles.len());
    starts.columns_mut().zip(particles.positions()).for_each(|(start, now)| start.copy_from_slice(now));
}

/// `sum(a * b)`, in an order that is the same on every machine.
pub(super) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let (mut sums, (a, a_rest), (b, b_rest)) = ([0.0f32; 16], a.as_chunks::<16>(), b.as_chunks::<16>());
    for (a, b) in a.iter().zip(b) {
        (0..16).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}
