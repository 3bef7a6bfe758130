//! Spacetime constraints and subdivision surfaces.

use std::hint::black_box;
use std::path::Path;
use std::time::Duration;

use anim_math::{DVec3, Vec3};
use anim_mesh::{Crease, Mesh, Scheme, Subdivision};
use anim_scene::{Document, Scene};
use anim_spacetime::{Flight, OpenSpace, Waypoint};
use criterion::{Criterion, SamplingMode};

fn particle(criterion: &mut Criterion) {
    for steps in [240, 2400] {
        let stop = |time: f64, position: DVec3| Waypoint::new(time, position).moving(DVec3::ZERO);
        let mut flight = Flight::new(
            2.0,
            vec![stop(0.0, DVec3::ZERO), Waypoint::new(1.0, DVec3::Y * 3.0), stop(2.0, DVec3::X * 4.0)],
        );
        flight.rate = f64::from(steps) / 2.0;
        criterion.bench_function(&format!("particle/{steps} steps"), |bencher| {
            bencher.iter(|| flight.solve(&OpenSpace::new(DVec3::NEG_Y * 9.8), |_| ()).expect("it can be done"));
        });
    }
}

/// From the scene's text.
fn lamp(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("lamp");
    for (name, rate) in [("jump", 60), ("jump", 120), ("heavy", 60), ("hurdle", 60), ("ski", 60)] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../examples/lamp-{name}.toml"));
        let mut document = Document::open(path).expect("the example is there");
        document.set(&format!("jumper.lamp.rate={rate}")).expect("it has a rate");
        group.sampling_mode(SamplingMode::Flat).bench_function(format!("{name}, {rate} poses a second"), |bencher| {
            bencher
                .iter(|| Scene::compile(&document).and_then(|scene| scene.solve(|_, _| ())).expect("it can be done"));
        });
    }
}

fn subdivision(criterion: &mut Criterion) {
    let cage = Mesh::grid(Vec3::ZERO, [Vec3::X, Vec3::Z], [41, 26]);
    let subdivision = Subdivision::new(&cage, Scheme::CatmullClark, 3).expect("it is within the limit");
    let mut group = criterion.benchmark_group("1,000 faces at level 3");
    group.bench_function("points", |bencher| bencher.iter(|| subdivision.points(black_box(cage.positions()))));
    group.bench_function("mesh with normals", |bencher| bencher.iter(|| subdivision.mesh(black_box(cage.positions()))));
    group.bench_function("new sharpness", |bencher| {
        bencher.iter(|| subdivision.with_creases(&[Crease::new([50, 51], 1.5)], &[]))
    });
}

fn main() {
    anim_benches::work_on_this_thread();
    let criterion = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(200));
    let mut criterion = criterion.measurement_time(Duration::from_secs(1)).configure_from_args();
    [particle, lamp, subdivision].iter().for_each(|group| group(&mut criterion));
    criterion.final_summary();
}
