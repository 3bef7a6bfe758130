//! The latest run of steps' inputs, which hashing and every island's simulation share.

use std::ops::Range;

use anim_model::Result;
use anim_model::inputs::{Opening, ParticleStep, particle_steps};

use crate::Playback;

/// The most steps that are worked out, and handed to the engine, at once.
pub(super) const BATCH: i64 = 120;

#[derive(Debug, Default)]
pub(super) struct Inputs {
    first: i64,
    steps: Vec<ParticleStep>,
}

impl Inputs {
    pub(super) fn get(&mut self, playback: &Playback, steps: Range<i64>) -> Result<&[ParticleStep]> {
        playback.check_cancelled()?;
        if steps.start < self.first || steps.end > self.first + self.steps.len() as i64 {
            let model = playback.model();
            let results = playback.results_until(model.settings().clock().time_of(steps.end))?;
            self.steps = particle_steps(model, &results, steps.clone()).collect::<Result<_>>()?;
            self.first = steps.start;
        }
        Ok(&self.steps[(steps.start - self.first) as usize..(steps.end - self.first) as usize])
    }
}

pub(super) fn opening(playback: &Playback) -> Result<Opening<'_>> {
    let clock = playback.model().settings().clock();
    Opening::new(playback.model(), &playback.results_until(clock.time_of(clock.first_step + 1))?)
}
