//! Drag at any mass.

use anim_particles::*;

use crate::support::*;

fn systems() -> [System; 4] {
    [System::free(Integrator::Euler), System::default(), System::free(Integrator::Rk4), System::colliding()]
}

/// From a kilogram to a nanogram.
fn masses() -> impl Iterator<Item = f32> {
    (0..=36u8).map(|third| libm::powf(10.0, -f32::from(third) / 3.0))
}

#[test]
fn drag_never_reverses_a_particle_or_speeds_it_up() {
    let wind = Vec3::new(1.0, 0.0, 0.0);
    let both = |drag: Drag| [Drag::linear(0.3).in_wind(wind), drag];
    for drags in
        [[Drag::linear(1.0), Drag::default()], [Drag::quadratic(0.01), Drag::default()], both(Drag::quadratic(0.5))]
    {
        let air = drags.iter().fold(Surroundings::default(), |air, drag| air.with_force(drag.in_wind(wind)));
        for system in systems() {
            let start = masses()
                .zip(0u8..)
                .map(|(mass, row)| Particle::new(Vec3::Y * f32::from(row), Vec3::X * 50.0).with_mass(mass));
            let mut rig = Rig::new(system, start);
            let mut before = rig.run(&air, 0);
            for _ in 0..30 {
                let after = rig.run(&air, 1);
                for (before, after) in before.iter().zip(&after) {
                    let (old, new) = (before.velocity.x - wind.x, after.velocity.x - wind.x);
                    assert!(new > -1e-5 && new <= old + 1e-6, "{system:?}, {} kg: {old} became {new}", after.mass);
                }
                before = after;
            }
        }
    }
}

#[test]
fn a_particle_of_any_mass_falls_at_its_terminal_velocity() {
    for system in systems() {
        let light = || masses().skip(6);
        let start = || {
            light().zip(0u8..).map(|(mass, row)| Particle::new(Vec3::X * f32::from(row), Vec3::ZERO).with_mass(mass))
        };
        let linear = Rig::new(system, start()).run(&falling().with_force(Drag::linear(0.1)), 480);
        let quadratic = Rig::new(system, start()).run(&falling().with_force(Drag::quadratic(0.1)), 480);
        for ((linear, quadratic), mass) in linear.iter().zip(&quadratic).zip(light()) {
            assert_near(linear.velocity.y / (-98.0 * mass), 1.0, 1e-3);
            assert_near(quadratic.velocity.y / -(98.0 * mass).sqrt(), 1.0, 1e-2);
        }
    }
}

#[test]
fn dust_that_is_thrown_stops_in_the_right_distance() {
    for integrator in [Integrator::Euler, Integrator::SymplecticEuler, Integrator::Rk4] {
        let dust = Particle::new(Vec3::ZERO, Vec3::X * 20.0).with_mass(1e-4);
        let end =
            Rig::new(System::free(integrator), [dust]).run(&Surroundings::default().with_force(Drag::linear(1.0)), 24);
        assert_near(end[0].position.x, 20.0 * 1e-4, 1e-6);
    }
}

#[test]
fn dust_between_two_winds_settles_where_they_balance() {
    let air = Surroundings::default()
        .with_force(Drag::quadratic(4.0).in_wind(Vec3::X))
        .with_force(Drag::quadratic(1.0).in_wind(Vec3::X * -2.0));
    let end = Rig::new(System::default(), [Particle::new(Vec3::ZERO, Vec3::X * 0.7).with_mass(1e-8)]).run(&air, 10);
    assert_close(end[0].velocity, Vec3::ZERO, 1e-4);
}

#[test]
fn friction_holds_dust_in_a_wind_that_is_too_weak_to_move_it() {
    let wind = Drag::linear(1.0).in_wind(Vec3::X * 0.0039);
    let world = falling().with_force(wind).with_collider(floor(Material::default().with_friction(0.5)));
    for integrator in [Integrator::SymplecticEuler, Integrator::Rk4] {
        for mass in [1e-3, 3e-3, 1e-2] {
            let dust = Particle::new(Vec3::Y * 0.02, Vec3::ZERO).with_radius(0.02).with_mass(mass);
            assert_near(Rig::new(System::free(integrator), [dust]).run(&world, 480)[0].position.x, 0.0, 1e-6);
        }
    }
}
