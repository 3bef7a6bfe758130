//! The particles that one emitter makes in one step.

use std::ops::RangeInclusive;

use anim_math::{Affine3, Random, Vec3};
use bytemuck::{Pod, Zeroable};

use super::{Burst, Emitter, Incident};
use crate::{Particle, Particles, Sampled};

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
    Incidents(&'a [Incident]),
}

pub(crate) struct Births<'a> {
    emitter: &'a Emitter,
    bursts: &'a [Burst],
    incidents: &'a [Incident],
    /// The start and the end of the step.
    times: [f64; 2],
    frames: [Affine3; 3],
    min_cosine: f32,
    random: Random,
    before: Progress,
    /// The rate times the step's length, and how many whole births that makes.
    due: f64,
    steady: u64,
}

impl<'a> Births<'a> {
    pub(crate) fn new(
        emitter: &'a Emitter,
        before: Progress,
        occasion: Occasion<'a>,
        times: [f64; 2],
        steps_per_second: u32,
    ) -> Self {
        let (due, bursts, incidents) = match occasion {
            Occasion::Schedule => (emitter.rate.max(0.0) / f64::from(steps_per_second), &emitter.bursts[..], &[][..]),
            Occasion::Incidents(incidents) => (0.0, &[][..], incidents),
        };
        Self {
            emitter,
            bursts,
            incidents,
            times,
            frames: emitter.motion.0.map(|place| place.to_affine()),
            min_cosine: libm::cosf(emitter.spread.clamp(0.0, std::f32::consts::PI)),
            random: Random::new(emitter.seed),
            before,
            due,
            // A birth that is due at the very end of the step, give or take rounding, belongs to the next.
            steady: (due - before.wait - 1e-7).ceil() as u64,
        }
    }

    pub(crate) fn count(&self) -> u64 {
        let bursts = self.bursts.iter().map(|burst| u64::from(burst.count));
        bursts.chain(self.triggers().map(|(_, count)| count)).fold(self.steady, u64::saturating_add)
    }

    fn triggers(&self) -> impl Iterator<Item = (&Particle, u64)> {
        self.emitter.trigger.iter().flat_map(|trigger| {
            let watched = self
                .incidents
                .iter()
                .filter(|incident| (incident.system, incident.event) == (trigger.source, trigger.event));
            watched.map(|incident| (&incident.particle, trigger.count.into()))
        })
    }

    /// Adds them all to `nursery`, each as it is at its birth, and returns the emitter's progress.
    pub(crate) fn deliver(&self, nursery: &mut Particles) -> Progress {
        let mut emitted = self.before.emitted;
        let mut add = |count: u64, share: &dyn Fn(usize) -> f64, parent: Option<&Particle>| {
            nursery.extend(
                (0..count as usize)
                    .map(|index| self.birth(emitted + index as u64, share(index).clamp(0.0, 1.0), parent)),
            );
            emitted += count;
        };
        add(self.steady, &|index| (self.before.wait + index as f64) / self.due, None);
        for burst in self.bursts {
            add(burst.count.into(), &|_| burst.share.into(), None);
        }
        for (parent, count) in self.triggers() {
            add(count, &|_| 1.0, Some(parent));
        }
        Progress { wait: self.before.wait + self.steady as f64 - self.due, emitted }
    }

    fn birth(&self, serial: u64, share: f64, parent: Option<&Particle>) -> (f64, Particle) {
        let (emitter, [start, end]) = (self.emitter, self.times);
        let (time, share) = (start + (end - start) * share, share as f32);
        let mut random = self.random.fork(serial);
        // Drawn first, so that a change of shape or spread leaves them alone.
        let [radius, mass, lifetime] =
            [&emitter.radius, &emitter.mass, &emitter.lifetime].map(|range| draw(&mut random, range));
        let speed = emitter.speed.as_ref().map(|range| draw(&mut random, range));
        let (point, normal) = emitter.shape.sample(&mut random, emitter.outward != 0.0);

        let mut launch = emitter.velocity.at(share) + normal * emitter.outward;
        if let Some(speed) = speed {
            launch = launch.normalize_or(Vec3::Y) * speed;
        }
        if let Some(axis) = launch.try_normalize().filter(|_| emitter.spread > 0.0) {
            let ((across, up), way) = (axis.any_orthonormal_pair(), random.in_cone(self.min_cosine));
            launch = (across * way.x + up * way.y + axis * way.z) * launch.length();
        }
        let (position, carried) = match parent {
            Some(parent) => (parent.position + self.frames[2].transform_vector3(point), parent.velocity),
            None => {
                let path = Sampled(self.frames.map(|frame| frame.transform_point3(point)));
                (path.at(share), path.rate(share) / (end - start) as f32)
            }
        };
        let frame = emitter.motion.at(share);
        let velocity = frame.rotation * (launch * frame.scale.signum()) + carried * emitter.inherit;
        (time, Particle { position, velocity, mass, radius, lifetime })
    }
}

fn draw(random: &mut Random, range: &RangeInclusive<f32>) -> f32 {
    let value = random.between(*range.start(), *range.end());
    // Infinity less infinity.
    if value.is_nan() { *range.end() } else { value }
}
