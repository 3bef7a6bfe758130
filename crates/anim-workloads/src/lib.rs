//! The particle workloads that `animator bench`, the criterion benchmarks and the memory tests share.
//!
//! ```
//! use anim_workloads::Workload;
//!
//! let timing = Workload::Pile.start(500).time(Workload::Pile.steps(), 4);
//! assert!(timing.substeps >= timing.steps);
//! ```

mod scenes;

use std::time::{Duration, Instant};

use anim_particles::{Simulation, Surroundings, SystemId};

/// The rate of every workload.
pub const STEPS_PER_SECOND: u32 = 240;

/// Something for the engine to do, with any number of particles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Workload {
    /// Free particles of one mass under gravity and drag, that bounce on a smooth floor; symplectic Euler.
    FountainEuler,
    /// The same by Runge-Kutta.
    FountainRk4,
    /// The Euler fountain with mixed masses, on a floor with friction.
    FountainMixed,
    /// An emitter whose particles live for half a second.
    Churn,
    /// Free particles that rain on a torus of triangles.
    Mesh,
    /// Ten layers of spheres that fall a quarter of a metre in a box, and settle.
    Pile,
    /// A Plummer sphere under its own gravity, by the tree.
    GalaxyTree,
    /// The same over all pairs.
    GalaxyDirect,
    /// A square metre of cloth that falls from two corners.
    Cloth,
    /// A column of water that collapses along a tank.
    Liquid,
    /// A plume of hot air round a ball, in a cube with as many cells as the count.
    Gas,
}

impl Workload {
    /// Every one.
    pub const ALL: &[Self] = &[
        Self::FountainEuler,
        Self::FountainRk4,
        Self::FountainMixed,
        Self::Churn,
        Self::Mesh,
        Self::Pile,
        Self::GalaxyTree,
        Self::GalaxyDirect,
        Self::Cloth,
        Self::Liquid,
        Self::Gas,
    ];

    /// In lower case, with hyphens.
    pub fn name(self) -> &'static str {
        match self {
            Self::FountainEuler => "fountain-euler",
            Self::FountainRk4 => "fountain-rk4",
            Self::FountainMixed => "fountain-mixed",
            Self::Churn => "emitter-churn",
            Self::Mesh => "mesh-collision",
            Self::Pile => "pile",
            Self::GalaxyTree => "galaxy-tree",
            Self::GalaxyDirect => "galaxy-direct",
            Self::Cloth => "cloth",
            Self::Liquid => "liquid",
            Self::Gas => "gas",
        }
    }

    /// Whether it is of cloth, a liquid or a gas.
    #[doc(hidden)]
    pub fn is_matter(self) -> bool {
        matches!(self, Self::Cloth | Self::Liquid | Self::Gas)
    }

    /// The steps after [`Workload::start`] that show its usual cost.
    pub fn steps(self) -> u64 {
        match self {
            Self::FountainEuler | Self::FountainRk4 | Self::FountainMixed | Self::Cloth | Self::Liquid | Self::Gas => {
                240
            }
            Self::Churn | Self::Mesh | Self::Pile => 120,
            Self::GalaxyTree | Self::GalaxyDirect => 4,
        }
    }

    /// About `count` particles, stepped until their memory is in place. Panics if that is past the engine's limit.
    pub fn start(self, count: usize) -> Run {
        let (mut run, warm_up) = match self {
            Self::FountainEuler | Self::FountainRk4 | Self::FountainMixed => (scenes::fountain(self, count), 2),
            Self::Churn => (scenes::churn(count), 120),
            Self::Mesh => (scenes::rain_on_a_torus(count), 2),
            // It is about to land.
            Self::Pile => (scenes::pile(count), 1),
            Self::GalaxyTree | Self::GalaxyDirect => (scenes::galaxy(self, count), 1),
            Self::Cloth => (scenes::cloth(count), 1),
            Self::Liquid => (scenes::dam_break(count), 1),
            Self::Gas => (scenes::plume(count), 16),
        };
        run.time(warm_up, 120);
        run
    }
}

/// A workload under way.
#[derive(Clone, Debug)]
pub struct Run {
    simulation: Simulation,
    system: SystemId,
    /// Of a gas.
    cells: Option<usize>,
    surroundings: Surroundings,
}

/// What some steps took.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Timing {
    /// By the wall clock.
    pub elapsed: Duration,
    /// How many there were.
    pub steps: u64,
    /// The same, unless a solver cut them finer, or a gas took fewer.
    pub substeps: u64,
}

impl Run {
    /// Takes `steps` in the current rayon pool, handing the engine up to `batch` at a time, and at most a second's.
    pub fn time(&mut self, steps: u64, batch: usize) -> Timing {
        let all = [&self.surroundings; STEPS_PER_SECOND as usize];
        let (substeps, began, batch) = (self.simulation.substeps(), Instant::now(), batch.clamp(1, all.len()));
        for done in (0..steps).step_by(batch) {
            self.simulation.advance(&all[..batch.min((steps - done) as usize)]).expect("every workload is stable");
        }
        Timing {
            elapsed: began.elapsed(),
            steps,
            substeps: Some(self.simulation.substeps() - substeps).filter(|&own| own > 0).unwrap_or(steps),
        }
    }

    /// The living particles, or a gas's cells.
    pub fn count(&self) -> usize {
        self.cells.unwrap_or(self.simulation.particles(self.system).len())
    }

    /// Of every particle's state. It is the same on every machine.
    pub fn hash(&self) -> u64 {
        anim_math::hash_bytes(bytemuck::cast_slice(&self.simulation.snapshot(self.system).particles))
    }
}
