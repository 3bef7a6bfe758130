//! Editing a whole clip by constraints (Gleicher 1997): a cubic B-spline of displacements is added to the root's
//! position and to the joints' rotations, and is as small and as smooth as the constraints allow.
//!
//! ```text
//! pose(t) = clip(t) + sum(B[k](t) d[k]),  where the d make  size(d) + F² sum(|e|²) / 2  least
//! ```
//!
//! `B` are the spline's basis functions and `d` its control points. `size` weighs their values and their second differences,
//! `e` is a target's miss, and `F` the firmness. It is solved by Gauss-Newton steps on a banded matrix.

mod displacement;
mod problem;

use anim_math::{Transform, Vec3};
use anim_skeleton::{JointId, Skeleton};

pub use displacement::Displacement;
use displacement::SPACING;
use problem::Problem;

use crate::band::{Band, Descent, Objective};
use crate::outcome::{require, within_limit};
use crate::{Knots, Solution, SolveError, Violation};

/// The most numbers of the system that is factored.
const MOST_ENTRIES: usize = 40_000_000;

/// The largest miss, as a share of the figure's size.
const TOLERANCE: f32 = 3e-3;

/// Where a joint is to be.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Place {
    /// A point in the world.
    At(Vec3),
    /// An offset from where it is in the clip.
    By(Vec3),
}

anim_math::content!(
    enum Place {
        At(own),
        By(own),
    }
);

/// A joint that is moved at a time. If it is in contact then, or within 0.1 s, the whole of that contact is moved with
/// it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Move {
    /// Which.
    pub joint: JointId,
    /// When; the nearest frame is taken.
    pub time: f64,
    /// Where to.
    pub place: Place,
}

anim_math::content!(struct Move { joint, time, place });

impl Move {
    /// Puts `joint` in a `place` at `time`.
    pub const fn new(joint: JointId, time: f64, place: Place) -> Self {
        Self { joint, time, place }
    }
}

/// A change to a clip. Its effort is the integral of the squared displacement, in radians and sizes of the figure.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Adjustment<'a> {
    /// The figure, and perhaps more.
    pub skeleton: &'a Skeleton,
    /// The highest joint that may change, which may also be moved.
    pub root: JointId,
    /// Every joint in its parent's frame, at each frame from time 0.
    pub poses: &'a [Vec<Transform>],
    /// Seconds between those.
    pub frame_time: f64,
    /// What is asked.
    pub moves: Vec<Move>,
    /// The joints that keep their places and their tilt whenever they are in contact, and otherwise go no lower than
    /// they ever do.
    pub holds: Vec<JointId>,
    /// About how many seconds the change takes to fade.
    pub ease: f64,
}

anim_math::content!(struct Adjustment<'_> { skeleton, root, poses, frame_time, moves, holds, ease });

impl<'a> Adjustment<'a> {
    /// An adjustment with no moves and no holds.
    pub fn new(skeleton: &'a Skeleton, root: JointId, poses: &'a [Vec<Transform>], frame_time: f64) -> Self {
        Self { skeleton, root, poses, frame_time, moves: Vec::new(), holds: Vec::new(), ease: 0.3 }
    }

    /// What adds its solution to poses.
    pub fn displacement(&self) -> Displacement {
        Displacement::new(
            self.skeleton,
            self.root,
            self.moves.iter().map(|own| own.joint).chain(self.holds.iter().copied()),
        )
    }

    /// Finds the change. `on_progress` is told the worst violation so far.
    pub fn solve(&self, mut on_progress: impl FnMut(Option<Violation>)) -> Result<Solution, SolveError> {
        let is_whole =
            self.poses.len() >= 2 && self.poses.iter().all(|pose| pose.len() == self.skeleton.joints().len());
        require(is_whole && self.frame_time > 0.0, "it needs at least two whole poses")?;
        let mut joints = self.moves.iter().map(|own| own.joint).chain(self.holds.iter().copied());
        require(
            joints.all(|joint| self.skeleton.ancestry(joint).any(|above| above == self.root)),
            "every joint must hang from the root",
        )?;
        let displacement = self.displacement();
        let width = displacement.width();
        let length = (self.poses.len() - 1) as f64 * self.frame_time;
        let controls = within_limit((length / SPACING).ceil() + 3.0, MOST_ENTRIES / (4 * width * width))?;

        let mut problem = Problem::new(self, displacement)?;
        let mut unknowns = vec![0.0; controls * width];
        let mut descent = Descent { band: Band::new(vec![false; unknowns.len()], 4 * width), damping: 1.0 };
        for _ in 0..12 {
            let enough = 1e-4 * problem.evaluate(&unknowns, None).min(1.0) + 1e-9;
            let is_done = descent.run(&mut problem, &mut unknowns, enough, 5);
            problem.evaluate(&unknowns, None);
            on_progress(problem.worst);
            if is_done {
                break;
            }
        }
        if let Some(worst) =
            problem.worst.filter(|worst| worst.amount.is_nan() || worst.amount > f64::from(TOLERANCE * problem.size))
        {
            return Err(SolveError::Unmet(worst));
        }
        let effort = unknowns.iter().map(|own| own * own).sum::<f64>() * SPACING;
        unknowns.chunks_mut(width).for_each(|row| row[..3].iter_mut().for_each(|own| *own *= f64::from(problem.size)));
        let rows = unknowns
            .chunks(width)
            .enumerate()
            .map(|(control, row)| ((control as f64 - 1.0) * SPACING, row.iter().copied()));
        Ok(Solution { knots: Knots::new(rows), effort, worst: problem.worst })
    }
}
