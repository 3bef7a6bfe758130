//! What the nodes of the default scene carry.

use std::collections::BTreeMap;
use std::sync::Arc;

use anim_math::{Affine3, Rotation, Transform, Vec2, Vec3};
use anim_mesh::{Mesh, Paint};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};

use super::json::{index, text};
use super::materials::Materials;
use super::{Buffers, INSTANCING, Load, Result, invalid, item, nodes, stage};
use crate::{Bone, JointId, Model, Morph, Part, Skin};

struct Reader<'a, 'b> {
    buffers: &'a Buffers<'a>,
    materials: Materials<'a, 'b>,
    /// The parts, by mesh and primitive, so that nodes share them.
    meshes: BTreeMap<(usize, usize), Option<Part>>,
    warnings: Vec<String>,
}

pub(super) fn read(buffers: &Buffers<'_>, load: &mut Load<'_>, model: &mut Model) -> Result<()> {
    let root = buffers.root;
    let mut is_shown = vec![root.scenes.is_empty(); model.listed.len()];
    if !root.scenes.is_empty() {
        for &node in &item(&root.scenes, "scenes", root.scene.unwrap_or(Index::new(0)))?.nodes {
            is_shown[item(&model.listed, "nodes", node)?.index()] = true;
        }
    }
    for (index, joint) in model.skeleton.joints().iter().enumerate() {
        is_shown[index] |= joint.parent.is_some_and(|parent| is_shown[parent.index()]);
    }
    let mut reader =
        Reader { buffers, materials: Materials::new(buffers, load), meshes: BTreeMap::new(), warnings: Vec::new() };
    for (node, &joint) in model.listed.iter().enumerate().filter(|(_, joint)| is_shown[joint.index()]) {
        model.parts.extend(reader.parts_of(node, joint, &model.listed)?);
        model.cameras.extend(stage::camera(buffers.json, node, joint));
        model.lights.extend(stage::light(buffers.json, node, joint));
    }
    model.warnings = [reader.warnings, reader.materials.warnings].concat();
    Ok(())
}

fn attribute(primitive: &Primitive, semantic: Semantic) -> Option<Index<json::Accessor>> {
    primitive.attributes.get(&Checked::Valid(semantic)).copied()
}

impl Reader<'_, '_> {
    fn parts_of(&mut self, node: usize, joint: JointId, listed: &[JointId]) -> Result<Vec<Part>> {
        let instances = self.instances(node)?;
        let node = &self.buffers.root.nodes[node];
        let (Some(index), mut parts) = (node.mesh, Vec::new()) else { return Ok(Vec::new()) };
        let mesh = item(&self.buffers.root.meshes, "meshes", index)?;
        for (number, primitive) in mesh.primitives.iter().enumerate() {
            if !self.meshes.contains_key(&(index.value(), number)) {
                let part = self.part(index.value(), primitive, joint)?;
                self.meshes.insert((index.value(), number), part);
            }
            let Some(mut part) = self.meshes[&(index.value(), number)].clone() else { continue };
            let weights = node.weights.as_ref().or(mesh.weights.as_ref()).into_iter().flatten();
            part.morphs.iter_mut().zip(weights).for_each(|(morph, &weight)| morph.weight = weight);
            let skin =
                node.skin.map(|skin| self.skin(skin, primitive, part.mesh.positions().len(), listed)).transpose()?;
            parts.push(Part { joint, skin: skin.flatten(), instances: instances.clone(), ..part });
        }
        Ok(parts)
    }

    /// The places of a node's copies of its mesh, from `EXT_mesh_gpu_instancing`.
    fn instances(&self, node: usize) -> Result<Vec<Affine3>> {
        let attributes = &self.buffers.json["nodes"][node]["extensions"][INSTANCING]["attributes"];
        let accessor = |name: &str| index(&attributes[name]).map(|own| Index::new(own.try_into().unwrap_or(u32::MAX)));
        let vectors = |name: &str| accessor(name).map_or(Ok(Vec::new()), |own| self.buffers.elements::<Vec3, 3>(own));
        let (translations, scales) = (vectors("TRANSLATION")?, vectors("SCALE")?);
        let rotations = accessor("ROTATION").map_or(Ok(Vec::new()), |own| self.buffers.elements(own))?;
        let place = |copy: usize| Transform {
            translation: translations.get(copy).copied().unwrap_or_default(),
            rotation: rotations.get(copy).copied().map_or(Rotation::IDENTITY, Rotation::from_xyzw_or_identity),
            scale: scales.get(copy).copied().unwrap_or(Vec3::ONE),
        };
        Ok((0..translations.len().max(rotations.len()).max(scales.len())).map(|copy| place(copy).to_affine()).collect())
    }

    /// None for points and lines.
    fn part(&mut self, mesh: usize, primitive: &Primitive, joint: JointId) -> Result<Option<Part>> {
        let buffers = self.buffers;
        let vectors =
            |accessor: Option<_>| accessor.map_or(Ok(Vec::new()), |accessor| buffers.elements::<Vec3, 3>(accessor));
        let positions = vectors(attribute(primitive, Semantic::Positions))?;
        let corners: Vec<u32> = match primitive.indices {
            Some(indices) => buffers.numbers(indices, &[1])?.0.into_iter().map(|index| index as u32).collect(),
            None => (0..positions.len() as u32).collect(),
        };
        let triangles: Vec<[u32; 3]> = match primitive.mode {
            Checked::Valid(Mode::Triangles) => corners.as_chunks().0.to_vec(),
            Checked::Valid(Mode::TriangleFan) => {
                corners.windows(2).skip(1).map(|edge| [edge[0], edge[1], corners[0]]).collect()
            }
            Checked::Valid(Mode::TriangleStrip) => corners
                .windows(3)
                .enumerate()
                .map(|(index, three)| [three[0], three[1 + index % 2], three[2 - index % 2]])
                .collect(),
            _ => Vec::new(),
        };
        if triangles.is_empty() || positions.is_empty() {
            self.warnings.push(format!("`meshes[{mesh}]` has a primitive with no triangles, which is left out"));
            return Ok(None);
        }
        let shape = Mesh::from_polygons(positions, &triangles)
            .map_err(|error| invalid("meshes", mesh, format!("is wrong: {error}")))?;
        let normals = vectors(attribute(primitive, Semantic::Normals))?;
        let paint = self.paint(primitive, shape.triangles())?;
        let shape = if normals.is_empty() { shape.flat() } else { shape.with_normals(&normals) };
        let tangents = attribute(primitive, Semantic::Tangents).map_or(Ok(Vec::new()), |own| buffers.elements(own))?;
        let tangents = tangents.into_iter().map(|[x, y, z, side]: [f32; 4]| (Vec3::new(x, y, z), side)).collect();
        let given = &buffers.json["meshes"][mesh];
        // VRM keeps the names on a primitive.
        let names = given["extras"].get("targetNames").unwrap_or(&given["primitives"][0]["extras"]["targetNames"]);
        let morph = |(index, target): (usize, &json::mesh::MorphTarget)| {
            Ok(Morph {
                name: text(&names[index]),
                normal_offsets: vectors(target.normals)?,
                tangent_offsets: vectors(target.tangents)?,
                ..Morph::new(vectors(target.positions)?)
            })
        };
        let morphs = primitive.targets.iter().flatten().enumerate().map(morph).collect::<Result<_>>()?;
        let mesh = Arc::new(if paint == Paint::default() { shape } else { shape.with_paint(paint) });
        Ok(Some(Part { name: text(&given["name"]), normals, tangents, morphs, ..Part::new(joint, mesh) }))
    }

    fn paint(&mut self, primitive: &Primitive, triangles: &[[u32; 3]]) -> Result<Paint> {
        let mut paint = Paint::default();
        if let Some(colors) = attribute(primitive, Semantic::Colors(0)) {
            let (numbers, width) = self.buffers.numbers(colors, &[3, 4])?;
            paint.tints = numbers.chunks(width).map(|color| anim_math::DVec3::from_slice(color).as_vec3()).collect();
            paint.opacities = numbers.chunks(width).filter_map(|color| Some(*color.get(3)? as f32)).collect();
        }
        let set = |accessor| {
            let places = self.buffers.elements::<Vec2, 2>(accessor)?;
            let place = |vertex: u32| places.get(vertex as usize).copied().unwrap_or_default();
            Ok(triangles.iter().map(|triangle| triangle.map(place)).collect())
        };
        let mut sets = (0..).map_while(|number| attribute(primitive, Semantic::TexCoords(number))).map(set);
        paint.coordinates = sets.next().transpose()?.unwrap_or_default();
        paint.more_coordinates = sets.collect::<Result<_>>()?;
        paint.materials.extend(primitive.material.map(|index| self.materials.read(index)).transpose()?);
        Ok(paint)
    }

    /// None where the primitive has no weights.
    fn skin(
        &self,
        index: Index<json::Skin>,
        primitive: &Primitive,
        vertices: usize,
        listed: &[JointId],
    ) -> Result<Option<Skin>> {
        let skin = item(&self.buffers.root.skins, "skins", index)?;
        let fault = |fault: &str| invalid("skins", index.value(), fault);
        let binds: Vec<Affine3> = match skin.inverse_bind_matrices {
            Some(matrices) => {
                self.buffers.elements::<[f32; 16], 16>(matrices)?.into_iter().map(nodes::affine).collect()
            }
            None => vec![Affine3::IDENTITY; skin.joints.len()],
        };
        if binds.len() < skin.joints.len() {
            return Err(fault("has fewer inverse bind matrices than joints"));
        }
        let bone = |(&node, inverse_bind)| Ok(Bone { joint: *item(listed, "nodes", node)?, inverse_bind });
        let bones = skin.joints.iter().zip(binds).map(bone).collect::<Result<_>>()?;
        let sets = (0..).map_while(|set| {
            attribute(primitive, Semantic::Joints(set)).zip(attribute(primitive, Semantic::Weights(set)))
        });
        let set =
            |(joints, weights)| Ok([self.buffers.elements::<[f32; 4], 4>(joints)?, self.buffers.elements(weights)?]);
        let sets = sets.map(set).collect::<Result<Vec<_>>>()?;
        if sets.iter().flatten().any(|list| list.len() != vertices) {
            return Err(fault("is used on a mesh with more or fewer weights than vertices"));
        }
        let of = |vertex: usize| {
            sets.iter().flat_map(move |[joints, weights]| {
                joints[vertex].map(|joint| joint as u16).into_iter().zip(weights[vertex])
            })
        };
        let skin = || Skin::new(bones, 4 * sets.len(), (0..vertices).flat_map(of).collect());
        (!sets.is_empty()).then(skin).transpose().map_err(|error| fault(&format!("cannot be used: {error}")))
    }
}
