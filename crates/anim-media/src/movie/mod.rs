//! Formats for moving pictures.

mod apng;
mod container;
mod ffmpeg;
mod gif;
mod palette;

pub use apng::{ApngEncoder, ApngFrame};
pub use ffmpeg::{Container, FfmpegEncoder, SoundCue};
pub use gif::{GifEncoder, GifFrame};

/// What every frame of a movie has in common.
#[derive(Clone, Debug, PartialEq)]
pub struct Video {
    /// The width, in pixels.
    pub width: u32,
    /// Likewise.
    pub height: u32,
    /// Whether its frames may be transparent.
    pub has_alpha: bool,
    /// Frames a second.
    pub fps: f64,
    /// How many frames it has.
    pub frames: u32,
    /// A line of text for the file to hold.
    pub comment: String,
}
