//! What a scene works out when it is first asked for, and shares with its clones until one of them changes.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crate::bake::Shelf;
use crate::rigid::Recording;
use crate::{Cache, Scene};

#[derive(Debug, Default)]
pub(crate) struct Derived {
    cache: Option<Cache>,
    recording: OnceLock<Mutex<Recording>>,
}

impl Scene {
    /// The same scene, which looks in `cache` for its rigid bodies' motion, and adds that if it may.
    pub fn with_cache(self, cache: &Cache) -> Self {
        Self { derived: Arc::new(Derived { cache: Some(cache.clone()), ..Derived::default() }), ..self }
    }

    /// The same scene with no cache.
    pub fn without_cache(self) -> Self {
        Self { derived: Arc::default(), ..self }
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
        let recording = self.derived.recording.get_or_init(|| Mutex::new(Recording::on(self.shelf("bodies"))));
        recording.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
