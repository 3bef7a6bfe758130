//! Shapes are where they say they are in their frames.

use anim_math::{Bounds, Transform, Vec3};
use anim_particles::{Collider, Force, Material, Shape};
use anim_world::{BodyStart, BodyStep, Control, Part, Start, Step, World};

/// The height at which the frame of a body of one `shape` comes to rest on the `ground`, when dropped from 4 m at x = 5.
fn resting_height(shape: Shape, ground: Shape) -> f32 {
    let frame = Transform::from_translation(Vec3::new(5.0, 4.0, 0.0));
    let parts = vec![Part { frame: Transform::IDENTITY, shape }];
    let control = Control::Released { frame, parts, velocity: Vec3::ZERO, spin: Vec3::ZERO };
    let material = Material::bouncing(0.0);
    let mut step = Step {
        time: 0.0,
        bodies: vec![BodyStep { material, spin_damping: 0.0, collides: true, control }],
        forces: vec![(Force::Gravity(Vec3::NEG_Y * 9.8), None)],
        colliders: vec![(Collider::new(ground, material), None)],
        holders: Vec::new(),
    };
    let start = Start { seconds: 1.0 / 240.0, bodies: vec![BodyStart { frame, mass: 1.0 }], joints: Vec::new() };
    let mut world = World::new(&start, &step, None);
    for _ in 0..360 {
        world.move_bodies(&step).unwrap();
        step.bodies[0].control = Control::Free;
    }
    world.poses()[0].position.y
}

#[test]
fn a_body_rests_on_a_collider_when_neither_is_about_its_origin() {
    let at = |x: f32, y: f32| Vec3::new(x, y, 0.0);
    let grounds = [
        Shape::Plane { point: Vec3::Y, normal: Vec3::Y },
        Shape::Box(Bounds { min: Vec3::new(4.0, 0.0, -1.0), max: Vec3::new(6.0, 1.0, 1.0) }),
        Shape::Room(Bounds { min: Vec3::new(4.0, 1.0, -1.0), max: Vec3::new(6.0, 9.0, 1.0) }),
        Shape::Cylinder { ends: [at(5.0, 0.0), at(5.0, 1.0)], radius: 1.0 },
        Shape::Drum { ends: [at(5.0, 1.0), at(5.0, 9.0)], radius: 1.0 },
    ];
    // The lowest point of each is 0.5 above its origin.
    let shapes = [
        Shape::Sphere { center: at(0.0, 0.7), radius: 0.2 },
        Shape::Box(Bounds::around([at(0.0, 0.7)]).grown(0.2)),
        Shape::Cylinder { ends: [at(0.0, 0.5), at(0.0, 0.7)], radius: 0.2 },
    ];
    for (ground, shape) in grounds.into_iter().zip(shapes.into_iter().cycle()) {
        let height = resting_height(shape.clone(), ground.clone());
        assert!((height - 0.5).abs() < 2e-3, "{shape:?} rests on {ground:?} at {height}");
    }
}
