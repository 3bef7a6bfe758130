//! `render`.

use std::path::Path;

use anim_raster::{Quality, Renderer};
use anim_scene::export::{Movie, write_png};
use indicatif::ProgressBar;

use super::batch::{Batch, needs_a_folder};
use super::sheet::sheet;
use crate::arguments::{Options, Render};
use crate::failure::{Failure, Outcome, say};
use crate::progress;

enum Output {
    Frames,
    Gif,
    Still(f64),
}

pub(super) fn render(render: &Render, options: &Options) -> Outcome {
    match (&render.output, &render.destination.out_dir, render.sheet) {
        (Some(path), _, Some(columns)) if path.extension().is_some_and(|own| own.eq_ignore_ascii_case("png")) => {
            sheet(render, columns, path, options)
        }
        (_, _, Some(_)) => {
            Err(Failure::Usage("a contact sheet is one picture, so the output must end in `.png`".to_owned()))
        }
        (_, Some(folder), None) => {
            output(
                &Path::new("any")
                    .with_extension(render.destination.to.as_deref().unwrap_or_default().trim_start_matches('.')),
                render.at,
            )?;
            let one = |file: &Path, path: &Path| render_one(render, options, [file, path], &ProgressBar::hidden());
            render.destination.mirror(&render.files, folder, &["gif", "png"], one)
        }
        (path, None, None) => {
            let (file, path) = Batch::only(&render.files).zip(path.as_deref()).ok_or_else(needs_a_folder)?;
            render_one(render, options, [file, path], &progress::bar("rendering", 1))?;
            say(format_args!("wrote {}", path.display()));
            Ok(())
        }
    }
}

fn render_one(render: &Render, options: &Options, [file, path]: [&Path; 2], bar: &ProgressBar) -> Outcome {
    let (output, mut player) = (output(path, render.at)?, options.player(file)?);
    let size = render.size.unwrap_or(player.scene().size());
    let frames = render.frames.unwrap_or_default().within(player.scene().frames());
    let movie = Movie::new(frames.clone(), size);
    bar.set_length(frames.len() as u64);
    let on_progress = |done: u32| bar.set_position(done.into());
    match output {
        Output::Frames => movie.write_frames(&mut player, path, on_progress)?,
        Output::Gif => movie.write_gif(&mut player, path, on_progress)?,
        Output::Still(time) => {
            write_png(&Renderer::new().render(&player.draw_list(time, size)?, size, Quality::Final), path)?
        }
    }
    Ok(())
}

fn output(path: &Path, at: Option<f64>) -> Outcome<Output> {
    let is_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
    let extension = path.extension().filter(|_| !is_folder).map(|extension| extension.to_string_lossy().to_lowercase());
    let refusal = match (extension.as_deref(), at) {
        (None, None) => return Ok(Output::Frames),
        (Some("gif"), None) => return Ok(Output::Gif),
        (Some("png"), Some(time)) => return Ok(Output::Still(time)),
        (Some("png"), None) => {
            "one PNG needs a time, such as `--at 0`; for every frame, give a folder such as `frames/`".to_owned()
        }
        (None | Some("gif"), Some(_)) => "`--at` makes one picture, so the output must end in `.png`".to_owned(),
        (Some(other), _) => {
            format!("`.{other}` cannot be written; the output is a folder such as `frames/`, a `.gif` or a `.png`")
        }
    };
    Err(Failure::Usage(refusal))
}
