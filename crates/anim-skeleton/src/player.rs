//! Playing clips in a game: cross-fades, layers, root motion and events, with no allocation in a frame.

use anim_math::{Placement, Rotation, Transform, Vec3};

use crate::edit::{STRAIGHT, ease};
use crate::{Clip, JointId, OtherSkeleton, Skeleton};

/// A clip, and how it is played. `E` is the game's own type for events.
#[derive(Clone, Debug)]
pub struct Motion<'a, E> {
    clip: &'a Clip,
    loops: bool,
    events: Vec<(f64, E)>,
    joint_weights: Option<Vec<f32>>,
}

impl<'a, E> Motion<'a, E> {
    /// One for the whole body, which holds its last frame.
    pub fn new(clip: &'a Clip) -> Self {
        Self { clip, loops: false, events: Vec::new(), joint_weights: None }
    }

    /// The same, starting again at its end.
    pub fn looping(self) -> Self {
        Self { loops: true, ..self }
    }

    /// The same, reporting `event` each time that it passes `seconds`.
    pub fn with_event(mut self, seconds: f64, event: E) -> Self {
        self.events.insert(self.events.partition_point(|own| own.0 <= seconds), (seconds, event));
        self
    }

    /// Makes it a layer over the others, which moves each joint by its `weight` from 0 to 1, and never the figure itself.
    pub fn layered(self, skeleton: &Skeleton, weight: impl Fn(JointId) -> f32) -> Self {
        Self { joint_weights: Some(skeleton.ids().map(weight).collect()), ..self }
    }
}

/// Names a [`Motion`] of one [`Player`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MotionId(usize);

/// What a [`Player`] has come to.
#[derive(Debug)]
#[non_exhaustive]
pub struct Step<'a, E> {
    /// The local pose, standing over the origin.
    pub pose: &'a [Transform],
    /// How far the figure has gone along the floor, and turned, in the frame that it had before. Y is up.
    pub root_motion: Transform,
    /// The events that motions have passed, unless they were fading out. None comes twice in one step.
    pub events: &'a [E],
}

/// One figure's motions. Only [`Player::add`] allocates.
///
/// ```
/// use anim_skeleton::{Clip, Joint, Motion, Player, Skeleton, Transform, Vec3};
///
/// let mut body = Skeleton::new();
/// body.push(Joint::new("hips", None, Transform::IDENTITY));
/// let stride = Clip::record(&body, 0.5, 3, |time, pose| pose[0].translation.z = 2.0 * time as f32);
///
/// let mut player = Player::new(&body);
/// let walk = player.add(Motion::new(&stride).looping().with_event(0.25, "footfall"))?;
/// player.fade_to(walk, 0.0);
/// let step = player.advance(0.5);
/// assert_eq!((step.root_motion.translation, step.events), (Vec3::Z, &["footfall"][..]));
/// # Ok::<(), anim_skeleton::OtherSkeleton>(())
/// ```
#[derive(Clone, Debug)]
pub struct Player<'a, E> {
    skeleton: &'a Skeleton,
    tracks: Vec<Track<'a, E>>,
    pose: Vec<Transform>,
    sampled: Vec<Transform>,
    events: Vec<E>,
}

#[derive(Clone, Debug)]
struct Track<'a, E> {
    motion: Motion<'a, E>,
    root: Option<Root>,
    /// The seconds since it started, and how fast they pass.
    time: f64,
    speed: f64,
    fade: Fade,
}

#[derive(Clone, Copy, Debug, Default)]
struct Fade {
    from: f32,
    to: f32,
    /// The seconds that have gone, and that it takes.
    gone: f64,
    seconds: f64,
}

/// The joint that carries a figure about in a clip.
#[derive(Clone, Copy, Debug)]
struct Root {
    joint: JointId,
    above: Placement,
    /// The radians that the whole clip turns by.
    turn: f32,
}

impl Fade {
    fn weight(&self) -> f32 {
        if self.gone < self.seconds {
            self.from + (self.to - self.from) * ease(self.gone / self.seconds)
        } else {
            self.to
        }
    }

    fn towards(&mut self, to: f32, seconds: f64) {
        *self = Self { from: self.weight(), to, gone: 0.0, seconds };
    }
}

impl<'a, E: Clone> Player<'a, E> {
    /// One that plays nothing, and so has the rest pose.
    pub fn new(skeleton: &'a Skeleton) -> Self {
        Self {
            skeleton,
            tracks: Vec::new(),
            pose: skeleton.rest_pose(),
            sampled: skeleton.rest_pose(),
            events: Vec::new(),
        }
    }

    /// Adds a motion, which is not yet playing.
    pub fn add(&mut self, motion: Motion<'a, E>) -> Result<MotionId, OtherSkeleton> {
        let (skeleton, clip) = (self.skeleton, motion.clip);
        clip.check(skeleton)?;
        let root = clip.carrier(skeleton).map(|joint| {
            let [first, last] = [0.0, clip.duration()].map(|time| clip.world(skeleton, time)[joint.index()].rotation);
            let [_, y, _, w] = (last * first.inverse()).to_xyzw();
            let turn = 2.0 * libm::atanf(y / w);
            Root {
                joint,
                above: skeleton.frame_above(&clip.pose(skeleton, 0.0), joint),
                turn: if turn.abs() > STRAIGHT { turn } else { 0.0 },
            }
        });
        self.tracks.push(Track { motion, root, time: 0.0, speed: 1.0, fade: Fade::default() });
        self.events.reserve(self.tracks.iter().map(|track| track.motion.events.len()).sum());
        Ok(MotionId(self.tracks.len() - 1))
    }

    /// Fades a motion in over `seconds`, and unless it is a layer, fades out all others that are not.
    pub fn fade_to(&mut self, id: MotionId, seconds: f64) {
        if self.tracks[id.0].motion.joint_weights.is_none() {
            let others = self
                .tracks
                .iter_mut()
                .enumerate()
                .filter(|(index, track)| *index != id.0 && track.motion.joint_weights.is_none());
            others.for_each(|(_, track)| track.fade.towards(0.0, seconds));
        }
        self.fade(id, 1.0, seconds);
    }

    /// Takes one motion to a `weight` over `seconds`, for a blend or a layer. One that had no weight starts from its start.
    pub fn fade(&mut self, id: MotionId, weight: f32, seconds: f64) {
        let track = &mut self.tracks[id.0];
        if track.fade.weight() == 0.0 {
            track.time = 0.0;
        }
        track.fade.towards(weight.clamp(0.0, 1.0), seconds);
    }

    /// Has a motion play `speed` times as fast, which is at least 0.
    pub fn set_speed(&mut self, id: MotionId, speed: f64) {
        self.tracks[id.0].speed = speed.max(0.0);
    }

    /// Whether a motion that does not loop has come to its end.
    pub fn is_over(&self, id: MotionId) -> bool {
        let Track { motion, time, .. } = &self.tracks[id.0];
        !motion.loops && *time >= motion.clip.duration()
    }

    /// Goes on by `seconds`.
    pub fn advance(&mut self, seconds: f64) -> Step<'_, E> {
        let seconds = if seconds.is_finite() { seconds.max(0.0) } else { 0.0 };
        let joints = self.skeleton.joints();
        let mut root_motion = Transform::IDENTITY;
        let mut total = 0.0;
        self.events.clear();
        self.pose.iter_mut().zip(joints).for_each(|(local, joint)| *local = joint.rest);
        for is_layer in [false, true] {
            for track in self.tracks.iter_mut().filter(|track| track.motion.joint_weights.is_some() == is_layer) {
                track.fade.gone += seconds;
                let weight = track.fade.weight();
                if weight == 0.0 && track.fade.to == 0.0 {
                    continue;
                }
                let before = track.time;
                track.time += seconds * track.speed;
                track.report(before, &mut self.events);
                self.sampled.iter_mut().zip(joints).for_each(|(local, joint)| *local = joint.rest);
                track.sample(&mut self.sampled);
                total += weight;
                // A running mean of the whole-body motions, so that their weights need not add up to 1.
                let share = if is_layer { weight } else { weight / f32::max(total, f32::MIN_POSITIVE) };
                for (index, (local, own)) in self.pose.iter_mut().zip(&self.sampled).enumerate() {
                    let own_share =
                        track.motion.joint_weights.as_ref().map_or(Some(&1.0), |weights| weights.get(index));
                    *local = local.interpolate(own, share * own_share.unwrap_or(&0.0).clamp(0.0, 1.0));
                }
                if !is_layer {
                    root_motion = root_motion.interpolate(&track.travel_since(before), share);
                }
            }
        }
        Step { pose: &self.pose, root_motion, events: &self.events }
    }
}

impl<E: Clone> Track<'_, E> {
    /// The whole loops before a time, and the time in its clip.
    fn locate(&self, time: f64) -> (f64, f64) {
        let period = self.motion.clip.duration();
        if self.motion.loops && period > 0.0 {
            (time.div_euclid(period), time.rem_euclid(period))
        } else {
            (0.0, time.min(period))
        }
    }

    /// Where the figure stands at a time in its clip.
    fn footing(&self, seconds: f64) -> Placement {
        let clip = self.motion.clip;
        let Some(Root { joint, above, turn }) = self.root else { return Placement::IDENTITY };
        let place = above.affine.transform_point3(clip.translation(joint, clip.locate(seconds)).unwrap_or_default());
        let rotation =
            Rotation::from_axis_angle(Vec3::Y, turn * (seconds / clip.duration().max(f64::MIN_POSITIVE)) as f32);
        Placement::IDENTITY * Transform { translation: place.with_y(0.0), rotation, scale: Vec3::ONE }
    }

    fn sample(&self, pose: &mut [Transform]) {
        let seconds = self.locate(self.time).1;
        self.motion.clip.lay_over(seconds, pose);
        if let Some(Root { joint, above, .. }) = self.root {
            let back = above.inverse() * self.footing(seconds).inverse() * above;
            let local = &mut pose[joint.index()];
            local.translation = Some(back.affine.transform_point3(local.translation))
                .filter(|own| own.is_finite())
                .unwrap_or(local.translation);
            local.rotation = back.rotation * local.rotation;
        }
    }

    fn travel_since(&self, before: f64) -> Transform {
        const MOST_LOOPS: f64 = 1000.0;
        let [(first, from), (last, to)] = [before, self.time].map(|time| self.locate(time));
        let lap = self.footing(self.motion.clip.duration()) * self.footing(0.0).inverse();
        let laps = (0..(last - first).min(MOST_LOOPS) as u32).fold(Placement::IDENTITY, |laps, _| laps * lap);
        let travel = self.footing(from).inverse() * laps * self.footing(to);
        Transform { translation: travel.position(), rotation: travel.rotation.normalized(), scale: Vec3::ONE }
    }

    fn report(&self, before: f64, events: &mut Vec<E>) {
        let start = before - self.locate(before).1;
        let period = self.motion.clip.duration();
        let is_looping = self.motion.loops && period > 0.0;
        for lap in [0.0, 1.0].into_iter().take(1 + usize::from(is_looping)).filter(|_| self.fade.to > 0.0) {
            let is_passed = |seconds: f64| {
                let time = if is_looping { start + lap * period + seconds } else { seconds };
                (before..self.time).contains(&time) && (lap == 0.0 || start + seconds < before)
            };
            events.extend(self.motion.events.iter().filter(|own| is_passed(own.0)).map(|own| own.1.clone()));
        }
    }
}
