//! The particle workloads that `animator bench`, the criterion benchmarks and the memory tests share.
//!
//! ```
//! use anim_workloads::Workload;
//!
//! let timing = Workload::Pile.start(500).time(Workload::Pile.steps(), anim_workloads::FRAME);
//! assert!(timing.substeps >= timing.steps);
//! ```

mod bodies;
mod scenes;

use std::time::{Duration, Instant};

use anim_particles::{Simulation, Surroundings, System, SystemId};

use bodies::Coupled;

/// The rate of every workload.
pub const STEPS_PER_SECOND: u32 = 240;

/// The steps of a frame at 60 frames a second. A game hands the engine that many at a time.
pub const FRAME: usize = STEPS_PER_SECOND as usize / 60;

const STABLE: &str = "every workload is stable";

/// Something for the engine to do, with any number of particles. Every material is the default one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Workload {
    /// Free particles of one mass under gravity and drag, that bounce, slide and come to rest; symplectic Euler.
    FountainEuler,
    /// The same by Runge-Kutta.
    FountainRk4,
    /// The Euler fountain with mixed masses.
    FountainMixed,
    /// An emitter whose particles live for half a second.
    Churn,
    /// Particles that live for three seconds, and fall through turbulence on to a ball and a floor.
    Effects,
    /// Free particles that rain on a torus of triangles.
    Mesh,
    /// Ten layers of spheres that fall a quarter of a metre in a box, and settle.
    Pile,
    /// The same with spheres that spin, and have a rolling friction of 0.05.
    RollingPile,
    /// Small colliding spheres that are thrown at a floor, and live for two seconds.
    Sparks,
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
    /// The column of water with rafts on it, one for each 4,000 particles.
    Rafts,
    /// The pile, with a ball dropped on each 4,000 of its spheres.
    Craters,
    /// The cloth, held at all four corners, which catches a ball of 1 kg.
    Hammock,
}

impl Workload {
    /// Every one.
    pub const ALL: &[Self] = &[
        Self::FountainEuler,
        Self::FountainRk4,
        Self::FountainMixed,
        Self::Churn,
        Self::Effects,
        Self::Mesh,
        Self::Pile,
        Self::RollingPile,
        Self::Sparks,
        Self::GalaxyTree,
        Self::GalaxyDirect,
        Self::Cloth,
        Self::Liquid,
        Self::Gas,
        Self::Rafts,
        Self::Craters,
        Self::Hammock,
    ];

    /// Its name in lower case, with hyphens.
    pub fn name(self) -> &'static str {
        match self {
            Self::FountainEuler => "fountain-euler",
            Self::FountainRk4 => "fountain-rk4",
            Self::FountainMixed => "fountain-mixed",
            Self::Churn => "emitter-churn",
            Self::Mesh => "mesh-collision",
            Self::Effects => "effects",
            Self::Pile => "pile",
            Self::RollingPile => "pile-rolling",
            Self::Sparks => "sparks",
            Self::GalaxyTree => "galaxy-tree",
            Self::GalaxyDirect => "galaxy-direct",
            Self::Cloth => "cloth",
            Self::Liquid => "liquid",
            Self::Gas => "gas",
            Self::Rafts => "rafts",
            Self::Craters => "craters",
            Self::Hammock => "hammock",
        }
    }

    /// Whether it is of cloth, a liquid or a gas.
    pub fn is_matter(self) -> bool {
        matches!(self, Self::Cloth | Self::Liquid | Self::Gas)
    }

    /// Whether it has rigid bodies, which push its particles and are pushed by them.
    pub fn is_coupled(self) -> bool {
        matches!(self, Self::Rafts | Self::Craters | Self::Hammock)
    }

    /// The steps after [`Workload::start`] that show its usual cost.
    pub fn steps(self) -> u64 {
        match self {
            Self::FountainEuler | Self::FountainRk4 | Self::FountainMixed => 480,
            Self::Cloth | Self::Liquid | Self::Gas | Self::Rafts | Self::Craters | Self::Hammock => 240,
            Self::Churn | Self::Effects | Self::Mesh | Self::Pile | Self::RollingPile | Self::Sparks => 120,
            Self::GalaxyTree | Self::GalaxyDirect => 4,
        }
    }

    /// Starts about `count` particles, stepped until their memory is in place. Panics if that is past the engine's
    /// limit.
    pub fn start(self, count: usize) -> Run {
        let (mut run, warm_up) = match self {
            Self::FountainEuler | Self::FountainRk4 | Self::FountainMixed => (scenes::fountain(self, count), 2),
            Self::Churn => (scenes::churn(count), 120),
            Self::Mesh => (scenes::rain_on_a_torus(count), 2),
            // It is about to land.
            Self::Pile => (scenes::pile(System::colliding(), count), 1),
            Self::RollingPile => (scenes::pile(System::rolling(), count), 1),
            Self::Effects => (scenes::effects(count), 720),
            Self::Sparks => (scenes::sparks(count), 480),
            Self::GalaxyTree | Self::GalaxyDirect => (scenes::galaxy(self, count), 1),
            Self::Cloth => (scenes::cloth(count), 1),
            Self::Liquid => (scenes::dam_break(count), 1),
            Self::Gas => (scenes::plume(count), 16),
            Self::Rafts => (scenes::rafts(count), 0),
            Self::Craters => (scenes::craters(count), 0),
            Self::Hammock => (scenes::hammock(count), 0),
        };
        run.time(warm_up, 120);
        run
    }
}

/// A workload under way.
#[derive(Clone, Debug)]
pub struct Run {
    engine: Engine,
    system: SystemId,
    /// The cells of a gas.
    cells: Option<usize>,
    surroundings: Surroundings,
}

#[derive(Clone, Debug)]
enum Engine {
    Alone(Box<Simulation>),
    Coupled(Box<Coupled>),
}

/// What some steps took.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Timing {
    /// The time by the wall clock.
    pub elapsed: Duration,
    /// How many there were.
    pub steps: u64,
    /// The same, unless a solver cut them finer, or a gas took fewer.
    pub substeps: u64,
}

impl Run {
    fn simulation(&self) -> &Simulation {
        match &self.engine {
            Engine::Alone(simulation) => simulation,
            Engine::Coupled(coupled) => coupled.simulation(),
        }
    }

    /// Takes `steps` in the current rayon pool, handing the engine up to `batch` at a time, and at most a second's.
    pub fn time(&mut self, steps: u64, batch: usize) -> Timing {
        let all = [&self.surroundings; STEPS_PER_SECOND as usize];
        let substeps = self.simulation().substeps();
        let began = Instant::now();
        let batch = batch.clamp(1, all.len());
        for done in (0..steps).step_by(batch) {
            let steps = &all[..batch.min((steps - done) as usize)];
            match &mut self.engine {
                Engine::Alone(simulation) => simulation.advance(steps).expect(STABLE),
                Engine::Coupled(coupled) => steps.iter().for_each(|step| coupled.step(step)),
            }
        }
        Timing {
            elapsed: began.elapsed(),
            steps,
            substeps: Some(self.simulation().substeps() - substeps).filter(|&own| own > 0).unwrap_or(steps),
        }
    }

    /// The same bodies and particles, which now pass through each other.
    pub fn apart(mut self) -> Self {
        if let Engine::Coupled(coupled) = &mut self.engine {
            coupled.are_apart = true;
        }
        self
    }

    /// The living particles, or a gas's cells.
    pub fn count(&self) -> usize {
        self.cells.unwrap_or(self.simulation().particles(self.system).len())
    }

    /// A hash of every particle's state. It is the same on every machine.
    pub fn hash(&self) -> u64 {
        anim_math::hash_bytes(bytemuck::cast_slice(&self.simulation().snapshot(self.system).particles))
    }
}
