//! Turning motion that was worked out into keys.

use anim_document::{canonical_path, edits, split_path};

use super::draft::{Draft, child};
use super::refusal;
use crate::export::{editable_keys, motion_as_keys};
use crate::{PropertyId, Result};
use anim_model::tables::curve::Driver;

impl Draft<'_> {
    pub(super) fn key_bodies(&mut self) -> Result<()> {
        if !self.scene.bodies().are_simulated() {
            return Err(refusal("the scene has no simulated rigid bodies"));
        }
        for member in self.scene.bodies().members.iter().filter(|member| member.release.is_some()) {
            let name = &self.scene.hierarchy().skeleton.joints()[member.node.index()].name;
            match member.figure.map(|figure| &self.scene.hierarchy().characters[figure].name.text) {
                Some(figure) => self.remove(&["figure", figure, "ragdoll"].map(str::to_owned)),
                None => self.set(&["node", name, "body", "keyed"].map(str::to_owned), "true"),
            }
            self.put_curves(&motion_as_keys(self.scene, member.node)?);
        }
        Ok(())
    }

    pub(super) fn key_solved(&mut self) -> Result<()> {
        let scene = self.scene;
        let solved = self.scene.solve(|_, _| ())?;
        if solved.is_empty() {
            return Err(refusal("the scene has nothing that is solved"));
        }
        for node in scene.tasks().motions.iter().flat_map(|task| task.nodes()) {
            self.put_curves(&motion_as_keys(scene, node)?);
        }
        // A formula that reads a thrust would have nothing left to read.
        for (id, _) in scene.properties() {
            if matches!(scene.animator().driver(id), Some(Driver::Formula(_, inputs)) if inputs.iter().filter_map(|input| input.number()).any(|input| scene[input].path().starts_with("trajectory.")))
            {
                let values = (0..scene.frames()).map(|frame| Ok(scene.at(scene.time_of(frame))?.number(id).abs()));
                let largest = values.collect::<Result<Vec<_>>>()?.into_iter().fold(1e-6, f64::max);
                self.put_curves(&[(id, editable_keys(scene, id, Some(5e-3 * largest), &[])?)]);
            }
        }
        let state = scene.at(0.0)?;
        for ids in scene.tasks().aims.iter().map(|aim| [0, 1, 2].map(|axis| aim.velocity.id(axis))) {
            self.remove_curves(&ids);
            self.write_numbers(&ids.map(|id| (id, (state.number(id) as f32).to_string().parse().unwrap_or_default())));
        }
        solved.iter().for_each(|task| self.set(&child(&split_path(&task.table), "enabled"), "false"));
        Ok(())
    }

    fn remove_curves(&mut self, numbers: &[PropertyId]) {
        let is_replaced = |path: &str| {
            self.scene.components(&canonical_path(path)).is_ok_and(|ids| ids.iter().any(|id| numbers.contains(id)))
        };
        let mut old: Vec<Vec<String>> =
            edits::entries(&self.text).into_iter().filter_map(|entry| Some(entry.path.get(..2)?.to_vec())).collect();
        old.retain(|table| table[0] == "curve" && is_replaced(&table[1]));
        old.dedup();
        old.iter().for_each(|table| self.remove(table));
    }

    /// Adds curves' tables, in place of any on the same numbers.
    fn put_curves(&mut self, curves: &[(PropertyId, String)]) {
        self.remove_curves(&curves.iter().map(|curve| curve.0).collect::<Vec<_>>());
        let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        self.touch(&["curve".to_owned()]);
        for (_, table) in curves {
            self.text +=
                &format!("{}\n{table}", if self.text.ends_with('\n') { "" } else { "\n" }).replace('\n', line_end);
        }
    }
}
