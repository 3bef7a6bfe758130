//! Which frame is shown.

use std::collections::VecDeque;

use anim_scene::Scene;

/// If a picture takes longer than this, playback slows down rather than skipping further.
const LONGEST_SKIP: f64 = 0.1;

pub(crate) struct Clock {
    pub(crate) is_playing: bool,
    pub(crate) loops: bool,
    /// The first and the last frame to play, if not all are.
    pub(crate) range: Option<[u32; 2]>,
    /// The playhead, in frames, with a fraction.
    place: f64,
    /// When it last moved.
    ticked: f64,
    /// When each picture of the last second arrived.
    arrivals: VecDeque<f64>,
}

impl Clock {
    pub(crate) fn new() -> Self {
        Self {
            is_playing: true,
            loops: true,
            range: None,
            place: 0.0,
            ticked: f64::INFINITY,
            arrivals: VecDeque::new(),
        }
    }

    pub(crate) fn frame(&self) -> u32 {
        self.place as u32
    }

    /// The first and the last frame that are played.
    pub(crate) fn ends(&self, scene: &Scene) -> [u32; 2] {
        self.range.unwrap_or([0, u32::MAX]).map(|frame| frame.min(scene.frames() - 1))
    }

    /// Stops there.
    pub(crate) fn go_to(&mut self, frame: u32) {
        self.place = frame.into();
        self.is_playing = false;
    }

    /// Plays or pauses. At the end, it plays from the start.
    pub(crate) fn toggle(&mut self, scene: &Scene) {
        self.is_playing = !self.is_playing;
        let [first, last] = self.ends(scene);
        if self.is_playing && !(first..last).contains(&self.frame()) {
            self.place = first.into();
        }
        self.arrivals.clear();
    }

    /// Moves on to `now`, and returns the seconds until the next frame is due, if one is.
    pub(crate) fn tick(&mut self, scene: &Scene, now: f64) -> Option<f64> {
        let passed = (now - std::mem::replace(&mut self.ticked, now)).clamp(0.0, LONGEST_SKIP.max(1.0 / scene.fps()));
        let place = self.place + passed * scene.fps();
        let [first, last] = self.ends(scene);
        if self.is_playing && place >= f64::from(last + 1) && !self.loops {
            self.go_to(last);
        }
        if !self.is_playing {
            self.ticked = f64::INFINITY;
            return None;
        }
        self.place = f64::from(first) + (place - f64::from(first)).max(0.0) % f64::from(last + 1 - first);
        Some((1.0 - self.place.fract()) / scene.fps())
    }

    pub(crate) fn picture_arrived(&mut self, now: f64) {
        self.arrivals.push_back(now);
        while self.arrivals.len() > 2 && now - self.arrivals[0] > 1.0 {
            self.arrivals.pop_front();
        }
    }

    pub(crate) fn pictures_per_second(&self) -> Option<f64> {
        let span = self.arrivals.back()? - self.arrivals.front()?;
        (self.is_playing && span > 0.0).then(|| (self.arrivals.len() - 1) as f64 / span)
    }
}
