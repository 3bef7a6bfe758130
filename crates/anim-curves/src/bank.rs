//! Many curves sampled at one time.

use crate::channel::{Channel, Span};
use crate::piece::Cubic;
use crate::{Curve, Value};

const GROUP: usize = 8;

/// Plays many channels together, with the same bits as [`Curve::value`].
///
/// Each channel's current piece is kept in columns, so a rising time is one vectorised pass. A time that falls
/// searches every channel again. To use several threads, give each a bank of its own.
///
/// ```
/// use anim_curves::{Bank, Curve, Key, Kind, Wrap};
///
/// let mut bank = Bank::new();
/// let path = Curve::new(&Kind::Linear, &[Key::new(0.0, [0.0, 0.0]), Key::new(2.0, [4.0, 8.0])], Wrap::Hold)?;
/// let place = bank.push(path);
/// assert_eq!(bank.sample(0.5)[place], [1.0, 2.0]);
/// # Ok::<(), anim_curves::CurveError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Bank {
    tracks: Vec<Track>,
    /// The tracks whose pieces are not plain cubics in time.
    uneven: Vec<usize>,
    groups: Vec<Group>,
    values: Vec<[f64; GROUP]>,
    /// The time that `groups` are valid from.
    since: Option<f64>,
}

#[derive(Clone, Debug)]
struct Track {
    channel: Channel,
    piece: usize,
}

/// The current spans of neighbouring tracks.
#[derive(Clone, Debug, Default)]
#[repr(align(64))]
struct Group {
    until: [f64; GROUP],
    start: [f64; GROUP],
    rate: [f64; GROUP],
    cubic: [[f64; GROUP]; 4],
}

impl Bank {
    /// An empty bank.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a curve, and returns where its components will be in what [`Bank::sample`] gives.
    pub fn push<V: Value>(&mut self, curve: Curve<V>) -> std::ops::Range<usize> {
        let first = self.tracks.len();
        for channel in curve.channels {
            if !channel.is_even() {
                self.uneven.push(self.tracks.len());
            }
            self.tracks.push(Track { channel, piece: 0 });
        }
        let groups = self.tracks.len().div_ceil(GROUP);
        self.groups.resize(groups, Group { until: [f64::INFINITY; GROUP], ..Group::default() });
        self.values.resize(groups, [0.0; GROUP]);
        self.since = None;
        first..self.tracks.len()
    }

    /// Every channel's value at `time`.
    pub fn sample(&mut self, time: f64) -> &[f64] {
        let is_rising = self.since.is_some_and(|since| time >= since);
        self.since = Some(time);
        for ((group, tracks), values) in self.groups.iter_mut().zip(self.tracks.chunks_mut(GROUP)).zip(&mut self.values)
        {
            let mut stale = if is_rising { group.ended_by(time) } else { u32::MAX } & ((1 << tracks.len()) - 1);
            while stale != 0 {
                let lane = stale.trailing_zeros() as usize;
                let Track { channel, piece } = &mut tracks[lane];
                group.set(lane, channel.locate(time, piece));
                stale &= stale - 1;
            }
            *values = group.values(time);
        }
        let values = &mut self.values.as_flattened_mut()[..self.tracks.len()];
        for &index in &self.uneven {
            let Track { channel, piece } = &mut self.tracks[index];
            values[index] = channel.locate(time, piece).value(time);
        }
        values
    }
}

impl Group {
    /// A bit for each span that has ended.
    #[inline(always)]
    fn ended_by(&self, time: f64) -> u32 {
        self.until.iter().enumerate().fold(0, |bits, (lane, &until)| bits | u32::from(time >= until) << lane)
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, span: Span) {
        (self.until[lane], self.start[lane], self.rate[lane]) = (span.until, span.start, span.rate);
        for (column, coefficient) in self.cubic.iter_mut().zip(span.cubic.0) {
            column[lane] = coefficient;
        }
    }

    #[inline(always)]
    fn values(&self, time: f64) -> [f64; GROUP] {
        let [a, b, c, d] = &self.cubic;
        std::array::from_fn(|i| Cubic([a[i], b[i], c[i], d[i]]).value(Span::share(time, self.start[i], self.rate[i])))
    }
}
