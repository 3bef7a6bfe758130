//! The scene's inverse kinematics.

use std::collections::{BTreeMap, BTreeSet};

use anim_document::{Item, Name};
use anim_math::{EulerOrder, Placement, Rotation, Transform, Vec3};
use anim_skeleton::{Freedom, JointId, MOST_UNKNOWNS, Miss, Skeleton, TwoBone};

use crate::Result;
use crate::frames::LocalPose;
use crate::hierarchy::Hierarchy;
use crate::property::{Reader, Values};
use crate::tables::goal::Goal;

/// A goal that rides on a joint which goals move is solved for this many times, each from where the last left that
/// joint.
const RIDING_PASSES: usize = 4;

/// All of a scene's goals.
#[derive(Debug, Default)]
pub struct Goals {
    pub(crate) goals: Vec<Wish>,
    pub(crate) groups: Vec<Group>,
}

/// One goal.
#[derive(Debug)]
pub(crate) struct Wish {
    pub(crate) name: Name,
    pub(crate) table: Goal,
    has_position: bool,
    /// The joints that it frees.
    free: Vec<JointId>,
    /// The top of its `chain`, if that is a limb of its own whose bend nothing else settles.
    pub(crate) limb: Option<JointId>,
}

/// Goals that bear on each other, and so are solved together.
#[derive(Debug)]
pub(crate) struct Group {
    /// Indices among all goals.
    pub(crate) members: Vec<usize>,
    /// The joints that they may move.
    pub(crate) free: Vec<JointId>,
    passes: usize,
}

impl Goals {
    pub(crate) fn read(root: &Item, hierarchy: &Hierarchy, reader: &mut Reader) -> Result<Self> {
        let skeleton = &hierarchy.skeleton;
        let mut goals = Vec::new();
        let mut free = BTreeMap::new();
        for (name, goal) in reader.group::<Goal>(root, "goal")? {
            let above: Vec<JointId> =
                skeleton.ancestry(goal.node).skip(1).filter(|&joint| hierarchy.node(joint).is_some()).collect();
            if goal.pole.is_some()
                && skeleton.ancestry(goal.node).skip(1).take(2).filter(|joint| above.contains(joint)).count() < 2
            {
                return Err(name.origin.error("a goal with a `pole` needs a node that has a parent and a grandparent"));
            }
            let unlimited = if goal.pole.is_some() { goal.chain.max(2) } else { goal.chain };
            let mut own = Vec::new();
            // A joint that carries the goal along with its node cannot bring the two together.
            let carriers: BTreeSet<JointId> =
                goal.parent.iter().flat_map(|&parent| skeleton.ancestry(parent)).collect();
            let can_help = |(steps, joint): &(u32, JointId)| *steps <= unlimited || !carriers.contains(joint);
            for (steps, joint) in (0..).zip([goal.node].into_iter().chain(above)).take_while(can_help) {
                let dof = hierarchy.node(joint).and_then(|node| node.dof.as_ref());
                let count =
                    dof.map(|dof| [dof.x, dof.y, dof.z].iter().flatten().count() + 3 * usize::from(dof.position));
                let is_loose =
                    (1..=unlimited).contains(&steps) || (steps == 0 && unlimited > 0 && goal.rotation.is_some());
                if let Some(count) = count.or(is_loose.then_some(3)) {
                    own.push(joint);
                    free.insert(joint, count);
                }
            }
            if own.is_empty() {
                let warning = name
                    .origin
                    .warning(format!("nothing can move `{}` to this goal", skeleton.joints()[goal.node.index()].name));
                reader
                    .warnings
                    .push(warning.with_help("give the nodes above it a `dof`, or give the goal a `chain` or a `pole`"));
            }
            if free.values().sum::<usize>() > MOST_UNKNOWNS {
                return Err(name.origin.error(format!(
                    "the goals would move more than the limit of {MOST_UNKNOWNS} angles and positions"
                )));
            }
            let has_position = goal.rotation.is_none() || reader.registry.is_given(goal.position);
            goals.push(Wish { name, table: goal, has_position, free: own, limb: None });
        }
        let mut users = BTreeMap::<JointId, usize>::new();
        goals
            .iter()
            .flat_map(|goal| skeleton.ancestry(goal.table.node))
            .for_each(|joint| *users.entry(joint).or_default() += 1);
        for Wish { table, has_position, limb, .. } in &mut goals {
            let is_loose =
                |joint: &JointId| users[joint] == 1 && hierarchy.node(*joint).is_some_and(|node| node.dof.is_none());
            let chain: Vec<JointId> =
                skeleton.ancestry(table.node).skip(1).take(table.chain as usize).take_while(is_loose).collect();
            *limb = chain.last().copied().filter(|_| chain.len() >= 2 && *has_position && table.pole.is_none());
        }
        Ok(Self { groups: groups(&goals, skeleton), goals })
    }

    /// Makes one group of all whose goals `need_no_turn`: no constraint comes before those, so they may as well be solved at once.
    pub(crate) fn join(&mut self, need_no_turn: impl Fn(&Goal) -> bool) {
        let goals = &self.goals;
        let (free, mut led): (Vec<_>, Vec<_>) = self
            .groups
            .drain(..)
            .partition(|group| group.members.iter().all(|&index| need_no_turn(&goals[index].table)));
        let joined = free.into_iter().reduce(|mut all, group| {
            all.members.extend(group.members);
            all.free.extend(group.free);
            Group { passes: all.passes.max(group.passes), ..all }
        });
        self.groups.extend(joined);
        self.groups.iter_mut().for_each(|group| group.members.sort_unstable());
        self.groups.append(&mut led);
    }

    /// The goals for a node's position, with their names.
    pub fn of(&self, node: JointId) -> impl Iterator<Item = (&str, &Goal)> {
        let own = self.goals.iter().filter(move |own| own.table.node == node && own.has_position);
        own.map(|own| (own.name.text.as_str(), &own.table))
    }

    /// Solves one `group`, changing `pose` and the same numbers in `values`, and notes each goal's miss. `hinges` has, for each
    /// goal with a limb, the axis that it bends about while it is straight, in the frame of its top.
    pub(crate) fn solve(
        &self,
        group: &Group,
        hierarchy: &Hierarchy,
        hinges: &[Vec3],
        values: &mut Values<'_>,
        pose: &mut LocalPose<'_>,
        misses: &mut [Miss],
    ) -> Result<()> {
        let first = &self.goals[group.members[0]].name;
        let subtree = pose.subtree;
        let mut freedoms: Vec<Freedom> = group.free.iter().map(|&joint| freedom(hierarchy, joint, values)).collect();
        freedoms.iter_mut().for_each(|freedom| freedom.joint = subtree.own(freedom.joint));
        let keyed = pose.clone();
        let mut solution = None;
        for _ in 0..group.passes {
            let ridden = std::mem::replace(pose, keyed.clone());
            let mut wanted = Vec::new();
            for Wish { table: goal, has_position, .. } in group.members.iter().map(|&index| &self.goals[index]) {
                wanted.push(aim(goal, *has_position, ridden.frame(goal.parent), values));
            }
            let influences: Vec<f32> =
                group.members.iter().map(|&index| values.get(self.goals[index].table.influence)).collect();
            wanted = (0..wanted.len())
                .map(|own| faded(own, &wanted, &influences, keyed.placement(wanted[own].joint)))
                .collect();
            for (&index, aim) in group.members.iter().zip(&mut wanted) {
                let Wish { table: goal, limb, .. } = &self.goals[index];
                let frame = ridden.frame(goal.parent);
                aim.joint = subtree.own(goal.node);
                bend_to_pole(&subtree.skeleton, goal, frame, aim, values, &mut pose.transforms);
                if let (Some(top), Some(target), Some(&hinge)) =
                    (*limb, aim.position.filter(|_| aim.weight > 0.0), hinges.get(index))
                {
                    let count = hierarchy.skeleton.ancestry(goal.node).take_while(|&joint| joint != top).count();
                    subtree.skeleton.curl(
                        &mut pose.transforms,
                        aim.joint,
                        count,
                        target,
                        keyed.placement(top).rotation * hinge,
                    );
                }
            }
            let solved = subtree.skeleton.solve(&mut pose.transforms, &freedoms, &wanted);
            solution = Some(solved.map_err(|error| first.origin.error(error))?);
        }
        for &(own, radians) in solution.iter().flat_map(|solution| &solution.angles) {
            let joint = subtree.members[own.index()];
            let Some(node) = hierarchy.node(joint).filter(|_| hierarchy.original(joint) == joint) else { continue };
            values.set_angles(node.place.rotation, radians.map(f64::to_degrees));
            if node.dof.as_ref().is_some_and(|dof| dof.position) {
                values.set_vector(node.place.position, pose[joint].translation / hierarchy.unit(joint, values));
            }
        }
        for (&index, &miss) in group.members.iter().zip(solution.iter().flat_map(|solution| &solution.misses)) {
            let goal = &self.goals[index].table;
            if values.get(goal.weight) > 0.0 && values.get(goal.influence) > 0.0 {
                misses[index] = miss;
            }
        }
        Ok(())
    }
}

/// Goals are in one group if one frees a joint that the other's node, or what it rides on, hangs from.
fn groups(goals: &[Wish], skeleton: &Skeleton) -> Vec<Group> {
    let owners: BTreeMap<JointId, usize> =
        (0..).zip(goals).flat_map(|(index, goal)| goal.free.iter().map(move |&joint| (joint, index))).collect();
    let mut leaders: Vec<usize> = (0..goals.len()).collect();
    let leader = |leaders: &[usize], index: usize| {
        std::iter::successors(Some(index), |&own| Some(leaders[own]).filter(|&next| next != own))
            .last()
            .unwrap_or(index)
    };
    let ridden = |goal: &Wish| goal.table.parent.into_iter().flat_map(|parent| skeleton.ancestry(parent));
    for (index, goal) in goals.iter().enumerate() {
        for &other in skeleton.ancestry(goal.table.node).chain(ridden(goal)).filter_map(|joint| owners.get(&joint)) {
            let both = [leader(&leaders, index), leader(&leaders, other)];
            leaders[both[0].max(both[1])] = both[0].min(both[1]);
        }
    }
    let mut members = BTreeMap::<usize, Vec<usize>>::new();
    (0..goals.len()).for_each(|index| members.entry(leader(&leaders, index)).or_default().push(index));
    let group = |members: Vec<usize>| {
        let free: BTreeSet<JointId> = members.iter().flat_map(|&index| goals[index].free.iter().copied()).collect();
        let rides = members.iter().flat_map(|&index| ridden(&goals[index])).any(|joint| free.contains(&joint));
        Group { members, free: free.into_iter().collect(), passes: if rides { RIDING_PASSES } else { 1 } }
    };
    members.into_values().map(group).collect()
}

/// What a joint's `dof` allows; with none, any turn.
pub fn freedom(hierarchy: &Hierarchy, joint: JointId, values: &Values<'_>) -> Freedom {
    let Some(dof) = hierarchy.node(joint).and_then(|node| node.dof.as_ref()) else { return Freedom::ball(joint) };
    let mut freedom = Freedom::fixed(joint);
    let radians = |degrees: &f32| f64::from(*degrees).to_radians();
    freedom.angles = [dof.x, dof.y, dof.z]
        .map(|limits| limits.map(|limits| values.get(limits)).map(|own| radians(own.start())..=radians(own.end())));
    freedom.slides = dof.position;
    freedom
}

/// The goal in the world at its full influence, given the `frame` that it rides on.
fn aim(goal: &Goal, has_position: bool, frame: Placement, values: &Values<'_>) -> anim_skeleton::Goal {
    let mut aim = anim_skeleton::Goal::new(goal.node);
    aim.position = has_position.then(|| frame.affine.transform_point3(values.get(goal.position)));
    aim.rotation = goal.rotation.map(|angles| {
        frame.rotation * Rotation::from_euler(EulerOrder::Xyz, values.get(angles).0.map(f64::to_radians))
    });
    aim.weight = if values.get(goal.influence) > 0.0 { values.get(goal.weight) } else { 0.0 };
    aim
}

/// One of `aims`, as far from where its node is `keyed` as its influence says. Those for one node that are fading ask for
/// one place between them, so that a hand goes smoothly from each to the next.
fn faded(own: usize, aims: &[anim_skeleton::Goal], influences: &[f32], keyed: Placement) -> anim_skeleton::Goal {
    let mut aim = aims[own];
    let rivals =
        || aims.iter().zip(influences).filter(move |(other, _)| other.joint == aims[own].joint && other.weight > 0.0);
    if rivals().all(|(_, &influence)| influence == 1.0) {
        return aim;
    }
    let positions = rivals().filter_map(|(other, &influence)| Some((other.position?, other.weight, influence)));
    let rotations = rivals().filter_map(|(other, &influence)| Some((other.rotation?, other.weight, influence)));
    aim.position = aim.position.map(|_| blend(keyed.position(), positions, Vec3::lerp));
    aim.rotation = aim.rotation.map(|_| blend(keyed.rotation, rotations, Rotation::slerp));
    aim
}

/// The mean of `wishes`, each with its weight and its influence, or as much of the way there as those influences add up to.
fn blend<T: Copy>(keyed: T, wishes: impl Iterator<Item = (T, f32, f32)>, towards: fn(T, T, f32) -> T) -> T {
    let mut mean = keyed;
    let mut total = 0.0;
    let mut reach = 0.0;
    for (wish, weight, influence) in wishes {
        total += weight * influence;
        reach += influence;
        mean = towards(mean, wish, weight * influence / f32::max(total, f32::MIN_POSITIVE));
    }
    towards(keyed, mean, f32::min(reach, 1.0))
}

/// The closed form gives the pose that the full solve starts from, and departs from as little as it can.
fn bend_to_pole(
    skeleton: &Skeleton,
    goal: &Goal,
    frame: Placement,
    aim: &anim_skeleton::Goal,
    values: &Values<'_>,
    pose: &mut [Transform],
) {
    if let (Some(pole), Some(target), Some(middle)) =
        (goal.pole, aim.position.filter(|_| aim.weight > 0.0), skeleton.ancestry(aim.joint).nth(1))
    {
        let pole = frame.affine.transform_point3(values.get(pole));
        let elbow = skeleton.placement(pose, middle).position();
        TwoBone::new(aim.joint, target)
            .towards(pole + (elbow - pole) * (1.0 - values.get(goal.influence)))
            .solve(skeleton, pose);
    }
}
