//! Steps under linear forces and planes alone, which is how most free particles spend their lives.
//!
//! Where planes stand still, several steps are taken at once; see `runs`. Every way does the same arithmetic.

use anim_math::Block;
use anim_math::simd::{LANES, Lanes, Mask, Vec3Lanes};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::linear::Propagator;
use super::records::{BLANK, Record, Tile, for_marked};
use super::{Plan, TILE, mover, runs};
use crate::Integrator;
use crate::chunks::{Divisible, Rows, first_lanes};
use crate::colliders::{Axes, Plane};
use crate::forces::Linear;
use crate::particles::column::{COUNT, MASS};

/// Evaluates `$body` with `$integrator` a constant, so that each gets a loop of its own.
macro_rules! for_constant {
    ($integrator:ident, $body:expr) => {
        for_constant!($integrator, $body, Euler SymplecticEuler Rk4)
    };
    ($integrator:ident, $body:expr, $($variant:ident)*) => {
        match $integrator {
            $($crate::Integrator::$variant => {
                let $integrator = $crate::Integrator::$variant;
                $body
            })*
        }
    };
}
pub(super) use for_constant;

/// What is the same for all of a tile's steps.
#[derive(Clone, Copy)]
pub(super) struct Stepper<S: Simd> {
    simd: S,
    pub(super) integrator: Integrator,
    forces: [Linear; 3],
    seconds: f32,
    /// Where all masses are the same.
    pub(super) shared: Option<Propagator<S>>,
}

impl<S: Simd> Stepper<S> {
    #[inline(always)]
    pub(super) fn propagator(&self, masses: &Block) -> Propagator<S> {
        match self.shared {
            Some(shared) => shared,
            None => Propagator::new(self.simd, self.integrator, &self.forces, self.seconds, masses.load(self.simd)),
        }
    }
}

/// Takes some rows through simple steps that share their forces.
#[simd]
pub(super) fn fly<S: Simd>(simd: S, integrator: Integrator, plans: &[Plan], rows: &mut Rows<'_, COUNT>) {
    // What is in the unused lanes would only cost time, by looking unlike the rest.
    let (last, used) = (rows.blocks() - 1, rows.used_lanes(rows.blocks() - 1));
    for column in rows.columns.iter_mut().filter(|_| used < LANES) {
        let first = column[last].0[0];
        column[last].0[used..].fill(first);
    }
    let (masses, mut differences) = (&*rows.columns[MASS], Lanes::splat(simd, 0.0));
    for block in masses {
        differences += (block.load(simd) - masses[0].0[0]).abs();
    }
    let (forces, seconds) = (plans[0].fields.each_ref().map(|field| field.linear), plans[0].seconds);
    let first = Propagator::new(simd, integrator, &forces, seconds, masses[0].load(simd));
    let shared = differences.simd_eq(0.0).all_true().then_some(first);
    let stepper = Stepper { simd, integrator, forces, seconds, shared };
    let [x, y, z, vx, vy, vz, masses, radii, _] = &mut rows.columns;
    let mut tile = Tile::new([x, y, z, vx, vy, vz, masses, radii]);
    for plans in plans.chunk_by(|_, next| next.repeats_planes) {
        match plans {
            [plan] => step(simd, &stepper, plan, &mut tile),
            _ => runs::fly(simd, &stepper, &plans[0], plans.len(), &mut tile),
        }
    }
}

/// Steps every particle of at most [`TILE`] blocks, and then bounces those that touch a plane.
#[simd]
fn step<S: Simd>(simd: S, stepper: &Stepper<S>, plan: &Plan, tile: &mut Tile<'_>) {
    let (blocks, integrator, mut marks) = (tile.blocks().min(TILE), stepper.integrator, [0; TILE]);
    let [x, y, z, vx, vy, vz, masses, radii] = tile.columns(0..blocks);
    // A copy, which can stay in registers.
    let (&first, others) = plan.obstacles.planes().split_first().unwrap_or((&Plane::NOWHERE, &[]));
    for_constant!(
        integrator,
        for block in 0..blocks {
            let position = Vec3Lanes::load(simd, [&x[block], &y[block], &z[block]]);
            let velocity = Vec3Lanes::load(simd, [&vx[block], &vy[block], &vz[block]]);
            let (position, velocity) = stepper.propagator(&masses[block]).step(integrator, position, velocity);
            let radius = radii[block].load(simd);
            position.store([&mut x[block], &mut y[block], &mut z[block]]);
            velocity.store([&mut vx[block], &mut vy[block], &mut vz[block]]);
            marks[block] = first.gap(position, radius).simd_lt(first.slop).to_bitmask() as u16;
            for plane in others {
                marks[block] |= plane.gap(position, radius).simd_lt(plane.slop).to_bitmask() as u16;
            }
        }
    );
    let (mut rows, mut count, mut record) = ([0; TILE * LANES], 0, BLANK);
    for_marked(&marks, |row| (rows[count], count) = (row as u16, count + 1));
    for rows in rows[..count].chunks(LANES) {
        (0..BLANK.len()).for_each(|column| tile.gather_column(column, rows, std::slice::from_mut(&mut record)));
        bounce(simd, stepper, plan, &mut record, first_lanes(simd, rows.len()));
        tile.scatter(rows, &record, Axes::ALL);
    }
}

/// Bounces those of `lanes` that touch a plane. They have just taken a step.
#[simd]
pub(super) fn bounce<S: Simd>(simd: S, stepper: &Stepper<S>, plan: &Plan, record: &mut Record, lanes: Mask<S>) {
    let [x, y, z, vx, vy, vz, mass, radius] = record;
    let (position, velocity) = (Vec3Lanes::load(simd, [x, y, z]), Vec3Lanes::load(simd, [vx, vy, vz]));
    let motion = [position, velocity, stepper.propagator(mass).change_before(simd, velocity)];
    // Planes do not ask where a move started.
    let mut mover =
        mover(simd, stepper.integrator, position, motion, radius.load(simd), Lanes::splat(simd, plan.seconds));
    plan.obstacles.bounce_off_planes(simd, &mut mover, lanes);
    mover.position.store([x, y, z]);
    mover.velocity.store([vx, vy, vz]);
}
