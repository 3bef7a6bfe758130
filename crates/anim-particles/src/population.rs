//! A system with its particles, as the solvers are handed it.

use anim_math::{Columns, SimdLevel};

use crate::matter::{LiquidSolver, Solver, Step, Woven};
use crate::plan::{Plan, Precedent};
use crate::pool::Pool;
use crate::touches::RowTouch;
use crate::{Affects, Hit, Particles, SimulationError, Surroundings, System, SystemId};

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
    /// The greatest acceleration in those that is a load from another solver, in m/s².
    pub(crate) peak_load: f32,
    pub(crate) precedent: Precedent,
    /// What colliders did to the particles in this step.
    pub(crate) touches: Pool<RowTouch>,
    /// Whether anything asks for those.
    pub(crate) reports_touches: bool,
    /// Since the caller last asked for steps.
    pub(crate) hits: Vec<Hit>,
    /// The most particles for which memory is known to be there.
    pub(crate) assured: usize,
    /// The other systems that it may push and be pushed by.
    pub(crate) affects: Affects,
}

/// What is the same for every system in a step.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) level: SimdLevel,
    pub(crate) surroundings: &'a Surroundings,
    pub(crate) number: i64,
    pub(crate) seconds: f32,
}

impl Population {
    /// If it is of matter: its solver, the step in hand, and its particles.
    pub(crate) fn solver<'a>(
        &'a mut self,
        context: Context<'a>,
    ) -> Option<(&'a mut Solver, Step<'a>, &'a mut Particles)> {
        let Context { level, surroundings, number, .. } = context;
        let step = Step { level, surroundings, system: self.id, plan: &self.plans[0], mutual: &self.mutual, number };
        Some((self.matter.as_mut()?, step, &mut self.particles))
    }

    pub(crate) fn woven(&self) -> Option<&Woven> {
        if let Some(Solver::Woven(woven)) = &self.matter { Some(woven) } else { None }
    }

    pub(crate) fn liquid(&self) -> Option<&LiquidSolver> {
        if let Some(Solver::Liquid(liquid)) = &self.matter { Some(liquid) } else { None }
    }

    /// Whether neither's `affects` leaves the other out.
    pub(crate) fn meets(&self, other: &Self) -> bool {
        self.id != other.id && self.affects.includes(other.id) && other.affects.includes(self.id)
    }

    /// Fails if `more` particles would not fit in memory.
    pub(crate) fn check_memory(&mut self, more: usize) -> Result<(), SimulationError> {
        const FREE_BYTES: usize = 64;
        const COLLIDING_BYTES: usize = 450;
        let count = self.particles.len() + more;
        if count > self.assured {
            self.assured = count + count / 16;
            // Newborns have columns of their own at first, and a table that grows is there twice for a moment.
            let own = if self.system.collides || self.matter.is_some() { COLLIDING_BYTES } else { 0 };
            let bytes = (self.assured + more) * FREE_BYTES + (self.assured - self.particles.len()) * own;
            if !anim_math::can_allocate(bytes) {
                self.assured = 0;
                return Err(SimulationError::OutOfMemory { system: self.id, count });
            }
        }
        Ok(())
    }
}
