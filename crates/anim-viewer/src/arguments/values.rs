//! The forms of the command line's values.

use anim_math::Vec3;
use anim_raster::Size;

use super::{FrameRange, Scale, Shard};

const MOST_THREADS: i64 = 1024;

pub(super) fn setting(text: &str) -> Result<String, &'static str> {
    if text.contains('=') { Ok(text.to_owned()) } else { Err("a setting is written PATH=VALUE") }
}

pub(super) fn threads(text: &str) -> Result<usize, String> {
    let count = text.parse::<i64>().ok().filter(|count| (1..=MOST_THREADS).contains(count));
    count
        .map(|count| count as usize)
        .ok_or_else(|| format!("give a whole number from 1 to the limit of {MOST_THREADS}"))
}

pub(super) fn seconds(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|time: &f64| time.is_finite()).ok_or("a time is a number of seconds, such as 1.5")
}

pub(super) fn bytes(text: &str) -> Result<u64, &'static str> {
    let text = text.trim().to_uppercase();
    let text = text.trim_end_matches('B');
    let units = [("K", 1e3), ("M", 1e6), ("G", 1e9), ("T", 1e12), ("", 1.0)];
    let size = units
        .into_iter()
        .find_map(|(suffix, unit)| Some(text.strip_suffix(suffix)?.trim().parse::<f64>().ok()? * unit));
    size.filter(|size| *size >= 0.0).map(|size| size as u64).ok_or("a size is written as 500MB or 2GB")
}

pub(super) fn size(text: &str) -> Result<Size, String> {
    let side = |side: &str| side.trim().parse::<u128>().ok().map(|pixels| u32::try_from(pixels).unwrap_or(u32::MAX));
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
    let (width, height) = sides.ok_or("a size is written as 1280x720")?;
    Size::new(width, height).map_err(|error| error.to_string())
}

pub(super) fn frame_range(text: &str) -> Result<FrameRange, &'static str> {
    let number =
        |text: &str| text.trim().parse::<u32>().map_err(|_| "frames are written as 12, or as a range such as 10..20");
    let optional = |text: &str| if text.trim().is_empty() { Ok(None) } else { number(text).map(Some) };
    match text.split_once("..") {
        Some((start, end)) => Ok(FrameRange { start: optional(start)?.unwrap_or(0), end: optional(end)? }),
        None => number(text).map(|frame| FrameRange { start: frame, end: Some(frame.saturating_add(1)) }),
    }
}

pub(super) fn shard(text: &str) -> Result<Shard, &'static str> {
    let number = |text: &str| text.trim().parse::<u32>().ok();
    match text.split_once('/').and_then(|(place, count)| number(place).zip(number(count))) {
        Some((place, count)) if (1..=count).contains(&place) => Ok(Shard { index: place - 1, count }),
        _ => Err("a shard is written I/N, with I from 1 to N, such as 1/4"),
    }
}

pub(super) fn scale(text: &str) -> Result<Scale, &'static str> {
    match text.parse() {
        Ok(factor) if (1e-9..=1e9).contains(&factor) => Ok(Scale::By(factor)),
        Ok(_) => Err("a scale has limits of 1e-9 and 1e9"),
        Err(_) if matches!(text, "m" | "metres" | "meters") => Ok(Scale::Metres),
        Err(_) => Err("a scale is a number, or `metres`"),
    }
}

pub(super) fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|rate| (1e-3..=1e6).contains(rate))
        .ok_or("a rate is a number with limits of 0.001 and 1000000")
}

pub(super) fn axis(text: &str) -> Result<Vec3, &'static str> {
    let (sign, letter) = text.strip_prefix('-').map_or((1.0, text.trim_start_matches('+')), |letter| (-1.0, letter));
    let axis = ["x", "y", "z"].iter().position(|known| letter.eq_ignore_ascii_case(known));
    axis.map(|axis| Vec3::AXES[axis] * sign + 0.0).ok_or("an axis is x, y or z, perhaps after a minus")
}

pub(super) fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(a, b)| (a.to_owned(), b.to_owned()))
        .ok_or("a pair is written FIGURES_JOINT=MOTIONS_JOINT")
}
