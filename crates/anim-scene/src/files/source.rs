//! The text of a user's file.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use anim_text::{Remark, decode};

use crate::diagnostic::Origin;
use crate::{Cause, Diagnostic, Result};

const LARGEST_FILE: u64 = 4 << 30;

/// A file's text, with `\n` for every line end.
pub(crate) struct Source {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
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
    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    pub(crate) fn read(path: &Path) -> Result<Arc<Self>> {
        let bytes = read_bytes(path).map_err(|error| Diagnostic::io("read", path, &error))?;
        Ok(Self::new(path, decode(bytes)))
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

pub(super) fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    check_readable(path).and_then(|()| std::fs::read(path))
}

/// Refuses what could never end, such as a pipe or a device.
pub(super) fn check_readable(path: &Path) -> io::Result<()> {
    match std::fs::metadata(path)? {
        metadata if metadata.is_dir() => Err(io::Error::other("it is a folder")),
        metadata if !metadata.is_file() => Err(io::Error::other("it is not an ordinary file")),
        metadata if metadata.len() > LARGEST_FILE => Err(io::Error::other("it is past the limit of 4 GB")),
        _ => Ok(()),
    }
}
