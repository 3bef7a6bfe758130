//! GIF. Each frame holds only the pixels that changed, in a palette made for those, so what is still never flickers.

use std::io::{self, Write};

use super::palette::Palette;
use crate::picture::Window;
use crate::{Picture, Video};

/// Viewers slow a faster GIF down to 10 frames a second.
const FASTEST: f64 = 50.0;

/// Writes a looping GIF.
pub struct GifEncoder<W: Write>(gif::Encoder<W>);

/// One frame, compressed.
pub struct GifFrame(gif::Frame<'static>);

impl GifFrame {
    /// A GIF keeps one in so many of a video's frames, from the first.
    pub fn stride(video: &Video) -> u32 {
        (video.fps / FASTEST - 1e-3).ceil().max(1.0) as u32
    }

    /// Encodes `picture`, which is the video's frame `number` and follows the one `before` in the GIF.
    pub fn new(video: &Video, number: u32, picture: Picture<'_>, before: Option<Picture<'_>>) -> Self {
        // Each delay is the difference of two rounded times, so that rounding does not add up.
        let ticks = |number: u32| (f64::from(number.min(video.frames)) * 100.0 / video.fps).round();
        let delay = ((ticks(number + Self::stride(video)) - ticks(number)) as u16).max(2);
        // What turns transparent cannot be drawn over the frame before, so that is cleared.
        let dispose = if video.has_alpha { gif::DisposalMethod::Background } else { gif::DisposalMethod::Keep };
        let mut frame = gif::Frame { delay, dispose, ..indexed(picture, before.filter(|_| !video.has_alpha)) };
        frame.make_lzw_pre_encoded();
        Self(frame)
    }
}

impl<W: Write> GifEncoder<W> {
    /// Writes the header.
    pub fn new(file: W, video: &Video) -> io::Result<Self> {
        let start = || {
            let mut encoder = gif::Encoder::new(file, video.width as u16, video.height as u16, &[])?;
            encoder.set_repeat(gif::Repeat::Infinite)?;
            encoder.write_raw_extension(gif::Extension::Comment.into(), &[video.comment.as_bytes()])?;
            Ok::<_, gif::EncodingError>(encoder)
        };
        start().map(Self).map_err(io::Error::other)
    }

    /// Writes the next frame.
    pub fn push(&mut self, frame: &GifFrame) -> io::Result<()> {
        self.0.write_lzw_pre_encoded_frame(&frame.0).map_err(io::Error::other)
    }

    /// Ends the file.
    pub fn finish(self) -> io::Result<()> {
        self.0.into_inner().map(drop).map_err(io::Error::other)
    }
}

fn indexed(picture: Picture<'_>, before: Option<Picture<'_>>) -> gif::Frame<'static> {
    let changed = picture.changed_since(before);
    let new = picture.crop(&changed);
    let old = before.map(|before| before.crop(&changed)).unwrap_or_default();
    let color_at = |index: usize| {
        let [r, g, b, alpha] = new[index];
        (alpha >= 128 && old.get(index) != Some(&new[index])).then_some([r, g, b])
    };
    let mut palette = Palette::of((0..new.len()).filter_map(color_at));
    let Window { columns, rows } = changed;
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
