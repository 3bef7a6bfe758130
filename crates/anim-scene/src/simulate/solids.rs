//! Colliders and forces as rigid bodies meet them, and rigid bodies as particles meet them.

use std::sync::Arc;

use anim_math::{Bounds, Transform, Vec3};
use anim_mesh::TriangleTree;
use anim_particles::{Collider, Force, Shape};
use anim_skeleton::JointId;

use super::Effects;
use super::inputs::{Instants, frame, moving_collider};
use crate::property::Affected;
use crate::tables::shape::ShapeKind;
use crate::{Result, State};

/// A collider that nodes can meet.
pub(crate) struct Barrier<'a> {
    pub(crate) name: &'a str,
    pub(crate) collider: Collider,
    /// Those that it stops, if not all.
    pub(crate) nodes: Option<&'a [JointId]>,
}

/// Whether something acts on any node, and then on which, if not all.
fn nodes_of(affects: &Option<Affected>) -> Option<Option<&[JointId]>> {
    affects.as_ref().map_or(Some(None), |listed| (!listed.nodes.is_empty()).then_some(Some(&listed.nodes)))
}

/// A node's shape as a solid, and its frame. The node has a shape.
pub(crate) fn solid_of(state: &State<'_>, node: JointId) -> (Transform, Shape) {
    let (parts, values) = (&state.scene.parts, &state.values);
    let own = |stretch: Vec3| frame(state, Some(node), Vec3::ZERO, stretch);
    let is_even = |scale: Vec3| scale.abs().max_element() <= 1.001 * scale.abs().min_element();
    // Decided by the scale as it is written, so that the kind of solid never changes.
    let table = parts.hierarchy.node(node).map(|table| (table.shape.as_ref(), table.scale));
    let is_round = table
        .is_some_and(|(_, scale)| is_even(Vec3::from([0, 1, 2].map(|axis| state.scene[scale.id(axis)].value as f32))));
    let shape = table.and_then(|table| table.0);
    match (shape.filter(|shape| shape.cage.is_none()).map(|shape| &shape.kind), shape) {
        (Some(ShapeKind::Box(cuboid)), _) => {
            let half = values.get(cuboid.size) * 0.5;
            (own(Vec3::ONE), Shape::Box(Bounds { min: -half, max: half }))
        }
        (Some(ShapeKind::Sphere(sphere)), _) if is_round => {
            (own(Vec3::ONE), Shape::Sphere { center: Vec3::ZERO, radius: values.get(sphere.radius) })
        }
        (Some(ShapeKind::Capsule(capsule)), _) if is_round => {
            let half = Vec3::Y * (0.5 * values.get(capsule.length));
            (own(Vec3::ONE), Shape::Capsule { ends: [-half, half], radius: values.get(capsule.radius) })
        }
        (_, Some(other)) => {
            let build = || {
                Arc::new(TriangleTree::new(
                    other.mesh(&crate::property::Values::unanimated(&state.scene.registry, 0.0)).0,
                ))
            };
            (own(other.scale(values)), Shape::Mesh(parts.effects.trees[node.index()].get_or_init(build).clone()))
        }
        (_, None) => (own(Vec3::ONE), Shape::Sphere { center: Vec3::ZERO, radius: 0.0 }),
    }
}

impl Effects {
    /// The forces that act on nodes, and on which if not all. `is_apart` must hold of the node that one rides on.
    pub(crate) fn forces_on_nodes<'a>(
        &'a self,
        state: &'a State<'_>,
        is_apart: impl Fn(Option<JointId>) -> bool,
    ) -> impl Iterator<Item = (Force, Option<&'a [JointId]>)> {
        let local = self.forces.iter().filter(move |(force, _)| !force.is_mutual() && is_apart(force.node()));
        local.filter_map(|(force, seed)| Some((force.at(state, *seed, None), nodes_of(&force.affects)?)))
    }

    /// The same for colliders.
    pub(crate) fn colliders_of_nodes(
        &self,
        states: Instants<'_>,
        is_apart: impl Fn(Option<JointId>) -> bool,
    ) -> Result<Vec<Barrier<'_>>> {
        let (mut barriers, characters) = (Vec::new(), &states[0].scene.parts.hierarchy.characters);
        for obstacle in &self.colliders {
            let bones = obstacle.character.iter().flat_map(|&character| &characters[character].nodes);
            let is_free = is_apart(obstacle.table.node) && { bones }.all(|&bone| is_apart(Some(bone)));
            if let Some(nodes) = nodes_of(&obstacle.table.affects).filter(|_| is_free) {
                barriers.extend(obstacle.colliders(states)?.into_iter().map(|collider| Barrier {
                    name: &obstacle.name,
                    collider,
                    nodes,
                }));
            }
        }
        Ok(barriers)
    }
}

/// The rigid bodies that stop particles.
pub(super) fn bodies_as_colliders(states: Instants<'_>) -> Result<Vec<Collider>> {
    let members = states[0].scene.parts.bodies.members.iter().filter(|member| member.table.stops_particles);
    members
        .map(|member| {
            moving_collider(states, member.table.surface.at(&states[1].values), &|state| solid_of(state, member.node))
        })
        .collect()
}
