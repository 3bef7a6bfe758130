//! What triggers are told.

use super::Event;
use crate::{Particle, ParticleId, Surroundings, SystemId};

/// Something that happened to a particle in this step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Incident {
    pub(crate) system: SystemId,
    pub(crate) event: Event,
    pub(crate) id: ParticleId,
    pub(crate) particle: Particle,
}

/// Notes those events of one system that a trigger watches for.
pub(crate) struct Witness<'a> {
    system: SystemId,
    watched: [Option<Event>; 2],
    incidents: &'a mut Vec<Incident>,
}

impl<'a> Witness<'a> {
    pub(crate) fn new(surroundings: &Surroundings, system: SystemId, incidents: &'a mut Vec<Incident>) -> Self {
        let watched = [Event::Hit, Event::Death].map(|event| surroundings.watches(system, event).then_some(event));
        Self { system, watched, incidents }
    }

    pub(crate) fn looks_away(&mut self) {
        self.watched = [None; 2];
    }

    #[inline]
    pub(crate) fn sees(&mut self, event: Event, id: ParticleId, particle: Particle) {
        if self.watched.contains(&Some(event)) {
            self.incidents.push(Incident { system: self.system, event, id, particle });
        }
    }
}
