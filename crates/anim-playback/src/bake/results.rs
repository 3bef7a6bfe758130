//! A small store inside a cache, for results that are not of particles.

use super::{Cache, Content, Entry, Store};
use anim_model::Result;

/// Numbered slots, each of which holds one version of something under the hash of what it came from. With no cache,
/// it holds nothing.
#[derive(Debug, Default)]
pub(crate) struct ResultCache(Store);

impl ResultCache {
    /// The share of a cache's budget that one may take.
    const SHARE: f64 = 0.1;

    pub(crate) fn open(cache: &Cache, name: &str) -> Self {
        let mut store = Store::open(&cache.part(name, Self::SHARE));
        if store.is_writable() {
            let _ = store.retain(|_| Ok(Some(0)));
        }
        Self(store)
    }

    pub(crate) fn read(&mut self, slot: i64, key: u128) -> Option<Vec<u8>> {
        self.0.read(Entry { content: Content::Checkpoint, step: slot, key })
    }

    pub(crate) fn replace(&mut self, slot: i64, key: u128, contents: &[u8]) -> Result<()> {
        if !self.0.is_writable() {
            return Ok(());
        }
        self.0.discard_all(slot, Content::Checkpoint);
        self.0.write(Entry { content: Content::Checkpoint, step: slot, key }, 0, contents)
    }
}
