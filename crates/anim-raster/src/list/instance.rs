//! Meshes in their places.

use std::sync::Arc;

use anim_math::{Affine3, Vec2};
use anim_mesh::Mesh;

use crate::{Color, ObjectId};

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
}

impl Instance {
    /// A lit instance of one colour.
    pub fn new(mesh: Arc<Mesh>, affine: Affine3, color: Color) -> Self {
        Self { mesh, affine, color, material: SurfaceMaterial::default(), checker: None, object: None }
    }
}

/// How a surface answers to light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SurfaceMaterial {
    /// The share of light that it mirrors head on: 0.04 for paint and plastic.
    pub specular: f32,
    /// The width of its highlights, from 0, polished, to 1, matt. None takes a mesh's own, or else
    /// [`SurfaceMaterial::USUAL_ROUGHNESS`].
    pub roughness: Option<f32>,
    /// Light that it gives off, beside a mesh's own. It lights nothing else.
    pub emission: Color,
    /// Whether it shows exactly its colour, whatever the light.
    pub is_unlit: bool,
    /// Whether it blocks the lights that have [`Shadows`](crate::Shadows).
    pub casts_shadows: bool,
}

impl SurfaceMaterial {
    /// That of satin paint.
    pub const USUAL_ROUGHNESS: f32 = 0.55;
}

impl Default for SurfaceMaterial {
    fn default() -> Self {
        Self { specular: 0.04, roughness: None, emission: Color::BLACK, is_unlit: false, casts_shadows: true }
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
