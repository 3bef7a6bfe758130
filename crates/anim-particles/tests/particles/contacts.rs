use anim_math::{Bounds, Random};
use anim_particles::*;
use proptest::prelude::*;

use crate::support::*;

/// The mean and the worst overlap of the pairs that overlap, in diameters of the smaller.
fn overlaps(spheres: &[SnapshotParticle]) -> (f32, f32) {
    let depth = |a: &SnapshotParticle, b: &SnapshotParticle| {
        (a.radius + b.radius - a.position.distance(b.position)) / (2.0 * a.radius.min(b.radius))
    };
    let pairs = spheres.iter().enumerate().flat_map(|(index, a)| spheres[..index].iter().map(move |b| depth(a, b)));
    let depths: Vec<f32> = pairs.filter(|&depth| depth > 0.0).collect();
    (depths.iter().sum::<f32>() / depths.len().max(1) as f32, depths.iter().copied().fold(0.0, f32::max))
}

fn mean_square_speed(spheres: &[SnapshotParticle]) -> f32 {
    spheres.iter().map(|sphere| sphere.velocity.length_squared()).sum::<f32>() / spheres.len() as f32
}

#[track_caller]
fn assert_settles(start: Vec<Particle>, room: Bounds, steps: usize) {
    let world = falling().with_collider(Collider::new(Shape::Room(room), Material::default()));
    let pile = Rig::new(System::colliding(), start).run(&world, steps);
    let (mean, worst) = overlaps(&pile);
    let speed = mean_square_speed(&pile).sqrt();
    assert!(mean < 0.01 && worst < 0.1 && speed < 0.02, "overlap {mean} and {worst}, speed {speed}");
    assert!(pile.iter().all(|sphere| room.grown(1e-5 - sphere.radius).distance_squared(sphere.position) == 0.0));
}

#[test]
fn a_head_on_collision_follows_newtons_rule_at_any_speed() {
    for (restitution, speed) in [(1.0, 1.0), (0.5, 1.0), (0.0, 1.0), (0.5, 0.01), (1.0, 40.0)] {
        let pair = [(-0.1, 2.0, 1.0), (0.1, -1.0, 3.0)]
            .map(|(x, v, mass)| Particle::new(Vec3::X * x, Vec3::X * v * speed).with_mass(mass));
        let mut rig = Rig::new(System::colliding(), pair);
        let end = rig.run(&Surroundings::default().with_material(rig.system, Material::bouncing(restitution)), 2400);
        assert_near(end[0].velocity.x / speed, -0.25 - 2.25 * restitution, 1e-3);
        assert_near(end[1].velocity.x / speed, -0.25 + 0.75 * restitution, 1e-3);
    }
}

#[test]
fn two_systems_collide_by_the_geometric_mean_and_a_free_one_passes_through() {
    let mut simulation = Simulation::new(240);
    let [ghost, cue, target] =
        [System::default(), System::colliding(), System::colliding()].map(|system| simulation.add_system(system));
    for (system, x, speed) in [(ghost, -0.5, 0.0), (cue, -1.0, 2.0), (target, 0.0, 0.0)] {
        simulation.spawn(system, Particle::new(Vec3::X * x, Vec3::X * speed)).unwrap();
    }
    let table = Surroundings::default()
        .with_material(cue, Material::bouncing(1.0))
        .with_material(target, Material::bouncing(0.25));
    simulation.advance(&[&table; 240]).unwrap();
    for (system, speed) in [(ghost, 0.0), (cue, 0.5), (target, 1.5)] {
        assert_near(simulation.particles(system).velocities()[0][0], speed, 1e-4);
    }
}

#[test]
fn a_pile_settles() {
    assert_settles(lattice(&mut Random::new(1), 2000, 0.025, 1.0), cube(0.5), 720);
}

#[test]
fn a_pile_of_mixed_sizes_and_masses_settles() {
    let mut random = Random::new(2);
    let mut start = lattice(&mut random, 1500, 0.02, 1.0);
    start.iter_mut().for_each(|grain| grain.radius = random.between(0.012, 0.02));
    start.extend(
        [-0.25, 0.25].map(|x| Particle::new(Vec3::new(x, 0.3, x), Vec3::ZERO).with_radius(0.15).with_mass(100.0)),
    );
    assert_settles(start, cube(0.5), 960);
}

#[test]
fn a_deep_pile_settles() {
    let mut random = Random::new(3);
    let grain = |i: u16| {
        Particle::new(Vec3::from([i % 5, i / 25, i / 5 % 5].map(f32::from)) * 0.044 + 0.03, random.in_cube() * 0.5)
    };
    assert_settles((0..2000).map(grain).collect(), Bounds { min: Vec3::ZERO, max: Vec3::new(0.25, 9.0, 0.25) }, 960);
}

#[test]
fn a_block_that_lands_hard_is_never_squeezed_by_two_fifths_of_a_diameter() {
    let mut random = Random::new(3);
    let grain = |i: u16| {
        let cell = Vec3::from([i % 8, i / 64, i / 8 % 8].map(f32::from)) + 0.04 * random.in_cube();
        Particle::new(cell * 0.011 + Vec3::Y * 0.02, Vec3::NEG_Y * 2.2).with_radius(0.005)
    };
    let mut rig = Rig::new(System::colliding(), (0..768).map(grain));
    let world = falling().with_collider(floor(Material::default()));
    let peak = (0..24).map(|_| overlaps(&rig.run(&world, 1)).1).fold(0.0, f32::max);
    assert!(peak > 0.0 && peak < 0.4, "{peak}");
}

#[test]
fn friction_holds_up_a_pyramid_that_falls_without_it() {
    let height = 0.1 + 0.02f32.sqrt();
    let base = [(0.1, 0.1), (0.1, -0.1), (-0.1, 0.1), (-0.1, -0.1)].map(|(x, z)| Vec3::new(x, 0.1, z));
    for (friction, want) in [(0.5, height), (0.0, 0.1)] {
        let spheres =
            base.into_iter().chain([Vec3::Y * height]).map(|center| Particle::new(center, Vec3::ZERO).with_radius(0.1));
        let mut rig = Rig::new(System::colliding(), spheres);
        let material = Material::bouncing(0.0).with_friction(friction);
        let world = falling().with_collider(floor(material)).with_material(rig.system, material);
        assert_near(rig.run(&world, 4800)[4].position.y, want, 3e-3);
    }
}

#[test]
fn an_elastic_gas_keeps_its_energy() {
    let mut rig = Rig::new(System::colliding(), lattice(&mut Random::new(4), 1500, 0.03, 2.0));
    let elastic = Material::bouncing(1.0);
    let world = Surroundings::default()
        .with_collider(Collider::new(Shape::Room(cube(0.5)), elastic))
        .with_material(rig.system, elastic);
    let (start, end) = (rig.run(&world, 0), rig.run(&world, 720));
    assert_near(mean_square_speed(&end) / mean_square_speed(&start), 1.0, 1e-3);
    assert!(overlaps(&end).1 < 0.2);
    assert!(start.iter().zip(&end).all(|(a, b)| a.velocity.abs() != b.velocity.abs()), "every sphere has met another");
}

#[test]
fn spheres_at_one_point_part_gently_in_an_unbounded_world() {
    let mut random = Random::new(5);
    let place = |index| if index < 300 { Vec3::ZERO } else { random.in_cube() * 1e7 };
    let end = Rig::new(System::colliding(), (0..350).map(place).map(|place| Particle::new(place, Vec3::ZERO)))
        .run(&Surroundings::default(), 480);
    assert!(overlaps(&end).1 < 0.05 && mean_square_speed(&end) == 0.0);
}

#[test]
fn spheres_held_on_a_sphere_still_keep_apart() {
    let mut random = Random::new(6);
    let world = falling().with_constraint(Constraint::Sphere { center: Vec3::ZERO.into(), radius: 0.5 });
    let start = (0..300).map(|_| Particle::new(random.in_cone(-1.0) * 0.5, Vec3::ZERO).with_radius(0.025));
    let end = Rig::new(System::colliding(), start).run(&world, 960);
    end.iter().for_each(|sphere| assert_near(sphere.position.length(), 0.5, 1e-5));
    let top = end.iter().map(|sphere| sphere.position.y).fold(-1.0, f32::max);
    assert!(overlaps(&end).1 < 0.1 && top < 0.0, "overlaps of {:?}, up to {top} m", overlaps(&end));
}

proptest! {
    #![proptest_config(config(12))]

    #[test]
    fn collisions_keep_momentum_and_make_no_energy(seed in any::<u64>(), restitution in 0f32..1.0, friction in 0f32..1.0) {
        let mut random = Random::new(seed);
        let mut start = lattice(&mut random, 700, 0.045, 1.0);
        for sphere in &mut start {
            sphere.velocity -= sphere.position * 4.0;
            (sphere.mass, sphere.radius) = (random.between(0.2, 5.0), random.between(0.02, 0.045));
        }
        let mut rig = Rig::new(System::colliding(), start.clone());
        let world = Surroundings::default().with_material(rig.system, Material::bouncing(restitution).with_friction(friction));
        let totals = |spheres: Vec<SnapshotParticle>| {
            let each = spheres.iter().zip(&start).map(|(now, first)| (now.velocity * first.mass, now.velocity.length_squared() * first.mass));
            each.fold((Vec3::ZERO, 0.0), |sum, own| (sum.0 + own.0 / 700.0, sum.1 + own.1))
        };
        let (before, after) = (totals(rig.run(&world, 0)), totals(rig.run(&world, 120)));
        assert_close(after.0, before.0, 1e-4);
        prop_assert!(after.1 < before.1);
    }
}

#[test]
fn an_elastic_pair_on_a_sphere_keeps_its_speed() {
    let mut rig =
        Rig::new(System::colliding(), [1.0, -1.0].map(|x| Particle::new(Vec3::X * x, Vec3::Y * 2.0).with_radius(0.2)));
    let world = Surroundings::default().with_constraint(Constraint::Sphere { center: Vec3::ZERO.into(), radius: 1.0 });
    assert_near(
        rig.run(&world.with_material(rig.system, Material::bouncing(1.0)), 2400)[0].velocity.length(),
        2.0,
        0.02,
    );
}

#[test]
fn a_light_sphere_holds_up_a_very_heavy_one() {
    for mass in [100.0, 1000.0, 10_000.0] {
        let pair = [(0.05, 1.0), (0.15, mass)]
            .map(|(y, mass)| Particle::new(Vec3::Y * y, Vec3::ZERO).with_radius(0.05).with_mass(mass));
        let mut rig = Rig::new(System::colliding(), pair);
        let world = falling().with_collider(floor(Material::default()));
        (0..20).for_each(|_| assert_near(rig.run(&world, 25)[1].position.y, 0.15, 0.01));
    }
}

#[test]
fn fast_spheres_meet_along_a_diagonal_as_they_do_along_an_axis() {
    for start in (0..40u8).map(|index| 6.0 + 0.013 * f32::from(index)) {
        let pair = [1.0, -1.0].map(|side| Particle::new(Vec3::splat(-side * start), Vec3::splat(12.0 * side)));
        let mut rig = Rig::new(System::colliding(), pair);
        let end = rig.run(&Surroundings::default().with_material(rig.system, Material::bouncing(1.0)), 240);
        assert_close(end[0].velocity, Vec3::splat(-12.0), 0.1);
    }
}

#[test]
fn spheres_of_mixed_sizes_at_one_point_do_not_make_every_pair() {
    let mut random = Random::new(7);
    let sphere = |_| Particle::new(Vec3::ZERO, Vec3::ZERO).with_radius(random.between(0.005, 0.05));
    let mut rig = Rig::new(System::colliding(), (0..6000).map(sphere));
    rig.run(&Surroundings::default(), 1);
    // A checkpoint holds every pair. All of them would take over 100 MB.
    assert!(rig.simulation.checkpoint().len() < 6000 * 4000, "{}", rig.simulation.checkpoint().len());
}

#[test]
fn a_rough_pile_that_has_landed_stays_as_it_is() {
    let mut random = Random::new(8);
    let grain = |i: u16| {
        let cell = Vec3::from([i % 7, i / 49, i / 7 % 7].map(f32::from)) + 0.5 + 0.12 * random.in_cube();
        Particle::new(cell * 0.0266, Vec3::ZERO).with_radius(0.01)
    };
    let mut rig = Rig::new(System::colliding(), (0..1764).map(grain));
    let shaft = Shape::Room(Bounds { min: Vec3::ZERO, max: Vec3::new(0.1862, 2.0, 0.1862) });
    let world = falling()
        .with_collider(Collider::new(shaft, Material::bouncing(0.3)))
        .with_material(rig.system, Material::default().with_friction(0.5));
    let height = |pile: &[SnapshotParticle]| pile.iter().map(|sphere| sphere.position.y).sum::<f32>();
    let (landed, later) = (rig.run(&world, 360), rig.run(&world, 840));
    assert_near(height(&later) / height(&landed), 1.0, 0.01);
    assert!(overlaps(&later).1 < 0.03 && mean_square_speed(&later) == 0.0, "{:?}", overlaps(&later));
}

/// It slides up one wall at 2 m/s, and meets the ceiling corner first.
#[test]
fn an_avalanche_that_meets_a_wall_is_not_crushed() {
    let grain = |i: u16| {
        let cell = Vec3::from([i % 6, i / 36, i / 6 % 6].map(f32::from)) + 0.04 * Random::new(i.into()).in_cube();
        Particle::new(cell * 0.011 + 0.006, Vec3::ZERO).with_radius(0.005)
    };
    let shaft = Bounds { min: Vec3::ZERO, max: Vec3::new(0.6, 0.6, 0.067) };
    let under = |gravity: Vec3| {
        let room = Collider::new(Shape::Room(shaft), Material::default());
        Surroundings::default().with_force(Force::Gravity(gravity)).with_collider(room)
    };
    let mut rig = Rig::new(System::colliding(), (0..1500).map(grain));
    rig.run(&under(Vec3::new(-6.0, -8.0, 0.0)), 240);
    let peak = (0..120).map(|_| overlaps(&rig.run(&under(Vec3::new(-6.0, 8.0, 0.0)), 1)).1).fold(0.0, f32::max);
    assert!(peak < 0.45, "{peak}");
}

/// Each sphere that is struck flies off the path for which its pairs were listed.
#[test]
fn a_thin_stream_does_not_drive_the_spheres_of_its_heap_into_each_other() {
    let mut random = Random::new(5);
    let grain = |i: u16| {
        let cell = Vec3::from([i % 20, i / 400, i / 20 % 20].map(f32::from)) + 0.04 * random.in_cube();
        Particle::new(cell * 0.0115 + 0.006, Vec3::ZERO).with_radius(0.005)
    };
    let mut rig = Rig::new(System::colliding(), (0..2400).map(grain));
    let tray = Shape::Room(Bounds { min: Vec3::ZERO, max: Vec3::new(0.23, 1.0, 0.23) });
    let world = falling().with_collider(Collider::new(tray, Material::default()));
    rig.run(&world, 120);
    let mut peak = 0f32;
    for step in 0..100u8 {
        let place = Vec3::new(0.06 + 0.011 * f32::from(step % 10), 0.12, 0.115 + 0.02 * random.in_cube().z);
        rig.simulation.spawn(rig.system, Particle::new(place, Vec3::NEG_Y * 3.0).with_radius(0.005)).unwrap();
        peak = peak.max(overlaps(&rig.run(&world, 1)).1);
    }
    assert!(peak < 0.35, "{peak}");
}

#[test]
fn a_pile_that_tumbles_overlaps_less_than_two_fifths() {
    let mut rig = Rig::new(System::colliding(), lattice(&mut Random::new(9), 3000, 0.02, 0.0));
    let turning = |times: [f32; 3]| {
        let (sin, cos) = libm::sincosf(3.0 * times[1]);
        let room = Collider::new(Shape::Room(cube(0.5)), Material::default());
        Surroundings::default().with_force(Force::Gravity(Vec3::new(sin, -cos, 0.0) * 9.8)).with_collider(room)
    };
    for _ in 0..20 {
        let (mean, worst) = overlaps(&rig.run_with(18, turning));
        assert!(mean < 0.02 && worst < 0.4, "{mean} and {worst} at {} s", rig.simulation.time());
    }
}

/// A thousand grains that have settled in a tray.
fn bed() -> (Rig, Collider) {
    let tray = Bounds { min: Vec3::ZERO, max: Vec3::new(0.2, 2.0, 0.2) };
    let mut random = Random::new(2);
    let tray = Collider::new(Shape::Room(tray), Material::bouncing(0.0));
    let grain = |i: u16| {
        let cell = Vec3::from([i % 10, i / 100, i / 10 % 10].map(f32::from)) + 0.5 + 0.05 * random.in_cube();
        Particle::new(cell * 0.02, Vec3::ZERO).with_radius(random.between(0.006, 0.009)).with_density(1500.0)
    };
    let mut rig = Rig::new(System::colliding(), (0..1000).map(grain));
    rig.run(&falling().with_collider(tray.clone()), 360);
    (rig, tray)
}

#[test]
fn a_pile_stays_where_it_is_when_gravity_stops() {
    let (mut rig, tray) = bed();
    let speed = mean_square_speed(&rig.run(&Surroundings::default().with_collider(tray), 120)).sqrt();
    assert!(speed < 0.003, "{speed} m/s");
}

#[test]
fn a_heavy_ball_that_is_shot_into_a_bed_stops_in_it() {
    let (mut rig, tray) = bed();
    let ball = Particle::new(Vec3::new(0.1, 0.3, 0.1), Vec3::NEG_Y * 8.0).with_radius(0.04).with_density(7800.0);
    rig.simulation.spawn(rig.system, ball).unwrap();
    let world = falling().with_collider(tray).with_material(rig.system, Material::bouncing(0.0).with_friction(0.3));
    for _ in 0..30 {
        let all = rig.run(&world, 1);
        let (ball, grains) = all.split_last().unwrap();
        assert!(ball.velocity.y < 0.8, "it rebounds at {} m/s", ball.velocity.y);
        assert!(grains.iter().all(|grain| grain.position.distance(ball.position) > ball.radius + 0.3 * grain.radius));
    }
}
