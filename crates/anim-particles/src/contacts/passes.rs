//! The work for each colliding sphere.

use anim_math::Vec3;
use anim_math::simd::{LANES, Lanes, Mask, SimdLevel, Vec3Lanes, set_lanes};
use fearless_simd::{dispatch, prelude::*, u32x16};
use fearless_simd_macros::simd;

use super::bodies::{Bodies, BodyOf};
use super::column::{ACCELERATION, ANCHOR, COUNT, PUSH, SLOT, SUPPORT};
use super::regions::Span;
use super::survey::{Extremes, Survey};
use crate::ParticleId;
use crate::chunks::{Divisible, Rows, first_lanes, in_chunks};
use crate::colliders::Mover;
use crate::flight::{Forces, Plan};
use crate::forces::Probe;
use crate::particles::column::{MASS, POSITION, RADIUS, VELOCITY};
use crate::pool::Pool;
use crate::system::Population;

const CHUNK_BLOCKS: usize = 96;

/// Some rows with their bodies. A system's slots rise with its rows, so the two can be cut together.
struct Work<'a> {
    rows: Rows<'a, COUNT>,
    bodies: Bodies<'a>,
    first_slot: u32,
}

impl Divisible for Work<'_> {
    fn blocks(&self) -> usize {
        self.rows.blocks()
    }

    fn split(self, block: usize) -> (Self, Self) {
        let slot = self.rows.columns[SLOT][block].0[0].to_bits() - 1;
        let (rows, bodies) = (self.rows.split(block), self.bodies.split((slot - self.first_slot) as usize));
        (
            Self { rows: rows.0, bodies: bodies.0, first_slot: self.first_slot },
            Self { rows: rows.1, bodies: bodies.1, first_slot: slot },
        )
    }
}

impl<'a> Work<'a> {
    fn new(table: &'a mut anim_math::Columns, bodies: Bodies<'a>) -> Self {
        Self { rows: Rows::of(table), bodies, first_slot: 0 }
    }

    /// Each lane's index in `bodies`. Unused lanes repeat the first.
    #[inline(always)]
    fn slots<S: Simd>(&self, simd: S, block: usize) -> [u32; LANES] {
        let slots = self.rows.columns[SLOT][block].load(simd).to_bits() - (1 + self.first_slot);
        first_lanes(simd, self.rows.used_lanes(block)).select(slots, u32x16::splat(simd, slots[0])).to_array()
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, column: usize, block: usize) -> Vec3Lanes<S> {
        Vec3Lanes::load(simd, self.rows.vector(column, block))
    }

    /// The velocity after a substep, if every force stayed as it was.
    #[inline(always)]
    fn expected_velocity<S: Simd>(&self, simd: S, block: usize, seconds: f32) -> Vec3Lanes<S> {
        let acceleration =
            self.load(simd, ACCELERATION, block) + self.load(simd, PUSH, block) + self.load(simd, SUPPORT, block);
        self.load(simd, VELOCITY, block) + acceleration * seconds
    }
}

/// Works out the forces for a step.
pub(super) fn accelerate(level: SimdLevel, population: &mut Population) -> Survey {
    let (plan, mutual) = (&population.plans[0], (!population.mutual.is_empty()).then_some(&population.mutual));
    let task = |rows| dispatch!(level.token(), simd => accelerate_chunk(simd, Forces { plan, mutual, block: 0 }, rows));
    in_chunks(Rows::of(&mut population.particles.table), CHUNK_BLOCKS, &task, &Survey::merge)
}

#[simd]
fn accelerate_chunk<S: Simd>(simd: S, forces: Forces<'_>, mut rows: Rows<'_, COUNT>) -> Survey {
    let [mut displacements, mut velocities, mut accelerations, mut loads] =
        [Extremes::new(simd), Extremes::new(simd), Extremes::new(simd), Extremes::new(simd)];
    let mut masses = Extremes::new(simd);
    for block in 0..rows.blocks() {
        let (position, velocity) =
            (Vec3Lanes::load(simd, rows.vector(POSITION, block)), Vec3Lanes::load(simd, rows.vector(VELOCITY, block)));
        let probe =
            Probe { position, velocity, mass: rows.columns[MASS][block].load(simd), used: rows.used_lanes(block) };
        let acceleration = Forces { block: rows.first_block + block, ..forces }.acceleration(simd, 0, &probe);
        let used = probe.used;
        displacements.include(simd, used, position - Vec3Lanes::load(simd, rows.vector(ANCHOR, block)));
        velocities.include(simd, used, velocity);
        accelerations.include(simd, used, acceleration);
        masses.include(simd, used, Vec3Lanes { x: probe.mass, y: probe.mass, z: probe.mass });
        loads.include(simd, used, Vec3Lanes::load(simd, rows.vector(PUSH, block)));
        acceleration.store(rows.vector_mut(ACCELERATION, block));
    }
    Survey {
        displacements: displacements.bounds(),
        velocities: velocities.bounds(),
        acceleration: accelerations.reach(),
        load: loads.reach(),
        masses: masses.bounds(),
        is_blown_up: false,
    }
}

/// Copies the spheres to their bodies, with the velocities that they are expected to have.
pub(super) fn launch(level: SimdLevel, population: &mut Population, bodies: Bodies<'_>, seconds: f32) {
    let task = |work| dispatch!(level.token(), simd => launch_chunk(simd, work, seconds));
    in_chunks(Work::new(&mut population.particles.table, bodies), CHUNK_BLOCKS, &task, &|(), ()| ());
}

#[simd]
fn launch_chunk<S: Simd>(simd: S, work: Work<'_>, seconds: f32) {
    for block in 0..work.blocks() {
        let bodies = BodyOf {
            position: work.load(simd, POSITION, block),
            radius: work.rows.columns[RADIUS][block].load(simd),
            velocity: work.expected_velocity(simd, block, seconds),
            inverse_mass: Lanes::splat(simd, 1.0) / work.rows.columns[MASS][block].load(simd),
        };
        let slots = work.slots(simd, block);
        bodies.scatter_block(simd, work.bodies.records, &slots);
    }
}

/// A sphere that struck a collider. Rows move between substeps, so it is known by its id.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Strike {
    pub(super) id: ParticleId,
    pub(super) substep: u32,
    pub(super) contact: Vec3,
}

#[derive(Clone, Copy)]
struct Landing<'a> {
    plan: &'a Plan,
    ids: &'a [ParticleId],
    /// Where anything asks for them.
    strikes: Option<&'a Pool<Strike>>,
    substep: u32,
    seconds: f32,
}

/// Copies the bodies back, moves them, and lets the colliders have the last word.
pub(super) fn land(
    level: SimdLevel,
    population: &mut Population,
    bodies: Bodies<'_>,
    substep: u32,
    seconds: f32,
) -> Survey {
    let (plan, (table, ids)) = (&population.plans[0], population.particles.table_and_ids());
    let landing =
        Landing { plan, ids, strikes: population.reports_hits.then_some(&population.strikes), substep, seconds };
    let task = |work| dispatch!(level.token(), simd => land_chunk(simd, landing, work));
    in_chunks(Work::new(table, bodies), CHUNK_BLOCKS, &task, &Survey::merge)
}

#[simd]
fn land_chunk<S: Simd>(
    simd: S,
    Landing { plan, ids, strikes, substep, seconds }: Landing<'_>,
    mut work: Work<'_>,
) -> Survey {
    let (mut displacements, mut velocities, mut is_blown_up) = (Extremes::new(simd), Extremes::new(simd), false);
    let (zero, rate) = (Vec3Lanes::splat(simd, Vec3::ZERO), 1.0 / seconds);
    for block in 0..work.blocks() {
        let (slots, count) = (work.slots(simd, block), work.rows.used_lanes(block));
        let used = first_lanes(simd, count);
        let BodyOf { position, radius, velocity: solved, .. } = BodyOf::gather_block(simd, work.bodies.records, &slots);
        let mut kick = zero;
        let kicks = &work.bodies.kicks[slots[0] as usize..=slots[work.rows.used_lanes(block) - 1] as usize];
        if kicks.len() > LANES || bytemuck::cast_slice::<_, u32>(kicks).iter().fold(0, |bits, part| bits | part) != 0 {
            let mut taken = zero;
            for (lane, &slot) in slots.iter().enumerate() {
                taken.set_lane(lane, std::mem::take(&mut work.bodies.kicks[slot as usize]));
            }
            kick = taken;
        }
        let push = work.load(simd, PUSH, block) + (solved - work.expected_velocity(simd, block, seconds) - kick) * rate;
        // The colliders' last answer is taken back, so that they can give a whole new one, friction and all.
        let velocity = solved - work.load(simd, SUPPORT, block) * seconds;
        let mut mover = Mover {
            start: work.load(simd, POSITION, block),
            position: position + velocity * seconds,
            velocity,
            radius,
            change: (work.load(simd, ACCELERATION, block) + push) * seconds,
            seconds: Lanes::splat(simd, seconds),
            lag: 0.5,
            hit: Mask::splat(simd, false),
            contact: zero,
            knock: kick,
            support: zero,
        };
        plan.obstacles.resolve(simd, &mut mover, used);

        is_blown_up |= (used & !(mover.position + mover.velocity).is_finite()).any_true();
        if let Some(strikes) = strikes.filter(|_| mover.hit.any_true()) {
            let (ids, contacts) = (&ids[work.rows.first_row(block)..], mover.contact);
            strikes.lock().extend(set_lanes(mover.hit).map(|lane| Strike {
                id: ids[lane],
                substep,
                contact: contacts.lane(lane),
            }));
        }
        displacements.include(simd, count, mover.position - work.load(simd, ANCHOR, block));
        velocities.include(simd, count, mover.velocity);
        mover.position.store(work.rows.vector_mut(POSITION, block));
        mover.velocity.store(work.rows.vector_mut(VELOCITY, block));
        push.store(work.rows.vector_mut(PUSH, block));
        (mover.support * rate).store(work.rows.vector_mut(SUPPORT, block));
    }
    Survey { displacements: displacements.bounds(), velocities: velocities.bounds(), is_blown_up, ..Survey::EMPTY }
}
