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
pub(crate) struct Crossing([Vec3; 3]);

impl Crossing {
    /// That of a triangle with a `corner`, and `sides` from there, in the view's frame.
    #[inline(always)]
    pub(crate) fn new(projection: &Projection, mut corner: Vec3, mut sides: [Vec3; 2]) -> Self {
        if projection.is_parallel {
            (corner.z, sides[0].z, sides[1].z) = (-1.0, 0.0, 0.0);
        }
        Self([sides[1].cross(corner), corner.cross(sides[0]), sides[0].cross(sides[1])])
    }

    /// The barycentric coordinates of the rays' hits, with the factor that made them.
    #[inline(always)]
    pub(crate) fn shares<S: Simd>(&self, rays: Vec3Lanes<S>) -> ([Lanes<S>; 2], Lanes<S>) {
        let [second, third, whole] = splat(rays.x.simd, self.0);
        let factor = inverse(rays.dot(whole));
        ([rays.dot(second) * factor, rays.dot(third) * factor], factor)
    }

    /// How the `shares` change from each pixel to the next across, and to the next down. `scale` is their factor over
    /// the focal length.
    #[inline(always)]
    pub(crate) fn steps<S: Simd>(&self, shares: [Lanes<S>; 2], scale: Lanes<S>) -> [[Lanes<S>; 2]; 2] {
        let [second, third, whole] = splat(scale.simd, self.0);
        let second = (second - whole * shares[0]) * scale;
        let third = (third - whole * shares[1]) * scale;
        [[second.x, third.x], [-second.y, -third.y]]
    }
}
