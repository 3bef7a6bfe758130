//! Viscosity, by the Laplacian of Brookshaw (1985), in which a wall with friction counts as a neighbour that is not moved.
//!
//! ```text
//! (L v)[i] = sum(w[i,j] (v[j] - v[i])) + ww[i] (vw - v[i])
//! thin:   v' = v + a L v
//! thick:  v' - a L v' = v,  by conjugate gradients (Weiler and others 2018)
//! ```
//!
//! The amount `a` is the kinematic viscosity times the time, over the square of the spacing. Two liquids rub on each other
//! with the lesser of their dynamic viscosities.

use anim_math::Vec3;
use anim_math::simd::{OCTET, Octet, SimdLevel, Vec3Octet, max, min};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::density::Patch;
use super::neighbours::PATCH;
use super::pressure::{Scratch, each_patch};
use crate::quads::{self, Quad, quad};

/// The sum of a particle's weights in the body of the liquid, with a margin.
const USUAL_WEIGHTS: f32 = 5.6;

/// The solve ends when its residual is this share of the first.
const TOLERANCE: f32 = 0.003;
const MOST_ITERATIONS: usize = 200;

/// Whether one explicit pass is stable for `amount`.
pub(super) fn is_thin(amount: f32) -> bool {
    amount * USUAL_WEIGHTS <= 1.0
}

/// Scales the weights in a bath of several liquids. `shares` are their kinematic viscosities over the highest.
pub(super) fn mingle(patches: &mut [Patch], points: &[Quad], owners: &[u32], shares: &[f32]) {
    let dynamic = |row: usize| owners.get(row).map_or(0.0, |&own| shares[own as usize] / points[row][3]);
    patches.par_iter_mut().enumerate().for_each(|(index, patch)| {
        for (first, range) in (index * PATCH..).step_by(OCTET).zip(patch.neighbours.ranges()) {
            let own: [f32; OCTET] = std::array::from_fn(|lane| dynamic(first + lane));
            for (others, weights) in patch.neighbours.ranks[range.clone()].iter().zip(&mut patch.weights[range]) {
                for (lane, weight) in weights.0.iter_mut().enumerate() {
                    *weight *= own[lane].min(dynamic(others[lane] as usize)) * points[first + lane][3];
                }
            }
        }
        patch.rubs.iter_mut().for_each(|rub| rub.weight *= shares[owners[index * PATCH + rub.drop] as usize]);
    });
}

/// Diffuses the `scratch`'s free velocities. The `points` have the particles' lightness.
pub(super) fn thicken(level: SimdLevel, patches: &[Patch], points: &[Quad], amount: f32, scratch: &mut Scratch) {
    if !is_thin(amount) {
        return solve(level, patches, points, amount, scratch);
    }
    each_patch(patches, &mut scratch.pressed, |patch, first, out| {
        dispatch!(level.token(), simd => smooth(simd, patch, first, &scratch.free, amount, out));
        for rub in &patch.rubs {
            let velocity = Vec3::from_slice(&out[rub.drop]);
            out[rub.drop] = quad(velocity + (rub.velocity - velocity) * (amount * rub.weight), 0.0);
        }
    });
    std::mem::swap(&mut scratch.free, &mut scratch.pressed);
}

fn solve(level: SimdLevel, patches: &[Patch], points: &[Quad], amount: f32, scratch: &mut Scratch) {
    let Scratch { free, pressed: product, .. } = scratch;
    // `x - a L x`, with walls that have this share of their velocities.
    let apply = |vectors: &[Quad], walls: f32, product: &mut [Quad]| {
        each_patch(patches, product, |patch, first, out| {
            dispatch!(level.token(), simd => smooth(simd, patch, first, vectors, -amount, out));
            for rub in &patch.rubs {
                let slip = Vec3::from_slice(&vectors[first + rub.drop]) - rub.velocity * walls;
                out[rub.drop] = quad(Vec3::from_slice(&out[rub.drop]) + slip * (amount * rub.weight), 0.0);
            }
        });
    };
    let add = |to: &mut [Quad], keep: f32, from: &[Quad], factor: f32| {
        to.as_flattened_mut()
            .iter_mut()
            .zip(from.as_flattened())
            .for_each(|(to, from)| *to = *to * keep + from * factor);
    };
    // `L` is symmetric in the product that is weighted by mass.
    let masses: Vec<f32> = points.iter().map(|point| if point[3] > 0.0 { 1.0 / point[3] } else { 0.0 }).collect();
    let inner = |a: &[Quad], b: &[Quad]| {
        let mut sums = [0.0; 4];
        for ((a, b), mass) in a.iter().zip(b).zip(&masses) {
            (0..4).for_each(|axis| sums[axis] += a[axis] * b[axis] * mass);
        }
        sums.iter().sum::<f32>()
    };

    apply(free, 1.0, product);
    let mut residual = free.clone();
    add(&mut residual, 1.0, product, -1.0);
    let mut direction = residual.clone();
    let mut squares = inner(&residual, &residual);
    // A residual is the error of the smoothest flows, but the roughest set its size, and those are `amount` times stiffer.
    let enough = squares * (TOLERANCE / (1.0 + amount).sqrt()) * (TOLERANCE / (1.0 + amount).sqrt());
    for _ in 0..MOST_ITERATIONS {
        apply(&direction, 0.0, product);
        let length = squares / inner(&direction, product);
        if !(length > 0.0 && length.is_finite()) {
            break;
        }
        add(free, 1.0, &direction, length);
        add(&mut residual, 1.0, product, -length);
        let before = std::mem::replace(&mut squares, inner(&residual, &residual));
        if squares <= enough {
            break;
        }
        add(&mut direction, squares / before, &residual, 1.0);
    }
}

/// `v + a L v` without the walls. In a heap `a` is lowered, so that no particle overshoots its neighbours.
#[simd]
pub(super) fn smooth<S: Simd>(
    simd: S,
    patch: &Patch,
    first: usize,
    velocities: &[Quad],
    amount: f32,
    out: &mut [Quad],
) {
    let one = Octet::splat(simd, 1.0);
    for (index, (drops, range)) in patch.drops.iter().zip(patch.neighbours.ranges()).enumerate() {
        let own = quads::load(simd, velocities, first / OCTET + index).0;
        let mut pull = Vec3Octet::splat(simd, Vec3::ZERO);
        for (others, weight) in patch.neighbours.ranks[range.clone()].iter().zip(&patch.weights[range]) {
            pull += (quads::fetch(simd, velocities, others).0 - own) * weight.load(simd);
        }
        let stable = min(one * amount, one / max(drops.weights.load(simd), one * 1e-6));
        quads::store(simd, own + pull * stable, out, index);
    }
}
