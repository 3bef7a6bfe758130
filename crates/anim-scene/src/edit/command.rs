//! Every edit that can be made.

use std::path::PathBuf;

use anim_curves::{Continuity, Handle, Side};
use anim_document::split_path;
use anim_math::{Rotation, Vec3};
use anim_raster::Camera;

use super::draft::Draft;
use super::{Keyframe, Template};
use crate::Result;

/// When a number that is changed gets a key. One that has keys already always does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keying {
    /// Only then.
    IfKeyed,
    /// Always. If that makes a new curve, it also gets a key at time 0 with the number's old value.
    Auto,
    /// Always, with no other key.
    Always,
}

/// An edit. Numbers and tables are named by their paths, and times are the scene's.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's description covers its fields")]
pub enum Command {
    /// Gives a key of a table a value, written as for `--set`.
    Set { path: String, value: String },
    /// Takes a key out of its table, so that it has its default.
    Reset { path: String },
    /// Makes numbers have these values at a time.
    SetNumbers { numbers: Vec<(String, f64)>, time: f64, keying: Keying },
    /// Removes the keys that numbers have at a time, or all of them. A number that loses its last keeps its value.
    RemoveKeys { paths: Vec<String>, time: Option<f64> },
    /// Replaces a curve's keys, which may come in any order.
    SetKeys { curve: String, keys: Vec<Keyframe> },
    /// Changes a curve's kind, and drops the options that the new one does not have. Changing it to `handles` keeps its
    /// shape, unless that would take many more keys.
    SetKind { curve: String, kind: String },
    /// Drags a handle of the key at a time, on the curve of one number.
    SetHandle { path: String, time: f64, side: Side, handle: Handle },
    /// Changes how that key ties its handles.
    SetContinuity { path: String, time: f64, continuity: Continuity },
    /// Adds a thing, on a node if it can ride on one.
    Add { template: Template, name: String, node: Option<String> },
    /// Adds a figure from a BVH or glTF file, or a node from an OBJ file.
    Import { file: PathBuf, name: String },
    /// Removes a named table with its curves, and what cannot be without it. Its children are re-parented
    /// to its own parent.
    Delete { table: String, time: f64 },
    /// Renames a table, wherever it is named.
    Rename { table: String, name: String },
    /// Hangs a node or a figure from another node, keeping its place at a time unless it is keyed; or puts anything else
    /// on one.
    Reparent { table: String, parent: Option<String>, time: f64 },
    /// Moves a node or a figure to a place in the world.
    Move { table: String, position: Vec3, time: f64, keying: Keying },
    /// Turns it to a rotation in the world.
    Turn { table: String, rotation: Rotation, time: f64, keying: Keying },
    /// Brings a node to a place by its goal if it has one, and otherwise by turning the joints above it.
    Reach { table: String, position: Vec3, time: f64, keying: Keying },
    /// Keys the camera that is in use at a time to show this view.
    KeyCamera { camera: Camera, time: f64 },
    /// Turns the motion of every simulated rigid body into curves. The bodies become keyed, and still push particles.
    KeyBodies,
    /// Turns the answers of every trajectory, jumper, adjustment and aim into curves and numbers, and switches them off.
    KeySolved,
    /// Moves one of a table's [`Point`](super::Point)s to a place in the world.
    MovePoint { table: String, index: usize, position: Vec3, time: f64, keying: Keying },
    /// Makes an edge of a node's cage fully sharp, or takes its crease away. Vertices are numbered from 0.
    ToggleCrease { table: String, edge: [u32; 2] },
    /// Pulls a face of a node's cage out along its normal, on a ring of new faces.
    Extrude { table: String, face: usize },
    /// Several, which each see the scene as it was before them all.
    All(Vec<Command>),
}

impl Command {
    /// The command that writes a `PATH=VALUE` setting into the text.
    pub fn of_setting(setting: &str) -> Option<Self> {
        anim_document::split_setting(setting)
            .map(|(path, value)| Self::Set { path: path.to_owned(), value: value.to_owned() })
    }
}

impl Draft<'_> {
    pub(super) fn carry_out(&mut self, command: &Command) -> Result<()> {
        match command {
            Command::Set { path, value } => self.set_as_typed(&split_path(path), value),
            Command::Reset { path } => self.reset(&split_path(path)),
            Command::SetNumbers { numbers, time, keying } => {
                let numbers = numbers.iter().map(|(path, value)| Ok((self.scene.property(path)?, *value)));
                self.set_numbers(&numbers.collect::<Result<Vec<_>>>()?, *time, *keying)
            }
            Command::RemoveKeys { paths, time } => self.remove_keys(paths, *time),
            Command::SetKeys { curve, keys } => self.set_keys(&self.editor.curve_at(curve)?, keys.clone()),
            Command::SetKind { curve, kind } => self.set_kind(&self.editor.curve_at(curve)?, kind),
            Command::SetHandle { path, time, side, handle } => {
                self.edit_handles(path, *time, |curve, key| curve.set_handle(key, *side, *handle))
            }
            Command::SetContinuity { path, time, continuity } => {
                self.edit_handles(path, *time, |curve, key| curve.set_continuity(key, *continuity))
            }
            Command::Add { template, name, node } => self.add(*template, name, node.as_deref()),
            Command::Import { file, name } => self.import(file, name),
            Command::Delete { table, time } => self.delete(&self.own_table(table)?, *time),
            Command::Rename { table, name } => self.rename(&self.own_table(table)?, name),
            Command::Reparent { table, parent, time } => self.reparent(&split_path(table), parent.as_deref(), *time),
            Command::Move { table, position, time, keying } => self.move_to(table, *position, *time, *keying),
            Command::Turn { table, rotation, time, keying } => self.turn_to(table, *rotation, *time, *keying),
            Command::Reach { table, position, time, keying } => self.reach(table, *position, *time, *keying),
            Command::KeyCamera { camera, time } => self.key_camera(camera, *time),
            Command::KeyBodies => self.key_bodies(),
            Command::KeySolved => self.key_solved(),
            Command::MovePoint { table, index, position, time, keying } => {
                self.move_point((table, *index), *position, *time, *keying)
            }
            Command::ToggleCrease { table, edge } => self.toggle_crease(table, *edge),
            Command::Extrude { table, face } => self.extrude(table, *face),
            Command::All(commands) => commands.iter().try_for_each(|command| self.carry_out(command)),
        }
    }
}
