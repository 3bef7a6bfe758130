//! Strands, cloth, soft bodies, liquids and gases: systems whose particles have a solver of their own.
//!
//! A [`Matter`] is what is fixed for the system's life. What may change from step to step is a [`Substance`], which
//! comes with the [`Surroundings`](crate::Surroundings).

mod cloth;
mod gas;
mod liquid;
mod soft;
mod step;
mod strand;
mod web;

pub use cloth::{Cloth, Fabric};
pub use gas::{Gas, GasField, Heater, Smoke};
pub use liquid::Liquid;
pub use soft::{Jelly, SoftBody};
pub(crate) use step::Step;
pub use strand::{Fibre, Strand};

use crate::checkpoint::{Reader, Writer};
use crate::{Particles, SimulationError};

/// The most particles of a strand, a cloth, a soft body or a liquid.
pub const MOST_MATTER_PARTICLES: usize = 5_000_000;

/// The most cells of a gas.
const MOST_GAS_CELLS: usize = 1 << 25;

/// A system that [`Simulation::add_matter`](crate::Simulation::add_matter) can add. None bounces by a collider's
/// restitution. Its `Debug` text is complete.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's type describes it")]
pub enum Matter {
    Strand(Strand),
    Cloth(Cloth),
    SoftBody(SoftBody),
    Liquid(Liquid),
    Gas(Gas),
}

impl Matter {
    /// How many particles it starts with.
    pub fn initial_count(&self) -> usize {
        match self {
            Self::Strand(strand) => strand.len(),
            Self::Cloth(cloth) => cloth.mesh().positions().len(),
            Self::SoftBody(body) => body.mesh().positions().len(),
            Self::Liquid(liquid) => liquid.len(),
            Self::Gas(_) => 0,
        }
    }
}

/// What some [`Matter`] is made of during one step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's type describes it")]
pub enum Substance {
    Fibre(Fibre),
    Fabric(Fabric),
    Jelly(Jelly),
    /// A liquid's kinematic viscosity, in m²/s.
    Viscosity(f32),
    Smoke(Smoke),
}

/// The place in [`Surroundings::anchors`](crate::Surroundings::anchors) of a frame that something is fixed to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AnchorId(pub u32);

/// Why some [`Matter`] cannot be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum MatterError {
    #[error("it would have {count:.3e} particles, which is past the limit of {MOST_MATTER_PARTICLES}")]
    TooManyParticles { count: f64 },
    #[error("it would have {count:.3e} cells, which is past the limit of {MOST_GAS_CELLS}")]
    TooManyCells { count: f64 },
    #[error("its {what} must be finite and above 0")]
    NotPositive { what: &'static str },
    #[error("a grid needs at least 2 points along each side")]
    GridTooSmall,
    #[error("there is no vertex {vertex} to pin: there are {count}, numbered from 0")]
    NoSuchVertex { vertex: u32, count: usize },
    #[error("its mesh is not closed: the edge from vertex {} to {}, numbered from 0, has no face that runs back along it", edge[0], edge[1])]
    NotClosed { edge: [u32; 2] },
}

fn positive(value: f32, what: &'static str) -> Result<f32, MatterError> {
    if value.is_normal() && value > 0.0 { Ok(value) } else { Err(MatterError::NotPositive { what }) }
}

fn within_limit(count: f64) -> Result<usize, MatterError> {
    if count <= MOST_MATTER_PARTICLES as f64 {
        Ok(count as usize)
    } else {
        Err(MatterError::TooManyParticles { count })
    }
}

#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "there is one to a system")]
pub(crate) enum Solver {
    Strand(strand::Solver),
    Cloth(cloth::Solver),
    SoftBody(soft::Solver),
    Liquid(liquid::Solver),
    Gas(GasField),
}

impl Solver {
    /// Adds the first particles too, born at `time`.
    pub(crate) fn new(matter: &Matter, particles: &mut Particles, time: f64) -> Self {
        match matter {
            Matter::Strand(strand) => Self::Strand(strand::Solver::new(strand, particles, time)),
            Matter::Cloth(cloth) => Self::Cloth(cloth::Solver::new(cloth, particles, time)),
            Matter::SoftBody(body) => Self::SoftBody(soft::Solver::new(body, particles, time)),
            Matter::Liquid(liquid) => Self::Liquid(liquid::Solver::new(liquid, particles, time)),
            Matter::Gas(gas) => Self::Gas(GasField::new(gas)),
        }
    }

    /// Whether it is built on the particles that it starts with, so that none may come or go.
    pub(crate) fn is_woven(&self) -> bool {
        matches!(self, Self::Strand(_) | Self::Cloth(_) | Self::SoftBody(_))
    }

    /// Returns how many substeps it took.
    pub(crate) fn step(&mut self, step: &Step<'_>, particles: &mut Particles) -> Result<u32, SimulationError> {
        if self.is_woven() && particles.rows_changed {
            return Err(SimulationError::FixedParticles { system: step.system });
        }
        let substeps = match self {
            Self::Strand(solver) => solver.step(step, particles),
            Self::Cloth(solver) => solver.step(step, particles),
            Self::SoftBody(solver) => solver.step(step, particles),
            Self::Liquid(solver) => solver.step(step, particles)?,
            Self::Gas(field) => field.step(step, particles)?,
        };
        step.check_finite(particles).map(|()| substeps)
    }

    /// What it carries from step to step, beside the particles.
    pub(crate) fn save(&self, writer: &mut Writer) {
        match self {
            Self::SoftBody(solver) => writer.value(solver.rotation),
            Self::Gas(field) => field.save(writer),
            Self::Liquid(solver) => {
                writer.value([solver.load, solver.substeps]);
                writer.value(solver.first_new);
            }
            Self::Strand(_) | Self::Cloth(_) => {}
        }
    }

    pub(crate) fn restored(&self, reader: &mut Reader<'_>) -> Option<Self> {
        let mut restored = self.clone();
        match &mut restored {
            Self::SoftBody(solver) => solver.rotation = reader.value()?,
            Self::Gas(field) => field.restore(reader)?,
            Self::Liquid(solver) => {
                ([solver.load, solver.substeps], solver.first_new) = (reader.value()?, reader.value()?)
            }
            Self::Strand(_) | Self::Cloth(_) => {}
        }
        Some(restored)
    }
}
