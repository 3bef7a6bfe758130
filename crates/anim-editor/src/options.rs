//! What the program tells the interface.

use std::path::PathBuf;

use anim_scene::Cache;

/// Where an [`App`](crate::App) keeps things.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The folder for bakes. By default, each scene file's own folder.
    pub cache: Option<PathBuf>,
    /// The most that a bake may take, in bytes.
    pub cache_size: u64,
    /// The folder for copies of unsaved work. With none, none are kept.
    pub recovery: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self { cache: None, cache_size: Cache::DEFAULT_BUDGET, recovery: None }
    }
}
