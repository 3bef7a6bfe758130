//! The scene's forces on free bodies.

use anim_math::Vec3;
use anim_particles::{Force, Particle};
use rapier3d::prelude::{PhysicsWorld, RigidBodyHandle};

use super::{BlowUp, Record, Zoom};
use crate::Step;

/// A sleeping body wakes when the force on it has changed by this share.
const WAKING: f32 = 1e-3;

/// Gives each free body the forces at its centre of mass, and its load.
pub(super) fn push(
    physics: &mut PhysicsWorld,
    bodies: &[RigidBodyHandle],
    records: &[Record],
    Zoom(zoom): Zoom,
    step: &Step,
) -> Result<(), BlowUp> {
    let probe = |&handle: &RigidBodyHandle| {
        Particle::new(physics.bodies[handle].center_of_mass() / zoom, physics.bodies[handle].linvel() / zoom)
    };
    let probes: Vec<Particle> = bodies.iter().map(probe).collect();
    // Each body's acceleration, and the force and coefficient of its drag.
    let mut sums = vec![(Vec3::ZERO, Vec3::ZERO, 0.0); bodies.len()];
    for (force, chosen) in &step.forces {
        let accelerations = Force::accelerations([force], step.time, &probes);
        for (index, sum) in
            sums.iter_mut().enumerate().filter(|(index, _)| chosen.as_ref().is_none_or(|chosen| chosen.contains(index)))
        {
            if let Force::Drag(drag) = force {
                (sum.1, sum.2) = (
                    sum.1 + accelerations[index],
                    sum.2 + drag.linear + drag.quadratic * drag.wind.distance(probes[index].velocity),
                );
            } else {
                sum.0 += accelerations[index];
            }
        }
    }
    for (index, (&handle, (acceleration, drag, coefficient))) in bodies.iter().zip(sums).enumerate() {
        let seconds = physics.integration_parameters.dt;
        let body = &mut physics.bodies[handle];
        let mass = body.mass();
        // Drag is by backward Euler, so that no body is too light for it.
        let outside = (acceleration + drag / (mass + coefficient * seconds)) * (mass * zoom);
        let force = outside + records[index].load.linear + records[index].lift;
        if !body.is_dynamic() || (body.is_sleeping() && force.distance(body.user_force()) <= WAKING * outside.length())
        {
            continue;
        }
        if body.is_sleeping() {
            body.wake_up(true);
        }
        body.reset_forces(false);
        body.reset_torques(false);
        body.add_force(Some(force).filter(|force| force.is_finite()).ok_or(BlowUp(index))?, false);
        body.add_torque(records[index].load.angular, false);
    }
    Ok(())
}
