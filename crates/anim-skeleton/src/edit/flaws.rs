//! What is wrong with a capture. Lengths are shares of the figure's size, so the measures hold in any unit.

use std::ops::Range;

use anim_math::{Bounds, Vec3};

use super::cycle::Footing;
use crate::anatomy::{Feet, Humanoid, Rig};
use crate::{Clip, JointId, Skeleton};

/// A kind of flaw, and its measure. The figure's size is the longest side of the box round its first pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum FlawKind {
    /// For 0.2 s each joint of a foot is within 1% of the size of its usual lowest height, and in every quarter of that
    /// time travels along the floor at more than 0.15 sizes a second. The measure is the least such speed.
    FootSkate,
    /// A joint is more than 2% of the size below the floor, which is the median height of the lowest point of the feet
    /// while one is planted, or with no feet of the lowest joint. The measure is that depth.
    FloorPenetration,
    /// A joint is more than 1% of the size from the cubic through its two frames on each side. The measure is that
    /// distance.
    Jitter,
    /// A joint in the last frame is more than 2% of the size from its place in the first, once the figure is moved back
    /// along the floor. The measure is that distance. It matters only to a clip that is meant to loop.
    LoopSeam,
}

/// A run of frames with a flaw.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Flaw {
    /// What it is.
    pub kind: FlawKind,
    /// Where it is worst.
    pub joint: JointId,
    /// When.
    pub frames: Range<usize>,
    /// Its worst measure, in sizes of the figure.
    pub worst: f32,
}

/// In sizes of the figure.
pub(super) const MOST_JITTER: f32 = 0.01;

/// How far the middle one of five places is from the cubic through the others.
pub(super) fn jitter([a, b, own, c, d]: [Vec3; 5]) -> f32 {
    own.distance(((b + c) * 4.0 - a - d) / 6.0)
}

/// The flaws of a clip whose floor faces `up`, kind by kind.
pub fn find_flaws(skeleton: &Skeleton, clip: &Clip, up: Vec3) -> Vec<Flaw> {
    let positions = |world: Vec<anim_math::Placement>| world.iter().map(|joint| joint.position()).collect::<Vec<_>>();
    let frames: Vec<Vec<Vec3>> = clip.times().map(|time| positions(clip.world(skeleton, time))).collect();
    let size = Bounds::around(frames[0].iter().copied()).size().max_element();
    let mut flaws = Vec::new();
    if !(size.is_normal() && size > 0.0) {
        return flaws;
    }
    let mut note =
        |kind: FlawKind, frames: Range<usize>, limit: f32, measures: &mut dyn Iterator<Item = (JointId, f32)>| {
            let Some((joint, worst)) =
                measures.map(|(joint, measure)| (joint, measure / size)).max_by(|a, b| a.1.total_cmp(&b.1))
            else {
                return;
            };
            match flaws
                .last_mut()
                .filter(|last| last.kind == kind && (last.frames.start..=last.frames.end).contains(&frames.start))
            {
                _ if worst <= limit => {}
                Some(last) if worst > last.worst => {
                    *last = Flaw { kind, joint, frames: last.frames.start..frames.end, worst }
                }
                Some(last) => last.frames.end = frames.end,
                None => flaws.push(Flaw { kind, joint, frames, worst }),
            }
        };
    let quantile = |heights: &mut dyn Iterator<Item = f32>, tenths: usize| {
        let mut heights: Vec<f32> = heights.collect();
        *heights.select_nth_unstable_by(frames.len() * tenths / 10, f32::total_cmp).1
    };

    let span = ((0.2 / clip.frame_time()).round() as usize).clamp(1, 200);
    for ankle in Humanoid::find(&Rig::new(skeleton, clip)).into_iter().flat_map(|parts| parts.legs.map(|leg| leg[2])) {
        let is_of_foot = |&joint: &JointId| skeleton.ancestry(joint).take(3).any(|above| above == ankle);
        let foot = skeleton.ids().filter(is_of_foot).collect::<Vec<_>>();
        let quarter = span.div_ceil(4);
        let low = |&joint: &JointId| (joint, quantile(&mut frames.iter().map(|pose| pose[joint.index()].dot(up)), 1));
        let lows: Vec<_> = foot.iter().map(low).collect();
        for (first, run) in frames.windows(span + 1).enumerate() {
            let is_flat =
                |pose: &Vec<Vec3>| lows.iter().all(|(joint, low)| pose[joint.index()].dot(up) < low + 0.01 * size);
            if !run.iter().all(is_flat) {
                continue;
            }
            let speeds = run.windows(quarter + 1).flat_map(|part| {
                let travel = move |joint: &JointId| part[quarter][joint.index()] - part[0][joint.index()];
                foot.iter().map(move |joint| travel(joint).reject_from_normalized(up).length())
            });
            let speed = speeds.fold(f32::INFINITY, f32::min) / (quarter as f64 * clip.frame_time()) as f32;
            note(FlawKind::FootSkate, first..first + span + 1, 0.15, &mut [(ankle, speed)].into_iter());
        }
    }
    let mut lows = frames.iter().map(|pose| pose.iter().map(|point| point.dot(up)).fold(f32::INFINITY, f32::min));
    let feet = Feet::new(&Rig::new(skeleton, clip), up);
    let floor = feet.as_ref().map_or_else(|| quantile(&mut lows, 5), Feet::floor);
    // What only carries the figure about may lie anywhere.
    let is_of_body =
        |joint: JointId| feet.as_ref().is_none_or(|feet| joint == feet.hips || skeleton.is_above(feet.hips, joint));
    let body: Vec<JointId> = skeleton.ids().filter(|&joint| is_of_body(joint)).collect();
    for (frame, pose) in frames.iter().enumerate() {
        note(
            FlawKind::FloorPenetration,
            frame..frame + 1,
            0.02,
            &mut body.iter().map(|&joint| (joint, floor - pose[joint.index()].dot(up))),
        );
    }
    for (first, five) in frames.windows(5).enumerate() {
        let off = |joint: JointId| (joint, jitter([0, 1, 2, 3, 4].map(|frame| five[frame][joint.index()])));
        note(FlawKind::Jitter, first + 2..first + 3, MOST_JITTER, &mut skeleton.ids().map(off));
    }
    let mut wanted = clip.pose(skeleton, 0.0);
    let mut world = Vec::new();
    let last = frames.len() - 1;
    Footing::between(skeleton, (clip, 0.0), (clip, clip.duration()), up).carry(skeleton, &mut wanted);
    skeleton.place(&wanted, &mut world);
    let jumps = world.iter().zip(&frames[last]).map(|(wanted, &found)| wanted.position().distance(found));
    note(FlawKind::LoopSeam, last..last + 1, 0.02, &mut skeleton.ids().zip(jumps));
    flaws
}
