//! Finding the jumps in recorded motion, so that they stay jumps at any frame rate.

use std::collections::BTreeMap;

use anim_math::{Transform, Vec3};

use super::keys::Key;
use super::{Clip, Interpolation, Keys, Track};
use crate::{JointId, Skeleton};

/// A jump is placed to within a frame's time over two to this power.
const HALVINGS: usize = 26;

/// A change that is smaller than this share of the values may be rounding.
const LEAST_JUMP: f32 = 1e-5;

/// A keyed quantity in which changes can be measured.
trait Measured: Key + PartialEq {
    fn size(self) -> f32;
    fn distance(self, other: Self) -> f32;
}

impl Measured for f32 {
    fn size(self) -> f32 {
        self.abs()
    }

    fn distance(self, other: Self) -> f32 {
        (self - other).abs()
    }
}

impl Measured for Vec3 {
    fn size(self) -> f32 {
        self.length()
    }

    fn distance(self, other: Self) -> f32 {
        Vec3::distance(self, other)
    }
}

impl Measured for [f32; 4] {
    fn size(self) -> f32 {
        1.0
    }

    fn distance(self, other: Self) -> f32 {
        let squared = |sign: f32| {
            self.iter().zip(other).map(|(own, other)| (own - sign * other) * (own - sign * other)).sum::<f32>()
        };
        squared(1.0).min(squared(-1.0)).sqrt()
    }
}

#[derive(Clone, Copy)]
struct Jump<T> {
    time: f32,
    before: T,
    after: T,
}

/// The jumps of one joint, in order of time.
#[derive(Clone, Default)]
struct Jumps {
    translations: Vec<Jump<Vec3>>,
    rotations: Vec<Jump<[f32; 4]>>,
    scales: Vec<Jump<Vec3>>,
}

impl Clip {
    /// Records as [`Clip::record`], but `pose` is also asked about times between frames. What jumps there gets keys at
    /// the instant of its jump, and what does nothing but jump becomes steps.
    pub fn record_with_steps(
        skeleton: &Skeleton,
        frame_time: f64,
        frames: usize,
        mut pose: impl FnMut(f64, &mut [Transform]),
    ) -> Self {
        let mut clip = Self::record(skeleton, frame_time, frames, &mut pose);
        let rest = skeleton.rest_pose();
        let mut jumps = vec![Jumps::default(); rest.len()];
        for frame in 1..clip.frames() {
            // Joints that jump together ask about the same times.
            let mut poses = BTreeMap::new();
            let mut local = |joint: usize, time: f64| {
                let posed = || {
                    let mut local = rest.clone();
                    pose(time, &mut local);
                    local
                };
                poses.entry(time.to_bits()).or_insert_with(posed)[joint]
            };
            for (joint, (track, jumps)) in clip.tracks.iter().zip(&mut jumps).enumerate() {
                let Track { translations, rotations, scales, .. } = track;
                jumps
                    .translations
                    .extend(find_jump(translations, frame, frame_time, |at| local(joint, at).translation));
                jumps
                    .rotations
                    .extend(find_jump(rotations, frame, frame_time, |at| local(joint, at).rotation.to_xyzw()));
                jumps.scales.extend(find_jump(scales, frame, frame_time, |at| local(joint, at).scale));
            }
        }
        for (track, jumps) in clip.tracks.iter_mut().zip(jumps) {
            add_jumps(&mut track.translations, &jumps.translations, frame_time);
            add_jumps(&mut track.rotations, &jumps.rotations, frame_time);
            add_jumps(&mut track.scales, &jumps.scales, frame_time);
        }
        clip
    }

    /// The same, with the weights of so many morph `targets` of a joint, recorded likewise. `weight` is given a target
    /// and a time.
    pub fn with_recorded_weights(self, joint: JointId, targets: usize, weight: impl Fn(usize, f64) -> f32) -> Self {
        let (frames, frame_time) = (self.frames(), self.frame_time());
        let of_target = |target: usize| (0..frames).map(|frame| weight(target, frame as f64 * frame_time)).collect();
        let mut clip = self.with_weights(joint, (0..targets).map(of_target).collect());
        for (target, keys) in clip.tracks[joint.index()].weights.iter_mut().enumerate() {
            let jump = |frame: usize| find_jump(keys, frame, frame_time, |time| weight(target, time));
            let jumps: Vec<_> = (1..frames).filter_map(jump).collect();
            add_jumps(keys, &jumps, frame_time);
        }
        clip
    }
}

/// Finds a jump by bisection, in the time before `frame`. Smooth motion halves with the interval, and a jump does not.
fn find_jump<T: Measured>(
    keys: &Keys<T>,
    frame: usize,
    frame_time: f64,
    mut value_at: impl FnMut(f64) -> T,
) -> Option<Jump<T>> {
    let mut before = *keys.values.get(frame - 1)?;
    let mut after = *keys.values.get(frame)?;
    let mut start = (frame - 1) as f64 * frame_time;
    let mut end = frame as f64 * frame_time;
    let change = before.distance(after);
    if change <= LEAST_JUMP * (before.size() + after.size()) {
        return None;
    }
    for halving in 0..HALVINGS {
        let middle = start.midpoint(end);
        let value = value_at(middle);
        let early = before.distance(value);
        let late = value.distance(after);
        if early.max(late) < 0.25 * change || (halving == 0 && (early - late).abs() < 0.25 * change) {
            return None;
        }
        if early > late { (end, after) = (middle, value) } else { (start, before) = (middle, value) }
    }
    Some(Jump { time: end as f32, before, after })
}

/// Each jump becomes two keys at neighbouring times, unless there is no other motion.
fn add_jumps<T: Measured>(keys: &mut Keys<T>, jumps: &[Jump<T>], frame_time: f64) {
    if jumps.is_empty() {
        return;
    }
    let frames = keys.values.iter().enumerate().map(|(frame, &value)| ((frame as f64 * frame_time) as f32, value));
    let mut frames = frames.peekable();
    let mut merged = Vec::<(f32, T)>::new();
    let mut is_stepped = true;
    let mut add = |time: f32, value: T, is_jump: bool| {
        is_stepped &= is_jump || merged.last().is_none_or(|last| last.1 == value);
        merged.pop_if(|last| last.0 >= time && time > 0.0);
        if merged.last().is_none_or(|last| last.0 < time) {
            merged.push((time, value));
        }
    };
    for jump in jumps {
        while let Some((time, value)) = frames.next_if(|frame| frame.0 < jump.time) {
            add(time, value, false);
        }
        frames.next_if(|frame| frame.0 == jump.time);
        add(jump.time.next_down().max(0.0), jump.before, false);
        add(jump.time, jump.after, true);
    }
    frames.for_each(|(time, value)| add(time, value, false));
    if is_stepped {
        // The last key stays, since it gives the clip its length.
        let last = merged.pop();
        merged.dedup_by(|key, before| key.1 == before.1);
        merged.extend(last);
    }
    let (times, values): (Vec<f32>, _) = merged.into_iter().unzip();
    let interpolation = if is_stepped { Interpolation::Step } else { Interpolation::Linear };
    *keys = Keys { times: Some(times.into()), values, interpolation };
}
