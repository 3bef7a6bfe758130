//! The bodies' poses at every step, simulated when they are first asked for, a leg at a time.
//!
//! Each leg starts from the bytes of the world that the last one left, whether those come from memory or from a bake.
//! So a bake resumes with the same bits by construction.

use std::fmt::Write;

use xxhash_rust::xxh3::xxh3_128;

use super::Pose;
use super::world::World;
use crate::bake::{Schedule, Shelf};
use crate::{Cause, Result, Scene};

/// Raised whenever the same inputs would give other poses, as with a new Rapier.
const SOLVER_VERSION: u32 = 2;

const LEG_SECONDS: f64 = 0.5;

/// The steps of a leg, at most.
const LONGEST_LEG: i64 = 240;

#[derive(Debug, Default)]
pub(crate) struct Recording {
    /// Each body's at the end of each step.
    poses: Vec<Pose>,
    /// After the last of those.
    world: Vec<u8>,
    /// The running hash of the inputs so far.
    key: u128,
    shelf: Shelf,
}

impl Recording {
    pub(crate) fn on(shelf: Shelf) -> Self {
        Self { shelf, ..Self::default() }
    }

    pub(crate) fn shelf(&self) -> &Shelf {
        &self.shelf
    }

    /// The step up to which it has been simulated.
    pub(crate) fn end(&self, scene: &Scene) -> i64 {
        scene.parts.bodies.first_step + (self.poses.len() / scene.parts.bodies.members.len().max(1)) as i64
    }

    /// Each body's pose at `time`; none for one that follows its keys then.
    pub(crate) fn poses_at(&mut self, scene: &Scene, time: f64) -> Result<Vec<Option<Pose>>> {
        let (bodies, schedule) = (&scene.parts.bodies, Schedule::new(scene));
        let [before, after] =
            schedule.steps_around(time).map(|step| step.clamp(bodies.first_step, schedule.last_step + 1));
        while self.end(scene) < after {
            self.add_leg(scene)?;
        }
        let rate = f64::from(scene.parts.settings.steps_per_second);
        let is_let_go = |index: usize| bodies.members[index].release.is_some_and(|release| after > release);
        let needs_start = before == bodies.first_step && before != after;
        let start = needs_start.then(|| bodies.start(scene)).transpose()?;
        let at = |step: i64, index: usize| match usize::try_from(step - bodies.first_step - 1) {
            Ok(row) => Some(self.poses[row * bodies.members.len() + index]),
            Err(_) => start.as_ref().map(|start| Pose::of(&start.bodies[index].frame)),
        };
        let pose = |index: usize| match is_let_go(index) {
            true if before == after => at(after, index),
            true => Some(at(before, index)?.towards(at(after, index)?, (time * rate - before as f64) as f32)),
            false => None,
        };
        Ok((0..bodies.members.len()).map(pose).collect())
    }

    pub(crate) fn add_leg(&mut self, scene: &Scene) -> Result<()> {
        let (bodies, rate, from) = (&scene.parts.bodies, scene.parts.settings.steps_per_second, self.end(scene));
        let to = from + ((LEG_SECONDS * f64::from(rate)) as i64).clamp(1, LONGEST_LEG);
        // The last leg stops with the scene, beyond which an expression need have no value.
        let to = to.min(Schedule::new(scene).last_step).max(from + 1);
        let start = self.poses.is_empty().then(|| bodies.start(scene)).transpose()?;
        let (steps, mut text) = (bodies.steps(scene, from..to)?, String::new());
        let key = steps.iter().fold(self.key, |key, step| {
            text.clear();
            let _ = write!(text, "{SOLVER_VERSION} {key} {:?} {step:?}", start.as_ref().filter(|_| key == self.key));
            xxh3_128(text.as_bytes())
        });

        let length = steps.len() * bodies.members.len() * size_of::<Pose>();
        let leg = match self.shelf.read(to, key).filter(|leg| leg.len() > length) {
            Some(leg) => leg,
            None => {
                let lost = || crate::Diagnostic::new(Cause::Simulation, "the rigid bodies' state could not be kept");
                let mut world = start
                    .map_or_else(|| World::restore(&self.world), |start| Some(World::new(&start, &steps[0])))
                    .ok_or_else(lost)?;
                let mut poses = Vec::new();
                for step in &steps {
                    world.step(step, &mut poses).map_err(|index| {
                        let name = &scene.parts.hierarchy.skeleton.joints()[bodies.members[index].node.index()].name;
                        let error = crate::Diagnostic::new(
                            Cause::Simulation,
                            format!("the body `{name}` reached NaN or infinity at {:.4} s", step.time),
                        );
                        error.with_help(format!(
                            "a force is too stiff for the step; raise `steps_per_second`, which is {rate}"
                        ))
                    })?;
                }
                let leg = [bytemuck::cast_slice(&poses), &world.save().ok_or_else(lost)?[..]].concat();
                self.shelf.replace(to, key, &leg)?;
                leg
            }
        };
        self.poses.extend(bytemuck::pod_collect_to_vec::<u8, Pose>(&leg[..length]));
        (self.world, self.key) = (leg[length..].to_vec(), key);
        Ok(())
    }
}
