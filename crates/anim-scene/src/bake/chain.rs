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
    /// The hash at the start of every `spacing`-th step from the first, as far as has been asked.
    marks: Vec<u128>,
    spacing: u64,
    /// The hash that was last asked for, after so many steps.
    latest: (u64, u128),
}

/// Beyond this many, every other mark is dropped.
const MOST_MARKS: usize = 4096;

impl Chain {
    pub(crate) fn new(island: usize) -> Self {
        Self { island, marks: Vec::new(), spacing: 1, latest: (0, 0) }
    }

    /// The file that would hold `content` at `step`. There is none before the first step, and that key is 0.
    pub(crate) fn entry(&mut self, scene: &Scene, step: i64, content: Content) -> Result<Entry> {
        let steps = u64::try_from(step - scene.parts.settings.first_step());
        Ok(Entry { content, step, key: steps.map_or(Ok(0), |steps| self.key_after(scene, steps))? })
    }

    fn key_after(&mut self, scene: &Scene, steps: u64) -> Result<u128> {
        let (island, first_step) = (&scene.parts.effects.islands[self.island], scene.parts.settings.first_step());
        if self.marks.is_empty() {
            let start = xxh3_128(&island.describe(scene)?);
            let version = format!("{FORMAT} {} {SOLVER_FINGERPRINT} {start}", env!("CARGO_PKG_VERSION"));
            self.latest = (0, xxh3_128(version.as_bytes()));
            self.marks.push(self.latest.1);
        }
        let mark = (steps / self.spacing).min(self.marks.len() as u64 - 1);
        if !(mark * self.spacing..=steps).contains(&self.latest.0) {
            self.latest = (mark * self.spacing, self.marks[mark as usize]);
        }
        let mut text = String::new();
        while self.latest.0 < steps {
            let [from, to] = [self.latest.0, steps.min(self.latest.0 + 64)].map(|steps| first_step + steps as i64);
            for surroundings in island.inputs(scene, from..to)? {
                text.clear();
                let _ = write!(text, "{} {surroundings:?}", self.latest.1);
                self.latest = (self.latest.0 + 1, xxh3_128(text.as_bytes()));
                self.mark_if_due();
            }
        }
        Ok(self.latest.1)
    }

    fn mark_if_due(&mut self) {
        if self.latest.0 == self.marks.len() as u64 * self.spacing {
            self.marks.push(self.latest.1);
        }
        if self.marks.len() > MOST_MARKS {
            (self.marks, self.spacing) = (self.marks.iter().copied().step_by(2).collect(), self.spacing * 2);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Document;

    #[test]
    fn a_long_chain_stays_small_and_gives_the_same_keys_in_any_order() {
        let text = "format = 1\nduration = 100\n[particles.p]\n[emitter.e]\nparticles = 'p'\nrate = 1";
        let scene = Scene::compile(&Document::parse("long.toml", text).unwrap()).unwrap();
        let (steps, mut chain) = ([3, 4097, 8191, 20_001], Chain::new(0));
        let forwards = steps.map(|steps| chain.key_after(&scene, steps).unwrap());
        assert!(chain.marks.len() <= MOST_MARKS && forwards.windows(2).all(|pair| pair[0] != pair[1]));
        for index in [2, 0, 3, 1] {
            assert_eq!(chain.key_after(&scene, steps[index]).unwrap(), forwards[index]);
        }
    }
}
