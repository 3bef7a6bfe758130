//! Meshes, with their skins and blend shapes.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anim_math::{Affine3, Vec2, Vec3};
use anim_mesh::{Mesh, Paint};
use ufbx::{BlendChannel, Node, SkinDeformer};

use super::materials::Materials;
use super::{Joints, Result, affine, invalid, vector};
use crate::model::Load;
use crate::{Bone, JointId, Model, Morph, Part, Skin};

/// The most bones that move one vertex. The weakest beyond those are left out.
const MOST_INFLUENCES: usize = 16;

pub(super) fn read(scene: &ufbx::Scene, joints: &Joints, load: &mut Load<'_>, model: &mut Model) -> Result<()> {
    let mut materials = Materials::new(load);
    // Nodes that show a mesh alike share it.
    let mut known = BTreeMap::<_, Part>::new();
    for node in scene.nodes.iter().filter(|node| node.visible) {
        let Some((joint, mesh)) = joints.of(node).zip(node.mesh.as_ref()).filter(|own| own.1.num_triangles > 0) else {
            continue;
        };
        let used: Vec<u32> = node.materials.iter().map(|own| own.element.typed_id).collect();
        let key = (mesh.element.typed_id, used, affine(&node.geometry_to_node).to_cols_array().map(f32::to_bits));
        let part = match known.get(&key).filter(|part| part.skin.is_none()) {
            Some(part) => Part { joint, ..part.clone() },
            None => part(node, mesh, joint, joints, &mut materials)?,
        };
        model.parts.push(part.clone());
        known.entry(key).or_insert(part);
    }
    model.warnings = materials.warnings;
    Ok(())
}

/// A mesh's triangles. FBX gives each corner its own normal and colour, so a vertex is split where those differ.
struct Surface {
    /// Each triangle's corners, by their indices in the file, and its face.
    triangles: Vec<([usize; 3], usize)>,
    /// The same by vertex.
    faces: Vec<[u32; 3]>,
    /// A corner of each vertex.
    vertices: Vec<usize>,
}

impl Surface {
    fn of(mesh: &ufbx::Mesh, is_mirrored: bool) -> Self {
        let mut triangles = Vec::new();
        let mut corners = Vec::new();
        for (index, &face) in mesh.faces.iter().enumerate().filter(|own| own.1.num_indices >= 3) {
            let count = ufbx::triangulate_face_vec(&mut corners, mesh, face) as usize;
            let turned =
                |&[a, b, c]: &[u32; 3]| if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|own| own as usize);
            triangles.extend(corners.as_chunks().0.iter().take(count).map(|own| (turned(own), index)));
        }
        let mut vertices = Vec::new();
        let mut indices = HashMap::new();
        let mut vertex_of = |corner: usize| {
            let normal =
                mesh.vertex_normal.exists.then(|| vector(mesh.vertex_normal[corner]).to_array().map(f32::to_bits));
            let color = mesh.vertex_color.exists.then(|| color(mesh, corner).map(f32::to_bits));
            *indices.entry((mesh.vertex_indices[corner], normal, color)).or_insert_with(|| {
                vertices.push(corner);
                vertices.len() as u32 - 1
            })
        };
        let faces = triangles.iter().map(|own| own.0.map(&mut vertex_of)).collect();
        Self { triangles, faces, vertices }
    }
}

fn finite(number: f64) -> f32 {
    Some(number as f32).filter(|own| own.is_finite()).unwrap_or_default()
}

fn color(mesh: &ufbx::Mesh, corner: usize) -> [f32; 4] {
    let ufbx::Vec4 { x, y, z, w } = mesh.vertex_color[corner];
    [x, y, z, w].map(|part| finite(part).clamp(0.0, 1.0))
}

fn part(
    node: &Node,
    mesh: &ufbx::Mesh,
    joint: JointId,
    joints: &Joints,
    materials: &mut Materials<'_, '_>,
) -> Result<Part> {
    let deformer = mesh.skin_deformers.iter().find(|skin| !skin.clusters.is_empty());
    // A skin's bones take in the offset of a mesh from its node.
    let offset = if deformer.is_some() { Affine3::IDENTITY } else { affine(&node.geometry_to_node) };
    let surface = Surface::of(mesh, offset.matrix3.determinant() < 0.0);
    let corners = || surface.vertices.iter().copied();
    let originals: Vec<usize> = corners().map(|corner| mesh.vertex_indices[corner] as usize).collect();

    let positions = corners().map(|corner| offset.transform_point3(vector(mesh.vertex_position[corner]))).collect();
    let shape = Mesh::from_polygons(positions, &surface.faces)
        .map_err(|error| invalid(&node.element, format!("is wrong: {error}")))?;
    let turn = offset.matrix3.inverse().transpose();
    let normal = |corner| (turn * vector(mesh.vertex_normal[corner])).normalize_or_zero();
    let normals: Vec<Vec3> = corners().filter(|_| mesh.vertex_normal.exists).map(normal).collect();
    let shape = if normals.is_empty() { shape } else { shape.with_normals(&normals) };
    let paint = paint(node, mesh, &surface, materials);
    let shape = if paint == Paint::default() { shape } else { shape.with_paint(paint) };

    let skin = deformer.map(|own| skin(own, node, joint, joints, &originals)).transpose()?;
    let morphs = channels(mesh).flat_map(|channel| morphs(channel, offset, &originals)).collect();
    Ok(Part { name: node.element.name.to_string(), normals, skin, morphs, ..Part::new(joint, Arc::new(shape)) })
}

fn paint(node: &Node, mesh: &ufbx::Mesh, surface: &Surface, materials: &mut Materials<'_, '_>) -> Paint {
    let mut paint = Paint::default();
    paint.materials = node.materials.iter().map(|own| materials.read(own, mesh)).collect();
    if paint.materials.len() > 1 {
        paint.choices =
            surface.triangles.iter().map(|own| mesh.face_material.get(own.1).copied().unwrap_or(0)).collect();
    }
    let mut sets = mesh.uv_sets.iter().filter(|set| set.vertex_uv.exists).map(|set| {
        let place = |corner: usize| Vec2::new(finite(set.vertex_uv[corner].x), 1.0 - finite(set.vertex_uv[corner].y));
        surface.triangles.iter().map(|own| own.0.map(place)).collect()
    });
    paint.coordinates = sets.next().unwrap_or_default();
    paint.more_coordinates = sets.collect();
    // Under a texture, vertex colours are nearly always masks for some engine's shader.
    if mesh.vertex_color.exists && paint.materials.iter().all(|own| own.maps.iter().next().is_none()) {
        paint.tints = surface.vertices.iter().map(|&corner| Vec3::from_slice(&color(mesh, corner))).collect();
    }
    paint
}

/// `originals` are the file's indices of the vertices. One that no bone holds stays with its mesh's node.
fn skin(deformer: &SkinDeformer, node: &Node, joint: JointId, joints: &Joints, originals: &[usize]) -> Result<Skin> {
    let own_bone = Bone::new(joint, affine(&node.geometry_to_node));
    let bone = |cluster: &ufbx::SkinCluster| {
        let joint = cluster.bone_node.as_ref().and_then(|node| joints.of(node));
        joint.map_or(own_bone, |joint| Bone::new(joint, affine(&cluster.geometry_to_bone)))
    };
    let mut bones: Vec<Bone> = deformer.clusters.iter().map(|cluster| bone(cluster)).collect();
    if bones.len() >= usize::from(u16::MAX) || !bones.iter().all(|bone| bone.inverse_bind.is_finite()) {
        return Err(invalid(&node.element, "has a skin with too many bones, or with a number that is not finite"));
    }
    let width = deformer.max_weights_per_vertex.clamp(1, MOST_INFLUENCES);
    let mut influences = vec![(0, 0.0); width * originals.len()];
    for (own, &original) in influences.chunks_mut(width).zip(originals) {
        let held =
            deformer.vertices.get(original).map_or(0..0, |own| own.weight_begin..own.weight_begin + own.num_weights);
        let weights = held.map(|index| deformer.weights[index as usize]);
        own.iter_mut()
            .zip(weights)
            .for_each(|(own, given)| *own = (given.cluster_index as u16, finite(given.weight).max(0.0)));
        if own.iter().all(|own| own.1 == 0.0) {
            bones.resize(deformer.clusters.len() + 1, own_bone);
            own[0] = (deformer.clusters.len() as u16, 1.0);
        }
    }
    Skin::new(bones, width, influences)
        .map_err(|error| invalid(&node.element, format!("has a skin that cannot be used: {error}")))
}

pub(super) fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &BlendChannel> {
    mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels)
}

/// One for each shape that the channel passes through. The last has the channel's name.
fn morphs(channel: &BlendChannel, offset: Affine3, originals: &[usize]) -> Vec<Morph> {
    let morph = |(index, (key, weight)): (usize, (&ufbx::BlendKeyframe, f32))| {
        // Blender gives a shape a weight at each vertex.
        let moved = |&vertex: &usize| {
            let place = ufbx::get_blend_shape_offset_index(&key.shape, vertex) as usize;
            let weight = key.shape.offset_weights.get(place).map_or(1.0, |&weight| weight as f32);
            key.shape
                .position_offsets
                .get(place)
                .map_or(Vec3::ZERO, |&own| offset.transform_vector3(vector(own)) * weight)
        };
        let offsets = originals.iter().map(moved).map(|own| if own.is_finite() { own } else { Vec3::ZERO });
        // Maya puts the deformer's name first.
        let name = channel.element.name.rsplit('.').find(|part| part.parse::<u32>().is_err()).unwrap_or_default();
        let name = &channel.element.name[channel.element.name.rfind(name).unwrap_or(0)..];
        let name = if index + 1 == channel.keyframes.len() { name.to_owned() } else { format!("{name}-{index}") };
        Morph { name, weight, ..Morph::new(offsets.collect()) }
    };
    channel.keyframes.iter().zip(shape_weights(channel, channel.weight)).enumerate().map(morph).collect()
}

/// The weight of each of a channel's shapes, when it has this one. It goes straight from one shape to the next.
pub(super) fn shape_weights(channel: &BlendChannel, weight: f64) -> Vec<f32> {
    let mut stops: Vec<(f64, Option<usize>)> =
        channel.keyframes.iter().map(|key| key.target_weight).zip((0..).map(Some)).collect();
    stops.push((0.0, None));
    stops.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut weights = vec![0.0; channel.keyframes.len()];
    if let Some(pair) = stops.windows(2).find(|pair| weight <= pair[1].0).or(stops.windows(2).last()) {
        let share = finite((weight - pair[0].0) / (pair[1].0 - pair[0].0));
        for (stop, share) in pair.iter().zip([1.0 - share, share]) {
            stop.1.inspect(|&shape| weights[shape] = share);
        }
    }
    weights
}
