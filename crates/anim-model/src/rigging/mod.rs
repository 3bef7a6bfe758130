//! What moves frames after clips and curves have: walks, constraints and goals, each after what it reads.
//!
//! | file | its part |
//! |---|---|
//! | `subject` | what a constraint moves |
//! | `constraints` | parent, aim and path |
//! | `walks`, `ground` | a figure's `path` and `ground` |
//! | `skins` | shapes that bend with frames |

mod constraints;
mod ground;
mod skins;
mod subject;
mod walks;

use std::collections::{BTreeMap, BTreeSet};

use anim_document::{Item, Name, join_path};
use anim_skeleton::JointId;

pub use constraints::Hold;
pub(crate) use constraints::{Constraint, Grip};
pub(crate) use skins::Skins;
pub(crate) use subject::Subject;
pub(crate) use walks::{Stride, Walk};

use crate::bodies::Bodies;
use crate::goals::Goals;
use crate::hierarchy::Hierarchy;
use crate::order::dependency_order;
use crate::property::Reader;
use crate::tables::settings::Settings;
use crate::{Picture, PropertyId, Result};

/// A scene's walks and constraints, and their order among its goals.
#[derive(Debug, Default)]
pub(crate) struct Rigging {
    pub(crate) walks: Vec<Walk>,
    pub(crate) constraints: Vec<Constraint>,
    /// Each comes after those that it needs.
    pub(crate) steps: Vec<Step>,
}

/// What a step does, by its index among its kind.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Work {
    Walk(usize),
    Constraint(usize),
    Goals(usize),
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub(crate) work: Work,
    /// The path of its table, or of its first.
    name: Name,
    /// The frames whose places in the world it goes by, and those that it moves in their parents'.
    reads: Vec<JointId>,
    pub(crate) writes: Vec<JointId>,
    /// Those that it takes along.
    others: Vec<JointId>,
    /// What the paths of its numbers start with.
    pub(crate) prefixes: Vec<String>,
    /// The numbers that it sets, apart from those of frames.
    pub(crate) numbers: Vec<PropertyId>,
    /// The indices of the steps that it needs.
    pub(crate) after: Vec<usize>,
    /// Whether a body is among the frames that it moves, or hangs from one.
    pub(crate) moves_a_body: bool,
}

impl Step {
    fn new(work: Work, group: &str, name: &Name) -> Self {
        let name = Name { text: join_path(group, &name.text), origin: name.origin.clone() };
        let (reads, writes, others, numbers, after) = Default::default();
        Self { work, prefixes: Vec::new(), name, reads, writes, others, numbers, after, moves_a_body: false }
    }

    /// Every frame that it touches.
    pub(crate) fn frames(&self) -> impl Iterator<Item = JointId> {
        self.reads.iter().chain(&self.writes).chain(&self.others).copied()
    }
}

impl Rigging {
    pub(crate) fn read(
        root: &Item,
        hierarchy: &Hierarchy,
        goals: &mut Goals,
        picture: &Picture,
        reader: &mut Reader,
    ) -> Result<Self> {
        let walks = Walk::read_all(hierarchy, reader)?;
        let constraints = Constraint::read_all(root, hierarchy, goals, picture, reader)?;
        let moved: BTreeSet<_> = constraints.iter().map(|own| own.subject.identity()).collect();
        goals.join(|goal| {
            let mut frames =
                [goal.node].into_iter().chain(goal.parent).flat_map(|frame| hierarchy.skeleton.ancestry(frame));
            !moved.contains(&(None, Some(goal.position.id(0))))
                && !frames.any(|frame| moved.contains(&(Some(frame), None)))
        });
        let mut rigging = Self { walks, constraints, steps: Vec::new() };
        let mut steps = rigging.unsorted_steps(hierarchy, goals);
        link(&mut steps, hierarchy);
        let order = dependency_order(steps.len(), |index| &steps[index].after).map_err(|cycle| {
            let names: Vec<&str> =
                cycle.iter().chain(&cycle[..1]).map(|&index| steps[index].name.text.as_str()).collect();
            let fault = if cycle.len() == 1 {
                "this goes by what it moves, which is a cycle"
            } else {
                "these move each other in a cycle"
            };
            let error = steps[cycle[0]].name.origin.error(format!("{fault}: `{}`", names.join("` → `")));
            error.with_help(
                "have one of them go by a node that the others do not move, such as an empty one in the same place",
            )
        })?;
        let mut places = vec![0; steps.len()];
        order.iter().enumerate().for_each(|(place, &index)| places[index] = place);
        steps.iter_mut().flat_map(|step| &mut step.after).for_each(|index| *index = places[*index]);
        rigging.steps = order.into_iter().map(|index| steps[index].clone()).collect();
        Ok(rigging)
    }

    /// In the order in which they take turns at one frame.
    fn unsorted_steps(&self, hierarchy: &Hierarchy, goals: &Goals) -> Vec<Step> {
        let parent = |id: JointId| hierarchy.skeleton.joints()[id.index()].parent;
        let mut steps = Vec::new();
        for (index, walk) in self.walks.iter().enumerate() {
            let character = &hierarchy.characters[walk.character];
            let mut step = Step::new(Work::Walk(index), "figure", &character.name);
            step.reads = character.stand.into_iter().chain(walk.ground.nodes()).collect();
            step.writes.clone_from(&character.nodes);
            step.prefixes = walk.ground.nodes().map(|node| format!("{}.shape.", hierarchy.table_of(node))).collect();
            steps.push(step);
        }
        // The steps that move each table's keys.
        let mut movers = BTreeMap::<PropertyId, Vec<usize>>::new();
        for (index, constraint) in self.constraints.iter().enumerate() {
            let mut step = Step::new(Work::Constraint(index), "constraint", &constraint.name);
            step.reads = constraint.subject.frame(hierarchy).into_iter().chain(constraint.leader()).collect();
            step.prefixes.push(format!("{}.", step.name.text));
            step.numbers = constraint.subject.numbers();
            if let Subject::Frame(id) = constraint.subject {
                step.writes.push(id);
            }
            if let Some(&first) = step.numbers.first() {
                let earlier = movers.entry(first).or_default();
                step.after.extend(earlier.last());
                earlier.push(steps.len());
            }
            steps.push(step);
        }
        for (index, group) in goals.groups.iter().enumerate() {
            let mut step = Step::new(Work::Goals(index), "goal", &goals.goals[group.members[0]].name);
            for goal in group.members.iter().map(|&member| &goals.goals[member]) {
                step.reads.extend(parent(goal.table.node).into_iter().chain(goal.table.parent));
                step.others.push(goal.table.node);
                step.prefixes.push(format!("{}.", join_path("goal", &goal.name.text)));
                step.after.extend(movers.get(&goal.table.position.id(0)).into_iter().flatten());
            }
            step.writes.clone_from(&group.free);
            step.prefixes.extend(group.free.iter().map(|&joint| format!("{}.dof.", hierarchy.table_of(joint))));
            steps.push(step);
        }
        steps
    }

    /// Whether a step's work hangs on a simulated body. Holding a body does not: that ends when it is let go.
    pub(crate) fn goes_by_body(&self, step: usize, bodies: &Bodies) -> bool {
        let step = &self.steps[step];
        let is_hold = matches!(step.work, Work::Constraint(index) if self.constraints[index].span().is_some());
        let is_held = |frame: JointId| is_hold && step.writes.contains(&frame) && bodies.index_of(frame).is_some();
        step.frames().any(|frame| bodies.follows(Some(frame)) && !is_held(frame))
    }

    /// Notes the steps that bodies overrule, and refuses constraints by which bodies would move each other.
    pub(crate) fn meet_bodies(
        &mut self,
        hierarchy: &Hierarchy,
        bodies: &Bodies,
        settings: &Settings,
        reader: &mut Reader,
    ) -> Result<()> {
        let mut carries = vec![false; hierarchy.roles.len()];
        bodies.members.iter().for_each(|member| carries[member.node.index()] = true);
        for (index, joint) in hierarchy.skeleton.joints().iter().enumerate().rev() {
            joint.parent.filter(|_| carries[index]).inspect(|parent| carries[parent.index()] = true);
        }
        self.steps
            .iter_mut()
            .for_each(|step| step.moves_a_body = step.writes.iter().any(|frame| carries[frame.index()]));
        for constraint in &self.constraints {
            let origin = &constraint.name.origin;
            let start = constraint.span().map_or(f64::NEG_INFINITY, |span| span[0]);
            if start > settings.duration {
                reader
                    .warnings
                    .push(origin.warning(format!("this starts after the scene ends, at {} s", settings.duration)));
            }
            let Subject::Frame(id) = constraint.subject else { continue };
            let name = hierarchy.name_of(id);
            let clock = settings.clock();
            let release = bodies.index_of(id).and_then(|index| bodies.members[index].release);
            if release.is_some_and(|step| step == clock.first_step || clock.time_of(step) <= start) {
                let warning = origin
                    .warning(format!("`{name}` is a loose body by the time that this starts, so it does nothing"));
                reader.warnings.push(warning.with_help("give its `body` a `release`, at the time when it is let go"));
            }
            if bodies.follows(constraint.leader()) && carries[id.index()] {
                let error = origin.error(format!("`{name}` moves a body, and so cannot go by a simulated one"));
                return Err(error.with_help("use a `[joint]`"));
            }
        }
        Ok(())
    }
}

/// Puts each step after those that move what it reads, and after the one before it at any frame that it moves.
fn link(steps: &mut [Step], hierarchy: &Hierarchy) {
    let mut writers = BTreeMap::<JointId, Vec<usize>>::new();
    for (index, step) in steps.iter_mut().enumerate() {
        for &frame in &step.writes {
            let earlier = writers.entry(frame).or_default();
            step.after.extend(earlier.last());
            earlier.push(index);
        }
    }
    for (index, step) in steps.iter_mut().enumerate() {
        let above = step.reads.iter().flat_map(|&frame| hierarchy.skeleton.ancestry(frame));
        // Goals are solved for what they themselves move.
        let is_needed = |other: &&usize| **other != index || !matches!(step.work, Work::Goals(_));
        let needed: Vec<usize> =
            above.filter_map(|frame| writers.get(&frame)).flatten().filter(is_needed).copied().collect();
        step.after.extend(needed);
        step.after.sort_unstable();
        step.after.dedup();
    }
}
