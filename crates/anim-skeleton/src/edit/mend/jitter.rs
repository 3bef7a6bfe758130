//! Smoothing a capture.

use anim_math::{Bounds, Rotation, Transform, Vec3};

use crate::edit::flaws::{MOST_JITTER, jitter};
use crate::{Clip, Skeleton};

/// The seconds to each side over which every frame is smoothed. Motion of under about 6 Hz passes.
const REACH: f64 = 0.06;

/// The most times that what still jitters is smoothed again.
const MOST_PASSES: usize = 60;

pub(super) fn removed(skeleton: &Skeleton, clip: &Clip) -> Clip {
    let given: Vec<Vec<Transform>> = clip.times().map(|time| clip.pose(skeleton, time)).collect();
    let reach = clip.frames_in(REACH).clamp(2, 32);
    calmed(skeleton, clip, (0..given.len()).map(|frame| filtered(&given, frame, reach, parabola)).collect(), &[])
}

/// `changed` without the jitter that it has and its `original` has not.
pub(super) fn as_calm_as(skeleton: &Skeleton, changed: &Clip, original: &Clip) -> Clip {
    let flaws =
        crate::find_flaws(skeleton, original, Vec3::Y).into_iter().filter(|flaw| flaw.kind == crate::FlawKind::Jitter);
    let spared: Vec<usize> = flaws.flat_map(|flaw| flaw.frames).collect();
    calmed(skeleton, changed, changed.times().map(|time| changed.pose(skeleton, time)).collect(), &spared)
}

/// `clip` with `poses`, which are smoothed wherever they jitter, but for the `spared` frames, which are in order.
fn calmed(skeleton: &Skeleton, clip: &Clip, mut poses: Vec<Vec<Transform>>, spared: &[usize]) -> Clip {
    let mut world = Vec::new();
    let mut places_in = |pose: &[Transform]| {
        skeleton.place(pose, &mut world);
        world.iter().map(|joint| joint.position()).collect::<Vec<Vec3>>()
    };
    let mut places: Vec<Vec<Vec3>> = poses.iter().map(|pose| places_in(pose)).collect();
    let most = 0.9 * MOST_JITTER * Bounds::around(places[0].iter().copied()).size().max_element();
    for _ in 0..MOST_PASSES {
        let jitters = |five: &[Vec<Vec3>]| {
            (0..five[0].len()).any(|joint| jitter([0, 1, 2, 3, 4].map(|frame| five[frame][joint])) > most)
        };
        let mut rough: Vec<usize> = places
            .windows(5)
            .enumerate()
            .filter(|(first, five)| spared.binary_search(&(first + 2)).is_err() && jitters(five))
            .flat_map(|(first, _)| first..first + 5)
            .collect();
        if rough.is_empty() {
            break;
        }
        rough.sort_unstable();
        rough.dedup();
        let smoother: Vec<_> = rough
            .iter()
            .map(|&frame| filtered(&poses, frame, 1, |_, step| if step == 0.0 { 2.0 } else { 1.0 }))
            .collect();
        for (frame, pose) in rough.into_iter().zip(smoother) {
            places[frame] = places_in(&pose);
            poses[frame] = pose;
        }
    }
    clip.changed(skeleton, |frame, pose| pose.copy_from_slice(&poses[frame]))
}

/// The weight of a frame that is `step` away, in the parabola that best fits those within `reach` (Savitzky and Golay 1964).
fn parabola(reach: f32, step: f32) -> f32 {
    3.0 * reach * (reach + 1.0) - 1.0 - 5.0 * step * step
}

/// The weighted mean of the poses around a frame, as far to each side as there are any on both.
fn filtered(poses: &[Vec<Transform>], frame: usize, reach: usize, weight: fn(f32, f32) -> f32) -> Vec<Transform> {
    let reach = reach.min(frame).min(poses.len() - 1 - frame);
    let near = || {
        (frame - reach..=frame + reach).map(|other| (&poses[other], weight(reach as f32, other.abs_diff(frame) as f32)))
    };
    let total: f32 = near().map(|(_, weight)| weight).sum();
    let mean = |(joint, own): (usize, &Transform)| {
        let mut shift = Vec3::ZERO;
        let mut turn = Vec3::ZERO;
        for (pose, weight) in near().filter(|(pose, _)| pose[joint] != *own) {
            shift += (pose[joint].translation - own.translation) * (weight / total);
            turn += (own.rotation.inverse() * pose[joint].rotation).to_scaled_axis() * (weight / total);
        }
        Transform {
            translation: own.translation + shift,
            rotation: own.rotation * Rotation::from_scaled_axis(turn),
            ..*own
        }
    };
    poses[frame].iter().enumerate().map(mean).collect()
}
