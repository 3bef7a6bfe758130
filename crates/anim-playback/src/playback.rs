//! A model with what has been solved for it and with its rigid bodies' motion, each worked out when it is first needed.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use anim_model::tasks::Answer;
use anim_model::{Model, Result, Results, State};
use anim_particles::Snapshot;
use anim_spacetime::Violation;

use crate::bake::{Baked, Cache, ResultCache};
use crate::recording::{Recording, Reel};
use crate::solve::{self, Aims, Progress, Solved};

/// A model, and the [`Results`] that it is posed with. Its clones share those until one of them changes.
#[derive(Clone, Debug)]
pub struct Playback {
    model: Model,
    memory: Arc<Memory>,
}

/// No lock is held while answers and aims are solved, as that is parallel work which could come back to ask for them.
#[derive(Debug, Default)]
struct Memory {
    cache: Option<Cache>,
    answers: OnceLock<Result<Arc<[Answer]>>>,
    recording: OnceLock<Mutex<Recording>>,
    /// The aims that are solved before the rigid bodies, and then all of them.
    aims: [OnceLock<Result<Aims>>; 2],
    /// The answers of an earlier version of the scene.
    guesses: Arc<[Answer]>,
    is_cancelled: AtomicBool,
}

impl Playback {
    /// A playback with no cache.
    pub fn new(model: Model) -> Self {
        Self { model, memory: Arc::default() }
    }

    /// The same, which looks in `cache` for its solved and its rigid bodies' motion, and adds those if it may.
    pub fn with_cache(self, cache: Option<&Cache>) -> Self {
        Self { memory: Arc::new(Memory { cache: cache.cloned(), ..Memory::default() }), ..self }
    }

    /// The same, whose jumpers are solved starting from the answers of an `earlier` version. That is several times
    /// quicker, but may not come to the same motion, so it is for previews.
    pub fn previewing(self, earlier: &Self) -> Self {
        let answers = earlier.memory.answers.get().and_then(|answers| answers.as_ref().ok());
        let guesses = answers.unwrap_or(&earlier.memory.guesses).clone();
        Self { memory: Arc::new(Memory { guesses, ..Memory::default() }), ..self }
    }

    /// Makes all simulating by it and its clones fail from now on, within half a simulated second.
    pub fn cancel(&self) {
        self.memory.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub(crate) fn check_cancelled(&self) -> Result<()> {
        match self.memory.is_cancelled.load(Ordering::Relaxed) {
            true => Err(anim_model::Diagnostic::new(anim_model::Cause::Cancelled, "the simulation was cancelled")),
            false => Ok(()),
        }
    }

    /// What it plays.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The same, to change. All that has been worked out is forgotten.
    pub fn model_mut(&mut self) -> &mut Model {
        self.memory = Arc::new(Memory { cache: self.memory.cache.clone(), ..Memory::default() });
        &mut self.model
    }

    /// The scene at `time`, with everything solved and its rigid bodies simulated.
    pub fn at(&self, time: f64) -> Result<State<'_>> {
        self.model.pose(time, &self.results_until(time)?)
    }

    /// The answers of its trajectories, jumpers and adjustments, and nothing that is simulated.
    pub fn solved(&self) -> Result<Results> {
        self.answers(&mut |_, _| ())
    }

    /// Those, and its rigid bodies up to `time`.
    pub fn simulated_until(&self, time: f64) -> Result<Results> {
        let solved = self.solved()?;
        if !self.model.bodies().are_simulated() {
            return Ok(solved);
        }
        let clock = self.model.settings().clock();
        let steps = clock.steps_around(time).map(|step| step.min(clock.last_step + 1));
        let bodies = self.with_recording(|recording, reel| recording.tracks_until(reel, steps))?;
        Ok(Results { bodies, ..solved })
    }

    /// Those, and its emitters' aims.
    pub fn results_until(&self, time: f64) -> Result<Results> {
        let simulated = self.simulated_until(time)?;
        Ok(Results { aims: self.aims(&mut |_, _| ())?, ..simulated })
    }

    /// Solves its trajectories, jumpers, adjustments and aims, unless that has been done, and says what each came to.
    /// `on_progress` is told a table, and in words how it still fails.
    pub fn solve(&self, mut on_progress: impl FnMut(&str, Option<String>)) -> Result<Vec<Solved>> {
        let mut tell = |table: &str, worst: Option<Violation>| on_progress(table, worst.map(|worst| worst.to_string()));
        let solved = self.answers(&mut tell)?;
        Ok(Solved::all(&self.model, &Results { aims: self.aims(&mut tell)?, ..solved }))
    }

    /// The step up to which rigid bodies have been simulated.
    pub(crate) fn bodies_until(&self) -> i64 {
        if self.model.bodies().are_simulated() { self.recording().end() } else { i64::MAX }
    }

    /// What the cache holds of rigid bodies, and of the matter that pushes them.
    pub(crate) fn baked(&self) -> Baked {
        if self.model.bodies().are_simulated() { self.recording().baked() } else { Baked::default() }
    }

    /// The systems of the island that pushes the rigid bodies, at the start of each of `steps`.
    pub(crate) fn world_at(&self, steps: [i64; 2]) -> Result<[Arc<[Snapshot]>; 2]> {
        self.with_recording(|recording, reel| recording.frames_at(reel, steps))
    }

    pub(crate) fn forget_frames(&self) {
        if self.memory.recording.get().is_some() {
            self.recording().forget();
        }
    }

    /// Does `work` on the recording of the rigid bodies, of which the model has some.
    pub(crate) fn with_recording<T: Send>(
        &self,
        work: impl FnOnce(&mut Recording, &Reel<'_>) -> Result<T> + Send,
    ) -> Result<T> {
        let reel = Reel {
            model: &self.model,
            may_go_on: &|| self.check_cancelled(),
            solved: self.before_bodies(&mut |_, _| ())?,
        };
        self.recording().apart(&reel, work)
    }

    fn answers(&self, on_progress: Progress<'_>) -> Result<Results> {
        if self.model.tasks().motions.is_empty() {
            return Ok(Results::default());
        }
        let solve = || solve::motions(&self.model, self.cache("solved"), &self.memory.guesses, on_progress);
        Ok(Results { answers: remembered(&self.memory.answers, solve)?, ..Results::default() })
    }

    /// All that is solved before the rigid bodies are simulated.
    fn before_bodies(&self, on_progress: Progress<'_>) -> Result<Results> {
        let solved = self.solved()?;
        if !self.model.tasks().aims.iter().any(|aim| solve::is_early(&self.model, aim)) {
            return Ok(solved);
        }
        let solve = || solve::aims(&self.model, true, &solved, self.cache("aimed"), on_progress);
        Ok(Results { aims: remembered(&self.memory.aims[0], solve)?, ..solved })
    }

    fn aims(&self, on_progress: Progress<'_>) -> Result<Aims> {
        let early = self.before_bodies(on_progress)?.aims;
        let late = self.model.tasks().aims.iter().filter(|aim| !solve::is_early(&self.model, aim));
        let Some(last) = late.map(|aim| aim.table.time).reduce(f64::max) else { return Ok(early) };
        remembered(&self.memory.aims[1], || {
            // A flight that is shorter than a step still takes a whole one.
            let results =
                Results { aims: early, ..self.simulated_until(last + 1.0 / self.model.settings().clock().rate)? };
            solve::aims(&self.model, false, &results, self.cache("aimed"), on_progress)
        })
    }

    fn cache(&self, name: &str) -> ResultCache {
        self.memory.cache.as_ref().map(|cache| ResultCache::open(cache, name)).unwrap_or_default()
    }

    fn recording(&self) -> MutexGuard<'_, Recording> {
        let recording =
            self.memory.recording.get_or_init(|| Mutex::new(Recording::new(&self.model, self.memory.cache.as_ref())));
        recording.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The same as [`OnceLock::get_or_init`], but no other thread waits while `find` runs.
fn remembered<T: Clone>(cell: &OnceLock<T>, find: impl FnOnce() -> T) -> T {
    cell.get().cloned().unwrap_or_else(|| {
        let found = find();
        cell.get_or_init(|| found).clone()
    })
}
