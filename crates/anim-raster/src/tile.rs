//! Tiles of 64 by 32 pixels, worked on in blocks of 4 by 4.

use anim_math::simd::{LANES, Lanes, Mask, max, min};
use anim_math::{Block, Vec2};
use fearless_simd::{i32x16, prelude::*, u32x16};

use crate::Size;

/// Pixels across and down.
pub(crate) const TILE: [u32; 2] = [64, 32];
pub(crate) const BLOCKS_ACROSS: u32 = TILE[0] / 4;
pub(crate) const BLOCKS_DOWN: u32 = TILE[1] / 4;
pub(crate) const BLOCKS: usize = (TILE[0] * TILE[1]) as usize / LANES;
pub(crate) const MOST_SAMPLES: usize = 4;

/// What a sample shows where nothing is drawn.
pub(crate) const NOTHING: u32 = u32::MAX;

const LANE_COLUMNS: [i32; LANES] = [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3];
const LANE_ROWS: [i32; LANES] = [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3];

/// The column and the row of each lane's pixel in its block.
#[inline(always)]
pub(crate) fn lane_pixels<S: Simd>(simd: S) -> [i32x16<S>; 2] {
    [i32x16::load_array(simd, LANE_COLUMNS), i32x16::load_array(simd, LANE_ROWS)]
}

/// Where a pixel's samples are, in eighths of a pixel from its centre.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Samples(pub(crate) &'static [[i32; 2]]);

impl Samples {
    pub(crate) const CENTER: Self = Self(&[[0, 0]]);
    pub(crate) const ROTATED_GRID: Self = Self(&[[-1, -3], [3, -1], [1, 3], [-3, 1]]);

    #[inline(always)]
    pub(crate) fn count(self) -> usize {
        self.0.len()
    }

    /// How far they lie from the centre along an axis, at most, in eighths.
    #[inline(always)]
    pub(crate) fn spread(self) -> i32 {
        if self.count() == 1 { 0 } else { 3 }
    }

    /// The same in pixels, with a little more for rounding.
    #[inline(always)]
    fn margin(self) -> f32 {
        self.spread() as f32 * 0.125 + 0.004
    }

    /// A sample's offset in pixels.
    #[inline(always)]
    pub(crate) fn offset(self, sample: usize) -> Vec2 {
        Vec2::new(self.0[sample][0] as f32, self.0[sample][1] as f32) * 0.125
    }
}

/// Pixels from `min` up to, but not including, `max`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rect {
    pub(crate) min: [u16; 2],
    pub(crate) max: [u16; 2],
}

impl Rect {
    /// The pixels of an image that may have a sample in the box from `low` to `high`, if there are any.
    #[inline(always)]
    pub(crate) fn covering(low: Vec2, high: Vec2, samples: Samples, size: Size) -> Option<Self> {
        let margin = samples.margin();
        let low = low + (0.5 - margin);
        let high = high + (0.5 + margin);
        let min = [low.x as u16, low.y as u16];
        let max = [(high.x as u16).min(size.width() as u16), (high.y as u16).min(size.height() as u16)];
        (min[0] < max[0] && min[1] < max[1]).then_some(Self { min, max })
    }

    /// The cells of `side` pixels that it touches, along an axis.
    #[inline(always)]
    pub(crate) fn cells(self, axis: usize, side: u32) -> std::ops::Range<u32> {
        u32::from(self.min[axis]) / side..u32::from(self.max[axis]).div_ceil(side)
    }
}

/// A [`Rect`] in each lane.
pub(crate) struct Rects<S: Simd> {
    pub(crate) min: [i32x16<S>; 2],
    pub(crate) max: [i32x16<S>; 2],
}

impl<S: Simd> Rects<S> {
    /// The same as [`Rect::covering`].
    #[inline(always)]
    pub(crate) fn covering(low: [Lanes<S>; 2], high: [Lanes<S>; 2], samples: Samples, size: Size) -> Self {
        let margin = samples.margin();
        let zero = Lanes::splat(low[0].simd, 0.0);
        let mut rects = Self { min: [zero.to_int(); 2], max: [zero.to_int(); 2] };
        for (axis, side) in [zero + size.width() as f32, zero + size.height() as f32].into_iter().enumerate() {
            rects.min[axis] = min(max(low[axis] + (0.5 - margin), zero), side).to_int();
            rects.max[axis] = min(max(high[axis] + (0.5 + margin), zero), side).to_int();
        }
        rects
    }

    #[inline(always)]
    pub(crate) fn have_pixels(&self) -> Mask<S> {
        self.min[0].simd_lt(self.max[0]) & self.min[1].simd_lt(self.max[1])
    }

    #[inline(always)]
    pub(crate) fn get(&self, lane: usize) -> Rect {
        let Self { min, max } = self;
        let lane = lane % LANES;
        Rect { min: [min[0][lane] as u16, min[1][lane] as u16], max: [max[0][lane] as u16, max[1][lane] as u16] }
    }
}

/// What is nearest at each sample of a tile.
pub(crate) struct Tile {
    /// The pixel at its top left.
    pub(crate) origin: [u32; 2],
    pub(crate) samples: Samples,
    /// The x of the pixels' centres in each column of blocks, and their y in each row.
    columns: [Block; BLOCKS_ACROSS as usize],
    rows: [Block; BLOCKS_DOWN as usize],
    /// The depth buffer, by sample, and then by block.
    pub(crate) reversed_depth: [[Block; BLOCKS]; MOST_SAMPLES],
    pub(crate) items: [[[u32; LANES]; BLOCKS]; MOST_SAMPLES],
}

impl Tile {
    pub(crate) fn new(samples: Samples) -> Box<Self> {
        let reversed_depth = [[Block::default(); BLOCKS]; MOST_SAMPLES];
        let items = [[[NOTHING; LANES]; BLOCKS]; MOST_SAMPLES];
        Box::new(Self {
            origin: [0; 2],
            samples,
            columns: Default::default(),
            rows: Default::default(),
            reversed_depth,
            items,
        })
    }

    /// The top left pixel of each tile of an image, row by row.
    pub(crate) fn origins(size: Size) -> impl Iterator<Item = [u32; 2]> {
        let columns = (0..size.width()).step_by(TILE[0] as usize);
        (0..size.height()).step_by(TILE[1] as usize).flat_map(move |top| columns.clone().map(move |left| [left, top]))
    }

    /// For each tile of an image in that order, its part of each row that it has.
    pub(crate) fn split<T>(pixels: &mut [T], size: Size) -> Vec<Vec<&mut [T]>> {
        let across = size.width().div_ceil(TILE[0]) as usize;
        let mut tiles: Vec<_> = Self::origins(size).map(|_| Vec::with_capacity(TILE[1] as usize)).collect();
        for (y, row) in pixels.chunks_mut(size.width() as usize).enumerate() {
            let band = &mut tiles[y / TILE[1] as usize * across..];
            band.iter_mut().zip(row.chunks_mut(TILE[0] as usize)).for_each(|(tile, part)| tile.push(part));
        }
        tiles
    }

    #[inline(always)]
    pub(crate) fn clear(&mut self, origin: [u32; 2], farthest: f32) {
        self.origin = origin;
        for (lines, first, steps) in
            [(&mut self.columns[..], origin[0], LANE_COLUMNS), (&mut self.rows, origin[1], LANE_ROWS)]
        {
            for (centers, first) in lines.iter_mut().zip((first as i32..).step_by(4)) {
                centers.0.iter_mut().zip(steps).for_each(|(center, step)| *center = (first + step) as f32 + 0.5);
            }
        }
        self.reversed_depth[..self.samples.count()].as_flattened_mut().fill(Block([farthest; LANES]));
        self.items[..self.samples.count()].as_flattened_mut().fill([NOTHING; LANES]);
    }

    /// Its blocks that `rect` touches.
    #[inline(always)]
    pub(crate) fn blocks_in(&self, rect: Rect) -> Blocks {
        let columns = rect.cells(0, 4);
        let rows = rect.cells(1, 4);
        let [left, top] = self.origin.map(|pixel| pixel / 4);
        let first = columns.start.saturating_sub(left);
        let end = columns.end.saturating_sub(left).min(BLOCKS_ACROSS);
        let row = rows.start.saturating_sub(top);
        let last_row = rows.end.saturating_sub(top).min(BLOCKS_DOWN);
        let width = end.saturating_sub(first);
        Blocks { next: row * BLOCKS_ACROSS + first, width, in_row: width, count: width * last_row.saturating_sub(row) }
    }

    /// The x and y in the image of the centres of a block's pixels.
    #[inline(always)]
    pub(crate) fn pixel_centers<S: Simd>(&self, simd: S, block: usize) -> [Lanes<S>; 2] {
        let column = block % BLOCKS_ACROSS as usize;
        let row = block % BLOCKS / BLOCKS_ACROSS as usize;
        [self.columns[column].load(simd), self.rows[row].load(simd)]
    }

    /// The same of one of their samples.
    #[inline(always)]
    pub(crate) fn sample_places<S: Simd>(&self, simd: S, block: usize, sample: usize) -> [Lanes<S>; 2] {
        let [x, y] = self.pixel_centers(simd, block);
        let offset = self.samples.offset(sample);
        [x + offset.x, y + offset.y]
    }

    /// A block's top left pixel in the image.
    #[inline(always)]
    pub(crate) fn block_origin(&self, block: usize) -> [i32; 2] {
        let [x, y] = block_corner(block);
        [self.origin[0] as i32 + x as i32, self.origin[1] as i32 + y as i32]
    }

    /// Records `item` at the `covered` lanes of one sample, where it is the nearest so far.
    #[inline(always)]
    pub(crate) fn offer<S: Simd>(
        &mut self,
        (block, sample): (usize, usize),
        covered: Mask<S>,
        reversed_depth: Lanes<S>,
        item: u32,
    ) {
        let simd = reversed_depth.simd;
        let block = block % BLOCKS;
        let sample = sample % MOST_SAMPLES;
        let old = self.reversed_depth[sample][block].load(simd);
        let items = &mut self.items[sample][block];
        // As a choice between the old and the new, this becomes a masked store, which is very slow on AMD's processors.
        let new = max(covered.select(reversed_depth, Lanes::splat(simd, f32::MIN)), old);
        let wins = new.simd_gt(old);
        self.reversed_depth[sample][block].store(new);
        wins.select(u32x16::splat(simd, item), u32x16::load_array_ref(simd, items)).store_array(items);
    }
}

/// A rectangle of a tile's blocks. It is one loop rather than two, since most are too short to predict.
pub(crate) struct Blocks {
    next: u32,
    width: u32,
    in_row: u32,
    count: u32,
}

impl Iterator for Blocks {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        self.count = self.count.checked_sub(1)?;
        let block = self.next;
        let ends_row = u32::from(self.in_row == 1);
        self.next += 1 + ends_row * (BLOCKS_ACROSS - self.width);
        self.in_row = self.in_row - 1 + ends_row * self.width;
        Some(block as usize % BLOCKS)
    }
}

/// A block's top left pixel in its tile.
#[inline(always)]
fn block_corner(block: usize) -> [usize; 2] {
    [block % BLOCKS_ACROSS as usize * 4, block / BLOCKS_ACROSS as usize * 4]
}

/// Copies a block into its tile's `rows`, as far as they reach.
#[inline(always)]
pub(crate) fn write_block<T: Copy>(rows: &mut [&mut [T]], block: usize, values: &[T; LANES]) {
    let [x, y] = block_corner(block);
    for (row, values) in rows.iter_mut().skip(y).zip(values.as_chunks::<4>().0) {
        match row.get_mut(x..x + 4) {
            Some(whole) => whole.copy_from_slice(values),
            None => row.iter_mut().skip(x).zip(values).for_each(|(place, value)| *place = *value),
        }
    }
}
