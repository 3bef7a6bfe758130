//! `[aim]`. Its trial shots are flown by the engine itself, among the very surroundings that the real one will meet.

use anim_math::Vec3;
use anim_particles::{Burst, Emitter, EmitterShape, Force, Simulation, Surroundings, System, SystemId};
use anim_spacetime::{Aim, Solution};

use super::{Desk, failure};
use crate::bake::Schedule;
use crate::document::{Item, join_path};
use crate::property::{Keyed, Name, Reader};
use crate::scene::Depth;
use crate::simulate::Effects;
use crate::tables::settings::Settings;
use crate::tables::task;
use crate::{Result, Scene};

const MOST_STEPS: f64 = 20_000.0;

#[derive(Debug)]
pub(crate) struct AimTask {
    pub(crate) name: Name,
    pub(crate) table: task::Aim,
    /// Among the scene's.
    emitter: usize,
    pub(crate) velocity: Keyed<Vec3>,
    launch: f64,
}

impl AimTask {
    pub(crate) fn read_all(
        root: &Item,
        settings: &Settings,
        effects: &Effects,
        reader: &mut Reader,
    ) -> Result<Vec<Self>> {
        let (names, mut aims) =
            (effects.emitters.iter().map(|source| source.name.text.clone()).zip(0..).collect(), Vec::<Self>::new());
        for (name, table) in reader.group::<task::Aim>(root, "aim")? {
            let emitter = table.emitter.find("emitter", &names)?;
            let source = &effects.emitters[emitter].table;
            let launch = table.launch.or(source.bursts.iter().flatten().next().map(|burst| burst.0)).unwrap_or(0.0);
            let fault = match effects.systems[source.particles.0].particles() {
                _ if !table.enabled => continue,
                _ if aims.iter().any(|other| other.emitter == emitter) => "its emitter already has an aim".to_owned(),
                _ if source.speed.is_some() => {
                    "its emitter has a `speed`, which would replace the one that is found".to_owned()
                }
                _ if launch < -settings.preroll || table.time <= launch || table.time > settings.duration => {
                    format!("it must arrive after its launch at {launch} s, and both within the scene")
                }
                _ if (table.time - launch) * f64::from(settings.steps_per_second) > MOST_STEPS => {
                    format!("its flight has a limit of {MOST_STEPS} steps")
                }
                Some(particles) if !particles.collide => {
                    aims.push(Self { name, table, emitter, velocity: source.velocity, launch });
                    continue;
                }
                _ => "only particles that do not collide with each other can be aimed".to_owned(),
            };
            return Err(name.origin.error(format!("`{}` cannot be solved: {fault}", name.text)));
        }
        Ok(aims)
    }

    pub(crate) fn table(&self) -> String {
        join_path("aim", &self.name.text)
    }

    pub(crate) fn solve(&self, scene: &Scene, desk: &mut Desk<'_>) -> Result<Solution> {
        let (effects, rate) = (&scene.parts.effects, scene.parts.settings.steps_per_second);
        let system = effects.emitters[self.emitter].table.particles;
        let (island, own) = effects
            .islands
            .iter()
            .find_map(|island| Some((island, island.own_id(system)?)))
            .ok_or_else(|| self.name.origin.error("its emitter has no particles"))?;
        // A birth on the line between two steps ends the earlier, as a burst's does.
        let first = ((self.launch * f64::from(rate) - 1e-6).ceil() as i64 - 1).max(scene.parts.settings.first_step());
        let [before, last] = Schedule::new(scene).steps_around(self.table.time);
        let mut steps = island.inputs_at(scene, first..last.max(first + 1), Depth::Simulated)?;

        let place = effects.emitters[..self.emitter]
            .iter()
            .filter(|source| island.own_id(source.table.particles).is_some())
            .count();
        let mut gun = steps[0].emitters[place].clone();
        let source = &effects.emitters[self.emitter].table;
        let has_burst = source.bursts.iter().flatten().any(|own| own.1 > 0 && (own.0 - self.launch).abs() < 1e-6);
        let is_flowing = steps.iter().take(2).any(|step| step.emitters[place].rate > 0.0);
        let refusal = |fault: String| self.name.origin.error(format!("`{}` cannot be done: {fault}", self.name.text));
        let (life, flight) = (f64::from(*gun.lifetime.end()), self.table.time - self.launch);
        if !(has_burst || is_flowing || source.trigger.is_some()) {
            return Err(refusal(format!("no particle is born at its launch at {} s", self.launch))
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
        gun.bursts = vec![Burst::new((self.launch * f64::from(rate) - first as f64) as f32, 1)];
        for step in &mut steps {
            step.emitters.clear();
            step.forces.retain(|force| {
                !matches!(force.what.0[0], Force::Gravitation(_) | Force::Flock(_) | Force::Springs(_))
            });
        }
        let integrator = effects.systems[system.0].particles().map(|table| table.integrator).unwrap_or_default();
        let mut empty = Simulation::new(rate).starting_at(first);
        (0..=own.index()).for_each(|_| _ = empty.add_system(System::free(integrator)));

        let mut aim = Aim::new(gun.motion.0[0].translation, self.table.position, [self.launch, self.table.time]);
        aim.preferred = gun.velocity.0[0];
        let inputs = format!("{aim:?} {gun:?} {integrator:?} {rate} {} {steps:?}", anim_particles::SOLVER_FINGERPRINT);
        let trials = Trials { empty, own, gun, steps, before: (before - first).max(1) as usize, time: self.table.time };
        let outcome = desk
            .answer((&self.table(), &inputs), |_, _| aim.solve(|launches| trials.fly(launches).unwrap_or_default()))?;
        outcome.map_err(|error| failure(&self.name, &error, |_, _| None))
    }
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
        let (mut simulation, mut first) = (self.empty.clone(), self.steps[0].clone());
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
