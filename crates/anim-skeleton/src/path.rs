//! A smooth way through points, measured by its length.

use anim_math::{DVec3, Vec3};

/// The most points of a path.
const MOST_POINTS: usize = 100_000;

/// The stretches of each piece whose lengths are kept.
const STRETCHES: usize = 16;

/// A Catmull-Rom spline with a knot for each metre between its points, so that it neither loops nor overshoots where they
/// are uneven. One that ends where it starts is a ring.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// Each piece's cubic, from the constant term up, for shares from 0 to 1.
    pieces: Vec<[DVec3; 4]>,
    /// The length up to each stretch, and then the whole.
    lengths: Vec<f64>,
    is_ring: bool,
}

/// Why points make no [`Path`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum PathError {
    #[error("a path needs two points that are apart")]
    TooShort,
    #[error("a path has a limit of {MOST_POINTS} points")]
    TooLong,
}

impl Path {
    /// A point that repeats the one before, or is not finite, is left out.
    pub fn through(points: &[Vec3]) -> Result<Self, PathError> {
        if points.len() > MOST_POINTS {
            return Err(PathError::TooLong);
        }
        let mut points: Vec<DVec3> =
            points.iter().filter(|point| point.is_finite()).map(|point| point.as_dvec3()).collect();
        points.dedup();
        let chords: Vec<DVec3> = points.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let last = chords.len().checked_sub(1).ok_or(PathError::TooShort)?;
        let is_ring = last > 1 && points[0] == points[last + 1];
        // The slope of the parabola through a point and its neighbours.
        let between = |a: DVec3, b: DVec3| {
            let slope = (a.normalize() * b.length() + b.normalize() * a.length()) / (a.length() + b.length());
            // A level piece stays level, and does not dip before a climb.
            if a.y == 0.0 || b.y == 0.0 { slope.with_y(0.0) } else { slope }
        };
        let tangent = |point: usize| match point {
            _ if (1..=last).contains(&point) => between(chords[point - 1], chords[point]),
            _ if is_ring => between(chords[last], chords[0]),
            _ if last == 0 => chords[0].normalize(),
            0 => chords[0].normalize() * 2.0 - between(chords[0], chords[1]),
            _ => chords[last].normalize() * 2.0 - between(chords[last - 1], chords[last]),
        };
        let piece = |index: usize| {
            let chord = chords[index];
            let [start, end] = [index, index + 1].map(|point| tangent(point) * chord.length());
            [points[index], start, chord * 3.0 - start * 2.0 - end, start + end - chord * 2.0]
        };
        let mut path = Self { pieces: (0..=last).map(piece).collect(), lengths: vec![0.0], is_ring };
        for stretch in 0..path.pieces.len() * STRETCHES {
            path.lengths.push(path.lengths[stretch] + path.length_within(stretch, 1.0));
        }
        Ok(path)
    }

    /// Its whole length.
    pub fn length(&self) -> f64 {
        self.lengths[self.lengths.len() - 1]
    }

    /// Whether it ends where it starts.
    pub fn is_ring(&self) -> bool {
        self.is_ring
    }

    /// The point at a `distance` along it, and the way that it goes there, of unit length. Past its ends it goes straight
    /// on, or round again.
    pub fn at(&self, distance: f64) -> (Vec3, Vec3) {
        let distance = if self.is_ring { distance.rem_euclid(self.length()) } else { distance };
        let within = distance.clamp(0.0, self.length());
        let stretch = self.lengths.partition_point(|&length| length <= within).clamp(1, self.lengths.len() - 1) - 1;
        let wanted = within - self.lengths[stretch];
        let mut share = wanted / (self.lengths[stretch + 1] - self.lengths[stretch]);
        // Newton's method, from a guess that is within a few percent.
        for _ in 0..2 {
            let step = (self.length_within(stretch, share) - wanted) / self.place(stretch, share).1.length();
            share = if step.is_finite() { (share - step).clamp(0.0, 1.0) } else { share };
        }
        let (point, velocity) = self.place(stretch, share);
        let way = velocity.normalize_or(self.pieces[stretch / STRETCHES][1..].iter().sum::<DVec3>().normalize());
        ((point + way * (distance - within)).as_vec3(), way.as_vec3())
    }

    /// The point at a `share` of a stretch, and its rate of change.
    fn place(&self, stretch: usize, share: f64) -> (DVec3, DVec3) {
        let [a, b, c, d] = self.pieces[stretch / STRETCHES];
        let own = ((stretch % STRETCHES) as f64 + share) / STRETCHES as f64;
        (a + (b + (c + d * own) * own) * own, (b + (c * 2.0 + d * (3.0 * own)) * own) / STRETCHES as f64)
    }

    /// By Simpson's rule.
    fn length_within(&self, stretch: usize, share: f64) -> f64 {
        let [start, middle, end] = [0.0, 0.5, 1.0].map(|part| self.place(stretch, part * share).1.length());
        (start + 4.0 * middle + end) * share / 6.0
    }
}
