use std::sync::Arc;

use anim_math::Random;
use anim_particles::*;
use proptest::prelude::*;

use crate::support::*;

/// The acceleration of each particle, from one explicit step of a second.
fn accelerations(force: impl Into<Force>, particles: &[Particle]) -> Vec<Vec3> {
    let after = Rig::at_rate(1, System::free(Integrator::Euler), particles.to_vec())
        .run(&Surroundings::default().with_force(force), 1);
    after.iter().zip(particles).map(|(after, before)| after.velocity - before.velocity).collect()
}

fn at(force: impl Into<Force>, position: Vec3) -> Vec3 {
    accelerations(force, &[Particle::new(position, Vec3::ZERO)])[0]
}

#[test]
fn local_forces_follow_their_formulas() {
    let mut attractor = Attractor::new(Vec3::X, 250.0);
    attractor.softening = 3.0;
    assert_close(at(attractor, Vec3::new(1.0, 4.0, 0.0)), Vec3::NEG_Y * 8.0, 1e-5);

    let mut vortex = Vortex::new(Vec3::ZERO, Vec3::Y * 7.0, 5.0);
    vortex.pull = 10.0;
    assert_close(at(vortex, Vec3::new(2.0, 9.0, 0.0)), Vec3::new(-8.0, 0.0, -4.0), 1e-5);

    let jet = Jet::new(Vec3::ZERO, Vec3::Y * 8.0);
    assert_close(at(jet, Vec3::new(0.125, 1.0, 0.0)), Vec3::Y * 3.0, 1e-5);
    for outside in [Vec3::NEG_Y * 0.1, Vec3::Y * 2.1, Vec3::new(0.3, 0.5, 0.0)] {
        assert_eq!(at(jet, outside), Vec3::ZERO);
    }
}

#[test]
fn quadratic_drag_gives_the_terminal_speed_relative_to_the_wind() {
    let air = falling().with_force(Drag::quadratic(0.4).in_wind(Vec3::X));
    let end = Rig::new(System::default(), [Particle::new(Vec3::ZERO, Vec3::ZERO).with_mass(2.0)]).run(&air, 2400)[0];
    assert_close(end.velocity, Vec3::new(1.0, -7.0, 0.0), 1e-3);
}

#[test]
fn turbulence_has_its_strength_and_no_divergence() {
    let eddies = Turbulence::new(3.0, 2.0);
    let mut random = Random::new(1);
    let places: Vec<_> = (0..4000).map(|_| Particle::new(random.in_cube() * 40.0, Vec3::ZERO)).collect();
    let mean_square = accelerations(eddies, &places).iter().map(|a| a.length_squared()).sum::<f32>() / 4000.0;
    assert_near(mean_square.sqrt(), 3.0, 0.2);
    for point in (0..20).map(|_| random.in_cube() * 3.0) {
        let slope = |axis: usize| {
            (at(eddies, point + Vec3::AXES[axis] * 0.005) - at(eddies, point - Vec3::AXES[axis] * 0.005))[axis] / 0.01
        };
        assert_near((0..3).map(slope).sum(), 0.0, 0.01);
    }
}

#[test]
fn a_custom_force_is_asked_at_each_stage() {
    let spring = |input: &ForceInput<'_>, [x, y, _]: [&mut [f32]; 3]| {
        x.iter_mut().zip(input.positions[0]).for_each(|(acceleration, position)| *acceleration -= 4.0 * position);
        y.iter_mut().for_each(|acceleration| *acceleration += 6.0 * input.time as f32);
    };
    let world = Surroundings::default().with_force(Force::Custom(Arc::new(spring)));
    let end = Rig::at_rate(30, System::free(Integrator::Rk4), [Particle::new(Vec3::X, Vec3::ZERO)]).run(&world, 30)[0];
    assert_close(end.position, Vec3::new(libm::cosf(2.0), 1.0, 0.0), 1e-5);
}

#[test]
fn a_force_acts_only_on_the_systems_that_it_lists_and_between_them() {
    let mut simulation = Simulation::new(1);
    let systems = [0.0, 1.0, 2.0].map(|x| {
        let system = simulation.add_system(System::default());
        simulation.spawn(system, Particle::new(Vec3::X * x, Vec3::ZERO).with_mass(1.0 + x)).unwrap();
        system
    });
    let mut world = Surroundings::default().with_force(Gravitation::new(4.0, 0.0));
    world.forces[0].affects = Affects::Only([systems[0], systems[2]].into());
    simulation.advance(&[world]).unwrap();
    assert_eq!(systems.map(|system| simulation.particles(system).velocities()[0][0]), [3.0, 0.0, -1.0]);
}

#[test]
fn gravitation_works_in_the_metres_and_kilograms_of_the_solar_system() {
    let sun = (0.0, 1.989e30);
    let planets = [(1.496e11, 5.972e24), (4.495e12, 1.024e26), (2e13, 1.0)];
    let bodies =
        [sun].into_iter().chain(planets).map(|(x, mass)| Particle::new(Vec3::X * x, Vec3::ZERO).with_mass(mass));
    let bodies: Vec<Particle> = bodies.collect();
    for method in [GravitationMethod::Direct, GravitationMethod::Tree] {
        let got = accelerations(Gravitation::new(6.674e-11, 0.0).by(method), &bodies);
        for (got, (x, _)) in got[1..].iter().zip(planets) {
            assert_near(got.x / (-1.3275e20 / (x * x)), 1.0, 1e-3);
        }
    }
}

#[test]
fn the_tree_keeps_its_error_where_pulls_nearly_cancel() {
    let ring = |share: f32| {
        Vec3::new(libm::cosf(share * std::f32::consts::TAU), 0.0, libm::sinf(share * std::f32::consts::TAU))
    };
    for (place, count) in [(&ring as &dyn Fn(f32) -> Vec3, 6000u16), (&|share| Vec3::X * share, 2500)] {
        let bodies: Vec<_> =
            (0..count).map(|index| Particle::new(place(f32::from(index) / f32::from(count)), Vec3::ZERO)).collect();
        let [want, got] = [GravitationMethod::Direct, GravitationMethod::Tree]
            .map(|by| accelerations(Gravitation::new(1e-4, 0.01).by(by), &bodies));
        let close = want.iter().zip(got).filter(|(want, got)| want.distance(*got) < 5e-3 * want.length()).count();
        assert!(close > bodies.len() / 2, "{close} of {count}");
    }
}

proptest! {
    #![proptest_config(config(8))]

    #[test]
    fn gravitation_matches_brute_force(seed in any::<u64>(), count in 1000..20_000) {
        let mut random = Random::new(seed);
        let clouds: [fn(&mut Random) -> Vec3; 4] = [
            |random| random.in_cube(),
            |random| random.in_cube() * Vec3::new(1.0, 0.01, 1.0),
            |random| random.in_cone(-1.0) / (libm::powf(random.between(0.001, 0.99), -2.0 / 3.0) - 1.0).sqrt(),
            |random| random.in_cube() + (random.in_cube() * 1.2).trunc() * 1e3,
        ];
        for cloud in clouds {
            let bodies: Vec<_> = (0..count).map(|_| Particle::new(cloud(&mut random), Vec3::ZERO).with_mass(random.between(0.5, 1.5))).collect();
            let exact = |target: &Particle| {
                let pulls = bodies.iter().map(|source| {
                    let r = (source.position - target.position).as_dvec3();
                    r * f64::from(source.mass) / libm::pow(r.length_squared() + 1e-4, 1.5)
                });
                pulls.sum::<anim_math::DVec3>().as_vec3() * 2e-3
            };
            let want: Vec<Vec3> = bodies[..100].iter().map(exact).collect();
            for (method, median, worst) in [(GravitationMethod::Direct, 1e-5, 1e-3), (GravitationMethod::Tree, 5e-3, 6e-2)] {
                let got = accelerations(Gravitation::new(2e-3, 0.01).by(method), &bodies);
                let mut errors: Vec<f32> = want.iter().zip(got).map(|(want, got)| want.distance(got) / want.length()).collect();
                errors.sort_by(f32::total_cmp);
                prop_assert!(errors[50] < median && errors[98] < worst, "{method:?}: {} and {}", errors[50], errors[98]);
            }
        }
    }

    #[test]
    fn flocking_matches_brute_force(seed in any::<u64>(), spread in 2f32..30.0) {
        let mut random = Random::new(seed);
        let mut flock = Flock::default();
        (flock.separation, flock.cohesion, flock.alignment) = (1.0, 0.0, 0.0);
        let birds: Vec<_> = (0..500).map(|_| Particle::new(random.in_cube() * Vec3::new(spread, 2.0, 2.0), Vec3::ZERO)).collect();
        for (bird, got) in birds.iter().zip(accelerations(flock, &birds)) {
            let push = |other: &Particle| {
                let away = bird.position - other.position;
                away.normalize_or_zero() * (1.0 - 2.0 * away.length()).max(0.0)
            };
            assert_close(got, birds.iter().map(push).sum(), 1e-4);
        }
    }
}

#[test]
fn a_flock_lines_up_heads_for_its_goal_and_flies_round_an_obstacle() {
    let mut random = Random::new(2);
    let mut flock = Flock::default();
    (flock.goal, flock.seeking) = (Vec3::X * 100.0, 2.0);
    let rock = Collider::new(Shape::Sphere { center: Vec3::X * 8.0, radius: 1.0 }, Material::default());
    let sky = Surroundings::default().with_force(flock).with_collider(rock);
    let mut rig =
        Rig::at_rate(60, System::default(), (0..100).map(|_| Particle::new(random.in_cube(), random.in_cube())));
    for _ in 0..400 {
        assert!(rig.run(&sky, 1).iter().all(|bird| bird.position.distance(Vec3::X * 8.0) > 1.1));
    }
    let birds = rig.run(&sky, 0);
    assert!(birds.iter().all(|bird| bird.position.x > 10.0 && bird.velocity.normalize().x > 0.9));
}
