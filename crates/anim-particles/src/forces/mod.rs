//! Forces, all given in world space.
//!
//! A new force that depends only on a particle's own state is a variant here and an arm in `local.rs`.

mod air;
mod flock;
mod gravitation;
mod integrate;
mod local;
mod members;
mod springs;
mod turbulence;

use std::fmt;
use std::sync::Arc;

use anim_math::Vec3;

use crate::Particle;

pub use flock::Flock;
pub(crate) use flock::FlockSolver;
pub(crate) use gravitation::GravitationSolver;
pub use gravitation::{Gravitation, GravitationMethod};
pub(crate) use integrate::{Forces, Phase, STAGE_REACHES, STAGE_SAMPLES, STAGE_WEIGHTS};
pub(crate) use local::{Field, Probe};
pub(crate) use members::{Member, MutualStages};
pub use springs::{Springs, Tie, Ties};
pub(crate) use turbulence::NoiseCache;
pub use turbulence::Turbulence;

/// Something that accelerates particles. Only drag and springs act more on light particles than on heavy ones.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Force {
    /// A uniform acceleration, in m/s².
    Gravity(Vec3),
    /// Still or moving air.
    Drag(Drag),
    /// A pull towards a point.
    Attractor(Attractor),
    /// A swirl about a line.
    Vortex(Vortex),
    /// A blast along a cone.
    Jet(Jet),
    /// Eddies of curl noise.
    Turbulence(Turbulence),
    /// Every affected particle pulls on every other.
    Gravitation(Gravitation),
    /// The affected particles steer as one flock.
    Flock(Flock),
    /// Springs between chosen particles.
    Springs(Springs),
    /// The caller's own.
    Custom(Arc<dyn CustomForce>),
}

anim_math::content!(
    enum Force {
        Gravity(own),
        Drag(own),
        Attractor(own),
        Vortex(own),
        Jet(own),
        Turbulence(own),
        Gravitation(own),
        Flock(own),
        Springs(own),
        Custom(own),
    }
);

impl Force {
    /// The acceleration of each of `particles` at `time`, for things that are stepped elsewhere. Forces between
    /// particles are left out.
    pub fn accelerations<'a>(
        forces: impl IntoIterator<Item = &'a Self>,
        time: f64,
        particles: &[Particle],
    ) -> Vec<Vec3> {
        let mut field = Field::default();
        field.prepare(forces.into_iter(), time);
        fearless_simd::dispatch!(anim_math::simd::SimdLevel::best().token(), simd => local::at_each(simd, &field, particles))
    }

    pub(crate) fn is_mutual(&self) -> bool {
        matches!(self, Self::Gravitation(_) | Self::Flock(_) | Self::Springs(_))
    }
}

macro_rules! impl_from {
    ($($kind:ident),*) => {$(
        impl From<$kind> for Force {
            fn from(force: $kind) -> Self {
                Self::$kind(force)
            }
        }
    )*};
}

impl_from!(Drag, Attractor, Vortex, Jet, Turbulence, Gravitation, Flock, Springs);

/// `F = -(linear + quadratic |u|) u`, where `u` is the particle's velocity less the wind's.
///
/// It never carries a particle past the wind's velocity, however light the particle is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Drag {
    /// N s/m.
    pub linear: f32,
    /// N s²/m².
    pub quadratic: f32,
    /// The air's velocity.
    pub wind: Vec3,
}

anim_math::content!(struct Drag { linear, quadratic, wind });

impl Drag {
    /// Linear drag in still air.
    pub fn linear(coefficient: f32) -> Self {
        Self { linear: coefficient, ..Self::default() }
    }

    /// Quadratic drag in still air.
    pub fn quadratic(coefficient: f32) -> Self {
        Self { quadratic: coefficient, ..Self::default() }
    }

    /// The same in moving air.
    pub fn in_wind(self, wind: Vec3) -> Self {
        Self { wind, ..self }
    }
}

/// `a = strength r / (|r|² + softening²)^1.5`, where `r` runs from the particle to the attractor.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Attractor {
    /// Where it is.
    pub position: Vec3,
    /// m³/s²; below zero it repels.
    pub strength: f32,
    /// Within about this distance, the pull fades to nothing.
    pub softening: f32,
}

anim_math::content!(struct Attractor { position, strength, softening });

impl Attractor {
    /// An attractor with a softening of 0.1 m.
    pub fn new(position: Vec3, strength: f32) -> Self {
        Self { position, strength, softening: 0.1 }
    }
}

/// An acceleration round an axis and towards it. Both peak at `radius` from the axis, as `2 d R / (d² + R²)`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vortex {
    /// A point of the axis.
    pub position: Vec3,
    /// Particles go anticlockwise about this; of any length.
    pub axis: Vec3,
    /// The peak acceleration round the axis, in m/s².
    pub strength: f32,
    /// The peak acceleration towards the axis, in m/s².
    pub pull: f32,
    /// The size of its core.
    pub radius: f32,
}

anim_math::content!(struct Vortex { position, axis, strength, pull, radius });

impl Vortex {
    /// A vortex with a radius of 1 m and no pull.
    pub fn new(position: Vec3, axis: Vec3, strength: f32) -> Self {
        Self { position, axis, strength, pull: 0.0, radius: 1.0 }
    }
}

/// An acceleration along a cone. It is full at the middle of the nozzle, and fades to nothing at the cone's side and
/// at its far end.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Jet {
    /// The nozzle.
    pub position: Vec3,
    /// The acceleration there, in m/s².
    pub acceleration: Vec3,
    /// The radius of the nozzle.
    pub radius: f32,
    /// The length of the cone.
    pub length: f32,
    /// How much the radius grows with each metre along the cone.
    pub widening: f32,
}

anim_math::content!(struct Jet { position, acceleration, radius, length, widening });

impl Jet {
    /// A straight jet, 0.25 m in radius and 2 m long.
    pub fn new(position: Vec3, acceleration: Vec3) -> Self {
        Self { position, acceleration, radius: 0.25, length: 2.0, widening: 0.0 }
    }
}

/// A force of the caller's own. It is called with a block of particles at a time, at every stage of the integrator
/// and from any thread. To keep results the same everywhere, treat each particle by itself.
pub trait CustomForce: Send + Sync {
    /// Adds to the x, y and z columns of `acceleration`, which are as long as the input's.
    fn accelerate(&self, input: &ForceInput<'_>, acceleration: [&mut [f32]; 3]);
}

impl<F: Fn(&ForceInput<'_>, [&mut [f32]; 3]) + Send + Sync> CustomForce for F {
    fn accelerate(&self, input: &ForceInput<'_>, acceleration: [&mut [f32]; 3]) {
        self(input, acceleration);
    }
}

/// Code has no content, so a cache must be told of a change in it by other means.
impl anim_math::Content for dyn CustomForce {
    fn append_to(&self, _: &mut Vec<u8>) {}
}

impl fmt::Debug for dyn CustomForce {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("CustomForce")
    }
}

/// The particles that a [`CustomForce`] is asked about.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ForceInput<'a> {
    /// The time of this stage.
    pub time: f64,
    /// The x, y and z columns of position.
    pub positions: [&'a [f32]; 3],
    /// The x, y and z columns of velocity.
    pub velocities: [&'a [f32]; 3],
    /// The column of mass.
    pub masses: &'a [f32],
}
