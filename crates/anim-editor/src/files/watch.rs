//! Noticing that files have changed. Asking for their dates works on every file system, and when an editor saves by
//! renaming; the interface is woken only if one has.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use crate::errand::Waker;

const INTERVAL: Duration = Duration::from_millis(250);

pub(super) struct Watch(Arc<Mutex<Known>>);

#[derive(Default)]
struct Known {
    /// Each file's date and length.
    stamps: BTreeMap<PathBuf, Option<(SystemTime, u64)>>,
    has_changed: bool,
}

impl Watch {
    /// Its thread ends when it is dropped.
    pub(super) fn start(waker: Waker) -> Self {
        let watch = Self(Arc::default());
        let shared = Arc::downgrade(&watch.0);
        let mut is_settling = false;
        std::thread::spawn(move || {
            while let Some(watch) = shared.upgrade().map(Self) {
                let is_changing = watch.known().stamps.iter_mut().fold(false, |any, (path, known)| {
                    let now = stamp(path);
                    any | (std::mem::replace(known, now) != now)
                });
                // Only once they are still again, so that a file is not read while it is half written.
                if std::mem::replace(&mut is_settling, is_changing) && !is_changing {
                    watch.known().has_changed = true;
                    waker.wake();
                }
                drop(watch);
                std::thread::sleep(INTERVAL);
            }
        });
        watch
    }

    pub(super) fn set(&self, paths: Vec<PathBuf>) {
        let stamps = &mut self.known().stamps;
        *stamps = paths
            .into_iter()
            .map(|path| (path.clone(), stamps.remove(&path).unwrap_or_else(|| stamp(&path))))
            .collect();
    }

    /// Since this was last asked.
    pub(super) fn has_changed(&self) -> bool {
        std::mem::take(&mut self.known().has_changed)
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    path.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len())))
}
