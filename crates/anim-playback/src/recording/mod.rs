//! The rigid bodies through time, with the island that pushes them.
//!
//! Every step's poses are kept, so that the scene can be posed at any time. Posing is what drives the simulation on, so the
//! island's frames are kept as they pass, in the bake or else in memory, and need not be simulated a second time.

mod frames;
mod reel;

use std::sync::Arc;

use anim_model::{BodyTracks, Cause, Diagnostic, Model, Result};
use anim_particles::Snapshot;
use anim_world::{Pose, World};
use rayon::{ThreadPool, ThreadPoolBuilder};

use frames::Frames;
pub(crate) use reel::Reel;

use crate::bake::{Baked, Cache, Content, Entry, Schedule, Store, decode_frame, encode_frame};

/// The share of a cache's budget that the bodies have, beside the island's.
const BODIES_SHARE: f64 = 0.1;

/// The most steps whose inputs are worked out at once.
const BATCH: i64 = 120;

pub(crate) struct Recording {
    tracks: BodyTracks,
    first_step: i64,
    schedule: Schedule,
    store: Store,
    is_tidy: bool,
    /// The running hash of the inputs at the start of each step, as far as has been asked.
    keys: Vec<u128>,
    /// Worlds at the start of a step: the farthest on, and one that has gone back for a frame.
    worlds: Vec<(i64, World)>,
    frames: Frames,
    pool: Option<Arc<ThreadPool>>,
}

impl std::fmt::Debug for Recording {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Recording").field("end", &self.end()).finish_non_exhaustive()
    }
}

impl Recording {
    /// The share of a cache's budget that a model's recording takes.
    pub(crate) fn share(model: &Model) -> f64 {
        let island = model.effects().world().map_or(0.0, |_| 1.0 / model.effects().islands.len() as f64);
        if model.bodies().are_simulated() { BODIES_SHARE + (1.0 - BODIES_SHARE) * island } else { 0.0 }
    }

    pub(crate) fn new(model: &Model, cache: Option<&Cache>) -> Self {
        let clock = model.settings().clock();
        Self {
            tracks: BodyTracks::new(model.bodies(), clock),
            first_step: clock.first_step,
            schedule: Schedule::new(model),
            store: cache.map(|cache| Store::open(&cache.part("bodies", Self::share(model)))).unwrap_or_default(),
            is_tidy: false,
            keys: Vec::new(),
            worlds: Vec::new(),
            frames: Frames::default(),
            pool: None,
        }
    }

    pub(crate) fn baked(&self) -> Baked {
        self.store.outcome()
    }

    /// The step up to which it has the poses.
    pub(crate) fn end(&self) -> i64 {
        self.tracks.last_step().unwrap_or(self.first_step)
    }

    /// Does `work`, where its caller holds a lock.
    ///
    /// A thread that waits for parallel work takes other work meanwhile, which could come back to ask for the same lock.
    /// So matter is simulated by a pool of its own, and waited for by a thread that is in no pool.
    pub(crate) fn apart<T: Send>(
        &mut self,
        reel: &Reel<'_>,
        work: impl FnOnce(&mut Self, &Reel<'_>) -> Result<T> + Send,
    ) -> Result<T> {
        let failed = |error: &dyn std::fmt::Display| {
            Diagnostic::new(Cause::Simulation, format!("no thread could be started: {error}"))
        };
        if reel.island().is_some() && self.pool.is_none() {
            let pool = ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
            self.pool = Some(Arc::new(pool.map_err(|error| failed(&error))?));
        }
        let pool = self.pool.clone();
        let work = || self.tidy(reel).and_then(|()| work(self, reel));
        let Some(pool) = pool else { return work() };
        std::thread::scope(|scope| {
            let waiting = std::thread::Builder::new()
                .spawn_scoped(scope, || pool.install(work))
                .map_err(|error| failed(&error))?;
            waiting.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    /// Deletes the files that the scene has outdated, once.
    fn tidy(&mut self, reel: &Reel<'_>) -> Result<()> {
        if std::mem::replace(&mut self.is_tidy, true) || !self.store.is_writable() {
            return Ok(());
        }
        let steps = self.first_step..=reel.model.settings().clock().last_step;
        let mut store = std::mem::take(&mut self.store);
        let outcome =
            store.retain(|own| Ok((steps.contains(&own.step) && self.key(reel, own.step)? == own.key).then_some(0)));
        self.store = store;
        outcome
    }

    /// The poses, at least up to the later of `steps`. Frames at those are kept if they are passed.
    pub(crate) fn tracks_until(&mut self, reel: &Reel<'_>, steps: [i64; 2]) -> Result<BodyTracks> {
        if self.tracks.last_step().is_none() {
            self.tracks.extend(reel.first_poses()?.into());
        }
        while self.end() < steps[1] {
            let segment = self.schedule.segment_of(self.end());
            let count = reel.model.bodies().members.len();
            let length = (segment.end - segment.start) as usize * count * size_of::<Pose>();
            match self.read(reel, segment.end, Content::Poses)?.filter(|bytes| bytes.len() == length) {
                Some(bytes) => {
                    let poses: Vec<Pose> = bytemuck::pod_collect_to_vec(&bytes);
                    self.tracks.extend(poses[(self.end() - segment.start) as usize * count..].into());
                }
                // Bodies alone are quick, so they are simulated a whole segment at a time.
                None if reel.island().is_none() => self.seek(reel, [segment.end; 2])?,
                None => self.seek(reel, steps.map(|step| step.min(segment.end)))?,
            }
        }
        Ok(self.tracks.clone())
    }

    /// The island's systems at the start of each of `steps`, which are the same or one apart.
    pub(crate) fn frames_at(&mut self, reel: &Reel<'_>, steps: [i64; 2]) -> Result<[Arc<[Snapshot]>; 2]> {
        self.frames.forget_before(steps[0]);
        self.tracks_until(reel, steps)?;
        let count = reel.island().map_or(0, |island| island.members.len());
        for step in steps {
            if self.frames.at(step).is_none() {
                match self.read(reel, step, Content::Frame)?.and_then(|bytes| decode_frame(&bytes, count)) {
                    Some(snapshots) => self.frames.keep(step, snapshots.into()),
                    None => self.seek(reel, [step; 2])?,
                }
            }
        }
        Ok(steps.map(|step| self.frames.at(step).cloned().unwrap_or_default()))
    }

    /// The step up to which the bake has the poses.
    pub(crate) fn baked_until(&self) -> i64 {
        let mut step = self.first_step;
        while let Some(end) =
            Some(self.schedule.segment_of(step).end).filter(|&end| self.store.has_any(end, Content::Poses))
        {
            step = end;
        }
        step
    }

    /// Whether the bake has all that it should at `step`.
    pub(crate) fn is_baked(&mut self, reel: &Reel<'_>, step: i64) -> Result<bool> {
        Ok(self.missing(reel, step)?.is_empty())
    }

    /// Adds to the bake what it lacks at `step`.
    pub(crate) fn bake(&mut self, reel: &Reel<'_>, step: i64) -> Result<()> {
        self.tracks_until(reel, [step; 2])?;
        if !self.is_baked(reel, step)? {
            self.seek(reel, [step; 2])?;
        }
        self.frames = Frames::default();
        Ok(())
    }

    /// Drops the files that are damaged.
    pub(crate) fn verify(&mut self) {
        self.store.verify();
    }

    /// Frees its frames, and what it would go back from.
    pub(crate) fn forget(&mut self) {
        self.frames = Frames::default();
        self.worlds.truncate(1);
    }

    /// Simulates up to the later of `wanted`, from the latest state that there are poses for, and keeps the frames at both.
    fn seek(&mut self, reel: &Reel<'_>, wanted: [i64; 2]) -> Result<()> {
        let (mut now, mut world) = self.resume(reel, wanted[1].min(self.end()))?;
        self.record(reel, now, &world, wanted.contains(&now))?;
        while now < wanted[1] {
            let end = wanted[1].min(now + BATCH).min(self.schedule.segment_of(now).end);
            let mut poses = Vec::new();
            for step in reel.steps(now..end)? {
                reel.advance(&mut world, now, &step, &self.tracks)?;
                now += 1;
                poses.extend((now > self.end()).then(|| world.poses()).into_iter().flatten());
                if now == end && !poses.is_empty() {
                    self.tracks.extend(std::mem::take(&mut poses).into());
                }
                self.record(reel, now, &world, wanted.contains(&now))?;
            }
        }
        self.worlds.push((now, world));
        self.worlds.sort_by_key(|own| std::cmp::Reverse(own.0));
        if self.worlds.len() > 2 {
            self.worlds.remove(1);
        }
        Ok(())
    }

    /// The latest world that is not after `step`: a live one, a checkpoint, or the first.
    fn resume(&mut self, reel: &Reel<'_>, step: i64) -> Result<(i64, World)> {
        let live = self.worlds.iter().position(|own| own.0 <= step).map(|place| self.worlds.remove(place));
        let since = live.as_ref().map_or(self.first_step, |own| own.0);
        for checkpoint in self.store.checkpoints_in(since + 1..=step) {
            if let Some(bytes) = self.read(reel, checkpoint, Content::Checkpoint)?
                && let Some(world) = reel.restore(&bytes)?
            {
                return Ok((checkpoint, world));
            }
        }
        live.map_or_else(|| Ok((self.first_step, reel.start()?)), Ok)
    }

    /// Keeps what should be kept of the `world` at the start of `step`.
    fn record(&mut self, reel: &Reel<'_>, step: i64, world: &World, is_wanted: bool) -> Result<()> {
        for entry in self.missing(reel, step)? {
            let lost = || Diagnostic::new(Cause::Simulation, "the rigid bodies' state could not be kept");
            let bytes = match entry.content {
                Content::Frame => encode_frame(reel.snapshots(world)?.iter().cloned()),
                Content::Checkpoint => world.save().ok_or_else(lost)?,
                Content::Poses => {
                    let steps = self.schedule.segment_of(step - 1).start + 1..=step;
                    steps.flat_map(|step| bytemuck::cast_slice(self.tracks.at_step(step))).copied().collect()
                }
            };
            self.store.write(entry, 0, &bytes)?;
        }
        let is_shown = self.schedule.contents_at(step, false).any(|own| own == Content::Frame);
        let is_spare = is_shown && !self.store.has_any(step, Content::Frame) && self.frames.has_room();
        if reel.island().is_some() && (is_wanted || is_spare) && self.frames.at(step).is_none() {
            self.frames.keep(step, reel.snapshots(world)?);
        }
        Ok(())
    }

    fn missing(&mut self, reel: &Reel<'_>, step: i64) -> Result<Vec<Entry>> {
        let mut missing = Vec::new();
        let schedule = self.schedule;
        let is_writable = self.store.is_writable();
        for content in schedule.contents_at(step, false).filter(|_| is_writable) {
            let contents: &[Content] = match content {
                Content::Frame if reel.island().is_none() => &[],
                Content::Frame => &[Content::Frame],
                _ => &[Content::Poses, Content::Checkpoint],
            };
            for &content in contents {
                let entry = Entry { content, step, key: self.key(reel, step)? };
                let share = schedule.share_of_budget(step, content, false) * (1.0 - BODIES_SHARE);
                missing.extend(self.store.wants(entry, 0, share).then_some(entry));
            }
        }
        Ok(missing)
    }

    fn read(&mut self, reel: &Reel<'_>, step: i64, content: Content) -> Result<Option<Vec<u8>>> {
        // Hashing the inputs is wasted where nothing is stored for that step.
        if !self.store.has_any(step, content) {
            return Ok(None);
        }
        let key = self.key(reel, step)?;
        Ok(self.store.read(Entry { content, step, key }))
    }

    fn key(&mut self, reel: &Reel<'_>, step: i64) -> Result<u128> {
        if self.keys.is_empty() {
            self.keys.push(reel.first_key()?);
        }
        while let Some(from) = Some(self.first_step + self.keys.len() as i64 - 1).filter(|&from| from < step) {
            self.keys.extend(reel.keys(self.keys[self.keys.len() - 1], from..step.min(from + BATCH))?);
        }
        Ok(self.keys[(step - self.first_step) as usize])
    }
}
