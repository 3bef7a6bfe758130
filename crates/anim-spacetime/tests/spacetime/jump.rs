use std::cell::Cell;

use anim_math::glam::DVec2;
use anim_math::{DVec3, Random};
use anim_spacetime::{Clearance, Constraint, Contact, Jump, Link, OpenSpace, SolveError, World};

const FALLING: OpenSpace = OpenSpace::new(DVec3::new(0.0, -9.8, 0.0));

fn lamp(distance: f64, flight: f64) -> Jump {
    let parts = [
        ([0.0, 0.0], 0.5, [0.0, 0.015], 0.0),
        ([0.0, 0.045], 0.25, [-0.06, 0.11], 0.9),
        ([-0.125, 0.215], 0.25, [0.07, 0.1], 1.0),
        ([0.14, 0.2], 0.4, [0.06, -0.05], 0.7),
    ];
    let link = |(hinge, mass, center, limit): ([f64; 2], f64, [f64; 2], f64)| {
        let mut link = Link::new(hinge.into(), mass, center.into(), 0.004 * mass);
        (link.limits, link.outline) = (
            -limit..=limit,
            if limit == 0.0 { vec![DVec2::X * -0.12, DVec2::X * 0.12] } else { vec![DVec2::from(center) * 2.0] },
        );
        link
    };
    let contacts =
        vec![Contact::new(0.0..=0.6, DVec2::ZERO), Contact::new(0.6 + flight..=1.2 + flight, DVec2::X * distance)];
    Jump::new(parts.map(link).into(), -0.12..=0.12, contacts)
}

#[test]
fn it_converges_from_the_default_guess_for_seeded_distances_and_durations() {
    let mut random = Random::new(4);
    for _ in 0..6 {
        let flight = f64::from(random.between(0.25, 0.55));
        let distance = f64::from(random.between(-1.0, 1.8)) * flight;
        let solution = lamp(distance, flight)
            .solve(&FALLING, None, |_| ())
            .unwrap_or_else(|error| panic!("{distance} m in {flight} s: {error}"));
        assert!(Jump::state_at(&solution.knots, 0.62 + flight).position.distance(DVec2::X * distance) < 1e-9);
    }
}

/// Counts how often it is asked about obstacles, which is once for each link of each pose that is tried.
struct Counting(Cell<u32>);

impl World for Counting {
    fn gravity(&self, _: f64) -> DVec3 {
        FALLING.gravity
    }

    fn clearances(&self, _: DVec3, _: f64, _: f64, _: &mut dyn FnMut(Clearance)) {
        self.0.set(self.0.get() + 1);
    }
}

#[test]
fn a_near_task_is_solved_again_with_less_work_from_the_last_answer() {
    let first = lamp(0.5, 0.35).solve(&FALLING, None, |_| ()).unwrap();
    let [(cold, cold_work), (warm, warm_work)] = [None, Some(&first.knots)].map(|guess| {
        let world = Counting(Cell::new(0));
        (lamp(0.52, 0.35).solve(&world, guess, |_| ()).unwrap().effort, world.0.get())
    });
    assert!((warm / cold - 1.0).abs() < 0.05 && warm_work < cold_work, "{warm} {cold} {warm_work} {cold_work}");
}

#[test]
fn a_jump_on_ice_or_with_weak_joints_is_refused() {
    let mut icy = lamp(0.8, 0.3);
    let mut weak = lamp(0.5, 0.4);
    icy.friction = 0.01;
    weak.links.iter_mut().for_each(|link| link.strength = 0.2);
    for (jump, likely) in [(icy, Constraint::Friction), (weak, Constraint::Torque)] {
        let Err(SolveError::Unmet(unmet)) = jump.solve(&FALLING, None, |_| ()) else {
            panic!("{likely:?} should fail")
        };
        assert!(unmet.constraint == likely && unmet.amount > 0.1, "{unmet}");
    }
}
