//! What the outlines pass through between one pose and the next.

use anim_math::glam::DVec2;

use super::Task;
use crate::program::turn;
use crate::{Constraint, Violation};

/// A point's path is followed in strides of at least this share of the chain's size.
const FINEST: f64 = 4e-3;

/// Depths are found in steps of this share of it, and one step is only a cut corner.
const CORNER: f64 = 0.03;
const DEEPEST: u32 = 100;

impl Task<'_> {
    /// The corners of every link's outline in the world.
    fn corners(&self, pose: &[f64]) -> Vec<DVec2> {
        let turns: Vec<DVec2> = pose.iter().map(|&angle| turn(angle)).collect();
        let links = self.jump.links.iter().zip(&turns[2..]).zip(self.hinges(pose, &turns));
        links.flat_map(|((link, turn), hinge)| link.outline.iter().map(move |&arm| hinge + turn.rotate(arm))).collect()
    }

    /// The first obstacle with a top that the line from a point in `pose` to one in the next goes into.
    fn struck(&self, from: DVec2, to: DVec2, pose: usize) -> Option<usize> {
        let length = from.distance(to).max(1e-9);
        let mut gone = 0.0;
        while gone < length {
            let point = from.lerp(to, gone / length);
            let time = self.time(pose) + self.step * gone / length;
            let found = self.nearest_with_a_top(point.extend(self.jump.depth), time, length - gone)?;
            if found.distance < -1e-3 * self.size {
                return Some(found.obstacle);
            }
            gone += found.distance.max(FINEST * self.size);
        }
        None
    }

    /// The first point that goes through an obstacle, with how far to the side its path would have to be.
    pub(in crate::jumper) fn passage(&self, unknowns: &[f64]) -> Option<Violation> {
        let poses: Vec<Vec<DVec2>> = unknowns.chunks(self.width()).map(|pose| self.corners(pose)).collect();
        poses.windows(2).enumerate().find_map(|(pose, pair)| {
            pair[0].iter().zip(&pair[1]).find_map(|(&from, &to)| {
                let obstacle = self.struck(from, to, pose)?;
                let aside = (to - from).perp().normalize_or(DVec2::Y);
                let is_blocked = |depth: &f64| {
                    [aside, -aside].iter().all(|way| self.struck(from + way * depth, to + way * depth, pose).is_some())
                };
                let depths = (1..=DEEPEST).map(|steps| f64::from(steps) * CORNER * self.size);
                let amount = depths.take_while(is_blocked).last()?;
                let time = self.time(pose);
                Some(Violation { constraint: Constraint::Clearance, part: Some(obstacle), time, amount })
            })
        })
    }

    /// Whether any point so much as grazes an obstacle that has a top.
    pub(in crate::jumper) fn is_obstructed(&self, unknowns: &[f64]) -> bool {
        let poses: Vec<Vec<DVec2>> = unknowns.chunks(self.width()).map(|pose| self.corners(pose)).collect();
        poses
            .windows(2)
            .enumerate()
            .any(|(pose, pair)| pair[0].iter().zip(&pair[1]).any(|(&from, &to)| self.struck(from, to, pose).is_some()))
    }
}
