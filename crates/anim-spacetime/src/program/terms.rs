//! Sums of terms with exact first and second derivatives. Every quantity of a planar chain is one, if the plane is
//! taken as the complex numbers.

use anim_math::glam::DVec2;

use crate::band::Band;

/// `x[factor] * Im(coefficient * exp(i (x[plus] - x[minus])))`, less whichever unknowns are left out.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Term {
    pub(crate) coefficient: DVec2,
    pub(crate) factor: Option<u8>,
    pub(crate) plus: Option<u8>,
    pub(crate) minus: Option<u8>,
}

/// The unknowns from one on, each with `exp(i x)`.
#[derive(Clone, Copy)]
pub(crate) struct Window<'a> {
    pub(crate) first: usize,
    pub(crate) values: &'a [f64],
    pub(crate) turns: &'a [DVec2],
}

pub(crate) fn turn(radians: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(radians);
    DVec2::new(cos, sin)
}

pub(crate) fn conjugate(number: DVec2) -> DVec2 {
    DVec2::new(number.x, -number.y)
}

impl Term {
    pub(crate) fn constant(value: f64) -> Self {
        Self { coefficient: DVec2::Y * value, ..Self::default() }
    }

    pub(crate) fn linear(unknown: usize, weight: f64) -> Self {
        Self { factor: Some(unknown as u8), ..Self::constant(weight) }
    }

    /// The part along `direction` of `arm`, turned by an unknown.
    pub(crate) fn turned(arm: DVec2, unknown: usize, direction: DVec2) -> Self {
        Self { coefficient: conjugate(direction).rotate(arm).perp(), plus: Some(unknown as u8), ..Self::default() }
    }

    pub(crate) fn times(self, weight: f64) -> Self {
        Self { coefficient: self.coefficient * weight, ..self }
    }

    /// The factor, and the complex number.
    #[inline]
    fn parts(&self, window: &Window<'_>) -> (f64, DVec2) {
        let number = self.plus.map_or(self.coefficient, |plus| window.turns[plus as usize].rotate(self.coefficient));
        let number = self.minus.map_or(number, |minus| conjugate(window.turns[minus as usize]).rotate(number));
        (self.factor.map_or(1.0, |factor| window.values[factor as usize]), number)
    }
}

pub(crate) fn value(terms: &[Term], window: &Window<'_>) -> f64 {
    terms.iter().map(|term| term.parts(window)).map(|(factor, number)| factor * number.y).sum()
}

/// Adds the derivatives of a function of the sum, whose own slope is `force` and whose curvature is `stiffness`.
pub(crate) fn differentiate(terms: &[Term], window: &Window<'_>, [force, stiffness]: [f64; 2], band: &mut Band) {
    let mut slopes = [0.0; MOST_UNKNOWNS];
    let first = window.first;
    for term in terms {
        let (factor, number) = term.parts(window);
        let angles = [(term.plus, 1.0), (term.minus, -1.0)];
        let angles = angles.iter().filter_map(|&(angle, sign)| Some((angle? as usize, sign)));
        term.factor.inspect(|&own| slopes[own as usize] += number.y);
        for (angle, sign) in angles.clone() {
            slopes[angle] += sign * factor * number.x;
            for (other, other_sign) in angles.clone() {
                band.add(first + angle, first + other, -force * sign * other_sign * factor * number.y);
            }
            if let Some(own) = term.factor.map(usize::from) {
                band.add(first + angle.min(own), first + angle.max(own), force * sign * number.x);
            }
        }
    }
    band.add_square(first, &slopes[..window.values.len().min(MOST_UNKNOWNS)], force, stiffness);
}

/// The most unknowns of one sum.
pub(crate) const MOST_UNKNOWNS: usize = 48;

#[cfg(test)]
mod tests {
    use anim_math::Random;

    use super::*;

    #[test]
    fn derivatives_agree_with_finite_differences() {
        let mut random = Random::new(1);
        let mut term = |_| {
            let mut pick = |first: u8| (random.unit() < 0.7).then(|| first + (random.bits() % 3) as u8);
            let [factor, plus, minus] = [0, 3, 3].map(&mut pick);
            Term { coefficient: random.in_cube().truncate().as_dvec2(), factor, plus, minus }
        };
        let terms: Vec<Term> = (0..40).map(&mut term).collect();
        // Half the square of the sum, with its derivatives.
        let at = |values: [f64; 6]| {
            let window = Window { first: 0, values: &values, turns: &values.map(turn) };
            let mut band = Band::new(vec![false; 6], 6);
            let sum = value(&terms, &window);
            differentiate(&terms, &window, [sum, 1.0], &mut band);
            (0.5 * sum * sum, band)
        };
        let point = [0.3, -1.2, 0.8, 2.0, -0.5, 1.1];
        for unknown in 0..6 {
            let [below, above] = [-1e-5, 1e-5]
                .map(|nudge| at(std::array::from_fn(|own| point[own] + if own == unknown { nudge } else { 0.0 })));
            let exact = at(point).1;
            assert!(((above.0 - below.0) / 2e-5 - exact.gradient[unknown]).abs() < 1e-6);
            for other in 0..=unknown {
                assert!(
                    ((above.1.gradient[other] - below.1.gradient[other]) / 2e-5 - exact.at(other, unknown)).abs()
                        < 1e-6
                );
            }
        }
    }
}
