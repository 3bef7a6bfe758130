//! Reading BVH, posing a crowd, and inverse kinematics.

#![allow(missing_docs, reason = "criterion's macros make public functions")]

use std::fmt::Write;
use std::hint::black_box;
use std::time::Duration;

use anim_math::glam::{Affine3A, Quat};
use anim_math::{EulerOrder, Random, Rotation, Transform, Vec3};
use anim_skeleton::{Bvh, Clip, Crowd, Freedom, Goal, Joint, JointId, Skeleton};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use rayon::prelude::*;

/// Translation, rotation and scale.
type Local = (Vec3, Quat, Vec3);

/// 60 joints and 10,000 frames with four decimals. Both readers leave the numbers as a table.
fn parsing(criterion: &mut Criterion) {
    let turns = "Zrotation Xrotation Yrotation";
    let mut random = Random::new(1);
    let mut text =
        format!("HIERARCHY\nROOT hips\n{{\nOFFSET 0 0 0\nCHANNELS 6 Xposition Yposition Zposition {turns}\n");
    for (limb, length) in [11, 12, 12, 12, 12].into_iter().enumerate() {
        (0..length).for_each(|bone| _ = write!(text, "JOINT j{limb}_{bone}\n{{\nOFFSET 0 1 0\nCHANNELS 3 {turns}\n"));
        text += &format!("End Site\n{{\nOFFSET 0 1 0\n}}\n{}", "}\n".repeat(length));
    }
    text += "}\nMOTION\nFrames: 10000\nFrame Time: 0.008333\n";
    for number in 1..=183 * 10_000 {
        _ = write!(text, "{:.4}{}", random.between(-180.0, 180.0), if number % 183 == 0 { '\n' } else { ' ' });
    }
    let mut group = criterion.benchmark_group("bvh");
    group.throughput(Throughput::Bytes(text.len() as u64));
    group.bench_function("Bvh::parse", |bencher| bencher.iter(|| Bvh::parse(&text).expect("the file is sound")));
    group
        .bench_function("bvh_anim", |bencher| bencher.iter(|| bvh_anim::from_bytes(&text).expect("the file is sound")));

    // These two show what a parser of our own gains on the numbers, which are nearly all of the file.
    let rows = || text.lines().skip_while(|line| !line.starts_with("Frame Time")).skip(1);
    let mut numbers = Vec::new();
    group.bench_function("numbers by read_decimals", |bencher| {
        bencher.iter(|| {
            numbers.clear();
            rows().for_each(|row| _ = anim_text::read_decimals(row, &mut numbers));
        });
    });
    group.bench_function("numbers by str::parse", |bencher| {
        bencher.iter(|| {
            numbers.clear();
            numbers.extend(rows().flat_map(str::split_ascii_whitespace).filter_map(|word| word.parse::<f32>().ok()));
        });
    });
}

/// A spine of 7 joints, two arms of 4 with five fingers of 4 each, and two legs of 6; and the ends of three limbs.
fn body() -> (Skeleton, [JointId; 3]) {
    let mut body = Skeleton::new();
    let mut chain = |from: Option<JointId>, length: usize, bone: Vec3| {
        (0..length).fold(from, |parent, _| Some(body.push(Joint::new("", parent, Transform::from_translation(bone)))))
    };
    let hips = chain(None, 1, Vec3::Y);
    let chest = chain(hips, 4, Vec3::Y * 0.12);
    chain(chest, 2, Vec3::Y * 0.1);
    let [(hand, left), (_, right)] = [1.0, -1.0].map(|side| {
        let hand = chain(chest, 4, Vec3::X * 0.18 * side);
        (0..5).for_each(|_| _ = chain(hand, 4, Vec3::X * 0.02 * side));
        let foot = chain(hips, 4, Vec3::new(0.03 * side, -0.24, 0.0));
        chain(foot, 2, Vec3::Z * 0.08);
        (hand, foot)
    });
    (body, [hand, left, right].map(|joint| joint.expect("every chain has joints")))
}

fn turned(random: &mut Random, radians: f64) -> Rotation {
    Rotation::from_euler(EulerOrder::Xyz, random.in_cube().as_dvec3() * radians)
}

/// 1,000 figures at their own times in a clip of ten seconds, on all cores.
fn posing(criterion: &mut Criterion) {
    let (body, _) = body();
    let mut random = Random::new(2);
    let clip = Clip::record(&body, 1.0 / 30.0, 301, |time, pose| {
        pose[0].translation.z = time as f32;
        pose.iter_mut().for_each(|local| local.rotation = turned(&mut random, 0.3));
    });
    let times = (0..1000).map(|_| f64::from(random.unit()) * 9.9).collect::<Vec<_>>();
    let joints = body.joints().len();
    let mut group = criterion.benchmark_group(format!("1000 figures of {joints} joints"));
    let mut crowd = Crowd::new(&body, &clip);
    group.throughput(Throughput::Elements((times.len() * joints) as u64));
    group.bench_function("Crowd", |bencher| bencher.iter(|| crowd.pose(black_box(&times))));

    let frame = |frame: u32| {
        clip.pose(&body, f64::from(frame) / 30.0)
            .iter()
            .map(|local| (local.translation, local.rotation.into(), local.scale))
            .collect()
    };
    let (frames, mut world): (Vec<Vec<Local>>, _) =
        ((0..301).map(frame).collect(), vec![Affine3A::IDENTITY; times.len() * joints]);
    let parents: Vec<_> = body.joints().iter().map(|joint| joint.parent.map(JointId::index)).collect();
    group.bench_function("plain glam loop", |bencher| {
        bencher.iter(|| {
            world.par_chunks_mut(joints).zip(&times).with_min_len(64).for_each(|(world, time)| {
                let frame = (time * 30.0) as usize;
                let share = (time * 30.0).fract() as f32;
                for (index, (from, to)) in frames[frame].iter().zip(&frames[frame + 1]).enumerate() {
                    let local = Affine3A::from_scale_rotation_translation(
                        from.2.lerp(to.2, share),
                        from.1.lerp(to.1, share),
                        from.0.lerp(to.0, share),
                    );
                    world[index] = parents[index].map_or(local, |parent| world[parent] * local);
                }
            });
        });
    });
}

/// A hand and both feet, from the rest pose, with every joint free within 60 degrees and the root free to slide.
fn solving(criterion: &mut Criterion) {
    let (body, ends) = body();
    let mut random = Random::new(3);
    let limit = 60f64.to_radians();
    let mut freedoms: Vec<_> = body
        .ids()
        .map(|joint| (0..3).fold(Freedom::fixed(joint), |own, axis| own.about(axis, -limit..=limit)))
        .collect();
    freedoms[0].slides = true;
    let goals = |_| {
        let pose: Vec<_> = body
            .rest_pose()
            .into_iter()
            .map(|local| Transform { rotation: turned(&mut random, 0.5), ..local })
            .collect();
        ends.map(|joint| Goal::new(joint).at(body.placement(&pose, joint).position()))
    };
    let mut tasks = (0..32).map(goals).collect::<Vec<_>>().into_iter().cycle();
    criterion.bench_function("three goals on a whole body", |bencher| {
        bencher.iter(|| {
            let solution = body.solve(&mut body.rest_pose(), &freedoms, &tasks.next().expect("it goes round"));
            assert!(solution.is_ok_and(|solution| solution.misses.iter().all(|miss| miss.distance < 1e-3)));
        });
    });
}

/// 100 figures of a scene, each on its own path over a ground of 100,352 triangles.
fn walking(criterion: &mut Criterion) {
    const SIDE: u32 = 225;
    let folder = tempfile::tempdir().expect("there is room for a folder");
    let mut ground = String::new();
    for (x, z) in (0..SIDE * SIDE).map(|vertex| ((vertex % SIDE) as f32 * 0.2, (vertex / SIDE) as f32 * 0.2)) {
        _ = writeln!(ground, "v {x} {} {z}", 0.5 * libm::sinf(0.6 * x) * libm::cosf(0.5 * z));
    }
    for corner in (1..SIDE * (SIDE - 1)).filter(|corner| corner % SIDE != 0) {
        _ = writeln!(ground, "f {corner} {} {} {}", corner + SIDE, corner + SIDE + 1, corner + 1);
    }
    let mut text = "format = 1\nduration = 10\nnode.hills.shape = { kind = 'mesh', file = 'hills.obj' }\n".to_owned();
    for (figure, [x, z]) in (0..100).map(|figure| (figure, [figure % 10 * 4 + 2, figure / 10 * 3 + 2])) {
        let path = [[x, 0, z], [x + 1, 0, z + 5], [x + 4, 0, z + 9]];
        _ = writeln!(
            text,
            "figure.f{figure} = {{ file = 'stride.bvh', scale = 0.01, cycle = true, ground = 'hills', path = {path:?} }}"
        );
    }
    for (name, text) in
        [("hills.obj", &*ground), ("stride.bvh", include_str!("../../examples/stride.bvh")), ("crowd.toml", &text)]
    {
        std::fs::write(folder.path().join(name), text).expect("the folder can be written");
    }
    let scene = anim_scene::Scene::open(folder.path().join("crowd.toml")).expect("the scene is sound");
    let mut times = (0..300).map(|frame| f64::from(frame) / 30.0).cycle();
    criterion.bench_function("100 figures walking on a ground", |bencher| {
        bencher.iter(|| scene.at(times.next().expect("it goes round")).expect("the pose is sound"));
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(2));
    targets = parsing, posing, solving, walking
}
criterion_main!(benches);
