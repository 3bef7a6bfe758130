//! Motion.

mod frames;
mod keys;
mod steps;

use anim_math::{Placement, Rotation, Transform, Vec3};

pub(crate) use keys::{Interpolation, Keys};

use crate::{JointId, Skeleton};

/// The longest clip that is read from keys, in seconds; about a day.
#[cfg(any(feature = "fbx", feature = "gltf"))]
pub(crate) const LONGEST: f32 = 1e5;

/// A skeleton's motion, as evenly spaced frames or as a glTF file's keys. Between frames, rotations turn the short way
/// round; outside them, the first and last are held.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    /// Empty where the file gives none.
    pub(crate) name: String,
    frame_time: f64,
    frames: usize,
    /// One for each joint.
    pub(crate) tracks: Vec<Track>,
    /// That of its skeleton.
    layout: u64,
}

/// A clip was given a pose or a skeleton that is not its own. [`Retarget`](crate::Retarget) makes one that fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the clip is of another skeleton, which has {joints} joints")]
#[non_exhaustive]
pub struct OtherSkeleton {
    /// How many joints the clip's own has.
    pub joints: usize,
}

/// One joint's motion.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Track {
    pub(crate) translations: Keys<Vec3>,
    pub(crate) rotations: Keys<[f32; 4]>,
    pub(crate) scales: Keys<Vec3>,
    /// The weights for each morph target of its meshes.
    pub(crate) weights: Vec<Keys<f32>>,
}

impl Track {
    /// Whether it moves the joint itself.
    pub(crate) fn moves(&self) -> bool {
        !(self.translations.values.is_empty() && self.rotations.values.is_empty() && self.scales.values.is_empty())
    }
}

/// A time found among a clip's frames, once for all joints.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClipTime {
    seconds: f64,
    frame: usize,
    share: f32,
}

impl Clip {
    pub(crate) fn new(skeleton: &Skeleton, frame_time: f64, frames: usize, mut tracks: Vec<Track>) -> Self {
        tracks.resize_with(skeleton.joints().len(), Track::default);
        Self { name: String::new(), frame_time, frames, tracks, layout: skeleton.layout() }
    }

    /// Checks that it was made for a skeleton whose joints hang from each other as those of `skeleton` do.
    pub fn check(&self, skeleton: &Skeleton) -> Result<(), OtherSkeleton> {
        if self.layout == skeleton.layout() { Ok(()) } else { Err(OtherSkeleton { joints: self.tracks.len() }) }
    }

    /// A clip of at least one frame. `pose` is given each frame's time and the rest pose, and changes that.
    /// What it never changes, the clip leaves alone. Panics unless `frame_time` is above zero.
    pub fn record(
        skeleton: &Skeleton,
        frame_time: f64,
        frames: usize,
        mut pose: impl FnMut(f64, &mut [Transform]),
    ) -> Self {
        assert!(frame_time > 0.0, "frames must take time");
        let rest = skeleton.rest_pose();
        let mut tracks = vec![Track::default(); skeleton.joints().len()];
        let mut local = rest.clone();
        for frame in 0..frames.max(1) {
            local.copy_from_slice(&rest);
            pose(frame as f64 * frame_time, &mut local);
            for (track, local) in tracks.iter_mut().zip(&local) {
                track.translations.values.push(local.translation);
                track.rotations.values.push(local.rotation.to_xyzw());
                track.scales.values.push(local.scale);
            }
        }
        fn drop_if_still<T: PartialEq>(keys: &mut Keys<T>, rest: T) {
            if keys.values.iter().all(|value| *value == rest) {
                *keys = Keys::default();
            }
        }
        for (track, rest) in tracks.iter_mut().zip(rest) {
            drop_if_still(&mut track.translations, rest.translation);
            drop_if_still(&mut track.rotations, rest.rotation.to_xyzw());
            drop_if_still(&mut track.scales, rest.scale);
        }
        Self::new(skeleton, frame_time, frames.max(1), tracks)
    }

    /// The same, with the weights of a joint's morph targets: for each target, a value for each frame. Panics if the joint
    /// is of a larger skeleton.
    pub fn with_weights(mut self, joint: JointId, weights: Vec<Vec<f32>>) -> Self {
        self.tracks[joint.index()].weights = weights.into_iter().map(Keys::from).collect();
        self
    }

    /// The same, with a joint's mesh going from shape to shape in straight lines. Each of `keys` is a time, no earlier
    /// than the last, and the one of its morph `targets` that is then at full weight, if any is.
    pub fn with_shape_keys(self, joint: JointId, targets: usize, keys: &[(f32, Option<usize>)]) -> Self {
        let weights = |target: usize| keys.iter().map(|key| f32::from(key.1 == Some(target))).collect();
        let mut clip = self.with_weights(joint, (0..targets).map(weights).collect());
        let times: std::sync::Arc<[f32]> = keys.iter().map(|key| key.0).collect();
        clip.tracks[joint.index()].weights.iter_mut().for_each(|weights| weights.times = Some(times.clone()));
        clip
    }

    /// The same frames at another spacing. Panics unless `frame_time` is above zero.
    pub fn with_frame_time(mut self, frame_time: f64) -> Self {
        assert!(frame_time > 0.0, "frames must take time");
        let stretch = (frame_time / self.frame_time) as f32;
        for track in &mut self.tracks {
            track.translations.stretch(stretch);
            track.rotations.stretch(stretch);
            track.scales.stretch(stretch);
            track.weights.iter_mut().for_each(|weights| weights.stretch(stretch));
        }
        Self { frame_time, ..self }
    }

    /// The same under another name.
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Its name in a glTF or an FBX file; otherwise empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it leaves everything alone.
    pub fn is_empty(&self) -> bool {
        self.tracks.iter().all(|track| !track.moves() && track.weights.is_empty())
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
        ClipTime { seconds, frame, share: if share > 1e-6 { share as f32 } else { 0.0 } }
    }

    /// A joint's local translation, if the clip moves it.
    pub fn translation(&self, joint: JointId, time: ClipTime) -> Option<Vec3> {
        self.tracks.get(joint.index())?.translations.at(time)
    }

    /// A joint's local rotation, if the clip turns it.
    pub fn rotation(&self, joint: JointId, time: ClipTime) -> Option<Rotation> {
        self.tracks.get(joint.index())?.rotations.at(time).map(Rotation::from_xyzw_or_identity)
    }

    /// A joint's local scale, if the clip stretches it.
    pub fn scale(&self, joint: JointId, time: ClipTime) -> Option<Vec3> {
        self.tracks.get(joint.index())?.scales.at(time)
    }

    /// The weight of a morph target of a joint's meshes, if the clip sets it.
    pub fn weight(&self, joint: JointId, target: usize, time: ClipTime) -> Option<f32> {
        self.tracks.get(joint.index())?.weights.get(target)?.at(time)
    }

    /// Overwrites the parts of the local `pose` that the clip moves. It fails if that has more or fewer joints than its own.
    pub fn sample(&self, seconds: f64, pose: &mut [Transform]) -> Result<(), OtherSkeleton> {
        if pose.len() != self.tracks.len() {
            return Err(OtherSkeleton { joints: self.tracks.len() });
        }
        self.lay_over(seconds, pose);
        Ok(())
    }

    /// The whole local pose at a time. Panics if `skeleton` has more or fewer joints than its own.
    pub fn pose(&self, skeleton: &Skeleton, seconds: f64) -> Vec<Transform> {
        let mut pose = skeleton.rest_pose();
        self.sample(seconds, &mut pose).expect("a clip is posed on its own skeleton");
        pose
    }

    pub(crate) fn world(&self, skeleton: &Skeleton, seconds: f64) -> Vec<Placement> {
        let mut world = Vec::new();
        skeleton.place(&self.pose(skeleton, seconds), &mut world);
        world
    }

    pub(crate) fn times(&self) -> impl ExactSizeIterator<Item = f64> + Clone {
        (0..self.frames()).map(|frame| frame as f64 * self.frame_time())
    }

    /// The highest joint that it slides, which carries the figure about.
    pub(crate) fn carrier(&self, skeleton: &Skeleton) -> Option<JointId> {
        skeleton.breadth_first().find(|&joint| self.translation(joint, self.locate(0.0)).is_some())
    }

    pub(crate) fn lay_over(&self, seconds: f64, pose: &mut [Transform]) {
        let time = self.locate(seconds);
        for (track, local) in self.tracks.iter().zip(pose) {
            local.translation = track.translations.at(time).unwrap_or(local.translation);
            local.rotation = track.rotations.at(time).map_or(local.rotation, Rotation::from_xyzw_or_identity);
            local.scale = track.scales.at(time).unwrap_or(local.scale);
        }
    }
}
