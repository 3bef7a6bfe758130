//! Matter that is built on the particles that it starts with. It takes its substeps one at a time, so that it can
//! meet other things between them.

use super::{Skin, Step, cloth, soft, strand};
use crate::{Particles, SimulationError};

#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "there is one to a system")]
pub(crate) enum Woven {
    Strand(strand::Solver),
    Cloth(cloth::Solver),
    SoftBody(soft::Solver),
}

impl Woven {
    /// Works out a step's forces, and returns how many substeps it needs. `burden` is the force that other things put
    /// on it, in newtons.
    pub(crate) fn begin(
        &mut self,
        step: &Step<'_>,
        particles: &mut Particles,
        burden: f32,
    ) -> Result<u32, SimulationError> {
        if particles.rows_changed {
            return Err(SimulationError::FixedParticles { system: step.system });
        }
        Ok(match self {
            Self::Strand(solver) => solver.begin(step, particles),
            Self::Cloth(solver) => solver.begin(step, particles, burden),
            Self::SoftBody(solver) => solver.begin(step, particles),
        })
    }

    /// Takes one of `count` substeps, which are at least as many as it needs.
    pub(crate) fn substep(&mut self, step: &Step<'_>, particles: &mut Particles, substep: u32, count: u32) {
        match self {
            Self::Strand(solver) => solver.run(step, particles, substep, count),
            Self::Cloth(solver) => solver.substep(step, particles, substep, count),
            Self::SoftBody(solver) => solver.substep(step, particles, substep, count),
        }
    }

    pub(crate) fn end(&self, step: &Step<'_>, particles: &mut Particles) -> Result<(), SimulationError> {
        match self {
            Self::Strand(_) => {}
            Self::Cloth(cloth::Solver { xpbd, .. }) | Self::SoftBody(soft::Solver { xpbd, .. }) => {
                xpbd.close_seams(particles)
            }
        }
        step.check_finite(particles)
    }

    /// Each row's inverse mass; zero at a pin.
    pub(crate) fn inverse_masses(&self) -> &[f32] {
        match self {
            Self::Strand(solver) => solver.weights.column(0),
            Self::Cloth(cloth::Solver { xpbd, .. }) | Self::SoftBody(soft::Solver { xpbd, .. }) => {
                xpbd.weights.column(0)
            }
        }
    }

    /// Whether links across two threads share its load.
    pub(crate) fn has_spans(&self) -> bool {
        matches!(self, Self::Cloth(solver) if solver.xpbd.has_spans)
    }

    pub(crate) fn skin(&self) -> &Skin {
        match self {
            Self::Strand(solver) => &solver.skin,
            Self::Cloth(solver) => &solver.skin,
            Self::SoftBody(solver) => &solver.skin,
        }
    }

    pub(crate) fn skin_mut(&mut self) -> &mut Skin {
        match self {
            Self::Strand(solver) => &mut solver.skin,
            Self::Cloth(solver) => &mut solver.skin,
            Self::SoftBody(solver) => &mut solver.skin,
        }
    }
}
