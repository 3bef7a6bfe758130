//! The running hash of each island's inputs.

use anim_math::Content as _;
use anim_model::Result;
use anim_particles::SOLVER_FINGERPRINT;

use super::inputs::{BATCH, Inputs, opening};
use crate::Playback;
use crate::bake::FORMAT;

/// What is hashed is the very data that the engine is handed, so nothing else in the scene can matter.
#[derive(Debug, Default)]
pub(super) struct Chain {
    /// The hashes at the start of every 2^`thinnings`-th step from the first, as far as has been asked.
    marks: Vec<Vec<u128>>,
    thinnings: u32,
    /// The hashes that were last asked for, and after how many steps.
    latest: Vec<u128>,
    latest_steps: u64,
}

/// Beyond this many marks, or hashes in them, every other mark is dropped.
const MOST_MARKS: usize = 4096;
const MOST_HASHES: usize = 1 << 20;

impl Chain {
    /// Each island's key at the start of `step`, which is not before the first.
    pub(super) fn keys(&mut self, playback: &Playback, inputs: &mut Inputs, step: i64) -> Result<&[u128]> {
        let islands = &playback.model().effects().islands;
        let first_step = playback.model().settings().clock().first_step;
        let steps = (step - first_step).max(0) as u64;
        if self.marks.is_empty() {
            let version = (FORMAT, env!("CARGO_PKG_VERSION"), SOLVER_FINGERPRINT);
            let opening = opening(playback)?;
            let keys = islands.iter().map(|island| Ok((version, opening.hash(island)?).content_hash()));
            self.latest = keys.collect::<Result<_>>()?;
            self.marks.push(self.latest.clone());
        }
        let mark = (steps >> self.thinnings).min(self.marks.len() as u64 - 1);
        if !(mark << self.thinnings..=steps).contains(&self.latest_steps) {
            self.latest.clone_from(&self.marks[mark as usize]);
            self.latest_steps = mark << self.thinnings;
        }
        while self.latest_steps < steps {
            let from = first_step + self.latest_steps as i64;
            for inputs in inputs.get(playback, from..step.min(from + BATCH))? {
                inputs.hash_into(islands, &mut self.latest);
                self.latest_steps += 1;
                self.mark_if_due();
            }
        }
        Ok(&self.latest)
    }

    fn mark_if_due(&mut self) {
        if self.latest_steps == (self.marks.len() as u64) << self.thinnings {
            self.marks.push(self.latest.clone());
        }
        if self.marks.len() > (MOST_HASHES / self.latest.len().max(1)).clamp(2, MOST_MARKS) {
            self.marks = std::mem::take(&mut self.marks).into_iter().step_by(2).collect();
            self.thinnings += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use anim_model::{Document, Model};

    use super::*;

    #[test]
    fn a_long_chain_stays_small_and_gives_the_same_keys_in_any_order() {
        let text = "format = 1\nduration = 100\n[particles.p]\n[emitter.e]\nparticles = 'p'\nrate = 1";
        let playback = Playback::new(Model::compile(&Document::parse("long.toml", text).unwrap()).unwrap());
        let mut chain = Chain::default();
        let mut key = |step| chain.keys(&playback, &mut Inputs::default(), step).unwrap()[0];
        let steps = [3, 4097, 8191, 20_001];
        let forwards = steps.map(&mut key);
        assert!(forwards.windows(2).all(|pair| pair[0] != pair[1]));
        for index in [2, 0, 3, 1] {
            assert_eq!(key(steps[index]), forwards[index]);
        }
        assert!(chain.marks.len() <= MOST_MARKS);
    }
}
