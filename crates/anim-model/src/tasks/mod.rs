//! A scene's spacetime constraints: what each asks for, and how its answer is laid over the keyed pose.

mod adjust;
mod aim;
mod flight;
mod jumper;

use anim_document::{Item, Name};
use anim_skeleton::JointId;
use anim_spacetime::{Constraint, Solution, SolveError};

pub use adjust::AdjustTask;
pub use aim::AimTask;
pub use flight::FlightTask;
pub use jumper::{JumpTask, Rest};

use crate::frames::LocalPose;
use crate::hierarchy::Hierarchy;
use crate::property::{Reader, Values};
use crate::{Cause, Diagnostic, PropertyId, Result};

/// What a task moves, and how.
#[derive(Debug)]
pub enum Kind {
    /// A `[jumper]`.
    Jumper(JumpTask),
    /// An `[adjust]`.
    Adjust(AdjustTask),
    /// A `[trajectory]`.
    Flight(FlightTask),
}

/// A table whose answer moves nodes.
#[derive(Debug)]
pub struct Task {
    /// Its name, and where that is written.
    pub name: Name,
    pub(crate) group: &'static str,
    /// What it asks for.
    pub kind: Kind,
}

/// What solving a [`Task`] came to.
#[derive(Clone, Debug)]
pub struct Answer {
    /// The solution as the solver gave it.
    pub solution: Solution,
    /// The rest pose of a jumper.
    pub rest: Rest,
}

/// All of a scene's spacetime constraints that are switched on.
#[derive(Debug, Default)]
pub struct Tasks {
    /// The tasks, in the order in which they are applied.
    pub motions: Vec<Task>,
    /// These come after rigid bodies, which their particles may strike.
    pub aims: Vec<AimTask>,
    /// By [`JointId::index`], whether a node moves with an answer. What rides on such a node is not in any task's way.
    pub(crate) follows: Vec<bool>,
}

/// What to tell of a task that failed. `part` names the obstacle, link or joint of a violation.
pub fn failure(name: &Name, error: &SolveError, part: impl Fn(Constraint, usize) -> Option<String>) -> Diagnostic {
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
    /// The path of its table.
    pub fn table(&self) -> String {
        anim_document::join_path(self.group, &self.name.text)
    }

    fn is_enabled(&self) -> bool {
        match &self.kind {
            Kind::Jumper(task) => task.table.enabled,
            Kind::Adjust(task) => task.table.enabled,
            Kind::Flight(task) => task.table.enabled,
        }
    }

    /// The nodes that it moves itself.
    pub fn nodes(&self) -> Vec<JointId> {
        match &self.kind {
            Kind::Jumper(task) => task.table.links.iter().map(|link| link.node).collect(),
            Kind::Adjust(task) => task.displacement.joints().to_vec(),
            Kind::Flight(task) => vec![task.table.node],
        }
    }

    /// The numbers that its answer sets, apart from those of its nodes.
    pub(crate) fn outputs(&self) -> Vec<PropertyId> {
        if let Kind::Flight(task) = &self.kind { task.outputs().into() } else { Vec::new() }
    }

    /// Sets those, so that formulas may read them.
    pub(crate) fn set_outputs(&self, answer: &Answer, time: f64, values: &mut Values<'_>) {
        if let Kind::Flight(task) = &self.kind {
            task.set_thrust(&answer.solution.knots, time, values);
        }
    }

    /// Changes the keyed `pose`, and the same numbers in `values`.
    pub(crate) fn place(
        &self,
        answer: &Answer,
        time: f64,
        hierarchy: &Hierarchy,
        pose: &mut LocalPose<'_>,
        values: &mut Values<'_>,
    ) {
        match &self.kind {
            Kind::Jumper(task) => task.place(answer, time, hierarchy, pose, values),
            Kind::Adjust(task) => task.place(&answer.solution.knots, time, hierarchy, pose, values),
            Kind::Flight(task) => task.place(&answer.solution.knots, time, hierarchy, pose, values),
        }
    }
}

impl Tasks {
    /// The aims are read later, once emitters have been.
    pub(crate) fn read(root: &Item, hierarchy: &Hierarchy, reader: &mut Reader) -> Result<Self> {
        let [jumpers, adjusts, flights] = ["jumper", "adjust", "trajectory"];
        let mut motions = Vec::new();
        for (name, table) in reader.group(root, jumpers)? {
            motions.push(Task { kind: Kind::Jumper(JumpTask::new(&name, table, hierarchy)?), name, group: jumpers });
        }
        for (name, table) in reader.group(root, adjusts)? {
            motions.push(Task {
                kind: Kind::Adjust(AdjustTask::new(&name, table, hierarchy, reader)?),
                name,
                group: adjusts,
            });
        }
        let first_flight = motions.len();
        for (name, table) in reader.group(root, flights)? {
            motions.push(Task { kind: Kind::Flight(FlightTask::new(&name, table, reader)?), name, group: flights });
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
}
