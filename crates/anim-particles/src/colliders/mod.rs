//! Things that particles bounce off.
//!
//! Planes, and the walls of rooms, are tested for a whole block at once. A particle that could reach a solid is swept
//! by itself along its path. Both ways end in the same [`bounce`].

mod bounce;
mod frame;
mod obstacles;
mod plane;
mod solid;
mod surface;

use std::sync::Arc;

use anim_math::{Bounds, Vec3};
use anim_mesh::TriangleTree;

pub(crate) use bounce::Mover;
pub(crate) use obstacles::{Obstacles, Wall};
pub(crate) use plane::{Axes, PathAlong, Plane};
pub use surface::Surface;

use crate::{Material, Motion, Sampled};

/// Something that particles touch at their radius and never pass through. If it moves, it pushes them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Collider {
    /// In the collider's own frame. All three samples are of one kind.
    pub shape: Sampled<Shape>,
    /// Where that frame is. Spheres and capsules take the largest of its scales for their radius.
    pub motion: Motion,
    /// Particles bounce by this, whatever their own material.
    pub material: Material,
}

impl Collider {
    /// A collider that stands still in the world's frame.
    pub fn new(shape: Shape, material: Material) -> Self {
        Self { shape: shape.into(), motion: Motion::default(), material }
    }
}

/// The form of a [`Collider`]. A particle that starts on the wrong side of any but a mesh is put on its surface.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Shape {
    /// Everything behind a plane.
    Plane {
        /// Any point of it.
        point: Vec3,
        /// Towards the particles; of any length above zero.
        normal: Vec3,
    },
    /// A solid ball.
    Sphere {
        /// Its centre.
        center: Vec3,
        /// Its radius.
        radius: f32,
    },
    /// Everything near a line segment.
    Capsule {
        /// The ends of the segment.
        ends: [Vec3; 2],
        /// How near.
        radius: f32,
    },
    /// A solid box.
    Box(Bounds),
    /// A box that keeps particles inside.
    Room(Bounds),
    /// Triangles, which stop particles from both sides.
    Mesh(Arc<TriangleTree>),
}
