//! `join`.

use anim_scene::export::{Format, FrameFolder};

use super::render::{show_progress, warn_if_silent};
use crate::arguments::{Join, Options};
use crate::failure::{Failure, Outcome, counted, say};
use crate::progress;

pub(super) fn join(join: &Join, options: &Options) -> Outcome {
    let format = join.output.extension().and_then(|extension| Format::of_extension(extension.to_str()?));
    let format =
        format.ok_or_else(|| Failure::Usage("the movie must end in `.mp4`, `.webm`, `.gif` or `.apng`".to_owned()))?;
    let folder = match &join.scene {
        Some(file) => {
            let film = options.film(file)?;
            warn_if_silent(&film, format, &join.output);
            FrameFolder::of_film(&join.folder, &film)?
        }
        None => FrameFolder::open(&join.folder, join.fps)?,
    };
    let folder = if join.allow_stale { folder.with_stale_frames() } else { folder };
    if folder.surplus() > 0 && join.frames.is_none() {
        let surplus = counted(folder.surplus(), "frame");
        let end = folder.frames().end;
        say(format_args!(
            "warning: the scene ends before frame {end}, which leaves out {surplus}; `--frames A..B` takes any"
        ));
    }
    let frames = join.frames.map_or(folder.frames(), |frames| frames.within(folder.frames().end));
    let bar = progress::bar("joining", 1);
    folder.join(frames.clone(), format, &join.output, show_progress(&bar))?;
    drop(bar);
    let rate = if join.scene.is_some() { String::new() } else { format!(" at {} a second", join.fps) };
    say(format_args!("wrote {}, from {}{rate}", join.output.display(), counted(frames.len(), "frame")));
    Ok(())
}
