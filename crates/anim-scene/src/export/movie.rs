//! Frames as PNG files or as a GIF.

use std::ops::Range;
use std::path::Path;

use anim_raster::{Image, Quality, Renderer, Size};
use rayon::prelude::*;

use super::{create_folder, write_atomically};
use crate::{Diagnostic, Player, Result};

/// Viewers slow a faster GIF down to 10 frames a second.
const FASTEST_GIF: f64 = 50.0;

/// The pixels that are held at once, to be encoded in parallel.
const PIXELS_IN_HAND: usize = 1 << 24;

/// Writes one picture.
pub fn write_png(image: &Image, path: &Path) -> Result<()> {
    write_atomically(path, |file| {
        let mut encoder = png::Encoder::new(file, image.size().width(), image.size().height());
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        encoder.set_compression(png::Compression::Fast);
        let rgb: Vec<[u8; 3]> = image.pixels().iter().map(|&[r, g, b, _]| [r, g, b]).collect();
        let written = encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(rgb.as_flattened()).and_then(|()| writer.finish()));
        written.map_err(|error| Diagnostic::io("write", path, &error))
    })
}

/// Some of a scene's frames, at one size. Memory does not grow with their number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Movie {
    frames: Range<u32>,
    size: Size,
}

impl Movie {
    /// The movie of `frames`, which are checked when it is written.
    pub fn new(frames: Range<u32>, size: Size) -> Self {
        Self { frames, size }
    }

    /// Writes `0000.png` and so on, by frame number. `on_progress` is told how many of the frames are done.
    pub fn write_frames(&self, player: &mut Player, folder: &Path, on_progress: impl FnMut(u32)) -> Result<()> {
        player.scene().check_frames(&self.frames)?;
        create_folder(folder)?;
        let encode = |frame: u32, image: Image| write_png(&image, &folder.join(format!("{frame:04}.png")));
        self.stream(player, 1, encode, |written| written, on_progress)
    }

    /// Writes a looping GIF of the right length. Above 50 frames a second, it keeps only every second frame, or
    /// third, and so on.
    pub fn write_gif(&self, player: &mut Player, path: &Path, on_progress: impl FnMut(u32)) -> Result<()> {
        player.scene().check_frames(&self.frames)?;
        let (fps, failed) = (player.scene().fps(), |error: gif::EncodingError| Diagnostic::io("write", path, &error));
        let (stride, [width, height]) = (
            (fps / FASTEST_GIF - 1e-3).ceil().max(1.0) as u32,
            [self.size.width(), self.size.height()].map(|side| side as u16),
        );
        // Each delay is the difference of two rounded times, so that rounding does not add up.
        let ticks = |frame: u32| (f64::from(frame.min(self.frames.end) - self.frames.start) * 100.0 / fps).round();
        let encode = |frame: u32, mut image: Image| {
            let mut encoded = gif::Frame::from_rgba_speed(width, height, image.pixels_mut().as_flattened_mut(), 10);
            encoded.delay = ((ticks(frame + stride) - ticks(frame)) as u16).max(2);
            encoded.make_lzw_pre_encoded();
            encoded
        };
        write_atomically(path, |file| {
            let mut encoder = gif::Encoder::new(file, width, height, &[]).map_err(failed)?;
            encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
            self.stream(
                player,
                stride,
                encode,
                |frame| encoder.write_lzw_pre_encoded_frame(&frame).map_err(failed),
                on_progress,
            )?;
            encoder.into_inner().map(drop).map_err(failed)
        })
    }

    /// Renders a few frames, encodes them in parallel, and takes the results in order.
    fn stream<T: Send>(
        &self,
        player: &mut Player,
        stride: u32,
        encode: impl Fn(u32, Image) -> T + Sync,
        mut take: impl FnMut(T) -> Result<()>,
        mut on_progress: impl FnMut(u32),
    ) -> Result<()> {
        let (mut renderer, mut frames) = (Renderer::new(), self.frames.clone().step_by(stride as usize));
        let in_hand = (PIXELS_IN_HAND / self.size.area()).clamp(1, 2 * rayon::current_num_threads());
        loop {
            let render = |frame: u32| {
                let list = player.draw_list(player.scene().time_of(frame), self.size)?;
                Ok((frame, renderer.render(&list, self.size, Quality::Final)))
            };
            let images = frames.by_ref().take(in_hand).map(render).collect::<Result<Vec<_>>>()?;
            let Some(&(last, _)) = images.last() else { return Ok(()) };
            images
                .into_par_iter()
                .map(|(frame, image)| encode(frame, image))
                .collect::<Vec<_>>()
                .into_iter()
                .try_for_each(&mut take)?;
            on_progress((last + stride).min(self.frames.end) - self.frames.start);
        }
    }
}
