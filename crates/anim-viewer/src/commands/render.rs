//! `render`.

use anim_raster::{Quality, Renderer};
use anim_scene::export::{Movie, write_png};

use crate::arguments::{Options, Render};
use crate::failure::{Failure, Outcome, say};
use crate::progress;

enum Output {
    Frames,
    Gif,
    Still(f64),
}

pub(super) fn render(render: &Render, options: &Options) -> Outcome {
    let (path, output) = (&render.output, output(render)?);
    let mut player = options.player(&render.file)?;
    let size = render.size.unwrap_or(player.scene().size());
    let frames = render.frames.unwrap_or_default().within(player.scene().frames());
    let (movie, bar) = (Movie::new(frames.clone(), size), progress::bar("rendering", frames.len() as u64));
    let on_progress = |done: u32| bar.set_position(done.into());
    match output {
        Output::Frames => movie.write_frames(&mut player, path, on_progress)?,
        Output::Gif => movie.write_gif(&mut player, path, on_progress)?,
        Output::Still(time) => {
            write_png(&Renderer::new().render(&player.draw_list(time, size)?, size, Quality::Final), path)?
        }
    }
    drop(bar);
    say(format_args!("wrote {}", path.display()));
    Ok(())
}

fn output(render: &Render) -> Outcome<Output> {
    let path = &render.output;
    let is_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
    let extension = path.extension().filter(|_| !is_folder).map(|extension| extension.to_string_lossy().to_lowercase());
    let refusal = match (extension.as_deref(), render.at) {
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
