//! The cameras and lights of a model, as glTF has them. Each looks or shines along its own -Z, with +Y up.

use anim_math::{Rotation, Vec2, Vec3};

use crate::JointId;

/// A camera on a joint.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Empty where the file gives none.
    pub name: String,
    /// What carries it.
    pub joint: JointId,
    /// The rotation from its frame to the joint's.
    pub rotation: Rotation,
    /// What it takes in.
    pub projection: Projection,
    /// The distance to the nearest thing that it sees.
    pub near: f32,
    /// The distance to the farthest; infinite if there is no limit.
    pub far: f32,
}

/// What a [`Camera`] takes in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// A pyramid.
    Perspective {
        /// The vertical field of view, in radians.
        fov: f32,
        /// Width over height, unless that is left to the picture.
        aspect: Option<f32>,
    },
    /// A box.
    Orthographic {
        /// Half its width and half its height.
        half_size: Vec2,
    },
}

impl Camera {
    /// One with no name that sees from `near` on.
    pub fn new(joint: JointId, projection: Projection, near: f32) -> Self {
        Self { name: String::new(), joint, rotation: Rotation::IDENTITY, projection, near, far: f32::INFINITY }
    }

    pub(crate) fn converted(&self, turn: Rotation, factor: f32) -> Self {
        let projection = match self.projection {
            Projection::Orthographic { half_size } => Projection::Orthographic { half_size: half_size * factor },
            perspective @ Projection::Perspective { .. } => perspective,
        };
        let (near, far) = (self.near * factor, self.far * factor);
        Self { rotation: turn * self.rotation, projection, near, far, ..self.clone() }
    }
}

/// A light on a joint.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// Empty where the file gives none.
    pub name: String,
    /// What carries it.
    pub joint: JointId,
    /// The rotation from its frame to the joint's.
    pub rotation: Rotation,
    /// Where it shines.
    pub beam: Beam,
    /// The colour in linear light, from 0 to 1.
    pub color: Vec3,
    /// The intensity, in lux for a sun, and otherwise in candela.
    pub intensity: f32,
    /// The distance past which it gives nothing; infinite if there is no limit.
    pub range: f32,
}

/// Where a [`Light`] shines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Beam {
    /// Shines in parallel.
    Sun,
    /// All round.
    Point,
    /// Shines in a cone.
    Spot {
        /// Radians from the axis within which it is at full strength.
        inner: f32,
        /// Radians from the axis past which it gives nothing; a quarter turn at most.
        outer: f32,
    },
}

impl Light {
    /// One with no name and no limit.
    pub fn new(joint: JointId, beam: Beam, color: Vec3, intensity: f32) -> Self {
        Self { name: String::new(), joint, rotation: Rotation::IDENTITY, beam, color, intensity, range: f32::INFINITY }
    }

    /// It lights the rescaled model as brightly as before.
    pub(crate) fn converted(&self, turn: Rotation, factor: f32) -> Self {
        let intensity = self.intensity * if self.beam == Beam::Sun { 1.0 } else { factor * factor };
        Self { rotation: turn * self.rotation, intensity, range: self.range * factor, ..self.clone() }
    }
}
