//! Gravitation by a tree (Barnes and Hut 1986), walked once for each group of neighbours (Barnes 1990).
//!
//! A cell counts as one clump from farther than its reach divided by an opening angle. The error at a given angle
//! depends on the shape of the crowd, since errors cancel in a ball and add up in a disc. So each evaluation measures
//! it at a sample of the bodies, and takes the widest angle that is good enough.

use anim_math::simd::{LANES, Lanes, SimdLevel, Vec3Lanes, max, set_lanes};
use anim_math::{Block, Bounds, Vec3};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::Body;
use super::pull::{self, Quadrupole, Targets};
use super::tree::{Cell, GROUP_SIZE, children};
use crate::chunks::first_lanes;

/// The angles to choose from. Past 1, a target could be among the bodies of a clump.
const OPENINGS: [f32; 8] = [0.42, 0.5, 0.58, 0.66, 0.74, 0.82, 0.9, 0.98];

/// Where even the first of those is too wide, as in a ring or a line, whose pulls nearly cancel.
const NARROW_OPENINGS: [f32; 6] = [0.3, 0.2, 0.13, 0.08, 0.05, 0.03];

const SAMPLES: usize = 64;

/// The most error in the sample's median, and in all but its worst sixteenth. Both leave room for the luck of the
/// sample, below the 0.5% that is promised for the median of all.
const MEDIAN_ERROR: f32 = 0.0033;
const HIGH_ERROR: f32 = 0.015;

#[derive(Clone, Copy)]
struct Walk<'a> {
    level: SimdLevel,
    cells: &'a [Cell],
    bodies: &'a [Body],
    softening_squared: f32,
    opening: f32,
}

/// Fills `pulls` with the acceleration of each of `bodies`.
pub(super) fn accelerate(
    level: SimdLevel,
    cells: &[Cell],
    bodies: &[Body],
    softening_squared: f32,
    pulls: &mut [Vec3],
) {
    let mut walk = Walk { level, cells, bodies, softening_squared, opening: 0.0 };
    if bodies.len() > 2 * GROUP_SIZE {
        walk.opening = walk.widest_opening();
    }
    walk.for_subtree(cells, pulls);
}

impl Walk<'_> {
    fn for_subtree(&self, subtree: &[Cell], pulls: &mut [Vec3]) {
        let bodies = &self.bodies[subtree[0].bodies()];
        if bodies.len() > GROUP_SIZE {
            let (first, second) = children(subtree);
            let pulls = pulls.split_at_mut(first[0].bodies().len());
            rayon::join(|| self.for_subtree(first, pulls.0), || self.for_subtree(second, pulls.1));
            return;
        }
        let mut blocks = [Targets::NONE; GROUP_SIZE / LANES];
        let blocks = &mut blocks[..bodies.len().div_ceil(LANES)];
        blocks.iter_mut().zip(bodies.chunks(LANES)).for_each(|(block, bodies)| *block = Targets::new(bodies));
        let bounds = blocks.iter().map(|block| block.bounds).fold(Bounds::EMPTY, Bounds::union);
        dispatch!(self.level.token(), simd => pull_on(simd, self, bounds, blocks));
        pulls.iter_mut().zip(blocks.iter().flat_map(Targets::pulls)).for_each(|(pull, found)| *pull = found);
    }

    /// What [`Walk::for_subtree`] would give one body.
    fn for_body(&self, index: usize) -> Vec3 {
        let mut subtree = self.cells;
        while subtree[0].bodies().len() > GROUP_SIZE {
            let (first, second) = children(subtree);
            subtree = if first[0].bodies().contains(&index) { first } else { second };
        }
        let group = &self.bodies[subtree[0].bodies()];
        let place = index - subtree[0].bodies().start;
        let around = |bodies: &[Body]| Bounds::around(bodies.iter().map(|body| body.position));
        let mut target = [Targets::new(&group[place..=place])];
        target[0].bounds = group.chunks(LANES).nth(place / LANES).map_or(Bounds::EMPTY, around);
        dispatch!(self.level.token(), simd => pull_on(simd, self, around(group), &mut target));
        target[0].pulls().sum()
    }

    fn widest_opening(&self) -> f32 {
        // The bodies are in the order of the leaves, so an even sample reaches every part of the crowd.
        let sample: [usize; SAMPLES] = std::array::from_fn(|index| (2 * index + 1) * self.bodies.len() / (2 * SAMPLES));
        let mut exact = [Vec3::ZERO; SAMPLES];
        exact.par_chunks_mut(LANES).zip(sample.as_chunks::<LANES>().0).for_each(|(exact, sample)| {
            let mut targets = Targets::new(&sample.map(|index| self.bodies[index]));
            // Partial sums keep the rounding error small.
            for sources in self.bodies.chunks(4096) {
                dispatch!(self.level.token(), simd => pull::add(simd, &mut targets, sources, self.softening_squared));
            }
            exact.iter_mut().zip(targets.pulls()).for_each(|(pull, found)| *pull = found);
        });
        let is_good_enough = |opening: f32| {
            let mut errors = [0.0; SAMPLES];
            errors.par_iter_mut().zip(&sample).zip(&exact).for_each(|((error, &index), exact)| {
                let scale = exact.abs().max_element().max(f32::MIN_POSITIVE);
                *error =
                    ((Self { opening, ..*self }.for_body(index) - exact) / scale).length() / (exact / scale).length();
            });
            let over = |limit: f32| errors.iter().filter(|&&error| error > limit).count();
            over(MEDIAN_ERROR) < SAMPLES / 2 && over(HIGH_ERROR) <= SAMPLES / 16
        };
        let wider = |good: usize, by: usize| if is_good_enough(OPENINGS[good + by]) { good + by } else { good };
        match [4, 2, 1].into_iter().fold(0, wider) {
            0 => {
                let [narrow @ .., narrowest] = NARROW_OPENINGS;
                OPENINGS[..1]
                    .iter()
                    .copied()
                    .chain(narrow)
                    .find(|&opening| is_good_enough(opening))
                    .unwrap_or(narrowest)
            }
            good => OPENINGS[good],
        }
    }
}

/// A short list on the stack.
struct Pending<T, const N: usize> {
    items: [T; N],
    len: usize,
}

impl<T: Copy + Default, const N: usize> Pending<T, N> {
    #[inline(always)]
    fn new() -> Self {
        Self { items: [T::default(); N], len: 0 }
    }

    #[inline(always)]
    fn push(&mut self, item: T) {
        self.items[self.len] = item;
        self.len += 1;
    }

    #[inline(always)]
    fn extend(&mut self, items: &[T]) {
        match <&[T; LANES]>::try_from(items) {
            // A known length is copied without a call.
            Ok(block) => self.items[self.len..][..LANES].copy_from_slice(block),
            Err(_) => self.items[self.len..][..items.len()].copy_from_slice(items),
        }
        self.len += items.len();
    }

    #[inline(always)]
    fn room(&self) -> usize {
        N - self.len
    }

    #[inline(always)]
    fn take(&mut self) -> &[T] {
        &self.items[..std::mem::take(&mut self.len)]
    }
}

/// Cells that are found before any is used.
const PENDING: usize = 128;
const PENDING_BODIES: usize = 512;

/// Adds every body's pull to `blocks`, which lie within `bounds`.
#[simd]
fn pull_on<S: Simd>(simd: S, walk: &Walk<'_>, bounds: Bounds, blocks: &mut [Targets]) {
    let is_far =
        |cell: &Cell| bounds.distance_squared(cell.clump.center) * (walk.opening * walk.opening) >= cell.reach_squared;
    let (mut clumps, mut bodies) = (Pending::<Quadrupole, PENDING>::new(), Pending::<Body, PENDING_BODIES>::new());
    let (mut leaves, mut index) = (Pending::<u32, PENDING>::new(), 0);
    while index < walk.cells.len() {
        while let Some(cell) = walk.cells.get(index).filter(|_| clumps.room() > 0 && leaves.room() > 0) {
            if is_far(cell) {
                clumps.push(Quadrupole::from(&cell.clump));
                index += cell.size as usize;
                continue;
            }
            if cell.size == 1 {
                leaves.push(index as u32);
            }
            index += 1;
        }
        let far = clumps.take();
        for block in blocks.iter_mut() {
            pull::add(simd, block, far, walk.softening_squared);
        }
        if index < walk.cells.len() && leaves.room() > 0 {
            continue;
        }
        add_leaves(simd, walk, leaves.take(), blocks, &mut clumps, &mut bodies);
    }
}

/// A leaf that is near a group may still be far from one of its blocks.
#[inline(always)]
fn add_leaves<S: Simd>(
    simd: S,
    walk: &Walk<'_>,
    leaves: &[u32],
    blocks: &mut [Targets],
    clumps: &mut Pending<Quadrupole, PENDING>,
    bodies: &mut Pending<Body, PENDING_BODIES>,
) {
    let mut spheres = [[Block::default(); 4]; PENDING / LANES];
    for (index, &leaf) in leaves.iter().enumerate() {
        let cell = &walk.cells[leaf as usize];
        for (column, number) in
            spheres[index / LANES].iter_mut().zip(cell.clump.center.extend(cell.reach_squared).to_array())
        {
            column.0[index % LANES] = number;
        }
    }
    for block in blocks {
        let low = Vec3Lanes::splat(simd, block.bounds.min);
        let high = Vec3Lanes::splat(simd, block.bounds.max);
        for (leaves, [x, y, z, reach_squared]) in leaves.chunks(LANES).zip(&spheres) {
            let center = Vec3Lanes::load(simd, [x, y, z]);
            let zero = Lanes::splat(simd, 0.0);
            let below = low - center;
            let above = center - high;
            let outside = Vec3Lanes {
                x: max(max(below.x, above.x), zero),
                y: max(max(below.y, above.y), zero),
                z: max(max(below.z, above.z), zero),
            };
            let used = first_lanes(simd, leaves.len());
            let is_far = (outside.dot(outside) * (walk.opening * walk.opening)).simd_ge(reach_squared.load(simd));
            for lane in set_lanes(used & is_far) {
                clumps.push(Quadrupole::from(&walk.cells[leaves[lane] as usize].clump));
            }
            if bodies.room() < LANES * LANES {
                pull::add(simd, block, bodies.take(), walk.softening_squared);
            }
            for lane in set_lanes(used & !is_far) {
                bodies.extend(&walk.bodies[walk.cells[leaves[lane] as usize].bodies()]);
            }
        }
        pull::add(simd, block, clumps.take(), walk.softening_squared);
        pull::add(simd, block, bodies.take(), walk.softening_squared);
    }
}
