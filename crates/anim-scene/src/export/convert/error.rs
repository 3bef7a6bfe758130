//! How far a written file's motion is from the scene's.

use anim_math::{Affine3, Vec3};
use anim_skeleton::{Clip, JointId, Skeleton};

use super::{Converted, Job};
use crate::Result;

/// The motion of a written file.
pub(super) struct ReadBack<'a> {
    pub(super) skeleton: &'a Skeleton,
    pub(super) clip: &'a Clip,
    /// Each of the scene's nodes, and its joint there.
    pub(super) joints: Vec<(JointId, JointId)>,
    pub(super) has_scales: bool,
}

/// A time at which the error is measured: one of the scene's frames, or halfway to the next.
#[derive(Clone, Copy)]
pub(super) struct Instant {
    pub(super) time: f64,
    frame: u32,
    is_between_frames: bool,
}

impl Job<'_> {
    pub(super) fn instants(&self) -> impl Iterator<Item = Instant> {
        let count = if self.conversion.at.is_some() { 0 } else { 2 * self.frames.len() - 1 };
        (0..count).map(|half| {
            let frame = self.frames.start + (half / 2) as u32;
            let is_between_frames = half % 2 == 1;
            let time = self.scene.time_of(frame) + if is_between_frames { 0.5 / self.scene.fps() } else { 0.0 };
            // A hair later, so that a step on this very instant has been taken in both, whatever the rounding.
            Instant { time: time * (1.0 + 2e-7), frame, is_between_frames }
        })
    }
}

impl Converted {
    pub(super) fn note(&mut self, error: f32, joint: &str, instant: Instant) {
        if error > self.worst_error {
            self.worst_error = error;
            self.frame = instant.frame;
            self.is_between_frames = instant.is_between_frames;
            joint.clone_into(&mut self.joint);
        }
    }
}

impl ReadBack<'_> {
    pub(super) fn measure(&self, job: &Job<'_>) -> Result<Converted> {
        let scene = job.scene;
        let change = job.change();
        let first = job.scene.at(job.start)?;
        // A wrong turn or scale of a last joint shows only in its shape, so the ends of that shape's axes count too.
        let points_of = |&(node, _): &(JointId, JointId)| -> Vec<Vec3> {
            let bounds =
                first.shape_of(node, Affine3::IDENTITY).map(|shape| shape.mesh.bounds().transformed(&shape.affine));
            let reach = bounds.map(|bounds| bounds.max.max(-bounds.min)).filter(|reach| reach.is_finite());
            reach.into_iter().flat_map(|reach| Vec3::AXES.map(|axis| axis * reach)).chain([Vec3::ZERO]).collect()
        };
        let points: Vec<Vec<Vec3>> = self.joints.iter().map(points_of).collect();
        let mut worst = Converted { frames: job.count, frame: job.frames.start, ..Converted::default() };
        let mut world = Vec::new();
        for instant in job.instants() {
            let state = scene.at(instant.time)?;
            self.skeleton.place(&self.clip.pose(self.skeleton, instant.time - job.start), &mut world);
            for (&(node, joint), points) in self.joints.iter().zip(&points) {
                let own = state.world(node);
                let unscaled = || Affine3::from_mat3_translation(own.rotation.to_matrix(), own.position());
                let right = change * if self.has_scales { own.affine } else { unscaled() };
                let found = world[joint.index()].affine * change;
                let errors =
                    points.iter().map(|&point| right.transform_point3(point).distance(found.transform_point3(point)));
                worst.note(
                    errors.fold(0.0, f32::max),
                    &scene.hierarchy().skeleton.joints()[node.index()].name,
                    instant,
                );
            }
        }
        Ok(worst)
    }
}
