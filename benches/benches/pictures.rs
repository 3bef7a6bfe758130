//! The time to draw one picture, on all cores.

use std::cell::LazyCell;

use anim_benches::pictures::{WORKLOADS, Workload, glass_of_liquid};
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
    // This one includes making the liquid's surface from its particles.
    let mut player = LazyCell::new(glass_of_liquid);
    criterion.bench_function("glass/frame", |bencher| {
        let mut renderer = Renderer::new();
        // The first call simulates.
        Workload::of(&mut player, 0.25);
        bencher.iter(|| {
            let Workload { list, size } = Workload::of(&mut player, 0.25);
            renderer.render(&list, size, Quality::Final)
        });
    });
    criterion.final_summary();
}
