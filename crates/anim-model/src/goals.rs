//! The scene's inverse kinematics.

use std::collections::{BTreeMap, BTreeSet};

use anim_document::{Item, Name};
use anim_math::{EulerOrder, Placement, Rotation, Transform};
use anim_skeleton::{Freedom, JointId, MOST_UNKNOWNS, Miss, Skeleton, TwoBone};

use crate::Result;
use crate::frames::LocalPose;
use crate::hierarchy::Hierarchy;
use crate::property::{Reader, Values};
use crate::tables::goal::Goal;

/// A goal that rides on a joint which goals move is solved for this many times, each from where the last left that
/// joint.
const RIDING_PASSES: usize = 4;

/// All of a scene's goals, which are solved together.
#[derive(Debug, Default)]
pub struct Goals {
    /// And whether each asks for a position.
    goals: Vec<(Name, Goal, bool)>,
    /// The joints that goals may move.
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
            let mut is_served = false;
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
                    is_served = true;
                    free.insert(joint, count);
                }
            }
            if !is_served {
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
            goals.push((name, goal, has_position));
        }
        let mut ridden =
            goals.iter().filter_map(|(_, goal, _)| goal.parent).flat_map(|parent| skeleton.ancestry(parent));
        let passes = if ridden.any(|joint| free.contains_key(&joint)) { RIDING_PASSES } else { 1 };
        Ok(Self { goals, free: free.into_keys().collect(), passes })
    }

    /// The first goal for a node's position.
    pub fn of(&self, node: JointId) -> Option<&Goal> {
        self.goals.iter().find(|(_, goal, has_position)| goal.node == node && *has_position).map(|(_, goal, _)| goal)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &Name> {
        self.goals.iter().map(|(name, ..)| name)
    }

    /// Changes the keyed `pose`, and the same numbers in `values`. Returns each goal's miss.
    pub(crate) fn solve(
        &self,
        hierarchy: &Hierarchy,
        values: &mut Values<'_>,
        pose: &mut LocalPose<'_>,
    ) -> Result<Vec<Miss>> {
        let Some((first, ..)) = self.goals.first() else { return Ok(Vec::new()) };
        let subtree = pose.subtree;
        let mut freedoms: Vec<Freedom> = self.free.iter().map(|&joint| freedom(hierarchy, joint, values)).collect();
        freedoms.iter_mut().for_each(|freedom| freedom.joint = subtree.own(freedom.joint));
        let keyed = pose.clone();
        let mut solution = None;
        for _ in 0..self.passes {
            let ridden = std::mem::replace(pose, keyed.clone());
            let mut wanted = Vec::new();
            for (_, goal, has_position) in &self.goals {
                let frame = goal.parent.map_or(Placement::IDENTITY, |parent| ridden.placement(parent));
                let mut aim = aim(goal, *has_position, frame, keyed.placement(goal.node), values);
                aim.joint = subtree.own(goal.node);
                bend_to_pole(&subtree.skeleton, goal, frame, &aim, values, &mut pose.transforms);
                wanted.push(aim);
            }
            let solved = subtree.skeleton.solve(&mut pose.transforms, &freedoms, &wanted);
            solution = Some(solved.map_err(|error| first.origin.error(error))?);
        }
        for &(own, radians) in solution.iter().flat_map(|solution| &solution.angles) {
            let joint = subtree.members[own.index()];
            let Some(node) = hierarchy.node(joint) else { continue };
            values.set_angles(node.place.rotation, radians.map(f64::to_degrees));
            if node.dof.as_ref().is_some_and(|dof| dof.position) {
                values.set_vector(node.place.position, pose[joint].translation / hierarchy.unit(joint, values));
            }
        }
        let mut misses = solution.map(|solution| solution.misses).unwrap_or_default();
        for (miss, (_, goal, _)) in misses.iter_mut().zip(&self.goals) {
            if values.get(goal.weight) == 0.0 || values.get(goal.influence) == 0.0 {
                (miss.distance, miss.radians) = (0.0, 0.0);
            }
        }
        Ok(misses)
    }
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

/// The goal in the world, given the `frame` that it rides on and where its node is `keyed`.
fn aim(
    goal: &Goal,
    has_position: bool,
    frame: Placement,
    keyed: Placement,
    values: &Values<'_>,
) -> anim_skeleton::Goal {
    let mut aim = anim_skeleton::Goal::new(goal.node);
    let influence = values.get(goal.influence);
    let position = frame.affine.transform_point3(values.get(goal.position));
    aim.position = has_position.then(|| position + (keyed.position() - position) * (1.0 - influence));
    aim.rotation = goal.rotation.map(|angles| {
        keyed.rotation.slerp(
            frame.rotation * Rotation::from_euler(EulerOrder::Xyz, values.get(angles).0.map(f64::to_radians)),
            influence,
        )
    });
    aim.weight = if influence > 0.0 { values.get(goal.weight) } else { 0.0 };
    aim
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
