//! Hot smoke on a staggered grid (Fedkiw, Stam and Jensen 2001), which carries a system's particles.
//!
//! ```text
//! ∂u/∂t = -(u·∇) u - ∇p - g T / T0 + f + ε N × ω,  with ∇·u = 0
//! ∂T/∂t = -(u·∇) T - c T
//! ```
//!
//! `u` is the velocity, `p` the pressure over the density, and `T` the temperature above that of the air, `T0`. `g` is
//! gravity, `f` the other forces, and `c` the rate of cooling. The last term is vorticity confinement: `ω` is the curl of
//! `u`, `N` points to where it is stronger, and `ε` is the smoke's `vorticity` times the side of a cell.
//! `flow` advects and projects, `stir` adds the forces, and `poisson` finds `p`.

mod flow;
mod lattice;
mod poisson;
mod stir;

use anim_math::{Bounds, Columns, Vec3};
use rayon::prelude::*;

use super::step::{Moves, Step, note_starts};
use super::{MOST_GAS_CELLS, MatterError, positive};
use crate::checkpoint::{Reader, Writer};
use crate::colliders::Obstacles;
use crate::vectors::{Vectors, VectorsMut};
use crate::{Particles, SimulationError};
use crate::{Smoke, Substance};
use lattice::Lattice;
use poisson::Poisson;

/// The grid takes about this many steps a second. Its scheme is stable at any length, and each step blurs it.
const RATE: f32 = 30.0;

/// A box of air that is open on all sides. Its particles, which emitters add, drift with it and do not act on it.
/// It drags on whatever else is in it, as real air does.
///
/// Hot air rises against gravity, so it needs that force. Drag and wind act on each kilogram of it.
#[derive(Clone, Debug)]
pub struct Gas {
    /// The centre of the cell before the first along each axis.
    origin: Vec3,
    cell: f32,
    counts: [usize; 3],
}

anim_math::content!(struct Gas { origin, cell, counts });

impl Gas {
    /// Still air in cubic cells, of which there are `resolution` along the longest side of `bounds`.
    pub fn new(bounds: Bounds, resolution: u32) -> Result<Self, MatterError> {
        positive(bounds.size().min_element(), "size along each axis")?;
        let cell = positive(bounds.size().max_element() / resolution as f32, "cells' size")?;
        let counts = (bounds.size() / cell).round().max(Vec3::ONE);
        let count = (counts + 2.0).as_dvec3().element_product();
        if count > MOST_GAS_CELLS as f64 {
            return Err(MatterError::TooManyCells { count });
        }
        Ok(Self {
            origin: bounds.center() - (counts + 1.0) * (0.5 * cell),
            cell,
            counts: counts.to_array().map(|count| count as usize),
        })
    }
}

/// The state of a [`Gas`].
#[derive(Clone, Debug)]
pub struct GasField {
    gas: Gas,
    lattice: Lattice,
    /// The velocity across each cell's lower face along each axis, in m/s.
    velocities: [Vec<f32>; 3],
    temperatures: Vec<f32>,
    work: Work,
}

/// Nothing here outlasts a step.
#[derive(Clone, Debug)]
struct Work {
    spares: [Vec<f32>; 4],
    /// 1 in a cell that a collider fills, and otherwise 0.
    solid: Vec<f32>,
    /// A vector for each cell, and a number with it.
    cells: Vec<(Vec3, f32)>,
    pushes: Vec<Vec3>,
    poisson: Poisson,
    obstacles: Obstacles,
    starts: Columns,
}

impl GasField {
    pub(super) fn new(gas: &Gas) -> Self {
        let lattice = Lattice::new(gas.counts);
        let (spares, solid, cells, pushes, poisson, obstacles) = Default::default();
        let work = Work { spares, solid, cells, pushes, poisson, obstacles, starts: Columns::new(3) };
        Self {
            gas: gas.clone(),
            lattice,
            velocities: [(); 3].map(|()| lattice.zeros()),
            temperatures: lattice.zeros(),
            work,
        }
    }

    /// The side of a cell.
    pub fn cell_size(&self) -> f32 {
        self.gas.cell
    }

    /// The velocity at a point. Outside the box it is as at the nearest side.
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        let place = (point - self.gas.origin) / self.gas.cell;
        let along = |axis: usize| self.lattice.sample(&self.velocities[axis], Some(axis), place);
        Vec3::new(along(0), along(1), along(2))
    }

    /// The temperature at a point, in kelvins above the air around.
    pub fn temperature_at(&self, point: Vec3) -> f32 {
        self.lattice.sample(&self.temperatures, None, (point - self.gas.origin) / self.gas.cell)
    }

    /// Returns how many steps the grid took.
    pub(crate) fn step(&mut self, step: &Step<'_>, particles: &mut Particles) -> Result<u32, SimulationError> {
        let stride = (1.0 / (RATE * step.plan.seconds)).round().max(1.0);
        let is_due = step.number % stride as i64 == 0;
        step.prepare(&mut self.work.obstacles, 0, 1);
        if is_due {
            let smoke = if let Some(Substance::Smoke(smoke)) = step.substance() { smoke } else { Smoke::default() };
            let seconds = stride * step.plan.seconds;
            self.advect(seconds, smoke.cooling.max(0.0));
            self.heat(step);
            self.push(step, seconds, smoke.vorticity);
            self.project();
            if !self.velocities.iter().all(|faces| lattice::inner_product(faces, faces).is_finite()) {
                return Err(step.blow_up());
            }
        }
        self.carry(step, particles);
        step.check_finite(particles).map(|()| is_due.into())
    }

    /// Its box.
    pub(crate) fn bounds(&self) -> Bounds {
        let min = self.gas.origin + 0.5 * self.gas.cell;
        Bounds { min, max: min + Vec3::from(self.gas.counts.map(|count| count as f32)) * self.gas.cell }
    }

    /// The velocity of the cell that holds a point of its box.
    pub(crate) fn cell_velocity(&self, point: Vec3) -> Vec3 {
        flow::centre_velocity(&self.lattice, &self.velocities, self.cell_of(point))
    }

    /// Adds to that velocity. It takes the mass of two cells, as the faces are shared with the neighbours.
    pub(crate) fn stir(&mut self, point: Vec3, change: Vec3) {
        let cell = self.cell_of(point);
        for (axis, faces) in self.velocities.iter_mut().enumerate() {
            faces[cell] += change[axis];
            faces[cell + self.lattice.stride(axis) as usize] += change[axis];
        }
    }

    fn cell_of(&self, point: Vec3) -> usize {
        let place = ((point - self.gas.origin) / self.gas.cell).round();
        self.lattice.index([0, 1, 2].map(|axis| (place[axis] as usize).clamp(1, self.gas.counts[axis])))
    }

    fn carry(&mut self, step: &Step<'_>, particles: &mut Particles) {
        let seconds = step.plan.seconds;
        let starts = Vectors(particles.positions());
        // The particle's last velocity leads it to the middle of the step.
        let drift =
            |row: usize| self.velocity_at(starts.at(row) + Vectors(particles.velocities()).at(row) * (0.5 * seconds));
        let drifts: Vec<Vec3> = (0..particles.len()).into_par_iter().with_min_len(2048).map(drift).collect();
        note_starts(particles, &mut self.work.starts);
        let [mut positions, mut velocities] = VectorsMut::motion(particles);
        for (row, drift) in drifts.into_iter().enumerate() {
            velocities.set(row, drift);
            positions.add(row, drift * seconds);
        }
        let Work { obstacles, starts, .. } = &self.work;
        // Sprites are far wider than what they stand for.
        step.collide(&Moves { obstacles, starts, seconds, reach: 0.25, weights: None }, particles);
    }

    pub(super) fn save(&self, writer: &mut Writer) {
        self.velocities.iter().chain([&self.temperatures]).for_each(|values| writer.list(values));
    }

    pub(super) fn restore(&mut self, reader: &mut Reader<'_>) -> Option<()> {
        for values in self.velocities.iter_mut().chain([&mut self.temperatures]) {
            *values = reader.list().filter(|read| read.len() == values.len())?;
        }
        Some(())
    }
}
