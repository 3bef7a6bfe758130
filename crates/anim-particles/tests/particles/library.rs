use anim_math::{Random, Transform};
use anim_particles::*;

use crate::support::*;

#[test]
fn uneven_frames_take_the_same_steps_and_a_spike_is_capped() {
    let start = [Particle::new(Vec3::ZERO, Vec3::X)];
    let mut rig = Rig::new(System::default(), start);
    let frames = [0.016, 0.0, 0.001, 0.083, -1.0, f64::NAN, 100.0];
    assert_eq!(frames.map(|seconds| rig.simulation.update(&falling(), seconds).unwrap()), [3, 0, 1, 20, 0, 0, 60]);
    assert_eq!(rig.run(&falling(), 0), Rig::new(System::default(), start).run(&falling(), 84));
}

#[test]
fn an_update_spreads_an_emitters_motion_over_its_steps_and_loses_no_burst() {
    let mut rig = Rig::new(System::default(), []);
    let mut emitter = Emitter::new(rig.system);
    emitter.bursts.push(Burst::new(0.0, 3));
    assert_eq!(rig.simulation.update(&Surroundings::default().with_emitter(emitter.clone()), 0.0), Ok(0));
    (emitter.bursts, emitter.rate, emitter.inherit) = (Vec::new(), 100.0, 0.0);
    emitter.motion = Motion::between(Transform::IDENTITY, Transform::from_translation(Vec3::X));
    rig.simulation.update(&Surroundings::default().with_emitter(emitter), 0.1).unwrap();
    let particles = rig.run(&falling(), 0);
    assert_eq!(particles.len(), 13);
    particles.iter().for_each(|particle| assert_near(particle.position.x, 10.0 * particle.birth as f32, 1e-5));
}

#[test]
fn a_users_column_follows_its_particles_through_sorting_and_killing() {
    let mut rig = Rig::new(System::colliding(), lattice(&mut Random::new(1), 500, 0.03, 1.0));
    let particles = rig.simulation.particles_mut(rig.system);
    let tag = particles.add_column();
    particles.column_mut(tag).iter_mut().zip(0u16..).for_each(|(tag, id)| *tag = id.into());
    rig.run(&falling(), 20);
    let particles = rig.simulation.particles_mut(rig.system);
    assert!(particles.kill(ParticleId(7)) && !particles.kill(ParticleId(7)));
    particles.retain(|id, _| id.0 < 400);
    rig.run(&falling(), 20);
    let particles = rig.simulation.particles(rig.system);
    assert_eq!((particles.len(), particles.get(ParticleId(7))), (399, None));
    assert!(particles.ids().iter().zip(particles.column(tag)).all(|(id, &tag)| id.0 as f32 == tag));
}

#[test]
fn a_damaged_or_foreign_checkpoint_is_refused_and_changes_nothing() {
    let mut rig = Rig::new(System::colliding(), lattice(&mut Random::new(1), 50, 0.03, 1.0));
    let good = rig.simulation.checkpoint();
    let before = rig.run(&falling(), 5);
    let mut damaged = good.clone();
    damaged[100] ^= 1;
    for bad in [&damaged[..], &good[..good.len() - 1], &[], &Rig::new(System::default(), []).simulation.checkpoint()] {
        assert!(rig.simulation.restore(bad).is_err());
    }
    assert_eq!(rig.run(&falling(), 0), before);
}

#[test]
fn an_update_gives_true_velocities_whatever_the_rates_of_frames_and_steps() {
    for (steps_per_second, frames_per_second) in [(240, 144.0), (60, 144.0), (240, 50.0), (30, 1000.0)] {
        let mut rig =
            Rig::at_rate(steps_per_second, System::default(), [Particle::new(Vec3::new(0.5, 5.0, 0.0), Vec3::ZERO)]);
        for frame in 0..frames_per_second as u32 {
            let times = [frame, frame + 1].map(|frame| (f64::from(frame) / frames_per_second) as f32);
            let [from, to] = times.map(|time| Transform::from_translation(Vec3::X * time));
            let mut emitter = Emitter::new(rig.system);
            (emitter.rate, emitter.motion) = (100.0, Motion::between(from, to));
            let mut bat = Collider::new(Shape::Sphere { center: Vec3::Y * 5.0, radius: 0.1 }, Material::bouncing(1.0));
            bat.motion = emitter.motion;
            let world = Surroundings::default().with_emitter(emitter).with_collider(bat);
            rig.simulation.update(&world, 1.0 / frames_per_second).unwrap();
        }
        let particles = rig.simulation.snapshot(rig.system).particles;
        let now = rig.simulation.time() as f32;
        assert_close(particles[0].velocity, Vec3::X * 2.0, 5e-3);
        assert!(particles.len() > 95);
        for particle in &particles[1..] {
            assert_close(particle.velocity, Vec3::X, 5e-3);
            assert_near(particle.position.x, now, 5e-3);
        }
    }
}

#[test]
fn an_update_spreads_the_growth_of_a_collider_over_its_steps() {
    let mut rig = Rig::new(System::default(), [Particle::new(Vec3::X * 1.5, Vec3::ZERO)]);
    for frame in 0..50u8 {
        let mut balloon = floor(Material::bouncing(1.0));
        let radii = [0.0, 0.5, 1.0].map(|share| 1.0 + (f32::from(frame) + share) / 50.0);
        balloon.shape = Sampled(radii.map(|radius| Shape::Sphere { center: Vec3::ZERO, radius }));
        rig.simulation.update(&Surroundings::default().with_collider(balloon), 0.02).unwrap();
    }
    assert_close(rig.simulation.snapshot(rig.system).particles[0].velocity, Vec3::X * 2.0, 1e-3);
}

#[test]
fn a_game_moves_and_throws_a_particle_that_sleeps() {
    let world = falling().with_collider(floor(Material::default()));
    for system in [System::default(), System::colliding(), System::rolling()] {
        let mut rig = Rig::new(system, [0.0, 1.0].map(|x| Particle::new(Vec3::new(x, 0.02, 0.0), Vec3::ZERO)));
        rig.run(&world, 120);
        let particles = rig.simulation.particles_mut(rig.system);
        assert!(
            particles.set_position(ParticleId(0), Vec3::Y * 5.0)
                && particles.set_velocity(ParticleId(1), Vec3::Y * 9.8)
        );
        assert!(!particles.set_velocity(ParticleId(2), Vec3::X));
        let end = rig.run(&world, 120);
        assert_close(end[0].velocity, GRAVITY * 0.5, 1e-3);
        assert_close(end[1].velocity, GRAVITY * -0.5, 1e-3);
        assert_near(end[0].position.y, 5.0 - 4.9 * 0.25, 0.02);
    }
}

#[test]
fn a_hit_is_listed_once_with_its_place_and_its_impulse() {
    let wall = Collider::new(Shape::Box(cube(0.5)), Material::bouncing(0.5));
    let world = Surroundings::default().with_collider(floor(Material::default())).with_collider(wall);
    for system in [System::default(), System::colliding()] {
        let thrown = Particle::new(Vec3::new(1.0, 0.3, 0.1), Vec3::X * -4.0).with_mass(3.0);
        let mut rig = Rig::new(system.recording_hits(), [thrown]);
        rig.run(&world, 60);
        let &[hit] = rig.simulation.hits(rig.system) else { panic!("{:?}", rig.simulation.hits(rig.system)) };
        assert_eq!((hit.particle, hit.collider, hit.time), (ParticleId(0), 1, 29.0 / 240.0));
        assert_close(hit.point, Vec3::new(0.5, 0.3, 0.1), 1e-4);
        assert_close(hit.normal, Vec3::X, 1e-6);
        assert_close(hit.impulse, Vec3::X * 18.0, 1e-3);
        rig.run(&world, 1);
        assert!(rig.simulation.hits(rig.system).is_empty());
    }
}

#[test]
fn the_loads_on_the_colliders_are_the_momentum_that_the_particles_lost() {
    let ball = Collider::new(Shape::Sphere { center: Vec3::new(0.2, -0.5, 0.0), radius: 0.1 }, Material::default());
    let world = falling().with_collider(Collider::new(Shape::Room(cube(0.5)), Material::default())).with_collider(ball);
    for system in [System::default(), System::colliding(), System::rolling()] {
        let mut start = lattice(&mut Random::new(1), 400, 0.03, 1.0);
        start.iter_mut().for_each(|sphere| sphere.position.y += 0.2);
        let mut rig = Rig::new(system.recording_loads(), start);
        let momentum = |spheres: Vec<SnapshotParticle>| spheres.iter().map(|own| own.velocity * own.mass).sum::<Vec3>();
        let mut on_the_ball = Vec3::ZERO;
        // They land in the first half second, and mostly rest in the last.
        for _ in 0..4 {
            let lost = momentum(rig.run(&world, 0)) + GRAVITY * 400.0 * 0.5 - momentum(rig.run(&world, 120));
            let loads = rig.simulation.loads();
            assert_close(loads[0].impulse + loads[1].impulse, lost, 2e-3 * lost.length());
            on_the_ball += loads[1].impulse;
        }
        assert!(on_the_ball.y < -1.0, "{on_the_ball}");
    }
}
