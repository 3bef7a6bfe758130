//! The thread that simulates: the frame that is asked for first, and the rest of the bake while nothing is.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use anim_scene::{Cache, Cause, Diagnostic, Player, Scene, Simulated};

use super::Moment;
use crate::errand::Waker;
use crate::errand::spawn_apart;
use crate::session::Revision;

/// It bakes far ahead only after this long with no request, since that takes time from the pictures.
const LULL: Duration = Duration::from_millis(80);

/// While a frame is drawn, it bakes this many seconds past it. It cannot where the cache leaves frames out, because it
/// would then seek to and fro.
const LEAD: f64 = 0.3;

pub(super) enum Request {
    Scene(Revision, Scene, Option<Cache>),
    Frame(u32),
    Rest,
}

pub(super) enum Report {
    Particles(Moment, Result<Simulated, Diagnostic>),
    /// Up to this time.
    Baked(Revision, f64),
}

struct Job {
    revision: Revision,
    player: Player,
    /// Whether there may be more to bake.
    is_unfinished: bool,
    /// The time of the last frame that it gave, and when it gave it.
    shown: Option<(f64, Instant)>,
}

pub(super) fn start(waker: Waker) -> (Sender<Request>, Receiver<Report>) {
    let ((requests, inbox), (outbox, reports)) = (channel(), channel());
    spawn_apart(move || run(&inbox, |report| outbox.send(report).iter().for_each(|()| waker.wake())));
    (requests, reports)
}

fn run(inbox: &Receiver<Request>, send: impl Fn(Report)) {
    let mut job = None::<Job>;
    let mut wanted = None;
    let mut wait = Duration::MAX;
    let mut told = None;
    loop {
        let first = match inbox.recv_timeout(wait) {
            Err(RecvTimeoutError::Disconnected) => return,
            first => first.ok(),
        };
        let mut newest = None;
        for request in first.into_iter().chain(inbox.try_iter()) {
            match request {
                Request::Scene(revision, scene, cache) => newest = Some((revision, scene, cache)),
                Request::Frame(frame) => wanted = Some(frame),
                Request::Rest => (job, newest, wanted, told) = (None, None, None, None),
            }
        }
        job = newest.map(|(revision, scene, cache)| Job::new(revision, scene, cache)).or(job);
        let Some(job) = &mut job else {
            wait = Duration::MAX;
            continue;
        };

        // A far frame is reached a little at a time, so that a newer request is not kept waiting.
        let mut tell = |job: &mut Job| {
            let baked = job.player.simulator().baked_until().unwrap_or(0.0);
            if told.replace((job.revision, baked)) != Some((job.revision, baked)) {
                send(Report::Baked(job.revision, baked));
            }
            baked
        };
        let baked = tell(job);
        match wanted.filter(|&frame| !job.is_unfinished || job.player.scene().time_of(frame.saturating_sub(3)) <= baked)
        {
            Some(frame) => {
                let particles = job.particles(frame);
                let baked = tell(job);
                send(Report::Particles(Moment { revision: job.revision, frame }, particles));
                job.shown = Some((job.player.scene().time_of(frame), Instant::now()));
                wanted = None;
                wait = job.pause(baked);
            }
            None => {
                // A failure is reported when a frame that it spoils is asked for.
                job.is_unfinished = job.is_unfinished && job.player.simulator().bake_some().unwrap_or(false);
                let baked = tell(job);
                wait = if wanted.is_some() { Duration::ZERO } else { job.pause(baked) };
            }
        }
    }
}

impl Job {
    fn new(revision: Revision, scene: Scene, cache: Option<Cache>) -> Self {
        let player = cache
            .and_then(|cache| Player::with_cache(scene.clone(), &cache).ok())
            .unwrap_or_else(|| Player::new(scene));
        Self { revision, player, is_unfinished: true, shown: None }
    }

    /// How long to wait for a request before baking on from the time `baked`.
    fn pause(&mut self, baked: f64) -> Duration {
        match self.shown {
            _ if !self.is_unfinished => Duration::MAX,
            Some((time, since)) if baked >= time + LEAD || !self.player.simulator().keeps_every_frame() => {
                LULL.saturating_sub(since.elapsed())
            }
            _ => Duration::ZERO,
        }
    }

    /// It plays on without a cache that cannot be written.
    fn particles(&mut self, frame: u32) -> Result<Simulated, Diagnostic> {
        let time = self.player.scene().time_of(frame.min(self.player.scene().frames() - 1));
        self.player.simulated(time).or_else(|error| {
            if error.cause() != Cause::Io {
                return Err(error);
            }
            self.player = Player::new(self.player.scene().clone().map_playback(|playback| playback.with_cache(None)));
            self.player.simulated(time)
        })
    }
}
