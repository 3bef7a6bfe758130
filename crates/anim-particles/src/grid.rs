//! Points sorted by cubic cell, with memory in proportion to the points however far they are spread.

use std::ops::Range;

use anim_math::{Bounds, Vec3};
use rayon::prelude::*;

use crate::checkpoint::{Reader, Writer};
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

/// Where its searches last ended. The same runs, before their overlaps are cut off.
#[derive(Default)]
pub(crate) struct Cursors(Runs);

/// Cells are numbered row by row, so the three cells of a row around a point hold one run of the order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Grid {
    lattice: Lattice,
    order: Vec<u32>,
    /// The cell keys of the points in `order`.
    keys: Vec<u64>,
    spare: Vec<u64>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Lattice {
    /// The longest first, so that neighbours are as near in the order as they can be.
    axes: [usize; 3],
    origin: [f64; 3],
    cells_per_metre: f64,
    /// The cells along each axis, with an empty cell at each end, so that every point's cell has all its neighbours.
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
        let mut spare = std::mem::take(&mut self.spare);
        resize_gently(&mut spare, count + count.div_ceil(2), 0);
        self.build_in(count, point, width, &mut spare);
        self.spare = spare;
    }

    /// The same in the caller's working memory, which has twelve bytes for each point.
    pub(crate) fn build_in(
        &mut self,
        count: usize,
        point: impl Fn(usize) -> Vec3 + Sync,
        width: f32,
        spare: &mut [u64],
    ) {
        self.lattice = lattice(count, &point, width);
        let lattice = self.lattice;
        resize_gently(&mut self.order, count, 0);
        resize_gently(&mut self.keys, count, 0);
        self.keys.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, keys)| {
            (chunk * CHUNK..).zip(keys).for_each(|(index, key)| *key = lattice.key(lattice.cell(point(index))));
        });
        self.order.clear();
        self.order.extend(0..count as u32);
        let bits = lattice.counts.iter().product::<u64>().ilog2() + 1;
        let digit = bits.div_ceil(bits.div_ceil(WIDEST_DIGIT));
        let (spare_keys, spare_order) = spare.split_at_mut(count);
        let mut from = Entries { keys: &mut self.keys, order: &mut self.order };
        let mut to = Entries { keys: spare_keys, order: &mut bytemuck::cast_slice_mut(spare_order)[..count] };
        for shift in (0..bits).step_by(digit as usize) {
            from.sort_by_digit(shift, digit, &mut to);
            std::mem::swap(&mut from, &mut to);
        }
        if bits.div_ceil(digit) % 2 == 1 {
            to.keys.copy_from_slice(from.keys);
            to.order.copy_from_slice(from.order);
        }
    }

    /// The points' indices, cell by cell. A "place" is an index into this.
    pub(crate) fn order(&self) -> &[u32] {
        &self.order
    }

    /// How many points it holds.
    pub(crate) fn len(&self) -> usize {
        self.keys.len()
    }

    /// Drops the points whose index is not kept.
    pub(crate) fn retain(&mut self, keep: impl Fn(usize) -> bool) {
        let mut len = 0;
        for place in 0..self.len() {
            (self.order[len], self.keys[len]) = (self.order[place], self.keys[place]);
            len += usize::from(keep(self.order[len] as usize));
        }
        self.order.truncate(len);
        self.keys.truncate(len);
    }

    /// Enough to find runs of places again. The order is left out.
    pub(crate) fn save(&self, writer: &mut Writer) {
        let Lattice { axes, origin: [x, y, z], cells_per_metre, counts } = self.lattice;
        writer.value([axes.map(|axis| axis as u64), counts]);
        writer.value([x, y, z, cells_per_metre]);
        writer.list(&self.keys);
    }

    pub(crate) fn restored(reader: &mut Reader<'_>) -> Option<Self> {
        let [axes, counts] = reader.value::<[[u64; 3]; 2]>()?;
        let [x, y, z, cells_per_metre] = reader.value::<[f64; 4]>()?;
        let lattice = Lattice { axes: axes.map(|axis| axis as usize), origin: [x, y, z], cells_per_metre, counts };
        Some(Self { lattice, keys: reader.list()?, ..Self::default() })
    }

    /// Runs of places that hold at least every point in `bounds`.
    pub(crate) fn rows_in(&self, bounds: Bounds) -> impl Iterator<Item = Range<usize>> + Clone {
        let (low, high) = (self.lattice.cell(bounds.min), self.lattice.cell(bounds.max));
        let slabs = (high[0] + 1).saturating_sub(low[0]);
        let rows = (high[1] + 1).saturating_sub(low[1]);
        // A vast box is quicker to answer with everything.
        let is_vast = slabs * rows > self.len() as u64 + 9;
        let run = move |index: u64| {
            let start_of =
                |cell: u64| self.start_of(self.lattice.key([low[0] + index / rows, low[1] + index % rows, cell]), 0);
            start_of(low[2])..start_of(high[2].max(low[2]) + 1)
        };
        (0..if is_vast { 0 } else { slabs * rows }).map(run).chain(is_vast.then_some(0..self.len()))
    }

    /// Runs that hold, once each, every later place in the cells around any of `places`. The `cursors` are new, or were
    /// last used for earlier places.
    #[inline(always)]
    pub(crate) fn runs_after(&self, places: Range<usize>, cursors: &mut Cursors) -> Runs {
        let first = self.keys[places.start];
        let last = self.keys[places.end - 1];
        let row = self.lattice.counts[2];
        let slab = row * self.lattice.counts[1];
        // No search waits for another's answer, so the processor overlaps them.
        for (cursor, offset) in cursors.0.iter_mut().zip([0, row, slab - row, slab, slab + row]) {
            let start = if offset == 0 { 0 } else { self.start_of(first + offset - 1, cursor.start) };
            *cursor = start..self.start_of(last + offset + 2, cursor.end);
        }
        let mut end = places.start + 1;
        let mut runs = Runs::default();
        for (run, cursor) in runs.iter_mut().zip(&cursors.0) {
            *run = cursor.start.max(end)..cursor.end.max(end);
            end = run.end;
        }
        runs
    }

    /// The key of each place's cell.
    pub(crate) fn keys(&self) -> &[u64] {
        &self.keys
    }

    /// What a key gains from one slab to the next, and from one row to the next. From cell to cell it gains one.
    pub(crate) fn strides(&self) -> [u64; 2] {
        [self.lattice.counts[2] * self.lattice.counts[1], self.lattice.counts[2]]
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

/// Points' keys, and their indices.
struct Entries<'a> {
    keys: &'a mut [u64],
    order: &'a mut [u32],
}

impl Entries<'_> {
    /// One pass of a radix sort.
    fn sort_by_digit(&self, shift: u32, bits: u32, sorted: &mut Entries<'_>) {
        let digit = |key: u64| (key >> shift & ((1 << bits) - 1)) as usize % (1 << WIDEST_DIGIT);
        let mut places = [0u32; 1 << WIDEST_DIGIT];
        let mut total = 0;
        self.keys.iter().for_each(|&key| places[digit(key)] += 1);
        for place in &mut places[..1 << bits] {
            total += std::mem::replace(place, total);
        }
        for (&index, &key) in self.order.iter().zip(&*self.keys) {
            let place = &mut places[digit(key)];
            (sorted.order[*place as usize], sorted.keys[*place as usize]) = (index, key);
            *place += 1;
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
        let mut sample = [0.0; 64];
        let indices = (0..count).step_by(count / 64 + 1);
        let len = sample.iter_mut().zip(indices).map(|(place, index)| *place = point(index)[axis]).count();
        let median = *sample[..len.max(1)].select_nth_unstable_by(len / 2, f32::total_cmp).1;
        (f64::from(median) - 0.5 * MOST_CELLS / cells_per_metre, MOST_CELLS as u64 + 3)
    });
    Lattice { axes, origin: extents.map(|extent| extent.0), cells_per_metre, counts: extents.map(|extent| extent.1) }
}
