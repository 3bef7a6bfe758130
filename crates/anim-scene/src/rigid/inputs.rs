//! What the bodies start as, and what acts on them in each step, as plain data. Its `Debug` text is complete.

use std::ops::{Range, RangeInclusive};

use anim_math::{Transform, Vec3};
use anim_particles::{Collider, Force, Material, Motion, Shape};
use anim_skeleton::JointId;

use super::Bodies;
use crate::scene::Depth;
use crate::simulate::{continuous_motion, solid_of};
use crate::tables::body::JointKind;
use crate::{Result, Scene, State};

#[derive(Debug)]
pub(super) struct Start {
    pub(super) seconds: f32,
    pub(super) bodies: Vec<BodyStart>,
    pub(super) joints: Vec<JointStart>,
}

#[derive(Debug)]
pub(super) struct BodyStart {
    pub(super) frame: Transform,
    /// In that frame.
    pub(super) shape: Shape,
    pub(super) mass: f32,
}

#[derive(Debug)]
pub(super) struct JointStart {
    pub(super) body: usize,
    /// None where it is held to a frame that is not a body, which is then the next of [`Step::holders`].
    pub(super) other: Option<usize>,
    pub(super) holder: Transform,
    /// In the world.
    pub(super) point: Vec3,
    /// A hinge's axis in the world, and its limits in radians.
    pub(super) hinge: Option<(Vec3, Option<RangeInclusive<f32>>)>,
}

#[derive(Debug)]
pub(super) struct Step {
    pub(super) time: f64,
    pub(super) bodies: Vec<BodyStep>,
    /// Each with the bodies that it acts on, if not all.
    pub(super) forces: Vec<(Force, Option<Vec<usize>>)>,
    pub(super) colliders: Vec<(Collider, Option<Vec<usize>>)>,
    pub(super) holders: Vec<Motion>,
}

#[derive(Debug)]
pub(super) struct BodyStep {
    pub(super) material: Material,
    pub(super) spin_damping: f32,
    pub(super) control: Control,
}

#[derive(Debug)]
pub(super) enum Control {
    Keyed(Motion),
    /// With the velocity of its origin, and its spin in radians a second.
    Released {
        frame: Transform,
        velocity: Vec3,
        spin: Vec3,
    },
    Free,
}

fn frame(state: &State<'_>, node: Option<JointId>) -> Transform {
    state.frame(node).without_shear()
}

impl Bodies {
    pub(super) fn start(&self, scene: &Scene) -> Result<Start> {
        let rate = f64::from(scene.parts.settings.steps_per_second);
        let state = scene.posed(self.first_step as f64 / rate, Depth::Solved)?;
        let bodies = self.members.iter().map(|member| {
            let (frame, shape) = solid_of(&state, member.node);
            BodyStart { frame, shape, mass: member.table.mass as f32 }
        });
        let joints = self.joints.iter().map(|joint| {
            let own = state.frame(Some(joint.node));
            let hinge = if let JointKind::Hinge(hinge) = &joint.kind { Some(hinge) } else { None };
            let radians = |limits: &RangeInclusive<f32>| limits.start().to_radians()..=limits.end().to_radians();
            JointStart {
                body: self.index_of(joint.node).unwrap_or_default(),
                other: joint.parent.and_then(|parent| self.index_of(parent)),
                holder: frame(&state, joint.parent),
                point: own.affine.transform_point3(joint.position),
                hinge: hinge.map(|hinge| (own.rotation * hinge.axis.normalize(), hinge.limits.as_ref().map(radians))),
            }
        });
        Ok(Start { seconds: (1.0 / rate) as f32, bodies: bodies.collect(), joints: joints.collect() })
    }

    pub(super) fn steps(&self, scene: &Scene, steps: Range<i64>) -> Result<Vec<Step>> {
        let at = |step: f64| scene.posed(step / f64::from(scene.parts.settings.steps_per_second), Depth::Solved);
        let mut start = at(steps.start as f64)?;
        let step = |step: i64| {
            let (middle, end) = (at(step as f64 + 0.5)?, at(step as f64 + 1.0)?);
            let inputs = self.step([&start, &middle, &end], step);
            start = end;
            inputs
        };
        steps.map(step).collect()
    }

    fn step(&self, states: [&State<'_>; 3], number: i64) -> Result<Step> {
        let (middle, mut bodies) = (states[1], Vec::new());
        let motion =
            |states: [&State<'_>; 3], node: Option<JointId>| continuous_motion(states, |state| frame(state, node));
        for member in &self.members {
            let (table, node) = (&member.table, Some(member.node));
            let control = match member.release {
                Some(release) if number > release => Control::Free,
                Some(release) if number == release => {
                    let (mut velocity, mut spin) = (table.velocity, table.spin.map(f32::to_radians));
                    if table.release.is_some() {
                        // From the step before, as the keys may end here; in the first step, they may only begin.
                        let half = middle.time - states[0].time;
                        let before =
                            [states[0].again(states[0].time - 2.0 * half)?, states[0].again(states[0].time - half)?];
                        let is_first = number == self.first_step;
                        let [a, b, c] =
                            motion(if is_first { states } else { [&before[0], &before[1], states[0]] }, node)?.0;
                        let share = if is_first { -0.5 } else { 1.5 };
                        let rate = |first: Vec3, second: Vec3| (second * share + first * (1.0 - share)) / half as f32;
                        let turn =
                            |from: Transform, to: Transform| (to.rotation * from.rotation.inverse()).to_scaled_axis();
                        velocity += rate(b.translation - a.translation, c.translation - b.translation);
                        spin += rate(turn(a, b), turn(b, c));
                    }
                    Control::Released { frame: frame(states[0], node), velocity, spin }
                }
                _ => Control::Keyed(motion(states, node)?),
            };
            bodies.push(BodyStep {
                material: table.surface.at(&middle.values),
                spin_damping: middle.get(table.spin_damping),
                control,
            });
        }
        let holders =
            self.joints.iter().filter(|joint| joint.parent.and_then(|parent| self.index_of(parent)).is_none());
        let (effects, chosen) = (&middle.scene.parts.effects, |nodes: &[JointId]| {
            nodes.iter().filter_map(|&node| self.index_of(node)).collect::<Vec<_>>()
        });
        let is_apart = |node: Option<JointId>| !self.follows(node);
        Ok(Step {
            time: middle.time,
            bodies,
            forces: effects
                .forces_on_nodes(middle, is_apart)
                .map(|(force, nodes)| (force, nodes.map(chosen)))
                .collect(),
            colliders: effects
                .colliders_of_nodes(states, is_apart)?
                .into_iter()
                .map(|own| (own.collider, own.nodes.map(chosen)))
                .collect(),
            holders: holders
                .map(|joint| continuous_motion(states, |state| frame(state, joint.parent)))
                .collect::<Result<_>>()?,
        })
    }
}
