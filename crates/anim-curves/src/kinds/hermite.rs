//! Kinds that pass through their keys as cubics in time, and differ in how they choose slopes.

use super::{Arms, solve_smooth_keys};
use crate::Wrap;
use crate::keys::{Points, chord_slope};
use crate::piece::{Piece, Timing};

pub(super) fn catmull_rom(points: &Points, tension: f64) -> Vec<Piece> {
    with_slopes(points, |index| (1.0 - tension) * catmull_rom_slope(points, index))
}

pub(crate) fn catmull_rom_slope(points: &Points, index: usize) -> f64 {
    chord_slope(points.near(index, -1), points.near(index, 1))
}

pub(crate) fn c2(points: &Points, end_slopes: [Option<f64>; 2]) -> Vec<Piece> {
    let count = points.segments();
    let mut arms = vec![Arms { timing: Timing::EVEN, rises: [0.0; 2] }; count];
    let mut is_smooth = vec![true; count + 1];
    for (side, slope) in end_slopes.into_iter().enumerate() {
        if let (Some(slope), 1..) = (slope, count) {
            let segment = side * (count - 1);
            arms[segment].rises[side] = slope * (points.keys[segment + 1].time - points.keys[segment].time) / 3.0;
            is_smooth[side * count] = false;
        }
    }
    solve_smooth_keys(points, &is_smooth, &mut arms);
    arms.iter().zip(points.keys.windows(2)).map(|(arms, pair)| arms.piece(pair[0], pair[1])).collect()
}

/// Fritsch and Butland (1984) inside, and Moler's shape-preserving three-point rule at held ends.
pub(super) fn monotone(points: &Points) -> Vec<Piece> {
    let count = points.segments();
    let chord = |index: usize, offset: isize| Chord::near(points, index, offset);
    with_slopes(points, |index| match points.wrap {
        Wrap::Hold if count == 1 => chord(0, 0).slope,
        Wrap::Hold if index == 0 => end_slope(chord(0, 0), chord(0, 1)),
        Wrap::Hold if index == count => end_slope(chord(count, -1), chord(count, -2)),
        _ => clamped_slope(points, index),
    })
}

/// Fritsch and Butland's slope. It is zero at a peak, at a trough and at a held end.
pub(crate) fn clamped_slope(points: &Points, index: usize) -> f64 {
    inner_slope(Chord::near(points, index, -1), Chord::near(points, index, 0))
}

#[derive(Clone, Copy)]
struct Chord {
    length: f64,
    slope: f64,
}

impl Chord {
    /// From the key `offset` places after `index` to the next.
    fn near(points: &Points, index: usize, offset: isize) -> Self {
        let from = points.near(index, offset);
        let to = points.near(index, offset + 1);
        Self { length: to.time - from.time, slope: chord_slope(from, to) }
    }
}

fn same_sign(a: f64, b: f64) -> bool {
    (a > 0.0 && b > 0.0) || (a < 0.0 && b < 0.0)
}

fn inner_slope(before: Chord, after: Chord) -> f64 {
    if !same_sign(before.slope, after.slope) {
        return 0.0;
    }
    let weight = (2.0 * after.length + before.length) / (3.0 * (after.length + before.length));
    1.0 / (weight / before.slope + (1.0 - weight) / after.slope)
}

fn end_slope(outer: Chord, inner: Chord) -> f64 {
    let slope = outer.slope + (outer.slope - inner.slope) * outer.length / (outer.length + inner.length);
    if same_sign(slope, outer.slope) { slope.abs().min(3.0 * outer.slope.abs()).copysign(slope) } else { 0.0 }
}

fn with_slopes(points: &Points, slope: impl Fn(usize) -> f64) -> Vec<Piece> {
    let piece =
        |index: usize| Piece::hermite(points.keys[index], points.keys[index + 1], [slope(index), slope(index + 1)]);
    (0..points.segments()).map(piece).collect()
}
