//! The order of work in a step.

use std::fmt;

use anim_particles::{Simulation, SimulationError, Surroundings};

use crate::bodies::{BlowUp, Bodies};
use crate::{Pose, Start, Step};

/// Raised whenever the same inputs would give other poses, as with a new Rapier.
pub const SOLVER_VERSION: u32 = 3;

/// Why a world cannot go on.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum WorldError {
    /// A body has reached NaN or infinity.
    #[error("body {body} reached NaN or infinity")]
    BlowUp {
        /// The first that did.
        body: usize,
    },
    /// Its particles or matter have failed.
    #[error(transparent)]
    Matter(#[from] SimulationError),
}

impl From<BlowUp> for WorldError {
    fn from(BlowUp(body): BlowUp) -> Self {
        Self::BlowUp { body }
    }
}

/// Rigid bodies, and the matter that pushes them.
///
/// A step is [`World::move_bodies`] and then, if it has matter, [`World::move_matter`]. The first is a trial, under the
/// loads of the step before, so that what rides on the bodies can be placed for the second, which corrects it.
pub struct World {
    bodies: Bodies,
    matter: Option<Simulation>,
}

impl fmt::Debug for World {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("World").field("poses", &self.poses()).field("matter", &self.matter).finish()
    }
}

impl World {
    /// It takes from the `first` step how many colliders there are.
    pub fn new(start: &Start, first: &Step, matter: Option<Simulation>) -> Self {
        Self { bodies: Bodies::new(start, first), matter }
    }

    /// Each body's.
    pub fn poses(&self) -> Vec<Pose> {
        self.bodies.poses()
    }

    /// Its particles and matter.
    pub fn matter(&self) -> Option<&Simulation> {
        self.matter.as_ref()
    }

    /// Takes the bodies through a step.
    pub fn move_bodies(&mut self, step: &Step) -> Result<(), WorldError> {
        Ok(self.bodies.step(step)?)
    }

    /// Takes the matter through the same step. [`Surroundings::bodies`] has an entry for each body, whose trial is filled in.
    pub fn move_matter(&mut self, mut surroundings: Surroundings) -> Result<(), WorldError> {
        let Some(matter) = &mut self.matter else { return Ok(()) };
        surroundings.bodies.iter_mut().enumerate().for_each(|(index, body)| body.trial = self.bodies.trial(index));
        matter.advance(&[surroundings])?;
        Ok(self.bodies.correct(matter.corrections())?)
    }

    /// All of its state, between two steps.
    pub fn save(&self) -> Option<Vec<u8>> {
        let mut bytes = self.bodies.save()?;
        bytes.extend(self.matter.iter().flat_map(Simulation::checkpoint));
        Some(bytes)
    }

    /// The world that was saved as `bytes` by the same [`SOLVER_VERSION`]. `matter` has the systems that it had.
    pub fn restore(bytes: &[u8], mut matter: Option<Simulation>) -> Option<Self> {
        let (bodies, rest) = Bodies::restore(bytes)?;
        matter.iter_mut().try_for_each(|own| own.restore(rest)).ok()?;
        Some(Self { bodies, matter })
    }
}
