//! Every mesh of a draw list, whether an instance or a particle.

use anim_math::{Affine3, Mat3, Rotation, Vec3};
use anim_mesh::Mesh;

use crate::{Checker, Color, DrawList, Finish, Look, ObjectId, Particle};

pub(crate) struct Placed<'a> {
    pub(crate) mesh: &'a Mesh,
    /// From its frame to the world.
    pub(crate) affine: Affine3,
    pub(crate) color: Color,
    pub(crate) finish: &'a Finish,
    pub(crate) checker: Option<&'a Checker>,
    pub(crate) object: Option<ObjectId>,
}

impl<'a> Placed<'a> {
    pub(crate) fn all(list: &'a DrawList) -> Vec<Self> {
        let mut all = Vec::new();
        for instance in &list.meshes {
            let crate::Instance { mesh, affine, color, finish, checker, object } = instance;
            all.push(Self { mesh, affine: *affine, color: *color, finish, checker: checker.as_ref(), object: *object });
        }
        for swarm in &list.swarms {
            let (Look::Mesh(mesh), finish, object) = (&swarm.look, &swarm.finish, swarm.object) else { continue };
            let place = |particle: &Particle| Self {
                mesh,
                affine: heading(particle),
                color: particle.color,
                finish,
                checker: None,
                object,
            };
            all.extend(swarm.particles.iter().filter(|particle| particle.opacity > 0.0).map(place));
        }
        all
    }
}

fn heading(particle: &Particle) -> Affine3 {
    let ahead = particle.velocity.normalize_or(Vec3::Z);
    let turn: Mat3 =
        (Rotation::looking(-ahead, Vec3::Y) * Rotation::from_axis_angle(Vec3::Z, particle.turn)).to_matrix();
    Affine3::from_mat3_translation(turn * particle.radius, particle.center)
}
