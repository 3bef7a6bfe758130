//! A particle as its contacts see it through a step.

use anim_math::Vec3;
use anim_math::simd::HalfBlock;
use bytemuck::{Pod, Zeroable};

use super::party::Site;

/// A particle that takes part in some contacts.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Node {
    pub(super) site: Site,
    pub(super) start: Vec3,
    pub(super) motion: Motion,
    pub(super) inverse_mass: f32,
    /// None for woven matter.
    pub(super) trial: Option<Playback>,
    pub(super) rotor: Option<Rotor>,
    /// Whether any contact may have moved it.
    pub(super) is_touched: bool,
    /// The sum of its impulses in the step, walls aside, and the part that is likely to come again.
    pub(super) impulse: Vec3,
    pub(super) lasting_impulse: Vec3,
    /// The normal of the first thing that it has struck.
    pub(super) strike: Option<Vec3>,
    /// What has been passed through it to a wall in this substep.
    pub(super) pressure: f32,
    /// Working memory: the sum of its weights in one hub's contacts.
    pub(super) claims: f32,
}

/// A particle's velocity and how far it has come in the step, laid out to fill one register.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(32))]
pub(super) struct Motion {
    pub(super) velocity: Vec3,
    first_padding: f32,
    pub(super) shift: Vec3,
    second_padding: f32,
}

impl Motion {
    #[inline]
    pub(super) fn new(velocity: Vec3, shift: Vec3) -> Self {
        Self { velocity, shift, ..Self::default() }
    }

    #[inline(always)]
    pub(super) fn as_record(&self) -> &HalfBlock {
        bytemuck::cast_ref(self)
    }

    #[inline(always)]
    pub(super) fn as_record_mut(&mut self) -> &mut HalfBlock {
        bytemuck::cast_mut(self)
    }
}

/// A step that a particle has taken on trial.
#[derive(Clone, Copy, Debug)]
pub(super) struct Playback {
    pub(super) travel: Vec3,
    /// Its velocity on trial, as far as that has been played.
    pub(super) velocity: Vec3,
    pub(super) acceleration: Vec3,
    /// The part of that which is a guess at its contacts'.
    pub(super) load: Vec3,
    /// Whether it had no contact in the step before.
    pub(super) is_new: bool,
}

/// The turning of a solid sphere.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rotor {
    pub(super) radius: f32,
    /// The angular velocity times the radius: after its trial, and now.
    pub(super) rim_velocities: [Vec3; 2],
    pub(super) rolling_friction: f32,
}

/// Where a substep is in its step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Clock {
    pub(super) step: f32,
    pub(super) substep: f32,
    /// From the start of the step to the end of the substep.
    pub(super) elapsed: f32,
}

impl Node {
    /// Plays a substep of its trial back, without the guess.
    pub(super) fn play(&mut self, clock: Clock) {
        let Some(trial) = &mut self.trial else { return };
        trial.velocity += trial.acceleration * clock.substep;
        self.motion.velocity += (trial.acceleration - trial.load) * clock.substep;
        self.motion.shift += (trial.travel / clock.step + (self.motion.velocity - trial.velocity)) * clock.substep;
    }

    /// What has been added to its angular velocity.
    pub(super) fn twirl(&self) -> Vec3 {
        self.rotor.map_or(Vec3::ZERO, |rotor| (rotor.rim_velocities[1] - rotor.rim_velocities[0]) / rotor.radius)
    }

    pub(super) fn position(&self) -> Vec3 {
        self.start + self.motion.shift
    }

    pub(super) fn is_new(&self) -> bool {
        self.trial.is_some_and(|trial| trial.is_new)
    }

    pub(super) fn push(&mut self, impulse: Vec3, seconds: f32) {
        self.motion.velocity += impulse * self.inverse_mass;
        self.motion.shift += impulse * (self.inverse_mass * seconds);
        self.is_touched = true;
    }
}
