//! The images of spheres.
//!
//! A ray r meets a sphere of centre c and radius R at the reversed depth n for which (c² - R²) n² - 2 (r · c) n + r² =
//! 0. Written in the step d from the centre's own ray, that needs no division at each sample, and loses no digits.

use anim_math::simd::{LANES, Lanes, Mask, Vec3Lanes, max};
use anim_math::{Block, Vec2};
use fearless_simd::prelude::*;

use crate::projection::Projection;

/// A sphere in each lane, in the view's frame.
#[derive(Clone, Copy)]
pub(crate) struct Spheres<S: Simd> {
    pub(crate) center: Vec3Lanes<S>,
    pub(crate) radius: Lanes<S>,
}

/// The terms of an [`Outline`] for each lane, in the order of its fields.
pub(crate) struct Outlines([Block; 11]);

pub(crate) struct Outline {
    /// The image of its centre.
    pixel: Vec2,
    /// Takes d in pixels to q, its dot product with the centre's ray.
    slant: Vec2,
    /// The discriminant's terms in q, q², d² and 1. It is scaled to be 1 at the centre.
    inside: [f32; 4],
    /// The reversed depth's terms in 1, q and the discriminant's root.
    reversed_depth: [f32; 3],
}

impl<S: Simd> Spheres<S> {
    /// Which pass through the near plane without holding the camera. Their images have no bounds.
    #[inline(always)]
    pub(crate) fn are_beside(&self, projection: &Projection) -> Mask<S> {
        let (Self { center, radius }, Some(near)) = (*self, projection.near.filter(|_| !projection.is_parallel)) else {
            return Mask::splat(self.radius.simd, false);
        };
        (center.z + near).abs().simd_le(radius) & center.dot(center).simd_gt(radius * radius)
    }

    /// A little more than the greatest reversed depth of each.
    #[inline(always)]
    pub(crate) fn nearest(&self, projection: &Projection) -> Lanes<S> {
        let zero = Lanes::splat(self.radius.simd, 0.0);
        let front = self.center.z + self.radius * 1.01;
        if projection.is_parallel { front + front.abs() * 1e-6 } else { (zero + 1.0001) / max(-front, zero + 1e-30) }
    }

    /// The top left and the bottom right of the box around each one's image.
    #[inline(always)]
    pub(crate) fn boxes(&self, projection: &Projection) -> [[Lanes<S>; 2]; 2] {
        let Self { center, radius } = *self;
        let focal = Lanes::splat(self.radius.simd, projection.focal);
        let (x, y, half) = if !projection.is_parallel {
            // The two tangent planes along each axis (Mara and McGuire 2013).
            let squared = center.z * center.z - radius * radius;
            let scale = focal / squared;
            let sums = [center.x * center.x + squared, center.y * center.y + squared];
            (
                -center.x * center.z * scale,
                center.y * center.z * scale,
                [sums[0].sqrt() * (radius * scale), sums[1].sqrt() * (radius * scale)],
            )
        } else {
            (center.x * focal, -center.y * focal, [radius * focal; 2])
        };
        let x = x + projection.center.x;
        let y = y + projection.center.y;
        let beside = self.are_beside(projection);
        let far = Lanes::splat(x.simd, f32::MAX);
        [
            [beside.select(-far, x - half[0]), beside.select(-far, y - half[1])],
            [beside.select(far, x + half[0]), beside.select(far, y + half[1])],
        ]
    }

    #[inline(always)]
    pub(crate) fn outlines(&self, projection: &Projection) -> Outlines {
        let Self { center, radius } = *self;
        let zero = Lanes::splat(self.radius.simd, 0.0);
        let per_pixel = 1.0 / projection.focal;
        let Vec3Lanes { x, y, z: reversed_depth } = projection.project_lanes(center);
        let one = zero + 1.0;
        let mut terms = if !projection.is_parallel {
            let ray = [center.x * reversed_depth, -center.y * reversed_depth];
            let size = radius * reversed_depth;
            let squared = ray[0] * ray[0] + ray[1] * ray[1] + 1.0;
            let inverse = one / squared;
            let factor = reversed_depth / (squared - size * size);
            let steep = one / (size * size);
            let flat = (inverse - steep) * (per_pixel * per_pixel);
            let root = size * squared.sqrt() * factor;
            [
                x,
                y,
                ray[0] * per_pixel,
                ray[1] * per_pixel,
                inverse * 2.0,
                steep * inverse,
                flat,
                one,
                squared * factor,
                factor,
                root,
            ]
        } else {
            [
                x,
                y,
                zero,
                zero,
                zero,
                zero,
                (zero - per_pixel * per_pixel) / (radius * radius),
                one,
                reversed_depth,
                zero,
                radius,
            ]
        };
        let beside = self.are_beside(projection);
        if beside.any_true() {
            // Their centres have no image, so d is taken from the axis.
            let gap = center.dot(center) - radius * radius;
            let [x, y] = [zero + projection.center.x, zero + projection.center.y];
            let slant = [center.x * per_pixel, -center.y * per_pixel];
            let flat = -gap * (per_pixel * per_pixel);
            let factor = one / gap;
            let own = [
                x,
                y,
                slant[0],
                slant[1],
                center.z * -2.0,
                one,
                flat,
                center.z * center.z - gap,
                -center.z * factor,
                factor,
                factor,
            ];
            for (term, own) in terms.iter_mut().zip(own) {
                *term = beside.select(own, *term);
            }
        }
        let mut outlines = Outlines(Default::default());
        for (block, term) in outlines.0.iter_mut().zip(terms) {
            block.store(term);
        }
        outlines
    }
}

impl Outlines {
    #[inline(always)]
    pub(crate) fn get(&self, lane: usize) -> Outline {
        let term = |index: usize| self.0[index].0[lane % LANES];
        let pixel = Vec2::new(term(0), term(1));
        let slant = Vec2::new(term(2), term(3));
        Outline {
            pixel,
            slant,
            inside: [term(4), term(5), term(6), term(7)],
            reversed_depth: [term(8), term(9), term(10)],
        }
    }
}

impl Outline {
    /// At some places in the image: a number that is 1 at the centre and 0 on the outline, and the sphere's reversed
    /// depth.
    #[inline(always)]
    pub(crate) fn meet<S: Simd>(&self, [x, y]: [Lanes<S>; 2]) -> (Lanes<S>, Lanes<S>) {
        let x = x - self.pixel.x;
        let y = y - self.pixel.y;
        let inside = self.inside;
        let reversed_depth = self.reversed_depth;
        let q = x * self.slant.x + y * self.slant.y;
        let inside = (q * inside[1] + inside[0]) * q + ((x * x + y * y) * inside[2] + inside[3]);
        (
            inside,
            max(inside, Lanes::splat(x.simd, 0.0)).sqrt() * reversed_depth[2]
                + (q * reversed_depth[1] + reversed_depth[0]),
        )
    }
}
