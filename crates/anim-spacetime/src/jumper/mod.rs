//! The articulated jumper: a chain of links in the XY plane that pushes off the ground, flies and lands.
//!
//! The unknowns are its poses at even times. Torques and the ground's forces are what those poses imply (`dynamics`),
//! and `task` says what is asked of them.

mod dynamics;
mod slab;
mod task;

use std::ops::RangeInclusive;

use anim_math::glam::DVec2;

use crate::outcome::{require, within_limit};
use crate::program::{MOST_UNKNOWNS, Solver};
use crate::{Knots, Solution, SolveError, Violation, World};
use slab::Slab;
use task::Task;

const MOST_STEPS: usize = 3000;

/// Obstacles are raised into the way by about this share of the chain's size at a time.
const RISE: f64 = 0.05;

/// Meanwhile they are swollen by this share of it.
const SWELLING: f64 = 0.15;

/// One rigid part of a [`Jump`]. Its places are in the world's axes, as they are when the chain is at rest.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Link {
    /// Its hinge, from that of the link before. The first link's hinge is the middle of its sole.
    pub hinge: DVec2,
    /// The mass, in kilograms.
    pub mass: f64,
    /// Its centre of mass, from its hinge.
    pub center: DVec2,
    /// The moment of inertia about that centre, in kg m².
    pub inertia: f64,
    /// From its hinge, the corners of a polygon that must stay clear of obstacles. Its sides should be short beside
    /// them.
    pub outline: Vec<DVec2>,
    /// How far it may turn from rest against the link before, in radians.
    pub limits: RangeInclusive<f64>,
    /// The most torque that its hinge has, in N m.
    pub strength: f64,
}

anim_math::content!(struct Link { hinge, mass, center, inertia, outline, limits, strength });

impl Link {
    /// One with no limits and no outline.
    pub fn new(hinge: DVec2, mass: f64, center: DVec2, inertia: f64) -> Self {
        Self {
            hinge,
            mass,
            center,
            inertia,
            outline: Vec::new(),
            limits: f64::NEG_INFINITY..=f64::INFINITY,
            strength: f64::INFINITY,
        }
    }
}

/// A time for which the first link's sole is flat on the ground.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// When it touches down, and when it lifts off.
    pub times: RangeInclusive<f64>,
    /// Where it touches down.
    pub position: DVec2,
    /// The ground's angle, anticlockwise, in radians.
    pub slope: f64,
    /// Whether it slides along with no friction, as on skis.
    pub slides: bool,
}

anim_math::content!(struct Contact { times, position, slope, slides });

impl Contact {
    /// A contact on level ground that grips.
    pub fn new(times: RangeInclusive<f64>, position: DVec2) -> Self {
        Self { times, position, slope: 0.0, slides: false }
    }
}

/// A chain that starts and ends at rest in its own pose, and is in the air between its contacts. Its effort is the
/// integral of the squares of its torques, in N² m² s, beyond those of springs that hold it at rest. A little is also
/// charged for jolts from the ground, for its joints' accelerations, and for being far from its pose.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Jump {
    /// The links, from the foot up.
    pub links: Vec<Link>,
    /// The contacts, in order of time.
    pub contacts: Vec<Contact>,
    /// The sole, from its heel to its toe, along X from the middle of its sole.
    pub sole: RangeInclusive<f64>,
    /// Coulomb's coefficient on the ground.
    pub friction: f64,
    /// The Z of its plane.
    pub depth: f64,
    /// How far to each side of that it meets obstacles.
    pub half_width: f64,
    /// About how many poses are found for each second.
    pub rate: f64,
}

anim_math::content!(struct Jump { links, contacts, sole, friction, depth, half_width, rate });

/// A [`Jump`] at one time.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct JumpState {
    /// The middle of its sole.
    pub position: DVec2,
    /// How far each link has turned from rest in the world, in radians.
    pub angles: Vec<f64>,
}

impl Jump {
    /// The most links of a chain.
    pub(crate) const MOST_LINKS: usize = MOST_UNKNOWNS / 3 - 2;

    /// A jump with a friction of 1, at 60 poses a second.
    pub fn new(links: Vec<Link>, sole: RangeInclusive<f64>, contacts: Vec<Contact>) -> Self {
        Self { links, contacts, sole, friction: 1.0, depth: 0.0, half_width: 0.0, rate: 60.0 }
    }

    /// Checks that it makes sense, and returns its number of steps.
    pub fn check(&self) -> Result<usize, SolveError> {
        require(
            (2..=Self::MOST_LINKS).contains(&self.links.len()),
            "a jumper needs at least 2 links, and has a limit of 14",
        )?;
        let is_sound = |link: &Link| {
            link.mass > 0.0 && link.inertia >= 0.0 && (link.hinge + link.center + link.mass + link.inertia).is_finite()
        };
        require(
            self.links.iter().all(is_sound) && self.size() > 0.0,
            "each link needs a mass above 0, and the chain a length",
        )?;
        require(
            self.links.iter().all(|link| link.limits.contains(&0.0)),
            "the pose at rest must be within the joints' limits",
        )?;
        require(self.sole.start() < self.sole.end(), "the sole needs a length")?;
        let times: Vec<f64> =
            self.contacts.iter().flat_map(|contact| [*contact.times.start(), *contact.times.end()]).collect();
        require(self.contacts.len() >= 2, "a jumper needs at least two contacts: one to leave and one to land on")?;
        require(
            times.windows(2).all(|pair| (pair[1] - pair[0]) * self.rate >= 2.0 - 1e-9),
            "contacts must be in order of time, and each contact and flight at least two steps long",
        )?;
        within_limit(((times[times.len() - 1] - times[0]) * self.rate).round(), MOST_STEPS)
    }

    /// About the length of the chain.
    fn size(&self) -> f64 {
        self.links[1..].iter().map(|link| link.hinge.length()).sum::<f64>()
            + 2.0 * self.links[self.links.len() - 1].center.length()
    }

    /// Finds the motion, starting from that of a like task if there is a `guess`. Gravity is taken as it is at the
    /// start. `on_progress` is told the worst violation so far.
    pub fn solve(
        &self,
        world: &dyn World,
        guess: Option<&Knots>,
        mut on_progress: impl FnMut(Option<Violation>),
    ) -> Result<Solution, SolveError> {
        let world = Slab { world, half_width: self.half_width };
        let mut task = Task::new(self, &world, self.check()?);
        let guess = guess.filter(|guess| guess.row(0).len() == 2 + self.links.len());
        let (mut unknowns, fixed) = task.first_guess(guess);
        let mut solver = Solver::new(&task, fixed, task.window());
        if guess.is_none() {
            self.clear_obstacles(&mut task, &mut solver, &mut unknowns, &mut on_progress);
        }
        let worst = solver.finish(&task, &mut unknowns, &mut on_progress).map_err(SolveError::Unmet)?;
        task.passage(&unknowns).map_or(Ok(()), |passage| Err(SolveError::Unmet(passage)))?;
        Ok(Solution { knots: task.knots(&unknowns), effort: task.effort(&unknowns), worst })
    }

    /// From inside a thin obstacle the nearest way out is sideways, where a link jams astride it. So the jump is first
    /// solved with obstacles sunk out of the way. They then lift it as round hills, and shrink to their own shapes.
    fn clear_obstacles(
        &self,
        task: &mut Task<'_>,
        solver: &mut Solver,
        unknowns: &mut Vec<f64>,
        on_progress: &mut dyn FnMut(Option<Violation>),
    ) {
        (task.sunk, task.swollen) = (f64::INFINITY, SWELLING * self.size());
        (0..2).for_each(|_| on_progress(solver.round(task, unknowns).map(|worst| worst.1)));
        let depth = if task.is_obstructed(unknowns) { task.depth_in_obstacles(unknowns) } else { 0.0 };
        let rises = (depth / (RISE * self.size())).ceil().min(16.0) as u32;
        let lifts = (0..rises).rev().map(|rise| (depth * f64::from(rise) / f64::from(rises), task.swollen));
        let shrinks = [0.5, 0.25, 0.1].map(|share| (0.0, share * task.swollen));
        let stages: Vec<(f64, f64)> = lifts.chain(shrinks.into_iter().filter(|_| rises > 0)).collect();
        solver.stiffen(4.0);
        for stage in stages {
            (task.sunk, task.swollen) = stage;
            solver.stiffen(if task.sunk == 0.0 { 2.0 } else { 1.0 });
            on_progress(solver.round(task, unknowns).map(|worst| worst.1));
        }
        (task.sunk, task.swollen) = (0.0, 0.0);
    }

    /// The pose at `time` of a solution's knots. Before and after them it holds still.
    pub fn state_at(knots: &Knots, time: f64) -> JumpState {
        let knot = knots.before(time);
        let around = [knot.saturating_sub(1), knot, knot + 1, knot + 2].map(|knot| knot.min(knots.len() - 1));
        let span = knots.time(around[2]) - knots.time(knot);
        let share = if span > 0.0 { ((time - knots.time(knot)) / span).clamp(0.0, 1.0) } else { 0.0 };
        // A cubic that never overshoots, so that the foot does not dip as it lands.
        let mut numbers = (0..knots.row(0).len()).map(|index| {
            let [a, b, c, d] = around.map(|knot| knots.row(knot)[index]);
            let slope = |before: f64, after: f64| {
                if before * after > 0.0 { 2.0 * before * after / (before + after) } else { 0.0 }
            };
            let rise = c - b;
            let rest = 1.0 - share;
            b + rise * share + share * rest * ((slope(b - a, rise) - rise) * rest - (slope(rise, d - c) - rise) * share)
        });
        JumpState {
            position: DVec2::from([(); 2].map(|()| numbers.next().unwrap_or_default())),
            angles: numbers.collect(),
        }
    }
}
