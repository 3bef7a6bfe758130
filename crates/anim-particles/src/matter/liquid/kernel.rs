//! The cubic spline of Monaghan (1992). Distances are in spacings, and densities are shares of that at rest.

use std::f32::consts::FRAC_1_PI;

use anim_math::simd::{Octet, max};
use fearless_simd::prelude::*;

const REACH: f32 = 2.0;

/// What a particle adds to its own density.
pub(super) const OWN_DENSITY: f32 = FRAC_1_PI;

/// A wall stands for layers of particles that start half a spacing behind it.
pub(super) const WALL_REACH: f32 = REACH - 0.5;

/// The kernel, and how steeply it falls. The slope keeps its peak down to no distance, or particles would pair up
/// (Thomas and Couchman 1992).
#[inline(always)]
pub(super) fn value_and_slope<S: Simd>(simd: S, distance: Octet<S>) -> (Octet<S>, Octet<S>) {
    let zero = Octet::splat(simd, 0.0);
    let (outer, inner) = (max(-distance + 2.0, zero), max(-distance + 1.0, zero));
    let outer_squared = outer * outer * (0.75 * FRAC_1_PI);
    let inner_squared = inner * inner * (3.0 * FRAC_1_PI);
    let slope = outer_squared - inner_squared;
    let slope = distance.simd_lt(2.0 / 3.0).select(Octet::splat(simd, FRAC_1_PI), slope);
    ((outer_squared * outer - inner_squared * inner) * (1.0 / 3.0), slope)
}

/// The density that a flat wall at `distance` adds, and how steeply that falls.
#[inline(always)]
pub(super) fn of_wall<S: Simd>(simd: S, distance: Octet<S>) -> (Octet<S>, Octet<S>) {
    let distance = max(distance, Octet::splat(simd, 0.0));
    let first = of_layer(simd, distance + 0.5);
    let second = of_layer(simd, distance + 1.5);
    (first.0 + second.0, first.1 + second.1)
}

/// The same of the kernel's integral over a plane at `z`.
#[inline(always)]
fn of_layer<S: Simd>(simd: S, z: Octet<S>) -> (Octet<S>, Octet<S>) {
    let zero = Octet::splat(simd, 0.0);
    let (outer, inner) = (max(-z + 2.0, zero), max(-z + 1.0, zero));
    let far = outer * outer * outer;
    let near = inner * inner * inner;
    (far * outer * (outer * -0.1 + 0.25) - near * inner * (inner * -0.4 + 0.5), z * (far * 0.5 - near * 2.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wall_stands_for_the_layer_that_is_missing() {
        let of_wall = |distance: f32| {
            fearless_simd::dispatch!(anim_math::SimdLevel::best().token(), simd => {
                let (value, slope) = of_wall(simd, Octet::splat(simd, distance));
                (value[0], slope[0])
            })
        };
        let (value, slope) = of_wall(0.5);
        assert!((value - 0.15).abs() < 1e-6, "{value}");
        assert!((slope - (of_wall(0.499).0 - of_wall(0.501).0) / 0.002).abs() < 1e-3);
        assert_eq!(of_wall(WALL_REACH), (0.0, 0.0));
    }
}
