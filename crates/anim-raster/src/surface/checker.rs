//! A chessboard, filtered exactly over each pixel.

use anim_math::simd::{Lanes, clamp_unit, max};
use fearless_simd::prelude::*;

use super::{Patch, Placed};
use crate::Checker;
use crate::rows::corners_of;

/// The share of each pixel that is of the checker's colour.
#[inline(always)]
pub(super) fn share<S: Simd>(placed: &Placed<'_>, checker: &Checker, patch: &Patch<S>) -> Lanes<S> {
    let simd = patch.shares[0].simd;
    let [a, b, c] = corners_of(simd, placed.mesh, &patch.indices);
    let mut product = Lanes::splat(simd, -0.5);
    let [across, down] = patch.steps;
    for (axis, per_metre) in [(0, 1.0 / checker.size.x), (2, 1.0 / checker.size.y)] {
        let start = a.along(axis) * per_metre;
        let second = (b - a).along(axis) * per_metre;
        let third = (c - a).along(axis) * per_metre;
        let width = max((second * across[0] + third * across[1]).abs(), (second * down[0] + third * down[1]).abs());
        product *= stripes(start + second * patch.shares[0] + third * patch.shares[1], width + 1e-3);
    }
    clamp_unit(product + 0.5)
}

/// The mean over `width` of a wave that is 1 and -1 by turns.
#[inline(always)]
fn stripes<S: Simd>(place: Lanes<S>, width: Lanes<S>) -> Lanes<S> {
    // Brought near zero first, so that a narrow width is not lost in rounding.
    let place = place * 0.5 - (place * 0.5).floor();
    let (low, high) = (place - width * 0.25, place + width * 0.25);
    ((low - low.floor() - 0.5).abs() - (high - high.floor() - 0.5).abs()) * (Lanes::splat(width.simd, 2.0) / width)
}
