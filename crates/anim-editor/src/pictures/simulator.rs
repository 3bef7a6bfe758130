//! The thread that simulates: the frame that is asked for first, and the rest of the bake while nothing is.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use anim_scene::{Cache, Cause, Diagnostic, Player, Scene, Simulated};

use super::{Moment, spawn_apart};
use crate::session::{Revision, Waker};

/// It bakes ahead only after this long with no request. During playback that would make it seek to and fro.
const LULL: Duration = Duration::from_millis(80);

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
}

pub(super) fn start(waker: Waker) -> (Sender<Request>, Receiver<Report>) {
    let ((requests, inbox), (outbox, reports)) = (channel(), channel());
    spawn_apart(move || run(&inbox, |report| outbox.send(report).iter().for_each(|()| waker.wake())));
    (requests, reports)
}

fn run(inbox: &Receiver<Request>, send: impl Fn(Report)) {
    let (mut job, mut wanted, mut wait, mut told) = (None::<Job>, None, Duration::MAX, None);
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
            let baked = job.player.baked_until().unwrap_or(0.0);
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
                tell(job);
                send(Report::Particles(Moment { revision: job.revision, frame }, particles));
                (wanted, wait) = (None, if job.is_unfinished { LULL } else { Duration::MAX });
            }
            None => {
                // A failure is reported when a frame that it spoils is asked for.
                job.is_unfinished = job.is_unfinished && job.player.bake_some().unwrap_or(false);
                tell(job);
                wait = if job.is_unfinished || wanted.is_some() { Duration::ZERO } else { Duration::MAX };
            }
        }
    }
}

impl Job {
    fn new(revision: Revision, scene: Scene, cache: Option<Cache>) -> Self {
        let player = cache
            .and_then(|cache| Player::with_cache(scene.clone(), &cache).ok())
            .unwrap_or_else(|| Player::new(scene));
        Self { revision, player, is_unfinished: true }
    }

    /// It plays on without a cache that cannot be written.
    fn particles(&mut self, frame: u32) -> Result<Simulated, Diagnostic> {
        let time = self.player.scene().time_of(frame.min(self.player.scene().frames() - 1));
        self.player.simulated(time).or_else(|error| {
            if error.cause() != Cause::Io {
                return Err(error);
            }
            self.player = Player::new(self.player.scene().clone().without_cache());
            self.player.simulated(time)
        })
    }
}
