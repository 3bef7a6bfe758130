//! `[adjust]`.

use anim_model::tasks::{AdjustTask, Task, failure};
use anim_model::{Model, Result};
use anim_spacetime::{Adjustment, Solution};

use super::context::SolveContext;

const MOST_FRAMES: u32 = 50_000;

pub(super) fn solve(own: &AdjustTask, model: &Model, task: &Task, context: &mut SolveContext<'_>) -> Result<Solution> {
    if model.frames() > MOST_FRAMES {
        return Err(task.name.origin.error(format!("a motion that is adjusted has a limit of {MOST_FRAMES} frames")));
    } else if let Some(late) = own.moves.iter().find(|one| model.checked_time(one.time).is_err()) {
        return Err(task.name.origin.error(format!("the move at {} s is after the end of the scene", late.time)));
    }
    let poses = (0..=model.frames())
        .map(|frame| Ok(model.animated_at(model.time_of(frame))?.locals().to_vec()))
        .collect::<Result<Vec<_>>>()?;
    let skeleton = &model.hierarchy().skeleton;
    let root = own.displacement.joints()[0];
    let mut adjustment = Adjustment::new(skeleton, root, &poses, 1.0 / model.fps());
    (adjustment.moves, adjustment.holds, adjustment.ease) = (own.moves.clone(), own.holds.clone(), own.table.ease);
    let outcome = context.answer(&task.table(), &adjustment, |_, on_progress| adjustment.solve(on_progress))?;
    outcome.map_err(|error| failure(&task.name, &error, |_, joint| Some(skeleton.joints().get(joint)?.name.clone())))
}
