//! Samples a second (criterion calls them elements).

#![allow(missing_docs, reason = "criterion's macros make public functions")]

use std::hint::black_box;
use std::time::Duration;

use anim_benches::pool;
use anim_curves::{Bank, Curve, Key, Kind, Wrap};
use anim_math::Random;
use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use rayon::prelude::*;

const CHANNELS: usize = 10_000;
const FRAMES: u32 = 600;

/// Unevenly spaced keys, of which all but the outer two are between times 0 and 1.
fn curve(random: &mut Random, kind: &Kind, count: usize) -> Curve {
    let mut time = 0.0;
    let mut next = |_| {
        time += f64::from(random.between(0.5, 1.5));
        Key::new(time, f64::from(random.between(-1.0, 1.0)))
    };
    let mut keys: Vec<Key> = (0..count).map(&mut next).collect();
    let start = keys[1].time;
    let end = keys[count - 2].time;
    keys.iter_mut().for_each(|key| key.time = (key.time - start) / (end - start));
    Curve::new(kind, &keys, Wrap::Hold).expect("the keys are sound")
}

/// Every channel has its own key times, and is sampled at rising times. Each thread has a bank.
fn channels(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("10000 channels of 32 keys");
    group.throughput(Throughput::Elements(CHANNELS as u64 * u64::from(FRAMES)));
    for threads in [1, 2] {
        let mut random = Random::new(1);
        let pool = pool(threads);
        let bank = |_| Bank::new((0..CHANNELS / threads).map(|_| curve(&mut random, &Kind::CATMULL_ROM, 32)));
        let mut banks: Vec<Bank> = (0..threads).map(bank).collect();
        let play = |bank: &mut Bank| {
            (0..FRAMES).for_each(|frame| _ = black_box(bank.sample(f64::from(frame) / f64::from(FRAMES))))
        };
        group.bench_function(format!("{threads} thread(s)"), |bencher| {
            bencher.iter(|| pool.install(|| banks.par_iter_mut().for_each(play)))
        });
    }
}

/// The cost of a rising time should not grow with the keys, and that of a random one only as their logarithm.
fn one_curve(criterion: &mut Criterion) {
    const SAMPLES: u32 = 100_000;
    let mut random = Random::new(1);
    let mut group = criterion.benchmark_group("one curve");
    let rising: Vec<f64> = (0..SAMPLES).map(|sample| f64::from(sample) / f64::from(SAMPLES)).collect();
    let scattered: Vec<f64> = (0..SAMPLES).map(|_| random.unit().into()).collect();
    group.throughput(Throughput::Elements(SAMPLES.into()));
    for (name, kind, keys) in [
        ("catmull-rom", Kind::CATMULL_ROM, 32),
        ("catmull-rom", Kind::CATMULL_ROM, 1024),
        ("catmull-rom", Kind::CATMULL_ROM, 32_768),
        ("b-spline", Kind::BSpline, 32),
    ] {
        let curve = curve(&mut random, &kind, keys);
        for (order, times) in [("rising", &rising), ("random", &scattered)] {
            let mut cursor = curve.cursor();
            let id = format!("{name}, {keys} keys, {order}");
            group.bench_function(id, |bencher| {
                bencher.iter(|| times.iter().map(|&time| cursor.value(time)).sum::<f64>())
            });
        }
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(20).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1));
    targets = channels, one_curve
}
criterion_main!(benches);
