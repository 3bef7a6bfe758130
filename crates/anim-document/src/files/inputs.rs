//! The files that a scene or a film has read. They are what its outputs were made from, and none may be written over.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use file_id::{FileId, get_file_id};
use xxhash_rust::xxh3::Xxh3;

use crate::{Cause, Diagnostic, Result, combined};

/// The files that one scene or film has read.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// Scene and film files, which count by their tables and not by their bytes.
    documents: Vec<PathBuf>,
    /// All others, in the order in which they are named.
    data: Vec<PathBuf>,
}

impl Inputs {
    /// `documents` are its own file and those that it includes, and `data` all others.
    pub fn new(documents: Vec<PathBuf>, data: impl Iterator<Item = PathBuf>) -> Self {
        let mut seen = BTreeSet::new();
        Self { documents, data: data.filter(|path| seen.insert(path.clone())).collect() }
    }

    /// Every one, from its own.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.documents.iter().chain(&self.data).map(PathBuf::as_path)
    }

    /// A digest of the contents of all the data but `sound`, wherever those files are kept.
    pub fn digest(&self, sound: Option<&Path>) -> u64 {
        let contents = self.data.iter().filter(|path| Some(path.as_path()) != sound).map(|path| digest_of_file(path));
        combined(contents)
    }
}

/// A file that can no longer be read counts as far as it can.
pub fn digest_of_file(path: &Path) -> u64 {
    let mut hasher = Xxh3::new();
    if let Some(file) = path.is_file().then(|| File::open(path).ok()).flatten() {
        let mut reader = BufReader::with_capacity(1 << 16, file);
        while let Ok(bytes @ [_, ..]) = reader.fill_buf() {
            hasher.update(bytes);
            let count = bytes.len();
            reader.consume(count);
        }
    }
    hasher.digest()
}

/// Files that must not be written over, each known by any spelling of its name and through any link.
#[derive(Clone, Debug, Default)]
pub struct Protected(BTreeMap<FileId, PathBuf>);

impl Protected {
    /// Those of `paths` that exist.
    pub fn new<P: AsRef<Path>>(paths: impl IntoIterator<Item = P>) -> Self {
        Self(paths.into_iter().filter_map(|path| Some((get_file_id(&path).ok()?, path.as_ref().to_owned()))).collect())
    }

    /// Refuses an `output` that is one of them.
    pub fn check(&self, output: &Path) -> Result<()> {
        let Some(input) = get_file_id(output).ok().and_then(|id| self.0.get(&id)) else { return Ok(()) };
        let alias = if input == output { String::new() } else { format!(" as `{}`", input.display()) };
        let message = format!("`{}` is being read{alias}, and would be written over itself", output.display());
        Err(Diagnostic::new(Cause::Input, message).with_help("give the output another name, or another folder"))
    }
}
