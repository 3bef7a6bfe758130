//! A system at one instant, for showing and storing.

use std::ops::{Add, Mul};

use anim_math::Vec3;
use bytemuck::{Pod, Zeroable};

use crate::{ParticleId, Particles};

/// What can be seen of a particle.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct SnapshotParticle {
    /// Its id.
    pub id: ParticleId,
    /// When it was born.
    pub birth: f64,
    /// Its centre.
    pub position: Vec3,
    /// Its velocity.
    pub velocity: Vec3,
    /// Its radius.
    pub radius: f32,
    /// From birth to death; may be infinite.
    pub lifetime: f32,
}

impl SnapshotParticle {
    /// A colour, an opacity or a size at `time`, from `stops` that are evenly spaced from its birth to its death.
    /// One that lives for ever stays at the first. None if there are no stops.
    pub fn over_life<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(&self, stops: &[T], time: f64) -> Option<T> {
        let (last, others) = stops.split_last()?;
        let place = ((time - self.birth) as f32 / self.lifetime).clamp(0.0, 1.0) * others.len() as f32;
        let (index, rest) = (place as usize, place.fract());
        Some(stops.get(index + 1).map_or(*last, |&next| stops[index] * (1.0 - rest) + next * rest))
    }
}

/// A copy of a system's living particles, in order of id.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Snapshot {
    /// Seconds.
    pub time: f64,
    /// In order of id.
    pub particles: Vec<SnapshotParticle>,
}

impl Snapshot {
    /// A snapshot of `particles`, which are in order of id.
    pub fn new(time: f64, particles: Vec<SnapshotParticle>) -> Self {
        Self { time, particles }
    }

    pub(crate) fn of(source: &Particles, time: f64) -> Self {
        let seen = source.iter().zip(source.births()).map(|((id, particle), &birth)| SnapshotParticle {
            id,
            birth,
            position: particle.position,
            velocity: particle.velocity,
            radius: particle.radius,
            lifetime: particle.lifetime,
        });
        let mut particles: Vec<_> = seen.collect();
        particles.sort_unstable_by_key(|particle| particle.id);
        Self { time, particles }
    }

    /// The system at a `time` between this snapshot and the `next`. A particle that is in only one of them is shown
    /// if it is alive at that time, moved along its velocity.
    pub fn interpolate(&self, next: &Self, time: f64) -> Self {
        let share = ((time - self.time) / (next.time - self.time)) as f32;
        let coasted = |particle: &SnapshotParticle, since: f64| {
            let is_alive = particle.birth <= time && time < particle.birth + f64::from(particle.lifetime);
            let position = particle.position + particle.velocity * (time - since) as f32;
            is_alive.then_some(SnapshotParticle { position, ..*particle })
        };
        let mut later = next.particles.iter().peekable();
        let survivor = |before: &SnapshotParticle| match later.next_if(|after| after.id == before.id) {
            Some(after) => Some(SnapshotParticle {
                position: before.position + (after.position - before.position) * share,
                velocity: before.velocity + (after.velocity - before.velocity) * share,
                ..*before
            }),
            // One that dies of a hit would coast into the collider.
            None if before.birth + f64::from(before.lifetime) > next.time => Some(*before),
            None => coasted(before, self.time),
        };
        let mut particles: Vec<_> = self.particles.iter().filter_map(survivor).collect();
        particles.extend(later.filter_map(|newborn| coasted(newborn, next.time)));
        Self { time, particles }
    }
}
