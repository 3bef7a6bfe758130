//! For each tile, the things that may touch it.
//!
//! Each thread fills lists of its own, with whole records rather than indices, so that a tile reads straight through
//! memory. A tile gets its things in an order that does not depend on how the work was shared.

use std::ops::Range;

use rayon::prelude::*;

use crate::Size;
use crate::tile::{Rect, TILE};

/// Fewer things than this are not worth a thread.
const SMALLEST_SHARE: usize = 4096;
const MOST_SHARES: usize = 32;

#[derive(Debug)]
pub(crate) struct Bins<T> {
    shares: Vec<Share<T>>,
}

/// One thread's lists.
#[derive(Debug)]
#[repr(align(128))]
pub(crate) struct Share<T> {
    tiles: Vec<Vec<T>>,
    across: u32,
    /// What touches many tiles is kept once, so that memory is in proportion to the things and not to their area.
    wide: Vec<(Rect, T)>,
}

impl<T> Default for Bins<T> {
    fn default() -> Self {
        Self { shares: Vec::new() }
    }
}

impl<T: Copy + Send> Bins<T> {
    /// Starts again, and has `add` put in each range of the things of each group. Groups have `counts` things.
    pub(crate) fn fill(
        &mut self,
        size: Size,
        counts: &[usize],
        add: impl Fn(usize, Range<usize>, &mut Share<T>) + Sync,
    ) {
        let (total, across) = (counts.iter().sum::<usize>(), size.width().div_ceil(TILE[0]));
        let used = total.div_ceil(SMALLEST_SHARE).min(2 * rayon::current_num_threads()).min(MOST_SHARES);
        self.shares.resize_with(used, || Share { tiles: Vec::new(), across, wide: Vec::new() });
        self.shares.par_iter_mut().enumerate().with_max_len(1).for_each(|(index, share)| {
            share.clear(across, size.height().div_ceil(TILE[1]));
            let (own, mut start) = (total * index / used..total * (index + 1) / used, 0);
            for (group, &count) in counts.iter().enumerate() {
                let (from, to) = (own.start.max(start), own.end.min(start + count));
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

impl<T: Copy> Share<T> {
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

    /// `rect` is within the image.
    #[inline(always)]
    pub(crate) fn push(&mut self, rect: Rect, thing: T) {
        let (columns, rows) = (rect.cells(0, TILE[0]), rect.cells(1, TILE[1]));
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
