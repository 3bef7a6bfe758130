//! Getting the viewport's picture. One thread simulates and another draws, so that a change to a pose shows at once,
//! with the particles as they were, however long they take to catch up. A still picture is a draft first, and the final one
//! is abandoned as soon as anything else is wanted.

mod drawer;
mod overlays;
mod simulator;

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::Duration;

use anim_raster::{Camera, Image, ObjectMap, Quality, Size};
use anim_scene::{Cache, Diagnostic, Simulated};
use egui::Ui;

pub(crate) use overlays::Overlays;

use self::drawer::Drawer;
use crate::Options;
use crate::errand::Waker;
use crate::session::{Revision, Session};

/// How long a still picture waits for its particles before it is drawn without, in seconds.
const PATIENCE: f64 = 0.3;

/// While final pictures take less than this many seconds, a draft before each would only flicker.
const INSTANT: f64 = 0.08;

/// How long a frame that has nothing else to show waits for a draft.
const DRAFT_WAIT: Duration = Duration::from_millis(10);

/// What the viewport wants to see.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Shot {
    pub(crate) size: Size,
    pub(crate) quality: Quality,
    /// Instead of the scene's own.
    pub(crate) camera: Option<Camera>,
    /// None while the panels are hidden.
    pub(crate) overlays: Option<Overlays>,
    /// Whether a solve may start from the last one's answer.
    pub(crate) is_preview: bool,
}

pub(crate) struct Picture {
    pub(crate) image: Arc<Image>,
    pub(crate) camera: Camera,
    pub(crate) objects: Option<ObjectMap>,
}

/// One frame of one state of the scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Moment {
    revision: Revision,
    frame: u32,
}

/// All that a picture depends on.
#[derive(Clone, PartialEq)]
struct Order {
    shot: Shot,
    moment: Moment,
    particles: Option<Moment>,
    selected: Vec<String>,
    is_stepped: bool,
}

impl Order {
    fn as_draft(&self) -> Self {
        Self { shot: Shot { quality: Quality::Draft, ..self.shot }, ..self.clone() }
    }
}

pub(crate) struct Pictures {
    pub(crate) latest: Option<Picture>,
    /// Why there is no newer one, or why there are no particles.
    errors: [Option<Diagnostic>; 2],
    /// The time up to which the scene as it is has been baked.
    pub(crate) baked: f64,
    drawer: Drawer,
    ordered: Option<Order>,
    /// Since when that has been in the drawer's hands.
    drawing: Option<f64>,
    /// The seconds that the last final picture took, or had taken when it was abandoned if that is longer.
    final_seconds: f64,
    simulator: (Sender<simulator::Request>, Receiver<simulator::Report>),
    /// The state of the scene that the simulator has, and the frame that it was last asked for.
    simulated: Option<Moment>,
    /// Since when that has been awaited.
    awaited: Option<f64>,
    particles: Option<(Moment, Simulated)>,
    options: Options,
    /// A temporary folder for the bake of a scene that has no file.
    scratch: Option<tempfile::TempDir>,
}

impl Pictures {
    /// The threads end when this is dropped.
    pub(crate) fn start(options: &Options, waker: &Waker) -> Self {
        Self {
            latest: None,
            errors: [None, None],
            baked: 0.0,
            drawer: Drawer::start(waker.clone()),
            ordered: None,
            drawing: None,
            final_seconds: f64::INFINITY,
            simulator: simulator::start(waker.clone()),
            simulated: None,
            awaited: None,
            particles: None,
            options: options.clone(),
            scratch: None,
        }
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.drawing.is_some() || self.awaited.is_some()
    }

    /// What to say over the picture.
    pub(crate) fn notice(&self, now: f64) -> Option<String> {
        let is_late = self.awaited.is_some_and(|since| now - since >= PATIENCE);
        self.errors.iter().flatten().next().map(Diagnostic::to_string).or(is_late.then(|| "Simulating...".to_owned()))
    }

    fn is_refining(&self) -> bool {
        self.ordered.as_ref().is_some_and(|order| order.shot.quality == Quality::Final)
    }

    /// A frame that was begun just before a draft arrived would keep that off the screen for as long as it took.
    pub(crate) fn await_draft(&mut self) {
        if self.drawing.is_some() && !self.is_refining() {
            self.drawer.wait(DRAFT_WAIT);
        }
    }

    /// Takes what the threads have finished.
    pub(crate) fn collect(&mut self, session: &mut Session, now: f64) {
        if let Some(outcome) = self.drawer.finished() {
            let seconds = self.drawing.take().map_or(0.0, |since| now - since);
            if let Some(outcome) = outcome.transpose() {
                if self.is_refining() {
                    self.final_seconds = seconds;
                }
                self.errors[0] = outcome.as_ref().err().cloned();
                self.latest = outcome.ok().or(self.latest.take());
                session.clock.picture_arrived(now);
                session.clock.is_playing &= self.errors[0].is_none();
            } else {
                self.final_seconds = self.final_seconds.max(seconds);
                self.ordered = None;
            }
        }
        for report in self.simulator.1.try_iter() {
            match report {
                simulator::Report::Baked(revision, time)
                    if self.simulated.is_some_and(|known| known.revision == revision) =>
                {
                    self.baked = time
                }
                simulator::Report::Particles(moment, outcome) if self.simulated == Some(moment) => {
                    (self.awaited, self.errors[1]) = (None, outcome.as_ref().err().cloned());
                    self.particles = Some((moment, outcome.unwrap_or_default()));
                    session.clock.is_playing &= self.errors[1].is_none();
                }
                _ => {}
            }
        }
    }

    /// Moves the clock if the last picture is done, and asks for whatever is missing of the next.
    pub(crate) fn want(&mut self, ui: &Ui, session: &mut Session, shot: Shot, is_held: bool) {
        let now = ui.input(|input| input.time);
        if self.drawing.is_none()
            && self.awaited.is_none()
            && self.ordered.as_ref().is_none_or(|order| order.moment.frame == session.frame())
        {
            session
                .clock
                .tick(session.editor.scene(), now)
                .inspect(|&wait| ui.ctx().request_repaint_after_secs(wait as f32));
        }
        let moment = Moment { revision: session.revision(), frame: session.frame() };
        self.simulate(session, moment, is_held, now);

        let particles = self
            .particles
            .as_ref()
            .filter(|(own, _)| own.frame == moment.frame && own.revision.file == moment.revision.file);
        let left = self.awaited.map_or(0.0, |since| since + PATIENCE - now);
        if left > 0.0 {
            ui.ctx().request_repaint_after_secs(left as f32);
        }
        let waits = particles.is_none()
            && self.awaited.is_some()
            && (left > 0.0 || (session.clock.is_playing && self.latest.is_some()));
        let order = Order {
            shot,
            moment,
            particles: particles.map(|own| own.0),
            selected: session.selection().to_vec(),
            is_stepped: session.is_stepped,
        };
        if self.ordered.as_ref() == Some(&order) {
            return;
        }
        if self.drawing.is_some() && self.is_refining() {
            self.drawer.abandon();
        } else if self.drawing.is_none() && !waits {
            let draft = order.as_draft();
            let order =
                if self.final_seconds < INSTANT || self.ordered.as_ref() == Some(&draft) { order } else { draft };
            // A body that is being moved must be seen to move.
            let particles = particles
                .map(|own| if own.0 == moment { own.1.clone() } else { own.1.without_bodies() })
                .unwrap_or_default();
            let request = drawer::Request {
                order: order.clone(),
                scene: session.shown(),
                film: session.editor.film().cloned(),
                particles,
            };
            self.drawing = self.drawer.order(request).then_some(now);
            self.ordered = Some(order);
        }
    }

    /// An edit reaches the simulator when its drag is over.
    fn simulate(&mut self, session: &Session, mut moment: Moment, is_held: bool, now: f64) {
        if !session.simulates || !session.scene().is_simulated() {
            if self.simulated.take().is_some() {
                let _ = self.simulator.0.send(simulator::Request::Rest);
            }
            (self.awaited, self.particles, self.errors[1], self.baked) = (None, None, None, 0.0);
            return;
        }
        match self.simulated {
            Some(known) if known.revision == moment.revision || is_held => moment.revision = known.revision,
            _ => {
                let cache = self.cache_for(session);
                let _ =
                    self.simulator.0.send(simulator::Request::Scene(moment.revision, session.scene().clone(), cache));
            }
        }
        if self.simulated.replace(moment) != Some(moment)
            && self.simulator.0.send(simulator::Request::Frame(moment.frame)).is_ok()
        {
            self.awaited = self.awaited.or(Some(now));
        }
    }

    fn cache_for(&mut self, session: &Session) -> Option<Cache> {
        let own =
            self.options.cache.clone().or(session.editor.has_file().then(|| Cache::folder_for(session.editor.path())));
        if own.is_none() && self.scratch.is_none() {
            self.scratch = tempfile::tempdir().ok();
        }
        let folder = own.or(self.scratch.as_ref().map(|scratch| scratch.path().join("bake")))?;
        Some(Cache::writable(folder, self.options.cache_size))
    }
}
