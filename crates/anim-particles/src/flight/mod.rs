//! Free particles: each tile is taken through a whole batch of steps while it is in the cache.

mod coast;
mod integrate;
mod linear;
mod one_bounce;
mod records;
mod runs;
mod simple;
mod stragglers;

use anim_math::simd::{LANES, Lanes, Mask, SimdLevel, Vec3Lanes, set_lanes};
use anim_math::{Block, Columns, Vec3};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

pub(crate) use integrate::{Forces, STAGE_SAMPLES, stage_state};

use crate::chunks::{Divisible, Rows, first_lanes, in_chunks};
use crate::colliders::{Mover, Obstacles};
use crate::forces::{Field, Probe};
use crate::particles::column::{COUNT, LIFETIME, MASS, POSITION, RADIUS, VELOCITY};
use crate::pool::Pool;
use crate::surroundings::acting_on;
use crate::{Force, Integrator, Particles, SimulationError, Surroundings, SystemId};

/// One step of one system, ready for the kernels.
#[derive(Clone, Debug, Default)]
pub(crate) struct Plan {
    /// At the start, the middle and the end.
    pub(crate) fields: [Field; 3],
    pub(crate) obstacles: Obstacles,
    pub(crate) end: f64,
    pub(crate) seconds: f32,
    /// Whether it has only linear forces and planes.
    is_simple: bool,
    /// Whether the step before was simple too, with the same forces.
    repeats_forces: bool,
    /// Whether the step before had the same planes.
    repeats_planes: bool,
}

impl Plan {
    pub(crate) fn prepare(
        &mut self,
        surroundings: &Surroundings,
        (system, is_matter): (SystemId, bool),
        [start, end]: [f64; 2],
        seconds: f32,
    ) {
        for (sample, time) in [start, start.midpoint(end), end].into_iter().enumerate() {
            let forces = acting_on(&surroundings.forces, system).map(|force| &force.0[sample]);
            // Each kind of matter meets the air in its own way.
            self.fields[sample].prepare(forces.filter(|force| !(is_matter && matches!(force, Force::Drag(_)))), time);
        }
        self.obstacles.prepare(surroundings, system, [0.0, 1.0], seconds);
        if is_matter {
            self.obstacles.deaden();
        }
        let is_coupled = acting_on(&surroundings.forces, system).any(|force| force.0[0].is_mutual());
        self.is_simple = !is_coupled && self.fields.iter().all(Field::is_linear) && self.obstacles.has_only_planes();
        (self.end, self.seconds, self.repeats_forces, self.repeats_planes) = (end, seconds, false, false);
    }

    /// Notes what it has in common with the step before.
    pub(crate) fn follow(&mut self, before: &Self) {
        let has_same_forces = self.fields.iter().zip(&before.fields).all(|(a, b)| a.linear == b.linear);
        self.repeats_forces = self.is_simple && before.is_simple && has_same_forces;
        self.repeats_planes = self.obstacles.planes() == before.obstacles.planes();
    }
}

/// The earlier of two blow-ups.
fn first_of(one: Option<f64>, other: Option<f64>) -> Option<f64> {
    one.into_iter().chain(other).reduce(f64::min)
}

/// A batch of steps for some particles.
#[derive(Clone, Copy)]
pub(crate) struct Flight<'a> {
    pub(crate) level: SimdLevel,
    pub(crate) integrator: Integrator,
    pub(crate) plans: &'a [Plan],
    /// For the first step, where it has mutual forces.
    pub(crate) mutual: Option<&'a Columns>,
    /// Whether the particles are born during the first step, and take only the rest of it.
    pub(crate) are_newborn: bool,
    /// For the rows that hit a collider in the first step, and where.
    pub(crate) hits: Option<&'a Pool<(usize, Vec3)>>,
}

impl Flight<'_> {
    pub(crate) fn run(&self, system: SystemId, particles: &mut Particles) -> Result<(), SimulationError> {
        let blocks = if self.is_one_run() {
            (particles.len() / (8 * TILE * LANES)).clamp(1, 12) * TILE
        } else if self.plans.iter().all(|plan| plan.is_simple) {
            (16 / self.plans.len()).max(1) * TILE
        } else {
            (128 / self.plans.len()).max(8)
        };
        let (table, births) = particles.table_and_births();
        let task = |rows| dispatch!(self.level.token(), simd => fly_chunk(simd, self, rows, births));
        let blow_up = in_chunks(Rows::of(table), blocks, &task, &first_of);
        self.hits.inspect(|hits| hits.lock().sort_unstable_by_key(|hit| hit.0));
        blow_up.map_or(Ok(()), |time| Err(SimulationError::BlowUp { system, time }))
    }

    /// Whether it is several simple steps that are all alike.
    fn is_one_run(&self) -> bool {
        let are_alike =
            self.plans.len() > 1 && self.plans[1..].iter().all(|plan| plan.repeats_forces && plan.repeats_planes);
        are_alike && !self.are_newborn && self.hits.is_none()
    }
}

/// Blocks that go through a whole batch of steps together.
const TILE: usize = 96;

/// Returns the end of the first step in which a living particle stopped being finite.
#[simd]
fn fly_chunk<S: Simd>(simd: S, flight: &Flight<'_>, mut rest: Rows<'_, COUNT>, births: &[f64]) -> Option<f64> {
    // Simple steps cannot blow up unless drag overshoots, so there is usually no need to keep a tile's start.
    let safe_mass =
        |plan: &Plan| if plan.is_simple { plan.fields[1].linear.drag * plan.seconds } else { f32::INFINITY };
    let is_at_risk =
        flight.plans.len() > 1 && lightest(simd, &rest) < flight.plans.iter().map(safe_mass).fold(0.0, f32::max);
    // A run cuts its own tiles, and gains by seeing many.
    let (most, mut blow_up) = (if flight.is_one_run() && !is_at_risk { usize::MAX } else { TILE }, None);
    while rest.blocks() > 0 {
        let (blocks, mut tile);
        blocks = rest.blocks().min(most);
        (tile, rest) = rest.split(blocks);
        let found = if is_at_risk {
            fly_tile_at_risk(simd, flight, &mut tile, births)
        } else {
            fly_tile(simd, flight, &mut tile, births);
            blow_up_by(simd, flight.plans[flight.plans.len() - 1].end, &tile, births)
        };
        blow_up = first_of(blow_up, found);
    }
    blow_up
}

/// If the tile blows up, it is flown again over ever more of the batch, to find when.
#[simd]
fn fly_tile_at_risk<S: Simd>(simd: S, flight: &Flight<'_>, tile: &mut Rows<'_, COUNT>, births: &[f64]) -> Option<f64> {
    let (mut before, blocks) = ([[Block::default(); TILE]; MASS], tile.blocks());
    before.iter_mut().zip(&tile.columns).for_each(|(old, column)| old[..blocks].copy_from_slice(column));
    fly_tile(simd, flight, tile, births);
    if is_finite(simd, tile) {
        return None;
    }
    (1..=flight.plans.len()).find_map(|steps| {
        tile.columns.iter_mut().zip(&before).for_each(|(column, old)| column.copy_from_slice(&old[..blocks]));
        fly_tile(simd, &Flight { plans: &flight.plans[..steps], hits: None, ..*flight }, tile, births);
        blow_up_by(simd, flight.plans[steps - 1].end, tile, births)
    })
}

/// `time`, if a particle that is alive then is not finite. What one does after its death must not count, or the
/// answer would depend on the length of the batch.
#[inline(always)]
fn blow_up_by<S: Simd>(simd: S, time: f64, tile: &Rows<'_, COUNT>, births: &[f64]) -> Option<f64> {
    let lifetimes = bytemuck::cast_slice::<_, f32>(tile.columns[LIFETIME]);
    let is_alive = |row: usize| births[tile.first_row(0) + row] + f64::from(lifetimes[row]) > time;
    (!is_finite(simd, tile) && blown_up(tile).any(is_alive)).then_some(time)
}

#[inline(always)]
fn lightest<S: Simd>(simd: S, tile: &Rows<'_, COUNT>) -> f32 {
    let mut least = Lanes::splat(simd, f32::MAX);
    for masses in tile.columns[MASS].iter() {
        least = least.min(masses.load(simd));
    }
    least.reduce_min()
}

/// A quick test, which may fail for unused lanes too.
#[inline(always)]
fn is_finite<S: Simd>(simd: S, tile: &Rows<'_, COUNT>) -> bool {
    let (mut one, mut other) = (Lanes::splat(simd, 0.0), Lanes::splat(simd, 0.0));
    for axis in 0..3 {
        for (position, velocity) in tile.columns[POSITION + axis].iter().zip(tile.columns[VELOCITY + axis].iter()) {
            (one, other) = (other, one + (position.load(simd) + velocity.load(simd)));
        }
    }
    (one + other).is_finite().all_true()
}

/// The rows of a tile that are not finite.
fn blown_up<'a>(tile: &'a Rows<'_, COUNT>) -> impl Iterator<Item = usize> + 'a {
    let rows = (0..tile.blocks()).flat_map(|block| (0..tile.used_lanes(block)).map(move |lane| (block, lane)));
    let is_wild =
        |&(block, lane): &(usize, usize)| tile.columns[..MASS].iter().any(|column| !column[block].0[lane].is_finite());
    rows.filter(is_wild).map(|(block, lane)| block * LANES + lane)
}

#[simd]
fn fly_tile<S: Simd>(simd: S, flight: &Flight<'_>, tile: &mut Rows<'_, COUNT>, births: &[f64]) {
    let mut plans = flight.plans;
    while let Some(plan) = plans.first() {
        let is_first = plans.len() == flight.plans.len();
        let (is_birth, hits) = (is_first && flight.are_newborn, flight.hits.filter(|_| is_first));
        let mut steps = 1;
        if plan.is_simple && !is_birth && hits.is_none() {
            steps += plans[1..].iter().take_while(|next| next.repeats_forces).count();
            simple::fly(simd, flight.integrator, &plans[..steps], tile);
        } else {
            for block in 0..tile.blocks() {
                let mover = general_step(simd, flight, plan, tile, block, is_birth.then_some(births));
                if let Some(hits) = hits.filter(|_| mover.hit.any_true()) {
                    hits.lock().extend(
                        set_lanes(mover.hit).map(|lane| (tile.first_row(block) + lane, mover.contact.lane(lane))),
                    );
                }
                mover.position.store(tile.vector_mut(POSITION, block));
                mover.velocity.store(tile.vector_mut(VELOCITY, block));
            }
        }
        plans = &plans[steps..];
    }
}

/// A step under any forces and colliders. With `births`, it is only the part after each particle's birth.
#[inline(always)]
fn general_step<S: Simd>(
    simd: S,
    flight: &Flight<'_>,
    plan: &Plan,
    tile: &Rows<'_, COUNT>,
    block: usize,
    births: Option<&[f64]>,
) -> Mover<S> {
    let mut seconds = Lanes::splat(simd, plan.seconds);
    for (lane, birth) in births.iter().flat_map(|births| births[tile.first_row(block)..].iter().take(LANES).enumerate())
    {
        seconds[lane] = ((plan.end - birth) as f32).max(1e-12);
    }
    let start = Probe {
        position: Vec3Lanes::load(simd, tile.vector(POSITION, block)),
        velocity: Vec3Lanes::load(simd, tile.vector(VELOCITY, block)),
        mass: tile.columns[MASS][block].load(simd),
        used: tile.used_lanes(block),
    };
    let forces = Forces { plan, mutual: flight.mutual, block: tile.first_block + block };
    let (position, velocity) = forces.integrate(simd, flight.integrator, &start, seconds, None);
    let (motion, radius) = ([position, velocity, velocity - start.velocity], tile.columns[RADIUS][block].load(simd));
    let mut mover = mover(simd, flight.integrator, start.position, motion, radius, seconds);
    plan.obstacles.resolve(simd, &mut mover, first_lanes(simd, start.used));
    mover
}

/// Particles that have moved from `start` in free space, to a position and a velocity, with a change of velocity.
#[inline(always)]
fn mover<S: Simd>(
    simd: S,
    integrator: Integrator,
    start: Vec3Lanes<S>,
    [position, velocity, change]: [Vec3Lanes<S>; 3],
    radius: Lanes<S>,
    seconds: Lanes<S>,
) -> Mover<S> {
    let lag = match integrator {
        Integrator::Euler => -0.5,
        Integrator::SymplecticEuler => 0.5,
        Integrator::Rk4 => 0.0,
    };
    let (zero, hit) = (Vec3Lanes::splat(simd, Vec3::ZERO), Mask::splat(simd, false));
    Mover { start, position, velocity, radius, change, seconds, lag, hit, contact: start, knock: zero, support: zero }
}
