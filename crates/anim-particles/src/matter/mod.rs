//! Strands, cloth, soft bodies, liquids and gases: systems whose particles have a solver of their own.
//!
//! A [`Matter`] is what is fixed for the system's life. What may change from step to step is a [`Substance`], which
//! comes with the [`Surroundings`](crate::Surroundings).

mod cloth;
mod facets;
mod gas;
mod liquid;
mod skin;
mod soft;
mod step;
mod strand;
mod woven;
mod xpbd;

pub use cloth::Cloth;
pub(crate) use facets::{Facet, Facets, Paths, Travel};
pub use gas::{Gas, GasField};
pub use liquid::Liquid;
pub(crate) use liquid::{Member as BathMember, Solver as LiquidSolver, step_bath};
pub(crate) use skin::{Hull, Skin};
pub use soft::SoftBody;
pub(crate) use step::Step;
pub use strand::Strand;
pub(crate) use woven::Woven;

use crate::checkpoint::{Reader, Writer};
use crate::{AnchorId, MOST_MATTER_PARTICLES, Particles};

/// The most cells of a gas.
const MOST_GAS_CELLS: usize = 1 << 25;

/// A system that [`Simulation::add_matter`](crate::Simulation::add_matter) can add. None bounces by a collider's
/// restitution.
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

anim_math::content!(
    enum Matter {
        Strand(own),
        Cloth(own),
        SoftBody(own),
        Liquid(own),
        Gas(own),
    }
);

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
    #[error("its mesh is not closed: the edge from vertex {} to {}, numbered from 0, has no face that runs back along it, so there is a hole, a flipped face or a doubled one", edge[0], edge[1])]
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
    Woven(Woven),
    Liquid(liquid::Solver),
    Gas(GasField),
}

impl Solver {
    /// Adds the first particles too, born at `time`.
    pub(crate) fn new(matter: &Matter, particles: &mut Particles, time: f64) -> Self {
        match matter {
            Matter::Strand(strand) => Self::Woven(Woven::Strand(strand::Solver::new(strand, particles, time))),
            Matter::Cloth(cloth) => Self::Woven(Woven::Cloth(cloth::Solver::new(cloth, particles, time))),
            Matter::SoftBody(body) => Self::Woven(Woven::SoftBody(soft::Solver::new(body, particles, time))),
            Matter::Liquid(liquid) => Self::Liquid(liquid::Solver::new(liquid, particles, time)),
            Matter::Gas(gas) => Self::Gas(GasField::new(gas)),
        }
    }

    /// What it carries from step to step, beside the particles.
    pub(crate) fn save(&self, writer: &mut Writer) {
        match self {
            Self::Woven(Woven::SoftBody(solver)) => writer.value(solver.rotation),
            Self::Gas(field) => field.save(writer),
            Self::Liquid(solver) => {
                writer.value([solver.load, solver.substeps]);
                writer.value(solver.first_new);
            }
            Self::Woven(_) => {}
        }
    }

    pub(crate) fn restored(&self, reader: &mut Reader<'_>) -> Option<Self> {
        let mut restored = self.clone();
        match &mut restored {
            Self::Woven(Woven::SoftBody(solver)) => solver.rotation = reader.value()?,
            Self::Gas(field) => field.restore(reader)?,
            Self::Liquid(solver) => {
                [solver.load, solver.substeps] = reader.value()?;
                solver.first_new = reader.value()?;
            }
            Self::Woven(_) => {}
        }
        Some(restored)
    }
}
