//! Slopes that make the second derivative continuous at chosen keys.
//!
//! Take a segment of length h and chord slope d, whose handles have lengths a and c (shares of h) and slopes m0 and
//! m1. Its second derivative by time is
//!
//! - at the start, -2 ((1 - c) m0 + c m1 - d) / (3 a² h);
//! - at the end, 2 (a m0 + (1 - a) m1 - d) / (3 c² h).
//!
//! Equating the two sides of each chosen key gives a tridiagonal system, cyclic where the curve repeats.

use crate::keys::{Points, chord_slope};
use crate::piece::{Piece, Timing};
use crate::{Key, Wrap};

/// The two handles inside a segment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arms {
    pub(crate) timing: Timing,
    /// The handles' rises, as [`Piece::with_handles`] takes them.
    pub(crate) rises: [f64; 2],
}

impl Arms {
    pub(crate) fn piece(&self, from: Key, to: Key) -> Piece {
        Piece::with_handles(from, to, self.timing, self.rises)
    }
}

/// Sets the rises at each key that `is_smooth`. At a held end that means no bend; at a ping-pong's end, no slope.
pub(crate) fn solve_smooth_keys(points: &Points, is_smooth: &[bool], arms: &mut [Arms]) {
    let count = points.segments();
    if count == 0 || !is_smooth.contains(&true) {
        return;
    }
    let repeats = matches!(points.wrap, Wrap::Repeat { .. });
    let unknowns = if repeats { count } else { count + 1 };
    let length = |segment: usize| points.keys[segment + 1].time - points.keys[segment].time;

    let row = |key: usize| {
        let before = if repeats { Some((key + count - 1) % count) } else { key.checked_sub(1) };
        let after = (key < count).then_some(key);
        if !is_smooth[key] || (points.wrap == Wrap::PingPong && (key == 0 || key == count)) {
            return Row { diagonal: 1.0, ..Row::default() };
        }
        let mut row = Row::default();
        // The far handle of the segment before is its handle 0, and that of the segment after is its handle 1.
        for (far, segment) in [before, after].into_iter().enumerate() {
            let Some(segment) = segment else { continue };
            let Arms { timing: Timing(lengths), rises } = arms[segment];
            let span = length(segment);
            let weight = 1.0 / (lengths[1 - far] * lengths[1 - far] * span);
            row.diagonal += weight * (1.0 - lengths[far]);
            row.constant += weight * chord_slope(points.keys[segment], points.keys[segment + 1]);
            if is_smooth[segment + far] {
                row.neighbours[far] = weight * lengths[far];
            } else {
                row.constant -= weight * rises[far] / span;
            }
        }
        row
    };
    let slopes = solve_cyclic(&(0..unknowns).map(row).collect::<Vec<_>>());

    for (segment, arms) in arms.iter_mut().enumerate() {
        for side in [0, 1].into_iter().filter(|side| is_smooth[segment + side]) {
            let rise = slopes[(segment + side) % unknowns] * arms.timing.0[side] * length(segment);
            // Neighbours whose handles reach across the whole segment can leave no solution; the first guess stays.
            if rise.abs() < 1e150 {
                arms.rises[side] = rise;
            }
        }
    }
}

/// `neighbours[0] x[i - 1] + diagonal x[i] + neighbours[1] x[i + 1] = constant`, with indices that wrap round.
#[derive(Clone, Copy, Default)]
struct Row {
    neighbours: [f64; 2],
    diagonal: f64,
    constant: f64,
}

/// Thomas's algorithm on all rows but the first, with each unknown kept as `fixed + per_first * x[0]`.
fn solve_cyclic(rows: &[Row]) -> Vec<f64> {
    #[derive(Clone, Copy)]
    struct Term {
        fixed: f64,
        per_first: f64,
        per_next: f64,
    }
    let first = Term { fixed: 0.0, per_first: 1.0, per_next: 0.0 };
    let mut terms = vec![first];
    for (index, &Row { neighbours: [lower, upper], diagonal, constant }) in rows.iter().enumerate().skip(1) {
        let previous = terms[index - 1];
        let pivot = diagonal + lower * previous.per_next;
        let fixed = constant - lower * previous.fixed;
        let per_first = -lower * previous.per_first;
        terms.push(Term { fixed: fixed / pivot, per_first: per_first / pivot, per_next: -upper / pivot });
    }
    let mut next = first;
    for term in terms[1..].iter_mut().rev() {
        term.fixed += term.per_next * next.fixed;
        term.per_first += term.per_next * next.per_first;
        next = *term;
    }
    let Row { neighbours: [lower, upper], diagonal, constant } = rows[0];
    let last = terms[rows.len() - 1];
    let first_value = (constant - lower * last.fixed - upper * next.fixed)
        / (diagonal + lower * last.per_first + upper * next.per_first);
    terms.iter().map(|term| term.fixed + term.per_first * first_value).collect()
}
