//! Ctrl-C, `kill`, and a terminal that closes.

use std::io::IsTerminal;

use anim_scene::export::abandon_files;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// Unfinished files are removed, and the process then dies of the signal, so that a shell's loop stops too.
pub(crate) fn tidy_up_when_stopped() {
    // Under `nohup`, which takes output off the terminal, a hang-up must stay ignored.
    let hang_up = std::io::stderr().is_terminal().then_some(SIGHUP);
    let Ok(mut signals) = Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up)) else { return };
    std::thread::spawn(move || {
        signals.forever().for_each(|signal| abandon_files(|| drop(emulate_default_handler(signal))))
    });
}
