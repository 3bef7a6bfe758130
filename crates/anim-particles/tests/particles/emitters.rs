use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use anim_math::{Rotation, Transform};
use anim_mesh::Mesh;
use anim_particles::*;

use crate::support::*;

fn empty() -> Rig {
    Rig::new(System::default(), [])
}

/// The particles of one burst, as they are at birth.
fn burst(edit: impl FnOnce(&mut Emitter)) -> Vec<SnapshotParticle> {
    let mut rig = empty();
    let mut emitter = Emitter::new(rig.system);
    emitter.bursts.push(Burst::new(1.0, 20_000));
    edit(&mut emitter);
    rig.run(&Surroundings::default().with_emitter(emitter), 1)
}

fn mean(particles: &[SnapshotParticle], measure: impl Fn(&SnapshotParticle) -> f32) -> f32 {
    particles.iter().map(measure).sum::<f32>() / particles.len() as f32
}

#[test]
fn the_count_depends_on_time_and_not_on_the_step() {
    for (rate, steps_per_second) in [(1000.0, 240), (1000.0, 7), (3.0, 240), (240.0, 240), (0.0, 60)] {
        let mut rig = Rig::at_rate(steps_per_second, System::default(), []);
        let mut emitter = Emitter::new(rig.system);
        emitter.rate = rate;
        let particles = rig.run(&Surroundings::default().with_emitter(emitter), 3 * steps_per_second as usize);
        assert_eq!(particles.len() as f64, 3.0 * rate);
        assert!(particles.iter().all(|particle| (particle.birth - particle.id.0 as f64 / rate).abs() < 1e-9));
    }
}

#[test]
fn each_is_born_where_a_turning_wheel_is_then_with_its_velocity_and_its_aim() {
    let mut rig = empty();
    let turn = |time: f32| Rotation::from_axis_angle(Vec3::Z, TAU * time);
    let system = rig.system;
    let sparks = rig.run_with(240, |times| {
        let mut emitter = Emitter::new(system);
        (emitter.rate, emitter.velocity, emitter.lifetime) = (700.0, Vec3::X.into(), 0.5..=0.5);
        emitter.motion = Sampled(times.map(|t| Transform {
            translation: turn(t) * Vec3::X * 0.5,
            rotation: turn(t),
            scale: Vec3::splat(0.01),
        }));
        Surroundings::default().with_emitter(emitter)
    });
    assert!((349..=350).contains(&sparks.len()));
    for spark in sparks {
        let birth = spark.birth as f32;
        let velocity = turn(spark.birth as f32) * Vec3::new(1.0, PI, 0.0);
        assert_close(spark.velocity, velocity, 2e-3);
        assert_close(spark.position, turn(birth) * Vec3::X * 0.5 + velocity * (1.0 - birth), 1e-3);
    }
}

#[test]
fn shapes_are_filled_evenly() {
    let surface = MeshSurface::new(Arc::new(Mesh::cuboid(Vec3::new(2.0, 2.0, 0.0))));
    let table = [
        (EmitterShape::Ball(2.0), 2.4),
        (EmitterShape::Sphere(2.0), 4.0),
        (EmitterShape::Disc(2.0), 2.0),
        (EmitterShape::Box(Vec3::new(1.0, 2.0, 3.0)), 14.0 / 12.0),
        (EmitterShape::Mesh(Arc::new(surface)), 2.0 / 3.0),
    ];
    for (shape, mean_square) in table {
        let particles = burst(|emitter| emitter.shape = shape);
        assert_near(mean(&particles, |particle| particle.position.length_squared()), mean_square, 0.02);
        assert_near(mean(&particles, |particle| particle.position.element_sum()), 0.0, 0.04);
    }
}

#[test]
fn spread_and_ranges_are_filled_evenly() {
    let particles = burst(|emitter| {
        (emitter.velocity, emitter.spread, emitter.speed) = (Vec3::X.into(), PI / 3.0, Some(2.0..=4.0));
        (emitter.radius, emitter.lifetime) = (0.1..=0.2, 1.0..=5.0);
    });
    assert!(particles.iter().all(|particle| particle.velocity.normalize().x >= 0.4999));
    assert_near(mean(&particles, |particle| particle.velocity.normalize().x), 0.75, 0.005);
    assert_near(mean(&particles, |particle| particle.velocity.length()), 3.0, 0.02);
    assert_near(mean(&particles, |particle| particle.radius * particle.lifetime), 0.45, 0.01);
}

#[test]
fn a_rocket_bursts_where_it_dies_and_rain_splashes_where_it_lands() {
    for (event, lifetime, height) in [(Event::Death, 0.2, 0.6), (Event::Hit, 9.0, 0.02)] {
        let mut simulation = Simulation::new(240);
        let mut fragile = System::default();
        fragile.dies_on_hit = true;
        let [source, spray] = [fragile, System::default()].map(|system| simulation.add_system(system));
        simulation.spawn(source, Particle::new(Vec3::ONE, Vec3::NEG_Y * 2.0).with_lifetime(lifetime)).unwrap();
        let mut emitter = Emitter::new(spray);
        (emitter.trigger, emitter.inherit) = (Some(Trigger::new(source, event, 50)), 0.0);
        let world = Surroundings::default().with_emitter(emitter).with_collider(floor(Material::bouncing(1.0)));
        simulation.advance(&[&world; 240]).unwrap();
        assert_eq!((simulation.particles(source).len(), simulation.particles(spray).len()), (0, 50));
        assert_close(
            simulation.snapshot(spray).particles[49].position,
            Vec3::new(1.0, height, 1.0),
            if event == Event::Hit { 1e-5 } else { 0.01 },
        );
    }
}

#[test]
fn a_flood_is_refused_before_any_memory_is_taken() {
    let mut rig = empty();
    let mut emitter = Emitter::new(rig.system);
    emitter.rate = 1e300;
    let outcome = rig.simulation.advance(&[Surroundings::default().with_emitter(emitter)]);
    assert_eq!(outcome, Err(SimulationError::TooManyParticles { system: rig.system }));
}

#[test]
fn between_steps_a_particle_shows_only_while_it_is_alive() {
    let mut rig = Rig::at_rate(1, System::default(), [Particle::new(Vec3::ZERO, Vec3::X).with_lifetime(0.5)]);
    let mut emitter = Emitter::new(rig.system);
    (emitter.bursts, emitter.velocity) = (vec![Burst::new(0.5, 1)], Vec3::Y.into());
    let before = rig.simulation.snapshot(rig.system);
    rig.run(&Surroundings::default().with_emitter(emitter), 1);
    let shown = |time| {
        before
            .interpolate(&rig.simulation.snapshot(rig.system), time)
            .particles
            .iter()
            .map(|p| (p.id.0, p.position))
            .collect::<Vec<_>>()
    };
    assert_eq!((shown(0.25), shown(0.75)), (vec![(0, Vec3::X * 0.25)], vec![(1, Vec3::Y * 0.25)]));
}

#[test]
fn a_hit_in_the_step_of_birth_kills_or_at_least_never_shows_inside() {
    for dies_on_hit in [true, false] {
        let mut system = System::default();
        system.dies_on_hit = dies_on_hit;
        let mut rig = Rig::new(system, []);
        let mut emitter = Emitter::new(rig.system);
        (emitter.rate, emitter.velocity) = (2400.0, (Vec3::NEG_Y * 50.0).into());
        emitter.motion = Transform::from_translation(Vec3::Y * 0.05).into();
        let before = rig.simulation.snapshot(rig.system);
        let after =
            rig.run(&Surroundings::default().with_emitter(emitter).with_collider(floor(Material::bouncing(1.0))), 1);
        assert_eq!(after.len(), if dies_on_hit { 1 } else { 10 });
        assert!(
            before
                .interpolate(&rig.simulation.snapshot(rig.system), 0.001)
                .particles
                .iter()
                .all(|p| p.position.y >= 0.02)
        );
    }
}

#[test]
fn a_trigger_sees_what_happens_in_the_step_of_birth_and_fires_where_a_sphere_touched() {
    for (system, event, lifetime) in [
        (System::default(), Event::Hit, 9.0),
        (System::colliding(), Event::Hit, 9.0),
        (System::default(), Event::Death, 1e-4),
    ] {
        // From 5 mm up it lands in its first step, and from half a metre in a later one.
        for height in [0.025, 0.5] {
            let mut simulation = Simulation::new(240);
            let [source, spray] = [system, System::default()].map(|system| simulation.add_system(system));
            let mut gun = Emitter::new(source);
            let mut splash = Emitter::new(spray);
            (gun.velocity, gun.lifetime) = ((Vec3::NEG_Y * 7.0).into(), lifetime..=lifetime);
            gun.motion = anim_math::Transform::from_translation(Vec3::Y * height).into();
            (splash.trigger, splash.inherit) = (Some(Trigger::new(source, event, 3)), 0.0);
            let idle = Surroundings::default()
                .with_emitter(splash)
                .with_emitter(gun)
                .with_collider(floor(Material::bouncing(1.0)));
            let mut firing = idle.clone();
            firing.emitters[1].bursts.push(Burst::new(0.25, 1));
            simulation.advance(&[firing]).unwrap();
            simulation.advance(&[&idle; 40]).unwrap();
            let heights = simulation.particles(spray).positions()[1];
            assert_eq!(heights.len(), 3, "{system:?}, {event:?}, from {height}");
            assert!(event == Event::Death || (heights[0] - 0.02).abs() < 1e-5, "{system:?}: {heights:?}");
        }
    }
}

#[test]
fn a_particle_that_dies_in_the_step_of_its_bounce_is_never_shown_inside_the_floor() {
    let start = Particle::new(Vec3::Y * 0.1, Vec3::NEG_Y).with_lifetime(0.95);
    let mut rig = Rig::at_rate(1, System::default(), [start]);
    let world = Surroundings::default().with_collider(floor(Material::bouncing(0.5)));
    let before = rig.simulation.snapshot(rig.system);
    assert!(rig.run(&world, 1).is_empty());
    let shown = before.interpolate(&rig.simulation.snapshot(rig.system), 0.9).particles;
    assert_near(shown[0].position.y, 0.1 + 0.9 * (0.48 - 0.1), 1e-5);
}
