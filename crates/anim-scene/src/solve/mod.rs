//! The scene's spacetime constraints: each is solved when it is first needed, and its answer is laid over the keyed pose.

mod adjust;
mod aim;
mod flight;
mod jumper;
mod stage;

use anim_math::Transform;
use anim_skeleton::JointId;
use anim_spacetime::{Constraint, Knots, Solution, SolveError, Violation};
use xxhash_rust::xxh3::xxh3_128;

pub(crate) use aim::AimTask;

use crate::bake::Shelf;
use crate::document::Item;
use crate::property::{Name, Reader, Values};
use crate::scene::Hierarchy;
use crate::{Cause, Diagnostic, Result, Scene};

/// Raised whenever the same task would give another answer.
const SOLVER_VERSION: u32 = 2;

pub(crate) const TASK_GROUPS: [&str; 4] = ["jumper", "adjust", "trajectory", "aim"];

/// What one task came to.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solved {
    /// The path of its table.
    pub table: String,
    /// What was made least.
    pub effort: f64,
    /// Of the effort.
    pub unit: &'static str,
    /// In words, the constraint that is farthest from being met, which is within the tolerance.
    pub worst: Option<String>,
}

/// Is told the table that is being solved, and its worst violation so far.
pub(crate) type Progress<'a> = &'a mut dyn FnMut(&str, Option<Violation>);

#[derive(Debug)]
pub(crate) enum Kind {
    Jumper(jumper::JumpTask),
    Adjust(adjust::AdjustTask),
    Flight(flight::FlightTask),
}

#[derive(Debug)]
pub(crate) struct Task {
    pub(crate) name: Name,
    pub(crate) group: &'static str,
    pub(crate) kind: Kind,
}

#[derive(Clone, Debug)]
pub(crate) struct Answer {
    solution: Solution,
    /// Of a jumper.
    rest: jumper::Rest,
}

#[derive(Debug, Default)]
pub(crate) struct Tasks {
    /// In the order in which they are applied.
    pub(crate) motions: Vec<Task>,
    /// These come after rigid bodies, which their particles may strike.
    pub(crate) aims: Vec<AimTask>,
    /// By [`JointId::index`], whether a node moves with an answer. What rides on such a node is not in any task's way.
    follows: Vec<bool>,
}

/// Where a solve looks for an answer, and what it tells.
pub(crate) struct Desk<'a> {
    pub(crate) shelf: Shelf,
    pub(crate) on_progress: Progress<'a>,
    /// The answer to an earlier version of the task. One that starts from it is only a preview, and is not kept.
    pub(crate) guess: Option<&'a Knots>,
    pub(crate) slot: usize,
}

impl Desk<'_> {
    /// `inputs` are all that `solve` depends on.
    fn answer(
        &mut self,
        (table, inputs): (&str, &str),
        solve: impl FnOnce(Option<&Knots>, &mut dyn FnMut(Option<Violation>)) -> std::result::Result<Solution, SolveError>,
    ) -> Result<std::result::Result<Solution, SolveError>> {
        let key = xxh3_128(format!("{SOLVER_VERSION} {} {inputs}", env!("CARGO_PKG_VERSION")).as_bytes());
        if let Some(known) = self.shelf.read(self.slot as i64, key).and_then(|bytes| Solution::from_bytes(&bytes)) {
            return Ok(Ok(known));
        }
        let outcome = solve(self.guess, &mut |worst| (self.on_progress)(table, worst));
        outcome
            .iter()
            .filter(|_| self.guess.is_none())
            .try_for_each(|found| self.shelf.replace(self.slot as i64, key, &found.to_bytes()))?;
        Ok(outcome)
    }
}

/// `part` names the obstacle, link or joint of a violation.
fn failure(name: &Name, error: &SolveError, part: impl Fn(Constraint, usize) -> Option<String>) -> Diagnostic {
    let SolveError::Unmet(unmet) = error else {
        return name.origin.error(format!("`{}` cannot be solved: {error}", name.text));
    };
    let part = unmet
        .part
        .and_then(|index| part(unmet.constraint, index))
        .map(|part| format!(" (`{part}`)"))
        .unwrap_or_default();
    name.origin.error(format!("`{}` cannot be done: {error}{part}", name.text)).caused_by(Cause::Simulation)
}

impl Task {
    pub(crate) fn table(&self) -> String {
        crate::document::join_path(self.group, &self.name.text)
    }

    fn is_enabled(&self) -> bool {
        match &self.kind {
            Kind::Jumper(task) => task.table.enabled,
            Kind::Adjust(task) => task.table.enabled,
            Kind::Flight(task) => task.table.enabled,
        }
    }

    /// The nodes that it moves itself.
    pub(crate) fn nodes(&self) -> Vec<JointId> {
        match &self.kind {
            Kind::Jumper(task) => task.table.links.iter().map(|link| link.node).collect(),
            Kind::Adjust(task) => task.displacement.joints().to_vec(),
            Kind::Flight(task) => vec![task.table.node],
        }
    }
}

impl Tasks {
    /// The aims are read later, once emitters have been.
    pub(crate) fn read(root: &Item, hierarchy: &Hierarchy, reader: &mut Reader) -> Result<Self> {
        let ([jumpers, adjusts, flights, _], mut motions) = (TASK_GROUPS, Vec::new());
        for (name, table) in reader.group(root, jumpers)? {
            motions.push(Task {
                kind: Kind::Jumper(jumper::JumpTask::new(&name, table, hierarchy)?),
                name,
                group: jumpers,
            });
        }
        for (name, table) in reader.group(root, adjusts)? {
            motions.push(Task {
                kind: Kind::Adjust(adjust::AdjustTask::new(&name, table, hierarchy, reader)?),
                name,
                group: adjusts,
            });
        }
        let first_flight = motions.len();
        for (name, table) in reader.group(root, flights)? {
            motions.push(Task {
                kind: Kind::Flight(flight::FlightTask::new(&name, table, reader)?),
                name,
                group: flights,
            });
        }
        motions[first_flight..].sort_by_key(Task::nodes);

        let joints = hierarchy.skeleton.joints();
        // `affects` may name a task's node whether or not that is switched off.
        reader
            .movers
            .extend(motions.iter().map(|task| task.nodes()[0]).map(|node| (joints[node.index()].name.clone(), node)));
        motions.retain(Task::is_enabled);
        let mut owners: Vec<Option<&Task>> = vec![None; joints.len()];
        for (task, node) in motions.iter().flat_map(|task| task.nodes().into_iter().map(move |node| (task, node))) {
            if let Some(other) = owners[node.index()].replace(task) {
                return Err(task.name.origin.error(format!(
                    "`{}` is already moved by `{}`",
                    joints[node.index()].name,
                    other.table()
                )));
            }
        }
        let mut follows: Vec<bool> = owners.iter().map(Option::is_some).collect();
        (0..joints.len())
            .for_each(|index| follows[index] |= joints[index].parent.is_some_and(|parent| follows[parent.index()]));
        Ok(Self { motions, aims: Vec::new(), follows })
    }

    pub(crate) fn solve(
        &self,
        scene: &Scene,
        shelf: Shelf,
        guesses: &[Answer],
        on_progress: Progress<'_>,
    ) -> Result<Vec<Answer>> {
        let mut desk = Desk { shelf, on_progress, guess: None, slot: 0 };
        let answer = |(slot, task): (usize, &Task)| {
            (desk.slot, desk.guess) = (slot, guesses.get(slot).map(|guess| &guess.solution.knots));
            let plain = |solution| Answer { solution, rest: jumper::Rest::default() };
            match &task.kind {
                Kind::Jumper(own) => own.solve(scene, task, &mut desk),
                Kind::Adjust(own) => own.solve(scene, task, &mut desk).map(plain),
                Kind::Flight(own) => own.solve(scene, task, &mut desk).map(plain),
            }
        };
        self.motions.iter().enumerate().map(answer).collect()
    }

    /// Sets the numbers that formulas may read.
    pub(crate) fn set_thrusts(&self, answers: &[Answer], time: f64, values: &mut Values<'_>) {
        for (task, answer) in self.motions.iter().zip(answers) {
            if let Kind::Flight(own) = &task.kind {
                own.set_thrust(&answer.solution.knots, time, values);
            }
        }
    }

    /// Changes the keyed `pose`, and the same numbers in `values`.
    pub(crate) fn place(
        &self,
        answers: &[Answer],
        time: f64,
        hierarchy: &Hierarchy,
        pose: &mut [Transform],
        values: &mut Values<'_>,
    ) {
        for (task, answer) in self.motions.iter().zip(answers) {
            match &task.kind {
                Kind::Jumper(own) => own.place(answer, time, hierarchy, pose, values),
                Kind::Adjust(own) => own.place(&answer.solution.knots, time, hierarchy, pose, values),
                Kind::Flight(own) => own.place(&answer.solution.knots, time, hierarchy, pose, values),
            }
        }
    }
}

impl Scene {
    /// Solves its trajectories, jumpers, adjustments and aims, unless that has been done, and says what each came to.
    /// `on_progress` is told a table, and in words how it still fails. Anything else solves them when it needs to.
    pub fn solve(&self, mut on_progress: impl FnMut(&str, Option<String>)) -> Result<Vec<Solved>> {
        let (tasks, mut tell) = (&self.parts.tasks, |table: &str, worst: Option<Violation>| {
            on_progress(table, worst.map(|worst| worst.to_string()))
        });
        let solved = |table: String, unit, solution: &Solution| Solved {
            table,
            effort: solution.effort,
            unit,
            worst: solution.worst.map(|worst| worst.to_string()),
        };
        let (answers, aims) = (self.answers(&mut tell)?, self.aims(&mut tell)?);
        let motions = tasks.motions.iter().zip(answers.iter()).map(|(task, answer)| {
            let unit = match task.kind {
                Kind::Jumper(_) => "N² m² s",
                Kind::Adjust(_) => "rad² s",
                Kind::Flight(_) => "N² s",
            };
            solved(task.table(), unit, &answer.solution)
        });
        Ok(motions
            .chain(tasks.aims.iter().zip(aims).map(|(task, solution)| solved(task.table(), "m/s", solution)))
            .collect())
    }
}
