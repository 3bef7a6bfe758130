//! Everything that acts on particles during one step, as plain data.

use std::sync::Arc;

use crate::{Collider, Constraint, Emitter, Event, Force, Heater, Motion, Sampled, Substance, SystemId};

/// What acts during one step.
///
/// Its `Debug` text is complete: two that print alike act alike, unless they hold a [`Force::Custom`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Surroundings {
    /// No force acts unless it is here.
    pub forces: Vec<Acting<Sampled<Force>>>,
    /// What particles bounce off.
    pub colliders: Vec<Acting<Collider>>,
    /// What particles are held to.
    pub constraints: Vec<Acting<Constraint>>,
    /// An emitter's progress is kept by its place in this list, so keep the order from step to step.
    pub emitters: Vec<Emitter>,
    /// How colliding systems' particles meet each other; the default for a system that is not listed. Between two
    /// systems, each coefficient is the geometric mean.
    pub materials: Vec<(SystemId, Material)>,
    /// What systems of [`Matter`](crate::Matter) are made of; the default for one that is not listed.
    pub substances: Vec<(SystemId, Substance)>,
    /// The frames that strands and pins are fixed to, by [`AnchorId`](crate::AnchorId).
    pub anchors: Vec<Motion>,
    /// What heats gases.
    pub heaters: Vec<Acting<Heater>>,
}

impl Surroundings {
    /// Adds a steady force on every system.
    pub fn with_force(mut self, force: impl Into<Force>) -> Self {
        self.forces.push(Acting::new(force.into().into(), Affects::All));
        self
    }

    /// Adds a collider for every system.
    pub fn with_collider(mut self, collider: Collider) -> Self {
        self.colliders.push(Acting::new(collider, Affects::All));
        self
    }

    /// Adds a constraint on every system.
    pub fn with_constraint(mut self, constraint: Constraint) -> Self {
        self.constraints.push(Acting::new(constraint, Affects::All));
        self
    }

    /// Adds an emitter.
    pub fn with_emitter(mut self, emitter: Emitter) -> Self {
        self.emitters.push(emitter);
        self
    }

    /// Sets how a colliding system's particles meet each other.
    pub fn with_material(mut self, system: SystemId, material: Material) -> Self {
        self.materials.push((system, material));
        self
    }

    /// Sets what a system of matter is made of.
    pub fn with_substance(mut self, system: SystemId, substance: Substance) -> Self {
        self.substances.push((system, substance));
        self
    }

    /// Adds a heater of every gas.
    pub fn with_heater(mut self, heater: Heater) -> Self {
        self.heaters.push(Acting::new(heater, Affects::All));
        self
    }

    pub(crate) fn material(&self, system: SystemId) -> Material {
        self.materials.iter().rfind(|(id, _)| *id == system).map_or_else(Material::default, |&(_, material)| material)
    }

    /// Whether any emitter's trigger watches for `event` in `system`.
    pub(crate) fn watches(&self, system: SystemId, event: Event) -> bool {
        let mut triggers = self.emitters.iter().filter_map(|emitter| emitter.trigger);
        triggers.any(|trigger| (trigger.source, trigger.event) == (system, event))
    }

    /// Becomes the part of `whole` from one share of its time to another, without its bursts, and keeps its memory.
    pub(crate) fn become_part_of(&mut self, whole: &Self, [from, to]: [f32; 2]) {
        let Self { forces, colliders, constraints, emitters, materials, substances, anchors, heaters } = whole;
        self.forces.clone_from(forces);
        self.colliders.clone_from(colliders);
        self.constraints.clone_from(constraints);
        self.emitters.clone_from(emitters);
        self.materials.clone_from(materials);
        self.substances.clone_from(substances);
        self.heaters.clone_from(heaters);
        self.anchors.clear();
        self.anchors.extend(anchors.iter().map(|anchor| anchor.part(from, to)));
        for emitter in &mut self.emitters {
            emitter.motion = emitter.motion.part(from, to);
            emitter.bursts.clear();
        }
        self.colliders.iter_mut().for_each(|collider| collider.what.motion = collider.what.motion.part(from, to));
    }

    /// Whether the steps of one particle depend on other particles.
    pub(crate) fn couples_particles(&self) -> bool {
        self.forces.iter().any(|force| force.what.0[0].is_mutual()) || self.emitters.iter().any(|e| e.trigger.is_some())
    }
}

/// A force, a collider or a constraint, and the systems that it acts on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Acting<T> {
    /// What acts.
    pub what: T,
    /// On what.
    pub affects: Affects,
}

impl<T> Acting<T> {
    /// Pairs the two.
    pub fn new(what: T, affects: Affects) -> Self {
        Self { what, affects }
    }
}

/// Those of `list` that act on `system`.
pub(crate) fn acting_on<T>(list: &[Acting<T>], system: SystemId) -> impl Iterator<Item = &T> {
    list.iter().filter(move |acting| acting.affects.includes(system)).map(|acting| &acting.what)
}

/// A choice of systems.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Affects {
    /// Every system.
    #[default]
    All,
    /// Only these.
    Only(Arc<[SystemId]>),
}

impl Affects {
    /// Whether `system` is chosen.
    pub fn includes(&self, system: SystemId) -> bool {
        match self {
            Self::All => true,
            Self::Only(systems) => systems.contains(&system),
        }
    }
}

/// How a contact bounces and grips.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The share of the speed of approach that is given back, from 0 to 1.
    pub restitution: f32,
    /// Coulomb's coefficient, for sticking and for sliding.
    pub friction: f32,
}

impl Material {
    /// A material with this restitution and no friction.
    pub const fn bouncing(restitution: f32) -> Self {
        Self { restitution, friction: 0.0 }
    }

    /// The same with this friction.
    pub const fn with_friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    pub(crate) fn meeting(self, other: Self) -> Self {
        let mean = |a: f32, b: f32| if a == b { a } else { (a * b).sqrt() };
        Self { restitution: mean(self.restitution, other.restitution), friction: mean(self.friction, other.friction) }
    }
}

impl Default for Material {
    /// Restitution and friction of 0.3.
    fn default() -> Self {
        Self::bouncing(0.3).with_friction(0.3)
    }
}
