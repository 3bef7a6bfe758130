//! The form in which a curve is played.

use std::marker::PhantomData;
use std::ops::RangeInclusive;

use crate::channel::{Channel, Span};
use crate::keys::{Points, Timeline, is_within_limits};
use crate::value::components;
use crate::{CurveError, Key, Kind, Value, Wrap, kinds};

/// A function of time, compiled from keys to cubic pieces.
///
/// At a corner or a jump, the value and the derivatives are those just after it.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve<V = f64> {
    /// One for each component, all with the same times.
    pub(crate) channels: Box<[Channel]>,
    wrap: Wrap,
    key_times: RangeInclusive<f64>,
    value: PhantomData<V>,
}

impl<V: Value> Curve<V> {
    /// The curve of `kind` on `keys`, which may come in any order.
    pub fn new(kind: &Kind, keys: &[Key<V>], wrap: Wrap) -> Result<Self, CurveError> {
        let timeline = Timeline::new(keys, wrap)?;
        kind.check(&timeline)?;
        Ok(Self::from_channels(&timeline, keys, |points, _| kind.channel(points)))
    }

    /// A [`Kind::C2`] curve that leaves its first key and reaches its last at given slopes, in units per second.
    /// An end without one is natural.
    pub fn c2_with_end_slopes(keys: &[Key<V>], first: Option<V>, last: Option<V>) -> Result<Self, CurveError> {
        let timeline = Timeline::new(keys, Wrap::Hold)?;
        for (slope, place) in [(first, 0), (last, timeline.segments())] {
            if !slope.into_iter().flat_map(components).all(is_within_limits) {
                return Err(CurveError::NotFinite { key: timeline.sources[place] });
            }
        }
        Ok(Self::from_channels(&timeline, keys, |points, index| {
            Channel::new(kinds::c2(points, [first, last].map(|slope| slope.map(|s| s.component(index)))), points)
        }))
    }

    pub(crate) fn from_channels(
        timeline: &Timeline,
        keys: &[Key<V>],
        channel: impl Fn(&Points, usize) -> Channel,
    ) -> Self {
        Self {
            channels: (0..V::COMPONENTS).map(|index| channel(&timeline.points(keys, index), index)).collect(),
            wrap: timeline.wrap,
            key_times: timeline.times[0]..=timeline.times[timeline.segments()],
            value: PhantomData,
        }
    }

    /// The value at `time`, in O(log n).
    #[inline]
    pub fn value(&self, time: f64) -> V {
        self.cursor().value(time)
    }

    /// The rate of change at `time`, per second.
    pub fn derivative(&self, time: f64) -> V {
        self.cursor().derivative(time)
    }

    /// The second derivative at `time`, per second squared.
    pub fn second_derivative(&self, time: f64) -> V {
        self.cursor().second_derivative(time)
    }

    /// A sampler that remembers its place.
    #[inline]
    pub fn cursor(&self) -> Cursor<'_, V> {
        Cursor { curve: self, piece: 0 }
    }

    /// What it does outside its keys.
    pub fn wrap(&self) -> Wrap {
        self.wrap
    }

    /// The times from the first key to the last; where it repeats, to one period after the first.
    pub fn key_times(&self) -> RangeInclusive<f64> {
        self.key_times.clone()
    }
}

/// Samples a [`Curve`] in O(1) while time stays in a piece or moves to the next, and in O(log n) otherwise.
#[derive(Clone, Debug)]
pub struct Cursor<'a, V = f64> {
    curve: &'a Curve<V>,
    piece: usize,
}

impl<V: Value> Cursor<'_, V> {
    /// The same as [`Curve::value`].
    #[inline]
    pub fn value(&mut self, time: f64) -> V {
        self.sample(time, |span| span.value(time))
    }

    /// The same as [`Curve::derivative`].
    pub fn derivative(&mut self, time: f64) -> V {
        self.sample(time, |span| span.derivatives(time)[0])
    }

    /// The same as [`Curve::second_derivative`].
    pub fn second_derivative(&mut self, time: f64) -> V {
        self.sample(time, |span| span.derivatives(time)[1])
    }

    #[inline]
    fn sample(&mut self, time: f64, measure: impl Fn(Span) -> f64) -> V {
        V::from_components(|index| measure(self.curve.channels[index].locate(time, &mut self.piece)))
    }
}
