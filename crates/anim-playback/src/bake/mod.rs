//! The cache of simulated frames.
//!
//! Each file is named by a running hash of everything that its contents depend on, so it is either right or never
//! asked for. An edit changes the hash from the first step that it touches, and no earlier. Files appear whole or not
//! at all, so a killed bake resumes, and any number of processes may share a folder.

mod codec;
mod results;
mod schedule;
mod store;

use std::path::{Path, PathBuf};

pub(crate) use codec::{FORMAT, decode_frame, encode_frame};
pub(crate) use results::ResultCache;
pub(crate) use schedule::Schedule;
pub(crate) use store::Store;

/// Where a bake is kept, and what may be done there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cache {
    folder: PathBuf,
    /// The most that it may hold, in bytes; none where it is only read.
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

    /// The folder called `name` in it, with a `share` of its budget.
    pub(crate) fn part(&self, name: &str, share: f64) -> Self {
        Self { folder: self.folder.join(name), ..self.with_share(share) }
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Baked {
    /// The size of the cache, in bytes.
    pub size: u64,
    /// Whether anything was left out to keep within the budget.
    pub is_thinned: bool,
}

impl Baked {
    /// What this bake and another come to together.
    pub fn and(self, other: Self) -> Self {
        Self { size: self.size + other.size, is_thinned: self.is_thinned || other.is_thinned }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Content {
    /// What is needed to show an island.
    Frame,
    /// What is needed to go on simulating it.
    Checkpoint,
    /// The rigid bodies' poses in the segment that ends there.
    Poses,
}

/// One file of a bake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Entry {
    pub(crate) content: Content,
    pub(crate) step: i64,
    pub(crate) key: u128,
}

impl Entry {
    fn file_name(self) -> String {
        let extension = match self.content {
            Content::Frame => "frame",
            Content::Checkpoint => "checkpoint",
            Content::Poses => "poses",
        };
        format!("{:08}_{:032x}.{extension}", self.step, self.key)
    }

    fn from_file_name(name: &str) -> Option<Self> {
        let (step, rest) = name.split_once('_')?;
        let (key, _) = rest.split_once('.')?;
        let (step, key) = (step.parse().ok()?, u128::from_str_radix(key, 16).ok()?);
        let entries = [Content::Frame, Content::Checkpoint, Content::Poses].map(|content| Self { content, step, key });
        entries.into_iter().find(|entry| entry.file_name() == name)
    }
}
