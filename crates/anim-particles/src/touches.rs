//! What colliders did to particles, for those who ask.

use anim_math::Vec3;

use crate::colliders::Impact;
use crate::emitters::EventSink;
use crate::pool::Pool;
use crate::{Event, Particle, ParticleId, Particles, System};

/// A particle striking a collider. Resting and sliding do not count.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The particle, which may have died of it.
    pub particle: ParticleId,
    /// The collider's place in [`Surroundings::colliders`](crate::Surroundings::colliders). It is past the end for a
    /// rigid body or for matter.
    pub collider: usize,
    /// The end of the step in which it happened.
    pub time: f64,
    /// Where the two touched.
    pub point: Vec3,
    /// The collider's normal there.
    pub normal: Vec3,
    /// The impulse on the particle, in N s. The collider takes the opposite.
    pub impulse: Vec3,
}

impl Hit {
    fn new(id: ParticleId, particle: &Particle, impact: &Impact, time: f64) -> Self {
        Self {
            particle: id,
            collider: impact.collider as usize,
            time,
            point: impact.center - impact.normal * particle.radius,
            normal: impact.normal,
            impulse: impact.kick * particle.mass,
        }
    }
}

/// All that particles gave a collider by striking it, sliding on it and resting on it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Load {
    /// The summed impulse, in N s.
    pub impulse: Vec3,
    /// The moment of that impulse about the world's origin, in N m s.
    pub moment: Vec3,
}

impl Load {
    fn add(&mut self, touch: &Hit) {
        self.impulse -= touch.impulse;
        self.moment -= touch.point.cross(touch.impulse);
    }
}

/// An impact on the particle in a row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RowTouch {
    pub(crate) row: usize,
    /// Rises with time for each row, since one thread at a time works on it.
    serial: usize,
    pub(crate) impact: Impact,
}

impl RowTouch {
    pub(crate) fn record(touches: &Pool<Self>, row: usize, impact: Impact) {
        let mut touches = touches.lock();
        let serial = touches.len();
        touches.push(Self { row, serial, impact });
    }
}

/// All that may want to know of one system's touches in a step.
pub(crate) struct Observers<'a, 'b> {
    pub(crate) system: System,
    /// The end of the step.
    pub(crate) time: f64,
    pub(crate) sink: &'a mut EventSink<'b>,
    pub(crate) hits: &'a mut Vec<Hit>,
    pub(crate) loads: &'a mut [Load],
}

impl Observers<'_, '_> {
    /// Empties `touches`, which are of `particles`, whose ids count from `first_id`. A particle that dies of its first
    /// hit expires there, and one that lives is shown to `survives`.
    pub(crate) fn see(
        self,
        touches: &mut Vec<RowTouch>,
        particles: &mut Particles,
        first_id: u64,
        mut survives: impl FnMut(&mut Particles, usize),
    ) {
        // This order does not depend on the threads.
        touches.sort_unstable_by_key(|touch| (touch.row, touch.serial));
        for touches in touches.chunk_by(|one, next| one.row == next.row) {
            let row = touches[0].row;
            let id = ParticleId(first_id + particles.ids()[row].0);
            let particle = particles.at(row);
            let first_strike = touches.iter().position(|touch| touch.impact.is_strike);
            let count = first_strike.filter(|_| self.system.dies_on_hit).map_or(touches.len(), |first| first + 1);
            for RowTouch { impact, .. } in &touches[..count] {
                let hit = Hit::new(id, &particle, impact, self.time);
                if let Some(load) = self.loads.get_mut(hit.collider).filter(|_| self.system.records_loads) {
                    load.add(&hit);
                }
                if self.system.records_hits && impact.is_strike {
                    self.hits.push(hit);
                }
            }
            if let Some(center) = first_strike.map(|first| touches[first].impact.center) {
                self.sink.sees(Event::Hit, id, Particle { position: center, ..particle });
                if self.system.dies_on_hit { particles.expire(row, center) } else { survives(particles, row) }
            }
        }
        touches.clear();
    }
}
