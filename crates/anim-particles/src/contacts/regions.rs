//! How the spheres are shared out among threads. None of it depends on how many threads there are.
//!
//! For their pairs, spheres are sorted by cell and cut into regions, each so long that its pairs reach no farther than
//! the next. All the even regions can then be worked on at once, and then all the odd ones. For the work on each
//! sphere by itself, they are cut into equal chunks.

use std::ops::Range;

use anim_math::simd::LANES;

use super::batches::Batches;
use super::spheres::{Span, Split};

/// The slots in a chunk.
pub(super) const CHUNK: usize = 48 * LANES;

#[derive(Clone, Debug, Default)]
pub(super) struct Region {
    /// The slots of its own spheres. Its batches count from the first.
    pub(super) slots: Range<usize>,
    pub(super) batches: Batches,
    /// Pairs that could not be packed in the first round.
    pub(super) waiting: Vec<[u32; 2]>,
}

/// A result that is gathered from parts of the spheres.
pub(super) trait Merge: Default + Send {
    fn merge(self, other: Self) -> Self;
}

impl Merge for () {
    fn merge(self, (): Self) {}
}

/// Runs `task` on regions `parity`, `parity + 2` and so on, each with its part of `all` and the next region's.
pub(super) fn every_other<T: Split, R: Merge>(
    regions: &mut [Region],
    parity: usize,
    all: T,
    task: &(impl Fn(&mut Region, T) -> R + Sync),
) -> R {
    fn halve<T: Split, R: Merge>(regions: &mut [Region], span: T, task: &(impl Fn(&mut Region, T) -> R + Sync)) -> R {
        if regions.len() <= 2 {
            return task(&mut regions[0], span);
        }
        let (head, tail) = regions.split_at_mut(regions.len().div_ceil(2) / 2 * 2);
        let (first, second) = span.split(tail[0].slots.start - head[0].slots.start);
        let (first, second) = rayon::join(|| halve(head, first, task), || halve(tail, second, task));
        first.merge(second)
    }
    let Some(start) = regions.get(parity).map(|region| region.slots.start) else { return R::default() };
    halve(&mut regions[parity..], all.split(start).1, task)
}

/// Runs `task` on each chunk of `span` with its own item of `items`, and merges the results in order.
pub(super) fn each_chunk<T: Send, R: Merge>(
    span: Span<'_>,
    items: &mut [T],
    task: &(impl Fn(Span<'_>, &mut T) -> R + Sync),
) -> R {
    let chunks = span.bodies.len().div_ceil(CHUNK);
    match chunks {
        0 => R::default(),
        1 => task(span, &mut items[0]),
        _ => {
            let spans = span.split(chunks / 2 * CHUNK);
            let items = items.split_at_mut(chunks / 2);
            let (first, second) =
                rayon::join(|| each_chunk(spans.0, items.0, task), || each_chunk(spans.1, items.1, task));
            first.merge(second)
        }
    }
}
