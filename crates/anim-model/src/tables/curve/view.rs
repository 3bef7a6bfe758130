//! One number's view of its curve.

use std::sync::Arc;

use anim_curves::{Curve, Mask};

use super::{Animation, Driver, Motion};
use crate::PropertyId;

/// The curve that moves one number. It is cheap to copy, and equal only to itself, so it shows when a curve has changed.
#[derive(Clone, Debug)]
pub struct CurveOf {
    /// All of its table.
    pub animation: Arc<Animation>,
    /// The number.
    pub id: PropertyId,
}

impl PartialEq for CurveOf {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.animation, &other.animation) && self.id == other.id
    }
}

impl CurveOf {
    /// The path that it drives: the number's, or that of its whole vector.
    pub fn path(&self) -> &str {
        &self.animation.path
    }

    /// The word for its kind.
    pub fn kind(&self) -> &str {
        &self.animation.kind
    }

    /// Which of a [`Keyframe`](super::Keyframe)'s values is the number's. None if they are quaternions.
    pub fn component(&self) -> Option<usize> {
        matches!(self.animation.motion, Motion::Numbers(_)).then(|| self.id.0 - self.animation.first.0)
    }

    /// Its shape, if it is made from keys of this number.
    pub fn shape(&self) -> Option<&Curve> {
        if let Some(Driver::Keys(curve, _)) = self.animation.driver(self.id) { Some(curve) } else { None }
    }

    /// The times of its keys, in order.
    pub fn key_times(&self) -> Vec<f64> {
        match (&self.animation.motion, self.animation.driver(self.id)) {
            (Motion::Rotation(_, times), _) => times.clone(),
            (_, Some(Driver::Keys(_, keys))) => keys.iter().map(|key| key.time).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether it is made from keys, rather than a formula or a velocity.
    pub fn has_keys(&self) -> bool {
        self.animation.has_keys()
    }

    /// Its mask, if it is a subdivision curve.
    pub fn mask(&self) -> Option<&Mask> {
        self.animation.mask.as_ref()
    }
}
