//! Text, however an editor saved it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::diagnostic::Origin;
use crate::{Diagnostic, Result};

const LARGEST_FILE: u64 = 4 << 30;

/// A file's text, with `\n` for every line end.
pub(crate) struct Source {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
}

impl Source {
    pub(crate) fn new(path: &Path, text: String) -> Arc<Self> {
        let trimmed = text.trim_start_matches('\u{feff}').trim_end_matches(['\u{1a}', '\0']);
        let is_clean = trimmed.len() == text.len() && !text.contains('\r');
        let text = if is_clean { text } else { trimmed.replace("\r\n", "\n").replace('\r', "\n") };
        Arc::new(Self { path: path.to_owned(), text })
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

/// UTF-8; UTF-16, with or without a byte-order mark; and failing those, Windows-1252.
fn decode(bytes: Vec<u8>) -> String {
    let unmarked = match bytes[..] {
        [1..=255, 0, _, 0, ..] => Some(UTF_16LE),
        [0, 1..=255, 0, ..] => Some(UTF_16BE),
        _ => None,
    };
    if let Some(encoding) = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding).or(unmarked) {
        return encoding.decode(&bytes).0.into_owned();
    }
    String::from_utf8(bytes).unwrap_or_else(|error| WINDOWS_1252.decode(error.as_bytes()).0.into_owned())
}
