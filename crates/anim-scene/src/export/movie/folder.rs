//! Frames that were rendered earlier, perhaps on many machines, joined into one movie.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};

use anim_math::Vec3;
use anim_model::check_frames;
use anim_raster::{Camera, Color, DrawList, Image, Quality, Renderer};
use rayon::prelude::*;

use super::{Format, Job, Movie, Progress, Reel};
use crate::export::numbered::Numbered;
use crate::export::still::Header;
use crate::export::{Stamp, Still};
use crate::{Cause, Diagnostic, Film, Protected, Result, Scene};

/// More runs of frames than this are counted in a message, rather than named.
const MOST_NAMED: usize = 100;

/// A folder of `0000.png` and so on, as [`Format::Frames`] writes it.
#[derive(Clone, Debug)]
pub struct FrameFolder {
    files: Numbered,
    still: Still,
    /// It is never empty.
    numbers: BTreeSet<u32>,
    frames: Range<u32>,
    reel: Reel,
    /// The digest of the film that they should be of, and the files that it has read.
    film: Option<(u64, Vec<PathBuf>)>,
    /// The scene whose background is behind transparent frames, in a format that has no transparency.
    backdrop: Option<Scene>,
    takes_stale_frames: bool,
}

impl FrameFolder {
    /// The frames from the first that it has to the last, at `fps` and with no sound. Any that are past the end of the
    /// first one's scene are left out.
    pub fn open(path: &Path, fps: f64) -> Result<Self> {
        if !(1e-3..=1e6).contains(&fps) {
            return Err(Diagnostic::new(Cause::Input, format!("`fps` has limits of 0.001 and 1000000, but is {fps}")));
        }
        let numbered = |still: Still| {
            let files = still.frames_in(path);
            let numbers = files.numbers()?;
            let Some((&first, &last)) = numbers.first().zip(numbers.last()) else { return Ok(None) };
            let end = Stamp::read(&files.path_of(first)).map(|stamp| stamp.extent).filter(|&end| end > first);
            let frames = first..end.unwrap_or(u32::MAX).min(last + 1);
            let reel = Reel { fps, frames: frames.end, sound: None };
            Ok(Some(Self {
                files,
                still,
                numbers,
                frames,
                reel,
                film: None,
                backdrop: None,
                takes_stale_frames: false,
            }))
        };
        let (fault, help) = match [numbered(Still::Bmp)?, numbered(Still::Png)?] {
            [Some(folder), None] | [None, Some(folder)] => return Ok(folder),
            [None, None] => ("no frames", "frames are named 0000.png, 0001.png and so on"),
            [Some(_), Some(_)] => ("both PNG and BMP frames", "delete those that are out of date"),
        };
        Err(Diagnostic::new(Cause::Input, format!("`{}` has {fault}", path.display())).with_help(help))
    }

    /// All the frames of `film`, with its rate and its sound.
    pub fn of_film(path: &Path, film: &Film) -> Result<Self> {
        let made_from = (film.stamp(film.size(), Quality::Final).source, film.inputs().map(Path::to_owned).collect());
        let backdrop = film.shots().find_map(|shot| shot.scene.filter(|_| film.is_transparent())).cloned();
        Ok(Self {
            frames: 0..film.frames(),
            reel: Reel::of(film),
            film: Some(made_from),
            backdrop,
            ..Self::open(path, 1.0)?
        })
    }

    /// The same, but its frames are joined whatever they were made from.
    pub fn with_stale_frames(self) -> Self {
        Self { takes_stale_frames: true, ..self }
    }

    /// How many frames it has after those that it should have.
    pub fn surplus(&self) -> usize {
        self.numbers.range(self.frames.end..).count()
    }

    /// The frames that it should have.
    pub fn frames(&self) -> Range<u32> {
        self.frames.clone()
    }

    /// Writes `frames` to `path`, as a [`Movie`] of their film would be. Before anything is written, it names those that
    /// are missing, cut short, of another size than the first, or stale.
    pub fn join(
        &self,
        frames: Range<u32>,
        format: Format,
        path: &Path,
        mut on_progress: impl FnMut(Progress) -> ControlFlow<()> + Send,
    ) -> Result<()> {
        check_frames(&frames, if frames.is_empty() { self.frames.end } else { u32::MAX }, "folder")?;
        let Header { size, has_alpha } = self.check(&frames)?;
        let movie = &Movie { format, frames, size, quality: Quality::Final, skips_existing: false };
        let stamp = movie.stamp_from(self.common_stamp(&movie.frames)?, &self.reel);
        let others = self.film.iter().flat_map(|(_, inputs)| inputs.iter().cloned());
        let inputs = Protected::new(self.numbers.iter().map(|&number| self.path_of(number)).chain(others));
        let is_flattened = has_alpha && format == Format::Mp4;
        let mut renderer = Renderer::new();
        let picture = &mut |number: u32| {
            let mut image = self.still.read(&self.path_of(number), size)?;
            if is_flattened {
                lay_over(&mut image, &renderer.render(&self.backdrop_at(number)?, size, Quality::Final));
            }
            Ok(image)
        };
        let has_alpha = has_alpha && !is_flattened;
        Job { movie, reel: &self.reel, path, has_alpha, stamp, inputs, picture, on_progress: &mut on_progress }.write()
    }

    /// The scene's background alone, or else black.
    fn backdrop_at(&self, frame: u32) -> Result<DrawList> {
        let mut list = DrawList::new(Camera::looking_at(Vec3::Z, Vec3::ZERO));
        if let Some(scene) = &self.backdrop {
            list.background = scene.picture().render.background(&scene.keyed_at(self.reel.time_of(frame))?.values);
        }
        Ok(list)
    }

    fn path_of(&self, number: u32) -> PathBuf {
        self.files.path_of(number)
    }

    /// What all of `frames` were made from. One that does not say, as after retouching, is taken on trust.
    fn common_stamp(&self, frames: &Range<u32>) -> Result<Stamp> {
        let mut kinds = BTreeMap::<Stamp, Vec<u32>>::new();
        for number in frames.clone() {
            Stamp::read(&self.path_of(number)).inspect(|&stamp| kinds.entry(stamp).or_default().push(number));
        }
        let is_of_film = |stamp: &Stamp| self.film.as_ref().is_none_or(|(source, _)| stamp.source == *source);
        let written = |stamp: &Stamp| self.path_of(kinds[stamp][0]).metadata().and_then(|file| file.modified()).ok();
        let latest = kinds.keys().copied().filter(is_of_film).max_by_key(written);
        let stale: BTreeSet<u32> =
            kinds.iter().filter(|kind| Some(*kind.0) != latest).flat_map(|kind| kind.1).copied().collect();
        if stale.is_empty() || self.takes_stale_frames {
            return Ok(latest.filter(|_| stale.is_empty()).unwrap_or_default());
        }
        let runs = gaps(frames.clone().filter(|number| !stale.contains(number)), frames);
        let why = if latest.is_some() {
            "another scene, size or quality than the latest"
        } else {
            "another version of the scene"
        };
        let message = format!("`{}` has frames of {why}: {}", self.files.folder.display(), in_words(&runs));
        Err(Diagnostic::new(Cause::Input, message).with_help(
            "render again with `--skip-existing`, and give each step the same `--set`; or join them as they are with `--allow-stale`",
        ))
    }

    /// What `frames` have in common, if all are there.
    fn check(&self, frames: &Range<u32>) -> Result<Header> {
        let header_of = |&number: &u32| Some((number, self.still.header(&self.path_of(number))?));
        let whole: Vec<(u32, Header)> = self.numbers.range(frames.clone()).filter_map(header_of).collect();
        let missing = gaps(whole.iter().map(|frame| frame.0), frames);
        let Some(&(first, header)) = whole.first().filter(|_| missing.is_empty()) else {
            let count: usize = missing.iter().map(Range::len).sum();
            let message = format!(
                "`{}` lacks {count} of {} frames: {}",
                self.files.folder.display(),
                frames.len(),
                in_words(&missing)
            );
            return Err(Diagnostic::new(Cause::Input, message)
                .with_help("render again with `--skip-existing`, which also replaces frames that were cut short"));
        };
        match whole.iter().find(|frame| frame.1.size != header.size) {
            Some((other, Header { size, .. })) => Err(Diagnostic::new(
                Cause::Input,
                format!("`{}` is {size}, but frame {first} is {}", self.path_of(*other).display(), header.size),
            )),
            None => Ok(Header { has_alpha: whole.iter().any(|frame| frame.1.has_alpha), ..header }),
        }
    }
}

/// Makes `image` opaque, in linear light.
fn lay_over(image: &mut Image, background: &Image) {
    image.pixels_mut().par_iter_mut().zip(background.pixels()).for_each(|(pixel, behind)| {
        let light = |&[red, green, blue, _]: &[u8; 4]| Color::from_srgb8([red, green, blue]).0;
        *pixel = match pixel[3] {
            0 => *behind,
            255 => *pixel,
            alpha => {
                let [red, green, blue] = Color(light(behind).lerp(light(pixel), f32::from(alpha) / 255.0)).to_srgb8();
                [red, green, blue, 255]
            }
        };
    });
}

/// The runs of `frames` that are not among `present`, which rise.
fn gaps(present: impl Iterator<Item = u32>, frames: &Range<u32>) -> Vec<Range<u32>> {
    let mut next = frames.start;
    let gap_before = |number: u32| std::mem::replace(&mut next, number.saturating_add(1))..number;
    present.chain([frames.end]).map(gap_before).filter(|gap| !gap.is_empty()).collect()
}

fn in_words(runs: &[Range<u32>]) -> String {
    let one = |run: &Range<u32>| match run.len() {
        1 => run.start.to_string(),
        _ => format!("{} to {}", run.start, run.end - 1),
    };
    let named = runs.iter().take(MOST_NAMED).map(one).collect::<Vec<_>>().join(", ");
    match runs.iter().skip(MOST_NAMED).map(Range::len).sum::<usize>() {
        0 => named,
        more => format!("{named}, and {more} more"),
    }
}
