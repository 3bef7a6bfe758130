//! Placing nodes in the world: by their own numbers, by inverse kinematics, or on a captured clip by a warp.

use anim_document::{edits, split_path};
use anim_math::{DVec3, Placement, Rotation, Transform, Vec3};
use anim_model::animator::Source;
use anim_model::goals::freedom;
use anim_model::hierarchy::Role;
use anim_skeleton::{Goal, JointId};

use super::draft::{Draft, child};
use super::{Keyframe, Keying, refusal};
use crate::{PropertyId, Result, State};
use anim_model::property::Keyed;

/// A warp's pin is eased in from pins that change nothing, this many seconds before and after it.
const WARP_REACH: f64 = 0.5;

/// What is wanted of one frame, in its parent's.
#[derive(Clone, Copy)]
enum Change {
    Position(Vec3),
    Rotation(Rotation),
}

fn parent_frame(state: &State<'_>, id: JointId) -> Placement {
    let hierarchy = state.model.hierarchy();
    let parent = state.frame(hierarchy.skeleton.joints()[id.index()].parent);
    hierarchy.offset(id).map_or(parent, |offset| parent * offset)
}

/// Those of `values` that differ from what a vector has.
fn changed<T>(state: &State<'_>, vector: Keyed<T>, values: DVec3, tolerance: f64) -> Vec<(PropertyId, f64)> {
    let values = (0..3).map(|axis| (vector.id(axis), if values[axis].abs() < tolerance { 0.0 } else { values[axis] }));
    values.filter(|&(id, value)| value.is_nan() || (value - state.number(id)).abs() > tolerance).collect()
}

/// The path of the vector that a change is to, its new value, and the numbers of it that differ.
fn numbers_for(state: &State<'_>, id: JointId, change: Change) -> (&'static str, DVec3, Vec<(PropertyId, f64)>) {
    let hierarchy = state.model.hierarchy();
    let role = &hierarchy.roles[id.index()];
    let joint = &hierarchy.skeleton.joints()[id.index()];
    let place = hierarchy.place_of(role);
    match change {
        Change::Position(position) => {
            let position = (position / hierarchy.unit(id, &state.values)).as_dvec3();
            ("position", position, changed(state, place.position, position, 1e-5 * position.length().max(1.0)))
        }
        Change::Rotation(mut rotation) => {
            if let Role::Stand { character } = role {
                rotation = rotation * hierarchy.characters[*character].upright().inverse();
            }
            let near = DVec3::from([0, 1, 2].map(|axis| state.number(place.rotation.id(axis)).to_radians()));
            let degrees = joint.order.nearest(rotation.to_euler(joint.order), near).map(f64::to_degrees);
            ("rotation", degrees, changed(state, place.rotation, degrees, 1e-3))
        }
    }
}

impl Draft<'_> {
    fn frame(&self, table: &str) -> Result<JointId> {
        self.scene
            .hierarchy()
            .frame_of(&split_path(table))
            .ok_or_else(|| refusal(format!("`{table}` is neither a node nor a figure")))
    }

    pub(super) fn move_to(&mut self, table: &str, position: Vec3, time: f64, keying: Keying) -> Result<()> {
        let id = self.frame(table)?;
        let state = self.scene.keyed_at(time)?;
        self.change(
            &state,
            id,
            Change::Position(parent_frame(&state, id).affine.inverse().transform_point3(position)),
            keying,
        )
    }

    pub(super) fn turn_to(&mut self, table: &str, rotation: Rotation, time: f64, keying: Keying) -> Result<()> {
        let id = self.frame(table)?;
        let state = self.scene.keyed_at(time)?;
        self.change(
            &state,
            id,
            Change::Rotation((parent_frame(&state, id).rotation.inverse() * rotation).normalized()),
            keying,
        )
    }

    pub(super) fn reach(&mut self, table: &str, position: Vec3, time: f64, keying: Keying) -> Result<()> {
        let id = self.frame(table)?;
        let state = self.scene.keyed_at(time)?;
        let hierarchy = self.scene.hierarchy();
        if let Some(goal) = self.scene.goals().of(id) {
            let own = state.frame(goal.parent).affine.inverse().transform_point3(position).as_dvec3();
            return self.set_numbers(&changed(&state, goal.position, own, 1e-5), time, keying);
        }
        // The joints that have a `dof`, or else a limb's two, short of a figure's root.
        let above: Vec<JointId> =
            hierarchy.skeleton.ancestry(id).skip(1).take_while(|&joint| hierarchy.node(joint).is_some()).collect();
        let mut chain: Vec<JointId> = above
            .iter()
            .copied()
            .filter(|&joint| hierarchy.node(joint).is_some_and(|node| node.dof.is_some()))
            .collect();
        if chain.is_empty() {
            let is_in_figure = matches!(hierarchy.roles[id.index()], Role::Joint { .. });
            chain = above[..above.len().saturating_sub(usize::from(is_in_figure)).min(2)].to_vec();
        }
        if chain.is_empty() {
            return self.move_to(table, position, time, keying);
        }
        let mut freedoms: Vec<_> = chain.iter().map(|&joint| freedom(hierarchy, joint, &state.values)).collect();
        freedoms.iter_mut().for_each(|freedom| freedom.slides = false);
        let mut pose = state.locals().to_vec();
        hierarchy.skeleton.solve(&mut pose, &freedoms, &[Goal::new(id).at(position)]).map_err(refusal)?;
        chain
            .into_iter()
            .try_for_each(|joint| self.change(&state, joint, Change::Rotation(pose[joint.index()].rotation), keying))
    }

    /// Keeps a frame where it is in the world, under a new `parent`, as far as its numbers do not move.
    pub(super) fn keep_place(&mut self, id: JointId, parent: Option<JointId>, time: f64) -> Result<()> {
        let state = self.scene.keyed_at(time)?;
        let Transform { translation, rotation, scale } =
            state.world(id).relative_to(&state.frame(parent)).without_shear();
        let mut vectors = [Change::Position(translation), Change::Rotation(rotation)]
            .map(|change| numbers_for(&state, id, change).2)
            .to_vec();
        vectors.extend(self.scene.hierarchy().node(id).map(|node| changed(&state, node.scale, scale.as_dvec3(), 1e-5)));
        for numbers in &vectors {
            if numbers.iter().all(|&(id, value)| value.is_finite() && !self.scene.is_animated(id)) {
                self.set_numbers(numbers, time, Keying::IfKeyed)?;
            } else {
                let name = &self.scene.hierarchy().skeleton.joints()[id.index()].name;
                self.note = Some(format!("`{name}` has moved, since its motion is now in its new parent's frame"));
            }
        }
        Ok(())
    }

    fn change(&mut self, state: &State<'_>, id: JointId, change: Change, keying: Keying) -> Result<()> {
        let (key, whole, numbers) = numbers_for(state, id, change);
        let hierarchy = self.scene.hierarchy();
        let is_captured = numbers.iter().any(|&(id, _)| matches!(self.scene.animator().source(id), Some(Source::Clip)));
        let (&Role::Joint { character, .. }, true) = (&hierarchy.roles[id.index()], is_captured) else {
            return self.set_numbers(&numbers, state.time, keying);
        };

        let character = &hierarchy.characters[character];
        let time = Keyframe::tidy_time(character.performance.clip_time(state.time));
        let figure = &character.name.text;
        let joint = character
            .nodes
            .iter()
            .zip(character.skeleton().joints())
            .find(|(node, _)| **node == id)
            .map_or("", |(_, joint)| &joint.name);
        if !self.pins(figure).iter().any(|(_, own)| (own - time).abs() < 1e-5) {
            for side in [-WARP_REACH, WARP_REACH] {
                let is_held = self.pins(figure).iter().any(|(_, own)| (0.0..=1.5).contains(&((own - time) / side)));
                if !is_held && (0.0..=character.performance.clip.duration()).contains(&(time + side)) {
                    self.pin(figure, edits::rounded(time + side));
                }
            }
        }
        let path = child(&child(&self.pin(figure, time), key), joint);
        self.set(&path, &edits::list_of(whole.to_array().map(edits::rounded)));
        Ok(())
    }

    /// The tables and the times of a figure's warps in the text.
    fn pins(&self, figure: &str) -> Vec<(Vec<String>, f64)> {
        let entries = edits::entries(&self.text);
        let value = |table: &[String], key: &str| {
            let entry = entries.iter().find(|entry| entry.path == child(table, key))?;
            self.text[entry.value.clone()?].parse::<toml_edit::Value>().ok()
        };
        let tables = entries
            .iter()
            .filter(|entry| entry.path.len() == 3 && entry.path[0] == "warp" && entry.path[2] == "time")
            .map(|entry| &entry.path[..2]);
        let time_of = |table: &[String]| {
            value(table, "time").and_then(|time| time.as_float().or(time.as_integer().map(|time| time as f64)))
        };
        let own = tables.filter(|table| value(table, "figure").is_some_and(|name| name.as_str() == Some(figure)));
        own.filter_map(|table| Some((table.to_vec(), time_of(table)?))).collect()
    }

    /// The table of the warp at `time`, which is made if need be.
    fn pin(&mut self, figure: &str, time: f64) -> Vec<String> {
        if let Some((table, _)) = self.pins(figure).into_iter().find(|(_, own)| (own - time).abs() < 1e-5) {
            return table;
        }
        let table = vec!["warp".to_owned(), self.free_name("warp", "pin")];
        self.set(&child(&table, "figure"), &edits::quoted(figure));
        self.set(&child(&table, "time"), &edits::number(time));
        table
    }
}
