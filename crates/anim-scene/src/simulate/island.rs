//! Sets of systems that affect each other.

use anim_particles::{Affects, Matter, ParticleId, Simulation, System, SystemId, Tie, Ties};
use anim_skeleton::JointId;

use super::{Effects, Kind};
use crate::tables::collider::ColliderKind;
use crate::tables::force::{Force, ForceKind};
use crate::{Cause, Diagnostic, ParticleSystemId, Result, Scene, State};

#[derive(Debug)]
pub(crate) struct Island {
    /// Each system's id in the scene and in the simulation.
    pub(crate) members: Vec<(ParticleSystemId, SystemId)>,
    /// The nodes that its matter is fixed to, in order.
    pub(super) anchors: Vec<JointId>,
    /// For each of the scene's forces, the springs that it has here.
    pub(super) ties: Vec<Option<Ties>>,
    /// Whether it is quicker to simulate a frame than to read one.
    pub(crate) is_cheap: bool,
}

impl Island {
    /// Collisions, mutual forces and triggers tie systems together.
    pub(super) fn find(effects: &Effects) -> Vec<Self> {
        let all = || (0..effects.systems.len()).map(ParticleSystemId);
        let mut ties: Vec<Vec<ParticleSystemId>> = vec![all().filter(|id| effects.systems[id.0].collides()).collect()];
        let mutual = effects.forces.iter().filter(|(force, _)| force.is_mutual());
        ties.extend(mutual.map(|(force, _)| force.affects.as_deref().map_or_else(|| all().collect(), <[_]>::to_vec)));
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
        ids.chunk_by(|a, b| labels[a.0] == labels[b.0]).map(|ids| Self::new(ids, effects)).collect()
    }

    fn new(ids: &[ParticleSystemId], effects: &Effects) -> Self {
        let mut numbering = Simulation::new(1);
        let members = ids.iter().map(|&id| (id, numbering.add_system(System::default()))).collect();
        let stuffs = ids
            .iter()
            .filter_map(|id| if let Kind::Matter(stuff) = &effects.systems[id.0].kind { Some(stuff) } else { None });
        let mut anchors: Vec<JointId> = stuffs.flat_map(|stuff| stuff.anchors()).collect();
        anchors.sort_unstable();
        anchors.dedup();
        let is_cheap = ids.len() == 1 && effects.systems[ids[0].0].particles().is_some_and(|table| !table.collide);
        let mut island = Self { members, anchors, ties: Vec::new(), is_cheap };
        island.ties = effects.forces.iter().map(|(force, _)| island.ties_of(force)).collect();
        let acts = |affects: &Option<crate::property::Affected>| island.affects(affects.as_deref()).is_some();
        let is_flat = |kind: &ColliderKind| {
            matches!(kind, ColliderKind::Plane(_)) || matches!(kind, ColliderKind::Box(cuboid) if cuboid.inside)
        };
        island.is_cheap &= effects.forces.iter().all(|(force, _)| force.is_cheap() || !acts(&force.affects))
            && effects.colliders.iter().all(|obstacle| is_flat(&obstacle.table.kind) || !acts(&obstacle.table.affects))
            && !effects.constraints.iter().any(|constraint| acts(&constraint.affects));
        island
    }

    pub(crate) fn own_id(&self, system: ParticleSystemId) -> Option<SystemId> {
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

    fn ties_of(&self, force: &Force) -> Option<Ties> {
        let ForceKind::Spring(spring) = &force.kind else { return None };
        let (first, second) = (self.own_id(spring.particles)?, self.own_id(spring.other.unwrap_or(spring.particles))?);
        let tie = |&(from, to, length): &(u32, Option<u32>, Option<f32>)| {
            Tie::new((first, ParticleId(from.into())), to.map(|to| (second, ParticleId(to.into()))), length)
        };
        Some(Ties::new(&spring.pairs.iter().map(tie).collect::<Vec<_>>()))
    }

    /// What is fixed about each system.
    fn forms(&self, start: &State<'_>) -> Result<Vec<Form>> {
        let form = |&(id, _): &(ParticleSystemId, SystemId)| {
            let system = &start.scene.parts.effects.systems[id.0];
            match &system.kind {
                Kind::Particles(table, _) => {
                    let mut plain = if table.collide { System::colliding() } else { System::free(table.integrator) };
                    plain.dies_on_hit = table.die_on_hit;
                    Ok(Form::Plain(plain))
                }
                Kind::Matter(stuff) => stuff.placed(start, &self.anchors).map(Form::Matter).map_err(|error| {
                    system.name.origin.error(format!("`{}` cannot start on its node: {error}", system.name.text))
                }),
            }
        };
        self.members.iter().map(form).collect()
    }

    /// The simulation before its first step.
    pub(crate) fn start(&self, scene: &Scene) -> Result<Simulation> {
        let (mut simulation, state) = (self.blank(scene)?, first_state(scene)?);
        for &(id, own_id) in &self.members {
            let system = &scene.parts.effects.systems[id.0];
            if let Kind::Particles(table, initial) = &system.kind {
                let particles = initial.particles(table.usual_particle(&state.values));
                simulation.spawn_all(own_id, particles).map_err(|error| system.name.origin.error(error))?;
            }
        }
        simulation
            .burst_now(&self.opening_bursts(scene)?)
            .map_err(|error| Diagnostic::new(Cause::Simulation, error))?;
        Ok(simulation)
    }

    /// The simulation with no particles but those of its matter, to restore a checkpoint into.
    pub(super) fn blank(&self, scene: &Scene) -> Result<Simulation> {
        let settings = &scene.parts.settings;
        let mut simulation = Simulation::new(settings.steps_per_second).starting_at(settings.first_step());
        for form in self.forms(&first_state(scene)?)? {
            match form {
                Form::Plain(system) => simulation.add_system(system),
                Form::Matter(matter) => simulation.add_matter(&matter),
            };
        }
        Ok(simulation)
    }

    /// Everything that its results depend on, apart from each step's surroundings.
    pub(crate) fn describe(&self, scene: &Scene) -> Result<Vec<u8>> {
        Ok([format!("{:?}", self.forms(&first_state(scene)?)?).into_bytes(), self.start(scene)?.checkpoint()].concat())
    }
}

#[derive(Debug)]
enum Form {
    Plain(System),
    Matter(Matter),
}

fn first_state(scene: &Scene) -> Result<State<'_>> {
    scene.at(scene.parts.settings.first_step() as f64 / f64::from(scene.parts.settings.steps_per_second))
}
