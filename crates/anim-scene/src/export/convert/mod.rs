//! A scene as a BVH, glTF or OBJ file.

mod error;
mod losses;
mod morphs;
mod motion;
mod obj;
mod shapes;
mod stage;

use std::ops::Range;
use std::path::{Path, PathBuf};

use anim_document::{is_read_only, replace_file};
use anim_math::{Affine3, Mat3, Rotation, Vec3};
use anim_skeleton::{Bvh, Clip, Model, PositionChannels, write_bvh};

use super::{Existing, Stamp};
use crate::{Cause, Diagnostic, Protected, Result, Scene};
use error::ReadBack;
use losses::Losses;
use morphs::Deformation;
use motion::Rig;

/// What is changed on the way. By default, nothing.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Conversion {
    /// The scene's frames that are kept; all if none.
    pub frames: Option<Range<u32>>,
    /// The one time that is kept instead. For an OBJ file it is otherwise that of the first frame.
    pub at: Option<f64>,
    /// Another number of frames a second.
    pub fps: Option<f64>,
    /// Multiplies every length.
    pub scale: Option<f32>,
    /// The axis that is to be up.
    pub up: Option<Vec3>,
    /// Whether it replaces a file that is read-only, or that no conversion made. It never replaces one that it reads.
    pub overwrites: bool,
}

/// What a conversion cost.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Converted {
    /// The frames that were written.
    pub frames: usize,
    /// The farthest that a joint of the written file, or its shape, is from its true place, in the file's units. It is
    /// measured by reading the file back, at each of the scene's own frames and halfway between them.
    pub worst_error: f32,
    /// That joint.
    pub joint: String,
    /// The scene's frame at which it is, or after which.
    pub frame: u32,
    /// Whether it is halfway to the next frame.
    pub is_between_frames: bool,
    /// What the written file does not keep.
    pub warnings: Vec<String>,
}

/// A conversion of one scene, with nothing left to choose.
struct Job<'a> {
    scene: &'a Scene,
    conversion: &'a Conversion,
    /// The scene's own.
    frames: Range<u32>,
    /// The scene's time at the first frame that is written.
    start: f64,
    /// The frames that are written, and the seconds from one to the next.
    count: usize,
    frame_time: f64,
    turn: Rotation,
    scale: f32,
    stamp: Stamp,
}

/// A file that is ready to be written.
struct Output {
    path: PathBuf,
    bytes: Vec<u8>,
    /// False for a picture, which is passed on as it is.
    is_stamped: bool,
}

impl Conversion {
    /// What is at `path`, beside what it would write there. An `.obj` that lacks one of its other files is stale.
    pub fn existing(&self, scene: &Scene, path: &Path) -> Existing {
        let Some(bytes) = contents(path) else { return Existing::Nothing };
        match self.stamp(scene).compare_sealed(&bytes) {
            Existing::Current if obj::lacks_a_file(path, &bytes) => Existing::Stale,
            existing => existing,
        }
    }

    fn stamp(&self, scene: &Scene) -> Stamp {
        let Self { frames, at, fps, scale, up, overwrites: _ } = self;
        let frames = frames.clone().unwrap_or(0..scene.frames());
        let name = scene.inputs().next().and_then(Path::file_name);
        let numbers = [*at, *fps, scale.map(f64::from)].map(|number| number.unwrap_or(f64::NAN));
        let stamp =
            Stamp::new(scene.digest(), name.map_or(0, |name| anim_math::hash_bytes(name.as_encoded_bytes()) as u32))
                .with(frames.start)
                .with(frames.end);
        // A picture that has become allowed changes the file.
        let withheld = scene.assets().withheld_count();
        numbers.into_iter().fold(stamp, Stamp::with).with(up.unwrap_or_default()).with(withheld)
    }

    /// Writes `.bvh`, `.glb` or `.obj`, by the path's extension. An `.obj` gets an `.mtl` and its pictures beside it.
    pub fn write(&self, scene: &Scene, path: &Path) -> Result<Converted> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let job = Job::new(self, scene, extension == "glb")?;
        let inputs = Protected::new(scene.inputs());
        let make = match extension.as_str() {
            "bvh" => Job::bvh,
            "glb" => Job::glb,
            "obj" => Job::obj,
            other => {
                return Err(refused(&format!(
                    "`.{other}` cannot be written; the choices are `.bvh`, `.glb` and `.obj`"
                ))
                .with_help("poses are written to `.npy` and `.npz`, on the command line by `pose -o`"));
            }
        };
        job.check_place(path, &inputs)?;
        let (mut outputs, converted) = make(&job, path)?;
        outputs.iter_mut().filter(|output| output.is_stamped).for_each(|output| Stamp::seal(&mut output.bytes));
        outputs.retain(|output| output.path == path || !output.is_there());
        outputs.iter().try_for_each(|output| job.check_place(&output.path, &inputs))?;
        outputs.iter().try_for_each(|output| replace_file(&output.path, &output.bytes))?;
        Ok(converted)
    }
}

impl Output {
    fn is_there(&self) -> bool {
        contents(&self.path).is_some_and(|bytes| bytes == self.bytes)
    }
}

impl<'a> Job<'a> {
    /// A clip that `is_timed` has a length rather than frames, so that of a whole scene runs to the scene's very end.
    fn new(conversion: &'a Conversion, scene: &'a Scene, is_timed: bool) -> Result<Self> {
        let frames = conversion.frames.clone().unwrap_or(0..scene.frames());
        scene.check_frames(&frames)?;
        let fps = conversion.fps.unwrap_or(scene.fps());
        let scale = conversion.scale.unwrap_or(1.0);
        if !(1e-3..=1e6).contains(&fps) {
            return Err(refused("the frame rate has limits of 0.001 and 1000000"));
        }
        if !(1e-9..=1e9).contains(&scale) {
            return Err(refused("the scale has limits of 1e-9 and 1e9"));
        }
        let start = conversion.at.map_or(Ok(scene.time_of(frames.start)), |time| scene.checked_time(time))?;
        let is_whole = is_timed && conversion.frames.is_none() && !scene.is_bare();
        let end = match conversion.at {
            Some(_) => start,
            // An expression need have no value at the very end.
            None if is_whole && scene.keyed_at(scene.duration()).is_ok() => scene.duration(),
            None => scene.time_of(frames.end - 1),
        };
        let count = ((end - start) * fps + 0.5) as usize + 1;
        let turn = conversion.up.map_or(Rotation::IDENTITY, |up| quarter_turns(scene.up(), up));
        Ok(Self {
            scene,
            conversion,
            frames,
            start,
            count,
            frame_time: 1.0 / fps,
            turn,
            scale,
            stamp: conversion.stamp(scene),
        })
    }

    fn check_place(&self, path: &Path, inputs: &Protected) -> Result<()> {
        inputs.check(path)?;
        let Some(bytes) = contents(path).filter(|_| !self.conversion.overwrites) else { return Ok(()) };
        let why = match self.stamp.compare_sealed(&bytes) {
            _ if is_read_only(path) => "is read-only",
            Existing::Foreign => "looks like an original, since no conversion left it as it is",
            _ if self.looks_like_a_wildcard(path, &bytes) => {
                "was converted from another file, as the one beside it was"
            }
            _ => return Ok(()),
        };
        Err(refused(&format!("`{}` {why}", path.display()))
            .with_help("give `--overwrite` to replace it, or another name"))
    }

    /// Whether the input and the output are two of a folder of converted files, as `convert *.glb` gives them.
    fn looks_like_a_wildcard(&self, output: &Path, bytes: &[u8]) -> bool {
        let is_beside = |input: &&Path| (input.parent(), input.extension()) == (output.parent(), output.extension());
        let input = self.scene.inputs().next().filter(is_beside).and_then(contents);
        input.is_some_and(|input| Stamp::of_sealed(&input).is_some())
            && Stamp::of_sealed(bytes).is_some_and(|old| old.extent != self.stamp.extent)
    }

    /// The map from the scene's space to the file's.
    fn change(&self) -> Affine3 {
        Affine3::from_mat3(Mat3::from_cols_array(&self.turn.to_matrix().to_cols_array().map(f32::round)) * self.scale)
    }

    fn is_bare(&self) -> bool {
        self.scene.is_bare()
    }

    fn in_the_files_space(&self, model: Model) -> Result<Model> {
        if model.skeleton.joints().is_empty() {
            return Err(refused("the scene has no nodes to write"));
        }
        Ok(if self.change() == Affine3::IDENTITY { model } else { model.converted(self.turn, self.scale) })
    }

    fn bvh(&self, path: &Path) -> Result<(Vec<Output>, Converted)> {
        let failed = |error: &dyn std::fmt::Display| Diagnostic::io("write", path, error);
        let rig = Rig::of_nodes(self)?;
        let model = self.in_the_files_space(Model::new(rig.skeleton.clone(), vec![rig.record(self, false)?]))?;
        let mut bytes = Vec::new();
        write_bvh(&mut bytes, &model.skeleton, &model.clips[0]).map_err(|error| failed(&error))?;
        self.stamp.mark_bvh(&mut bytes);

        let bvh = Bvh::parse(&String::from_utf8_lossy(&bytes)).map_err(|error| failed(&error))?;
        let added_roots = bvh.skeleton().joints().len() - model.skeleton.joints().len();
        let pairs = model.skeleton.depth_first().zip(bvh.skeleton().ids().skip(added_roots));
        let joints = pairs.map(|(own, read)| (rig.nodes[own.index()], read)).collect();
        let read = ReadBack {
            skeleton: bvh.skeleton(),
            clip: &bvh.clip(PositionChannels::Replace),
            joints,
            has_scales: false,
        };
        let converted = Converted { warnings: Losses::in_bvh(self).into_warnings(), ..read.measure(self)? };
        Ok((vec![Output { path: path.to_owned(), bytes, is_stamped: true }], converted))
    }

    fn glb(&self, path: &Path) -> Result<(Vec<Output>, Converted)> {
        let failed = |error: &dyn std::fmt::Display| Diagnostic::io("write", path, error);
        let mut rig = Rig::of_nodes(self)?;
        let mut losses = Losses::in_glb(self);
        let mut model = Model::default();
        stage::add(self, &mut rig, &mut model);
        let deformations = shapes::add(self, &mut rig, &mut model, &mut losses)?;
        model.clips = rig.clips(self, &deformations, &mut losses)?;
        (model.skeleton, model.copyright) = (rig.skeleton, self.copyright());
        model.generator = self.stamp.to_string();
        losses.of_materials(model.lost_in_glb());
        let model = self.in_the_files_space(model)?;
        let mut bytes = Vec::new();
        model.write_glb(&mut bytes).map_err(|error| failed(&error))?;

        let read =
            Model::from_gltf(&bytes, |_| Err(std::io::ErrorKind::NotFound.into())).map_err(|error| failed(&error))?;
        let still = Clip::record(&read.skeleton, 1.0, 1, |_, _| ());
        // The scene's motion comes first, unless there was none to write.
        let clip = read.clips.first().filter(|_| !model.clips[0].is_empty()).unwrap_or(&still);
        let joints = rig.nodes.iter().copied().zip(read.listed.iter().copied()).collect();
        let frames = if model.clips[0].is_empty() { 1 } else { self.count };
        let mut measured = ReadBack { skeleton: &read.skeleton, clip, joints, has_scales: true }.measure(self)?;
        for Deformation { worst, .. } in deformations {
            measured = if worst.worst_error > measured.worst_error { worst } else { measured };
        }
        Ok((
            vec![Output { path: path.to_owned(), bytes, is_stamped: true }],
            Converted { frames, warnings: losses.into_warnings(), ..measured },
        ))
    }

    /// That of each figure's file, once.
    fn copyright(&self) -> String {
        let notices = self.scene.hierarchy().characters.iter().map(|character| &*character.file.model.copyright);
        let notices: std::collections::BTreeSet<&str> = notices.filter(|notice| !notice.is_empty()).collect();
        Vec::from_iter(notices).join("; ")
    }
}

/// None if there is no ordinary file. One that cannot be read is empty.
fn contents(path: &Path) -> Option<Vec<u8>> {
    path.is_file().then(|| anim_document::read_bytes(path).unwrap_or_default())
}

fn refused(why: &str) -> Diagnostic {
    Diagnostic::new(Cause::Input, why)
}

/// The turn from one signed axis to another that takes axes to axes.
fn quarter_turns(from: Vec3, to: Vec3) -> Rotation {
    if from == -to {
        Rotation::from_axis_angle(Vec3::new(from.y, from.z, from.x), std::f32::consts::PI)
    } else {
        Rotation::between(from, to)
    }
}
