//! Every edit that can be made.

use std::path::PathBuf;

use anim_curves::{Continuity, Handle, Side};
use anim_document::split_path;
use anim_math::{Rotation, Vec3};
use anim_raster::Camera;

use super::draft::Draft;
use super::{Keyframe, Template};
use crate::Result;

/// When a number that is changed gets a key. One of a vector that has keys always does, and so does a joint's pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keying {
    /// Only then.
    IfKeyed,
    /// Always. A new curve also keeps the old value at the vector's keys before and after, or else at time 0.
    Auto,
    /// Always, with no other key.
    Always,
}

/// What is wanted of a node or a figure, in its parent's frame and before constraints and goals.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Posture {
    /// The path of its table.
    pub table: String,
    /// In metres.
    pub position: Option<Vec3>,
    /// Its whole rotation.
    pub rotation: Option<Rotation>,
    /// A figure takes only the first of these.
    pub scale: Option<Vec3>,
}

/// An edit. Numbers and tables are named by their paths, and times are the scene's.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's description covers its fields")]
pub enum Command {
    /// Gives a key of a table a value, written as for `--set`.
    Set { path: String, value: String },
    /// Gives a key of a table a file, named from the scene's folder.
    SetFile { path: String, file: PathBuf },
    /// Takes a key out of its table, so that it has its default.
    Reset { path: String },
    /// Makes numbers have these values at a time.
    SetNumbers { numbers: Vec<(String, f64)>, time: f64, keying: Keying },
    /// Keys the numbers at or under `paths` as they are at a time. Those that formulas drive are left.
    Key { paths: Vec<String>, time: f64 },
    /// Gives a number's curve a key with this very value. On an additive curve, that is what it adds.
    PutKey { path: String, time: f64, value: f64 },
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
    /// Adds a thing, with whatever it needs to work, for the `selected` tables. A camera gets the `view`.
    Add { template: Template, selected: Vec<String>, view: Camera, time: f64 },
    /// Adds the tables of a text that [`Editor::copy`](super::Editor::copy) gave, under new names where theirs are taken. If they
    /// are all curves, as from [`Editor::copy_keys`](super::Editor::copy_keys), their keys are added from a time on.
    Paste { text: String, time: f64 },
    /// Adds a figure from its file, or a node from a mesh's.
    Import { file: PathBuf, name: String },
    /// Removes named tables with their curves, and what cannot be without them. Their children are re-parented.
    Delete { tables: Vec<String>, time: f64 },
    /// Renames a table, wherever it is named.
    Rename { table: String, name: String },
    /// Hangs a node or a figure from another node, where it is at a time and with its motion; or puts anything else
    /// on one.
    Reparent { table: String, parent: Option<String>, time: f64 },
    /// Moves, turns and scales nodes and figures.
    Pose { postures: Vec<Posture>, time: f64, keying: Keying },
    /// Keys joints back to their clip or their rest pose.
    ResetPose { tables: Vec<String>, time: f64 },
    /// From a time on, keeps a hand or a foot where it is in the world; or with `is_pinned` false, frees it.
    Pin { table: String, is_pinned: bool, time: f64 },
    /// Ends the parent constraint that holds a node or a figure. If it `is_thrown`, it becomes a body and flies on.
    LetGo { table: String, is_thrown: bool, time: f64 },
    /// Brings a node to a place by its goal if it has one, and otherwise by turning the joints above it.
    Reach { table: String, position: Vec3, time: f64, keying: Keying },
    /// Keys the camera of a table to show this view.
    KeyCamera { table: String, view: Camera, time: f64 },
    /// Turns the motion of every simulated rigid body into curves. The bodies become keyed, and still push particles.
    KeyBodies,
    /// Turns the answers of every trajectory, jumper, adjustment and aim into curves and numbers, and switches them off.
    KeySolved,
    /// Moves some of a table's [`Point`](super::Point)s, by their indices, to places in the world.
    MovePoints { table: String, moves: Vec<(usize, Vec3)>, time: f64, keying: Keying },
    /// Makes an edge of a node's cage fully sharp, or takes its crease away. Vertices are numbered from 0.
    ToggleCrease { table: String, edge: [u32; 2] },
    /// Pulls a face of a node's cage out along its normal, on a ring of new faces.
    Extrude { table: String, face: usize },
    /// Puts a film's shot at another place among them. Shots are numbered from 0, and their keys are `shot.0.from` and so on.
    MoveShot { from: usize, to: usize },
    /// Adds a shot of a scene, or a title card, at a place.
    AddShot { place: usize, scene: Option<PathBuf> },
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
            Command::SetFile { path, file } => self.set_as_typed(&split_path(path), &self.name_of_file(file)),
            Command::Reset { path } => self.reset(&split_path(path)),
            Command::SetNumbers { numbers, time, keying } => {
                let numbers = numbers.iter().map(|(path, value)| Ok((self.scene.property(path)?, *value)));
                self.set_numbers(&numbers.collect::<Result<Vec<_>>>()?, *time, *keying)
            }
            Command::Key { paths, time } => self.key_as_it_is(paths, *time),
            Command::PutKey { path, time, value } => self.put_key(self.scene.property(path)?, *time, *value),
            Command::RemoveKeys { paths, time } => self.remove_keys(paths, *time),
            Command::SetKeys { curve, keys } => self.set_keys(&self.editor.curve_at(curve)?, keys.clone()),
            Command::SetKind { curve, kind } => self.set_kind(&self.editor.curve_at(curve)?, kind),
            Command::SetHandle { path, time, side, handle } => {
                self.edit_handles(path, *time, |curve, key| curve.set_handle(key, *side, *handle))
            }
            Command::SetContinuity { path, time, continuity } => {
                self.edit_handles(path, *time, |curve, key| curve.set_continuity(key, *continuity))
            }
            Command::Add { template, selected, view, time } => self.add(*template, selected, view, *time),
            Command::Paste { text, time } => self.paste(text, *time),
            Command::Import { file, name } => self.import(file, name),
            Command::Delete { tables, time } => self.delete_all(tables, *time),
            Command::Rename { table, name } => self.rename(&self.own_table(table)?, name),
            Command::Reparent { table, parent, time } => self.reparent(&split_path(table), parent.as_deref(), *time),
            Command::Pose { postures, time, keying } => self.pose(postures, *time, *keying),
            Command::ResetPose { tables, time } => self.reset_pose(tables, *time),
            Command::Pin { table, is_pinned: true, time } => self.pin(table, *time),
            Command::Pin { table, time, .. } => self.unpin(table, *time),
            Command::LetGo { table, is_thrown, time } => self.let_go(table, *is_thrown, *time),
            Command::Reach { table, position, time, keying } => self.reach(table, *position, *time, *keying),
            Command::KeyCamera { table, view, time } => self.key_camera(table, view, *time),
            Command::MoveShot { .. } | Command::AddShot { .. } => Err(super::refusal("only a film has shots")),
            Command::KeyBodies => self.key_bodies(),
            Command::KeySolved => self.key_solved(),
            Command::MovePoints { table, moves, time, keying } => self.move_points(table, moves, *time, *keying),
            Command::ToggleCrease { table, edge } => self.toggle_crease(table, *edge),
            Command::Extrude { table, face } => self.extrude(table, *face),
            Command::All(commands) => commands.iter().try_for_each(|command| self.carry_out(command)),
        }
    }
}
