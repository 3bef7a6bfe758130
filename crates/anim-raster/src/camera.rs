//! The point of view.

use anim_math::{Affine3, Rotation, Transform, Vec2, Vec3};

use crate::Size;

/// A perspective camera that looks along its own -Z, with +Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Where it is.
    pub position: Vec3,
    /// From its frame to the world's.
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

    /// Half the height of what it sees at a distance of 1.
    pub fn half_height(&self) -> f32 {
        libm::tanf(self.fov.clamp(1e-4, 179.9f32.to_radians()) * 0.5)
    }
}

/// A camera fitted to an image.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lens {
    /// From the world to the camera's frame, in which all shading is done.
    pub(crate) to_view: Affine3,
    pub(crate) size: Size,
    pub(crate) center: Vec2,
    /// In pixels.
    pub(crate) focal: f32,
    pub(crate) near: f32,
}

impl Lens {
    pub(crate) fn new(camera: &Camera, size: Size) -> Self {
        let (rotation, center) =
            (camera.rotation.inverse(), Vec2::new(size.width() as f32, size.height() as f32) * 0.5);
        let to_view = Transform { translation: rotation * -camera.position, rotation, scale: Vec3::ONE }.to_affine();
        Self { to_view, size, center, focal: center.y / camera.half_height(), near: camera.focus * 1e-3 }
    }
}
