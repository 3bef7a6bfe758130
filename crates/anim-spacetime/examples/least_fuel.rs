//! A rocket lifts off, passes a point and lands, on the least fuel. Then it is given a jet that is too weak.

use anim_math::DVec3;
use anim_spacetime::{Flight, OpenSpace, SolveError, Waypoint};

fn main() -> Result<(), SolveError> {
    let earth = OpenSpace::new(DVec3::NEG_Y * 9.8);
    // A waypoint with no velocity leaves that to the solver.
    let waypoints = vec![
        Waypoint::new(0.0, DVec3::ZERO).moving(DVec3::ZERO),
        Waypoint::new(1.0, DVec3::new(1.0, 3.0, 0.0)),
        Waypoint::new(2.0, DVec3::X * 4.0).moving(DVec3::ZERO),
    ];
    let mut flight = Flight::new(2.0, waypoints);

    let solution = flight.solve(&earth, |_| ())?;
    for time in (0..=8).map(|quarter| f64::from(quarter) / 4.0) {
        let state = Flight::state_at(&solution.knots, time);
        println!("{time:.2} s: at {:.2}, with a thrust of {:.1} N", state.position, state.thrust.length());
    }

    // This cannot even lift its 2 kg.
    flight.most_thrust = 15.0;
    if let Err(error) = flight.solve(&earth, |_| ()) {
        println!("with at most 15 N: {error}");
    }
    Ok(())
}
