//! Curves as polylines, for drawing.

use std::ops::RangeInclusive;

use crate::error::MOST_POINTS;
use crate::keys::chord_slope;
use crate::piece::{Piece, split};
use crate::value::components;
use crate::{Curve, CurveError, Key, Value};

/// How [`Curve::flatten`] places its points.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Flattening {
    /// Points are placed by de Casteljau subdivision, with more points where the curve bends.
    Adaptive {
        /// The most by which any component of the polyline may differ from the curve at the same time.
        flatness: f64,
    },
    /// Points are placed at even steps of time.
    Fixed {
        /// How many; there is one more point than this.
        steps: usize,
    },
}

impl<V: Value> Curve<V> {
    /// A polyline along the curve over `times`. In an adaptive one, a jump is two points at one time.
    pub fn flatten(&self, times: RangeInclusive<f64>, flattening: Flattening) -> Result<Vec<Key<V>>, CurveError> {
        let (start, end) = times.into_inner();
        if !(start <= end && (end - start).is_finite()) {
            return Err(CurveError::BadRange);
        }
        match flattening {
            Flattening::Fixed { steps: MOST_POINTS.. } => Err(CurveError::TooManyPoints),
            Flattening::Fixed { steps } => {
                let mut cursor = self.cursor();
                let times = (0..=steps).map(|step| start + (end - start) * step as f64 / steps.max(1) as f64);
                Ok(times.map(|time| Key::new(time, cursor.value(time))).collect())
            }
            Flattening::Adaptive { flatness } if flatness > 0.0 => self.flatten_adaptively(start, end, flatness),
            Flattening::Adaptive { flatness } => Err(CurveError::BadTolerance { tolerance: flatness }),
        }
    }

    fn flatten_adaptively(&self, start: f64, end: f64, flatness: f64) -> Result<Vec<Key<V>>, CurveError> {
        let mut polyline = Polyline { points: vec![Key::new(start, self.value(start))], flatness };
        let mut time = start;
        let mut hint = 0;
        while time < end {
            let spans: Vec<_> = self.channels.iter().map(|channel| channel.locate(time, &mut hint)).collect();
            let until = spans[0].until.max(time.next_up()).min(end);
            let parts = spans.iter().map(|span| {
                let piece = span.piece().unwrap_or_else(|| Piece::hold(Key::new(time, span.value(time)), until));
                part_between(&piece, time, until)
            });
            polyline.add(&parts.collect::<Vec<_>>(), 0)?;
            polyline.jump_to(Key::new(until, self.value(until)));
            time = until;
        }
        Ok(polyline.points)
    }
}

fn part_between(piece: &Piece, start: f64, end: f64) -> [Key; 4] {
    let (from, to) = (piece.parameter(start), piece.parameter(end));
    let [head, _] = split(piece.control_points(), to);
    let [_, mut part] = split(head, if to > 0.0 { from / to } else { 0.0 });
    (part[0].time, part[3].time) = (start, end);
    part
}

struct Polyline<V> {
    points: Vec<Key<V>>,
    flatness: f64,
}

impl<V: Value> Polyline<V> {
    /// Adds all but the start of a Bézier that is given component by component.
    fn add(&mut self, bezier: &[[Key; 4]], depth: u32) -> Result<(), CurveError> {
        if self.points.len() >= MOST_POINTS {
            return Err(CurveError::TooManyPoints);
        }
        // Height above the chord is linear in the control points, whose two inner weights add up to 3/4 at most.
        let is_flat = |&[from, first, second, to]: &[Key; 4]| {
            let height = |point: Key| point.value - from.value - chord_slope(from, to) * (point.time - from.time);
            0.75 * height(first).abs().max(height(second).abs()) <= self.flatness
        };
        if depth == 48 || bezier.iter().all(is_flat) {
            self.points.push(Key::new(bezier[0][3].time, V::from_components(|component| bezier[component][3].value)));
            return Ok(());
        }
        let (left, right): (Vec<_>, Vec<_>) = bezier.iter().map(|points| <(_, _)>::from(split(*points, 0.5))).unzip();
        self.add(&left, depth + 1)?;
        self.add(&right, depth + 1)
    }

    fn jump_to(&mut self, point: Key<V>) {
        let reached = self.points[self.points.len() - 1].value;
        if components(reached).zip(components(point.value)).any(|(a, b)| (a - b).abs() > 1e-3 * self.flatness) {
            self.points.push(point);
        }
    }
}
