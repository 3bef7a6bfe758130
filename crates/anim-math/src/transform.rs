//! Local transforms, and the world placements that chains of them give.

use std::ops::Mul;

use glam::{Affine3, Mat3, Vec3};

use crate::Rotation;

/// Scale, then rotation, then translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// Where the origin goes.
    pub translation: Vec3,
    /// The turn about the origin.
    pub rotation: Rotation,
    /// The stretch along each local axis.
    pub scale: Vec3,
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self::from_translation(Vec3::ZERO);

    /// A shift alone.
    pub const fn from_translation(translation: Vec3) -> Self {
        Self { translation, rotation: Rotation::IDENTITY, scale: Vec3::ONE }
    }

    /// Takes a point from the local frame to the parent's.
    #[inline]
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        self.rotation * (point * self.scale) + self.translation
    }

    /// The same mapping as a matrix and a shift.
    #[inline]
    pub fn to_affine(&self) -> Affine3 {
        let turn = self.rotation.to_matrix();
        let x = turn.x_axis * self.scale.x;
        let y = turn.y_axis * self.scale.y;
        let z = turn.z_axis * self.scale.z;
        Affine3::from_cols(x, y, z, self.translation)
    }

    /// Blends towards `end`: linearly in translation and scale, by [`Rotation::slerp`] in rotation.
    pub fn interpolate(&self, end: &Self, share: f32) -> Self {
        Self {
            translation: self.translation + (end.translation - self.translation) * share,
            rotation: self.rotation.slerp(end.rotation, share),
            scale: self.scale + (end.scale - self.scale) * share,
        }
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// Where a chain of [`Transform`]s puts a frame in the world.
///
/// A rotated child of an unevenly scaled parent is sheared, so the mapping is a general affine one, and the product
/// of the chain's rotations is kept beside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// The map from the local frame to the world.
    pub affine: Affine3,
    /// The product of the chain's rotations.
    pub rotation: Rotation,
}

impl Placement {
    /// The world's own frame.
    pub const IDENTITY: Self = Self { affine: Affine3::IDENTITY, rotation: Rotation::IDENTITY };

    /// The frame's origin in the world.
    #[inline]
    pub fn position(&self) -> Vec3 {
        self.affine.translation
    }

    /// The world's place in this frame. It is not finite where a scale is zero.
    pub fn inverse(&self) -> Self {
        Self { affine: self.affine.inverse(), rotation: self.rotation.inverse() }
    }

    /// This frame as it is seen from `other`.
    pub fn relative_to(&self, other: &Self) -> Self {
        other.inverse() * *self
    }

    /// The same placement with any shear dropped. A mirror becomes a negative scale along X.
    pub fn without_shear(&self) -> Transform {
        let matrix = self.affine.matrix3;
        let mirror = if matrix.determinant() < 0.0 { -1.0 } else { 1.0 };
        let axes = (matrix.x_axis * mirror).try_normalize().and_then(|x| {
            let y = matrix.z_axis.cross(x).try_normalize()?;
            Some(Mat3::from_cols(x, y, x.cross(y)))
        });
        let rotation = axes.map_or(self.rotation, Rotation::from_matrix);
        let axes = axes.unwrap_or_else(|| rotation.to_matrix());
        let scale = Vec3::from_array([0, 1, 2].map(|axis| matrix.col(axis).dot(axes.col(axis))));
        Transform { translation: self.position(), rotation, scale }
    }
}

impl Mul for Placement {
    type Output = Self;

    /// The placement of a frame that is placed by `inner` within this one.
    #[inline]
    fn mul(self, inner: Self) -> Self {
        Self { affine: self.affine * inner.affine, rotation: self.rotation * inner.rotation }
    }
}

impl Mul<Transform> for Placement {
    type Output = Self;

    /// The placement of a child.
    #[inline]
    fn mul(self, local: Transform) -> Self {
        Self { affine: self.affine * local.to_affine(), rotation: self.rotation * local.rotation }
    }
}
