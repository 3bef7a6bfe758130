//! The text of a user's file.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anim_text::Remark;

use super::{Cause, Diagnostic, Origin};

/// A file's text, with `\n` for every line end.
pub struct Source {
    /// Its file.
    pub path: PathBuf,
    /// The text, with no byte-order mark.
    pub text: String,
    /// Where its tables come among a scene's: included files in the order in which they are named, and then its own.
    pub(crate) rank: usize,
}

impl Source {
    pub(crate) fn new(path: &Path, text: String) -> Arc<Self> {
        Arc::new(Self { path: path.to_owned(), text: anim_text::tidy(text), rank: usize::MAX })
    }

    pub(crate) fn included_as(mut self: Arc<Self>, rank: usize) -> Arc<Self> {
        Arc::get_mut(&mut self).into_iter().for_each(|source| source.rank = rank);
        self
    }

    /// Where the files that it names are.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// A remark on one of its lines, shown with that line.
    pub fn diagnose(self: &Arc<Self>, cause: Cause, remark: &Remark) -> Diagnostic {
        let diagnostic = self.line(remark.line).error(&remark.message).caused_by(cause);
        remark.help.iter().fold(diagnostic, Diagnostic::with_help)
    }

    /// The whole of a line, counted from 1.
    pub fn line(self: &Arc<Self>, number: usize) -> Origin {
        let start = self.text.split_inclusive('\n').take(number.saturating_sub(1)).map(str::len).sum();
        let line = self.text[start..].lines().next().unwrap_or_default();
        Origin::File(self.clone(), start + line.len() - line.trim_start().len()..start + line.len())
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(formatter)
    }
}
