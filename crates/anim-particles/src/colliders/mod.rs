//! Things that particles bounce off.
//!
//! | file | its part |
//! |---|---|
//! | `obstacles` | all the colliders of one system during one move, and the culling of a block against them |
//! | `plane`, `solid` | half-spaces, and everything else |
//! | `analytic`, `mesh` | the two kinds of solid |
//! | `sweep` | follows a block from touch to touch |
//! | `bounce` | what a touch does to a particle |
//! | `trajectory` | what holds a path through a run of steps |
//! | `frame` | a collider at one instant |
//! | `surface` | distances, for solvers that are not of particles |

mod analytic;
mod bounce;
mod constraint;
mod frame;
mod material;
mod mesh;
mod obstacles;
mod plane;
mod solid;
mod surface;
mod sweep;
mod trajectory;

use std::sync::Arc;

use anim_math::{Bounds, Vec3};
use anim_mesh::TriangleTree;

pub(crate) use bounce::{Impact, ImpactSink, Mover, Spin};
pub use constraint::Constraint;
pub use material::Material;
pub(crate) use obstacles::{Obstacles, Wall};
pub(crate) use solid::{Outline, within};
pub use surface::Surface;
pub(crate) use trajectory::Trajectory;

use crate::{Motion, Sampled};

/// Something that particles touch at their radius and never pass through. If it moves, it pushes them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Collider {
    /// The shape, in the collider's own frame. All three samples are of one kind.
    pub shape: Sampled<Shape>,
    /// Where that frame is. Spheres and capsules take the largest of its scales for their radius, and cylinders the
    /// larger across their axis.
    pub motion: Motion,
    /// Particles bounce by this, whatever their own material.
    pub material: Material,
}

anim_math::content!(struct Collider { shape, motion, material });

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
        /// The normal, towards the particles; of any length above zero.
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
    /// A solid cylinder with flat ends.
    Cylinder {
        /// The centres of its ends.
        ends: [Vec3; 2],
        /// Its radius.
        radius: f32,
    },
    /// A closed cylinder that keeps particles inside.
    Drum {
        /// The centres of its ends.
        ends: [Vec3; 2],
        /// Its radius.
        radius: f32,
    },
    /// A solid box.
    Box(Bounds),
    /// A box that keeps particles inside.
    Room(Bounds),
    /// Triangles, which stop particles from both sides.
    Mesh(Arc<TriangleTree>),
}

anim_math::content!(enum Shape {
    Plane { point, normal }, Sphere { center, radius }, Capsule { ends, radius }, Cylinder { ends, radius }, Drum {
    ends, radius }, Box(own), Room(own), Mesh(own),
});
