//! A skeleton as it stands, and its measures.

use anim_math::{Placement, Rotation, Transform, Vec3};

use crate::edit::humanoid::{Humanoid, Limb};
use crate::{Clip, JointId, Skeleton, up_axis};

pub(super) struct Body<'a> {
    pub(super) skeleton: &'a Skeleton,
    pub(super) clip: &'a Clip,
    pub(super) parts: Option<Humanoid>,
    pub(super) up: Vec3,
    /// Standing: the rest pose if that stands, and else the first frame.
    pub(super) pose: Vec<Transform>,
    pub(super) world: Vec<Placement>,
}

impl<'a> Body<'a> {
    pub(super) fn new((skeleton, clip): (&'a Skeleton, &'a Clip), parts: Option<Humanoid>) -> Self {
        let first = clip.pose(skeleton, 0.0);
        let mut pose = skeleton.rest_pose();
        let mut world = Vec::new();
        pose.iter_mut().zip(&first).for_each(|(rest, first)| rest.translation = first.translation);
        skeleton.place(&pose, &mut world);
        let up = up_axis(skeleton, clip);
        let rises = |low: JointId, high: JointId| {
            (world[high.index()].position() - world[low.index()].position()).normalize_or_zero().dot(up) > 0.8
        };
        let stands = parts.as_ref().is_none_or(|parts| {
            parts.legs.iter().all(|leg| rises(leg[2], leg[0])) && parts.head.is_none_or(|head| rises(parts.hips, head))
        });
        if !stands {
            pose = first;
            world = clip.world(skeleton, 0.0);
        }
        Self { skeleton, clip, parts, up, pose, world }
    }

    pub(super) fn at(&self, joint: JointId) -> Vec3 {
        self.world[joint.index()].position()
    }

    /// The rotation from a frame with Y up and X to the body's left.
    pub(super) fn axes(&self) -> Rotation {
        let left = self.parts.as_ref().map_or(Vec3::X, |parts| self.at(parts.legs[0][0]) - self.at(parts.legs[1][0]));
        Rotation::looking(self.up.cross(left), self.up)
    }

    pub(super) fn length(&self, [top, middle, end]: Limb) -> f32 {
        self.at(top).distance(self.at(middle)) + self.at(middle).distance(self.at(end))
    }

    /// The height of the lowest point of a foot in a pose.
    pub(super) fn sole(&self, world: &[Placement], ankle: JointId) -> f32 {
        let foot = self
            .skeleton
            .ids()
            .skip(ankle.index())
            .filter(|&joint| self.skeleton.ancestry(joint).take(8).any(|above| above == ankle));
        let points = foot.flat_map(|joint| {
            [Vec3::ZERO, self.skeleton.joints()[joint.index()].tip.unwrap_or_default()]
                .map(|point| world[joint.index()].affine.transform_point3(point))
        });
        points.map(|point| point.dot(self.up)).fold(f32::INFINITY, f32::min)
    }
}
