//! What the bodies start as, and what acts on them in each step, as plain data.

use std::ops::Range;

use anim_math::{Rotation, Transform, Vec3};
use anim_particles::{Collider, Material, Shape, Surface};
use anim_skeleton::JointId;
use anim_world::{BodyStart, BodyStep, Control, Freedom, Holder, JointStart, Part, Start, Step};

use super::instants::{Instants, for_steps};
use super::jumps::continuous_motion;
use super::solids::{colliders_of_nodes, forces_on_nodes, solid_of};
use crate::bodies::{Articulation, Member};
use crate::tables::body::{Joint, JointKind};
use crate::{Model, Result, Results, State};

fn frame(state: &State<'_>, node: Option<JointId>) -> Transform {
    state.frame(node).without_shear()
}

/// `frame` as it is seen from `body`, whose scale does not count.
fn within(body: &Transform, frame: &Transform) -> Transform {
    if body == frame {
        return Transform { scale: frame.scale, ..Transform::IDENTITY };
    }
    let back = body.rotation.inverse();
    Transform {
        translation: back * (frame.translation - body.translation),
        rotation: back * frame.rotation,
        scale: frame.scale,
    }
}

fn parts_of(state: &State<'_>, member: &Member) -> Vec<Part> {
    let body = frame(state, Some(member.node));
    let solids = member.parts.iter().map(|&part| solid_of(state, part));
    solids.map(|(frame, shape)| Part { frame: within(&body, &frame), shape }).collect()
}

/// The rigid bodies before their first step. `results` hold solved motion, and no bodies.
pub fn body_start(model: &Model, results: &Results) -> Result<Start> {
    let all = model.bodies();
    let clock = model.settings().clock();
    let state = model.pose_simulated(clock.time_of(clock.first_step), results)?;
    let body = |own: &Member| BodyStart { frame: frame(&state, Some(own.node)), mass: own.table.mass as f32 };
    let mut joints: Vec<JointStart> = all.joints.iter().map(|joint| joint_of(&state, joint)).collect();
    for figure in 0..model.hierarchy().characters.len() {
        let limbs: Vec<_> = all.members.iter().enumerate().filter(|own| own.1.figure == Some(figure)).collect();
        if let Some(release) = limbs.first().and_then(|own| own.1.release) {
            joints.extend(joints_of_ragdoll(&state.again(clock.time_of(release.min(clock.last_step)))?, &limbs));
        }
    }
    Ok(Start { seconds: (1.0 / clock.rate) as f32, bodies: all.members.iter().map(body).collect(), joints })
}

fn joint_of(state: &State<'_>, joint: &Joint) -> JointStart {
    let all = state.model.bodies();
    let own = state.frame(Some(joint.node));
    let (axis, freedom) = match &joint.kind {
        JointKind::Ball(_) => (Vec3::X, [Freedom::Free, Freedom::Free, Freedom::Free]),
        JointKind::Hinge(hinge) => {
            let limits = hinge.limits.as_ref().map(|own| own.start().to_radians()..=own.end().to_radians());
            (
                own.rotation * hinge.axis.normalize(),
                [limits.map_or(Freedom::Free, Freedom::Limited), Freedom::Locked, Freedom::Locked],
            )
        }
    };
    let translation = own.affine.transform_point3(joint.position);
    let place = Transform { translation, rotation: Rotation::between(Vec3::X, axis), scale: Vec3::ONE };
    let holder = frame(state, joint.parent);
    JointStart {
        body: all.index_of(joint.node).unwrap_or_default(),
        holder: joint.parent.and_then(|parent| all.index_of(parent)).map_or(Holder::Frame(holder), Holder::Body),
        frames: [holder, frame(state, Some(joint.node))].map(|own| within(&own, &place)),
        freedom: Some(freedom),
        damping: 0.0,
    }
}

/// The joints between `limbs`, each with its index, as they are let go. Those that overlap then are kept from colliding.
fn joints_of_ragdoll(state: &State<'_>, limbs: &[(usize, &Member)]) -> Vec<JointStart> {
    let hierarchy = state.model.hierarchy();
    let mut joints = Vec::new();
    for (place, &(body, member)) in limbs.iter().enumerate() {
        let own = frame(state, Some(member.node));
        for &(other, above) in &limbs[..place] {
            let loose = JointStart {
                body,
                holder: Holder::Body(other),
                frames: [Transform::IDENTITY; 2],
                freedom: None,
                damping: 0.0,
            };
            match &member.articulation {
                Some(Articulation { holder, axes, middle, freedom, damping }) if *holder == above.node => {
                    let parent = frame(state, hierarchy.skeleton.joints()[member.node.index()].parent);
                    let place = |rotation: Rotation| Transform {
                        translation: own.translation,
                        rotation: rotation * *axes,
                        scale: Vec3::ONE,
                    };
                    let frames = [
                        within(&frame(state, Some(*holder)), &place(parent.rotation * *middle)),
                        within(&own, &place(own.rotation)),
                    ];
                    joints.push(JointStart { frames, freedom: Some(freedom.clone()), damping: *damping, ..loose });
                }
                _ => joints.extend(overlap(state, [above, member]).then_some(loose)),
            }
        }
    }
    joints
}

/// Whether a capsule of the second body touches any part of the first.
fn overlap(state: &State<'_>, [first, second]: [&Member; 2]) -> bool {
    const SAMPLES: u8 = 8;
    let surface = |&part| {
        let (frame, shape) = solid_of(state, part);
        let mut collider = Collider::new(shape, Material::default());
        collider.motion = frame.into();
        Surface::of(&collider)
    };
    let surfaces: Vec<Surface> = first.parts.iter().map(surface).collect();
    second.parts.iter().map(|&part| solid_of(state, part)).any(|(frame, shape)| {
        let Shape::Capsule { ends: [from, to], radius } = shape else { return false };
        let mut points = (0..=SAMPLES)
            .map(|sample| frame.transform_point(from + (to - from) * (f32::from(sample) / f32::from(SAMPLES))));
        let reach = 1.1 * radius * frame.scale.abs().max_element();
        points.any(|point| surfaces.iter().any(|surface| surface.clearances(point, reach).next().is_some()))
    })
}

/// What acts on them in each of `steps`, by the same `results`.
pub fn body_steps(model: &Model, results: &Results, steps: Range<i64>) -> Result<Vec<Step>> {
    for_steps(model, results, steps, step).collect()
}

fn step(states: Instants<'_>, number: i64) -> Result<Step> {
    let model = states[0].model;
    let all = model.bodies();
    let middle = states[1];
    let mut bodies = Vec::new();
    let motion = |states: [&State<'_>; 3], node: Option<JointId>| continuous_motion(states, |state| frame(state, node));
    for member in &all.members {
        let table = &member.table;
        let node = Some(member.node);
        let control = match member.release {
            Some(release) if number > release => Control::Free,
            Some(release) if number == release => {
                let mut velocity = table.velocity;
                let mut spin = table.spin.map(f32::to_radians);
                if table.release.is_some() {
                    // From the step before, as the keys may end here; in the first step, they may only begin.
                    let half = middle.time - states[0].time;
                    let before =
                        [states[0].again(states[0].time - 2.0 * half)?, states[0].again(states[0].time - half)?];
                    let is_first = number == model.settings().clock().first_step;
                    let [a, b, c] =
                        motion(if is_first { states } else { [&before[0], &before[1], states[0]] }, node)?.0;
                    let share = if is_first { -0.5 } else { 1.5 };
                    let rate = |first: Vec3, second: Vec3| (second * share + first * (1.0 - share)) / half as f32;
                    let turn =
                        |from: Transform, to: Transform| (to.rotation * from.rotation.inverse()).to_scaled_axis();
                    velocity += rate(b.translation - a.translation, c.translation - b.translation);
                    spin += rate(turn(a, b), turn(b, c));
                }
                Control::Released { frame: frame(states[0], node), parts: parts_of(states[0], member), velocity, spin }
            }
            _ => Control::Keyed(motion(states, node)?, parts_of(states[2], member)),
        };
        bodies.push(BodyStep {
            material: table.surface.at(&middle.values),
            spin_damping: middle.get(table.spin_damping),
            collides: middle.is_visible(member.node),
            control,
        });
    }
    let holders = all.joints.iter().filter(|joint| joint.parent.and_then(|parent| all.index_of(parent)).is_none());
    let chosen = |nodes: &[JointId]| nodes.iter().filter_map(|&node| all.index_of(node)).collect::<Vec<_>>();
    let is_apart = |node: Option<JointId>| !all.follows(node);
    Ok(Step {
        time: middle.time,
        bodies,
        forces: forces_on_nodes(middle, is_apart).map(|(force, nodes)| (force, nodes.map(chosen))).collect(),
        colliders: colliders_of_nodes(model, states, is_apart)?
            .into_iter()
            .map(|own| (own.collider, own.nodes.map(chosen)))
            .collect(),
        holders: holders
            .map(|joint| continuous_motion(states, |state| frame(state, joint.parent)))
            .collect::<Result<_>>()?,
    })
}
