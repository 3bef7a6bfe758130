//! Hanging a node from another, with no jump.

use anim_document::edits;
use anim_math::{Rotation, Transform, Vec3};
use anim_skeleton::JointId;

use super::draft::{Draft, child};
use super::{Keying, Posture, refusal};
use crate::Result;

impl Draft<'_> {
    pub(super) fn reparent(&mut self, table: &[String], parent: Option<&str>, time: f64) -> Result<()> {
        let hierarchy = self.scene.hierarchy();
        let find = |name: &str| {
            let found = hierarchy.frame_of(&["node".to_owned(), name.to_owned()]);
            found.ok_or_else(|| refusal(format!("there is no node named `{name}`")))
        };
        let new = parent.map(find).transpose()?;
        let Some(id) = hierarchy.frame_of(table) else {
            return self.name_parent(&child(table, if table[0] == "goal" { "parent" } else { "node" }), parent);
        };
        let old = hierarchy.skeleton.joints()[id.index()].parent;
        if let Some(frame) = old.filter(|&old| Some(old) != new && self.is_frame_for(old, id)) {
            return self.reparent(&["node".to_owned(), hierarchy.name_of(frame).to_owned()], parent, time);
        }
        let state = self.scene.keyed_at(time)?;
        let change = state.frame(old).relative_to(&state.frame(new)).without_shear();
        let numbers: Vec<_> = ["position", "rotation", "scale"].map(|key| edits::dotted(&child(table, key))).into();
        let mut numbers = numbers.iter().flat_map(|path| self.scene.components(path).unwrap_or_default());
        let is_still = hierarchy.character_of(id).is_none() && !numbers.any(|number| self.scene.is_animated(number));
        let is_shift = change.rotation.angle_to(Rotation::IDENTITY) < 1e-6 && change.scale.abs_diff_eq(Vec3::ONE, 1e-6);
        if is_still && (is_shift || hierarchy.node(id).is_some() || change.scale.abs_diff_eq(Vec3::ONE, 1e-6)) {
            let now = self.scene.animated_at(time)?;
            let own = (state.frame(old) * now.local(id)).relative_to(&state.frame(new)).without_shear();
            let scale = hierarchy.node(id).map(|_| own.scale);
            let posture =
                Posture { position: Some(own.translation), rotation: Some(own.rotation), scale, ..Posture::default() };
            let mut vectors = self.vectors_for(id, &posture, &now);
            vectors.retain(|vector| vector.numbers.iter().any(|&(number, value)| value != now.number(number)));
            self.set_vectors(vectors, time, Keying::IfKeyed)?;
        } else if !(is_shift && self.shift_keys(id, change.translation)?) {
            let frame = self.add_frame(hierarchy.name_of(id), change, parent);
            return self.name_parent(&child(table, "parent"), Some(&frame));
        }
        self.name_parent(&child(table, "parent"), parent)
    }

    fn name_parent(&mut self, path: &[String], parent: Option<&str>) -> Result<()> {
        match parent {
            Some(parent) => self.set(path, &edits::quoted(parent)),
            None => self.reset(path)?,
        }
        Ok(())
    }

    /// Moves all of a frame's motion, and says whether it could. It can if that is by keys of its own.
    fn shift_keys(&mut self, id: JointId, shift: Vec3) -> Result<bool> {
        let hierarchy = self.scene.hierarchy();
        let ids = hierarchy.place_of(&hierarchy.roles[id.index()]).position.ids();
        let moved: Vec<_> =
            ids.into_iter().zip(shift.to_array().map(f64::from)).filter(|own| own.1.abs() > 1e-6).collect();
        let has_formula =
            moved.iter().any(|own| self.scene.curve_of(own.0).is_some_and(|curve| curve.shape().is_none()));
        if !moved.is_empty() && (has_formula || hierarchy.character_of(id).is_some()) {
            return Ok(false);
        }
        let mut plain = Vec::new();
        let mut curves = std::collections::BTreeMap::new();
        for (number, shift) in moved {
            let Some(curve) = self.scene.curve_of(number) else {
                plain.push((number, edits::rounded(self.scene[number].value() + shift)));
                continue;
            };
            let component = curve.component().unwrap_or_default();
            let keys = self.editor.keyframes(&curve)?;
            let (_, keys) = curves.entry(curve.path().to_owned()).or_insert((curve, keys));
            keys.iter_mut().for_each(|key| key.move_to(key.time, component, key.values[component] + shift));
        }
        self.write_numbers(&plain);
        curves.into_values().try_for_each(|(curve, keys)| self.set_keys(&curve, keys))?;
        Ok(true)
    }

    /// Adds a node that stands where a frame's old parent did, so that its curves mean what they meant. Returns its name.
    fn add_frame(&mut self, name: &str, place: Transform, parent: Option<&str>) -> String {
        let table = ["node".to_owned(), self.free_name("node", &frame_name(name))];
        let angles = place.rotation.to_euler(anim_math::EulerOrder::Xyz).map(f64::to_degrees);
        self.set(&table, "{}");
        parent.inspect(|parent| self.set(&child(&table, "parent"), &edits::quoted(parent)));
        for (key, vector, usual) in [
            ("position", place.translation.as_dvec3(), 0.0),
            ("rotation", angles, 0.0),
            ("scale", place.scale.as_dvec3(), 1.0),
        ] {
            let vector = vector.to_array().map(|part| edits::rounded((part * 1e5).round() / 1e5));
            if vector != [usual; 3] {
                self.set(&child(&table, key), &edits::list_of(vector));
            }
        }
        table[1].clone()
    }

    /// Whether `parent` is a node that [`Draft::add_frame`] made for `id`, and is still in the text.
    fn is_frame_for(&self, parent: JointId, id: JointId) -> bool {
        let hierarchy = self.scene.hierarchy();
        let table = ["node".to_owned(), frame_name(hierarchy.name_of(id))];
        hierarchy.name_of(parent) == table[1]
            && hierarchy.skeleton.children(parent).len() == 1
            && edits::entries(&self.text).iter().any(|entry| entry.path.starts_with(&table))
    }
}

fn frame_name(name: &str) -> String {
    format!("{}-frame", name.replace('/', "-"))
}
