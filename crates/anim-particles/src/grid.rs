//! Points sorted by cubic cell, with memory in proportion to the points however far they are spread.

use std::ops::Range;

use anim_math::{Bounds, Vec3};
use rayon::prelude::*;

use crate::pool::resize_gently;

/// Cells along an axis, so that three coordinates fit a key. Points beyond that share the outermost cells, which
/// costs time but misses no neighbour.
const MOST_CELLS: f64 = (1 << 21) as f64 - 4.0;

/// Points to a parallel task.
const CHUNK: usize = 4096;

/// The widest digit of the radix sort, whose counts then fit the first-level cache.
const WIDEST_DIGIT: u32 = 12;

/// What [`Grid::runs_after`] finds.
pub(crate) type Runs = [Range<usize>; 5];

/// Cells are numbered row by row, so the three cells of a row around a point hold one run of the order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Grid {
    lattice: Lattice,
    order: Vec<u32>,
    /// Of the points in `order`.
    keys: Vec<u64>,
    spare: (Vec<u32>, Vec<u64>),
}

#[derive(Clone, Copy, Debug, Default)]
struct Lattice {
    /// The longest first, so that neighbours are as near in the order as they can be.
    axes: [usize; 3],
    origin: [f64; 3],
    cells_per_metre: f64,
    /// With an empty cell at each end, so that every point's cell has all its neighbours.
    counts: [u64; 3],
}

impl Lattice {
    #[inline]
    fn cell(&self, point: Vec3) -> [u64; 3] {
        let coordinates = point.to_array();
        let along = |i: usize| {
            let place = (f64::from(coordinates[self.axes[i]]) - self.origin[i]) * self.cells_per_metre;
            u64::from(place as u32).min(self.counts[i] - 3) + 1
        };
        [along(0), along(1), along(2)]
    }

    #[inline]
    fn key(&self, [slab, row, cell]: [u64; 3]) -> u64 {
        (slab * self.counts[1] + row) * self.counts[2] + cell
    }
}

impl Grid {
    /// Sorts `count` points into cells at least `width` wide. Points in one cell keep their order.
    pub(crate) fn build(&mut self, count: usize, point: impl Fn(usize) -> Vec3 + Sync, width: f32) {
        self.lattice = lattice(count, &point, width);
        let lattice = self.lattice;
        for order in [&mut self.order, &mut self.spare.0] {
            resize_gently(order, count, 0);
        }
        for keys in [&mut self.keys, &mut self.spare.1] {
            resize_gently(keys, count, 0);
        }
        self.keys.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, keys)| {
            (chunk * CHUNK..).zip(keys).for_each(|(index, key)| *key = lattice.key(lattice.cell(point(index))));
        });
        self.order.clear();
        self.order.extend(0..count as u32);
        let bits = lattice.counts.iter().product::<u64>().ilog2() + 1;
        let digit = bits.div_ceil(bits.div_ceil(WIDEST_DIGIT));
        (0..bits).step_by(digit as usize).for_each(|shift| self.sort_by_digit(shift, digit));
    }

    fn sort_by_digit(&mut self, shift: u32, bits: u32) {
        let digit = |key: u64| (key >> shift & ((1 << bits) - 1)) as usize % (1 << WIDEST_DIGIT);
        let (mut places, mut total) = ([0u32; 1 << WIDEST_DIGIT], 0);
        self.keys.iter().for_each(|&key| places[digit(key)] += 1);
        for place in &mut places[..1 << bits] {
            total += std::mem::replace(place, total);
        }
        let (order, keys) = (&mut self.spare.0[..], &mut self.spare.1[..]);
        for (&index, &key) in self.order.iter().zip(&self.keys) {
            let place = &mut places[digit(key)];
            (order[*place as usize], keys[*place as usize]) = (index, key);
            *place += 1;
        }
        std::mem::swap(&mut self.order, &mut self.spare.0);
        std::mem::swap(&mut self.keys, &mut self.spare.1);
    }

    /// The points' indices, cell by cell. A "place" is an index into this.
    pub(crate) fn order(&self) -> &[u32] {
        &self.order
    }

    /// Runs of places that hold at least every point in `bounds`.
    pub(crate) fn rows_in(&self, bounds: Bounds) -> impl Iterator<Item = Range<usize>> + Clone {
        let (low, high) = (self.lattice.cell(bounds.min), self.lattice.cell(bounds.max));
        let (slabs, rows) = ((high[0] + 1).saturating_sub(low[0]), (high[1] + 1).saturating_sub(low[1]));
        // A vast box is quicker to answer with everything.
        let is_vast = slabs * rows > self.order.len() as u64 + 9;
        let run = move |index: u64| {
            let start_of =
                |cell: u64| self.start_of(self.lattice.key([low[0] + index / rows, low[1] + index % rows, cell]), 0);
            start_of(low[2])..start_of(high[2].max(low[2]) + 1)
        };
        (0..if is_vast { 0 } else { slabs * rows }).map(run).chain(is_vast.then_some(0..self.order.len()))
    }

    /// Runs that hold, once each, every later place in the cells around any of `places`. They are found sooner from
    /// the runs of some `earlier` places.
    #[inline(always)]
    pub(crate) fn runs_after(&self, places: Range<usize>, earlier: &Runs) -> Runs {
        let (first, last, row) = (self.keys[places.start], self.keys[places.end - 1], self.lattice.counts[2]);
        let (slab, mut end, mut runs) = (row * self.lattice.counts[1], places.start + 1, Runs::default());
        for (index, offset) in [0, row, slab - row, slab, slab + row].into_iter().enumerate() {
            // An earlier run may have been cut short by the one before it, and then says nothing of where this starts.
            let hint = earlier[index].start;
            let is_behind = hint > 0 && self.keys[hint - 1] < first + offset - 1;
            let start = self.start_of(first + offset - 1, if is_behind { hint.max(end) } else { end });
            end = self.start_of(last + offset + 2, start);
            runs[index] = start..end;
        }
        runs
    }

    pub(crate) fn shares_cell(&self, place: usize, other: usize) -> bool {
        self.keys[place] == self.keys[other]
    }

    /// Moves `runs`, which are empty or those of an earlier place, on to hold every place in the cells around `place`.
    /// The run with its own cell is the first.
    #[inline(always)]
    pub(crate) fn runs_around(&self, place: usize, runs: &mut [Range<usize>; 9]) {
        let row = self.lattice.counts[2];
        let slab = row * self.lattice.counts[1];
        for (index, run) in runs.iter_mut().enumerate() {
            let [slabs, rows] = [index / 3, index % 3].map(|step| (step as u64 + 1) % 3);
            let middle = self.keys[place] + slabs * slab + rows * row - slab - row;
            let start = self.start_of(middle - 1, run.start);
            *run = start..self.start_of(middle + 2, start.max(run.end));
        }
    }

    /// The first place from `from` on whose key is at least `key`. It is quickest when that is near.
    #[inline(always)]
    fn start_of(&self, key: u64, from: usize) -> usize {
        let rest = &self.keys[from..];
        match rest.first_chunk::<32>() {
            // Keys fit in 63 bits, and signed numbers are quicker to compare many at a time.
            Some(near) if near[31] >= key => from + near.iter().filter(|&&other| (other as i64) < key as i64).count(),
            _ => from + rest.partition_point(|&other| other < key),
        }
    }
}

fn lattice(count: usize, point: &(impl Fn(usize) -> Vec3 + Sync), width: f32) -> Lattice {
    let chunks = (0..count.div_ceil(CHUNK)).into_par_iter().map(|chunk| chunk * CHUNK..count.min((chunk + 1) * CHUNK));
    let bounds = chunks.map(|chunk| Bounds::around(chunk.map(point))).reduce(|| Bounds::EMPTY, Bounds::union);
    let cells_per_metre = 1.0 / (f64::from(width).max(1e-30) * 1.0001);
    let mut axes = [0, 1, 2];
    axes.sort_unstable_by(|&a, &b| bounds.size()[b].total_cmp(&bounds.size()[a]).then(a.cmp(&b)));
    let extents = axes.map(|axis| {
        let (low, high) = (f64::from(bounds.min[axis]), f64::from(bounds.max[axis]));
        if (high - low) * cells_per_metre < MOST_CELLS {
            return (low, ((high - low) * cells_per_metre) as u64 + 3);
        }
        let (mut sample, indices) = ([0.0; 64], (0..count).step_by(count / 64 + 1));
        let len = sample.iter_mut().zip(indices).map(|(place, index)| *place = point(index)[axis]).count();
        let median = *sample[..len.max(1)].select_nth_unstable_by(len / 2, f32::total_cmp).1;
        (f64::from(median) - 0.5 * MOST_CELLS / cells_per_metre, MOST_CELLS as u64 + 3)
    });
    Lattice { axes, origin: extents.map(|extent| extent.0), cells_per_metre, counts: extents.map(|extent| extent.1) }
}
