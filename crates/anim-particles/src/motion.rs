//! Things that change within a step.

use anim_math::{Transform, Vec3};

/// A value at the start, the middle and the end of a step. A steady value converts with `into`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sampled<T>(pub [T; 3]);

impl<T: anim_math::Content> anim_math::Content for Sampled<T> {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        self.0.append_to(bytes);
    }
}

impl<T: Clone> From<T> for Sampled<T> {
    fn from(value: T) -> Self {
        Self([value.clone(), value.clone(), value])
    }
}

impl Sampled<Vec3> {
    /// The parabola through the three samples, at a `share` of the step.
    pub(crate) fn at(&self, share: f32) -> Vec3 {
        let first = self.0[1] - self.0[0];
        let second = self.0[2] - self.0[1];
        self.0[0] + (first * 3.0 - second + (second - first) * 2.0 * share) * share
    }
}

/// The path of an emitter's or a collider's frame through a step.
///
/// It is always continuous. To teleport something, start one step's motion away from where the last one ended.
pub type Motion = Sampled<Transform>;

impl Motion {
    /// Steady motion from `start` to `end`.
    pub fn between(start: Transform, end: Transform) -> Self {
        Self([start, start.interpolate(&end, 0.5), end])
    }

    pub(crate) fn is_still(&self) -> bool {
        self.0[0] == self.0[1] && self.0[1] == self.0[2]
    }

    pub(crate) fn at(&self, share: f32) -> Transform {
        match share {
            _ if share >= 1.0 || self.is_still() => self.0[2],
            ..0.5 => self.0[0].interpolate(&self.0[1], 2.0 * share),
            _ => self.0[1].interpolate(&self.0[2], 2.0 * share - 1.0),
        }
    }

    /// The part from one share of the step to another, as a step of its own.
    pub(crate) fn part(&self, from: f32, to: f32) -> Self {
        Self([from, from.midpoint(to), to].map(|share| self.at(share)))
    }
}
