//! A film's frames, as a folder of pictures or as one file.

mod apng;
mod ffmpeg;
mod folder;
mod gif;
mod palette;

use std::ops::{ControlFlow, Range};
use std::path::Path;
use std::sync::Arc;

use anim_raster::{Image, Quality, Renderer, Size};
use rayon::prelude::*;

use super::atomic::remove_leftovers;
use super::{Still, create_folder};
use crate::draw::Take;
use crate::tables::render::Sound;
use crate::{Cause, Diagnostic, Film, Result};
pub use folder::FrameFolder;

/// The pixels that are drawn while as many are encoded.
const PIXELS_IN_HAND: usize = 1 << 23;

/// What a [`Movie`] is written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A folder of `0000.png` and so on, by frame number.
    Frames(Still),
    /// A looping GIF. Above 50 frames a second, it keeps only every second frame, or third, and so on.
    Gif,
    /// A looping animated PNG.
    Apng,
    /// H.264 and AAC, through the `ffmpeg` on the `PATH`. It cannot be transparent.
    Mp4,
    /// VP9 and Opus, likewise.
    WebM,
}

impl Format {
    /// The format of a file that ends in a dot and `extension`.
    pub fn of_extension(extension: &str) -> Option<Self> {
        let known = [("gif", Self::Gif), ("apng", Self::Apng), ("mp4", Self::Mp4), ("webm", Self::WebM)];
        known.into_iter().find(|known| known.0.eq_ignore_ascii_case(extension)).map(|known| known.1)
    }

    /// Whether a film's sound goes into it.
    pub fn has_sound(self) -> bool {
        matches!(self, Self::Mp4 | Self::WebM)
    }
}

/// How a film is to be written. Memory does not grow with the number of frames.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Movie {
    /// What it is written as.
    pub format: Format,
    /// Which frames.
    pub frames: Range<u32>,
    /// The size of each.
    pub size: Size,
    /// How well they are drawn.
    pub quality: Quality,
    /// Whether frames that a folder has already, whole and of this size, are kept.
    pub skips_existing: bool,
}

/// How far a [`Movie`] has got, in frames that have to be drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Written so far.
    pub done: u32,
    /// In all.
    pub total: u32,
}

/// A drawn frame.
struct Frame {
    number: u32,
    image: Arc<Image>,
    /// The one that was drawn before it.
    before: Option<Arc<Image>>,
}

/// What a movie needs to know of its whole film.
#[derive(Clone, Debug)]
struct Reel {
    fps: f64,
    frames: u32,
    sound: Option<Sound>,
}

impl Reel {
    fn of(film: &Film) -> Self {
        Self { fps: film.fps(), frames: film.frames(), sound: film.sound.clone() }
    }

    fn time_of(&self, frame: u32) -> f64 {
        f64::from(frame) / self.fps
    }
}

/// A movie that is being written.
struct Job<'a> {
    movie: &'a Movie,
    reel: &'a Reel,
    path: &'a Path,
    has_alpha: bool,
    /// Draws a frame, or reads it.
    picture: &'a mut (dyn FnMut(u32) -> Result<Image> + Send),
    on_progress: &'a mut (dyn FnMut(Progress) -> ControlFlow<()> + Send),
}

impl Movie {
    /// All of `film`, at its own size and the final quality.
    pub fn new(film: &Film, format: Format) -> Self {
        Self { format, frames: 0..film.frames(), size: film.size(), quality: Quality::Final, skips_existing: false }
    }

    /// Draws the frames and writes them to `path`. If `on_progress` breaks, it stops with [`Cause::Cancelled`].
    pub fn write(
        &self,
        film: &mut Film,
        path: &Path,
        mut on_progress: impl FnMut(Progress) -> ControlFlow<()> + Send,
    ) -> Result<()> {
        film.check_frames(&self.frames)?;
        let has_alpha = film.is_transparent() && self.format != Format::Mp4;
        let (reel, mut renderer) = (&Reel::of(film), Renderer::new());
        let take = Take {
            size: self.size,
            quality: self.quality,
            frame_time: 1.0 / reel.fps,
            camera: None,
            may_be_transparent: has_alpha,
        };
        let picture = &mut |number: u32| film.take(&mut renderer, reel.time_of(number), take);
        Job { movie: self, reel, path, has_alpha, picture, on_progress: &mut on_progress }.write()
    }
}

impl Job<'_> {
    fn write(self) -> Result<()> {
        remove_leftovers([self.path.to_owned()].into_iter());
        match self.movie.format {
            Format::Frames(still) => self.write_frames(still),
            Format::Gif => gif::write(self),
            Format::Apng => apng::write(self),
            Format::Mp4 | Format::WebM => ffmpeg::write(self),
        }
    }

    fn write_frames(self, still: Still) -> Result<()> {
        let Self { movie, path, has_alpha, .. } = self;
        let path_of = |number: u32| path.join(still.frame_name(number));
        create_folder(path)?;
        remove_leftovers(movie.frames.clone().map(path_of));
        let is_needed = |&number: &u32| !(movie.skips_existing && still.is_whole(&path_of(number), movie.size));
        let numbers: Vec<u32> = movie.frames.clone().filter(is_needed).collect();
        self.stream(
            numbers.into_iter(),
            |frame| still.write_as(&frame.image, has_alpha, &path_of(frame.number)),
            |written| written,
        )
    }

    /// Draws a few frames while the few before are given to `encode` in parallel, and the results to `store` in order.
    fn stream<T: Send>(
        self,
        mut numbers: impl ExactSizeIterator<Item = u32> + Send,
        encode: impl Fn(Frame) -> T + Sync,
        mut store: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        let Self { movie, picture, on_progress, .. } = self;
        let in_hand = (PIXELS_IN_HAND / movie.size.area()).clamp(1, rayon::current_num_threads());
        let (mut progress, mut drawn, mut last) = (Progress { done: 0, total: numbers.len() as u32 }, Vec::new(), None);
        loop {
            if on_progress(progress).is_break() {
                return Err(Diagnostic::new(Cause::Cancelled, "the movie was cancelled"));
            }
            if progress.done == progress.total {
                return Ok(());
            }
            progress.done += drawn.len() as u32;
            let draw = |number: u32| {
                let image = Arc::new(picture(number)?);
                Ok(Frame { number, before: last.replace(image.clone()), image })
            };
            let (next, stored) = rayon::join(
                || numbers.by_ref().take(in_hand).map(draw).collect::<Result<Vec<_>>>(),
                || drawn.into_par_iter().map(&encode).collect::<Vec<_>>().into_iter().try_for_each(&mut store),
            );
            drawn = stored.and(next)?;
        }
    }
}

impl Frame {
    /// The columns and the rows of the smallest box that holds every change from the frame before. It is never empty.
    fn changed(&self) -> [Range<usize>; 2] {
        let (width, height) = (self.image.size().width() as usize, self.image.size().height() as usize);
        let Some(before) = &self.before else { return [0..width, 0..height] };
        let (mut columns, mut rows) = (width..0, height..0);
        for (y, (new, old)) in self.image.pixels().chunks(width).zip(before.pixels().chunks(width)).enumerate() {
            let mut changes = (0..width).filter(|&x| new[x] != old[x]);
            if let Some(first) = changes.next() {
                columns = columns.start.min(first)..columns.end.max(changes.next_back().unwrap_or(first) + 1);
                rows = rows.start.min(y)..y + 1;
            }
        }
        if rows.is_empty() { [0..1, 0..1] } else { [columns, rows] }
    }
}

/// A box of an image's pixels, row by row.
fn crop(image: &Image, [columns, rows]: &[Range<usize>; 2]) -> Vec<[u8; 4]> {
    let lines = image.pixels().chunks(image.size().width() as usize).take(rows.end).skip(rows.start);
    lines.flat_map(|line| &line[columns.clone()]).copied().collect()
}
