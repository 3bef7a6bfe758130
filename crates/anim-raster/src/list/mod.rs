//! What to draw.

mod instance;
mod light;
mod swarm;

use anim_math::Vec3;

pub use instance::{Checker, Instance, SurfaceMaterial};
pub use light::{Cone, Light, LightKind, Shadows};
pub use swarm::{Blend, Look, Particle, Sprite, Swarm};

use crate::{Camera, Color};

/// One picture's contents, in world space.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DrawList {
    /// The point of view.
    pub camera: Camera,
    /// Where nothing is drawn.
    pub background: Background,
    /// Fades everything into the background with distance.
    pub fog: Option<Fog>,
    /// The lights. With none, everything that is lit is black.
    pub lights: Vec<Light>,
    /// Both sides of every triangle are drawn.
    pub meshes: Vec<Instance>,
    /// Particles.
    pub swarms: Vec<Swarm>,
    /// Bones, paths and grids.
    pub lines: Vec<Line>,
}

impl DrawList {
    /// Nothing, on black.
    pub fn new(camera: Camera) -> Self {
        let (lights, meshes, swarms, lines) = Default::default();
        Self { camera, background: Background::Flat(Color::BLACK), fog: None, lights, meshes, swarms, lines }
    }
}

/// What is behind everything.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Background {
    /// One colour.
    Flat(Color),
    /// A blend down the picture.
    Gradient {
        /// The colour at its top edge.
        top: Color,
        /// The colour at its bottom edge.
        bottom: Color,
    },
    /// Nothing: each pixel's alpha is the share of it that is covered.
    Transparent,
}

/// The distances from the camera over which things fade.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fog {
    /// Nearer than this, they are clear.
    pub start: f32,
    /// Farther than this, they are the background.
    pub end: f32,
}

impl Fog {
    /// Fog that thickens from `start` to `end`.
    pub const fn new(start: f32, end: f32) -> Self {
        Self { start, end }
    }
}

/// A caller's own number for something that is drawn, by which an [`ObjectMap`](crate::ObjectMap) names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub u32);

/// A straight line that takes no light and casts no shadow.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// Its two ends.
    pub ends: [Vec3; 2],
    /// Its colour.
    pub color: Color,
    /// The opacity, from 0, unseen, to 1.
    pub opacity: f32,
    /// The width in pixels, however far away it is.
    pub width: f32,
    /// Whether it shows through what is in front of it.
    pub is_on_top: bool,
    /// What picking finds here.
    pub object: Option<ObjectId>,
}

impl Line {
    /// A solid line one pixel wide.
    pub fn new(ends: [Vec3; 2], color: Color) -> Self {
        Self { ends, color, opacity: 1.0, width: 1.0, is_on_top: false, object: None }
    }
}
