//! How the program's time grows with the systems, nodes and files that it is given. Each work is timed at a size and at
//! ten times that, and should cost about ten times as much.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use criterion::{BenchmarkId, Criterion, SamplingMode};

const HEADER: &str = "format = 1\nduration = 2\n[force.gravity]\nkind = 'gravity'\n";

const CAPTURE: &str = include_str!("../../../examples/sway.bvh");

/// Hair on a head that turns.
fn strands(count: usize) -> String {
    let head = "[node.head]\n[collider.skull]\nkind = 'sphere'\nnode = 'head'\nradius = 0.2\n\
                [curve.'node.head.rotation.y']\nkind = 'expression'\nvalue = '40 * sin(4 * t)'\n";
    let strand = |index: usize| {
        let x = 0.2 * index as f64 / count as f64;
        format!("[strand.s{index}]\nnode = 'head'\nposition = [{x}, 0.1, 0.2]\n")
    };
    head.to_owned() + &(0..count).map(strand).collect::<String>()
}

/// Each has its own node, emitter and force.
fn systems(count: usize) -> String {
    let system = |index: usize| {
        format!(
            "[node.n{index}]\n[particles.p{index}]\n[emitter.e{index}]\nparticles = 'p{index}'\nnode = 'n{index}'\n\
             rate = 100\n[force.f{index}]\nkind = 'turbulence'\naffects = ['p{index}']\n"
        )
    };
    (0..count).map(system).collect()
}

/// Keyed nodes, beside one system that does not hang on them.
fn nodes(count: usize) -> String {
    let node = |index: usize| {
        format!("[node.k{index}]\n[curve.'node.k{index}.position.x']\nkind = 'linear'\nkeys = [[0, 0], [1, 1]]\n")
    };
    systems(1) + &(0..count).map(node).collect::<String>()
}

fn run(folder: &Path, arguments: &str) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_animator"));
    let status = command.args(arguments.split(' ')).current_dir(folder).stderr(Stdio::null()).status();
    assert!(status.expect("the program starts").success(), "{arguments}");
}

fn scenes(criterion: &mut Criterion, name: &str, scene: fn(usize) -> String, smaller: usize) {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    for count in [smaller, 10 * smaller] {
        let folder = tempfile::tempdir().expect("there is a temporary folder");
        let folder = folder.path();
        fs::write(folder.join("scene.toml"), format!("{HEADER}{}", scene(count))).expect("the scene is written");
        let render = || run(folder, "render scene.toml --size 32x18 -o movie.gif");
        group.bench_function(BenchmarkId::new("simulated", count), |bencher| bencher.iter(render));
        let mut is_baked = false;
        group.bench_function(BenchmarkId::new("baked", count), |bencher| {
            if !std::mem::replace(&mut is_baked, true) {
                run(folder, "bake scene.toml");
            }
            bencher.iter(render);
        });
    }
}

fn batches(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("files");
    group.sampling_mode(SamplingMode::Flat);
    for count in [500, 5000] {
        let folder = tempfile::tempdir().expect("there is a temporary folder");
        let folder = folder.path();
        fs::create_dir(folder.join("in")).expect("the folder is made");
        for index in 0..count {
            fs::write(folder.join(format!("in/{index}.bvh")), CAPTURE).expect("the capture is written");
        }
        group.bench_function(BenchmarkId::new("convert", count), |bencher| {
            bencher.iter(|| run(folder, "convert in --out-dir out --to glb"));
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    scenes(&mut criterion, "strands", strands, 30);
    scenes(&mut criterion, "systems", systems, 30);
    scenes(&mut criterion, "nodes", nodes, 1000);
    batches(&mut criterion);
    criterion.final_summary();
}
