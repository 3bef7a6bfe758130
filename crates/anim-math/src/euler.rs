//! Euler angles in the six Tait-Bryan orders.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use crate::{Rotation, Vec3};

/// The order in which three axis rotations are multiplied: `Xyz` is Rx * Ry * Rz, as a BVH file lists channels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant is its own description")]
pub enum EulerOrder {
    #[default]
    Xyz,
    Xzy,
    Yxz,
    Yzx,
    Zxy,
    Zyx,
}

impl EulerOrder {
    /// Every order.
    pub const ALL: [Self; 6] = [Self::Xyz, Self::Xzy, Self::Yxz, Self::Yzx, Self::Zxy, Self::Zyx];

    /// The axes (0 is X) from the leftmost factor to the rightmost.
    pub const fn axes(self) -> [usize; 3] {
        match self {
            Self::Xyz => [0, 1, 2],
            Self::Xzy => [0, 2, 1],
            Self::Yxz => [1, 0, 2],
            Self::Yzx => [1, 2, 0],
            Self::Zxy => [2, 0, 1],
            Self::Zyx => [2, 1, 0],
        }
    }
}

impl Rotation {
    /// The rotation by `radians.x` about X, `radians.y` about Y and `radians.z` about Z, multiplied in `order`.
    /// Angles are `f64` so that a wheel that has turned for an hour is still exact.
    pub fn from_euler(order: EulerOrder, radians: DVec3) -> Self {
        order.axes().into_iter().filter(|&axis| radians[axis] != 0.0).fold(Self::IDENTITY, |product, axis| {
            let (sin, cos) = libm::sincos(radians[axis] * 0.5);
            let vector = Vec3::AXES[axis] * sin as f32;
            product * Self::from_xyzw_or_identity([vector.x, vector.y, vector.z, cos as f32])
        })
    }

    /// The angles about X, Y and Z that give this rotation in `order`. The middle factor's is within a quarter turn
    /// of zero; at gimbal lock the rightmost factor's is zero.
    pub fn to_euler(self, order: EulerOrder) -> DVec3 {
        let [i, j, k] = order.axes();
        let parity = if (i + 1) % 3 == j { 1.0 } else { -1.0 };
        let matrix = self.to_matrix().as_dmat3();
        let entry = |row: usize, column: usize| matrix.col(column)[row];
        let cos_middle = libm::hypot(entry(i, i), entry(i, j));
        let last = if cos_middle > 1e-6 { libm::atan2(-parity * entry(i, j), entry(i, i)) } else { 0.0 };
        // Day (2012): the first angle is taken after the last is undone, so that the two agree near gimbal lock.
        let (sin, cos) = libm::sincos(last);
        let undone = |row: usize| entry(row, j) * cos + parity * entry(row, i) * sin;
        let mut angles = DVec3::ZERO;
        angles[i] = libm::atan2(parity * undone(k), undone(j));
        angles[j] = libm::atan2(parity * entry(i, k), cos_middle);
        angles[k] = last;
        angles
    }
}

impl EulerOrder {
    /// Of all the angles that give the same rotation as `radians`, those that are nearest to `near`.
    pub fn nearest(self, radians: DVec3, near: DVec3) -> DVec3 {
        let mut flipped = radians + PI;
        flipped[self.axes()[1]] = PI - radians[self.axes()[1]];
        let [plain, flipped] = [radians, flipped].map(|angles| angles + ((near - angles) / TAU).round() * TAU);
        if flipped.distance_squared(near) < plain.distance_squared(near) { flipped } else { plain }
    }
}
