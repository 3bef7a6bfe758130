//! Points sorted by cubic cell, with memory in proportion to the points however far they are spread.

use std::ops::Range;

use anim_math::{Bounds, Vec3};
use rayon::prelude::*;

/// Cells along an axis, so that three coordinates fit a key. Points beyond that share the outermost cells, which
/// costs time but misses no neighbour.
const MOST_CELLS: f64 = (1 << 21) as f64 - 4.0;

/// With up to this many cells to a point, every cell has an entry in a table. With more, keys are searched.
const DENSE: u64 = 12;

/// Cells are numbered row by row, so the three cells of a row around a point hold one run of the order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Grid {
    lattice: Lattice,
    order: Vec<u32>,
    /// Of the points in `order`.
    keys: Vec<u64>,
    /// Where each cell starts in `order`; empty in a sparse grid.
    starts: Vec<u32>,
    unsorted: Vec<(u64, u32)>,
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
        std::array::from_fn(|i| {
            let place = (f64::from(point[self.axes[i]]) - self.origin[i]) * self.cells_per_metre;
            u64::from(place as u32).min(self.counts[i] - 3) + 1
        })
    }

    #[inline]
    fn key(&self, [slab, row, cell]: [u64; 3]) -> u64 {
        (slab * self.counts[1] + row) * self.counts[2] + cell
    }
}

impl Grid {
    /// Sorts `count` points into cells at least `width` wide. Points in one cell keep their order.
    pub(crate) fn build(&mut self, count: usize, point: impl Fn(usize) -> Vec3, width: f32) {
        self.lattice = lattice(count, &point, width);
        let lattice = self.lattice;
        self.unsorted.clear();
        self.unsorted.extend((0..count).map(|index| (lattice.key(lattice.cell(point(index))), index as u32)));
        self.order.resize(count, 0);
        self.keys.resize(count, 0);
        self.starts.clear();
        let cells: u64 = lattice.counts.iter().product();
        if cells <= DENSE * count as u64 {
            self.count_into_cells(cells as usize);
        } else {
            self.unsorted.par_sort_unstable();
            for (place, &(key, index)) in self.unsorted.iter().enumerate() {
                (self.keys[place], self.order[place]) = (key, index);
            }
        }
    }

    fn count_into_cells(&mut self, cells: usize) {
        self.starts.resize(cells + 1, 0);
        self.unsorted.iter().for_each(|&(key, _)| self.starts[key as usize] += 1);
        let mut total = 0;
        for end in &mut self.starts {
            total += *end;
            *end = total;
        }
        for &(key, index) in self.unsorted.iter().rev() {
            self.starts[key as usize] -= 1;
            let place = self.starts[key as usize] as usize;
            (self.keys[place], self.order[place]) = (key, index);
        }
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

    /// The later places in the cells around a place's own, so that going through all places meets each pair once.
    /// `previous` is the answer for any earlier place, or empty runs at any place up to this one.
    #[inline]
    pub(crate) fn rows_after(&self, place: usize, previous: &[Range<usize>; 5]) -> [Range<usize>; 5] {
        let (key, row) = (self.keys[place], self.lattice.counts[2]);
        let slab = row * self.lattice.counts[1];
        let run = |index: usize, middle: u64| {
            self.start_of(middle - 1, previous[index].start)..self.start_of(middle + 2, previous[index].end)
        };
        let own = place + 1..self.start_of(key + 2, previous[0].end);
        [own, run(1, key + row), run(2, key + slab - row), run(3, key + slab), run(4, key + slab + row)]
    }

    /// The first place whose key is at least `key`, which is known not to be before `from`.
    #[inline]
    fn start_of(&self, key: u64, from: usize) -> usize {
        if let Some(&start) = self.starts.get(key as usize) {
            return start as usize;
        }
        let rest = &self.keys[from..];
        match rest.first_chunk::<4>() {
            Some(next) if next[3] >= key => from + next.iter().filter(|&&other| other < key).count(),
            _ => {
                let bound =
                    (3..).map(|power| 1 << power).find(|&bound| rest.get(bound).is_none_or(|&other| other >= key));
                from + rest[..bound.unwrap_or(usize::MAX).min(rest.len())].partition_point(|&other| other < key)
            }
        }
    }
}

fn lattice(count: usize, point: &impl Fn(usize) -> Vec3, width: f32) -> Lattice {
    let bounds = Bounds::around((0..count).map(point));
    let cells_per_metre = 1.0 / (f64::from(width).max(1e-30) * 1.0001);
    let mut axes = [0, 1, 2];
    axes.sort_by(|&a, &b| bounds.size()[b].total_cmp(&bounds.size()[a]));
    let extents = axes.map(|axis| {
        let (low, high) = (f64::from(bounds.min[axis]), f64::from(bounds.max[axis]));
        if (high - low) * cells_per_metre < MOST_CELLS {
            return (low, ((high - low) * cells_per_metre) as u64 + 3);
        }
        let mut sample: Vec<f32> = (0..count).step_by(count / 64 + 1).map(|index| point(index)[axis]).collect();
        sample.sort_by(f32::total_cmp);
        let median = sample.get(sample.len() / 2).copied().unwrap_or(0.0);
        (f64::from(median) - 0.5 * MOST_CELLS / cells_per_metre, MOST_CELLS as u64 + 3)
    });
    Lattice { axes, origin: extents.map(|extent| extent.0), cells_per_metre, counts: extents.map(|extent| extent.1) }
}
