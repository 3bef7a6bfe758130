//! The same inputs give the same poses on every machine, straight through or from a saved world.

use anim_math::{Bounds, Rotation, Transform, Vec3, hash_bytes};
use anim_particles::{Collider, Drag, Force, Material, Shape};
use anim_world::{BodyStart, BodyStep, Control, Freedom, Holder, JointStart, Part, SOLVER_VERSION, Start, Step, World};

/// Three bodies that fall on each other, the last of them on a hinge.
fn start() -> Start {
    let body = |level: u8| {
        let translation = Vec3::new(0.05, 0.6, 0.02) * f32::from(level);
        let rotation = Rotation::from_axis_angle(Vec3::Z, 0.2 * f32::from(level));
        BodyStart { frame: Transform { translation, rotation, scale: Vec3::ONE }, mass: level.into() }
    };
    let hinge = JointStart {
        body: 2,
        holder: Holder::Body(1),
        frames: [0.3, -0.3].map(|height| Transform { translation: Vec3::Y * height, ..Transform::IDENTITY }),
        freedom: Some([Freedom::Locked, Freedom::Locked, Freedom::Free]),
        damping: 0.0,
    };
    Start { seconds: 1.0 / 240.0, bodies: (1..=3).map(body).collect(), joints: vec![hinge] }
}

fn step(start: &Start, number: u32) -> Step {
    let shapes = [
        Shape::Box(Bounds::around([Vec3::splat(-0.25), Vec3::splat(0.25)])),
        Shape::Sphere { center: Vec3::ZERO, radius: 0.2 },
        Shape::Capsule { ends: [Vec3::NEG_X * 0.3, Vec3::X * 0.3], radius: 0.1 },
    ];
    let body = |(own, shape): (&BodyStart, Shape)| {
        let parts = vec![Part { frame: Transform::IDENTITY, shape }];
        let released = Control::Released { frame: own.frame, parts, velocity: Vec3::ZERO, spin: Vec3::Y };
        let control = if number == 0 { released } else { Control::Free };
        BodyStep { material: Material::default(), spin_damping: 0.1, collides: true, control }
    };
    let floor = Collider::new(Shape::Plane { point: Vec3::ZERO, normal: Vec3::Y }, Material::default());
    Step {
        time: (f64::from(number) + 0.5) / 240.0,
        bodies: start.bodies.iter().zip(shapes).map(body).collect(),
        forces: vec![(Force::Gravity(Vec3::NEG_Y * 9.8), None), (Force::Drag(Drag::linear(0.5)), Some(vec![1]))],
        colliders: vec![(floor, None)],
        holders: Vec::new(),
    }
}

#[test]
fn a_run_has_one_hash_whether_or_not_it_is_saved_and_restored() {
    let start = start();
    for restores in [false, true] {
        let mut world = World::new(&start, &step(&start, 0), None);
        let mut poses = Vec::new();
        for number in 0..360 {
            world.move_bodies(&step(&start, number)).unwrap();
            poses.extend(world.poses());
            if restores && number % 100 == 99 {
                world = World::restore(&world.save().unwrap(), None).unwrap();
            }
        }
        assert!(poses[poses.len() - 3..].iter().all(|pose| (0.05..1.0).contains(&pose.position.y)));
        let hash = hash_bytes(bytemuck::cast_slice(&poses));
        assert_eq!(
            (SOLVER_VERSION, hash),
            (3, 0x11c6_de88_96c4_6786),
            "the poses hash to {hash:#x}; with a new hash, raise the version"
        );
    }
}
