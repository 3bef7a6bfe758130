//! The little quaternion algebra that rotation curves need.

use std::ops::Mul;

/// An axis times an angle in radians.
pub(crate) type Turn = [f64; 3];

/// A unit quaternion, as `[x, y, z, w]`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Quaternion(pub(crate) [f64; 4]);

impl Quaternion {
    pub(crate) fn try_normalize(parts: [f64; 4]) -> Option<Self> {
        let length = parts.iter().map(|part| part * part).sum::<f64>().sqrt();
        (length > 1e-100).then(|| Self(parts.map(|part| part / length)))
    }

    /// The rotation by `share` of `turn`.
    pub(crate) fn from_turn(turn: Turn, share: f64) -> Self {
        let angle = length(turn);
        let (sin, cos) = libm::sincos(0.5 * angle * share);
        let scale = if angle > 0.0 { sin / angle } else { 0.0 };
        Self([turn[0] * scale, turn[1] * scale, turn[2] * scale, cos])
    }

    /// The shortest turn that gives this rotation; the same for `q` and `-q`.
    pub(crate) fn to_turn(self) -> Turn {
        let [x, y, z, w] = self.0;
        let sine = length([x, y, z]);
        let scale = if sine > 0.0 { (2.0 * libm::atan2(sine, w.abs()) / sine).copysign(w) } else { 0.0 };
        [x * scale, y * scale, z * scale]
    }

    pub(crate) fn inverse(self) -> Self {
        let [x, y, z, w] = self.0;
        Self([-x, -y, -z, w])
    }
}

fn length([x, y, z]: Turn) -> f64 {
    (x * x + y * y + z * z).sqrt()
}

impl Mul for Quaternion {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let ([x, y, z, w], [a, b, c, d]) = (self.0, other.0);
        Self([
            w * a + x * d + y * c - z * b,
            w * b + y * d + z * a - x * c,
            w * c + z * d + x * b - y * a,
            w * d - x * a - y * b - z * c,
        ])
    }
}
