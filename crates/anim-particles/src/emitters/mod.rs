//! Where particles come from.

mod births;
mod events;
mod nozzle;
mod shape;

use std::ops::RangeInclusive;

use anim_math::Vec3;

pub(crate) use births::{Births, Occasion, Progress};
pub(crate) use events::{EventRecord, EventSink};
pub use shape::{EmitterShape, MeshSurface};

use crate::{Motion, Particle, Sampled, SystemId};

/// A source of particles, working in world space: each is born where the emitter is at its own instant of birth.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Emitter {
    /// The system that they join.
    pub system: SystemId,
    /// Where the emitter's frame is. Its scale stretches the shape, but not the velocity.
    pub motion: Motion,
    /// Where in that frame they start.
    pub shape: EmitterShape,
    /// Births a second, evenly spaced. The remainder is carried from step to step.
    pub rate: f64,
    /// More births in this step.
    pub bursts: Vec<Burst>,
    /// More births, where another system's particles die or hit.
    pub trigger: Option<Trigger>,
    /// The velocity at birth, in the emitter's frame.
    pub velocity: Sampled<Vec3>,
    /// A speed that is added along the shape's normal.
    pub outward: f32,
    /// The half-angle, in radians, of the cone that directions fill evenly.
    pub spread: f32,
    /// If given, the length of the velocity is drawn from this instead. A velocity of zero then counts as +Y.
    pub speed: Option<RangeInclusive<f32>>,
    /// The share of the emitter's own velocity at that place, rotation included, that is added.
    pub inherit: f32,
    /// Each particle's radius is drawn evenly from this.
    pub radius: RangeInclusive<f32>,
    /// Each particle's mass is drawn evenly from this.
    pub mass: RangeInclusive<f32>,
    /// If given, in kg/m³, each particle's mass comes from this and its radius instead.
    pub density: Option<f32>,
    /// Each particle's lifetime is drawn evenly from this.
    pub lifetime: RangeInclusive<f32>,
    /// Picks its random numbers, which depend only on this and on how many it has emitted. Give each its own.
    pub seed: u64,
}

anim_math::content!(struct Emitter {
    system, motion, shape, rate, bursts, trigger, velocity, outward, spread, speed, inherit, radius, mass, density,
    lifetime, seed,
});

impl Emitter {
    /// A point at the origin that emits nothing yet, with the defaults of [`Particle::new`].
    pub fn new(system: SystemId) -> Self {
        let Particle { mass, radius, lifetime, .. } = Particle::new(Vec3::ZERO, Vec3::ZERO);
        Self {
            system,
            motion: Motion::default(),
            shape: EmitterShape::Point,
            rate: 0.0,
            bursts: Vec::new(),
            trigger: None,
            velocity: Sampled::default(),
            outward: 0.0,
            spread: 0.0,
            speed: None,
            inherit: 1.0,
            radius: radius..=radius,
            mass: mass..=mass,
            density: None,
            lifetime: lifetime..=lifetime,
            seed: 0,
        }
    }
}

/// Many births at one instant.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Burst {
    /// When, as a share of the step.
    pub share: f32,
    /// How many.
    pub count: u32,
}

anim_math::content!(struct Burst { share, count });

impl Burst {
    /// `count` births, a `share` of the way through the step.
    pub const fn new(share: f32, count: u32) -> Self {
        Self { share, count }
    }
}

/// Births at other particles' places, at the end of the step in which something happens to them. The emitter's frame
/// keeps its rotation and scale, but is moved to each such particle, and takes its velocity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trigger {
    /// The system that is watched.
    pub source: SystemId,
    /// What is watched for.
    pub event: Event,
    /// Births for each time that it happens.
    pub count: u32,
}

anim_math::content!(struct Trigger { source, event, count });

impl Trigger {
    /// `count` births for each `event` in `source`.
    pub fn new(source: SystemId, event: Event, count: u32) -> Self {
        Self { source, event, count }
    }
}

/// What a [`Trigger`] watches for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A particle's life ends, of age or of a hit. Being killed by the caller does not count.
    Death,
    /// A particle strikes a collider. Resting and sliding do not count.
    Hit,
}

anim_math::content!(
    enum Event {
        Death,
        Hit,
    }
);
