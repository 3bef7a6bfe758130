//! Joints, as Rapier's.

use rapier3d::prelude::{GenericJoint, JointAxesMask, JointAxis, PhysicsWorld, RigidBodyHandle};

use super::{keyed, pose};
use crate::{Freedom, Holder, JointStart};

/// `bodies` are those of the start. A holder that is not among them gets the next of Rapier's.
pub(super) fn add(physics: &mut PhysicsWorld, bodies: &[RigidBodyHandle], joint: &JointStart) {
    let holder = match &joint.holder {
        Holder::Body(other) => bodies[*other],
        Holder::Frame(frame) => physics.insert_body(keyed(frame)),
    };
    let locked = if joint.freedom.is_some() { JointAxesMask::LOCKED_SPHERICAL_AXES } else { JointAxesMask::empty() };
    let mut made = GenericJoint::new(locked);
    made.set_local_frame1(pose(&joint.frames[0])).set_local_frame2(pose(&joint.frames[1])).set_contacts_enabled(false);
    for (freedom, axis) in joint.freedom.iter().flatten().zip([JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ]) {
        match freedom {
            Freedom::Locked => made.lock_axes(axis.into()),
            Freedom::Limited(angles) => made.set_limits(axis, [*angles.start(), *angles.end()]),
            Freedom::Free => &mut made,
        };
        if joint.damping > 0.0 && *freedom != Freedom::Locked {
            made.set_motor_velocity(axis, 0.0, joint.damping);
        }
    }
    physics.insert_impulse_joint(holder, bodies[joint.body], made);
}
