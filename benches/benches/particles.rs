//! Particle-steps a second (criterion calls them elements).

#![allow(missing_docs, reason = "criterion's macros make public functions")]

use std::hint::black_box;
use std::time::{Duration, Instant};

use anim_benches::{DRAG, GRAVITY, STEPS_PER_SECOND, Workload, pool, spray};
use anim_particles::{Integrator, Particle, System};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

/// The steps in a frame at 30 frames a second.
const FRAME: usize = 8;
const SECOND: usize = STEPS_PER_SECOND as usize;

/// The fountain as one would first write it: an array of structs, glam, and a pass for each step.
fn plain_loop(particles: &mut [Particle]) {
    let step = 1.0 / STEPS_PER_SECOND as f32;
    for particle in particles {
        particle.velocity += (GRAVITY - particle.velocity * (DRAG / particle.mass)) * step;
        particle.position += particle.velocity * step;
        let depth = particle.radius - particle.position.y;
        if depth > 0.0 {
            particle.position.y += 2.0 * depth;
            particle.velocity.y = particle.velocity.y.abs();
        }
    }
}

/// Times one simulated second from a fresh copy of `start`, so that every sample does the same work.
fn seconds_from<T: Clone + Send + Sync>(
    start: &T,
    threads: usize,
    run: impl Fn(&mut T) + Sync,
) -> impl FnMut(u64) -> Duration {
    let pool = pool(threads);
    move |repeats| {
        let once = |_| {
            let mut copy = start.clone();
            let began = Instant::now();
            run(black_box(&mut copy));
            began.elapsed()
        };
        pool.install(|| (0..repeats).map(once).sum())
    }
}

fn free(criterion: &mut Criterion) {
    for (count, threads) in [(16_000, 1), (1_000_000, 2)] {
        let (particles, mut group) =
            (spray(count), criterion.benchmark_group(format!("free/{count} on {threads} thread(s)")));
        group.throughput(Throughput::Elements((count * SECOND) as u64));
        if threads == 1 {
            let run = |particles: &mut Vec<Particle>| (0..SECOND).for_each(|_| plain_loop(black_box(particles)));
            group.bench_function("array of structs", |bencher| bencher.iter_custom(seconds_from(&particles, 1, run)));
        }
        for (name, integrator) in
            [("euler", Integrator::Euler), ("symplectic-euler", Integrator::SymplecticEuler), ("rk4", Integrator::Rk4)]
        {
            let start = Workload::fountain(System::free(integrator), &particles);
            for (pass, steps) in [("a step a pass", 1), ("a frame a pass", FRAME)] {
                let run = |workload: &mut Workload| (0..SECOND / steps).for_each(|_| workload.advance(steps));
                group.bench_function(format!("{name}, {pass}"), |bencher| {
                    bencher.iter_custom(seconds_from(&start, threads, run))
                });
            }
        }
    }
}

fn collisions(criterion: &mut Criterion) {
    let (count, mut group) = (10_000, criterion.benchmark_group("pile/10000"));
    let start = Workload::pile(count);
    group.throughput(Throughput::Elements((count * SECOND) as u64));
    for threads in [1, 2] {
        let run = |workload: &mut Workload| workload.advance(SECOND);
        group.bench_function(format!("{threads} thread(s)"), |bencher| {
            bencher.iter_custom(seconds_from(&start, threads, run))
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(2));
    targets = free, collisions
}
criterion_main!(benches);
