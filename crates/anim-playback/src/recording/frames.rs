//! The frames that have been simulated and not yet shown.

use std::collections::BTreeMap;
use std::sync::Arc;

use anim_particles::{Snapshot, SnapshotParticle};

/// The most bytes of them, beside the last two that were kept.
const MOST_BYTES: usize = 256 << 20;

#[derive(Default)]
pub(super) struct Frames {
    by_step: BTreeMap<i64, Arc<[Snapshot]>>,
    bytes: usize,
    /// The steps of those that were kept when there was no room, the latest last.
    extras: Vec<i64>,
}

fn bytes_of(frame: &[Snapshot]) -> usize {
    frame.iter().map(|own| size_of::<Snapshot>() + own.particles.len() * size_of::<SnapshotParticle>()).sum()
}

impl Frames {
    pub(super) fn at(&self, step: i64) -> Option<&Arc<[Snapshot]>> {
        self.by_step.get(&step)
    }

    pub(super) fn has_room(&self) -> bool {
        self.bytes < MOST_BYTES
    }

    /// It has none at `step`.
    pub(super) fn keep(&mut self, step: i64, frame: Arc<[Snapshot]>) {
        self.extras.retain(|&extra| extra != step);
        self.extras.extend((!self.has_room()).then_some(step));
        if self.extras.len() > 2 {
            self.bytes -= self.by_step.remove(&self.extras.remove(0)).map_or(0, |own| bytes_of(&own));
        }
        self.bytes += bytes_of(&frame);
        self.by_step.insert(step, frame);
    }

    pub(super) fn forget_before(&mut self, step: i64) {
        let later = self.by_step.split_off(&step);
        self.bytes -= std::mem::replace(&mut self.by_step, later).values().map(|own| bytes_of(own)).sum::<usize>();
    }
}
