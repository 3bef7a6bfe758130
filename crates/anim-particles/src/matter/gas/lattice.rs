//! Numbers on a box of cells, with a layer of unused cells all round so that every cell has six neighbours.

use std::ops::Range;

use anim_math::Vec3;
use rayon::prelude::*;

use crate::matter::step::dot;

/// Cells to a parallel task, at least.
const CHUNK: usize = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Lattice {
    /// Without the layer round it. Cells are numbered from 1 to these along each axis.
    pub(super) counts: [usize; 3],
    /// The index step from a cell to the next along each axis, and then the length of a whole list.
    strides: [usize; 4],
}

/// Cells side by side along X.
pub(super) struct Row {
    /// Its cells' places in the whole list.
    pub(super) cells: Range<usize>,
    pub(super) first: [usize; 3],
}

impl Row {
    /// The part of `values` that is `offset` cells on from it.
    #[inline(always)]
    pub(super) fn of<'a, T>(&self, values: &'a [T], offset: isize) -> &'a [T] {
        &values[self.cells.start.wrapping_add_signed(offset)..][..self.cells.len()]
    }

    /// Where a cell's centre is, in cells.
    #[inline(always)]
    pub(super) fn place(&self, index: usize) -> Vec3 {
        Vec3::new((self.first[0] + index) as i32 as f32, self.first[1] as i32 as f32, self.first[2] as i32 as f32)
    }
}

impl Lattice {
    pub(super) fn new(counts: [usize; 3]) -> Self {
        let [x, y, z] = counts.map(|count| count + 2);
        Self { counts, strides: [1, x, x * y, x * y * z] }
    }

    pub(super) fn zeros(&self) -> Vec<f32> {
        vec![0.0; self.strides[3]]
    }

    #[inline(always)]
    pub(super) fn stride(&self, axis: usize) -> isize {
        self.strides[axis] as isize
    }

    #[inline(always)]
    pub(super) fn index(&self, [x, y, z]: [usize; 3]) -> usize {
        x + y * self.strides[1] + z * self.strides[2]
    }

    /// The last place along each axis: of the cells, or of their lower faces across one axis, of which there is one more.
    #[inline(always)]
    fn ends(&self, faces: Option<usize>) -> [usize; 3] {
        [0, 1, 2].map(|axis| self.counts[axis] + usize::from(faces == Some(axis)))
    }

    /// Calls `work` with each row of cells or `faces`, and that part of `out`, in parallel.
    pub(super) fn rows<T: Send>(&self, faces: Option<usize>, out: &mut [T], work: impl Fn(&Row, &mut [T]) + Sync) {
        let [nx, ny, nz] = self.ends(faces);
        let slab = self.strides[2];
        let slabs = out[slab..(nz + 1) * slab].par_chunks_mut(slab).enumerate().with_min_len(CHUNK.div_ceil(slab));
        slabs.for_each(|(z, out)| {
            for first in (1..=ny).map(|y| [1, y, z + 1]) {
                let start = self.index(first);
                work(&Row { cells: start..start + nx, first }, &mut out[start - (z + 1) * slab..][..nx]);
            }
        });
    }

    /// The value at a `place` in cells, of a quantity on the cells or on their `faces`. Outside, it is as at the edge.
    #[inline(always)]
    pub(super) fn sample(&self, values: &[f32], faces: Option<usize>, place: Vec3) -> f32 {
        let ends = self.ends(faces);
        let along = |axis: usize| {
            let at = (place[axis] + if faces == Some(axis) { 0.5 } else { 0.0 }).max(1.0).min(ends[axis] as i32 as f32);
            let cell = (at as i32).min(self.counts[axis] as i32);
            (cell as usize, at - cell as f32)
        };
        let ((x, across), (y, up), (z, deep)) = (along(0), along(1), along(2));
        let (first, mix) = (self.index([x, y, z]), |a: f32, b: f32, share: f32| a + (b - a) * share);
        let row = |start: usize| {
            let pair = &values[start..start + 2];
            mix(pair[0], pair[1], across)
        };
        let slab = |start: usize| mix(row(start), row(start + self.strides[1]), up);
        mix(slab(first), slab(first + self.strides[2]), deep)
    }
}

/// `sum(a * b)`, the same on any number of threads.
pub(super) fn inner_product(a: &[f32], b: &[f32]) -> f64 {
    let parts: Vec<f32> = a.par_chunks(CHUNK).zip(b.par_chunks(CHUNK)).map(|(a, b)| dot(a, b)).collect();
    parts.into_iter().map(f64::from).sum()
}

/// Replaces each of `values` by what `combine` makes of it and one of `others`.
pub(super) fn update(values: &mut [f32], others: &[f32], combine: impl Fn(f32, f32) -> f32 + Sync) {
    values.par_chunks_mut(4 * CHUNK).zip(others.par_chunks(4 * CHUNK)).for_each(|(values, others)| {
        values.iter_mut().zip(others).for_each(|(value, &other)| *value = combine(*value, other));
    });
}
