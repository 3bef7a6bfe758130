//! Keys, and their checking, sorting and continuation past the ends.

use crate::error::LARGEST;
use crate::value::components;
use crate::{CurveError, Value};

const SMALLEST_GAP: f64 = 1e-46;

/// A value at a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key<V = f64> {
    /// Seconds.
    pub time: f64,
    /// What the curve passes through, or is drawn towards.
    pub value: V,
}

impl<V> Key<V> {
    /// A key.
    pub const fn new(time: f64, value: V) -> Self {
        Self { time, value }
    }
}

/// What a curve does outside its keys.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Wrap {
    /// It holds its first and last values.
    #[default]
    Hold,
    /// It is the curve through the keys repeated for ever, as smooth at the seam as anywhere else.
    ///
    /// First and last keys one period apart are one key. If their values differ, each cycle starts where the last
    /// one ended.
    Repeat {
        /// Seconds; no shorter than the span of the keys.
        period: f64,
    },
    /// It plays forwards, then backwards, so it repeats after twice the span of its keys.
    PingPong,
}

pub(crate) fn is_within_limits(number: f64) -> bool {
    number.abs() <= LARGEST
}

/// Checked key times in rising order. A repeating curve ends on a closing key, one period after the first.
#[derive(Clone, Debug)]
pub(crate) struct Timeline {
    pub(crate) times: Vec<f64>,
    /// For each time, the index of the given key that stands there.
    pub(crate) sources: Vec<usize>,
    pub(crate) wrap: Wrap,
}

impl Timeline {
    pub(crate) fn new<V: Value>(keys: &[Key<V>], wrap: Wrap) -> Result<Self, CurveError> {
        let is_sound = |key: &Key<V>| components(key.value).chain([key.time]).all(is_within_limits);
        if let Some(key) = keys.iter().position(|key| !is_sound(key)) {
            return Err(CurveError::NotFinite { key });
        }
        let mut sources: Vec<usize> = (0..keys.len()).collect();
        sources.sort_by(|&a, &b| keys[a].time.total_cmp(&keys[b].time));
        let times: Vec<f64> = sources.iter().map(|&key| keys[key].time).collect();
        if let Some(index) = times.windows(2).position(|pair| pair[1] - pair[0] < SMALLEST_GAP) {
            return Err(CurveError::SameTime { key: sources[index + 1], time: times[index] });
        }
        let mut timeline = Self { times, sources, wrap };
        match wrap {
            _ if keys.is_empty() => return Err(CurveError::NoKeys),
            Wrap::Repeat { period } => timeline.close(period)?,
            Wrap::PingPong if keys.len() == 1 => timeline.wrap = Wrap::Hold,
            Wrap::PingPong | Wrap::Hold => {}
        }
        Ok(timeline)
    }

    fn close(&mut self, period: f64) -> Result<(), CurveError> {
        let first = self.times[0];
        let last = self.times[self.segments()];
        if !((SMALLEST_GAP..=LARGEST).contains(&period) && first + period > first) {
            return Err(CurveError::BadPeriod { period });
        }
        // Decimal times such as 0.1 and 4.1 are a period apart only to within rounding.
        let span = last - first;
        let slack = period * 1e-9 + first.abs() * 1e-15;
        if span > period + slack {
            return Err(CurveError::LongerThanPeriod { span, period });
        }
        if span < period - slack || self.segments() == 0 {
            self.times.push(first + period);
            self.sources.push(self.sources[0]);
        }
        Ok(())
    }

    pub(crate) fn segments(&self) -> usize {
        self.times.len() - 1
    }

    /// One component of `keys`, in this order.
    pub(crate) fn points<V: Value>(&self, keys: &[Key<V>], component: usize) -> Points {
        let point = |(&time, &key): (&f64, &usize)| Key::new(time, keys[key].value.component(component));
        Points { keys: self.times.iter().zip(&self.sources).map(point).collect(), wrap: self.wrap }
    }
}

/// The keys of one component along a [`Timeline`].
pub(crate) struct Points {
    pub(crate) keys: Vec<Key>,
    pub(crate) wrap: Wrap,
}

impl Points {
    pub(crate) fn segments(&self) -> usize {
        self.keys.len() - 1
    }

    pub(crate) fn first(&self) -> Key {
        self.keys[0]
    }

    pub(crate) fn last(&self) -> Key {
        self.keys[self.segments()]
    }

    /// The key `offset` places from key `index`. Past the ends, keys are doubled, repeated or mirrored.
    pub(crate) fn near(&self, index: usize, offset: isize) -> Key {
        let index = index as isize + offset;
        let count = self.segments() as isize;
        let (first, last) = (self.first(), self.last());
        match self.wrap {
            Wrap::Repeat { period } if !(0..=count).contains(&index) => {
                let cycles = index.div_euclid(count) as f64;
                let key = self.keys[index.rem_euclid(count) as usize];
                Key::new(key.time + cycles * period, key.value + cycles * (last.value - first.value))
            }
            Wrap::PingPong if !(0..=count).contains(&index) => {
                let place = index.rem_euclid(2 * count);
                let key = self.keys[place.min(2 * count - place) as usize];
                let time = if place <= count { key.time } else { 2.0 * last.time - key.time };
                Key::new(time + index.div_euclid(2 * count) as f64 * 2.0 * (last.time - first.time), key.value)
            }
            _ => self.keys[index.clamp(0, count) as usize],
        }
    }
}

/// The slope of the line from `from` to `to`; zero where rounding has made their times one.
pub(crate) fn chord_slope(from: Key, to: Key) -> f64 {
    if to.time > from.time { (to.value - from.value) / (to.time - from.time) } else { 0.0 }
}
