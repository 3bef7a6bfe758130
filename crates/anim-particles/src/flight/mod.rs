//! Free particles.
//!
//! A chunk of them is taken through a whole batch of steps while it is in the cache. In each step:
//!
//! 1. Every particle that is awake moves as if nothing were in the way, and is culled against the colliders (`tile`).
//! 2. Those that may have touched one are packed into full registers, and bounce, slide or stick (`touch`).
//! 3. One that is stuck falls asleep, until a step's [`Disturbance`] reaches it.
//!
//! While linear forces and the colliders stay the same, particles that are clear of everything for several steps take
//! them in registers (`ballistic`), by the same arithmetic. What happens to a particle depends on no other, so chunks
//! and batches can be cut anywhere.
//!
//! The equations are those of `forces/integrate.rs` for the move, and `colliders/bounce.rs` for the contact.

mod ballistic;
mod linear;
mod motion;
mod tile;
mod touch;

use anim_math::Columns;
use anim_math::simd::{LANES, OCTET, SimdLevel};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

pub(crate) use tile::Tile;

use crate::chunks::{Rows, in_chunks};
use crate::particles::column::{COUNT, LIFETIME};
use crate::plan::{Disturbance, Plan};
use crate::pool::Pool;
use crate::touches::RowTouch;
use crate::{Integrator, Particles, SimulationError, SystemId};

/// A batch of steps for some particles.
#[derive(Clone, Copy)]
pub(crate) struct Flight<'a> {
    pub(crate) level: SimdLevel,
    pub(crate) integrator: Integrator,
    pub(crate) plans: &'a [Plan],
    /// The accelerations by mutual forces in the first step; no rows where there are none.
    pub(crate) mutual: &'a Columns,
    /// Whether the particles are born during the first step, and take only the rest of it.
    pub(crate) are_newborn: bool,
    pub(crate) may_sleep: bool,
    /// Where the first step's touches go, if anything asks for them.
    pub(crate) touches: Option<&'a Pool<RowTouch>>,
    /// Whether those are all touches, or only strikes.
    pub(crate) reports_resting: bool,
    /// Working memory, one for each thread.
    pub(crate) tiles: &'a Pool<Box<Tile>>,
}

impl Flight<'_> {
    pub(crate) fn run(&self, system: SystemId, particles: &mut Particles) -> Result<(), SimulationError> {
        // A task should be worth handing to another thread, and there should be several for each.
        let blocks = particles.len().div_ceil(LANES);
        let chunk_blocks = (blocks / 8).min(256).max(256 / self.plans.len()).max(8);
        let (table, births) = particles.table_and_births();
        let task = |rows| {
            let spare = self.tiles.lock().pop();
            let mut tile = spare.unwrap_or_else(Tile::boxed);
            let blow_up = dispatch!(self.level.token(), simd => fly_chunk(simd, self, &mut tile, rows, births));
            self.tiles.lock().push(tile);
            blow_up
        };
        let blow_up = in_chunks(Rows::of(table), chunk_blocks, &task, &first_of);
        blow_up.map_or(Ok(()), |time| Err(SimulationError::BlowUp { system, time }))
    }

    /// Some of its steps, as a batch of their own.
    fn part(&self, steps: std::ops::Range<usize>) -> Self {
        let is_first = steps.start == 0;
        Self {
            plans: &self.plans[steps],
            are_newborn: self.are_newborn && is_first,
            touches: self.touches.filter(|_| is_first),
            ..*self
        }
    }

    /// Whether a step is like the one before, and particles that touch nothing in it need no watching.
    fn is_ballistic(&self, step: usize) -> bool {
        let plan = &self.plans[step];
        let is_watched = step == 0 && (self.are_newborn || self.touches.is_some());
        self.may_sleep && !is_watched && plan.disturbance == Disturbance::Nowhere && ballistic::suits(plan)
    }
}

/// The earlier of two blow-ups.
fn first_of(one: Option<f64>, other: Option<f64>) -> Option<f64> {
    one.into_iter().chain(other).reduce(f64::min)
}

/// Returns the end of the first step in which a living particle stopped being finite.
#[simd]
fn fly_chunk<S: Simd>(
    simd: S,
    flight: &Flight<'_>,
    tile: &mut Tile,
    mut rows: Rows<'_, COUNT>,
    births: &[f64],
) -> Option<f64> {
    let births = &births[rows.first_row(0)..];
    let mut first = 0;
    let mut blow_up = None;
    while first < flight.plans.len() {
        let is_ballistic = flight.is_ballistic(first);
        let end = (first..flight.plans.len())
            .find(|&step| flight.is_ballistic(step) != is_ballistic)
            .unwrap_or(flight.plans.len());
        let part = flight.part(first..end);
        let found = match is_ballistic && end - first >= ballistic::SHORTEST_RUN {
            true => ballistic::fly(simd, &part, tile, &mut rows, births),
            false => fly_in_tiles(simd, &part, tile, &mut rows, births),
        };
        blow_up = first_of(blow_up, found);
        first = end;
    }
    blow_up
}

/// Takes all of `rows` through every step, a tile at a time.
#[inline(always)]
fn fly_in_tiles<S: Simd>(
    simd: S,
    flight: &Flight<'_>,
    tile: &mut Tile,
    rows: &mut Rows<'_, COUNT>,
    births: &[f64],
) -> Option<f64> {
    let disturbance = match flight.may_sleep {
        true => flight.plans.iter().fold(Disturbance::Nowhere, |all, plan| all.and(plan.disturbance)),
        false => Disturbance::Everywhere,
    };
    // Turbulence keeps several times as much for a particle as its motion takes.
    let size = tile::OCTETS / if flight.plans.iter().all(|plan| plan.is_linear) { 1 } else { 2 };
    let mut blow_up = None;
    for first in (0..rows.octets()).step_by(size) {
        let octets = first..rows.octets().min(first + size);
        if !tile.load(simd, rows, octets.clone(), disturbance) {
            continue;
        }
        let births = &births[first * OCTET..];
        if flight.are_newborn {
            tile.start_at(births, &flight.plans[0]);
        }
        let lifetimes = bytemuck::cast_slice::<_, f32>(&rows.halves(LIFETIME)[octets]);
        blow_up = first_of(blow_up, motion::fly(simd, tile, flight, &|row| births[row] + f64::from(lifetimes[row])));
        tile.store(simd, rows, first, flight.may_sleep);
    }
    blow_up
}
