//! What the bodies start as, and what acts on them in each step. Bodies are named by their places in [`Start::bodies`].

use std::ops::RangeInclusive;

use anim_math::{Transform, Vec3, content};
use anim_particles::{Collider, Force, Material, Motion, Shape};

/// All that stays the same from step to step.
#[derive(Clone, Debug)]
pub struct Start {
    /// The length of a step.
    pub seconds: f32,
    /// Each is moved from outside until it is [released](Control::Released).
    pub bodies: Vec<BodyStart>,
    /// What holds them together.
    pub joints: Vec<JointStart>,
}

/// One body.
#[derive(Clone, Debug)]
pub struct BodyStart {
    /// Where it is. The scale is not used.
    pub frame: Transform,
    /// The mass, in kilograms, which is spread evenly through its parts.
    pub mass: f32,
}

/// One of a body's shapes.
#[derive(Clone, Debug)]
pub struct Part {
    /// Where it is in the body's frame, and how it is stretched.
    pub frame: Transform,
    /// A mesh that is not convex is cut into convex pieces when the body is let go.
    pub shape: Shape,
}

/// A joint. The two things that it joins do not collide.
#[derive(Clone, Debug)]
pub struct JointStart {
    /// The body that it holds.
    pub body: usize,
    /// What that is held to.
    pub holder: Holder,
    /// The joint's frame in that of the holder, and in that of the body.
    pub frames: [Transform; 2],
    /// How the second of those may turn about each axis of the first. With none, it holds nothing.
    pub freedom: Option<[Freedom; 3]>,
    /// The rate at which its turning dies, in 1/s.
    pub damping: f32,
}

/// What a joint holds a body to.
#[derive(Clone, Copy, Debug)]
pub enum Holder {
    /// Another body.
    Body(usize),
    /// A frame that starts here, and moves as the next of [`Step::holders`].
    Frame(Transform),
}

/// How a joint may turn about one axis.
#[derive(Clone, Debug, PartialEq)]
pub enum Freedom {
    /// Not at all.
    Locked,
    /// Between these angles, in radians.
    Limited(RangeInclusive<f32>),
    /// Right round.
    Free,
}

/// What acts in one step. Every step has as many bodies, colliders and holders as the first.
#[derive(Clone, Debug)]
pub struct Step {
    /// The time at its middle, in seconds.
    pub time: f64,
    /// The inputs for each body.
    pub bodies: Vec<BodyStep>,
    /// Each with the bodies that it acts on, if not all.
    pub forces: Vec<(Force, Option<Vec<usize>>)>,
    /// Likewise.
    pub colliders: Vec<(Collider, Option<Vec<usize>>)>,
    /// How the frames move that joints are held to.
    pub holders: Vec<Motion>,
}

/// One body in one step.
#[derive(Clone, Debug)]
pub struct BodyStep {
    /// The material of its surface.
    pub material: Material,
    /// The rate at which its spin decays, per second.
    pub spin_damping: f32,
    /// Whether it meets anything. While it does not, it waits where it is.
    pub collides: bool,
    /// What moves it.
    pub control: Control,
}

/// What moves a body.
#[derive(Clone, Debug)]
pub enum Control {
    /// It goes this way with these parts, whatever it meets.
    Keyed(Motion, Vec<Part>),
    /// It is let go as the step starts.
    Released {
        /// Where it is then.
        frame: Transform,
        /// The parts that it has from then on.
        parts: Vec<Part>,
        /// The velocity of its origin.
        velocity: Vec3,
        /// The angular velocity, in radians a second.
        spin: Vec3,
    },
    /// It has been let go.
    Free,
}

content!(struct Start { seconds, bodies, joints });
content!(struct BodyStart { frame, mass });
content!(struct Part { frame, shape });
content!(struct JointStart { body, holder, frames, freedom, damping });
content!(
    enum Holder {
        Body(body),
        Frame(frame),
    }
);
content!(
    enum Freedom {
        Locked,
        Limited(angles),
        Free,
    }
);
content!(struct Step { time, bodies, forces, colliders, holders });
content!(struct BodyStep { material, spin_damping, collides, control });
content!(enum Control { Keyed(motion, parts), Released { frame, parts, velocity, spin }, Free });
