//! The folder of a bake.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use anim_document::{UNFINISHED_SUFFIX, write_atomically};

use super::{Baked, Cache, Content, Entry, codec};
use anim_model::{Diagnostic, Result};

/// An unfinished file that nobody has written to for this long was left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);

/// A bake of more files than this is thinned like one that is too large, so that their list stays small.
const MOST_FILES: f64 = 100_000.0;

/// The files that were in a cache when it was opened, and those added since. With no cache, it is empty.
#[derive(Debug, Default)]
pub(crate) struct Store {
    folder: PathBuf,
    budget: Option<u64>,
    files: BTreeMap<Entry, File>,
    size: u64,
    is_thinned: bool,
    /// What is stored for each island and content.
    usage: BTreeMap<(usize, Content), Usage>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Usage {
    files: u64,
    bytes: u64,
    last_size: u64,
}

/// Both are known only in a store that is written.
#[derive(Clone, Copy, Debug)]
struct File {
    size: u64,
    island: Option<usize>,
}

impl Store {
    pub(crate) fn open(cache: &Cache) -> Self {
        let mut store = Self { folder: cache.folder.clone(), budget: cache.budget, ..Self::default() };
        for file in fs::read_dir(&cache.folder).into_iter().flatten().flatten() {
            let name = file.file_name();
            let name = name.to_string_lossy();
            let entry = Entry::from_file_name(&name);
            // Sizes and ages matter only to a store that is written, and take a call to the system each.
            if !store.is_writable() && file.file_type().is_ok_and(|kind| kind.is_file()) {
                store.files.extend(entry.map(|entry| (entry, File { size: 0, island: None })));
                continue;
            }
            let Some(metadata) = file.metadata().ok().filter(fs::Metadata::is_file) else { continue };
            let is_old = metadata.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > ABANDONED_AFTER));
            if let Some(entry) = entry {
                store.files.insert(entry, File { size: metadata.len(), island: None });
            } else if store.is_writable() && is_old && name.ends_with(UNFINISHED_SUFFIX) {
                let _ = fs::remove_file(file.path());
            }
        }
        store
    }

    pub(crate) fn is_writable(&self) -> bool {
        self.budget.is_some()
    }

    pub(crate) fn outcome(&self) -> Baked {
        Baked { size: self.size, is_thinned: self.is_thinned }
    }

    /// Keeps the files that `island_of` finds an island for, and deletes the others. If they are more than the budget,
    /// an even share of them is kept.
    pub(crate) fn retain(&mut self, mut island_of: impl FnMut(Entry) -> Result<Option<usize>>) -> Result<()> {
        let files =
            std::mem::take(&mut self.files).into_iter().map(|(entry, file)| Ok((entry, file.size, island_of(entry)?)));
        let files = files.collect::<Result<Vec<_>>>()?;
        let valid: u64 = files.iter().filter(|file| file.2.is_some()).map(|file| file.1).sum();
        let share = self.budget.unwrap_or(0) as f64 / valid.max(1) as f64;
        let mut seen = 0;
        for (entry, size, island) in files {
            seen += island.map_or(0, |_| size);
            match island.filter(|_| (self.size + size) as f64 <= seen as f64 * share) {
                Some(island) => self.add(entry, island, size),
                None => drop(fs::remove_file(self.path_of(entry))),
            }
        }
        Ok(())
    }

    /// Drops every file that is damaged.
    pub(crate) fn verify(&mut self) {
        let is_sound =
            |entry: &Entry| fs::read(self.path_of(*entry)).is_ok_and(|file| codec::verified(*entry, &file).is_some());
        let damaged: Vec<Entry> = self.files.keys().filter(|entry| !is_sound(entry)).copied().collect();
        damaged.into_iter().for_each(|entry| self.discard(entry));
    }

    fn entries(&self, content: Content, steps: RangeInclusive<i64>) -> impl DoubleEndedIterator<Item = &Entry> {
        let first = Entry { content, step: *steps.start(), key: 0 };
        let last = Entry { content, step: *steps.end(), key: u128::MAX };
        (first <= last).then(|| self.files.range(first..=last)).into_iter().flatten().map(|(entry, _)| entry)
    }

    /// Whether any island, of any version of the scene, has `content` at `step`.
    pub(crate) fn has_any(&self, step: i64, content: Content) -> bool {
        self.entries(content, step..=step).next().is_some()
    }

    /// Those of `steps` at which anything has a checkpoint, latest first.
    pub(crate) fn checkpoints_in(&self, steps: RangeInclusive<i64>) -> Vec<i64> {
        let mut found: Vec<i64> = self.entries(Content::Checkpoint, steps).rev().map(|entry| entry.step).collect();
        found.dedup();
        found
    }

    /// None where the file is missing or damaged, which costs only time.
    pub(crate) fn read(&mut self, entry: Entry) -> Option<Vec<u8>> {
        self.files.get(&entry)?;
        let contents = fs::read(self.path_of(entry)).ok().and_then(|file| codec::unpack(entry, &file));
        if contents.is_none() {
            self.discard(entry);
        }
        contents
    }

    /// Whether `entry` is missing, and one more like it would keep its island within a `share` of the budget.
    pub(crate) fn wants(&mut self, entry: Entry, island: usize, share: f64) -> bool {
        let Usage { files, bytes, last_size } = self.usage.get(&(island, entry.content)).copied().unwrap_or_default();
        let budget = self.budget.unwrap_or(0) as f64;
        let needed = (bytes + last_size) as f64;
        let is_missing = !self.files.contains_key(&entry);
        let fits = self.has_room_for(last_size) && needed <= budget * share && files as f64 <= MOST_FILES * share;
        self.is_thinned |= is_missing && !fits;
        is_missing && fits
    }

    pub(crate) fn write(&mut self, entry: Entry, island: usize, contents: &[u8]) -> Result<()> {
        let failed = |error: std::io::Error| Diagnostic::io("write to", &self.folder, &error);
        let file = codec::pack(entry, contents).map_err(failed)?;
        if !self.has_room_for(file.len() as u64) {
            self.usage.entry((island, entry.content)).or_default().last_size = file.len() as u64;
            self.is_thinned = true;
            return Ok(());
        }
        if self.folder.is_file() {
            return Err(
                Diagnostic::io("write to", &self.folder, &"it is not a folder").with_help("choose another `--cache`")
            );
        }
        write_atomically(&self.path_of(entry), |writer| writer.write_all(&file).map_err(failed)).map_err(|error| {
            error.with_help("what is baked so far is kept; free some space, or choose another `--cache`")
        })?;
        self.add(entry, island, file.len() as u64);
        Ok(())
    }

    fn has_room_for(&self, size: u64) -> bool {
        self.size + size <= self.budget.unwrap_or(0)
    }

    fn add(&mut self, entry: Entry, island: usize, size: u64) {
        self.files.insert(entry, File { size, island: Some(island) });
        self.size += size;
        let usage = self.usage.entry((island, entry.content)).or_default();
        *usage = Usage { files: usage.files + 1, bytes: usage.bytes + size, last_size: size };
    }

    pub(super) fn discard_all(&mut self, step: i64, content: Content) {
        let entries: Vec<Entry> = self.entries(content, step..=step).copied().collect();
        entries.into_iter().for_each(|entry| self.discard(entry));
    }

    fn discard(&mut self, entry: Entry) {
        if let Some(File { size, island: Some(island) }) = self.files.remove(&entry) {
            let _ = fs::remove_file(self.path_of(entry));
            self.size -= size;
            let usage = self.usage.entry((island, entry.content)).or_default();
            (usage.files, usage.bytes) = (usage.files - 1, usage.bytes - size);
        }
    }

    fn path_of(&self, entry: Entry) -> PathBuf {
        self.folder.join(entry.file_name())
    }
}
