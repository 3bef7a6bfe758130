//! `[trajectory]`.

use anim_document::{Name, join_path};
use anim_math::Vec3;
use anim_spacetime::{Flight, Knots, Waypoint};

use super::failure;
use crate::frames::LocalPose;
use crate::hierarchy::Hierarchy;
use crate::property::{Keyed, Reader, Values, number};
use crate::tables::task::Trajectory;
use crate::{PropertyId, Result};

/// A node's flight through waypoints with the least thrust.
#[derive(Debug)]
pub struct FlightTask {
    /// Its keys.
    pub table: Trajectory,
    /// The problem that those pose.
    pub flight: Flight,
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

    pub(super) fn outputs(&self) -> [PropertyId; 4] {
        [self.thrust.id(0), self.thrust.id(1), self.thrust.id(2), self.strength.id(0)]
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
        pose: &mut LocalPose<'_>,
        values: &mut Values<'_>,
    ) {
        hierarchy.move_to(self.table.node, Flight::state_at(knots, time).position.as_vec3(), pose, values);
    }
}
