//! The scene's colliders, as Rapier's.

use std::f32::consts::TAU;

use anim_math::{Content, Rotation, Vec3};
use anim_particles::Shape;
use rapier3d::prelude::{
    ActiveHooks, PairFilterContext, PhysicsHooks, PhysicsWorld, RigidBodyHandle, SharedShape, SolverFlags,
};

use super::solids::{builder, origin, round_solid, rounded, solid, triangles};
use crate::Step;

/// To a body, a drum is this many planes. They are at most a thousandth of its radius outside it.
const STAVES: u16 = 72;

/// Gives a collider's body its shape, if that has changed.
pub(super) fn reshape(
    physics: &mut PhysicsWorld,
    handle: RigidBodyHandle,
    (shape, scale): (&Shape, Vec3),
    is_choosy: bool,
) {
    let digest = ((shape, rounded(scale)), is_choosy).content_hash();
    let old = physics.bodies[handle].colliders().to_vec();
    if old.first().is_some_and(|&first| physics.colliders[first].user_data == digest) {
        return;
    }
    let wall = |normal: Vec3, point: Vec3| builder(SharedShape::halfspace(normal)).translation(point);
    let parts = match shape {
        Shape::Plane { normal, .. } => {
            vec![wall((*normal / scale).normalize_or(normal.normalize_or(Vec3::Y)), Vec3::ZERO)]
        }
        Shape::Room(bounds) => {
            let inwards = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
            inwards.map(|normal| wall(normal, normal * bounds.size() * scale.abs() * -0.5)).collect()
        }
        Shape::Drum { ends, radius } => {
            let (half, radius) = round_solid(*ends, *radius, scale);
            let axis = half.normalize_or(Vec3::Y);
            let across = half.normalize_or(Vec3::Y).any_orthonormal_vector();
            let stave = |index: u16| {
                let inwards = Rotation::from_axis_angle(axis, TAU * f32::from(index) / f32::from(STAVES)) * across;
                wall(inwards, inwards * -radius)
            };
            (0..STAVES).map(stave).chain([wall(axis, -half), wall(-axis, half)]).collect()
        }
        Shape::Mesh(tree) => triangles(tree.mesh(), scale).map(builder).into_iter().collect(),
        _ => vec![builder(solid(shape, scale))],
    };
    old.into_iter().for_each(|collider| drop(physics.remove_collider(collider)));
    let hooks = if is_choosy { ActiveHooks::FILTER_CONTACT_PAIRS } else { ActiveHooks::empty() };
    for mut part in parts {
        part.position.translation += origin(shape) * scale;
        physics.insert_collider(part.user_data(digest).active_hooks(hooks).density(0.0), Some(handle));
    }
}

/// Lets bodies through a collider that does not list them.
pub(super) struct Choices<'a> {
    pub(super) step: &'a Step,
    pub(super) bodies: &'a [RigidBodyHandle],
}

impl PhysicsHooks for Choices<'_> {
    fn filter_contact_pair(&self, pair: &PairFilterContext<'_>) -> Option<SolverFlags> {
        let [first, second] = [pair.rigid_body1?, pair.rigid_body2?];
        let lets_through = |obstacle: RigidBodyHandle, body: RigidBodyHandle| {
            let chosen = (pair.bodies[obstacle].user_data as usize)
                .checked_sub(1)
                .and_then(|index| self.step.colliders[index].1.as_ref());
            chosen.is_some_and(|chosen| !chosen.iter().any(|&index| self.bodies[index] == body))
        };
        (!lets_through(first, second) && !lets_through(second, first)).then(SolverFlags::default)
    }
}
