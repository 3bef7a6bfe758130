//! Particles that are held together by elastic constraints: the core of cloth and soft bodies.
//!
//! It is XPBD in small substeps of one pass each (Macklin and others 2019), which is stable at any mass and stiffness:
//!
//! ```text
//! predict:  x = x0 + h (v + h a)
//! project:  x[i] -= w[i] ∇C[i] C / (sum(w[j] |∇C[j]|²) + 1 / (k h²)),  for each constraint in turn
//! update:   v = (x - x0) / h
//! ```
//!
//! `C` is a constraint's error, `k` its stiffness, `w` an inverse mass and `h` the substep. With one pass, the
//! multiplier starts at zero and need not be kept. A mesh's pass is a sweep each way, each with half the stiffness.

mod bundles;
mod layout;
mod palette;
mod patches;
mod self_contact;
mod tethers;
mod topology;

use anim_math::{Columns, Vec3};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

pub(super) use self_contact::SelfContact;
pub(super) use tethers::{Pin, Tethers};
pub(super) use topology::Topology;

use super::step::{Moves, Step};
use crate::chunks::{Rows, in_shares};
use crate::colliders::Obstacles;
use crate::vectors::{Vectors, VectorsMut};
use crate::{Particle, ParticleId, Particles};
use layout::Layout;
use patches::{Motion, Patches};

/// The stiffnesses of stretch, shear and bending, in N/m, N/m and N m.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Stiffness {
    pub(super) stretch: f32,
    pub(super) shear: f32,
    pub(super) bend: f32,
}

/// Those of the particles in a step.
#[derive(Clone, Debug)]
pub(super) struct Accelerations {
    /// Where gravity is the only force, it stands for the `columns`.
    uniform: Option<Vec3>,
    pub(super) columns: Columns,
}

impl Accelerations {
    /// Those of the air, if there is any, are then to be added to the `columns`.
    pub(super) fn find(&mut self, step: &Step<'_>, particles: &Particles) {
        self.uniform = step.uniform_acceleration().filter(|_| step.air().is_none());
        if self.uniform.is_none() {
            step.accelerate(particles, &mut self.columns);
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Xpbd {
    /// The triangles, as rows of particles.
    pub(super) triangles: Vec<[u32; 3]>,
    /// Inverse masses; zero at a pin.
    pub(super) weights: Columns,
    usual_weight: f32,
    pub(super) has_spans: bool,
    pub(super) accelerations: Accelerations,
    /// Positions at the start of the substep.
    pub(super) starts: Columns,
    /// The row of each vertex that repeats another, and that one's.
    repeats: Vec<[usize; 2]>,
    patches: Patches,
    /// What the bundles are tuned to, with the length of a substep.
    tuning: (Stiffness, f32),
    obstacles: Obstacles,
}

impl Xpbd {
    /// Adds a particle for each vertex, with its number as its id. `usual` has the mass of the whole.
    pub(super) fn new(
        topology: &Topology,
        usual: Particle,
        pins: &[Pin],
        particles: &mut Particles,
        time: f64,
    ) -> Self {
        let count = topology.positions.len();
        let shares = topology.shares_of_area();
        let layout = &topology.layout;
        let particle = |row: usize| {
            let vertex = layout.vertex(row);
            (time, Particle { position: topology.positions[vertex], mass: usual.mass * shares[vertex], ..usual })
        };
        particles.extend((0..count).map(particle));
        particles.rename(|row| ParticleId(layout.vertex(row) as u64));
        particles.rows_changed = false;

        let [mut weights, mut starts] = [1, 3].map(Columns::new);
        weights.resize(count);
        starts.resize(count);
        weights.column_mut(0).iter_mut().zip(particles.masses()).for_each(|(weight, mass)| *weight = 1.0 / mass);
        pins.iter().for_each(|pin| weights.column_mut(0)[layout.row(pin.vertex)] = 0.0);
        let repeats: Vec<_> = topology.repeats().map(|pair| pair.map(|vertex| layout.row(vertex))).collect();
        repeats.iter().for_each(|&[repeat, _]| weights.column_mut(0)[repeat] = 0.0);
        let patches = Patches::new(topology, weights.column(0));
        Self {
            triangles: topology
                .triangles
                .iter()
                .map(|corners| corners.map(|vertex| layout.row(vertex) as u32))
                .collect(),
            weights,
            usual_weight: count as f32 / usual.mass,
            has_spans: !topology.spans.is_empty(),
            accelerations: Accelerations { uniform: None, columns: Columns::new(3) },
            starts,
            repeats,
            patches,
            tuning: Default::default(),
            obstacles: Obstacles::default(),
        }
    }

    /// Prepares the constraints for substeps of `seconds`.
    pub(super) fn tune(&mut self, stiffness: Stiffness, seconds: f32) {
        if std::mem::replace(&mut self.tuning, (stiffness, seconds)) != (stiffness, seconds) {
            self.patches.tune(stiffness, seconds * seconds, self.usual_weight);
        }
    }

    /// Begins a substep: moves the particles as if nothing held them, lets `hold` move each patch of their positions,
    /// and makes one pass over the constraints.
    pub(super) fn relax(&mut self, step: &Step<'_>, particles: &mut Particles, hold: impl Fn(&mut Rows<'_, 3>) + Sync) {
        let begin = |(mut motion, mut starts): Motion<'_>| {
            dispatch!(step.level.token(), simd => predict(simd, &self.accelerations, &mut motion, starts.values(), self.tuning.1));
            hold(&mut motion.first_columns());
        };
        let rows = (Rows::of(&mut particles.table), Rows::of(&mut self.starts));
        self.patches.relax(step.level, rayon::current_num_threads(), rows, &begin);
    }

    /// Ends one of `count` substeps: turns what has moved the particles into velocity, and applies the colliders.
    pub(super) fn settle(&mut self, step: &Step<'_>, particles: &mut Particles, substep: u32, count: u32) {
        let starts = Vectors::of(&self.starts, 0);
        let seconds = self.tuning.1;
        let task = |mut motion: Rows<'_, 6>| {
            let starts = starts.after(motion.first_row(0));
            dispatch!(step.level.token(), simd => correct(simd, motion.values(), starts, seconds));
        };
        in_shares(Rows::of(&mut particles.table), self.patches.size, &task, &|(), ()| ());
        step.prepare(&mut self.obstacles, substep, count);
        let weights = Some(self.weights.blocks(0));
        step.collide(
            &Moves { obstacles: &self.obstacles, starts: &self.starts, seconds, reach: 1.0, weights },
            particles,
        );
    }

    /// Puts each repeated vertex with the one that stands for it.
    pub(super) fn close_seams(&self, particles: &mut Particles) {
        for mut vectors in VectorsMut::motion(particles) {
            self.repeats.iter().for_each(|&[repeat, row]| vectors.set(repeat, vectors.at(row)));
        }
    }

    /// Fills `sums` with the sum over each row's triangles of their normals, each twice its triangle's area long.
    pub(super) fn area_normals(&self, positions: Vectors<'_>, sums: &mut Vec<Vec3>) {
        sums.clear();
        sums.resize(self.weights.len(), Vec3::ZERO);
        for corners in &self.triangles {
            let [a, b, c] = corners.map(|row| positions.at(row as usize));
            let normal = (b - a).cross(c - a);
            corners.iter().for_each(|&row| sums[row as usize] += normal);
        }
    }
}

#[simd]
fn predict<S: Simd>(_simd: S, forces: &Accelerations, motion: &mut Rows<'_, 6>, starts: [&mut [f32]; 3], seconds: f32) {
    #[inline(always)]
    fn along([x, v, starts]: [&mut [f32]; 3], accelerations: impl Iterator<Item = f32>, seconds: f32) {
        for (((x, v), start), a) in x.iter_mut().zip(v).zip(starts).zip(accelerations) {
            *v += a * seconds;
            *start = *x;
            *x += *v * seconds;
        }
    }
    let first = motion.first_row(0);
    let [x, y, z, vx, vy, vz] = motion.values();
    for (axis, ((x, v), starts)) in [(x, vx), (y, vy), (z, vz)].into_iter().zip(starts).enumerate() {
        let rows = 0..x.len();
        match forces.uniform {
            Some(uniform) => along([x, v, starts], rows.map(|_| uniform[axis]), seconds),
            None => along([x, v, starts], forces.columns.column(axis)[first..].iter().copied(), seconds),
        }
    }
}

/// Corrects velocities by the move since the prediction, rather than since the start, so that free flight loses nothing
/// to rounding.
#[simd]
fn correct<S: Simd>(_simd: S, [x, y, z, vx, vy, vz]: [&mut [f32]; 6], starts: Vectors<'_>, seconds: f32) {
    let rate = 1.0 / seconds;
    for ((x, v), starts) in [(x, vx), (y, vy), (z, vz)].into_iter().zip(starts.0) {
        for ((x, v), start) in x.iter().zip(v).zip(starts) {
            *v += (x - (start + *v * seconds)) * rate;
        }
    }
}
