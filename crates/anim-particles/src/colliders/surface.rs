//! Distances to a collider, for solvers that are not of particles.

use anim_math::Vec3;

use super::{Collider, Obstacles, Shape};
use crate::{Surroundings, SystemId};

/// A [`Collider`] as it is at the start of its step.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Surface {
    obstacles: Obstacles,
    is_thin: bool,
}

impl Surface {
    /// Makes it ready to be measured from.
    pub fn of(collider: &Collider) -> Self {
        let mut obstacles = Obstacles::default();
        obstacles.prepare(&Surroundings::default().with_collider(collider.clone()), SystemId(0), [0.0; 2], 1.0);
        Self { obstacles, is_thin: matches!(collider.shape.0[0], Shape::Mesh(_)) }
    }

    /// Whether it is a mesh, which has no inside.
    pub fn is_thin(&self) -> bool {
        self.is_thin
    }

    /// Whether it is a plane or a room, which there is no way round.
    pub fn is_endless(&self) -> bool {
        self.obstacles.solids.is_empty()
    }

    /// For each face that is within `reach` of `point`: its number, the distance to it, which is below zero inside, and
    /// the way out. Only a room has more than one.
    pub fn clearances(&self, point: Vec3, reach: f32) -> impl Iterator<Item = (usize, f32, Vec3)> {
        let near =
            self.obstacles.solids.iter().filter(move |solid| solid.bounds.distance_squared(point) < reach * reach);
        let planes = self.obstacles.planes().iter().map(move |plane| plane.clearance(point));
        let faces = planes.chain(near.filter_map(move |solid| solid.clearance(point, reach))).enumerate();
        faces.filter(move |(_, own)| own.0 < reach).map(|(face, (distance, normal))| (face, distance, normal))
    }
}
