//! One component of a curve: its pieces, and how a time finds its piece.

use crate::Wrap;
use crate::keys::Points;
use crate::piece::{Cubic, Piece, Timing, clamp_share};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Channel {
    /// One whole cycle where the curve repeats.
    pub(crate) pieces: Box<[Piece]>,
    outside: Outside,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Outside {
    /// The times are those of the pieces, kept here so that a sample touches only its own piece.
    Hold {
        before: f64,
        after: f64,
        start: f64,
        end: f64,
    },
    Repeat {
        origin: f64,
        period: f64,
        drift: f64,
    },
}

/// A piece put in its cycle, or a hold. Every way of sampling evaluates one of these, which is why they all agree.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    /// The first time at which another span applies.
    pub(crate) until: f64,
    pub(crate) start: f64,
    /// One over the piece's length; zero in a hold.
    pub(crate) rate: f64,
    pub(crate) cubic: Cubic,
    pub(crate) timing: Timing,
}

impl Channel {
    /// `pieces` run once through `points`.
    pub(crate) fn new(mut pieces: Vec<Piece>, points: &Points) -> Self {
        let (first, last) = (points.first(), points.last());
        if points.wrap == Wrap::PingPong {
            let backwards: Vec<Piece> = pieces.iter().rev().map(|piece| piece.mirrored(last.time)).collect();
            pieces.extend(backwards);
        }
        pieces.retain(|piece| piece.end > piece.start);
        let outside = match (points.wrap, pieces.first()) {
            (Wrap::Repeat { period }, Some(piece)) => {
                Outside::Repeat { origin: piece.start, period, drift: last.value - first.value }
            }
            (Wrap::PingPong, Some(piece)) => {
                Outside::Repeat { origin: piece.start, period: 2.0 * (last.time - first.time), drift: 0.0 }
            }
            (_, piece) => Outside::Hold {
                before: piece.map_or(last.value, |piece| piece.cubic.0[0]),
                after: last.value,
                start: piece.map_or(f64::INFINITY, |piece| piece.start),
                end: pieces.last().map_or(f64::NEG_INFINITY, |piece| piece.end),
            },
        };
        Self { pieces: pieces.into(), outside }
    }

    /// Makes a curve that ends beside its last key hold the value where it ends.
    pub(crate) fn hold_end_of_last_piece(&mut self) {
        if let (Outside::Hold { after, .. }, Some(piece)) = (&mut self.outside, self.pieces.last()) {
            *after = piece.cubic.value(1.0);
        }
    }

    /// The value at the end of the last piece, after any jump there.
    pub(crate) fn closing_value(&self) -> f64 {
        match self.outside {
            Outside::Hold { after, .. } => after,
            Outside::Repeat { drift, .. } => self.pieces[0].cubic.0[0] + drift,
        }
    }

    /// The span that holds `time`. `hint` is where the search starts, and is left at the piece that was found.
    #[inline]
    pub(crate) fn locate(&self, time: f64, hint: &mut usize) -> Span {
        match self.outside {
            Outside::Hold { after, end, .. } if time >= end => Span::hold(after, f64::INFINITY),
            Outside::Hold { before, start, .. } if time < start || time.is_nan() => Span::hold(before, start),
            Outside::Hold { .. } => self.locate_in_cycle(time, hint, 0.0, 0.0, f64::INFINITY),
            Outside::Repeat { origin, period, drift } => {
                let start_of = |cycle: f64| origin + cycle * period;
                let guess = ((time - origin) / period).floor();
                let holds_time = |cycle: &f64| start_of(*cycle) <= time && time < start_of(cycle + 1.0);
                match [guess, guess - 1.0, guess + 1.0].into_iter().find(holds_time) {
                    Some(cycle) => {
                        self.locate_in_cycle(time, hint, cycle * period, cycle * drift, start_of(cycle + 1.0))
                    }
                    // So far out that `f64` cannot tell one cycle from the next.
                    None => Span::hold(self.pieces[0].cubic.0[0], f64::NEG_INFINITY),
                }
            }
        }
    }

    #[inline]
    fn locate_in_cycle(&self, time: f64, hint: &mut usize, shift: f64, lift: f64, cycle_end: f64) -> Span {
        let count = self.pieces.len();
        let has_begun = |piece: &Piece| piece.start + shift <= time;
        let is_current = |index: &usize| {
            self.pieces.get(*index).is_some_and(|p| has_begun(p) && (time < p.end + shift || index + 1 == count))
        };
        *hint = ([*hint, *hint + 1, 0].into_iter().find(is_current))
            .unwrap_or_else(|| self.pieces.partition_point(has_begun).saturating_sub(1));
        let piece = &self.pieces[*hint];
        let [constant, b, c, d] = piece.cubic.0;
        Span {
            until: (piece.end + shift).min(cycle_end),
            start: piece.start + shift,
            rate: 1.0 / (piece.end - piece.start),
            cubic: Cubic([constant + lift, b, c, d]),
            timing: piece.timing,
        }
    }

    pub(crate) fn repeats(&self) -> bool {
        matches!(self.outside, Outside::Repeat { .. })
    }

    /// Whether every piece is a plain cubic in time.
    pub(crate) fn is_even(&self) -> bool {
        self.pieces.iter().all(|piece| piece.timing == Timing::EVEN)
    }
}

impl Span {
    fn hold(value: f64, until: f64) -> Self {
        Self { until, start: 0.0, rate: 0.0, cubic: Cubic([value, 0.0, 0.0, 0.0]), timing: Timing::EVEN }
    }

    #[inline]
    pub(crate) fn parameter(&self, time: f64) -> f64 {
        self.timing.parameter(clamp_share((time - self.start) * self.rate))
    }

    #[inline]
    pub(crate) fn value(&self, time: f64) -> f64 {
        self.cubic.value(self.parameter(time))
    }

    /// The first and second derivatives by time.
    pub(crate) fn derivatives(&self, time: f64) -> [f64; 2] {
        let mut at = self.parameter(time);
        let clock = self.timing.cubic();
        // Time stands still at a handle of zero length, so the quotients are taken just beside it.
        if clock.derivative(at) < 1e-7 {
            at = at.clamp(1e-7, 1.0 - 1e-7);
        }
        let pace = clock.derivative(at).max(1e-14);
        let slope = self.cubic.derivative(at) / pace;
        let bend = (self.cubic.second_derivative(at) - slope * clock.second_derivative(at)) / (pace * pace);
        [slope * self.rate, bend * self.rate * self.rate]
    }

    /// The span as a piece; none for a hold.
    pub(crate) fn piece(&self) -> Option<Piece> {
        let end = self.start + 1.0 / self.rate;
        (self.rate > 0.0).then_some(Piece { start: self.start, end, cubic: self.cubic, timing: self.timing })
    }
}
