//! Sets of systems that affect each other.

use anim_particles::{Affects, Simulation, System, SystemId};

use super::Effects;
use crate::tables::collider::ColliderKind;
use crate::tables::settings::Settings;
use crate::{Cause, Diagnostic, ParticleSystemId, Result, Scene};

#[derive(Debug)]
pub(crate) struct Island {
    /// Each system's id in the scene and in the simulation.
    pub(crate) members: Vec<(ParticleSystemId, SystemId)>,
    /// With the systems, but no particles.
    empty: Simulation,
    systems: Vec<System>,
    /// Whether it is quicker to simulate a frame than to read one.
    pub(crate) is_cheap: bool,
}

impl Island {
    /// Collisions, mutual forces and triggers tie systems together.
    pub(super) fn find(effects: &Effects, settings: &Settings) -> Vec<Self> {
        let all = || (0..effects.systems.len()).map(ParticleSystemId);
        let mut ties: Vec<Vec<ParticleSystemId>> =
            vec![all().filter(|id| effects.systems[id.0].table.collide).collect()];
        let mutual = effects.forces.iter().filter(|(force, _)| force.is_mutual());
        ties.extend(mutual.map(|(force, _)| force.affects.clone().unwrap_or_else(|| all().collect())));
        ties.extend(
            effects
                .emitters
                .iter()
                .filter_map(|source| Some(vec![source.table.trigger.as_ref()?.particles, source.table.particles])),
        );

        let mut labels: Vec<usize> = (0..effects.systems.len()).collect();
        for tie in &ties {
            let tied: Vec<usize> = tie.iter().map(|id| labels[id.0]).collect();
            labels.iter_mut().filter(|label| tied.contains(label)).for_each(|label| *label = tied[0]);
        }
        let mut ids: Vec<ParticleSystemId> = all().collect();
        ids.sort_by_key(|id| labels[id.0]);
        ids.chunk_by(|a, b| labels[a.0] == labels[b.0]).map(|ids| Self::new(ids, effects, settings)).collect()
    }

    fn new(ids: &[ParticleSystemId], effects: &Effects, settings: &Settings) -> Self {
        let mut empty = Simulation::new(settings.steps_per_second).starting_at(settings.first_step());
        let system = |id: &ParticleSystemId| {
            let table = &effects.systems[id.0].table;
            let mut system = if table.collide { System::colliding() } else { System::free(table.integrator) };
            system.dies_on_hit = table.die_on_hit;
            system
        };
        let systems: Vec<System> = ids.iter().map(system).collect();
        let members = ids.iter().zip(&systems).map(|(&id, &system)| (id, empty.add_system(system))).collect();
        let mut island = Self { members, empty, is_cheap: systems.len() == 1 && !systems[0].collides, systems };
        let acts = |affects: &Option<Vec<ParticleSystemId>>| island.affects(affects.as_deref()).is_some();
        let is_flat = |kind: &ColliderKind| {
            matches!(kind, ColliderKind::Plane(_)) || matches!(kind, ColliderKind::Box(cuboid) if cuboid.inside)
        };
        island.is_cheap &= effects.forces.iter().all(|(force, _)| force.is_cheap() || !acts(&force.affects))
            && effects.colliders.iter().all(|obstacle| is_flat(&obstacle.table.kind) || !acts(&obstacle.table.affects))
            && !effects.constraints.iter().any(|constraint| acts(&constraint.affects));
        island
    }

    pub(super) fn own_id(&self, system: ParticleSystemId) -> Option<SystemId> {
        self.members.iter().find(|member| member.0 == system).map(|member| member.1)
    }

    /// Which of its systems something acts on; none if it acts on none.
    pub(super) fn affects(&self, listed: Option<&[ParticleSystemId]>) -> Option<Affects> {
        let chosen = self.members.iter().filter(|member| listed.is_none_or(|listed| listed.contains(&member.0)));
        match chosen.clone().count() {
            0 => None,
            count if count == self.members.len() => Some(Affects::All),
            _ => Some(Affects::Only(chosen.map(|member| member.1).collect())),
        }
    }

    /// The simulation before its first step.
    pub(crate) fn start(&self, scene: &Scene) -> Result<Simulation> {
        let (mut simulation, state) = (self.empty.clone(), scene.at(self.empty.time())?);
        for &(id, own_id) in &self.members {
            let system = &scene.parts.effects.systems[id.0];
            let particles = system.initial.particles(system.table.usual_particle(&state.values));
            simulation.spawn_all(own_id, particles).map_err(|error| system.name.origin.error(error))?;
        }
        simulation
            .burst_now(&self.opening_bursts(scene)?)
            .map_err(|error| Diagnostic::new(Cause::Simulation, error))?;
        Ok(simulation)
    }

    /// The simulation with no particles, to restore a checkpoint into.
    pub(super) fn blank(&self) -> Simulation {
        self.empty.clone()
    }

    /// Everything that its results depend on, apart from each step's surroundings.
    pub(crate) fn describe(&self, scene: &Scene) -> Result<Vec<u8>> {
        Ok([format!("{:?}", self.systems).into_bytes(), self.start(scene)?.checkpoint()].concat())
    }
}
