//! Frames that were rendered earlier, perhaps on many machines, joined into one movie.

use std::collections::BTreeSet;
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};

use anim_raster::Quality;

use super::{Format, Job, Movie, Progress, Reel};
use crate::export::Still;
use crate::export::still::Header;
use crate::scene::check_frames;
use crate::{Cause, Diagnostic, Film, Result};

/// More runs of frames than this are counted in a message, rather than named.
const MOST_NAMED: usize = 100;

/// A folder of `0000.png` and so on, as [`Format::Frames`] writes it.
#[derive(Clone, Debug)]
pub struct FrameFolder {
    path: PathBuf,
    still: Still,
    /// It is never empty.
    numbers: BTreeSet<u32>,
    frames: Range<u32>,
    reel: Reel,
}

impl FrameFolder {
    /// The frames from the first that it has to the last, at `fps` and with no sound.
    pub fn open(path: &Path, fps: f64) -> Result<Self> {
        if !(1e-3..=1e6).contains(&fps) {
            return Err(Diagnostic::new(Cause::Input, format!("`fps` has limits of 0.001 and 1000000, but is {fps}")));
        }
        let entries = std::fs::read_dir(path).map_err(|error| Diagnostic::io("read", path, &error))?;
        let names: Vec<String> = entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect();
        let numbered = |still: Still| {
            let number = |name: &String| {
                let number = name.split_once('.')?.0.parse().ok()?;
                (number < u32::MAX && still.frame_name(number) == *name).then_some(number)
            };
            let numbers: BTreeSet<u32> = names.iter().filter_map(number).collect();
            let frames = *numbers.first()?..numbers.last()? + 1;
            let reel = Reel { fps, frames: frames.end, sound: None };
            Some(Self { path: path.to_owned(), still, numbers, frames, reel })
        };
        let (fault, help) = match [Still::Bmp, Still::Png].map(numbered) {
            [Some(folder), None] | [None, Some(folder)] => return Ok(folder),
            [None, None] => ("no frames", "frames are named 0000.png, 0001.png and so on"),
            [Some(_), Some(_)] => ("both PNG and BMP frames", "delete those that are out of date"),
        };
        Err(Diagnostic::new(Cause::Input, format!("`{}` has {fault}", path.display())).with_help(help))
    }

    /// All the frames of `film`, with its rate and its sound.
    pub fn of_film(path: &Path, film: &Film) -> Result<Self> {
        Ok(Self { frames: 0..film.frames(), reel: Reel::of(film), ..Self::open(path, 1.0)? })
    }

    /// The frames that it should have.
    pub fn frames(&self) -> Range<u32> {
        self.frames.clone()
    }

    /// Writes `frames` to `path`, as a [`Movie`] of their film would be. Before anything is written, it names those that
    /// are missing, cut short, or of another size than the first.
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
        let picture = &mut |number: u32| self.still.read(&self.path_of(number), size);
        let has_alpha = has_alpha && format != Format::Mp4;
        Job { movie, reel: &self.reel, path, has_alpha, picture, on_progress: &mut on_progress }.write()
    }

    fn path_of(&self, number: u32) -> PathBuf {
        self.path.join(self.still.frame_name(number))
    }

    /// What `frames` have in common, if all are there.
    fn check(&self, frames: &Range<u32>) -> Result<Header> {
        let header_of = |&number: &u32| Some((number, self.still.header(&self.path_of(number))?));
        let whole: Vec<(u32, Header)> = self.numbers.range(frames.clone()).filter_map(header_of).collect();
        let missing = gaps(whole.iter().map(|frame| frame.0), frames);
        let Some(&(first, header)) = whole.first().filter(|_| missing.is_empty()) else {
            let count: usize = missing.iter().map(Range::len).sum();
            let message =
                format!("`{}` lacks {count} of {} frames: {}", self.path.display(), frames.len(), in_words(&missing));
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
