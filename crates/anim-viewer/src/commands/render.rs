//! `render`.

use std::ops::ControlFlow;
use std::path::Path;

use anim_raster::Renderer;
use anim_scene::export::{Format, Movie, OUTDATED, Progress, Still};
use anim_scene::{Arrangement, Film, Protected};
use indicatif::ProgressBar;

use super::batch::{Batch, needs_a_folder};
use super::destination::Done;
use super::sheet::sheet;
use crate::arguments::{Compare, Options, Render};
use crate::failure::{Failure, Outcome, counted, say, warn};
use crate::progress;

#[derive(Clone, Copy)]
enum Output {
    Movie(Format),
    Still(Still, f64),
    Strobe(Still, u32),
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
                render_one(render, options.film(file)?, output, path, &ProgressBar::hidden())
                    .map(|done| done.unwrap_or(Done::Kept))
            };
            render.destination.mirror(&render.files, folder, &[&to], options, one)
        }
        (path, None, None) => {
            let path = path.as_deref().ok_or_else(needs_a_folder)?;
            let output = output(extension(path).as_deref(), render)?;
            let film = match render.compare {
                Some(how) => comparison(render, how, options)?,
                None => options.film(Batch::only(&render.files).ok_or_else(needs_a_folder)?)?,
            };
            match render_one(render, film, output, path, &progress::bar("rendering", 1))? {
                Some(Done::Written) => say(format_args!("wrote {}", path.display())),
                Some(kept) => kept.report(path),
                None => {}
            }
            Ok(())
        }
    }
}

fn comparison(render: &Render, how: Compare, options: &Options) -> Outcome<Film> {
    let files = Batch::find(&render.files, None)?.files;
    if render.label.len() > files.len() {
        return Err(Failure::Usage("there are more labels than files".to_owned()));
    }
    let stem = |file: &Path| file.file_stem().unwrap_or_default().display().to_string();
    // Files of one name, as in `ours/walk.bvh theirs/walk.bvh`, are told apart by their paths.
    let name = |file: &Path| match files.iter().filter(|other| stem(&other.0) == stem(file)).count() {
        1 => stem(file),
        _ => file.display().to_string(),
    };
    let labelled = |(index, (file, _)): (usize, &(std::path::PathBuf, _))| {
        Ok((render.label.get(index).cloned().unwrap_or_else(|| name(file)), options.player(file)?))
    };
    // More than any comparison takes are refused, and need not all be opened.
    let scenes = files.iter().take(40).enumerate().map(labelled).collect::<Outcome<_>>()?;
    let arrangement = if matches!(how, Compare::Side) { Arrangement::SideBySide } else { Arrangement::Overlaid };
    let film = Film::comparing(scenes, arrangement)?;
    // The scenes' warnings come first, and were shown as they were opened.
    warn(&film.warnings()[film.scenes().map(|scene| scene.warnings().len()).sum()..]);
    Ok(film)
}

/// None if there was nothing to draw.
fn render_one(
    render: &Render,
    mut film: Film,
    output: Output,
    path: &Path,
    bar: &ProgressBar,
) -> Outcome<Option<Done>> {
    let quality = render.quality.into();
    let size =
        render.size.unwrap_or(if matches!(output, Output::Strobe(..)) { film.strobe_size() } else { film.size() });
    match output {
        Output::Still(still, time) => {
            Protected::new(film.inputs()).check(path)?;
            let stamp = film.stamp(size, quality).at(time);
            if let Some(kept) = render.destination.keeps(|| stamp.compare(path)) {
                return Ok(Some(kept));
            }
            still.write_stamped(&film.picture(&mut Renderer::new(), time, size, quality)?, stamp, path)?;
        }
        Output::Strobe(still, count) => {
            Protected::new(film.inputs()).check(path)?;
            let frames = render.frames.unwrap_or_default().within(film.frames());
            let stamp = film.stamp(size, quality).with(format_args!("strobe {count} {frames:?}"));
            if let Some(kept) = render.destination.keeps(|| stamp.compare(path)) {
                return Ok(Some(kept));
            }
            still.write_stamped(&film.strobe(&frames, count, size, quality)?, stamp, path)?;
        }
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
                    return Ok(None);
                }
                bar.suspend(|| say(format_args!("this shard has frames {:?}", movie.frames)));
            }
            if let Some(kept) =
                path.is_file().then(|| render.destination.keeps(|| movie.stamp(&film).compare(path))).flatten()
            {
                return Ok(Some(kept));
            }
            let found = movie.frames_found(&film, path);
            if found.unchecked > 0 {
                let frames = counted(found.unchecked, "frame");
                bar.suspend(|| {
                    say(format_args!("warning: keeping {frames} with no record of a scene, which may be out of date"))
                });
            }
            movie.write(&mut film, path, show_progress(bar))?;
            bar.suspend(|| report_outdated(found.outdated, path));
        }
    }
    Ok(Some(Done::Written))
}

pub(super) fn report_outdated(count: usize, folder: &Path) {
    if count > 0 {
        say(format_args!("moved {} past the end to {}", counted(count, "old frame"), folder.join(OUTDATED).display()));
    }
}

pub(super) fn warn_if_silent(film: &Film, format: Format, path: &Path) {
    if film.has_sound() && !format.has_sound() && !matches!(format, Format::Frames(_)) {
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

/// The extension, in lower case. A folder has none.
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
    if let Some(count) = render.strobe {
        let refusal =
            || Failure::Usage("a strobe is one picture, so the output must end in `.png` or `.bmp`".to_owned());
        return still.map(|still| Output::Strobe(still, count)).ok_or_else(refusal);
    }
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
