//! Spheres that collide with each other.
//!
//! A step is cut into small substeps, each with one Gauss-Seidel pass over the touching pairs (Macklin and others
//! 2019). Each pair keeps its force from substep to substep, and that is what holds a pile up and gives it static
//! friction. Overlap is removed by moving spheres, never by giving them speed. A sphere that strikes another is
//! bounced by Newton's rule at the instant at which they touch, so an elastic gas keeps its energy.
//!
//! | file | its part |
//! |---|---|
//! | `neighbours` | finds the pairs that are within a skin of touching |
//! | `layout` | sorts spheres by cell, and cuts them into regions so that threads never share a sphere |
//! | `region` | packs pairs so that lanes never share a sphere, and carries their forces over |
//! | `bodies` | the packed copy of the spheres that pairs work on |
//! | `passes` | the work for each sphere, before and after the pairs |
//! | `pairs` | the work for each pair |

mod bodies;
mod layout;
mod neighbours;
mod pairs;
mod passes;
mod region;

use anim_math::simd::SimdLevel;

use crate::checkpoint::{Reader, Writer};
use crate::system::Population;
use crate::{Material, SimulationError, Surroundings};
use layout::Layout;
use pairs::Substep;
use passes::Survey;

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
    /// One if it has hit a collider in this step. Rows move between substeps, so a list of them would not do.
    pub(super) const HIT: usize = SLOT + 1;
    pub(crate) const COUNT: usize = HIT + 1;
}

const MOST_SUBSTEPS: f32 = 32.0;

/// How far a sphere may fall from rest in one substep, in radii.
const FALL_PER_SUBSTEP: f32 = 0.005;

/// Masses that differ by more than this need more substeps.
const EASY_MASS_RATIO: f32 = 16.0;

/// How far the load on a sphere, were it not held, may move it in one substep, in radii.
const SQUEEZE_PER_SUBSTEP: f32 = 0.5;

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
        let (count, strongest) = (self.substeps(&survey, seconds), survey.acceleration);
        let seconds = seconds / count as f32;
        self.substeps_taken += count as u64;
        for index in 0..count {
            // A pair that is missed sinks in by at most a radius before it is found.
            let (skin, drift) = (self.layout.skin(), survey.drift());
            if drift > skin || (drift > 0.0 && drift + survey.speed() * seconds > skin + self.layout.radius()) {
                self.layout.rebuild(level, systems);
            }
            for population in colliding(systems) {
                passes::launch(level, population, self.layout.bodies_mut(), seconds);
            }
            let resting_speed = 2.0 * strongest * seconds;
            self.layout.solve(level, &Substep { seconds, resting_speed, common, materials: &self.materials });

            survey = Survey::EMPTY;
            for population in colliding(systems) {
                let shares = [index, index + 1].map(|end| end as f32 / count as f32);
                population.plans[0].obstacles.prepare(surroundings, population.id, shares, seconds);
                let (moved, report) = passes::land(level, population, self.layout.bodies_mut(), seconds);
                report.into_hits(population.id)?;
                survey = survey.merge(moved);
            }
        }
        for population in colliding(systems) {
            let plan = &mut population.plans[0];
            plan.obstacles.prepare(surroundings, population.id, [0.0, 1.0], plan.seconds);
            let hits = population.particles.table.column(column::HIT).iter().enumerate().filter(|(_, hit)| **hit > 0.0);
            population.hits.extend(hits.map(|(row, _)| (row, population.particles.at(row).position)));
        }
        Ok(())
    }

    fn substeps(&self, survey: &Survey, seconds: f32) -> usize {
        let radius = self.layout.radius();
        // A contact is only as stiff as its lighter sphere, however heavy the other.
        let weight = survey.acceleration * (survey.mass_ratio() / EASY_MASS_RATIO).max(1.0);
        let for_weight = (weight / (FALL_PER_SUBSTEP * radius)).sqrt();
        let for_load = (survey.load / (SQUEEZE_PER_SUBSTEP * radius)).sqrt();
        // A sphere that is knocked into a third is only stopped in the next substep. A thick skin says that is rare.
        let for_speed = survey.speed() / radius.max(0.5 * self.layout.skin());
        (for_weight.max(for_load).max(for_speed) * seconds).ceil().clamp(1.0, MOST_SUBSTEPS).max(1.0) as usize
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
