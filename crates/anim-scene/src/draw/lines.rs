//! Grids, paths and bones.

use anim_math::{Rotation, Vec3};
use anim_raster::Line;
use anim_skeleton::JointId;

use crate::{Model, Result, State};
use anim_model::tables::line::{Bones, Grid, LineKind, Lines, Path};

/// A longer path takes every second frame, or third, and so on.
const MOST_PATH_POINTS: f64 = 400.0;

/// `zoom` is the picture's size over the scene's own.
pub(super) fn lines(state: &State<'_>, table: &Lines, zoom: f32) -> Result<Vec<Line>> {
    let (segments, is_on_top) = match &table.kind {
        LineKind::Grid(grid) => (grid_segments(state, grid), false),
        LineKind::Path(path) => (path_segments(state, path)?, false),
        LineKind::Bones(bones) => (bones_segments(state, bones), bones.on_top),
    };
    let mut model = Line::new([Vec3::ZERO; 2], state.get(table.color));
    (model.opacity, model.width, model.is_on_top) =
        (state.get(table.opacity), state.get(table.width) * zoom, is_on_top);
    let line = |ends: [Vec3; 2]| {
        let mut line = model;
        line.ends = ends;
        line
    };
    Ok(segments.into_iter().map(line).collect())
}

fn grid_segments(state: &State<'_>, grid: &Grid) -> Vec<[Vec3; 2]> {
    let frame = state.frame(grid.node).affine;
    let spacing = state.get(grid.spacing);
    let squares = grid.squares as i32;
    // A bare capture may have another axis up.
    let level = Rotation::between(if grid.node.is_none() { state.model.up() } else { Vec3::Y }, Vec3::Y).inverse();
    let point = |x: i32, z: i32| frame.transform_point3(level * Vec3::new(x as f32, 0.0, z as f32) * spacing);
    (-squares..=squares)
        .flat_map(|at| [[point(at, -squares), point(at, squares)], [point(-squares, at), point(squares, at)]])
        .collect()
}

/// Its inner points are at fixed times, so that the line lies still as it grows.
fn path_segments(state: &State<'_>, path: &Path) -> Result<Vec<[Vec3; 2]>> {
    let scene = state.model;
    let before = state.get(path.before);
    let after = state.get(path.after);
    let start = (state.time - before).max(0.0);
    let end = (state.time + after).min(scene.duration());
    let step = ((before + after).min(scene.duration()) * scene.fps() / MOST_PATH_POINTS).ceil().max(1.0) / scene.fps();
    let inner = ((start / step) as u64 + 1..).map(|index| index as f64 * step).take_while(|&time| time < end);
    let place = |time: f64| Ok(state.again(time)?.frame(Some(path.node)).position());
    let points = [start].into_iter().chain(inner).chain([end]).map(place).collect::<Result<Vec<_>>>()?;
    Ok(points.windows(2).filter(|pair| pair[0] != pair[1]).map(|pair| [pair[0], pair[1]]).collect())
}

fn bones_segments(state: &State<'_>, bones: &Bones) -> Vec<[Vec3; 2]> {
    let hierarchy = state.model.hierarchy();
    let mut segments = Vec::new();
    let figure =
        bones.figure.as_ref().and_then(|name| hierarchy.characters.iter().find(|figure| figure.name.text == name.text));
    for &id in figure.map_or(&hierarchy.listed, |figure| &figure.nodes) {
        let parent = hierarchy.skeleton.joints()[id.index()].parent.filter(|&parent| hierarchy.node(parent).is_some());
        let place = |id: JointId| state.world(id).position();
        segments.extend(parent.map(|parent| [place(parent), place(id)]));
    }
    for character in
        hierarchy.characters.iter().filter(|own| figure.is_none_or(|figure| figure.name.text == own.name.text))
    {
        for (joint, &id) in character.skeleton().joints().iter().zip(&character.nodes) {
            let frame = state.world(id).affine;
            let unit = hierarchy.unit(id, &state.values);
            segments.extend(joint.tip.map(|tip| [frame.translation, frame.transform_point3(tip * unit)]));
        }
    }
    segments
}

/// The latest time of which a picture of `time` shows anything, since a path may run ahead.
pub(crate) fn latest_shown(model: &Model, time: f64) -> Result<f64> {
    let mut latest = time;
    let mut state = None;
    for (_, table) in &model.picture().lines {
        if let LineKind::Path(path) = &table.kind {
            let keyed = state.take().map_or_else(|| model.keyed_at(time), Ok)?;
            latest = latest.max(time + state.insert(keyed).get(path.after));
        }
    }
    Ok(latest.min(model.duration()))
}
