//! The forces that three poses in a row imply, by d'Alembert's principle on the second differences of each link's centre
//! and angle. That is a variational integrator, so momentum and spin are kept exactly where no force acts.
//!
//! A pose is the sole's x and y, and each link's angle `a`. With `u = exp(i a)`, link `n` has its centre at
//! `p + sum(r[n][k] u[k])`, where `r[n][k]` runs along link `k` to the next hinge, or to the centre if `k` is `n`. Lengths
//! are in the chain's size, and forces in its weight.

use anim_math::glam::DVec2;

use super::Link;
use crate::program::{Term, conjugate};

const SECOND_DIFFERENCE: [f64; 3] = [1.0, -2.0, 1.0];

pub(super) struct Dynamics {
    /// For each link, the sum over those from it up of mass times `r`.
    moments: Vec<DVec2>,
    /// What turns each link about its own hinge, with those above held level.
    turning: Vec<Vec<Term>>,
    gravity: DVec2,
    /// One over the square of a step.
    rate: f64,
}

impl Dynamics {
    /// `gravity` is a share of the acceleration that is the unit of weight, and `rate` is in that unit too.
    pub(super) fn new(links: &[Link], size: f64, gravity: DVec2, rate: f64) -> Self {
        let (total, width): (f64, _) = (links.iter().map(|link| link.mass).sum(), links.len() + 2);
        let arm =
            |link: usize, along: usize| if along == link { links[link].center } else { links[along + 1].hinge } / size;
        let sum = |from: usize, each: &dyn Fn(usize) -> DVec2| {
            (from..links.len()).map(|link| each(link) * links[link].mass / total).sum::<DVec2>()
        };
        let moments: Vec<DVec2> = (0..links.len()).map(|along| sum(along, &|link| arm(link, along))).collect();
        let turning = |own: usize| {
            let minus = Some((width + 2 + own) as u8);
            let lever = conjugate(moments[own]);
            let mut terms = vec![Term { coefficient: -lever.rotate(gravity), minus, ..Term::default() }];
            for (pose, weight) in
                SECOND_DIFFERENCE.into_iter().enumerate().map(|(pose, weight)| (pose * width, weight * rate))
            {
                terms.push(Term::linear(pose + 2 + own, weight * links[own].inertia / (total * size * size)));
                terms.extend([lever, lever.perp()].into_iter().enumerate().map(|(axis, lever)| Term {
                    coefficient: lever * weight,
                    factor: Some((pose + axis) as u8),
                    minus,
                    plus: None,
                }));
                terms.extend((0..links.len()).map(|other| Term {
                    coefficient: sum(own.max(other), &|link| conjugate(arm(link, own)).rotate(arm(link, other)))
                        * weight,
                    plus: Some((pose + 2 + other) as u8),
                    minus,
                    factor: None,
                }));
            }
            terms
        };
        Self { turning: (0..links.len()).map(turning).collect(), moments, gravity, rate }
    }

    /// The part along `direction` of the force from outside.
    pub(super) fn force(&self, direction: DVec2) -> Vec<Term> {
        let mut terms = vec![Term::constant(-self.gravity.dot(direction))];
        for (pose, weight) in SECOND_DIFFERENCE.into_iter().enumerate() {
            let pose = pose * (self.moments.len() + 2);
            let way = direction * weight * self.rate;
            terms.extend([Term::linear(pose, way.x), Term::linear(pose + 1, way.y)]);
            terms.extend(
                self.moments.iter().enumerate().map(|(link, &moment)| Term::turned(moment, pose + 2 + link, way)),
            );
        }
        terms
    }

    /// The torque of a link's hinge. The first link's is that from outside, about the middle of its sole.
    pub(super) fn torque(&self, link: usize) -> Vec<Term> {
        self.turning[link..].concat()
    }
}
