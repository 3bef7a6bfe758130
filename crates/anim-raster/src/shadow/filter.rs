//! How much of the light is blocked around a place in a map (Reeves, Salesin and Cook 1987).
//!
//! Texels are compared with the plane of the surface, not with its one point, so a slope does not shade itself. Every
//! texel under the filter is read, so there is no noise.

use anim_math::simd::{LANES, Lanes, Mask, Vec3Lanes, clamp_unit, max, set_lanes, sum_of_lanes};
use fearless_simd::{f32x4, i32x16, prelude::*};

use super::Map;
use crate::tile::lane_pixels;

/// In texels, the least distance from a map's edge at which it can be read.
pub(super) const MARGIN: f32 = 9.0;

/// Half the width of the filter, in texels, at its narrowest and its widest.
const NARROWEST: f32 = 2.0;
const WIDEST: f32 = 8.0;

/// How far a surface may curve up from its plane, for each texel along it.
const CURVE: f32 = 0.3;

/// Points of a surface, in a map.
pub(super) struct Receivers<S: Simd> {
    /// The texel as x and y, and the reversed depth.
    pub(super) place: Vec3Lanes<S>,
    /// The change in the surface's reversed depth from a texel to the next across, and to the next down.
    pub(super) slopes: [Lanes<S>; 2],
    /// The change in reversed depth over the length of a texel, towards the light.
    pub(super) per_texel: Lanes<S>,
    /// Those that are wanted. Each is a [`MARGIN`] inside the map.
    pub(super) lanes: Mask<S>,
}

#[inline(always)]
pub(super) fn blocked<S: Simd>(simd: S, map: &Map, receivers: &Receivers<S>, spread: Option<f32>) -> Lanes<S> {
    let side = map.projection.size.width() as usize;
    let reach = if spread.is_some() { WIDEST } else { NARROWEST };
    let Receivers { place, slopes, per_texel, lanes } = receivers;
    let mut blocked = Lanes::splat(simd, 0.0);
    // The first texel under the filter, and from the point to that texel's centre.
    let left = (place.x + (0.5 - reach)).floor();
    let top = (place.y + (0.5 - reach)).floor();
    if !lanes.any_true() || is_in_the_open(simd, map, receivers, [left, top], reach) {
        return blocked;
    }
    let first = lanes.select((top * side as f32 + left).to_int::<i32x16<S>>(), i32x16::splat(simd, 0));
    let offsets = [left + 0.5 - place.x, top + 0.5 - place.y];
    let level = place.z + slopes[0] * offsets[0] + slopes[1] * offsets[1] + *per_texel * (CURVE * NARROWEST);
    let Some(spread) = spread else { return narrow(simd, map, first, offsets, level, slopes) };
    for lane in set_lanes(*lanes) {
        let lane = lane % LANES;
        let window = Window {
            texels: &map.reversed_depth[first[lane] as usize..],
            side,
            offset: [offsets[0][lane], offsets[1][lane]],
            level: level[lane],
            slopes: [slopes[0][lane], slopes[1][lane]],
        };
        blocked[lane] = window.soft(simd, per_texel[lane], spread);
    }
    blocked
}

/// Whether the points lie in one plane, with nothing above it under any of their filters, which start at the texels
/// `left` and `top`. That is true of most of a floor, and is found by reading each texel once.
#[inline(always)]
fn is_in_the_open<S: Simd>(
    simd: S,
    map: &Map,
    receivers: &Receivers<S>,
    [left, top]: [Lanes<S>; 2],
    reach: f32,
) -> bool {
    const MOST_READS: usize = 160;
    let Receivers { place, slopes, per_texel, lanes } = receivers;
    let side = map.projection.size.width() as usize;
    let lane = lanes.to_bitmask().trailing_zeros() as usize % LANES;
    let point = place.lane(lane);
    let across = slopes[0][lane];
    let down = slopes[1][lane];
    let texel = per_texel[lane];
    let sunk = (place.x - point.x) * across + (place.y - point.y) * down + point.z - place.z;
    let tilt = ((slopes[0] - across).abs() + (slopes[1] - down).abs()) * reach;
    if (*lanes & !(sunk + tilt).simd_le(CURVE * NARROWEST * texel)).any_true() {
        return false;
    }
    let left = lanes.select(left, Lanes::splat(simd, left[lane]));
    let top = lanes.select(top, Lanes::splat(simd, top[lane]));
    let [x, y] = [left.reduce_min(), top.reduce_min()];
    let width = (left.reduce_max() + 2.0 * reach) as i32 as usize;
    let columns = x as i32 as usize..width;
    let rows = y as i32 as usize..(top.reduce_max() + 2.0 * reach) as i32 as usize;
    if columns.len().div_ceil(LANES) * rows.len() > MOST_READS || columns.end + LANES > side {
        return false;
    }
    let steps = lane_numbers(simd);
    let mut level = point.z + (x + 0.5 - point.x) * across + (y + 0.5 - point.y) * down;
    for column in columns.clone().step_by(LANES) {
        let mut highest = Lanes::splat(simd, f32::MIN);
        let mut drop = 0.0;
        for row in rows.clone() {
            highest = max(highest, Lanes::from_slice(simd, &map.reversed_depth[row * side + column..][..LANES]) - drop);
            drop += down;
        }
        if (highest.simd_gt(steps * across + level) & steps.simd_lt((columns.end - column) as i32 as f32)).any_true() {
            return false;
        }
        level += across * LANES as f32;
    }
    true
}

/// Four by four texels from the `first`, above whose `level` and `slopes` something blocks the light.
#[inline(always)]
fn narrow<S: Simd>(
    simd: S,
    map: &Map,
    first: i32x16<S>,
    offsets: [Lanes<S>; 2],
    level: Lanes<S>,
    slopes: &[Lanes<S>; 2],
) -> Lanes<S> {
    let side = map.projection.size.width() as usize;
    let [x, y] = lane_pixels(simd);
    let mut bits = [0; LANES];
    let x = x.to_float::<Lanes<S>>();
    let y = y.to_float::<Lanes<S>>();
    let zero = Lanes::splat(simd, 0.0);
    for (lane, bits) in bits.iter_mut().enumerate() {
        let texels = &map.reversed_depth[first[lane] as usize..][..3 * side + 4];
        let upper = f32x4::from_slice(simd, &texels[..4]).combine(f32x4::from_slice(simd, &texels[side..][..4]));
        let lower =
            f32x4::from_slice(simd, &texels[2 * side..][..4]).combine(f32x4::from_slice(simd, &texels[3 * side..]));
        *bits =
            upper.combine(lower).simd_gt(x * slopes[0][lane] + y * slopes[1][lane] + level[lane]).to_bitmask() as i32;
    }
    let bits = i32x16::load_array(simd, bits);
    let mut columns = [zero; 4];
    let mut rows = [zero; 4];
    for step in 0..4 {
        (columns[step], rows[step]) =
            (bell(offsets[0] + step as f32, NARROWEST), bell(offsets[1] + step as f32, NARROWEST));
    }
    let mut blocked = zero;
    let mut all = zero;
    let whole_row = columns[0] + columns[1] + columns[2] + columns[3];
    for (row, &weight) in rows.iter().enumerate() {
        let mut sum = zero;
        for (column, &weight) in columns.iter().enumerate() {
            sum += (bits & 1 << (4 * row + column)).simd_eq(0).select(zero, weight);
        }
        blocked += sum * weight;
        all += whole_row * weight;
    }
    blocked / all
}

#[inline(always)]
fn lane_numbers<S: Simd>(simd: S) -> Lanes<S> {
    let [columns, rows] = lane_pixels(simd);
    (columns + rows * 4).to_float()
}

/// The texels around one point.
struct Window<'a> {
    /// The texels, starting from the top left one.
    texels: &'a [f32],
    side: usize,
    /// The offset from the point to the centre of that texel.
    offset: [f32; 2],
    /// The reversed depth there above which something blocks the light.
    level: f32,
    slopes: [f32; 2],
}

impl Window<'_> {
    /// Sixteen by sixteen, under a filter that widens with the distance to what blocks the light (Fernando 2005).
    #[inline(always)]
    fn soft<S: Simd>(&self, simd: S, per_texel: f32, spread: f32) -> f32 {
        let steps = lane_numbers(simd);
        let zero = Lanes::splat(simd, 0.0);
        let (x, y) = (steps + self.offset[0], steps + self.offset[1]);
        let across = steps * self.slopes[0] + max(x.abs() - NARROWEST, zero) * (CURVE * per_texel) + self.level;
        let down = (steps * self.slopes[1] + max(y.abs() - NARROWEST, zero) * (CURVE * per_texel)).to_array();
        let texels = &self.texels[..15 * self.side + LANES];
        let mut heights = [zero; LANES];
        let mut highest = zero - f32::MAX;
        for (row, heights) in heights.iter_mut().enumerate() {
            *heights = Lanes::from_slice(simd, &texels[row * self.side..][..LANES]) - down[row];
            highest = max(highest, *heights);
        }
        if !highest.simd_gt(across).any_true() {
            return 0.0;
        }

        let mut gaps = zero;
        let mut blockers = zero;
        let rows = bell(y, WIDEST).to_array();
        for (heights, weight) in heights.iter().zip(rows) {
            gaps += max(*heights - across, zero) * weight;
            blockers += heights.simd_gt(across).select(zero + weight, zero);
        }
        let columns = bell(x, WIDEST);
        let gap = sum_of_lanes(gaps * columns) / (sum_of_lanes(blockers * columns) * per_texel + 1e-30);
        let reach = (NARROWEST * NARROWEST + (gap * spread) * (gap * spread)).sqrt().min(WIDEST);

        let mut blockers = zero;
        let columns = bell(x, reach);
        let rows = bell(y, reach);
        for (heights, weight) in heights.iter().zip(rows.to_array()) {
            blockers += heights.simd_gt(across).select(zero + weight, zero);
        }
        (sum_of_lanes(blockers * columns) / (sum_of_lanes(columns) * sum_of_lanes(rows))).min(1.0)
    }
}

/// A smooth weight that falls to nothing at `reach`.
#[inline(always)]
fn bell<S: Simd>(distance: Lanes<S>, reach: f32) -> Lanes<S> {
    let root = clamp_unit(distance * distance * (-1.0 / (reach * reach)) + 1.0);
    root * root
}

/// The same filter at one point.
#[cfg(test)]
mod plain {
    use anim_math::simd::SimdLevel;
    use anim_math::{Affine3, Random, Vec2, Vec3};
    use fearless_simd::dispatch;

    use super::*;
    use crate::projection::Projection;
    use crate::{Camera, Size};

    const SIDE: usize = 64;
    const PER_TEXEL: f32 = 0.01;

    /// The share of the filter about `place` that is blocked, for a level surface at a reversed depth of 0.
    fn blocked_at(texels: &[f32], place: Vec2, spread: Option<f32>) -> f32 {
        // The mean of `value` of each texel's height above the surface, under a bell of some reach.
        let mean = |reach: f32, value: &dyn Fn(f32) -> f32| {
            let mut sums = Vec2::ZERO;
            for (index, texel) in texels.iter().enumerate() {
                let offset = Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) + 0.5 - place;
                let root = (1.0 - offset * offset / (reach * reach)).max(Vec2::ZERO).element_product();
                let bias = (NARROWEST + (offset.abs() - NARROWEST).max(Vec2::ZERO).element_sum()) * CURVE * PER_TEXEL;
                sums += Vec2::new(value(texel - bias), 1.0) * root * root;
            }
            sums.x / sums.y
        };
        let blocks = |height: f32| f32::from(height > 0.0);
        let gap = mean(WIDEST, &|height| height.max(0.0)) / (mean(WIDEST, &blocks) * PER_TEXEL + 1e-30);
        mean(Vec2::new(NARROWEST, gap * spread.unwrap_or(0.0)).length().min(WIDEST), &blocks)
    }

    #[test]
    fn a_block_is_shadowed_as_each_of_its_points_would_be() {
        let mut random = Random::new(3);
        // The right half of the map is clear.
        let texel =
            |index: usize| if index % SIDE < 24 && random.unit() < 0.5 { random.between(0.2, 1.0) } else { -1.0 };
        let map = Map {
            projection: Projection::new(
                &Camera::looking_at(Vec3::Z, Vec3::ZERO),
                Size::clamped(SIDE as u32, SIDE as u32),
            ),
            from_eye: Affine3::IDENTITY,
            reversed_depth: (0..SIDE * SIDE).map(texel).collect(),
            haze: None,
        };
        for (spread, middle) in [None, Some(0.08)].into_iter().flat_map(|own| [14.0, 24.0, 36.0].map(|x| (own, x))) {
            dispatch!(SimdLevel::best().token(), simd => {
                let place = Vec3Lanes::from_fn(simd, |_| (Vec3::new(middle, 30.0, 0.0) + random.in_cube() * 3.0).with_z(0.0));
                let slopes = [Lanes::splat(simd, 0.0); 2];
                let per_texel = Lanes::splat(simd, PER_TEXEL);
                let got = blocked(simd, &map, &Receivers { place, slopes, per_texel, lanes: Mask::splat(simd, true) }, spread);
                for lane in 0..LANES {
                    let want = blocked_at(&map.reversed_depth, place.lane(lane).truncate(), spread);
                    assert!((got[lane] - want).abs() < 1e-4, "{} {want}", got[lane]);
                }
            });
        }
    }
}
