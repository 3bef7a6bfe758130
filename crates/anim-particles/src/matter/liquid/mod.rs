//! Liquids: position-based fluids (Macklin and Müller 2013), with the gradients fixed through each substep.

mod density;
mod kernel;
mod neighbours;
mod pressure;

use anim_math::{Block, Bounds, Columns, Random, Vec3};

use super::step::{Moves, Step, Vectors, VectorsMut, note_starts};
use super::{MOST_MATTER_PARTICLES, MatterError, Substance, positive, within_limit};
use crate::colliders::Obstacles;
use crate::grid::Grid;
use crate::particles::column::{POSITION, VELOCITY};
use crate::surroundings::acting_on;
use crate::{Particle, ParticleId, Particles, SimulationError, Surface};
use density::{FAR, Patch, Site};
use neighbours::SEARCH;
use pressure::Scratch;

/// The spacings that the fastest particle may travel in a substep.
const FARTHEST_MOVE: f32 = 1.0;

/// Gradients are fixed through a substep, which lets particles clump under pressure unless it is shorter than a
/// spacing over this times the root of pressure over density.
const STIFFENING: f32 = 2.6;

/// The rate at which a peak of pressure is forgotten, in 1/s.
const FORGETTING: f32 = 3.0;

/// The most substeps in a second.
const FASTEST_RATE: f32 = 8000.0;

/// Pressure holds a particle at its radius from a wall. The collider itself stops it at this share of that.
const LAST_RESORT: f32 = 0.9;

/// The spacings by which a new particle is moved at random, along each axis.
const SCATTER: f32 = 0.2;

/// A liquid. Emitters may add to it, and should use [`Liquid::particle`]'s mass and radius.
///
/// Drag and wind act on each particle as if it weighed a kilogram.
#[derive(Clone, Debug)]
pub struct Liquid {
    spacing: f32,
    /// The first particle of each, and the counts along the axes.
    blocks: Vec<(Vec3, [usize; 3])>,
    /// Of the blocks, at the start.
    pub velocity: Vec3,
    /// Of the blocks' particles.
    pub lifetime: f32,
}

impl Liquid {
    /// The usual kinematic viscosity, in m²/s. It is above water's, to stand for the eddies that are finer than particles.
    pub const USUAL_VISCOSITY: f32 = 5e-4;

    /// A liquid whose particles are `spacing` apart at rest. It has none yet.
    pub fn new(spacing: f32) -> Result<Self, MatterError> {
        positive(1e3 * spacing * spacing * spacing, "spacing")?;
        Ok(Self { spacing, blocks: Vec::new(), velocity: Vec3::ZERO, lifetime: f32::INFINITY })
    }

    /// The same with a box filled. What starts inside a solid collider goes in the first step.
    pub fn with_block(mut self, bounds: Bounds) -> Result<Self, MatterError> {
        positive(bounds.size().min_element(), "size along each axis")?;
        let counts = (bounds.size() / self.spacing + 1e-3).floor().max(Vec3::ONE);
        within_limit(counts.as_dvec3().element_product() + self.len() as f64)?;
        self.blocks.push((
            bounds.center() - (counts - 1.0) * (0.5 * self.spacing),
            counts.to_array().map(|count| count as usize),
        ));
        Ok(self)
    }

    pub(super) fn len(&self) -> usize {
        self.blocks.iter().map(|block| block.1.iter().product::<usize>()).sum()
    }

    /// One of its particles, with the mass that water would have.
    pub fn particle(&self) -> Particle {
        let particle = Particle::new(Vec3::ZERO, self.velocity).with_lifetime(self.lifetime);
        particle.with_radius(0.5 * self.spacing).with_mass(1e3 * self.spacing * self.spacing * self.spacing)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Solver {
    spacing: f32,
    /// When its blocks were filled.
    start: f64,
    /// About the highest pressure over density lately, in m²/s².
    pub(super) load: f32,
    /// In the last step.
    pub(super) substeps: f32,
    /// The first particle that has not yet been through a step.
    pub(super) first_new: ParticleId,
    /// Three columns: accelerations, and then the substep's starts.
    vectors: Columns,
    obstacles: Obstacles,
    grid: Grid,
    spares: [Vec<Block>; 2],
    patches: Vec<Patch>,
    points: Vec<[f32; 4]>,
    scratch: Scratch,
}

impl Solver {
    pub(super) fn new(liquid: &Liquid, particles: &mut Particles, time: f64) -> Self {
        for &(first, [nx, ny, nz]) in &liquid.blocks {
            let cell = |index: usize| Vec3::from([index % nx, index / (nx * nz), index / nx % nz].map(|n| n as f32));
            let particle =
                |index| (time, Particle { position: first + cell(index) * liquid.spacing, ..liquid.particle() });
            particles.extend((0..nx * ny * nz).map(particle));
        }
        let (obstacles, grid, spares, patches, points, scratch) = Default::default();
        Self {
            spacing: liquid.spacing,
            start: time,
            vectors: Columns::new(3),
            obstacles,
            grid,
            spares,
            patches,
            points,
            scratch,
            load: 0.0,
            substeps: 1.0,
            first_new: particles.next_id(),
        }
    }

    pub(super) fn step(&mut self, step: &Step<'_>, particles: &mut Particles) -> Result<u32, SimulationError> {
        if particles.len() > MOST_MATTER_PARTICLES {
            return Err(SimulationError::TooMuchLiquid { system: step.system });
        }
        if step.plan.end < self.start + 1.5 * f64::from(step.plan.seconds) {
            make_room_for_solids(step, particles);
        }
        if particles.is_empty() {
            return Ok(0);
        }
        self.scatter_newborn(particles);
        let viscosity =
            if let Some(Substance::Viscosity(own)) = step.substance() { own } else { Liquid::USUAL_VISCOSITY };
        let velocities = Vectors(particles.velocities());
        let fastest = (0..particles.len()).map(|row| velocities.at(row).length_squared()).fold(0.0, f32::max).sqrt();
        let rate = ((fastest / FARTHEST_MOVE).max(STIFFENING * self.load.sqrt()) / self.spacing).min(FASTEST_RATE);
        // Each change of the count jolts the liquid, so it falls only with room to spare.
        let [least, ample] = [1.0, 1.2].map(|margin| (margin * rate * step.plan.seconds).ceil().max(1.0));
        self.substeps = self.substeps.max(least).min(ample);
        let count = self.substeps as u32;
        let seconds = step.plan.seconds / count as f32;

        // Mutual forces are by row, and rows change, so they are given once for the whole step.
        let kicks = if step.mutual.is_some() { 1 } else { count };
        for substep in 0..count {
            if substep < kicks {
                self.kick(step, particles, step.plan.seconds / kicks as f32);
            }
            step.check_finite(particles)?;
            step.prepare(&mut self.obstacles, substep, count);
            // What comes into reach in one substep has almost no weight yet, so a search serves for two.
            let served = if substep % 2 == 0 { (count - substep).min(2) } else { 0 };
            if served > 0 {
                self.sort(particles);
                neighbours::find(
                    step.level,
                    &self.grid,
                    Vectors(particles.positions()),
                    SEARCH * self.spacing,
                    &mut self.patches,
                );
            }
            let (positions, velocities) = (Vectors(particles.positions()), Vectors(particles.velocities()));
            self.points.clear();
            self.points.extend((0..particles.len()).map(|row| pressure::padded(positions.at(row))).chain([FAR]));
            density::measure(
                step.level,
                &Site { points: &self.points, obstacles: &self.obstacles, spacing: self.spacing },
                &mut self.patches,
            );

            self.scratch.load((0..particles.len()).map(|row| velocities.at(row)));
            self.scratch.thicken(
                step.level,
                &self.patches,
                viscosity * served as f32 * seconds / (self.spacing * self.spacing),
            );
            self.scratch.press(step.level, &self.patches, self.spacing / seconds);

            note_starts(particles, &mut self.vectors);
            let [mut positions, mut velocities] = VectorsMut::motion(particles);
            for (row, velocity) in self.scratch.velocities().enumerate() {
                velocities.set(row, velocity);
                positions.add(row, velocity * seconds);
            }
            let moves =
                Moves { obstacles: &self.obstacles, starts: &self.vectors, seconds, reach: LAST_RESORT, weights: None };
            step.collide(&moves, particles);
        }
        let pressure = self.scratch.highest_pressure() * self.spacing / seconds;
        self.load = pressure.max(self.load / (1.0 + FORGETTING * step.plan.seconds));
        Ok(count)
    }

    /// A stream from one point would otherwise stay a line, in which pressure has nowhere to go until it bursts.
    fn scatter_newborn(&mut self, particles: &mut Particles) {
        let first_new = std::mem::replace(&mut self.first_new, particles.next_id());
        let (table, ids) = particles.table_and_ids();
        let mut positions = VectorsMut::of(table, POSITION);
        for (row, id) in ids.iter().enumerate().filter(|(_, id)| **id >= first_new) {
            positions.add(row, Random::new(id.0).in_cube() * (SCATTER * self.spacing));
        }
    }

    fn kick(&mut self, step: &Step<'_>, particles: &mut Particles, seconds: f32) {
        step.accelerate(particles, &mut self.vectors);
        step.blow(particles, 1.0, &mut self.vectors);
        for axis in 0..3 {
            let velocities = particles.table.column_mut(VELOCITY + axis).iter_mut();
            velocities.zip(self.vectors.column(axis)).for_each(|(velocity, change)| *velocity += change * seconds);
        }
    }

    /// Puts the rows in the order of the grid's cells.
    fn sort(&mut self, particles: &mut Particles) {
        let positions = Vectors(particles.positions());
        self.grid.build(particles.len(), |row| positions.at(row), SEARCH * self.spacing);
        self.spares.iter_mut().for_each(|spare| spare.resize(particles.len() / 8 + 1, Block::default()));
        particles.reorder(self.grid.order(), |_| true, self.spares.each_mut().map(|spare| &mut spare[..]));
    }
}

/// A block is filled before its colliders are known. What is inside them would be squeezed out in a jet.
fn make_room_for_solids(step: &Step<'_>, particles: &mut Particles) {
    let surfaces = acting_on(&step.surroundings.colliders, step.system).map(Surface::of);
    for solid in surfaces.filter(|surface| !surface.is_endless()) {
        particles.retain(|_, own| solid.clearances(own.position, own.radius).all(|(_, distance, _)| distance >= 0.0));
    }
}
