//! Memory that is kept from step to step.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A list that threads share. The order of its items depends on the threads, so they must be alike, or be sorted before they are used.
#[derive(Debug)]
pub(crate) struct Pool<T>(Mutex<Vec<T>>);

impl<T> Pool<T> {
    pub(crate) fn lock(&self) -> MutexGuard<'_, Vec<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn items(&mut self) -> &mut Vec<T> {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

/// It holds nothing that outlasts a step, so a copy starts empty.
impl<T> Clone for Pool<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// Grows by an eighth at a time. Doubling would waste up to half of the memory.
pub(crate) fn resize_gently<T: Clone>(list: &mut Vec<T>, len: usize, filler: T) {
    if list.capacity() < len {
        list.reserve_exact((len - list.len()).max(list.len() / 8));
    }
    list.resize(len, filler);
}
