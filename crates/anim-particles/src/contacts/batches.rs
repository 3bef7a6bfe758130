//! How pairs are stored.

use anim_math::Vec3;
use anim_math::simd::Vec3Of;
use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x8, prelude::*};

use super::bodies::WIDTH;
use crate::pool::Pool;

/// The rows of a batch, each a register wide. The solver takes all of them through one stage before the next.
pub(super) const ROWS: usize = 4;

pub(super) const BATCH_PAIRS: usize = ROWS * WIDTH;

/// Pairs of which no two share a sphere. Unused lanes repeat the first of their row.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Batch {
    /// On the second sphere, from the first.
    pub(super) force: [[f32; BATCH_PAIRS]; 3],
    pub(super) first: [u32; BATCH_PAIRS],
    pub(super) second: [u32; BATCH_PAIRS],
}

/// The first and the second spheres of a row.
pub(super) type RowSpheres<'a> = [&'a [u32; WIDTH]; 2];

impl Batch {
    #[inline(always)]
    pub(super) fn row(&self, row: usize) -> RowSpheres<'_> {
        [&self.first.as_chunks().0[row], &self.second.as_chunks().0[row]]
    }

    /// A bit for each of the first `len` pairs that keeps a force.
    #[inline(always)]
    pub(super) fn with_force<S: Simd>(&self, simd: S, len: usize) -> u32 {
        let mut bits = 0;
        for row in 0..ROWS {
            let force = load_row(simd, &self.force, row);
            bits |= (force.dot(force).simd_gt(0.0).to_bitmask() as u32) << (row * WIDTH);
        }
        bits & lowest_bits(len)
    }

    #[inline(always)]
    pub(super) fn force(&self, pair: usize) -> Vec3 {
        Vec3::new(self.force[0][pair], self.force[1][pair], self.force[2][pair])
    }

    #[inline(always)]
    pub(super) fn set_force(&mut self, pair: usize, force: Vec3) {
        (self.force[0][pair], self.force[1][pair], self.force[2][pair]) = force.into();
    }
}

#[inline(always)]
pub(super) fn load_row<S: Simd>(simd: S, [x, y, z]: &[[f32; BATCH_PAIRS]; 3], row: usize) -> Vec3Of<f32x8<S>> {
    Vec3Of {
        x: f32x8::load_array_ref(simd, &x.as_chunks().0[row]),
        y: f32x8::load_array_ref(simd, &y.as_chunks().0[row]),
        z: f32x8::load_array_ref(simd, &z.as_chunks().0[row]),
    }
}

#[inline(always)]
pub(super) fn lowest_bits(count: usize) -> u32 {
    ((1u64 << count.min(32)) - 1) as u32
}

/// The places of the bits that are set, lowest first.
#[inline(always)]
pub(super) fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize % 32);
        bits &= bits.wrapping_sub(1);
        place
    })
}

const PAGE_BATCHES: usize = 16;

/// Batches come in pages that go round a pool, so memory follows the number of pairs wherever the pairs are.
#[derive(Clone, Debug)]
pub(super) struct Page {
    batches: [Batch; PAGE_BATCHES],
    /// The pairs in each.
    lens: [u8; PAGE_BATCHES],
    count: usize,
}

pub(super) type Pages = Pool<Box<Page>>;

/// A list of batches.
#[derive(Clone, Debug, Default)]
pub(super) struct Batches {
    #[allow(clippy::vec_box, reason = "pages move between lists, and are too large to copy")]
    pages: Vec<Box<Page>>,
    pairs: usize,
}

impl Batches {
    pub(super) fn push(&mut self, batch: &Batch, len: usize, spare: &Pages) {
        if self.pages.last().is_none_or(|page| page.count == PAGE_BATCHES) {
            let recycled = spare.lock().pop();
            let mut page = recycled.unwrap_or_else(Page::new);
            page.count = 0;
            self.pages.push(page);
        }
        if let Some(page) = self.pages.last_mut() {
            (page.batches[page.count], page.lens[page.count]) = (*batch, len as u8);
            (page.count, self.pairs) = (page.count + 1, self.pairs + len);
        }
    }

    pub(super) fn clear(&mut self, spare: &mut Pages) {
        self.pairs = 0;
        spare.items().append(&mut self.pages);
    }

    pub(super) fn pairs(&self) -> usize {
        self.pairs
    }

    pub(super) fn pages(&self) -> usize {
        self.pages.len()
    }

    /// Each batch, with the number of its pairs.
    #[inline(always)]
    pub(super) fn iter(&self) -> impl Iterator<Item = (&Batch, usize)> {
        self.pages
            .iter()
            .flat_map(|page| page.batches.iter().zip(page.lens.iter().map(|&len| len.into())).take(page.count))
    }

    #[inline(always)]
    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = (&mut Batch, usize)> {
        self.pages
            .iter_mut()
            .flat_map(|page| page.batches.iter_mut().zip(page.lens.iter().map(|&len| len.into())).take(page.count))
    }
}

impl Page {
    pub(super) fn new() -> Box<Self> {
        Box::new(Self { batches: Zeroable::zeroed(), lens: [0; PAGE_BATCHES], count: 0 })
    }
}
