//! Packing pairs into batches in which no sphere comes twice, by greedy colouring.

use anim_math::simd::{OCTET, set_bits};
use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::batches::{BATCH_PAIRS, Batches, Pages, lowest_bits};
use super::history::History;
use super::law::Impulses;
use super::neighbours::{self, Search};
use super::regions::Region;
use super::spheres::{Span, Split};

const COLOURS: usize = u32::BITS as usize;

/// Odd, so that no two pairs get one product: 2⁶⁴ over the golden ratio.
const SCRAMBLE: u64 = 0x9e37_79b9_7f4a_7c15;

/// Spheres whose pairs are being packed. Each force that a pair inherits is added to their warm starts.
pub(super) struct Tallies<'a> {
    pub(super) span: Span<'a>,
    /// A bit for each colour that a sphere is in.
    pub(super) colours: &'a mut [u32],
}

impl Split for Tallies<'_> {
    fn split(self, slots: usize) -> (Self, Self) {
        let spans = self.span.split(slots);
        let colours = self.colours.split_at_mut(slots);
        (Self { span: spans.0, colours: colours.0 }, Self { span: spans.1, colours: colours.1 })
    }
}

/// What all regions share.
#[derive(Clone, Copy)]
pub(super) struct Sources<'a> {
    pub(super) history: &'a History,
    /// The slot that each sphere has in the history; none if they have not been sorted since.
    pub(super) old_slots: Option<&'a [u32]>,
    pub(super) pages: &'a Pages,
}

struct Packer<'a, 'b> {
    sources: Sources<'a>,
    tallies: Tallies<'b>,
    batches: &'a mut Batches,
    /// The spheres of the batch that each colour is filling.
    /// Close pairs have batches of their own, so that the solver can pass over whole rows of the others.
    filling: [[[u32; BATCH_PAIRS]; 2]; 2 * COLOURS],
    counts: [usize; 2 * COLOURS],
}

/// Packs the pairs that `search` finds for a region, and those that wait in it.
///
/// Each pair gets the first colour that neither of its spheres is in, and each colour fills one batch at a time. Pairs
/// for which there are too few colours wait for another round.
#[simd]
pub(super) fn pack<S: Simd>(
    simd: S,
    sources: Sources<'_>,
    search: Option<Search<'_>>,
    region: &mut Region,
    tallies: Tallies<'_>,
) {
    let Region { slots, batches, waiting } = region;
    let mut packer = Packer { sources, tallies, batches, filling: Zeroable::zeroed(), counts: [0; _] };
    if let Some(search) = search {
        let start = slots.start as u32;
        packer.tallies.colours.fill(0);
        neighbours::for_pairs(
            simd,
            search,
            slots.clone(),
            #[inline(always)]
            |first, second, is_close| {
                if !packer.add(simd, [first - start, second - start], is_close) {
                    waiting.push([first - start, second - start]);
                }
            },
        );
        packer.end_round(simd);
    }
    // A large sphere's pairs take a round for every few, so each round is shown only so many, from all over.
    waiting
        .sort_unstable_by_key(|&[first, second]| (u64::from(first) << 32 | u64::from(second)).wrapping_mul(SCRAMBLE));
    for mut rest in waiting.chunks_mut(32 * COLOURS) {
        while !rest.is_empty() {
            rest.iter().flatten().for_each(|&sphere| packer.tallies.colours[sphere as usize] = 0);
            let mut left = 0;
            for index in 0..rest.len() {
                rest[left] = rest[index];
                left += usize::from(!packer.add(simd, rest[left], true));
            }
            packer.end_round(simd);
            rest = &mut rest[..left];
        }
    }
    waiting.clear();
}

impl Packer<'_, '_> {
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, [first, second]: [u32; 2], is_close: bool) -> bool {
        let colours = &mut *self.tallies.colours;
        let (own, other) = (colours[first as usize], colours[second as usize]);
        let taken = own | other;
        if taken == u32::MAX {
            return false;
        }
        let colour = taken.trailing_ones() as usize % COLOURS + usize::from(is_close) * COLOURS;
        let bit = !taken & (taken + 1);
        (colours[first as usize], colours[second as usize]) = (own | bit, other | bit);
        self.put(simd, colour, [first, second]);
        true
    }

    #[inline(always)]
    fn put<S: Simd>(&mut self, simd: S, colour: usize, [first, second]: [u32; 2]) {
        let spheres = &mut self.filling[colour];
        let pair = self.counts[colour] % BATCH_PAIRS;
        (spheres[0][pair], spheres[1][pair], self.counts[colour]) = (first, second, pair + 1);
        if pair + 1 == BATCH_PAIRS {
            finish_batch(simd, self, colour);
        }
    }

    /// What is left of a colour's two batches shares one.
    #[inline(always)]
    fn end_round<S: Simd>(&mut self, simd: S) {
        for (far, close) in (0..COLOURS).zip(COLOURS..) {
            for pair in 0..std::mem::take(&mut self.counts[far]) {
                self.put(simd, close, [self.filling[far][0][pair], self.filling[far][1][pair]]);
            }
            if self.counts[close] > 0 {
                finish_batch(simd, self, close);
            }
        }
    }
}

/// Gives a colour's pairs the forces that they had, and stores them.
#[simd]
#[inline(never)]
fn finish_batch<S: Simd>(simd: S, packer: &mut Packer<'_, '_>, colour: usize) {
    let len = std::mem::take(&mut packer.counts[colour]).min(BATCH_PAIRS);
    let Sources { history, old_slots, pages } = packer.sources;
    let span = &mut packer.tallies.span;
    for spheres in &mut packer.filling[colour] {
        for pair in len..len.next_multiple_of(OCTET) {
            spheres[pair] = spheres[pair / OCTET * OCTET];
        }
    }
    let [first, second] = &packer.filling[colour];
    let mut batch = packer.batches.push(&packer.filling[colour], lowest_bits(len), pages);
    let offset = span.first;
    let mut inherit = |pair: usize, forces: Impulses| {
        batch.set_forces(pair, forces);
        span.add_force(first[pair] as usize, -forces.linear);
        span.add_force(second[pair] as usize, forces.linear);
    };
    let Some(old_slots) = old_slots.map(|slots| &slots[offset..]) else {
        for pair in 0..len {
            history.loose_forces([first[pair], second[pair]]).into_iter().for_each(|forces| inherit(pair, forces));
        }
        return;
    };
    let old = |pair: usize| [old_slots[first[pair] as usize], old_slots[second[pair] as usize]];
    let mut places = [0; BATCH_PAIRS];
    let mut found = 0;
    for (pair, place) in places[..len].iter_mut().enumerate() {
        let is_found;
        (*place, is_found) = history.find(simd, old(pair));
        found |= u32::from(is_found) << pair;
    }
    for pair in set_bits(found) {
        inherit(pair, history.forces(places[pair], old(pair)));
    }
    if !history.loose_pairs.is_empty() {
        for pair in set_bits(lowest_bits(len) & !found).filter(|&pair| history.has_loose(old(pair))) {
            history.loose_forces(old(pair)).into_iter().for_each(|forces| inherit(pair, forces));
        }
    }
}
