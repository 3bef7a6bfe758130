//! The particles that one emitter makes in one step.

use std::ops::RangeInclusive;

use anim_math::simd::{LANES, Lanes, SimdLevel, Vec3Lanes, max};
use anim_math::{Affine3, Block, Mat3, Random, RandomLanes, Vec3};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::nozzle::Nozzle;
use super::shape::direction_or_up;
use super::{Burst, Emitter, EventRecord};
use crate::{Particle, Particles};

/// What an emitter carries from step to step.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Progress {
    /// How much of the gap between two births is left before the next.
    wait: f64,
    emitted: u64,
}

/// Which of an emitter's births are meant.
#[derive(Clone, Copy)]
pub(crate) enum Occasion<'a> {
    /// Its rate and its bursts.
    Schedule,
    /// Its trigger.
    Incidents(&'a [EventRecord]),
}

pub(crate) struct Births<'a> {
    emitter: &'a Emitter,
    bursts: &'a [Burst],
    events: &'a [EventRecord],
    /// The start and the end of the step.
    times: [f64; 2],
    frames: [Affine3; 3],
    /// The rotations of those frames, with any mirroring.
    axes: [Mat3; 3],
    min_cosine: f32,
    random: Random,
    before: Progress,
    /// The rate times the step's length, and how many whole births that makes.
    due: f64,
    steady: u64,
    nozzle: Option<Nozzle>,
}

impl<'a> Births<'a> {
    pub(crate) fn new(
        emitter: &'a Emitter,
        before: Progress,
        occasion: Occasion<'a>,
        times: [f64; 2],
        steps_per_second: u32,
    ) -> Self {
        let (due, bursts, events) = match occasion {
            Occasion::Schedule => (emitter.rate.max(0.0) / f64::from(steps_per_second), &emitter.bursts[..], &[][..]),
            Occasion::Incidents(events) => (0.0, &[][..], events),
        };
        Self {
            emitter,
            bursts,
            events,
            times,
            frames: emitter.motion.0.map(|place| place.to_affine()),
            axes: emitter
                .motion
                .0
                .map(|place| place.rotation.to_matrix() * Mat3::from_diagonal(emitter.motion.0[1].scale.signum())),
            min_cosine: libm::cosf(emitter.spread.clamp(0.0, std::f32::consts::PI)),
            random: Random::new(emitter.seed),
            before,
            due,
            // A birth that is due at the very end of the step, give or take rounding, belongs to the next.
            steady: (due - before.wait - 1e-7).ceil() as u64,
            nozzle: None,
        }
    }

    /// The same for a liquid whose particles rest `spacing` apart.
    pub(crate) fn of_liquid(self, spacing: f32) -> Self {
        Self { nozzle: Nozzle::of(self.emitter, spacing).filter(|_| self.due > 0.0), ..self }
    }

    pub(crate) fn count(&self) -> u64 {
        let bursts = self.bursts.iter().map(|burst| u64::from(burst.count));
        bursts.chain(self.triggers().map(|(_, count)| count)).fold(self.steady, u64::saturating_add)
    }

    fn triggers(&self) -> impl Iterator<Item = (&Particle, u64)> {
        self.emitter.trigger.iter().flat_map(|trigger| {
            let watched =
                self.events.iter().filter(|record| (record.system, record.event) == (trigger.source, trigger.event));
            watched.map(|record| (&record.particle, trigger.count.into()))
        })
    }

    /// Adds them all to `nursery`, each as it is at its birth, and returns the emitter's progress.
    pub(crate) fn deliver(&self, level: SimdLevel, nursery: &mut Particles) -> Progress {
        let mut litter = Litter { first_serial: self.before.emitted, ..Litter::default() };
        let mut flush = |litter: &mut Litter| {
            dispatch!(level.token(), simd => bear(simd, self, litter, nursery));
            litter.first_serial += std::mem::take(&mut litter.len) as u64;
        };
        let mut add = |share: f64, parent: Option<&Particle>| {
            litter.shares[litter.len] = share.clamp(0.0, 1.0);
            if let Some(Particle { position, velocity, .. }) = parent {
                let values = position.to_array().into_iter().chain(velocity.to_array());
                litter.parents.iter_mut().zip(values).for_each(|(column, value)| column.0[litter.len] = value);
            }
            litter.len += 1;
            if litter.len == LANES {
                flush(&mut litter);
            }
        };
        (0..self.steady).for_each(|index| add((self.before.wait + index as f64) / self.due, None));
        for burst in self.bursts {
            (0..burst.count).for_each(|_| add(burst.share.into(), None));
        }
        for (parent, count) in self.triggers() {
            (0..count).for_each(|_| add(1.0, Some(parent)));
        }
        if litter.len > 0 {
            flush(&mut litter);
        }
        Progress { wait: self.before.wait + self.steady as f64 - self.due, emitted: litter.first_serial }
    }
}

/// Up to a block of births.
#[derive(Default)]
struct Litter {
    len: usize,
    /// How many the emitter has made before.
    first_serial: u64,
    /// When each is, as a share of the step.
    shares: [f64; LANES],
    /// For a trigger: the position and the velocity of the particle that each comes from.
    parents: [Block; 6],
}

#[simd]
fn bear<S: Simd>(simd: S, births: &Births<'_>, litter: &Litter, nursery: &mut Particles) {
    let (emitter, [start, end]) = (births.emitter, births.times);
    let share = Lanes::load_array(simd, litter.shares.map(|share| share as f32));
    let mut random = RandomLanes::forks(simd, &births.random, litter.first_serial);
    // These are drawn first, so that a change of shape or spread leaves them alone.
    let radius = draw(&mut random, &emitter.radius);
    let mut mass = draw(&mut random, &emitter.mass);
    let lifetime = draw(&mut random, &emitter.lifetime);
    let speed = match &emitter.speed {
        Some(range) => Some(draw(&mut random, range)),
        None => None,
    };
    if let Some(density) = emitter.density {
        mass =
            max(radius * radius * radius * (density * Particle::UNIT_VOLUME), Lanes::splat(simd, Particle::LEAST_MASS));
    }
    let [mut point, normal] = emitter.shape.sample(simd, &mut random, emitter.outward != 0.0);
    if let Some(nozzle) = &births.nozzle {
        let shrink = emitter.motion.0[1].scale.abs().max(Vec3::splat(1e-9)).recip();
        point = Vec3Lanes::from_fn(simd, |lane| nozzle.place(litter.first_serial + lane as u64) * shrink);
    }

    let [a, b, c] = emitter.velocity.0;
    let velocities = [Vec3Lanes::splat(simd, a), Vec3Lanes::splat(simd, b), Vec3Lanes::splat(simd, c)];
    let mut launch = parabola(velocities, share)[0] + normal * emitter.outward;
    if let Some(speed) = speed {
        launch = direction_or_up(simd, launch) * speed;
    }
    if emitter.spread > 0.0 {
        launch = about(direction_or_up(simd, launch), random.in_cone(births.min_cosine)) * launch.length();
    }
    let [first, middle, last] = &births.axes;
    let turned = if first == middle && middle == last {
        launch.turned(first)
    } else {
        parabola([launch.turned(first), launch.turned(middle), launch.turned(last)], share)[0].normalized()
            * launch.length()
    };

    let [first, middle, last] = &births.frames;
    let [position, carried] = if births.events.is_empty() {
        let [place, rate] =
            parabola([point.transformed(first), point.transformed(middle), point.transformed(last)], share);
        [place, rate * (1.0 / (end - start) as f32)]
    } else {
        let [x, y, z, vx, vy, vz] = &litter.parents;
        [Vec3Lanes::load(simd, [x, y, z]) + point.turned(&last.matrix3), Vec3Lanes::load(simd, [vx, vy, vz])]
    };
    let velocity = turned + carried * emitter.inherit;
    let columns = [position.x, position.y, position.z, velocity.x, velocity.y, velocity.z, mass, radius, lifetime];
    let times = litter.shares.map(|share| start + (end - start) * share);
    nursery.push_block(&times[..litter.len], &columns.map(|column| Block(column.to_array())));
}

#[inline(always)]
fn draw<S: Simd>(random: &mut RandomLanes<S>, range: &RangeInclusive<f32>) -> Lanes<S> {
    let value = random.between(*range.start(), *range.end());
    // An endless range gives infinity less infinity.
    value.is_nan().select(Lanes::splat(value.simd, *range.end()), value)
}

/// The value and the rate of change per step, at a `share` of it, of the parabola through its three samples.
#[inline(always)]
fn parabola<S: Simd>([start, middle, end]: [Vec3Lanes<S>; 3], share: Lanes<S>) -> [Vec3Lanes<S>; 2] {
    let first = middle - start;
    let second = end - middle;
    let slope = first * 3.0 - second;
    let bend = (second - first) * 2.0;
    [start + (slope + bend * share) * share, slope + bend * (share * 2.0)]
}

/// `way`, in a frame whose Z is the unit vector `axis` (Duff and others 2017).
#[inline(always)]
fn about<S: Simd>(axis: Vec3Lanes<S>, way: Vec3Lanes<S>) -> Vec3Lanes<S> {
    let one = Lanes::splat(axis.x.simd, 1.0);
    let sign = one.copysign(axis.z);
    let a = -one / (sign + axis.z);
    let b = axis.x * axis.y * a;
    let across = Vec3Lanes { x: one + sign * axis.x * axis.x * a, y: sign * b, z: -sign * axis.x };
    let up = Vec3Lanes { x: b, y: sign + axis.y * axis.y * a, z: -axis.y };
    across * way.x + up * way.y + axis * way.z
}

/// One birth.
#[cfg(test)]
mod plain {
    use anim_math::{Rotation, Transform};

    use super::*;
    use crate::{EmitterShape, Motion, System, SystemId};

    const SECONDS: f32 = 0.25;

    /// The `serial`-th particle of an emitter that is a ball of radius 1, and moves steadily without turning.
    fn born(emitter: &Emitter, serial: u64, share: f32) -> Particle {
        let mut random = Random::new(emitter.seed).fork(serial);
        let [radius, mass, lifetime] = [&emitter.radius, &emitter.mass, &emitter.lifetime]
            .map(|range| random.between(*range.start(), *range.end()));
        let normal = random.in_cone(-1.0);
        let point = normal * libm::cbrtf(random.unit());
        let (axis, speed) = (emitter.velocity.0[0] + normal * emitter.outward).normalize_and_length();
        let (across, up) = axis.any_orthonormal_pair();
        let launch = Mat3::from_cols(across, up, axis) * random.in_cone(libm::cosf(emitter.spread)) * speed;

        let [start, _, end] = emitter.motion.0;
        let travel = end.translation - start.translation;
        let velocity = start.rotation * launch + travel / SECONDS * emitter.inherit;
        let particle = Particle::new(start.transform_point(point) + travel * share, velocity);
        particle.with_radius(radius).with_mass(mass).with_lifetime(lifetime)
    }

    #[test]
    fn a_block_of_births_is_those_births_one_by_one() {
        let start = Transform { rotation: Rotation::from_scaled_axis(Vec3::ONE), ..Transform::IDENTITY };
        let emitter = Emitter {
            motion: Motion::between(start, Transform { translation: Vec3::new(1.0, 2.0, 0.0), ..start }),
            shape: EmitterShape::Ball(1.0),
            velocity: Vec3::new(0.0, 3.0, 1.0).into(),
            rate: 160.0,
            outward: 1.0,
            spread: 0.4,
            inherit: 0.5,
            radius: 0.1..=0.2,
            mass: 1.0..=3.0,
            lifetime: 4.0..=5.0,
            ..Emitter::new(SystemId(0))
        };
        for level in SimdLevel::available() {
            let mut nursery = Particles::new(System::default());
            Births::new(&emitter, Progress::default(), Occasion::Schedule, [0.0, SECONDS.into()], 4)
                .deliver(level, &mut nursery);
            assert_eq!(nursery.len(), 40);
            for (serial, (_, got)) in (0..).zip(nursery.iter()) {
                let want = born(&emitter, serial, serial as f32 / 40.0);
                assert_eq!([got.radius, got.mass, got.lifetime], [want.radius, want.mass, want.lifetime]);
                assert!(got.position.abs_diff_eq(want.position, 1e-5) && got.velocity.abs_diff_eq(want.velocity, 1e-4));
            }
        }
    }
}
