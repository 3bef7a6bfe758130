//! The order of work in a step.

use std::borrow::Borrow;
use std::ops::Range;

use anim_math::Columns;
use anim_math::simd::SimdLevel;
use rayon::prelude::*;

use crate::baths;
use crate::checkpoint::{Reader, Writer};
use crate::contacts::ContactSolver;
use crate::coupling::Coupler;
use crate::emitters::{Births, EventRecord, EventSink, Occasion, Progress};
use crate::flight::{Flight, Tile};
use crate::frames::FrameClock;
use crate::matter::Solver;
use crate::mutual::MutualSolver;
use crate::plan::{Plan, Precedent, Turn};
use crate::pool::Pool;
use crate::population::{Context, Population};
use crate::touches::Observers;
use crate::{
    Affects, BadCheckpoint, Burst, Correction, Emitter, Event, GasField, Hit, Integrator, Load, MOST_PARTICLES, Matter,
    Particle, ParticleId, Particles, SimulationError, Snapshot, Surroundings, System, SystemId,
};

/// Longer batches save no more memory traffic, and their plans would crowd the cache.
const LONGEST_BATCH: usize = 120;

/// The dead fly on until a batch ends, so it is shorter where particles come and go.
const LONGEST_BATCH_WITH_BIRTHS: usize = 32;

/// Particle systems that step together at a fixed rate. It works in whichever rayon pool it is called from.
#[derive(Clone, Debug)]
pub struct Simulation {
    steps_per_second: u32,
    step: i64,
    clock: FrameClock,
    level: SimdLevel,
    systems: Vec<Population>,
    emitters: Vec<Progress>,
    contacts: ContactSolver,
    mutual: MutualSolver,
    coupler: Coupler,
    matter_substeps: u64,
    nursery: Particles,
    events: Vec<EventRecord>,
    loads: Vec<Load>,
    tiles: Pool<Box<Tile>>,
}

impl Simulation {
    /// An empty simulation at time 0. A rate of zero counts as one.
    pub fn new(steps_per_second: u32) -> Self {
        Self {
            steps_per_second: steps_per_second.max(1),
            step: 0,
            clock: FrameClock::default(),
            level: SimdLevel::best(),
            systems: Vec::new(),
            emitters: Vec::new(),
            contacts: ContactSolver::default(),
            mutual: MutualSolver::default(),
            coupler: Coupler::default(),
            matter_substeps: 0,
            nursery: Particles::new(System::default()),
            events: Vec::new(),
            loads: Vec::new(),
            tiles: Pool::default(),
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
        self.systems.push(Population {
            peak_load: 0.0,
            assured: 0,
            affects: Affects::All,
            id,
            system,
            particles: Particles::new(system),
            matter: None,
            plans: Vec::new(),
            mutual: Columns::new(3),
            precedent: Precedent::default(),
            touches: Pool::default(),
            reports_touches: false,
            hits: Vec::new(),
        });
        id
    }

    /// Adds a system of matter, with the particles that it starts with.
    pub fn add_matter(&mut self, matter: &Matter) -> SystemId {
        let id = self.add_system(System::default());
        let now = self.time();
        let population = &mut self.systems[id.index()];
        population.matter = Some(Solver::new(matter, &mut population.particles, now));
        id
    }

    /// Lets a system push, and be pushed by, only the matter and particles that it `affects`. Colliding particles meet each
    /// other regardless. Panics if this simulation has no such system.
    pub fn set_affects(&mut self, system: SystemId, affects: Affects) {
        let population = &mut self.systems[system.index()];
        population.affects = affects;
        if let Some(Solver::Liquid(liquid)) = &mut population.matter {
            liquid.leader = None;
        }
    }

    /// What the last step made of the trial of each of [`Surroundings::bodies`].
    pub fn corrections(&self) -> &[Correction] {
        &self.coupler.corrections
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
        let mut snapshot = Snapshot::of(self.particles(system), self.time());
        if let Some(gas) = self.gas(system) {
            snapshot.temperatures = snapshot.particles.iter().map(|own| gas.temperature_at(own.position)).collect();
        }
        snapshot
    }

    /// The hits of a system that [records them](System::records_hits), in the steps of the last call to
    /// [`Simulation::advance`] or [`Simulation::update`]. They are in order of step. Panics if there is no such system.
    pub fn hits(&self, system: SystemId) -> &[Hit] {
        &self.systems[system.index()].hits
    }

    /// What the systems that [record loads](System::records_loads) gave each collider in those steps, by its place in
    /// [`Surroundings::colliders`]. It is empty if there were no steps, or no system records loads.
    pub fn loads(&self) -> &[Load] {
        &self.loads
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
            *progress = births.deliver(self.level, &mut self.nursery);
            population.particles.adopt(&mut self.nursery, [times[0]; 2], |_, _| ());
        }
        Ok(())
    }

    /// Takes one step for each of `steps`. Many at once are quicker than one at a time, and give the same bits.
    pub fn advance(&mut self, steps: &[impl Borrow<Surroundings> + Sync]) -> Result<(), SimulationError> {
        self.loads.clear();
        self.systems.iter_mut().for_each(|population| population.hits.clear());
        let is_coupled =
            self.systems.iter().any(|Population { system, matter, .. }| {
                system.collides || system.dies_on_hit || system.records_hits || system.records_loads || matter.is_some()
            }) || steps.iter().any(|step| step.borrow().couples_particles() || !step.borrow().bodies.is_empty());
        let has_births = steps.iter().any(|step| !step.borrow().emitters.is_empty());
        let longest = match (is_coupled, has_births) {
            (true, _) => 1,
            (false, true) => LONGEST_BATCH_WITH_BIRTHS,
            (false, false) => LONGEST_BATCH,
        };
        // Entering the pool once spares each of the many parallel passes a wake-up.
        rayon::scope(|_| {
            steps.chunks(longest).try_for_each(|batch| self.advance_batch(batch))?;
            self.contacts.publish(self.level, &mut self.systems);
            Ok(())
        })
    }

    /// For a game loop: takes as many whole steps as have come due after `seconds` more, up to a quarter of a second's
    /// worth, and returns how many.
    ///
    /// `surroundings` describes those `seconds`: what moves in it has its true velocity in every step, however the
    /// frames and the steps fall. Bursts are made at once.
    pub fn update(&mut self, surroundings: &Surroundings, seconds: f64) -> Result<usize, SimulationError> {
        self.burst_now(surroundings)?;
        let mut clock = std::mem::take(&mut self.clock);
        let steps = clock.cut(surroundings, seconds, self.steps_per_second);
        let outcome = self.advance(steps).map(|()| steps.len());
        self.clock = clock;
        outcome
    }

    /// All of the solver's state, from which [`Simulation::restore`] goes on with the same bits.
    ///
    /// It is a cache, not a storage format: a release with another [`SOLVER_FINGERPRINT`](crate::SOLVER_FINGERPRINT)
    /// refuses it.
    pub fn checkpoint(&self) -> Vec<u8> {
        let mut writer = Writer::default();
        writer.value([self.step, self.steps_per_second.into()]);
        self.clock.save(&mut writer);
        writer.list(&self.emitters);
        self.systems.iter().for_each(|population| population.particles.save(&mut writer));
        self.systems.iter().for_each(|population| population.precedent.save(&mut writer));
        self.contacts.save(&mut writer);
        self.coupler.save(&mut writer);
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
        let [step, rate] = reader.value::<[i64; 2]>()?;
        let clock = FrameClock::restored(&mut reader)?;
        let emitters = reader.list()?;
        let restored = self.systems.iter().map(|population| population.particles.restored(&mut reader));
        let particles = restored.collect::<Option<Vec<_>>>()?;
        let precedents = self.systems.iter().map(|_| Precedent::restored(&mut reader)).collect::<Option<Vec<_>>>()?;
        let contacts = ContactSolver::restored(&mut reader)?;
        let coupler = Coupler::restored(&mut reader)?;
        let matter =
            self.systems.iter().flat_map(|population| &population.matter).map(|matter| matter.restored(&mut reader));
        let matter = matter.collect::<Option<Vec<_>>>()?;
        let fits = self
            .systems
            .iter()
            .zip(&particles)
            .all(|(old, new)| old.woven().is_none() || old.particles.len() == new.len());
        (fits && reader.is_finished() && rate == i64::from(self.steps_per_second)).then(|| {
            self.step = step;
            self.clock = clock;
            self.emitters = emitters;
            self.contacts = contacts;
            self.coupler = coupler;
            for ((population, particles), precedent) in self.systems.iter_mut().zip(particles).zip(precedents) {
                (population.particles, population.precedent) = (particles, precedent);
            }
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
        let first = steps[0].borrow();
        let last_step = [self.time_after(steps.len() - 1), self.time_after(steps.len())];
        self.plan(steps);
        for Population { id, system, particles, touches, reports_touches, .. } in &mut self.systems {
            *reports_touches = system.dies_on_hit
                || system.records_hits
                || system.records_loads
                || Event::Hit.is_watched(&first.emitters, *id);
            touches.items().clear();
            particles.departures.clear();
            if system.records_loads {
                self.loads.resize(self.loads.len().max(first.colliders.len()), Load::default());
            }
        }
        let seconds = 1.0 / self.steps_per_second as f32;
        let context = Context { level: self.level, surroundings: first, number: self.step, seconds };
        let has_exchange = Coupler::is_needed(first, &self.systems);
        if first.couples_particles() || has_exchange {
            self.contacts.publish(self.level, &mut self.systems);
        }
        Coupler::make_room(context, &mut self.systems);
        self.mutual.solve(self.level, first, &mut self.systems);
        self.coupler.begin(context, &mut self.systems);
        self.contacts.step(self.level, first, &mut self.systems)?;
        let is_read = |own: &Population| has_exchange || own.reports_touches || own.particles.may_die_by(last_step[1]);
        if self.systems.iter().any(|own| own.system.collides && is_read(own)) {
            self.contacts.publish(self.level, &mut self.systems);
        }

        let count = steps.len();
        let take_steps = |population: &mut Population| match take_own_steps(population, context, count, &self.tiles) {
            Ok(substeps) => (substeps, Ok(())),
            Err(error) => (0, Err(error)),
        };
        // The rest of the batch is still flown after a blow-up, in case something else blows up sooner.
        let all = self.systems.par_iter_mut().map(take_steps);
        let (substeps, mut outcome) = all.reduce(|| (0, Ok(())), |a, b| (a.0 + b.0, earlier(a.1, b.1)));
        self.matter_substeps += u64::from(substeps);
        if outcome.is_ok() {
            self.matter_substeps += u64::from(baths::step(context, &mut self.systems)?);
            self.matter_substeps += self.coupler.finish(context, &mut self.systems, &mut self.contacts)?;
        }

        self.events.clear();
        for Population { id, system, particles, touches, hits, .. } in &mut self.systems {
            let mut sink = EventSink::new(&first.emitters, *id, &mut self.events);
            let observers =
                Observers { system: *system, time: last_step[1], sink: &mut sink, hits, loads: &mut self.loads };
            observers.see(touches.items(), particles, 0, |_, _| ());
            particles.remove_dead(last_step, |id, particle| sink.sees(Event::Death, id, particle));
        }

        for (index, step) in steps.iter().enumerate() {
            outcome = earlier(outcome, self.emit(step.borrow(), index..steps.len(), Occasion::Schedule));
        }
        outcome?;
        if !self.events.is_empty() {
            let mut events = std::mem::take(&mut self.events);
            events.sort_unstable_by_key(|record| (record.id, record.system, record.event == Event::Death));
            self.emit(first, 0..1, Occasion::Incidents(&events))?;
            self.events = events;
        }
        self.step += steps.len() as i64;
        Ok(())
    }

    fn plan(&mut self, steps: &[impl Borrow<Surroundings>]) {
        let seconds = 1.0 / self.steps_per_second as f32;
        for (index, step) in steps.iter().enumerate() {
            let times = [self.time_after(index), self.time_after(index + 1)];
            for Population { id, system, plans, matter, precedent, .. } in &mut self.systems {
                plans.resize_with(plans.len().max(index + 1), Plan::default);
                let turn =
                    Turn { system: *id, is_matter: matter.is_some(), may_sleep: !system.records_loads, times, seconds };
                plans[index].prepare(step.borrow(), &turn, precedent);
            }
            for &(system, substance) in &step.borrow().substances {
                self.systems
                    .get_mut(system.index())
                    .into_iter()
                    .for_each(|own| own.plans[index].substance = Some(substance));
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
            let population = with_room(&mut self.systems, emitter.system, births.count())?;
            let births = if let Some(liquid) = population.liquid() { births.of_liquid(liquid.spacing) } else { births };
            let Population { system, particles, plans, touches, hits, .. } = population;
            self.nursery.clear();
            *progress = births.deliver(self.level, &mut self.nursery);
            if self.nursery.is_empty() {
                continue;
            }
            let flight = Flight {
                level: self.level,
                integrator: if system.collides { Integrator::SymplecticEuler } else { system.integrator },
                plans: &plans[steps.clone()],
                mutual: &Columns::default(),
                are_newborn: true,
                may_sleep: !system.collides,
                touches: Some(touches),
                reports_resting: system.records_loads,
                tiles: &self.tiles,
            };
            outcome = earlier(outcome, flight.run(emitter.system, &mut self.nursery));
            let mut sink = EventSink::new(&surroundings.emitters, emitter.system, &mut self.events);
            if let Occasion::Incidents(_) = occasion {
                // These are born as the step ends. Were they watched, a trigger could feed on itself for ever.
                sink.looks_away();
            }
            let observers =
                Observers { system: *system, time: times[1], sink: &mut sink, hits, loads: &mut self.loads };
            // Snapshots trace a newborn back along its velocity, which would now lead into the collider.
            observers.see(touches.items(), &mut self.nursery, particles.next_id().0, |nursery, row| {
                nursery.delay_birth(row, times[1])
            });
            particles.adopt(&mut self.nursery, last_step, |id, particle| sink.sees(Event::Death, id, particle));
        }
        outcome
    }
}

/// Takes free particles through a batch of `steps`, or a gas through one. Returns the substeps of those.
fn take_own_steps(
    population: &mut Population,
    context: Context<'_>,
    steps: usize,
    tiles: &Pool<Box<Tile>>,
) -> Result<u32, SimulationError> {
    match population.solver(context) {
        Some((Solver::Gas(field), step, particles)) => return field.step(&step, particles),
        Some((Solver::Woven(_) | Solver::Liquid(_), ..)) => return Ok(0),
        None => {}
    }
    let Population { id, system, particles, plans, mutual, touches, reports_touches, .. } = population;
    let flight = Flight {
        level: context.level,
        integrator: system.integrator,
        plans: &plans[..steps],
        mutual,
        are_newborn: false,
        may_sleep: true,
        touches: reports_touches.then_some(touches),
        reports_resting: system.records_loads,
        tiles,
    };
    if system.collides { Ok(0) } else { flight.run(*id, particles).map(|()| 0) }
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
    if !has_room {
        return Err(SimulationError::TooManyParticles { system });
    }
    population.check_memory(count as usize).map(|()| population)
}
