//! Keying numbers. A key at one time never changes what a vector was keyed to at another.
//!
//! The curves of a figure's joints are additive: 0 is the clip or the rest pose, and a rotation is a further turn.

use std::collections::BTreeMap;

use anim_curves::Key;
use anim_document::{edits, split_path};
use anim_math::{DVec3, Rotation};
use anim_model::Placed;
use anim_model::animator::Source;
use anim_model::property::Target;
use anim_model::tables::curve::{Animation, Driver};
use anim_skeleton::JointId;

use super::curves::in_first_period;
use super::draft::{Draft, child};
use super::{CurveOf, Keyframe, Keying, refusal};
use crate::{PropertyId, Result};

/// The kind of a curve that a first key makes. It eases in and out, never overshoots, and takes holds and handles.
pub(super) const FIRST_KIND: &str = "auto-clamped";

/// What is wanted of some numbers of one vector, or of one number.
pub(super) struct Wanted {
    pub(super) numbers: Vec<(PropertyId, f64)>,
    /// The rotation that they stand for. Near a gimbal lock, it is more exact than they are.
    pub(super) rotation: Option<Rotation>,
}

impl Wanted {
    fn of(&self, id: PropertyId) -> Option<f64> {
        self.numbers.iter().rfind(|number| number.0 == id).map(|number| number.1)
    }
}

/// What a number's curve has at `time`; 0 where it has none.
fn on_curve(animation: Option<&Animation>, id: PropertyId, time: f64) -> f64 {
    if let Some(Driver::Keys(shape, _)) = animation.and_then(|own| own.driver(id)) { shape.value(time) } else { 0.0 }
}

impl Draft<'_> {
    pub(super) fn set_numbers(&mut self, numbers: &[(PropertyId, f64)], time: f64, keying: Keying) -> Result<()> {
        let mut vectors = BTreeMap::<Option<String>, Vec<_>>::new();
        for &(id, value) in numbers {
            vectors.entry(self.whole_of(id).map(|whole| whole.0)).or_default().push((id, value));
        }
        self.set_vectors(
            vectors.into_values().map(|numbers| Wanted { numbers, rotation: None }).collect(),
            time,
            keying,
        )
    }

    pub(super) fn set_vectors(&mut self, vectors: Vec<Wanted>, time: f64, keying: Keying) -> Result<()> {
        let scene = self.scene;
        let mut posed = None;
        for wanted in vectors {
            let Some((path, target)) = wanted.numbers.first().and_then(|&(id, _)| self.whole_of(id)) else { continue };
            wanted.numbers.iter().try_for_each(|&(id, value)| self.check_settable(id, value, time))?;
            let first = wanted.numbers[0].0;
            let has_keys = target.ids().any(|id| scene.curve_of(id).is_some_and(|curve| curve.has_keys()));
            let keying = match keying {
                Keying::Auto if !scene[first].is_keyable() => Keying::IfKeyed,
                Keying::IfKeyed if has_keys || self.joint_posed_by(&path).is_some() => Keying::Auto,
                keying => keying,
            };
            if keying == Keying::IfKeyed {
                self.write_numbers(
                    &wanted.numbers.iter().map(|&(id, value)| (id, edits::rounded(value))).collect::<Vec<_>>(),
                );
                continue;
            }
            let now = match &posed {
                Some(now) => now,
                None => posed.insert(scene.animated_at(time)?),
            };
            self.key_vector(&path, target, &wanted, now, keying)?;
        }
        Ok(())
    }

    pub(super) fn key_as_it_is(&mut self, paths: &[String], time: f64) -> Result<()> {
        let scene = self.scene;
        let now = scene.animated_at(time)?;
        let ids = paths.iter().map(|path| scene.components(path)).collect::<Result<Vec<_>>>()?.concat();
        let has_no_formula = |id: &PropertyId| scene.curve_of(*id).is_none_or(|curve| curve.has_keys());
        let numbers: Vec<_> = ids.iter().copied().filter(has_no_formula).map(|id| (id, now.number(id))).collect();
        match ids.first() {
            Some(&id) if numbers.is_empty() => self.check_settable(id, 0.0, time),
            _ => self.set_numbers(&numbers, time, Keying::Always),
        }
    }

    pub(super) fn put_key(&mut self, id: PropertyId, time: f64, value: f64) -> Result<()> {
        let Some(curve) = self.scene.curve_of(id).filter(|curve| curve.shape().is_some()) else {
            return self.set_numbers(&[(id, value)], time, Keying::Always);
        };
        self.check_settable(id, value, time)?;
        let own = |other| if other == id { value } else { on_curve(Some(&curve.animation), other, time) };
        self.add_key(&curve, time, curve.animation.ids().map(own).collect())
    }

    fn whole_of(&self, id: PropertyId) -> Option<(String, Target)> {
        self.scene.registry().whole_of(self.scene[id].path())
    }

    fn check_settable(&self, id: PropertyId, value: f64, time: f64) -> Result<()> {
        let path = self.scene[id].path();
        match self.scene.curve_of(id) {
            _ if !value.is_finite() || !time.is_finite() => Err(refusal(format!("`{path}` must be finite"))),
            Some(curve) if !curve.has_keys() => {
                Err(refusal(format!("`{path}` is driven by a curve of the kind `{}`", curve.kind()))
                    .with_help("give the curve a kind that has keys"))
            }
            _ => Ok(()),
        }
    }

    /// The joint of a figure, if `path` is a part of its pose.
    fn joint_posed_by(&self, path: &str) -> Option<JointId> {
        let hierarchy = self.scene.hierarchy();
        let path = split_path(path);
        let is_of_pose = ["position", "rotation", "scale", "morph"].contains(&path.get(2)?.as_str());
        hierarchy.frame_of(&path[..2]).filter(|&id| is_of_pose && hierarchy.character_of(id).is_some())
    }

    fn key_vector(
        &mut self,
        path: &str,
        target: Target,
        wanted: &Wanted,
        now: &Placed<'_>,
        keying: Keying,
    ) -> Result<()> {
        let scene = self.scene;
        let curves = wanted.numbers.iter().filter_map(|&(id, _)| scene.curve_of(id));
        for curve in curves.map(|curve| (curve.path().to_owned(), curve)).collect::<BTreeMap<_, _>>().into_values() {
            let animation = &*curve.animation;
            let ids: Vec<PropertyId> = animation.ids().collect();
            let mut values = self.key_values(&ids, Some(animation), animation.is_additive, wanted, now);
            if let Some(order) = animation.order.filter(|_| curve.component().is_none()) {
                let rotation = Rotation::from_euler(order, DVec3::from_slice(&values).map(f64::to_radians));
                values = rotation.to_xyzw().map(f64::from).into();
            }
            self.add_key(&curve, now.time, values)?;
        }
        let free: Vec<PropertyId> = target.ids().filter(|&id| scene.curve_of(id).is_none()).collect();
        let holds = if keying == Keying::Auto || self.joint_posed_by(path).is_some() {
            self.times_to_hold(path, now.time)
        } else {
            Vec::new()
        };
        if self.joint_posed_by(path).is_some() && free.len() == 3 {
            self.start_curve(path, &free, true, wanted, now, &holds);
            return Ok(());
        }
        for id in free {
            let is_changed = |value: f64| edits::rounded(value) != edits::rounded(now.number(id));
            if wanted.of(id).is_some_and(|value| keying == Keying::Always || is_changed(value)) {
                let is_performed = matches!(scene.animator().source(id), Some(Source::Clip));
                self.start_curve(scene[id].path(), &[id], is_performed, wanted, now, &holds);
            }
        }
        Ok(())
    }

    /// The keyed times just before and after `time` of a vector, or of all of a joint's pose; and when a constraint last
    /// let go of it. Time 0 stands in for one before.
    fn times_to_hold(&self, path: &str, time: f64) -> Vec<f64> {
        let joint = self.joint_posed_by(path);
        let is_sibling = |own: &str| match joint {
            Some(_) => self.joint_posed_by(own) == joint,
            None => self.scene.registry().whole_of(own).is_some_and(|whole| whole.0 == path),
        };
        let siblings = self.scene.animator().animations.iter().filter(|animation| is_sibling(&animation.path));
        let frame = split_path(path).get(..2).and_then(|table| self.scene.hierarchy().frame_of(table));
        let ends =
            frame.into_iter().flat_map(|frame| self.scene.constraints_on(frame)).filter_map(|hold| Some(hold.span?[1]));
        let times: Vec<f64> = siblings
            .flat_map(|animation| animation.key_times())
            .chain(ends.filter(|&end| end < time))
            .chain([0.0])
            .collect();
        let before = times.iter().copied().filter(|&own| own < time - 1e-5).reduce(f64::max);
        let after = times.iter().copied().filter(|&own| own > time + 1e-5).reduce(f64::min);
        before.into_iter().chain(after).collect()
    }

    fn start_curve(
        &mut self,
        path: &str,
        ids: &[PropertyId],
        is_additive: bool,
        wanted: &Wanted,
        now: &Placed<'_>,
        holds: &[f64],
    ) {
        let old: Vec<f64> = ids.iter().map(|&id| if is_additive { 0.0 } else { self.scene[id].value() }).collect();
        let held = holds.iter().filter(|_| old.iter().all(|value| value.is_finite()));
        let mut keys: Vec<Keyframe> = held.map(|&time| Keyframe::new(time, old.clone())).collect();
        keys.push(Keyframe::new(now.time, self.key_values(ids, None, is_additive, wanted, now)));
        keys.sort_by(|a, b| a.time.total_cmp(&b.time));
        self.write_curve(path, FIRST_KIND, is_additive, &keys);
    }

    pub(super) fn write_curve(&mut self, path: &str, kind: &str, is_additive: bool, keys: &[Keyframe]) {
        let table = ["curve".to_owned(), path.to_owned()];
        self.set(&child(&table, "kind"), &edits::quoted(kind));
        if is_additive {
            self.set(&child(&table, "additive"), "true");
        }
        self.set_list(&child(&table, "keys"), &keys.iter().map(Keyframe::to_toml).collect::<Vec<_>>());
    }

    /// What a curve on `ids` must have now, for them to be as wanted. The others of them stay as they are.
    fn key_values(
        &self,
        ids: &[PropertyId],
        animation: Option<&Animation>,
        is_additive: bool,
        wanted: &Wanted,
        now: &Placed<'_>,
    ) -> Vec<f64> {
        let old = |id| on_curve(animation, id, now.time);
        let new = |id| wanted.of(id).unwrap_or_else(|| now.number(id));
        let joint = self.joint_posed_by(self.scene[ids[0]].path()).filter(|_| is_additive && ids.len() == 3);
        if let Some((joint, order)) = joint.zip(self.scene.registry().order_of(ids[0])) {
            let radians =
                |of: &dyn Fn(PropertyId) -> f64| DVec3::from([0, 1, 2].map(|axis| of(ids[axis]).to_radians()));
            let shown = now.local(joint).rotation;
            let is_same = ids.iter().all(|&id| new(id) == now.number(id));
            let rotation = wanted
                .rotation
                .unwrap_or_else(|| if is_same { shown } else { Rotation::from_euler(order, radians(&new)) });
            let turn =
                animation.and_then(|own| own.rotation(now.time)).unwrap_or_default() * shown.inverse() * rotation;
            let angles = order.nearest(turn.normalized().to_euler(order), radians(&old));
            return angles.to_array().map(|angle| (angle.to_degrees() * 1e3).round() / 1e3).into();
        }
        let value = |id: PropertyId| match wanted.of(id) {
            Some(value) if is_additive => ((value - now.number(id) + old(id)) * 1e5).round() / 1e5,
            None if animation.is_some_and(|own| own.driver(id).is_some()) => old(id),
            _ => new(id),
        };
        ids.iter().copied().map(value).collect()
    }

    /// A key that is there already keeps its handles.
    pub(super) fn add_key(&mut self, curve: &CurveOf, time: f64, mut values: Vec<f64>) -> Result<()> {
        let mut own_time = time;
        for (id, value) in curve.animation.ids().zip(&mut values) {
            if let Some(Driver::Keys(shape, _)) = curve.animation.driver(id) {
                Key { time: own_time, value: *value } = in_first_period(shape, Key::new(time, *value));
            }
        }
        let mut keys = self.editor.keyframes(curve)?;
        let new = Keyframe::new(own_time, values);
        match keys.iter_mut().find(|key| key.is_at(own_time)) {
            Some(key) => key.values = new.values,
            None => keys.push(new),
        }
        self.set_keys(curve, keys)
    }

    pub(super) fn remove_keys(&mut self, paths: &[String], time: Option<f64>) -> Result<()> {
        let mut curves = BTreeMap::new();
        for path in paths {
            curves.extend(
                self.scene
                    .components(path)?
                    .into_iter()
                    .filter_map(|id| self.scene.curve_of(id))
                    .map(|curve| (curve.path().to_owned(), curve)),
            );
        }
        for curve in curves.values() {
            let Some(time) = time else {
                self.remove_curve(curve, 0.0)?;
                continue;
            };
            let mut keys = self.editor.keyframes(curve)?;
            if keys.iter().any(|key| key.is_at(time)) {
                keys.retain(|key| !key.is_at(time));
                self.set_keys(curve, keys)?;
            }
        }
        Ok(())
    }
}
