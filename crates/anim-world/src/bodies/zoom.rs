//! The unit of length that Rapier works in.
//!
//! Parry has tolerances of a millimetre built in, so coins and the links of a chain would sink into each other. A world of
//! small bodies is therefore enlarged, by a power of two, which rounds nothing.

use anim_math::{Transform, Vec3};
use anim_particles::{Correction, Motion, Screw, Shape, Trial};

use crate::{Control, Holder, Part, Start, Step};

/// The smallest body is made at least this large, but no more than so many times larger.
const LEAST_SIZE: f32 = 0.5;
const MOST: f32 = 256.0;

/// Rapier's units in a metre.
#[derive(Clone, Copy, Debug)]
pub(super) struct Zoom(pub(super) f32);

fn size_of(part: &Part) -> f32 {
    let size = match &part.shape {
        Shape::Sphere { radius, .. } => Vec3::splat(2.0 * radius),
        Shape::Capsule { ends, radius } | Shape::Cylinder { ends, radius } => (ends[1] - ends[0]).abs() + 2.0 * radius,
        Shape::Box(bounds) => bounds.size(),
        Shape::Mesh(tree) => tree.mesh().bounds().size(),
        _ => Vec3::ZERO,
    };
    (size * part.frame.scale).abs().max_element()
}

impl Zoom {
    /// That for the bodies as they are in their `first` step.
    pub(super) fn of(first: &Step) -> Self {
        let parts = first.bodies.iter().flat_map(|body| match &body.control {
            Control::Keyed(_, parts) | Control::Released { parts, .. } => &parts[..],
            Control::Free => &[],
        });
        let smallest = parts.map(size_of).filter(|&size| size > 0.0).fold(LEAST_SIZE, f32::min);
        Self(f32::from(((LEAST_SIZE / smallest).ceil().min(MOST) as u16).next_power_of_two()))
    }

    fn place(self, frame: &mut Transform) {
        frame.translation *= self.0;
        frame.scale *= self.0;
    }

    fn motion(self, motion: &mut Motion) {
        motion.0.iter_mut().for_each(|frame| self.place(frame));
    }

    pub(super) fn start(self, start: &Start) -> Start {
        let mut start = start.clone();
        start.bodies.iter_mut().for_each(|body| self.place(&mut body.frame));
        for joint in &mut start.joints {
            joint.frames.iter_mut().for_each(|frame| self.place(frame));
            if let Holder::Frame(frame) = &mut joint.holder {
                self.place(frame);
            }
        }
        start
    }

    /// Its forces stay in metres.
    pub(super) fn step(self, step: &Step) -> Step {
        let mut step = step.clone();
        for body in &mut step.bodies {
            let parts = match &mut body.control {
                Control::Keyed(motion, parts) => {
                    self.motion(motion);
                    parts
                }
                Control::Released { frame, parts, velocity, .. } => {
                    self.place(frame);
                    *velocity *= self.0;
                    parts
                }
                Control::Free => continue,
            };
            parts.iter_mut().for_each(|part| self.place(&mut part.frame));
        }
        step.colliders.iter_mut().for_each(|own| self.motion(&mut own.0.motion));
        step.holders.iter_mut().for_each(|own| self.motion(own));
        step
    }

    /// From metres.
    pub(super) fn correction(self, mut correction: Correction) -> Correction {
        correction.shift.linear *= self.0;
        correction.kick.linear *= self.0;
        correction.load = load(correction.load, self.0);
        correction.lift *= self.0;
        correction
    }

    /// To metres. Its samples are in those already.
    pub(super) fn undo(self, mut trial: Trial) -> Trial {
        let unit = 1.0 / self.0;
        trial.volume *= unit * unit * unit;
        trial.radius *= unit;
        trial.inertia *= unit * unit;
        trial.center *= unit;
        trial.travel.linear *= unit;
        trial.velocities.iter_mut().for_each(|own| own.linear *= unit);
        trial.load = load(trial.load, unit);
        for support in &mut trial.supports {
            support.arm *= unit;
            support.gap *= unit;
            support.force *= unit;
            support.velocity *= unit;
        }
        trial
    }
}

fn load(load: Screw, factor: f32) -> Screw {
    Screw { linear: load.linear * factor, angular: load.angular * (factor * factor) }
}
