//! The pairs within each half of a large cloth, which two threads can take at once, and then those between the halves.

use anim_math::simd::LANES;
use anim_math::{Columns, SimdLevel};

use super::batches::Batches;
use super::pairs::{Pair, Search};
use crate::chunks::{Divisible, Rows, in_halves, middle_block};

/// Fewer pairs than this are not worth a second thread.
const PARALLEL_PAIRS: usize = 1000;

#[derive(Clone, Debug, Default)]
pub(super) struct Halves {
    /// The first block of the upper half. It is zero for a small cloth.
    middle: usize,
    /// How many may work on this step's pairs. The result does not depend on it.
    threads: usize,
    lower: Batches,
    upper: Batches,
    across: Batches,
}

impl Halves {
    /// They are cut between two patches of so many blocks, where the threads' other work is.
    pub(super) fn new(rows: usize, patch: usize) -> Self {
        Self { middle: middle_block(rows.div_ceil(LANES), patch).unwrap_or(0), ..Self::default() }
    }

    /// `weights`, which are inverse masses, are by row.
    pub(super) fn fill(&mut self, search: &Search, weights: &[f32]) {
        let Self { middle, threads, lower, upper, across } = self;
        let first = *middle * LANES;
        let is_parallel = first > 0 && search.count() >= PARALLEL_PAIRS;
        *threads = if is_parallel { rayon::current_num_threads() } else { 1 };
        let upper_ends = move |pair: &Pair| pair.rows.iter().filter(|&&row| row as usize >= first).count();
        let with_upper_ends = |ends: usize| search.pairs().filter(move |pair| upper_ends(pair) == ends);
        let renumbered = |pair: Pair| Pair { rows: pair.rows.map(|row| row - first as u32), ..pair };
        in_halves(
            *threads,
            |_| lower.fill(with_upper_ends(0), &weights[..first]),
            |_| upper.fill(with_upper_ends(2).map(renumbered), &weights[first..]),
        );
        across.fill(with_upper_ends(1), weights);
    }

    /// One pass over particles that were at `starts` when the substep of `seconds` began.
    pub(super) fn solve(&mut self, level: SimdLevel, starts: &Columns, mut positions: Rows<'_, 3>, seconds: f32) {
        let (head, tail) = positions.first_columns().split(self.middle);
        in_halves(
            self.threads,
            |_| self.lower.solve(level, starts, head, seconds),
            |_| self.upper.solve(level, starts, tail, seconds),
        );
        self.across.solve(level, starts, positions, seconds);
    }
}
