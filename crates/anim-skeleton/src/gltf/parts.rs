//! Meshes, materials and skins.

use std::collections::BTreeMap;
use std::sync::Arc;

use anim_math::{Affine3, Vec2, Vec3};
use anim_mesh::{Material, Mesh, Paint, Texture, Wrapping};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::texture::WrappingMode;
use gltf::json::validation::Checked;
use gltf::json::{self, Index, Node};

use super::buffers::{Load, fetch};
use super::{Buffers, Result, invalid, item, nodes};
use crate::{Bone, JointId, Model, Morph, Part, Skin};

struct Reader<'a, 'b> {
    buffers: &'a Buffers<'a>,
    load: &'a mut Load<'b>,
    /// By image; none where it cannot be read.
    textures: BTreeMap<usize, Option<Arc<Texture>>>,
    /// By mesh and primitive, so that nodes share them.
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
    let mut reader = Reader { buffers, load, textures: BTreeMap::new(), meshes: BTreeMap::new(), warnings: Vec::new() };
    for (node, &joint) in root.nodes.iter().zip(&model.listed).filter(|(_, joint)| is_shown[joint.index()]) {
        model.parts.extend(reader.parts_of(node, joint, &model.listed)?);
    }
    model.warnings = reader.warnings;
    Ok(())
}

fn attribute(primitive: &Primitive, semantic: Semantic) -> Option<Index<json::Accessor>> {
    primitive.attributes.get(&Checked::Valid(semantic)).copied()
}

impl Reader<'_, '_> {
    fn parts_of(&mut self, node: &Node, joint: JointId, listed: &[JointId]) -> Result<Vec<Part>> {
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
            parts.push(Part { joint, skin: skin.flatten(), ..part });
        }
        Ok(parts)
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
        let (normals, paint) =
            (vectors(attribute(primitive, Semantic::Normals))?, self.paint(primitive, shape.triangles())?);
        let shape = shape.with_normals(&normals);
        let morph = |target: &json::mesh::MorphTarget| {
            Ok(Morph { normal_offsets: vectors(target.normals)?, ..Morph::new(vectors(target.positions)?) })
        };
        let morphs = primitive.targets.iter().flatten().map(morph).collect::<Result<_>>()?;
        let mesh = Arc::new(if paint == Paint::default() { shape } else { shape.with_paint(paint) });
        Ok(Some(Part { normals, morphs, ..Part::new(joint, mesh) }))
    }

    fn paint(&mut self, primitive: &Primitive, triangles: &[[u32; 3]]) -> Result<Paint> {
        let (root, mut paint) = (self.buffers.root, Paint::default());
        if let Some(colors) = attribute(primitive, Semantic::Colors(0)) {
            let (numbers, width) = self.buffers.numbers(colors, &[3, 4])?;
            paint.tints = numbers.chunks(width).map(|color| anim_math::DVec3::from_slice(color).as_vec3()).collect();
        }
        let Some(index) = primitive.material else { return Ok(paint) };
        let given = item(&root.materials, "materials", index)?;
        let base = &given.pbr_metallic_roughness;
        let mut material = Material::new(Vec3::from_slice(&base.base_color_factor.0).clamp(Vec3::ZERO, Vec3::ONE));
        // A factor means nothing without the texture that it multiplies, and only the base colour's is read.
        material.roughness = base.metallic_roughness_texture.is_none().then(|| base.roughness_factor.0.clamp(0.0, 1.0));
        if given.emissive_texture.is_none() {
            material.emission = Vec3::from(given.emissive_factor.0).clamp(Vec3::ZERO, Vec3::ONE);
        }
        if let Some(info) = &base.base_color_texture
            && let Some(places) = attribute(primitive, Semantic::TexCoords(info.tex_coord))
        {
            let (texture, places) =
                (item(&root.textures, "textures", info.index)?, self.buffers.elements::<Vec2, 2>(places)?);
            material.texture = self.texture(texture.source)?;
            if let Some(sampler) =
                texture.sampler.map(|sampler| item(&root.samplers, "samplers", sampler)).transpose()?
            {
                material.wrapping = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
                    Checked::Valid(WrappingMode::ClampToEdge) => Wrapping::Clamp,
                    Checked::Valid(WrappingMode::MirroredRepeat) => Wrapping::Mirror,
                    _ => Wrapping::Repeat,
                });
            }
            let place = |vertex: u32| places.get(vertex as usize).copied().unwrap_or_default();
            paint.coordinates = triangles.iter().map(|triangle| triangle.map(place)).collect();
        }
        paint.materials.push(material);
        Ok(paint)
    }

    /// A picture that cannot be read is only a warning.
    fn texture(&mut self, index: Index<json::Image>) -> Result<Option<Arc<Texture>>> {
        if !self.textures.contains_key(&index.value()) {
            let bytes = match self.buffers.root.images.get(index.value()).map(|image| (image.buffer_view, &image.uri)) {
                Some((Some(view), _)) => Ok(self.buffers.view(view)?.0.to_vec()),
                Some((_, Some(address))) => fetch(address, self.load),
                _ => Err("has no data".to_owned()),
            };
            let texture =
                bytes.and_then(|bytes| Texture::decode(bytes).map_err(|error| format!("is left out: {error}")));
            let texture =
                texture.map_err(|fault| self.warnings.push(invalid("images", index.value(), fault).to_string()));
            self.textures.insert(index.value(), texture.ok().map(Arc::new));
        }
        Ok(self.textures[&index.value()].clone())
    }

    /// None where the primitive has no weights.
    fn skin(
        &self,
        index: Index<json::Skin>,
        primitive: &Primitive,
        vertices: usize,
        listed: &[JointId],
    ) -> Result<Option<Skin>> {
        let (skin, fault) =
            (item(&self.buffers.root.skins, "skins", index)?, |fault: &str| invalid("skins", index.value(), fault));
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
