//! Rigid bodies, stepped by Rapier: soft constraints in substeps, with a warm start (Catto 2024, "Solver2D").
//!
//! Rapier's bodies are, in order: those of the start, the frames that joints hold to, and one for each collider.
//!
//! | files | their part |
//! |---|---|
//! | `solids`, `parts`, `barriers` | shapes; those of a body; those of the scene's colliders |
//! | `zoom` | the unit of length, which is smaller than a metre for small bodies |
//! | `joints`, `forces` | what holds bodies, and what pushes them |
//! | `sweeps` | cutting a step for what is fast, and passing a bounce along a row |
//! | `trials`, `bulk` | what the particle engine is told of a step, and its answer; where a body's volume is |

mod barriers;
mod bulk;
mod forces;
mod joints;
mod parts;
mod solids;
mod sweeps;
mod trials;
mod zoom;

use std::sync::{Arc, OnceLock};

use anim_math::{Transform, Vec3};
use anim_particles::{Material, Motion, Screw};
use bytemuck::{Pod, Zeroable};
use rapier3d::prelude::{
    self as rapier, InteractionGroups, LockedAxes, PhysicsWorld, RigidBody, RigidBodyBuilder, RigidBodyHandle,
    RigidBodyType,
};

use crate::{Control, Pose, Start, Step};
use barriers::Choices;
use parts::Shapes;
use sweeps::Sweeps;
use trials::Outset;
use zoom::Zoom;

/// Rapier's tolerances are for the smallest free body, within these sizes in its units.
const LENGTH_UNITS: [f32; 2] = [0.01, 1e3];

/// A body sleeps once it has been slower than this many of those units a second. A domino that has only just begun to
/// tip is quicker.
const RESTING_SPEED: f32 = 1e-3;

/// The index of the first body that has reached NaN or infinity.
pub(crate) struct BlowUp(pub(crate) usize);

pub(crate) struct Bodies {
    physics: PhysicsWorld,
    zoom: Zoom,
    handles: Vec<RigidBodyHandle>,
    /// Of each body of the start.
    records: Vec<Record>,
    /// How each began the last step.
    outsets: Vec<Outset>,
    /// Points inside each, which are found when they are first asked for.
    samples: Vec<OnceLock<Arc<[Vec3]>>>,
}

/// What is kept of a body, beside Rapier's state.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Record {
    mass: f32,
    /// These are known once it is let go.
    volume: f32,
    size: f32,
    /// Nonzero if it has no hollow.
    is_convex: u32,
    /// What contacts with particles and matter are expected to put on it.
    load: Screw,
    /// What fluids put on it.
    lift: Vec3,
}

fn pose(frame: &Transform) -> rapier::Pose {
    rapier::Pose::from_parts(frame.translation, rapier::Rotation::from_array(frame.rotation.to_xyzw()))
}

fn keyed(frame: &Transform) -> RigidBodyBuilder {
    RigidBodyBuilder::kinematic_position_based().pose(pose(frame))
}

impl Bodies {
    pub(crate) fn new(start: &Start, first: &Step) -> Self {
        let zoom = Zoom::of(first);
        let start = &zoom.start(start);
        let first = &zoom.step(first);
        let mut physics = PhysicsWorld::new();
        let mut add = |frame: &Transform| {
            let mut body = keyed(frame).ccd_enabled(true).allow_fast_rotation(true).build();
            body.activation_mut().normalized_linear_threshold = RESTING_SPEED;
            physics.insert_body(body)
        };
        let handles: Vec<_> = start.bodies.iter().map(|body| add(&body.frame)).collect();
        start.joints.iter().for_each(|joint| joints::add(&mut physics, &handles, joint));
        for (index, (collider, _)) in first.colliders.iter().enumerate() {
            physics.insert_body(keyed(&collider.motion.0[0]).user_data(index as u128 + 1));
        }
        physics.gravity = Vec3::ZERO;
        let settings = &mut physics.integration_parameters;
        settings.dt = start.seconds;
        settings.length_unit = LENGTH_UNITS[1];
        // With Rapier's single passes, a cube that is dropped flat skids off by a twentieth of its size.
        settings.num_internal_pgs_iterations = 2;
        settings.num_internal_stabilization_iterations = 4;
        // With Rapier's twentieth of a body, contacts go stale, and a stack of coins leans.
        settings.normalized_contact_recycle_distance = 0.002;
        settings.normalized_max_linear_velocity = f32::MAX;
        // With Rapier's contacts of 30 Hz, a stack of dice sags and falls. This is a quarter of its substeps' rate.
        settings.contact_softness.natural_frequency = 1.0 / start.seconds;
        settings.static_contact_softness.natural_frequency = 1.0 / start.seconds;
        Self::of(
            physics,
            zoom,
            start.bodies.iter().map(|body| Record { mass: body.mass, ..Record::default() }).collect(),
        )
    }

    fn of(physics: PhysicsWorld, zoom: Zoom, records: Vec<Record>) -> Self {
        Self {
            handles: physics.bodies.iter().map(|(handle, _)| handle).collect(),
            samples: vec![OnceLock::new(); records.len()],
            physics,
            zoom,
            records,
            outsets: Vec::new(),
        }
    }

    pub(crate) fn save(&self) -> Option<Vec<u8>> {
        postcard::to_allocvec(&(&self.physics, self.zoom.0, bytemuck::cast_slice::<_, u8>(&self.records))).ok()
    }

    /// Returns the bytes that come after it too.
    pub(crate) fn restore(bytes: &[u8]) -> Option<(Self, &[u8])> {
        let ((physics, zoom, records), rest) = postcard::take_from_bytes::<(_, _, Vec<u8>)>(bytes).ok()?;
        Some((Self::of(physics, Zoom(zoom), bytemuck::pod_collect_to_vec(&records)), rest))
    }

    fn own_handles(&self) -> &[RigidBodyHandle] {
        &self.handles[..self.records.len()]
    }

    pub(crate) fn poses(&self) -> Vec<Pose> {
        let bodies = self.own_handles().iter().map(|&handle| &self.physics.bodies[handle]);
        bodies
            .map(|body| Pose { position: body.translation() / self.zoom.0, rotation: body.rotation().to_array() })
            .collect()
    }

    pub(crate) fn step(&mut self, step: &Step) -> Result<(), BlowUp> {
        let step = &self.zoom.step(step);
        let guided = self.prepare(step);
        let bodies = &self.handles[..self.records.len()];
        let physics = &mut self.physics;
        forces::push(physics, bodies, &self.records, self.zoom, step)?;
        self.outsets = bodies.iter().map(|&handle| Outset::of(&physics.bodies[handle])).collect();

        let seconds = physics.integration_parameters.dt;
        let mut done = 0.0;
        while done < 1.0 {
            let left = 1.0 - done;
            let sweeps = Sweeps::new(physics, bodies, &guided, left, seconds);
            let pieces = sweeps.pieces();
            sweeps.pass_on_bounces(physics, left * seconds / pieces);
            done = if pieces > 1.0 { done + left / pieces } else { 1.0 };
            for (handle, motion) in &guided {
                physics.bodies[*handle].set_next_kinematic_position(pose(&along(motion, done)));
            }
            physics.integration_parameters.dt = left * seconds / pieces;
            physics.step_with_events(&Choices { step, bodies }, &());
        }
        physics.integration_parameters.dt = seconds;
        self.keep_drifters_awake();
        self.check_finite()
    }

    /// Gives every body its shapes and materials, and returns those that are moved from outside in this step.
    fn prepare(&mut self, step: &Step) -> Vec<(RigidBodyHandle, Motion)> {
        let (bodies, rest) = self.handles.split_at(step.bodies.len());
        let (holders, obstacles) = rest.split_at(step.holders.len());
        let physics = &mut self.physics;
        let mut guided: Vec<_> = holders.iter().copied().zip(step.holders.iter().copied()).collect();
        let mut shapes = Shapes::default();
        for ((&handle, own), record) in bodies.iter().zip(&step.bodies).zip(&mut self.records) {
            physics.bodies[handle].set_angular_damping(own.spin_damping);
            match &own.control {
                Control::Keyed(motion, parts) => {
                    shapes.dress_keyed(physics, handle, parts);
                    guided.push((handle, *motion));
                }
                Control::Released { frame, parts, velocity, spin } => {
                    shapes.dress_free(physics, handle, parts, record);
                    let unit = &mut physics.integration_parameters.length_unit;
                    *unit = unit.min(record.size).max(LENGTH_UNITS[0]);
                    let body = &mut physics.bodies[handle];
                    body.set_body_type(RigidBodyType::Dynamic, true);
                    body.set_position(pose(frame), true);
                    body.recompute_mass_properties_from_colliders(&physics.colliders);
                    body.set_linvel(velocity + spin.cross(frame.rotation * body.local_center_of_mass()), true);
                    body.set_angvel(*spin, true);
                }
                Control::Free => {}
            }
            coat(physics, handle, own.material, own.collides);
            // With nothing to stand on, it would fall for ever.
            let locks = if own.collides { LockedAxes::empty() } else { LockedAxes::all() };
            let body = &mut physics.bodies[handle];
            if body.is_dynamic() && body.locked_axes() != locks {
                body.set_locked_axes(locks, true);
                body.set_linvel(Vec3::ZERO, true);
                body.set_angvel(Vec3::ZERO, true);
            }
        }
        for (&handle, (collider, chosen)) in obstacles.iter().zip(&step.colliders) {
            barriers::reshape(physics, handle, (&collider.shape.0[2], collider.motion.0[2].scale), chosen.is_some());
            coat(physics, handle, collider.material, true);
            guided.push((handle, collider.motion));
        }
        guided.retain(|(handle, motion)| {
            jump_to(&mut physics.bodies[*handle], &motion.0[0]);
            pose(&motion.0[0]) != pose(&motion.0[2])
        });
        guided
    }

    /// What moves with nothing to stop it is not at rest, however slow it is.
    fn keep_drifters_awake(&mut self) {
        let physics = &mut self.physics;
        for (&handle, record) in self.handles.iter().zip(&self.records) {
            let body = &physics.bodies[handle];
            let is_drowsy = body.is_moving() && body.activation().time_since_can_sleep > 0.0;
            let pairs = || body.colliders().iter().flat_map(|&own| physics.contact_pairs_with(own));
            if is_drowsy && record.load == Screw::default() && pairs().all(|pair| pair.total_impulse_magnitude() == 0.0)
            {
                physics.bodies[handle].wake_up(true);
            }
        }
    }

    fn check_finite(&self) -> Result<(), BlowUp> {
        let is_wild =
            |body: &RigidBody| !(body.is_enabled() && (body.translation() + body.linvel() + body.angvel()).is_finite());
        self.own_handles()
            .iter()
            .position(|&own| is_wild(&self.physics.bodies[own]))
            .map_or(Ok(()), |index| Err(BlowUp(index)))
    }
}

/// The frame at a `share` of the step.
fn along(Motion { 0: [start, middle, end] }: &Motion, share: f32) -> Transform {
    match share {
        1.0.. => *end,
        ..0.5 => start.interpolate(middle, 2.0 * share),
        _ => middle.interpolate(end, 2.0 * share - 1.0),
    }
}

/// A motion that starts away from where the last ended is a jump, which strikes nothing.
fn jump_to(body: &mut RigidBody, frame: &Transform) {
    if *body.position() != pose(frame) {
        body.set_position(pose(frame), true);
    }
}

fn coat(physics: &mut PhysicsWorld, body: RigidBodyHandle, material: Material, collides: bool) {
    let groups = if collides { InteractionGroups::all() } else { InteractionGroups::none() };
    for place in 0..physics.bodies[body].colliders().len() {
        let handle = physics.bodies[body].colliders()[place];
        let own = &physics.colliders[handle];
        if own.restitution() != material.restitution
            || own.friction() != material.friction
            || own.collision_groups() != groups
        {
            physics.colliders[handle].set_collision_groups(groups);
            physics.colliders[handle].set_restitution(material.restitution);
            physics.colliders[handle].set_friction(material.friction);
            // What rests on it may now slip.
            let others: Vec<_> =
                physics.contact_pairs_with(handle).flat_map(|own| [own.collider1, own.collider2]).collect();
            let bodies: Vec<_> = others.into_iter().filter_map(|own| physics.colliders.get(own)?.parent()).collect();
            bodies.into_iter().for_each(|own| physics.wake_up(own, true));
        }
    }
}
