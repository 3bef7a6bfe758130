//! Viscosity and pressure, as passes over the neighbours that each write only the particle in hand.

use anim_math::Vec3;
use anim_math::simd::SimdLevel;
use fearless_simd::{dispatch, f32x4, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::density::{Drop, Patch, Terms};
use super::neighbours::{GROUP, PATCH};

/// The solve ends when the mean compression that is left is below this.
const TOLERANCE: f32 = 0.004;
const ITERATIONS: std::ops::RangeInclusive<u32> = 2..=30;

/// Above the largest eigenvalue of the system over its diagonal, which is 2.45 on a lattice.
const SPECTRAL_BOUND: f32 = 3.2;

/// The share of its density that a particle may lose in one substep, so that particles which are born on top of each other part gently.
const MOST_RELIEF: f32 = 0.04;

/// A thicker liquid than these passes can smooth is no thicker.
const MOST_VISCOUS_PASSES: f32 = 48.0;

/// The sum of a particle's weights in the body of the liquid.
const USUAL_WEIGHTS: f32 = 4.5;

/// Velocities have a fourth number, always 0, so that one fills a register. Each list has one more row than there are
/// particles, of zeros.
#[derive(Clone, Debug, Default)]
pub(super) struct Scratch {
    /// Before pressure.
    free: Vec<[f32; 4]>,
    pressed: Vec<[f32; 4]>,
    /// In m/s: a pressure times a gradient is a change of velocity.
    pressures: Vec<f32>,
    /// The last change to each.
    changes: Vec<f32>,
}

/// Runs `kernel` on each patch with the first of its rows and its part of `out`.
fn each_patch<T: Send>(patches: &[Patch], out: &mut [T], kernel: impl Fn(&Patch, usize, &mut [T]) + Sync) {
    let parts = patches.par_iter().zip(out.par_chunks_mut(PATCH)).enumerate();
    parts.for_each(|(index, (patch, out))| kernel(patch, index * PATCH, out));
}

impl Scratch {
    pub(super) fn load(&mut self, velocities: impl Iterator<Item = Vec3>) {
        self.free.clear();
        self.free.extend(velocities.map(padded).chain([[0.0; 4]]));
        self.pressed.clear();
        self.pressed.resize(self.free.len(), [0.0; 4]);
    }

    /// The result of [`Scratch::press`].
    pub(super) fn velocities(&self) -> impl Iterator<Item = Vec3> {
        self.pressed[..self.pressed.len() - 1].iter().map(|velocity| Vec3::from_slice(velocity))
    }

    /// About the highest pressure of the last solve, in m/s. It is the mean of a patch, so that one blow does not count.
    pub(super) fn highest_pressure(&self) -> f32 {
        self.pressures.chunks(PATCH).map(|patch| patch.iter().sum::<f32>() / PATCH as f32).fold(0.0, f32::max)
    }

    /// Diffuses velocity by the Laplacian of Brookshaw (1985). `amount` is viscosity times time over spacing squared.
    pub(super) fn thicken(&mut self, level: SimdLevel, patches: &[Patch], amount: f32) {
        let passes = (amount * USUAL_WEIGHTS * 1.25).ceil().min(MOST_VISCOUS_PASSES);
        for _ in 0..passes as u32 {
            each_patch(patches, &mut self.pressed, |patch, first, out| {
                dispatch!(level.token(), simd => smooth(simd, patch, first, &self.free, amount / passes, out));
            });
            std::mem::swap(&mut self.free, &mut self.pressed);
        }
    }

    /// Finds the pressures, none below zero, that leave no particle denser than at rest after the substep. It is
    /// Jacobi's iteration with Chebyshev's polynomials of the fourth kind (Lottes 2023), which carry a load through as
    /// many layers as the square of their number. `speed` is a spacing in a substep.
    pub(super) fn press(&mut self, level: SimdLevel, patches: &[Patch], speed: f32) {
        for list in [&mut self.pressures, &mut self.changes] {
            list.clear();
            list.resize(self.free.len(), 0.0);
        }
        for iteration in 1..=*ITERATIONS.end() {
            let order = iteration as f32;
            let gains =
                [(2.0 * order - 3.0) / (2.0 * order + 1.0), (8.0 * order - 4.0) / (2.0 * order + 1.0) / SPECTRAL_BOUND];
            let velocities = if iteration == 1 { &self.free } else { &self.pressed };
            let outs = self.pressures.par_chunks_mut(PATCH).zip(self.changes.par_chunks_mut(PATCH));
            let errors = patches.par_iter().zip(outs).enumerate().map(|(index, (patch, outs))| {
                dispatch!(level.token(), simd => relax(simd, patch, index * PATCH, velocities, (speed, gains), outs))
            });
            let error = errors.collect::<Vec<f32>>().iter().sum::<f32>() / (speed * self.free.len() as f32);
            each_patch(patches, &mut self.pressed, |patch, first, out| {
                dispatch!(level.token(), simd => push(simd, patch, first, &self.free, &self.pressures, out));
            });
            if iteration >= *ITERATIONS.start() && error < TOLERANCE {
                break;
            }
        }
        each_patch(patches, &mut self.pressed, |patch, first, out| {
            for rub in &patch.rubs {
                let velocity = Vec3::from_slice(&out[rub.drop]);
                let sliding = (velocity - rub.velocity).reject_from_normalized(rub.normal);
                out[rub.drop] =
                    padded(velocity - sliding.clamp_length_max(rub.grip * self.pressures[first + rub.drop]));
            }
        });
    }
}

#[inline(always)]
pub(super) fn padded(vector: Vec3) -> [f32; 4] {
    [vector.x, vector.y, vector.z, 0.0]
}

/// A particle's neighbours.
type Around<'a> = (&'a [[u32; GROUP]], &'a [Terms]);

#[inline(always)]
fn drops(patch: &Patch) -> impl Iterator<Item = (&Drop, Around<'_>)> {
    patch
        .drops
        .iter()
        .zip(patch.neighbours.ranges().map(|range| (&patch.neighbours.groups[range.clone()], &patch.terms[range])))
}

/// The sum of what `term` makes of each neighbour's terms and row.
#[inline(always)]
fn sum<S: Simd>(simd: S, (groups, terms): Around<'_>, term: impl Fn(&[f32; 4], usize) -> f32x4<S>) -> Vec3 {
    let mut sum = f32x4::splat(simd, 0.0);
    for (&[a, b, c, d], terms) in groups.iter().zip(terms) {
        sum += (term(&terms[0], a as usize) + term(&terms[1], b as usize))
            + (term(&terms[2], c as usize) + term(&terms[3], d as usize));
    }
    Vec3::from_slice(&sum.to_array())
}

#[simd]
fn smooth<S: Simd>(simd: S, patch: &Patch, first: usize, velocities: &[[f32; 4]], amount: f32, out: &mut [[f32; 4]]) {
    for (((drop, around), own), out) in drops(patch).zip(&velocities[first..]).zip(out) {
        let mine = f32x4::load_array_ref(simd, own);
        let pull = sum(
            simd,
            around,
            #[inline(always)]
            |terms, row| (f32x4::load_array_ref(simd, &velocities[row]) - mine) * terms[3],
        );
        *out = padded(Vec3::from_slice(own) + pull * amount.min(1.0 / drop.weights.max(1e-6)));
    }
}

/// Returns the sum of the rates at which particles are still too compressed.
#[simd]
fn relax<S: Simd>(
    simd: S,
    patch: &Patch,
    first: usize,
    velocities: &[[f32; 4]],
    (speed, [momentum, gain]): (f32, [f32; 2]),
    (pressures, changes): (&mut [f32], &mut [f32]),
) -> f32 {
    let mut error = 0.0;
    for ((((drop, around), own), pressure), change) in
        drops(patch).zip(&velocities[first..]).zip(pressures).zip(changes)
    {
        let theirs = sum(
            simd,
            around,
            #[inline(always)]
            |terms, row| f32x4::load_array_ref(simd, terms) * f32x4::load_array_ref(simd, &velocities[row]),
        );
        let rate = drop.gradient.dot(Vec3::from_slice(own)) - theirs.element_sum() + drop.squeeze;
        let residual = rate + drop.excess.min(MOST_RELIEF * (1.0 + drop.excess)) * speed;
        let new = (*pressure + *change * momentum + residual * drop.firmness * gain).max(0.0);
        (*change, *pressure, error) = (new - *pressure, new, error + residual.max(0.0));
    }
    error
}

#[simd]
fn push<S: Simd>(simd: S, patch: &Patch, first: usize, free: &[[f32; 4]], pressures: &[f32], out: &mut [[f32; 4]]) {
    for ((((drop, around), own), pressure), out) in drops(patch).zip(&free[first..]).zip(&pressures[first..]).zip(out) {
        let theirs = sum(
            simd,
            around,
            #[inline(always)]
            |terms, row| f32x4::load_array_ref(simd, terms) * pressures[row],
        );
        *out = padded(Vec3::from_slice(own) - (drop.gradient * *pressure + theirs));
    }
}
