//! The forces of the old pairs, kept while new ones are found.

use anim_math::Vec3;
use anim_math::simd::{OCTET, SimdLevel, set_bits};
use fearless_simd::{dispatch, prelude::*, u32x8};
use fearless_simd_macros::simd;

use super::batches::{Coarse, lowest_bits};
use super::law::Impulses;
use super::regions::Region;
use crate::pool::resize_gently;

/// Partners that are compared at once.
const WINDOW: usize = 8;

/// The pairs that keep a force, by their old slots. Every force is on the sphere with the higher slot.
#[derive(Clone, Debug, Default)]
pub(super) struct History {
    /// The regions' pairs whose lower slot is `s` lie from `ends[s]` to `ends[s + 1]`.
    ends: Vec<u32>,
    partners: Vec<u32>,
    forces: Vec<Vec3>,
    /// Empty where pairs keep no rolling resistance.
    rolling: Vec<Coarse>,
    /// How many each region has.
    counts: Vec<usize>,
    /// The pairs with a loose sphere, in order.
    pub(super) loose_pairs: Vec<([u32; 2], Impulses)>,
    /// A bit for each sphere that was loose, block by block.
    pub(super) was_loose: Vec<u8>,
}

/// Part of a [`History`] in the making.
struct Part<'a> {
    /// The place of its first pair in the whole.
    start: usize,
    ends: &'a mut [u32],
    partners: &'a mut [u32],
    forces: &'a mut [Vec3],
    rolling: &'a mut [Coarse],
}

impl History {
    /// Notes the forces of `regions`, whose spheres are the first of `slots`.
    pub(super) fn collect(&mut self, level: SimdLevel, regions: &mut [Region], slots: usize, has_rolling: bool) {
        self.counts.resize(regions.len(), 0);
        resize_gently(&mut self.ends, slots + 1, 0);
        count(level, regions, &mut self.ends[1..], &mut self.counts);
        let total: usize = self.counts.iter().sum();
        self.ends[1 + regions.last().map_or(0, |last| last.slots.end)..].fill(total as u32);
        if self.partners.len() < total + WINDOW {
            // The old ones are freed first, or memory would peak at both.
            (self.partners, self.forces, self.rolling) = Default::default();
            self.partners = vec![0; total + total / 16 + 8 * WINDOW];
            self.forces = vec![Vec3::ZERO; self.partners.len()];
        }
        self.rolling.resize(if has_rolling { self.partners.len() } else { 0 }, Coarse::default());
        let Self { ends, partners, forces, rolling, counts, .. } = self;
        fill(level, regions, counts, Part { start: 0, ends: &mut ends[1..], partners, forces, rolling });
    }

    /// The place of a pair of the regions, and whether it has one. It has no branch that depends on the answer.
    #[inline(always)]
    pub(super) fn find<S: Simd>(&self, simd: S, [a, b]: [u32; 2]) -> (usize, bool) {
        let mut start = self.ends[a.min(b) as usize] as usize;
        let end = self.ends[a.min(b) as usize + 1] as usize;
        loop {
            let window = u32x8::from_slice(simd, &self.partners[start..start + WINDOW]);
            let found = window.simd_eq(a.max(b)).to_bitmask() as u32 & lowest_bits(end - start);
            if end - start <= WINDOW || found != 0 {
                return (start + found.trailing_zeros() as usize % WINDOW, found != 0);
            }
            start += WINDOW;
        }
    }

    /// The forces on `b` from `a`, which were found at `place`.
    #[inline(always)]
    pub(super) fn forces(&self, place: usize, [a, b]: [u32; 2]) -> Impulses {
        let forces = Impulses {
            linear: self.forces[place],
            rolling: self.rolling.get(place).copied().unwrap_or_default().into(),
        };
        forces.times(f32::from_bits(1f32.to_bits() | u32::from(a > b) << 31))
    }

    /// Whether either sphere was loose.
    #[inline(always)]
    pub(super) fn has_loose(&self, pair: [u32; 2]) -> bool {
        pair.iter().any(|&slot| self.was_loose[slot as usize / OCTET] >> (slot as usize % OCTET) & 1 == 1)
    }

    /// The forces on `b` from `a`, if they were a loose pair that kept any.
    pub(super) fn loose_forces(&self, [a, b]: [u32; 2]) -> Option<Impulses> {
        let place = self.loose_pairs.binary_search_by_key(&[a.min(b), a.max(b)], |pair| pair.0).ok()?;
        Some(self.loose_pairs[place].1.times(if a > b { -1.0 } else { 1.0 }))
    }
}

fn count(level: SimdLevel, regions: &mut [Region], ends: &mut [u32], counts: &mut [usize]) {
    match regions {
        [] => {}
        [region] => {
            let ends = &mut ends[..region.slots.len()];
            counts[0] = dispatch!(level.token(), simd => count_region(simd, region, ends))
        }
        _ => {
            let (head, tail) = regions.split_at_mut(regions.len() / 2);
            let ends = ends.split_at_mut(tail[0].slots.start - head[0].slots.start);
            let counts = counts.split_at_mut(head.len());
            rayon::join(|| count(level, head, ends.0, counts.0), || count(level, tail, ends.1, counts.1));
        }
    }
}

#[simd]
fn count_region<S: Simd>(simd: S, region: &mut Region, ends: &mut [u32]) -> usize {
    ends.fill(0);
    for index in 0..region.batches.len() {
        let batch = region.batches.get(index);
        for pair in set_bits(batch.loaded(simd)) {
            ends[batch.pairs.first[pair] as usize] += 1;
        }
    }
    ends.iter().sum::<u32>() as usize
}

fn fill(level: SimdLevel, regions: &mut [Region], counts: &[usize], part: Part<'_>) {
    match regions {
        [] => {}
        [region] => dispatch!(level.token(), simd => fill_region(simd, region, part)),
        _ => {
            let counts = counts.split_at(regions.len() / 2);
            let (head, tail) = regions.split_at_mut(regions.len() / 2);
            let pairs: usize = counts.0.iter().sum();
            let ends = part.ends.split_at_mut(tail[0].slots.start - head[0].slots.start);
            let partners = part.partners.split_at_mut(pairs);
            let forces = part.forces.split_at_mut(pairs);
            let rolling = part.rolling.split_at_mut(pairs.min(part.rolling.len()));
            let first =
                Part { start: part.start, ends: ends.0, partners: partners.0, forces: forces.0, rolling: rolling.0 };
            let second = Part {
                start: part.start + pairs,
                ends: ends.1,
                partners: partners.1,
                forces: forces.1,
                rolling: rolling.1,
            };
            rayon::join(|| fill(level, head, counts.0, first), || fill(level, tail, counts.1, second));
        }
    }
}

/// A counting sort, which turns each sphere's count into its start, and that into its end.
#[simd]
fn fill_region<S: Simd>(simd: S, region: &mut Region, Part { start, ends, partners, forces, rolling }: Part<'_>) {
    let mut total = start as u32;
    for end in &mut ends[..region.slots.len()] {
        total += std::mem::replace(end, total);
    }
    for index in 0..region.batches.len() {
        let batch = region.batches.get(index);
        for pair in set_bits(batch.loaded(simd)) {
            let end = &mut ends[batch.pairs.first[pair] as usize];
            let place = *end as usize - start;
            *end += 1;
            let kept = batch.forces(pair);
            partners[place] = region.slots.start as u32 + batch.pairs.second[pair];
            forces[place] = kept.linear;
            if let Some(rolling) = rolling.get_mut(place) {
                *rolling = kept.rolling.into();
            }
        }
    }
}
