//! `completions` and `man`, both written from the declaration of the arguments.

use std::io::Write;
use std::path::Path;

use anim_document::write_file;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::arguments::declaration;
use crate::failure::{Outcome, say};

pub(super) fn completions(shell: Shell) -> Outcome {
    // Through memory, since the generator panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut declaration(), "animator", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}

/// Prints the program's page, or writes that and each command's to `folder`.
pub(super) fn man(folder: Option<&Path>) -> Outcome {
    let mut program = declaration().disable_help_subcommand(true);
    program.build();
    let Some(folder) = folder else { return Ok(Man::new(program).render(&mut std::io::stdout())?) };
    for page in [&program].into_iter().chain(program.get_subcommands()).cloned().map(Man::new) {
        let mut text = Vec::new();
        page.render(&mut text)?;
        write_file(&folder.join(page.get_filename()), &text)?;
    }
    say(format_args!("wrote the pages to {}", folder.display()));
    Ok(())
}
