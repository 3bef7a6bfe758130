//! One system of a scene, stepped by hand.

use std::sync::Arc;

use anim_model::effects::Island;
use anim_model::{Cause, Diagnostic, ParticleSystemId, Result};
use anim_particles::{Particle, Particles, Simulation, SimulationError, SystemId};

use super::inputs::{BATCH, Inputs, opening};
use crate::Playback;

/// A live simulation of a system, and of all that it meets, among a scene's forces, colliders and emitters. It takes
/// particles from outside, and goes on past the scene's end. A clone shares the particles until one of the two changes them.
#[derive(Clone, Debug)]
pub struct Stepper {
    playback: Playback,
    id: ParticleSystemId,
    island: usize,
    system: SystemId,
    simulation: Arc<Simulation>,
}

impl Stepper {
    /// At the scene's time 0.
    pub fn new(playback: Playback, id: ParticleSystemId) -> Result<Self> {
        let effects = playback.model().effects();
        let refusal = |why: &str| Diagnostic::new(Cause::Input, why);
        let (island, system) =
            effects.place_of(id).ok_or_else(|| refusal("that particle system is of another scene"))?;
        if effects.world() == Some(island) {
            return Err(
                refusal("a system that pushes rigid bodies cannot be stepped by hand").with_help("give it `affects`")
            );
        }
        let simulation = Arc::new(opening(&playback)?.start(&effects.islands[island])?);
        let mut stepper = Self { playback, id, island, system, simulation };
        stepper.advance(stepper.simulation.step().unsigned_abs(), || true)?;
        Ok(stepper)
    }

    /// Its time, in seconds.
    pub fn time(&self) -> f64 {
        self.simulation.time()
    }

    /// The system's particles.
    pub fn particles(&self) -> &Particles {
        self.simulation.particles(self.system)
    }

    /// The same, to change.
    pub fn particles_mut(&mut self) -> &mut Particles {
        Arc::make_mut(&mut self.simulation).particles_mut(self.system)
    }

    /// Adds `count` particles. `make` is given each one's number, and a particle as the system's table has it.
    pub fn spawn(&mut self, count: usize, make: impl Fn(usize, Particle) -> Particle) -> Result<()> {
        let model = self.playback.model();
        let system = &model.effects().systems[self.id.index()];
        let usual = system.newborn(&model.keyed_at(self.time())?.values);
        let usual = usual
            .ok_or_else(|| Diagnostic::new(Cause::Input, format!("a `{}` takes no more particles", system.group)))?;
        let spawned =
            Arc::make_mut(&mut self.simulation).spawn_all(self.system, (0..count).map(|index| make(index, usual)));
        spawned.map_err(|error| self.explain(&error))
    }

    /// Takes `steps` of the scene's steps, or stops early, between two, once `may_go_on` is false.
    pub fn advance(&mut self, steps: u64, may_go_on: impl Fn() -> bool) -> Result<()> {
        let end = self.simulation.step().saturating_add_unsigned(steps);
        while self.simulation.step() < end && may_go_on() {
            let now = self.simulation.step();
            let mut inputs = Inputs::default();
            let inputs = inputs.get(&self.playback, now..end.min(now + BATCH))?.iter();
            let surroundings: Vec<_> =
                inputs.map(|step| step.surroundings(self.playback.model(), self.island())).collect();
            Arc::make_mut(&mut self.simulation).advance(&surroundings).map_err(|error| self.explain(&error))?;
        }
        Ok(())
    }

    fn island(&self) -> &Island {
        &self.playback.model().effects().islands[self.island]
    }

    fn explain(&self, error: &SimulationError) -> Diagnostic {
        let model = self.playback.model();
        model.effects().explain(self.island(), model.settings().steps_per_second, error)
    }
}
