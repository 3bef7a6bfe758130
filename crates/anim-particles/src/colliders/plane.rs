//! Half-spaces.

use anim_math::Vec3;
use anim_math::simd::{Lanes, Mask, Vec3Lanes, max, min};
use fearless_simd::prelude::*;

use super::Wall;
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
    pub(super) material: Material,
}

/// Some of the three axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Axes(u8);

impl Axes {
    pub(crate) const ALL: Self = Self(0b111);

    /// Those along which the distance to any of `planes` changes.
    pub(crate) fn faced_by(planes: &[Plane]) -> Self {
        Self(planes.iter().fold(0, |bits, plane| bits | plane.axis().map_or(Self::ALL.0, |axis| 1 << axis)))
    }

    /// Those along which a bounce off any of `planes` can change a particle's motion.
    pub(crate) fn pushed_by(planes: &[Plane]) -> Self {
        if planes.iter().any(|plane| plane.material.friction > 0.0) { Self::ALL } else { Self::faced_by(planes) }
    }

    pub(crate) fn others(self) -> Self {
        Self(self.0 ^ Self::ALL.0)
    }

    #[inline(always)]
    pub(crate) fn iter(self) -> impl Iterator<Item = usize> {
        (0..3).filter(move |axis| self.0 >> axis & 1 == 1)
    }
}

/// One component of a block's paths.
#[derive(Clone, Copy)]
pub(crate) struct PathAlong<S: Simd> {
    pub(crate) ends: [Lanes<S>; 2],
    /// Of velocity.
    pub(crate) change: Lanes<S>,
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
        (position.x * self.normal.x + position.y * self.normal.y) + (position.z * self.normal.z - self.offset) - radius
    }

    /// The same as [`Plane::gap`], for a plane that faces along `axis`.
    #[inline(always)]
    pub(crate) fn gap_along<S: Simd>(&self, axis: usize, coordinate: Lanes<S>, radius: Lanes<S>) -> Lanes<S> {
        coordinate * self.normal[axis] - self.offset - radius
    }

    /// The axis that it faces along, if it does.
    pub(crate) fn axis(&self) -> Option<usize> {
        let axis = self.normal.abs().max_position();
        (self.normal.cmpne(Vec3::ZERO).bitmask() == 1 << axis).then_some(axis)
    }

    /// True at least wherever a path of `seconds` comes within the slop of it. The path is given by its components
    /// along each of `axes` in which the normal has a part. Its velocity changes steadily, so it sags below its chord
    /// by at most a quarter of that change times its length in time.
    #[inline(always)]
    pub(crate) fn may_be_touched<S: Simd, const N: usize>(
        &self,
        simd: S,
        axes: [usize; N],
        path: [PathAlong<S>; N],
        radius: Lanes<S>,
        seconds: f32,
    ) -> Mask<S> {
        /// Several times what rounding can add up to over a run of steps, as a share of the coordinates.
        const ROUNDING: f32 = 4e-6;
        let zero = Lanes::splat(simd, 0.0);
        let (mut heights, mut bend) = ([-zero; 2], -zero);
        for (axis, along) in axes.into_iter().zip(path) {
            for (height, end) in heights.iter_mut().zip(along.ends) {
                let part = end * self.normal[axis];
                // Along one axis, rounding never changes which of two heights is the lower.
                *height += if N == 1 { part } else { part - part.abs() * ROUNDING };
            }
            bend += along.change * (self.normal[axis] * seconds * 0.3);
        }
        let clear = radius * (1.0 + ROUNDING) + (self.offset + 2.0 * self.slop) + max(bend, zero);
        min(heights[0], heights[1]).simd_lt(clear)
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

    /// As it was at the start of a move of `seconds`, if it was within `reach` of `point`.
    #[inline(always)]
    pub(super) fn wall(&self, point: Vec3, reach: f32, seconds: f32) -> Option<Wall> {
        let distance = self.clearance(point + self.velocity * seconds).0;
        (distance < reach).then(|| {
            let velocity = self.velocity + self.spin.cross(point - self.point);
            Wall { distance, normal: self.normal, velocity, friction: self.material.friction, is_thin: false }
        })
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
