//! Free particles: each block is taken through a whole batch of steps while it is in registers.

mod integrate;
mod linear;

use anim_math::simd::{LANES, Lanes, Mask, SimdLevel, Vec3Lanes, set_lanes};
use anim_math::{Columns, Vec3};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

pub(crate) use integrate::{Forces, STAGE_SAMPLES, stage_state};
use linear::Propagator;

use crate::chunks::{Divisible, Rows, first_lanes, in_chunks};
use crate::colliders::{Mover, Obstacles};
use crate::forces::{Field, Probe};
use crate::particles::column::{COUNT, LIFETIME, MASS, POSITION, RADIUS, VELOCITY};
use crate::surroundings::acting_on;
use crate::{Integrator, Particles, SimulationError, Surroundings, SystemId};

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
    pub(crate) repeats_forces: bool,
}

impl Plan {
    pub(crate) fn prepare(
        &mut self,
        surroundings: &Surroundings,
        system: SystemId,
        [start, end]: [f64; 2],
        seconds: f32,
    ) {
        for (sample, time) in [start, start.midpoint(end), end].into_iter().enumerate() {
            self.fields[sample].prepare(acting_on(&surroundings.forces, system).map(|force| &force.0[sample]), time);
        }
        self.obstacles.prepare(surroundings, system, [0.0, 1.0], seconds);
        let is_coupled = acting_on(&surroundings.forces, system).any(|force| force.0[0].is_mutual());
        self.is_simple = !is_coupled && self.fields.iter().all(Field::is_linear) && self.obstacles.has_only_planes();
        (self.end, self.seconds, self.repeats_forces) = (end, seconds, false);
    }

    pub(crate) fn has_forces_of(&self, other: &Self) -> bool {
        self.is_simple && other.is_simple && self.fields.iter().zip(&other.fields).all(|(a, b)| a.linear == b.linear)
    }
}

/// What happened to some particles.
#[derive(Debug, Default)]
pub(crate) struct Report {
    /// The end of the first step in which a living particle stopped being finite.
    pub(crate) blow_up: Option<f64>,
    /// The rows that hit a collider, in rising order, and where.
    pub(crate) hits: Vec<(usize, Vec3)>,
}

impl Report {
    pub(crate) fn merge(mut self, mut later: Self) -> Self {
        self.hits.append(&mut later.hits);
        self.blow_up = self.blow_up.into_iter().chain(later.blow_up).reduce(f64::min);
        self
    }

    pub(crate) fn into_hits(self, system: SystemId) -> Result<Vec<(usize, Vec3)>, SimulationError> {
        self.blow_up.map_or(Ok(self.hits), |time| Err(SimulationError::BlowUp { system, time }))
    }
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
    /// Those of the first step.
    pub(crate) reports_hits: bool,
}

impl Flight<'_> {
    pub(crate) fn run(&self, particles: &mut Particles) -> Report {
        // A chunk is some tens of microseconds of work.
        let cost = self.plans.iter().map(|plan| if plan.is_simple { 1 } else { 16 }).sum::<usize>();
        let (table, births) = particles.table_and_births();
        let task = |rows| dispatch!(self.level.token(), simd => fly_chunk(simd, self, rows, births));
        in_chunks(Rows::of(table), (2048 / cost.max(1)).max(8), &task, &Report::merge)
    }
}

/// A block of particles between steps.
#[derive(Clone, Copy)]
struct Flyers<S: Simd> {
    probe: Probe<S>,
    radius: Lanes<S>,
    hit: Mask<S>,
    contact: Vec3Lanes<S>,
}

impl<S: Simd> Flyers<S> {
    #[inline(always)]
    fn load(simd: S, rows: &Rows<'_, COUNT>, block: usize) -> Self {
        let probe = Probe {
            position: Vec3Lanes::load(simd, rows.vector(POSITION, block)),
            velocity: Vec3Lanes::load(simd, rows.vector(VELOCITY, block)),
            mass: rows.columns[MASS][block].load(simd),
            used: rows.used_lanes(block),
        };
        Self {
            probe,
            radius: rows.columns[RADIUS][block].load(simd),
            hit: Mask::splat(simd, false),
            contact: probe.position,
        }
    }

    #[inline(always)]
    fn blown_up(&self, simd: S) -> Mask<S> {
        !(self.probe.position + self.probe.velocity).is_finite() & first_lanes(simd, self.probe.used)
    }

    /// These particles as they would be at `position`, `velocity` after a move in free space.
    #[inline(always)]
    fn moved(
        &self,
        simd: S,
        [position, velocity, change]: [Vec3Lanes<S>; 3],
        seconds: Lanes<S>,
        integrator: Integrator,
    ) -> Mover<S> {
        let (start, support) = (self.probe.position, Vec3Lanes::splat(simd, Vec3::ZERO));
        let lag = match integrator {
            Integrator::Euler => -0.5,
            Integrator::SymplecticEuler => 0.5,
            Integrator::Rk4 => 0.0,
        };
        Mover {
            start,
            position,
            velocity,
            radius: self.radius,
            change,
            seconds,
            lag,
            hit: Mask::splat(simd, false),
            contact: start,
            knock: support,
            support,
        }
    }

    #[inline(always)]
    fn arrive(&mut self, mover: &Mover<S>) {
        (self.probe.position, self.probe.velocity) = (mover.position, mover.velocity);
    }
}

#[simd]
fn fly_chunk<S: Simd>(simd: S, flight: &Flight<'_>, rows: Rows<'_, COUNT>, births: &[f64]) -> Report {
    // Each arm is its own loop, with the integrator a constant.
    match flight.integrator {
        Integrator::Euler => fly_blocks(simd, flight, Integrator::Euler, rows, births),
        Integrator::SymplecticEuler => fly_blocks(simd, flight, Integrator::SymplecticEuler, rows, births),
        Integrator::Rk4 => fly_blocks(simd, flight, Integrator::Rk4, rows, births),
    }
}

#[inline(always)]
fn fly_blocks<S: Simd>(
    simd: S,
    flight: &Flight<'_>,
    integrator: Integrator,
    mut rows: Rows<'_, COUNT>,
    births: &[f64],
) -> Report {
    let mut report = Report::default();
    for block in 0..rows.blocks() {
        let first_row = rows.first_row(block);
        let mut flyers = Flyers::load(simd, &rows, block);
        fly_block(simd, flight, integrator, &mut flyers, first_row, births);
        if flyers.blown_up(simd).any_true() {
            let blow_up = find_blow_up(simd, flight, &rows, block, births);
            report = report.merge(Report { blow_up, hits: Vec::new() });
        }
        if flight.reports_hits {
            let contact = flyers.contact;
            report.hits.extend(set_lanes(flyers.hit).map(|lane| (first_row + lane, contact.lane(lane))));
        }
        flyers.probe.position.store(rows.vector_mut(POSITION, block));
        flyers.probe.velocity.store(rows.vector_mut(VELOCITY, block));
    }
    report
}

#[inline(always)]
fn fly_block<S: Simd>(
    simd: S,
    flight: &Flight<'_>,
    integrator: Integrator,
    flyers: &mut Flyers<S>,
    first_row: usize,
    births: &[f64],
) {
    let mut plans = flight.plans;
    while let Some(plan) = plans.first() {
        let is_first = plans.len() == flight.plans.len();
        let is_birth = is_first && flight.are_newborn;
        if is_birth || (is_first && flight.reports_hits) || !plan.is_simple {
            // A copy, so that the loop below can keep the original in registers.
            let mut copy = *flyers;
            general_step(simd, flight, plan, &mut copy, first_row, is_birth.then_some(births));
            (*flyers, plans) = (copy, &plans[1..]);
            continue;
        }
        let propagator = Propagator::new(simd, integrator, plan, flyers.probe.mass);
        loop {
            let (plan, motion) = (&plans[0], propagator.step(integrator, flyers.probe.position, flyers.probe.velocity));
            if plan.obstacles.touches_a_plane(motion[0], flyers.radius) {
                let mut mover = flyers.moved(simd, motion, Lanes::splat(simd, plan.seconds), integrator);
                plan.obstacles.bounce_off_planes(simd, &mut mover, first_lanes(simd, flyers.probe.used));
                flyers.arrive(&mover);
            } else {
                (flyers.probe.position, flyers.probe.velocity) = (motion[0], motion[1]);
            }
            plans = &plans[1..];
            if !plans.first().is_some_and(|next| next.repeats_forces) {
                break;
            }
        }
    }
}

/// A step under any forces and colliders. With `births`, it is only the part after each particle's birth.
#[simd]
fn general_step<S: Simd>(
    simd: S,
    flight: &Flight<'_>,
    plan: &Plan,
    flyers: &mut Flyers<S>,
    first_row: usize,
    births: Option<&[f64]>,
) {
    let mut seconds = Lanes::splat(simd, plan.seconds);
    for (lane, birth) in births.iter().flat_map(|births| births[first_row..].iter().take(LANES).enumerate()) {
        seconds[lane] = ((plan.end - birth) as f32).max(1e-12);
    }
    let forces = Forces { plan, mutual: flight.mutual, block: first_row / LANES };
    let (position, velocity) = forces.integrate(simd, flight.integrator, &flyers.probe, seconds, None);
    let mut mover =
        flyers.moved(simd, [position, velocity, velocity - flyers.probe.velocity], seconds, flight.integrator);
    plan.obstacles.resolve(simd, &mut mover, first_lanes(simd, flyers.probe.used));
    flyers.arrive(&mover);
    if std::ptr::eq(plan, &flight.plans[0]) {
        (flyers.hit, flyers.contact) = (mover.hit, mover.contact);
    }
}

/// Flies a block again over ever more of the batch, to find when it went wrong. What a particle does after its death
/// does not count, or the answer would depend on the length of the batch.
#[simd]
fn find_blow_up<S: Simd>(
    simd: S,
    flight: &Flight<'_>,
    rows: &Rows<'_, COUNT>,
    block: usize,
    births: &[f64],
) -> Option<f64> {
    let (first_row, lifetimes) = (rows.first_row(block), rows.columns[LIFETIME][block].0);
    for (index, plan) in flight.plans.iter().enumerate() {
        let mut flyers = Flyers::load(simd, rows, block);
        fly_block(
            simd,
            &Flight { plans: &flight.plans[..=index], ..*flight },
            flight.integrator,
            &mut flyers,
            first_row,
            births,
        );
        if set_lanes(flyers.blown_up(simd)).any(|lane| births[first_row + lane] + f64::from(lifetimes[lane]) > plan.end)
        {
            return Some(plan.end);
        }
    }
    None
}
