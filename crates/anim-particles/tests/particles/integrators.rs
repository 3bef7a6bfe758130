use anim_math::Random;
use anim_particles::*;
use proptest::prelude::*;

use crate::support::*;

const ORDERS: [(Integrator, f32); 3] =
    [(Integrator::Euler, 1.0), (Integrator::SymplecticEuler, 1.0), (Integrator::Rk4, 4.0)];

/// The order that the errors at `rate` and at twice that show.
fn order(rate: u32, error: impl Fn(u32) -> f32) -> f32 {
    libm::log2f(error(rate) / error(2 * rate))
}

proptest! {
    #![proptest_config(config(16))]

    #[test]
    fn each_integrator_has_its_order_under_linear_drag(seed in any::<u64>(), mass in 0.8f32..1.2) {
        let start = Particle::new(Vec3::ZERO, Random::new(seed).in_cube() * 3.0).with_mass(mass);
        let air = falling().with_force(Drag::linear(2.0));
        let rate = 2.0 / mass;
        let want = GRAVITY / rate + (start.velocity - GRAVITY / rate) * libm::expf(-rate);
        for (integrator, expected) in ORDERS {
            let error = |steps| Rig::at_rate(steps, System::free(integrator), [start]).run(&air, steps as usize)[0].velocity.distance(want);
            assert_near(order(if expected > 1.0 { 4 } else { 40 }, error), expected, 0.45);
        }
    }

    #[test]
    fn each_integrator_has_its_order_on_an_orbit_of_two_bodies(turn in 1f32..2.0) {
        let pull = Surroundings::default().with_force(Gravitation::new(turn * turn / 2.0, 0.0));
        let bodies = [0.5, -0.5].map(|side| Particle::new(Vec3::X * side, Vec3::Y * side * turn));
        let want = Vec3::new(libm::cosf(turn), libm::sinf(turn), 0.0) * 0.5;
        for (integrator, expected) in ORDERS {
            let error = |steps| Rig::at_rate(steps, System::free(integrator), bodies).run(&pull, steps as usize)[0].position.distance(want);
            assert_near(order(if expected > 1.0 { 4 } else { 40 }, error), expected, 0.5);
        }
    }

    #[test]
    fn the_linear_path_agrees_with_the_general_one(seed in any::<u64>()) {
        let mut random = Random::new(seed);
        let start: Vec<_> = (0..37).map(|_| Particle::new(random.in_cube(), random.in_cube()).with_mass(random.between(0.5, 2.0))).collect();
        let gusts = |times: [f32; 3]| {
            let mut air = falling();
            air.forces.push(Acting::new(Sampled(times.map(|t| Drag::linear(1.0 + t).in_wind(Vec3::X * t).into())), Affects::All));
            air
        };
        for (integrator, _) in ORDERS {
            let linear = Rig::new(System::free(integrator), start.clone()).run_with(100, gusts);
            let general = Rig::new(System::free(integrator), start.clone()).run_with(100, |t| gusts(t).with_force(Attractor::new(Vec3::ZERO, 0.0)));
            linear.iter().zip(general).for_each(|(a, b)| assert_close(a.position, b.position, 1e-5));
        }
    }
}

#[test]
fn euler_moves_by_the_old_velocity_and_symplectic_euler_by_the_new() {
    for (integrator, fallen) in [(Integrator::Euler, 6.0), (Integrator::SymplecticEuler, 10.0), (Integrator::Rk4, 8.0)]
    {
        let end =
            Rig::at_rate(1, System::free(integrator), [Particle::new(Vec3::ZERO, Vec3::ZERO)]).run(&falling(), 4)[0];
        assert_close(end.position, GRAVITY * fallen, 1e-4);
    }
}

#[test]
fn drag_decays_by_elapsed_time_whatever_the_rate() {
    for rate in [30, 240, 1000] {
        let air = Surroundings::default().with_force(Drag::linear(2.0));
        let end = Rig::at_rate(rate, System::free(Integrator::Rk4), [Particle::new(Vec3::ZERO, Vec3::X)])
            .run(&air, rate as usize)[0];
        assert_near(end.velocity.x, libm::expf(-2.0), 1e-5);
    }
}

/// Drag that is below zero multiplies a particle's speed at every step.
#[test]
fn a_blow_up_gives_its_time_however_steps_are_batched_and_the_dead_do_not_count() {
    let runaway = Surroundings::default().with_force(Drag::linear(-1e5));
    let outcome = |batch: usize, lifetime: f32| {
        let mut rig =
            Rig::new(System::free(Integrator::Euler), [Particle::new(Vec3::ZERO, Vec3::X).with_lifetime(lifetime)]);
        (0..60 / batch).try_for_each(|_| rig.simulation.advance(&vec![&runaway; batch]))
    };
    assert!(matches!(outcome(1, 9.0), Err(SimulationError::BlowUp { time, .. }) if time == 15.0 / 240.0));
    assert_eq!(outcome(30, 9.0), outcome(1, 9.0));
    assert_eq!(outcome(30, 0.03), Ok(()));
}

#[test]
fn a_particle_that_flies_out_of_range_blows_up_at_one_time_however_steps_are_batched() {
    let outcome = |batch: usize| {
        let mut rig = Rig::new(System::default(), [Particle::new(Vec3::X * 3e38, Vec3::X * 3e38)]);
        (0..60 / batch).try_for_each(|_| rig.simulation.advance(&vec![falling(); batch]))
    };
    assert!(matches!(outcome(1), Err(SimulationError::BlowUp { time, .. }) if time == 33.0 / 240.0));
    assert_eq!(outcome(60), outcome(1));
}

#[test]
fn a_batch_misses_no_touch_that_single_steps_find() {
    let mut random = Random::new(8);
    // Pulled away from the plane, so that many dip to it and are clear again within a few steps.
    let tilted =
        Collider::new(Shape::Plane { point: Vec3::ZERO, normal: Vec3::new(0.3, 1.0, 0.0) }, Material::default());
    let world = Surroundings::default()
        .with_force(Force::Gravity(Vec3::Y * 300.0))
        .with_force(Drag::linear(5.0))
        .with_collider(tilted);
    let particle = |_| {
        Particle::new(Vec3::Y * random.between(0.02, 0.1), random.in_cube() * 6.0).with_mass(random.between(0.02, 1.0))
    };
    let start: Vec<_> = (0..3000).map(particle).collect();
    for (integrator, _) in ORDERS {
        let mut batched = Rig::new(System::free(integrator), start.clone());
        let mut single = Rig::new(System::free(integrator), start.clone());
        assert!(Some(batched.run(&world, 16)) == (0..16).map(|_| single.run(&world, 1)).last());
    }
}

#[test]
fn the_first_blow_up_is_reported_however_steps_are_batched() {
    // The newborn is lighter, so it blows up sooner, and within the same batch.
    let outcome = |batch: usize| {
        let mut rig = Rig::new(System::default(), [Particle::new(Vec3::ZERO, Vec3::X)]);
        let mut emitter = Emitter::new(rig.system);
        let air = Surroundings::default().with_force(Drag::linear(-24_000.0));
        (emitter.velocity, emitter.mass) = (Vec3::X.into(), 1e-6..=1e-6);
        let mut steps = vec![air.with_emitter(emitter); 32];
        steps[2].emitters[0].bursts.push(Burst::new(0.0, 1));
        steps.chunks(batch).try_for_each(|steps| rig.simulation.advance(steps)).unwrap_err()
    };
    assert_eq!(outcome(32), outcome(1));
}

#[test]
fn a_particle_that_blows_up_as_it_dies_is_shown_where_it_last_made_sense() {
    let mut rig = Rig::at_rate(1, System::default(), [Particle::new(Vec3::ZERO, Vec3::X * 1e30).with_lifetime(0.9)]);
    let before = rig.simulation.snapshot(rig.system);
    rig.run(&Surroundings::default().with_force(Drag::linear(-1e20)), 1);
    assert!(before.interpolate(&rig.simulation.snapshot(rig.system), 0.5).particles[0].position.is_finite());
}
