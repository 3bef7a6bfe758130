//! Looking at curves, and changing their keys and kinds.

use anim_curves::{Continuity, Curve, CurveError, Ease, Handle, HandleCurve, HandleKey, Key};
use anim_document::{Item, canonical_path, edits, join_path};
use anim_math::Rotation;

use super::draft::{Draft, child};
use super::keying::FIRST_KIND;
use super::{CurveOf, Editor, Keyframe, refusal};
use crate::{PropertyId, Result};
use anim_model::property::{Declared, Reader};
use anim_model::tables::curve::{CurveTable, WrittenKey, handle_curve};

impl Editor {
    /// A curve's keys as they are written, in order of time.
    pub fn keyframes(&self, curve: &CurveOf) -> Result<Vec<Keyframe>> {
        Ok(self.written_keys(curve)?.into_iter().map(|written| written.key).collect())
    }

    /// Its keys with both handles worked out, if its kind has them.
    pub fn handles(&self, curve: &CurveOf) -> Option<Vec<HandleKey>> {
        let keys = self.keyframes(curve).ok().filter(|_| curve.animation.has_handles())?;
        Some(handle_curve(curve.kind(), keys.iter(), curve.component()?, curve.shape()?.wrap()).ok()?.resolved_keys())
    }

    /// The path of a curve's own table, under which its options are.
    pub fn table_of(&self, curve: &CurveOf) -> String {
        edits::dotted(&self.curve_table(curve))
    }

    /// The curve that drives the number or the vector at `path`.
    pub fn curve_at(&self, path: &str) -> Result<CurveOf> {
        let path = canonical_path(path);
        let animation = self.scene.animator().animations.iter().find(|animation| animation.path == path);
        animation
            .map(|own| CurveOf { animation: own.clone(), id: own.first })
            .ok_or_else(|| refusal(format!("`{path}` has no curve")))
    }

    /// The path of a curve's table, with its key as that is written.
    pub(super) fn curve_table(&self, curve: &CurveOf) -> Vec<String> {
        vec!["curve".to_owned(), self.curve_entry(curve).map_or(curve.path(), |entry| &entry.key).to_owned()]
    }

    /// Animations are in the order of their tables.
    fn curve_entry(&self, curve: &CurveOf) -> Option<&anim_document::Entry> {
        let index = self.scene.animator().animations.iter().position(|animation| animation.path == curve.path())?;
        self.document.root.get("curve")?.entries.get(index)
    }

    pub(super) fn read_curve(&self, table: &Item, key: &str) -> Result<CurveTable> {
        Reader::of(&self.document, Default::default()).table(table, &join_path("curve", key))
    }

    fn written_keys(&self, curve: &CurveOf) -> Result<Vec<WrittenKey>> {
        let entry = self.curve_entry(curve).ok_or_else(|| refusal(format!("`{}` has no curve", curve.path())))?;
        self.read_curve(&entry.item, &entry.key)?.written_keys(&curve.animation, self.scene.registry())
    }
}

/// Keys with handles that give the shape which a curve's numbers, `ids`, have now.
fn with_same_shape(curve: &CurveOf, ids: &[PropertyId]) -> Option<Vec<Keyframe>> {
    let convert = |&id: &PropertyId| Some(CurveOf { id, ..curve.clone() }.shape()?.to_handles().ok()?.resolved_keys());
    let all = ids
        .iter()
        .map(convert)
        .collect::<Option<Vec<_>>>()
        .filter(|all| all.iter().all(|keys| keys.len() == all[0].len()))?;
    let key = |index: usize| {
        let mut key = Keyframe::default();
        key.time = all[0][index].time;
        key.values = all.iter().map(|keys| keys[index].value).collect();
        take_handles(&mut key, &all, index, 0);
        key
    };
    (all[0].len() <= 2 * curve.key_times().len() + 4).then(|| (0..all[0].len()).map(key).collect())
}

/// Gives `key` the handles of the one at `index` of each component's `resolved` keys. They share the times of the
/// component `own`, and each keeps its slope.
fn take_handles(key: &mut Keyframe, resolved: &[Vec<HandleKey>], index: usize, own: usize) {
    let model = resolved[own][index];
    let side = |of: fn(&HandleKey) -> Option<Handle>| {
        let time = of(&model).filter(|_| model.continuity != Continuity::C2)?.time;
        let value = |keys: &Vec<HandleKey>| {
            of(&keys[index]).map_or(0.0, |h| if h.time == 0.0 { h.value } else { h.value * time / h.time })
        };
        Some(Handle { time: edits::rounded(time), value: resolved.iter().map(value).map(edits::rounded).collect() })
    };
    key.handles = [side(|key| key.before), side(|key| key.after)];
    (key.continuity, key.ease) = (Some(model.continuity), model.hold.then_some(Ease::Hold));
}

impl Draft<'_> {
    /// Keys that are as they were keep their text. With none, the curve goes.
    pub(super) fn set_keys(&mut self, curve: &CurveOf, mut keys: Vec<Keyframe>) -> Result<()> {
        let table = self.editor.curve_table(curve);
        let old = self.editor.written_keys(curve)?;
        if keys.is_empty() {
            return self.remove_curve(curve, old.first().map_or(0.0, |old| old.key.time));
        }
        keys.sort_by(|a, b| a.time.total_cmp(&b.time));
        let list =
            self.editor.text.value_at(&child(&table, "keys")).filter(|list| list.starts_with('[')).unwrap_or("[]");
        let items = edits::items(list, &(0..list.len()));
        let written = |key: &Keyframe| {
            let same = old
                .binary_search_by(|old| old.key.time.total_cmp(&key.time))
                .ok()
                .filter(|&index| old[index].key == *key);
            same.filter(|_| items.len() == old.len())
                .map_or_else(|| key.to_toml(), |index| list[items[old[index].place].clone()].to_owned())
        };
        self.set_list(&child(&table, "keys"), &keys.iter().map(written).collect::<Vec<_>>());
        if items.is_empty() {
            ["file", "columns"].iter().for_each(|key| self.remove(&child(&table, key)));
        }
        Ok(())
    }

    /// Its numbers keep the values that they have at `time`, unless it was added to them.
    pub(super) fn remove_curve(&mut self, curve: &CurveOf, time: f64) -> Result<()> {
        let table = self.own_table(&self.editor.table_of(curve))?;
        self.remove(&table);
        if curve.animation.is_additive && curve.has_keys() {
            return Ok(());
        }
        let state = self.scene.animated_at(time)?;
        self.write_numbers(&curve.animation.ids().map(|id| (id, edits::rounded(state.number(id)))).collect::<Vec<_>>());
        Ok(())
    }

    pub(super) fn set_kind(&mut self, curve: &CurveOf, kind: &str) -> Result<()> {
        let table = self.editor.curve_table(curve);
        let mut known = Vec::new();
        CurveTable::keys(&crate::Document::parse("", &format!("kind = {}", edits::quoted(kind)))?.root, &mut known)?;
        let ids: Vec<PropertyId> = curve.animation.ids().collect();
        let stays_additive = curve.animation.is_additive && curve.has_keys() && known.contains(&"additive");
        let values_at = |time: f64| {
            let turn = curve.animation.rotation(time).zip(curve.animation.order).filter(|_| stays_additive);
            let values: Vec<f64> = match turn {
                Some((turn, order)) => turn.to_euler(order).to_array().map(f64::to_degrees).into(),
                None => self.scene.animated_at(time).map(|now| ids.iter().map(|&id| now.number(id)).collect())?,
            };
            Ok::<_, crate::Diagnostic>(values.into_iter().map(edits::rounded).collect::<Vec<_>>())
        };
        let one_or_list =
            |items: Vec<String>| if let [only] = &items[..] { only.clone() } else { format!("[{}]", items.join(", ")) };

        let is_of_quaternions = matches!(kind, "slerp" | "quaternion-spline");
        let order = self.scene.registry().order_of(ids[0]).unwrap_or_default();
        let sampled = |time: f64| {
            let values = values_at(time)?;
            Ok(match values[..] {
                [x, y, z] if is_of_quaternions => Keyframe::new(
                    time,
                    Rotation::from_euler(order, [x, y, z].map(f64::to_radians).into()).to_xyzw().map(f64::from),
                ),
                _ => Keyframe::new(time, values),
            })
        };
        let keys = match self.editor.keyframes(curve)? {
            keys if keys.is_empty() => {
                (0..=8).map(|step| sampled(self.scene.duration() * f64::from(step) / 8.0)).collect::<Result<_>>()?
            }
            keys if is_of_quaternions == curve.component().is_some() => {
                keys.iter().map(|key| sampled(key.time)).collect::<Result<_>>()?
            }
            keys if kind == "handles" => with_same_shape(curve, &ids).unwrap_or(keys),
            keys if kind == FIRST_KIND => keys,
            keys => keys.iter().map(Keyframe::plain).collect(),
        };
        let needed = match kind {
            "expression" => Some((
                "value",
                one_or_list(values_at(0.0)?.into_iter().map(|value| edits::quoted(&edits::number(value))).collect()),
            )),
            "velocity" => Some(("velocity", one_or_list(vec!["1".to_owned(); ids.len()]))),
            "subdivision" => Some(("mask", edits::list_of([0.25, 0.5, 0.25]))),
            "fit" => Some(("tolerance", edits::number(0.01))),
            _ => None,
        };
        if kind == curve.kind() {
            return Ok(());
        }
        self.set(&child(&table, "kind"), &edits::quoted(kind));
        let given = edits::entries(&self.text)
            .into_iter()
            .filter(|entry| entry.path.len() == 3 && entry.path.starts_with(&table));
        given.filter(|entry| !known.contains(&entry.path[2].as_str())).for_each(|entry| self.remove(&entry.path));
        needed.into_iter().for_each(|(key, value)| self.set(&child(&table, key), &value));
        if known.contains(&"keys") && keys != self.editor.keyframes(curve)? {
            self.set_keys(curve, keys)
        } else {
            Ok(())
        }
    }

    /// Has `edit` change the key at `time` on the curve of the number at `path`, and writes the handles that result.
    pub(super) fn edit_handles(
        &mut self,
        path: &str,
        time: f64,
        edit: impl FnOnce(&mut HandleCurve, usize) -> std::result::Result<(), CurveError>,
    ) -> Result<()> {
        let missing = || refusal(format!("`{path}` has no key with handles at {time} s"));
        let curve = self
            .scene
            .curve_of(self.scene.property(path)?)
            .filter(|curve| curve.animation.has_handles())
            .ok_or_else(missing)?;
        let mut keys = self.editor.keyframes(&curve)?;
        let (own, shape) = curve.component().zip(curve.shape()).ok_or_else(missing)?;
        let index = keys.iter().position(|key| key.is_at(time)).ok_or_else(missing)?;
        let all = (0..keys[index].values.len())
            .map(|component| handle_curve(curve.kind(), keys.iter(), component, shape.wrap()));
        let mut all = all.collect::<std::result::Result<Vec<_>, _>>().map_err(refusal)?;
        let before = all[own].keys().to_vec();
        edit(&mut all[own], index).map_err(refusal)?;

        let resolved: Vec<Vec<HandleKey>> = all.iter().map(HandleCurve::resolved_keys).collect();
        // The key at the other end of a loop changes with it.
        for (index, key) in keys
            .iter_mut()
            .enumerate()
            .filter(|(other, _)| *other == index || before[*other] != all[own].keys()[*other])
        {
            take_handles(key, &resolved, index, own);
        }
        self.set_keys(&curve, keys)
    }
}

/// Where a key for `time` and `value` goes on a curve that repeats: in its first period, less what the periods between
/// add.
pub(super) fn in_first_period(shape: &Curve, Key { time, value }: Key) -> Key {
    let (start, end) = shape.key_times().into_inner();
    match shape.wrap() {
        anim_curves::Wrap::Repeat { period } if !(start..=end + 1e-5).contains(&time) => {
            let own = start + (time - start + 1e-6).rem_euclid(period) - 1e-6;
            Key::new(own, value - (shape.value(time) - shape.value(own)))
        }
        _ => Key::new(time, value),
    }
}
