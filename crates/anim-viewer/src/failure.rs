//! How a command ends badly, and what it says on the way.

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anim_scene::{Cause, Diagnostic};

/// More warnings than this would bury the first.
const MOST_WARNINGS: usize = 20;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error(transparent)]
    Scene(#[from] Diagnostic),
    #[error("error: cannot write to standard output: {0}")]
    Output(#[from] std::io::Error),
    /// Arguments that each make sense, but not together.
    #[error("error: {0}")]
    Usage(String),
}

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    pub(crate) fn new(message: impl Display) -> Self {
        Diagnostic::new(Cause::Input, message).into()
    }

    pub(crate) fn report(&self) -> ExitCode {
        if matches!(self, Self::Output(error) if error.kind() == ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        say(self);
        ExitCode::from(if matches!(self, Self::Usage(_)) { 2 } else { 1 })
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
pub(crate) fn say(message: impl Display) {
    let _ = writeln!(std::io::stderr(), "{message}");
}

pub(crate) fn warn(warnings: &[Diagnostic]) {
    warnings.iter().take(MOST_WARNINGS).for_each(say);
    if let Some(more @ 1..) = warnings.len().checked_sub(MOST_WARNINGS) {
        say(format_args!("warning: and {more} more"));
    }
}

/// Such as "1 frame" or "2 frames".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
