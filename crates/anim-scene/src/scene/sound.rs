//! A scene's sound.

use anim_document::FileName;
use anim_media::sound::{self, Samples};

use crate::{Result, Scene};

/// A scene's `[sound]`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Soundtrack {
    file: FileName,
    /// The scene's time at which the file begins.
    pub start: f64,
    /// Multiplies its amplitude.
    pub volume: f32,
}

impl Scene {
    /// Its sound, if it has any.
    pub fn soundtrack(&self) -> Option<Soundtrack> {
        let sound = self.picture().sound.as_ref()?;
        Some(Soundtrack { file: sound.file.clone(), start: sound.start, volume: sound.volume as f32 })
    }
}

impl Soundtrack {
    /// Its file.
    pub fn path(&self) -> &std::path::Path {
        &self.file.path
    }

    /// Reads that, with its channels mixed into one.
    pub fn decode(&self) -> Result<Samples> {
        sound::decode(&self.file)
    }
}
