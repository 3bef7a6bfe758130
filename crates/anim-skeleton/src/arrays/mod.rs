//! Motion from arrays of joints' positions or rotations, as datasets and learned models give it.

mod fit;
mod smpl;

use anim_math::{Placement, Transform, Vec3};

pub use fit::Fitted;

use crate::skeleton::{MOST_JOINTS, MOST_LEVELS};
use crate::{Clip, Joint, JointId, Model, Skeleton};

/// What the columns of an array are: joints, in any order.
///
/// Each method takes frame after frame of a value for each column, and panics unless there is a whole number of frames, and
/// at least one.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    skeleton: Skeleton,
    /// The joint of each column.
    listed: Vec<JointId>,
    /// Whether the skeleton's rest pose has a shape, rather than all its joints in one place.
    has_shape: bool,
}

/// Why names and parents make no [`Layout`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum LayoutError {
    #[error("the parent of `{name}` is joint {parent}, and there are {count}, numbered from 0")]
    NoSuchParent { name: String, parent: usize, count: usize },
    #[error("`{name}` hangs from a cycle of joints; a root's parent is -1")]
    Cycle { name: String },
    #[error("a skeleton has limits of {MOST_JOINTS} joints and {MOST_LEVELS} levels")]
    TooLarge,
}

impl Layout {
    /// From each column's name, and the column of its parent.
    pub fn new(joints: &[(String, Option<usize>)]) -> Result<Self, LayoutError> {
        if joints.len() > MOST_JOINTS {
            return Err(LayoutError::TooLarge);
        }
        let mut skeleton = Skeleton::new();
        let mut added: Vec<Option<(JointId, usize)>> = vec![None; joints.len()];
        for first in 0..joints.len() {
            let mut missing = Vec::new();
            let mut next = Some(first);
            while let Some(column) = next.filter(|&column| added[column].is_none()) {
                let (name, parent) = &joints[column];
                if let Some(parent) = parent.filter(|&parent| parent >= joints.len()) {
                    return Err(LayoutError::NoSuchParent { name: name.clone(), parent, count: joints.len() });
                }
                if missing.len() == joints.len() {
                    return Err(LayoutError::Cycle { name: joints[first].0.clone() });
                }
                missing.push(column);
                next = *parent;
            }
            for column in missing.into_iter().rev() {
                let parent = joints[column].1.and_then(|parent| added[parent]);
                let depth = parent.map_or(0, |parent| parent.1 + 1);
                if depth == MOST_LEVELS {
                    return Err(LayoutError::TooLarge);
                }
                let joint = Joint::new(&joints[column].0, parent.map(|parent| parent.0), Transform::IDENTITY);
                added[column] = Some((skeleton.push(joint), depth));
            }
        }
        Ok(Self { skeleton, listed: added.into_iter().flatten().map(|own| own.0).collect(), has_shape: false })
    }

    /// A model's joints, in the order of its file.
    pub fn of_model(model: &Model) -> Self {
        Self { skeleton: model.skeleton.clone(), listed: model.listed.clone(), has_shape: true }
    }

    /// The same with a column for each end site, after the others.
    pub fn with_end_sites(mut self) -> Self {
        for id in self.skeleton.ids() {
            let joint = self.skeleton.joint_mut(id);
            if let Some(tip) = joint.tip.take() {
                let end = Joint::new(format!("{}/End Site", joint.name), Some(id), Transform::from_translation(tip));
                self.listed.push(self.skeleton.push(end));
            }
        }
        self
    }

    /// The same with each of its first columns at rest at an offset from its parent.
    pub fn with_offsets(mut self, offsets: &[Vec3]) -> Self {
        for (&joint, &offset) in self.listed.iter().zip(offsets) {
            self.skeleton.joint_mut(joint).rest.translation = offset;
        }
        Self { has_shape: true, ..self }
    }

    /// The same with its left on its right. Its joints must be unturned at rest, and its middle at x = 0.
    pub fn mirrored(mut self) -> Self {
        let mirror = Vec3::new(-1.0, 1.0, 1.0);
        for id in self.skeleton.ids() {
            let joint = self.skeleton.joint_mut(id);
            joint.rest.translation *= mirror;
            joint.tip = joint.tip.map(|tip| tip * mirror);
        }
        self
    }

    /// The joints, column by column.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = &Joint> {
        self.listed.iter().map(|joint| &self.skeleton.joints()[joint.index()])
    }

    /// Whether it knows where its joints are at rest.
    pub fn has_shape(&self) -> bool {
        self.has_shape
    }

    /// The motion of joints that have these transforms in their parents' frames.
    pub fn of_local(&self, transforms: &[Transform], frame_time: f64) -> Model {
        assert!(!transforms.is_empty() && transforms.len().is_multiple_of(self.listed.len()), "there are whole frames");
        let mut skeleton = self.skeleton.clone();
        if !self.has_shape {
            for (&joint, first) in self.listed.iter().zip(transforms) {
                let joint = skeleton.joint_mut(joint);
                joint.rest.translation = if joint.parent.is_some() { first.translation } else { Vec3::ZERO };
                joint.rest.scale = first.scale;
            }
        }
        // A bone that changes only by rounding keeps its length.
        let rounding = 2e-6 * transforms.iter().map(|own| own.translation.length()).fold(0.0, f32::max);
        let mut frames = transforms.chunks(self.listed.len());
        let clip = Clip::record(&skeleton, frame_time, frames.len(), |_, pose| {
            for (&joint, given) in self.listed.iter().zip(frames.next().unwrap_or_default()) {
                let rest = pose[joint.index()];
                let is_rigid = skeleton.joints()[joint.index()].parent.is_some()
                    && given.translation.distance(rest.translation) <= rounding;
                pose[joint.index()] =
                    Transform { translation: if is_rigid { rest.translation } else { given.translation }, ..*given };
            }
        });
        Model { listed: self.listed.clone(), ..Model::new(skeleton, vec![clip]) }
    }

    /// The motion of joints that have these positions and rotations in the world.
    pub fn of_world(&self, transforms: &[Transform], frame_time: f64) -> Model {
        let mut columns = vec![0; self.listed.len()];
        self.listed.iter().enumerate().for_each(|(column, joint)| columns[joint.index()] = column);
        let local = transforms.chunks(self.listed.len()).flat_map(|frame| {
            self.joints().zip(frame).map(|(joint, own)| {
                let parent = joint.parent.map_or(Transform::IDENTITY, |parent| frame[columns[parent.index()]]);
                let back = parent.rotation.inverse();
                Transform {
                    translation: back * (own.translation - parent.translation),
                    rotation: back * own.rotation,
                    scale: Vec3::ONE,
                }
            })
        });
        // The rest pose's lengths may be of scaled joints, or of another body.
        Self { has_shape: false, ..self.clone() }.of_local(&local.collect::<Vec<_>>(), frame_time)
    }

    fn rest_in_world(&self) -> Vec<Placement> {
        let mut world = Vec::new();
        self.skeleton.place(&self.skeleton.rest_pose(), &mut world);
        world
    }
}
