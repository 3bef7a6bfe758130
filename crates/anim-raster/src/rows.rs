//! Between sixteen records of four numbers, and four vectors of lanes.
//!
//! Shuffling whole registers is quicker than storing each number alone, since a vector cannot be loaded until all such
//! stores are done.

use anim_math::Vec3;
use anim_math::simd::{LANES, Lanes, Vec3Lanes};
use fearless_simd::{f32x4, prelude::*, u32x16};

/// Each number of the `row` of every lane.
#[inline(always)]
pub(crate) fn to_columns<S: Simd>(simd: S, row: impl Fn(usize) -> [f32; 4]) -> [Lanes<S>; 4] {
    let mut quarters = [Lanes::splat(simd, 0.0); 4];
    for (index, quarter) in quarters.iter_mut().enumerate() {
        let first = 4 * index;
        let low = f32x4::load_array(simd, row(first)).combine(f32x4::load_array(simd, row(first + 1)));
        *quarter =
            low.combine(f32x4::load_array(simd, row(first + 2)).combine(f32x4::load_array(simd, row(first + 3))));
    }
    let [a, b, c, d] = quarters;
    let (xz, yw) = a.deinterleave(b);
    let (more_xz, more_yw) = c.deinterleave(d);
    let (x, z) = xz.deinterleave(more_xz);
    let (y, w) = yw.deinterleave(more_yw);
    [x, y, z, w]
}

/// The three vectors of each of the first `count` lanes. The other lanes are zero.
#[inline(always)]
pub(crate) fn corners_to_columns<S: Simd>(
    simd: S,
    count: usize,
    corners: impl Fn(usize) -> [Vec3; 3],
) -> [Vec3Lanes<S>; 3] {
    let mut rows = [[[0.0; 4]; LANES]; 3];
    let mut columns = [Vec3Lanes::splat(simd, Vec3::ZERO); 3];
    for lane in 0..count.min(LANES) {
        rows.iter_mut().zip(corners(lane)).for_each(|(rows, vector)| rows[lane] = vector.extend(0.0).to_array());
    }
    for (column, rows) in columns.iter_mut().zip(&rows) {
        let [x, y, z, _] = to_columns(simd, |lane| rows[lane]);
        *column = Vec3Lanes { x, y, z };
    }
    columns
}

/// The three vectors of the triangle that each lane has the index of. Often that is one triangle.
#[inline(always)]
pub(crate) fn corners_of<S: Simd>(
    simd: S,
    indices: &[u32; LANES],
    corners: impl Fn(usize) -> [Vec3; 3],
) -> [Vec3Lanes<S>; 3] {
    if u32x16::load_array_ref(simd, indices).simd_eq(indices[0]).all_true() {
        splat(simd, corners(indices[0] as usize))
    } else {
        corners_to_columns(simd, LANES, |lane| corners(indices[lane] as usize))
    }
}

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, [a, b, c]: [Vec3; 3]) -> [Vec3Lanes<S>; 3] {
    [Vec3Lanes::splat(simd, a), Vec3Lanes::splat(simd, b), Vec3Lanes::splat(simd, c)]
}

/// The reverse of [`to_columns`].
#[inline(always)]
pub(crate) fn to_rows<S: Simd>([x, y, z, w]: [Lanes<S>; 4]) -> [[f32; 4]; LANES] {
    let (xz, more_xz) = x.interleave(z);
    let (yw, more_yw) = y.interleave(w);
    let (a, b) = xz.interleave(yw);
    let (c, d) = more_xz.interleave(more_yw);
    let mut rows = [[0.0; 4]; LANES];
    for (numbers, quarter) in rows.as_flattened_mut().chunks_exact_mut(LANES).zip([a, b, c, d]) {
        quarter.store_slice(numbers);
    }
    rows
}
