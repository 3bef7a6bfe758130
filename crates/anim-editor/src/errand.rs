//! Work that may be slow, done on another thread.

use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// Lets another thread ask for the interface to be shown again.
#[derive(Clone, Default)]
pub(crate) struct Waker(pub(crate) Arc<OnceLock<egui::Context>>);

impl Waker {
    pub(crate) fn wake(&self) {
        self.0.get().inspect(|context| context.request_repaint());
    }
}

/// If it is dropped, its result is too.
pub(crate) struct Errand<T>(Receiver<T>);

impl<T: Send + 'static> Errand<T> {
    pub(crate) fn start(waker: &Waker, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let (sender, receiver) = channel();
        let waker = waker.clone();
        spawn_apart(move || sender.send(work()).iter().for_each(|()| waker.wake()));
        Self(receiver)
    }

    pub(crate) fn finished(&self) -> Option<T> {
        self.0.try_recv().ok()
    }

    /// The same, after waiting for it for at most `patience`.
    pub(crate) fn finished_within(&self, patience: Duration) -> Option<T> {
        self.0.recv_timeout(patience).ok()
    }
}

/// Runs `work` on a thread with a pool of its own, so that a long job there never holds up a picture.
pub(crate) fn spawn_apart(work: impl FnOnce() + Send + 'static) -> std::thread::JoinHandle<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
    std::thread::spawn(move || match pool {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    })
}
