//! Every workload at a small size. The times are this machine's, and the hashes are the same on every machine.

use anim_workloads::Workload;

fn main() {
    println!("{:16}{:>7}{:>12}  hash", "workload", "count", "µs a step");
    for &workload in Workload::ALL {
        let mut run = workload.start(1000);
        // Four steps at a time, as at 60 frames a second.
        let timing = run.time(workload.steps(), 4);
        let microseconds = timing.elapsed.as_secs_f64() * 1e6 / timing.steps as f64;
        println!("{:16}{:7}{microseconds:12.1}  {:016x}", workload.name(), run.count(), run.hash());
    }
}
