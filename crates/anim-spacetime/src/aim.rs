//! Aiming: the launch velocity with which a simulated particle reaches a point.
//!
//! It is a shooting method from many starts, each with the steps of Levenberg and Marquardt (Marquardt 1963):
//!
//! ```text
//! (JᵀJ + λ I) step = -Jᵀ e
//! ```
//!
//! `e` is the miss at the time of arrival, `J` its derivative by the launch velocity, and `λ` the damping.

use anim_math::glam::DMat3;
use anim_math::{Random, Vec3};

use crate::{Constraint, Knots, Solution, SolveError, Violation};

/// Bounces make many valleys, so the search starts from this many velocities at once.
const STARTS: usize = 64;
const MOST_ROUNDS: usize = 30;

/// The largest miss, as a share of the distance that the usual speed covers.
const TOLERANCE: f32 = 1e-4;

/// A shot. Its effort is the launch speed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Aim {
    /// Where the particle is to be.
    pub target: Vec3,
    /// When.
    pub time: f64,
    /// Of the velocities that are found, the nearest to this is taken.
    pub preferred: Vec3,
    /// About how fast the launch must be.
    pub speed: f32,
    /// How long the particle flies.
    pub seconds: f32,
}

anim_math::content!(struct Aim { target, time, preferred, speed, seconds });

#[derive(Clone, Copy)]
struct Search {
    best: Vec3,
    miss: Vec3,
    slopes: DMat3,
    damping: f64,
    trial: Vec3,
}

impl Aim {
    /// A shot that is launched from about `origin` at the first of `times`, and arrives at the second.
    pub fn new(origin: Vec3, target: Vec3, times: [f64; 2]) -> Self {
        let seconds = (times[1] - times[0]) as f32;
        Self {
            target,
            time: times[1],
            preferred: Vec3::ZERO,
            speed: origin.distance(target) / seconds + 5.0 * seconds,
            seconds,
        }
    }

    /// `fly` is given launch velocities, and says where each particle is at the time; one that is lost may be anywhere
    /// far off. Bounces have no derivatives to speak of, so slopes are by differences between flights.
    pub fn solve(&self, mut fly: impl FnMut(&[Vec3]) -> Vec<Vec3>) -> Result<Solution, SolveError> {
        crate::outcome::require(self.seconds > 0.0 && self.speed.is_finite(), "it must arrive after it is launched")?;
        let mut random = Random::new(1);
        let nudge = 1e-3 * self.speed;
        let tolerance = TOLERANCE * self.speed * self.seconds + 1e-6 * self.target.length();
        let start = |index: usize| {
            let trial = self.preferred + random.in_cube() * (self.speed * 3.0 * index as f32 / STARTS as f32);
            Search { best: trial, miss: Vec3::INFINITY, slopes: DMat3::IDENTITY, damping: 1e-3, trial }
        };
        let mut searches: Vec<Search> = (0..STARTS).map(start).collect();
        for _ in 0..MOST_ROUNDS {
            let mut open: Vec<&mut Search> = searches
                .iter_mut()
                .filter(|search| search.miss.length() > 0.1 * tolerance && search.damping < 1e4)
                .collect();
            if open.is_empty() {
                break;
            }
            let launches: Vec<Vec3> = open
                .iter()
                .flat_map(|search| [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(|way| search.trial + way * nudge))
                .collect();
            for (search, ends) in open.iter_mut().zip(fly(&launches).as_chunks::<4>().0) {
                search.learn(
                    ends[0] - self.target,
                    [1, 2, 3].map(|axis| (ends[axis] - ends[0]) / nudge),
                    self.seconds.into(),
                );
            }
        }
        let rank = |search: &Search| (search.miss.length().max(tolerance), search.best.distance(self.preferred));
        let found = searches
            .iter()
            .min_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal))
            .ok_or(SolveError::Numerical)?;
        let worst = Violation {
            constraint: Constraint::Target,
            part: None,
            time: self.time,
            amount: found.miss.length().into(),
        };
        if found.miss.length() > tolerance {
            return Err(SolveError::Unmet(worst));
        }
        let knots = Knots::new([(self.time, found.best.as_dvec3().to_array())].into_iter());
        Ok(Solution { knots, effort: found.best.length().into(), worst: Some(worst) })
    }

    /// The launch velocity in a solution's knots.
    pub fn velocity(knots: &Knots) -> Vec3 {
        knots.row(0).first_chunk().map_or(Vec3::ZERO, |&own| anim_math::DVec3::from(own).as_vec3())
    }
}

impl Search {
    /// One step of Levenberg and Marquardt's method. In free flight each slope would be `seconds`.
    fn learn(&mut self, miss: Vec3, slopes: [Vec3; 3], seconds: f64) {
        if miss.length() < self.miss.length() && slopes.iter().all(|slope| slope.is_finite()) {
            let [x, y, z] = slopes.map(|slope| slope.as_dvec3());
            self.best = self.trial;
            self.miss = miss;
            self.slopes = DMat3::from_cols(x, y, z);
            self.damping *= 0.2;
        } else {
            self.damping = 8.0 * self.damping.max(1e-3);
        }
        let normal = self.slopes.transpose() * self.slopes + DMat3::IDENTITY * (self.damping * seconds * seconds);
        let step = (normal.inverse() * (self.slopes.transpose() * self.miss.as_dvec3())).as_vec3();
        (self.trial, self.damping) =
            if step.is_finite() { (self.best - step, self.damping) } else { (self.best, f64::INFINITY) };
    }
}
