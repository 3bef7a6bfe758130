//! Folders that have a file for each frame.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;

use anim_document::{create_folder, remove_leftovers};

use super::Stamp;
use crate::Protected;
use crate::{Diagnostic, Result};

/// The subfolder for frames that are past the end of the latest output.
pub const OUTDATED: &str = "outdated";

/// The files `PREFIX0000.EXTENSION` and so on of one folder.
#[derive(Clone, Debug)]
pub(super) struct Numbered {
    pub(super) folder: PathBuf,
    pub(super) prefix: &'static str,
    pub(super) extension: &'static str,
}

impl Numbered {
    fn name_of(&self, number: u32) -> String {
        format!("{}{number:04}.{}", self.prefix, self.extension)
    }

    pub(super) fn path_of(&self, number: u32) -> PathBuf {
        self.folder.join(self.name_of(number))
    }

    /// Those that are there.
    pub(super) fn numbers(&self) -> Result<BTreeSet<u32>> {
        let entries = std::fs::read_dir(&self.folder).map_err(|error| Diagnostic::io("read", &self.folder, &error))?;
        let number = |name: String| {
            let number = name.strip_prefix(self.prefix)?.split_once('.')?.0.parse().ok()?;
            (number < u32::MAX && self.name_of(number) == name).then_some(number)
        };
        Ok(entries.flatten().filter_map(|entry| number(entry.file_name().into_string().ok()?)).collect())
    }

    /// Makes the folder ready for `frames`, unless one of those is among the `inputs`.
    pub(super) fn prepare(&self, frames: Range<u32>, inputs: &Protected) -> Result<()> {
        create_folder(&self.folder)?;
        self.numbers()?.range(frames.clone()).try_for_each(|&number| inputs.check(&self.path_of(number)))?;
        remove_leftovers(frames.map(|number| self.path_of(number)));
        Ok(())
    }

    /// The frames of an earlier, longer output that are past the end of one of `count` frames. They fall to whoever
    /// has `written` its last frame, so workers need not agree on anything.
    pub(super) fn tail(&self, written: &Range<u32>, count: u32, inputs: &Protected) -> Vec<u32> {
        let numbers = (written.end == count).then(|| self.numbers().ok()).flatten().unwrap_or_default();
        let is_ours = |path: PathBuf| Stamp::read(&path).is_some() && inputs.check(&path).is_ok();
        numbers.range(count..).copied().filter(|&number| is_ours(self.path_of(number))).collect()
    }

    /// Moves frames to where no other program takes them for part of the sequence.
    pub(super) fn set_aside(&self, numbers: &[u32]) -> Result<()> {
        for &number in numbers {
            let path = self.path_of(number);
            let folder = self.folder.join(OUTDATED);
            create_folder(&folder)?;
            match std::fs::rename(&path, folder.join(self.name_of(number))) {
                Err(error) if path.exists() => return Err(Diagnostic::io("move", &path, &error)),
                _ => {}
            }
        }
        Ok(())
    }
}
