//! The usual easing functions (Penner 2002).

use std::f64::consts::{FRAC_PI_2, TAU};

/// A way to go from 0 to 1 as a share of time goes from 0 to 1. A share outside that is clamped.
///
/// ```
/// use anim_curves::Easing;
///
/// let (from, to) = (10.0, 20.0);
/// assert_eq!(from + (to - from) * Easing::Quadratic.ease_in(0.5), 12.5);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Easing {
    /// Moves at a steady speed.
    #[default]
    Linear,
    /// Grows as the square of the time.
    Quadratic,
    /// Grows as the cube of the time.
    Cubic,
    /// Grows as the fourth power of the time.
    Quartic,
    /// Grows as the fifth power of the time.
    Quintic,
    /// A quarter of a cosine's period.
    Sine,
    /// Doubling ten times.
    Exponential,
    /// A quarter of a circle.
    Circular,
    /// Drawing back by a tenth first.
    Back,
    /// Swinging ever wider, as a spring does in reverse.
    Elastic,
    /// Moves in three hops and a leap, as a dropped ball does in reverse.
    Bounce,
}

impl Easing {
    /// It starts gently, and ends at speed.
    pub fn ease_in(self, share: f64) -> f64 {
        /// The overshoot that takes `Back` a tenth of the way below its start.
        const DRAW: f64 = 1.701_58;
        let t = share;
        match self {
            _ if t <= 0.0 => 0.0,
            _ if t >= 1.0 => 1.0,
            Self::Linear => t,
            Self::Quadratic => t * t,
            Self::Cubic => t * t * t,
            Self::Quartic => t * t * t * t,
            Self::Quintic => t * t * t * t * t,
            Self::Sine => 1.0 - libm::cos(t * FRAC_PI_2),
            Self::Exponential => doubling(t),
            Self::Circular => 1.0 - (1.0 - t * t).sqrt(),
            Self::Back => t * t * ((DRAW + 1.0) * t - DRAW),
            Self::Elastic => doubling(t) * libm::cos((1.0 - t) * TAU / 0.3),
            Self::Bounce => height_of_ball(1.0 - t),
        }
    }

    /// The same backwards: it starts at speed, and ends gently.
    pub fn ease_out(self, share: f64) -> f64 {
        1.0 - self.ease_in(1.0 - share)
    }

    /// Eases in for the first half, and out for the second.
    pub fn ease_in_out(self, share: f64) -> f64 {
        if share < 0.5 { 0.5 * self.ease_in(2.0 * share) } else { 0.5 + 0.5 * self.ease_out(2.0 * share - 1.0) }
    }
}

/// Shifted to start from exactly 0, so that nothing jumps as it begins.
fn doubling(t: f64) -> f64 {
    (libm::exp2(10.0 * t) - 1.0) / 1023.0
}

/// The height of a ball that is dropped from 1, and keeps half its speed at each bounce. It lands at 1, 2, 2.5 and 2.75
/// times the length of its fall.
fn height_of_ball(t: f64) -> f64 {
    let falls = 2.75 * t;
    let hops = [(0.0, 1.0), (1.5, 0.5), (2.25, 0.25), (2.625, 0.125)];
    hops.into_iter().map(|(peak, half): (f64, f64)| half * half - (falls - peak) * (falls - peak)).fold(0.0, f64::max)
}

#[cfg(test)]
mod tests {
    use super::Easing::*;

    #[test]
    fn each_goes_from_0_to_1_with_no_jump() {
        for easing in [Linear, Quadratic, Cubic, Quartic, Quintic, Sine, Exponential, Circular, Back, Elastic, Bounce] {
            for ease in [super::Easing::ease_in, super::Easing::ease_out, super::Easing::ease_in_out] {
                assert_eq!([-1.0, 0.0, 1.0, 2.0].map(|share| ease(easing, share)), [0.0, 0.0, 1.0, 1.0]);
                let change = |share: f64| (ease(easing, share + 1e-12) - ease(easing, share - 1e-12)).abs();
                assert!((0..=880).all(|step| change(f64::from(step) / 880.0) < 1e-5), "{easing:?}");
            }
        }
    }

    #[test]
    fn they_have_their_known_values() {
        for (got, want) in [
            (Cubic.ease_in_out(0.25), 0.0625),
            (Quadratic.ease_out(0.25), 0.4375),
            (Sine.ease_in(2.0 / 3.0), 0.5),
            (Circular.ease_in(0.6), 0.2),
            (Back.ease_in(0.42), -0.1),
            (Bounce.ease_out(1.0 / 2.75), 1.0),
            (Bounce.ease_out(1.5 / 2.75), 0.75),
            (Elastic.ease_out(0.15), 1.3529),
        ] {
            assert!((got - want).abs() < 1e-4, "{got} is not {want}");
        }
    }
}
