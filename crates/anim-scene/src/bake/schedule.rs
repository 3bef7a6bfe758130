//! The steps at which a bake keeps something.

use super::Content;
use crate::Scene;

/// Seconds between checkpoints. A cheap island's are farther apart, as each costs more than the steps that it saves.
const CHECKPOINT_SECONDS: f64 = 0.5;
const CHEAP_CHECKPOINT_SECONDS: f64 = 2.0;

/// The share of the budget that checkpoints get, where there are frames too.
const CHECKPOINT_SHARE: f64 = 0.4;

#[derive(Clone, Copy)]
pub(crate) struct Schedule {
    steps_per_second: f64,
    fps: f64,
    first_step: i64,
    pub(crate) last_step: i64,
}

impl Schedule {
    pub(crate) fn new(scene: &Scene) -> Self {
        let settings = &scene.parts.settings;
        let unbounded = Self {
            steps_per_second: settings.steps_per_second.into(),
            fps: settings.fps,
            first_step: settings.first_step(),
            last_step: 0,
        };
        Self { last_step: unbounded.steps_around(settings.duration)[1], ..unbounded }
    }

    /// The steps on each side of `time`; one step twice, if it is within a microsecond.
    pub(crate) fn steps_around(self, time: f64) -> [i64; 2] {
        let place = time * self.steps_per_second;
        let is_exact = (place - place.round()).abs() <= 1e-6 * self.steps_per_second;
        (if is_exact { [place.round(); 2] } else { [place.floor(), place.ceil()] }).map(|step| step as i64)
    }

    pub(crate) fn contents_at(self, step: i64, is_cheap: bool) -> impl Iterator<Item = Content> {
        let spacing = ((self.steps_per_second * CHECKPOINT_SECONDS) as i64).max(1);
        let spacing = if is_cheap { spacing * (CHEAP_CHECKPOINT_SECONDS / CHECKPOINT_SECONDS) as i64 } else { spacing };
        let is_checkpoint = step > self.first_step && (step % spacing == 0 || step == self.last_step);
        let nearest_frame = (step as f64 / self.steps_per_second * self.fps).round();
        let is_shown = |frame: f64| frame >= 0.0 && self.steps_around(frame / self.fps).contains(&step);
        let is_frame = !is_cheap
            && step > self.first_step
            && [-1.0, 0.0, 1.0].into_iter().any(|offset| is_shown(nearest_frame + offset));
        [is_frame.then_some(Content::Frame), is_checkpoint.then_some(Content::Checkpoint)].into_iter().flatten()
    }

    /// The next step after `step` at which anything is kept.
    pub(crate) fn next_stop(self, step: i64, is_cheap: bool) -> i64 {
        (step + 1..=self.last_step).find(|&next| self.contents_at(next, is_cheap).next().is_some()).unwrap_or(step + 1)
    }

    /// How much of an island's budget its `content` may have used by `step`. It grows with the shot, so a bake that
    /// does not fit is thinned evenly.
    pub(crate) fn share_of_budget(self, step: i64, content: Content, is_cheap: bool) -> f64 {
        let share = match content {
            Content::Checkpoint if is_cheap => 1.0,
            Content::Checkpoint => CHECKPOINT_SHARE,
            Content::Frame => 1.0 - CHECKPOINT_SHARE,
        };
        // A tenth is free from the start, or a long shot would skip its first frames however small they were.
        share * (0.1 + 0.9 * (step - self.first_step) as f64 / (self.last_step - self.first_step).max(1) as f64)
    }
}
