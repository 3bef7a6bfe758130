//! The point of view.

use anim_math::{Rotation, Vec2, Vec3};

/// A perspective camera that looks along its own -Z, with +Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Where it is.
    pub position: Vec3,
    /// The rotation from its frame to the world's.
    pub rotation: Rotation,
    /// The vertical field of view, in radians.
    pub fov: f32,
    /// The distance to its subject. Shadows are cast around there, and what is within a thousandth of this distance
    /// is clipped.
    pub focus: f32,
}

impl Camera {
    /// An upright camera with a field of view of 40 degrees.
    pub fn looking_at(position: Vec3, target: Vec3) -> Self {
        let focus = Some(position.distance(target)).filter(|distance| *distance > 1e-9).unwrap_or(1.0);
        Self { position, rotation: Rotation::looking(target - position, Vec3::Y), fov: 40f32.to_radians(), focus }
    }

    /// The point that it looks at.
    pub fn target(&self) -> Vec3 {
        self.position + self.rotation * Vec3::NEG_Z * self.focus
    }

    /// Where a point is seen, from the picture's centre in halves of its height, to the right and up; and its depth. None
    /// if it is not in front.
    pub fn project(&self, point: Vec3) -> Option<(Vec2, f32)> {
        let own = self.rotation.inverse() * (point - self.position);
        (own.z < 0.0).then(|| (own.truncate() / (-own.z * self.half_height()), -own.z))
    }

    /// The point that is seen at a place and a depth, as [`Camera::project`] gives them.
    pub fn unproject(&self, place: Vec2, depth: f32) -> Vec3 {
        self.position + self.rotation * (place * self.half_height()).extend(-1.0) * depth
    }

    /// Half the height of what it sees at a distance of 1.
    pub fn half_height(&self) -> f32 {
        libm::tanf(self.fov.clamp(1e-4, 179.9f32.to_radians()) * 0.5)
    }
}
