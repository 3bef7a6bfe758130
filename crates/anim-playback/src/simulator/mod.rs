//! A scene's particles at any time.

mod chain;
mod inputs;
mod stepper;
mod tracks;

use anim_model::tables::settings::Clock;
use anim_model::{Cause, Diagnostic, ParticleSystemId, Result};
use anim_particles::Snapshot;

use crate::Playback;
use crate::bake::{Baked, Cache, Schedule, Store};
use crate::recording::Recording;
pub use stepper::Stepper;
use tracks::Tracks;

/// Simulates a scene's particles and other matter as far as it is asked to. Rising times are quickest.
#[derive(Debug)]
pub struct Simulator {
    playback: Playback,
    clock: Clock,
    tracks: Tracks,
    /// The step up to which the bake has been filled or found whole.
    baked: i64,
}

impl Simulator {
    /// A simulator with no cache of particles.
    pub fn new(playback: Playback) -> Self {
        Self::on(playback, Store::default())
    }

    /// One that reads whatever is valid in a cache. If it may write there, it drops what the scene has outdated, and
    /// adds what it simulates.
    pub fn with_cache(playback: Playback, cache: &Cache) -> Result<Self> {
        let share = 1.0 - Recording::share(playback.model());
        let mut simulator = Self::on(playback.with_cache(Some(cache)), Store::open(&cache.with_share(share)));
        if simulator.tracks.store.is_writable() {
            simulator.tracks.drop_stale_files(&simulator.playback)?;
        }
        Ok(simulator)
    }

    fn on(playback: Playback, store: Store) -> Self {
        let clock = playback.model().settings().clock();
        Self { tracks: Tracks::new(playback.model(), store), playback, clock, baked: clock.first_step }
    }

    /// What it simulates.
    pub fn playback(&self) -> &Playback {
        &self.playback
    }

    /// Frees what it has simulated.
    pub fn forget_particles(&mut self) {
        self.tracks.forget();
        self.playback.forget_frames();
    }

    /// A system's living particles. A time within a microsecond of a step shows that step, and any other is
    /// interpolated between two.
    pub fn particles(&mut self, system: ParticleSystemId, time: f64) -> Result<Snapshot> {
        Ok(self.particles_of(&[system], time)?.remove(0))
    }

    /// Those of every system.
    pub fn all_particles(&mut self, time: f64) -> Result<Vec<Snapshot>> {
        let all: Vec<ParticleSystemId> = self.playback.model().effects().all().map(|system| system.0).collect();
        self.particles_of(&all, time)
    }

    /// Those of each of `systems`. That is quicker than asking for them one by one.
    pub fn particles_of(&mut self, systems: &[ParticleSystemId], time: f64) -> Result<Vec<Snapshot>> {
        let model = self.playback.model();
        let time = model.checked_time(time)?;
        let places: Vec<_> = (systems.iter().map(|&system| model.effects().place_of(system)).collect::<Option<_>>())
            .ok_or_else(|| Diagnostic::new(Cause::Input, "that particle system is of another scene"))?;
        let mut islands: Vec<usize> = places.iter().map(|place| place.0).collect();
        islands.sort_unstable();
        islands.dedup();

        let steps @ [before, after] = self.clock.steps_around(time);
        let world = model.effects().world().filter(|world| islands.contains(world));
        islands.retain(|&island| Some(island) != world);
        let with_bodies = world.map(|_| self.playback.world_at(steps)).transpose()?;
        let earlier = self.tracks.snapshots(&self.playback, &islands, before)?;
        let later =
            if before == after { earlier.clone() } else { self.tracks.snapshots(&self.playback, &islands, after)? };
        let snapshot = |(island, member): (usize, anim_particles::SystemId)| {
            let place = islands.partition_point(|&other| other < island);
            let frames = with_bodies.as_ref().filter(|_| Some(island) == world);
            let frames = frames.map_or_else(|| [&earlier[place], &later[place]], |frames| frames.each_ref());
            let [first, second] = frames.map(|frame| &frame[member.index()]);
            if before == after { first.clone() } else { first.interpolate(second, time) }
        };
        Ok(places.into_iter().map(snapshot).collect())
    }

    /// The time up to which a cache that may be written holds all that it should. Nothing is simulated.
    pub fn baked_until(&mut self) -> Result<f64> {
        let schedule = Schedule::new(self.playback.model());
        let has_cheap = self.playback.model().effects().islands.iter().any(|island| island.is_cheap);
        let mut step = self.baked;
        while step < self.clock.last_step.min(self.playback.bodies_until()) && self.tracks.store.is_writable() {
            step = schedule.next_stop(step, false);
            if !self.tracks.unbaked(&self.playback, step)?.is_empty() || !self.are_bodies_baked(step)? {
                break;
            } else if schedule.contents_at(step, has_cheap).next().is_some() {
                self.baked = step;
            }
        }
        Ok(self.clock.time_of(self.baked).min(self.playback.model().duration()))
    }

    fn are_bodies_baked(&self, step: i64) -> Result<bool> {
        if !self.playback.model().bodies().are_simulated() {
            return Ok(true);
        }
        self.playback.with_recording(|recording, reel| recording.is_baked(reel, step))
    }

    fn bake_bodies(&self, step: i64) -> Result<()> {
        if !self.playback.model().bodies().are_simulated() {
            return Ok(());
        }
        self.playback.with_recording(|recording, reel| recording.bake(reel, step))
    }

    /// Whether each frame that has been baked can be shown again without simulating.
    pub fn keeps_every_frame(&self) -> bool {
        let store = &self.tracks.store;
        let islands = &self.playback.model().effects().islands;
        store.is_writable()
            && !store.outcome().and(self.playback.baked()).is_thinned
            && islands.iter().all(|island| !island.is_cheap)
    }

    /// Bakes as far as the next thing that is missing, and says whether there was one.
    pub fn bake_some(&mut self) -> Result<bool> {
        let schedule = Schedule::new(self.playback.model());
        let mut step = self.baked;
        while step < self.clock.last_step {
            step = schedule.next_stop(step, false);
            if self.playback.bodies_until() < step || !self.are_bodies_baked(step)? {
                return self.bake_bodies(step).map(|()| true);
            }
            let unbaked = self.tracks.unbaked(&self.playback, step)?;
            if !unbaked.is_empty() {
                return self.tracks.seek(&self.playback, &unbaked, step).map(|()| true);
            }
        }
        Ok(false)
    }

    /// Simulates the whole scene into the cache, going on from what is already there and sound. `on_progress` is told
    /// the share that is done.
    pub fn bake(&mut self, mut on_progress: impl FnMut(f64)) -> Result<Baked> {
        if !self.tracks.store.is_writable() {
            return Err(Diagnostic::new(Cause::Input, "baking needs a cache that may be written"));
        }
        self.tracks.store.verify();
        if self.playback.model().bodies().are_simulated() {
            self.playback.with_recording(|recording, _| {
                recording.verify();
                Ok(())
            })?;
        }
        self.playback.solve(|_, _| ())?;
        let Clock { first_step, last_step, .. } = self.clock;
        let schedule = Schedule::new(self.playback.model());
        let mut step = first_step;
        while step < last_step && self.playback.model().is_simulated() {
            step = schedule.next_stop(step, false);
            self.bake_bodies(step)?;
            let unbaked = self.tracks.unbaked(&self.playback, step)?;
            self.tracks.seek(&self.playback, &unbaked, step)?;
            on_progress((step - first_step) as f64 / (last_step - first_step) as f64);
        }
        Ok(self.tracks.store.outcome().and(self.playback.baked()))
    }
}
