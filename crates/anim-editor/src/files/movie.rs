//! Saving a movie while the editor goes on.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::thread::JoinHandle;

use anim_scene::export::{Format, Movie};
use anim_scene::{Cache, Cause, Diagnostic, Film, Player};
use egui::{ProgressBar, Ui};

use super::banner;
use crate::pictures::spawn_apart;
use crate::session::{Session, Waker};

/// It is cancelled if it is dropped.
pub(crate) struct Export {
    path: PathBuf,
    frames: u32,
    shared: Arc<Shared>,
    outcome: Receiver<Result<(), Diagnostic>>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Shared {
    done: AtomicU32,
    is_cancelled: AtomicBool,
}

impl Export {
    /// Starts a movie of the scene as it is now.
    pub(super) fn start(session: &Session, path: PathBuf, waker: Waker) -> Result<Self, Diagnostic> {
        let format =
            Format::of_extension(&path.extension().unwrap_or_default().to_string_lossy()).unwrap_or(Format::Mp4);
        let mut film = Film::from(Player::with_cache(
            session.scene().clone(),
            &Cache::read_only(Cache::folder_for(session.editor.path())),
        )?);
        let frames = film.frames();
        let shared = Arc::new(Shared::default());
        let (sender, outcome) = channel();
        let (own_path, own) = (path.clone(), shared.clone());
        let thread = spawn_apart(move || {
            let written = Movie::new(&film, format).write(&mut film, &own_path, |progress| {
                own.done.store(progress.done, Ordering::Relaxed);
                waker.wake();
                if own.is_cancelled.load(Ordering::Relaxed) {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            });
            sender.send(written).iter().for_each(|()| waker.wake());
        });
        Ok(Self { path, frames, shared, outcome, thread: Some(thread) })
    }

    /// Says whether it is still at work.
    pub(super) fn show(&self, ui: &Ui, session: &mut Session) -> bool {
        if let Ok(outcome) = self.outcome.try_recv() {
            session.message = match outcome {
                Ok(()) => Some(format!("Saved {}", self.path.display())),
                Err(error) => (error.cause() != Cause::Cancelled).then(|| error.to_string()),
            };
            ui.ctx().request_repaint();
            return false;
        }
        let done = self.shared.done.load(Ordering::Relaxed);
        banner(ui, "movie", 30.0, |ui| {
            ui.horizontal(|ui| {
                ui.add(
                    ProgressBar::new(done as f32 / self.frames as f32)
                        .desired_width(260.0)
                        .text(format!("Saving the movie: {done} of {}", self.frames)),
                );
                self.shared.is_cancelled.fetch_or(ui.button("Cancel").clicked(), Ordering::Relaxed);
            })
        });
        true
    }
}

impl Drop for Export {
    /// It waits, so that the unfinished file is removed before the program ends.
    fn drop(&mut self) {
        self.shared.is_cancelled.store(true, Ordering::Relaxed);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
