//! What the benchmarks share.

pub mod pictures;

/// A pool of exactly that many threads; zero means all cores.
pub fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can be started")
}
