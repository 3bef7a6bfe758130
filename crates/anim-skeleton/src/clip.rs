//! Motion sampled at an even rate.

use anim_math::{Rotation, Transform, Vec3};

use crate::JointId;

/// A skeleton's motion as evenly spaced frames. Between frames, rotations turn the short way round; outside them,
/// the first and last are held.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    frame_time: f64,
    frames: usize,
    tracks: Vec<Track>,
}

/// One joint's frames. A list is empty where the clip leaves that part alone.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Track {
    pub(crate) translations: Vec<Vec3>,
    pub(crate) rotations: Vec<Rotation>,
}

/// A time found among a clip's frames, once for all joints.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClipTime {
    frame: usize,
    share: f32,
}

impl Clip {
    pub(crate) fn new(frame_time: f64, frames: usize, tracks: Vec<Track>) -> Self {
        Self { frame_time, frames, tracks }
    }

    /// How many frames there are; at least one.
    pub fn frames(&self) -> usize {
        self.frames
    }

    /// Seconds from one frame to the next.
    pub fn frame_time(&self) -> f64 {
        self.frame_time
    }

    /// Seconds from the first frame to the last.
    pub fn duration(&self) -> f64 {
        (self.frames - 1) as f64 * self.frame_time
    }

    /// Finds `seconds` among the frames. A time within a millionth of a frame of one is that frame.
    pub fn locate(&self, seconds: f64) -> ClipTime {
        let place = (seconds / self.frame_time).clamp(0.0, (self.frames - 1) as f64);
        let frame = (place + 1e-6) as usize;
        let share = place - frame as f64;
        ClipTime { frame, share: if share > 1e-6 { share as f32 } else { 0.0 } }
    }

    /// A joint's local translation, if the clip moves it.
    pub fn translation(&self, joint: JointId, time: ClipTime) -> Option<Vec3> {
        self.tracks.get(joint.index())?.translation(time)
    }

    /// A joint's local rotation, if the clip turns it.
    pub fn rotation(&self, joint: JointId, time: ClipTime) -> Option<Rotation> {
        self.tracks.get(joint.index())?.rotation(time)
    }

    /// Overwrites the parts of the local `pose` that the clip moves.
    pub fn sample(&self, seconds: f64, pose: &mut [Transform]) {
        let time = self.locate(seconds);
        for (track, local) in self.tracks.iter().zip(pose) {
            local.translation = track.translation(time).unwrap_or(local.translation);
            local.rotation = track.rotation(time).unwrap_or(local.rotation);
        }
    }
}

impl Track {
    fn translation(&self, time: ClipTime) -> Option<Vec3> {
        time.blend(&self.translations, |from, to, share| from + (to - from) * share)
    }

    fn rotation(&self, time: ClipTime) -> Option<Rotation> {
        time.blend(&self.rotations, Rotation::slerp)
    }
}

impl ClipTime {
    fn blend<T: Copy>(self, frames: &[T], mix: impl Fn(T, T, f32) -> T) -> Option<T> {
        match *frames.get(self.frame..)? {
            [from, to, ..] if self.share > 0.0 => Some(mix(from, to, self.share)),
            [exact, ..] => Some(exact),
            [] => None,
        }
    }
}
