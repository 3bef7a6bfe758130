//! Edits to a [`HandleCurve`].

use super::convert::{handle_between, tie};
use super::{Continuity, Ease, Handle, HandleCurve, HandleKey, Side};
use crate::piece::split;
use crate::{CurveError, Key, Value, Wrap};

impl<V: Value> HandleCurve<V> {
    /// Moves a key with its handles, and returns its new index.
    pub fn move_key(&mut self, key: usize, to: Key<V>) -> Result<usize, CurveError> {
        let mut keys = self.keys_to_edit(key)?;
        (keys[key].time, keys[key].value) = (to.time, to.value);
        self.replace(keys)?;
        Ok(self.index_at(to.time))
    }

    /// Removes a key. The only one cannot be removed.
    pub fn remove(&mut self, key: usize) -> Result<(), CurveError> {
        let mut keys = self.keys_to_edit(key)?;
        keys.remove(key);
        self.replace(keys)
    }

    /// Drags a handle. Unless the key is broken, it becomes aligned and the other handle turns with this one.
    pub fn set_handle(&mut self, key: usize, side: Side, handle: Handle<V>) -> Result<(), CurveError> {
        self.edit_pinned(key, |key| {
            if key.continuity == Continuity::Aligned && handle.time != 0.0 {
                for other in key.before.iter_mut().chain(&mut key.after) {
                    other.value = V::from_components(|index| handle.value.component(index) / handle.time * other.time);
                }
            }
            *key.handle_mut(side) = Some(handle);
        })
    }

    /// Changes how a key ties its handles. Breaking them leaves them where they are.
    pub fn set_continuity(&mut self, key: usize, continuity: Continuity) -> Result<(), CurveError> {
        self.edit_pinned(key, |key| key.continuity = continuity)
    }

    /// Applies a preset to a key.
    pub fn ease(&mut self, key: usize, ease: Ease) -> Result<(), CurveError> {
        self.ease_many([(key, ease)])
    }

    /// Applies presets to many keys, in linear time.
    pub fn ease_many(&mut self, eases: impl IntoIterator<Item = (usize, Ease)>) -> Result<(), CurveError> {
        let mut keys = self.keys.clone();
        let resolved = self.resolved_keys();
        let flat = |handle: Option<Handle<V>>| handle.map(|h| Handle { value: V::from_components(|_| 0.0), ..h });
        for (index, ease) in eases {
            let key = *resolved.get(index).ok_or(CurveError::NoSuchKey { key: index })?;
            let (before, after, continuity) = match ease {
                Ease::In => (flat(key.before), key.after, Continuity::Broken),
                Ease::Out => (key.before, flat(key.after), Continuity::Broken),
                Ease::InOut => (flat(key.before), flat(key.after), Continuity::Aligned),
                Ease::Hold => (keys[index].before, keys[index].after, key.continuity),
            };
            let hold = ease == Ease::Hold || (ease == Ease::In && key.hold);
            self.store(&mut keys, index, HandleKey { before, after, continuity, hold, ..key });
        }
        self.replace(keys)
    }

    /// Adds a key on the curve without changing its shape, and returns its index. Where the curve wraps, the key
    /// goes to the matching time among the others. If a key is already there, that is the one returned.
    pub fn insert(&mut self, time: f64) -> Result<usize, CurveError> {
        let times = &self.timeline.times;
        let resolved = self.resolved_keys();
        let start = times[0];
        let end = times[times.len() - 1];
        let time = match self.timeline.wrap {
            _ if !time.is_finite() => return Err(CurveError::BadRange),
            _ if (start..=end).contains(&time) => time,
            Wrap::Repeat { period } => (start + (time - start).rem_euclid(period)).min(end),
            Wrap::PingPong => (end - ((time - start).rem_euclid(2.0 * (end - start)) - (end - start)).abs()).max(start),
            Wrap::Hold => return self.extend_to(time, &resolved),
        };
        let place = times.partition_point(|&key_time| key_time <= time) - 1;
        if times[place] == time {
            return Ok(self.timeline.sources[place]);
        }
        let curve = self.curve();
        let mut keys = self.with_shortening_applied(&resolved);
        let halves: Vec<_> = (curve.channels.iter())
            .map(|channel| &channel.pieces[place])
            .map(|piece| split(piece.control_points(), piece.parameter(time)))
            .collect();
        let handle = |half: usize, key: usize, point: usize| {
            Some(handle_between(|component| [halves[component][half][key], halves[component][half][point]]))
        };
        let previous = self.timeline.sources[place];
        let next = self.timeline.sources[place + 1];
        let mut added = HandleKey::new(time, V::from_components(|component| halves[component][1][0].value));
        (added.before, added.after, added.hold) = (handle(0, 3, 2), handle(1, 0, 1), resolved[previous].hold);
        added.continuity = tie(&added);

        self.store(&mut keys, previous, pinned(resolved[previous]));
        self.store(&mut keys, next, pinned(resolved[next]));
        if !added.hold {
            let leaving = HandleKey { after: handle(0, 0, 1), ..keys[previous] };
            self.store(&mut keys, previous, leaving);
            let arriving = HandleKey { before: handle(1, 3, 2), ..keys[next] };
            self.store(&mut keys, next, arriving);
        }
        keys.push(added);
        self.replace(keys)?;
        Ok(self.index_at(time))
    }

    /// Adds a key outside a curve that holds, joined to it by a flat segment.
    fn extend_to(&mut self, time: f64, resolved: &[HandleKey<V>]) -> Result<usize, CurveError> {
        let (end, side) = if time < self.keys[0].time { (0, Side::Before) } else { (self.keys.len() - 1, Side::After) };
        let mut keys = self.with_shortening_applied(resolved);
        keys[end] = HandleKey { continuity: Continuity::Broken, ..resolved[end] };
        *keys[end].handle_mut(side) =
            Some(Handle { time: (time - keys[end].time) / 3.0, value: V::from_components(|_| 0.0) });
        keys.push(HandleKey::new(time, keys[end].value));
        self.replace(keys)?;
        Ok(self.index_at(time))
    }

    /// A segment's two handles are shortened together, so pinning one would let the other spring back.
    fn with_shortening_applied(&self, resolved: &[HandleKey<V>]) -> Vec<HandleKey<V>> {
        let mut keys = self.keys.clone();
        for segment in (0..self.timeline.segments()).filter(|&segment| self.is_shortened(segment)) {
            for &key in &self.timeline.sources[segment..=segment + 1] {
                self.store(&mut keys, key, pinned(resolved[key]));
            }
        }
        keys
    }

    fn edit_pinned(&mut self, key: usize, edit: impl FnOnce(&mut HandleKey<V>)) -> Result<(), CurveError> {
        let mut keys = self.keys_to_edit(key)?;
        let mut edited = pinned(self.resolved_keys()[key]);
        edit(&mut edited);
        self.store(&mut keys, key, edited);
        self.replace(keys)
    }

    /// Gives the handles of `edited` to a key, and to its twin across the seam.
    fn store(&self, keys: &mut [HandleKey<V>], key: usize, edited: HandleKey<V>) {
        for index in [key].into_iter().chain(self.twin(key)) {
            keys[index] = HandleKey { time: keys[index].time, value: keys[index].value, ..edited };
        }
    }

    fn keys_to_edit(&self, key: usize) -> Result<Vec<HandleKey<V>>, CurveError> {
        if key < self.keys.len() { Ok(self.keys.clone()) } else { Err(CurveError::NoSuchKey { key }) }
    }

    fn replace(&mut self, keys: Vec<HandleKey<V>>) -> Result<(), CurveError> {
        *self = Self { is_clamped: self.is_clamped, ..Self::new(keys, self.wrap)? };
        Ok(())
    }

    fn index_at(&self, time: f64) -> usize {
        self.keys.partition_point(|key| key.time < time)
    }
}

/// A resolved key that keeps its handles where they are, whatever happens to its neighbours.
fn pinned<V>(mut key: HandleKey<V>) -> HandleKey<V> {
    if key.continuity == Continuity::C2 {
        key.continuity = Continuity::Aligned;
    }
    key
}
