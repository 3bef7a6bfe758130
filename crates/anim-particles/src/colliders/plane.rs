//! Half-spaces.

use anim_math::Vec3;
use anim_math::simd::{Lanes, Mask, Vec3Lanes, max};
use fearless_simd::prelude::*;

use super::bounce::{Mover, Touches};
use super::frame::Frame;
use super::solid::{Path, Touch};
use crate::Material;

/// A plane at the end of a move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Plane {
    normal: Vec3,
    offset: f32,
    /// The rounding error in a distance from it.
    pub(crate) slop: f32,
    point: Vec3,
    pub(super) velocity: Vec3,
    spin: Vec3,
    material: Material,
}

impl Plane {
    /// One that nothing touches.
    pub(crate) const NOWHERE: Self = Self {
        normal: Vec3::ZERO,
        offset: f32::NEG_INFINITY,
        slop: 0.0,
        point: Vec3::ZERO,
        velocity: Vec3::ZERO,
        spin: Vec3::ZERO,
        material: Material::bouncing(0.0),
    };

    /// The plane through the local point and normal that `local` gives for each frame.
    pub(super) fn new(
        frames: &[Frame; 2],
        local: impl Fn(&Frame) -> [Vec3; 2],
        seconds: f32,
        material: Material,
    ) -> Self {
        let in_world = |frame: &Frame| {
            let [point, normal] = local(frame);
            (frame.to_world(point), frame.rotation * normal.normalize_or(Vec3::Y))
        };
        let [(first_point, first_normal), (point, normal)] = frames.each_ref().map(in_world);
        let turn = frames[0].turn_to(&frames[1]);
        // The frame gives the turn about the normal; a normal may also tilt within its frame.
        let turn = first_normal.cross(normal) + normal * turn.dot(normal);
        let (offset, velocity) = (normal.dot(point), (point - first_point) / seconds);
        Self { normal, offset, slop: 1e-6 * (1.0 + offset.abs()), point, velocity, spin: turn / seconds, material }
    }

    #[inline(always)]
    pub(crate) fn gap<S: Simd>(&self, position: Vec3Lanes<S>, radius: Lanes<S>) -> Lanes<S> {
        self.height(position) - radius
    }

    /// True at least wherever a path between two `ends` comes within the slop of it. The path's velocity changes
    /// steadily, by `bend` over its time, so it sags below its chord by at most a quarter of that.
    #[inline(always)]
    pub(crate) fn may_be_touched<S: Simd>(
        &self,
        simd: S,
        ends: [Vec3Lanes<S>; 2],
        bend: Vec3Lanes<S>,
        radius: Lanes<S>,
    ) -> Mask<S> {
        let (normal, [start, end]) = (Vec3Lanes::splat(simd, self.normal), ends);
        let sag = max(bend.dot(normal), Lanes::splat(simd, 0.0)) * 0.3;
        let rounding =
            ((start.x * normal.x).abs() + (start.y * normal.y).abs() + (start.z * normal.z).abs() + radius) * 4e-6;
        let clear = radius + sag + rounding + 2.0 * self.slop;
        self.height(start).simd_lt(clear) | self.height(end).simd_lt(clear)
    }

    #[inline(always)]
    fn height<S: Simd>(&self, position: Vec3Lanes<S>) -> Lanes<S> {
        (position.x * self.normal.x + position.y * self.normal.y) + (position.z * self.normal.z - self.offset)
    }

    #[inline(always)]
    pub(super) fn touches<S: Simd>(&self, simd: S, mover: &Mover<S>, lanes: Mask<S>, gap: Lanes<S>) -> Touches<S> {
        let arm = mover.position - Vec3Lanes::splat(simd, self.point);
        Touches {
            lanes,
            normal: Vec3Lanes::splat(simd, self.normal),
            gap,
            surface_velocity: Vec3Lanes::splat(simd, self.velocity) + Vec3Lanes::splat(simd, self.spin).cross(arm),
            restitution: Lanes::splat(simd, self.material.restitution),
            friction: (self.material.friction > 0.0).then_some(Lanes::splat(simd, self.material.friction)),
        }
    }

    /// The distance to `point`, and the way out.
    pub(super) fn clearance(&self, point: Vec3) -> (f32, Vec3) {
        (self.normal.dot(point) - self.offset, self.normal)
    }

    /// Where `path`, which is part of a move of `seconds`, first touches it.
    pub(super) fn sweep(&self, path: &Path, seconds: f32) -> Option<Touch> {
        let gap = self.clearance(path.to).0 - path.radius;
        if gap >= if path.finds_resting { self.slop } else { -self.slop } {
            return None;
        }
        let surface_velocity = self.velocity + self.spin.cross(path.to - self.point);
        let still_to_come = surface_velocity.dot(self.normal) * seconds * (1.0 - path.elapsed);
        let first_gap = self.clearance(path.from).0 - path.radius + still_to_come;
        let share = if first_gap > 0.0 { (first_gap / (first_gap - gap)).clamp(0.0, 1.0) } else { 0.0 };
        let point = path.from + (path.to - path.from) * share;
        let refuge = point - self.normal * (self.clearance(point).0 - path.radius).min(0.0);
        Some(Touch {
            share,
            point,
            refuge,
            firmness: f32::NEG_INFINITY,
            normal: self.normal,
            gap,
            surface_velocity,
            material: self.material,
        })
    }
}
