//! A scene's particles at any time.

use std::sync::Arc;

use anim_particles::Snapshot;

use super::track::Track;
use crate::bake::{Schedule, Shelf, Store};
use crate::rigid::Pose;
use crate::{Baked, Cache, Cause, Diagnostic, ParticleSystemId, Result, Scene};

/// What has been simulated of a scene at one time. The default is nothing: no particles, and rigid bodies as they are keyed.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Simulated {
    /// Of each system.
    pub(crate) particles: Arc<[Snapshot]>,
    pub(crate) bodies: Vec<Option<Pose>>,
}

impl Simulated {
    /// The same with rigid bodies as they are keyed.
    pub fn without_bodies(&self) -> Self {
        Self { particles: self.particles.clone(), bodies: Vec::new() }
    }
}

/// Simulates a scene as far as it is asked to, and draws it.
///
/// Its answers depend on the scene and the time alone: not on the cache, the threads, or what was asked before.
/// Rising times are quickest.
#[derive(Debug)]
pub struct Player {
    scene: Scene,
    tracks: Vec<Track>,
    store: Store,
    /// The step up to which the bake has been filled or found whole.
    baked: i64,
}

impl Player {
    /// A player with no cache.
    pub fn new(scene: Scene) -> Self {
        Self {
            tracks: (0..scene.parts.effects.islands.len()).map(Track::new).collect(),
            baked: scene.parts.settings.first_step(),
            scene,
            store: Store::default(),
        }
    }

    /// A player that reads whatever is valid in a cache. If it may write there, it drops what the scene has outdated,
    /// and adds what it simulates.
    pub fn with_cache(scene: Scene, cache: &Cache) -> Result<Self> {
        let share = if scene.parts.bodies.are_simulated() { 1.0 - Shelf::SHARE } else { 1.0 };
        let mut player = Self { store: Store::open(&cache.with_share(share)), ..Self::new(scene.with_cache(cache)) };
        let Self { scene, tracks, store, .. } = &mut player;
        if store.is_writable() {
            let steps = scene.parts.settings.first_step()..=Schedule::new(scene).last_step;
            store.retain(|entry| {
                for (island, track) in tracks.iter_mut().enumerate().filter(|_| steps.contains(&entry.step)) {
                    if track.chain.entry(scene, entry.step, entry.content)? == entry {
                        return Ok(Some(island));
                    }
                }
                Ok(None)
            })?;
        }
        Ok(player)
    }

    /// Frees what it has simulated.
    pub(crate) fn forget_particles(&mut self) {
        self.tracks.iter_mut().enumerate().for_each(|(island, track)| *track = Track::new(island));
    }

    /// What it plays.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// A system's living particles. A time within a microsecond of a step shows that step, and any other is
    /// interpolated between two.
    pub fn particles(&mut self, system: ParticleSystemId, time: f64) -> Result<Snapshot> {
        let (time, islands) = (self.scene.checked_time(time)?, &self.scene.parts.effects.islands);
        let found = islands
            .iter()
            .zip(&mut self.tracks)
            .find_map(|(island, track)| Some((track, island.own_id(system)?.index())));
        let (track, member) =
            found.ok_or_else(|| Diagnostic::new(Cause::Input, "that particle system is of another scene"))?;
        let [before, after] = Schedule::new(&self.scene).steps_around(time);
        let first = track.snapshots(&self.scene, &mut self.store, before)?;
        if before == after {
            return Ok(first[member].clone());
        }
        Ok(first[member].interpolate(&track.snapshots(&self.scene, &mut self.store, after)?[member], time))
    }

    /// Those of every system.
    pub fn all_particles(&mut self, time: f64) -> Result<Vec<Snapshot>> {
        (0..self.scene.parts.effects.systems.len())
            .map(|system| self.particles(ParticleSystemId(system), time))
            .collect()
    }

    /// Those of every system, and the rigid bodies.
    #[doc(hidden)]
    pub fn simulated(&mut self, time: f64) -> Result<Simulated> {
        let (scene, time) = (&self.scene, self.scene.checked_time(time)?);
        let bodies =
            if scene.parts.bodies.are_simulated() { scene.recording().poses_at(scene, time)? } else { Vec::new() };
        Ok(Simulated { bodies, particles: self.all_particles(time)?.into() })
    }

    /// The step up to which rigid bodies have been simulated.
    fn bodies_until(&self) -> i64 {
        if self.scene.parts.bodies.are_simulated() { self.scene.recording().end(&self.scene) } else { i64::MAX }
    }

    /// The time up to which a cache that may be written holds all that it should. Nothing is simulated.
    #[doc(hidden)]
    pub fn baked_until(&mut self) -> Result<f64> {
        let (schedule, mut step) = (Schedule::new(&self.scene), self.baked);
        'steps: while step < schedule.last_step.min(self.bodies_until()) && self.store.is_writable() {
            let mut is_anchored = true;
            step = schedule.next_stop(step, false);
            for track in &mut self.tracks {
                if !track.missing(&self.scene, &mut self.store, step)?.is_empty() {
                    break 'steps;
                }
                is_anchored &= track.keeps_any_at(&self.scene, step);
            }
            self.baked = if is_anchored { step } else { self.baked };
        }
        Ok((self.baked as f64 / f64::from(self.scene.parts.settings.steps_per_second)).min(self.scene.duration()))
    }

    /// Bakes as far as the next thing that is missing, and says whether there was one.
    #[doc(hidden)]
    pub fn bake_some(&mut self) -> Result<bool> {
        let (schedule, mut step) = (Schedule::new(&self.scene), self.baked);
        while step < schedule.last_step {
            step = schedule.next_stop(step, false);
            if self.bodies_until() < step {
                return self.scene.recording().add_leg(&self.scene).map(|()| true);
            }
            for track in &mut self.tracks {
                if !track.missing(&self.scene, &mut self.store, step)?.is_empty() {
                    return track.bake(&self.scene, &mut self.store, step).map(|()| true);
                }
            }
        }
        Ok(false)
    }

    /// Simulates the whole scene into the cache, going on from what is already there and sound. `on_progress` is told
    /// the share that is done.
    pub fn bake(&mut self, mut on_progress: impl FnMut(f64)) -> Result<Baked> {
        if !self.store.is_writable() {
            return Err(Diagnostic::new(Cause::Input, "baking needs a cache that may be written"));
        }
        self.store.verify();
        self.scene.solve(|_, _| ())?;
        let (schedule, first_step) = (Schedule::new(&self.scene), self.scene.parts.settings.first_step());
        let mut step = first_step;
        while step < schedule.last_step && self.scene.is_simulated() {
            step = schedule.next_stop(step, false);
            while self.bodies_until() < step {
                self.scene.recording().add_leg(&self.scene)?;
            }
            self.tracks.iter_mut().try_for_each(|track| track.bake(&self.scene, &mut self.store, step))?;
            on_progress((step - first_step) as f64 / (schedule.last_step - first_step) as f64);
        }
        let (particles, bodies) = (self.store.outcome(), self.scene.recording().shelf().outcome());
        Ok(Baked { size: particles.size + bodies.size, is_thinned: particles.is_thinned || bodies.is_thinned })
    }
}
