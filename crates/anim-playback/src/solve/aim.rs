//! `[aim]`. Its trial shots are flown by the engine itself, among the very surroundings that the real one will meet.

use anim_math::{Content, Vec3};
use anim_model::inputs::particle_steps;
use anim_model::tasks::{AimTask, failure};
use anim_model::{Model, Result, Results};
use anim_particles::{Burst, Emitter, EmitterShape, Force, Simulation, Surroundings, System, SystemId};
use anim_spacetime::{Aim, Solution};

use super::context::SolveContext;

/// `results` hold the rigid bodies up to its arrival.
pub(super) fn solve(
    task: &AimTask,
    model: &Model,
    results: &Results,
    context: &mut SolveContext<'_>,
) -> Result<Solution> {
    let effects = model.effects();
    let rate = model.settings().steps_per_second;
    let system = effects.emitters[task.emitter].table.particles;
    let (island, own) =
        effects.place_of(system).ok_or_else(|| task.name.origin.error("its emitter has no particles"))?;
    let island = &effects.islands[island];
    // A birth on the line between two steps ends the earlier, as a burst's does.
    let first = ((task.launch * f64::from(rate) - 1e-6).ceil() as i64 - 1).max(model.settings().clock().first_step);
    let [before, last] = model.settings().clock().steps_around(task.table.time);
    let steps = particle_steps(model, results, first..last.max(first + 1));
    let mut steps = steps.map(|step| Ok(step?.surroundings(model, island))).collect::<Result<Vec<_>>>()?;

    let place = island.emitters.partition_point(|&emitter| emitter < task.emitter);
    let mut gun = steps[0].emitters[place].clone();
    let source = &effects.emitters[task.emitter].table;
    let has_burst = source.bursts.iter().flatten().any(|own| own.1 > 0 && (own.0 - task.launch).abs() < 1e-6);
    let is_flowing = steps.iter().take(2).any(|step| step.emitters[place].rate > 0.0);
    let refusal = |fault: String| task.name.origin.error(format!("`{}` cannot be done: {fault}", task.name.text));
    let life = f64::from(*gun.lifetime.end());
    let flight = task.table.time - task.launch;
    if !(has_burst || is_flowing || source.trigger.is_some()) {
        return Err(refusal(format!("no particle is born at its launch at {} s", task.launch))
            .with_help("give the emitter a burst at that time, or a `rate`"));
    } else if life < flight {
        return Err(refusal(format!("its particle dies {:.3} s before it is to arrive", flight - life))
            .with_help("raise the `lifetime`"));
    }
    let middle = |range: &std::ops::RangeInclusive<f32>| {
        range.start().midpoint(*range.end())..=range.start().midpoint(*range.end())
    };
    (gun.rate, gun.spread, gun.outward, gun.shape, gun.trigger) = (0.0, 0.0, 0.0, EmitterShape::Point, None);
    (gun.mass, gun.radius, gun.lifetime) = (middle(&gun.mass), middle(&gun.radius), f32::INFINITY..=f32::INFINITY);
    gun.bursts = vec![Burst::new((task.launch * f64::from(rate) - first as f64) as f32, 1)];
    for step in &mut steps {
        step.emitters.clear();
        step.bodies.clear();
        step.forces
            .retain(|force| !matches!(force.what.0[0], Force::Gravitation(_) | Force::Flock(_) | Force::Springs(_)));
    }
    let integrator = effects.systems[system.index()].particles().map(|table| table.integrator).unwrap_or_default();
    let mut empty = Simulation::new(rate).starting_at(first);
    (0..=own.index()).for_each(|_| _ = empty.add_system(System::free(integrator)));

    let mut aim = Aim::new(gun.motion.0[0].translation, task.table.position, [task.launch, task.table.time]);
    aim.preferred = gun.velocity.0[0];
    let inputs = (&aim, &gun, (integrator, rate, anim_particles::SOLVER_FINGERPRINT), &steps).content_hash();
    let trials = Trials { empty, own, gun, steps, before: (before - first).max(1) as usize, time: task.table.time };
    let outcome =
        context.answer(&task.table(), inputs, |_, _| aim.solve(|launches| trials.fly(launches).unwrap_or_default()))?;
    outcome.map_err(|error| failure(&task.name, &error, |_, _| None))
}

struct Trials {
    empty: Simulation,
    own: SystemId,
    gun: Emitter,
    steps: Vec<Surroundings>,
    /// How many of those end by the time of arrival.
    before: usize,
    time: f64,
}

impl Trials {
    /// None if they blow up.
    fn fly(&self, launches: &[Vec3]) -> Option<Vec<Vec3>> {
        let mut simulation = self.empty.clone();
        let mut first = self.steps[0].clone();
        first.emitters.extend(launches.iter().map(|&launch| {
            let mut gun = self.gun.clone();
            gun.velocity = launch.into();
            gun
        }));
        simulation.advance(&[first]).and_then(|()| simulation.advance(&self.steps[1..self.before])).ok()?;
        let mut arrived = simulation.snapshot(self.own);
        if self.before < self.steps.len() {
            simulation.advance(&self.steps[self.before..]).ok()?;
            arrived = arrived.interpolate(&simulation.snapshot(self.own), self.time);
        }
        Some(arrived.particles.iter().map(|particle| particle.position).collect())
    }
}
