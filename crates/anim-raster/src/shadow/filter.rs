//! How much of the light is blocked around a place in a map (Reeves, Salesin and Cook 1987).
//!
//! Texels are compared with the plane of the surface, not with its one point, so a slope does not shade itself. Every
//! texel under the filter is read, so there is no noise.

use anim_math::simd::{LANES, Lanes, Mask, Vec3Lanes, clamp_unit, max, set_lanes, sum_of_lanes};
use fearless_simd::{f32x4, i32x16, prelude::*};

use super::Map;
use crate::tile::{LANE_COLUMNS, LANE_ROWS};

/// In texels, the least distance from a map's edge at which it can be read.
pub(super) const MARGIN: f32 = 9.0;

/// Half the width of the filter, in texels, at its narrowest and its widest.
const NARROWEST: f32 = 2.0;
const WIDEST: f32 = 8.0;

/// How far a surface may curve up from its plane, for each texel along it.
const CURVE: f32 = 0.3;

/// Points of a surface, in a map.
pub(super) struct Receivers<S: Simd> {
    /// The texel as x and y, and the nearness.
    pub(super) place: Vec3Lanes<S>,
    /// The change in the surface's nearness from a texel to the next across, and to the next down.
    pub(super) slopes: [Lanes<S>; 2],
    /// The change in nearness over the length of a texel, towards the light.
    pub(super) per_texel: Lanes<S>,
    /// Those that are wanted. Each is a [`MARGIN`] inside the map.
    pub(super) lanes: Mask<S>,
}

#[inline(always)]
pub(super) fn blocked<S: Simd>(simd: S, map: &Map, receivers: &Receivers<S>, spread: Option<f32>) -> Lanes<S> {
    let (side, reach) = (map.lens.size.width() as usize, if spread.is_some() { WIDEST } else { NARROWEST });
    let (Receivers { place, slopes, per_texel, lanes }, mut blocked) = (receivers, Lanes::splat(simd, 0.0));
    // The first texel under the filter, and from the point to that texel's centre.
    let (left, top) = ((place.x + (0.5 - reach)).floor(), (place.y + (0.5 - reach)).floor());
    let (first, offsets) =
        ((top * side as f32 + left).to_int::<i32x16<S>>(), [left + 0.5 - place.x, top + 0.5 - place.y]);
    let level = place.z + slopes[0] * offsets[0] + slopes[1] * offsets[1] + *per_texel * (CURVE * NARROWEST);
    for lane in set_lanes(*lanes) {
        let lane = lane % LANES;
        let window = Window {
            texels: &map.nearness[first[lane] as usize..],
            side,
            offset: [offsets[0][lane], offsets[1][lane]],
            level: level[lane],
            slopes: [slopes[0][lane], slopes[1][lane]],
        };
        blocked[lane] = match spread {
            Some(spread) => window.soft(simd, per_texel[lane], spread),
            None => window.narrow(simd),
        };
    }
    blocked
}

/// The texels around one point.
struct Window<'a> {
    /// From the top left one.
    texels: &'a [f32],
    side: usize,
    /// From the point to the centre of that texel.
    offset: [f32; 2],
    /// The nearness there above which something blocks the light.
    level: f32,
    slopes: [f32; 2],
}

impl Window<'_> {
    /// Four by four texels.
    #[inline(always)]
    fn narrow<S: Simd>(&self, simd: S) -> f32 {
        let (texels, side) = (&self.texels[..3 * self.side + 4], self.side);
        let upper = f32x4::from_slice(simd, &texels[..4]).combine(f32x4::from_slice(simd, &texels[side..][..4]));
        let lower =
            f32x4::from_slice(simd, &texels[2 * side..][..4]).combine(f32x4::from_slice(simd, &texels[3 * side..]));
        let (x, y) = (
            Lanes::load_array(simd, LANE_COLUMNS.map(|x| x as f32)),
            Lanes::load_array(simd, LANE_ROWS.map(|y| y as f32)),
        );
        let blocks = upper.combine(lower).simd_gt(x * self.slopes[0] + y * self.slopes[1] + self.level);
        match blocks.to_bitmask() {
            0 => 0.0,
            0xffff => 1.0,
            _ => {
                let weights = bell(x + self.offset[0], NARROWEST) * bell(y + self.offset[1], NARROWEST);
                sum_of_lanes(blocks.select(weights, Lanes::splat(simd, 0.0))) / sum_of_lanes(weights)
            }
        }
    }

    /// Sixteen by sixteen, under a filter that widens with the distance to what blocks the light (Fernando 2005).
    #[inline(always)]
    fn soft<S: Simd>(&self, simd: S, per_texel: f32, spread: f32) -> f32 {
        let (steps, zero) = (Lanes::load_array(simd, std::array::from_fn(|lane| lane as f32)), Lanes::splat(simd, 0.0));
        let (x, y) = (steps + self.offset[0], steps + self.offset[1]);
        let across = steps * self.slopes[0] + max(x.abs() - NARROWEST, zero) * (CURVE * per_texel) + self.level;
        let down = (steps * self.slopes[1] + max(y.abs() - NARROWEST, zero) * (CURVE * per_texel)).to_array();
        let (texels, mut heights, mut highest) =
            (&self.texels[..15 * self.side + LANES], [zero; LANES], zero - f32::MAX);
        for (row, heights) in heights.iter_mut().enumerate() {
            *heights = Lanes::from_slice(simd, &texels[row * self.side..][..LANES]) - down[row];
            highest = max(highest, *heights);
        }
        if !highest.simd_gt(across).any_true() {
            return 0.0;
        }

        let (mut gaps, mut blockers, rows) = (zero, zero, bell(y, WIDEST).to_array());
        for (heights, weight) in heights.iter().zip(rows) {
            gaps += max(*heights - across, zero) * weight;
            blockers += heights.simd_gt(across).select(zero + weight, zero);
        }
        let columns = bell(x, WIDEST);
        let gap = sum_of_lanes(gaps * columns) / (sum_of_lanes(blockers * columns) * per_texel + 1e-30);
        let reach = (NARROWEST * NARROWEST + (gap * spread) * (gap * spread)).sqrt().min(WIDEST);

        let (mut blockers, columns, rows) = (zero, bell(x, reach), bell(y, reach));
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
