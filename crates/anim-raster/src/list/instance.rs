//! Meshes in their places.

use std::sync::Arc;

use anim_math::{Affine3, Vec2};
use anim_mesh::Mesh;

use crate::{Color, ObjectId, SurfaceMaterial};

/// A mesh in a place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Instance {
    /// What is drawn.
    pub mesh: Arc<Mesh>,
    /// The map from its frame to the world.
    pub affine: Affine3,
    /// Its colour, which multiplies the mesh's own.
    pub color: Color,
    /// How it answers to light.
    pub material: SurfaceMaterial,
    /// Squares of a second colour.
    pub checker: Option<Checker>,
    /// What picking finds here.
    pub object: Option<ObjectId>,
    /// Its mesh and its map after the seconds of the list's motion, if it moves.
    pub(crate) later: Option<(Arc<Mesh>, Affine3)>,
}

impl Instance {
    /// A lit instance of one colour.
    pub fn new(mesh: Arc<Mesh>, affine: Affine3, color: Color) -> Self {
        Self { mesh, affine, color, material: SurfaceMaterial::default(), checker: None, object: None, later: None }
    }
}

/// A chessboard in a mesh's own X and Z.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Checker {
    /// The sides of a square along X and Z, before the instance's scale.
    pub size: Vec2,
    /// The colour of every other square.
    pub color: Color,
}

impl Checker {
    /// Squares of `size`, of which every other one has `color`.
    pub const fn new(size: Vec2, color: Color) -> Self {
        Self { size, color }
    }
}
