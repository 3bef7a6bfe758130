//! Forces between particles, worked out for every stage of a step before the step is taken.

mod stages;

use anim_math::simd::SimdLevel;
use anim_math::{Columns, Vec3};

use crate::forces::{FlockSolver, GravitationSolver, Member, STAGE_SAMPLES};
use crate::population::Population;
use crate::{Force, Integrator, Surroundings, SystemId};
use stages::stage_state;

/// Working memory only; nothing is carried from step to step.
#[derive(Clone, Debug, Default)]
pub(crate) struct MutualSolver {
    /// Each system's positions and velocities at the stage in hand.
    staged: Vec<Columns>,
    crowd: Vec<Member>,
    accelerations: Vec<Vec3>,
    gravitation: GravitationSolver,
    flock: FlockSolver,
}

impl MutualSolver {
    /// Fills each system's mutual accelerations for the first step of its plans.
    pub(crate) fn solve(&mut self, level: SimdLevel, surroundings: &Surroundings, systems: &mut [Population]) {
        let forces = surroundings.forces.iter().filter(|force| force.what.0[0].is_mutual());
        if systems.is_empty() {
            return;
        }
        let is_coupled = |population: &Population| forces.clone().any(|force| force.affects.includes(population.id));
        let has_stages =
            |population: &Population| population.system.integrator == Integrator::Rk4 && !population.system.collides;
        let stages =
            if systems.iter().any(|population| is_coupled(population) && has_stages(population)) { 4 } else { 1 };
        for population in systems.iter_mut() {
            let rows = if is_coupled(population) { population.particles.len() } else { 0 };
            if population.mutual.width() != 3 * stages {
                population.mutual = Columns::new(3 * stages);
            }
            population.mutual.resize(0);
            population.mutual.resize(rows);
        }
        self.staged.resize_with(systems.len(), || Columns::new(6));

        for (stage, sample) in STAGE_SAMPLES.into_iter().enumerate().take(stages) {
            for (population, staged) in systems.iter().zip(&mut self.staged).filter(|_| stage > 0) {
                stage_state(level, population, stage, staged);
            }
            for force in forces.clone() {
                self.gather(systems.iter().filter(|population| force.affects.includes(population.id)), stage);
                match &force.what.0[sample] {
                    Force::Gravitation(law) => {
                        self.gravitation.accelerate(level, law, &self.crowd, &mut self.accelerations)
                    }
                    Force::Flock(flock) => {
                        let obstacles = |system: SystemId| &systems[system.index()].plans[0].obstacles;
                        self.flock.accelerate(flock, &self.crowd, obstacles, &mut self.accelerations)
                    }
                    Force::Springs(springs) => {
                        springs.accelerate(&self.crowd, systems[0].plans[0].seconds, &mut self.accelerations)
                    }
                    _ => continue,
                }
                self.scatter(systems.iter_mut().filter(|population| force.affects.includes(population.id)), stage);
            }
        }
    }

    fn gather<'a>(&mut self, systems: impl Iterator<Item = &'a Population>, stage: usize) {
        self.crowd.clear();
        for population in systems {
            let table = if stage == 0 { &population.particles.table } else { &self.staged[population.id.index()] };
            let [x, y, z, vx, vy, vz] = std::array::from_fn(|column| table.column(column));
            self.crowd.extend(population.particles.masses().iter().enumerate().map(|(row, &mass)| Member {
                position: Vec3::new(x[row], y[row], z[row]),
                velocity: Vec3::new(vx[row], vy[row], vz[row]),
                mass,
                system: population.id,
                id: population.particles.ids()[row],
                is_matter: population.matter.is_some(),
            }));
        }
        self.accelerations.resize(self.crowd.len(), Vec3::ZERO);
    }

    fn scatter<'a>(&self, systems: impl Iterator<Item = &'a mut Population>, stage: usize) {
        let mut rest = &self.accelerations[..];
        for population in systems {
            let own;
            (own, rest) = rest.split_at(population.mutual.len());
            for axis in 0..3 {
                let sums = population.mutual.column_mut(3 * stage + axis);
                sums.iter_mut().zip(own).for_each(|(sum, acceleration)| *sum += acceleration[axis]);
            }
        }
    }
}
