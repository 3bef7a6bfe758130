//! One animated quantity of one joint.

use std::sync::Arc;

use anim_math::{Rotation, Vec3};

use super::ClipTime;

/// How the time between two keys is filled, as glTF defines it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Interpolation {
    Step,
    #[default]
    Linear,
    /// Each key is three values: the slope before it, itself, and the slope after.
    Cubic,
}

/// A quantity that can be keyed.
pub(crate) trait Key: Copy {
    /// Straight, or the short way round.
    fn blend(self, to: Self, share: f32) -> Self;
    /// A weighted sum.
    fn mix(values: [Self; 4], weights: [f32; 4]) -> Self;
}

impl Key for f32 {
    fn blend(self, to: Self, share: f32) -> Self {
        self + (to - self) * share
    }

    fn mix(values: [Self; 4], weights: [f32; 4]) -> Self {
        values.into_iter().zip(weights).map(|(value, weight)| value * weight).sum()
    }
}

impl Key for Vec3 {
    fn blend(self, to: Self, share: f32) -> Self {
        self + (to - self) * share
    }

    fn mix(values: [Self; 4], weights: [f32; 4]) -> Self {
        values.into_iter().zip(weights).map(|(value, weight)| value * weight).sum()
    }
}

/// A quaternion `[x, y, z, w]` of any length, since a slope is not a rotation.
impl Key for [f32; 4] {
    fn blend(self, to: Self, share: f32) -> Self {
        Rotation::from_xyzw_or_identity(self).slerp(Rotation::from_xyzw_or_identity(to), share).to_xyzw()
    }

    fn mix(values: [Self; 4], weights: [f32; 4]) -> Self {
        std::array::from_fn(|part| f32::mix(values.map(|value| value[part]), weights))
    }
}

/// Empty where the clip leaves the quantity alone.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Keys<T> {
    /// Rising. Without them, the keys are the clip's frames.
    pub(crate) times: Option<Arc<[f32]>>,
    pub(crate) values: Vec<T>,
    pub(crate) interpolation: Interpolation,
}

impl<T> Default for Keys<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for Keys<T> {
    fn from(frames: Vec<T>) -> Self {
        Self { times: None, values: frames, interpolation: Interpolation::Linear }
    }
}

impl<T: Key> Keys<T> {
    #[inline]
    pub(crate) fn at(&self, time: ClipTime) -> Option<T> {
        // A capture is mostly asked for its own frames, and most of its joints have only rotations.
        match (&self.times, self.interpolation) {
            _ if self.values.is_empty() => None,
            (None, Interpolation::Linear) if time.share == 0.0 => {
                Some(self.values[time.frame.min(self.values.len() - 1)])
            }
            _ => self.between(time),
        }
    }

    fn between(&self, time: ClipTime) -> Option<T> {
        let (key, share, span) = match &self.times {
            None => (time.frame.min(self.values.len().checked_sub(1)?), time.share, 0.0),
            Some(times) => {
                let key = times.partition_point(|&own| own <= time.seconds as f32).saturating_sub(1);
                let span = times.get(key + 1).map_or(f32::INFINITY, |next| next - times[key]);
                (key, ((time.seconds - f64::from(times[key])) as f32 / span).max(0.0), span)
            }
        };
        let width = if self.interpolation == Interpolation::Cubic { 3 } else { 1 };
        Some(match (self.interpolation, self.values.get(key * width..)?) {
            (Interpolation::Linear, &[from, to, ..]) if share > 0.0 => from.blend(to, share),
            (Interpolation::Cubic, &[_, from, leaving, arriving, to, ..]) if share > 0.0 => {
                let rest = 1.0 - share;
                let eased = share * share * (3.0 - 2.0 * share);
                T::mix(
                    [from, leaving, to, arriving],
                    [1.0 - eased, span * share * rest * rest, eased, -span * share * share * rest],
                )
            }
            (_, values) => *values.get(width / 2)?,
        })
    }
}

impl<T: Key> Keys<T> {
    /// Makes it last `factor` times as long.
    pub(super) fn stretch(&mut self, factor: f32) {
        self.times = self.times.as_ref().map(|times| times.iter().map(|time| time * factor).collect());
        if self.interpolation == Interpolation::Cubic {
            for (_, slope) in self.values.iter_mut().enumerate().filter(|(index, _)| index % 3 != 1) {
                *slope = T::mix([*slope; 4], [1.0 / factor, 0.0, 0.0, 0.0]);
            }
        }
    }
}
