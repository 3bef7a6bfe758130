//! The order of work in a step.

use std::borrow::Borrow;
use std::ops::Range;

use anim_math::Columns;
use anim_math::simd::SimdLevel;

use crate::checkpoint::{Reader, Writer};
use crate::contacts::{self, ContactSolver};
use crate::emitters::{Births, Incident, Occasion, Progress, Witness};
use crate::flight::{Flight, Plan};
use crate::forces::MutualSolver;
use crate::matter::{Solver, Step};
use crate::particles::column;
use crate::pool::Pool;
use crate::system::Population;
use crate::{
    BadCheckpoint, Burst, Emitter, Event, GasField, MOST_PARTICLES, Matter, Particle, ParticleId, Particles,
    SimulationError, Snapshot, Surroundings, System, SystemId,
};

/// Longer batches save no more memory traffic, and their plans would crowd the cache.
const LONGEST_BATCH: usize = 120;

/// The dead fly on until a batch ends, so it is shorter where particles come and go.
const LONGEST_BATCH_WITH_BIRTHS: usize = 32;

/// After a longer pause, [`Simulation::update`] lets the rest go, so that one slow frame cannot cause another.
const LONGEST_CATCH_UP: f64 = 0.25;

/// Particle systems that step together at a fixed rate. It works in whichever rayon pool it is called from.
#[derive(Clone, Debug)]
pub struct Simulation {
    steps_per_second: u32,
    step: i64,
    /// The part of a step that [`Simulation::update`] has been given but has not taken.
    spare_steps: f64,
    level: SimdLevel,
    systems: Vec<Population>,
    emitters: Vec<Progress>,
    contacts: ContactSolver,
    mutual: MutualSolver,
    matter_substeps: u64,
    nursery: Particles,
    incidents: Vec<Incident>,
    /// The steps of the last [`Simulation::update`], for their memory.
    parts: Vec<Surroundings>,
}

impl Simulation {
    /// An empty simulation at time 0. A rate of zero counts as one.
    pub fn new(steps_per_second: u32) -> Self {
        Self {
            steps_per_second: steps_per_second.max(1),
            step: 0,
            spare_steps: 0.0,
            level: SimdLevel::best(),
            systems: Vec::new(),
            emitters: Vec::new(),
            contacts: ContactSolver::default(),
            mutual: MutualSolver::default(),
            matter_substeps: 0,
            nursery: Particles::new(column::COUNT),
            incidents: Vec::new(),
            parts: Vec::new(),
        }
    }

    /// Starts the clock at another step, which may be before time 0.
    pub fn starting_at(self, step: i64) -> Self {
        Self { step, ..self }
    }

    /// Uses another instruction set than the fastest. The results do not change.
    pub fn with_simd_level(self, level: SimdLevel) -> Self {
        Self { level, ..self }
    }

    /// Adds a system with no particles.
    pub fn add_system(&mut self, system: System) -> SystemId {
        let id = SystemId(self.systems.len() as u32);
        let particles = Particles::new(if system.collides { contacts::column::COUNT } else { column::COUNT });
        self.systems.push(Population {
            id,
            system,
            particles,
            matter: None,
            plans: Vec::new(),
            mutual: Columns::new(3),
            hits: Pool::default(),
            strikes: Pool::default(),
            reports_hits: false,
        });
        id
    }

    /// Adds a system of matter, with the particles that it starts with.
    pub fn add_matter(&mut self, matter: &Matter) -> SystemId {
        let (id, now) = (self.add_system(System::default()), self.time());
        let population = &mut self.systems[id.index()];
        population.matter = Some(Solver::new(matter, &mut population.particles, now));
        id
    }

    /// The air of a system that is a gas.
    pub fn gas(&self, system: SystemId) -> Option<&GasField> {
        if let Some(Solver::Gas(field)) = &self.systems.get(system.index())?.matter { Some(field) } else { None }
    }

    /// The number of the step that comes next.
    pub fn step(&self) -> i64 {
        self.step
    }

    /// The time now, in seconds.
    pub fn time(&self) -> f64 {
        self.time_after(0)
    }

    /// How many substeps the solvers of contacts and matter have taken since the simulation was made or restored.
    pub fn substeps(&self) -> u64 {
        self.contacts.substeps_taken() + self.matter_substeps
    }

    /// A system's particles. Panics if this simulation has no such system.
    pub fn particles(&self, system: SystemId) -> &Particles {
        &self.systems[system.index()].particles
    }

    /// A system's particles, to change. Panics if this simulation has no such system.
    pub fn particles_mut(&mut self, system: SystemId) -> &mut Particles {
        &mut self.systems[system.index()].particles
    }

    /// A copy of a system's particles in order of id. Panics if this simulation has no such system.
    pub fn snapshot(&self, system: SystemId) -> Snapshot {
        Snapshot::of(self.particles(system), self.time())
    }

    /// Adds a particle, born now.
    pub fn spawn(&mut self, system: SystemId, particle: Particle) -> Result<ParticleId, SimulationError> {
        self.spawn_all(system, [particle].into_iter())?;
        Ok(self.particles(system).ids()[self.particles(system).len() - 1])
    }

    /// Adds particles, born now, under consecutive ids.
    pub fn spawn_all(
        &mut self,
        system: SystemId,
        new: impl ExactSizeIterator<Item = Particle>,
    ) -> Result<(), SimulationError> {
        let now = self.time();
        with_room(&mut self.systems, system, new.len() as u64)?.particles.extend(new.map(|particle| (now, particle)));
        Ok(())
    }

    /// Makes the bursts of every emitter in `surroundings` at once, where the emitter's motion starts.
    pub fn burst_now(&mut self, surroundings: &Surroundings) -> Result<(), SimulationError> {
        let times = [self.time(), self.time_after(1)];
        self.emitters.resize(self.emitters.len().max(surroundings.emitters.len()), Progress::default());
        for (emitter, progress) in surroundings.emitters.iter().zip(&mut self.emitters) {
            let bursts = emitter.bursts.iter().map(|&burst| Burst { share: 0.0, ..burst }).collect();
            let emitter = Emitter { rate: 0.0, bursts, ..emitter.clone() };
            let births = Births::new(&emitter, *progress, Occasion::Schedule, times, self.steps_per_second);
            let population = with_room(&mut self.systems, emitter.system, births.count())?;
            self.nursery.clear();
            *progress = births.deliver(&mut self.nursery);
            population.particles.adopt(&mut self.nursery, [times[0]; 2], |_, _| ());
        }
        Ok(())
    }

    /// Takes one step for each of `steps`. Many at once are quicker than one at a time, and give the same bits.
    pub fn advance(&mut self, steps: &[impl Borrow<Surroundings> + Sync]) -> Result<(), SimulationError> {
        let is_coupled = self.systems.iter().any(|population| {
            population.system.collides || population.system.dies_on_hit || population.matter.is_some()
        }) || steps.iter().any(|step| step.borrow().couples_particles());
        if is_coupled {
            // Entering the pool once spares each of the many parallel passes a wake-up.
            rayon::scope(|_| steps.chunks(1).try_for_each(|step| self.advance_batch(step)))
        } else {
            let has_births = steps.iter().any(|step| !step.borrow().emitters.is_empty());
            let longest = if has_births { LONGEST_BATCH_WITH_BIRTHS } else { LONGEST_BATCH };
            steps.chunks(longest).try_for_each(|batch| self.advance_batch(batch))
        }
    }

    /// For a game loop: takes as many whole steps as have come due after `seconds` more, up to a quarter of a second's
    /// worth, and returns how many.
    ///
    /// The motions of emitters and colliders are spread over all of those steps, and bursts are made at once.
    pub fn update(&mut self, surroundings: &Surroundings, seconds: f64) -> Result<usize, SimulationError> {
        if seconds > 0.0 {
            self.spare_steps += seconds.min(LONGEST_CATCH_UP) * f64::from(self.steps_per_second);
        }
        let count = (self.spare_steps + 1e-9) as usize;
        self.spare_steps -= count as f64;
        self.burst_now(surroundings)?;
        let mut parts = std::mem::take(&mut self.parts);
        parts.resize_with(parts.len().max(count), Surroundings::default);
        for (index, part) in parts[..count].iter_mut().enumerate() {
            part.become_part_of(surroundings, [index, index + 1].map(|end| end as f32 / count as f32));
        }
        let outcome = self.advance(&parts[..count]);
        self.parts = parts;
        outcome.map(|()| count)
    }

    /// All of the solver's state, from which [`Simulation::restore`] goes on with the same bits.
    ///
    /// It is a cache, not a storage format: a release with another [`SOLVER_FINGERPRINT`](crate::SOLVER_FINGERPRINT)
    /// refuses it.
    pub fn checkpoint(&self) -> Vec<u8> {
        let mut writer = Writer::default();
        writer.value([self.step, self.steps_per_second.into()]);
        writer.value(self.spare_steps);
        writer.list(&self.emitters);
        self.systems.iter().for_each(|population| population.particles.save(&mut writer));
        self.contacts.save(&mut writer);
        self.systems.iter().flat_map(|population| &population.matter).for_each(|matter| matter.save(&mut writer));
        writer.finish()
    }

    /// Goes back, or forward, to a checkpoint of a simulation with the same rate, systems and columns.
    /// On failure nothing changes.
    pub fn restore(&mut self, checkpoint: &[u8]) -> Result<(), BadCheckpoint> {
        self.try_restore(checkpoint).ok_or(BadCheckpoint)
    }

    fn try_restore(&mut self, checkpoint: &[u8]) -> Option<()> {
        let mut reader = Reader::new(checkpoint)?;
        let ([step, rate], spare_steps, emitters) = (reader.value::<[i64; 2]>()?, reader.value()?, reader.list()?);
        let restored = self.systems.iter().map(|population| population.particles.restored(&mut reader));
        let particles = restored.collect::<Option<Vec<_>>>()?;
        let contacts = ContactSolver::restored(&mut reader)?;
        let matter =
            self.systems.iter().flat_map(|population| &population.matter).map(|matter| matter.restored(&mut reader));
        let matter = matter.collect::<Option<Vec<_>>>()?;
        let fits =
            self.systems.iter().zip(&particles).all(|(old, new)| {
                !old.matter.as_ref().is_some_and(Solver::is_woven) || old.particles.len() == new.len()
            });
        (fits && reader.is_finished() && rate == i64::from(self.steps_per_second)).then(|| {
            (self.step, self.spare_steps, self.emitters, self.contacts) = (step, spare_steps, emitters, contacts);
            self.systems.iter_mut().zip(particles).for_each(|(population, particles)| population.particles = particles);
            self.systems
                .iter_mut()
                .flat_map(|population| &mut population.matter)
                .zip(matter)
                .for_each(|(old, new)| *old = new);
            self.matter_substeps = 0;
        })
    }

    fn time_after(&self, steps: usize) -> f64 {
        (self.step + steps as i64) as f64 / f64::from(self.steps_per_second)
    }

    /// Where particles are coupled, `steps` is one step.
    fn advance_batch(&mut self, steps: &[impl Borrow<Surroundings>]) -> Result<(), SimulationError> {
        let (first, last_step) = (steps[0].borrow(), [self.time_after(steps.len() - 1), self.time_after(steps.len())]);
        self.plan(steps);
        for Population { id, system, particles, hits, reports_hits, .. } in &mut self.systems {
            *reports_hits = system.dies_on_hit || first.watches(*id, Event::Hit);
            hits.items().clear();
            particles.departures.clear();
        }
        self.mutual.solve(self.level, first, &mut self.systems);
        self.contacts.step(self.level, first, &mut self.systems)?;

        self.incidents.clear();
        // The rest of the batch is still flown after a blow-up, in case something else blows up sooner.
        let mut outcome = Ok(());
        for Population { id, system, particles, matter, plans, mutual, hits, reports_hits, .. } in &mut self.systems {
            let mutual = (!mutual.is_empty()).then_some(&*mutual);
            if let Some(solver) = matter {
                let step = Step {
                    level: self.level,
                    surroundings: first,
                    system: *id,
                    plan: &plans[0],
                    mutual,
                    number: self.step,
                };
                self.matter_substeps += u64::from(solver.step(&step, particles)?);
            } else if !system.collides {
                let flight = Flight {
                    level: self.level,
                    integrator: system.integrator,
                    plans: &plans[..steps.len()],
                    mutual,
                    are_newborn: false,
                    hits: reports_hits.then_some(hits),
                };
                outcome = earlier(outcome, flight.run(*id, particles));
            }
            let mut witness = Witness::new(first, *id, &mut self.incidents);
            for (row, contact) in hits.items().drain(..) {
                witness.sees(Event::Hit, particles.ids()[row], Particle { position: contact, ..particles.at(row) });
                if system.dies_on_hit {
                    particles.expire(row, contact);
                }
            }
            particles.remove_dead(last_step, |id, particle| witness.sees(Event::Death, id, particle));
        }

        for (index, step) in steps.iter().enumerate() {
            outcome = earlier(outcome, self.emit(step.borrow(), index..steps.len(), Occasion::Schedule));
        }
        outcome?;
        if !self.incidents.is_empty() {
            let mut incidents = std::mem::take(&mut self.incidents);
            incidents.sort_unstable_by_key(|incident| (incident.id, incident.system, incident.event == Event::Death));
            self.emit(first, 0..1, Occasion::Incidents(&incidents))?;
            self.incidents = incidents;
        }
        self.step += steps.len() as i64;
        Ok(())
    }

    fn plan(&mut self, steps: &[impl Borrow<Surroundings>]) {
        let seconds = 1.0 / self.steps_per_second as f32;
        for (index, step) in steps.iter().enumerate() {
            let times = [self.time_after(index), self.time_after(index + 1)];
            for Population { id, plans, matter, .. } in &mut self.systems {
                plans.resize_with(plans.len().max(index + 1), Plan::default);
                plans[index].prepare(step.borrow(), (*id, matter.is_some()), times, seconds);
                if let [.., before, plan] = &mut plans[..=index] {
                    plan.follow(before);
                }
            }
        }
    }

    /// Makes the particles that are born in the first of the batch's `steps`, and flies them through the rest.
    fn emit(
        &mut self,
        surroundings: &Surroundings,
        steps: Range<usize>,
        occasion: Occasion<'_>,
    ) -> Result<(), SimulationError> {
        let [times, last_step] =
            [steps.start, steps.end - 1].map(|step| [self.time_after(step), self.time_after(step + 1)]);
        self.emitters.resize(self.emitters.len().max(surroundings.emitters.len()), Progress::default());
        let mut outcome = Ok(());
        for (emitter, progress) in surroundings.emitters.iter().zip(&mut self.emitters) {
            let births = Births::new(emitter, *progress, occasion, times, self.steps_per_second);
            let Population { system, particles, plans, hits, .. } =
                with_room(&mut self.systems, emitter.system, births.count())?;
            self.nursery.clear();
            *progress = births.deliver(&mut self.nursery);
            let flight = Flight {
                level: self.level,
                integrator: if system.collides { crate::Integrator::SymplecticEuler } else { system.integrator },
                plans: &plans[steps.clone()],
                mutual: None,
                are_newborn: true,
                hits: Some(hits),
            };
            outcome = earlier(outcome, flight.run(emitter.system, &mut self.nursery));
            let mut witness = Witness::new(surroundings, emitter.system, &mut self.incidents);
            if let Occasion::Incidents(_) = occasion {
                // These are born as the step ends. Were they watched, a trigger could feed on itself for ever.
                witness.looks_away();
            }
            for (row, contact) in hits.items().drain(..) {
                let id = ParticleId(particles.next_id().0 + row as u64);
                witness.sees(Event::Hit, id, Particle { position: contact, ..self.nursery.at(row) });
                if system.dies_on_hit {
                    self.nursery.expire(row, contact);
                } else {
                    // Snapshots trace a newborn back along its velocity, which would now lead into the collider.
                    self.nursery.delay_birth(row, times[1]);
                }
            }
            particles.adopt(&mut self.nursery, last_step, |id, particle| witness.sees(Event::Death, id, particle));
        }
        outcome
    }
}

/// The earlier of two failures, and of two blow-ups at one time, that of the first system.
fn earlier(first: Result<(), SimulationError>, second: Result<(), SimulationError>) -> Result<(), SimulationError> {
    use SimulationError::BlowUp;
    match (&first, &second) {
        (Err(BlowUp { system, time }), Err(BlowUp { system: other, time: then })) if (then, other) < (time, system) => {
            second
        }
        _ => first.and(second),
    }
}

fn with_room(systems: &mut [Population], system: SystemId, count: u64) -> Result<&mut Population, SimulationError> {
    let population = systems.get_mut(system.index()).ok_or(SimulationError::NoSuchSystem { system })?;
    let has_room = count <= (MOST_PARTICLES - population.particles.len()) as u64;
    if has_room { Ok(population) } else { Err(SimulationError::TooManyParticles { system }) }
}
