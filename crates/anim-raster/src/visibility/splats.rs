//! Spheres that cover at most two by two texels of a sun's map, as sand and sparks do.
//!
//! A map keeps only the greatest reversed depth, whatever the order. So each thread draws these straight into a sheet
//! of its own, sixteen at a time, and they are never binned.

use anim_math::simd::{LANES, Lanes, Mask, max};
use fearless_simd::{i32x16, prelude::*, u32x16};

use super::Spheres;
use crate::Size;
use crate::projection::Projection;
use crate::tile::{BLOCKS, BLOCKS_ACROSS, Rects, TILE, Tile};

const TEXELS: usize = BLOCKS * LANES;
const SIGN: u32 = 1 << 31;

#[derive(Debug, Default)]
pub(super) struct Sheet {
    /// Tile by tile, and laid out as a [`Tile`] is. Each is a reversed depth as [`to_key`] gives it, so that a page
    /// which is never drawn on is all zeros, and takes no memory.
    keys: Vec<u32>,
    is_drawn_on: Vec<bool>,
    across: u32,
}

impl Sheet {
    pub(super) fn clear(&mut self) {
        for (keys, is_drawn_on) in self.keys.chunks_mut(TEXELS).zip(&mut self.is_drawn_on) {
            if std::mem::take(is_drawn_on) {
                keys.fill(0);
            }
        }
    }

    fn fit(&mut self, size: Size) {
        self.across = size.width().div_ceil(TILE[0]);
        let tiles = (self.across * size.height().div_ceil(TILE[1])) as usize;
        if self.is_drawn_on.len() < tiles {
            self.keys = vec![0; tiles * TEXELS];
            self.is_drawn_on = vec![false; tiles];
        }
    }

    /// Draws those of `lanes` that are splats, and returns the others. The rays of `projection` are parallel.
    #[inline(always)]
    pub(super) fn draw<S: Simd>(
        &mut self,
        projection: &Projection,
        spheres: Spheres<S>,
        rects: &Rects<S>,
        lanes: Mask<S>,
    ) -> Mask<S> {
        let Rects { min: first, max: end } = rects;
        let simd = spheres.radius.simd;
        let splats = lanes & (end[0] - first[0]).simd_le(2) & (end[1] - first[1]).simd_le(2);
        if !splats.any_true() {
            return lanes;
        }
        self.fit(projection.size);
        let center = projection.project_lanes(spheres.center);
        let zero = Lanes::splat(simd, 0.0);
        let [across, down] = TILE.map(u32::ilog2);
        let falloff = (zero - (1.0 / projection.focal) * (1.0 / projection.focal)) / (spheres.radius * spheres.radius);
        for [right, lower] in [[0, 0], [1, 0], [0, 1], [1, 1]] {
            let column = first[0] + right;
            let row = first[1] + lower;
            let x = column.to_float::<Lanes<S>>() + 0.5 - center.x;
            let y = row.to_float::<Lanes<S>>() + 0.5 - center.y;
            let inside = (x * x + y * y) * falloff + 1.0;
            let is_covered = splats & inside.simd_ge(0.0) & column.simd_lt(end[0]) & row.simd_lt(end[1]);
            let keys = to_key(max(inside, zero).sqrt() * spheres.radius + center.z);
            let block =
                ((row & (TILE[1] as i32 - 1)) >> 2) * BLOCKS_ACROSS as i32 + ((column & (TILE[0] as i32 - 1)) >> 2);
            let tile = (row >> down) * self.across as i32 + (column >> across);
            let places = tile * TEXELS as i32 + block * LANES as i32 + (row & 3) * 4 + (column & 3);
            // The other lanes offer nothing, each at a place of its own so that they do not wait for each other.
            let places = is_covered.select(places, i32x16::from_fn(simd, |lane| lane as i32)).to_array();
            for (place, key) in places.into_iter().zip(is_covered.select(keys, u32x16::splat(simd, 0)).to_array()) {
                let old = &mut self.keys[place as usize];
                (*old, self.is_drawn_on[place as usize / TEXELS]) = (key.max(*old), true);
            }
        }
        lanes & !splats
    }

    /// Lays what it has there over a tile of one sample.
    #[inline(always)]
    pub(super) fn lay_over<S: Simd>(&self, simd: S, tile: &mut Tile) {
        let index = (tile.origin[1] / TILE[1] * self.across + tile.origin[0] / TILE[0]) as usize;
        if self.is_drawn_on.get(index) == Some(&true) {
            for (block, keys) in tile.reversed_depth[0].iter_mut().zip(self.keys[index * TEXELS..].as_chunks().0) {
                block.store(from_key(to_key(block.load(simd)).max(u32x16::load_array_ref(simd, keys))));
            }
        }
    }
}

/// A whole number that is in the same order as the float.
#[inline(always)]
fn to_key<S: Simd>(reversed_depth: Lanes<S>) -> u32x16<S> {
    let bits = reversed_depth.to_bits();
    bits ^ ((bits.cast_signed() >> 31).cast_unsigned() | SIGN)
}

#[inline(always)]
fn from_key<S: Simd>(key: u32x16<S>) -> Lanes<S> {
    Lanes::from_bits(key ^ (((!key).cast_signed() >> 31).cast_unsigned() | SIGN))
}
