//! Particles, and the ways to draw them.

use std::sync::Arc;

use anim_math::{Rotation, Vec3};
use anim_mesh::{Mesh, Texture};

use crate::{Color, ObjectId, SurfaceMaterial};

/// Particles that are drawn in one way.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Swarm {
    /// What each is drawn as.
    pub look: Look,
    /// The particles, in any order.
    pub particles: Vec<Particle>,
    /// How they are laid over what is behind. Meshes and volumes never add.
    pub blend: Blend,
    /// How they answer to light. Sprites, streaks and volumes have no highlights. Its opacity is not used.
    pub material: SurfaceMaterial,
    /// The light that each particle of a volume gives off. It may be short.
    pub glows: Vec<Color>,
    /// What picking finds here.
    pub object: Option<ObjectId>,
}

impl Swarm {
    /// Lit particles that hide what is behind them. Glows and flames add to it instead.
    pub fn new(look: Look, particles: Vec<Particle>) -> Self {
        let blend = if matches!(look, Look::Sprite(Sprite::Glow | Sprite::Flame)) { Blend::Add } else { Blend::Alpha };
        Self { look, particles, blend, material: SurfaceMaterial::default(), glows: Vec::new(), object: None }
    }

    /// Whether its particles are spheres that only rays can draw.
    pub(crate) fn is_glass(&self) -> bool {
        matches!(self.look, Look::Sphere) && self.is_lit() && self.material.transmission > Some(0.0)
    }

    pub(crate) fn is_lit(&self) -> bool {
        !(self.material.is_unlit || self.blend == Blend::Add || matches!(self.look, Look::Point { .. }))
    }
}

/// One of a [`Swarm`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Particle {
    /// Its centre.
    pub center: Vec3,
    /// One that is smaller than a pixel is drawn as a pixel, fainter to match.
    pub radius: f32,
    /// Its colour.
    pub color: Color,
    /// The opacity, from 0, unseen, to 1.
    pub opacity: f32,
    /// The velocity, for streaks and meshes.
    pub velocity: Vec3,
    /// Radians anticlockwise: of a sprite on the screen, and of a mesh about its heading.
    pub turn: f32,
    /// If given, a mesh is turned by this instead of facing along the velocity, and a sprite by its twist about the line
    /// of sight.
    pub orientation: Option<Rotation>,
}

impl Particle {
    /// A still particle at full opacity.
    pub fn new(center: Vec3, radius: f32, color: Color) -> Self {
        Self { center, radius, color, opacity: 1.0, velocity: Vec3::ZERO, turn: 0.0, orientation: None }
    }
}

/// What each of a [`Swarm`] is drawn as.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Look {
    /// A square of exactly its colour, whatever its radius and distance.
    Point {
        /// The side of the square.
        pixels: f32,
    },
    /// A true sphere, not a mesh.
    Sphere,
    /// A flat shape that faces the camera. Puffs, glows and flames fade as they near a surface.
    Sprite(Sprite),
    /// A line back along its velocity, as thick as it is, that fades towards its tail.
    Streak {
        /// The line's length over its speed.
        seconds: f32,
    },
    /// A mesh, scaled by the radius, with +Z along the velocity and +Y as near to up as it can be.
    Mesh(Arc<Mesh>),
    /// A share of one cloud, which is lit through itself. Each is as dense as a [`Sprite::Soft`], and a draft draws those.
    Volume {
        /// The side of the cells that the cloud is kept in. It should not change from one picture to the next.
        cell: f32,
    },
}

/// The shape of a [`Look::Sprite`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Sprite {
    /// A puff that fades towards its edge, for smoke.
    Soft,
    /// A bright core with a halo of twice its radius, for sparks and stars.
    Glow,
    /// An upright tongue, twice as tall as it is wide.
    Flame,
    /// A flake with six arms.
    Snow,
    /// A picture with its transparency, whose longer side is the particle's diameter.
    Picture(Arc<Texture>),
}

/// How a particle is laid over what is behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Blend {
    /// It hides as much as its opacity.
    Alpha,
    /// Its colour is added as light. It takes no light, and casts no shadow.
    Add,
}
