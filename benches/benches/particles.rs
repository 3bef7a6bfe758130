//! The time of one step, or of one substep where spheres collide and in matter. Criterion's elements are particles
//! or cells.

#![allow(missing_docs, reason = "criterion's macros make public functions")]

use std::cell::LazyCell;
use std::hint::black_box;
use std::time::{Duration, Instant};

use anim_benches::pool;
use anim_math::{Columns, Random, Vec3};
use anim_workloads::Workload;
use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use rayon::prelude::*;

const ALL_CORES: usize = 0;

/// The steps that the engine is handed at once: a long run's, a frame's at 30 frames a second, and one.
const LONG: usize = 120;
const PASSES: [(&str, usize); 2] = [("a frame a pass", 8), ("a step a pass", 1)];

/// Every sample does the same work, from a fresh copy.
fn time(
    group: &mut BenchmarkGroup<'_, WallTime>,
    name: &str,
    (workload, count): (Workload, usize),
    batch: usize,
    threads: usize,
) {
    let (pool, start) = (pool(threads), LazyCell::new(|| workload.start(count)));
    // The first fifth of a second is a pile's landing and collapse, which is its hardest part.
    let steps = if workload == Workload::Pile || workload.is_matter() { 48 } else { workload.steps() };
    group.throughput(Throughput::Elements(count as u64));
    group.bench_function(name, |bencher| {
        let start = &*start;
        let once = || {
            let timing = start.clone().time(steps, batch);
            timing.elapsed / timing.substeps as u32
        };
        // One run is many steps, so it is their mean however many criterion asks for.
        bencher.iter_custom(|repeats| pool.install(once) * repeats as u32);
    });
}

fn workloads(criterion: &mut Criterion) {
    for &workload in Workload::ALL.iter().filter(|workload| !workload.is_matter()) {
        let mut group = criterion.benchmark_group(workload.name());
        group.sampling_mode(SamplingMode::Flat);
        let is_fountain = workload.name().starts_with("fountain");
        // A million bodies over all pairs would take minutes for each step.
        let sizes = if is_fountain {
            4
        } else if workload == Workload::GalaxyDirect {
            2
        } else {
            3
        };
        for count in [10_000, 100_000, 1_000_000, 10_000_000].into_iter().take(sizes) {
            time(&mut group, &count.to_string(), (workload, count), LONG, ALL_CORES);
            for (pass, batch) in PASSES.into_iter().filter(|_| is_fountain && count >= 1_000_000) {
                time(&mut group, &format!("{count}, {pass}"), (workload, count), batch, ALL_CORES);
            }
        }
        let count = if workload == Workload::GalaxyDirect { 10_000 } else { 100_000 };
        time(&mut group, &format!("{count}, one thread"), (workload, count), LONG, 1);
    }
}

/// A simulated second at the usual size, and then a substep at that size and at ten times it.
fn matter(criterion: &mut Criterion) {
    for (workload, count) in [(Workload::Cloth, 128 * 128), (Workload::Liquid, 20_000), (Workload::Gas, 64 * 64 * 64)] {
        let mut group = criterion.benchmark_group(workload.name());
        group.sampling_mode(SamplingMode::Flat).bench_function(format!("{count}, a second"), |bencher| {
            bencher.iter_custom(|repeats| workload.start(count).time(240, LONG).elapsed * repeats as u32);
        });
        for count in [count, 10 * count] {
            time(&mut group, &count.to_string(), (workload, count), LONG, ALL_CORES);
        }
    }
}

/// What memory allows to one step a pass: the same six columns changed and two read, with no physics.
fn bare_pass(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("bare pass");
    for count in [1_000_000, 10_000_000] {
        let mut table = Columns::new(8);
        table.resize(count);
        let [x, y, z, vx, vy, vz, mass, radius] =
            table.blocks_mut().map(|column| column.par_chunks_mut(1024).collect::<Vec<_>>());
        let mut chunks: Vec<_> = (x, y, z, vx, vy, vz, mass, radius).into_par_iter().collect();
        group.throughput(Throughput::Elements(count as u64));
        group.bench_function(count.to_string(), |bencher| {
            bencher.iter(|| {
                chunks.par_iter_mut().for_each(|(x, y, z, vx, vy, vz, masses, radii)| {
                    for (sums, parts) in [(x, &**masses), (y, &**radii)] {
                        let parts = parts.iter().map(|block| block.0);
                        sums.iter_mut()
                            .zip(parts)
                            .for_each(|(sum, part)| sum.0 = std::array::from_fn(|lane| sum.0[lane] + part[lane]));
                    }
                    for column in [z, vx, vy, vz] {
                        column.iter_mut().for_each(|block| block.0 = block.0.map(|value| value + 1.0));
                    }
                });
            });
        });
    }
}

/// The fountain as one would first write it: an array of structs, glam, one thread and a pass for each step.
fn plain_loop(criterion: &mut Criterion) {
    const STEPS: u32 = 240;
    let (count, mut random, mut group) = (100_000, Random::new(1), criterion.benchmark_group("plain loop"));
    let particle =
        |_| ((random.in_cube() + Vec3::Y) * 0.5, random.in_cube().with_y(5.0 * random.unit()), 1.0f32, 0.02f32);
    let start: Vec<_> = (0..count).map(particle).collect();
    let once = || {
        let (mut particles, began) = (start.clone(), Instant::now());
        for _ in 0..STEPS {
            for (position, velocity, mass, radius) in black_box(&mut particles) {
                *velocity += (Vec3::NEG_Y * 9.8 - *velocity * (0.1 / *mass)) * (1.0 / STEPS as f32);
                *position += *velocity * (1.0 / STEPS as f32);
                if position.y < *radius {
                    (position.y, velocity.y) = (2.0 * *radius - position.y, velocity.y.abs());
                }
            }
        }
        began.elapsed() / STEPS
    };
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(count));
    group.bench_function(format!("{count}, one thread"), |bencher| {
        bencher.iter_custom(|repeats| once() * repeats as u32)
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_nanos(1)).measurement_time(Duration::from_millis(500));
    targets = workloads, matter, bare_pass, plain_loop
}
criterion_main!(benches);
