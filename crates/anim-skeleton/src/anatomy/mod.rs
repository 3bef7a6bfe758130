//! What a skeleton is a skeleton of. Files say neither which joint is a knee, nor which way is up.
//!
//! | file | what it finds |
//! |---|---|
//! | `names` | what a joint's name hints at |
//! | `limbs` | pairs of limbs, by the lengths of their bones |
//! | `humanoid` | the legs, the arms, the trunk and the head |
//! | `stance` | a pose in which the figure stands |
//! | `symmetry` | each joint's twin on the other side |
//! | `upright` | the up axis and the unit |
//! | `contacts` | when each foot is planted, and how the body travels |

mod contacts;
mod humanoid;
mod limbs;
mod names;
mod stance;
mod symmetry;
mod upright;

pub use contacts::Plants;
pub(crate) use contacts::{Feet, Foot, smoothed};
pub(crate) use humanoid::{Humanoid, chain};
pub(crate) use limbs::Limb;
pub(crate) use names::{Side, reading, says};
pub(crate) use stance::{Source, Stance, snapped};
pub use symmetry::Mirror;
pub(crate) use symmetry::{reflection, twins};
pub use upright::{likely_unit, up_axis};

use anim_math::Transform;

use crate::{Clip, Part, Skeleton};

/// A skeleton, and all that tells what it is a skeleton of.
#[derive(Clone, Copy, Debug)]
pub struct Rig<'a> {
    pub(crate) skeleton: &'a Skeleton,
    pub(crate) clip: &'a Clip,
    parts: &'a [Part],
    reference: Option<&'a [Transform]>,
}

impl<'a> From<(&'a Skeleton, &'a Clip)> for Rig<'a> {
    fn from((skeleton, clip): (&'a Skeleton, &'a Clip)) -> Self {
        Self::new(skeleton, clip)
    }
}

impl<'a> Rig<'a> {
    /// The clip may be of one frame.
    pub fn new(skeleton: &'a Skeleton, clip: &'a Clip) -> Self {
        Self { skeleton, clip, parts: &[], reference: None }
    }

    /// The same with its meshes, which tell its bones from its other nodes.
    pub fn with_parts(self, parts: &'a [Part]) -> Self {
        Self { parts, ..self }
    }

    /// The same with a local `pose` in which it stands upright on flat feet, for when its rest pose is no real pose.
    pub fn with_reference(self, pose: &'a [Transform]) -> Self {
        Self { reference: Some(pose).filter(|pose| pose.len() == self.skeleton.joints().len()), ..self }
    }

    /// For each joint, whether it is a bone: with a skin, one of its joints, what carries those, or a bare end of one.
    fn bones(&self) -> Vec<bool> {
        let joints = self.skeleton.joints();
        let mut are_skinned = vec![false; joints.len()];
        let skins = self.parts.iter().filter_map(|part| part.skin.as_ref());
        skins.flat_map(|skin| &skin.bones).for_each(|bone| are_skinned[bone.joint.index()] = true);
        if !are_skinned.contains(&true) {
            return vec![true; joints.len()];
        }
        let is_end = |id: crate::JointId| joints[id.index()].parent.is_some_and(|parent| are_skinned[parent.index()]);
        let mut bones: Vec<bool> = self.skeleton.ids().map(is_end).collect();
        self.parts.iter().for_each(|part| bones[part.joint.index()] = false);
        for (index, joint) in joints.iter().enumerate().rev() {
            bones[index] |= are_skinned[index];
            joint.parent.filter(|_| bones[index]).inspect(|parent| bones[parent.index()] = true);
        }
        bones
    }
}
