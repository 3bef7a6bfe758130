//! A collider at one instant: a rigid frame and its dimensions.

use anim_math::{Rotation, Transform, Vec3};

use super::{Collider, Shape};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Frame {
    pub(super) origin: Vec3,
    pub(super) rotation: Rotation,
    /// A plane's normal, a mesh's scale, or half the sides of a box or of a cylinder along Y. Spheres and capsules
    /// are rounded boxes.
    pub(super) size: Vec3,
    pub(super) rounding: f32,
}

impl Frame {
    /// `collider` at two shares of its step.
    pub(super) fn pair(collider: &Collider, shares: [f32; 2]) -> [Self; 2] {
        let [start, middle, end] =
            [0, 1, 2].map(|index| Self::new(&collider.shape.0[index], &collider.motion.0[index]));
        shares.map(|share| {
            if share < 0.5 { start.towards(&middle, 2.0 * share) } else { middle.towards(&end, 2.0 * share - 1.0) }
        })
    }

    fn new(shape: &Shape, place: &Transform) -> Self {
        let rotation = place.rotation;
        let stretch = place.scale.abs();
        let at = |point: Vec3, size: Vec3| Self { origin: place.transform_point(point), rotation, size, rounding: 0.0 };
        match *shape {
            Shape::Plane { point, normal } => {
                at(point, (normal / place.scale).normalize_or(normal.normalize_or(Vec3::Y)))
            }
            Shape::Sphere { center, radius } => {
                Self { rounding: radius * stretch.max_element(), ..at(center, Vec3::ZERO) }
            }
            Shape::Capsule { ends: [from, to], radius } => {
                let half = (to - from) * place.scale * 0.5;
                Self {
                    rotation: rotation * Rotation::between(Vec3::Y, half.normalize_or(Vec3::Y)),
                    rounding: radius * stretch.max_element(),
                    ..at(from.midpoint(to), Vec3::Y * half.length())
                }
            }
            Shape::Cylinder { ends: [from, to], radius } | Shape::Drum { ends: [from, to], radius } => {
                let half = (to - from) * place.scale * 0.5;
                let across = (to - from).normalize_or(Vec3::Y).any_orthonormal_pair();
                let radius = radius * (across.0 * stretch).length().max((across.1 * stretch).length());
                Self {
                    rotation: rotation * Rotation::between(Vec3::Y, half.normalize_or(Vec3::Y)),
                    ..at(from.midpoint(to), Vec3::new(radius, half.length(), radius))
                }
            }
            Shape::Box(bounds) | Shape::Room(bounds) => at(bounds.center(), bounds.size().abs() * stretch * 0.5),
            Shape::Mesh(_) => at(Vec3::ZERO, place.scale),
        }
    }

    pub(super) fn towards(&self, end: &Self, share: f32) -> Self {
        match share {
            _ if share <= 0.0 || self == end => *self,
            1.0.. => *end,
            _ => Self {
                origin: self.origin + (end.origin - self.origin) * share,
                rotation: self.rotation.slerp(end.rotation, share),
                size: self.size + (end.size - self.size) * share,
                rounding: self.rounding + (end.rounding - self.rounding) * share,
            },
        }
    }

    pub(super) fn to_local(self, point: Vec3) -> Vec3 {
        self.rotation.inverse() * (point - self.origin)
    }

    pub(super) fn to_world(self, point: Vec3) -> Vec3 {
        self.rotation * point + self.origin
    }

    pub(super) fn numbers(&self) -> [f32; 11] {
        let [x, y, z] = self.origin.to_array();
        let [i, j, k, w] = self.rotation.to_xyzw();
        let size = self.size;
        [x, y, z, i, j, k, w, size.x, size.y, size.z, self.rounding]
    }

    /// The turn to `end`, as an axis times a small angle.
    pub(super) fn turn_to(&self, end: &Self) -> Vec3 {
        if self.rotation == end.rotation {
            return Vec3::ZERO;
        }
        let [x, y, z, w] = (end.rotation * self.rotation.inverse()).to_xyzw();
        Vec3::new(x, y, z) * 2f32.copysign(w)
    }
}
