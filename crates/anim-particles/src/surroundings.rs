//! Everything that acts on particles during one step, as plain data.

use crate::colliders::Obstacles;
use crate::{
    Acting, Affects, Collider, Constraint, Emitter, Force, Heater, Material, Motion, RigidBody, Sampled, Substance,
    SystemId,
};

/// What acts during one step.
///
/// Two with the same [`Content`](anim_math::Content) act alike, unless they hold a [`Force::Custom`].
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
    /// systems, restitution and friction are the geometric mean.
    pub materials: Vec<(SystemId, Material)>,
    /// What systems of [`Matter`](crate::Matter) are made of; the default for one that is not listed.
    pub substances: Vec<(SystemId, Substance)>,
    /// The frames that strands and pins are fixed to, by [`AnchorId`](crate::AnchorId).
    pub anchors: Vec<Motion>,
    /// What heats gases.
    pub heaters: Vec<Acting<Heater>>,
    /// The rigid bodies that particles and matter can push. [`Simulation::update`](crate::Simulation::update) leaves
    /// them out, since their trials are of one step.
    pub bodies: Vec<RigidBody>,
}

anim_math::content!(struct Surroundings {
    forces, colliders, constraints, emitters, materials, substances, anchors, heaters, bodies,
});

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

    /// Makes `obstacles` ready for a move of `seconds` by a system, from one share of the step to another.
    pub(crate) fn prepare(&self, obstacles: &mut Obstacles, system: SystemId, shares: [f32; 2], seconds: f32) {
        obstacles.prepare(&self.colliders, &self.constraints, system, shares, seconds);
    }

    /// An anchor that is not listed is the world's frame.
    pub(crate) fn anchor(&self, anchor: Option<AnchorId>) -> Motion {
        anchor.and_then(|anchor| self.anchors.get(anchor.0 as usize)).copied().unwrap_or_default()
    }

    pub(crate) fn material(&self, system: SystemId) -> Material {
        self.materials.iter().rfind(|(id, _)| *id == system).map_or_else(Material::default, |&(_, material)| material)
    }

    /// Whether the steps of one particle depend on other particles.
    pub(crate) fn couples_particles(&self) -> bool {
        self.forces.iter().any(|force| force.what.0[0].is_mutual()) || self.emitters.iter().any(|e| e.trigger.is_some())
    }
}

/// The place in [`Surroundings::anchors`] of a frame that something is fixed to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AnchorId(pub u32);

anim_math::content!(newtype AnchorId);
