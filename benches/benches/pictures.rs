//! The time to draw one picture, on all cores.

use std::cell::LazyCell;

use anim_benches::pictures::WORKLOADS;
use anim_raster::{Quality, Renderer};
use criterion::Criterion;

fn main() {
    anim_benches::work_on_this_thread();
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for (name, make) in WORKLOADS {
        let workload = LazyCell::new(make);
        let mut group = criterion.benchmark_group(name);
        for (word, quality) in [("draft", Quality::Draft), ("final", Quality::Final)] {
            let mut renderer = Renderer::new();
            group.bench_function(word, |bencher| {
                let list = &workload.list;
                let size = workload.size;
                bencher.iter(|| renderer.render(list, size, quality));
            });
        }
    }
    criterion.final_summary();
}
