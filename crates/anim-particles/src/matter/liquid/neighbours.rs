//! Which particles are near each other.

use anim_math::Block;
use anim_math::simd::{LANES, SimdLevel, Vec3Lanes};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::density::Patch;
use crate::grid::Grid;
use crate::matter::step::Vectors;

/// Particles to a parallel task.
pub(super) const PATCH: usize = 256;

/// In spacings. Beyond it the kernel is under a thousandth of its peak, and a fifth of the neighbours are spared.
pub(super) const SEARCH: f32 = 1.85;

/// A particle's neighbours are taken this many at a time.
pub(super) const GROUP: usize = 4;

/// At rest a particle has about 26. One in a denser heap heeds only some, so that work stays linear.
pub(super) const MOST_NEIGHBOURS: usize = 6 * LANES;
const MOST_CANDIDATES: usize = 64 * LANES;

/// Of each particle of a patch. A last group is filled with the row after the last particle.
#[derive(Clone, Debug, Default)]
pub(super) struct Neighbours {
    pub(super) groups: Vec<[u32; GROUP]>,
    /// Where each particle's groups end.
    ends: Vec<u32>,
}

impl Neighbours {
    /// Each particle's places in `groups`.
    #[inline(always)]
    pub(super) fn ranges(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        let mut start = 0;
        self.ends.iter().map(move |&end| std::mem::replace(&mut start, end as usize)..end as usize)
    }
}

/// The `positions` are in the order of the grid, whose cells are `reach` wide.
pub(super) fn find(level: SimdLevel, grid: &Grid, positions: Vectors<'_>, reach: f32, patches: &mut Vec<Patch>) {
    patches.resize_with(positions.0[0].len().div_ceil(PATCH), Patch::default);
    patches.par_iter_mut().enumerate().for_each(|(index, patch)| {
        dispatch!(level.token(), simd => search(simd, grid, positions, reach, index * PATCH, &mut patch.neighbours));
    });
}

/// The particles in the cells around one, side by side, and then some far points.
struct Candidates {
    points: [[Block; MOST_CANDIDATES / LANES + 4]; 3],
    rows: [u32; MOST_CANDIDATES + 4 * LANES],
    len: usize,
}

impl Candidates {
    #[inline(always)]
    fn gather(&mut self, positions: Vectors<'_>, runs: &[std::ops::Range<usize>; 9]) {
        let [x, y, z] = &mut self.points;
        let (mut columns, mut len): ([&mut [f32]; 3], _) = ([x, y, z].map(|own| bytemuck::cast_slice_mut(own)), 0);
        for run in runs {
            let count = run.len().min(MOST_CANDIDATES - len);
            // Whole blocks are quicker to copy than what is left of one.
            for offset in (0..count).step_by(LANES) {
                let (from, to) = (run.start + offset, len + offset);
                for (column, source) in columns.iter_mut().zip(positions.0) {
                    match source[from..].first_chunk::<LANES>() {
                        Some(block) => column[to..to + LANES].copy_from_slice(block),
                        None => column[to..][..source.len() - from].copy_from_slice(&source[from..]),
                    }
                }
                self.rows[to..to + LANES].iter_mut().enumerate().for_each(|(lane, row)| *row = (from + lane) as u32);
            }
            len += count;
        }
        columns[0][len..len + 4 * LANES].fill(1e18);
        self.len = len;
    }
}

#[simd]
fn search<S: Simd>(simd: S, grid: &Grid, positions: Vectors<'_>, reach: f32, first: usize, found: &mut Neighbours) {
    let mut candidates = Candidates { points: [[Block::default(); _]; 3], rows: [0; _], len: 0 };
    let (count, mut runs, mut near) = (positions.0[0].len(), Default::default(), [0; 2 * MOST_CANDIDATES]);
    found.groups.clear();
    found.ends.clear();
    for row in first..count.min(first + PATCH) {
        if row == first || !grid.shares_cell(row - 1, row) {
            grid.runs_around(row, &mut runs);
            candidates.gather(positions, &runs);
        }
        let (centre, [x, y, z], mut len) = (Vec3Lanes::splat(simd, positions.at(row)), &candidates.points, 0);
        for (quad, rows) in candidates.rows.as_chunks::<64>().0.iter().enumerate().take(candidates.len.div_ceil(64)) {
            let mut bits = 0;
            for part in 0..4 {
                let apart =
                    Vec3Lanes::load(simd, [&x[4 * quad + part], &y[4 * quad + part], &z[4 * quad + part]]) - centre;
                bits |= apart.dot(apart).simd_lt(reach * reach).to_bitmask() << (part * LANES);
            }
            while bits != 0 {
                let other = rows[bits.trailing_zeros() as usize % 64];
                near[len % near.len()] = other;
                (len, bits) = (len + usize::from(other as usize != row), bits & (bits - 1));
            }
        }
        if len > MOST_NEIGHBOURS {
            // From all round it, and not the same ones as the next particle's, or the heap would never part.
            (0..MOST_NEIGHBOURS).for_each(|kept| near[kept] = near[(kept * len + row * 37 % len) / MOST_NEIGHBOURS]);
            len = MOST_NEIGHBOURS;
        }
        near[len..len + GROUP].fill(count as u32);
        found.groups.extend_from_slice(&near.as_chunks().0[..len.div_ceil(GROUP)]);
        found.ends.push(found.groups.len() as u32);
    }
}
