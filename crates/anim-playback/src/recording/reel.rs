//! From a model to what its world is handed, step by step.

use std::ops::Range;
use std::sync::Arc;

use anim_math::Content as _;
use anim_model::effects::Island;
use anim_model::inputs::{Opening, body_start, body_steps, particle_steps};
use anim_model::{BodyTracks, Cause, Diagnostic, Model, Result, Results};
use anim_particles::{SOLVER_FINGERPRINT, Snapshot};
use anim_world::{Pose, SOLVER_VERSION, Step, World, WorldError};

use crate::bake::FORMAT;
use crate::snapshots::snapshots_of;

/// A model that has simulated bodies, with what was solved before those.
pub(crate) struct Reel<'a> {
    pub(crate) model: &'a Model,
    pub(crate) solved: Results,
    /// It fails once the work has been cancelled.
    pub(crate) may_go_on: &'a (dyn Fn() -> Result<()> + Sync),
}

impl Reel<'_> {
    /// The island that pushes the bodies.
    pub(super) fn island(&self) -> Option<&Island> {
        self.model.effects().world().map(|index| &self.model.effects().islands[index])
    }

    fn opening(&self) -> Result<Option<(Opening<'_>, &Island)>> {
        self.island().map(|island| Ok((Opening::new(self.model, &self.solved)?, island))).transpose()
    }

    pub(super) fn first_poses(&self) -> Result<Vec<Pose>> {
        Ok(body_start(self.model, &self.solved)?.bodies.iter().map(|body| Pose::of(&body.frame)).collect())
    }

    pub(super) fn start(&self) -> Result<World> {
        let first = self.model.settings().clock().first_step;
        let matter = self.opening()?.map(|(opening, island)| opening.start(island)).transpose()?;
        Ok(World::new(&body_start(self.model, &self.solved)?, &self.steps(first..first + 1)?[0], matter))
    }

    /// None if the checkpoint is damaged.
    pub(super) fn restore(&self, checkpoint: &[u8]) -> Result<Option<World>> {
        Ok(World::restore(checkpoint, self.opening()?.map(|(opening, island)| opening.blank(island)).transpose()?))
    }

    pub(super) fn steps(&self, steps: Range<i64>) -> Result<Vec<Step>> {
        (self.may_go_on)()?;
        body_steps(self.model, &self.solved, steps)
    }

    /// A hash of the world before its first step.
    pub(super) fn first_key(&self) -> Result<u128> {
        let versions = (FORMAT, env!("CARGO_PKG_VERSION"), SOLVER_VERSION, SOLVER_FINGERPRINT);
        let matter = self.opening()?.map(|(opening, island)| opening.hash(island)).transpose()?;
        let goals = matter.and(self.model.digest_of_rigging());
        Ok((versions, body_start(self.model, &self.solved)?, matter, goals).content_hash())
    }

    /// The hash after each of `steps`, going on from `key`. What rides on a body is hashed where it is keyed, which says
    /// where it is on the body.
    pub(super) fn keys(&self, mut key: u128, steps: Range<i64>) -> Result<Vec<u128>> {
        let mut matter = self.island().map(|island| (island, particle_steps(self.model, &self.solved, steps.clone())));
        let next = |step: Step| {
            key = (key, step).content_hash();
            if let Some((island, inputs)) = matter.as_mut().and_then(|own| Some((own.0, own.1.next()?))) {
                inputs?.hash_into(std::slice::from_ref(island), std::slice::from_mut(&mut key));
            }
            Ok(key)
        };
        self.steps(steps)?.into_iter().map(next).collect()
    }

    /// Takes `world` through the step of that `number`. `tracks` are of the model's bodies.
    pub(super) fn advance(&self, world: &mut World, number: i64, step: &Step, tracks: &BodyTracks) -> Result<()> {
        let explain = |error| self.explain(error, step.time);
        let Some(island) = self.island() else { return world.move_bodies(step).map_err(explain) };
        let mut poses = world.poses();
        world.move_bodies(step).map_err(explain)?;
        poses.extend(world.poses());
        let on_trial = Results { bodies: tracks.part(number, poses.into()), ..self.solved.clone() };
        for inputs in particle_steps(self.model, &on_trial, number..number + 1) {
            world.move_matter(inputs?.surroundings(self.model, island)).map_err(explain)?;
        }
        Ok(())
    }

    /// Those of the island's systems, if there is one.
    pub(super) fn snapshots(&self, world: &World) -> Result<Arc<[Snapshot]>> {
        let Some((island, matter)) = self.island().zip(world.matter()) else { return Ok(Arc::default()) };
        Ok(snapshots_of(self.model, island, matter)?.collect())
    }

    fn explain(&self, error: WorldError, time: f64) -> Diagnostic {
        let effects = self.model.effects();
        let rate = self.model.settings().steps_per_second;
        match (error, self.island()) {
            (WorldError::Matter(error), Some(island)) => effects.explain(island, rate, &error),
            (WorldError::BlowUp { body }, island) => {
                let name = self.model.hierarchy().name_of(self.model.bodies().members[body].node);
                let company = island.map(|island| effects.company_in_words(island, None)).unwrap_or_default();
                Diagnostic::new(
                    Cause::Simulation,
                    format!("the body `{name}` reached NaN or infinity at {time:.4} s{company}"),
                )
                .with_help("look for a force that is far too strong for its mass")
            }
            (error, None) => Diagnostic::new(Cause::Simulation, error),
        }
    }
}
