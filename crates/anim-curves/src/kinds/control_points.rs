//! Kinds whose keys are control points in the (time, value) plane. Sorted times keep them functions of time.

use crate::keys::Points;
use crate::piece::Piece;
use crate::{Key, Wrap};

pub(super) fn bezier(points: &Points) -> Vec<Piece> {
    let groups = points.keys.windows(4).step_by(3).map(|keys| Piece::bezier([keys[0], keys[1], keys[2], keys[3]]));
    let left_over = points.keys[points.segments() / 3 * 3..].windows(2).map(|pair| Piece::line(pair[0], pair[1]));
    groups.chain(left_over).collect()
}

pub(super) fn b_spline(points: &Points) -> Vec<Piece> {
    let count = points.segments();
    let third_towards = |index: usize, offset: isize| mix(points.keys[index], points.near(index, offset), 1.0 / 3.0);
    let mut knots: Vec<Key> =
        (0..=count).map(|index| mix(third_towards(index, -1), third_towards(index, 1), 0.5)).collect();
    if points.wrap == Wrap::PingPong {
        (knots[0].time, knots[count].time) = (points.first().time, points.last().time);
    }
    let inner = (0..count).map(|index| {
        Piece::bezier([knots[index], third_towards(index, 1), third_towards(index + 1, -1), knots[index + 1]])
    });
    if points.wrap != Wrap::Hold {
        return inner.collect();
    }
    // The piece that a tripled end point adds is straight.
    let lead_in = Piece::line(points.first(), knots[0]);
    let lead_out = Piece::line(knots[count], points.last());
    [lead_in].into_iter().chain(inner).chain([lead_out]).collect()
}

fn mix(from: Key, to: Key, share: f64) -> Key {
    Key::new(from.time + (to.time - from.time) * share, from.value + (to.value - from.value) * share)
}
