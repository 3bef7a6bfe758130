//! One island through time: from the bake where that has it, and otherwise by simulating on from the nearest state.

use std::collections::VecDeque;
use std::sync::Arc;

use anim_particles::{Simulation, SimulationError, Snapshot};

use super::Island;
use crate::bake::{Chain, Content, Entry, Schedule, Store, decode_frame, encode_frame};
use crate::{Cause, Diagnostic, Result, Scene};

/// Steps that are handed to the engine at once.
const BATCH: i64 = 120;

#[derive(Debug)]
pub(super) struct Track {
    island: usize,
    simulation: Option<Simulation>,
    pub(super) chain: Chain,
    /// The last two steps that were asked for, since a time between steps needs both.
    recent: VecDeque<(i64, Arc<[Snapshot]>)>,
}

impl Track {
    pub(super) fn new(island: usize) -> Self {
        Self { island, simulation: None, chain: Chain::new(island), recent: VecDeque::new() }
    }

    fn island<'a>(&self, scene: &'a Scene) -> &'a Island {
        &scene.parts.effects.islands[self.island]
    }

    /// Each of the island's systems at the start of `step`.
    pub(super) fn snapshots(&mut self, scene: &Scene, store: &mut Store, step: i64) -> Result<Arc<[Snapshot]>> {
        if let Some((_, snapshots)) = self.recent.iter().find(|(recent, _)| *recent == step) {
            return Ok(snapshots.clone());
        }
        let members = &self.island(scene).members;
        let baked =
            self.read(scene, store, step, Content::Frame)?.and_then(|bytes| decode_frame(&bytes, members.len()));
        let snapshots: Arc<[Snapshot]> = match baked {
            Some(snapshots) => snapshots.into(),
            None => {
                let simulation = self.seek(scene, store, step)?;
                members.iter().map(|member| simulation.snapshot(member.1)).collect()
            }
        };
        self.recent.truncate(1);
        self.recent.push_front((step, snapshots.clone()));
        Ok(snapshots)
    }

    /// Fills in whatever the bake should have at `step` and has not.
    pub(super) fn bake(&mut self, scene: &Scene, store: &mut Store, step: i64) -> Result<()> {
        if !self.missing(scene, store, step)?.is_empty() {
            self.seek(scene, store, step)?;
        }
        Ok(())
    }

    fn read(&mut self, scene: &Scene, store: &mut Store, step: i64, content: Content) -> Result<Option<Vec<u8>>> {
        // Hashing the inputs is wasted where nothing is stored for that step.
        Ok(if store.has_any(step, content) { store.read(self.chain.entry(scene, step, content)?) } else { None })
    }

    fn seek(&mut self, scene: &Scene, store: &mut Store, step: i64) -> Result<&Simulation> {
        let (island, schedule) = (self.island(scene), Schedule::new(scene));
        // Taken out, so that a failure leaves no half-stepped simulation behind.
        let mut live = self.simulation.take().filter(|simulation| simulation.step() <= step);
        for checkpoint in store.checkpoints_in(live.as_ref().map_or(i64::MIN, |live| live.step() + 1)..=step) {
            let mut restored = island.blank(scene)?;
            if self
                .read(scene, store, checkpoint, Content::Checkpoint)?
                .is_some_and(|bytes| restored.restore(&bytes).is_ok())
            {
                live = Some(restored);
                break;
            }
        }
        let mut simulation = live.map_or_else(|| island.start(scene), Ok)?;
        loop {
            self.record(scene, store, &simulation)?;
            let now = simulation.step();
            if now >= step {
                return Ok(self.simulation.insert(simulation));
            }
            let stop = if store.is_writable() { schedule.next_stop(now, island.is_cheap) } else { step };
            let inputs = island.inputs(scene, now..stop.min(step).min(now + BATCH))?;
            simulation.advance(&inputs).map_err(|error| explain(scene, island, &error))?;
        }
    }

    /// Whether a bake holds anything of it at `step`.
    pub(super) fn keeps_any_at(&self, scene: &Scene, step: i64) -> bool {
        Schedule::new(scene).contents_at(step, self.island(scene).is_cheap).next().is_some()
    }

    pub(super) fn missing(&mut self, scene: &Scene, store: &mut Store, step: i64) -> Result<Vec<Entry>> {
        let (schedule, is_cheap, mut missing) = (Schedule::new(scene), self.island(scene).is_cheap, Vec::new());
        let is_writable = store.is_writable();
        for content in schedule.contents_at(step, is_cheap).filter(|_| is_writable) {
            let entry = self.chain.entry(scene, step, content)?;
            let share = schedule.share_of_budget(step, content, is_cheap) / scene.parts.effects.islands.len() as f64;
            missing.extend(store.wants(entry, self.island, share).then_some(entry));
        }
        Ok(missing)
    }

    fn record(&mut self, scene: &Scene, store: &mut Store, simulation: &Simulation) -> Result<()> {
        for entry in self.missing(scene, store, simulation.step())? {
            let bytes = match entry.content {
                Content::Checkpoint => simulation.checkpoint(),
                Content::Frame => {
                    encode_frame(self.island(scene).members.iter().map(|member| simulation.snapshot(member.1)))
                }
            };
            store.write(entry, self.island, &bytes)?;
        }
        Ok(())
    }
}

fn explain(scene: &Scene, island: &Island, error: &SimulationError) -> Diagnostic {
    let name_of =
        |system: &anim_particles::SystemId| &scene.parts.effects.systems[island.members[system.index()].0.0].name;
    let diagnostic = match error {
        SimulationError::BlowUp { system, time } => {
            let (name, rate) = (name_of(system), scene.parts.settings.steps_per_second);
            let error =
                name.origin.error(format!("the particles of `{}` reached NaN or infinity at {time:.4} s", name.text));
            error.with_help(format!("a force is too stiff for the step; raise `steps_per_second`, which is {rate}"))
        }
        SimulationError::TooManyParticles { system } | SimulationError::TooMuchLiquid { system } => {
            name_of(system).origin.error(error)
        }
        _ => Diagnostic::new(Cause::Simulation, error),
    };
    diagnostic.caused_by(Cause::Simulation)
}
