//! Lining up two clips in time, by dynamic time warping (Bruderlin and Williams 1995).

use anim_math::Vec3;

use super::cycle::Footing;
use super::{Mask, frames_in};
use crate::{Clip, Skeleton};

/// The moments of each clip that are compared. The work grows as their square.
const MOST_MOMENTS: usize = 240;

/// Moments on each side over which the match is smoothed.
const SMOOTHING: usize = 6;

/// For evenly spaced moments of one clip, the time of the most alike in another.
struct Matching {
    times: Vec<f64>,
    duration: f64,
}

impl Matching {
    fn new(skeleton: &Skeleton, clips: [&Clip; 2]) -> Self {
        let count = clips[0].frames().max(clips[1].frames()).clamp(2, MOST_MOMENTS);
        let time = |clip: &Clip, moment: f64| clip.duration() * moment / (count - 1) as f64;
        let [own, other] = clips
            .map(|clip| (0..count).map(|moment| clip.pose(skeleton, time(clip, moment as f64))).collect::<Vec<_>>());
        let difference = |row: usize, column: usize| -> f32 {
            let pairs =
                own[row].iter().zip(&other[column]).zip(skeleton.joints()).filter(|(_, joint)| joint.parent.is_some());
            let alikeness = pairs.map(|((a, b), _)| (a.rotation.inverse() * b.rotation).to_xyzw()[3]);
            alikeness.map(|cosine| (1.0 - cosine * cosine).max(0.0)).sum::<f32>() + 1e-7
        };
        // The least total difference of a path to each pair of moments. The first row and column are a border.
        let mut costs = vec![vec![f32::INFINITY; count + 1]; count + 1];
        costs[0][0] = 0.0;
        let best_before = |costs: &[Vec<f32>], row: usize, column: usize| {
            let cheaper = |a: (usize, usize), b: (usize, usize)| if costs[b.0][b.1] < costs[a.0][a.1] { b } else { a };
            [(row - 1, column), (row, column - 1)].into_iter().fold((row - 1, column - 1), cheaper)
        };
        for (row, column) in (1..=count).flat_map(|row| (1..=count).map(move |column| (row, column))) {
            let before = best_before(&costs, row, column);
            costs[row][column] = costs[before.0][before.1] + difference(row - 1, column - 1);
        }
        let mut sums = vec![(0.0, 0.0f64); count];
        let mut at = (count, count);
        while at.0 > 0 && at.1 > 0 {
            sums[at.0 - 1] = (sums[at.0 - 1].0 + (at.1 - 1) as f64, sums[at.0 - 1].1 + 1.0);
            at = best_before(&costs, at.0, at.1);
        }
        let mut moments: Vec<f64> = sums.iter().map(|(sum, visits)| sum / visits.max(1.0)).collect();
        (moments[0], moments[count - 1]) = (0.0, (count - 1) as f64);
        let smoothed = |row: usize| {
            let reach = SMOOTHING.min(row).min(count - 1 - row);
            time(clips[1], moments[row - reach..=row + reach].iter().sum::<f64>() / (2 * reach + 1) as f64)
        };
        Self { times: (0..count).map(smoothed).collect(), duration: clips[0].duration() }
    }

    fn at(&self, time: f64) -> f64 {
        let place = (time / self.duration.max(1e-12)).clamp(0.0, 1.0) * (self.times.len() - 1) as f64;
        let moment = (place as usize).min(self.times.len() - 2);
        self.times[moment] + (self.times[moment + 1] - self.times[moment]) * (place - moment as f64)
    }
}

impl Clip {
    /// This clip, sped up and slowed down so that its poses come when the most alike of `leader` do.
    /// It starts where `leader` does, and takes its own steps at that one's heading on the ground, which faces `up`.
    pub fn aligned_to(&self, skeleton: &Skeleton, leader: &Self, up: Vec3) -> Self {
        self.following(skeleton, leader, &Matching::new(skeleton, [leader, self]), up)
    }

    fn following(&self, skeleton: &Skeleton, leader: &Self, matching: &Matching, up: Vec3) -> Self {
        let mut last: Option<Footing> = None;
        self.remade(
            skeleton,
            leader.frame_time(),
            leader.frames(),
            |time| matching.at(time),
            |time, pose| {
                let own = Footing::turning_past(0.0, skeleton, (self, matching.at(time)), (leader, time), up);
                last.insert(last.map_or(own, |last| own.going_on_from(last, skeleton, pose))).carry(skeleton, pose);
            },
        )
    }

    /// The motion that is a `share` of the way to `other`, in its poses and in its timing. It keeps this one's heading.
    pub fn morphed(&self, skeleton: &Skeleton, other: &Self, share: f32, up: Vec3) -> Self {
        let matching = Matching::new(skeleton, [self, other]);
        let weight = f64::from(share.clamp(0.0, 1.0));
        let other = other.following(skeleton, self, &matching, up);
        let blended = |own: f64| own + (matching.at(own) - own) * weight;
        let own_time = |time: f64| {
            let halve = |[low, high]: [f64; 2], _| {
                if blended(low.midpoint(high)) < time { [low.midpoint(high), high] } else { [low, low.midpoint(high)] }
            };
            (0..40).fold([0.0, self.duration()], halve)[1]
        };
        self.remade(
            skeleton,
            self.frame_time(),
            frames_in(blended(self.duration()), self.frame_time()),
            own_time,
            |time, pose| {
                Mask::ALL.blend(pose, &other.pose(skeleton, own_time(time)), weight as f32);
            },
        )
    }
}
