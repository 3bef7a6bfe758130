use anim_math::{DVec3, Random};
use anim_spacetime::{Clearance, Constraint, Flight, OpenSpace, Solution, SolveError, Waypoint, World};

const FALLING: OpenSpace = OpenSpace::new(DVec3::new(0.0, -9.8, 0.0));

/// Balls above a floor at -3.
struct Balls(Vec<(DVec3, f64)>);

impl World for Balls {
    fn gravity(&self, _: f64) -> DVec3 {
        FALLING.gravity
    }

    fn clearances(&self, point: DVec3, _: f64, reach: f64, visit: &mut dyn FnMut(Clearance)) {
        let balls = self
            .0
            .iter()
            .map(|&(center, radius)| (point.distance(center) - radius, (point - center).normalize_or(DVec3::X)));
        for (obstacle, (distance, normal)) in
            [(point.y + 3.0, DVec3::Y)].into_iter().chain(balls).enumerate().filter(|own| own.1.0 < reach)
        {
            let mut clearance = Clearance::new(obstacle, distance, normal);
            clearance.is_endless = obstacle == 0;
            visit(clearance);
        }
    }
}

fn rest_to_rest(goal: DVec3) -> Flight {
    Flight::new(
        2.0,
        [(0.0, DVec3::ZERO), (2.0, goal)].map(|(time, place)| Waypoint::new(time, place).moving(DVec3::ZERO)).into(),
    )
}

fn path(solution: &Solution) -> impl Iterator<Item = (f64, anim_spacetime::FlightState)> {
    (0..=1000).map(|step| f64::from(step) / 500.0).map(|time| (time, Flight::state_at(&solution.knots, time)))
}

#[test]
fn from_rest_to_rest_it_flies_a_cubic() {
    let goal = DVec3::new(4.0, 1.0, -2.0);
    let solution = rest_to_rest(goal).solve(&FALLING, |_| ()).unwrap();
    for (time, state) in path(&solution) {
        assert!(state.position.distance(goal * (0.75 * time * time - 0.25 * time * time * time)) < 1e-3);
        assert!(state.thrust.distance((goal * 1.5 * (1.0 - time) - FALLING.gravity) * 2.0) < 0.12);
    }
    assert!((solution.effort / (4.0 * (1.5 * goal.length_squared() + 2.0 * 9.8 * 9.8)) - 1.0).abs() < 1e-4);
    assert_eq!(Solution::from_bytes(&solution.to_bytes()), Some(solution));
}

#[test]
fn through_free_waypoints_it_flies_the_natural_spline() {
    let waypoints =
        [0.0, 1.0, 0.0].into_iter().zip(0..).map(|(height, time)| Waypoint::new(time.into(), DVec3::Y * height));
    let solution = Flight::new(1.0, waypoints.collect()).solve(&OpenSpace::new(DVec3::ZERO), |_| ()).unwrap();
    assert!(
        (Flight::state_at(&solution.knots, 0.5).position.y - 0.6875).abs() < 1e-3
            && (solution.effort - 6.0).abs() < 0.01
    );
}

#[test]
fn a_thrust_limit_is_kept_or_missed_by_what_bang_bang_would_need() {
    let mut flight = rest_to_rest(DVec3::X * 4.0);
    let weightless = OpenSpace::new(DVec3::ZERO);
    flight.most_thrust = 9.0;
    let solution = flight.solve(&weightless, |_| ()).unwrap();
    assert!(path(&solution).all(|(_, state)| state.thrust.length() < 9.001) && solution.effort > 96.5);
    flight.most_thrust = 5.0;
    let Err(SolveError::Unmet(unmet)) = flight.solve(&weightless, |_| ()) else { panic!("8 N are needed") };
    assert!(unmet.constraint == Constraint::Thrust && (unmet.amount - 3.0).abs() < 0.02, "{unmet}");
}

#[test]
fn it_just_clears_a_ball_that_is_squarely_in_the_way() {
    let solution = rest_to_rest(DVec3::X * 4.0).solve(&Balls(vec![(DVec3::X * 2.0, 1.0)]), |_| ()).unwrap();
    let nearest = path(&solution).map(|(_, state)| state.position.distance(DVec3::X * 2.0)).fold(f64::MAX, f64::min);
    // Two cubics over the top would need 24 more.
    assert!(
        (nearest - 1.0).abs() < 2e-3 && solution.effort / 4.0 - 2.0 * 9.8 * 9.8 < 24.0 + 25.0,
        "{nearest} {}",
        solution.effort
    );
}

#[test]
fn it_finds_a_way_through_seeded_fields_of_balls() {
    for seed in 0..12 {
        let mut random = Random::new(seed);
        let ball = |index: u8| {
            (DVec3::X * f64::from(2 + 2 * index) + random.in_cube().as_dvec3() * 0.5, random.between(0.1, 1.2).into())
        };
        let balls = Balls((0..4).map(ball).collect());
        let solution =
            rest_to_rest(DVec3::X * 10.0).solve(&balls, |_| ()).unwrap_or_else(|error| panic!("{seed}: {error}"));
        assert!(
            path(&solution).all(|(_, state)| balls
                .0
                .iter()
                .all(|&(center, radius)| state.position.distance(center) > radius - 3e-3)),
            "{seed}"
        );
    }
}

#[test]
fn it_stays_above_a_floor_and_a_waypoint_below_it_is_named() {
    let mut dive = rest_to_rest(DVec3::X);
    dive.waypoints[0].velocity = Some(DVec3::NEG_Y * 20.0);
    let lowest =
        path(&dive.solve(&Balls(Vec::new()), |_| ()).unwrap()).map(|(_, state)| state.position.y).fold(0.0, f64::min);
    assert!((lowest + 3.0).abs() < 2e-3, "{lowest}");
    let Err(SolveError::Unmet(unmet)) = rest_to_rest(DVec3::NEG_Y * 4.0).solve(&Balls(Vec::new()), |_| ()) else {
        panic!("it ends below")
    };
    assert_eq!((unmet.constraint, unmet.time, unmet.amount), (Constraint::Clearance, 2.0, 1.0));
}
