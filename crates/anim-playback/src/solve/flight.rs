//! `[trajectory]`.

use anim_model::tasks::{FlightTask, Task, failure};
use anim_model::{Model, Result};
use anim_spacetime::Solution;

use super::context::SolveContext;
use super::stage::Stage;

pub(super) fn solve(own: &FlightTask, model: &Model, task: &Task, context: &mut SolveContext<'_>) -> Result<Solution> {
    let times = [0, own.flight.waypoints.len() - 1].map(|end| own.flight.waypoints[end].time);
    let stage = Stage::new(model, own.table.node, times)?;
    let inputs = (&own.flight, stage.digest);
    let outcome = context.answer(&task.table(), inputs, |_, on_progress| own.flight.solve(&stage, on_progress))?;
    outcome.map_err(|error| failure(&task.name, &error, |_, obstacle| stage.name(obstacle)))
}
