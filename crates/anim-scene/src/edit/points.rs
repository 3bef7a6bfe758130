//! The points of a table that can be dragged.

use anim_document::{Data, Item, edits, split_path};
use anim_math::{Affine3, Vec3};
use anim_model::tasks::Kind;

use super::cages::cage_in;
use super::draft::Draft;
use super::{Editor, Keying, refusal};
use crate::{Result, State};

/// The groups whose tables have places and directions of their own.
const PLACED: [&str; 15] = [
    "camera",
    "cameras",
    "light",
    "goal",
    "emitter",
    "force",
    "collider",
    "heater",
    "constraint",
    "particles",
    "strand",
    "cloth",
    "soft",
    "liquid",
    "gas",
];

const PLACES: [&str; 10] =
    ["position", "center", "point", "corner", "from", "to", "min", "max", "goal", "fill.position"];

/// Each key of a vector, and the metres that one of its units is drawn as.
const VECTORS: [(&str, f32); 2] = [("velocity", 0.25), ("acceleration", 0.1)];

/// Something of a table that is at a place in the world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Point {
    /// The path of its numbers.
    pub path: String,
    /// Its position in the world.
    pub position: Vec3,
    /// What it stands for.
    pub kind: PointKind,
    /// The map from those numbers to the world.
    pub frame: Affine3,
}

/// What a [`Point`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointKind {
    /// A vertex of a cage.
    Vertex,
    /// Where the table is, or a corner or an end of it.
    Place,
    /// What it looks or bends towards.
    Target,
    /// The tip of a direction, from the origin of its frame.
    Direction,
    /// The tip of a velocity or an acceleration, likewise.
    Vector,
    /// A point on a sphere about the origin of its frame.
    Radius,
    /// One that a path runs through.
    Waypoint,
}

impl Point {
    fn new(kind: PointKind, path: String, frame: Affine3, own: Vec3) -> Self {
        Self { path, position: frame.transform_point3(own), kind, frame }
    }
}

impl Editor {
    /// The points of a table at a `state` of the scene, if it has any.
    pub fn points(&self, state: &State<'_>, table: &str) -> Vec<Point> {
        let path = split_path(table);
        let blank = Item::default();
        let item = self.document.root.at(&path).unwrap_or(&blank);
        match path[0].as_str() {
            "trajectory" | "jumper" | "adjust" | "aim" => task_points(state, table),
            "node" if cage_in(state.model, table).is_some() => vertices(state, table).unwrap_or_default(),
            "node" | "figure" => waypoints(state, table, item).unwrap_or_default(),
            "constraint" if item.word("kind") != Some("sphere") => waypoints(state, table, item).unwrap_or_default(),
            group if PLACED.contains(&group) => own_points(state, table, item),
            _ => Vec::new(),
        }
    }
}

fn vertices(state: &State<'_>, table: &str) -> Option<Vec<Point>> {
    let hierarchy = state.model.hierarchy();
    let id = hierarchy.frame_of(&split_path(table))?;
    let points = hierarchy.node(id)?.shape.as_ref()?.cage_points(&state.values);
    let point = |(index, (&own, point)): (usize, (_, Vec3))| {
        let frame = state.world(id).affine * Affine3::from_translation(point - state.get(own));
        Point::new(PointKind::Vertex, format!("{table}.shape.vertices.{index}"), frame, state.get(own))
    };
    Some(cage_in(state.model, table)?.vertices.iter().zip(points).enumerate().map(point).collect())
}

/// Those of a figure's path, of a path constraint or of a node's copies.
fn waypoints(state: &State<'_>, table: &str, item: &Item) -> Option<Vec<Point>> {
    let hierarchy = state.model.hierarchy();
    let named = |group: &str| hierarchy.frame_of(&[group.to_owned(), item.word(group)?.to_owned()]);
    let id = hierarchy.frame_of(&split_path(table)).or_else(|| named("node")).or_else(|| named("figure"));
    let above = state.frame(id.and_then(|id| hierarchy.skeleton.joints()[id.index()].parent)).affine;
    let (key, frame) =
        match hierarchy.characters.iter().find(|figure| split_path(table) == ["figure", &figure.name.text]) {
            Some(figure) => {
                ("path", state.frame(id).affine * Affine3::from_mat3(figure.upright().inverse().to_matrix()))
            }
            None => (if table.starts_with("node.") { "copies.path" } else { "points" }, above),
        };
    let point = |(index, point): (usize, &Item)| {
        let parts = ["0", "1", "2"]
            .map(|axis| point.at(&[axis]).and_then(|own| own.number(key).ok()).unwrap_or_default() as f32);
        Point::new(PointKind::Waypoint, format!("{table}.{key}.{index}"), frame, parts.into())
    };
    Some(item.at(&split_path(key))?.list(key, "").ok()?.iter().enumerate().map(point).collect())
}

/// Places come first, and the rest start from the first of those.
fn own_points(state: &State<'_>, table: &str, item: &Item) -> Vec<Point> {
    let scene = state.model;
    let numbers = |key: &str| {
        let path = format!("{table}.{key}");
        let numbers: Vec<f32> = scene.registry().find(&path)?.ids().map(|id| state.number(id) as f32).collect();
        Some((path, numbers))
    };
    let vector =
        |key: &str| numbers(key).and_then(|(path, own)| Some((path, Vec3::from(<[f32; 3]>::try_from(own).ok()?))));
    let frame_of =
        |name: Option<&str>| Some(state.world(scene.hierarchy().frame_of(&["node".to_owned(), name?.to_owned()])?));
    let rider = item.get("fill").unwrap_or(item).word(if table.starts_with("goal.") { "parent" } else { "node" });
    let frame = frame_of(rider).unwrap_or(anim_math::Placement::IDENTITY);
    let place = |kind, frame: Affine3, key: &str| vector(key).map(|(path, own)| Point::new(kind, path, frame, own));
    let mut points: Vec<Point> = PLACES.iter().filter_map(|key| place(PointKind::Place, frame.affine, key)).collect();
    points.extend(place(PointKind::Target, frame_of(item.word("target")).unwrap_or(frame).affine, "look_at"));
    points.extend(place(PointKind::Target, frame.affine, "pole"));

    let start = points.first().map_or(frame.position(), |point| point.position);
    let from_start = |length: f32| Affine3::from_mat3_translation(frame.rotation.to_matrix() * length, start);
    // The sun's handle is where its light comes from.
    let length = if item.word("kind") == Some("sun") { -2.0 } else { 1.0 };
    let directions =
        ["direction", "normal", "axis"].into_iter().filter(|_| item.get("target").is_none()).filter_map(vector);
    points.extend(
        directions
            .map(|(path, own)| Point::new(PointKind::Direction, path, from_start(length), own.normalize_or(Vec3::Y))),
    );
    let vectors = VECTORS.iter().filter(|_| table.starts_with("emitter.") || table.starts_with("force."));
    points.extend(vectors.filter_map(|&(key, length)| place(PointKind::Vector, from_start(length), key)));
    let is_round = ["collider.", "heater.", "constraint."].iter().any(|group| table.starts_with(group));
    if let Some((path, radius)) = numbers("radius").filter(|_| is_round) {
        let frame = Affine3::from_mat3_translation(frame.affine.matrix3, start);
        points.push(Point::new(PointKind::Radius, path, frame, Vec3::X * radius[0]));
    }
    points
}

fn task_points(state: &State<'_>, table: &str) -> Vec<Point> {
    let tasks = state.model.tasks();
    let in_world = |path: String, position: Vec3| Point::new(PointKind::Waypoint, path, Affine3::IDENTITY, position);
    let listed =
        |list: &str, index: usize, position: Vec3| in_world(format!("{table}.{list}.{index}.position"), position);
    match tasks.motions.iter().find(|task| task.table() == table).map(|task| &task.kind) {
        Some(Kind::Flight(task)) => task
            .table
            .waypoints
            .iter()
            .enumerate()
            .map(|(index, own)| listed("waypoints", index, own.position))
            .collect(),
        Some(Kind::Jumper(task)) => {
            task.table.contacts.iter().enumerate().map(|(index, own)| listed("contacts", index, own.position)).collect()
        }
        Some(Kind::Adjust(task)) => {
            let point = |(index, own): (usize, &anim_model::tables::task::Move)| {
                let Some(offset) = own.offset else { return Some(listed("moves", index, own.position?)) };
                let start = state.model.keyed_at(own.time).ok()?.world(own.node).position();
                Some(Point::new(
                    PointKind::Waypoint,
                    format!("{table}.moves.{index}.offset"),
                    Affine3::from_translation(start),
                    offset,
                ))
            };
            task.table.moves.iter().enumerate().filter_map(point).collect()
        }
        None => tasks
            .aims
            .iter()
            .filter(|aim| aim.table() == table)
            .map(|aim| in_world(format!("{table}.position"), aim.table.position))
            .collect(),
    }
}

impl Draft<'_> {
    pub(super) fn move_points(
        &mut self,
        table: &str,
        moves: &[(usize, Vec3)],
        time: f64,
        keying: Keying,
    ) -> Result<()> {
        let points = self.editor.points(&self.scene.keyed_at(time)?, table);
        let mut numbers = Vec::new();
        for &(index, position) in moves {
            let point = points.get(index).ok_or_else(|| refusal(format!("`{table}` has no point {index}")))?;
            let own = point.frame.inverse().transform_point3(position);
            let own = match point.kind {
                PointKind::Direction => own.normalize_or(Vec3::Y),
                PointKind::Radius => Vec3::splat(own.length()),
                _ => own,
            };
            let own = own.as_dvec3().to_array().map(|own| (own * 1e4).round() / 1e4 + 0.0);
            match self.scene.components(&point.path) {
                Ok(ids) => numbers.extend(ids.into_iter().zip(own)),
                Err(_) => self.set_item(&split_path(&point.path), &edits::list_of(own)),
            }
        }
        self.set_numbers(&numbers, time, keying)
    }

    /// A list that this file only inherits is written into it first.
    fn set_item(&mut self, path: &[String], value: &str) {
        let list = &path[..path.len() - 1];
        let is_written = edits::entries(&self.text).iter().any(|entry| entry.path == list);
        if let Some(Data::List(items)) =
            self.editor.document.root.at(list).filter(|_| !is_written).map(|item| &item.data)
        {
            self.set_list(list, &items.iter().map(Item::to_toml).collect::<Vec<_>>());
        }
        self.set(path, value);
    }
}
