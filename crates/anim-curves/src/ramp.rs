//! Motion from a start and a velocity.

use crate::Value;

/// A value that starts somewhere at time 0 and changes at a steady rate, or a steadily changing one.
///
/// It is a closed form, so nothing builds up from frame to frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ramp<V = f64> {
    start: V,
    velocity: V,
    acceleration: V,
}

impl<V: Value> Ramp<V> {
    /// `start + velocity * t`.
    pub fn new(start: V, velocity: V) -> Self {
        Self { start, velocity, acceleration: V::from_components(|_| 0.0) }
    }

    /// Adds `acceleration * t² / 2`.
    pub fn accelerating(self, acceleration: V) -> Self {
        Self { acceleration, ..self }
    }

    /// The value at `time`.
    pub fn value(&self, time: f64) -> V {
        let mean_rate = |index| self.velocity.component(index) + 0.5 * time * self.acceleration.component(index);
        V::from_components(|index| self.start.component(index) + time * mean_rate(index))
    }

    /// The rate of change at `time`.
    pub fn derivative(&self, time: f64) -> V {
        V::from_components(|index| self.velocity.component(index) + time * self.acceleration.component(index))
    }
}
