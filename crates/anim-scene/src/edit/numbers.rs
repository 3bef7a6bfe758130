//! Writing numbers' own values.

use std::collections::BTreeMap;

use anim_document::{edits, split_path};

use super::draft::Draft;
use crate::PropertyId;

impl Draft<'_> {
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
