//! When each foot is planted, and how the ground moves under it. Lengths are in legs, so that limits hold in any unit.

use std::ops::Range;

use anim_math::{Placement, Vec3};

use super::{Humanoid, Limb, Rig};
use crate::JointId;

/// A point of a foot is down within this height of where it usually is lowest.
const LOW: f32 = 0.03;

/// It is planted if it is down and slides over the ground by less than the first speed, or anywhere below the second.
const SLIDING: f32 = 0.7;
const STILL: f32 = 0.12;

/// In a quick gait it may instead slide at up to this share of the body's speed.
const LAGGING: f32 = 0.6;

/// The seconds to each side over which the ground's velocity is judged.
const WINDOW: f64 = 0.4;

/// A plant or a step that takes fewer seconds is noise.
const BRIEFEST: f64 = 0.06;

/// The feet of a figure through a clip.
pub(crate) struct Feet {
    pub(crate) hips: JointId,
    /// Two, or four with the hind ones first.
    pub(crate) feet: Vec<Foot>,
    /// The length of a leg.
    pub(crate) leg: f32,
    /// Where the hips are in each frame.
    pub(crate) route: Vec<Vec3>,
    /// How far the ground has slid since the frame before, as a treadmill does.
    pub(crate) slides: Vec<Vec3>,
}

pub(crate) struct Foot {
    pub(crate) limb: Limb,
    /// In each frame, its middle, and the height of its lowest point.
    pub(crate) middles: Vec<Vec3>,
    pub(crate) soles: Vec<f32>,
    /// How far the stillest point of it that is down has gone since the frame before.
    pub(crate) slips: Vec<Option<Vec3>>,
    /// The frames in which it is planted.
    pub(crate) plants: Vec<Range<usize>>,
}

/// When one foot is on the ground.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plants {
    /// Its ankle.
    pub joint: JointId,
    /// The runs of frames in which it is planted.
    pub frames: Vec<Range<usize>>,
}

impl Rig<'_> {
    /// Those of its left foot and its right, and then of an animal's front feet; none if it has no legs. The floor faces `up`.
    pub fn plants(&self, up: Vec3) -> Vec<Plants> {
        let feet = Feet::new(self, up).into_iter().flat_map(|own| own.feet);
        feet.map(|foot| Plants { joint: foot.limb[2], frames: foot.plants }).collect()
    }
}

impl Feet {
    /// None for a figure with no legs. The floor faces `up`.
    pub(crate) fn new(rig: &Rig<'_>, up: Vec3) -> Option<Self> {
        let Rig { skeleton, clip, .. } = *rig;
        let body = Humanoid::find(rig)?;
        let first = clip.world(skeleton, 0.0);
        let [top, knee, ankle] = body.legs[0].map(|joint| first[joint.index()].position());
        let leg = top.distance(knee) + knee.distance(ankle);
        let limbs: Vec<Limb> = body.pairs().take(1 + usize::from(body.is_an_animal(rig))).flatten().collect();
        let points: Vec<_> = limbs.iter().map(|limb| skeleton.points_below(limb[2], 2)).collect();
        let mut tracks: Vec<Vec<Vec<Vec3>>> = points.iter().map(|own| vec![Vec::new(); own.len()]).collect();
        let mut route = Vec::new();
        for time in clip.times() {
            let world: Vec<Placement> = clip.world(skeleton, time);
            route.push(world[body.hips.index()].position());
            for (track, (joint, point)) in tracks.iter_mut().flatten().zip(points.iter().flatten()) {
                track.push(world[joint.index()].affine.transform_point3(*point));
            }
        }
        let per_frame = leg * clip.frame_time() as f32;
        let lows: Vec<Vec<Vec<bool>>> =
            tracks.iter().map(|foot| foot.iter().map(|track| are_low(track, up, leg)).collect()).collect();
        let slides = ground_slides(&tracks, &lows, up, (WINDOW / clip.frame_time()).ceil().min(400.0) as usize);
        let briefest = (BRIEFEST / clip.frame_time()).round() as usize;
        let foot = |index: usize| {
            let (limb, tracks, lows) = (limbs[index], &tracks[index], &lows[index]);
            let frames = 0..clip.frames();
            let slip = |frame: usize| {
                let pace =
                    (route[frame] - route[frame.saturating_sub(1)] - slides[frame]).reject_from_normalized(up).length();
                let most = (SLIDING * per_frame).max(LAGGING * pace);
                let steps = tracks.iter().zip(lows).filter_map(|(track, lows)| {
                    let step = track[frame] - track[frame.checked_sub(1)?];
                    let is_down = lows[frame] && lows[frame - 1] && step.distance(slides[frame]) < most;
                    (is_down || step.distance(slides[frame]) < STILL * per_frame).then_some(step)
                });
                steps.min_by(|a, b| a.distance(slides[frame]).total_cmp(&b.distance(slides[frame])))
            };
            let slips: Vec<Option<Vec3>> = frames.clone().map(slip).collect();
            Foot {
                limb,
                middles: frames
                    .clone()
                    .map(|frame| tracks.iter().map(|own| own[frame]).sum::<Vec3>() / tracks.len() as f32)
                    .collect(),
                soles: frames
                    .map(|frame| tracks.iter().map(|own| own[frame].dot(up)).fold(f32::INFINITY, f32::min))
                    .collect(),
                plants: plants(&slips, briefest),
                slips,
            }
        };
        let feet = (0..limbs.len()).map(foot).collect();
        (leg.is_normal() && route.iter().all(|point| point.is_finite())).then_some(Self {
            hips: body.hips,
            feet,
            leg,
            route,
            slides,
        })
    }

    /// The height that the feet stand at.
    pub(crate) fn floor(&self) -> f32 {
        let lowest = |frame: usize| self.feet.iter().map(|foot| foot.soles[frame]).fold(f32::INFINITY, f32::min);
        let planted: Vec<f32> =
            self.feet.iter().flat_map(|foot| foot.plants.iter().cloned().flatten()).map(lowest).collect();
        if planted.is_empty() {
            quantile((0..self.route.len()).map(lowest).collect(), 0.1)
        } else {
            quantile(planted, 0.5)
        }
    }
}

fn quantile(mut values: Vec<f32>, share: f32) -> f32 {
    let place = (values.len() as f32 * share) as usize;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(place, f32::total_cmp).1 }
}

fn are_low(track: &[Vec3], up: Vec3, leg: f32) -> Vec<bool> {
    let usual = quantile(track.iter().map(|point| point.dot(up)).collect(), 0.1);
    track.iter().map(|point| point.dot(up) < usual + LOW * leg).collect()
}

/// The median step of what is down near each frame. A swinging foot skims the ground too, but for fewer frames.
fn ground_slides(tracks: &[Vec<Vec<Vec3>>], lows: &[Vec<Vec<bool>>], up: Vec3, window: usize) -> Vec<Vec3> {
    let frames = tracks[0][0].len();
    let stride = window.div_ceil(16);
    let slide = |frame: usize| {
        let near = (frame.saturating_sub(window).max(1)..(frame + window + 1).min(frames)).step_by(stride);
        let points = || tracks.iter().flatten().zip(lows.iter().flatten());
        let down = near.flat_map(|at| {
            points().filter(move |(_, lows)| lows[at] && lows[at - 1]).map(move |(track, _)| track[at] - track[at - 1])
        });
        let steps: Vec<Vec3> = down.collect();
        Vec3::from([0, 1, 2].map(|axis| quantile(steps.iter().map(|step| step[axis]).collect(), 0.5)))
            .reject_from_normalized(up)
    };
    (0..frames).map(|frame| if frame == 0 { Vec3::ZERO } else { slide(frame) }).collect()
}

fn plants(slips: &[Option<Vec3>], briefest: usize) -> Vec<Range<usize>> {
    let mut plants = Vec::<Range<usize>>::new();
    for frame in (1..slips.len()).filter(|&frame| slips[frame].is_some()) {
        match plants.last_mut().filter(|last| frame <= last.end + briefest) {
            Some(last) => last.end = frame + 1,
            None => plants.push(frame - 1..frame + 1),
        }
    }
    plants.retain(|plant| plant.len() > briefest || plant.start == 0 || plant.end == slips.len());
    plants
}

/// `points` under a bell that reaches about `reach` of them to each side. Their ends, and any even motion, stay as they are.
pub(crate) fn smoothed(points: &[Vec3], reach: usize) -> Vec<Vec3> {
    let Some(last) = points.len().checked_sub(1) else { return Vec::new() };
    let reach = reach.div_ceil(2).min(last);
    // Two running means, of the points continued past each end by turning them about it.
    let pass = |points: &[Vec3]| {
        let before = (1..=reach).rev().map(|step| points[0] * 2.0 - points[step]);
        let after = (1..=reach).map(|step| points[last] * 2.0 - points[last - step]);
        let mut sums = vec![anim_math::DVec3::ZERO];
        before
            .chain(points.iter().copied())
            .chain(after)
            .for_each(|point| sums.push(sums[sums.len() - 1] + point.as_dvec3()));
        let width = 2 * reach + 1;
        (0..=last).map(|first| ((sums[first + width] - sums[first]) / width as f64).as_vec3()).collect::<Vec<_>>()
    };
    pass(&pass(points))
}
