//! A film's frames, as a folder of pictures or as one file.

mod folder;

use std::ops::{ControlFlow, Range};
use std::path::Path;
use std::sync::Arc;

use anim_document::{digest_of_file, remove_leftovers, write_atomically};
use anim_media::{ApngEncoder, ApngFrame, Container, FfmpegEncoder, GifEncoder, GifFrame, Picture, SoundCue, Video};
use anim_raster::{Image, Quality, Renderer, Size};
use rayon::prelude::*;

use super::still::picture;
use super::{Existing, Stamp, Still};
use crate::player::Take;
use crate::{Cause, Diagnostic, Film, Protected, Result};
use anim_model::tables::render::Sound;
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
    /// Whether frames that a folder has already are kept, if they are whole, of this size, and not
    /// [stale](Existing::Stale).
    pub skips_existing: bool,
}

/// How far a [`Movie`] has got, in frames that have to be drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Written so far.
    pub done: u32,
    /// The frames in all.
    pub total: u32,
}

/// The frames that a folder has before a [`Movie`] is written to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FramesFound {
    /// How many are kept though they do not say what they were made from.
    pub unchecked: usize,
    /// How many are past its end, and are moved to [`OUTDATED`](super::OUTDATED).
    pub outdated: usize,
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
    stamp: Stamp,
    inputs: Protected,
    /// Draws a frame, or reads it.
    picture: &'a mut (dyn FnMut(u32) -> Result<Image> + Send),
    on_progress: &'a mut (dyn FnMut(Progress) -> ControlFlow<()> + Send),
}

impl Movie {
    /// All of `film`, at its own size and the final quality.
    pub fn new(film: &Film, format: Format) -> Self {
        Self { format, frames: 0..film.frames(), size: film.size(), quality: Quality::Final, skips_existing: false }
    }

    /// What its file, or each of its frames, is to say that it was made from.
    pub fn stamp(&self, film: &Film) -> Stamp {
        self.stamp_from(film.stamp(self.size, self.quality), &Reel::of(film))
    }

    fn stamp_from(&self, of_pictures: Stamp, reel: &Reel) -> Stamp {
        if matches!(self.format, Format::Frames(_)) {
            return of_pictures;
        }
        let with_sound = |stamp: Stamp, sound: &Sound| {
            stamp.with(digest_of_file(&sound.file.path)).with(sound.start).with(sound.volume).with(sound.fade_out)
        };
        let silent = of_pictures.with(self.frames.start).with(self.frames.end).with(reel.fps);
        reel.sound.iter().filter(|_| self.format.has_sound()).fold(silent, with_sound)
    }

    /// What writing it would do with the other frames of the folder at `path`.
    pub fn frames_found(&self, film: &Film, path: &Path) -> FramesFound {
        let Format::Frames(still) = self.format else { return FramesFound::default() };
        let files = still.frames_in(path);
        let numbers = self.skips_existing.then(|| files.numbers().ok()).flatten().unwrap_or_default();
        let paths = numbers.range(self.frames.clone()).map(|&number| files.path_of(number));
        FramesFound {
            unchecked: paths.filter(|path| Stamp::read(path).is_none() && still.is_whole(path, self.size)).count(),
            outdated: files.tail(&self.frames, film.frames(), &Protected::new(film.inputs())).len(),
        }
    }

    /// Draws the frames and writes them to `path`. If `on_progress` breaks, it stops with [`Cause::Cancelled`]. With the
    /// last frame of a folder, any that an earlier, longer film left after it are moved to
    /// [`OUTDATED`](super::OUTDATED).
    pub fn write(
        &self,
        film: &mut Film,
        path: &Path,
        mut on_progress: impl FnMut(Progress) -> ControlFlow<()> + Send,
    ) -> Result<()> {
        film.check_frames(&self.frames)?;
        let has_alpha = film.is_transparent() && self.format != Format::Mp4;
        let reel = &Reel::of(film);
        let mut renderer = Renderer::new();
        let take = Take {
            size: self.size,
            quality: self.quality,
            frame_time: 1.0 / reel.fps,
            camera: None,
            may_be_transparent: has_alpha,
        };
        let stamp = self.stamp(film);
        let inputs = Protected::new(film.inputs());
        let picture = &mut |number: u32| film.take(&mut renderer, reel.time_of(number), take);
        Job { movie: self, reel, path, has_alpha, stamp, inputs, picture, on_progress: &mut on_progress }.write()
    }
}

impl Job<'_> {
    fn write(self) -> Result<()> {
        self.inputs.check(self.path)?;
        remove_leftovers([self.path.to_owned()].into_iter());
        match self.movie.format {
            Format::Frames(still) => self.write_frames(still),
            Format::Gif => self.write_gif(),
            Format::Apng => self.write_apng(),
            Format::Mp4 => self.write_through_ffmpeg(Container::Mp4),
            Format::WebM => self.write_through_ffmpeg(Container::WebM),
        }
    }

    fn video(&self) -> Video {
        let Movie { size, frames, .. } = self.movie;
        let width = size.width();
        let height = size.height();
        let frames = frames.len() as u32;
        Video { width, height, has_alpha: self.has_alpha, fps: self.reel.fps, frames, comment: self.stamp.to_string() }
    }

    fn write_gif(self) -> Result<()> {
        let video = self.video();
        let path = self.path;
        let frames = self.movie.frames.clone();
        let failed = |error: std::io::Error| Diagnostic::io("write", path, &error);
        write_atomically(path, |file| {
            let mut encoder = GifEncoder::new(file, &video).map_err(failed)?;
            self.stream(
                frames.clone().step_by(GifFrame::stride(&video) as usize),
                |frame| GifFrame::new(&video, frame.number - frames.start, picture(&frame.image), frame.before()),
                |frame| encoder.push(&frame).map_err(failed),
            )?;
            encoder.finish().map_err(failed)
        })
    }

    fn write_apng(self) -> Result<()> {
        let video = self.video();
        let path = self.path;
        let frames = self.movie.frames.clone();
        let failed = |error: std::io::Error| Diagnostic::io("write", path, &error);
        write_atomically(path, |file| {
            let mut encoder = ApngEncoder::new(file, &video).map_err(failed)?;
            let encode = |frame: Frame| ApngFrame::new(&video, picture(&frame.image), frame.before());
            self.stream(frames, encode, |frame| encoder.push(&frame).map_err(failed))?;
            encoder.finish().map_err(failed)
        })
    }

    fn write_through_ffmpeg(self, container: Container) -> Result<()> {
        let reel = self.reel;
        let frames = self.movie.frames.clone();
        let sound = reel.sound.as_ref().map(|sound| SoundCue {
            path: &sound.file.path,
            start: sound.start,
            volume: sound.volume,
            fade_out: sound.fade_out,
            duration: reel.time_of(reel.frames),
            part: reel.time_of(frames.start)..reel.time_of(frames.end),
        });
        let mut encoder =
            FfmpegEncoder::new(self.path, container, &self.video(), sound.as_ref(), rayon::current_num_threads())?;
        self.stream(frames, |frame| frame.image, |image| encoder.push(picture(&image)))?;
        encoder.finish()
    }

    fn write_frames(self, still: Still) -> Result<()> {
        let Self { movie, reel, has_alpha, stamp, .. } = self;
        let files = still.frames_in(self.path);
        let inputs = self.inputs.clone();
        files.prepare(movie.frames.clone(), &inputs)?;
        let stamp_of = |number: u32| stamp.at(reel.time_of(number));
        let is_kept = |number: u32| {
            let path = files.path_of(number);
            movie.skips_existing
                && still.is_whole(&path, movie.size)
                && stamp_of(number).compare(&path) != Existing::Stale
        };
        let numbers: Vec<u32> = movie.frames.clone().filter(|&number| !is_kept(number)).collect();
        self.stream(
            numbers.into_iter(),
            |frame| still.write_as(&frame.image, has_alpha, Some(stamp_of(frame.number)), &files.path_of(frame.number)),
            |written| written,
        )?;
        files.set_aside(&files.tail(&movie.frames, reel.frames, &inputs))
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
        let mut progress = Progress { done: 0, total: numbers.len() as u32 };
        let mut drawn = Vec::new();
        let mut last = None;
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
    fn before(&self) -> Option<Picture<'_>> {
        self.before.as_deref().map(picture)
    }
}
