//! What a scene works out when it is first asked for, and shares with its clones until one of them changes.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use anim_spacetime::Solution;

use crate::bake::Shelf;
use crate::rigid::Recording;
use crate::solve::{Answer, Desk, Progress};
use crate::{Cache, Result, Scene};

#[derive(Debug, Default)]
pub(crate) struct Derived {
    cache: Option<Cache>,
    recording: OnceLock<Mutex<Recording>>,
    answers: OnceLock<Result<Vec<Answer>>>,
    aims: OnceLock<Result<Vec<Solution>>>,
    /// The answers of an earlier version of the scene.
    guesses: Vec<Answer>,
}

impl Scene {
    /// The same scene, which looks in `cache` for its solved and its rigid bodies' motion, and adds those if it may.
    pub fn with_cache(self, cache: &Cache) -> Self {
        Self { derived: Arc::new(Derived { cache: Some(cache.clone()), ..Derived::default() }), ..self }
    }

    /// The same scene with no cache.
    #[doc(hidden)]
    pub fn without_cache(self) -> Self {
        Self { derived: Arc::default(), ..self }
    }

    /// The same scene, whose jumpers are solved starting from the answers of an `earlier` version. That is several times
    /// quicker, but may not come to the same motion, so it is for previews.
    #[doc(hidden)]
    pub fn previewing(self, earlier: &Self) -> Self {
        let guesses = earlier
            .derived
            .answers
            .get()
            .and_then(|answers| answers.clone().ok())
            .unwrap_or_else(|| earlier.derived.guesses.clone());
        Self { derived: Arc::new(Derived { guesses, ..Derived::default() }), ..self }
    }

    pub(crate) fn answers(&self, on_progress: Progress<'_>) -> Result<&[Answer]> {
        if self.parts.tasks.motions.is_empty() {
            return Ok(&[]);
        }
        // As with aims: a subdivided link is parallel work.
        if self.derived.answers.get().is_none() {
            let _ = self.derived.answers.set(self.parts.tasks.solve(
                self,
                self.shelf("solved"),
                &self.derived.guesses,
                on_progress,
            ));
        }
        self.derived.answers.get().map_or(Ok(&[]), |answers| answers.as_deref().map_err(Clone::clone))
    }

    /// No lock is held while they are solved, as that is parallel work which could come back to ask for them.
    pub(crate) fn aims(&self, on_progress: Progress<'_>) -> Result<&[Solution]> {
        if !self.parts.tasks.aims.is_empty() && self.derived.aims.get().is_none() {
            let mut desk = Desk { shelf: self.shelf("aimed"), on_progress, guess: None, slot: 0 };
            let solve = |(slot, aim): (usize, &crate::solve::AimTask)| {
                desk.slot = slot;
                aim.solve(self, &mut desk)
            };
            let _ = self.derived.aims.set(self.parts.tasks.aims.iter().enumerate().map(solve).collect());
        }
        self.derived.aims.get().map_or(Ok(&[]), |aims| aims.as_deref().map_err(Clone::clone))
    }

    /// To be called whenever a number or a curve changes.
    pub(crate) fn forget_derived(&mut self) {
        self.derived = Arc::new(Derived { cache: self.derived.cache.clone(), ..Derived::default() });
    }

    pub(crate) fn shelf(&self, name: &str) -> Shelf {
        self.derived.cache.as_ref().map(|cache| Shelf::open(cache, name)).unwrap_or_default()
    }

    /// Nothing that holds this may start parallel work, which could come back to ask for it.
    pub(crate) fn recording(&self) -> MutexGuard<'_, Recording> {
        // What the bodies will ask for is got before the lock is taken.
        let _ = self.answers(&mut |_, _| ());
        let recording = self.derived.recording.get_or_init(|| Mutex::new(Recording::on(self.shelf("bodies"))));
        recording.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
