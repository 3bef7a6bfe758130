//! Nodes' poses as rows of numbers, and as NumPy's files.

use std::collections::BTreeMap;
use std::path::Path;

use anim_document::ModelKind;
use anim_math::{Rotation, Vec3};
use anim_media::array::{Array, Values, npy_bytes, npz_bytes};
use anim_model::assets::{Columns, POSES_MARK, PoseNote};
use anim_model::hierarchy::Character;
use anim_skeleton::JointId;
use rayon::prelude::*;

use crate::{Cause, Diagnostic, Result, Scene, State};

/// Times by nodes in a table.
const MOST_ROWS: usize = 100_000_000;

/// A position and a quaternion: x, y, z, qx, qy, qz, qw.
pub type PoseRow = [f32; 7];

/// What is taken of a scene's poses. By default, each node in the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Poses {
    /// Whether each node is in its parent's frame instead.
    pub is_local: bool,
    /// Whether each end site has a row too, after the nodes.
    pub has_end_sites: bool,
}

#[inline]
fn row(Vec3 { x, y, z }: Vec3, rotation: Rotation) -> PoseRow {
    let [qx, qy, qz, qw] = rotation.normalized().to_xyzw();
    [x, y, z, qx, qy, qz, qw].map(|part| part + 0.0)
}

impl Poses {
    /// The names and the parents of the rows, in the order of the file. Evenly spaced `times` give the rate.
    pub fn columns(self, scene: &Scene, times: &[f64]) -> Columns {
        let hierarchy = scene.hierarchy();
        let places: BTreeMap<JointId, i64> = hierarchy.listed.iter().copied().zip(0..).collect();
        let place = |id: JointId, skipped: usize| {
            hierarchy.skeleton.ancestry(id).skip(skipped).find_map(|own| places.get(&own).copied())
        };
        let nodes = hierarchy.listed.iter().map(|&id| (hierarchy.name_of(id).to_owned(), place(id, 1).unwrap_or(-1)));
        let joints = hierarchy.characters.iter().flat_map(|own| own.skeleton().joints().iter().zip(&own.nodes));
        let ends = joints.filter(|own| self.has_end_sites && own.0.tip.is_some());
        let ends = ends.map(|(_, &id)| (format!("{}/End Site", hierarchy.name_of(id)), place(id, 0).unwrap_or(-1)));
        let (names, parents) = nodes.chain(ends).unzip();
        let is_spaced = |step: f64| times.windows(2).all(|pair| ((pair[1] - pair[0]) / step - 1.0).abs() < 1e-4);
        let own_step = times.get(1).map(|second| second - times[0]).filter(|&step| step > 0.0 && is_spaced(step));
        let fps = own_step.filter(|_| !is_spaced(1.0 / scene.fps())).map_or(scene.fps(), f64::recip);
        Columns { names, parents, fps, is_local: self.is_local }
    }

    /// The rows of one time.
    pub fn rows(self, state: &State<'_>) -> Vec<PoseRow> {
        let mut rows: Vec<PoseRow> = match self.is_local {
            true => state.local_nodes().map(|(_, local)| row(local.translation, local.rotation)).collect(),
            false => state.nodes().map(|(_, world)| row(world.position(), world.rotation)).collect(),
        };
        rows.extend(state.end_sites().filter(|_| self.has_end_sites).map(|(_, world, tip)| match self.is_local {
            true => row(tip, Rotation::IDENTITY),
            false => row(world.affine.transform_point3(tip), world.rotation),
        }));
        rows
    }

    /// The rows of each of `times`, one time after another. `look` is shown, in any order, each state that has goals.
    pub fn table(self, scene: &Scene, times: &[f64], look: impl Fn(&State<'_>) + Sync) -> Result<Vec<PoseRow>> {
        let width = self.columns(scene, &[]).names.len();
        if times.len().saturating_mul(width) > MOST_ROWS {
            return Err(Diagnostic::new(
                Cause::Input,
                format!("the poses are past the limit of {MOST_ROWS} nodes times frames"),
            ));
        }
        let results = scene.playback().simulated_until(times.iter().copied().fold(0.0, f64::max))?;
        let mut table = vec![[0.0; 7]; times.len() * width];
        if let Some(figure) = self.straight_from_clip(scene) {
            let (model, clip) = (&figure.file.model, &figure.performance.clip);
            let buffers = || (model.skeleton.rest_pose(), Vec::new());
            let slabs = table.par_chunks_mut(width.max(1)).zip(times).with_min_len(64);
            slabs.for_each_init(buffers, |(local, world), (rows, &time)| {
                clip.sample(time, local).expect("a figure's clip is of its skeleton");
                model.skeleton.place(local, world);
                let placements = model.listed.iter().map(|joint| &world[joint.index()]);
                rows.iter_mut().zip(placements).for_each(|(own, world)| *own = row(world.position(), world.rotation));
            });
            return Ok(table);
        }
        let slabs = table.par_chunks_mut(width.max(1)).zip(times).with_min_len(16);
        let fill = |(rows, &time): (&mut [PoseRow], &f64)| {
            let state = scene.pose(time, &results)?;
            look(&state);
            rows.copy_from_slice(&self.rows(&state));
            Ok(())
        };
        slabs.map(fill).find_first(Result::is_err).unwrap_or(Ok(()))?;
        Ok(table)
    }

    /// The figure whose clip alone gives the rows. That is three times as quick as posing the scene's numbers, and has the
    /// same bits, unless a joint is turned at rest: the scene keeps that as angles.
    fn straight_from_clip(self, scene: &Scene) -> Option<&Character> {
        let figure = scene.plain_capture().filter(|_| self == Self::default())?;
        let is_unturned = figure.skeleton().joints().iter().all(|joint| joint.rest.rotation == Rotation::IDENTITY);
        let is_as_read = figure.table.up.is_none() && scene[figure.table.scale.id(0)].value() == 1.0;
        (is_unturned && is_as_read).then_some(figure)
    }

    /// An `.npz` file of the [`Poses::table`] if that is the `kind`, or else an `.npy` file with a note after its numbers.
    pub fn array(
        self,
        scene: &Scene,
        times: &[f64],
        kind: ModelKind,
        look: impl Fn(&State<'_>) + Sync,
    ) -> Result<Vec<u8>> {
        let table = self.table(scene, times, look)?;
        let note = PoseNote {
            columns: self.columns(scene, times),
            up: scene.up(),
            unit: scene.stated_unit(),
            scales: if self.is_local { self.scales(scene, times)? } else { Vec::new() },
        };
        if kind == ModelKind::Npz {
            return npz(&table, note);
        }
        let shape = vec![times.len(), note.columns.names.len(), 7];
        Ok([npy_bytes(&Array { shape, values: Values::Floats(table.into_flattened()) }), note.to_text().into_bytes()]
            .concat())
    }

    /// As a [`PoseNote`] has them.
    fn scales(self, scene: &Scene, times: &[f64]) -> Result<Vec<Vec3>> {
        let of_time = |&time: &f64| {
            let state = scene.at(time)?;
            let ends = state.end_sites().filter(|_| self.has_end_sites).map(|_| Vec3::ONE);
            Ok(state.local_nodes().map(|(_, local)| local.scale).chain(ends).collect())
        };
        let mut frames: Vec<Vec<Vec3>> = times.iter().map(of_time).collect::<Result<_>>()?;
        if frames.iter().all(|frame| *frame == frames[0]) {
            frames.truncate(1);
            frames.retain(|frame| frame.iter().any(|&scale| scale != Vec3::ONE));
        }
        Ok(frames.concat())
    }

    /// Refuses to replace an array that these did not write, such as a capture, unless it `overwrites`.
    pub fn check_place(path: &Path, overwrites: bool) -> Result<()> {
        if overwrites || !path.is_file() || anim_document::read_bytes(path).is_ok_and(|file| Self::is_own_array(&file))
        {
            return Ok(());
        }
        let refusal = Diagnostic::new(
            Cause::Input,
            format!("`{}` looks like an original, since it is no array of poses", path.display()),
        );
        Err(refusal.with_help("give another name, or delete it"))
    }

    /// Whether `file` is an array of poses as these write it.
    pub fn is_own_array(file: &[u8]) -> bool {
        file.ends_with(POSES_MARK.as_bytes()) || file.windows(7).take(128).any(|own| own == b", 7), }")
    }
}

fn npz(table: &[PoseRow], PoseNote { columns, up, unit, scales }: PoseNote) -> Result<Vec<u8>> {
    let count = columns.names.len();
    let by_node = |width: usize, values: Vec<f32>| Array {
        shape: vec![values.len() / (count * width).max(1), count, width],
        values: Values::Floats(values),
    };
    let part = |parts: std::ops::Range<usize>| {
        by_node(parts.len(), table.iter().flat_map(|row| &row[parts.clone()]).copied().collect())
    };
    let number = |value: f64| Array { shape: Vec::new(), values: Values::Doubles(vec![value]) };
    let [positions, rotations] =
        if columns.is_local { ["local_positions", "local_rotations"] } else { ["positions", "rotations"] };
    let mut arrays = vec![
        (positions, part(0..3)),
        (rotations, part(3..7)),
        ("names", Array { shape: vec![count], values: Values::Texts(columns.names) }),
        ("parents", Array { shape: vec![count], values: Values::Integers(columns.parents) }),
        ("fps", number(columns.fps)),
        ("up", Array { shape: vec![3], values: Values::Floats(up.to_array().into()) }),
    ];
    arrays.extend(unit.map(|unit| ("unit", number(unit.into()))));
    if !scales.is_empty() {
        arrays.push(("scales", by_node(3, scales.iter().flat_map(Vec3::to_array).collect())));
    }
    npz_bytes(&arrays, POSES_MARK).map_err(|error| Diagnostic::new(Cause::Io, error))
}
