//! What acts on an island in each step, as plain data.

use std::ops::Range;

use anim_math::{Bounds, Transform, Vec3};
use anim_particles::{self as engine, Acting, EmitterShape, Sampled, Shape, Surroundings, SystemId, Trigger};
use anim_skeleton::JointId;

use super::effects::{Obstacle, Source};
use super::jumps::continuous_motion;
use super::solids::bodies_as_colliders;
use super::{Island, Kind};
use crate::scene::Depth;
use crate::tables::collider::{ColliderKind, Constraint, ConstraintKind};
use crate::{Result, Scene, State};

/// The scene at the start, the middle and the end of a step.
pub(super) type Instants<'a> = [&'a State<'a>; 3];

impl Island {
    pub(crate) fn inputs(&self, scene: &Scene, steps: Range<i64>) -> Result<Vec<Surroundings>> {
        self.inputs_at(scene, steps, Depth::Aimed)
    }

    pub(crate) fn inputs_at(&self, scene: &Scene, steps: Range<i64>, depth: Depth) -> Result<Vec<Surroundings>> {
        let at = |step: f64| scene.posed(step / f64::from(scene.parts.settings.steps_per_second), depth);
        let mut start = at(steps.start as f64)?;
        let step = |step: i64| {
            let (middle, end) = (at(step as f64 + 0.5)?, at(step as f64 + 1.0)?);
            let surroundings = self.surroundings([&start, &middle, &end], step);
            start = end;
            surroundings
        };
        steps.map(step).collect()
    }

    /// The emitters in the first step, with the bursts that are at its very start, and so end the step before it.
    pub(super) fn opening_bursts(&self, scene: &Scene) -> Result<Surroundings> {
        let (first_step, rate) = (scene.parts.settings.first_step(), scene.parts.settings.steps_per_second);
        let mut surroundings = self.inputs(scene, first_step..first_step + 1)?.remove(0);
        let sources =
            scene.parts.effects.emitters.iter().filter(|source| self.own_id(source.table.particles).is_some());
        for (emitter, source) in surroundings.emitters.iter_mut().zip(sources) {
            emitter.bursts = source.table.bursts_in(first_step - 1, rate);
        }
        Ok(surroundings)
    }

    fn surroundings(&self, states: Instants<'_>, step: i64) -> Result<Surroundings> {
        let (effects, mut surroundings) = (&states[0].scene.parts.effects, Surroundings::default());
        for ((force, seed), ties) in effects.forces.iter().zip(&self.ties) {
            if let Some(affects) = self.affects(force.affects.as_deref()) {
                surroundings
                    .forces
                    .push(Acting::new(Sampled(states.map(|state| force.at(state, *seed, ties.as_ref()))), affects));
            }
        }
        for obstacle in &effects.colliders {
            if let Some(affects) = self.affects(obstacle.table.affects.as_deref()) {
                surroundings.colliders.extend(
                    obstacle.colliders(states)?.into_iter().map(|collider| Acting::new(collider, affects.clone())),
                );
            }
        }
        surroundings
            .colliders
            .extend(bodies_as_colliders(states)?.into_iter().map(|body| Acting::new(body, engine::Affects::All)));
        for constraint in &effects.constraints {
            if let Some(affects) = self.affects(constraint.affects.as_deref()) {
                surroundings.constraints.push(Acting::new(hold(constraint, states)?, affects));
            }
        }
        for source in &effects.emitters {
            if let Some(system) = self.own_id(source.table.particles) {
                surroundings.emitters.push(self.emitter(source, system, states, step)?);
            }
        }
        let middle = states[1];
        for &(id, own_id) in &self.members {
            match &effects.systems[id.0].kind {
                Kind::Particles(table, _) => {
                    surroundings.materials.extend(table.collide.then(|| (own_id, table.surface.at(&middle.values))))
                }
                Kind::Matter(stuff) => surroundings.substances.push((own_id, stuff.substance(&middle.values))),
            }
        }
        for &node in &self.anchors {
            surroundings
                .anchors
                .push(continuous_motion(states, |state| frame(state, Some(node), Vec3::ZERO, Vec3::ONE))?);
        }
        let has_gas = surroundings.substances.iter().any(|own| matches!(own.1, engine::Substance::Smoke(_)));
        for table in effects.heaters.iter().filter(|_| has_gas) {
            let mut heater = engine::Heater::new(
                middle.point(table.node, table.position),
                middle.get(table.radius),
                middle.get(table.temperature),
            );
            heater.velocity = table.velocity.map(|velocity| middle.direction(table.node, velocity));
            surroundings
                .heaters
                .extend(self.affects(table.affects.as_deref()).map(|affects| Acting::new(heater, affects)));
        }
        Ok(surroundings)
    }

    fn emitter(&self, source: &Source, system: SystemId, states: Instants<'_>, step: i64) -> Result<engine::Emitter> {
        let (table, middle, parts) = (&source.table, states[1], &states[1].scene.parts);
        let (particles, mut emitter) =
            (parts.effects.systems[table.particles.0].newborn(&middle.values), engine::Emitter::new(system));
        let particles = particles.unwrap_or(engine::Particle::new(Vec3::ZERO, Vec3::ZERO));
        let scale = |state: &State<'_>| source.surface.as_ref().map_or(Vec3::ONE, |surface| surface.scale(state));
        emitter.motion =
            continuous_motion(states, |state| frame(state, table.node, state.get(table.position), scale(state)))?;
        emitter.shape = source
            .surface
            .as_ref()
            .map_or_else(|| table.simple_shape(&middle.values), |surface| EmitterShape::Mesh(surface.built.clone()));
        emitter.rate = middle.get(table.rate);
        emitter.bursts = table.bursts_in(step, parts.settings.steps_per_second);
        emitter.trigger = table
            .trigger
            .as_ref()
            .and_then(|trigger| Some(Trigger::new(self.own_id(trigger.particles)?, trigger.on, trigger.count)));
        // A parabola through a jump in the velocity would overshoot it.
        let velocities = continuous_motion(states, |state| Transform::from_translation(state.get(table.velocity)))?;
        emitter.velocity = Sampled(velocities.0.map(|sample| sample.translation));
        [emitter.outward, emitter.inherit] = [table.outward, table.inherit].map(|key| middle.get(key));
        (emitter.spread, emitter.seed) = (middle.get(table.spread).to_radians(), source.seed);
        emitter.speed = table.speed.map(|range| middle.get(range));
        let ranges =
            [(table.radius, particles.radius), (table.mass, particles.mass), (table.lifetime, particles.lifetime)];
        [emitter.radius, emitter.mass, emitter.lifetime] =
            ranges.map(|(own, usual)| own.map_or(usual..=usual, |range| middle.get(range)));
        Ok(emitter)
    }
}

/// A node's frame, moved to a point of it and stretched.
pub(super) fn frame(state: &State<'_>, node: Option<JointId>, origin: Vec3, stretch: Vec3) -> Transform {
    let placement = state.frame(node);
    let frame = placement.without_shear();
    Transform { translation: placement.affine.transform_point3(origin), scale: frame.scale * stretch, ..frame }
}

/// A shape's numbers, in the form in which jumps are looked for.
fn dimensions(shape: &Shape) -> Transform {
    let (translation, radius) = match *shape {
        Shape::Plane { normal, .. } => (normal, 0.0),
        Shape::Sphere { radius, .. } => (Vec3::ZERO, radius),
        Shape::Capsule { ends, radius } => (ends[1], radius),
        Shape::Box(bounds) | Shape::Room(bounds) => (bounds.max, 0.0),
        _ => (Vec3::ZERO, 0.0),
    };
    Transform { translation, scale: Vec3::splat(radius), ..Transform::IDENTITY }
}

fn hold(constraint: &Constraint, states: Instants<'_>) -> Result<engine::Constraint> {
    let ConstraintKind::Sphere(sphere) = &constraint.kind;
    let frames =
        continuous_motion(states, |state| frame(state, constraint.node, state.get(sphere.center), Vec3::ONE))?.0;
    let radius = states[2].get(sphere.radius) * frames[2].scale.abs().max_element();
    Ok(engine::Constraint::Sphere { center: Sampled(frames.map(|frame| frame.translation)), radius })
}

/// The collider whose frame and shape at an instant are what is `placed`.
pub(super) fn moving_collider(
    states: Instants<'_>,
    material: engine::Material,
    placed: &dyn Fn(&State<'_>) -> (Transform, Shape),
) -> Result<engine::Collider> {
    let mut shapes = states.map(|state| placed(state).1);
    if continuous_motion(states, |state| dimensions(&placed(state).1))?.0 != shapes.each_ref().map(dimensions) {
        shapes = [1, 1, 1].map(|middle| shapes[middle].clone());
    }
    let mut collider = engine::Collider::new(shapes[0].clone(), material);
    (collider.shape, collider.motion) = (Sampled(shapes), continuous_motion(states, |state| placed(state).0)?);
    Ok(collider)
}

impl Obstacle {
    pub(super) fn colliders(&self, states: Instants<'_>) -> Result<Vec<engine::Collider>> {
        let material = self.table.surface.at(&states[1].values);
        let collider = |placed: &dyn Fn(&State<'_>) -> (Transform, Shape)| moving_collider(states, material, placed);
        let (Some(character), ColliderKind::Figure(bones)) = (self.character, &self.table.kind) else {
            return Ok(vec![collider(&|state| self.placed(state))?]);
        };
        let character = &states[0].scene.parts.hierarchy.characters[character];
        let bone = |limb| {
            collider(&|state| {
                let (node, ends, radius) = character.capsule(limb, state);
                (
                    frame(state, Some(node), Vec3::ZERO, Vec3::ONE),
                    Shape::Capsule { ends, radius: radius * state.get(bones.thickness) },
                )
            })
        };
        character.limbs.iter().map(bone).collect()
    }

    /// The shape about its own middle, so that a jump of the middle is seen as one of the frame.
    fn placed(&self, state: &State<'_>) -> (Transform, Shape) {
        let (middle, shape) = match (&self.table.kind, &self.tree) {
            (ColliderKind::Plane(plane), _) => {
                (state.get(plane.point), Shape::Plane { point: Vec3::ZERO, normal: state.get(plane.normal) })
            }
            (ColliderKind::Sphere(sphere), _) => {
                (state.get(sphere.center), Shape::Sphere { center: Vec3::ZERO, radius: state.get(sphere.radius) })
            }
            (ColliderKind::Capsule(capsule), _) => {
                let (from, to) = (state.get(capsule.from), state.get(capsule.to));
                (
                    from.midpoint(to),
                    Shape::Capsule { ends: [(from - to) * 0.5, (to - from) * 0.5], radius: state.get(capsule.radius) },
                )
            }
            (ColliderKind::Box(cuboid), _) => {
                let bounds = Bounds::around([state.get(cuboid.min), state.get(cuboid.max)]);
                let centred = Bounds { min: bounds.size() * -0.5, max: bounds.size() * 0.5 };
                (bounds.center(), if cuboid.inside { Shape::Room(centred) } else { Shape::Box(centred) })
            }
            (_, Some(tree)) => {
                return (frame(state, self.table.node, Vec3::ZERO, tree.scale(state)), Shape::Mesh(tree.built.clone()));
            }
            (ColliderKind::Mesh(_) | ColliderKind::Figure(_), None) => {
                unreachable!("meshes have trees, and figures are split into bones")
            }
        };
        (frame(state, self.table.node, middle, Vec3::ONE), shape)
    }
}
