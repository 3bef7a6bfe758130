//! Many curves sampled at one time.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use crate::channel::{Channel, Span};
use crate::piece::Cubic;
use crate::{Curve, Value};

const GROUP: usize = 8;

/// Plays many curves together, with the same bits as [`Curve::value`].
///
/// Each channel's current piece is kept in columns, so a sample is one vectorised pass. The changes from piece to
/// piece are kept in one list, in order of time (as in ozz-animation), so a rising time reads memory straight through.
/// A time that falls or leaps searches every channel again. Curves that wrap, and those whose time is solved for, are
/// not in that list, and cost what a [`Cursor`](crate::Cursor) does. For several threads, give each a bank.
///
/// ```
/// use anim_curves::{Bank, Curve, Key, Kind, Wrap};
///
/// let path = Curve::new(&Kind::Linear, &[Key::new(0.0, [0.0, 0.0]), Key::new(2.0, [4.0, 8.0])], Wrap::Hold)?;
/// assert_eq!(Bank::new([path.clone(), path]).sample(0.5), [1.0, 2.0, 1.0, 2.0]);
/// # Ok::<(), anim_curves::CurveError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Bank {
    channels: Vec<Channel>,
    /// The channels that are not in `changes`, each with the piece that it was last in.
    unlisted: Vec<(usize, usize)>,
    changes: Vec<Change>,
    /// How many of `changes` have been made to `groups`, and the time of that; none before the first sample.
    progress: Option<(usize, f64)>,
    groups: Vec<Group>,
    values: Vec<[f64; GROUP]>,
}

/// A channel's span from some time on.
#[derive(Clone, Copy, Debug)]
struct Change {
    time: f64,
    channel: usize,
    start: f64,
    rate: f64,
    cubic: Cubic,
}

impl Change {
    fn new(channels: &[Channel], channel: usize, time: f64, hint: &mut usize) -> Self {
        let Span { start, rate, cubic, .. } = channels[channel].locate(time, hint);
        Self { time, channel, start, rate, cubic }
    }
}

/// The current spans of neighbouring channels.
#[derive(Clone, Debug, Default)]
#[repr(align(64))]
struct Group {
    start: [f64; GROUP],
    rate: [f64; GROUP],
    cubic: [[f64; GROUP]; 4],
}

impl Bank {
    /// A bank whose channels are the components of `curves`, one curve after another.
    pub fn new<V: Value>(curves: impl IntoIterator<Item = Curve<V>>) -> Self {
        let channels: Vec<Channel> = curves.into_iter().flat_map(|curve| curve.channels).collect();
        let mut changes = Vec::new();
        let mut unlisted = Vec::new();
        for (index, channel) in channels.iter().enumerate() {
            if channel.repeats() || !channel.is_even() {
                unlisted.push((index, 0));
                continue;
            }
            let times =
                channel.pieces.iter().map(|piece| piece.start).chain(channel.pieces.last().map(|piece| piece.end));
            let mut hint = 0;
            changes.extend(times.map(|time| Change::new(&channels, index, time, &mut hint)));
        }
        changes.sort_by(|a, b| a.time.total_cmp(&b.time));
        let groups = channels.len().div_ceil(GROUP);
        Self {
            channels,
            unlisted,
            changes,
            progress: None,
            groups: vec![Group::default(); groups],
            values: vec![[0.0; GROUP]; groups],
        }
    }

    /// Every channel's value at `time`.
    pub fn sample(&mut self, time: f64) -> &[f64] {
        // One search costs about as much as this many changes.
        let far = 16 * self.channels.len();
        let is_near = |&(made, since): &(usize, f64)| {
            time >= since && self.changes.get(made + far).is_none_or(|change| change.time > time)
        };
        let made = match self.progress.filter(is_near) {
            Some((mut made, _)) => {
                while let Some(change) = self.changes.get(made).filter(|change| change.time <= time) {
                    self.groups[change.channel / GROUP].apply(change);
                    made += 1;
                }
                made
            }
            None => {
                for channel in 0..self.channels.len() {
                    self.groups[channel / GROUP].apply(&Change::new(&self.channels, channel, time, &mut 0));
                }
                self.changes.partition_point(|change| change.time <= time)
            }
        };
        self.progress = Some((made, time));
        dispatch!(Level::new(), simd => evaluate(simd, &self.groups, time, &mut self.values));
        let values = &mut self.values.as_flattened_mut()[..self.channels.len()];
        for (channel, piece) in &mut self.unlisted {
            values[*channel] = self.channels[*channel].locate(time, piece).value(time);
        }
        values
    }
}

impl Group {
    #[inline(always)]
    fn apply(&mut self, change: &Change) {
        let lane = change.channel % GROUP;
        (self.start[lane], self.rate[lane]) = (change.start, change.rate);
        for (column, coefficient) in self.cubic.iter_mut().zip(change.cubic.0) {
            column[lane] = coefficient;
        }
    }
}

/// What [`Span::value`] does for an even piece, operation for operation.
#[inline(always)]
fn evaluate<S: Simd>(simd: S, groups: &[Group], time: f64, values: &mut [[f64; GROUP]]) {
    let zero = f64x8::splat(simd, 0.0);
    let one = f64x8::splat(simd, 1.0);
    let time = f64x8::splat(simd, time);
    for (Group { start, rate, cubic: [a, b, c, d] }, values) in groups.iter().zip(values) {
        let share = (time - f64x8::load_array_ref(simd, start)) * f64x8::load_array_ref(simd, rate);
        let share = share.simd_gt(zero).select(share, zero);
        let share = share.simd_lt(one).select(share, one);
        let mut value = f64x8::load_array_ref(simd, d);
        for coefficient in [c, b, a] {
            value = f64x8::load_array_ref(simd, coefficient) + share * value;
        }
        value.store_array(values);
    }
}
