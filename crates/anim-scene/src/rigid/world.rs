//! Rapier's world.
//!
//! Its bodies are, in order: the scene's bodies, the frames that joints hold to, and one for each collider.

use anim_math::{Transform, Vec3, hash_bytes};
use anim_particles::{Force, Material, Motion, Particle, Shape};
use rapier3d::prelude::{
    self as rapier, ActiveHooks, ColliderHandle, GenericJointBuilder, JointAxesMask, JointAxis, PairFilterContext,
    PhysicsHooks, PhysicsWorld, RigidBody, RigidBodyBuilder, RigidBodyHandle, RigidBodyType, SharedShape, SolverFlags,
    TriMeshFlags,
};

use super::Pose;
use super::inputs::{Control, Start, Step};
use super::solids::{self, builder, solid};

pub(super) struct World {
    physics: PhysicsWorld,
    handles: Vec<RigidBodyHandle>,
}

fn pose(frame: &Transform) -> rapier::Pose {
    rapier::Pose::from_parts(frame.translation, rapier::Rotation::from_array(frame.rotation.to_xyzw()))
}

impl World {
    pub(super) fn new(start: &Start, first: &Step) -> Self {
        let (mut physics, mut least) = (PhysicsWorld::new(), f32::INFINITY);
        let mut handles = Vec::new();
        // Sleep would stop what is slow, such as a domino that has only just begun to tip.
        let keyed = |frame: &Transform| RigidBodyBuilder::kinematic_position_based().pose(pose(frame)).can_sleep(false);
        for body in &start.bodies {
            let collider = solids::of_body(&body.shape, body.frame.scale, body.mass);
            least = least.min(collider.shape().compute_local_aabb().extents().max_element());
            handles.push(physics.insert(keyed(&body.frame).ccd_enabled(true).allow_fast_rotation(true), collider).0);
        }
        for joint in &start.joints {
            let other = joint.other.map_or_else(|| physics.insert_body(keyed(&joint.holder)), |other| handles[other]);
            let axis = joint.hinge.as_ref().map_or(Vec3::X, |hinge| hinge.0);
            let place = pose(&Transform {
                rotation: anim_math::Rotation::between(Vec3::X, axis),
                ..Transform::from_translation(joint.point)
            });
            let [first, second] =
                [other, handles[joint.body]].map(|handle| physics.bodies[handle].position().inverse() * place);
            let locked = if joint.hinge.is_some() {
                JointAxesMask::LOCKED_REVOLUTE_AXES
            } else {
                JointAxesMask::LOCKED_SPHERICAL_AXES
            };
            let mut made =
                GenericJointBuilder::new(locked).local_frame1(first).local_frame2(second).contacts_enabled(false);
            if let Some((_, Some(limits))) = &joint.hinge {
                made = made.limits(JointAxis::AngX, [*limits.start(), *limits.end()]);
            }
            physics.insert_impulse_joint(other, handles[joint.body], made);
        }
        for (index, (collider, _)) in first.colliders.iter().enumerate() {
            physics.insert_body(keyed(&collider.motion.0[0]).user_data(index as u128 + 1));
        }
        physics.gravity = Vec3::ZERO;
        // Rapier's tolerances are for things of this size.
        (physics.integration_parameters.dt, physics.integration_parameters.length_unit) =
            (start.seconds, least.clamp(0.01, 1e3));
        // With Rapier's single passes, a cube that is dropped flat skids off by a twentieth of its size.
        physics.integration_parameters.num_internal_pgs_iterations = 2;
        physics.integration_parameters.num_internal_stabilization_iterations = 4;
        physics.integration_parameters.normalized_max_linear_velocity = f32::MAX;
        // With Rapier's contacts of 30 Hz, a stack of dice sags and falls. This is a quarter of its substeps' rate.
        let frequency = 1.0 / start.seconds;
        physics.integration_parameters.contact_softness.natural_frequency = frequency;
        physics.integration_parameters.static_contact_softness.natural_frequency = frequency;
        Self::of(physics)
    }

    fn of(physics: PhysicsWorld) -> Self {
        Self { handles: physics.bodies.iter().map(|(handle, _)| handle).collect(), physics }
    }

    pub(super) fn save(&self) -> Option<Vec<u8>> {
        postcard::to_allocvec(&self.physics).ok()
    }

    pub(super) fn restore(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok().map(Self::of)
    }

    /// Adds each body's pose at the end of the step to `poses`. It fails with the first body that is no longer finite.
    pub(super) fn step(&mut self, step: &Step, poses: &mut Vec<Pose>) -> Result<(), usize> {
        let (bodies, rest) = self.handles.split_at(step.bodies.len());
        let (holders, obstacles) = rest.split_at(step.holders.len());
        let physics = &mut self.physics;
        for (&handle, own) in bodies.iter().zip(&step.bodies) {
            let body = &mut physics.bodies[handle];
            body.set_angular_damping(own.spin_damping);
            match own.control {
                Control::Keyed(motion) => follow(body, &motion),
                Control::Released { frame, velocity, spin } => {
                    body.set_body_type(RigidBodyType::Dynamic, true);
                    body.set_position(pose(&frame), true);
                    let centre = physics.colliders[body.colliders()[0]].mass_properties().local_com;
                    body.set_linvel(velocity + spin.cross(frame.rotation * centre), true);
                    body.set_angvel(spin, true);
                }
                Control::Free => {}
            }
            let collider = body.colliders()[0];
            coat(physics, collider, own.material);
        }
        holders.iter().zip(&step.holders).for_each(|(&handle, motion)| follow(&mut physics.bodies[handle], motion));
        for (&handle, (collider, chosen)) in obstacles.iter().zip(&step.colliders) {
            follow(&mut physics.bodies[handle], &collider.motion);
            reshape(physics, handle, (&collider.shape.0[2], collider.motion.0[2].scale), chosen.is_some());
            physics.bodies[handle]
                .colliders()
                .to_vec()
                .into_iter()
                .for_each(|own| coat(physics, own, collider.material));
        }
        push(physics, bodies, step)?;
        physics.step_with_events(&Choices { step, bodies }, &());
        for (index, &handle) in bodies.iter().enumerate() {
            let body = &physics.bodies[handle];
            let own = Pose { position: body.translation(), rotation: body.rotation().to_array() };
            poses.push(Some(own).filter(|own| own.position.is_finite() && body.is_enabled()).ok_or(index)?);
        }
        Ok(())
    }
}

/// A motion that starts away from where the last ended is a jump, which strikes nothing.
fn follow(body: &mut RigidBody, motion: &Motion) {
    if *body.position() != pose(&motion.0[0]) {
        body.set_position(pose(&motion.0[0]), true);
    }
    body.set_next_kinematic_position(pose(&motion.0[2]));
}

fn coat(physics: &mut PhysicsWorld, handle: ColliderHandle, material: Material) {
    if (physics.colliders[handle].restitution(), physics.colliders[handle].friction())
        != (material.restitution, material.friction)
    {
        physics.colliders[handle].set_restitution(material.restitution);
        physics.colliders[handle].set_friction(material.friction);
    }
}

/// Gives each free body the forces at its centre of mass.
fn push(physics: &mut PhysicsWorld, bodies: &[RigidBodyHandle], step: &Step) -> Result<(), usize> {
    let probe = |&handle: &RigidBodyHandle| {
        Particle::new(physics.bodies[handle].center_of_mass(), physics.bodies[handle].linvel())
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
        let (seconds, body) = (physics.integration_parameters.dt, &mut physics.bodies[handle]);
        let mass = physics.colliders[body.colliders()[0]].mass();
        // Drag is by backward Euler, so that no body is too light for it.
        let force = (acceleration + drag / (mass + coefficient * seconds)) * mass;
        body.reset_forces(false);
        body.add_force(Some(force).filter(|force| force.is_finite()).ok_or(index)?, false);
    }
    Ok(())
}

/// Gives a collider's body its shape, if that has changed.
fn reshape(physics: &mut PhysicsWorld, handle: RigidBodyHandle, (shape, scale): (&Shape, Vec3), is_choosy: bool) {
    let (digest, old) = (
        u128::from(hash_bytes(format!("{shape:?} {scale:.5}").as_bytes())),
        physics.bodies[handle].colliders().to_vec(),
    );
    if old.first().is_some_and(|&first| physics.colliders[first].user_data == digest) {
        return;
    }
    let wall = |normal: Vec3, point: Vec3| builder(SharedShape::halfspace(normal)).translation(point);
    let parts = match shape {
        Shape::Plane { normal, .. } => {
            vec![wall((*normal / scale).normalize_or(normal.normalize_or(Vec3::Y)), Vec3::ZERO)]
        }
        Shape::Room(bounds) => {
            let inwards = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
            inwards.map(|normal| wall(normal, normal * bounds.size() * scale.abs() * -0.5)).collect()
        }
        Shape::Mesh(tree) => {
            let points = tree.mesh().positions().iter().map(|&point| point * scale).collect();
            let flags = TriMeshFlags::DELETE_DEGENERATE_TRIANGLES;
            SharedShape::trimesh_with_flags(points, tree.mesh().triangles().to_vec(), flags)
                .ok()
                .map(builder)
                .into_iter()
                .collect()
        }
        _ => vec![builder(solid(shape, scale))],
    };
    old.into_iter().for_each(|collider| drop(physics.remove_collider(collider)));
    let hooks = if is_choosy { ActiveHooks::FILTER_CONTACT_PAIRS } else { ActiveHooks::empty() };
    for part in parts {
        physics.insert_collider(part.user_data(digest).active_hooks(hooks).density(0.0), Some(handle));
    }
}

/// Lets bodies through a collider that does not list them.
struct Choices<'a> {
    step: &'a Step,
    bodies: &'a [RigidBodyHandle],
}

impl PhysicsHooks for Choices<'_> {
    fn filter_contact_pair(&self, pair: &PairFilterContext<'_>) -> Option<SolverFlags> {
        let [first, second] = [pair.rigid_body1?, pair.rigid_body2?];
        let lets_through = |obstacle: RigidBodyHandle, body: RigidBodyHandle| {
            let chosen = (pair.bodies[obstacle].user_data as usize)
                .checked_sub(1)
                .and_then(|index| self.step.colliders[index].1.as_ref());
            chosen.is_some_and(|chosen| !chosen.iter().any(|&index| self.bodies[index] == body))
        };
        (!lets_through(first, second) && !lets_through(second, first)).then(SolverFlags::default)
    }
}
