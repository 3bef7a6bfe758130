//! What comes of a step.

use anim_math::{Rotation, Transform, Vec3};
use bytemuck::{Pod, Zeroable};

/// Where a body is in the world.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Pose {
    /// The position of its origin.
    pub position: Vec3,
    pub(crate) rotation: [f32; 4],
}

impl Pose {
    /// That of a frame, without its scale.
    pub fn of(frame: &Transform) -> Self {
        Self { position: frame.translation, rotation: frame.rotation.to_xyzw() }
    }

    /// The rotation from its frame to the world's.
    pub fn rotation(self) -> Rotation {
        Rotation::from_xyzw_or_identity(self.rotation)
    }

    /// A `share` of the way to `end`, in a straight line and turning evenly.
    pub fn towards(self, end: Self, share: f32) -> Self {
        let rotation = self.rotation().slerp(end.rotation(), share).to_xyzw();
        Self { position: self.position + (end.position - self.position) * share, rotation }
    }
}
