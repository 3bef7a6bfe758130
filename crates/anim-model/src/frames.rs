//! The frames of some of a scene's nodes: in their parents', and in the world.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use anim_math::{Placement, Transform, Vec3};
use anim_skeleton::{JointId, Skeleton};

use crate::property::{Keyed, PropertyId, Quantity, Values};

/// Some of a scene's frames, with all that they hang from, as a skeleton of their own.
#[derive(Debug)]
pub(crate) struct Subtree {
    pub(crate) skeleton: Skeleton,
    /// The scene's id of each of its joints.
    pub(crate) members: Vec<JointId>,
    /// The reverse, by [`JointId::index`].
    own_ids: Vec<Option<JointId>>,
}

impl Subtree {
    /// `is_member` is by [`JointId::index`], and holds of each member's parent.
    pub(crate) fn new(whole: &Skeleton, is_member: &[bool]) -> Self {
        let members: Vec<JointId> = whole.ids().filter(|id| is_member[id.index()]).collect();
        let mut skeleton = Skeleton::new();
        let mut own_ids = vec![None; is_member.len()];
        for id in &members {
            let mut joint = whole.joints()[id.index()].clone();
            joint.parent = joint.parent.and_then(|parent| own_ids[parent.index()]);
            own_ids[id.index()] = Some(skeleton.push(joint));
        }
        Self { skeleton, members, own_ids }
    }

    pub(crate) fn has(&self, id: JointId) -> bool {
        self.own_ids[id.index()].is_some()
    }

    /// The id in its own skeleton of a frame of the scene.
    pub(crate) fn own(&self, id: JointId) -> JointId {
        self.own_ids[id.index()].expect("a scope holds every frame that its tables name")
    }
}

/// A subtree's frames, each in its parent's. It is indexed by the scene's ids.
#[derive(Clone, Debug)]
pub(crate) struct LocalPose<'a> {
    pub(crate) subtree: &'a Subtree,
    /// The local transforms, in the order of the subtree's own skeleton.
    pub(crate) transforms: Vec<Transform>,
    /// The places in the world, by the subtree's own ids, of rigid bodies whose parents would bend them.
    pub(crate) rigid: BTreeMap<JointId, Placement>,
}

impl LocalPose<'_> {
    /// One frame's place in the world.
    pub(crate) fn placement(&self, id: JointId) -> Placement {
        let skeleton = &self.subtree.skeleton;
        let mut below = Placement::IDENTITY;
        for own in skeleton.ancestry(self.subtree.own(id)) {
            if let Some(&rigid) = self.rigid.get(&own) {
                return rigid * below;
            }
            below = Placement::IDENTITY * self.transforms[own.index()] * below;
        }
        below
    }

    /// The same, or the world's own.
    pub(crate) fn frame(&self, id: Option<JointId>) -> Placement {
        id.map_or(Placement::IDENTITY, |id| self.placement(id))
    }
}

impl Index<JointId> for LocalPose<'_> {
    type Output = Transform;

    fn index(&self, id: JointId) -> &Transform {
        &self.transforms[self.subtree.own(id).index()]
    }
}

impl IndexMut<JointId> for LocalPose<'_> {
    fn index_mut(&mut self, id: JointId) -> &mut Transform {
        &mut self.transforms[self.subtree.own(id).index()]
    }
}

/// Numbers and frames at one time: all that a table needs to say what it means then.
#[derive(Clone, Debug)]
pub struct Placed<'a> {
    /// The time, in seconds.
    pub time: f64,
    /// The numbers.
    pub values: Values<'a>,
    pose: LocalPose<'a>,
    world: Vec<Placement>,
}

impl<'a> Placed<'a> {
    pub(crate) fn new(time: f64, values: Values<'a>, pose: LocalPose<'a>) -> Self {
        let mut world = Vec::with_capacity(pose.transforms.len());
        let skeleton = &pose.subtree.skeleton;
        for ((id, joint), &local) in skeleton.ids().zip(skeleton.joints()).zip(&pose.transforms) {
            let parent = joint.parent.map_or(Placement::IDENTITY, |parent| world[parent.index()]);
            world.push(pose.rigid.get(&id).copied().unwrap_or_else(|| parent * local));
        }
        Self { time, values, pose, world }
    }

    pub(crate) fn pose(&self) -> &LocalPose<'a> {
        &self.pose
    }

    /// A number's value. Panics if the id is of another scene with more numbers.
    pub fn number(&self, id: PropertyId) -> f64 {
        self.values.number(id)
    }

    /// The value of a table's key.
    pub fn get<T: Quantity>(&self, keyed: Keyed<T>) -> T {
        self.values.get(keyed)
    }

    /// A frame in the world.
    #[inline]
    pub fn world(&self, id: JointId) -> Placement {
        self.world[self.pose.subtree.own(id).index()]
    }

    /// A frame in its parent's.
    #[inline]
    pub fn local(&self, id: JointId) -> Transform {
        self.pose[id]
    }

    /// Every frame in its parent's, parents first.
    pub fn locals(&self) -> &[Transform] {
        &self.pose.transforms
    }

    /// A node's frame, or the world's.
    pub fn frame(&self, node: Option<JointId>) -> Placement {
        node.map_or(Placement::IDENTITY, |node| self.world(node))
    }

    /// A point of a node's frame, in the world.
    pub fn point(&self, node: Option<JointId>, local: Keyed<Vec3>) -> Vec3 {
        self.frame(node).affine.transform_point3(self.get(local))
    }

    /// Turned with the node, but of the same length.
    pub(crate) fn direction(&self, node: Option<JointId>, local: Keyed<Vec3>) -> Vec3 {
        let frame = self.frame(node).without_shear();
        frame.rotation * (self.get(local) * frame.scale.signum())
    }
}
