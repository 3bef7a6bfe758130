//! Which particles are near each other.

use anim_math::Vec3;
use anim_math::simd::{HalfBlock, OCTET, SimdLevel, Vec3Octet};
use fearless_simd::{dispatch, prelude::*, u32x8};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::cells::Cells;
use super::density::Patch;
use crate::vectors::Vectors;

/// Particles to a parallel task.
pub(super) const PATCH: usize = 256;

/// The search radius, in spacings. Beyond it the kernel is under a thousandth of its peak, and a fifth of the
/// neighbours are spared.
pub(super) const SEARCH: f32 = 1.85;

/// At rest a particle has about 26. One in a denser heap heeds only some, so that work stays linear.
pub(super) const MOST_NEIGHBOURS: usize = 96;
const MOST_CANDIDATES: usize = 1024;

/// The neighbours of a patch's particles, eight particles side by side.
#[derive(Clone, Debug, Default)]
pub(super) struct Neighbours {
    /// One neighbour of each particle of an octet. A particle that has no more has the [`vacant`] row.
    pub(super) ranks: Vec<[u32; OCTET]>,
    /// Where each octet's ranks end.
    ends: Vec<u32>,
}

/// The row after the last octet of `count` particles.
pub(super) fn vacant(count: usize) -> usize {
    count.next_multiple_of(OCTET)
}

impl Neighbours {
    /// Each octet's places in `ranks`.
    #[inline(always)]
    pub(super) fn ranges(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        let mut start = 0;
        self.ends.iter().map(move |&end| std::mem::replace(&mut start, end as usize)..end as usize)
    }
}

/// The `positions` are in the order of the `cells`, which are `reach` wide.
pub(super) fn find(level: SimdLevel, cells: &Cells, positions: Vectors<'_>, reach: f32, patches: &mut Vec<Patch>) {
    patches.resize_with(positions.0[0].len().div_ceil(PATCH), Patch::default);
    patches.par_iter_mut().enumerate().for_each(|(index, patch)| {
        dispatch!(level.token(), simd => search(simd, cells, positions, reach, index * PATCH, &mut patch.neighbours));
    });
}

/// The particles in the cells around one, side by side, and then some far points.
struct Candidates {
    points: [[HalfBlock; MOST_CANDIDATES / OCTET + 4]; 3],
    rows: List,
    len: usize,
}

/// Rows, with room for whole blocks to be written past the last.
type List = [u32; MOST_CANDIDATES + 4 * OCTET];

/// A run of candidates is copied this many at a time, which is quicker than to copy exactly.
const COPIED: usize = 3 * OCTET;

impl Candidates {
    #[inline(always)]
    fn gather(&mut self, positions: Vectors<'_>, runs: &[std::ops::Range<usize>; 9]) {
        let [x, y, z] = &mut self.points;
        let mut columns: [&mut [f32]; 3] = [x, y, z].map(|own| bytemuck::cast_slice_mut(own));
        let mut len = 0;
        for run in runs {
            let count = run.len().min(MOST_CANDIDATES - len);
            let mut offset = 0;
            while offset < count {
                let from = run.start + offset;
                let to = len + offset;
                for (column, source) in columns.iter_mut().zip(positions.0) {
                    match source[from..].first_chunk::<COPIED>() {
                        Some(block) => column[to..to + COPIED].copy_from_slice(block),
                        None => column[to..][..source.len() - from].copy_from_slice(&source[from..]),
                    }
                }
                self.rows[to..to + COPIED].iter_mut().zip(from as u32..).for_each(|(row, own)| *row = own);
                offset += COPIED;
            }
            len += count;
        }
        columns[0][len..len + OCTET].fill(1e18);
        self.len = len;
    }

    /// Lists those within `reach` of the particle in `row`, and returns how many there are.
    #[inline(always)]
    fn within<S: Simd>(&self, simd: S, (row, position): (usize, Vec3), reach: f32, near: &mut List) -> usize {
        let centre = Vec3Octet::splat(simd, position);
        let [x, y, z] = &self.points;
        let rows = &self.rows.as_chunks::<OCTET>().0[..self.len.div_ceil(OCTET)];
        let mut len = 0;
        for (((rows, x), y), z) in rows.iter().zip(x).zip(y).zip(z) {
            let apart = Vec3Octet::load_halves(simd, [x, y, z]) - centre;
            let rows = u32x8::load_array_ref(simd, rows);
            let is_near = apart.dot(apart).simd_lt(reach * reach) & !rows.simd_eq(row as u32);
            rows.compress(is_near).store_slice(&mut near[len % MOST_CANDIDATES..][..OCTET]);
            len += is_near.to_bitmask().count_ones() as usize;
        }
        len
    }
}

#[simd]
fn search<S: Simd>(simd: S, cells: &Cells, positions: Vectors<'_>, reach: f32, first: usize, found: &mut Neighbours) {
    let mut candidates = Candidates { points: [[HalfBlock::default(); _]; 3], rows: [0; _], len: 0 };
    let count = positions.0[0].len();
    let (mut next_cell, mut cursors) = cells.seek(first);
    let mut lists: [List; OCTET] = [[0; _]; _];
    found.ranks.clear();
    found.ends.clear();
    for octet in (first..count.min(first + PATCH)).step_by(OCTET) {
        let mut lens = [0; OCTET];
        for ((row, near), len) in (octet..count).zip(&mut lists).zip(&mut lens) {
            if row >= cells.start(next_cell) {
                candidates.gather(positions, &cells.runs_around(next_cell, &mut cursors));
                next_cell += 1;
            }
            let all = candidates.within(simd, (row, positions.at(row)), reach, near);
            if all > MOST_NEIGHBOURS {
                // From all round it, and not the same ones as the next particle's, or the heap would never part.
                (0..MOST_NEIGHBOURS)
                    .for_each(|kept| near[kept] = near[(kept * all + row * 37 % all) / MOST_NEIGHBOURS]);
            }
            *len = all.min(MOST_NEIGHBOURS) as u32;
        }
        let most = lens.into_iter().fold(0, u32::max).min(MOST_NEIGHBOURS as u32);
        let start = found.ranks.len();
        found.ranks.resize(start + most as usize, [0; OCTET]);
        for (rank, others) in (0..most).zip(&mut found.ranks[start..]) {
            let listed = u32x8::from_fn(
                simd,
                #[inline(always)]
                |lane| lists[lane][rank as usize],
            );
            let is_listed = u32x8::load_array_ref(simd, &lens).simd_gt(rank);
            is_listed.select(listed, u32x8::splat(simd, vacant(count) as u32)).store_array(others);
        }
        found.ends.push(found.ranks.len() as u32);
    }
}
