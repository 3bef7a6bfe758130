//! Playing sound in step with the picture.

use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use anim_scene::Samples;
use rodio::{ChannelCount, DeviceSinkBuilder, MixerDeviceSink, Player, SampleRate, Source};

/// Sound that is further from the picture than this, in seconds, jumps to it.
const DRIFT: f64 = 0.15;

#[derive(Default)]
pub(crate) struct Speaker {
    /// Opened when it is first needed. With no device, it stays silent.
    device: std::cell::OnceCell<Option<MixerDeviceSink>>,
    playing: Option<(Player, Tape)>,
}

/// Samples with a place that can be moved while they play. It is silent outside them.
#[derive(Clone)]
struct Tape {
    samples: Arc<Samples>,
    place: Arc<AtomicI64>,
}

impl Speaker {
    /// `time` is the sound's own.
    pub(crate) fn play(&mut self, samples: &Arc<Samples>, time: f64, volume: f32) {
        let open = || {
            DeviceSinkBuilder::open_default_sink().ok().map(|mut device| {
                device.log_on_drop(false);
                device
            })
        };
        let (Some(device), rate) = (self.device.get_or_init(open), f64::from(samples.rate)) else { return };
        self.playing.take_if(|(_, tape)| !Arc::ptr_eq(&tape.samples, samples));
        let (player, tape) = self.playing.get_or_insert_with(|| {
            let player = Player::connect_new(device.mixer());
            let tape = Tape { samples: samples.clone(), place: Arc::new(((time * rate) as i64).into()) };
            player.append(tape.clone());
            (player, tape)
        });
        player.set_volume(volume);
        if (tape.place.load(Ordering::Relaxed) as f64 / rate - time).abs() > DRIFT {
            tape.place.store((time * rate) as i64, Ordering::Relaxed);
        }
    }

    pub(crate) fn stop(&mut self) {
        self.playing = None;
    }
}

impl Iterator for Tape {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        let place = usize::try_from(self.place.fetch_add(1, Ordering::Relaxed));
        Some(place.ok().and_then(|place| self.samples.values.get(place).copied()).unwrap_or(0.0))
    }
}

impl Source for Tape {
    fn current_span_len(&self) -> Option<usize> {
        None
    }

    fn channels(&self) -> ChannelCount {
        NonZero::<u16>::MIN
    }

    fn sample_rate(&self) -> SampleRate {
        NonZero::new(self.samples.rate).unwrap_or(NonZero::<u32>::MIN)
    }

    fn total_duration(&self) -> Option<Duration> {
        None
    }
}
