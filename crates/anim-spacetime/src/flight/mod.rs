//! The jet particle of Witkin and Kass (1988). Its thrust is steady through each step, so its path is a string of parabolas.
//!
//! ```text
//! least h sum(|f[n]|²),  where  f[n] = m ((v[n+1] - v[n]) / h - g),  x[n+1] = x[n] + h (v[n] + v[n+1]) / 2
//! ```
//!
//! `f` is the thrust, which may have a limit, `m` the mass, `g` gravity and `h` a step. Waypoints fix some `x` and `v`.
//!
//! Without obstacles the problem is convex (`cone`). Each obstacle is then replaced by planes that touch it, again and
//! again, and `detours` finds a first way round those that are squarely in the way.

mod cone;
mod detours;

use anim_math::DVec3;

use crate::outcome::{require, within_limit};
use crate::{Constraint, Knots, Solution, SolveError, Violation, World};
use cone::{Course, Fence};

const MOST_STEPS: usize = 20_000;
const FEWEST_STEPS_IN_A_LEG: f64 = 12.0;
const MOST_ROUNDS: usize = 60;
const MOST_DETOURS: usize = 16;

/// A path is clear if it is no deeper in an obstacle than this share of its size.
const TOLERANCE: f64 = 2e-4;

/// Where a [`Flight`] must be at a time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Waypoint {
    /// The time, in seconds.
    pub time: f64,
    /// The position, in metres.
    pub position: DVec3,
    /// None leaves it free.
    pub velocity: Option<DVec3>,
}

anim_math::content!(struct Waypoint { time, position, velocity });

impl Waypoint {
    /// One with a free velocity.
    pub fn new(time: f64, position: DVec3) -> Self {
        Self { time, position, velocity: None }
    }

    /// The same with this velocity.
    pub fn moving(self, velocity: DVec3) -> Self {
        Self { velocity: Some(velocity), ..self }
    }
}

/// A particle with a jet. Its effort is the integral of the square of its thrust, in N² s.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Flight {
    /// The mass, in kilograms.
    pub mass: f64,
    /// The waypoints: at least two, in order of time.
    pub waypoints: Vec<Waypoint>,
    /// The limit of thrust, in newtons; may be infinite.
    pub most_thrust: f64,
    /// How far it stays from obstacles.
    pub radius: f64,
    /// About how many steps there are in a second.
    pub rate: f64,
}

anim_math::content!(struct Flight { mass, waypoints, most_thrust, radius, rate });

/// A [`Flight`] at one time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FlightState {
    /// The position, in metres.
    pub position: DVec3,
    /// The velocity, in m/s.
    pub velocity: DVec3,
    /// The thrust, in newtons.
    pub thrust: DVec3,
}

impl Flight {
    /// A point with no limit to its thrust, at 60 steps a second.
    pub fn new(mass: f64, waypoints: Vec<Waypoint>) -> Self {
        Self { mass, waypoints, most_thrust: f64::INFINITY, radius: 0.0, rate: 60.0 }
    }

    fn steps_in(&self, leg: &[Waypoint]) -> f64 {
        ((leg[1].time - leg[0].time) * self.rate).round().max(FEWEST_STEPS_IN_A_LEG)
    }

    /// Checks that it makes sense, and returns its number of steps.
    pub fn check(&self) -> Result<usize, SolveError> {
        require(self.mass > 0.0 && self.mass.is_finite(), "its mass must be above 0")?;
        require(self.waypoints.len() >= 2, "it needs at least two waypoints")?;
        let is_finite = |own: &Waypoint| (own.position + own.velocity.unwrap_or_default() + own.time).is_finite();
        require(self.waypoints.iter().all(is_finite), "its waypoints must be finite")?;
        require(
            self.waypoints.windows(2).all(|leg| leg[1].time - leg[0].time > 1e-6),
            "its waypoints must be in order of time, and more than a microsecond apart",
        )?;
        within_limit(self.waypoints.windows(2).map(|leg| self.steps_in(leg)).sum(), MOST_STEPS)
    }

    /// Finds the path of least effort. `on_progress` is told the worst violation so far.
    pub fn solve(
        &self,
        world: &dyn World,
        mut on_progress: impl FnMut(Option<Violation>),
    ) -> Result<Solution, SolveError> {
        self.check()?;
        let course = Course::new(self, world);
        let mut vias = Vec::new();
        let mut fences = Vec::<Fence>::new();
        let mut last_effort = f64::INFINITY;
        let mut best = None;
        let tolerance = TOLERANCE * course.size;
        for waypoint in &self.waypoints {
            let found =
                crate::world::nearest(world, (waypoint.position, waypoint.time), self.radius + tolerance, |_| true);
            if let Some(found) = found.filter(|found| self.radius - found.distance > tolerance) {
                let amount = self.radius - found.distance;
                return Err(SolveError::Unmet(Violation {
                    constraint: Constraint::Clearance,
                    part: Some(found.obstacle),
                    time: waypoint.time,
                    amount,
                }));
            }
        }
        let mut path = course.solve(&[], &[])?;
        let mut is_finding_a_way = true;
        for round in 0.. {
            let survey = detours::survey(self, world, &path.knots, course.size);
            let unmet = survey.deepest.filter(|deepest| deepest.amount > tolerance).or(path.excess);
            on_progress(unmet);
            if unmet.is_none() && (vias.is_empty() || !is_finding_a_way) {
                let is_settled = fences.is_empty() || (last_effort - path.effort).abs() <= 1e-4 * path.effort + 1e-9;
                best = Some(Solution { knots: path.knots.clone(), effort: path.effort, worst: survey.deepest });
                if is_settled {
                    break;
                }
            }
            let is_stuck = !is_finding_a_way
                && unmet.is_some()
                && round > vias.len() + 8
                && (last_effort - path.effort).abs() <= 1e-6 * path.effort;
            if let Some(unmet) =
                unmet.filter(|_| best.is_none() && (round >= MOST_ROUNDS || is_stuck || survey.fences.is_empty()))
            {
                return Err(SolveError::Unmet(unmet));
            } else if round >= MOST_ROUNDS {
                break;
            }
            let via = survey.blocked.filter(|_| is_finding_a_way && vias.len() < MOST_DETOURS);
            let via = via.and_then(|time| detours::way_round(self, world, &path.knots, time, course.size));
            is_finding_a_way = via.is_some();
            vias.extend(via);
            // A half-space is its own plane, so its fences are kept. The others would mislead until a way has been
            // found.
            fences.retain(|fence| {
                fence.is_endless
                    && !survey.fences.iter().any(|new| (new.time, new.obstacle) == (fence.time, fence.obstacle))
            });
            fences.extend(survey.fences.into_iter().filter(|fence| fence.is_endless || !is_finding_a_way));
            last_effort = path.effort;
            path = course.solve(&fences, if is_finding_a_way { &vias } else { &[] })?;
        }
        best.ok_or(SolveError::Numerical)
    }

    /// The state at `time` of a solution's knots. Before and after them it holds still, with no thrust.
    pub fn state_at(knots: &Knots, time: f64) -> FlightState {
        let knot = knots.before(time).min(knots.len().saturating_sub(2));
        let last = knots.len() - 1;
        let vector =
            |knot: usize, first: usize| knots.row(knot).get(first..first + 3).map_or(DVec3::ZERO, DVec3::from_slice);
        if !(knots.time(0)..=knots.time(last)).contains(&time) || last == 0 {
            return FlightState { position: vector(knots.before(time), 0), velocity: DVec3::ZERO, thrust: DVec3::ZERO };
        }
        let since = time - knots.time(knot);
        let velocity = vector(knot, 3).lerp(vector(knot + 1, 3), since / (knots.time(knot + 1) - knots.time(knot)));
        FlightState {
            position: vector(knot, 0) + (vector(knot, 3) + velocity) * (0.5 * since),
            velocity,
            thrust: vector(knot, 6),
        }
    }
}
