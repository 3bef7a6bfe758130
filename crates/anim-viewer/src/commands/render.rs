//! `render`.

use std::ops::ControlFlow;
use std::path::Path;

use anim_raster::Renderer;
use anim_scene::Film;
use anim_scene::export::{Format, Movie, Progress, Still};
use indicatif::ProgressBar;

use super::batch::{Batch, check_apart, needs_a_folder};
use super::sheet::sheet;
use crate::arguments::{Options, Render};
use crate::failure::{Failure, Outcome, say};
use crate::progress;

#[derive(Clone, Copy)]
enum Output {
    Movie(Format),
    Still(Still, f64),
}

pub(super) fn render(render: &Render, options: &Options) -> Outcome {
    match (&render.output, &render.destination.out_dir, render.sheet) {
        (path, _, Some(count)) => {
            let refusal = || {
                Failure::Usage("a contact sheet is one picture, so the output must end in `.png` or `.bmp`".to_owned())
            };
            let (path, still) =
                path.as_deref().and_then(|path| Some((path, still_of(&extension(path)?)?))).ok_or_else(refusal)?;
            sheet(render, count, (path, still), options)
        }
        (_, Some(folder), None) => {
            let to = render.destination.to.as_deref().unwrap_or_default().trim_start_matches('.').to_lowercase();
            let output = output(Some(&to), render)?;
            let one = |file: &Path, path: &Path| {
                render_one(render, options, output, [file, path], &ProgressBar::hidden()).map(drop)
            };
            render.destination.mirror(&render.files, folder, &[&to], one)
        }
        (path, None, None) => {
            let (file, path) = Batch::only(&render.files).zip(path.as_deref()).ok_or_else(needs_a_folder)?;
            let output = output(extension(path).as_deref(), render)?;
            if !render.destination.keeps(path) {
                check_apart(file, path)?;
                if render_one(render, options, output, [file, path], &progress::bar("rendering", 1))? {
                    say(format_args!("wrote {}", path.display()));
                }
            }
            Ok(())
        }
    }
}

/// Says whether there was anything to draw.
fn render_one(
    render: &Render,
    options: &Options,
    output: Output,
    [file, path]: [&Path; 2],
    bar: &ProgressBar,
) -> Outcome<bool> {
    let (mut film, quality) = (bar.suspend(|| options.film(file))?, render.quality.into());
    let size = render.size.unwrap_or(film.size());
    match output {
        Output::Still(still, time) => still.write(&film.picture(&mut Renderer::new(), time, size, quality)?, path)?,
        Output::Movie(format) => {
            bar.suspend(|| warn_if_silent(&film, format, path));
            let mut movie = Movie::new(&film, format);
            (movie.size, movie.quality, movie.skips_existing) = (size, quality, render.destination.skip_existing);
            movie.frames = render.frames.unwrap_or_default().within(film.frames());
            if let Some(shard) = render.shard {
                film.check_frames(&movie.frames)?;
                movie.frames = shard.of(&movie.frames);
                if movie.frames.is_empty() {
                    bar.suspend(|| say("there are more shards than frames, and this one has none"));
                    return Ok(false);
                }
                bar.suspend(|| say(format_args!("this shard has frames {:?}", movie.frames)));
            }
            movie.write(&mut film, path, show_progress(bar))?;
        }
    }
    Ok(true)
}

pub(super) fn warn_if_silent(film: &Film, format: Format, path: &Path) {
    if film.has_sound() && !format.has_sound() {
        say(format_args!("warning: `{}` will be silent; only `.mp4` and `.webm` hold sound", path.display()));
    }
}

pub(super) fn show_progress(bar: &ProgressBar) -> impl FnMut(Progress) -> ControlFlow<()> {
    |progress| {
        bar.set_length(progress.total.into());
        bar.set_position(progress.done.into());
        ControlFlow::Continue(())
    }
}

/// In lower case. A folder has none.
fn extension(path: &Path) -> Option<String> {
    let is_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
    path.extension().filter(|_| !is_folder).map(|extension| extension.to_string_lossy().to_lowercase())
}

fn still_of(extension: &str) -> Option<Still> {
    [Still::Png, Still::Bmp].into_iter().find(|still| still.extension() == extension)
}

fn output(extension: Option<&str>, render: &Render) -> Outcome<Output> {
    let frames = Format::Frames(render.frame_format.map_or(Still::Png, Still::from));
    let (still, movie) =
        extension.map_or((None, Some(frames)), |extension| (still_of(extension), Format::of_extension(extension)));
    let refusal = match (still, movie, render.at) {
        _ if extension.is_some() && render.frame_format.is_some() => "`--frame-format` is for a folder, such as `frames/`".to_owned(),
        _ if extension.is_some() && render.shard.is_some() => "`--shard` is for a folder, such as `frames/`; `animator join` then makes the movie".to_owned(),
        (Some(still), _, Some(time)) => return Ok(Output::Still(still, time)),
        (_, Some(format), None) => return Ok(Output::Movie(format)),
        (Some(_), ..) => "one picture needs a time, such as `--at 0`; for every frame, give a folder such as `frames/`, or an `.apng`".to_owned(),
        (_, Some(_), _) => "`--at` makes one picture, so the output must end in `.png` or `.bmp`".to_owned(),
        (None, None, _) => format!(
            "`.{}` cannot be written; the output is a folder such as `frames/`, or ends in `.mp4`, `.webm`, `.gif`, `.apng`, `.png` or `.bmp`",
            extension.unwrap_or_default()
        ),
    };
    Err(Failure::Usage(refusal))
}
