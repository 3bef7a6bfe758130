//! Hierarchies of joints, and forward kinematics.

use anim_math::{EulerOrder, Placement, Transform, Vec3};

/// A joint's place in its [`Skeleton`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JointId(u32);

impl JointId {
    /// The joint's index in the skeleton's joints and poses.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One joint.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Joint {
    /// Not always unique in captured files.
    pub name: String,
    /// None for a root.
    pub parent: Option<JointId>,
    /// From the joint's frame to its parent's, where nothing moves it.
    pub rest: Transform,
    /// The order in which its rotation is written as Euler angles.
    pub order: EulerOrder,
    /// Where a last bone ends, in the joint's frame: a BVH file's end site.
    pub tip: Option<Vec3>,
}

impl Joint {
    /// A joint with no tip.
    pub fn new(name: impl Into<String>, parent: Option<JointId>, rest: Transform) -> Self {
        Self { name: name.into(), parent, rest, order: EulerOrder::Xyz, tip: None }
    }
}

/// Joints with every parent before its children, so that posing is one flat pass. There may be several roots.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skeleton {
    joints: Vec<Joint>,
}

impl Skeleton {
    /// A skeleton with no joints.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a joint. Panics if its parent is an id that this skeleton has not given out.
    pub fn push(&mut self, joint: Joint) -> JointId {
        assert!(
            joint.parent.is_none_or(|parent| parent.index() < self.joints.len()),
            "the parent is of another skeleton"
        );
        self.joints.push(joint);
        JointId(self.joints.len() as u32 - 1)
    }

    /// The joints, by [`JointId::index`].
    pub fn joints(&self) -> &[Joint] {
        &self.joints
    }

    /// Every joint's id, parents first.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = JointId> + use<> {
        (0..self.joints.len() as u32).map(JointId)
    }

    /// The first joint of that name.
    pub fn find(&self, name: &str) -> Option<JointId> {
        self.ids().find(|id| self.joints[id.index()].name == name)
    }

    /// Each joint's local transform at rest.
    pub fn rest_pose(&self) -> Vec<Transform> {
        self.joints.iter().map(|joint| joint.rest).collect()
    }

    /// Forward kinematics: fills `world` with a placement for each of the `local` transforms.
    pub fn place(&self, local: &[Transform], world: &mut Vec<Placement>) {
        world.clear();
        for (joint, &local) in self.joints.iter().zip(local) {
            world.push(joint.parent.map_or(Placement::IDENTITY, |parent| world[parent.index()]) * local);
        }
    }

    pub(crate) fn joint_mut(&mut self, id: JointId) -> &mut Joint {
        &mut self.joints[id.index()]
    }
}
