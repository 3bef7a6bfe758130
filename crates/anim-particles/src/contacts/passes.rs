//! The work for each colliding sphere.

use anim_math::simd::{LANES, Lanes, Mask, SimdLevel, Vec3Lanes};
use anim_math::{Bounds, Vec3};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::bodies::{Bodies, BodyLanes};
use super::column::{ACCELERATION, ANCHOR, COUNT, HIT, PUSH, SLOT, SUPPORT};
use crate::chunks::{Divisible, Rows, first_lanes, in_chunks};
use crate::colliders::Mover;
use crate::flight::{Forces, Plan, Report};
use crate::forces::Probe;
use crate::particles::column::{MASS, POSITION, RADIUS, VELOCITY};
use crate::system::Population;

const CHUNK_BLOCKS: usize = 96;

/// The extremes that decide the substeps, and when pairs must be found again.
#[derive(Clone, Copy, Debug)]
pub(super) struct Survey {
    displacements: Bounds,
    velocities: Bounds,
    /// The strongest, by forces.
    pub(super) acceleration: f32,
    /// The strongest acceleration by neighbours.
    pub(super) load: f32,
    /// Along X.
    masses: Bounds,
}

impl Survey {
    pub(super) const EMPTY: Self = Self {
        displacements: Bounds::EMPTY,
        velocities: Bounds::EMPTY,
        acceleration: 0.0,
        load: 0.0,
        masses: Bounds::EMPTY,
    };

    pub(super) fn merge(self, other: Self) -> Self {
        Self {
            displacements: self.displacements.union(other.displacements),
            velocities: self.velocities.union(other.velocities),
            acceleration: self.acceleration.max(other.acceleration),
            load: self.load.max(other.load),
            masses: self.masses.union(other.masses),
        }
    }

    /// The most that two spheres have moved against each other, along an axis, since pairs were found.
    pub(super) fn drift(&self) -> f32 {
        self.displacements.size().max_element().max(0.0)
    }

    pub(super) fn mass_ratio(&self) -> f32 {
        self.masses.max.x / self.masses.min.x
    }

    pub(super) fn forget_drift(&mut self) {
        self.displacements = Bounds::EMPTY;
    }

    /// The fastest that two spheres move against each other along an axis.
    pub(super) fn speed(&self) -> f32 {
        self.velocities.size().max_element().max(0.0)
    }
}

/// The least and the greatest of a vector, lane by lane.
struct Extremes<S: Simd> {
    low: Vec3Lanes<S>,
    high: Vec3Lanes<S>,
}

impl<S: Simd> Extremes<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { low: Vec3Lanes::splat(simd, Vec3::INFINITY), high: Vec3Lanes::splat(simd, Vec3::NEG_INFINITY) }
    }

    #[inline(always)]
    fn include(&mut self, lanes: Mask<S>, vector: Vec3Lanes<S>) {
        let (low, high) = (&mut self.low, &mut self.high);
        for (low, high, value) in [
            (&mut low.x, &mut high.x, vector.x),
            (&mut low.y, &mut high.y, vector.y),
            (&mut low.z, &mut high.z, vector.z),
        ] {
            *low = (lanes & value.simd_lt(*low)).select(value, *low);
            *high = (lanes & value.simd_gt(*high)).select(value, *high);
        }
    }

    #[inline(always)]
    fn bounds(&self) -> Bounds {
        let (low, high) = (self.low, self.high);
        Bounds {
            min: Vec3::new(low.x.reduce_min(), low.y.reduce_min(), low.z.reduce_min()),
            max: Vec3::new(high.x.reduce_max(), high.y.reduce_max(), high.z.reduce_max()),
        }
    }

    /// At least the length of the longest vector.
    #[inline(always)]
    fn reach(&self) -> f32 {
        let bounds = self.bounds();
        if bounds.is_empty() { 0.0 } else { bounds.min.abs().max(bounds.max.abs()).length() }
    }
}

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
    fn slots(&self, block: usize) -> [u32; LANES] {
        let mut slots = self.rows.columns[SLOT][block].0.map(|slot| slot.to_bits().wrapping_sub(1 + self.first_slot));
        let first = slots[0];
        slots[self.rows.used_lanes(block)..].fill(first);
        slots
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
        let used = first_lanes(simd, probe.used);
        displacements.include(used, position - Vec3Lanes::load(simd, rows.vector(ANCHOR, block)));
        velocities.include(used, velocity);
        accelerations.include(used, acceleration);
        masses.include(used, Vec3Lanes { x: probe.mass, y: probe.mass, z: probe.mass });
        loads.include(used, Vec3Lanes::load(simd, rows.vector(PUSH, block)));
        acceleration.store(rows.vector_mut(ACCELERATION, block));
        rows.columns[HIT][block] = Default::default();
    }
    Survey {
        displacements: displacements.bounds(),
        velocities: velocities.bounds(),
        acceleration: accelerations.reach(),
        load: loads.reach(),
        masses: masses.bounds(),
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
        let bodies = BodyLanes {
            position: work.load(simd, POSITION, block),
            radius: work.rows.columns[RADIUS][block].load(simd),
            velocity: work.expected_velocity(simd, block, seconds),
            inverse_mass: Lanes::splat(simd, 1.0) / work.rows.columns[MASS][block].load(simd),
        };
        let slots = work.slots(block);
        bodies.scatter(work.bodies.records, &slots);
    }
}

/// Copies the bodies back, moves them, and lets the colliders have the last word.
pub(super) fn land(
    level: SimdLevel,
    population: &mut Population,
    bodies: Bodies<'_>,
    seconds: f32,
) -> (Survey, Report) {
    let plan = &population.plans[0];
    let task = |work| dispatch!(level.token(), simd => land_chunk(simd, plan, work, seconds));
    let merge = |first: (Survey, Report), second: (Survey, Report)| (first.0.merge(second.0), first.1.merge(second.1));
    in_chunks(Work::new(&mut population.particles.table, bodies), CHUNK_BLOCKS, &task, &merge)
}

#[simd]
fn land_chunk<S: Simd>(simd: S, plan: &Plan, mut work: Work<'_>, seconds: f32) -> (Survey, Report) {
    let (mut displacements, mut velocities, mut report) = (Extremes::new(simd), Extremes::new(simd), Report::default());
    let (zero, rate) = (Vec3Lanes::splat(simd, Vec3::ZERO), 1.0 / seconds);
    for block in 0..work.blocks() {
        let (slots, used) = (work.slots(block), first_lanes(simd, work.rows.used_lanes(block)));
        let bodies = BodyLanes::gather(simd, work.bodies.records, &slots);
        let mut kick = zero;
        let kicks = &work.bodies.kicks[slots[0] as usize..=slots[work.rows.used_lanes(block) - 1] as usize];
        if kicks.len() > LANES || bytemuck::cast_slice::<_, u32>(kicks).iter().fold(0, |bits, part| bits | part) != 0 {
            let mut taken = zero;
            for (lane, &slot) in slots.iter().enumerate() {
                taken.set_lane(lane, std::mem::take(&mut work.bodies.kicks[slot as usize]));
            }
            kick = taken;
        }
        let push = work.load(simd, PUSH, block)
            + (bodies.velocity - work.expected_velocity(simd, block, seconds) - kick) * rate;
        // The colliders' last answer is taken back, so that they can give a whole new one, friction and all.
        let velocity = bodies.velocity - work.load(simd, SUPPORT, block) * seconds;
        let mut mover = Mover {
            start: work.load(simd, POSITION, block),
            position: bodies.position + velocity * seconds,
            velocity,
            radius: bodies.radius,
            change: (work.load(simd, ACCELERATION, block) + push) * seconds,
            seconds: Lanes::splat(simd, seconds),
            lag: 0.5,
            hit: work.rows.columns[HIT][block].load(simd).simd_gt(0.0),
            contact: zero,
            knock: kick,
            support: zero,
        };
        plan.obstacles.resolve(simd, &mut mover, used);

        if (used & !(mover.position + mover.velocity).is_finite()).any_true() {
            report.blow_up = Some(plan.end);
        }
        displacements.include(used, mover.position - work.load(simd, ANCHOR, block));
        velocities.include(used, mover.velocity);
        mover.position.store(work.rows.vector_mut(POSITION, block));
        mover.velocity.store(work.rows.vector_mut(VELOCITY, block));
        push.store(work.rows.vector_mut(PUSH, block));
        (mover.support * rate).store(work.rows.vector_mut(SUPPORT, block));
        work.rows.columns[HIT][block].store(mover.hit.select(Lanes::splat(simd, 1.0), zero.x));
    }
    (Survey { displacements: displacements.bounds(), velocities: velocities.bounds(), ..Survey::EMPTY }, report)
}
