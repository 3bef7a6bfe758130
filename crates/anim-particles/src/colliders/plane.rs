//! Half-spaces.

use anim_math::simd::{Octet, OctetMask, Vec3Octet, clamp_unit, min};
use anim_math::{Bounds, Vec3};
use fearless_simd::prelude::*;

use super::Wall;
use super::bounce::Touches;
use super::frame::Frame;
use super::obstacles::Walls;
use super::sweep::{Casts, Paths};
use super::trajectory::Trajectory;
use crate::Material;

/// A plane at the end of a move.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plane {
    normal: Vec3,
    offset: f32,
    /// The rounding error in a distance from it.
    pub(crate) slop: f32,
    point: Vec3,
    pub(super) velocity: Vec3,
    spin: Vec3,
    pub(super) is_still: bool,
    pub(super) material: Material,
    /// The collider's place in the surroundings.
    collider: u32,
}

impl Plane {
    /// The plane through the local point and normal that `local` gives for each frame.
    pub(super) fn new(
        frames: &[Frame; 2],
        local: impl Fn(&Frame) -> [Vec3; 2],
        seconds: f32,
        material: Material,
        collider: u32,
    ) -> Self {
        let in_world = |frame: &Frame| {
            let [point, normal] = local(frame);
            (frame.to_world(point), frame.rotation * normal.normalize_or(Vec3::Y))
        };
        let [(first_point, first_normal), (point, normal)] = frames.each_ref().map(in_world);
        let turn = frames[0].turn_to(&frames[1]);
        // The frame gives the turn about the normal; a normal may also tilt within its frame.
        let turn = first_normal.cross(normal) + normal * turn.dot(normal);
        let offset = normal.dot(point);
        let velocity = (point - first_point) / seconds;
        let slop = 1e-6 * (1.0 + offset.abs());
        Self {
            normal,
            offset,
            slop,
            point,
            velocity,
            spin: turn / seconds,
            is_still: velocity == Vec3::ZERO && turn == Vec3::ZERO,
            material,
            collider,
        }
    }

    /// Two planes act alike if these are the same.
    pub(super) fn numbers(&self) -> impl Iterator<Item = f32> {
        let vectors = [self.normal, self.point, self.velocity, self.spin].into_iter().flat_map(|own| own.to_array());
        vectors.chain([self.material.restitution, self.material.friction])
    }

    /// If it faces along an axis, cuts off the part of `free` that is behind it, and returns true.
    pub(super) fn narrow(&self, free: &mut Bounds) -> bool {
        let axis = self.normal.abs().max_position();
        if self.normal == Vec3::AXES[axis] {
            free.min[axis] = free.min[axis].max(self.offset);
        } else if self.normal == -Vec3::AXES[axis] {
            free.max[axis] = free.max[axis].min(-self.offset);
        } else {
            return false;
        }
        true
    }

    /// The distance from the plane to the surface of each sphere.
    #[inline(always)]
    pub(crate) fn gap<S: Simd>(&self, position: Vec3Octet<S>, radius: Octet<S>) -> Octet<S> {
        (position.x * self.normal.x + position.y * self.normal.y) + (position.z * self.normal.z - self.offset) - radius
    }

    /// True at least for each sphere that touches it somewhere along `path`, or may leave the range of `f32`.
    #[inline(always)]
    pub(crate) fn may_meet<S: Simd>(&self, path: &Trajectory<S>, radius: Octet<S>) -> OctetMask<S> {
        let zero = Octet::splat(radius.simd, 0.0);
        let normal = Vec3Octet::splat(radius.simd, self.normal);
        let descent = min(path.straight.dot(normal) + min(path.bend.dot(normal), zero), zero);
        let rounding = path.rounding();
        !((self.gap(path.start, radius + rounding) + descent).simd_ge(2.0 * self.slop)
            & rounding.simd_lt(Trajectory::<S>::WILD))
    }

    #[inline(always)]
    pub(super) fn surface_velocity<S: Simd>(&self, simd: S, position: Vec3Octet<S>) -> Vec3Octet<S> {
        let velocity = Vec3Octet::splat(simd, self.velocity);
        if self.is_still {
            return velocity;
        }
        velocity + Vec3Octet::splat(simd, self.spin).cross(position - Vec3Octet::splat(simd, self.point))
    }

    /// The gap at the start of a move of `seconds`.
    #[inline(always)]
    pub(super) fn earlier_gap<S: Simd>(&self, position: Vec3Octet<S>, radius: Octet<S>, seconds: Octet<S>) -> Octet<S> {
        if self.is_still {
            return self.gap(position, radius);
        }
        self.gap(position + self.surface_velocity(radius.simd, position) * seconds, radius)
    }

    #[inline(always)]
    pub(super) fn touches<S: Simd>(
        &self,
        simd: S,
        position: Vec3Octet<S>,
        lanes: OctetMask<S>,
        gap: Octet<S>,
    ) -> Touches<S> {
        Touches {
            lanes,
            normal: Vec3Octet::splat(simd, self.normal),
            gap,
            surface_velocity: self.surface_velocity(simd, position),
            restitution: Octet::splat(simd, self.material.restitution),
            friction: Octet::splat(simd, self.material.friction),
            collider: Octet::splat(simd, self.collider as f32),
        }
    }

    /// The distance to `point`, and the way out.
    pub(super) fn clearance(&self, point: Vec3) -> (f32, Vec3) {
        (self.normal.dot(point) - self.offset, self.normal)
    }

    /// The wall as it was at the start of a move of `seconds`, if it was within `reach` of `point`.
    #[inline(always)]
    pub(super) fn wall(&self, point: Vec3, reach: f32, seconds: f32) -> Option<Wall> {
        let velocity = self.velocity + self.spin.cross(point - self.point);
        let distance = self.clearance(point + velocity * seconds).0;
        (distance < reach).then_some(Wall {
            distance,
            normal: self.normal,
            velocity,
            spin: self.spin,
            friction: self.material.friction,
            is_thin: false,
            is_hollow: false,
            collider: self.collider,
        })
    }

    /// The same for the `lanes` of an octet.
    #[inline(always)]
    pub(super) fn walls<S: Simd>(
        &self,
        simd: S,
        lanes: OctetMask<S>,
        point: Vec3Octet<S>,
        reach: f32,
        seconds: f32,
    ) -> Walls<S> {
        let distance = self.earlier_gap(point, Octet::splat(simd, 0.0), Octet::splat(simd, seconds));
        Walls {
            lanes: lanes & distance.simd_lt(reach),
            distance,
            normal: Vec3Octet::splat(simd, self.normal),
            velocity: self.surface_velocity(simd, point),
            friction: self.material.friction,
        }
    }

    /// Where `paths`, which are part of a move of `seconds`, first touch it.
    #[inline(always)]
    pub(super) fn cast<S: Simd>(&self, simd: S, paths: &Paths<S>, seconds: f32) -> Option<Casts<S>> {
        let zero = Octet::splat(simd, 0.0);
        let gap = self.gap(paths.to, paths.radius);
        let lanes = paths.lanes & gap.simd_lt(if paths.finds_resting { self.slop } else { -self.slop });
        if !lanes.any_true() {
            return None;
        }
        let first_gap = self.earlier_gap(paths.from, paths.radius, (-paths.elapsed + 1.0) * seconds);
        let share = first_gap.simd_gt(0.0).select(clamp_unit(first_gap / (first_gap - gap)), zero);
        let point = paths.from + (paths.to - paths.from) * share;
        let touches = self.touches(simd, paths.to, lanes, gap);
        let refuge = point - touches.normal * min(self.gap(point, paths.radius), zero);
        Some(Casts { touches, share, point, refuge, firmness: Octet::splat(simd, f32::NEG_INFINITY) })
    }
}
