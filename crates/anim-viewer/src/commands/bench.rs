//! `animator bench`: the particle engine's speed on this machine.

use std::io::Write;

use anim_math::simd::SimdLevel;
use anim_workloads::{FRAME, STEPS_PER_SECOND, Workload};
use serde_json::json;

use crate::failure::Outcome;
use crate::progress;

/// The most particles that are tried for real time; about 400 MB of free ones. Beyond it, cost is in proportion.
const MOST_TRIED: f64 = 8e6;

struct Row {
    workload: Workload,
    count: usize,
    /// Particle-steps a second.
    rate: f64,
    hash: u64,
    at_60_fps: u64,
}

pub(crate) fn bench(as_json: bool) -> Outcome {
    let bar = progress::bar("timing", Workload::ALL.len() as u64);
    let rows: Vec<Row> = bar.wrap_iter(Workload::ALL.iter()).map(|&workload| measure(workload)).collect();
    let level = SimdLevel::best().to_string();
    let threads = rayon::current_num_threads();
    let mut out = std::io::stdout().lock();
    if as_json {
        let row = |row: &Row| {
            json!({
                "name": row.workload.name(),
                "particles": row.count,
                "particle_steps_per_second": row.rate.round() as u64,
                "state_hash": format!("{:016x}", row.hash),
                "particles_at_60_fps": row.at_60_fps,
            })
        };
        let rows: Vec<_> = rows.iter().map(row).collect();
        let all = json!({ "simd": level, "threads": threads, "steps_per_second": STEPS_PER_SECOND, "workloads": rows });
        return Ok(writeln!(out, "{all:#}")?);
    }
    let plural = if threads == 1 { "" } else { "s" };
    writeln!(out, "{level}, {threads} thread{plural}, {STEPS_PER_SECOND} steps a second, {FRAME} at a time\n")?;
    writeln!(
        out,
        "{:<15} {:>10} {:>17}  {:<16} {:>11}",
        "workload", "particles", "million steps/s", "state hash", "at 60 fps"
    )?;
    for Row { workload, count, rate, hash, at_60_fps } in rows {
        let name = workload.name();
        let rate = rate / 1e6;
        let rate = format!("{rate:.*}", if rate < 100.0 { 2 } else { 0 });
        writeln!(out, "{name:<15} {:>10} {rate:>17}  {hash:016x} {:>11}", grouped(count as u64), grouped(at_60_fps))?;
    }
    Ok(writeln!(
        out,
        "\nA hash is the same on every machine. The last column is simulation alone, with no drawing.\nA gas counts cells."
    )?)
}

/// The work that is timed and hashed is the same on every machine.
fn measure(workload: Workload) -> Row {
    let count = match workload {
        Workload::Pile | Workload::RollingPile | Workload::Sparks | Workload::Liquid => 20_000,
        Workload::Rafts | Workload::Craters => 20_000,
        Workload::Hammock => 1024,
        Workload::Gas => 64 * 64 * 64,
        Workload::GalaxyDirect | Workload::Cloth => 16_384,
        Workload::GalaxyTree | Workload::Effects | Workload::Mesh => 100_000,
        _ => 1_000_000,
    };
    let mut run = workload.start(count);
    let timing = run.time(workload.steps(), FRAME);
    let rate = (count as u64 * timing.steps) as f64 / timing.elapsed.as_secs_f64();
    Row { workload, count, rate, hash: run.hash(), at_60_fps: real_time_count(workload, count, rate) }
}

/// Guesses the count from `rate`, and then twice runs that many a frame at a time and corrects it.
fn real_time_count(workload: Workload, count: usize, rate: f64) -> u64 {
    let corrected = |count: f64, rate: f64| {
        let spare = rate / (count * f64::from(STEPS_PER_SECOND));
        count * if workload == Workload::GalaxyDirect { spare.sqrt() } else { spare }
    };
    let mut count = corrected(count as f64, rate);
    for _ in 0..2 {
        let tried = count.clamp(16.0, MOST_TRIED).round();
        let timing = workload.start(tried as usize).time(workload.steps().clamp(40, 240), FRAME);
        count = corrected(tried, tried * timing.steps as f64 / timing.elapsed.as_secs_f64());
    }
    // Two digits are all that a repeat would agree on.
    let unit = 10u64.pow((count as u64).max(10).ilog10() - 1);
    count as u64 / unit * unit
}

fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}
