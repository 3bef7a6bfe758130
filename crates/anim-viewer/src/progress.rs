//! The progress bar, which shows only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub(crate) fn bar(action: &'static str, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%, {eta} left");
    (ProgressBar::new(length).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())))
        .with_message(action)
        .with_finish(ProgressFinish::AndClear)
}

/// A progress display for work whose length is not known.
pub(crate) fn spinner() -> ProgressBar {
    ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear)
}
