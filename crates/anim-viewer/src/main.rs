//! `animator`: keyframe, simulate and render animation with no GPU.

mod arguments;
mod commands;
mod failure;
mod progress;
#[cfg(unix)]
mod signals;
#[cfg(feature = "window")]
mod window;

use std::process::ExitCode;

fn main() -> ExitCode {
    let (command, options) = arguments::parse();
    match commands::run(command, &options) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}
