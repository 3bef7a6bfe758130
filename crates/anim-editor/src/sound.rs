//! The scene's sound, decoded on another thread.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use anim_scene::{Diagnostic, Samples, Soundtrack};

use crate::errand::Waker;
use crate::session::Session;

/// The samples of which one peak is kept.
const BLOCK: usize = 256;

pub(crate) struct Sound {
    waker: Waker,
    track: Option<Soundtrack>,
    /// The file that is decoded, or being decoded.
    file: Option<PathBuf>,
    pub(crate) decoding: Option<Receiver<Result<Decoded, Diagnostic>>>,
    decoded: Option<Decoded>,
    #[cfg(feature = "audio")]
    speaker: crate::speaker::Speaker,
}

pub(crate) struct Decoded {
    samples: Arc<Samples>,
    peaks: Vec<f32>,
}

impl Sound {
    pub(crate) fn new(waker: &Waker) -> Self {
        Self {
            waker: waker.clone(),
            track: None,
            file: None,
            decoding: None,
            decoded: None,
            #[cfg(feature = "audio")]
            speaker: crate::speaker::Speaker::default(),
        }
    }

    /// Keeps up with the scene and the clock.
    pub(crate) fn follow(&mut self, session: &mut Session) {
        self.track = session.scene().soundtrack();
        let file = self.track.as_ref().map(|track| track.path().to_owned());
        if self.file != file {
            self.file = file;
            self.decoded = None;
            self.decoding = self.track.clone().map(|track| decode(track, self.waker.clone()));
        }
        if let Some(outcome) = self.decoding.as_ref().and_then(|decoding| decoding.try_recv().ok()) {
            session.message = outcome.as_ref().err().map(Diagnostic::to_string).or(session.message.take());
            self.decoded = outcome.ok();
            self.decoding = None;
            self.waker.wake();
        }
        #[cfg(feature = "audio")]
        match self.decoded.as_ref().zip(self.track.as_ref()).filter(|_| session.clock.is_playing) {
            Some((decoded, track)) => self.speaker.play(&decoded.samples, session.time() - track.start, track.volume),
            None => self.speaker.stop(),
        }
    }

    /// The greatest amplitude between two times of the scene.
    pub(crate) fn peak(&self, times: [f64; 2]) -> Option<f32> {
        let (Decoded { samples, peaks }, track) = self.decoded.as_ref().zip(self.track.as_ref())?;
        let [from, to] = times.map(|time| (time - track.start) * f64::from(samples.rate) / BLOCK as f64);
        peaks
            .iter()
            .take(to.ceil() as usize)
            .skip(from as usize)
            .copied()
            .reduce(f32::max)
            .map(|peak| peak * track.volume)
    }
}

fn decode(track: Soundtrack, waker: Waker) -> Receiver<Result<Decoded, Diagnostic>> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        let decoded = track.decode().map(|samples| {
            let peaks = samples
                .values
                .chunks(BLOCK)
                .map(|block| block.iter().fold(0.0, |peak, value| value.abs().max(peak)))
                .collect();
            Decoded { samples: Arc::new(samples), peaks }
        });
        sender.send(decoded).iter().for_each(|()| waker.wake());
    });
    receiver
}
