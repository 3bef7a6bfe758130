//! Islands through time: from the bake where that has them, and otherwise by simulating on from the nearest state.
//! Those that are simulated go in step, so that they share each step's inputs.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use anim_model::inputs::{Opening, ParticleStep};
use anim_model::{Model, Result};
use anim_particles::{Simulation, Snapshot};
use rayon::prelude::*;

use super::chain::Chain;
use super::inputs::{BATCH, Inputs, opening};
use crate::Playback;
use crate::bake::{Content, Entry, Schedule, Store, decode_frame, encode_frame};
use crate::snapshots::snapshots_of;

/// A scene's islands, which are named by their indices. The one that pushes the rigid bodies is recorded with those.
#[derive(Debug)]
pub(super) struct Tracks {
    pub(super) store: Store,
    chain: Chain,
    inputs: Inputs,
    islands: Vec<Track>,
}

#[derive(Debug, Default)]
struct Track {
    simulation: Option<Simulation>,
    /// The last two steps that were asked for, since a time between steps needs both.
    recent: VecDeque<(i64, Arc<[Snapshot]>)>,
}

/// An island that is being simulated. It is out of its track meanwhile, so that a failure leaves nothing half stepped.
struct Running {
    island: usize,
    simulation: Simulation,
}

impl Track {
    fn at(&self, step: i64) -> Option<&Arc<[Snapshot]>> {
        self.recent.iter().find(|recent| recent.0 == step).map(|recent| &recent.1)
    }

    fn remember(&mut self, step: i64, snapshots: Arc<[Snapshot]>) {
        self.recent.truncate(1);
        self.recent.push_front((step, snapshots));
    }
}

impl Tracks {
    pub(super) fn new(model: &Model, store: Store) -> Self {
        let islands = model.effects().islands.iter().map(|_| Track::default()).collect();
        Self { store, chain: Chain::default(), inputs: Inputs::default(), islands }
    }

    /// Frees all that has been simulated.
    pub(super) fn forget(&mut self) {
        self.islands.fill_with(Track::default);
        self.inputs = Inputs::default();
    }

    /// Deletes the files that the scene has outdated.
    pub(super) fn drop_stale_files(&mut self, playback: &Playback) -> Result<()> {
        let clock = playback.model().settings().clock();
        // The keys hang on the bodies' motion, which is slow to simulate again if matter pushes them.
        let is_slow = playback.model().effects().world().is_some();
        let known = if is_slow {
            playback.with_recording(|recording, _| Ok(recording.baked_until()))?
        } else {
            clock.last_step
        };
        let mut owners: Option<(i64, BTreeMap<u128, usize>)> = None;
        self.store.retain(|entry| {
            if !(clock.first_step..=known).contains(&entry.step) {
                return Ok(None);
            }
            if owners.as_ref().is_none_or(|owners| owners.0 != entry.step) {
                let keys = self.chain.keys(playback, &mut self.inputs, entry.step)?;
                owners = Some((entry.step, keys.iter().copied().zip(0..).collect()));
            }
            Ok(owners.as_ref().and_then(|owners| owners.1.get(&entry.key).copied()))
        })
    }

    /// The systems of each of `islands` at the start of `step`.
    pub(super) fn snapshots(
        &mut self,
        playback: &Playback,
        islands: &[usize],
        step: i64,
    ) -> Result<Vec<Arc<[Snapshot]>>> {
        let model = playback.model();
        let mut unbaked = Vec::new();
        for &island in islands {
            if self.islands[island].at(step).is_none() {
                let count = model.effects().islands[island].members.len();
                match self.read(playback, island, step, Content::Frame)?.and_then(|bytes| decode_frame(&bytes, count)) {
                    Some(snapshots) => self.islands[island].remember(step, snapshots.into()),
                    None => unbaked.push(island),
                }
            }
        }
        self.seek(playback, &unbaked, step)?;
        for index in unbaked {
            let track = &mut self.islands[index];
            if let Some(simulation) = &track.simulation {
                let snapshots = snapshots_of(model, &model.effects().islands[index], simulation)?.collect();
                track.remember(step, snapshots);
            }
        }
        Ok(islands.iter().filter_map(|&island| self.islands[island].at(step).cloned()).collect())
    }

    /// The islands of which the bake should have something at `step`, and has not.
    pub(super) fn unbaked(&mut self, playback: &Playback, step: i64) -> Result<Vec<usize>> {
        let mut unbaked = Vec::new();
        for island in (0..self.islands.len()).filter(|&island| Some(island) != playback.model().effects().world()) {
            unbaked.extend((!self.missing(playback, island, step)?.is_empty()).then_some(island));
        }
        Ok(unbaked)
    }

    /// Simulates `islands` up to the start of `step`, and bakes what it should on the way.
    pub(super) fn seek(&mut self, playback: &Playback, islands: &[usize], step: i64) -> Result<()> {
        let model = playback.model();
        let schedule = Schedule::new(model);
        let are_cheap = islands.iter().all(|&island| model.effects().islands[island].is_cheap);
        let mut running = self.resume(playback, islands, step)?;
        while let Some(now) = running.iter().map(|own| own.simulation.step()).min() {
            running.iter().filter(|own| own.simulation.step() == now).try_for_each(|own| self.record(playback, own))?;
            if now >= step {
                break;
            }
            let stop = if self.store.is_writable() { schedule.next_stop(now, are_cheap) } else { step };
            let inputs = self.inputs.get(playback, now..stop.min(step).min(now + BATCH))?;
            let outcomes: Vec<Result<()>> = running.par_iter_mut().map(|own| own.advance(model, now, inputs)).collect();
            outcomes.into_iter().collect::<Result<()>>()?;
        }
        running.into_iter().for_each(|own| self.islands[own.island].simulation = Some(own.simulation));
        Ok(())
    }

    /// Each of `islands` at its latest state that is not after `step`: a live one, a checkpoint, or its start.
    fn resume(&mut self, playback: &Playback, islands: &[usize], step: i64) -> Result<Vec<Running>> {
        let all = &playback.model().effects().islands;
        let live = |&island: &usize| self.islands[island].simulation.take().filter(|own| own.step() <= step);
        let mut found: Vec<Option<Simulation>> = islands.iter().map(live).collect();
        let step_of = |state: &Option<Simulation>| state.as_ref().map_or(i64::MIN, Simulation::step);
        let checkpoints = self.store.checkpoints_in(found.iter().map(step_of).min().unwrap_or(step) + 1..=step);
        let needs_opening = !checkpoints.is_empty() || found.iter().any(Option::is_none);
        let opening: Option<Opening<'_>> = needs_opening.then(|| opening(playback)).transpose()?;
        if let Some(opening) = &opening {
            for checkpoint in checkpoints {
                for (&island, state) in islands.iter().zip(&mut found).filter(|own| step_of(own.1) < checkpoint) {
                    let Some(bytes) = self.read(playback, island, checkpoint, Content::Checkpoint)? else { continue };
                    let mut restored = opening.blank(&all[island])?;
                    if restored.restore(&bytes).is_ok() {
                        *state = Some(restored);
                    }
                }
            }
            for (&island, state) in islands.iter().zip(&mut found).filter(|own| own.1.is_none()) {
                *state = Some(opening.start(&all[island])?);
            }
        }
        let running = |(&island, state): (&usize, Option<Simulation>)| Some(Running { island, simulation: state? });
        Ok(islands.iter().zip(found).filter_map(running).collect())
    }

    fn entry(&mut self, playback: &Playback, island: usize, step: i64, content: Content) -> Result<Entry> {
        Ok(Entry { content, step, key: self.chain.keys(playback, &mut self.inputs, step)?[island] })
    }

    fn read(&mut self, playback: &Playback, island: usize, step: i64, content: Content) -> Result<Option<Vec<u8>>> {
        // Hashing the inputs is wasted where nothing is stored for that step.
        if !self.store.has_any(step, content) {
            return Ok(None);
        }
        let entry = self.entry(playback, island, step, content)?;
        Ok(self.store.read(entry))
    }

    fn missing(&mut self, playback: &Playback, island: usize, step: i64) -> Result<Vec<Entry>> {
        let schedule = Schedule::new(playback.model());
        let is_cheap = playback.model().effects().islands[island].is_cheap;
        let is_writable = self.store.is_writable();
        let apart = self.islands.len() - usize::from(playback.model().effects().world().is_some());
        let mut missing = Vec::new();
        for content in schedule.contents_at(step, is_cheap).filter(|_| is_writable) {
            let entry = self.entry(playback, island, step, content)?;
            let share = schedule.share_of_budget(step, content, is_cheap) / apart as f64;
            missing.extend(self.store.wants(entry, island, share).then_some(entry));
        }
        Ok(missing)
    }

    fn record(&mut self, playback: &Playback, Running { island, simulation }: &Running) -> Result<()> {
        let model = playback.model();
        for entry in self.missing(playback, *island, simulation.step())? {
            let snapshots = snapshots_of(model, &model.effects().islands[*island], simulation)?;
            let bytes = match entry.content {
                Content::Frame => encode_frame(snapshots),
                _ => simulation.checkpoint(),
            };
            self.store.write(entry, *island, &bytes)?;
        }
        Ok(())
    }
}

impl Running {
    /// Takes those of `steps`, which start at `first`, that it has not taken yet.
    fn advance(&mut self, model: &Model, first: i64, steps: &[ParticleStep]) -> Result<()> {
        let island = &model.effects().islands[self.island];
        let ahead = steps.iter().skip((self.simulation.step() - first) as usize);
        let surroundings: Vec<_> = ahead.map(|step| step.surroundings(model, island)).collect();
        let explain = |error| model.effects().explain(island, model.settings().steps_per_second, &error);
        self.simulation.advance(&surroundings).map_err(explain)
    }
}
