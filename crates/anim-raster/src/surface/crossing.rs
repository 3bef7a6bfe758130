//! Where the rays of pixels meet the planes of triangles (Möller and Trumbore 1997).

use anim_math::Vec3;
use anim_math::simd::{Lanes, Vec3Lanes};
use fearless_simd::prelude::*;

use crate::lanes::inverse;
use crate::projection::Projection;
use crate::rows::splat;

/// The dot products of one of [`Projection::rays`] with these are in the proportions of the second corner's share, the
/// third's, and 1. Parallel rays see a triangle as others would if it were pressed flat at a depth of 1.
#[derive(Clone, Copy)]
pub(crate) struct Crossing<V> {
    second: V,
    third: V,
    whole: V,
}

impl Crossing<Vec3> {
    /// That of a triangle with a `corner`, and `sides` from there, in the view's frame.
    #[inline(always)]
    pub(crate) fn of_one(projection: &Projection, mut corner: Vec3, mut sides: [Vec3; 2]) -> Self {
        if projection.is_parallel {
            (corner.z, sides[0].z, sides[1].z) = (-1.0, 0.0, 0.0);
        }
        Self { second: sides[1].cross(corner), third: corner.cross(sides[0]), whole: sides[0].cross(sides[1]) }
    }

    #[inline(always)]
    pub(crate) fn in_every_lane<S: Simd>(&self, simd: S) -> Crossing<Vec3Lanes<S>> {
        let [second, third, whole] = splat(simd, [self.second, self.third, self.whole]);
        Crossing { second, third, whole }
    }
}

impl<S: Simd> Crossing<Vec3Lanes<S>> {
    #[inline(always)]
    pub(crate) fn of_each(projection: &Projection, mut corner: Vec3Lanes<S>, mut sides: [Vec3Lanes<S>; 2]) -> Self {
        if projection.is_parallel {
            let zero = Lanes::splat(corner.x.simd, 0.0);
            (corner.z, sides[0].z, sides[1].z) = (zero - 1.0, zero, zero);
        }
        Self { second: sides[1].cross(corner), third: corner.cross(sides[0]), whole: sides[0].cross(sides[1]) }
    }

    /// The barycentric coordinates of the rays' hits, with the factor that made them.
    #[inline(always)]
    pub(crate) fn shares(&self, rays: Vec3Lanes<S>) -> ([Lanes<S>; 2], Lanes<S>) {
        let factor = inverse(rays.dot(self.whole));
        ([rays.dot(self.second) * factor, rays.dot(self.third) * factor], factor)
    }

    /// How the `shares` change from each pixel to the next across, and to the next down. `scale` is their factor over
    /// the focal length.
    #[inline(always)]
    pub(crate) fn steps(&self, shares: [Lanes<S>; 2], scale: Lanes<S>) -> [[Lanes<S>; 2]; 2] {
        let second = (self.second - self.whole * shares[0]) * scale;
        let third = (self.third - self.whole * shares[1]) * scale;
        [[second.x, third.x], [-second.y, -third.y]]
    }
}
