//! GIF. Each frame holds only the pixels that changed, in a palette made for those, so what is still never flickers.

use super::palette::Palette;
use super::{Frame, Job, crop};
use crate::export::write_atomically;
use crate::{Diagnostic, Result};

/// Viewers slow a faster GIF down to 10 frames a second.
const FASTEST: f64 = 50.0;

pub(super) fn write(job: Job<'_>) -> Result<()> {
    let (movie, path, has_alpha, fps) = (job.movie, job.path, job.has_alpha, job.reel.fps);
    let (frames, stride) = (&movie.frames, (fps / FASTEST - 1e-3).ceil().max(1.0) as u32);
    let failed = |error: gif::EncodingError| Diagnostic::io("write", path, &error);
    // Each delay is the difference of two rounded times, so that rounding does not add up.
    let ticks = |number: u32| (f64::from(number.min(frames.end) - frames.start) * 100.0 / fps).round();
    let encode = |frame: Frame| {
        let delay = ((ticks(frame.number + stride) - ticks(frame.number)) as u16).max(2);
        // What turns transparent cannot be drawn over the frame before, so that is cleared.
        let (frame, dispose) = if has_alpha {
            (Frame { before: None, ..frame }, gif::DisposalMethod::Background)
        } else {
            (frame, gif::DisposalMethod::Keep)
        };
        let mut encoded = gif::Frame { delay, dispose, ..indexed(&frame) };
        encoded.make_lzw_pre_encoded();
        encoded
    };
    write_atomically(path, |file| {
        let mut encoder =
            gif::Encoder::new(file, movie.size.width() as u16, movie.size.height() as u16, &[]).map_err(failed)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
        job.stream(frames.clone().step_by(stride as usize), encode, |frame| {
            encoder.write_lzw_pre_encoded_frame(&frame).map_err(failed)
        })?;
        encoder.into_inner().map(drop).map_err(failed)
    })
}

fn indexed(frame: &Frame) -> gif::Frame<'static> {
    let changed = frame.changed();
    let (new, old) =
        (crop(&frame.image, &changed), frame.before.as_ref().map(|before| crop(before, &changed)).unwrap_or_default());
    let color_at = |index: usize| {
        let [r, g, b, alpha] = new[index];
        (alpha >= 128 && old.get(index) != Some(&new[index])).then_some([r, g, b])
    };
    let (mut palette, [columns, rows]) = (Palette::of((0..new.len()).filter_map(color_at)), changed);
    let clear = palette.colors().len() as u8;
    let index_at = |index: usize| {
        let pixel = [columns.start + index % columns.len(), rows.start + index / columns.len()];
        color_at(index).map_or(clear, |color| palette.index(color, pixel))
    };
    gif::Frame {
        buffer: (0..new.len()).map(index_at).collect::<Vec<_>>().into(),
        palette: Some([palette.colors().as_flattened(), &[0; 3]].concat()),
        transparent: Some(clear),
        left: columns.start as u16,
        top: rows.start as u16,
        width: columns.len() as u16,
        height: rows.len() as u16,
        ..gif::Frame::default()
    }
}
