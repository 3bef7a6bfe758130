//! The text of a user's file.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anim_text::{Remark, decode};

use crate::diagnostic::Origin;
use crate::{Cause, Diagnostic, Result};

const LARGEST_FILE: u64 = 4 << 30;

/// A file's text, with `\n` for every line end.
pub(crate) struct Source {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
}

impl Source {
    pub(crate) fn new(path: &Path, text: String) -> Arc<Self> {
        Arc::new(Self { path: path.to_owned(), text: anim_text::tidy(text) })
    }

    pub(crate) fn read(path: &Path) -> Result<Arc<Self>> {
        let failed = |error: &dyn fmt::Display| Diagnostic::io("read", path, error);
        match std::fs::metadata(path).map_err(|error| failed(&error))? {
            metadata if metadata.is_dir() => Err(failed(&"it is a folder")),
            metadata if !metadata.is_file() => Err(failed(&"it is not an ordinary file")),
            metadata if metadata.len() > LARGEST_FILE => Err(failed(&"it is past the limit of 4 GB")),
            _ => Ok(Self::new(path, decode(std::fs::read(path).map_err(|error| failed(&error))?))),
        }
    }

    pub(crate) fn diagnose(self: &Arc<Self>, cause: Cause, remark: &Remark) -> Diagnostic {
        let diagnostic = self.line(remark.line).error(&remark.message).caused_by(cause);
        remark.help.iter().fold(diagnostic, Diagnostic::with_help)
    }

    /// The whole of a line, counted from 1.
    pub(crate) fn line(self: &Arc<Self>, number: usize) -> Origin {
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
