//! Digests that are the same on every machine.

use xxhash_rust::xxh3::Xxh3;

/// One digest of several, in their order.
pub fn combined(digests: impl IntoIterator<Item = u64>) -> u64 {
    let mut hasher = Xxh3::new();
    digests.into_iter().for_each(|digest| hasher.update(&digest.to_le_bytes()));
    hasher.digest()
}
