//! Inverse kinematics.
//!
//! | file | its part |
//! |---|---|
//! | `two_bone` | the closed form for a limb with a pole target |
//! | `legs` | puts feet in their places with that, and lowers the hips to let them reach |
//! | `curl` | bends a straight chain in one plane |
//! | `problem` | the unknowns of a whole tree, and the misses as a function of them |
//! | `newton` | finds the least of that function within the limits |

mod curl;
mod legs;
mod newton;
mod problem;
mod two_bone;

use std::ops::RangeInclusive;

use anim_math::{DVec3, Rotation, Transform, Vec3};

pub(crate) use legs::{Foothold, stand_on};
pub use two_bone::TwoBone;

use crate::{JointId, Skeleton};
use problem::Problem;

/// The most angles and positions that one solve may change. Its time grows as their cube.
pub const MOST_UNKNOWNS: usize = 600;

/// Where a joint should be, in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Goal {
    /// What is to get there.
    pub joint: JointId,
    /// The target of its origin.
    pub position: Option<Vec3>,
    /// The target of its frame. A radian off counts as much as a miss by the length of the figure's longest chain.
    pub rotation: Option<Rotation>,
    /// Multiplies its squared miss, where goals conflict.
    pub weight: f32,
}

impl Goal {
    /// A goal of weight 1 that asks for nothing yet.
    pub fn new(joint: JointId) -> Self {
        Self { joint, position: None, rotation: None, weight: 1.0 }
    }

    /// The same, asking for a position.
    pub fn at(self, position: Vec3) -> Self {
        Self { position: Some(position), ..self }
    }

    /// The same, asking for a rotation.
    pub fn facing(self, rotation: Rotation) -> Self {
        Self { rotation: Some(rotation), ..self }
    }
}

/// What a solve may do to a joint.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Freedom {
    /// The joint.
    pub joint: JointId,
    /// The limits in radians of its Euler angles about X, Y and Z, in the joint's own order; none for one that is fixed.
    /// A range of a whole turn is no limit.
    pub angles: [Option<RangeInclusive<f64>>; 3],
    /// Whether it may be moved too, as a free root is.
    pub slides: bool,
}

impl Freedom {
    /// None at all.
    pub fn fixed(joint: JointId) -> Self {
        Self { joint, angles: [None, None, None], slides: false }
    }

    /// The freedom to turn any way.
    pub fn ball(joint: JointId) -> Self {
        Self { angles: [(); 3].map(|()| Some(f64::NEG_INFINITY..=f64::INFINITY)), ..Self::fixed(joint) }
    }

    /// The same, and to turn about `axis` (0 is X) within `radians`. Panics if there is no such axis.
    pub fn about(mut self, axis: usize, radians: RangeInclusive<f64>) -> Self {
        self.angles[axis] = Some(radians);
        self
    }
}

/// How far a goal is from being met.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Miss {
    /// The distance from its position.
    pub distance: f32,
    /// The angle from its rotation.
    pub radians: f32,
}

/// What a solve came to.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// The miss for each goal.
    pub misses: Vec<Miss>,
    /// The Euler angles, in radians, of each joint that was free to serve a goal.
    pub angles: Vec<(JointId, DVec3)>,
}

/// A problem that is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the goals would move {unknowns} angles and positions, past the limit of {MOST_UNKNOWNS}")]
#[non_exhaustive]
pub struct TooManyUnknowns {
    /// How many it has.
    pub unknowns: usize,
}

impl Skeleton {
    /// Changes the local `pose` for the least weighted sum of squared misses, within the limits. Where many poses do
    /// that, it takes the nearest to the given one. The result depends on nothing but the arguments.
    ///
    /// A straight elbow or knee that is a hinge bends towards its positive angles, if its limits let it, so that a
    /// smooth goal gives a smooth pose. Panics if an id or the pose is of another skeleton.
    pub fn solve(
        &self,
        pose: &mut [Transform],
        freedoms: &[Freedom],
        goals: &[Goal],
    ) -> Result<Solution, TooManyUnknowns> {
        let mut problem = Problem::new(self, pose, freedoms, goals)?;
        let mut best = newton::minimise(&problem);
        // The other way of bending is allowed only where it does clearly better.
        if !problem.is_met(&best) && problem.allow_either_bend() {
            let other = newton::minimise(&problem);
            if problem.squared_miss(&other) < 0.95 * problem.squared_miss(&best) {
                best = other;
            }
        }
        let angles = problem.apply(&best, pose);
        let mut world = Vec::new();
        self.place(pose, &mut world);
        let miss = |goal: &Goal| Miss {
            distance: goal.position.map_or(0.0, |position| position.distance(world[goal.joint.index()].position())),
            radians: goal.rotation.map_or(0.0, |rotation| rotation.angle_to(world[goal.joint.index()].rotation)),
        };
        Ok(Solution { misses: goals.iter().map(miss).collect(), angles })
    }
}
