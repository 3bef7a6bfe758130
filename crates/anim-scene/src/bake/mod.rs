//! The cache of simulated frames.
//!
//! Each file is named by a running hash of everything that its contents depend on, so it is either right or never
//! asked for. An edit changes the hash from the first step that it touches, and no earlier. Files appear whole or not
//! at all, so a killed bake resumes, and any number of processes may share a folder.

mod chain;
mod codec;
mod schedule;
mod shelf;
mod store;

use std::path::{Path, PathBuf};

pub(crate) use chain::Chain;
pub(crate) use codec::{decode_frame, encode_frame};
pub(crate) use schedule::Schedule;
pub(crate) use shelf::Shelf;
pub(crate) use store::Store;

/// Where a bake is kept, and what may be done there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cache {
    folder: PathBuf,
    /// In bytes; none where it is only read.
    budget: Option<u64>,
}

impl Cache {
    /// The size that a cache is kept under, unless another is given: 2 GB.
    pub const DEFAULT_BUDGET: u64 = 2_000_000_000;

    /// A cache that is read if it is there, and never changed.
    pub fn read_only(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), budget: None }
    }

    /// A cache that is filled up to `budget` bytes. A bake that would be larger keeps fewer frames and checkpoints,
    /// spread through the shot. Files that are not a bake's are left alone.
    pub fn writable(folder: impl Into<PathBuf>, budget: u64) -> Self {
        Self { folder: folder.into(), budget: Some(budget) }
    }

    pub(crate) fn with_share(&self, share: f64) -> Self {
        Self { folder: self.folder.clone(), budget: self.budget.map(|budget| (budget as f64 * share) as u64) }
    }

    /// The usual folder for a scene file: `shot.cache` beside `shot.toml`.
    pub fn folder_for(scene: &Path) -> PathBuf {
        scene.with_extension("cache")
    }
}

/// What a bake came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Baked {
    /// Of the cache, in bytes.
    pub size: u64,
    /// Whether anything was left out to keep within the budget.
    pub is_thinned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Content {
    /// What is needed to show an island.
    Frame,
    /// What is needed to go on simulating it.
    Checkpoint,
}

/// One file of a bake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Entry {
    pub(crate) content: Content,
    pub(crate) step: i64,
    key: u128,
}

impl Entry {
    fn file_name(self) -> String {
        let extension = if self.content == Content::Frame { "frame" } else { "checkpoint" };
        format!("{:08}_{:032x}.{extension}", self.step, self.key)
    }

    fn from_file_name(name: &str) -> Option<Self> {
        let (step, rest) = name.split_once('_')?;
        let (key, extension) = rest.split_once('.')?;
        let content = if extension == "frame" { Content::Frame } else { Content::Checkpoint };
        Some(Self { content, step: step.parse().ok()?, key: u128::from_str_radix(key, 16).ok()? })
            .filter(|entry| entry.file_name() == name)
    }
}
