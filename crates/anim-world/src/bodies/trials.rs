//! A step as the particle engine is told of it, and the corrections that come back.

use anim_math::{Mat3, Rotation, Vec3};
use anim_particles::{Correction, Screw, Support, Trial};
use rapier3d::prelude::{self as rapier, ImpulseJoint, JointAxesMask, RigidBody, RigidBodyHandle};

use super::{BlowUp, Bodies, RESTING_SPEED, bulk};

/// A sleeping body wakes at a correction of this many times the speed at which it fell asleep.
const WAKING: f32 = 4.0;

/// How a body began a step.
pub(super) struct Outset {
    center: Vec3,
    rotation: Rotation,
    velocity: Screw,
}

impl Outset {
    pub(super) fn of(body: &RigidBody) -> Self {
        Self {
            center: body.position() * body.local_center_of_mass(),
            rotation: Rotation::from_xyzw_or_identity(body.rotation().to_array()),
            velocity: Screw { linear: body.linvel(), angular: body.angvel() },
        }
    }
}

impl Bodies {
    /// The last step of a body, if it is free.
    pub(crate) fn trial(&self, index: usize) -> Option<Trial> {
        let handle = *self.own_handles().get(index)?;
        let body = Some(&self.physics.bodies[handle]).filter(|body| body.is_dynamic())?;
        let (start, end) = (self.outsets.get(index)?, Outset::of(body));
        let axes = start.rotation.to_matrix();
        let inertia: Mat3 = body.mass_properties().local_mprops.reconstruct_inertia_matrix();
        let turn = if start.rotation == end.rotation {
            Vec3::ZERO
        } else {
            (end.rotation * start.rotation.inverse()).to_scaled_axis()
        };
        let mut supports = self.contacts_of(handle, end.center);
        supports.extend(self.joints_of(handle, end.center));
        Some(
            self.zoom.undo(Trial {
                mass: body.mass(),
                volume: self.records[index].volume,
                radius: 0.5 * self.records[index].size,
                is_convex: self.records[index].is_convex != 0,
                samples: self.samples[index]
                    .get_or_init(|| bulk::samples(&self.physics, handle).iter().map(|&own| own / self.zoom.0).collect())
                    .clone(),
                rotation: start.rotation,
                inertia: axes * inertia * axes.transpose(),
                center: start.center,
                travel: Screw { linear: end.center - start.center, angular: turn },
                velocities: [start.velocity, end.velocity],
                load: self.records[index].load,
                supports,
            }),
        )
    }

    fn is_free(&self, handle: Option<RigidBodyHandle>) -> bool {
        handle.is_some_and(|own| self.physics.bodies[own].is_dynamic())
    }

    /// Its contacts with what is keyed or fixed.
    fn contacts_of(&self, handle: RigidBodyHandle, center: Vec3) -> Vec<Support> {
        let physics = &self.physics;
        let mut supports = Vec::new();
        for pair in physics.bodies[handle].colliders().iter().flat_map(|&own| physics.contact_pairs_with(own)) {
            let manifolds = pair.solver_manifolds().iter().map(|own| &own.data);
            let count: usize = manifolds.clone().map(|own| own.solver_contacts.len()).sum();
            let force = pair.total_impulse_magnitude() / (count as f32 * physics.integration_parameters.dt);
            for data in manifolds.filter(|own| !(self.is_free(own.rigid_body1) && self.is_free(own.rigid_body2))) {
                for contact in &data.solver_contacts {
                    let (first, second) = data.solver_contact_world_points(contact, &physics.bodies);
                    let (point, normal) =
                        if data.rigid_body1 == Some(handle) { (first, -data.normal) } else { (second, data.normal) };
                    let other = if data.rigid_body1 == Some(handle) { data.rigid_body2 } else { data.rigid_body1 };
                    let velocity = other.map_or(Vec3::ZERO, |own| physics.bodies[own].velocity_at_point(point));
                    let gap = (second - first).dot(data.normal);
                    supports.push(Support {
                        arm: point - center,
                        normal,
                        gap,
                        force,
                        velocity,
                        friction: data.friction,
                    });
                }
            }
        }
        supports
    }

    /// Its joints with those. A hinge holds a second point of its axis.
    fn joints_of(&self, handle: RigidBodyHandle, center: Vec3) -> Vec<Support> {
        let mut supports = Vec::new();
        for (first, second, _, ImpulseJoint { data: joint, .. }) in self.physics.impulse_joints.attached_joints(handle)
        {
            if joint.locked_axes.is_empty() || (self.is_free(Some(first)) && self.is_free(Some(second))) {
                continue;
            }
            let frame = self.physics.bodies[handle].position()
                * if first == handle { joint.local_frame1 } else { joint.local_frame2 };
            let axes = Rotation::from_xyzw_or_identity(frame.rotation.to_array()).to_matrix();
            let hold = |arm: Vec3, normal: Vec3| Support {
                arm,
                normal,
                gap: 0.0,
                force: f32::INFINITY,
                velocity: Vec3::ZERO,
                friction: 0.0,
            };
            let arm = frame.translation - center;
            supports.extend([axes.x_axis, axes.y_axis, axes.z_axis].map(|normal| hold(arm, normal)));
            if joint.locked_axes.contains(JointAxesMask::ANG_Y | JointAxesMask::ANG_Z) {
                let along = axes.x_axis * self.physics.integration_parameters.length_unit;
                supports.extend([axes.y_axis, axes.z_axis].map(|normal| hold(arm + along, normal)));
            }
        }
        supports
    }

    pub(crate) fn correct(&mut self, corrections: &[Correction]) -> Result<(), BlowUp> {
        let unit = self.physics.integration_parameters.length_unit;
        for ((&handle, record), correction) in self.handles.iter().zip(&mut self.records).zip(corrections) {
            let correction @ Correction { shift, kick, .. } = self.zoom.correction(*correction);
            let body = &mut self.physics.bodies[handle];
            let is_slight = kick.linear.length() + kick.angular.length() * unit < WAKING * RESTING_SPEED * unit;
            record.lift = correction.lift;
            if body.is_sleeping() && is_slight {
                continue;
            }
            record.load = correction.load;
            if kick != Screw::default() || shift != Screw::default() {
                let end = Outset::of(body);
                let rotation = (Rotation::from_scaled_axis(shift.angular) * end.rotation).normalized();
                let translation = body.translation()
                    + shift.linear
                    + (end.rotation * body.local_center_of_mass() - rotation * body.local_center_of_mass());
                body.set_position(
                    rapier::Pose::from_parts(translation, rapier::Rotation::from_array(rotation.to_xyzw())),
                    !is_slight,
                );
                body.set_linvel(end.velocity.linear + kick.linear, false);
                body.set_angvel(end.velocity.angular + kick.angular, false);
            }
        }
        self.check_finite()
    }
}
