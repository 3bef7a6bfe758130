//! Solving a scene's spacetime constraints.

mod adjust;
mod aim;
mod context;
mod flight;
mod jumper;
mod stage;

use std::sync::Arc;

use anim_model::tasks::{AimTask, Answer, Kind, Rest, Task};
use anim_model::{Model, Result, Results};
use anim_spacetime::Solution;

pub(crate) use context::Progress;
use context::SolveContext;

use crate::bake::ResultCache;

/// The answers of a model's aims, as far as they have been solved.
pub(crate) type Aims = Arc<[Option<Solution>]>;

/// What one task came to.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solved {
    /// The path of its table.
    pub table: String,
    /// What was made least.
    pub effort: f64,
    /// The unit of the effort.
    pub unit: &'static str,
    /// In words, the constraint that is farthest from being met, which is within the tolerance.
    pub worst: Option<String>,
}

impl Solved {
    /// A report of each of the model's tasks that `results` have an answer to.
    pub(crate) fn all(model: &Model, results: &Results) -> Vec<Self> {
        let solved = |table: String, unit, solution: &Solution| Self {
            table,
            effort: solution.effort,
            unit,
            worst: solution.worst.map(|worst| worst.to_string()),
        };
        let motions = model.tasks().motions.iter().zip(&*results.answers).map(|(task, answer)| {
            let unit = match task.kind {
                Kind::Jumper(_) => "N² m² s",
                Kind::Adjust(_) => "rad² s",
                Kind::Flight(_) => "N² s",
            };
            solved(task.table(), unit, &answer.solution)
        });
        let aims = model.tasks().aims.iter().zip(&*results.aims);
        motions
            .chain(aims.filter_map(|(task, solution)| Some(solved(task.table(), "m/s", solution.as_ref()?))))
            .collect()
    }
}

/// Solves the trajectories, jumpers and adjustments. `guesses` are the answers of an earlier version of the scene.
pub(crate) fn motions(
    model: &Model,
    cache: ResultCache,
    guesses: &[Answer],
    on_progress: Progress<'_>,
) -> Result<Arc<[Answer]>> {
    let mut context = SolveContext { results: cache, on_progress, guess: None, slot: 0 };
    let answer = |(slot, task): (usize, &Task)| {
        context.slot = slot;
        context.guess = guesses.get(slot).map(|guess| &guess.solution.knots);
        let plain = |solution| Answer { solution, rest: Rest::default() };
        match &task.kind {
            Kind::Jumper(own) => jumper::solve(own, model, task, &mut context),
            Kind::Adjust(own) => adjust::solve(own, model, task, &mut context).map(plain),
            Kind::Flight(own) => flight::solve(own, model, task, &mut context).map(plain),
        }
    };
    model.tasks().motions.iter().enumerate().map(answer).collect()
}

/// Whether an aim's particles push the rigid bodies, so that it must be solved before those are simulated.
pub(crate) fn is_early(model: &Model, aim: &AimTask) -> bool {
    let effects = model.effects();
    effects.place_of(effects.emitters[aim.emitter].table.particles).is_some_and(|own| Some(own.0) == effects.world())
}

/// Solves the aims that are `early`, or else the rest, for which `results` hold the early ones, and the rigid bodies up
/// to the last arrival.
pub(crate) fn aims(
    model: &Model,
    early: bool,
    results: &Results,
    cache: ResultCache,
    on_progress: Progress<'_>,
) -> Result<Aims> {
    let mut context = SolveContext { results: cache, on_progress, guess: None, slot: 0 };
    let solve = |(slot, task)| {
        context.slot = slot;
        match is_early(model, task) == early {
            true => aim::solve(task, model, results, &mut context).map(Some),
            false => Ok(results.aims.get(slot).cloned().flatten()),
        }
    };
    model.tasks().aims.iter().enumerate().map(solve).collect()
}
