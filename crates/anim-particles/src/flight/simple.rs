//! Steps under linear forces and planes alone, which is how most free particles spend their lives.
//!
//! Each block takes several steps in registers as if nothing were in the way. The few particles that may have
//! touched a plane are put back, gathered into full blocks, and taken through those steps one at a time. Neither loop
//! branches on a particle, and both do the same arithmetic.

use anim_math::Block;
use anim_math::simd::{LANES, Lanes, Vec3Lanes};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::linear::Propagator;
use super::{Plan, TILE, mover};
use crate::Integrator;
use crate::chunks::{Divisible, Rows, first_lanes};
use crate::colliders::Plane;
use crate::forces::Linear;
use crate::particles::column::{COUNT, MASS, POSITION, RADIUS, VELOCITY};

/// More steps in registers would save memory traffic, but send more particles the slow way.
const STEPS_AT_ONCE: usize = 8;

/// The blocks of gathered particles that are in hand at once.
const GATHERED_BLOCKS: usize = 8;

/// What is the same for all of a tile's steps.
#[derive(Clone, Copy)]
struct Stepper<'a, S: Simd> {
    simd: S,
    integrator: Integrator,
    forces: [Linear; 3],
    seconds: f32,
    /// Where all masses are the same.
    shared: Option<&'a Propagator<S>>,
}

impl<S: Simd> Stepper<'_, S> {
    #[inline(always)]
    fn propagator(&self, masses: &Block) -> Propagator<S> {
        match self.shared {
            Some(shared) => *shared,
            None => Propagator::new(self.simd, self.integrator, &self.forces, self.seconds, masses.load(self.simd)),
        }
    }
}

/// A bit for each row of a tile.
type Marks = [u16; TILE];

/// Takes a tile through simple steps that share their forces.
#[simd]
pub(super) fn fly<S: Simd>(simd: S, integrator: Integrator, plans: &[Plan], tile: &mut Rows<'_, COUNT>) {
    let (masses, mut differences) = (&*tile.columns[MASS], Lanes::splat(simd, 0.0));
    for block in masses {
        differences += (block.load(simd) - masses[0].0[0]).abs();
    }
    let (forces, seconds) = (plans[0].fields.each_ref().map(|field| field.linear), plans[0].seconds);
    let first = Propagator::new(simd, integrator, &forces, seconds, masses[0].load(simd));
    let stepper =
        Stepper { simd, integrator, forces, seconds, shared: differences.simd_eq(0.0).all_true().then_some(&first) };
    for plans in plans.chunks(STEPS_AT_ONCE) {
        if plans.len() == 1 || plans.iter().any(|plan| plan.obstacles.planes() != plans[0].obstacles.planes()) {
            one_at_a_time(simd, &stepper, plans, tile);
            continue;
        }
        // Each arm is its own loop, with the integrator a constant.
        let marks = match integrator {
            Integrator::Euler => all_at_once(Stepper { integrator: Integrator::Euler, ..stepper }, plans, tile),
            Integrator::SymplecticEuler => {
                all_at_once(Stepper { integrator: Integrator::SymplecticEuler, ..stepper }, plans, tile)
            }
            Integrator::Rk4 => all_at_once(Stepper { integrator: Integrator::Rk4, ..stepper }, plans, tile),
        };
        with_marked::<GATHERED_BLOCKS>(tile, marks, |gathered| one_at_a_time(simd, &stepper, plans, gathered));
    }
}

/// Leaves alone, and marks, the particles that may have touched a plane. The planes stand still.
#[inline(always)]
fn all_at_once<S: Simd>(stepper: Stepper<'_, S>, plans: &[Plan], tile: &mut Rows<'_, COUNT>) -> Marks {
    let (simd, blocks, mut marks) = (stepper.simd, tile.blocks().min(TILE), [0; TILE]);
    let (planes, seconds) = (plans[0].obstacles.planes(), plans[0].seconds * plans.len() as f32);
    // Two blocks at a time, because each step of one must wait for the step before.
    for block in (0..blocks).step_by(2) {
        let next = (block + 1).min(blocks - 1);
        let starts = [load(simd, tile, block), load(simd, tile, next)];
        let propagators =
            [stepper.propagator(&tile.columns[MASS][block]), stepper.propagator(&tile.columns[MASS][next])];
        let [mut one, mut other] = starts;
        for _ in plans {
            one = propagators[0].step(stepper.integrator, one.0, one.1);
            other = propagators[1].step(stepper.integrator, other.0, other.1);
        }
        for (index, block, end) in [(0, block, one), (1, next, other)] {
            let (start, radius) = (starts[index], tile.columns[RADIUS][block].load(simd));
            let mut is_near = !propagators[index].is_gentle();
            for plane in planes {
                is_near |= plane.may_be_touched(simd, [start.0, end.0], (end.1 - start.1) * seconds, radius);
            }
            Vec3Lanes::select(is_near, start.0, end.0).store(tile.vector_mut(POSITION, block));
            Vec3Lanes::select(is_near, start.1, end.1).store(tile.vector_mut(VELOCITY, block));
            marks[block] = is_near.to_bitmask() as u16;
        }
    }
    marks
}

/// Positions and velocities.
#[inline(always)]
fn load<S: Simd>(simd: S, tile: &Rows<'_, COUNT>, block: usize) -> (Vec3Lanes<S>, Vec3Lanes<S>) {
    (Vec3Lanes::load(simd, tile.vector(POSITION, block)), Vec3Lanes::load(simd, tile.vector(VELOCITY, block)))
}

#[simd]
fn one_at_a_time<S: Simd>(simd: S, stepper: &Stepper<'_, S>, plans: &[Plan], tile: &mut Rows<'_, COUNT>) {
    for plan in plans {
        let marks = match stepper.integrator {
            Integrator::Euler => step(Stepper { integrator: Integrator::Euler, ..*stepper }, plan, tile),
            Integrator::SymplecticEuler => {
                step(Stepper { integrator: Integrator::SymplecticEuler, ..*stepper }, plan, tile)
            }
            Integrator::Rk4 => step(Stepper { integrator: Integrator::Rk4, ..*stepper }, plan, tile),
        };
        with_marked::<1>(tile, marks, |gathered| bounce(simd, stepper, plan, gathered));
    }
}

/// Steps every particle, and marks those that then touch a plane.
#[inline(always)]
fn step<S: Simd>(stepper: Stepper<'_, S>, plan: &Plan, tile: &mut Rows<'_, COUNT>) -> Marks {
    let (simd, blocks, mut marks) = (stepper.simd, tile.blocks().min(TILE), [0; TILE]);
    let [x, y, z, vx, vy, vz, masses, radii, _] = &mut tile.columns;
    let (x, y, z, masses) = (&mut x[..blocks], &mut y[..blocks], &mut z[..blocks], &masses[..blocks]);
    let (vx, vy, vz, radii) = (&mut vx[..blocks], &mut vy[..blocks], &mut vz[..blocks], &radii[..blocks]);
    // A copy, which can stay in registers.
    let (&first, others) = plan.obstacles.planes().split_first().unwrap_or((&Plane::NOWHERE, &[]));
    for block in 0..blocks {
        let position = Vec3Lanes::load(simd, [&x[block], &y[block], &z[block]]);
        let velocity = Vec3Lanes::load(simd, [&vx[block], &vy[block], &vz[block]]);
        let (position, velocity) = stepper.propagator(&masses[block]).step(stepper.integrator, position, velocity);
        let radius = radii[block].load(simd);
        position.store([&mut x[block], &mut y[block], &mut z[block]]);
        velocity.store([&mut vx[block], &mut vy[block], &mut vz[block]]);
        marks[block] = first.gap(position, radius).simd_lt(first.slop).to_bitmask() as u16;
        for plane in others {
            marks[block] |= plane.gap(position, radius).simd_lt(plane.slop).to_bitmask() as u16;
        }
    }
    marks
}

#[simd]
fn bounce<S: Simd>(simd: S, stepper: &Stepper<'_, S>, plan: &Plan, tile: &mut Rows<'_, COUNT>) {
    for block in 0..tile.blocks() {
        let used = first_lanes(simd, tile.used_lanes(block));
        let ((position, velocity), mass, radius) =
            (load(simd, tile, block), &tile.columns[MASS][block], &tile.columns[RADIUS][block]);
        let motion = [position, velocity, stepper.propagator(mass).change_before(simd, velocity)];
        // Planes do not ask where a move started.
        let mut mover =
            mover(simd, stepper.integrator, position, motion, radius.load(simd), Lanes::splat(simd, plan.seconds));
        plan.obstacles.bounce_off_planes(simd, &mut mover, used);
        mover.position.store(tile.vector_mut(POSITION, block));
        mover.velocity.store(tile.vector_mut(VELOCITY, block));
    }
}

/// Copies the marked particles to up to `BLOCKS` full blocks at a time, for `work` to move, and copies them back.
#[inline(always)]
fn with_marked<const BLOCKS: usize>(
    tile: &mut Rows<'_, COUNT>,
    mut marks: Marks,
    mut work: impl FnMut(&mut Rows<'_, COUNT>),
) {
    let last = tile.blocks() - 1;
    marks[last] &= u16::MAX >> (LANES - tile.used_lanes(last));
    let mut words = marks[..last / 4 * 4 + 4].as_chunks::<4>().0.iter().zip((0..).step_by(4 * LANES));
    let (mut bits, mut first_row, mut found) = (0u64, 0, [[0u16; LANES]; BLOCKS]);
    loop {
        let (rows, mut count) = (found.as_flattened_mut(), 0);
        while count < rows.len() {
            if bits != 0 {
                rows[count] = first_row + bits.trailing_zeros() as u16;
                (bits, count) = (bits & (bits - 1), count + 1);
            } else if let Some((four, row)) = words.next() {
                (bits, first_row) = (four.iter().rev().fold(0, |bits, &lanes| bits << LANES | u64::from(lanes)), row);
            } else {
                break;
            }
        }
        let rows @ [_, ..] = &rows[..count] else { return };
        let mut gathered = [[Block([1.0; LANES]); BLOCKS]; COUNT];
        for (gathered, column) in gathered[..=RADIUS].iter_mut().zip(&tile.columns) {
            let (gathered, column): (&mut [f32], &[f32]) =
                (bytemuck::cast_slice_mut(gathered), bytemuck::cast_slice(column));
            gathered.iter_mut().zip(rows).for_each(|(value, &row)| *value = column[usize::from(row)]);
        }
        let (mut columns, blocks): ([&mut [Block]; COUNT], _) = (Default::default(), count.div_ceil(LANES));
        columns.iter_mut().zip(&mut gathered).for_each(|(column, gathered)| *column = &mut gathered[..blocks]);
        work(&mut Rows::from_blocks(columns, count));
        for (gathered, column) in gathered[..MASS].iter().zip(&mut tile.columns) {
            let (gathered, column): (&[f32], &mut [f32]) =
                (bytemuck::cast_slice(gathered), bytemuck::cast_slice_mut(column));
            gathered.iter().zip(rows).for_each(|(&value, &row)| column[usize::from(row)] = value);
        }
    }
}
