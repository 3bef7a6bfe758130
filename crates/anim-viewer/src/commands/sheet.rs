//! `render --sheet`: small pictures of each file, which starts a row.

use std::path::{Path, PathBuf};

use anim_raster::{Image, Renderer, Size};
use anim_scene::export::{Stamp, Still};
use anim_scene::{Film, Protected};
use rayon::prelude::*;

use super::batch::Batch;
use crate::arguments::{Options, Render};
use crate::failure::{Failure, Outcome, say};

/// The white between pictures, in pixels.
const GAP: u32 = 2;

pub(super) fn sheet(render: &Render, count: u32, (output, still): (&Path, Still), options: &Options) -> Outcome {
    let batch = Batch::find(&render.files, None)?;
    let size = render.size.unwrap_or(Size::clamped(320, 180));
    let (columns, rows) = (count.min(render.columns), count.div_ceil(render.columns));
    let along = |count: u32, side: u32| count.saturating_mul(side + GAP) - GAP;
    let all_rows = rows.saturating_mul(batch.len().min(1 << 20) as u32);
    let whole = Size::new(along(columns, size.width()), along(all_rows, size.height())).map_err(|error| {
        Failure::new(format!("the sheet is too large: {error}; give fewer pictures or files, or a smaller `--size`"))
    })?;
    let describe = |file: &PathBuf| {
        let film = options.quiet_film(file).ok();
        let inputs =
            film.as_ref().map_or_else(|| vec![file.clone()], |film| film.inputs().map(Path::to_owned).collect());
        let frames = |film: &Film| render.frames.unwrap_or_default().within(film.frames());
        (
            inputs,
            film.map(|film| film.stamp(size, render.quality.into()).with(frames(&film).start).with(frames(&film).end)),
        )
    };
    let (inputs, stamps): (Vec<_>, Vec<_>) = batch.files.par_iter().map(|(file, _)| describe(file)).unzip();
    Protected::new(inputs.concat()).check(output)?;
    let stamp =
        stamps.into_iter().map(Option::unwrap_or_default).fold(Stamp::default().with(count).with(columns), Stamp::with);
    if let Some(kept) = render.destination.keeps(|| stamp.compare(output)) {
        kept.report(output);
        return Ok(());
    }
    let mut sheet = Image::new(whole);
    sheet.pixels_mut().fill([255; 4]);
    let pictures_of = |index: usize, file: &Path| {
        let mut film = options.film(file)?;
        let mut renderer = Renderer::new();
        let frames = render.frames.unwrap_or_default().within(film.frames());
        let times = film.times_across(&frames, count)?.into_iter();
        let pictures = times.map(|time| film.picture(&mut renderer, time, size, render.quality.into()));
        Ok((index as u32 * rows, file.to_owned(), pictures.collect::<Result<Vec<_>, _>>()?))
    };
    let outcome = batch.run(pictures_of, |(row, file, pictures)| {
        for (place, picture) in (0..).zip(&pictures) {
            let column = place % columns;
            let row = row + place / columns;
            sheet.paste(picture, [column * (size.width() + GAP), row * (size.height() + GAP)]);
        }
        say(format_args!("row {}: {}", row + 1, file.display()));
        Ok(())
    });
    still.write_stamped(&sheet, stamp, output)?;
    say(format_args!("wrote {}", output.display()));
    outcome
}
