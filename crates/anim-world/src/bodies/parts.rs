//! A body's parts, as Rapier's colliders.

use std::collections::BTreeMap;

use anim_math::{Bounds, Content, Transform, Vec3};
use anim_particles::Shape;
use rapier3d::prelude::{MassProperties, PhysicsWorld, Pose, RigidBodyHandle, SharedShape};

use super::solids::{builder, bulk_of, is_convex, origin, pieces, propped, rounded, solid, triangles};
use super::{Record, pose};
use crate::Part;

/// A part of a keyed body is moved if it is farther than this from its place, in metres and radians.
const SMALLEST_MOVE: f32 = 1e-5;

/// The shapes of free bodies that have been made in one step, with their inertias at unit density. Many bodies are
/// often alike, and cutting a mesh is slow.
#[derive(Default)]
pub(super) struct Shapes(BTreeMap<u128, (SharedShape, MassProperties)>);

fn digest(part: &Part) -> u128 {
    (&part.shape, rounded(part.frame.scale)).content_hash()
}

fn undress(physics: &mut PhysicsWorld, body: RigidBodyHandle) {
    physics.bodies[body].colliders().to_vec().into_iter().for_each(|own| drop(physics.remove_collider(own)));
}

impl Shapes {
    /// Gives a keyed body its `parts`, as far as those have changed. Its meshes are exact.
    pub(super) fn dress_keyed(&mut self, physics: &mut PhysicsWorld, body: RigidBodyHandle, parts: &[Part]) {
        let old = physics.bodies[body].colliders().to_vec();
        if !old.iter().map(|&own| physics.colliders[own].user_data).eq(parts.iter().map(digest)) {
            undress(physics, body);
            for part in parts {
                let hollow = match &part.shape {
                    Shape::Mesh(tree) if !is_convex(tree.mesh()) => triangles(tree.mesh(), part.frame.scale),
                    _ => None,
                };
                let collider = builder(hollow.unwrap_or_else(|| self.of(part).0)).density(0.0);
                physics.insert_collider(collider.position(place_of(part)).user_data(digest(part)), Some(body));
            }
            return;
        }
        for (handle, place) in old.into_iter().zip(parts.iter().map(place_of)) {
            let is_there = physics.colliders[handle].position_wrt_parent().is_some_and(|own| {
                own.translation.abs_diff_eq(place.translation, SMALLEST_MOVE)
                    && own.rotation.abs_diff_eq(place.rotation, SMALLEST_MOVE)
            });
            if !is_there {
                physics.colliders[handle].set_position_wrt_parent(place);
                physics.wake_up(body, true);
            }
        }
    }

    /// Gives a body that is let go its `parts` and its mass, and notes their volume and size.
    pub(super) fn dress_free(
        &mut self,
        physics: &mut PhysicsWorld,
        body: RigidBodyHandle,
        parts: &[Part],
        record: &mut Record,
    ) {
        undress(physics, body);
        let made: Vec<_> = parts.iter().map(|part| self.of(part)).collect();
        record.volume = made.iter().map(|own| own.1.mass()).sum();
        let is_dented = |part: &Part| matches!(&part.shape, Shape::Mesh(tree) if !is_convex(tree.mesh()));
        record.is_convex = u32::from(matches!(parts, [only] if !is_dented(only)));
        let mut bounds = Bounds::EMPTY;
        for (part, (shape, mut inertia)) in parts.iter().zip(made) {
            let own = shape.compute_aabb(&place_of(part));
            bounds = bounds.union(Bounds { min: own.mins, max: own.maxs });
            inertia.set_mass(record.mass * (inertia.mass() / record.volume), true);
            physics.insert_collider(builder(shape).position(place_of(part)).mass_properties(inertia), Some(body));
        }
        record.size = bounds.size().max(Vec3::ZERO).max_element();
    }

    fn of(&mut self, part: &Part) -> (SharedShape, MassProperties) {
        let make = || {
            let cut = match &part.shape {
                Shape::Mesh(tree) if !is_convex(tree.mesh()) => pieces(tree.mesh(), part.frame.scale),
                _ => None,
            };
            let shape = cut.unwrap_or_else(|| solid(&part.shape, part.frame.scale));
            let inertia = bulk_of(&shape, &part.shape, part.frame.scale);
            (propped(shape, inertia.local_com), inertia)
        };
        self.0.entry(digest(part)).or_insert_with(make).clone()
    }
}

/// Where a part's collider is on its body.
fn place_of(part: &Part) -> Pose {
    pose(&Transform { translation: part.frame.transform_point(origin(&part.shape)), ..part.frame })
}
