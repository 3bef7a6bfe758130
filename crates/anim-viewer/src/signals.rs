//! Ctrl-C, `kill`, a terminal that closes, and a limit that is reached.

use std::io::IsTerminal;

use anim_document::abandon_files;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// Unfinished files are removed, and the process then dies of the signal, so that a shell's loop stops too. A signal
/// that it was started to ignore, as under `nohup`, stays ignored.
pub(crate) fn tidy_up_when_stopped() {
    let ignored = ignored_signals();
    let heeded =
        [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU].into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0);
    let Ok(mut signals) = Signals::new(heeded) else { return };
    std::thread::spawn(move || {
        signals.forever().for_each(|signal| abandon_files(|| drop(emulate_default_handler(signal))))
    });
}

/// A bit for each, from signal 1. Only Linux tells. Elsewhere `nohup` is known by its taking output off the terminal.
fn ignored_signals() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.unwrap_or(u64::from(!std::io::stderr().is_terminal()) << (SIGHUP - 1))
}
