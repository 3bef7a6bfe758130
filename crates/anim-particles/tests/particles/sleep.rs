//! What rests costs nothing, and wakes for whatever could move it.

use anim_math::{Bounds, Random, Transform};
use anim_particles::*;

use crate::support::*;

const RADIUS: f32 = 0.02;

fn tray() -> Surroundings {
    falling().with_collider(Collider::new(Shape::Room(cube(0.5)), Material::default()))
}

/// Three layers or so, which have stopped.
fn sleeping_pile() -> Rig {
    let mut rig = Rig::new(System::colliding(), lattice(&mut Random::new(1), 1600, RADIUS, 1.0));
    rig.run(&tray(), 720);
    let substeps = rig.simulation.substeps();
    rig.run(&tray(), 10);
    assert_eq!(rig.simulation.substeps(), substeps, "it sleeps");
    rig
}

fn mean_height(spheres: &[SnapshotParticle]) -> f32 {
    spheres.iter().map(|sphere| sphere.position.y).sum::<f32>() / spheres.len() as f32
}

#[test]
fn what_sleeps_falls_freely_when_gravity_turns_over_or_its_floor_is_taken_away() {
    let resting = |system| {
        let mut rig = Rig::new(
            system,
            (0..20u8).map(|row| Particle::new(Vec3::new(0.045 * f32::from(row) - 0.45, -0.4, 0.0), Vec3::ZERO)),
        );
        rig.run(&tray(), 480);
        rig
    };
    let upwards = Surroundings::default().with_force(Force::Gravity(-GRAVITY));
    let upwards = upwards.with_collider(Collider::new(Shape::Room(cube(0.5)), Material::default()));
    for (world, sign) in [(upwards, 1.0), (falling(), -1.0)] {
        for mut rig in [resting(System::default()), resting(System::colliding()), sleeping_pile()] {
            let before = mean_height(&rig.run(&tray(), 0));
            assert_near(mean_height(&rig.run(&world, 60)) - before, sign * 4.9 * 0.25 * 0.25, 0.03);
        }
    }
}

#[test]
fn a_collider_that_arrives_moves_what_sleeps_in_its_way_and_nothing_else() {
    let ploughing = |times: [f32; 3]| {
        let mut ball = Collider::new(Shape::Sphere { center: Vec3::ZERO, radius: 0.1 }, Material::default());
        ball.motion = Sampled(times.map(|time| Transform::from_translation(Vec3::new(time - 3.0, 0.05, 0.0))));
        falling().with_collider(floor(Material::default())).with_collider(ball)
    };
    for system in [System::default(), System::colliding()] {
        let start = [0.0, 1.0].map(|z| Particle::new(Vec3::new(0.0, RADIUS, z), Vec3::ZERO));
        let end = Rig::new(system, start).run_with(840, ploughing);
        assert!(end[0].position.x > 0.5, "{system:?}: {}", end[0].position);
        assert_eq!((end[1].position.x, end[1].velocity), (0.0, Vec3::ZERO));
    }
}

#[test]
fn a_column_that_sleeps_comes_down_when_its_lowest_sphere_dies() {
    let sphere = |row: u8| Particle::new(Vec3::Y * RADIUS * f32::from(2 * row + 1), Vec3::ZERO);
    let mut rig = Rig::new(System::colliding(), (0..30).map(sphere));
    let world = falling().with_collider(floor(Material::default()));
    let top = rig.run(&world, 720)[29].position.y;
    rig.simulation.particles_mut(rig.system).kill(ParticleId(0));
    assert_near(rig.run(&world, 480)[28].position.y, top - 2.0 * RADIUS, 0.25 * RADIUS);
}

#[test]
fn a_blow_passes_through_a_row_that_sleeps() {
    let mut rig =
        Rig::new(System::colliding(), (0..40u8).map(|row| Particle::new(Vec3::X * 0.041 * f32::from(row), Vec3::ZERO)));
    let world = Surroundings::default().with_material(rig.system, Material::bouncing(1.0));
    rig.run(&world, 240);
    rig.simulation.particles_mut(rig.system).set_velocity(ParticleId(0), Vec3::X);
    let end = rig.run(&world, 120);
    assert_close(end[39].velocity, Vec3::X, 1e-3);
    end[..39].iter().for_each(|sphere| assert_close(sphere.velocity, Vec3::ZERO, 1e-3));
}

#[test]
fn a_sphere_starts_to_roll_on_a_slope_of_a_tenth_of_a_degree() {
    let slope = Surroundings::default()
        .with_force(Force::Gravity(GRAVITY.with_x(0.017)))
        .with_collider(floor(Material::default()));
    let end = Rig::new(System::rolling(), [Particle::new(Vec3::Y * 0.1, Vec3::ZERO).with_radius(0.1)]).run(&slope, 720);
    assert_near(end[0].velocity.x, 5.0 / 7.0 * 0.017 * 3.0, 1e-3);
}

#[test]
fn a_bullet_stays_in_a_pile_without_cutting_its_steps_finer() {
    let room = Bounds { max: Vec3::new(0.5, 9.0, 0.5), ..cube(0.5) };
    let world = falling().with_collider(Collider::new(Shape::Room(room), Material::default()));
    let mut rig = Rig::new(System::colliding(), lattice(&mut Random::new(1), 6000, RADIUS, 1.0));
    rig.run(&world, 360);
    rig.simulation.spawn(rig.system, Particle::new(Vec3::Y * 2.0, Vec3::NEG_Y * 60.0)).unwrap();
    let substeps = rig.simulation.substeps();
    let lowest = (0..24).map(|_| rig.run(&world, 1)[6000].position.y).fold(f32::MAX, f32::min);
    // It moves 12 radii in a step. The top of the pile is at about -0.15.
    assert!(lowest > -0.3, "it reached {lowest}");
    assert!(rig.simulation.substeps() - substeps < 24 * 6, "{}", rig.simulation.substeps() - substeps);
}

#[test]
fn births_and_deaths_beside_a_pile_leave_it_as_it_is() {
    let mut rig = sleeping_pile();
    let before = rig.run(&tray(), 0);
    let mut mist = Emitter::new(rig.system);
    (mist.rate, mist.lifetime, mist.shape) = (300.0, 0.1..=0.1, EmitterShape::Disc(0.4));
    let after = rig.run(&tray().with_emitter(mist), 240);
    assert!(after.len() > before.len());
    before.iter().zip(&after).for_each(|(before, after)| assert_close(after.position, before.position, 1e-4));
}

/// A system that records its loads never sleeps.
#[test]
fn gusts_blow_about_what_sleeps_as_they_do_what_stays_awake() {
    let world = falling().with_force(Turbulence::new(2.5, 1.0)).with_collider(floor(Material::default()));
    let start = |row: u16| Vec3::new(0.37 * f32::from(row % 20), RADIUS, 0.37 * f32::from(row / 20));
    let [asleep, awake] = [System::default(), System::default().recording_loads()].map(|system| {
        Rig::new(system, (0..400).map(|row| Particle::new(start(row), Vec3::ZERO).with_radius(RADIUS))).run(&world, 240)
    });
    let moved = |row: u16| awake[usize::from(row)].position.distance(start(row));
    assert!((0..400).filter(|&row| moved(row) > 0.02).count() > 20 && (0..400).any(|row| moved(row) < 1e-6));
    for row in 0..400 {
        let error = asleep[usize::from(row)].position.distance(awake[usize::from(row)].position);
        assert!(error < 2e-3 + 0.02 * moved(row), "{error} in {}", moved(row));
    }
}
