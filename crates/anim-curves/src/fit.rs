//! From dense samples to a few keys.

use crate::keys::Timeline;
use crate::{Continuity, CurveError, Handle, HandleCurve, HandleKey, Key, Value, Wrap};

impl<V: Value> HandleCurve<V> {
    /// Few keys whose curve passes within `tolerance` of every sample, in every component.
    ///
    /// Each segment is the least-squares cubic between two samples, and reaches as far as it can. A key is aligned
    /// where the tolerance allows, and broken where the samples turn a corner.
    pub fn fit(samples: &[Key<V>], tolerance: f64, wrap: Wrap) -> Result<Self, CurveError> {
        if !(tolerance > 0.0 && tolerance.is_finite()) {
            return Err(CurveError::BadTolerance { tolerance });
        }
        let Timeline { times, sources, .. } = Timeline::new(samples, wrap)?;
        let samples: Vec<Key<V>> =
            times.into_iter().zip(sources).map(|(time, key)| Key::new(time, samples[key].value)).collect();
        let tolerance = tolerance * (1.0 - 1e-6);
        let mut segments = cover(&samples, tolerance);
        // Greedy segments use all of the tolerance and leave a stub at the end. The tightest tolerance that needs no
        // more of them spreads the error evenly, which leaves room to align the keys.
        let mut too_tight = 0.0;
        let mut enough = tolerance;
        for _ in 0..6 {
            let trial = 0.5 * (too_tight + enough);
            match cover(&samples, trial) {
                tighter if tighter.len() <= segments.len() => (segments, enough) = (tighter, trial),
                _ => too_tight = trial,
            }
        }

        let is_seam_aligned = match (wrap, &mut segments[..]) {
            (Wrap::Repeat { .. }, [first, .., last]) => align(last, first, tolerance),
            _ => false,
        };
        let mut keys = vec![HandleKey::new(samples[0].time, samples[0].value)];
        for index in 0..segments.len() {
            let is_aligned =
                segments[index..].first_chunk_mut().is_some_and(|[this, next]| align(this, next, tolerance));
            let segment = &segments[index];
            let end = segments[index].end();
            keys[index].after = Some(segment.handle(0, 1.0));
            let continuity = if is_aligned { Continuity::Aligned } else { Continuity::Broken };
            keys.push(HandleKey {
                before: Some(segment.handle(1, -1.0)),
                continuity,
                ..HandleKey::new(end.time, end.value)
            });
        }
        keys[0].continuity = if is_seam_aligned { Continuity::Aligned } else { Continuity::Broken };
        Self::new(keys, wrap)
    }
}

/// A Hermite cubic from the first of its samples to the last.
#[derive(Clone)]
struct Segment<'a, V> {
    samples: &'a [Key<V>],
    /// The slope at each end.
    slopes: [V; 2],
}

fn cover<V: Value>(mut samples: &[Key<V>], tolerance: f64) -> Vec<Segment<'_, V>> {
    let mut segments = Vec::new();
    while samples.len() > 1 {
        let mut best = Segment::fitted(&samples[..2]);
        let mut too_many = samples.len() + 1;
        // Doubles the reach until it fails, then bisects.
        while best.samples.len() + 1 < too_many {
            let reached = best.samples.len();
            let count =
                if too_many > samples.len() { (2 * reached).min(samples.len()) } else { reached.midpoint(too_many) };
            match Segment::fitted(&samples[..count]) {
                longer if longer.is_within(tolerance) => best = longer,
                _ => too_many = count,
            }
        }
        samples = &samples[best.samples.len() - 1..];
        segments.push(best);
    }
    segments
}

/// Gives two segments one slope where they meet, if both then stay within `tolerance`.
fn align<V: Value>(before: &mut Segment<'_, V>, after: &mut Segment<'_, V>, tolerance: f64) -> bool {
    let share = after.span() / (before.span() + after.span());
    let arriving = before.slopes[1];
    let leaving = after.slopes[0];
    let slope = V::from_components(|i| arriving.component(i) + (leaving.component(i) - arriving.component(i)) * share);
    let (mut first, mut second) = (before.clone(), after.clone());
    (first.slopes[1], second.slopes[0]) = (slope, slope);
    let fits = first.is_within(tolerance) && second.is_within(tolerance);
    if fits {
        *before = first;
        *after = second;
    }
    fits
}

impl<'a, V: Value> Segment<'a, V> {
    fn fitted(samples: &'a [Key<V>]) -> Self {
        let mut segment = Self { samples, slopes: [samples[0].value; 2] };
        let slope = |end: usize, component: usize| {
            // The ridge settles a segment with under two inner samples on its chord.
            let mut aa = 1e-12;
            let mut ab = 0.0;
            let mut bb = 1e-12;
            let mut ay = 0.0;
            let mut by = 0.0;
            for ([a, b], y) in segment.departures(component) {
                aa += a * a;
                ab += a * b;
                bb += b * b;
                ay += a * y;
                by += b * y;
            }
            let excess = [ay * bb - by * ab, by * aa - ay * ab][end] / (aa * bb - ab * ab);
            (segment.change(component) + excess) / segment.span()
        };
        segment.slopes = [0, 1].map(|end| V::from_components(|component| slope(end, component)));
        segment
    }

    fn end(&self) -> Key<V> {
        self.samples[self.samples.len() - 1]
    }

    fn span(&self) -> f64 {
        self.end().time - self.samples[0].time
    }

    fn change(&self, component: usize) -> f64 {
        self.end().value.component(component) - self.samples[0].value.component(component)
    }

    /// For each inner sample, the two Hermite slope functions there and its height above the chord.
    fn departures(&self, component: usize) -> impl Iterator<Item = ([f64; 2], f64)> {
        let first = self.samples[0];
        let span = self.span();
        let change = self.change(component);
        self.samples[1..self.samples.len() - 1].iter().map(move |sample| {
            let u = (sample.time - first.time) / span;
            let height = sample.value.component(component) - first.value.component(component) - u * change;
            ([u * (1.0 - u) * (1.0 - u), u * u * (u - 1.0)], height)
        })
    }

    fn is_within(&self, tolerance: f64) -> bool {
        (0..V::COMPONENTS).all(|component| {
            let excess = self.slopes.map(|slope| slope.component(component) * self.span() - self.change(component));
            self.departures(component).all(|([a, b], y)| (a * excess[0] + b * excess[1] - y).abs() <= tolerance)
        })
    }

    fn handle(&self, end: usize, sign: f64) -> Handle<V> {
        let time = sign * self.span() / 3.0;
        Handle { time, value: V::from_components(|component| self.slopes[end].component(component) * time) }
    }
}
