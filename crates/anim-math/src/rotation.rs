//! Unit quaternions with arithmetic that is the same on every machine.

use std::ops::Mul;

use glam::{Mat3, Quat, Vec3};

/// A rotation, stored as a unit quaternion. `a * b` turns by `b` first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rotation {
    vector: Vec3,
    scalar: f32,
}

impl Rotation {
    /// No rotation.
    pub const IDENTITY: Self = Self { vector: Vec3::ZERO, scalar: 1.0 };

    /// The rotation of the quaternion `[x, y, z, w]`, of any length. Zero or non-finite gives the identity.
    #[inline]
    pub fn from_xyzw_or_identity([x, y, z, w]: [f32; 4]) -> Self {
        Self { vector: Vec3::new(x, y, z), scalar: w }.normalized()
    }

    /// The quaternion as `[x, y, z, w]`.
    #[inline]
    pub fn to_xyzw(self) -> [f32; 4] {
        [self.vector.x, self.vector.y, self.vector.z, self.scalar]
    }

    /// Undoes [`Rotation::to_xyzw`], bit for bit.
    #[inline]
    pub fn from_unit_xyzw([x, y, z, w]: [f32; 4]) -> Self {
        Self { vector: Vec3::new(x, y, z), scalar: w }
    }

    /// A turn of `radians` about the unit vector `axis`, anticlockwise when the axis points at the viewer.
    #[inline]
    pub fn from_axis_angle(axis: Vec3, radians: f32) -> Self {
        let (sin, cos) = libm::sincosf(radians * 0.5);
        Self { vector: axis * sin, scalar: cos }
    }

    /// The shortest rotation that takes the unit vector `from` to the unit vector `to`.
    pub fn between(from: Vec3, to: Vec3) -> Self {
        let scalar = 1.0 + from.dot(to);
        if scalar < 1e-6 {
            return Self { vector: from.any_orthonormal_vector(), scalar: 0.0 };
        }
        Self { vector: from.cross(to), scalar }.normalized()
    }

    /// The rotation that points -Z along `forward` and keeps +Y as near to `up` as it can.
    /// Where the two are parallel, or either is zero, some valid rotation is still returned.
    pub fn looking(forward: Vec3, up: Vec3) -> Self {
        let back = (-forward).normalize_or(Vec3::Z);
        let right = (up.cross(back).try_normalize())
            .or_else(|| Vec3::NEG_Z.cross(back * back.y.signum()).try_normalize())
            .unwrap_or(Vec3::X);
        Self::from_matrix(Mat3::from_cols(right, back.cross(right), back))
    }

    /// The rotation of an orthonormal, right-handed matrix.
    pub fn from_matrix(matrix: Mat3) -> Self {
        // Shepperd (1978): each row is the quaternion times one of its own components; the largest is the safe one.
        let (x, y, z) = (matrix.x_axis, matrix.y_axis, matrix.z_axis);
        let rows = [
            [1.0 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y],
            [x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, z.x - x.z],
            [x.z + z.x, y.z + z.y, 1.0 - x.x - y.y + z.z, x.y - y.x],
            [y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z],
        ];
        let largest = (0..3).fold(3, |best, row| if rows[row][row] > rows[best][best] { row } else { best });
        Self::from_xyzw_or_identity(rows[largest])
    }

    /// The same rotation as a matrix.
    #[inline]
    pub fn to_matrix(self) -> Mat3 {
        Mat3::from_quat(self.into())
    }

    /// The rotation that undoes this one.
    #[inline]
    pub fn inverse(self) -> Self {
        Self { vector: -self.vector, scalar: self.scalar }
    }

    /// This rotation with the rounding error of a long product removed.
    #[inline]
    pub fn normalized(self) -> Self {
        let scale = 1.0 / self.dot(self).sqrt();
        if scale.is_finite() && scale > 0.0 { self.scaled(scale) } else { Self::IDENTITY }
    }

    /// The angle in radians, from 0 to pi, of the shortest turn to `other`.
    pub fn angle_to(self, other: Self) -> f32 {
        let turn = self.inverse() * other;
        2.0 * libm::atan2f(turn.vector.length(), turn.scalar.abs())
    }

    /// The axis times the angle in radians, the short way round.
    pub fn to_scaled_axis(self) -> Vec3 {
        let sine = self.vector.length();
        if sine < 1e-12 {
            Vec3::ZERO
        } else {
            self.vector * (2.0 * libm::atan2f(sine, self.scalar.abs()) / sine.copysign(self.scalar))
        }
    }

    /// A turn about `axis` by as many radians as it is long.
    pub fn from_scaled_axis(axis: Vec3) -> Self {
        axis.try_normalize().map_or(Self::IDENTITY, |unit| Self::from_axis_angle(unit, axis.length()))
    }

    /// Turns towards `end` at a steady rate, the short way round. A `share` outside 0 to 1 extrapolates.
    pub fn slerp(self, end: Self, share: f32) -> Self {
        let turn = self.inverse() * end;
        let turn = if turn.scalar < 0.0 { turn.scaled(-1.0) } else { turn };
        let sine = turn.vector.length();
        if sine < 1e-12 {
            return self;
        }
        self * Self::from_axis_angle(turn.vector / sine, 2.0 * libm::atan2f(sine, turn.scalar) * share)
    }

    #[inline]
    fn dot(self, other: Self) -> f32 {
        self.vector.dot(other.vector) + self.scalar * other.scalar
    }

    #[inline]
    fn scaled(self, factor: f32) -> Self {
        Self { vector: self.vector * factor, scalar: self.scalar * factor }
    }
}

impl Default for Rotation {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Mul for Rotation {
    type Output = Self;

    #[inline]
    fn mul(self, first: Self) -> Self {
        Self {
            vector: first.vector * self.scalar + self.vector * first.scalar + self.vector.cross(first.vector),
            scalar: self.scalar * first.scalar - self.vector.dot(first.vector),
        }
    }
}

impl Mul<Vec3> for Rotation {
    type Output = Vec3;

    #[inline]
    fn mul(self, vector: Vec3) -> Vec3 {
        let twice_cross = self.vector.cross(vector) * 2.0;
        vector + twice_cross * self.scalar + self.vector.cross(twice_cross)
    }
}

impl From<Quat> for Rotation {
    fn from(quat: Quat) -> Self {
        Self::from_xyzw_or_identity(quat.to_array())
    }
}

impl From<Rotation> for Quat {
    #[inline]
    fn from(rotation: Rotation) -> Self {
        Self::from_array(rotation.to_xyzw())
    }
}
