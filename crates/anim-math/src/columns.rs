//! Columns of `f32` in one aligned allocation.

use crate::simd::{Block, LANES};

/// A table of `f32` stored column by column.
///
/// Each column is a whole number of [`Block`]s, so kernels need no remainder loop. The rows past [`Columns::len`] in
/// the last block hold arbitrary values.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    blocks: Vec<Block>,
    width: usize,
    /// Blocks from the start of one column to the start of the next.
    stride: usize,
    len: usize,
}

impl Columns {
    /// An empty table with `width` columns.
    pub fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no rows.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The number of columns.
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    /// Adds a column of zeros, and returns its index.
    pub fn add_column(&mut self) -> usize {
        self.width += 1;
        self.blocks.resize(self.width * self.stride, Block::default());
        self.width - 1
    }

    /// Drops rows from the end, or adds rows of zeros.
    pub fn resize(&mut self, len: usize) {
        let kept = self.len.min(len);
        if len > self.stride * LANES {
            self.grow(len.div_ceil(LANES));
        }
        self.len = len;
        for column in 0..self.width {
            self.column_mut(column)[kept..].fill(0.0);
        }
    }

    fn grow(&mut self, blocks: usize) {
        // An odd stride keeps the columns out of each other's cache sets.
        let stride = blocks.max(self.stride + self.stride / 8 + 4) | 1;
        let mut grown = bytemuck::zeroed_vec(self.width * stride);
        for (column, place) in grown.chunks_exact_mut(stride).enumerate() {
            let old = self.blocks(column);
            place[..old.len()].copy_from_slice(old);
        }
        self.blocks = grown;
        self.stride = stride;
    }

    /// One column's values. Panics if there is no such column.
    #[inline]
    pub fn column(&self, column: usize) -> &[f32] {
        &bytemuck::cast_slice(self.blocks(column))[..self.len]
    }

    /// One column's values, to change. Panics if there is no such column.
    #[inline]
    pub fn column_mut(&mut self, column: usize) -> &mut [f32] {
        &mut bytemuck::cast_slice_mut(&mut self.blocks[column * self.stride..])[..self.len]
    }

    /// Every column's values, all to change at once.
    pub fn columns_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        self.blocks.chunks_exact_mut(self.stride.max(1)).map(|blocks| &mut bytemuck::cast_slice_mut(blocks)[..self.len])
    }

    /// One column's blocks. Panics if there is no such column.
    #[inline]
    pub fn blocks(&self, column: usize) -> &[Block] {
        &self.blocks[column * self.stride..][..self.len.div_ceil(LANES)]
    }

    /// The blocks of the first `N` columns, all to change at once. A column that does not exist comes back empty.
    pub fn blocks_mut<const N: usize>(&mut self) -> [&mut [Block]; N] {
        let used = self.len.div_ceil(LANES);
        let mut columns = self.blocks.chunks_exact_mut(self.stride.max(1));
        std::array::from_fn(|_| columns.next().map_or(&mut [][..], |column| &mut column[..used]))
    }

    /// Removes a row by moving the last one into its place. Panics if there is no such row.
    pub fn swap_remove(&mut self, row: usize) {
        for column in 0..self.width {
            let values = self.column_mut(column);
            values[row] = values[values.len() - 1];
        }
        self.len -= 1;
    }
}
