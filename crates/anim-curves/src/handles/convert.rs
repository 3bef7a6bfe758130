//! From any compiled curve to keys with handles.

use super::{Continuity, Handle, HandleCurve, HandleKey};
use crate::value::components;
use crate::{Curve, CurveError, Key, Value, Wrap};

impl<V: Value> Curve<V> {
    /// The same shape as editable keys, one where each piece starts or ends. Keys at which the curve is smooth come
    /// out aligned. Fails only where a handle would be past the limit on numbers.
    pub fn to_handles(&self) -> Result<HandleCurve<V>, CurveError> {
        let pieces = &self.channels[0].pieces;
        let end = *self.key_times().end();
        let count = match self.wrap() {
            Wrap::PingPong => pieces.partition_point(|piece| piece.start < end),
            _ => pieces.len(),
        };
        if count == 0 {
            return HandleCurve::new(vec![HandleKey::new(end, self.value(end))], self.wrap());
        }
        let points = |piece: usize, component: usize| self.channels[component].pieces[piece].control_points();
        let value = |piece: usize, point: usize| V::from_components(|component| points(piece, component)[point].value);
        let handle = |piece: usize, key: usize, point: usize| {
            Some(handle_between(|component| [key, point].map(|index| points(piece, component)[index])))
        };

        let mut keys: Vec<_> = (0..count).map(|piece| HandleKey::new(pieces[piece].start, value(piece, 0))).collect();
        let last_value = match self.wrap() {
            Wrap::PingPong => value(count - 1, 3),
            _ => V::from_components(|component| self.channels[component].closing_value()),
        };
        keys.push(HandleKey::new(pieces[count - 1].end, last_value));
        for piece in 0..count {
            (keys[piece].after, keys[piece + 1].before) = (handle(piece, 0, 1), handle(piece, 3, 2));
            let is_flat = self.channels.iter().all(|channel| channel.pieces[piece].cubic.0[1..] == [0.0; 3]);
            keys[piece].hold = is_flat && !components(keys[piece].value).eq(components(keys[piece + 1].value));
        }
        if let Wrap::Repeat { .. } = self.wrap() {
            (keys[0].before, keys[count].after) = (keys[count].before, keys[0].after);
        }
        for key in &mut keys {
            key.continuity = tie(key);
        }
        HandleCurve::new(keys, self.wrap())
    }
}

/// The handle from a key to a control point, both given component by component.
pub(super) fn handle_between<V: Value>(key_and_point: impl Fn(usize) -> [Key; 2]) -> Handle<V> {
    let [key, point] = key_and_point(0);
    let rise = |component: usize| {
        let [key, point] = key_and_point(component);
        point.value - key.value
    };
    Handle { time: point.time - key.time, value: V::from_components(rise) }
}

/// Aligned if the key's handles already lie on one line, and otherwise broken.
pub(super) fn tie<V: Value>(key: &HandleKey<V>) -> Continuity {
    let has_length = key.before.iter().chain(&key.after).all(|handle| handle.time != 0.0);
    let slopes_agree = key.before.zip(key.after).is_none_or(|(before, after)| {
        components(before.value).zip(components(after.value)).all(|(back, forth)| {
            let arriving = back / before.time;
            let leaving = forth / after.time;
            (arriving - leaving).abs() <= 1e-9 * arriving.abs().max(leaving.abs()) + 1e-13
        })
    });
    if has_length && slopes_agree { Continuity::Aligned } else { Continuity::Broken }
}
