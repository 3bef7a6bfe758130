//! `[trajectory]`.

use anim_math::{Transform, Vec3};
use anim_spacetime::{Flight, Knots, Solution, Waypoint};

use super::stage::Stage;
use super::{Desk, Task, failure};
use crate::document::join_path;
use crate::property::{Keyed, Name, Reader, Values, number};
use crate::scene::Hierarchy;
use crate::tables::task::Trajectory;
use crate::{Result, Scene};

#[derive(Debug)]
pub(crate) struct FlightTask {
    pub(crate) table: Trajectory,
    flight: Flight,
    thrust: Keyed<Vec3>,
    strength: Keyed<f32>,
}

impl FlightTask {
    pub(super) fn new(name: &Name, table: Trajectory, reader: &mut Reader) -> Result<Self> {
        let waypoints = table.waypoints.iter().map(|own| {
            own.velocity.iter().fold(Waypoint::new(own.time, own.position.as_dvec3()), |point, velocity| {
                point.moving(velocity.as_dvec3())
            })
        });
        let mut flight = Flight::new(table.mass, waypoints.collect());
        flight.waypoints.sort_by(|a, b| a.time.total_cmp(&b.time));
        (flight.most_thrust, flight.radius, flight.rate) = (table.max_thrust, table.radius, table.rate);
        flight.check().map_err(|error| failure(name, &error, |_, _| None))?;
        let path = join_path("trajectory", &name.text);
        let thrust = number(0.0).keyed(
            None,
            &format!("{path}.thrust"),
            " The jet's force in the world, in newtons. It is solved for.",
            reader,
        )?;
        let strength = number(0.0).keyed(None, &format!("{path}.strength"), " The length of the thrust.", reader)?;
        Ok(Self { table, flight, thrust, strength })
    }

    pub(super) fn solve(&self, scene: &Scene, task: &Task, desk: &mut Desk<'_>) -> Result<Solution> {
        let times = [0, self.flight.waypoints.len() - 1].map(|end| self.flight.waypoints[end].time);
        let stage = Stage::new(scene, self.table.node, times)?;
        let inputs = format!("{:?} {}", self.flight, stage.digest);
        let outcome = desk.answer((&task.table(), &inputs), |_, on_progress| self.flight.solve(&stage, on_progress))?;
        outcome.map_err(|error| failure(&task.name, &error, |_, obstacle| stage.name(obstacle)))
    }

    pub(super) fn set_thrust(&self, knots: &Knots, time: f64, values: &mut Values<'_>) {
        let thrust = Flight::state_at(knots, time).thrust;
        (0..3).for_each(|axis| values.set(self.thrust.id(axis), thrust[axis]));
        values.set(self.strength.id(0), thrust.length());
    }

    pub(super) fn place(
        &self,
        knots: &Knots,
        time: f64,
        hierarchy: &Hierarchy,
        pose: &mut [Transform],
        values: &mut Values<'_>,
    ) {
        hierarchy.move_to(self.table.node, Flight::state_at(knots, time).position.as_vec3(), pose, values);
    }
}
