//! Spheres that collide with each other.
//!
//! A step is cut into small substeps, each with one Gauss-Seidel pass over the touching pairs (Macklin and others
//! 2019). Each pair keeps its force from substep to substep, and that is what holds a pile up and gives it static
//! friction. Overlap is removed by moving spheres, never by giving them speed. A sphere that strikes another is
//! bounced by Newton's rule at the instant at which they touch, so an elastic gas keeps its energy.
//!
//! | file | its part |
//! |---|---|
//! | `passes` | the work for each sphere, before and after the pairs |
//! | `pairs` | the work for each pair |
//! | `bodies` | the packed copy of the spheres that pairs work on |
//! | `survey`, `pace` | the extremes of motion, and the substeps that they need |
//! | `layout`, `batches` | what is carried from substep to substep |
//! | `regions` | cuts the spheres so that threads never share one |
//! | `rebuild` | sorts the spheres by cell, and then runs the next three |
//! | `history` | keeps the old pairs' forces |
//! | `neighbours` | finds the pairs that are within a skin of touching |
//! | `packing` | packs pairs so that lanes never share a sphere |

mod batches;
mod bodies;
mod history;
mod layout;
mod neighbours;
mod pace;
mod packing;
mod pairs;
mod passes;
mod rebuild;
mod regions;
mod survey;

use anim_math::simd::SimdLevel;

use crate::checkpoint::{Reader, Writer};
use crate::system::Population;
use crate::{Material, SimulationError, Surroundings};
use layout::Layout;
use pace::Pace;
use pairs::Substep;
pub(crate) use passes::Strike;
use survey::Survey;

/// The columns that a colliding system has after the usual ones.
pub(crate) mod column {
    /// By forces, held through a step.
    pub(super) const ACCELERATION: usize = crate::particles::column::COUNT;
    /// The acceleration by the forces that its pairs keep.
    pub(super) const PUSH: usize = ACCELERATION + 3;
    /// The acceleration by the colliders and constraints that it rested on in the last substep.
    pub(super) const SUPPORT: usize = PUSH + 3;
    /// Its position when pairs were last found.
    pub(super) const ANCHOR: usize = SUPPORT + 3;
    /// The bits of one more than its index among the bodies; zero in a newborn.
    pub(super) const SLOT: usize = ANCHOR + 3;
    pub(crate) const COUNT: usize = SLOT + 1;
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ContactSolver {
    layout: Layout,
    /// Of each system, by its index.
    materials: Vec<Material>,
    substeps_taken: u64,
}

impl ContactSolver {
    /// Takes the colliding systems through the first step of their plans.
    pub(crate) fn step(
        &mut self,
        level: SimdLevel,
        surroundings: &Surroundings,
        systems: &mut [Population],
    ) -> Result<(), SimulationError> {
        let Some(seconds) = colliding(systems).next().map(|population| population.plans[0].seconds) else {
            return Ok(());
        };
        self.materials.clear();
        self.materials.extend(systems.iter().map(|population| surroundings.material(population.id)));
        let first_material = colliding(systems).next().map(|population| self.materials[population.id.index()]);
        let common = first_material.filter(|&first| colliding(systems).all(|p| self.materials[p.id.index()] == first));

        let mut survey = colliding(systems)
            .map(|population| passes::accelerate(level, population))
            .fold(Survey::EMPTY, Survey::merge);
        if colliding(systems).any(|population| population.particles.rows_changed) {
            self.layout.rebuild(level, systems);
            survey.forget_drift();
        }
        let (mut pace, strongest) = (Pace::new(&survey, &mut self.layout, seconds), survey.acceleration);
        for substep in 0.. {
            let Some(shares) = pace.next(&survey, &mut self.layout) else { break };
            let seconds = seconds * (shares[1] - shares[0]);
            if self.layout.is_stale(&survey, seconds) {
                self.layout.rebuild(level, systems);
            }
            for population in colliding(systems) {
                passes::launch(level, population, self.layout.bodies_mut(), seconds);
            }
            let resting_speed = 2.0 * strongest * seconds;
            self.layout.solve(level, &Substep { seconds, resting_speed, common, materials: &self.materials });

            survey = Survey::EMPTY;
            for population in colliding(systems) {
                population.plans[0].obstacles.prepare(surroundings, population.id, shares, seconds);
                survey = survey.merge(passes::land(level, population, self.layout.bodies_mut(), substep, seconds));
                if survey.is_blown_up {
                    return Err(SimulationError::BlowUp { system: population.id, time: population.plans[0].end });
                }
            }
            self.substeps_taken += 1;
        }
        for population in colliding(systems) {
            let plan = &mut population.plans[0];
            plan.obstacles.prepare(surroundings, population.id, [0.0, 1.0], plan.seconds);
            list_hits(population);
        }
        Ok(())
    }

    pub(crate) fn substeps_taken(&self) -> u64 {
        self.substeps_taken
    }

    pub(crate) fn save(&self, writer: &mut Writer) {
        self.layout.save(writer);
    }

    pub(crate) fn restored(reader: &mut Reader<'_>) -> Option<Self> {
        Some(Self { layout: Layout::restored(reader)?, ..Self::default() })
    }
}

fn colliding(systems: &mut [Population]) -> impl Iterator<Item = &mut Population> {
    systems.iter_mut().filter(|population| population.system.collides)
}

/// Turns a step's strikes into hits: each sphere's first, by its row.
fn list_hits(Population { particles, strikes, hits, .. }: &mut Population) {
    let strikes = strikes.items();
    strikes.sort_unstable_by_key(|strike| (strike.id, strike.substep));
    strikes.dedup_by_key(|strike| strike.id);
    if !strikes.is_empty() {
        let contact = |id| strikes.binary_search_by_key(id, |strike| strike.id).map(|found| strikes[found].contact);
        hits.items().extend(particles.ids().iter().enumerate().filter_map(|(row, id)| Some((row, contact(id).ok()?))));
    }
    strikes.clear();
}
