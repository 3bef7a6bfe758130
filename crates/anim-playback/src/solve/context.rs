//! Where a solve looks for an answer, and whom it tells how it is getting on.

use anim_math::Content;
use anim_model::Result;
use anim_spacetime::{Knots, Solution, SolveError, Violation};

use crate::bake::ResultCache;

/// Raised whenever the same task would give another answer.
const SOLVER_VERSION: u32 = 2;

/// Is told the table that is being solved, and its worst violation so far.
pub(crate) type Progress<'a> = &'a mut dyn FnMut(&str, Option<Violation>);

pub(super) struct SolveContext<'a> {
    pub(super) results: ResultCache,
    pub(super) on_progress: Progress<'a>,
    /// The answer to an earlier version of the task. One that starts from it is only a preview, and is not kept.
    pub(super) guess: Option<&'a Knots>,
    pub(super) slot: usize,
}

impl SolveContext<'_> {
    /// `inputs` are all that `solve` depends on.
    pub(super) fn answer(
        &mut self,
        table: &str,
        inputs: impl Content,
        solve: impl FnOnce(Option<&Knots>, &mut dyn FnMut(Option<Violation>)) -> std::result::Result<Solution, SolveError>,
    ) -> Result<std::result::Result<Solution, SolveError>> {
        let key = (SOLVER_VERSION, env!("CARGO_PKG_VERSION"), inputs).content_hash();
        if let Some(known) = self.results.read(self.slot as i64, key).and_then(|bytes| Solution::from_bytes(&bytes)) {
            return Ok(Ok(known));
        }
        let outcome = solve(self.guess, &mut |worst| (self.on_progress)(table, worst));
        outcome
            .iter()
            .filter(|_| self.guess.is_none())
            .try_for_each(|found| self.results.replace(self.slot as i64, key, &found.to_bytes()))?;
        Ok(outcome)
    }
}
