//! `time-picture NAME` prints the median seconds of a workload's draft, and the share of its pixels that are not black.

use std::time::Instant;

use anim_benches::pictures::WORKLOADS;
use anim_raster::{Quality, Renderer};

const RUNS: usize = 31;

fn main() {
    anim_benches::work_on_this_thread();
    let name = std::env::args().nth(1).unwrap_or_default();
    let workload = WORKLOADS.iter().find(|known| known.0 == name).expect("the argument names a workload").1();
    let mut renderer = Renderer::new();
    let mut draw = || renderer.render(&workload.list, workload.size, Quality::Draft);
    let covered = draw().pixels().iter().filter(|pixel| pixel[..3] != [0; 3]).count();
    let mut seconds = [0.0; RUNS].map(|_| {
        let start = Instant::now();
        draw();
        start.elapsed().as_secs_f64()
    });
    seconds.sort_by(f64::total_cmp);
    println!("{} {}", seconds[RUNS / 2], covered as f64 / workload.size.area() as f64);
}
