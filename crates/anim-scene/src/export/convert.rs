//! A scene as a BVH, glTF or OBJ file.

use std::ops::Range;
use std::path::Path;

use anim_math::{Affine3, Rotation, Vec3};
use anim_skeleton::{Bvh, Clip, Model, Skeleton, write_bvh};

use super::write_file;
use crate::{Cause, Diagnostic, Result, Scene};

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
}

/// What a conversion of motion cost.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Converted {
    /// The frames that were written.
    pub frames: usize,
    /// The farthest that a joint of the written file is from its true place, in the file's units. It is measured by
    /// reading the file back, at each of the scene's own frames.
    pub worst_error: f32,
    /// That joint.
    pub joint: String,
    /// The scene's frame at which it is.
    pub frame: u32,
    /// What the written file does not keep.
    pub warnings: Vec<String>,
}

impl Conversion {
    /// Writes `.bvh`, `.glb` or `.obj`, by the path's extension. Only motion has a cost to report.
    pub fn write(&self, scene: &Scene, path: &Path) -> Result<Option<Converted>> {
        let (failed, refused) = (
            |error: &dyn std::fmt::Display| Diagnostic::io("write", path, error),
            |why: &str| Diagnostic::new(Cause::Input, why),
        );
        let frames = self.frames.clone().unwrap_or(0..scene.frames());
        scene.check_frames(&frames)?;
        let (fps, scale) = (self.fps.unwrap_or(scene.fps()), self.scale.unwrap_or(1.0));
        if !((1e-3..=1e6).contains(&fps) && (1e-9..=1e9).contains(&scale)) {
            return Err(refused("the frame rate has limits of 0.001 and 1000000, and the scale of 1e-9 and 1e9"));
        }
        let start = self.at.map_or(Ok(scene.time_of(frames.start)), |time| scene.checked_time(time))?;
        let end = if self.at.is_some() { start } else { scene.time_of(frames.end - 1) };
        let turn = self.up.map_or(Rotation::IDENTITY, |up| quarter_turns(scene.up(), up));
        let change = Affine3::from_mat3(
            anim_math::Mat3::from_cols_array(&turn.to_matrix().to_cols_array().map(f32::round)) * scale,
        );
        let model = || {
            let model = scene.to_model(start, fps, ((end - start) * fps + 0.5) as usize + 1)?;
            if model.skeleton.joints().is_empty() {
                return Err(refused("the scene has no nodes to write"));
            }
            Ok(if change == Affine3::IDENTITY { model } else { model.converted(turn, scale) })
        };

        let (mut bytes, mut warnings) = (Vec::new(), Vec::new());
        let (written, skeleton, clip) =
            match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
                "obj" => {
                    let (state, joints) = (scene.at(start)?, scene.parts.hierarchy.skeleton.joints());
                    let mut shapes: Vec<_> =
                        state.shapes().map(|(id, shape)| (joints[id.index()].name.as_str(), shape)).collect();
                    let mut player = crate::Player::new(scene.clone());
                    for (id, system) in
                        scene.parts.effects.systems.iter().enumerate().filter(|own| own.1.appearance().is_none())
                    {
                        let surface = state.surface_of(system, &player.particles(crate::ParticleSystemId(id), start)?);
                        shapes.extend(surface.map(|surface| (system.name.text.as_str(), surface)));
                    }
                    if shapes.is_empty() {
                        return Err(
                            refused("there is no mesh to write").with_help("a skeleton goes to `.bvh` or `.glb`")
                        );
                    }
                    let meshes = shapes.iter().map(|(name, shape)| (*name, &*shape.mesh, change * shape.affine));
                    anim_mesh::write_obj(&mut bytes, meshes).map_err(|error| failed(&error))?;
                    return write_file(path, &bytes).map(|()| None);
                }
                "bvh" => {
                    let model = model()?;
                    write_bvh(&mut bytes, &model.skeleton, &model.clips[0]).map_err(|error| failed(&error))?;
                    let bvh = Bvh::parse(&String::from_utf8_lossy(&bytes)).map_err(|error| failed(&error))?;
                    let order = model.skeleton.depth_first().zip(bvh.skeleton().ids()).collect::<Vec<_>>();
                    ((model, order), bvh.skeleton().clone(), bvh.clip(anim_skeleton::PositionChannels::Replace))
                }
                "glb" => {
                    let model = model()?;
                    warnings = self.lost_in_glb(scene);
                    model.write_glb(&mut bytes).map_err(|error| failed(&error))?;
                    let mut read = Model::from_gltf(&bytes, |_| Err(std::io::ErrorKind::NotFound.into()))
                        .map_err(|error| failed(&error))?;
                    let order = model.skeleton.ids().zip(read.listed).collect();
                    let clip = read.clips.pop().unwrap_or_else(|| Clip::record(&read.skeleton, 1.0, 1, |_, _| ()));
                    ((model, order), read.skeleton, clip)
                }
                other => {
                    return Err(refused(&format!(
                        "`.{other}` cannot be written; the choices are `.bvh`, `.glb` and `.obj`"
                    )));
                }
            };
        let (model, order) = written;
        let mut worst = Converted {
            frames: model.clips[0].frames(),
            worst_error: 0.0,
            joint: String::new(),
            frame: frames.start,
            warnings,
        };
        let nodes: Vec<_> =
            scene.parts.hierarchy.skeleton.ids().filter(|&id| scene.parts.hierarchy.node(id).is_some()).collect();
        for frame in frames.filter(|_| self.at.is_none()) {
            let (state, found) =
                (scene.at(scene.time_of(frame))?, positions(&skeleton, &clip, scene.time_of(frame) - start));
            for (own, read) in &order {
                let error = change
                    .transform_point3(state.world[nodes[own.index()].index()].position())
                    .distance(found[read.index()]);
                if error > worst.worst_error {
                    (worst.worst_error, worst.frame) = (error, frame);
                    worst.joint.clone_from(&model.skeleton.joints()[own.index()].name);
                }
            }
        }
        write_file(path, &bytes).map(|()| Some(worst))
    }

    fn lost_in_glb(&self, scene: &Scene) -> Vec<String> {
        let is_look = |path: &str| match path.split_once('.') {
            Some(("node", rest)) => rest.contains(".shape.") || rest.contains(".color."),
            Some(("figure", rest)) => rest.ends_with(".scale") || rest.contains(".color."),
            _ => false,
        };
        let keyed = scene.properties().find(|(id, property)| scene.is_animated(*id) && is_look(property.path()));
        let keyed = keyed.filter(|_| self.at.is_none()).map(|(_, property)| {
            format!(
                "meshes keep their first size and colour, though `{}` is keyed; a node's `scale` is kept",
                property.path()
            )
        });
        let clips = scene.parts.hierarchy.characters.iter().map(|character| character.file.model.clips.len()).max();
        let clips = clips.filter(|&count| count > 1 && self.at.is_none());
        let clips = clips.map(|count| format!("one of the figure's {count} clips is written; `--clip` chooses it"));
        let tilted = (self.up.unwrap_or_else(|| scene.up()) != Vec3::Y)
            .then(|| "glTF has Y up, and this motion does not; `--up y` turns it".to_owned());
        let is_refined = scene.parts.hierarchy.characters.iter().flat_map(|own| &own.surfaces).any(Option::is_some);
        let caged = is_refined.then(|| "a figure is written without `subdivide`; an `.obj` has its surface".to_owned());
        [keyed, clips, tilted, caged].into_iter().flatten().collect()
    }
}

fn positions(skeleton: &Skeleton, clip: &Clip, time: f64) -> Vec<Vec3> {
    let mut world = Vec::new();
    skeleton.place(&clip.pose(skeleton, time), &mut world);
    world.iter().map(|joint| joint.position()).collect()
}

/// The turn from one signed axis to another that takes axes to axes.
fn quarter_turns(from: Vec3, to: Vec3) -> Rotation {
    if from == -to {
        Rotation::from_axis_angle(Vec3::new(from.y, from.z, from.x), std::f32::consts::PI)
    } else {
        Rotation::between(from, to)
    }
}
