//! Saving a movie while the editor goes on.

use std::ops::{ControlFlow, RangeInclusive};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::thread::JoinHandle;

use anim_raster::{Quality, Size};
use anim_scene::export::{Format, Movie, Progress};
use anim_scene::{Cache, Cause, Diagnostic, Film, Player};
use egui::{DragValue, Grid, ProgressBar, Ui, WidgetType};

use super::banner;
use crate::errand::Waker;
use crate::errand::spawn_apart;
use crate::session::Session;
use crate::widgets::named;

/// Which movie is wanted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Order {
    /// The first and the last.
    frames: [u32; 2],
    size: [u32; 2],
    quality: Quality,
}

impl Order {
    /// The range that is played, at the scene's own size.
    pub(super) fn usual(session: &Session) -> Self {
        let size = session.scene().size();
        Self {
            frames: session.clock.ends(session.scene()),
            size: [size.width(), size.height()],
            quality: Quality::Final,
        }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, session: &Session) {
        let scene = session.scene();
        let field = |ui: &mut Ui, value: &mut u32, range: RangeInclusive<u32>, label: &str| {
            named(
                &ui.add(DragValue::new(value).range(range).update_while_editing(false)),
                WidgetType::DragValue,
                label,
            );
        };
        Grid::new("movie").show(ui, |ui| {
            ui.label("frames");
            ui.horizontal(|ui| {
                let [first, last] = &mut self.frames;
                field(ui, first, 0..=scene.frames() - 1, "First frame");
                ui.label("to");
                field(ui, last, *first..=scene.frames() - 1, "Last frame");
                ui.weak(format!("{:.2} s", scene.time_of((*last + 1).saturating_sub(*first))));
            });
            ui.end_row();
            ui.label("size");
            ui.horizontal(|ui| {
                field(ui, &mut self.size[0], 1..=Size::LONGEST_SIDE, "Width");
                ui.label("by");
                field(ui, &mut self.size[1], 1..=Size::LONGEST_SIDE, "Height");
                for (label, parts) in [("Full", 1), ("Half", 2), ("Quarter", 4)] {
                    let size = [scene.size().width(), scene.size().height()].map(|side| side.div_ceil(parts));
                    ui.selectable_value(&mut self.size, size, label);
                }
            });
            ui.end_row();
            ui.label("quality");
            ui.horizontal(|ui| {
                ui.selectable_value(&mut self.quality, Quality::Final, "Final");
                ui.selectable_value(&mut self.quality, Quality::Draft, "Draft");
            });
        });
    }
}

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
    pub(super) fn start(session: &Session, order: Order, path: PathBuf, waker: Waker) -> Self {
        let format =
            Format::of_extension(&path.extension().unwrap_or_default().to_string_lossy()).unwrap_or(Format::Mp4);
        let scene = session.scene().clone();
        let document = session.editor.film().map(|_| session.editor.document().clone());
        let cache = Cache::read_only(Cache::folder_for(session.editor.path()));
        let range = order.frames[0]..order.frames[1].max(order.frames[0]) + 1;
        let frames = range.len() as u32;
        let shared = Arc::new(Shared::default());
        let (sender, outcome) = channel();
        let (own_path, own) = (path.clone(), shared.clone());
        let thread = spawn_apart(move || {
            let film = match document {
                Some(document) => Film::compile(&document, None),
                None => Player::with_cache(scene, &cache).map(Film::from),
            };
            let on_progress = |progress: Progress| {
                own.done.store(progress.done, Ordering::Relaxed);
                waker.wake();
                if own.is_cancelled.load(Ordering::Relaxed) {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            };
            let written = film.and_then(|mut film| {
                let mut movie = Movie::new(&film, format);
                movie.frames = range;
                movie.size = Size::clamped(order.size[0], order.size[1]);
                movie.quality = order.quality;
                movie.write(&mut film, &own_path, on_progress)
            });
            sender.send(written).iter().for_each(|()| waker.wake());
        });
        Self { path, frames, shared, outcome, thread: Some(thread) }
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
