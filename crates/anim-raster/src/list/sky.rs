//! Light from every side.

use std::sync::Arc;

use crate::{Color, Panorama};

/// Light from every side, which things hide from each other, and which mirrors show. Under an even sky of
/// [`Color::WHITE`], matt white is white.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sky {
    /// Its light from straight above.
    pub zenith: Color,
    /// Its light from the side.
    pub horizon: Color,
    /// Its light from straight below.
    pub nadir: Color,
    /// A picture, which those colours multiply.
    pub panorama: Option<Arc<Panorama>>,
    /// Radians by which the picture is turned about +Y.
    pub turn: f32,
    /// What is farther than this from a surface hides none of the sky from it. It may be infinite.
    pub reach: f32,
    /// How much of the other lights' light the things that hide it pass on, from 0 to 1.
    pub bounce: f32,
}

impl Sky {
    /// One that is the same on every side.
    pub const fn even(color: Color) -> Self {
        Self {
            zenith: color,
            horizon: color,
            nadir: color,
            panorama: None,
            turn: 0.0,
            reach: f32::INFINITY,
            bounce: 1.0,
        }
    }
}
