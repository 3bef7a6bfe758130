//! What triggers are told.

use super::{Emitter, Event};
use crate::{Particle, ParticleId, SystemId};

/// Something that happened to a particle in this step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EventRecord {
    pub(crate) system: SystemId,
    pub(crate) event: Event,
    pub(crate) id: ParticleId,
    pub(crate) particle: Particle,
}

/// Notes those events of one system that a trigger watches for.
pub(crate) struct EventSink<'a> {
    system: SystemId,
    watched: [Option<Event>; 2],
    events: &'a mut Vec<EventRecord>,
}

impl<'a> EventSink<'a> {
    pub(crate) fn new(emitters: &[Emitter], system: SystemId, events: &'a mut Vec<EventRecord>) -> Self {
        let watched = [Event::Hit, Event::Death].map(|event| event.is_watched(emitters, system).then_some(event));
        Self { system, watched, events }
    }

    pub(crate) fn looks_away(&mut self) {
        self.watched = [None; 2];
    }

    #[inline]
    pub(crate) fn sees(&mut self, event: Event, id: ParticleId, particle: Particle) {
        if self.watched.contains(&Some(event)) {
            self.events.push(EventRecord { system: self.system, event, id, particle });
        }
    }
}

impl Event {
    /// Whether the trigger of any of `emitters` watches for it in `system`.
    pub(crate) fn is_watched(self, emitters: &[Emitter], system: SystemId) -> bool {
        let mut triggers = emitters.iter().filter_map(|emitter| emitter.trigger);
        triggers.any(|trigger| (trigger.source, trigger.event) == (system, self))
    }
}
