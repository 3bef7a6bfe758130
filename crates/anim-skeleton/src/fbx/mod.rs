//! FBX, binary or text, through ufbx. It keeps its own units and axes.
//!
//! A node's pivots, offsets and turns before and after become one transform, and each take becomes a clip.

mod clips;
mod materials;
mod parts;

use std::io;

use anim_math::{Affine3, DVec3, Rotation, Transform, Vec3};
use ufbx::{AllocatorOpts, CoordinateAxis, ErrorType, FileFormat, InheritModeHandling, LoadOpts};

use crate::skeleton::{MOST_JOINTS, MOST_LEVELS};
use crate::{Joint, JointId, Model, Resource};

/// The bytes that ufbx may take for a scene, and again while it works.
const MOST_MEMORY: usize = 1 << 30;

/// Why bytes are not an FBX file that can be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum FbxError {
    #[error("it is not an FBX file")]
    OtherFormat,
    #[error("it unpacks past the limit of 1 GB")]
    TooLarge,
    #[error("it is past the limits of {MOST_JOINTS} nodes and {MOST_LEVELS} levels")]
    TooManyNodes,
    #[error("it is damaged: {0}")]
    Damaged(String),
    #[error("`{name}` {fault}")]
    Invalid { name: String, fault: String },
}

type Result<T> = std::result::Result<T, FbxError>;

impl From<ufbx::Error> for FbxError {
    fn from(error: ufbx::Error) -> Self {
        match error.type_ {
            ErrorType::EmptyFile | ErrorType::UnrecognizedFileFormat => Self::OtherFormat,
            ErrorType::OutOfMemory | ErrorType::MemoryLimit => Self::TooLarge,
            ErrorType::NodeDepthLimit => Self::TooManyNodes,
            _ => Self::Damaged(error.description.to_lowercase()),
        }
    }
}

fn invalid(element: &ufbx::Element, fault: impl Into<String>) -> FbxError {
    FbxError::Invalid { name: element.name.to_string(), fault: fault.into() }
}

fn allocator() -> AllocatorOpts {
    AllocatorOpts { memory_limit: MOST_MEMORY, ..AllocatorOpts::default() }
}

/// Each node's joint, by its `typed_id`. The file's own root has none.
struct Joints(Vec<Option<JointId>>);

impl Joints {
    fn of(&self, node: &ufbx::Node) -> Option<JointId> {
        self.0[node.element.typed_id as usize]
    }
}

impl Model {
    /// Reads an `.fbx` file. `load` gives the bytes of a picture that is not in it, by its path from this one's folder.
    pub fn from_fbx(file: &[u8], mut load: impl FnMut(&str) -> io::Result<Vec<u8>>) -> Result<Self> {
        let options = LoadOpts {
            temp_allocator: allocator(),
            result_allocator: allocator(),
            node_depth_limit: MOST_LEVELS as u32,
            inherit_mode_handling: InheritModeHandling::Compensate,
            scale_helper_name: "scale".into(),
            clean_skin_weights: true,
            use_blender_pbr_material: true,
            no_format_from_extension: true,
            ..LoadOpts::default()
        };
        let scene = ufbx::load_memory(file, options).map_err(|error| match FbxError::from(error) {
            FbxError::OtherFormat if file.starts_with(b"Kaydara FBX") => {
                FbxError::Damaged("it may be cut short".to_owned())
            }
            other => other,
        })?;
        if scene.metadata.file_format != FileFormat::Fbx {
            return Err(FbxError::OtherFormat);
        }
        if scene.nodes.len() > MOST_JOINTS {
            return Err(FbxError::TooManyNodes);
        }
        let mut model = Self {
            unit: Some(scene.settings.unit_meters as f32).filter(|unit| unit.is_normal() && *unit > 0.0),
            up: axis(scene.settings.axes.up),
            unread: unread(&scene),
            ..Self::default()
        };
        let joints = model.add_nodes(&scene)?;
        parts::read(&scene, &joints, &mut |name, _: Resource| load(name), &mut model)?;
        model.clips = scene
            .anim_stacks
            .iter()
            .map(|take| clips::read(&scene, take, &joints, &model.skeleton))
            .collect::<Result<_>>()?;
        // Programs leave an empty take before the real ones.
        model.clips.sort_by_key(|clip| clip.is_empty());
        Ok(model)
    }

    fn add_nodes(&mut self, scene: &ufbx::Scene) -> Result<Joints> {
        let mut joints = Joints(vec![None; scene.nodes.len()]);
        let mut waiting: Vec<(&ufbx::Node, _)> = vec![(&scene.root_node, None)];
        while let Some((node, parent)) = waiting.pop() {
            if !node.is_root {
                let rest = transform(&node.local_transform);
                if !(rest.translation.is_finite() && rest.scale.is_finite()) {
                    return Err(invalid(&node.element, "holds a number that is not finite"));
                }
                let name = Some(node.element.name.to_string()).filter(|name| !name.is_empty());
                let name = name.unwrap_or_else(|| format!("#{}", self.listed.len()));
                self.listed.push(self.skeleton.push(Joint::new(name, parent, rest)));
                joints.0[node.element.typed_id as usize] = self.listed.last().copied();
            }
            waiting.extend(node.children.iter().rev().map(|child| (&**child, joints.of(node))));
        }
        Ok(joints)
    }
}

fn unread(scene: &ufbx::Scene) -> Vec<String> {
    let kinds = [
        (scene.cameras.iter().any(|own| !own.element.instances.is_empty()), "its cameras"),
        (!scene.lights.is_empty(), "its lights"),
        (!scene.constraints.is_empty(), "its constraints"),
        (!scene.nurbs_surfaces.is_empty() || !scene.nurbs_curves.is_empty(), "its NURBS"),
        (!scene.cache_deformers.is_empty(), "its geometry caches"),
        (scene.nodes.iter().any(|node| node.mesh.is_some() && !node.visible), "its hidden meshes"),
    ];
    kinds.into_iter().filter(|kind| kind.0).map(|kind| kind.1.to_owned()).collect()
}

fn axis(axis: CoordinateAxis) -> Option<Vec3> {
    Some(match axis {
        CoordinateAxis::PositiveX => Vec3::X,
        CoordinateAxis::NegativeX => Vec3::NEG_X,
        CoordinateAxis::PositiveY => Vec3::Y,
        CoordinateAxis::NegativeY => Vec3::NEG_Y,
        CoordinateAxis::PositiveZ => Vec3::Z,
        CoordinateAxis::NegativeZ => Vec3::NEG_Z,
        CoordinateAxis::Unknown => return None,
    })
}

fn vector(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> Vec3 {
    DVec3::new(x, y, z).as_vec3()
}

fn rotation(ufbx::Quat { x, y, z, w }: ufbx::Quat) -> Rotation {
    Rotation::from_xyzw_or_identity([x, y, z, w].map(|part| part as f32))
}

fn transform(own: &ufbx::Transform) -> Transform {
    Transform { translation: vector(own.translation), rotation: rotation(own.rotation), scale: vector(own.scale) }
}

fn affine(own: &ufbx::Matrix) -> Affine3 {
    let ufbx::Matrix { m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23 } = *own;
    Affine3::from_cols_array(&[m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23].map(|part| part as f32))
}
