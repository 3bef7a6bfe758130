//! Memory that is kept from step to step.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A list that threads share. The order of its items depends on the threads, so they must be alike, or be sorted before
/// they are used.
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

/// Makes room for `len` items in all. It grows by an eighth at a time, since doubling would waste up to half of the
/// memory, and by a few more, so that a short list settles soon.
pub(crate) fn reserve_gently<T>(list: &mut Vec<T>, len: usize) {
    if list.capacity() < len {
        list.reserve_exact(len.max(list.capacity() + list.capacity() / 8 + 16) - list.len());
    }
}

/// Resizes `list`, making room as [`reserve_gently`] does.
pub(crate) fn resize_gently<T: Clone>(list: &mut Vec<T>, len: usize, filler: T) {
    reserve_gently(list, len);
    list.resize(len, filler);
}
