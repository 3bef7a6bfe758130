//! Sound files.

use std::fs::File;

use anim_document::{Cause, FileName, Result};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;

/// The most samples that are decoded: at 48 kHz, about 35 minutes.
const MOST_SAMPLES: usize = 100_000_000;

/// Sound with its channels mixed into one.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Samples {
    /// The samples, from -1 to 1.
    pub values: Vec<f32>,
    /// How many there are in a second.
    pub rate: u32,
}

/// Reads the file, as far as it is sound, and for at most 100 million samples.
pub fn decode(file: &FileName) -> Result<Samples> {
    let mut format = open(file)?;
    let failed = |cause: &dyn std::fmt::Display| file.unreadable(cause).caused_by(Cause::Input);
    let track = format
        .default_track(TrackType::Audio)
        .and_then(|track| Some((track.id, track.codec_params.as_ref()?.audio()?)));
    let (id, parameters) = track.ok_or_else(|| failed(&NO_SOUND))?;
    let mut decoder = symphonia::default::get_codecs()
        .make_audio_decoder(parameters, &Default::default())
        .map_err(|error| failed(&error))?;
    let mut samples = Samples::default();
    let mut channels = Vec::new();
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

const NO_SOUND: &str = "it holds no sound of a known kind";

/// Checks that a file has a track of sound. How that is encoded is left to ffmpeg.
pub fn check(file: &FileName) -> Result<()> {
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
