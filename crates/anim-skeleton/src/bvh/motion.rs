//! The `MOTION` section.

use anim_text::{parse_finite_f32, read_decimals};

use super::words::Words;
use super::{BvhError, BvhFault, BvhWarning};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Motion {
    pub(super) frame_time: f64,
    pub(super) frames: usize,
    /// Row after row.
    pub(super) values: Vec<f32>,
    pub(super) warnings: Vec<BvhWarning>,
}

/// The rows that are there are read, whatever count the header declares.
pub(super) fn parse(mut words: Words<'_>, channels: usize) -> Result<Motion, BvhError> {
    let mut warnings = Vec::new();
    words.keyword("`Frames`")?;
    words.skip_colon();
    let declared: u64 = words.read("a number of frames", |word| word.parse().ok())?;
    let count_line = words.line();
    words.keyword("`Frame`")?;
    words.keyword("`Time`")?;
    words.skip_colon();
    let seconds =
        |word: &str| word.replace(',', ".").parse().ok().filter(|time| *time == 0.0 || (1e-6..=1e3).contains(time));
    let mut frame_time: f64 = words.read("a frame time from 0.000001 to 1000 seconds", seconds)?;
    if frame_time == 0.0 {
        warnings.push(BvhWarning::NoFrameTime { line: words.line() });
        frame_time = 1.0 / 30.0;
    }

    let mut values = Vec::new();
    let mut frames = 0;
    while let Some(row) = words.row() {
        // Plain decimals are read in one pass, and whatever follows them word by word.
        for word in read_decimals(row, &mut values).split_whitespace() {
            values.push(parse_finite_f32(word).ok_or_else(|| words.unexpected("a finite number", word))?);
        }
        if values.len() != (frames + 1) * channels {
            return Err(words.error(BvhFault::RowLength {
                frame: frames,
                values: values.len() - frames * channels,
                channels,
            }));
        }
        frames += 1;
    }
    if declared != frames as u64 {
        warnings.push(BvhWarning::FrameCount { line: count_line, declared, found: frames });
    }
    Ok(Motion { frame_time, frames, values, warnings })
}
