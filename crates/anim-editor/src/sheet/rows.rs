//! The dope sheet's rows: all keys, then each table's, with a figure's joints under it and a table's curves under that.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anim_document::{edits, split_path};
use anim_model::tables::curve::{Animation, Driver};

use crate::outline::{number_name, outline, short_name};
use crate::session::Session;

/// A time in microseconds. A key has no other identity that outlasts an edit.
pub(super) type Tick = i64;

pub(super) fn tick(time: f64) -> Tick {
    (time * 1e6).round() as Tick
}

pub(super) fn time_of(tick: Tick) -> f64 {
    tick as f64 / 1e6
}

/// A curve's keys; or a number that is a time, such as when a thing is picked up, which is retimed along with them.
pub(super) struct Track {
    pub(super) path: String,
    pub(super) curve: Option<Arc<Animation>>,
    /// In order.
    pub(super) ticks: Vec<Tick>,
}

pub(super) struct Row {
    pub(super) label: String,
    pub(super) depth: usize,
    /// The table that it is of.
    pub(super) table: String,
    /// Whether the rows under it are shown, if it has any.
    pub(super) is_open: Option<bool>,
    /// Indices among the tracks.
    pub(super) tracks: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Rows {
    pub(super) tracks: Vec<Track>,
    pub(super) rows: Vec<Row>,
}

impl Track {
    /// Whether it has one value from one time up to another.
    fn is_still(&self, [from, to]: [Tick; 2]) -> bool {
        let is_flat = |driver: Option<&Driver>| match driver {
            Some(Driver::Keys(curve, _)) => [from.midpoint(to), to - 20]
                .iter()
                .all(|&own| (curve.value(time_of(own)) - curve.value(time_of(from + 1))).abs() < 1e-6),
            _ => false,
        };
        self.curve.as_ref().is_none_or(|curve| curve.ids().all(|id| is_flat(curve.driver(id))))
    }
}

impl Rows {
    /// `flipped` has the tables that are folded or unfolded against the usual.
    pub(super) fn of(session: &Session, flipped: &BTreeSet<String>) -> Self {
        let scene = session.scene();
        let curves = scene.animator().animations.iter().filter(|own| own.has_keys());
        let curves = curves.map(|own| Track {
            path: own.path.clone(),
            ticks: own.key_times().into_iter().map(tick).collect(),
            curve: Some(own.clone()),
        });
        let things = outline(&session.editor);
        let moments = things.iter().flat_map(|thing| {
            let keys: &[&str] = match thing.group {
                "constraint" => &["start", "end"],
                "node" if !thing.is_joint => &["body.release"],
                "figure" => &["ragdoll.release"],
                _ => &[],
            };
            keys.iter().filter_map(|key| scene.registry().find(&format!("{}.{key}", thing.table))?.ids().next())
        });
        let moments = moments.map(|id| Track {
            path: scene[id].path().to_owned(),
            curve: None,
            ticks: vec![tick(scene[id].value())],
        });
        let tracks: Vec<Track> = curves.chain(moments).collect();

        let mut by_table = BTreeMap::<String, Vec<usize>>::new();
        for (index, track) in tracks.iter().enumerate() {
            let path = split_path(&track.path);
            by_table.entry(edits::dotted(&path[..edits::owner_length(&path).min(path.len())])).or_default().push(index);
        }
        let mut rows = vec![Row {
            label: "all keys".to_owned(),
            depth: 0,
            table: String::new(),
            is_open: None,
            tracks: (0..tracks.len()).collect(),
        }];
        for thing in things.iter().filter(|thing| !thing.is_joint) {
            let prefix = format!("{}/", thing.name);
            let joints = things.iter().take(if thing.group == "figure" { usize::MAX } else { 0 });
            let joints = joints.filter(|joint| {
                joint.is_joint && joint.name.starts_with(&prefix) && by_table.contains_key(&joint.table)
            });
            let tables: Vec<&String> = [&thing.table].into_iter().chain(joints.map(|joint| &joint.table)).collect();
            let own = |table: &String| by_table.get(table).cloned().unwrap_or_default();
            for (place, &table) in tables.iter().enumerate() {
                let depth = usize::from(place > 0);
                let all = if place == 0 { tables.iter().flat_map(|table| own(table)).collect() } else { own(table) };
                let is_open = (place == 0 && thing.group == "figure") != flipped.contains(table);
                if all.is_empty() {
                    break;
                }
                let label = short_name(scene, table);
                let label = if place > 0 || ["node", ""].contains(&thing.group) {
                    label
                } else {
                    format!("{label} ({})", thing.group)
                };
                rows.push(Row { label, depth, table: table.clone(), is_open: Some(is_open), tracks: all });
                let row = |index: usize| Row {
                    label: number_name(scene, &tracks[index].path, table),
                    depth: depth + 1,
                    table: table.clone(),
                    is_open: None,
                    tracks: vec![index],
                };
                rows.extend(own(table).into_iter().filter(|_| is_open).map(row));
                if place == 0 && !is_open {
                    break;
                }
            }
        }
        Self { tracks, rows }
    }

    /// The times at which any of a row's tracks has a key, in order.
    pub(super) fn ticks(&self, row: &Row) -> Vec<Tick> {
        let mut lists: Vec<&Vec<Tick>> = row.tracks.iter().map(|&index| &self.tracks[index].ticks).collect();
        lists.dedup();
        let mut ticks: Vec<Tick> = lists.into_iter().flatten().copied().collect();
        ticks.sort_unstable();
        ticks.dedup();
        ticks
    }

    pub(super) fn is_still(&self, row: &Row, span: [Tick; 2]) -> bool {
        row.tracks.iter().all(|&index| self.tracks[index].is_still(span))
    }
}
