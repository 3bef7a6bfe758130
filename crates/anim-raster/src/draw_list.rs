//! What to draw.

use std::sync::Arc;

use anim_math::{Affine3, Vec2, Vec3};
use anim_mesh::Mesh;

use crate::{Camera, Color};

/// One picture's contents, in world space.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DrawList {
    /// The point of view.
    pub camera: Camera,
    /// Where nothing is drawn.
    pub background: Color,
    /// Fades meshes into the background with distance.
    pub fog: Option<Fog>,
    /// With none, everything that is lit is black.
    pub lights: Vec<Light>,
    /// Both sides of every triangle are drawn.
    pub meshes: Vec<Instance>,
    /// True spheres, not meshes.
    pub spheres: Vec<Sphere>,
}

impl DrawList {
    /// Nothing, on black.
    pub fn new(camera: Camera) -> Self {
        Self {
            camera,
            background: Color::BLACK,
            fog: None,
            lights: Vec::new(),
            meshes: Vec::new(),
            spheres: Vec::new(),
        }
    }
}

/// The distances from the camera over which meshes fade.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fog {
    /// Nearer than this, they are clear.
    pub start: f32,
    /// Farther than this, they are the background.
    pub end: f32,
}

/// A source of light. A white surface that faces a light of [`Color::WHITE`] is white.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Light {
    /// From every side; most from above.
    Ambient(Color),
    /// From far away.
    Sun {
        /// The way that the light travels.
        direction: Vec3,
        /// Its colour and strength.
        color: Color,
        /// Whether meshes and opaque spheres block it. Only the first four suns that ask for this get it.
        casts_shadows: bool,
    },
    /// From a point, fading as the inverse square.
    Point {
        /// Where it is.
        position: Vec3,
        /// Its colour and strength at 1 m.
        color: Color,
    },
}

/// A mesh in a place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Instance {
    /// What is drawn.
    pub mesh: Arc<Mesh>,
    /// From its frame to the world.
    pub affine: Affine3,
    /// Its colour, which multiplies the mesh's own.
    pub color: Color,
    /// Whether it shows exactly its colour, whatever the light.
    pub unlit: bool,
    /// Squares of a second colour.
    pub checker: Option<Checker>,
}

impl Instance {
    /// A lit instance of one colour.
    pub fn new(mesh: Arc<Mesh>, affine: Affine3, color: Color) -> Self {
        Self { mesh, affine, color, unlit: false, checker: None }
    }
}

/// A chessboard in a mesh's own X and Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Checker {
    /// The sides of a square along X and Z, before the instance's scale.
    pub size: Vec2,
    /// Of every other square.
    pub color: Color,
}

/// A particle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sphere {
    /// Its centre.
    pub center: Vec3,
    /// One that is smaller than a pixel is drawn as a pixel, fainter to match.
    pub radius: f32,
    /// Its colour.
    pub color: Color,
    /// From 0, unseen, to 1.
    pub opacity: f32,
    /// How it is shaded.
    pub finish: Finish,
}

impl Sphere {
    /// A sphere at full opacity.
    pub fn new(center: Vec3, radius: f32, color: Color, finish: Finish) -> Self {
        Self { center, radius, color, opacity: 1.0, finish }
    }

    pub(crate) fn is_opaque(&self) -> bool {
        self.opacity >= 1.0 && matches!(self.finish, Finish::Lit | Finish::Unlit)
    }
}

/// How a [`Sphere`] is shaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Finish {
    /// A ball in the light.
    #[default]
    Lit,
    /// A disc of exactly its colour.
    Unlit,
    /// A lit puff that fades towards its edge, for smoke and snow.
    Soft,
    /// Light that is added to what is behind, with a halo of twice its radius, for sparks and stars.
    Glow,
}
