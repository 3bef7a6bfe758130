use std::sync::Arc;

use anim_math::{Bounds, Random, Rotation, Transform, Vec2};
use anim_mesh::{Mesh, TriangleTree};
use anim_particles::*;
use proptest::prelude::*;

use crate::support::*;

fn systems() -> [System; 4] {
    [System::free(Integrator::Euler), System::default(), System::free(Integrator::Rk4), System::colliding()]
}

fn mesh(mesh: Mesh) -> Shape {
    Shape::Mesh(Arc::new(TriangleTree::new(Arc::new(mesh))))
}

/// Shapes whose top is level at height 0 around the origin.
fn grounds() -> [Shape; 4] {
    [
        Shape::Plane { point: Vec3::ZERO, normal: Vec3::Y * 3.0 },
        Shape::Box(Bounds { min: Vec3::new(-9.0, -1e-3, -9.0), max: Vec3::new(9.0, 0.0, 9.0) }),
        Shape::Room(Bounds { min: Vec3::new(-9.0, 0.0, -9.0), max: Vec3::splat(9.0) }),
        mesh(Mesh::plane(Vec2::splat(18.0))),
    ]
}

fn ball(height: f32, velocity: Vec3) -> Particle {
    Particle::new(Vec3::new(-0.3, height, 0.0), velocity).with_radius(0.1)
}

#[test]
fn a_bounce_returns_the_square_of_its_restitution_and_never_shows_inside() {
    for (system, ground) in systems().into_iter().flat_map(|system| grounds().map(|ground| (system, ground))) {
        let world = falling().with_collider(Collider::new(ground, Material::bouncing(0.8)));
        let mut rig = Rig::new(system, [ball(1.1, Vec3::ZERO)]);
        let heights: Vec<f32> = (0..280).map(|_| rig.run(&world, 1)[0].position.y).collect();
        assert_near(heights[120..].iter().copied().fold(0.0, f32::max), 0.1 + 0.64, 2e-3);
        assert!(heights.iter().all(|&height| height >= 0.1 - 1e-6));
    }
}

#[test]
fn an_elastic_ball_keeps_its_height_for_a_hundred_bounces() {
    let mut rig = Rig::new(System::free(Integrator::Rk4), [ball(1.1, Vec3::ZERO)]);
    let end = rig.run(&falling().with_collider(floor(Material::bouncing(1.0))), 22_000)[0];
    assert_near(end.position.y + end.velocity.length_squared() / 19.6, 1.1, 2e-3);
}

#[test]
fn a_resting_particle_sticks_below_the_friction_angle_and_slides_above_it() {
    for (system, ground) in systems().into_iter().flat_map(|system| grounds().map(|ground| (system, ground))) {
        for (sideways, speed) in [(2.0, 0.0), (6.0, 2.0)] {
            let collider = Collider::new(ground.clone(), Material::bouncing(0.9).with_friction(0.5));
            let slope = Surroundings::default()
                .with_force(Force::Gravity(Vec3::new(sideways, -8.0, 0.0)))
                .with_collider(collider);
            let end = Rig::new(system, [ball(0.1, Vec3::ZERO)]).run(&slope, 240)[0];
            assert_close(end.velocity, Vec3::X * speed, 1e-3);
            assert_close(end.position, Vec3::new(speed / 2.0 - 0.3, 0.1, 0.0), 1e-4 + 0.01 * speed);
        }
    }
}

#[test]
fn a_bouncing_particle_comes_to_rest_on_the_ground_and_in_a_groove() {
    let groove = Mesh::from_polygons(
        [(-1.0, 1.0), (0.0, 0.0), (1.0, 1.0)]
            .iter()
            .flat_map(|&(x, y)| [-1.0, 1.0].map(|z| Vec3::new(x, y, z)))
            .collect(),
        [[0, 1, 3, 2], [2, 3, 5, 4]],
    );
    for ground in grounds().into_iter().chain([mesh(groove.unwrap())]) {
        let world = falling().with_collider(Collider::new(ground, Material::bouncing(0.6)));
        let mut rig = Rig::new(System::default(), [ball(1.0, Vec3::ZERO)]);
        let (settled, later) = (rig.run(&world, 1500)[0], rig.run(&world, 101)[0]);
        assert_close(later.position, settled.position, 1e-5);
        assert_close(later.velocity, Vec3::ZERO, 1e-4);
    }
}

#[test]
fn nothing_tunnels_through_a_thin_collider() {
    for ground in grounds() {
        let world = Surroundings::default().with_collider(Collider::new(ground, Material::bouncing(1.0)));
        let end = Rig::new(System::default(), [ball(1.0, Vec3::NEG_Y * 1200.0).with_radius(0.0)]).run(&world, 1)[0];
        assert_near(end.position.y, 4.0, 1e-3);
    }
}

#[test]
fn a_moving_collider_pushes_what_it_hits() {
    for (system, ground) in systems().into_iter().flat_map(|system| grounds().map(|ground| (system, ground))) {
        let paddle = |times: [f32; 3]| {
            let mut collider = Collider::new(ground.clone(), Material::bouncing(1.0));
            collider.motion = Sampled(times.map(|time| Transform::from_translation(Vec3::Y * 60.0 * time)));
            Surroundings::default().with_collider(collider)
        };
        assert_close(Rig::new(system, [ball(1.0, Vec3::ZERO)]).run_with(10, paddle)[0].velocity, Vec3::Y * 120.0, 0.01);
    }
}

#[test]
fn a_swinging_bat_and_a_swelling_ball_hit_with_the_speed_of_their_surface() {
    let bat = |times: [f32; 3]| {
        let mut bat =
            Collider::new(Shape::Capsule { ends: [Vec3::ZERO, Vec3::X * 3.0], radius: 0.01 }, Material::bouncing(1.0));
        bat.motion =
            Sampled(times.map(|t| Transform {
                rotation: Rotation::from_axis_angle(Vec3::Z, 5.0 * t - 0.5),
                ..Transform::IDENTITY
            }));
        Surroundings::default().with_collider(bat)
    };
    let target = Particle::new(Vec3::X * 2.0, Vec3::ZERO).with_radius(0.01);
    assert_near(Rig::new(System::default(), [target]).run_with(40, bat)[0].velocity.length(), 20.0, 0.05);

    let balloon = |times: [f32; 3]| {
        let mut balloon = floor(Material::bouncing(1.0));
        balloon.shape = Sampled(times.map(|time| Shape::Sphere { center: Vec3::ZERO, radius: 1.0 + 3.0 * time }));
        Surroundings::default().with_collider(balloon)
    };
    assert_close(Rig::new(System::default(), [target]).run_with(120, balloon)[0].velocity, Vec3::X * 6.0, 0.01);
}

#[test]
fn a_glancing_bounce_off_a_sphere_is_a_mirror_image() {
    let world = Surroundings::default()
        .with_collider(Collider::new(Shape::Sphere { center: Vec3::ZERO, radius: 0.9 }, Material::bouncing(1.0)));
    let end = Rig::new(System::default(), [Particle::new(Vec3::new(-2.0, 0.5, 0.0), Vec3::X * 3.0).with_radius(0.1)])
        .run(&world, 240)[0];
    assert_close(end.velocity, Vec3::new(-1.5, 1.5 * 3f32.sqrt(), 0.0), 1e-3);
}

#[test]
fn a_particle_on_a_sphere_swings_without_losing_energy() {
    let world = falling().with_constraint(Constraint::Sphere { center: Vec3::ZERO.into(), radius: 0.5 });
    for system in [System::default(), System::colliding()] {
        let end = Rig::new(system, [Particle::new(Vec3::X * 0.5, Vec3::Z)]).run(&world, 2400)[0];
        assert_near(end.position.length(), 0.5, 1e-6);
        assert_near(end.position.dot(end.velocity), 0.0, 1e-5);
        assert_near(end.velocity.length_squared() / 2.0 + 9.8 * end.position.y, 0.5, 0.15);
    }
}

proptest! {
    #![proptest_config(config(4))]

    #[test]
    fn closed_meshes_and_rooms_hold_fast_particles_and_keep_their_speed(seed in any::<u64>()) {
        let mut random = Random::new(seed);
        let mut start: Vec<_> = (0..200).map(|_| Particle::new(random.in_cube() * 0.3, random.in_cube() * 100.0).with_radius(0.002)).collect();
        start.extend([Vec3::X, Vec3::ONE, Vec3::new(1.0, 1.0, 0.0)].map(|aim| Particle::new(Vec3::ZERO, aim * 50.0).with_radius(0.0)));
        for cage in [Shape::Room(cube(0.5)), mesh(Mesh::cuboid(Vec3::ONE))] {
            let world = Surroundings::default().with_collider(Collider::new(cage, Material::bouncing(1.0)));
            for (end, start) in Rig::new(System::default(), start.clone()).run(&world, 240).iter().zip(&start) {
                assert_close(end.position, Vec3::ZERO, 0.5 - start.radius + 1e-5);
                assert_near(end.velocity.length() / start.velocity.length(), 1.0, 1e-3);
            }
        }
    }

    #[test]
    fn a_tumbling_mesh_keeps_colliding_particles_inside(seed in any::<u64>()) {
        let mut random = Random::new(seed);
        let drum = mesh(Mesh::cuboid(Vec3::ONE));
        let turn = |time: f32| Rotation::from_axis_angle(Vec3::new(0.6, 0.0, 0.8), 4.0 * time);
        let tumbling = |times: [f32; 3]| {
            let mut collider = Collider::new(drum.clone(), Material::default());
            collider.motion = Sampled(times.map(|time| Transform { rotation: turn(time), ..Transform::IDENTITY }));
            falling().with_collider(collider)
        };
        for particle in Rig::new(System::colliding(), lattice(&mut random, 300, 0.04, 1.0)).run_with(240, tumbling) {
            assert_close(turn(1.0).inverse() * particle.position, Vec3::ZERO, 0.461);
        }
    }
}

#[test]
fn a_press_does_not_push_a_particle_through_a_mesh() {
    let ground = Collider::new(mesh(Mesh::plane(Vec2::splat(4.0))), Material::default());
    for tool in [Shape::Box(cube(0.5)), mesh(Mesh::cuboid(Vec3::ONE))] {
        let press = |times: [f32; 3]| {
            let mut press = Collider::new(tool.clone(), Material::default());
            press.motion =
                Sampled(times.map(|time| Transform::from_translation(Vec3::Y * (0.51 + 0.5 * (time - 1.0).abs()))));
            falling().with_collider(press).with_collider(ground.clone())
        };
        for system in [System::default(), System::colliding()] {
            assert!(
                Rig::new(system, [ball(0.02, Vec3::ZERO).with_radius(0.02)]).run_with(480, press)[0].position.y > 0.0
            );
        }
    }
}

#[test]
fn a_cylinder_reflects_from_its_side_its_ends_and_its_rim() {
    let cylinder = Shape::Cylinder { ends: [Vec3::NEG_X, Vec3::X], radius: 0.9 };
    let world = Surroundings::default().with_collider(Collider::new(cylinder, Material::bouncing(1.0)));
    let cases = [
        (Vec3::new(0.0, 0.5, -2.0), Vec3::new(0.1, 0.0, 3.0), Vec3::new(0.1, 1.5 * 3f32.sqrt(), -1.5)),
        (Vec3::new(2.0, 0.3, 0.0), Vec3::new(-3.0, 0.0, 0.1), Vec3::new(3.0, 0.0, 0.1)),
        (Vec3::new(2.0, 1.9, 0.0), Vec3::new(-2.0, -2.0, 0.0), Vec3::new(2.0, 2.0, 0.0)),
        (Vec3::new(2.0, 1.01, 0.0), Vec3::X * -3.0, Vec3::X * -3.0),
    ];
    for (system, (position, velocity, want)) in
        systems().into_iter().flat_map(|system| cases.map(|case| (system, case)))
    {
        assert_close(
            Rig::new(system, [Particle::new(position, velocity).with_radius(0.1)]).run(&world, 240)[0].velocity,
            want,
            2e-3,
        );
    }
}

#[test]
fn a_drum_holds_fast_particles_and_keeps_their_speed_and_their_swirl() {
    let mut random = Random::new(3);
    let start: Vec<_> =
        (0..200).map(|_| Particle::new(random.in_cube() * 0.3, random.in_cube() * 40.0).with_radius(0.01)).collect();
    let drum = Shape::Drum { ends: [Vec3::Y * -0.5, Vec3::Y * 0.5], radius: 0.5 };
    let world = Surroundings::default().with_collider(Collider::new(drum, Material::bouncing(1.0)));
    for (end, start) in Rig::new(System::default(), start.clone()).run(&world, 240).iter().zip(&start) {
        assert!(end.position.with_y(0.0).length() < 0.4901 && end.position.y.abs() < 0.4901);
        assert_near(end.velocity.length() / start.velocity.length(), 1.0, 1e-3);
        assert_near(end.position.cross(end.velocity).y, start.position.cross(start.velocity).y, 0.05);
    }
}

#[test]
fn a_fill_packs_a_hollow_shape_with_grains_that_touch_nothing() {
    let ring = TriangleTree::new(Arc::new(Mesh::torus(0.3, 0.1)));
    let mut fill = Fill::new(0.01..=0.015);
    let grains = fill.pack(&ring, ball(0.0, Vec3::X)).unwrap();
    let from_core = |point: Vec3| Vec2::new(point.with_y(0.0).length() - 0.3, point.y).length();
    assert!(grains.iter().all(|grain| from_core(grain.position) + grain.radius < 0.1 && grain.velocity == Vec3::X));
    for (index, grain) in grains.iter().enumerate() {
        assert!(
            grains[..index].iter().all(|other| other.position.distance(grain.position) > other.radius + grain.radius)
        );
    }
    // A site of the lattice takes 4√2 times the cube of half its spacing.
    let volume = 2.0 * 9.87 * 0.3 * (0.1f32 - 0.0156) * (0.1 - 0.0156);
    assert_near(grains.len() as f32 * 5.657 * 0.0156 * 0.0156 * 0.0156 / volume, 1.0, 0.06);
    fill.count = Some(100);
    assert!(fill.pack(&ring, ball(0.0, Vec3::X)).unwrap()[..] == grains[..100]);
    assert_eq!(Fill::new(1e-5..=1e-5).pack(&ring, ball(0.0, Vec3::X)), Err(FillError::TooManyGrains));
}
