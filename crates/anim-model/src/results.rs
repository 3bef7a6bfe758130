//! What has been solved and simulated, as posing takes it.

use std::sync::Arc;

use anim_spacetime::Solution;
use anim_world::Pose;

use crate::bodies::Bodies;
use crate::tables::settings::Clock;
use crate::tasks::Answer;

/// What moves a scene besides its keys. Whatever is left out stays as it is keyed, so the default is the keyed scene.
/// It is cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Results {
    /// The answers of trajectories, jumpers and adjustments, in the order of
    /// [`Tasks::motions`](crate::tasks::Tasks::motions).
    pub answers: Arc<[Answer]>,
    /// The poses of rigid bodies.
    pub bodies: BodyTracks,
    /// The answers of emitters' aims, in the order of [`Tasks::aims`](crate::tasks::Tasks::aims).
    pub aims: Arc<[Option<Solution>]>,
}

/// Each rigid body's pose at the start of each step, as far as they have been simulated. It is cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct BodyTracks {
    clock: Clock,
    /// For each body, the first step that it is simulated in.
    releases: Arc<[Option<i64>]>,
    /// Runs of steps, each with its first. A step has a pose for each body.
    segments: Arc<Vec<(i64, Arc<[Pose]>)>>,
}

impl BodyTracks {
    /// Tracks with no poses yet.
    pub fn new(bodies: &Bodies, clock: Clock) -> Self {
        Self { clock, releases: bodies.members.iter().map(|member| member.release).collect(), segments: Arc::default() }
    }

    /// The last step that it has poses for, if it has any.
    pub fn last_step(&self) -> Option<i64> {
        self.segments.last().map(|(first, poses)| first + (poses.len() / self.releases.len().max(1)) as i64 - 1)
    }

    /// Adds the poses of one or more steps.
    pub fn extend(&mut self, poses: Arc<[Pose]>) {
        let first = self.last_step().map_or(self.clock.first_step, |last| last + 1);
        Arc::make_mut(&mut self.segments).push((first, poses));
    }

    /// Tracks of the same bodies that have only the `poses` of some steps from `first` on.
    pub fn part(&self, first: i64, poses: Arc<[Pose]>) -> Self {
        Self { clock: self.clock, releases: self.releases.clone(), segments: Arc::new(vec![(first, poses)]) }
    }

    /// The poses at the start of a step. Panics if it has none for that.
    pub fn at_step(&self, step: i64) -> &[Pose] {
        let (first, poses) = &self.segments[self.segments.partition_point(|segment| segment.0 <= step) - 1];
        &poses[(step - first) as usize * self.releases.len()..][..self.releases.len()]
    }

    /// Each body's pose at `time`; none for one that follows its keys then. Past the last step they stand still.
    pub(crate) fn at(&self, time: f64) -> Vec<Option<Pose>> {
        let Some(last_step) = self.last_step() else { return Vec::new() };
        let [before, after] = self.clock.steps_around(time).map(|step| step.clamp(self.segments[0].0, last_step));
        let share = (time * self.clock.rate - before as f64) as f32;
        let pose = |((release, from), &to): ((&Option<i64>, &Pose), &Pose)| {
            release
                .is_some_and(|release| after > release)
                .then(|| if before == after { to } else { from.towards(to, share) })
        };
        self.releases.iter().zip(self.at_step(before)).zip(self.at_step(after)).map(pose).collect()
    }
}
