//! The blocks of a tile that sixteen rectangles touch, as one list.
//!
//! A small thing touches too few blocks for a loop over them to be predicted. One loop over this list is.

use std::cell::Cell;

use anim_math::simd::{LANES, Lanes, min};
use fearless_simd::{i32x16, prelude::*, u16x8};

use crate::tile::{BLOCKS, BLOCKS_ACROSS, BLOCKS_DOWN, Rects, Tile};

/// More than a list can hold, and a power of two, so that a place needs no check.
const ROOM: usize = 2 * LANES * BLOCKS;

/// Visits are written this many at a time.
const RUN: usize = 8;

/// For each width in blocks, the way from a rectangle's first block to each of its others.
static STEPS: [[[u16; RUN]; BLOCKS / RUN]; BLOCKS_ACROSS as usize + 1] = {
    let mut steps = [[[0; RUN]; BLOCKS / RUN]; BLOCKS_ACROSS as usize + 1];
    let mut entry = BLOCKS;
    while entry < steps.len() * BLOCKS {
        let (width, place) = (entry / BLOCKS, entry % BLOCKS);
        steps[width][place / RUN][place % RUN] = (place / width * BLOCKS_ACROSS as usize + place % width) as u16;
        entry += 1;
    }
    steps
};

pub(super) struct Visits {
    /// The lane times [`BLOCKS`], plus the block. There is room to write a whole run past the end.
    list: [u16; ROOM + RUN],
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
        let firsts = (firsts + i32x16::from_fn(simd, |lane| (lane * BLOCKS) as i32)).to_array();
        let counts = (sizes[0] * sizes[1]).to_array();
        let widths = sizes[0].to_array();
        let mut len = 0;
        for lane in 0..count.min(LANES) {
            let steps = &STEPS[widths[lane] as usize];
            // The first few are written whether or not it has that many, which saves a branch.
            let mut done = 0;
            loop {
                let visits = u16x8::load_array_ref(simd, &steps[done / RUN % steps.len()]) + firsts[lane] as u16;
                visits.store_slice(&mut self.list[(len + done) % ROOM..][..RUN]);
                done += RUN;
                if done >= counts[lane] as usize {
                    break;
                }
            }
            len += counts[lane] as usize;
        }
        self.len = len;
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
