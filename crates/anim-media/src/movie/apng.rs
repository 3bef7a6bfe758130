//! Animated PNG.

use std::io::{self, Write};

use crate::picture::Window;
use crate::still::png::{encoder, samples};
use crate::{Header, Picture, Video};

/// Writes a looping animated PNG.
pub struct ApngEncoder<W: Write>(png::Writer<W>);

/// What has changed in one frame.
pub struct ApngFrame {
    window: Window,
    samples: Vec<u8>,
}

impl ApngFrame {
    /// Encodes `picture`, which follows the one `before`.
    pub fn new(video: &Video, picture: Picture<'_>, before: Option<Picture<'_>>) -> Self {
        let window = picture.changed_since(before);
        Self { samples: samples(&picture.crop(&window), video.has_alpha).into_owned(), window }
    }
}

impl<W: Write> ApngEncoder<W> {
    /// Writes the header.
    pub fn new(file: W, video: &Video) -> io::Result<Self> {
        let header = Header { width: video.width, height: video.height, has_alpha: video.has_alpha };
        let mut encoder = encoder(file, header, &video.comment)?;
        let [numerator, denominator] = nearest_fraction(1.0 / video.fps);
        encoder.set_compression(png::Compression::Balanced);
        encoder.set_animated(video.frames, 0)?;
        encoder.set_frame_delay(numerator, denominator)?;
        Ok(Self(encoder.write_header()?))
    }

    /// Writes the next frame.
    pub fn push(&mut self, ApngFrame { window, samples }: &ApngFrame) -> io::Result<()> {
        // Each of these checks that the box is still inside the picture.
        self.0.reset_frame_position()?;
        self.0.set_frame_dimension(window.columns.len() as u32, window.rows.len() as u32)?;
        self.0.set_frame_position(window.columns.start as u32, window.rows.start as u32)?;
        Ok(self.0.write_image_data(samples)?)
    }

    /// Ends the file.
    pub fn finish(self) -> io::Result<()> {
        Ok(self.0.finish()?)
    }
}

/// The numerator and denominator, both above 0, that come nearest to `seconds`.
fn nearest_fraction(seconds: f64) -> [u16; 2] {
    let over = |denominator: u16| [((seconds * f64::from(denominator)).round() as u16).max(1), denominator];
    let error = |[numerator, denominator]: [u16; 2]| (f64::from(numerator) / f64::from(denominator) - seconds).abs();
    (2..=u16::MAX).map(over).fold(over(1), |best, other| if error(other) < error(best) { other } else { best })
}
