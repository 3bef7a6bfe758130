//! Hierarchies of joints, and forward kinematics.

use std::collections::VecDeque;

use anim_math::{EulerOrder, Placement, Rotation, Transform, Vec3};

/// The most joints that a file may have, and the deepest that they may be nested.
pub(crate) const MOST_JOINTS: usize = 100_000;
pub(crate) const MOST_LEVELS: usize = 10_000;

/// A joint's place in its [`Skeleton`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JointId(u32);

anim_math::content!(newtype JointId);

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
    /// The transform from the joint's frame to its parent's, where nothing moves it.
    pub rest: Transform,
    /// The order in which its rotation is written as Euler angles.
    pub order: EulerOrder,
    /// Where a last bone ends, in the joint's frame: a BVH file's end site.
    pub tip: Option<Vec3>,
}

anim_math::content!(struct Joint { name, parent, rest, order, tip });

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
    children: Vec<Vec<JointId>>,
}

anim_math::content!(struct Skeleton { joints, children });

/// A step of [`Skeleton::walk`]. A root's depth is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields are a joint and its depth")]
pub enum Visit {
    /// Comes before a joint's children.
    Enter { joint: JointId, depth: usize },
    /// Comes after a joint's children.
    Leave { joint: JointId, depth: usize },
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
        let id = JointId(self.joints.len() as u32);
        joint.parent.inspect(|parent| self.children[parent.index()].push(id));
        self.joints.push(joint);
        self.children.push(Vec::new());
        id
    }

    /// The joints, by [`JointId::index`].
    pub fn joints(&self) -> &[Joint] {
        &self.joints
    }

    /// Every joint's id, parents first.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = JointId> + use<> {
        (0..self.joints.len() as u32).map(JointId)
    }

    /// The joints that have no parent.
    pub fn roots(&self) -> impl Iterator<Item = JointId> {
        self.ids().filter(|id| self.joints[id.index()].parent.is_none())
    }

    /// A joint's children, in the order in which they were added.
    pub fn children(&self, joint: JointId) -> &[JointId] {
        &self.children[joint.index()]
    }

    /// A joint, its parent, and so on to its root.
    pub fn ancestry(&self, joint: JointId) -> impl Iterator<Item = JointId> {
        std::iter::successors(Some(joint), |joint| self.joints[joint.index()].parent)
    }

    /// Whether `joint` hangs from `above`, by way of any others.
    pub fn is_above(&self, above: JointId, joint: JointId) -> bool {
        // Parents come first, so the search ends once it is past `above`.
        self.ancestry(joint).skip(1).find(|&own| own <= above) == Some(above)
    }

    /// Enters and leaves every joint, depth first.
    pub fn walk(&self) -> impl Iterator<Item = Visit> {
        let mut waiting: Vec<Visit> = self.roots().map(|joint| Visit::Enter { joint, depth: 0 }).collect();
        waiting.reverse();
        std::iter::from_fn(move || {
            let visit = waiting.pop()?;
            if let Visit::Enter { joint, depth } = visit {
                waiting.push(Visit::Leave { joint, depth });
                waiting
                    .extend(self.children(joint).iter().rev().map(|&joint| Visit::Enter { joint, depth: depth + 1 }));
            }
            Some(visit)
        })
    }

    /// Every joint, each followed by all that hangs from it.
    pub fn depth_first(&self) -> impl Iterator<Item = JointId> {
        self.walk().filter_map(|visit| if let Visit::Enter { joint, .. } = visit { Some(joint) } else { None })
    }

    /// Every joint, level by level.
    pub fn breadth_first(&self) -> impl Iterator<Item = JointId> {
        let mut waiting: VecDeque<JointId> = self.roots().collect();
        std::iter::from_fn(move || waiting.pop_front().inspect(|&joint| waiting.extend(self.children(joint))))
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
            world.push(*joint.parent.map_or(&Placement::IDENTITY, |parent| &world[parent.index()]) * local);
        }
    }

    /// One joint's place in the world, from the `local` transforms of its ancestry.
    pub fn placement(&self, local: &[Transform], joint: JointId) -> Placement {
        self.ancestry(joint)
            .fold(Placement::IDENTITY, |below, joint| Placement::IDENTITY * local[joint.index()] * below)
    }

    /// Turns a joint, and what hangs from it, to a `rotation` in the world.
    pub(crate) fn turn_to(&self, local: &mut [Transform], joint: JointId, rotation: Rotation) {
        local[joint.index()].rotation = (self.frame_above(local, joint).rotation.inverse() * rotation).normalized();
    }

    /// Moves them by a vector of the world, unless their parent has no size.
    pub(crate) fn shift(&self, local: &mut [Transform], joint: JointId, by: Vec3) {
        let by = self.frame_above(local, joint).affine.inverse().transform_vector3(by);
        local[joint.index()].translation += if by.is_finite() { by } else { Vec3::ZERO };
    }

    /// Moves them by a rigid `motion` of the world.
    pub(crate) fn carry(&self, local: &mut [Transform], joint: JointId, motion: &Transform) {
        let place = self.placement(local, joint);
        self.turn_to(local, joint, motion.rotation * place.rotation);
        self.shift(local, joint, motion.transform_point(place.position()) - place.position());
    }

    pub(crate) fn frame_above(&self, local: &[Transform], joint: JointId) -> Placement {
        self.joints[joint.index()].parent.map_or(Placement::IDENTITY, |parent| self.placement(local, parent))
    }

    /// A digest of how its joints hang from each other.
    pub(crate) fn layout(&self) -> u64 {
        let parents =
            self.joints.iter().flat_map(|joint| joint.parent.map_or(u32::MAX, |parent| parent.0).to_le_bytes());
        anim_math::hash_bytes(&parents.collect::<Vec<u8>>())
    }

    pub(crate) fn joint_mut(&mut self, id: JointId) -> &mut Joint {
        &mut self.joints[id.index()]
    }
}
