//! Flocking (Reynolds 1987).
//!
//! ```text
//! a = -s sum(max(2 w - 1, 0) d / |d|) + (c sum(w d) + l sum(w u)) / max(sum(w), 1),  with w = 1 - |d| / r
//! ```
//!
//! The sums are over neighbours within the radius `r`; `d` and `u` are a neighbour's relative position and velocity.
//! `s`, `c` and `l` are separation, cohesion and alignment. Cruising, seeking and avoidance are added to that.

use anim_math::{Bounds, Vec3};
use rayon::prelude::*;

use super::Member;
use crate::SystemId;
use crate::colliders::Obstacles;
use crate::grid::Grid;

/// A bird in a denser crowd than this heeds an even sample of it.
const MOST_CANDIDATES: usize = 256;

/// Steering by nearby flockmates, towards a goal and away from colliders. A neighbour's weight fades with distance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Flock {
    /// How far a bird sees.
    pub radius: f32,
    /// The push from a neighbour at no distance, in m/s². It fades to nothing at half the radius.
    pub separation: f32,
    /// The rate of matching the neighbours' mean velocity, in 1/s.
    pub alignment: f32,
    /// The pull towards the neighbours' centre, in m/s² for each metre.
    pub cohesion: f32,
    /// The speed that birds settle to, within about half a second.
    pub speed: f32,
    /// Where they head.
    pub goal: Vec3,
    /// The pull towards the goal, in m/s².
    pub seeking: f32,
    /// The push from a collider at no distance, in m/s². It fades to nothing at `avoid_distance`.
    pub avoidance: f32,
    /// How far off a collider is noticed.
    pub avoid_distance: f32,
}

anim_math::content!(struct Flock {
    radius, separation, alignment, cohesion, speed, goal, seeking, avoidance, avoid_distance,
});

impl Default for Flock {
    fn default() -> Self {
        Self {
            radius: 1.0,
            separation: 8.0,
            alignment: 2.0,
            cohesion: 2.0,
            speed: 3.0,
            goal: Vec3::ZERO,
            seeking: 0.0,
            avoidance: 30.0,
            avoid_distance: 1.0,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct FlockSolver {
    grid: Grid,
    /// The members, in the grid's order.
    birds: Vec<Member>,
}

impl FlockSolver {
    pub(crate) fn accelerate<'a>(
        &mut self,
        flock: &Flock,
        crowd: &[Member],
        obstacles_of: impl Fn(SystemId) -> &'a Obstacles + Sync,
        accelerations: &mut [Vec3],
    ) {
        self.grid.build(crowd.len(), |index| crowd[index].position, flock.radius);
        self.birds.clear();
        self.birds.extend(self.grid.order().iter().map(|&index| crowd[index as usize]));
        accelerations.par_iter_mut().zip(crowd).with_min_len(128).for_each(|(acceleration, bird)| {
            let obstacles = obstacles_of(bird.system).clearances(bird.position, flock.avoid_distance);
            let away: Vec3 =
                obstacles.map(|(distance, normal)| normal * (1.0 - distance / flock.avoid_distance).min(1.0)).sum();
            let cruising = (bird.velocity.normalize_or_zero() * flock.speed - bird.velocity) * 2.0;
            let seeking = (flock.goal - bird.position).normalize_or_zero() * flock.seeking;
            *acceleration = self.steer_by_neighbours(flock, bird) + cruising + seeking + away * flock.avoidance;
        });
    }

    fn steer_by_neighbours(&self, flock: &Flock, bird: &Member) -> Vec3 {
        let rows = self.grid.rows_in(Bounds::around([bird.position]).grown(flock.radius));
        let stride = rows.clone().map(|row| row.len()).sum::<usize>().div_ceil(MOST_CANDIDATES).max(1);
        let mut apart = Vec3::ZERO;
        let mut centre = Vec3::ZERO;
        let mut heading = Vec3::ZERO;
        let mut total = 0.0;
        for other in rows.flat_map(|row| self.birds[row].iter().step_by(stride)) {
            let towards = other.position - bird.position;
            let squared = towards.length_squared();
            if squared > 1e-20 && squared < flock.radius * flock.radius {
                let distance = squared.sqrt();
                let weight = 1.0 - distance / flock.radius;
                apart -= towards * ((2.0 * weight - 1.0).max(0.0) / distance);
                centre += towards * weight;
                heading += (other.velocity - bird.velocity) * weight;
                total += weight;
            }
        }
        // A lone neighbour at the edge of sight must count for little, or the steering would jump as it crosses.
        apart * flock.separation + (centre * flock.cohesion + heading * flock.alignment) / f32::max(total, 1.0)
    }
}
