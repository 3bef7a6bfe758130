//! Subdivision curves.

use super::mask::convolve;
use super::{Mask, hermite};
use crate::channel::Channel;
use crate::error::MOST_POINTS;
use crate::keys::{Points, chord_slope};
use crate::piece::Piece;
use crate::{CurveError, Key, Wrap};

pub(super) fn check_size(keys: usize, mask: &Mask, levels: u32) -> Result<(), CurveError> {
    let most_keys = MOST_POINTS.checked_shr(levels).unwrap_or(0);
    if keys + 2 * padding(mask) as usize <= most_keys { Ok(()) } else { Err(CurveError::TooManyPoints) }
}

/// How many keys past each end can reach the curve.
fn padding(mask: &Mask) -> isize {
    mask.refinement().len() as isize
}

pub(super) fn channel(points: &Points, mask: &Mask, levels: u32) -> Channel {
    let places = -padding(mask)..=points.segments() as isize + padding(mask);
    let keys: Vec<Key> = places.map(|place| padded(points, mask, place)).collect();
    let first = points.first();
    // Measured from the first key, so that rounding does not blur a flat curve or a late one.
    let values = refine(keys.iter().map(|key| key.value - first.value).collect(), mask, levels);
    let times = refine_times(keys.iter().map(|key| key.time - first.time).collect(), mask, levels);
    let mut polyline: Vec<Key> = Vec::with_capacity(values.len());
    for (time, value) in times.into_iter().zip(values) {
        if polyline.last().is_none_or(|last| first.time + time > last.time) {
            polyline.push(Key::new(first.time + time, first.value + value));
        }
    }
    let mut channel = Channel::new(lines_between(&polyline, first.time, points.last().time), points);
    channel.hold_end_of_last_piece();
    channel
}

/// Doubled end keys keep a curve in their hull. A mask with negative weights has no such hull, and would set off from a
/// doubled key at no time but at once, so there the end segments are carried straight on.
fn padded(points: &Points, mask: &Mask, place: isize) -> Key {
    let beyond = place - place.clamp(0, points.segments() as isize);
    let end = points.near(0, place);
    let inner = points.near(0, place - beyond - beyond.signum());
    if points.wrap != Wrap::Hold || !mask.has_negative_weights() {
        return end;
    }
    let steps = beyond.abs() as f64;
    Key::new(end.time + (end.time - inner.time) * steps, end.value + (end.value - inner.value) * steps)
}

/// The limit positions of the points of the last level, without those that depend on anything past the ends.
fn refine(mut values: Vec<f64>, mask: &Mask, levels: u32) -> Vec<f64> {
    let fully_covered = |values: &[f64], kernel: &[f64], spacing: usize| {
        let all = convolve(values, kernel, spacing);
        let margin = kernel.len() - spacing;
        all[margin..all.len() - margin].to_vec()
    };
    for _ in 0..levels {
        values = fully_covered(&values, mask.refinement(), 2);
    }
    fully_covered(&values, mask.limit(), 1)
}

/// Negative weights could turn time back between crowded keys. Such a mask refines the keys' numbers instead, and a
/// monotone curve takes numbers to times. For evenly spaced keys the two ways agree.
fn refine_times(times: Vec<f64>, mask: &Mask, levels: u32) -> Vec<f64> {
    if !mask.has_negative_weights() {
        return refine(times, mask, levels);
    }
    let numbered = times.iter().enumerate().map(|(number, &time)| Key::new(number as f64, time));
    let points = Points { keys: numbered.collect(), wrap: Wrap::Hold };
    let clock = Channel::new(hermite::monotone(&points), &points);
    let mut hint = 0;
    let numbers = refine(points.keys.iter().map(|key| key.time).collect(), mask, levels);
    numbers.into_iter().map(|number| clock.locate(number, &mut hint).value(number)).collect()
}

/// The part of `polyline` from `start` to `end`.
fn lines_between(polyline: &[Key], start: f64, end: f64) -> Vec<Piece> {
    let clip = |pair: &[Key]| {
        let at = |time: f64| Key::new(time, pair[0].value + chord_slope(pair[0], pair[1]) * (time - pair[0].time));
        Piece::line(at(pair[0].time.max(start)), at(pair[1].time.min(end)))
    };
    polyline.windows(2).map(clip).filter(|piece| piece.end > piece.start).collect()
}
