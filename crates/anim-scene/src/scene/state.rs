//! A scene at one time, apart from its particles.

use anim_math::{Placement, Transform, Vec3};
use anim_skeleton::{JointId, Miss};

use crate::property::{Keyed, Quantity, Values};
use crate::rigid::Pose;
use crate::{PropertyId, Result, Scene};

/// Every number and every node of a scene at one time.
#[derive(Clone, Debug)]
pub struct State<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) time: f64,
    depth: Depth,
    pub(crate) values: Values<'a>,
    /// By [`JointId::index`].
    pub(crate) world: Vec<Placement>,
    /// The same in each frame's parent's.
    pub(crate) pose: Vec<Transform>,
    misses: Vec<Miss>,
}

/// How much of what moves a scene is taken in. Each has all of those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Depth {
    /// Clips, curves and goals.
    Keyed,
    /// Trajectories, jumpers and adjustments.
    Solved,
    /// Rigid bodies.
    Simulated,
    /// Emitters' aims.
    Aimed,
}

impl Scene {
    /// The scene at `time`, which may be outside its duration. Its tasks are solved and its rigid bodies simulated, once.
    /// It fails where an expression has no finite value, a task cannot be done, or a simulation blows up.
    pub fn at(&self, time: f64) -> Result<State<'_>> {
        self.posed(time, Depth::Aimed)
    }

    /// The same as its clips, curves and goals alone would have it, which is always quick.
    #[doc(hidden)]
    pub fn keyed_at(&self, time: f64) -> Result<State<'_>> {
        self.posed(time, Depth::Keyed)
    }

    /// Every frame in its parent's, by clips and curves alone.
    pub(crate) fn keyed_pose(&self, time: f64) -> Result<Vec<Transform>> {
        let mut values = Values::unanimated(&self.registry, time);
        self.animator.animate(&self.parts.hierarchy, time, &mut values).map(|()| self.parts.hierarchy.pose(&values))
    }

    pub(crate) fn posed(&self, time: f64, depth: Depth) -> Result<State<'_>> {
        let is_simulated = depth >= Depth::Simulated && self.parts.bodies.are_simulated();
        self.posed_with(time, depth, &if is_simulated { self.recording().poses_at(self, time)? } else { Vec::new() })
    }

    pub(crate) fn posed_with(&self, time: f64, depth: Depth, poses: &[Option<Pose>]) -> Result<State<'_>> {
        let mut values = Values::unanimated(&self.registry, time);
        let (tasks, mut quiet) = (&self.parts.tasks, |_: &str, _| ());
        let answers = if depth >= Depth::Solved { self.answers(&mut quiet)? } else { &[] };
        tasks.set_thrusts(answers, time, &mut values);
        self.animator.animate(&self.parts.hierarchy, time, &mut values)?;
        let (hierarchy, bodies, mut world) = (&self.parts.hierarchy, &self.parts.bodies, Vec::new());
        let mut pose = hierarchy.pose(&values);
        tasks.place(answers, time, hierarchy, &mut pose, &mut values);
        for (aim, solution) in tasks.aims.iter().zip(if depth == Depth::Aimed { self.aims(&mut quiet)? } else { &[] }) {
            values.set_vector(aim.velocity, anim_spacetime::Aim::velocity(&solution.knots));
        }
        // Before the goals, which may ride on bodies, and again after, since bodies have the last word.
        bodies.place(poses, hierarchy, &mut pose, &mut values);
        let misses = self.parts.goals.solve(hierarchy, &mut values, &mut pose)?;
        bodies.place(if misses.is_empty() { &[] } else { poses }, hierarchy, &mut pose, &mut values);
        hierarchy.skeleton.place(&pose, &mut world);
        Ok(State { scene: self, time, depth, world, pose, misses, values })
    }
}

impl<'a> State<'a> {
    /// The scene at another time, with as much taken in.
    pub(crate) fn again(&self, time: f64) -> Result<State<'a>> {
        self.scene.posed(time, self.depth)
    }
}

impl State<'_> {
    /// A number's value. Panics if the id is of another scene with more numbers.
    pub fn number(&self, id: PropertyId) -> f64 {
        self.values.number(id)
    }

    /// Each node's name and place in the world, in the order of the file.
    pub fn nodes(&self) -> impl Iterator<Item = (&str, Placement)> {
        let hierarchy = &self.scene.parts.hierarchy;
        hierarchy
            .listed
            .iter()
            .map(|id| (hierarchy.skeleton.joints()[id.index()].name.as_str(), self.world[id.index()]))
    }

    /// The same as [`State::nodes`], but in each node's parent's frame.
    pub fn local_nodes(&self) -> impl Iterator<Item = (&str, Transform)> {
        self.nodes().zip(&self.scene.parts.hierarchy.listed).map(|((name, _), id)| (name, self.pose[id.index()]))
    }

    /// Each joint that has an end site: its name, its place in the world, and the end site in its frame.
    pub fn end_sites(&self) -> impl Iterator<Item = (&str, Placement, Vec3)> {
        let hierarchy = &self.scene.parts.hierarchy;
        let joints = hierarchy
            .characters
            .iter()
            .flat_map(|character| character.skeleton().joints().iter().zip(&character.nodes));
        joints.filter_map(|(joint, &id)| {
            let name = hierarchy.skeleton.joints()[id.index()].name.as_str();
            Some((name, self.world[id.index()], joint.tip? * hierarchy.unit(id, &self.values)))
        })
    }

    /// Each goal's name, and how far it is from being met. One that is switched off is met.
    pub fn misses(&self) -> impl Iterator<Item = (&str, Miss)> {
        self.scene.parts.goals.names().map(|name| name.text.as_str()).zip(self.misses.iter().copied())
    }

    pub(crate) fn get<T: Quantity>(&self, keyed: Keyed<T>) -> T {
        self.values.get(keyed)
    }

    /// A node's frame, or the world's.
    pub(crate) fn frame(&self, node: Option<JointId>) -> Placement {
        node.map_or(Placement::IDENTITY, |node| self.world[node.index()])
    }

    pub(crate) fn point(&self, node: Option<JointId>, local: Keyed<Vec3>) -> Vec3 {
        self.frame(node).affine.transform_point3(self.get(local))
    }

    /// Turned with the node, but of the same length.
    pub(crate) fn direction(&self, node: Option<JointId>, local: Keyed<Vec3>) -> Vec3 {
        let frame = self.frame(node).without_shear();
        frame.rotation * (self.get(local) * frame.scale.signum())
    }
}
