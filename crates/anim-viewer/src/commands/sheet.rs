//! `render --sheet`: a row of small pictures for each file.

use std::path::Path;

use anim_raster::{Image, Renderer, Size};
use anim_scene::export::Still;

use super::batch::Batch;
use crate::arguments::{Options, Render};
use crate::failure::{Failure, Outcome, say};

/// The white between pictures, in pixels.
const GAP: u32 = 2;

pub(super) fn sheet(render: &Render, columns: u32, (output, still): (&Path, Still), options: &Options) -> Outcome {
    if render.destination.keeps(output) {
        return Ok(());
    }
    let (batch, size) = (Batch::find(&render.files, None)?, render.size.unwrap_or(Size::clamped(240, 180)));
    let along = |count: u32, side: u32| count.saturating_mul(side + GAP) - GAP;
    let whole = Size::new(along(columns, size.width()), along(batch.len().min(1 << 20) as u32, size.height()))
        .map_err(|error| {
            Failure::new(format!("the sheet is too large: {error}; give fewer files, or a smaller `--size`"))
        })?;
    let mut sheet = Image::new(whole);
    sheet.pixels_mut().fill([255; 4]);
    let row_of = |row: usize, file: &Path| {
        let (mut film, mut renderer) = (options.film(file)?, Renderer::new());
        let frames = render.frames.unwrap_or_default().within(film.frames());
        film.check_frames(&frames)?;
        let picture = |column: u32| {
            let frame =
                frames.start + ((frames.len() as u64 - 1) * u64::from(column) / u64::from(columns.max(2) - 1)) as u32;
            Ok(film.picture(&mut renderer, film.time_of(frame), size, render.quality.into())?)
        };
        Ok((row, file.to_owned(), (0..columns).map(picture).collect::<Outcome<Vec<_>>>()?))
    };
    let outcome = batch.run(row_of, |(row, file, pictures)| {
        let lines = sheet.pixels_mut().chunks_mut(whole.width() as usize).skip(row * (size.height() + GAP) as usize);
        for (y, line) in lines.take(size.height() as usize).enumerate() {
            for (place, picture) in line.chunks_mut((size.width() + GAP) as usize).zip(&pictures) {
                place
                    .iter_mut()
                    .zip(picture.pixels().chunks(size.width() as usize).nth(y).unwrap_or_default())
                    .for_each(|(to, from)| *to = *from);
            }
        }
        say(format_args!("row {}: {}", row + 1, file.display()));
        Ok(())
    });
    still.write(&sheet, output)?;
    say(format_args!("wrote {}", output.display()));
    outcome
}
