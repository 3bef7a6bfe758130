//! Colliders and forces as rigid bodies meet them, and rigid bodies as particles meet them.

use std::sync::Arc;

use anim_math::{Bounds, Transform, Vec3};
use anim_mesh::TriangleTree;
use anim_particles::{Collider, Force, Shape, Surface};
use anim_skeleton::JointId;

use super::colliders::moving_collider;
use super::instants::{Instants, frame};
use crate::bodies::{Member, Part};
use crate::property::{Affected, Values};
use crate::tables::node::Node;
use crate::tables::shape::ShapeKind;
use crate::{Model, ParticleSystemId, Result, Results, State};

/// A collider that nodes can meet.
#[derive(Debug)]
pub struct Barrier<'a> {
    /// The name of its table.
    pub name: &'a str,
    /// Its shape, motion and material.
    pub collider: Collider,
    /// The nodes that it stops, if not all.
    pub(super) nodes: Option<&'a [JointId]>,
}

/// What a node whose motion is solved for meets at one time. Nothing that rides on solved or simulated motion counts.
#[derive(Debug)]
pub struct Ambient<'a> {
    /// Gravity, in m/s².
    pub gravity: Vec3,
    /// What is in its way.
    pub barriers: Vec<Barrier<'a>>,
}

impl<'a> Ambient<'a> {
    /// What surrounds the node as the scene is keyed at `time`.
    pub fn of(model: &'a Model, node: JointId, time: f64) -> Result<Self> {
        let is_apart = |own: Option<JointId>| {
            !model.bodies().follows(own) && !own.is_some_and(|own| model.tasks().follows[own.index()])
        };
        let acts = |nodes: Option<&[JointId]>| nodes.is_none_or(|nodes| nodes.contains(&node));
        let state = model.pose_simulated(time, &Results::default())?;
        let forces = forces_on_nodes(&state, is_apart).filter(|own| acts(own.1));
        let gravity = forces.filter_map(|own| if let Force::Gravity(gravity) = own.0 { Some(gravity) } else { None });
        let mut barriers = colliders_of_nodes(model, [&state; 3], is_apart)?;
        barriers.retain(|barrier| acts(barrier.nodes));
        Ok(Self { gravity: gravity.sum(), barriers })
    }
}

/// Whether something acts on any node, and then on which, if not all.
fn nodes_of(affects: &Option<Affected>) -> Option<Option<&[JointId]>> {
    affects.as_ref().map_or(Some(None), |listed| (!listed.nodes.is_empty()).then_some(Some(&listed.nodes)))
}

/// A part of a body as a solid about its own middle, and its frame.
pub(super) fn solid_of(state: &State<'_>, part: Part) -> (Transform, Shape) {
    let hierarchy = state.model.hierarchy();
    match part {
        Part::Shape(node) => shape_of(state, node),
        Part::Limb { figure, limb } => {
            let character = &hierarchy.characters[figure];
            let (node, [from, to], radius) = hierarchy.capsule(character, &limb, state);
            let half = (to - from) * 0.5;
            (frame(state, Some(node), from + half, Vec3::ONE), Shape::Capsule { ends: [-half, half], radius })
        }
    }
}

/// The node has a shape.
fn shape_of(state: &State<'_>, node: JointId) -> (Transform, Shape) {
    let model = state.model;
    let values = &state.values;
    let is_even = |scale: Vec3| scale.abs().max_element() <= 1.001 * scale.abs().min_element();
    // Decided by the scales as they are written, so that the kind of solid never changes.
    let hierarchy = model.hierarchy();
    let written = |node: &Node| Vec3::from([0, 1, 2].map(|axis| model[node.scale.id(axis)].value as f32));
    let mut above = hierarchy.skeleton.ancestry(node).skip(1).filter_map(|id| hierarchy.node(id));
    let scale = hierarchy.node(node).map(written).filter(|_| above.all(|own| is_even(written(own))));
    let is_round = scale.is_some_and(is_even);
    let shape = hierarchy.node(node).and_then(|table| table.shape.as_ref());
    let own =
        |stretch: Vec3| frame(state, Some(node), shape.map_or(Vec3::ZERO, |shape| Vec3::ZERO - shape.pivot), stretch);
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
        (Some(ShapeKind::Cylinder(cylinder)), _) if scale.is_some_and(|own| is_even(own.with_y(own.x))) => {
            let half = Vec3::Y * (0.5 * values.get(cylinder.height));
            (own(Vec3::ONE), Shape::Cylinder { ends: [-half, half], radius: values.get(cylinder.radius) })
        }
        (_, Some(other)) => {
            let build = || Arc::new(TriangleTree::new(other.mesh(&Values::unanimated(model.registry())).0));
            let tree = model.effects().trees[node.index()].get_or_init(build).clone();
            (frame(state, Some(node), Vec3::ZERO, other.scale(values)), Shape::Mesh(tree))
        }
        (_, None) => (own(Vec3::ONE), Shape::Sphere { center: Vec3::ZERO, radius: 0.0 }),
    }
}

/// The forces that act on nodes, and on which if not all. `is_apart` must hold of the node that one rides on.
pub(super) fn forces_on_nodes<'a>(
    state: &'a State<'_>,
    is_apart: impl Fn(Option<JointId>) -> bool,
) -> impl Iterator<Item = (Force, Option<&'a [JointId]>)> {
    let forces = state.model.effects().forces.iter();
    let local = forces.filter(move |force| !force.table.is_mutual() && is_apart(force.table.node()));
    local.filter_map(|force| Some((force.table.at(state, force.seed, None), nodes_of(&force.table.affects)?)))
}

/// The same for colliders.
pub(super) fn colliders_of_nodes<'a>(
    model: &'a Model,
    states: Instants<'_>,
    is_apart: impl Fn(Option<JointId>) -> bool,
) -> Result<Vec<Barrier<'a>>> {
    let characters = &model.hierarchy().characters;
    let mut barriers = Vec::new();
    for obstacle in &model.effects().colliders {
        let bones = obstacle.character.iter().flat_map(|&character| &characters[character].nodes);
        let is_free = is_apart(obstacle.table.node) && { bones }.all(|&bone| is_apart(Some(bone)));
        if let Some(nodes) = nodes_of(&obstacle.table.affects).filter(|_| is_free) {
            let nodes = if obstacle.is_visible(states[1]) { nodes } else { Some(&[][..]) };
            barriers.extend(obstacle.colliders(states)?.into_iter().map(|collider| Barrier {
                name: &obstacle.name,
                collider,
                nodes,
            }));
        }
    }
    Ok(barriers)
}

/// A body's parts, unless it lets particles through.
pub(super) fn body_as_colliders(states: Instants<'_>, member: &Member) -> Result<Vec<Collider>> {
    let material = member.table.surface.at(&states[1].values);
    let is_shown = |part: &Part| states[1].is_visible(if let Part::Shape(node) = part { *node } else { member.node });
    let parts = member.parts.iter().filter(|part| member.table.stops_particles && is_shown(part));
    parts.map(|&part| moving_collider(states, material, &|state| solid_of(state, part))).collect()
}

impl State<'_> {
    /// The colliders and the rigid bodies that stop a system.
    pub fn walls_of(&self, system: ParticleSystemId) -> Result<Vec<Surface>> {
        let effects = self.model.effects();
        let mut colliders = Vec::new();
        for obstacle in
            effects.colliders.iter().filter(|own| own.table.affects.as_ref().is_none_or(|own| own.contains(&system)))
        {
            colliders.extend(obstacle.shown_colliders([self; 3])?);
        }
        for member in self.model.bodies().members.iter().filter(|own| effects.systems[system.0].meets_body(own.node)) {
            colliders.extend(body_as_colliders([self; 3], member)?);
        }
        Ok(colliders.iter().map(Surface::of).collect())
    }
}
