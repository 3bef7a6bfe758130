//! The point of view.

use anim_math::{Rotation, Vec2, Vec3};

/// A camera that looks along its own -Z, with +Y up.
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
    /// Whether its rays are parallel. It then sees, at any distance, as much as `fov` takes in at its subject.
    pub is_orthographic: bool,
    /// With none, everything is sharp.
    pub lens: Option<Lens>,
}

/// A thin lens, which blurs what is out of focus. A draft leaves that out.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lens {
    /// Its diameter.
    pub aperture: f32,
    /// The depth that is sharp.
    pub distance: f32,
}

impl Lens {
    /// One that is `aperture` across, and sharp at `distance`.
    pub const fn new(aperture: f32, distance: f32) -> Self {
        Self { aperture, distance }
    }
}

impl Camera {
    /// An upright camera with a field of view of 40 degrees.
    pub fn looking_at(position: Vec3, target: Vec3) -> Self {
        let focus = Some(position.distance(target)).filter(|distance| *distance > 1e-9).unwrap_or(1.0);
        let rotation = Rotation::looking(target - position, Vec3::Y);
        Self { position, rotation, fov: 40f32.to_radians(), focus, is_orthographic: false, lens: None }
    }

    /// The point that it looks at.
    pub fn target(&self) -> Vec3 {
        self.position + self.rotation * Vec3::NEG_Z * self.focus
    }

    /// Where a point is seen, from the picture's centre in halves of its height, to the right and up; and its depth. None
    /// if it is not in front.
    pub fn project(&self, point: Vec3) -> Option<(Vec2, f32)> {
        let own = self.rotation.inverse() * (point - self.position);
        (own.z < 0.0).then(|| (own.truncate() / self.half_height_at(-own.z), -own.z))
    }

    /// The point that is seen at a place and a depth, as [`Camera::project`] gives them.
    pub fn unproject(&self, place: Vec2, depth: f32) -> Vec3 {
        self.position + self.rotation * (place * self.half_height_at(depth)).extend(-depth)
    }

    fn half_height_at(&self, depth: f32) -> f32 {
        self.half_height() * if self.is_orthographic { self.focus } else { depth }
    }

    /// The tangent of half its field of view.
    pub fn half_height(&self) -> f32 {
        libm::tanf(self.fov.clamp(1e-4, 179.9f32.to_radians()) * 0.5)
    }
}
