//! From the handles that keys give, or leave out, to those that the curve has.

use super::{Continuity, Handle, HandleCurve, HandleKey, Side, plain};
use crate::channel::Channel;
use crate::keys::Points;
use crate::kinds::{Arms, catmull_rom_slope, clamped_slope, solve_smooth_keys};
use crate::piece::{Piece, Timing};
use crate::{Curve, Value, Wrap};

impl<V: Value> HandleCurve<V> {
    /// Compiles the keys for playing.
    pub fn curve(&self) -> Curve<V> {
        Curve::from_channels(&self.timeline, &plain(&self.keys), |points, component| {
            let piece = |(segment, arms): (usize, &Arms)| {
                let from = points.keys[segment];
                let to = points.keys[segment + 1];
                if self.key_at(segment).hold { Piece::hold(from, to.time) } else { arms.piece(from, to) }
            };
            Channel::new(self.arms(points, component).iter().enumerate().map(piece).collect(), points)
        })
    }

    /// The keys with the handles that the curve really has: chosen, aligned, solved and shortened. A side with no
    /// segment has no handle.
    pub fn resolved_keys(&self) -> Vec<HandleKey<V>> {
        let keys = plain(&self.keys);
        let count = self.timeline.segments();
        let arms: Vec<_> =
            (0..V::COMPONENTS).map(|index| self.arms(&self.timeline.points(&keys, index), index)).collect();
        let handle = |segment: usize, end: usize, sign: f64| Handle {
            time: sign
                * arms[0][segment].timing.0[end]
                * (self.timeline.times[segment + 1] - self.timeline.times[segment]),
            value: V::from_components(|component| sign * arms[component][segment].rises[end]),
        };
        let repeats = matches!(self.wrap, Wrap::Repeat { .. });
        let resolved = |(place, key): (usize, &HandleKey<V>)| HandleKey {
            before: place.checked_sub(1).or(repeats.then(|| count - 1)).map(|segment| handle(segment, 1, -1.0)),
            after: (place < count || repeats).then(|| handle(place % count, 0, 1.0)),
            continuity: self.key_at(place).continuity,
            hold: self.key_at(place).hold,
            ..*key
        };
        self.keys.iter().enumerate().map(resolved).collect()
    }

    /// The key at a place on the timeline. At a seam, the first key gives all but the handle before.
    fn key_at(&self, place: usize) -> HandleKey<V> {
        let index = self.timeline.sources[place];
        let Some(twin) = self.twin(index) else { return self.keys[index] };
        let (first, last) = (self.keys[index.min(twin)], self.keys[index.max(twin)]);
        HandleKey { before: last.before.or(first.before), after: first.after.or(last.after), ..first }
    }

    /// Whether a segment's handles are so long that they are shortened.
    pub(super) fn is_shortened(&self, segment: usize) -> bool {
        let span = self.timeline.times[segment + 1] - self.timeline.times[segment];
        let length = |place, side| self.key_at(place).arm(side, 0, span, 0.0).time / span;
        Timing([length(segment, Side::After), length(segment + 1, Side::Before)]).shortening() < 1.0
    }

    fn arms(&self, points: &Points, component: usize) -> Vec<Arms> {
        let usual_slope = if self.is_clamped { clamped_slope } else { catmull_rom_slope };
        let segment_arms = |segment: usize| {
            let span = points.keys[segment + 1].time - points.keys[segment].time;
            let arm = |place, side| self.key_at(place).arm(side, component, span, usual_slope(points, place));
            let leaving = arm(segment, Side::After);
            let arriving = arm(segment + 1, Side::Before);
            let lengths = [leaving.time / span, arriving.time / span];
            let factor = Timing(lengths).shortening();
            let timing = Timing::new(lengths.map(|length| length * factor));
            Arms { timing, rises: [leaving.value * factor, arriving.value * factor] }
        };
        let mut arms: Vec<Arms> = (0..points.segments()).map(segment_arms).collect();
        let is_smooth = |place| self.key_at(place).continuity == Continuity::C2;
        solve_smooth_keys(points, &(0..=points.segments()).map(is_smooth).collect::<Vec<_>>(), &mut arms);
        arms
    }
}

impl<V: Value> HandleKey<V> {
    /// One component of a handle, turned to point forwards in time, in a segment `span` long.
    fn arm(mut self, side: Side, component: usize, span: f64, usual_slope: f64) -> Handle {
        let along = |time: f64, slope: f64| Handle { time, value: slope * time };
        let has_slope = |handle: &Handle<V>| handle.time.abs() > 1e-60;
        match (self.continuity, *self.handle_mut(side)) {
            (Continuity::Broken, Some(handle)) => {
                let sign = if side == Side::Before { -1.0 } else { 1.0 };
                Handle { time: handle.time.abs(), value: sign * handle.value.component(component) }
            }
            (Continuity::Aligned, own) => {
                let leader = self.after.filter(has_slope).or(self.before.filter(has_slope));
                let slope = leader.map_or(usual_slope, |handle| handle.value.component(component) / handle.time);
                along(own.filter(has_slope).map_or(span / 3.0, |handle| handle.time.abs()), slope)
            }
            _ => along(span / 3.0, usual_slope),
        }
    }
}
