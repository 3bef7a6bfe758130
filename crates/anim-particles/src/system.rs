//! Systems: sets of particles that are stepped in one way.

use anim_math::{Columns, Vec3};

use crate::Particles;
use crate::contacts::Strike;
use crate::flight::Plan;
use crate::matter::Solver;
use crate::pool::Pool;

/// A system's place in its simulation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SystemId(pub(crate) u32);

impl SystemId {
    /// How many systems were added before this one.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// How free particles take a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Integrator {
    /// Explicit Euler: moves by the old velocity. First order, and gains energy.
    Euler,
    /// Moves by the new velocity. First order, and keeps orbits and springs bounded.
    #[default]
    SymplecticEuler,
    /// Classical Runge-Kutta. Fourth order; evaluates every force four times.
    Rk4,
}

/// What is fixed about a system for its whole life.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct System {
    /// Not used where the system collides: the contact solver has its own scheme.
    pub integrator: Integrator,
    /// Whether its particles collide with each other, and with those of other such systems.
    pub collides: bool,
    /// Whether a particle dies when it hits a collider.
    pub dies_on_hit: bool,
}

impl System {
    /// Particles that pass through each other.
    pub fn free(integrator: Integrator) -> Self {
        Self { integrator, ..Self::default() }
    }

    /// Spheres that collide with each other.
    pub fn colliding() -> Self {
        Self { collides: true, ..Self::default() }
    }
}

/// A system with its particles, and its working memory for the steps in hand.
#[derive(Clone, Debug)]
pub(crate) struct Population {
    pub(crate) id: SystemId,
    pub(crate) system: System,
    pub(crate) particles: Particles,
    /// None for free or colliding particles.
    pub(crate) matter: Option<Solver>,
    /// One for each step of the batch.
    pub(crate) plans: Vec<Plan>,
    /// Accelerations by mutual forces, three columns to a stage; no rows where there are none.
    pub(crate) mutual: Columns,
    /// The particles that hit a collider in this step, by row, and where.
    pub(crate) hits: Pool<(usize, Vec3)>,
    /// The same in the making, for a colliding system.
    pub(crate) strikes: Pool<Strike>,
    /// Whether anything asks for this step's hits.
    pub(crate) reports_hits: bool,
}
