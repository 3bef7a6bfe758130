//! Distances to a collider, for solvers that are not of particles.

use anim_math::{Bounds, Vec3};

use super::solid::Solid;
use super::{Collider, Obstacles, Outline, Shape, Wall};
use crate::{Acting, Affects, SystemId};

/// A [`Collider`] as it is at the start of its step.
#[derive(Clone, Debug)]
pub struct Surface {
    obstacles: Obstacles,
    is_thin: bool,
}

impl Surface {
    /// Makes it ready to be measured from.
    pub fn of(collider: &Collider) -> Self {
        Self::during(collider, [0.0; 2], 1.0)
    }

    /// The same, with the velocity that it has from one share of its step to another, which takes `seconds`.
    pub(crate) fn during(collider: &Collider, shares: [f32; 2], seconds: f32) -> Self {
        let mut obstacles = Obstacles::default();
        obstacles.prepare(&[Acting::new(collider.clone(), Affects::All)], &[], SystemId(0), shares, seconds);
        Self { obstacles, is_thin: matches!(collider.shape.0[0], Shape::Mesh(_)) }
    }

    /// A box that holds it while it moves.
    pub fn bounds(&self) -> Bounds {
        self.outline().map_or(Bounds::around([Vec3::ZERO]).grown(1e18), |outline| outline.bounds)
    }

    /// The farthest that any of it moves.
    pub(crate) fn travel(&self) -> f32 {
        self.obstacles.travel()
    }

    /// None if it is endless.
    pub(crate) fn outline(&self) -> Option<Outline> {
        self.obstacles.outlines().next()
    }

    /// Shows `visit` each face that is within `reach` of `point`.
    pub(crate) fn each_wall(&self, point: Vec3, reach: f32, mut visit: impl FnMut(Wall)) {
        let seconds = self.obstacles.seconds;
        self.obstacles.planes.iter().filter_map(|plane| plane.wall(point, reach, seconds)).for_each(&mut visit);
        self.obstacles.solids.iter().flat_map(|solid| solid.walls(point, reach, seconds)).for_each(visit);
    }

    /// The nearest face of a solid, if it is within `reach` of `point`.
    pub(crate) fn nearest_wall(&self, point: Vec3, reach: f32) -> Option<Wall> {
        self.obstacles.solids.first()?.walls(point, reach, self.obstacles.seconds).next()
    }

    /// The distance to that face and the way out, which are quicker to find.
    pub(crate) fn nearest(&self, point: Vec3, reach: f32) -> Option<(f32, Vec3)> {
        self.obstacles.solids.first()?.clearance(point, reach)
    }

    /// Whether it is a mesh, which has no inside.
    pub fn is_thin(&self) -> bool {
        self.is_thin
    }

    /// Whether it is a plane, a room or a drum, which there is no way round.
    pub fn is_endless(&self) -> bool {
        self.obstacles.solids.iter().all(Solid::is_endless)
    }

    /// For each face that is within `reach` of `point`: its number, the distance to it, which is below zero inside, and
    /// the way out. Only a room or a drum has more than one.
    pub fn clearances(&self, point: Vec3, reach: f32) -> impl Iterator<Item = (usize, f32, Vec3)> {
        let near =
            self.obstacles.solids.iter().filter(move |solid| solid.bounds.distance_squared(point) < reach * reach);
        let planes = self.obstacles.planes.iter().map(move |plane| plane.clearance(point));
        let faces = planes.chain(near.filter_map(move |solid| solid.clearance(point, reach))).enumerate();
        faces.filter(move |(_, own)| own.0 < reach).map(|(face, (distance, normal))| (face, distance, normal))
    }
}
