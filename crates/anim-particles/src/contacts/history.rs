//! The forces of the old pairs, kept while new ones are found.

use anim_math::Vec3;
use anim_math::simd::SimdLevel;
use fearless_simd::{dispatch, prelude::*, u32x8};
use fearless_simd_macros::simd;

use super::batches::{lowest_bits, set_bits};
use super::regions::Region;

/// Partners that are compared at once.
const WINDOW: usize = 8;

/// The pairs that keep a force, in order of their first sphere's old slot.
#[derive(Clone, Debug, Default)]
pub(super) struct History {
    /// The old slot of each one's second sphere.
    partners: Vec<u32>,
    forces: Vec<Vec3>,
    /// How many each region has.
    counts: Vec<usize>,
}

/// Part of a [`History`] in the making.
struct Part<'a> {
    /// The place of its first pair in the whole.
    start: usize,
    ends: &'a mut [u32],
    partners: &'a mut [u32],
    forces: &'a mut [Vec3],
}

impl History {
    /// Notes the forces of `regions`. `ends` has a place for each of their slots and two more.
    pub(super) fn collect<'a>(&'a mut self, level: SimdLevel, regions: &[Region], ends: &'a mut [u32]) -> Lookup<'a> {
        self.counts.resize(regions.len(), 0);
        ends[..2].fill(0);
        count(level, regions, &mut ends[2..], &mut self.counts);
        let len = self.counts.iter().sum::<usize>() + WINDOW;
        if self.partners.len() < len {
            // The old ones are freed first, or memory would peak at both.
            (self.partners, self.forces) = Default::default();
            (self.partners, self.forces) = (vec![0; len + len / 8], vec![Vec3::ZERO; len + len / 8]);
        }
        let whole = Part { start: 0, ends: &mut ends[2..], partners: &mut self.partners, forces: &mut self.forces };
        fill(level, regions, &self.counts, whole);
        Lookup { ends, partners: &self.partners, forces: &self.forces }
    }
}

fn count(level: SimdLevel, regions: &[Region], ends: &mut [u32], counts: &mut [usize]) {
    match regions {
        [] => {}
        [region] => {
            counts[0] = dispatch!(level.token(), simd => count_region(simd, region, &mut ends[..region.slots.len()]))
        }
        _ => {
            let (head, tail) = regions.split_at(regions.len() / 2);
            let (ends, counts) =
                (ends.split_at_mut(tail[0].slots.start - head[0].slots.start), counts.split_at_mut(head.len()));
            rayon::join(|| count(level, head, ends.0, counts.0), || count(level, tail, ends.1, counts.1));
        }
    }
}

#[simd]
fn count_region<S: Simd>(simd: S, region: &Region, ends: &mut [u32]) -> usize {
    ends.fill(0);
    for (batch, len) in region.batches.iter() {
        for pair in set_bits(batch.with_force(simd, len)) {
            ends[batch.first[pair] as usize] += 1;
        }
    }
    ends.iter().sum::<u32>() as usize
}

fn fill(level: SimdLevel, regions: &[Region], counts: &[usize], part: Part<'_>) {
    match regions {
        [] => {}
        [region] => dispatch!(level.token(), simd => fill_region(simd, region, part)),
        _ => {
            let ((head, tail), counts) = (regions.split_at(regions.len() / 2), counts.split_at(regions.len() / 2));
            let (pairs, ends) =
                (counts.0.iter().sum(), part.ends.split_at_mut(tail[0].slots.start - head[0].slots.start));
            let (partners, forces) = (part.partners.split_at_mut(pairs), part.forces.split_at_mut(pairs));
            let first = Part { start: part.start, ends: ends.0, partners: partners.0, forces: forces.0 };
            let second = Part { start: part.start + pairs, ends: ends.1, partners: partners.1, forces: forces.1 };
            rayon::join(|| fill(level, head, counts.0, first), || fill(level, tail, counts.1, second));
        }
    }
}

/// A counting sort, which turns each sphere's count into its start, and that into its end.
#[simd]
fn fill_region<S: Simd>(simd: S, region: &Region, Part { start, ends, partners, forces }: Part<'_>) {
    let mut total = start as u32;
    for end in &mut ends[..region.slots.len()] {
        total += std::mem::replace(end, total);
    }
    for (batch, len) in region.batches.iter() {
        for pair in set_bits(batch.with_force(simd, len)) {
            let end = &mut ends[batch.first[pair] as usize];
            let place = *end as usize - start;
            (partners[place], forces[place]) = (region.slots.start as u32 + batch.second[pair] + 1, batch.force(pair));
            *end += 1;
        }
    }
}

/// A [`History`] that can be asked. It counts old slots from 1, and 0 is a newborn.
#[derive(Clone, Copy)]
pub(super) struct Lookup<'a> {
    /// The pairs of old slot `s` lie from `ends[s]` to `ends[s + 1]`.
    ends: &'a [u32],
    partners: &'a [u32],
    forces: &'a [Vec3],
}

impl Lookup<'_> {
    /// The place of a pair, and whether it has one. It has no branch that depends on the answer.
    #[inline(always)]
    pub(super) fn find<S: Simd>(&self, simd: S, [a, b]: [u32; 2]) -> (usize, bool) {
        let (mut start, end) = (self.ends[a.min(b) as usize] as usize, self.ends[a.min(b) as usize + 1] as usize);
        loop {
            let window = u32x8::from_slice(simd, &self.partners[start..start + WINDOW]);
            let found = window.simd_eq(a.max(b)).to_bitmask() as u32 & lowest_bits(end - start);
            if end - start <= WINDOW || found != 0 {
                return (start + found.trailing_zeros() as usize % WINDOW, found != 0);
            }
            start += WINDOW;
        }
    }

    /// The force on `b` from `a`, which were found at `place`.
    #[inline(always)]
    pub(super) fn force(&self, place: usize, [a, b]: [u32; 2]) -> Vec3 {
        self.forces[place] * f32::from_bits(1f32.to_bits() | u32::from(a > b) << 31)
    }
}
