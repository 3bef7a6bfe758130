//! For each tile, the things that may touch it.
//!
//! Each thread fills lists of its own, with whole records rather than indices, so that a tile reads straight through
//! memory. A tile gets its things in an order that does not depend on how the work was shared.

use std::ops::Range;

use anim_math::simd::{LANES, Mask, prefetch, set_lanes};
use fearless_simd::prelude::*;
use rayon::prelude::*;

use crate::Size;
use crate::tile::{Rect, Rects, TILE};

/// Fewer things than this are not worth a thread.
const SMALLEST_SHARE: usize = 4096;
const MOST_SHARES: usize = 32;

/// `E` is anything else that a thread fills as it goes.
#[derive(Debug)]
pub(crate) struct Bins<T, E = ()> {
    shares: Vec<Share<T, E>>,
}

/// One thread's lists.
#[derive(Debug)]
#[repr(align(128))]
pub(crate) struct Share<T, E = ()> {
    tiles: Vec<Vec<T>>,
    across: u32,
    /// What touches many tiles is kept once, so that memory is in proportion to the things and not to their area.
    wide: Vec<(Rect, T)>,
    pub(crate) extra: E,
}

impl<T, E> Default for Bins<T, E> {
    fn default() -> Self {
        Self { shares: Vec::new() }
    }
}

impl<T: Copy + Send, E: Default + Send> Bins<T, E> {
    pub(crate) fn extras(&self) -> impl Iterator<Item = &E> {
        self.shares.iter().map(|share| &share.extra)
    }

    pub(crate) fn extras_mut(&mut self) -> impl Iterator<Item = &mut E> {
        self.shares.iter_mut().map(|share| &mut share.extra)
    }

    /// Starts again, and has `add` put in each range of the things of each group. Groups have `counts` things.
    pub(crate) fn fill(
        &mut self,
        size: Size,
        counts: &[usize],
        add: impl Fn(usize, Range<usize>, &mut Share<T, E>) + Sync,
    ) {
        let total = counts.iter().sum::<usize>();
        let across = size.width().div_ceil(TILE[0]);
        let used = total.div_ceil(SMALLEST_SHARE).min(2 * rayon::current_num_threads()).min(MOST_SHARES);
        self.shares.resize_with(used, || Share { tiles: Vec::new(), across, wide: Vec::new(), extra: E::default() });
        self.shares.par_iter_mut().enumerate().with_max_len(1).for_each(|(index, share)| {
            share.clear(across, size.height().div_ceil(TILE[1]));
            let own = total * index / used..total * (index + 1) / used;
            let mut start = 0;
            for (group, &count) in counts.iter().enumerate() {
                let from = own.start.max(start);
                let to = own.end.min(start + count);
                if from < to {
                    add(group, from - start..to - start, share);
                }
                start += count;
            }
        });
    }

    /// Adds to `found` what may touch the tile at `origin`.
    pub(crate) fn gather<'a>(&'a self, origin: [u32; 2], found: &mut Vec<&'a T>) {
        let [column, row] = [origin[0] / TILE[0], origin[1] / TILE[1]];
        for share in &self.shares {
            found.extend(&share.tiles[(row * share.across + column) as usize]);
        }
        let touches = |rect: Rect| rect.cells(0, TILE[0]).contains(&column) && rect.cells(1, TILE[1]).contains(&row);
        for share in &self.shares {
            found.extend(share.wide.iter().filter(|(rect, _)| touches(*rect)).map(|(_, thing)| thing));
        }
    }
}

impl<T: Copy, E> Share<T, E> {
    fn clear(&mut self, across: u32, down: u32) {
        self.across = across;
        self.tiles.resize_with((across * down) as usize, Vec::new);
        for list in &mut self.tiles {
            // A crowd that crosses the picture must not leave room for itself in every tile.
            if list.capacity() > 4 * list.len() + 256 {
                *list = Vec::new();
            }
            list.clear();
        }
        self.wide.clear();
    }

    /// Pushes the `thing` of each of `lanes`, whose rectangles are within the image. Most small things are in one tile, and
    /// those tiles are found together.
    #[inline(always)]
    pub(crate) fn push_lanes<S: Simd>(&mut self, rects: &Rects<S>, lanes: Mask<S>, thing: impl Fn(usize) -> T) {
        let [across, down] = TILE.map(u32::ilog2);
        let first = (rects.min[1] >> down) * self.across as i32 + (rects.min[0] >> across);
        let last = ((rects.max[1] - 1) >> down) * self.across as i32 + ((rects.max[0] - 1) >> across);
        let tiles = (first | !first.simd_eq(last).to_vector()).to_array();
        // A list that gets many things at a time is fetched farther ahead.
        let ahead = 2 * first.simd_eq(first[0]).to_bitmask().count_ones() as usize;
        for lane in set_lanes(lanes) {
            match self.tiles.get_mut(tiles[lane % LANES] as usize) {
                // This makes room first, and so the thing goes straight there, where `push` would stall on a copy.
                Some(list) => {
                    list.extend(std::iter::once_with(|| thing(lane % LANES)));
                    // There are too many lists for the processor to see that each is written in order.
                    prefetch(lanes.token(), list.as_ptr_range().end.wrapping_add(ahead));
                }
                None => self.push(rects.get(lane), thing(lane % LANES)),
            }
        }
    }

    /// `rect` is within the image.
    #[inline(always)]
    pub(crate) fn push(&mut self, rect: Rect, thing: T) {
        let columns = rect.cells(0, TILE[0]);
        let rows = rect.cells(1, TILE[1]);
        match columns.len() * rows.len() {
            1 => self.tiles[(rows.start * self.across + columns.start) as usize].push(thing),
            count if count > 12 + self.tiles.len() / 256 => self.wide.push((rect, thing)),
            _ => {
                for row in rows {
                    columns.clone().for_each(|column| self.tiles[(row * self.across + column) as usize].push(thing));
                }
            }
        }
    }
}
