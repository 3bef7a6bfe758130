//! `solve`.

use std::io::Write;

use anim_scene::Cache;
use anim_scene::edit::{Command, Editor};

use crate::arguments::{Options, Solve};
use crate::failure::{Outcome, say};
use crate::progress;

pub(super) fn solve(arguments: &Solve, options: &Options) -> Outcome {
    let cache = Cache::writable(options.cache_folder(&arguments.file), options.cache_size);
    let (scene, spinner) = (options.open(&arguments.file)?.with_cache(&cache), progress::spinner());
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
        let mut editor = Editor::open(&arguments.file)?;
        for (path, value) in options.set.iter().filter_map(|setting| setting.split_once('=')) {
            editor.apply(&Command::Set { path: path.to_owned(), value: value.to_owned() })?;
        }
        editor.apply(&Command::KeySolved)?;
        editor.save_as(path)?;
        say(format_args!("wrote {}", path.display()));
    }
    Ok(())
}
