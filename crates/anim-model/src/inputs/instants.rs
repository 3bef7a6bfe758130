//! The poses that a step is sampled at.

use std::ops::Range;

use anim_math::{Transform, Vec3};
use anim_skeleton::JointId;

use crate::{Model, Result, Results, State};

/// The scene at the start, the middle and the end of a step.
pub(super) type Instants<'a> = [&'a State<'a>; 3];

/// What `read` makes of each of `steps`, given its instants and its number. One step's end is the next one's start.
pub(super) fn for_steps<T>(
    model: &Model,
    results: &Results,
    steps: Range<i64>,
    read: impl Fn(Instants<'_>, i64) -> Result<T>,
) -> impl Iterator<Item = Result<T>> {
    let rate = model.settings().clock().rate;
    let at = move |step: f64| model.pose_simulated(step / rate, results);
    let mut latest = None;
    steps.map(move |step| {
        let start = latest.take().map_or_else(|| at(step as f64), Ok)?;
        let middle = at(step as f64 + 0.5)?;
        let end = latest.insert(at(step as f64 + 1.0)?);
        read([&start, &middle, end], step)
    })
}

/// A node's frame, moved to a point of it and stretched.
pub(super) fn frame(state: &State<'_>, node: Option<JointId>, origin: Vec3, stretch: Vec3) -> Transform {
    let placement = state.frame(node);
    let frame = placement.without_shear();
    Transform { translation: placement.affine.transform_point3(origin), scale: frame.scale * stretch, ..frame }
}
