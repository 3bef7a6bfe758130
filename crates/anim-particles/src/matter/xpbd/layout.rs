//! Which row each vertex has, and which rows a thread takes together.

use anim_math::simd::LANES;

/// The smallest patch, in blocks. A patch of this size stays in the cache for a whole substep.
const SMALLEST_PATCH: usize = 256;

/// The least number of lines of a grid across a patch, which keeps the seams between patches a small share of the work.
const PATCH_LINES: usize = 16;

/// Deals vertices out to rows so that each lane of the blocks holds a run of them. Where a vertex's neighbours are
/// numbered at the same offsets as the last one's, as on a grid, the neighbours of a block are then a block too.
#[derive(Clone, Debug)]
pub(in crate::matter) struct Layout {
    /// The block of each place along the runs.
    blocks: Vec<u32>,
    /// The place of each block.
    places: Vec<u32>,
    /// The blocks in a patch. The last may have fewer.
    pub(super) patch: usize,
}

impl Layout {
    /// One patch, for vertices in no known order.
    pub(super) fn whole(vertices: usize) -> Self {
        Self::in_order((0..(vertices / LANES) as u32).collect(), vertices / LANES + 1)
    }

    /// Each run is a band of the grid, and patches cut the bands the short way.
    pub(super) fn of_grid([across, down]: [u32; 2]) -> Self {
        let count = across * down / LANES as u32;
        let (mut places, band): (Vec<u32>, _) = ((0..count).collect(), count.div_ceil(across));
        if band < across {
            places.sort_by_key(|place| place % across);
        }
        Self::in_order(places, SMALLEST_PATCH.max(PATCH_LINES * band.min(across) as usize))
    }

    fn in_order(places: Vec<u32>, patch: usize) -> Self {
        let mut blocks = vec![0; places.len()];
        (0..).zip(&places).for_each(|(block, &place)| blocks[place as usize] = block);
        Self { blocks, places, patch }
    }

    /// Vertices that are left over follow these, in order.
    pub(super) fn whole_blocks(&self) -> usize {
        self.blocks.len()
    }

    pub(super) fn row(&self, vertex: u32) -> usize {
        let vertex = vertex as usize;
        let count = self.whole_blocks();
        if vertex < count * LANES { self.blocks[vertex % count] as usize * LANES + vertex / count } else { vertex }
    }

    pub(super) fn vertex(&self, row: usize) -> usize {
        self.places.get(row / LANES).map_or(row, |&place| row % LANES * self.whole_blocks() + place as usize)
    }

    pub(super) fn patch_of(&self, vertex: u32) -> usize {
        self.row(vertex) / LANES / self.patch
    }
}
