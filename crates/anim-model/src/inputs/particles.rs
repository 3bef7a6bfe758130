//! What acts on particles and other matter in each step.

use std::ops::Range;

use anim_math::{Content, Transform, Vec3};
use anim_particles::{self as engine, Acting, EmitterShape, Motion, Sampled, Surroundings, Trigger};
use anim_skeleton::JointId;

use super::instants::{Instants, for_steps, frame};
use super::jumps::continuous_motion;
use super::solids::body_as_colliders;
use crate::bodies::Member;
use crate::effects::{Influences, Island, Kind, Meeting, Source};
use crate::tables::constraint::OnSphere;
use crate::tables::matter::Heater;
use crate::{Model, Result, Results, State};

/// One step of all the tables that particles meet, each worked out once. The lists are in the order of the scene's.
#[derive(Debug)]
pub struct ParticleStep {
    forces: Vec<Sampled<engine::Force>>,
    /// A figure is several.
    colliders: Vec<Vec<engine::Collider>>,
    /// Each rigid body's parts, and whether it has been let go.
    bodies: Vec<(Vec<engine::Collider>, bool)>,
    constraints: Vec<engine::Constraint>,
    pub(super) emitters: Vec<engine::Emitter>,
    systems: Vec<MadeOf>,
    anchors: Vec<(JointId, Motion)>,
    heaters: Vec<engine::Heater>,
}

#[derive(Debug)]
enum MadeOf {
    FreeParticles,
    Grains(engine::Material),
    Matter(engine::Substance),
}

anim_math::content!(
    enum MadeOf {
        FreeParticles,
        Grains(material),
        Matter(substance),
    }
);

/// Each of `steps`. `results` hold the rigid bodies up to the end of the last.
pub fn particle_steps(
    model: &Model,
    results: &Results,
    steps: Range<i64>,
) -> impl Iterator<Item = Result<ParticleStep>> {
    for_steps(model, results, steps, ParticleStep::new)
}

impl ParticleStep {
    fn new(states: Instants<'_>, step: i64) -> Result<Self> {
        let middle = states[1];
        let effects = middle.model.effects();
        let forces = effects.forces.iter();
        let made_of = |kind: &Kind| match kind {
            Kind::Particles(table, _) if table.collide => MadeOf::Grains(table.material(&middle.values)),
            Kind::Particles(..) => MadeOf::FreeParticles,
            Kind::Matter(matter) => MadeOf::Matter(matter.substance(&middle.values)),
        };
        let anchor = |&node: &JointId| {
            Ok((node, continuous_motion(states, |state| frame(state, Some(node), Vec3::ZERO, Vec3::ONE))?))
        };
        let body = |own: &Member| Ok((body_as_colliders(states, own)?, own.release.is_some_and(|first| first <= step)));
        Ok(Self {
            forces: forces
                .map(|own| Sampled(states.map(|state| own.table.at(state, own.seed, own.ties.as_ref()))))
                .collect(),
            colliders: effects
                .colliders
                .iter()
                .map(|obstacle| obstacle.shown_colliders(states))
                .collect::<Result<_>>()?,
            bodies: middle.model.bodies().members.iter().map(body).collect::<Result<_>>()?,
            constraints: effects.constraints.iter().map(|table| hold(table, states)).collect::<Result<_>>()?,
            emitters: effects.emitters.iter().map(|source| emitter(source, states, step)).collect::<Result<_>>()?,
            systems: effects.systems.iter().map(|system| made_of(&system.kind)).collect(),
            anchors: effects.anchors.iter().map(anchor).collect::<Result<_>>()?,
            heaters: effects.heaters.iter().map(|table| heater(table, middle)).collect(),
        })
    }

    /// What acts on one of the islands of the `model` that it is of.
    pub fn surroundings(&self, model: &Model, island: &Island) -> Surroundings {
        let mut surroundings = Surroundings::default();
        surroundings.forces = acting(&self.forces, &island.forces);
        if island.has_bodies {
            surroundings.bodies.resize_with(self.bodies.len(), Default::default);
            for (anchor, &node) in (0..).map(engine::AnchorId).zip(&island.anchors) {
                model
                    .bodies()
                    .carrier(Some(node))
                    .into_iter()
                    .for_each(|own| surroundings.bodies[own].anchors.push(anchor));
            }
        }
        for (index, affects) in &island.colliders {
            for (collider, carrier) in self.colliders[*index].iter().zip(&model.effects().colliders[*index].carriers) {
                match carrier.filter(|_| island.has_bodies) {
                    Some(body) => {
                        let meeting = model.effects().meeting(island, |_, id| affects.includes(id));
                        self.add_solid(collider, body, &meeting, &mut surroundings);
                    }
                    None => surroundings.colliders.push(Acting::new(collider.clone(), affects.clone())),
                }
            }
        }
        for (body, (member, (parts, _))) in model.bodies().members.iter().zip(&self.bodies).enumerate() {
            parts.iter().for_each(|part| self.add_solid(part, body, island.meeting(member.node), &mut surroundings));
        }
        surroundings.constraints = acting(&self.constraints, &island.constraints);
        surroundings.emitters = island.emitters.iter().map(|&index| self.emitters[index].clone()).collect();
        for &(id, own_id) in &island.members {
            match self.systems[id.0] {
                MadeOf::FreeParticles => {}
                MadeOf::Grains(material) => surroundings.materials.push((own_id, material)),
                MadeOf::Matter(substance) => surroundings.substances.push((own_id, substance)),
            }
        }
        surroundings.anchors = island.anchors.iter().map(|&node| anchored(&self.anchors, node)).collect();
        surroundings.heaters = acting(&self.heaters, &island.heaters);
        surroundings
    }

    /// Adds a `solid` that moves with a `body`: as a part of that to what can push it, and to the rest as a collider.
    fn add_solid(&self, solid: &engine::Collider, body: usize, meeting: &Meeting, surroundings: &mut Surroundings) {
        let acting = |affects: &Option<engine::Affects>| affects.clone().map(|own| Acting::new(solid.clone(), own));
        let is_free = self.bodies[body].1;
        surroundings.colliders.extend(acting(if is_free { &meeting.bouncing } else { &meeting.all }));
        if let Some(part) = acting(&meeting.pushing).filter(|_| is_free) {
            surroundings.bodies[body].parts.push(part);
        }
    }

    /// Adds the [surroundings](Self::surroundings) of each of the scene's `islands` to its running hash among `keys`.
    /// What several of them share is hashed once.
    pub fn hash_into(&self, islands: &[Island], keys: &mut [u128]) {
        let Self { forces, colliders, bodies, constraints, emitters, systems, anchors, heaters } = self;
        let shared = [hashes(forces), hashes(colliders), hashes(constraints), hashes(heaters)];
        let bodies = bodies.content_hash();
        let anchors: Vec<(JointId, u128)> =
            anchors.iter().map(|(node, motion)| (*node, motion.content_hash())).collect();
        let mut bytes = Vec::new();
        for (island, key) in islands.iter().zip(keys) {
            bytes.clear();
            (*key, bodies, island.emitters.len(), island.anchors.len()).append_to(&mut bytes);
            let chosen = [&island.forces, &island.colliders, &island.constraints, &island.heaters];
            for (hashes, chosen) in shared.iter().zip(chosen) {
                chosen.len().append_to(&mut bytes);
                chosen.iter().for_each(|(index, affects)| (hashes[*index], affects).append_to(&mut bytes));
            }
            island.emitters.iter().for_each(|&index| emitters[index].append_to(&mut bytes));
            island.members.iter().for_each(|member| systems[member.0.0].append_to(&mut bytes));
            island.anchors.iter().for_each(|&node| anchored(&anchors, node).append_to(&mut bytes));
            *key = xxhash_rust::xxh3::xxh3_128(&bytes);
        }
    }
}

fn hashes<T: Content>(items: &[T]) -> Vec<u128> {
    items.iter().map(Content::content_hash).collect()
}

/// `anchors` are in order, and `node` is among them.
fn anchored<T: Copy>(anchors: &[(JointId, T)], node: JointId) -> T {
    anchors[anchors.partition_point(|anchor| anchor.0 < node)].1
}

fn acting<T: Clone>(all: &[T], chosen: &Influences) -> Vec<Acting<T>> {
    chosen.iter().map(|(index, affects)| Acting::new(all[*index].clone(), affects.clone())).collect()
}

fn heater(table: &Heater, state: &State<'_>) -> engine::Heater {
    let center = state.point(table.node, table.position);
    let mut heater = engine::Heater::new(center, state.get(table.radius), state.get(table.temperature));
    heater.velocity = table.velocity.map(|velocity| state.direction(table.node, velocity));
    heater
}

fn emitter(source: &Source, states: Instants<'_>, step: i64) -> Result<engine::Emitter> {
    let table = &source.table;
    let middle = states[1];
    let effects = middle.model.effects();
    let own_id = |system| effects.place_of(system).map(|place| place.1);
    let system = own_id(table.particles).ok_or_else(|| source.name.origin.error("it has no particles"))?;
    let particles = effects.systems[table.particles.0].newborn(&middle.values);
    let mut emitter = engine::Emitter::new(system);
    let particles = particles.unwrap_or(engine::Particle::new(Vec3::ZERO, Vec3::ZERO));
    let scale = |state: &State<'_>| source.surface.as_ref().map_or(Vec3::ONE, |surface| surface.scale(state));
    emitter.motion =
        continuous_motion(states, |state| frame(state, table.node, state.get(table.position), scale(state)))?;
    emitter.shape = source
        .surface
        .as_ref()
        .map_or_else(|| table.simple_shape(&middle.values), |surface| EmitterShape::Mesh(surface.built.clone()));
    emitter.rate = middle.get(table.rate);
    emitter.bursts = table.bursts_in(step, middle.model.settings().steps_per_second);
    emitter.trigger = table
        .trigger
        .as_ref()
        .and_then(|trigger| Some(Trigger::new(own_id(trigger.particles)?, trigger.on, trigger.count)));
    // A parabola through a jump in the velocity would overshoot it.
    let velocities = continuous_motion(states, |state| Transform::from_translation(state.get(table.velocity)))?;
    emitter.velocity = Sampled(velocities.0.map(|sample| sample.translation));
    [emitter.outward, emitter.inherit] = [table.outward, table.inherit].map(|key| middle.get(key));
    (emitter.spread, emitter.seed) = (middle.get(table.spread).to_radians(), source.seed);
    emitter.speed = table.speed.map(|range| middle.get(range));
    let ranges = [(table.radius, particles.radius), (table.mass, particles.mass), (table.lifetime, particles.lifetime)];
    [emitter.radius, emitter.mass, emitter.lifetime] =
        ranges.map(|(own, usual)| own.map_or(usual..=usual, |range| middle.get(range)));
    let density = effects.systems[table.particles.0].particles().and_then(|own| own.density);
    emitter.density = density.filter(|_| table.mass.is_none()).map(|density| middle.get(density));
    Ok(emitter)
}

fn hold(constraint: &OnSphere, states: Instants<'_>) -> Result<engine::Constraint> {
    let sphere = &constraint.sphere;
    let frames =
        continuous_motion(states, |state| frame(state, constraint.node, state.get(sphere.center), Vec3::ONE))?.0;
    let radius = states[2].get(sphere.radius) * frames[2].scale.abs().max_element();
    Ok(engine::Constraint::Sphere { center: Sampled(frames.map(|frame| frame.translation)), radius })
}
