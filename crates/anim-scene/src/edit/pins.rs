//! Pinning a hand or a foot. A pin is a goal, whose influence is keyed on and off.

use anim_document::{edits, join_path};
use anim_math::EulerOrder;
use anim_skeleton::JointId;

use super::draft::{Draft, child};
use super::posing::{limb, turned};
use super::{Keyframe, Keying, refusal};
use crate::{Result, State};

impl Draft<'_> {
    pub(super) fn pin(&mut self, table: &str, time: f64) -> Result<()> {
        let id = self.frame(table)?;
        let state = self.scene.keyed_at(time)?;
        let name = self.scene.hierarchy().name_of(id);
        let chain = limb(&state, id).len();
        if chain == 0 {
            return Err(refusal(format!("`{name}` has no limb to bend")).with_help("select a hand or a foot"));
        }
        if self.scene.goals().of(id).any(|(_, goal)| state.get(goal.influence) > 0.0) {
            return Ok(());
        }
        let goal =
            ["goal".to_owned(), self.free_name("goal", &format!("pin-{}", name.rsplit('/').next().unwrap_or(name)))];
        let place = state.world(id);
        let angles = place.rotation.to_euler(EulerOrder::Xyz).map(f64::to_degrees);
        self.set(&child(&goal, "node"), &edits::quoted(name));
        self.set(&child(&goal, "chain"), &chain.to_string());
        self.set(
            &child(&goal, "position"),
            &edits::list_of(place.position().as_dvec3().to_array().map(edits::rounded)),
        );
        self.set(&child(&goal, "rotation"), &edits::list_of(angles.to_array().map(edits::rounded)));
        // It ends where a later pin of the same node starts.
        let later = self
            .scene
            .goals()
            .of(id)
            .filter_map(|(_, goal)| self.editor.keyframes(&self.scene.curve_of(goal.influence.id(0))?).ok());
        let end =
            later.flatten().filter(|key| key.time > time && key.values[0] > 0.0).map(|key| key.time).reduce(f64::min);
        let keys = [(time > 0.0).then_some((0.0, 0.0)), Some((time, 1.0)), end.map(|end| (end, 0.0))];
        let keys: Vec<_> = keys.into_iter().flatten().map(|(time, value)| Keyframe::new(time, [value])).collect();
        self.write_curve(&join_path(&edits::dotted(&goal), "influence"), "step", false, &keys);
        self.key_limb(&state, id)
    }

    pub(super) fn unpin(&mut self, table: &str, time: f64) -> Result<()> {
        let id = self.frame(table)?;
        let state = self.scene.keyed_at(time)?;
        let goals = self.scene.goals().of(id).filter(|(_, goal)| state.get(goal.influence) > 0.0);
        let influences: Vec<_> = goals.map(|(_, goal)| (goal.influence.id(0), 0.0)).collect();
        if influences.is_empty() {
            return Err(refusal(format!("`{}` is not pinned at this time", self.scene.hierarchy().name_of(id))));
        }
        self.set_numbers(&influences, time, Keying::Auto)?;
        self.key_limb(&state, id)
    }

    /// Keys a limb as it is seen, so that it does not jump as its goal takes over or lets go.
    fn key_limb(&mut self, state: &State<'_>, end: JointId) -> Result<()> {
        let joints = limb(state, end).into_iter().chain([end]);
        let postures: Vec<_> = joints.map(|joint| turned(self.scene.hierarchy(), joint, state.locals())).collect();
        self.pose(&postures, state.time, Keying::Auto)
    }
}
