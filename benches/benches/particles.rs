//! The time of one step, or of one substep in matter. Criterion's elements are particles or cells.

#![allow(missing_docs, reason = "criterion's macros make public functions")]

use std::cell::LazyCell;
use std::hint::black_box;
use std::time::{Duration, Instant};

use anim_benches::pool;
use anim_math::{Columns, Random, Vec3};
use anim_workloads::{FRAME, Workload};
use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use rayon::prelude::*;

const ALL_CORES: usize = 0;

/// The engine is handed a frame's steps at a time. The fountains are also timed with a long run's, and with one.
const PASSES: [(&str, usize); 2] = [("120 steps a pass", 120), ("a step a pass", 1)];

/// Every sample does the same work, from a fresh copy.
fn time(
    group: &mut BenchmarkGroup<'_, WallTime>,
    name: &str,
    (workload, count): (Workload, usize),
    batch: usize,
    threads: usize,
) {
    let pool = pool(threads);
    let start = LazyCell::new(|| workload.start(count));
    let steps = if workload.is_matter() { 48 } else { workload.steps() };
    group.throughput(Throughput::Elements(count as u64));
    group.bench_function(name, |bencher| {
        let start = &*start;
        let once = || {
            let timing = start.clone().time(steps, batch);
            timing.elapsed / if workload.is_matter() { timing.substeps } else { timing.steps } as u32
        };
        // One run is many steps, so it is their mean however many criterion asks for.
        bencher.iter_custom(|repeats| pool.install(once) * repeats as u32);
    });
}

fn workloads(criterion: &mut Criterion) {
    for &workload in Workload::ALL.iter().filter(|workload| !workload.is_matter() && !workload.is_coupled()) {
        let mut group = criterion.benchmark_group(workload.name());
        group.sampling_mode(SamplingMode::Flat);
        let is_fountain = workload.name().starts_with("fountain");
        // A million of some would take many minutes.
        let sizes = if is_fountain {
            4
        } else if matches!(workload, Workload::GalaxyDirect | Workload::RollingPile | Workload::Sparks) {
            2
        } else {
            3
        };
        for count in [10_000, 100_000, 1_000_000, 10_000_000].into_iter().take(sizes) {
            time(&mut group, &count.to_string(), (workload, count), FRAME, ALL_CORES);
            for (pass, batch) in PASSES.into_iter().filter(|_| is_fountain && count >= 1_000_000) {
                time(&mut group, &format!("{count}, {pass}"), (workload, count), batch, ALL_CORES);
            }
        }
        let count = if workload == Workload::GalaxyDirect { 10_000 } else { 100_000 };
        time(&mut group, &format!("{count}, one thread"), (workload, count), FRAME, 1);
    }
}

/// A simulated second at the usual size, and then a substep at that size and at ten times it.
fn matter(criterion: &mut Criterion) {
    for (workload, count) in [(Workload::Cloth, 128 * 128), (Workload::Liquid, 20_000), (Workload::Gas, 64 * 64 * 64)] {
        let mut group = criterion.benchmark_group(workload.name());
        group.sampling_mode(SamplingMode::Flat).bench_function(format!("{count}, a second"), |bencher| {
            bencher.iter_custom(|repeats| workload.start(count).time(240, FRAME).elapsed * repeats as u32);
        });
        for count in [count, 10 * count] {
            time(&mut group, &count.to_string(), (workload, count), FRAME, ALL_CORES);
        }
    }
}

/// A simulated second of bodies in matter, and of the same passing through each other; then with ten times as much of both.
fn coupled(criterion: &mut Criterion) {
    for (workload, count) in [(Workload::Rafts, 20_000), (Workload::Craters, 20_000), (Workload::Hammock, 1024)] {
        let mut group = criterion.benchmark_group(workload.name());
        group.sampling_mode(SamplingMode::Flat);
        for (count, are_apart) in [(count, false), (count, true), (10 * count, false)] {
            let once = || {
                let run = workload.start(count);
                if are_apart { run.apart() } else { run }.time(workload.steps(), FRAME).elapsed
            };
            let name = if are_apart { format!("{count}, apart") } else { count.to_string() };
            group.bench_function(name, |bencher| bencher.iter_custom(|repeats| once() * repeats as u32));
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
    const STEPS: u32 = 480;
    const SECONDS: f32 = 1.0 / 240.0;
    let count = 100_000;
    let mut random = Random::new(1);
    let mut group = criterion.benchmark_group("plain loop");
    let particle =
        |_| ((random.in_cube() + Vec3::Y) * 0.5, random.in_cube().with_y(5.0 * random.unit()), 1.0f32, 0.02f32);
    let start: Vec<_> = (0..count).map(particle).collect();
    let once = || {
        let mut particles = start.clone();
        let began = Instant::now();
        for _ in 0..STEPS {
            for (position, velocity, mass, radius) in black_box(&mut particles) {
                *velocity += (Vec3::NEG_Y * 9.8 - *velocity * (0.1 / *mass)) * SECONDS;
                *position += *velocity * SECONDS;
                if position.y < *radius {
                    let kick = -1.3 * velocity.y.min(0.0);
                    *velocity += Vec3::Y * kick - velocity.with_y(0.0).clamp_length_max(0.3 * kick);
                    position.y = *radius;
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
    targets = workloads, matter, coupled, bare_pass, plain_loop
}
criterion_main!(benches);
