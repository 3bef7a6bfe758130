//! `solve`.

use std::io::Write;

use anim_scene::edit::{Command, Editor};
use anim_scene::{Cache, Protected};

use crate::arguments::{Options, Solve};
use crate::failure::{Failure, Outcome, say};
use crate::progress;

pub(super) fn solve(arguments: &Solve, options: &Options) -> Outcome {
    let cache = Cache::writable(options.cache_folder(&arguments.file), options.cache_size);
    let scene = options.open(&arguments.file)?.with_cache(&cache);
    let spinner = progress::spinner();
    if let Some(path) = &arguments.keys {
        Protected::new(scene.inputs()).check(path)?;
        if path.exists() && path.extension().is_some_and(|own| !own.eq_ignore_ascii_case("toml")) {
            return Err(Failure::new(format!(
                "`{}` is no scene file, so `--keys` will not replace it",
                path.display()
            )));
        }
    }
    let solved = scene.solve(|table, worst| {
        spinner.set_message(format!("solving {table}: {}", worst.as_deref().unwrap_or("all is met")))
    })?;
    drop(spinner);
    if solved.is_empty() {
        say("the scene has no trajectory, jumper, adjust or aim, so there is nothing to solve");
    }
    for task in &solved {
        let worst =
            task.worst.as_ref().map_or("every constraint is met".to_owned(), |worst| format!("at worst {worst}"));
        writeln!(std::io::stdout(), "{}: effort {:.4} {}; {worst}", task.table, task.effort, task.unit)?;
    }
    if let Some(path) = &arguments.keys {
        let mut editor = Editor::open_allowing(&arguments.file, &options.allow_folder)?;
        let settings = options.settings(editor.document());
        for command in settings.iter().filter_map(|setting| Command::of_setting(setting)) {
            editor.apply(&command)?;
        }
        editor.apply(&Command::KeySolved)?;
        editor.save_as(path)?;
        say(format_args!("wrote {}", path.display()));
    }
    Ok(())
}
