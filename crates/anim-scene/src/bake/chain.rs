//! The running hash of an island's inputs.

use std::fmt::Write;

use anim_particles::SOLVER_FINGERPRINT;
use xxhash_rust::xxh3::xxh3_128;

use super::codec::FORMAT;
use super::{Content, Entry};
use crate::{Result, Scene};

/// What is hashed is the very data that the engine is handed, in its `Debug` form. No input can be forgotten, whatever
/// is added to the engine, and nothing else in the scene can matter.
#[derive(Debug)]
pub(crate) struct Chain {
    island: usize,
    /// The hash at the start of each step from the first, as far as has been asked.
    keys: Vec<u128>,
}

impl Chain {
    pub(crate) fn new(island: usize) -> Self {
        Self { island, keys: Vec::new() }
    }

    /// The file that would hold `content` at `step`. There is none before the first step, and that key is 0.
    pub(crate) fn entry(&mut self, scene: &Scene, step: i64, content: Content) -> Result<Entry> {
        let (island, first_step) = (&scene.parts.effects.islands[self.island], scene.parts.settings.first_step());
        if self.keys.is_empty() {
            let version = format!(
                "{FORMAT} {} {SOLVER_FINGERPRINT} {}",
                env!("CARGO_PKG_VERSION"),
                xxh3_128(&island.describe(scene)?)
            );
            self.keys.push(xxh3_128(version.as_bytes()));
        }
        let mut text = String::new();
        while first_step + self.keys.len() as i64 <= step {
            let next = first_step + self.keys.len() as i64 - 1;
            for surroundings in island.inputs(scene, next..step.min(next + 64))? {
                text.clear();
                let _ = write!(text, "{} {surroundings:?}", self.keys[self.keys.len() - 1]);
                self.keys.push(xxh3_128(text.as_bytes()));
            }
        }
        Ok(Entry { content, step, key: usize::try_from(step - first_step).map_or(0, |index| self.keys[index]) })
    }
}
