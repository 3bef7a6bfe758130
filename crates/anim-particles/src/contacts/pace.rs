//! How a step is cut into substeps.

use super::layout::Layout;
use super::survey::Survey;

const MOST_SUBSTEPS: f32 = 32.0;

/// How far a sphere may fall from rest in one substep, in radii.
const FALL_PER_SUBSTEP: f32 = 0.005;

/// Masses that differ by more than this need more substeps.
const EASY_MASS_RATIO: f32 = 16.0;

/// How far the load on a sphere, were it not held, may move it in one substep, in radii.
const SQUEEZE_PER_SUBSTEP: f32 = 0.5;

/// How far a pair that is being squeezed may close in one substep, in radii.
const CLOSING_PER_SUBSTEP: f32 = 0.05;

/// The share of the substeps that a squeeze called for which is kept from one step to the next. The large forces of
/// a short substep would throw spheres about if the next one were much longer.
const CAUTION_KEPT: f32 = 0.7;

/// The substeps of one step. What is left of it is cut finer as soon as there is need.
pub(super) struct Pace {
    seconds: f32,
    /// The substeps that weight and load need in a whole step.
    steady: f32,
    /// The share of the step that is done.
    done: f32,
    /// For the rest of it.
    planned: f32,
}

impl Pace {
    pub(super) fn new(survey: &Survey, layout: &mut Layout, seconds: f32) -> Self {
        // A contact is only as stiff as its lighter sphere, however heavy the other.
        let weight = survey.acceleration * (survey.mass_ratio() / EASY_MASS_RATIO).max(1.0);
        let steady =
            ((weight / FALL_PER_SUBSTEP).max(survey.load / SQUEEZE_PER_SUBSTEP) / layout.radius).sqrt() * seconds;
        layout.caution *= CAUTION_KEPT;
        Self { seconds, steady, done: 0.0, planned: 1.0 }
    }

    /// The shares of the step at which the next substep starts and ends.
    pub(super) fn next(&mut self, survey: &Survey, layout: &mut Layout) -> Option<[f32; 2]> {
        if self.planned == 0.0 {
            return None;
        }
        layout.caution = layout.caution.max(layout.squeeze * self.seconds / CLOSING_PER_SUBSTEP).min(MOST_SUBSTEPS);
        // A sphere that is knocked into a third is only stopped in the next substep. A thick skin says that is rare.
        let for_speed = survey.speed() * self.seconds / (layout.radius * (0.5 * layout.skin).max(1.0));
        let (wanted, start) = (self.steady.max(for_speed).max(layout.caution).min(MOST_SUBSTEPS), self.done);
        let count = self.planned.max((wanted * (1.0 - start) - 0.01).ceil());
        (self.done, self.planned) = (if count == 1.0 { 1.0 } else { start + (1.0 - start) / count }, count - 1.0);
        Some([start, self.done])
    }
}
