//! The steps at which a bake keeps something.

use std::ops::Range;

use anim_model::Model;
use anim_model::tables::settings::Clock;

use super::Content;

/// Seconds between checkpoints. A cheap island's are farther apart, as each costs more than the steps that it saves.
const CHECKPOINT_SECONDS: f64 = 0.5;
const CHEAP_CHECKPOINT_SECONDS: f64 = 2.0;

/// The share of the budget that checkpoints get, where there are frames too.
const CHECKPOINT_SHARE: f64 = 0.4;

#[derive(Clone, Copy)]
pub(crate) struct Schedule {
    clock: Clock,
    fps: f64,
}

impl Schedule {
    pub(crate) fn new(model: &Model) -> Self {
        Self { clock: model.settings().clock(), fps: model.fps() }
    }

    fn spacing(self) -> i64 {
        ((self.clock.rate * CHECKPOINT_SECONDS) as i64).max(1)
    }

    /// The steps from one checkpoint of an island that is not cheap to the next, among which is `step`.
    pub(crate) fn segment_of(self, step: i64) -> Range<i64> {
        let start = step - step.rem_euclid(self.spacing());
        start.max(self.clock.first_step)..(start + self.spacing()).min(self.clock.last_step).max(step + 1)
    }

    pub(crate) fn contents_at(self, step: i64, is_cheap: bool) -> impl Iterator<Item = Content> {
        let spacing = self.spacing();
        let spacing = if is_cheap { spacing * (CHEAP_CHECKPOINT_SECONDS / CHECKPOINT_SECONDS) as i64 } else { spacing };
        let is_checkpoint = step > self.clock.first_step && (step % spacing == 0 || step == self.clock.last_step);
        let nearest_frame = (step as f64 / self.clock.rate * self.fps).round();
        let is_shown = |frame: f64| frame >= 0.0 && self.clock.steps_around(frame / self.fps).contains(&step);
        let is_frame = !is_cheap
            && step > self.clock.first_step
            && [-1.0, 0.0, 1.0].into_iter().any(|offset| is_shown(nearest_frame + offset));
        [is_frame.then_some(Content::Frame), is_checkpoint.then_some(Content::Checkpoint)].into_iter().flatten()
    }

    /// The next step after `step` at which anything is kept.
    pub(crate) fn next_stop(self, step: i64, is_cheap: bool) -> i64 {
        (step + 1..=self.clock.last_step)
            .find(|&next| self.contents_at(next, is_cheap).next().is_some())
            .unwrap_or(step + 1)
    }

    /// How much of an island's budget its `content` may have used by `step`. It grows with the shot, so a bake that
    /// does not fit is thinned evenly.
    pub(crate) fn share_of_budget(self, step: i64, content: Content, is_cheap: bool) -> f64 {
        let share = match content {
            Content::Checkpoint if is_cheap => 1.0,
            Content::Checkpoint => CHECKPOINT_SHARE,
            Content::Poses => return 1.0,
            Content::Frame => 1.0 - CHECKPOINT_SHARE,
        };
        // A tenth is free from the start, or a long shot would skip its first frames however small they were.
        share
            * (0.1
                + 0.9 * (step - self.clock.first_step) as f64
                    / (self.clock.last_step - self.clock.first_step).max(1) as f64)
    }
}
