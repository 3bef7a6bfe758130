//! What to draw.

mod grade;
mod instance;
mod light;
mod material;
mod sky;
mod swarm;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use anim_math::Vec3;

pub use grade::{Grade, ToneMap};
pub use instance::{Checker, Instance};
pub use light::{Cone, Light, LightKind, Shadows};
pub use material::{Attenuation, SurfaceMaterial};
pub use sky::Sky;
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
    /// How light becomes colours.
    pub grade: Grade,
    /// The lights. With none and no sky, everything that is lit is black.
    pub lights: Vec<Light>,
    /// Light from every side.
    pub sky: Option<Sky>,
    /// Both sides of a triangle are drawn, unless its own material says not.
    pub meshes: Vec<Instance>,
    /// Particles.
    pub swarms: Vec<Swarm>,
    /// Bones, paths and grids.
    pub lines: Vec<Line>,
    pub(crate) motion: Option<Motion>,
}

/// The stretch of time that a picture stands for, which has the picture's own instant in its middle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Motion {
    pub(crate) seconds: f32,
    /// The camera that long after the picture's instant.
    pub(crate) camera: Camera,
}

impl DrawList {
    /// Nothing, on black.
    pub fn new(camera: Camera) -> Self {
        let (lights, meshes, swarms, lines) = Default::default();
        let background = Background::Flat(Color::BLACK);
        let grade = Grade::default();
        Self { camera, background, fog: None, grade, lights, sky: None, meshes, swarms, lines, motion: None }
    }

    /// Smears each thing along the way that it goes in `seconds`, which may be negative. `later` is the same scene by then.
    /// Meshes are matched by their order among those with one id, and particles go by their velocities.
    pub fn blur_towards(&mut self, later: &Self, seconds: f32) {
        let mut others = BTreeMap::<_, VecDeque<&Instance>>::new();
        later.meshes.iter().for_each(|instance| others.entry(instance.object).or_default().push_back(instance));
        for instance in &mut self.meshes {
            let Some(other) = others.get_mut(&instance.object).and_then(VecDeque::pop_front) else { continue };
            let is_alike =
                Arc::ptr_eq(&instance.mesh, &other.mesh) || instance.mesh.triangles() == other.mesh.triangles();
            instance.later = Some((if is_alike { &other.mesh } else { &instance.mesh }.clone(), other.affine));
        }
        self.motion = Some(Motion { seconds, camera: later.camera });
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
    /// The list's [`Sky`], or black if it has none.
    Sky,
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
