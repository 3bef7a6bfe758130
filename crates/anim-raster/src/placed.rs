//! Every mesh of a draw list, whether an instance or a particle.

use anim_math::{Affine3, Mat3, Rotation, Vec3};
use anim_mesh::Mesh;

use crate::{Checker, Color, DrawList, Look, ObjectId, Particle, SurfaceMaterial};

pub(crate) struct Placed<'a> {
    pub(crate) mesh: &'a Mesh,
    /// The map from its frame to the world.
    pub(crate) affine: Affine3,
    pub(crate) color: Color,
    pub(crate) material: &'a SurfaceMaterial,
    pub(crate) checker: Option<&'a Checker>,
    pub(crate) object: Option<ObjectId>,
}

impl<'a> Placed<'a> {
    pub(crate) fn all(list: &'a DrawList) -> Vec<Self> {
        let mut all = Vec::new();
        for instance in &list.meshes {
            let crate::Instance { mesh, affine, color, material, checker, object } = instance;
            all.push(Self {
                mesh,
                affine: *affine,
                color: *color,
                material,
                checker: checker.as_ref(),
                object: *object,
            });
        }
        for swarm in &list.swarms {
            let (Look::Mesh(mesh), material, object) = (&swarm.look, &swarm.material, swarm.object) else { continue };
            let place = |particle: &Particle| Self {
                mesh,
                affine: heading(particle),
                color: particle.color,
                material,
                checker: None,
                object,
            };
            all.extend(swarm.particles.iter().filter(|particle| particle.opacity > 0.0).map(place));
        }
        all
    }
}

fn heading(particle: &Particle) -> Affine3 {
    let facing =
        particle.orientation.unwrap_or_else(|| Rotation::looking(-particle.velocity.normalize_or(Vec3::Z), Vec3::Y));
    let turn: Mat3 = (facing * Rotation::from_axis_angle(Vec3::Z, particle.turn)).to_matrix();
    Affine3::from_mat3_translation(turn * particle.radius, particle.center)
}
