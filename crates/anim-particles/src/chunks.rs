//! Parallel work over columns, in chunks whose boundaries and order of merging never depend on the threads.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use anim_math::simd::{HalfBlock, LANES, Mask, OCTET, OctetMask, Vec3Octet};
use anim_math::{Block, Columns};
use fearless_simd::prelude::*;

/// Work that can be cut at a block.
pub(crate) trait Divisible: Sized + Send {
    fn blocks(&self) -> usize;
    fn split(self, block: usize) -> (Self, Self);
}

/// Some rows of the first `N` columns of a table.
pub(crate) struct Rows<'a, const N: usize> {
    pub(crate) columns: [&'a mut [Block]; N],
    /// The first block's place in the whole table.
    pub(crate) first_block: usize,
    /// The length of the whole table.
    table_len: usize,
}

impl<'a, const N: usize> Rows<'a, N> {
    pub(crate) fn of(table: &'a mut Columns) -> Self {
        Self { table_len: table.len(), columns: table.blocks_mut(), first_block: 0 }
    }

    /// The row in the whole table of a block's first lane.
    #[inline(always)]
    pub(crate) fn first_row(&self, block: usize) -> usize {
        (self.first_block + block) * LANES
    }

    /// How many of a block's lanes hold a row.
    #[inline(always)]
    pub(crate) fn used_lanes(&self, block: usize) -> usize {
        (self.table_len - self.first_row(block)).min(LANES)
    }

    /// Each column, without the lanes that hold no row.
    pub(crate) fn values(&mut self) -> [&mut [f32]; N] {
        let len = (self.table_len - self.first_row(0)).min(self.blocks() * LANES);
        self.columns.each_mut().map(|column| &mut bytemuck::cast_slice_mut(column)[..len])
    }

    /// Panics if it has fewer than `M`.
    pub(crate) fn first_columns<const M: usize>(&mut self) -> Rows<'_, M> {
        let mut columns = self.columns.iter_mut();
        let columns = std::array::from_fn(|_| &mut **columns.next().expect("there are that many"));
        Rows { columns, first_block: self.first_block, table_len: self.table_len }
    }

    /// The three columns from `first`, at one block.
    #[inline(always)]
    pub(crate) fn vector_mut(&mut self, first: usize, block: usize) -> [&mut Block; 3] {
        let [x, y, z] = self.columns[first..].first_chunk_mut().expect("a vector has three columns");
        [&mut x[block], &mut y[block], &mut z[block]]
    }
}

/// The same rows, eight at a time.
impl<const N: usize> Rows<'_, N> {
    /// How many octets hold a row.
    #[inline(always)]
    pub(crate) fn octets(&self) -> usize {
        (self.table_len - self.first_row(0)).min(self.blocks() * LANES).div_ceil(OCTET)
    }

    /// The place of its first octet in the whole table.
    #[inline(always)]
    pub(crate) fn first_octet(&self) -> usize {
        self.first_row(0) / OCTET
    }

    /// How many of an octet's lanes hold a row.
    #[inline(always)]
    pub(crate) fn used_in_octet(&self, octet: usize) -> usize {
        (self.table_len - self.first_row(0) - octet * OCTET).min(OCTET)
    }

    #[inline(always)]
    pub(crate) fn halves(&self, column: usize) -> &[HalfBlock] {
        bytemuck::cast_slice(self.columns[column])
    }

    #[inline(always)]
    pub(crate) fn halves_mut(&mut self, column: usize) -> &mut [HalfBlock] {
        bytemuck::cast_slice_mut(self.columns[column])
    }

    /// The three columns from `first`, at one octet.
    #[inline(always)]
    pub(crate) fn load_octet<S: Simd>(&self, simd: S, first: usize, octet: usize) -> Vec3Octet<S> {
        Vec3Octet::load_halves(
            simd,
            [&self.halves(first)[octet], &self.halves(first + 1)[octet], &self.halves(first + 2)[octet]],
        )
    }

    #[inline(always)]
    pub(crate) fn store_octet<S: Simd>(&mut self, first: usize, octet: usize, vectors: Vec3Octet<S>) {
        self.halves_mut(first)[octet].store(vectors.x);
        self.halves_mut(first + 1)[octet].store(vectors.y);
        self.halves_mut(first + 2)[octet].store(vectors.z);
    }
}

impl<const N: usize> Divisible for Rows<'_, N> {
    fn blocks(&self) -> usize {
        self.columns[0].len()
    }

    fn split(mut self, block: usize) -> (Self, Self) {
        let tails = self.columns.each_mut().map(|column| column.split_off_mut(block..).unwrap_or_default());
        let tail = Self { columns: tails, first_block: self.first_block + block, table_len: self.table_len };
        (self, tail)
    }
}

/// Rows, for work that only reads them. The first is that of a block.
impl Divisible for Range<usize> {
    fn blocks(&self) -> usize {
        self.len().div_ceil(LANES)
    }

    fn split(self, block: usize) -> (Self, Self) {
        let middle = self.start + block * LANES;
        (self.start..middle, middle..self.end)
    }
}

/// Some items of a list, each of which counts as a block.
pub(crate) struct Items<'a, T> {
    pub(crate) items: &'a mut [T],
    /// The first one's place in the whole list.
    pub(crate) first: usize,
}

impl<'a, T> Items<'a, T> {
    pub(crate) fn of(items: &'a mut [T]) -> Self {
        Self { items, first: 0 }
    }
}

impl<T: Send> Divisible for Items<'_, T> {
    fn blocks(&self) -> usize {
        self.items.len()
    }

    fn split(self, block: usize) -> (Self, Self) {
        let (head, tail) = self.items.split_at_mut(block);
        (Self { items: head, first: self.first }, Self { items: tail, first: self.first + block })
    }
}

/// Two tables of one length, cut alike.
impl<A: Divisible, B: Divisible> Divisible for (A, B) {
    fn blocks(&self) -> usize {
        self.0.blocks()
    }

    fn split(self, block: usize) -> (Self, Self) {
        let (first, second) = (self.0.split(block), self.1.split(block));
        ((first.0, second.0), (first.1, second.1))
    }
}

/// Where so many `blocks` are halved, between two chunks of `size`. None if they are one chunk.
pub(crate) fn middle_block(blocks: usize, size: usize) -> Option<usize> {
    (blocks > size).then(|| blocks.div_ceil(size) / 2 * size)
}

/// Runs `task` on chunks of at most `size` blocks, in the current rayon pool, and merges the results in order.
pub(crate) fn in_chunks<W: Divisible, R: Send>(
    work: W,
    size: usize,
    task: &(impl Fn(W) -> R + Sync),
    merge: &(impl Fn(R, R) -> R + Sync),
) -> R {
    let Some(middle) = middle_block(work.blocks(), size) else { return task(work) };
    let (head, tail) = work.split(middle);
    let (first, second) = rayon::join(|| in_chunks(head, size, task, merge), || in_chunks(tail, size, task, merge));
    merge(first, second)
}

/// How long a thread waits for another to take its share: some microseconds, which is less than fetching the share's rows
/// from another core's cache would take.
const PATIENCE: usize = 400;

/// The same result, for passes of even cost that follow each other quickly over the same rows. Each thread takes one run of
/// chunks, so that those tend to stay in its cache.
pub(crate) fn in_shares<W: Divisible, R: Send>(
    work: W,
    size: usize,
    task: &(impl Fn(W) -> R + Sync),
    merge: &(impl Fn(R, R) -> R + Sync),
) -> R {
    share_among(rayon::current_num_threads(), work, size, task, merge)
}

fn share_among<W: Divisible, R: Send>(
    threads: usize,
    work: W,
    size: usize,
    task: &(impl Fn(W) -> R + Sync),
    merge: &(impl Fn(R, R) -> R + Sync),
) -> R {
    let Some(middle) = middle_block(work.blocks(), size) else { return task(work) };
    let (head, tail) = work.split(middle);
    let run = |part: W, threads: usize| share_among(threads, part, size, task, merge);
    let (first, second) = in_halves(threads, |threads| run(head, threads), |threads| run(tail, threads));
    merge(first, second)
}

/// Runs two halves of some work, and tells each how many of the `threads` it has. The first stays on this thread.
pub(crate) fn in_halves<R: Send>(
    threads: usize,
    first: impl FnOnce(usize) -> R + Send,
    second: impl FnOnce(usize) -> R + Send,
) -> (R, R) {
    if threads == 1 {
        return (first(1), second(1));
    }
    let is_taken = AtomicBool::new(false);
    let own = || {
        let result = first(threads.div_ceil(2));
        (0..PATIENCE).take_while(|_| !is_taken.load(Ordering::Relaxed)).for_each(|_| std::hint::spin_loop());
        result
    };
    rayon::join(own, || {
        is_taken.store(true, Ordering::Relaxed);
        second(threads.div_ceil(2))
    })
}

/// The lowest `count` lanes.
#[inline(always)]
pub(crate) fn first_lanes<S: Simd>(simd: S, count: usize) -> Mask<S> {
    Mask::from_bitmask(simd, (1 << count.min(LANES)) - 1)
}

/// The lowest `count` lanes of an octet.
#[inline(always)]
pub(crate) fn first_of_octet<S: Simd>(simd: S, count: usize) -> OctetMask<S> {
    OctetMask::from_bitmask(simd, (1 << count.min(OCTET)) - 1)
}

/// A column of `table`, octet by octet.
#[inline(always)]
pub(crate) fn halves(table: &Columns, column: usize) -> &[HalfBlock] {
    bytemuck::cast_slice(table.blocks(column))
}

/// The three columns of `table` from `first`, at one octet.
#[inline(always)]
pub(crate) fn vector_at<S: Simd>(simd: S, table: &Columns, first: usize, octet: usize) -> Vec3Octet<S> {
    let halves = [&halves(table, first)[octet], &halves(table, first + 1)[octet], &halves(table, first + 2)[octet]];
    Vec3Octet::load_halves(simd, halves)
}
