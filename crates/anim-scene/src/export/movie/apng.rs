//! Animated PNG.

use super::{Frame, Job, crop};
use crate::export::still::{png_bytes, png_encoder};
use crate::export::write_atomically;
use crate::{Diagnostic, Result};

pub(super) fn write(job: Job<'_>) -> Result<()> {
    let Job { movie, path, has_alpha, .. } = job;
    let [numerator, denominator] = nearest_fraction(1.0 / job.reel.fps);
    let failed = |error: png::EncodingError| Diagnostic::io("write", path, &error);
    write_atomically(path, |file| {
        let mut encoder = png_encoder(file, movie.size, has_alpha);
        encoder.set_compression(png::Compression::Balanced);
        encoder
            .set_animated(movie.frames.len() as u32, 0)
            .and_then(|()| encoder.set_frame_delay(numerator, denominator))
            .map_err(failed)?;
        let mut writer = encoder.write_header().map_err(failed)?;
        let encode = |frame: Frame| {
            let changed = frame.changed();
            (png_bytes(&crop(&frame.image, &changed), has_alpha).into_owned(), changed)
        };
        job.stream(movie.frames.clone(), encode, |(bytes, [columns, rows])| {
            // Each of these checks that the box is still inside the picture.
            writer.reset_frame_position().map_err(failed)?;
            writer.set_frame_dimension(columns.len() as u32, rows.len() as u32).map_err(failed)?;
            writer.set_frame_position(columns.start as u32, rows.start as u32).map_err(failed)?;
            writer.write_image_data(&bytes).map_err(failed)
        })?;
        writer.finish().map_err(failed)
    })
}

/// The numerator and denominator, both above 0, that come nearest to `seconds`.
fn nearest_fraction(seconds: f64) -> [u16; 2] {
    let over = |denominator: u16| [((seconds * f64::from(denominator)).round() as u16).max(1), denominator];
    let error = |[numerator, denominator]: [u16; 2]| (f64::from(numerator) / f64::from(denominator) - seconds).abs();
    (2..=u16::MAX).map(over).fold(over(1), |best, other| if error(other) < error(best) { other } else { best })
}
