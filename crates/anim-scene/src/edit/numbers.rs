//! Setting numbers, and keying them.

use std::collections::BTreeMap;

use anim_curves::Key;
use anim_document::{edits, split_path};
use anim_math::{DVec3, Rotation};

use super::curves::in_first_period;
use super::draft::{Draft, child};
use super::{CurveOf, Keyframe, Keying, refusal};
use crate::{PropertyId, Result};

/// The kind of a curve that a first key makes. It does not overshoot, or drift between equal keys.
const FIRST_KIND: &str = "monotone";

impl Draft<'_> {
    pub(super) fn set_numbers(&mut self, numbers: &[(PropertyId, f64)], time: f64, keying: Keying) -> Result<()> {
        let (mut plain, mut keyed) = (Vec::new(), BTreeMap::<String, (CurveOf, Vec<(PropertyId, f64)>)>::new());
        for &(id, value) in numbers {
            let property = &self.scene[id];
            let value = edits::rounded(value);
            match self.scene.curve_of(id) {
                _ if !value.is_finite() || !time.is_finite() => {
                    return Err(refusal(format!("`{}` must be finite", property.path())));
                }
                Some(curve) if curve.has_keys() => {
                    keyed.entry(curve.path().to_owned()).or_insert((curve, Vec::new())).1.push((id, value))
                }
                Some(curve) => {
                    let error =
                        refusal(format!("`{}` is driven by a curve of the kind `{}`", property.path(), curve.kind()));
                    return Err(error.with_help("give the curve a kind that has keys"));
                }
                None if keying == Keying::Always || (keying == Keying::Auto && property.is_keyable()) => {
                    self.start_curve(id, Key::new(time, value), keying)?
                }
                None if self.scene.is_animated(id) => {
                    return Err(refusal(format!("the figure's motion sets `{}`", property.path()))
                        .with_help("pose the joint in the picture, or key it to replace that motion"));
                }
                None => plain.push((id, value)),
            }
        }
        self.write_numbers(&plain);
        keyed.into_values().try_for_each(|(curve, numbers)| self.key(&curve, &numbers, time))
    }

    fn start_curve(&mut self, id: PropertyId, Key { time, value }: Key, keying: Keying) -> Result<()> {
        let table = ["curve".to_owned(), self.scene[id].path().to_owned()];
        let key = Keyframe::new(time, [value]);
        let first = Keyframe::new(0.0, [self.scene.keyed_at(0.0)?.number(id)]);
        let first =
            Some(first).filter(|first| keying == Keying::Auto && !key.is_at(0.0) && first.values[0].is_finite());
        self.set(&child(&table, "kind"), &edits::quoted(FIRST_KIND));
        self.set_list(&child(&table, "keys"), &first.iter().chain([&key]).map(Keyframe::to_toml).collect::<Vec<_>>());
        Ok(())
    }

    /// The curve's other numbers get the values that they have.
    fn key(&mut self, curve: &CurveOf, numbers: &[(PropertyId, f64)], time: f64) -> Result<()> {
        let animation = &curve.animation;
        let state = self.scene.keyed_at(time)?;
        let mut own_time = time;
        let value_of = |id: PropertyId| {
            let given = numbers.iter().find(|number| number.0 == id).map(|number| number.1);
            let Some(anim_model::tables::curve::Driver::Keys(shape, _)) = animation.driver(id) else {
                return given.unwrap_or(state.number(id));
            };
            let key = in_first_period(shape, Key::new(time, given.unwrap_or(shape.value(time))));
            own_time = key.time;
            key.value
        };
        let mut values: Vec<f64> = animation.ids().map(value_of).collect();
        if let Some(order) = self.scene.registry().order_of(animation.first).filter(|_| curve.component().is_none()) {
            values = Rotation::from_euler(order, DVec3::from_slice(&values).map(f64::to_radians))
                .to_xyzw()
                .map(f64::from)
                .into();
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

    /// Writes numbers' own values. A vector is written whole, and a colour in hexadecimal.
    pub(super) fn write_numbers(&mut self, numbers: &[(PropertyId, f64)]) {
        let wholes: BTreeMap<_, _> =
            numbers.iter().filter_map(|&(id, _)| self.scene.registry().whole_of(self.scene[id].path())).collect();
        for (path, target) in wholes {
            let path = split_path(&path);
            let is_color = target.components == ["r", "g", "b"];
            let value_of = |id: PropertyId| {
                let value =
                    numbers.iter().rfind(|number| number.0 == id).map_or(self.scene[id].value(), |number| number.1);
                if is_color { (value.clamp(0.0, 1.0) * 255.0).round() / 255.0 } else { value }
            };
            let values: Vec<f64> = target.ids().map(value_of).collect();
            let written = match values[..] {
                [value] => edits::number(value),
                _ if is_color => format!(
                    "\"#{}\"",
                    values.iter().map(|part| format!("{:02x}", (part * 255.0).round() as u8)).collect::<String>()
                ),
                _ => edits::list_of(values.iter().copied()),
            };
            // Giving a number for the first time may mean more than its value, and so may a control's, a riding
            // camera's, or that of a node which others are like.
            let is_plain = |(id, value): (PropertyId, &f64)| {
                let property = &self.scene[id];
                property.is_keyable() && property.origin().is_given() && property.range().contains(value)
            };
            if target.ids().zip(&values).all(is_plain)
                && path[0] != "control"
                && !(path[0] == "node" && self.scene.hierarchy().follower_of(&path[1]).is_some())
                && !(path.len() == 4
                    && path[2] == "shape"
                    && super::CageOutline::of(self.scene, &edits::dotted(&path[..2])).is_some())
                && !(path[0].starts_with("camera") && path[path.len() - 1] == "position")
            {
                self.set_plain(&path, &written, target.ids().zip(values));
            } else {
                self.set(&path, &written);
            }
        }
    }
}
