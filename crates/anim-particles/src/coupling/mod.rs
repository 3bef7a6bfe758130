//! The exchange of momentum between systems of different kinds, and with rigid bodies.
//!
//! Each step has three parts:
//!
//! 1. Grains, liquids and bodies take it on trial, each in its own solver, under the forces that their contacts here gave
//!    them in the step before. That is a warm start across solvers (Uzawa's iteration).
//! 2. One broad phase lists the contacts, each a point, a normal, and the particles or the body on either side.
//! 3. The trials are played back without those forces, and the contacts are solved. Strands, cloth and soft bodies are too
//!    light to take a whole step on trial, so they take their substeps here, with a pass over the contacts after each.
//!
//! Every impulse is given to both sides, so momentum is kept. A contact only stops an approach, or gives back a share of
//! it, and overlap is removed by moving things and never by giving them speed, so no energy is gained.
//!
//! | files | their part |
//! |---|---|
//! | `party`, `node` | a system as the others see it, and a particle as its contacts do |
//! | `listing`, `solids`, `bulges`, `skins`, `drops` | the broad phase, and the contacts with bodies, facets and liquid |
//! | `geometry`, `sweeps` | nearest points, one at a time and eight at a time |
//! | `groups`, `lockstep` | the sets that touch, and the substeps of one |
//! | `contact`, `batches`, `hub` | the equations of one contact, of eight at once, and of all those on one body |
//! | `rolling` | contacts whose points move in a step |
//! | `crossings` | what has gone through a sheet all the same |
//! | `memory` | what is carried from step to step |
//! | `archimedes` | the buoyancy that a liquid's particles fail to give |
//! | `immersion`, `draught` | what is too small for a liquid to flow round, and what is in a gas |

mod archimedes;
mod batches;
mod bulges;
mod contact;
mod crossings;
mod draught;
mod drops;
mod geometry;
mod groups;
mod hub;
mod immersion;
mod listing;
mod lockstep;
mod memory;
mod node;
mod party;
mod rolling;
mod skins;
mod solids;
mod sweeps;

use anim_math::{Columns, Vec3};
use rayon::prelude::*;

use crate::checkpoint::{Reader, Writer};
use crate::colliders::Impact;
use crate::contacts::ContactSolver;
use crate::matter::{Hull, Solver};
use crate::particles::Nudge;
use crate::population::{Context, Population};
use crate::touches::RowTouch;
use crate::vectors::Vectors;
use crate::{Correction, SimulationError, Surroundings};
use archimedes::{Bather, Solid};
use lockstep::Group;
use memory::{Kept, Memory};
use node::Node;
use party::{Party, Role, Timing};

#[derive(Clone, Debug, Default)]
pub(crate) struct Coupler {
    /// Of each system.
    memories: Vec<Memory>,
    /// Each system's positions and velocities at the start of the step, where they are needed.
    starts: Vec<Columns>,
    /// The buoyancy that each body is given beside its contacts.
    lifts: Vec<Vec3>,
    pub(crate) corrections: Vec<Correction>,
}

impl Coupler {
    /// Whether there are things of different solvers that could meet.
    pub(crate) fn is_needed(surroundings: &Surroundings, systems: &[Population]) -> bool {
        !surroundings.bodies.is_empty() || (systems.len() > 1 && systems.iter().any(|own| own.matter.is_some()))
    }

    /// In a liquid's first step, takes out what is inside solid things. It would be squeezed out in a jet.
    pub(crate) fn make_room(context: Context<'_>, systems: &mut [Population]) {
        for index in 0..systems.len() {
            let end = systems[index].plans[0].end;
            if systems[index].liquid().is_some_and(|liquid| end < liquid.start + 1.5 * f64::from(context.seconds)) {
                drops::make_room(context, systems, index);
            }
        }
    }

    /// Prepares the trials.
    pub(crate) fn begin(&mut self, context: Context<'_>, systems: &mut [Population]) {
        self.memories.resize_with(systems.len(), Memory::default);
        self.starts.resize_with(systems.len(), || Columns::new(6));
        let is_needed = Self::is_needed(context.surroundings, systems);
        for ((population, memory), starts) in systems.iter_mut().zip(&mut self.memories).zip(&mut self.starts) {
            population.peak_load = 0.0;
            if !is_needed {
                memory.kept.clear();
            } else if Role::of(population).is_warm_started() {
                memory.apply(population);
                note(population, starts);
            }
        }
    }

    /// Steps the woven matter, and corrects the trials. Returns the substeps of that matter.
    pub(crate) fn finish(
        &mut self,
        context: Context<'_>,
        systems: &mut [Population],
        grains: &mut ContactSolver,
    ) -> Result<u64, SimulationError> {
        self.corrections.clear();
        self.corrections.resize(context.surroundings.bodies.len(), Correction::default());
        if context.surroundings.bodies.is_empty() && systems.iter().all(|own| own.matter.is_none()) {
            return Ok(0);
        }
        let is_needed = Self::is_needed(context.surroundings, systems);
        let has_effects = systems.iter().any(|own| own.system.is_effect && !own.particles.is_empty());
        let begin = |((population, memory), starts): ((&mut Population, &mut Memory), &mut Columns)| {
            let Some((Solver::Woven(woven), step, particles)) = population.solver(context) else { return Ok(0) };
            let substeps = woven.begin(&step, particles, memory.strain.burden)?;
            if has_effects || is_needed {
                note(population, starts);
            }
            if is_needed || solids::has_sharp_colliders(population) {
                skins::sweep(context, population, None);
            }
            Ok(substeps)
        };
        let all = systems.par_iter_mut().zip(&mut self.memories).zip(&mut self.starts);
        let substeps: Vec<u32> = all.map(begin).collect::<Vec<_>>().into_iter().collect::<Result<_, _>>()?;

        let parties = self.parties(context, systems, Timing::Ahead);
        let contacts = listing::of_matter(context, &parties, is_needed);
        let mut groups = groups::gather(context, &parties, &self.memories, contacts);
        let taken = self.run(context, systems, &mut groups, &substeps)?;
        let old: Vec<Vec<Kept>> = self.memories.iter_mut().map(|own| std::mem::take(&mut own.kept)).collect();
        for group in &groups {
            group.nodes.iter().for_each(|node| self.correct(context, systems, grains, node, &old));
            group.proxies.iter().for_each(|own| self.corrections[own.body] = own.correction(context.seconds));
        }
        if is_needed {
            crossings::undo(context, systems, &self.starts, grains);
        }
        if has_effects {
            self.bounce_effects(context, systems, grains)?;
        }
        if is_needed {
            self.buoy(context, systems, &groups, &old);
            immersion::exchange(context, systems, &self.starts, &mut self.memories, &mut self.corrections);
            draught::exchange(context, systems, grains, &mut self.corrections);
        }
        self.memories.iter_mut().for_each(Memory::tidy);
        Ok(taken)
    }

    fn parties<'a>(&'a self, context: Context<'_>, systems: &'a [Population], woven: Timing) -> Vec<Party<'a>> {
        systems.iter().zip(&self.starts).map(|(own, starts)| Party::new(own, starts, woven, context.seconds)).collect()
    }

    /// `substeps` are those that each woven system needs for itself.
    fn run(
        &mut self,
        context: Context<'_>,
        systems: &mut [Population],
        groups: &mut [Group],
        substeps: &[u32],
    ) -> Result<u64, SimulationError> {
        let mut free: Vec<_> = systems.iter_mut().zip(&mut self.memories).map(Some).collect();
        let mut member = |&system: &usize| {
            let (population, memory) = free[system].take()?;
            Some(lockstep::Member { population, strain: &mut memory.strain, substeps: substeps[system] })
        };
        let members: Vec<Vec<_>> =
            groups.iter().map(|own| own.woven.iter().filter_map(&mut member).collect()).collect();
        let outcomes = groups.par_iter_mut().zip(members).map(|(group, mut members)| group.run(context, &mut members));
        outcomes.collect::<Vec<_>>().into_iter().sum()
    }

    /// Gives a particle that was on trial its correction, and keeps its force. `old` are the forces of the step before.
    fn correct(
        &mut self,
        context: Context<'_>,
        systems: &mut [Population],
        grains: &mut ContactSolver,
        node: &Node,
        old: &[Vec<Kept>],
    ) {
        let Some(trial) = node.trial.filter(|trial| node.is_touched || trial.load != Vec3::ZERO) else { return };
        let (system, row) = (node.site.system as usize, node.site.row as usize);
        let population = &mut systems[system];
        let mut shift = node.motion.shift - trial.travel;
        if population.system.collides {
            // A guess that was too strong has driven the pile behind this grain, which it cannot pull back. Moved back alone,
            // it would wind up what it lies on.
            let way = trial.load.normalize_or_zero();
            shift -= way * shift.dot(way).min(0.0);
        }
        let nudge = Nudge { shift, kick: node.motion.velocity - trial.velocity, twirl: node.twirl() };
        let id = population.particles.ids()[row];
        let force = node.lasting_impulse / context.seconds;
        let before = Kept::of(&old[system], node.site.row).filter(|_| population.system.collides);
        let contact = |force| Kept::contact(id, node.site.row, force);
        let kept = if nudged(population, grains, row, nudge) {
            (node.impulse != Vec3::ZERO).then(|| contact(before.map_or(force, |before| before.unloaded_to(force))))
        } else {
            Some(before.map_or(contact(Vec3::ZERO), |before| before.borne(force)))
        };
        if Role::of(population).is_warm_started() {
            self.memories[system].kept.extend(kept);
        }
        if let Some(normal) = node.strike.filter(|_| population.reports_touches) {
            let kick = node.impulse * node.inverse_mass;
            let impact = Impact { collider: u32::MAX, center: node.position(), normal, kick, is_strike: true };
            RowTouch::record(&population.touches, row, impact);
        }
    }

    /// Gives bodies and large grains their lifts. `old` are the grains' forces of the step before.
    fn buoy(&mut self, context: Context<'_>, systems: &[Population], groups: &[Group], old: &[Vec<Kept>]) {
        let bodies = &context.surroundings.bodies;
        let before = std::mem::replace(&mut self.lifts, vec![Vec3::ZERO; bodies.len()]);
        for (bather, bath) in archimedes::baths(context, systems, groups) {
            match bather {
                Bather::Body(index) => {
                    let Some(trial) = &bodies[index].trial else { continue };
                    let up = trial.rotation.inverse() * bath.up();
                    let solid = Solid {
                        volume: trial.volume,
                        radius: trial.radius,
                        velocity: (trial.velocities[1] + self.corrections[index].kick).linear,
                        is_convex: trial.is_convex,
                        heights: trial.samples.iter().map(|point| point.dot(up)).collect(),
                    };
                    self.lifts[index] =
                        bath.lift(context, systems, &solid, before.get(index).copied().unwrap_or_default());
                    self.corrections[index].lift += self.lifts[index];
                }
                Bather::Grain(system, row) => {
                    let particles = &systems[system].particles;
                    let velocity = Vectors(particles.velocities()).at(row as usize);
                    let solid = Solid::grain(particles.radii()[row as usize], velocity);
                    let before = Kept::of(&old[system], row).map_or(Vec3::ZERO, |own| own.lift);
                    let lift =
                        Kept::lift(particles.ids()[row as usize], row, bath.lift(context, systems, &solid, before));
                    self.memories[system].kept.extend(systems[system].system.collides.then_some(lift));
                }
            }
        }
    }

    /// Effects meet cloth and soft bodies as those have moved, and leave them alone.
    fn bounce_effects(
        &mut self,
        context: Context<'_>,
        systems: &mut [Population],
        grains: &mut ContactSolver,
    ) -> Result<(), SimulationError> {
        for (population, starts) in systems.iter_mut().zip(&self.starts) {
            if population.woven().is_some_and(|own| !matches!(own.skin().hull, Hull::Strand { .. })) {
                skins::sweep(context, population, Some(starts));
            }
        }
        let parties = self.parties(context, systems, Timing::Recorded);
        let mut group = groups::of_effects(context, &parties, listing::of_effects(context, &parties));
        group.run(context, &mut [])?;
        let none = vec![Vec::new(); systems.len()];
        group.nodes.iter().for_each(|node| self.correct(context, systems, grains, node, &none));
        Ok(())
    }

    pub(crate) fn save(&self, writer: &mut Writer) {
        writer.value(self.memories.len() as u64);
        self.memories.iter().for_each(|memory| memory.save(writer));
        writer.list(&self.lifts);
    }

    pub(crate) fn restored(reader: &mut Reader<'_>) -> Option<Self> {
        let memories = (0..reader.value::<u64>()?).map(|_| Memory::restored(reader)).collect::<Option<_>>()?;
        Some(Self { memories, lifts: reader.list()?, ..Self::default() })
    }
}

/// Copies the positions and the velocities.
fn note(population: &Population, starts: &mut Columns) {
    starts.resize(population.particles.len());
    for (column, start) in starts.columns_mut().enumerate() {
        start.copy_from_slice(population.particles.table.column(column));
    }
}

/// Returns false if the particle is a grain that sleeps on.
fn nudged(population: &mut Population, grains: &mut ContactSolver, row: usize, nudge: Nudge) -> bool {
    let is_moved = !population.system.collides || grains.nudge(population, row, nudge);
    if is_moved {
        population.particles.nudge(row, nudge);
    }
    is_moved
}
