//! Pressure, as passes over the neighbours that each write only the particle in hand.

use anim_math::Vec3;
use anim_math::simd::{HalfBlock, OCTET, Octet, SimdLevel, Vec3Octet, max, min};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::density::Patch;
use super::neighbours::PATCH;
use crate::quads::{self, Quad, quad};

/// The solve ends when the mean compression that is left is below this.
const TOLERANCE: f32 = 0.004;
const ITERATIONS: std::ops::RangeInclusive<u32> = 2..=30;

/// Above the largest eigenvalue of the system over its diagonal, which is 2.45 on a lattice.
const SPECTRAL_BOUND: f32 = 3.2;

/// The share of its density that a particle may lose in one substep, so that particles which are born on top of each
/// other part gently.
pub(super) const MOST_RELIEF: f32 = 0.04;

/// Each list has whole octets, and then the vacant row, which is zero.
#[derive(Clone, Debug, Default)]
pub(super) struct Scratch {
    /// The velocities before pressure, and after it.
    pub(super) free: Vec<Quad>,
    pub(super) pressed: Vec<Quad>,
    /// The pressures, in m/s: a pressure times a gradient is a change in the velocity of the lightest particle.
    pub(super) pressures: Vec<HalfBlock>,
    /// The last change to each.
    changes: Vec<HalfBlock>,
}

/// What is the same for every particle in one pass of the iteration.
#[derive(Clone, Copy)]
pub(super) struct Relaxation {
    /// A spacing in a substep.
    pub(super) speed: f32,
    /// The factors of the last change and of the residual.
    pub(super) momentum: f32,
    pub(super) gain: f32,
}

/// Runs `kernel` on each patch with the first of its rows and its part of `out`.
pub(super) fn each_patch(patches: &[Patch], out: &mut [Quad], kernel: impl Fn(&Patch, usize, &mut [Quad]) + Sync) {
    let parts = patches.par_iter().zip(out.par_chunks_mut(PATCH)).enumerate();
    parts.for_each(|(index, (patch, out))| kernel(patch, index * PATCH, out));
}

impl Scratch {
    /// About the highest pressure of the last solve, in m/s. It is the mean of a patch, so that one blow does not count.
    pub(super) fn highest_pressure(&self) -> f32 {
        let patches = bytemuck::cast_slice::<_, f32>(&self.pressures).chunks(PATCH);
        patches.map(|patch| patch.iter().sum::<f32>() / PATCH as f32).fold(0.0, f32::max)
    }

    /// Finds the pressures, none below zero, that leave none of `count` particles denser than at rest after the substep.
    /// It is Jacobi's iteration with Chebyshev's polynomials of the fourth kind (Lottes 2023), which carry a load through
    /// as many layers as the square of their number. `speed` is a spacing in a substep.
    pub(super) fn press(&mut self, level: SimdLevel, patches: &[Patch], count: usize, speed: f32) {
        for list in [&mut self.pressures, &mut self.changes] {
            list.clear();
            list.resize(self.free.len().div_ceil(OCTET), HalfBlock::default());
        }
        for iteration in 1..=*ITERATIONS.end() {
            let order = iteration as f32;
            let pass = Relaxation {
                speed,
                momentum: (2.0 * order - 3.0) / (2.0 * order + 1.0),
                gain: (8.0 * order - 4.0) / (2.0 * order + 1.0) / SPECTRAL_BOUND,
            };
            let velocities = if iteration == 1 { &self.free } else { &self.pressed };
            let outs = self.pressures.par_chunks_mut(PATCH / OCTET).zip(self.changes.par_chunks_mut(PATCH / OCTET));
            let errors = patches.par_iter().zip(outs).enumerate().map(|(index, (patch, outs))| {
                dispatch!(level.token(), simd => relax(simd, patch, index * PATCH, velocities, pass, outs))
            });
            let error = errors.collect::<Vec<f32>>().iter().sum::<f32>() / (speed * count as f32);
            let is_last = iteration == *ITERATIONS.end() || (iteration >= *ITERATIONS.start() && error < TOLERANCE);
            let pressures = bytemuck::cast_slice(&self.pressures);
            each_patch(patches, &mut self.pressed, |patch, first, out| {
                dispatch!(level.token(), simd => push(simd, patch, first, &self.free, pressures, out));
                for rub in patch.rubs.iter().take_while(|_| is_last) {
                    let velocity = Vec3::from_slice(&out[rub.drop]);
                    let sliding = (velocity - rub.velocity).reject_from_normalized(rub.normal);
                    let friction = sliding.clamp_length_max(rub.friction_limit * pressures[first + rub.drop]);
                    out[rub.drop] = quad(velocity - friction, 0.0);
                }
            });
            if is_last {
                break;
            }
        }
    }
}

/// Returns the sum of the rates at which particles are still too compressed.
#[simd]
pub(super) fn relax<S: Simd>(
    simd: S,
    patch: &Patch,
    first: usize,
    velocities: &[Quad],
    pass: Relaxation,
    (pressures, changes): (&mut [HalfBlock], &mut [HalfBlock]),
) -> f32 {
    let zero = Octet::splat(simd, 0.0);
    let mut error = zero;
    for (index, (drops, range)) in patch.drops.iter().zip(patch.neighbours.ranges()).enumerate() {
        let mut theirs = zero;
        for (others, gradient) in patch.neighbours.ranks[range.clone()].iter().zip(&patch.gradients[range]) {
            theirs += Vec3Octet::load_halves(simd, gradient.each_ref()).dot(quads::fetch(simd, velocities, others).0);
        }
        let own = quads::load(simd, velocities, first / OCTET + index).0;
        let rate = Vec3Octet::load_halves(simd, drops.gradient.each_ref()).dot(own) - theirs + drops.squeeze.load(simd);
        let excess = drops.excess.load(simd);
        let residual = rate + min(excess, (excess + 1.0) * MOST_RELIEF) * pass.speed;
        let old = pressures[index].load(simd);
        let change = changes[index].load(simd) * pass.momentum + residual * drops.firmness.load(simd) * pass.gain;
        let new = max(old + change, zero);
        changes[index].store(new - old);
        pressures[index].store(new);
        error += max(residual, zero);
    }
    error.to_array().iter().sum()
}

#[simd]
pub(super) fn push<S: Simd>(simd: S, patch: &Patch, first: usize, free: &[Quad], pressures: &[f32], out: &mut [Quad]) {
    for (index, (drops, range)) in patch.drops.iter().zip(patch.neighbours.ranges()).enumerate() {
        let own = Octet::from_slice(simd, &pressures[first + index * OCTET..][..OCTET]);
        let mut force = Vec3Octet::load_halves(simd, drops.gradient.each_ref()) * own;
        for (others, gradient) in patch.neighbours.ranks[range.clone()].iter().zip(&patch.gradients[range]) {
            let theirs = Octet::from_fn(
                simd,
                #[inline(always)]
                |lane| pressures[others[lane] as usize],
            );
            force += Vec3Octet::load_halves(simd, gradient.each_ref()) * theirs;
        }
        let velocity = quads::load(simd, free, first / OCTET + index).0;
        quads::store(simd, velocity - force * drops.lightness.load(simd), out, index);
    }
}
