//! A system at one instant, for showing and storing.

use std::ops::{Add, Mul};

use anim_math::{Rotation, Vec3};
use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use crate::particles::Departure;
use crate::{Particle, ParticleId, Particles};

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
    /// The seconds from birth to death; may be infinite.
    pub lifetime: f32,
    /// Its mass.
    pub mass: f32,
    /// Its angular velocity, in radians a second.
    pub spin: Vec3,
}

impl SnapshotParticle {
    /// A colour, an opacity or a size at `time`, from `stops` that are evenly spaced from its birth to its death.
    /// One that lives for ever stays at the first. None if there are no stops.
    pub fn over_life<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(&self, stops: &[T], time: f64) -> Option<T> {
        let (last, others) = stops.split_last()?;
        let place = ((time - self.birth) as f32 / self.lifetime).clamp(0.0, 1.0) * others.len() as f32;
        let index = place as usize;
        let rest = place.fract();
        Some(stops.get(index + 1).map_or(*last, |&next| stops[index] * (1.0 - rest) + next * rest))
    }
}

/// A copy of a system's living particles, in order of id.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Snapshot {
    /// Seconds.
    pub time: f64,
    /// The particles, in order of id.
    pub particles: Vec<SnapshotParticle>,
    /// How each of `particles` has turned since its birth. It is empty unless the system spins.
    pub orientations: Vec<Rotation>,
    /// The kelvins above the air around at each of `particles`. It is empty unless the system is a gas.
    pub temperatures: Vec<f32>,
    /// Those that died in the step before, in order of id, with only their id, position and velocity.
    /// [`Snapshot::interpolate`] shows them on their way there.
    pub departed: Vec<SnapshotParticle>,
}

impl Snapshot {
    /// A snapshot of `particles`, which are in order of id.
    pub fn new(time: f64, particles: Vec<SnapshotParticle>) -> Self {
        Self { time, particles, orientations: Vec::new(), temperatures: Vec::new(), departed: Vec::new() }
    }

    pub(crate) fn of(source: &Particles, time: f64) -> Self {
        let mut rows: Vec<(ParticleId, u32)> = source.ids().iter().copied().zip(0..).collect();
        rows.par_sort_unstable();
        let seen = |&(id, row): &(ParticleId, u32)| {
            let Particle { position, velocity, mass, radius, lifetime, spin } = source.at(row as usize);
            SnapshotParticle {
                id,
                birth: source.births()[row as usize],
                position,
                velocity,
                radius,
                lifetime,
                mass,
                spin,
            }
        };
        let mut snapshot = Self::new(time, rows.par_iter().with_min_len(8192).map(seen).collect());
        if let Some(columns) = source.orientations() {
            let turn = |&(_, row): &(ParticleId, u32)| {
                Rotation::from_xyzw_or_identity(columns.map(|column| column[row as usize]))
            };
            snapshot.orientations = rows.iter().map(turn).collect();
        }
        let gone =
            |&Departure { id, position, velocity }| SnapshotParticle { id, position, velocity, ..Zeroable::zeroed() };
        snapshot.departed = source.departures.iter().map(gone).collect();
        snapshot.departed.sort_unstable_by_key(|particle| particle.id);
        snapshot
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
            spin: before.spin + (after.spin - before.spin) * share,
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
        // A sphere may turn right round between snapshots, so it is turned from the nearer by its spin.
        let order = if share < 0.5 { [self, next] } else { [next, self] };
        let turn = |particle: &SnapshotParticle| {
            order.iter().find_map(|own| {
                let place = own.particles.binary_search_by_key(&particle.id, |other| other.id).ok()?;
                Some(
                    Rotation::from_scaled_axis(particle.spin * (time - own.time) as f32)
                        * *own.orientations.get(place)?,
                )
            })
        };
        let spins = order.iter().any(|own| !own.orientations.is_empty());
        let orientations =
            particles.iter().take_while(|_| spins).map(|own| turn(own).unwrap_or(Rotation::IDENTITY)).collect();
        let temperature = |particle: &SnapshotParticle| {
            let [before, after] = [self, next].map(|own| {
                own.temperatures.get(own.particles.binary_search_by_key(&particle.id, |other| other.id).ok()?).copied()
            });
            before.zip(after).map(|(before, after)| before + (after - before) * share).or(before).or(after)
        };
        let is_gas = order.iter().any(|own| !own.temperatures.is_empty());
        let temperatures = particles.iter().take_while(|_| is_gas).map(|own| temperature(own).unwrap_or(0.0)).collect();
        Self { orientations, temperatures, ..Self::new(time, particles) }
    }
}
