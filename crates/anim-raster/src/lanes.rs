//! Arithmetic in lanes that shading needs, with the same bits on every machine.

use std::f32::consts::TAU;

use anim_math::Vec3;
use anim_math::simd::{LANES, Lanes, Mask, Vec3Lanes, clamp_unit, max, min};
use fearless_simd::prelude::*;

/// `1 - value`.
#[inline(always)]
pub(crate) fn rest<S: Simd>(value: Lanes<S>) -> Lanes<S> {
    -value + 1.0
}

/// `1 - value` in each component.
#[inline(always)]
pub(crate) fn rests<S: Simd>(value: Vec3Lanes<S>) -> Vec3Lanes<S> {
    Vec3Lanes { x: rest(value.x), y: rest(value.y), z: rest(value.z) }
}

#[inline(always)]
pub(crate) fn inverse<S: Simd>(value: Lanes<S>) -> Lanes<S> {
    Lanes::splat(value.simd, 1.0) / value
}

#[inline(always)]
pub(crate) fn at_least<S: Simd>(value: Lanes<S>, least: f32) -> Lanes<S> {
    max(value, Lanes::splat(value.simd, least))
}

#[inline(always)]
pub(crate) fn at_most<S: Simd>(value: Lanes<S>, most: f32) -> Lanes<S> {
    min(value, Lanes::splat(value.simd, most))
}

/// 1 in `lanes`, and 0 elsewhere.
#[inline(always)]
pub(crate) fn ones<S: Simd>(lanes: Mask<S>) -> Lanes<S> {
    lanes.select(Lanes::splat(lanes.token(), 1.0), Lanes::splat(lanes.token(), 0.0))
}

#[inline(always)]
pub(crate) fn grey<S: Simd>(value: Lanes<S>) -> Vec3Lanes<S> {
    Vec3Lanes { x: value, y: value, z: value }
}

#[inline(always)]
pub(crate) fn black<S: Simd>(simd: S) -> Vec3Lanes<S> {
    Vec3Lanes::splat(simd, Vec3::ZERO)
}

/// `value` in `lanes`, and zero elsewhere, even where it is NaN.
#[inline(always)]
pub(crate) fn only<S: Simd>(lanes: Mask<S>, value: Vec3Lanes<S>) -> Vec3Lanes<S> {
    Vec3Lanes::select(lanes, value, black(lanes.token()))
}

/// The greatest component.
#[inline(always)]
pub(crate) fn peak<S: Simd>(value: Vec3Lanes<S>) -> Lanes<S> {
    max(max(value.x, value.y), value.z)
}

/// A colour of the same hue, with no component above `most`.
#[inline(always)]
pub(crate) fn capped<S: Simd>(color: Vec3Lanes<S>, most: f32) -> Vec3Lanes<S> {
    color * (Lanes::splat(color.x.simd, most) / at_least(peak(color), most))
}

#[inline(always)]
pub(crate) fn mix<S: Simd>(from: Vec3Lanes<S>, to: Vec3Lanes<S>, share: Lanes<S>) -> Vec3Lanes<S> {
    from + (to - from) * share
}

/// From 0 to 1 along an S, as `value` goes from 0 to 1.
#[inline(always)]
pub(crate) fn smoothstep<S: Simd>(value: Lanes<S>) -> Lanes<S> {
    let value = clamp_unit(value);
    value * value * (value * -2.0 + 3.0)
}

/// `exp(-depth)` to within 0.0002, for a `depth` of 0 or more.
#[inline(always)]
pub(crate) fn decay<S: Simd>(depth: Lanes<S>) -> Lanes<S> {
    let eighth = at_most(depth, 80.0) * 0.125;
    let root = (((eighth * (1.0 / 24.0) + 1.0 / 6.0) * eighth + 0.5) * eighth + 1.0) * eighth + 1.0;
    let square = root * root;
    inverse((square * square) * (square * square))
}

#[inline(always)]
pub(crate) fn decays<S: Simd>(depth: Vec3Lanes<S>) -> Vec3Lanes<S> {
    Vec3Lanes { x: decay(depth.x), y: decay(depth.y), z: decay(depth.z) }
}

/// The angle of a point from +X, in turns from -0.5 to 0.5 (Abramowitz and Stegun 1964, 4.4.47).
#[inline(always)]
pub(crate) fn turns_of<S: Simd>(x: Lanes<S>, y: Lanes<S>) -> Lanes<S> {
    let slope = min(x.abs(), y.abs()) / at_least(max(x.abs(), y.abs()), 1e-30);
    let square = slope * slope;
    let series =
        (((square * 0.020_835_1 - 0.085_133) * square + 0.180_141) * square - 0.330_299_5) * square + 0.999_866;
    let turns = series * slope * (1.0 / TAU);
    let turns = y.abs().simd_gt(x.abs()).select(-turns + 0.25, turns);
    let turns = x.simd_lt(0.0).select(-turns + 0.5, turns);
    y.simd_lt(0.0).select(-turns, turns)
}

/// `direction` after a mirror with this `normal`.
#[inline(always)]
pub(crate) fn reflect<S: Simd>(direction: Vec3Lanes<S>, normal: Vec3Lanes<S>) -> Vec3Lanes<S> {
    direction - normal * (direction.dot(normal) * 2.0)
}

/// Each of `normal`'s own frame's `local` vector, whose Y is along that normal. The frame is the least turn from +Y, so
/// that it has no seam but straight down.
#[inline(always)]
pub(crate) fn around<S: Simd>(normal: Vec3Lanes<S>, local: Vec3Lanes<S>) -> Vec3Lanes<S> {
    let lean = normal.x * local.x + normal.z * local.z;
    let swing = lean / at_least(normal.y + 1.0, 1e-6);
    let sideways = local.y - swing;
    Vec3Lanes { x: local.x + normal.x * sideways, y: normal.y * local.y - lean, z: local.z + normal.z * sideways }
}

/// The lowest of `lanes`, of which there is at least one.
#[inline(always)]
pub(crate) fn first_of<S: Simd>(lanes: Mask<S>) -> usize {
    lanes.to_bitmask().trailing_zeros() as usize % LANES
}

#[cfg(test)]
mod plain {
    use anim_math::Random;
    use anim_math::simd::SimdLevel;
    use fearless_simd::dispatch;

    use super::*;

    #[test]
    fn each_function_matches_its_closed_form() {
        let mut random = Random::new(4);
        for level in SimdLevel::available().repeat(20) {
            dispatch!(level.token(), simd => {
                let point = Vec3Lanes::from_fn(simd, |_| random.in_cube() * 9.0);
                let normal = Vec3Lanes::from_fn(simd, |_| random.in_cube().normalize());
                let decayed = decay(point.z.abs());
                let turns = turns_of(point.x, point.y);
                let turned = around(normal, point);
                for lane in 0..LANES {
                    let point = point.lane(lane);
                    assert!((decayed[lane] - libm::expf(-point.z.abs())).abs() < 2e-4);
                    assert!((turns[lane] - libm::atan2f(point.y, point.x) / TAU).abs() < 4e-6);
                    assert!((turned.lane(lane).dot(normal.lane(lane)) - point.y).abs() < 0.01);
                    assert!((turned.lane(lane).length() - point.length()).abs() < 0.01);
                }
            });
        }
    }
}
