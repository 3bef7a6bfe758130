//! Packing a region's pairs into batches in which no sphere comes twice.

use anim_math::Vec3;
use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::batches::{BATCH_PAIRS, Batch, Batches, Pages, set_bits};
use super::bodies::WIDTH;
use super::history::Lookup;
use super::neighbours::{self, Search};
use super::regions::{Region, Span};

const COLOURS: usize = u32::BITS as usize;

/// Odd, so that no two pairs get one product: 2⁶⁴ over the golden ratio.
const SCRAMBLE: u64 = 0x9e37_79b9_7f4a_7c15;

/// What packing keeps for each sphere.
pub(super) struct Tallies<'a> {
    /// A bit for each colour that it is in.
    pub(super) colours: &'a mut [u32],
    /// The force of its pairs.
    pub(super) pushes: &'a mut [Vec3],
    /// As [`Lookup`] counts them.
    pub(super) old_slots: &'a [u32],
}

impl Span for Tallies<'_> {
    fn split(self, count: usize) -> (Self, Self) {
        let (colours, pushes) = (self.colours.split_at_mut(count), self.pushes.split_at_mut(count));
        let old_slots = self.old_slots.split_at(count);
        (
            Self { colours: colours.0, pushes: pushes.0, old_slots: old_slots.0 },
            Self { colours: colours.1, pushes: pushes.1, old_slots: old_slots.1 },
        )
    }
}

/// What all regions share.
#[derive(Clone, Copy)]
pub(super) struct Sources<'a> {
    pub(super) search: &'a Search<'a>,
    pub(super) history: Lookup<'a>,
    pub(super) spare: &'a Pages,
}

struct Packer<'a, 'b> {
    sources: Sources<'a>,
    tallies: Tallies<'b>,
    batches: &'a mut Batches,
    /// The spheres of the batch that each colour is filling.
    filling: [[[u32; BATCH_PAIRS]; 2]; COLOURS],
    counts: [usize; COLOURS],
}

/// Gives each pair the first colour that neither of its spheres is in. Each colour fills one batch at a time. Pairs for
/// which there are too few colours wait for another round.
#[simd]
pub(super) fn pack<S: Simd>(simd: S, sources: Sources<'_>, region: &mut Region, tallies: Tallies<'_>) {
    let Region { slots, batches, waiting } = region;
    let mut packer = Packer { sources, tallies, batches, filling: Zeroable::zeroed(), counts: [0; COLOURS] };
    let start = slots.start as u32;
    packer.tallies.colours.fill(0);
    neighbours::for_pairs(
        simd,
        sources.search,
        slots.clone(),
        #[inline(always)]
        |first, second| {
            if !packer.add(simd, [first - start, second - start]) {
                waiting.push([first - start, second - start]);
            }
        },
    );
    packer.end_round(simd);
    // A large sphere's pairs take a round for every few, so each round is shown only so many, from all over.
    waiting
        .sort_unstable_by_key(|&[first, second]| (u64::from(first) << 32 | u64::from(second)).wrapping_mul(SCRAMBLE));
    for mut rest in waiting.chunks_mut(32 * COLOURS) {
        while !rest.is_empty() {
            rest.iter().flatten().for_each(|&sphere| packer.tallies.colours[sphere as usize] = 0);
            let mut left = 0;
            for index in 0..rest.len() {
                rest[left] = rest[index];
                left += usize::from(!packer.add(simd, rest[left]));
            }
            packer.end_round(simd);
            rest = &mut rest[..left];
        }
    }
    waiting.clear();
}

impl Packer<'_, '_> {
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, [first, second]: [u32; 2]) -> bool {
        let colours = &mut *self.tallies.colours;
        let (own, other) = (colours[first as usize], colours[second as usize]);
        let taken = own | other;
        if taken == u32::MAX {
            return false;
        }
        let (colour, bit) = (taken.trailing_ones() as usize % COLOURS, !taken & (taken + 1));
        (colours[first as usize], colours[second as usize]) = (own | bit, other | bit);
        let (spheres, pair) = (&mut self.filling[colour], self.counts[colour] % BATCH_PAIRS);
        (spheres[0][pair], spheres[1][pair], self.counts[colour]) = (first, second, pair + 1);
        if pair + 1 == BATCH_PAIRS {
            finish_batch(simd, self, colour);
        }
        true
    }

    #[inline(always)]
    fn end_round<S: Simd>(&mut self, simd: S) {
        for colour in 0..COLOURS {
            if self.counts[colour] > 0 {
                finish_batch(simd, self, colour);
            }
        }
    }
}

/// Gives a colour's pairs the forces that they had, and stores them.
#[simd]
#[inline(never)]
fn finish_batch<S: Simd>(simd: S, packer: &mut Packer<'_, '_>, colour: usize) {
    let ([first, second], len) = (packer.filling[colour], std::mem::take(&mut packer.counts[colour]).min(BATCH_PAIRS));
    let (history, Tallies { pushes, old_slots, .. }) = (packer.sources.history, &mut packer.tallies);
    let (mut batch, mut places, mut found) = (Batch { first, second, force: Zeroable::zeroed() }, [0; BATCH_PAIRS], 0);
    let old = |pair: usize| [old_slots[first[pair] as usize], old_slots[second[pair] as usize]];
    for (pair, place) in places[..len].iter_mut().enumerate() {
        let is_found;
        (*place, is_found) = history.find(simd, old(pair));
        found |= u32::from(is_found) << pair;
    }
    for pair in set_bits(found) {
        let force = history.force(places[pair], old(pair));
        batch.set_force(pair, force);
        pushes[first[pair] as usize] -= force;
        pushes[second[pair] as usize] += force;
    }
    for pair in len..len.next_multiple_of(WIDTH) {
        (batch.first[pair], batch.second[pair]) = (first[pair / WIDTH * WIDTH], second[pair / WIDTH * WIDTH]);
    }
    packer.batches.push(&batch, len, packer.sources.spare);
}
