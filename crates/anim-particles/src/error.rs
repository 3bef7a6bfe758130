//! Why a simulation stops.

use crate::{MOST_MATTER_PARTICLES, MOST_PARTICLES, SystemId};

/// Why a simulation cannot go on. Its particles are then in no particular state.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum SimulationError {
    #[error("a particle reached NaN or infinity at {time} s; more steps per second may cure it")]
    BlowUp { system: SystemId, time: f64 },
    #[error("a system would pass the limit of {MOST_PARTICLES} particles")]
    TooManyParticles { system: SystemId },
    #[error("there is not enough memory for {count} particles")]
    OutOfMemory { system: SystemId, count: usize },
    #[error("a liquid has passed the limit of {MOST_MATTER_PARTICLES} particles")]
    TooMuchLiquid { system: SystemId },
    #[error("a strand, a cloth or a soft body has gained or lost particles")]
    FixedParticles { system: SystemId },
    #[error("an emitter names a system of another simulation")]
    NoSuchSystem { system: SystemId },
}

/// Bytes that are damaged, or were saved by other systems or another version of the solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the checkpoint is damaged, or is of another simulation")]
#[non_exhaustive]
pub struct BadCheckpoint;
