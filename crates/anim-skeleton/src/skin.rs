//! Meshes that joints carry and bend.

use std::collections::BTreeMap;
use std::sync::Arc;

use anim_math::{Affine3, Placement, Rotation, Vec3};
use anim_mesh::Mesh;

use crate::JointId;

/// How the joints that share a vertex are blended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Skinning {
    /// The mean of where each would put it, as glTF asks. A twisted limb pinches.
    #[default]
    Linear,
    /// The mean of their rigid motions (Kavan and others 2008), which keeps a twisted limb's volume.
    DualQuaternion,
}

/// A joint's hold on a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bone {
    /// The joint.
    pub joint: JointId,
    /// The map from the mesh's frame to the joint's, in the pose in which they were bound.
    pub inverse_bind: Affine3,
}

impl Bone {
    /// The hold of `joint`, as it was bound.
    pub const fn new(joint: JointId, inverse_bind: Affine3) -> Self {
        Self { joint, inverse_bind }
    }
}

/// Which bones move each vertex.
#[derive(Clone, Debug, PartialEq)]
pub struct Skin {
    pub(crate) bones: Vec<Bone>,
    /// For each vertex, `width` bones by index, with weights that add up to 1.
    pub(crate) influences: Vec<(u16, f32)>,
    pub(crate) width: usize,
}

/// Why bones and weights make no [`Skin`]. Vertices and bones are numbered from 0.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum SkinError {
    #[error("there are no bones")]
    NoBones,
    #[error("{influences} weights cannot be dealt out {width} to a vertex")]
    Uneven { influences: usize, width: usize },
    #[error("vertex {vertex} follows bone {bone}, which does not exist")]
    NoSuchBone { vertex: usize, bone: u16 },
    #[error("vertex {vertex} has a weight of {weight}")]
    Weight { vertex: usize, weight: f32 },
}

impl Skin {
    /// `influences` has `width` pairs of a bone's index and a weight for each vertex. The weights are normalised, and a
    /// vertex with none follows the first bone. The index beside a weight of zero is ignored.
    pub fn new(bones: Vec<Bone>, width: usize, mut influences: Vec<(u16, f32)>) -> Result<Self, SkinError> {
        if bones.is_empty() {
            return Err(SkinError::NoBones);
        }
        if influences.len().checked_rem(width) != Some(0) {
            return Err(SkinError::Uneven { influences: influences.len(), width });
        }
        for (index, &(bone, weight)) in influences.iter().enumerate() {
            if !(0.0..f32::INFINITY).contains(&weight) {
                return Err(SkinError::Weight { vertex: index / width, weight });
            }
            if weight > 0.0 && usize::from(bone) >= bones.len() {
                return Err(SkinError::NoSuchBone { vertex: index / width, bone });
            }
        }
        for vertex in influences.chunks_mut(width) {
            let total: f32 = vertex.iter().map(|influence| influence.1).sum();
            vertex.iter_mut().for_each(|own| *own = if own.1 > 0.0 { (own.0, own.1 / total) } else { (0, 0.0) });
            vertex[0].1 += f32::from(total == 0.0);
        }
        Ok(Self { bones, influences, width })
    }

    /// Its bones, whether or not they move any vertex.
    pub fn bones(&self) -> &[Bone] {
        &self.bones
    }
}

/// A mesh of a [`Model`](crate::Model).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Part {
    /// Empty where the file gives none.
    pub name: String,
    /// What carries it, unless it has a skin, and whose morph weights it takes.
    pub joint: JointId,
    /// The mesh at rest.
    pub mesh: Arc<Mesh>,
    /// One for each vertex, or none, and then they follow from the faces.
    pub normals: Vec<Vec3>,
    /// One for each vertex, or none: the way across its normal map, and 1 or -1 for the side that is up.
    pub tangents: Vec<(Vec3, f32)>,
    /// The places of its copies in the joint's frame. With none, there is one copy, at the joint.
    pub instances: Vec<Affine3>,
    /// What bends it.
    pub skin: Option<Skin>,
    /// Its other shapes.
    pub morphs: Vec<Morph>,
}

/// Another shape of a [`Part`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Morph {
    /// Empty where the file gives none.
    pub name: String,
    /// What it adds to each position at a weight of 1.
    pub offsets: Vec<Vec3>,
    /// The same for normals; may be empty.
    pub normal_offsets: Vec<Vec3>,
    /// The same for tangents; may be empty.
    pub tangent_offsets: Vec<Vec3>,
    /// Where no clip sets it.
    pub weight: f32,
}

impl Morph {
    /// One with a weight of 0.
    pub fn new(offsets: Vec<Vec3>) -> Self {
        Self { name: String::new(), offsets, normal_offsets: Vec::new(), tangent_offsets: Vec::new(), weight: 0.0 }
    }
}

impl Part {
    /// A rigid mesh on a joint.
    pub fn new(joint: JointId, mesh: Arc<Mesh>) -> Self {
        let (normals, tangents, instances, morphs) = Default::default();
        Self { name: String::new(), joint, mesh, normals, tangents, instances, skin: None, morphs }
    }

    /// The same parts on the joints that `joint` gives for their own, whose frames are their own joints' mapped by
    /// `change`. That may turn and scale evenly. Parts that shared a mesh still do.
    pub fn all_moved(parts: &[Self], joint: impl Fn(JointId) -> JointId, change: Affine3) -> Vec<Self> {
        let mut meshes = BTreeMap::new();
        let moved = |part: &Self| {
            let mut part = Self { joint: joint(part.joint), ..part.clone() };
            if let Some(skin) = &mut part.skin {
                let moved = |bone: &Bone| Bone { joint: joint(bone.joint), inverse_bind: change * bone.inverse_bind };
                skin.bones = skin.bones.iter().map(moved).collect();
            } else if change != Affine3::IDENTITY {
                part.change_vectors(change);
                let mesh =
                    meshes.entry(Arc::as_ptr(&part.mesh)).or_insert_with(|| Arc::new(part.mesh.transformed(change)));
                part.mesh = Arc::clone(mesh);
            }
            part
        };
        parts.iter().map(moved).collect()
    }

    /// All but its mesh.
    fn change_vectors(&mut self, change: Affine3) {
        let turn = change.matrix3 * change.matrix3.x_axis.length_recip();
        for morph in &mut self.morphs {
            morph.offsets.iter_mut().for_each(|offset| *offset = change.matrix3 * *offset);
            morph
                .normal_offsets
                .iter_mut()
                .chain(&mut morph.tangent_offsets)
                .for_each(|offset| *offset = turn * *offset);
        }
        let directions = self.normals.iter_mut().chain(self.tangents.iter_mut().map(|tangent| &mut tangent.0));
        directions.for_each(|direction| *direction = turn * *direction);
        self.instances.iter_mut().for_each(|place| *place = change * *place * change.inverse());
    }

    /// Each vertex's strongest joint, and its place in that joint's frame.
    pub fn bound_vertices(&self) -> impl Iterator<Item = (JointId, Vec3)> {
        self.mesh.positions().iter().enumerate().map(|(vertex, &position)| {
            let strongest = self.skin.as_ref().and_then(|skin| {
                let influences = skin.influences.get(vertex * skin.width..(vertex + 1) * skin.width)?;
                Some(skin.bones[usize::from(influences.iter().max_by(|a, b| a.1.total_cmp(&b.1))?.0)])
            });
            strongest.map_or((self.joint, position), |bone| (bone.joint, bone.inverse_bind.transform_point3(position)))
        })
    }

    /// The mapping to the world of each of its copies, given the one that [`Part::posed`] returns.
    pub fn copies(&self, affine: Affine3) -> impl Iterator<Item = Affine3> {
        self.instances.iter().map(move |&place| affine * place).chain(self.instances.is_empty().then_some(affine))
    }

    /// The mesh in a pose, and the mapping from it to the world. `world` gives a joint's frame, and `weight` the
    /// weight of a morph target, if something sets it.
    pub fn posed(
        &self,
        world: impl Fn(JointId) -> Affine3,
        weight: impl Fn(usize) -> Option<f32>,
        skinning: Skinning,
    ) -> (Arc<Mesh>, Affine3) {
        if self.skin.is_none() && self.morphs.is_empty() {
            return (self.mesh.clone(), world(self.joint));
        }
        let mut positions = self.mesh.positions().to_vec();
        let mut normals = self.normals.clone();
        for (target, morph) in self.morphs.iter().enumerate() {
            let weight = weight(target).unwrap_or(morph.weight);
            let offsets = positions.iter_mut().zip(&morph.offsets).chain(normals.iter_mut().zip(&morph.normal_offsets));
            offsets.for_each(|(vector, offset)| *vector += *offset * weight);
        }
        if let Some(skin) = &self.skin {
            let bones: Vec<Affine3> = skin.bones.iter().map(|bone| world(bone.joint) * bone.inverse_bind).collect();
            let screws: Vec<Screw> =
                bones.iter().filter(|_| skinning == Skinning::DualQuaternion).map(Screw::of).collect();
            for (vertex, (position, influences)) in
                positions.iter_mut().zip(skin.influences.chunks(skin.width)).enumerate()
            {
                let affine = match skinning {
                    Skinning::Linear => mean(influences, |bone| bones[bone]),
                    Skinning::DualQuaternion => Screw::blend(&screws, influences),
                };
                *position = affine.transform_point3(*position);
                if let Some(normal) = normals.get_mut(vertex) {
                    let [x, y, z] = [0, 1, 2].map(|axis| affine.matrix3.col(axis));
                    *normal = y.cross(z) * normal.x + z.cross(x) * normal.y + x.cross(y) * normal.z;
                }
            }
        }
        // A skinned mesh's own node does not move it.
        let affine = if self.skin.is_some() { Affine3::IDENTITY } else { world(self.joint) };
        (Arc::new(self.mesh.with_positions(positions).with_normals(&normals)), affine)
    }
}

fn mean(influences: &[(u16, f32)], of: impl Fn(usize) -> Affine3) -> Affine3 {
    influences.iter().filter(|influence| influence.1 > 0.0).fold(Affine3::ZERO, |sum, &(bone, weight)| {
        let own = of(bone.into());
        Affine3 { matrix3: sum.matrix3 + own.matrix3 * weight, translation: sum.translation + own.translation * weight }
    })
}

/// A bone's motion as a unit dual quaternion, after whatever stretch it has.
struct Screw {
    /// The vector and the scalar of the real part, and of the dual part.
    parts: [(Vec3, f32); 2],
    stretch: Affine3,
}

impl Screw {
    fn of(affine: &Affine3) -> Self {
        let rotation = Placement { affine: *affine, rotation: Rotation::IDENTITY }.without_shear().rotation;
        let shift = affine.translation;
        let [x, y, z, scalar] = rotation.to_xyzw();
        let vector = Vec3::new(x, y, z);
        let dual = ((shift * scalar + shift.cross(vector)) * 0.5, shift.dot(vector) * -0.5);
        Self {
            parts: [(vector, scalar), dual],
            stretch: Affine3::from_mat3(rotation.inverse().to_matrix() * affine.matrix3),
        }
    }

    fn blend(screws: &[Self], influences: &[(u16, f32)]) -> Affine3 {
        let strongest = influences.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |influence| influence.0);
        let pivot = screws[usize::from(strongest)].parts[0];
        let mut sums = [(Vec3::ZERO, 0.0); 2];
        for &(bone, weight) in influences {
            let parts = screws[usize::from(bone)].parts;
            // A quaternion and its negative are one rotation, and would cancel.
            let weight = weight.copysign(parts[0].0.dot(pivot.0) + parts[0].1 * pivot.1);
            sums.iter_mut()
                .zip(parts)
                .for_each(|(sum, part)| *sum = (sum.0 + part.0 * weight, sum.1 + part.1 * weight));
        }
        let [(vector, scalar), (dual_vector, dual_scalar)] = sums;
        let shift = (dual_vector * scalar - vector * dual_scalar + vector.cross(dual_vector)) * 2.0;
        let matrix3 = Rotation::from_xyzw_or_identity([vector.x, vector.y, vector.z, scalar]).to_matrix();
        let rigid = Affine3 { matrix3, translation: shift / (vector.length_squared() + scalar * scalar) };
        rigid * mean(influences, |bone| screws[bone].stretch)
    }
}
