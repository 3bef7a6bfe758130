//! Work on other threads, while the interpreter runs on and hears Ctrl+C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anim_scene::Result;
use pyo3::prelude::*;
use rayon::ThreadPool;

use crate::{raise, refusal};

/// How often signals are looked for, and how long interrupted work is given to tidy up before it is left to do that alone.
const POLL: Duration = Duration::from_millis(50);
const GRACE: Duration = Duration::from_millis(300);

/// The pool, and the process that made it. A forked child has none of its parent's threads, so rayon's own pool would hang.
static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);

/// What work is given.
pub(crate) struct Worker {
    pool: &'static ThreadPool,
    is_interrupted: Arc<AtomicBool>,
}

impl Worker {
    /// Does parallel work. Locks are taken outside this, since a thread of the pool that waits may take up other work.
    pub(crate) fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }

    pub(crate) fn may_go_on(&self) -> bool {
        !self.is_interrupted.load(Ordering::Relaxed)
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn pool() -> Result<&'static ThreadPool> {
    let mut known = lock(&POOL);
    if let Some((_, pool)) = known.filter(|own| own.0 == std::process::id()) {
        return Ok(pool);
    }
    let pool = rayon::ThreadPoolBuilder::new()
        .build()
        .map_err(|error| refusal(format!("cannot start the threads: {error}")))?;
    Ok(known.insert((std::process::id(), Box::leak(Box::new(pool)))).1)
}

/// Waits for `work` without the interpreter's lock. If a signal's handler raises, `cancel` is called.
pub(crate) fn run<T: Send + 'static>(
    python: Python<'_>,
    cancel: impl FnOnce(),
    work: impl FnOnce(&Worker) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let is_interrupted = Arc::new(AtomicBool::new(false));
    let worker = Worker { pool: pool().map_err(raise)?, is_interrupted: is_interrupted.clone() };
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || _ = sender.send(work(&worker)))?;
    let receiver = Mutex::new(receiver);
    let wait = |longest| python.detach(|| lock(&receiver).recv_timeout(longest));
    loop {
        match wait(POLL) {
            Ok(outcome) => return outcome.map_err(raise),
            Err(RecvTimeoutError::Disconnected) => {
                return Err(raise(refusal("the work stopped, through a fault of Animator's")));
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        if let Err(signal) = python.check_signals() {
            is_interrupted.store(true, Ordering::Relaxed);
            cancel();
            drop(wait(GRACE));
            return Err(signal);
        }
    }
}
