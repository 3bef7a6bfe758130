//! What the benchmarks share.

pub mod pictures;

/// A pool of exactly that many threads; zero means all cores.
pub fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can be started")
}

/// Makes this thread one of rayon's workers, as the program's commands do. Otherwise each call would wait for one to wake.
pub fn work_on_this_thread() {
    rayon::ThreadPoolBuilder::new().use_current_thread().build_global().expect("threads can be started");
}
