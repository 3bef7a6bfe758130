//! Particles that are held together by elastic constraints: the core of cloth and soft bodies.
//!
//! It is XPBD in small substeps of one pass each (Macklin et al. 2019), which is stable at any mass and stiffness.

mod bundles;
mod layout;
mod palette;
mod patches;
mod self_contact;
mod tethers;
mod weave;

use anim_math::{Columns, Vec3};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

pub(super) use self_contact::SelfContact;
pub(super) use tethers::{Pin, Tethers};
pub(super) use weave::Weave;

use super::step::{Moves, Step, Vectors};
use crate::chunks::{Rows, in_chunks};
use crate::colliders::Obstacles;
use crate::{Particle, ParticleId, Particles};
use layout::Layout;
use patches::Patch;

/// In N/m, N/m and N m.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Stiffness {
    pub(super) stretch: f32,
    pub(super) shear: f32,
    pub(super) bend: f32,
}

#[derive(Clone, Debug)]
pub(super) struct Web {
    /// By row.
    pub(super) triangles: Vec<[u32; 3]>,
    /// Inverse masses; zero at a pin.
    pub(super) weights: Columns,
    pub(super) accelerations: Columns,
    /// Positions at the start of the substep.
    pub(super) starts: Columns,
    patches: Vec<Patch>,
    /// The blocks in each.
    patch_size: usize,
    seams: Patch,
    /// What the bundles are tuned to, with the length of a substep.
    tuning: (Stiffness, f32),
    obstacles: Obstacles,
}

impl Web {
    /// Adds a particle for each vertex, with its number as its id. `usual` has the mass of the whole.
    pub(super) fn new(weave: &Weave, usual: Particle, pins: &[Pin], particles: &mut Particles, time: f64) -> Self {
        let (count, shares, layout) = (weave.positions.len(), weave.shares_of_area(), &weave.layout);
        let particle = |row: usize| {
            let vertex = layout.vertex(row);
            (time, Particle { position: weave.positions[vertex], mass: usual.mass * shares[vertex], ..usual })
        };
        particles.extend((0..count).map(particle));
        particles.rename(|row| ParticleId(layout.vertex(row) as u64));
        particles.rows_changed = false;

        let [mut weights, mut starts] = [1, 3].map(Columns::new);
        weights.resize(count);
        starts.resize(count);
        weights.column_mut(0).iter_mut().zip(particles.masses()).for_each(|(weight, mass)| *weight = 1.0 / mass);
        pins.iter().for_each(|pin| weights.column_mut(0)[layout.row(pin.vertex)] = 0.0);
        let (patches, seams) = Patch::all(weave, weights.column(0));
        Self {
            triangles: weave.triangles.iter().map(|corners| corners.map(|vertex| layout.row(vertex) as u32)).collect(),
            weights,
            accelerations: Columns::new(3),
            starts,
            patches,
            patch_size: layout.patch,
            seams,
            tuning: Default::default(),
            obstacles: Obstacles::default(),
        }
    }

    /// For substeps of `seconds`.
    pub(super) fn tune(&mut self, stiffness: Stiffness, seconds: f32) {
        if std::mem::replace(&mut self.tuning, (stiffness, seconds)) != (stiffness, seconds) {
            self.patches.iter_mut().chain([&mut self.seams]).for_each(|patch| patch.tune(stiffness, seconds * seconds));
        }
    }

    /// Begins a substep: moves the particles as if nothing held them, lets `hold` move each patch of their positions,
    /// and makes one pass over the constraints.
    pub(super) fn relax(&mut self, step: &Step<'_>, particles: &mut Particles, hold: impl Fn(&mut Rows<'_, 3>) + Sync) {
        let (accelerations, seconds) = (Vectors::of(&self.accelerations, 0), self.tuning.1);
        let task = |(mut motion, mut starts): (Rows<'_, 6>, Rows<'_, 3>)| {
            let accelerations = accelerations.after(motion.first_row(0));
            dispatch!(step.level.token(), simd => predict(simd, motion.values(), starts.values(), accelerations, seconds));
            let mut positions = motion.first_columns();
            hold(&mut positions);
            self.patches[positions.first_block / self.patch_size].relax(step.level, &mut positions.columns);
        };
        in_chunks((Rows::of(&mut particles.table), Rows::of(&mut self.starts)), self.patch_size, &task, &|(), ()| ());
        self.seams.relax(step.level, &mut particles.table.blocks_mut());
    }

    /// Ends one of `count` substeps: turns what has moved the particles into velocity, and applies the colliders.
    pub(super) fn settle(&mut self, step: &Step<'_>, particles: &mut Particles, substep: u32, count: u32) {
        let (starts, seconds) = (Vectors::of(&self.starts, 0), self.tuning.1);
        let task = |mut motion: Rows<'_, 6>| {
            let starts = starts.after(motion.first_row(0));
            dispatch!(step.level.token(), simd => correct(simd, motion.values(), starts, seconds));
        };
        in_chunks(Rows::of(&mut particles.table), self.patch_size, &task, &|(), ()| ());
        step.prepare(&mut self.obstacles, substep, count);
        let weights = Some(self.weights.blocks(0));
        step.collide(
            &Moves { obstacles: &self.obstacles, starts: &self.starts, seconds, reach: 1.0, weights },
            particles,
        );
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
fn predict<S: Simd>(_simd: S, motion: [&mut [f32]; 6], starts: [&mut [f32]; 3], a: Vectors<'_>, seconds: f32) {
    let [x, y, z, vx, vy, vz] = motion;
    for (((x, v), starts), a) in [(x, vx), (y, vy), (z, vz)].into_iter().zip(starts).zip(a.0) {
        for (((x, v), start), a) in x.iter_mut().zip(v).zip(starts).zip(a) {
            *v += a * seconds;
            (*start, *x) = (*x, *x + *v * seconds);
        }
    }
}

/// By the move since the prediction, rather than since the start, so that free flight loses nothing to rounding.
#[simd]
fn correct<S: Simd>(_simd: S, [x, y, z, vx, vy, vz]: [&mut [f32]; 6], starts: Vectors<'_>, seconds: f32) {
    let rate = 1.0 / seconds;
    for ((x, v), starts) in [(x, vx), (y, vy), (z, vz)].into_iter().zip(starts.0) {
        for ((x, v), start) in x.iter().zip(v).zip(starts) {
            *v += (x - (start + *v * seconds)) * rate;
        }
    }
}
