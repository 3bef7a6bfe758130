//! The cells of a grid that hold any particles, and the runs of particles round each.

use std::ops::Range;

use crate::grid::Grid;

/// A cursor looks at this many cells at a time.
const STRIDE: usize = 4;

#[derive(Clone, Debug, Default)]
pub(super) struct Cells {
    /// Each cell's key and its first place. After the last come some with the highest key, and no particles.
    keys: Vec<u64>,
    starts: Vec<u32>,
    strides: [u64; 2],
}

/// For each of the nine rows round a cell, the first cell that is not before those three.
pub(super) struct Cursors([usize; 9]);

impl Cells {
    pub(super) fn list(&mut self, grid: &Grid) {
        self.strides = grid.strides();
        self.keys.resize(grid.len() + 2 * STRIDE, 0);
        self.starts.resize(grid.len() + 2 * STRIDE, 0);
        let mut len = 0;
        let mut last = u64::MAX;
        for (place, &key) in (0..).zip(grid.keys()) {
            (self.keys[len], self.starts[len]) = (key, place);
            len += usize::from(std::mem::replace(&mut last, key) != key);
        }
        self.keys.truncate(len + 2 * STRIDE);
        self.starts.truncate(len + 2 * STRIDE);
        self.keys[len..].fill(u64::MAX);
        self.starts[len..].fill(grid.len() as u32);
    }

    /// The cell that holds `place`, and cursors for it.
    pub(super) fn seek(&self, place: usize) -> (usize, Cursors) {
        let cell = self.starts.partition_point(|&start| start as usize <= place) - 1;
        let first_from = |row| self.keys.partition_point(|&key| key < self.lowest_key(cell, row));
        (cell, Cursors(std::array::from_fn(first_from)))
    }

    #[inline(always)]
    pub(super) fn start(&self, cell: usize) -> usize {
        self.starts[cell] as usize
    }

    /// The places in `cell` and those round it. The run with its own is the first. The `cursors` are its own or an earlier cell's.
    #[inline(always)]
    pub(super) fn runs_around(&self, cell: usize, cursors: &mut Cursors) -> [Range<usize>; 9] {
        let mut runs: [Range<usize>; 9] = Default::default();
        for (row, (run, cursor)) in runs.iter_mut().zip(&mut cursors.0).enumerate() {
            let lowest = self.lowest_key(cell, row);
            let mut passed = STRIDE;
            while passed == STRIDE {
                passed = self.count_below::<STRIDE>(*cursor, lowest);
                *cursor += passed;
            }
            *run = self.start(*cursor)..self.start(*cursor + self.count_below::<3>(*cursor, lowest + 3));
        }
        runs
    }

    /// Every cell has all its neighbours in the lattice, so this is never below zero.
    #[inline(always)]
    fn lowest_key(&self, cell: usize, row: usize) -> u64 {
        let [slab_stride, row_stride] = self.strides;
        let [slabs, rows] = [row / 3, row % 3].map(|step| (step as u64 + 1) % 3);
        self.keys[cell] + slabs * slab_stride + rows * row_stride - slab_stride - row_stride - 1
    }

    /// Of `N` cells from the `first`. It has no branch to guess wrongly.
    #[inline(always)]
    fn count_below<const N: usize>(&self, first: usize, key: u64) -> usize {
        self.keys[first..][..N].iter().map(|&own| usize::from(own < key)).sum()
    }
}
