//! Sound files.

use std::fs::File;

use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;

use super::FileName;
use crate::{Cause, Result, Scene};

/// The most samples that are decoded: at 48 kHz, about 35 minutes.
const MOST_SAMPLES: usize = 100_000_000;

/// A scene's `[sound]`.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Soundtrack {
    file: FileName,
    /// The scene's time at which the file begins.
    pub start: f64,
    /// Multiplies its amplitude.
    pub volume: f32,
}

/// Sound with its channels mixed into one.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Samples {
    /// From -1 to 1.
    pub values: Vec<f32>,
    /// How many there are in a second.
    pub rate: u32,
}

impl Scene {
    /// Its sound, if it has any.
    #[doc(hidden)]
    pub fn soundtrack(&self) -> Option<Soundtrack> {
        let sound = self.parts.picture.sound.as_ref()?;
        Some(Soundtrack { file: sound.file.clone(), start: sound.start, volume: sound.volume as f32 })
    }
}

impl Soundtrack {
    /// Its file.
    pub fn path(&self) -> &std::path::Path {
        &self.file.path
    }

    /// Reads the file, as far as it is sound, and for at most 100 million samples.
    pub fn decode(&self) -> Result<Samples> {
        let (mut format, failed) =
            (open(&self.file)?, |cause: &dyn std::fmt::Display| self.file.unreadable(cause).caused_by(Cause::Input));
        let track = format
            .default_track(TrackType::Audio)
            .and_then(|track| Some((track.id, track.codec_params.as_ref()?.audio()?)));
        let (id, parameters) = track.ok_or_else(|| failed(&NO_SOUND))?;
        let mut decoder = symphonia::default::get_codecs()
            .make_audio_decoder(parameters, &Default::default())
            .map_err(|error| failed(&error))?;
        let (mut samples, mut channels) = (Samples::default(), Vec::new());
        while let Some(packet) = format.next_packet().ok().flatten().filter(|_| samples.values.len() < MOST_SAMPLES) {
            match (packet.track_id == id).then(|| decoder.decode(&packet)) {
                Some(Ok(audio)) => {
                    channels.resize(audio.samples_interleaved(), 0f32);
                    audio.copy_to_slice_interleaved(&mut channels);
                    let count = audio.spec().channels().count().max(1);
                    samples.values.extend(channels.chunks(count).map(|frame| frame.iter().sum::<f32>() / count as f32));
                    samples.rate = audio.spec().rate();
                }
                None | Some(Err(Error::DecodeError(_))) => {}
                Some(Err(_)) => break,
            }
        }
        Ok(samples)
    }
}

const NO_SOUND: &str = "it holds no sound of a known kind";

/// That a file has a track of sound. How that is encoded is left to ffmpeg.
pub(crate) fn check_sound(file: &FileName) -> Result<()> {
    open(file).map(drop)
}

fn open(file: &FileName) -> Result<Box<dyn FormatReader>> {
    file.check()?;
    let stream = MediaSourceStream::new(
        Box::new(File::open(&file.path).map_err(|error| file.unreadable(&error))?),
        Default::default(),
    );
    let format = symphonia::default::get_probe().probe(&Hint::new(), stream, Default::default(), Default::default());
    let format = format.ok().filter(|format| format.first_track(TrackType::Audio).is_some());
    format.ok_or_else(|| file.unreadable(&NO_SOUND).caused_by(Cause::Input))
}
