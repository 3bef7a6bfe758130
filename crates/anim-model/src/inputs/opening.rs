//! The simulations of a scene's islands before their first step.

use anim_math::Content;
use anim_particles::{Matter, Simulation, System};

use super::{ParticleStep, particle_steps};
use crate::effects::{Island, Kind};
use crate::{Model, Result, Results, State};

/// A scene as its simulation starts.
#[derive(Debug)]
pub struct Opening<'a> {
    state: State<'a>,
    /// The first step, with the bursts that are at its very start, and so end the step before it.
    bursts: ParticleStep,
}

/// What is fixed about a system.
#[derive(Debug)]
enum Form {
    Plain(System),
    Matter(Matter),
}

anim_math::content!(
    enum Form {
        Plain(own),
        Matter(own),
    }
);

impl<'a> Opening<'a> {
    /// `results` hold the rigid bodies up to the end of the first step.
    pub fn new(model: &'a Model, results: &Results) -> Result<Self> {
        let clock = model.settings().clock();
        let first = clock.first_step;
        let mut bursts = particle_steps(model, results, first..first + 1).collect::<Result<Vec<_>>>()?.remove(0);
        for (emitter, source) in bursts.emitters.iter_mut().zip(&model.effects().emitters) {
            emitter.bursts = source.table.bursts_in(first - 1, model.settings().steps_per_second);
        }
        Ok(Self { state: model.pose_simulated(clock.time_of(first), results)?, bursts })
    }

    /// An island's simulation before its first step.
    pub fn start(&self, island: &Island) -> Result<Simulation> {
        let effects = self.state.model.effects();
        let settings = self.state.model.settings();
        let mut simulation = self.blank(island)?;
        for &(id, own_id) in &island.members {
            effects.systems[id.0].spawn(&self.state, settings.seed, &mut simulation, own_id)?;
        }
        simulation
            .burst_now(&self.bursts.surroundings(self.state.model, island))
            .map_err(|error| effects.explain(island, settings.steps_per_second, &error))?;
        Ok(simulation)
    }

    /// The same with no particles but those of its matter, to restore a checkpoint into.
    pub fn blank(&self, island: &Island) -> Result<Simulation> {
        let settings = self.state.model.settings();
        let mut simulation = Simulation::new(settings.steps_per_second).starting_at(settings.clock().first_step);
        for (form, member) in self.forms(island)?.into_iter().zip(&island.members) {
            let id = match form {
                Form::Plain(system) => simulation.add_system(system),
                Form::Matter(matter) => simulation.add_matter(&matter),
            };
            simulation.set_affects(id, self.state.model.effects().company_of(member.0));
        }
        Ok(simulation)
    }

    /// A hash of everything that an island's results depend on, apart from each step's surroundings.
    pub fn hash(&self, island: &Island) -> Result<u128> {
        let particles = xxhash_rust::xxh3::xxh3_128(&self.start(island)?.checkpoint());
        let model = self.state.model;
        let company: Vec<_> = island.members.iter().map(|member| model.effects().company_of(member.0)).collect();
        let meetings: Vec<_> = model.bodies().members.iter().map(|member| island.meeting(member.node)).collect();
        let carriers: Vec<_> = island.anchors.iter().map(|&node| model.bodies().carrier(Some(node))).collect();
        let riders: Vec<_> = island.colliders.iter().map(|own| &model.effects().colliders[own.0].carriers).collect();
        Ok((self.forms(island)?, particles, company, (meetings, carriers, riders)).content_hash())
    }

    fn forms(&self, island: &Island) -> Result<Vec<Form>> {
        let systems = island.members.iter().map(|member| &self.state.model.effects().systems[member.0.0]);
        let form = |system: &crate::effects::System| match &system.kind {
            Kind::Particles(table, _) => {
                let mut plain = table.system();
                plain.is_effect = system.is_effect;
                Ok(Form::Plain(plain))
            }
            Kind::Matter(matter) => matter
                .placed(&self.state, &island.anchors, self.state.model.bodies())
                .map(Form::Matter)
                .map_err(|error| {
                    system.name.origin.error(format!("`{}` cannot start on its node: {error}", system.name.text))
                }),
        };
        systems.map(form).collect()
    }
}
