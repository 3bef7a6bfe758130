//! Runs of spheres whose pairs one thread can work on.
//!
//! Spheres are sorted by cell and cut into regions, each so long that its pairs reach no farther than the next. All
//! the even regions can then be worked on at once, and then all the odd ones. None of this depends on the threads.

use super::batches::Batches;

#[derive(Clone, Debug, Default)]
pub(super) struct Region {
    /// The slots of its own spheres. Its batches count from the first.
    pub(super) slots: std::ops::Range<usize>,
    pub(super) batches: Batches,
    /// Pairs that could not be packed in the first round.
    pub(super) waiting: Vec<[u32; 2]>,
}

/// Something for each of a run of spheres.
pub(super) trait Span: Sized + Send {
    fn split(self, count: usize) -> (Self, Self);
}

/// Runs `task` on regions `parity`, `parity + 2` and so on, each with its part of `all` and the next region's.
/// Returns the greatest of the results.
pub(super) fn every_other<T: Span>(
    regions: &mut [Region],
    parity: usize,
    all: T,
    task: &(impl Fn(&mut Region, T) -> f32 + Sync),
) -> f32 {
    fn halve<T: Span>(regions: &mut [Region], span: T, task: &(impl Fn(&mut Region, T) -> f32 + Sync)) -> f32 {
        if regions.len() <= 2 {
            return task(&mut regions[0], span);
        }
        let (head, tail) = regions.split_at_mut(regions.len().div_ceil(2) / 2 * 2);
        let (first, second) = span.split(tail[0].slots.start - head[0].slots.start);
        let (first, second) = rayon::join(|| halve(head, first, task), || halve(tail, second, task));
        first.max(second)
    }
    let Some(start) = regions.get(parity).map(|region| region.slots.start) else { return 0.0 };
    halve(&mut regions[parity..], all.split(start).1, task)
}
