//! Spheres that spin, against closed forms, LAMMPS and Beverloo's law.

use std::f32::consts::PI;
use std::sync::Arc;

use anim_math::{Bounds, Random, Rotation, Transform};
use anim_mesh::{Mesh, TriangleTree};
use anim_particles::*;

use crate::support::*;

const RADIUS: f32 = 0.01;

fn on_the_floor(velocity: Vec3) -> Particle {
    Particle::new(Vec3::Y * RADIUS, velocity).with_radius(RADIUS)
}

#[test]
fn a_sphere_rolls_down_a_slope_or_is_held_by_its_rolling_friction() {
    for (resistance, want) in [(0.0, 3.0), (0.1, 3.0 - 0.9), (0.4, 0.0)] {
        let mut rig = Rig::new(System::rolling(), [on_the_floor(Vec3::ZERO)]);
        let slope = Surroundings::default()
            .with_force(Force::Gravity(Vec3::new(3.0, -9.0, 0.0)))
            .with_collider(floor(Material::bouncing(0.0).with_friction(0.6)))
            .with_material(rig.system, Material::default().with_rolling_friction(resistance));
        let end = rig.run(&slope, 240)[0];
        assert_close(end.velocity, Vec3::X * (5.0 / 7.0 * want), 0.01);
        assert_close(end.spin * RADIUS, Vec3::NEG_Z * (5.0 / 7.0 * want), 0.01);
        assert_near(end.position.x, 5.0 / 14.0 * want, 3e-4 + 0.01 * want);
    }
}

#[test]
fn a_sphere_that_slides_or_bounces_ends_rolling_at_five_sevenths_of_its_speed() {
    for height in [0.0, 0.3] {
        let mut start = on_the_floor(Vec3::X * 2.0);
        start.position.y += height;
        let end =
            Rig::new(System::rolling(), [start]).run(&falling().with_collider(floor(Material::default())), 360)[0];
        assert_close(end.velocity, Vec3::X * (10.0 / 7.0), 1e-3);
        assert_close(end.spin * RADIUS, Vec3::NEG_Z * (10.0 / 7.0), 1e-3);
    }
}

#[test]
fn a_sphere_turns_by_its_spin_between_steps_too() {
    let spin = Vec3::new(300.0, -100.0, 50.0);
    let mut rig = Rig::new(System::rolling(), [on_the_floor(Vec3::ZERO).with_spin(spin)]);
    let [before, after] = [24, 8].map(|steps| {
        rig.run(&Surroundings::default(), steps);
        rig.simulation.snapshot(rig.system)
    });
    for snapshot in [&before, &before.interpolate(&after, 0.11), &before.interpolate(&after, 0.125)] {
        assert!(snapshot.orientations[0].angle_to(Rotation::from_scaled_axis(spin * snapshot.time as f32)) < 2e-3);
    }
}

#[test]
fn collisions_keep_angular_momentum_and_make_no_energy() {
    let mut random = Random::new(2);
    let mut start = lattice(&mut random, 700, 0.045, 1.0);
    for sphere in &mut start {
        sphere.velocity += Vec3::Y.cross(sphere.position) * 3.0 - sphere.position * 3.0;
        *sphere =
            sphere.with_radius(random.between(0.03, 0.045)).with_density(2000.0).with_spin(random.in_cube() * 30.0);
    }
    let mut rig = Rig::new(System::rolling(), start);
    let world = Surroundings::default().with_material(rig.system, Material::default().with_rolling_friction(0.1));
    let totals = |spheres: Vec<SnapshotParticle>| {
        spheres.iter().fold((Vec3::ZERO, 0.0), |(momentum, energy), own| {
            let inertia = 0.4 * own.mass * own.radius * own.radius;
            let own_energy = own.mass * own.velocity.length_squared() + inertia * own.spin.length_squared();
            (momentum + own.position.cross(own.velocity) * own.mass + own.spin * inertia, energy + own_energy)
        })
    };
    let (before, after) = (totals(rig.run(&world, 0)), totals(rig.run(&world, 120)));
    assert_close(after.0, before.0, 0.01 * before.0.length());
    assert!(after.1 < before.1);
}

/// Grains of slightly different sizes, which do not crystallise.
fn grains(shape: Mesh, center: Vec3, count: usize) -> Vec<Particle> {
    let shape = shape.with_positions(shape.positions().iter().map(|&point| point + center).collect());
    let mut fill = Fill::new(0.9 * RADIUS..=1.1 * RADIUS);
    fill.count = Some(count);
    let grains = fill.pack(&TriangleTree::new(Arc::new(shape)), on_the_floor(Vec3::ZERO)).unwrap();
    assert_eq!(grains.len(), count);
    grains.into_iter().map(|grain| grain.with_density(2500.0)).collect()
}

/// The slope in degrees of the line through the highest sphere of each of eight bins, by least squares.
fn surface_angle(spheres: &[SnapshotParticle], place: impl Fn(Vec3) -> f32, [from, to]: [f32; 2]) -> f32 {
    let width = (to - from) / 8.0;
    let top = |bin: u8| {
        let inside =
            spheres.iter().filter(|sphere| ((place(sphere.position) - from) / width).floor() == f32::from(bin));
        inside.map(|sphere| sphere.position.y).fold(f32::MIN, f32::max)
    };
    libm::atanf((0..8).map(|bin| (f32::from(bin) - 3.5) * top(bin)).sum::<f32>() / (42.0 * width)).to_degrees()
}

/// From the same kind of start, LAMMPS gives 11.8, 15.2 and 21.2 degrees; see `benches/peers/grains.py`.
#[test]
fn a_heap_is_steeper_with_more_rolling_friction() {
    let angle = |resistance: f32| {
        let mut rig = Rig::new(
            System::rolling(),
            grains(Mesh::cuboid(Vec3::new(0.24, 0.9, 0.16)), Vec3::new(0.12, 0.45, 0.0), 2400),
        );
        let material = Material::default().with_friction(0.5).with_rolling_friction(resistance);
        let trough = Shape::Room(Bounds { min: Vec3::new(0.0, -1.0, -0.08), max: Vec3::new(9.0, 9.0, 0.08) });
        let world = falling()
            .with_collider(Collider::new(trough, Material::default().with_friction(0.0)))
            .with_collider(floor(material))
            .with_material(rig.system, material);
        -surface_angle(&rig.run(&world, 720), |position| position.x, [0.08, 0.48])
    };
    let [none, little, much] = [0.0, 0.05, 0.2].map(angle);
    assert_near(none, 11.8, 2.5);
    assert_near(little, 15.2, 2.5);
    assert!((little + 3.0..31.0).contains(&much), "{much}");
}

/// From the same kind of start, LAMMPS gives 32.8 degrees; see `benches/peers/grains.py`.
#[test]
fn grains_in_a_slow_drum_flow_at_their_angle_of_repose() {
    let mut rig = Rig::new(System::rolling(), grains(Mesh::cuboid(Vec3::new(0.34, 0.34, 0.12)), Vec3::ZERO, 1400));
    let system = rig.system;
    let material = Material::default().with_friction(0.5).with_rolling_friction(0.02);
    let turning = |times: [f32; 3]| {
        let mut drum = Collider::new(
            Shape::Drum { ends: [Vec3::Z * -0.2, Vec3::Z * 0.2], radius: 0.25 },
            material.with_friction(0.9),
        );
        let turn =
            |time: f32| Transform { rotation: Rotation::from_axis_angle(Vec3::Z, 0.6 * time), ..Transform::IDENTITY };
        drum.motion = Sampled(times.map(turn));
        let ends = Shape::Room(Bounds { min: Vec3::new(-1.0, -1.0, -0.06), max: Vec3::new(1.0, 1.0, 0.06) });
        let ends = Collider::new(ends, material.with_friction(0.0));
        falling().with_collider(drum).with_collider(ends).with_material(system, material)
    };
    rig.run_with(480, turning);
    let mut angle = 0.0;
    for _ in 0..8 {
        let spheres = rig.run_with(60, turning);
        assert!(spheres.iter().all(|own| own.position.truncate().length() < 0.2501 - own.radius));
        // The bed's centre of mass is off the vertical by the angle of its surface.
        let center: Vec3 = spheres.iter().map(|own| own.position * own.mass).sum();
        angle += libm::atan2f(center.x, -center.y).to_degrees() / 8.0;
    }
    assert_near(angle, 32.8, 2.5);
}

/// `W = C ρ √g (D - k d)^2.5` whatever the depth, where `ρ` is the bulk density (Beverloo and others 1961). Real grains
/// have `k` near 1.4 and `C` near 0.58. The two outlets differ threefold in flow.
#[test]
fn a_silo_empties_by_beverloos_law() {
    for outlet in [0.12, 0.18] {
        const SIDES: u32 = 32;
        let corner = |index: u32| {
            let radius = if index < SIDES { 0.5 * outlet } else { 0.3 };
            Rotation::from_axis_angle(Vec3::Y, 2.0 * PI * (index % SIDES) as f32 / SIDES as f32) * Vec3::X * radius
        };
        let faces = (0..SIDES).map(|side| [side, (side + 1) % SIDES, SIDES + (side + 1) % SIDES, SIDES + side]);
        let plate = Mesh::from_polygons((0..2 * SIDES).map(corner).collect(), faces).unwrap();
        let mut rig = Rig::new(System::rolling(), grains(Mesh::cylinder(0.18, 1.2), Vec3::Y * 0.6, 9000));
        let material = Material::default().with_friction(0.4).with_rolling_friction(0.02);
        let world = falling()
            .with_collider(Collider::new(
                Shape::Drum { ends: [Vec3::Y * -99.0, Vec3::Y * 9.0], radius: 0.18 },
                material,
            ))
            .with_collider(Collider::new(Shape::Mesh(Arc::new(TriangleTree::new(Arc::new(plate)))), material))
            .with_material(rig.system, material);
        let mut mass_out =
            |steps| rig.run(&world, steps).iter().filter(|own| own.position.y < 0.0).map(|own| own.mass).sum::<f32>();
        let [first, second, third] = [120, 120, 120].map(&mut mass_out);
        let opening = outlet - 1.4 * 2.0 * RADIUS;
        let law = 0.6 * 2500.0 * 9.8f32.sqrt() * opening * opening * opening.sqrt();
        for rate in [2.0 * (second - first), 2.0 * (third - second)] {
            assert_near(rate / law / 0.58, 1.0, 0.2);
        }
    }
}

/// The energy of a unit mass, with its spin.
fn energy(marble: &SnapshotParticle) -> f32 {
    0.5 * marble.velocity.length_squared()
        + 0.2 * (marble.spin * marble.radius).length_squared()
        + 9.8 * marble.position.y
}

#[test]
fn what_swings_or_circles_in_a_drum_keeps_its_energy() {
    let drum = |friction: f32| {
        let shape = Shape::Drum { ends: [Vec3::NEG_Z, Vec3::Z], radius: 0.3 };
        falling().with_collider(Collider::new(shape, Material::bouncing(0.3).with_friction(friction)))
    };
    for (system, friction) in [(System::default(), 0.0), (System::colliding(), 0.0), (System::rolling(), 1.0)] {
        for speed in [1.0, 5.0] {
            let mut start = Particle::new(Vec3::NEG_Y * (0.3 - RADIUS), Vec3::X * speed).with_radius(RADIUS);
            start.spin = Vec3::NEG_Z * (speed / RADIUS);
            let mut rig = Rig::new(system, [start]);
            let first = energy(&rig.run(&drum(friction), 0)[0]);
            let last = energy(&rig.run(&drum(friction), 2400)[0]);
            // At two radii a step the substeps come and go with the speed, and each change of them loses a little.
            let least = if system.collides && speed > 1.0 { -0.2 } else { -0.03 };
            let gained = (last - first) / (speed * speed);
            assert!((least..0.02).contains(&gained), "{system:?} at {speed} m/s gained {gained}");
        }
    }
}

/// The large one is wedged in a box.
#[test]
fn a_marble_rolls_off_another_with_the_speed_that_its_fall_gives() {
    let grip = Material::bouncing(0.0).with_friction(100.0);
    let fixed = Particle::new(Vec3::Y * 0.1, Vec3::ZERO).with_radius(0.1).with_mass(10.0);
    let mut rig =
        Rig::new(System::rolling(), [fixed, Particle::new(Vec3::new(0.002, 0.22, 0.0), Vec3::ZERO).with_radius(0.02)]);
    let tight = Bounds { min: Vec3::new(-0.1, 0.0, -0.1), max: Vec3::new(0.1, 1.0, 0.1) };
    let world = falling().with_collider(Collider::new(Shape::Room(tight), grip)).with_material(rig.system, grip);
    let first = energy(&rig.run(&world, 0)[1]);
    let marble = (0..480).map(|_| rig.run(&world, 1)[1]).find(|marble| marble.position.x > 0.07).unwrap();
    assert_near((energy(&marble) - first) / (9.8 * (0.22 - marble.position.y)), 0.0, 0.03);
}
