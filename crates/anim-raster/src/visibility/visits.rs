//! The blocks of a tile that sixteen rectangles touch, as one list.
//!
//! A small thing touches too few blocks for a loop over them to be predicted. One loop over this list is.

use std::cell::Cell;

use anim_math::simd::{LANES, Lanes, min};
use fearless_simd::{i32x16, prelude::*, u16x16};

use crate::tile::{BLOCKS, BLOCKS_ACROSS, BLOCKS_DOWN, Rects, Tile};

/// More than a list can hold, and a power of two, so that a place needs no check.
const ROOM: usize = 2 * LANES * BLOCKS;

const STEPS: [u16; BLOCKS_ACROSS as usize] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

pub(super) struct Visits {
    /// The lane times [`BLOCKS`], plus the block. There is room to write a whole row past the end.
    list: [u16; ROOM + STEPS.len()],
    len: usize,
}

impl Visits {
    pub(super) fn new() -> Self {
        Self { list: [0; _], len: 0 }
    }

    /// Lists those of the first `count` of `rects`, in the tile at `origin`.
    #[inline(always)]
    pub(super) fn find<S: Simd>(&mut self, simd: S, rects: &Rects<S>, count: usize, origin: [u32; 2]) {
        let zero = i32x16::splat(simd, 0);
        let (mut starts, mut sizes) = ([zero; 2], [zero; 2]);
        for (axis, side) in [BLOCKS_ACROSS as i32, BLOCKS_DOWN as i32].into_iter().enumerate() {
            starts[axis] = ((rects.min[axis] - origin[axis] as i32) >> 2).max(zero);
            let end = ((rects.max[axis] + (3 - origin[axis] as i32)) >> 2).min(zero + side);
            sizes[axis] = (end - starts[axis]).max(zero);
        }
        let firsts = starts[1] * BLOCKS_ACROSS as i32 + starts[0];
        let widths = sizes[1].simd_gt(0).select(sizes[0], zero);
        let seconds = sizes[1].simd_gt(1).select(sizes[0], zero);
        let steps = u16x16::load_array(simd, STEPS);
        let mut len = 0;
        for lane in 0..count.min(LANES) {
            // Two rows are written whether or not it has them, which saves a branch.
            let mut row = steps + (firsts[lane] as u16 + (lane * BLOCKS) as u16);
            for width in [widths[lane], seconds[lane]] {
                self.write(row, len);
                row += BLOCKS_ACROSS as u16;
                len += width as usize;
            }
            for _ in 2..sizes[1][lane] {
                self.write(row, len);
                row += BLOCKS_ACROSS as u16;
                len += widths[lane] as usize;
            }
        }
        self.len = len;
    }

    #[inline(always)]
    fn write<S: Simd>(&mut self, row: u16x16<S>, place: usize) {
        row.store_slice(&mut self.list[place % ROOM..][..STEPS.len()]);
    }

    /// Drops those in which every sample already shows something at least as near as the lane's `nearest`.
    #[inline(always)]
    pub(super) fn drop_hidden<S: Simd, const SAMPLES: usize>(&mut self, nearest: Lanes<S>, tile: &Tile) {
        let simd = nearest.simd;
        let nearest = nearest.to_array();
        let mut kept = 0;
        let list = Cell::from_mut(&mut self.list).as_array_of_cells();
        for visit in list[..self.len].iter().map(Cell::get) {
            let (lane, block) = unpack(visit);
            let mut farthest = tile.reversed_depth[0][block].load(simd);
            for sample in &tile.reversed_depth[1..SAMPLES] {
                farthest = min(farthest, sample[block].load(simd));
            }
            let (low, high) = farthest.split();
            list[kept % ROOM].set(visit);
            kept += usize::from(min(low, high).simd_lt(nearest[lane]).any_true());
        }
        self.len = kept;
    }

    /// Each lane and block, in the order of the lanes.
    #[inline(always)]
    pub(super) fn iter(&self) -> impl Iterator<Item = (usize, usize)> {
        self.list[..self.len].iter().copied().map(unpack)
    }
}

#[inline(always)]
fn unpack(visit: u16) -> (usize, usize) {
    (usize::from(visit) / BLOCKS % LANES, usize::from(visit) % BLOCKS)
}
