//! Every mesh of a draw list, whether an instance or a particle.

use std::sync::Arc;

use anim_math::{Affine3, Mat3, Rotation, Vec2, Vec3};
use anim_mesh::{Footprint, Mesh};

use super::{Coverage, Material};
use crate::{Checker, Color, DrawList, Look, ObjectId, Particle, SurfaceMaterial};

pub(crate) struct Placed<'a> {
    pub(crate) mesh: &'a Arc<Mesh>,
    /// The map from its frame to the world.
    pub(crate) affine: Affine3,
    /// The same for its normals, which it leaves at any length.
    pub(crate) normal_matrix: Mat3,
    /// Its mesh and that map after the seconds of the list's motion.
    pub(crate) later: (&'a Mesh, Affine3),
    pub(crate) color: Color,
    pub(crate) given: &'a SurfaceMaterial,
    /// What [`Material::all`] gives.
    materials: Arc<[Material<'a>]>,
    pub(crate) checker: Option<&'a Checker>,
    pub(crate) object: Option<ObjectId>,
}

impl<'a> Placed<'a> {
    pub(crate) fn all(list: &'a DrawList) -> Vec<Self> {
        let mut all = Vec::new();
        for instance in list.meshes.iter().filter(|instance| instance.material.opacity > 0.0) {
            let crate::Instance { mesh, affine, color, material, checker, object, later } = instance;
            all.push(Self {
                mesh,
                affine: *affine,
                normal_matrix: cofactors(affine.matrix3),
                later: later.as_ref().map_or((mesh, *affine), |(mesh, affine)| (mesh, *affine)),
                color: *color,
                given: material,
                materials: Material::all(mesh.paint(), material, material.opacity).collect(),
                checker: checker.as_ref(),
                object: *object,
            });
        }
        let seconds = list.motion.map_or(0.0, |motion| motion.seconds);
        for swarm in &list.swarms {
            let Look::Mesh(mesh) = &swarm.look else { continue };
            let materials = |opacity: f32| Material::all(mesh.paint(), &swarm.material, opacity).collect();
            let solid: Arc<[Material<'_>]> = materials(1.0);
            let place = |particle: &Particle| {
                let affine = heading(particle);
                Self {
                    mesh,
                    affine,
                    normal_matrix: cofactors(affine.matrix3),
                    later: (mesh, Affine3 { translation: affine.translation + particle.velocity * seconds, ..affine }),
                    color: particle.color,
                    given: &swarm.material,
                    materials: if particle.opacity < 1.0 { materials(particle.opacity) } else { solid.clone() },
                    checker: None,
                    object: swarm.object,
                }
            };
            all.extend(swarm.particles.iter().filter(|particle| particle.opacity > 0.0).map(place));
        }
        all
    }

    /// A triangle's material.
    #[inline(always)]
    pub(crate) fn material(&self, triangle: u32) -> &Material<'a> {
        let choice = self.mesh.paint().and_then(|paint| paint.choices.get(triangle as usize));
        &self.materials[choice.map_or(0, |&choice| choice as usize).min(self.materials.len() - 1)]
    }

    /// Those that its triangles may have.
    pub(crate) fn materials(&self) -> &[Material<'a>] {
        let has_choices = self.mesh.paint().is_some_and(|paint| !paint.choices.is_empty());
        if has_choices { &self.materials } else { &self.materials[..1] }
    }

    /// Whether every triangle is opaque from both sides.
    pub(crate) fn is_plain(&self) -> bool {
        self.materials().iter().all(|material| material.coverage == Coverage::Opaque && !material.is_one_sided)
    }

    /// Whether its map turns its faces inside out.
    pub(crate) fn is_mirrored(&self) -> bool {
        self.affine.matrix3.determinant() < 0.0
    }

    /// Whether a cutout is there at the `shares` of a triangle's second corner and its third, which `steps` blur.
    pub(crate) fn is_kept(&self, triangle: u32, cutoff: f32, shares: Vec2, steps: [Vec2; 2]) -> bool {
        let index = triangle as usize;
        let footprint = Footprint { center: shares, steps };
        self.mesh.paint().is_none_or(|paint| paint.color_at(index, self.mesh.triangles()[index], footprint).1 >= cutoff)
    }
}

fn heading(particle: &Particle) -> Affine3 {
    let facing =
        particle.orientation.unwrap_or_else(|| Rotation::looking(-particle.velocity.normalize_or(Vec3::Z), Vec3::Y));
    let turn: Mat3 = (facing * Rotation::from_axis_angle(Vec3::Z, particle.turn)).to_matrix();
    Affine3::from_mat3_translation(turn * particle.radius, particle.center)
}

/// These turn normals as the inverse transpose does, and exist for a flattened mesh too.
fn cofactors(Mat3 { x_axis: x, y_axis: y, z_axis: z }: Mat3) -> Mat3 {
    Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y))
}
