//! Ctrl-C and `kill`.

use anim_scene::export::abandon_files;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// Unfinished files are removed, and the process then dies of the signal, so that a shell's loop stops too. SIGHUP is
/// left alone, for `nohup`.
pub(crate) fn tidy_up_when_stopped() {
    let Ok(mut signals) = Signals::new([SIGINT, SIGTERM]) else { return };
    std::thread::spawn(move || {
        signals.forever().for_each(|signal| abandon_files(|| drop(emulate_default_handler(signal))))
    });
}
