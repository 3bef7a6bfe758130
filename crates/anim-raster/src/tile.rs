//! Tiles of 32 by 32 pixels, worked on in blocks of 4 by 4, and the lists of what touches each.

use anim_math::simd::{LANES, Lanes};
use anim_math::{Block, Vec2};
use fearless_simd::{mask32x16, prelude::*, u32x16};

use crate::Size;

pub(crate) const TILE: u32 = 32;
const BLOCKS_ACROSS: u32 = TILE / 4;
pub(crate) const BLOCKS: usize = (BLOCKS_ACROSS * BLOCKS_ACROSS) as usize;
pub(crate) const MOST_SAMPLES: usize = 4;

/// What a sample shows where nothing is drawn.
pub(crate) const NOTHING: u32 = u32::MAX;

/// Pixels from `min` up to, but not including, `max`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rect {
    min: [u16; 2],
    max: [u16; 2],
}

impl Rect {
    /// The pixels of an image that the box from `low` to `high` touches, if there are any.
    pub(crate) fn covering(low: Vec2, high: Vec2, size: Size) -> Option<Self> {
        let min = [low.x as u16, low.y as u16];
        let max = [((high.x + 1.0) as u16).min(size.width() as u16), ((high.y + 1.0) as u16).min(size.height() as u16)];
        (min[0] < max[0] && min[1] < max[1]).then_some(Self { min, max })
    }

    /// The cells of `side` pixels that it touches, along an axis.
    fn cells(self, axis: usize, side: u32) -> std::ops::Range<u32> {
        u32::from(self.min[axis]) / side..u32::from(self.max[axis]).div_ceil(side)
    }
}

/// For each tile, row by row, what may cover it, in the order in which it was added.
#[derive(Debug, Default)]
pub(crate) struct Bins {
    lists: Vec<Vec<u32>>,
    across: u32,
}

impl Bins {
    pub(crate) fn fill(&mut self, size: Size, items: impl Iterator<Item = (u32, Rect)>) {
        self.across = size.width().div_ceil(TILE);
        self.lists.resize_with((self.across * size.height().div_ceil(TILE)) as usize, Vec::new);
        self.lists.iter_mut().for_each(Vec::clear);
        for (item, rect) in items {
            for row in rect.cells(1, TILE) {
                rect.cells(0, TILE).for_each(|column| self.lists[(row * self.across + column) as usize].push(item));
            }
        }
    }

    pub(crate) fn of(&self, tile: &Tile) -> &[u32] {
        &self.lists[(tile.origin[1] / TILE * self.across + tile.origin[0] / TILE) as usize]
    }
}

/// What is nearest at each sample of a tile.
pub(crate) struct Tile {
    /// The pixel at its top left.
    pub(crate) origin: [u32; 2],
    /// Where a pixel's samples are, from its centre.
    pub(crate) samples: &'static [Vec2],
    /// Greater is nearer: one over the depth in a picture, and the height towards the light in a shadow map.
    pub(crate) nearness: [[Block; MOST_SAMPLES]; BLOCKS],
    pub(crate) items: [[[u32; LANES]; MOST_SAMPLES]; BLOCKS],
}

impl Tile {
    pub(crate) fn new(samples: &'static [Vec2]) -> Self {
        Self { origin: [0; 2], samples, nearness: [Default::default(); BLOCKS], items: [Default::default(); BLOCKS] }
    }

    pub(crate) fn clear(&mut self, origin: [u32; 2], farthest: f32) {
        self.origin = origin;
        for (nearness, items) in self.nearness.iter_mut().zip(&mut self.items) {
            nearness[..self.samples.len()].fill(Block([farthest; LANES]));
            items[..self.samples.len()].fill([NOTHING; LANES]);
        }
    }

    /// Its blocks that `rect` touches.
    #[inline(always)]
    pub(crate) fn blocks_in(&self, rect: Rect) -> impl Iterator<Item = usize> + use<> {
        let [columns, rows] = [0, 1].map(|axis| {
            let (cells, first) = (rect.cells(axis, 4), self.origin[axis] / 4);
            cells.start.saturating_sub(first)..cells.end.saturating_sub(first).min(BLOCKS_ACROSS)
        });
        rows.flat_map(move |row| columns.clone().map(move |column| (row * BLOCKS_ACROSS + column) as usize))
    }

    /// Records `item` at the `covered` lanes of one sample, where it is the nearest so far.
    #[inline(always)]
    pub(crate) fn offer<S: Simd>(
        &mut self,
        (block, sample): (usize, usize),
        covered: mask32x16<S>,
        nearness: Lanes<S>,
        item: u32,
    ) {
        let (simd, items) = (nearness.simd, &mut self.items[block][sample]);
        let old = self.nearness[block][sample].load(simd);
        let wins = covered & nearness.simd_gt(old);
        self.nearness[block][sample].store(wins.select(nearness, old));
        wins.select(u32x16::splat(simd, item), u32x16::load_array_ref(simd, items)).store_array(items);
    }
}

/// A block's top left pixel in its tile.
#[inline(always)]
pub(crate) fn block_corner(block: usize) -> [usize; 2] {
    [block % BLOCKS_ACROSS as usize * 4, block / BLOCKS_ACROSS as usize * 4]
}

/// The x and y in its tile of the centres of a block's pixels.
#[inline(always)]
pub(crate) fn pixel_centers<S: Simd>(simd: S, block: usize) -> [Lanes<S>; 2] {
    const X: Block = Block([0.5, 1.5, 2.5, 3.5, 0.5, 1.5, 2.5, 3.5, 0.5, 1.5, 2.5, 3.5, 0.5, 1.5, 2.5, 3.5]);
    const Y: Block = Block([0.5, 0.5, 0.5, 0.5, 1.5, 1.5, 1.5, 1.5, 2.5, 2.5, 2.5, 2.5, 3.5, 3.5, 3.5, 3.5]);
    let [x, y] = block_corner(block);
    [X.load(simd) + x as f32, Y.load(simd) + y as f32]
}
