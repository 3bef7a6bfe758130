//! Meshes that joints carry and bend.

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
    /// From the mesh's frame to the joint's, in the pose in which they were bound.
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
}

/// A mesh of a [`Model`](crate::Model).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Part {
    /// What carries it, unless it has a skin, and whose morph weights it takes.
    pub joint: JointId,
    /// At rest.
    pub mesh: Arc<Mesh>,
    /// One for each vertex, or none, and then they follow from the faces.
    pub normals: Vec<Vec3>,
    /// What bends it.
    pub skin: Option<Skin>,
    /// Its other shapes.
    pub morphs: Vec<Morph>,
}

/// Another shape of a [`Part`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Morph {
    /// What it adds to each position at a weight of 1.
    pub offsets: Vec<Vec3>,
    /// The same for normals; may be empty.
    pub normal_offsets: Vec<Vec3>,
    /// Where no clip sets it.
    pub weight: f32,
}

impl Morph {
    /// One with a weight of 0.
    pub fn new(offsets: Vec<Vec3>) -> Self {
        Self { offsets, normal_offsets: Vec::new(), weight: 0.0 }
    }
}

impl Part {
    /// A rigid mesh on a joint.
    pub fn new(joint: JointId, mesh: Arc<Mesh>) -> Self {
        Self { joint, mesh, normals: Vec::new(), skin: None, morphs: Vec::new() }
    }

    /// The same part on the joints that `joint` gives for its own, whose frames are its own joints' mapped by `change`.
    #[doc(hidden)]
    pub fn moved(&self, joint: impl Fn(JointId) -> JointId, change: Affine3) -> Self {
        let mut part = Self { joint: joint(self.joint), ..self.clone() };
        if let Some(skin) = &mut part.skin {
            skin.bones
                .iter_mut()
                .for_each(|bone| *bone = Bone { joint: joint(bone.joint), inverse_bind: change * bone.inverse_bind });
        } else if change != Affine3::IDENTITY {
            let morphs =
                part.morphs.iter_mut().flat_map(|morph| morph.offsets.iter_mut().chain(&mut morph.normal_offsets));
            morphs.chain(&mut part.normals).for_each(|vector| *vector = change.transform_vector3(*vector));
            let positions = self.mesh.positions().iter().map(|&position| change.transform_point3(position));
            part.mesh = Arc::new(self.mesh.with_positions(positions.collect()).with_normals(&part.normals));
        }
        part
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
        let (mut positions, mut normals) = (self.mesh.positions().to_vec(), self.normals.clone());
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
        let (rotation, shift) =
            (Placement { affine: *affine, rotation: Rotation::IDENTITY }.without_shear().rotation, affine.translation);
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
        let (pivot, mut sums) = (screws[usize::from(strongest)].parts[0], [(Vec3::ZERO, 0.0); 2]);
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
