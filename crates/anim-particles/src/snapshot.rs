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

/// Where a particle's last step ended.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Departure {
    pub(crate) id: ParticleId,
    pub(crate) position: Vec3,
    pub(crate) velocity: Vec3,
}

/// A copy of a system's living particles, in order of id.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Snapshot {
    /// Seconds.
    pub time: f64,
    /// In order of id.
    pub particles: Vec<SnapshotParticle>,
    /// Those that died in the step before, in order of id, with only their id, position and velocity.
    /// [`Snapshot::interpolate`] shows them on their way there.
    #[doc(hidden)]
    pub departed: Vec<SnapshotParticle>,
}

impl Snapshot {
    /// A snapshot of `particles`, which are in order of id.
    pub fn new(time: f64, particles: Vec<SnapshotParticle>) -> Self {
        Self { time, particles, departed: Vec::new() }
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
        let gone =
            |&Departure { id, position, velocity }| SnapshotParticle { id, position, velocity, ..Zeroable::zeroed() };
        let mut lists: [Vec<_>; 2] = [seen.collect(), source.departures.iter().map(gone).collect()];
        lists.iter_mut().for_each(|list| list.sort_unstable_by_key(|particle| particle.id));
        let [particles, departed] = lists;
        Self { time, particles, departed }
    }

    /// The system at a `time` between this snapshot and the `next`, with the particles that are alive then.
    pub fn interpolate(&self, next: &Self, time: f64) -> Self {
        let share = ((time - self.time) / (next.time - self.time)) as f32;
        let is_alive = |particle: &SnapshotParticle| {
            particle.birth <= time && time < particle.birth + f64::from(particle.lifetime)
        };
        let coasted = |particle: &SnapshotParticle, since: f64| SnapshotParticle {
            position: particle.position + particle.velocity * (time - since) as f32,
            ..*particle
        };
        let blend = |before: &SnapshotParticle, after: &SnapshotParticle| SnapshotParticle {
            position: before.position + (after.position - before.position) * share,
            velocity: before.velocity + (after.velocity - before.velocity) * share,
            ..*before
        };
        let mut later = next.particles.iter().peekable();
        let survivor = |before: &SnapshotParticle| match later.next_if(|after| after.id == before.id) {
            Some(after) => Some(blend(before, after)),
            None => is_alive(before).then(|| match next.departed.binary_search_by_key(&before.id, |gone| gone.id) {
                Ok(place) => blend(before, &next.departed[place]),
                Err(_) => coasted(before, self.time),
            }),
        };
        let mut particles: Vec<_> = self.particles.iter().filter_map(survivor).collect();
        particles.extend(later.filter(|newborn| is_alive(newborn)).map(|newborn| coasted(newborn, next.time)));
        Self::new(time, particles)
    }
}
