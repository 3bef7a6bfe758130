//! Sources of light.

use anim_math::Vec3;

use crate::Color;

/// A source of light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// Where it comes from.
    pub kind: LightKind,
    /// A white surface that faces a light of [`Color::WHITE`] is white; for a point or a spot, at 1 m.
    pub color: Color,
    /// Only the first [`Light::MOST_WITH_SHADOWS`] lights that ask for shadows get them. Ambient light has none.
    pub shadows: Option<Shadows>,
}

impl Light {
    /// How many lights can cast shadows in one picture.
    pub const MOST_WITH_SHADOWS: usize = 8;

    /// A light that nothing blocks.
    pub const fn new(kind: LightKind, color: Color) -> Self {
        Self { kind, color, shadows: None }
    }

    /// The same, blocked by what stands in it.
    pub const fn with_shadows(self, shadows: Shadows) -> Self {
        Self { shadows: Some(shadows), ..self }
    }
}

/// Where a [`Light`] comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// Light from every side, and most from above, which nothing hides. A [`Sky`](crate::Sky) can be hidden.
    Ambient,
    /// Parallel light from far away.
    Sun {
        /// The way that the light travels.
        direction: Vec3,
    },
    /// Light from a point, fading as the inverse square.
    Point {
        /// Where it is.
        position: Vec3,
    },
    /// Likewise, but only within a cone.
    Spot {
        /// Where it is.
        position: Vec3,
        /// Where it shines.
        cone: Cone,
    },
}

/// The beam of a spot light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cone {
    /// Its axis.
    pub direction: Vec3,
    /// Radians from the axis within which it is at full strength.
    pub inner: f32,
    /// Radians from the axis past which it gives nothing.
    pub outer: f32,
}

impl Cone {
    /// A beam that fades between `inner` and `outer` radians from its axis.
    pub const fn new(direction: Vec3, inner: f32, outer: f32) -> Self {
        Self { direction, inner, outer }
    }
}

/// The shadows of a light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shadows {
    /// The angle across the light, in radians. The wider it is, the faster a shadow's edge softens with the distance
    /// from what casts it.
    pub softness: f32,
    /// For a sun, how far from the camera's subject its sharpest shadows reach. By default that suits the view.
    pub reach: Option<f32>,
}

impl Shadows {
    /// Those of a light that is `softness` radians across.
    pub const fn with_softness(softness: f32) -> Self {
        Self { softness, reach: None }
    }
}
