//! Grids, paths and bones.

use anim_math::{Rotation, Vec3};
use anim_raster::Line;
use anim_skeleton::JointId;

use crate::tables::line::{Bones, Grid, LineKind, Lines, Path};
use crate::{Result, State};

/// A longer path takes every second frame, or third, and so on.
const MOST_PATH_POINTS: f64 = 400.0;

impl State<'_> {
    /// `zoom` is the picture's size over the scene's own.
    pub(super) fn lines(&self, table: &Lines, zoom: f32) -> Result<Vec<Line>> {
        let (segments, is_on_top) = match &table.kind {
            LineKind::Grid(grid) => (self.grid(grid), false),
            LineKind::Path(path) => (self.path(path)?, false),
            LineKind::Bones(bones) => (self.bones(bones), bones.on_top),
        };
        let mut model = Line::new([Vec3::ZERO; 2], self.get(table.color));
        (model.opacity, model.width, model.is_on_top) =
            (self.get(table.opacity), self.get(table.width) * zoom, is_on_top);
        let line = |ends: [Vec3; 2]| {
            let mut line = model;
            line.ends = ends;
            line
        };
        Ok(segments.into_iter().map(line).collect())
    }

    fn grid(&self, grid: &Grid) -> Vec<[Vec3; 2]> {
        let (frame, spacing, squares) = (self.frame(grid.node).affine, self.get(grid.spacing), grid.squares as i32);
        // A bare capture may have another axis up.
        let level = Rotation::between(if grid.node.is_none() { self.scene.up() } else { Vec3::Y }, Vec3::Y).inverse();
        let point = |x: i32, z: i32| frame.transform_point3(level * Vec3::new(x as f32, 0.0, z as f32) * spacing);
        (-squares..=squares)
            .flat_map(|at| [[point(at, -squares), point(at, squares)], [point(-squares, at), point(squares, at)]])
            .collect()
    }

    /// Its inner points are at fixed times, so that the line lies still as it grows.
    fn path(&self, path: &Path) -> Result<Vec<[Vec3; 2]>> {
        let (scene, before, after) = (self.scene, self.get(path.before), self.get(path.after));
        let (start, end) = ((self.time - before).max(0.0), (self.time + after).min(scene.duration()));
        let step =
            ((before + after).min(scene.duration()) * scene.fps() / MOST_PATH_POINTS).ceil().max(1.0) / scene.fps();
        let inner = ((start / step) as u64 + 1..).map(|index| index as f64 * step).take_while(|&time| time < end);
        let place = |time: f64| Ok(self.again(time)?.frame(Some(path.node)).position());
        let points = [start].into_iter().chain(inner).chain([end]).map(place).collect::<Result<Vec<_>>>()?;
        Ok(points.windows(2).filter(|pair| pair[0] != pair[1]).map(|pair| [pair[0], pair[1]]).collect())
    }

    fn bones(&self, bones: &Bones) -> Vec<[Vec3; 2]> {
        let (hierarchy, mut segments) = (&self.scene.parts.hierarchy, Vec::new());
        let figure = bones
            .figure
            .as_ref()
            .and_then(|name| hierarchy.characters.iter().find(|figure| figure.name.text == name.text));
        for &id in figure.map_or(&hierarchy.listed, |figure| &figure.nodes) {
            let parent =
                hierarchy.skeleton.joints()[id.index()].parent.filter(|&parent| hierarchy.node(parent).is_some());
            let place = |id: JointId| self.world[id.index()].position();
            segments.extend(parent.map(|parent| [place(parent), place(id)]));
        }
        for character in
            hierarchy.characters.iter().filter(|own| figure.is_none_or(|figure| figure.name.text == own.name.text))
        {
            for (joint, &id) in character.skeleton().joints().iter().zip(&character.nodes) {
                let (frame, unit) = (self.world[id.index()].affine, hierarchy.unit(id, &self.values));
                segments.extend(joint.tip.map(|tip| [frame.translation, frame.transform_point3(tip * unit)]));
            }
        }
        segments
    }
}
