//! Turning motion that was worked out into keys.

use anim_skeleton::JointId;

use super::draft::Draft;
use super::{refusal, text};
use crate::Result;
use crate::document::canonical_path;
use crate::export::motion_as_keys;

impl Draft<'_> {
    pub(super) fn key_bodies(&mut self) -> Result<()> {
        let parts = &self.scene.parts;
        if !parts.bodies.are_simulated() {
            return Err(refusal("the scene has no simulated rigid bodies"));
        }
        for member in parts.bodies.members.iter().filter(|member| member.release.is_some()) {
            let name = &parts.hierarchy.skeleton.joints()[member.node.index()].name;
            self.set(&["node", name, "body", "keyed"].map(str::to_owned), "true");
            self.key_motion(member.node)?;
        }
        Ok(())
    }

    /// Replaces the curves on a node's position and rotation by ones that follow it as it moves now.
    fn key_motion(&mut self, node: JointId) -> Result<()> {
        let curves = motion_as_keys(self.scene, node)?;
        let is_replaced = |path: &str| {
            self.scene
                .components(&canonical_path(path))
                .is_ok_and(|ids| ids.iter().any(|id| curves.iter().any(|curve| curve.0 == *id)))
        };
        let mut old: Vec<Vec<String>> =
            text::entries(&self.text).into_iter().filter_map(|entry| Some(entry.path.get(..2)?.to_vec())).collect();
        old.retain(|table| table[0] == "curve" && is_replaced(&table[1]));
        old.dedup();
        old.iter().for_each(|table| self.remove(table));
        let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        self.touch(&["curve".to_owned()]);
        for (_, table) in &curves {
            self.text +=
                &format!("{}\n{table}", if self.text.ends_with('\n') { "" } else { "\n" }).replace('\n', line_end);
        }
        Ok(())
    }
}
