//! A scene at one time, apart from its particles.

use anim_math::{Placement, Transform, Vec3};
use anim_skeleton::{JointId, Miss};

use crate::property::{Keyed, Quantity, Values};
use crate::{PropertyId, Result, Scene};

/// Every number and every node of a scene at one time.
#[derive(Clone, Debug)]
pub struct State<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) time: f64,
    pub(crate) values: Values<'a>,
    /// By [`JointId::index`].
    pub(crate) world: Vec<Placement>,
    /// The same in each frame's parent's.
    pub(crate) pose: Vec<Transform>,
    misses: Vec<Miss>,
}

impl Scene {
    /// The scene at `time`, which may be outside its duration. Fails where an expression has no finite value.
    pub fn at(&self, time: f64) -> Result<State<'_>> {
        let mut values = Values::unanimated(&self.registry, time);
        self.animator.animate(&self.parts.hierarchy, time, &mut values)?;
        let (hierarchy, mut world) = (&self.parts.hierarchy, Vec::new());
        let mut pose = hierarchy.pose(&values);
        let misses = self.parts.goals.solve(hierarchy, &mut values, &mut pose)?;
        hierarchy.skeleton.place(&pose, &mut world);
        Ok(State { scene: self, time, world, pose, misses, values })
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
