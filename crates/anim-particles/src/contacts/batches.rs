//! How pairs are stored.

use anim_math::Vec3;
use anim_math::simd::{OCTET, Octet, Vec3Octet};
use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;

use super::law::Impulses;
use crate::checkpoint::{Reader, Writer};
use crate::pool::Pool;

/// The rows of a batch, each a register wide. The solver takes all of them through one stage before the next.
pub(super) const ROWS: usize = 4;

pub(super) const BATCH_PAIRS: usize = ROWS * OCTET;

/// A vector for each pair of a batch.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Vectors([[f32; BATCH_PAIRS]; 3]);

impl Vectors {
    #[inline(always)]
    pub(super) fn get(&self, pair: usize) -> Vec3 {
        Vec3::new(self.0[0][pair], self.0[1][pair], self.0[2][pair])
    }

    #[inline(always)]
    pub(super) fn set(&mut self, pair: usize, vector: Vec3) {
        (self.0[0][pair], self.0[1][pair], self.0[2][pair]) = vector.into();
    }

    #[inline(always)]
    pub(super) fn row<S: Simd>(&self, simd: S, row: usize) -> Vec3Octet<S> {
        Vec3Octet {
            x: Octet::load_array_ref(simd, &self.0[0].as_chunks().0[row]),
            y: Octet::load_array_ref(simd, &self.0[1].as_chunks().0[row]),
            z: Octet::load_array_ref(simd, &self.0[2].as_chunks().0[row]),
        }
    }

    #[inline(always)]
    pub(super) fn set_row<S: Simd>(&mut self, row: usize, vectors: Vec3Octet<S>) {
        vectors.x.store_array(&mut self.0[0].as_chunks_mut().0[row]);
        vectors.y.store_array(&mut self.0[1].as_chunks_mut().0[row]);
        vectors.z.store_array(&mut self.0[2].as_chunks_mut().0[row]);
    }
}

/// A vector to three digits, as the upper halves of its numbers. That is enough for the warm start of rolling
/// resistance, whose torques are summed afresh in every substep.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Coarse([u16; 3]);

impl From<Vec3> for Coarse {
    #[inline(always)]
    fn from(vector: Vec3) -> Self {
        Self(vector.to_array().map(|own| (own.to_bits().wrapping_add(0x8000) >> 16) as u16))
    }
}

impl From<Coarse> for Vec3 {
    #[inline(always)]
    fn from(vector: Coarse) -> Self {
        vector.0.map(|own| f32::from_bits(u32::from(own) << 16)).into()
    }
}

/// A [`Coarse`] vector for each pair of a batch.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct CoarseVectors([[u16; BATCH_PAIRS]; 3]);

impl CoarseVectors {
    #[inline(always)]
    pub(super) fn row<S: Simd>(&self, simd: S, row: usize) -> Vec3Octet<S> {
        let mut parts = [[0; OCTET]; 3];
        for (part, column) in parts.iter_mut().zip(&self.0) {
            *part = column.as_chunks::<OCTET>().0[row].map(|own| u32::from(own) << 16);
        }
        let [x, y, z] = bytemuck::cast(parts);
        Vec3Octet { x: Octet::load_array(simd, x), y: Octet::load_array(simd, y), z: Octet::load_array(simd, z) }
    }

    #[inline(always)]
    pub(super) fn set_row<S: Simd>(&mut self, row: usize, vectors: Vec3Octet<S>) {
        for (column, part) in self.0.iter_mut().zip([vectors.x, vectors.y, vectors.z]) {
            column.as_chunks_mut::<OCTET>().0[row] = ((part.to_bits() + 0x8000) >> 16).to_array().map(|own| own as u16);
        }
    }
}

/// Pairs of which no two share a sphere. Lanes that were never used repeat the first of their row.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Pairs {
    /// The force on the second sphere, from the first.
    pub(super) force: Vectors,
    pub(super) first: [u32; BATCH_PAIRS],
    pub(super) second: [u32; BATCH_PAIRS],
}

/// The first and the second spheres of a row.
pub(super) type RowSpheres<'a> = [&'a [u32; OCTET]; 2];

impl Pairs {
    #[inline(always)]
    pub(super) fn row(&self, row: usize) -> RowSpheres<'_> {
        [&self.first.as_chunks().0[row], &self.second.as_chunks().0[row]]
    }

    #[inline(always)]
    pub(super) fn slots(&self, pair: usize) -> [usize; 2] {
        [self.first[pair] as usize, self.second[pair] as usize]
    }
}

/// [`Pairs`], with all that is kept beside them.
pub(super) struct Batch<'a> {
    pub(super) pairs: &'a mut Pairs,
    /// A bit for each lane that holds a pair.
    pub(super) live: &'a mut u32,
    /// Each pair's rolling resistance, as a force; none where no material has any.
    pub(super) rolling: Option<&'a mut CoarseVectors>,
}

impl Batch<'_> {
    /// The rows up to the last that holds a pair.
    #[inline(always)]
    pub(super) fn rows(&self) -> usize {
        ((u32::BITS - self.live.leading_zeros()) as usize).div_ceil(OCTET)
    }

    /// A bit for each pair that keeps a force.
    #[inline(always)]
    pub(super) fn loaded<S: Simd>(&self, simd: S) -> u32 {
        let mut bits = 0;
        for row in 0..ROWS {
            let force = self.pairs.force.row(simd, row);
            bits |= (force.dot(force).simd_gt(0.0).to_bitmask() as u32) << (row * OCTET);
        }
        bits & *self.live
    }

    /// The impulses that a pair gives in a second.
    #[inline(always)]
    pub(super) fn forces(&self, pair: usize) -> Impulses {
        let rolling = self
            .rolling
            .as_ref()
            .map_or(Vec3::ZERO, |rolling| Coarse(rolling.0.each_ref().map(|column| column[pair])).into());
        Impulses { linear: self.pairs.force.get(pair), rolling }
    }

    #[inline(always)]
    pub(super) fn set_forces(&mut self, pair: usize, forces: Impulses) {
        self.pairs.force.set(pair, forces.linear);
        if let Some(rolling) = &mut self.rolling {
            rolling.0.iter_mut().zip(Coarse::from(forces.rolling).0).for_each(|(column, own)| column[pair] = own);
        }
    }
}

#[inline(always)]
pub(super) fn lowest_bits(count: usize) -> u32 {
    ((1u64 << count.min(32)) - 1) as u32
}

const PAGE_BATCHES: usize = 8;

/// Batches come in pages that go round a pool, so memory follows the number of pairs wherever the pairs are.
#[derive(Clone, Debug)]
pub(super) struct Page {
    pairs: [Pairs; PAGE_BATCHES],
    live: [u32; PAGE_BATCHES],
    /// Empty, or one for each batch.
    rolling: Vec<CoarseVectors>,
    count: usize,
}

impl Page {
    fn new() -> Box<Self> {
        Box::new(Self { pairs: Zeroable::zeroed(), live: [0; PAGE_BATCHES], rolling: Vec::new(), count: 0 })
    }

    fn set_rolling(&mut self, has_rolling: bool) {
        self.rolling.resize(if has_rolling { PAGE_BATCHES } else { 0 }, Zeroable::zeroed());
    }

    #[inline(always)]
    fn batch(&mut self, index: usize) -> Batch<'_> {
        Batch { pairs: &mut self.pairs[index], live: &mut self.live[index], rolling: self.rolling.get_mut(index) }
    }
}

/// The pages that no list is using.
#[derive(Clone, Debug, Default)]
pub(super) struct Pages {
    spare: Pool<Box<Page>>,
    /// Whether new batches keep rolling resistance.
    pub(super) has_rolling: bool,
}

impl Pages {
    /// Keeps a few spare, so that the number of pairs can wander without allocating.
    pub(super) fn stock(&mut self, used: usize) {
        let spare = self.spare.items();
        if spare.is_empty() {
            spare.resize_with(used / 32 + 2, Page::new);
            spare.iter_mut().for_each(|page| page.set_rolling(self.has_rolling));
            spare.reserve(used);
        }
    }
}

/// A list of batches.
#[derive(Clone, Debug, Default)]
pub(super) struct Batches {
    #[allow(clippy::vec_box, reason = "pages move between lists, and are too large to copy")]
    pages: Vec<Box<Page>>,
}

impl Batches {
    /// Adds a batch with no forces.
    #[inline(always)]
    pub(super) fn push(&mut self, [first, second]: &[[u32; BATCH_PAIRS]; 2], live: u32, pages: &Pages) -> Batch<'_> {
        if self.pages.last().is_none_or(|page| page.count == PAGE_BATCHES) {
            let recycled = pages.spare.lock().pop();
            let mut page = recycled.unwrap_or_else(Page::new);
            page.set_rolling(pages.has_rolling);
            page.count = 0;
            self.pages.push(page);
        }
        let page = self.pages.last_mut().expect("a page was just added if there was none");
        page.count += 1;
        let mut batch = page.batch(page.count - 1);
        *batch.pairs = Pairs { force: Zeroable::zeroed(), first: *first, second: *second };
        *batch.live = live;
        if let Some(rolling) = &mut batch.rolling {
            **rolling = Zeroable::zeroed();
        }
        batch
    }

    pub(super) fn clear(&mut self, pages: &mut Pages) {
        pages.spare.items().append(&mut self.pages);
    }

    pub(super) fn pages(&self) -> usize {
        self.pages.len()
    }

    pub(super) fn len(&self) -> usize {
        self.pages.last().map_or(0, |last| (self.pages.len() - 1) * PAGE_BATCHES + last.count)
    }

    #[inline(always)]
    pub(super) fn get(&mut self, index: usize) -> Batch<'_> {
        self.pages[index / PAGE_BATCHES].batch(index % PAGE_BATCHES)
    }

    pub(super) fn save(&self, writer: &mut Writer) {
        writer.value(self.pages.len() as u64);
        for page in &self.pages {
            writer.list(&page.pairs[..page.count]);
            writer.value(page.live);
            writer.list(&page.rolling);
        }
    }

    pub(super) fn restored(reader: &mut Reader<'_>) -> Option<Self> {
        let count = reader.value::<u64>()?;
        let read_page = |_| {
            let mut page = Page::new();
            let pairs = reader.list::<Pairs>()?;
            page.pairs.get_mut(..pairs.len())?.copy_from_slice(&pairs);
            page.count = pairs.len();
            page.live = reader.value()?;
            page.rolling = reader.list()?;
            Some(page)
        };
        Some(Self { pages: (0..count).map(read_page).collect::<Option<_>>()? })
    }
}
