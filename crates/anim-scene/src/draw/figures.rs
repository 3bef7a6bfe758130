//! The limbs of figures that have no meshes.

use anim_math::{Rotation, Transform, Vec3};
use anim_model::State;
use anim_model::hierarchy::Character;
use anim_model::tables::shape::CYLINDER;
use anim_raster::{DrawList, Instance, Look, Particle, Swarm};

use super::Subject;

/// A figure's limbs are drawn where it has no meshes, or they are asked for.
pub(super) fn shows_limbs(state: &State<'_>, character: &Character) -> bool {
    let thickness = character.table.thickness;
    let is_chosen = state.model[thickness.id(0)].origin().is_given() || state.model.is_animated(thickness.id(0));
    state.get(thickness) > 0.0 && (is_chosen || character.file.model.parts.is_empty())
}

/// Each limb as a cylinder between two balls.
pub(super) fn draw_limbs(state: &State<'_>, list: &mut DrawList) {
    for character in &state.model.hierarchy().characters {
        let color = state.get(character.table.color);
        let thickness = state.get(character.table.thickness);
        let material = character.table.material.at(&state.values);
        for limb in character.limbs.iter().filter(|_| shows_limbs(state, character)) {
            let (node, ends, radius) = state.model.hierarchy().capsule(character, limb, state);
            if !state.is_visible(node) {
                continue;
            }
            let affine = state.world(node).affine;
            let [from, to] = ends.map(|end| affine.transform_point3(end));
            let radius = radius * thickness * affine.matrix3.x_axis.length();
            let mut balls = Swarm::new(Look::Sphere, [from, to].map(|end| Particle::new(end, radius, color)).into());
            (balls.material, balls.object) = (material, Some(Subject::of_node(node)));
            balls.particles.iter_mut().for_each(|ball| ball.opacity = material.opacity);
            if let Some(axis) = (to - from).try_normalize() {
                let scale = Vec3::new(radius, from.distance(to), radius);
                let place =
                    Transform { translation: from.midpoint(to), rotation: Rotation::between(Vec3::Y, axis), scale };
                let mut rod = Instance::new(CYLINDER.clone(), place.to_affine(), color);
                (rod.material, rod.object) = (material, balls.object);
                list.meshes.push(rod);
            }
            list.swarms.push(balls);
        }
    }
}
