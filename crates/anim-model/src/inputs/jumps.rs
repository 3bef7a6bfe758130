//! Telling a jump from fast motion, so that a teleported emitter leaves no trail and a collider strikes nothing.

use anim_math::Transform;
use anim_particles::{Motion, Sampled};

use crate::{Result, State};

/// Smaller changes, in metres and radians, are not looked into.
const SMALLEST_JUMP: f32 = 1e-3;

/// A change that is all within this many halvings of half a step is a jump.
const HALVINGS: u32 = 8;

/// The motion of whatever `frame` places, over the step that `states` sample. Where it jumps in one half of the step,
/// the other half's motion is carried on instead.
pub(super) fn continuous_motion(states: [&State<'_>; 3], frame: impl Fn(&State<'_>) -> Transform) -> Result<Motion> {
    let mut samples = states.map(&frame);
    let changes = [change(&samples[0], &samples[1]), change(&samples[1], &samples[2])];
    let half = usize::from(changes[1] > changes[0]);
    let excess = changes[half] - changes[1 - half];
    if excess < SMALLEST_JUMP.max(0.5 * changes[1 - half]) {
        return Ok(Sampled(samples));
    }
    let mut before = (states[half].time, samples[half]);
    let mut after = (states[half + 1].time, samples[half + 1]);
    for _ in 0..HALVINGS {
        let time = before.0.midpoint(after.0);
        let middle = (time, frame(&states[0].again(time)?));
        *(if change(&before.1, &middle.1) > change(&middle.1, &after.1) { &mut after } else { &mut before }) = middle;
        if change(&before.1, &after.1) < 0.5 * excess {
            return Ok(Sampled(samples));
        }
    }
    samples[2 * half] = samples[2 - 2 * half].interpolate(&samples[1], 2.0);
    Ok(Sampled(samples))
}

fn change(from: &Transform, to: &Transform) -> f32 {
    if from == to {
        return 0.0;
    }
    from.translation.distance(to.translation) + from.rotation.angle_to(to.rotation) + from.scale.distance(to.scale)
}
