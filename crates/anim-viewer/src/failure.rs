//! How a command ends badly.

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anim_scene::{Cause, Diagnostic};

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

/// Such as "1 frame" or "2 frames".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
