//! Spheres, met by a ray from the camera at each sample.

use anim_math::simd::{Lanes, Vec3Lanes, max, min};
use anim_math::{Vec2, Vec3};
use fearless_simd::prelude::*;

use crate::camera::Lens;
use crate::lighting::Surface;
use crate::tile::{Rect, Tile, pixel_centers};
use crate::{Finish, Sphere};

/// In pixels. A smaller sphere could slip between samples, and would twinkle.
const SMALLEST_RADIUS: f32 = 0.8;

/// A glow's halo, in radii.
const HALO: f32 = 2.0;

/// A sphere in the camera's frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ball {
    pub(crate) sphere: Sphere,
    pub(crate) rect: Rect,
}

impl Ball {
    /// None if it is out of sight, or reaches the near plane.
    pub(crate) fn new(sphere: &Sphere, lens: &Lens) -> Option<Self> {
        let center = lens.to_view.transform_point3(sphere.center);
        let (depth, drawn) =
            (-center.z, if sphere.finish == Finish::Glow { HALO * sphere.radius } else { sphere.radius });
        let thinning = if matches!(sphere.finish, Finish::Glow | Finish::Soft) { 1.6 } else { 1.0 };
        let radius = drawn.max(SMALLEST_RADIUS * thinning * depth / lens.focal);
        let opacity = sphere.opacity.min(1.0) * (drawn / radius) * (drawn / radius);
        if !(depth - radius > lens.near && opacity > 0.0 && drawn > 0.0) {
            return None;
        }
        // The two tangent planes along each axis (Mara and McGuire 2013).
        let (across, squared) = (Vec2::new(center.x, -center.y), depth * depth - radius * radius);
        let (middle, half) = (across * depth, (across * across + squared).map(f32::sqrt) * radius);
        let [low, high] = [middle - half, middle + half].map(|side| side * (lens.focal / squared) + lens.center);
        Some(Self {
            sphere: Sphere { center, radius, opacity, ..*sphere },
            rect: Rect::covering(low, high, lens.size)?,
        })
    }

    #[inline(always)]
    pub(crate) fn rasterize<S: Simd>(&self, simd: S, lens: &Lens, tile: &mut Tile, item: u32) {
        for block in tile.blocks_in(self.rect) {
            for (sample, &offset) in tile.samples.iter().enumerate() {
                let hit = self.hit(simd, lens, tile, block, offset);
                tile.offer((block, sample), hit.inside.simd_ge(0.0), Lanes::splat(simd, 1.0) / hit.depth, item);
            }
        }
    }

    /// Where the rays at an `offset` from a block's pixel centres meet it, or pass nearest to it.
    #[inline(always)]
    pub(crate) fn hit<S: Simd>(&self, simd: S, lens: &Lens, tile: &Tile, block: usize, offset: Vec2) -> Hit<S> {
        let ([x, y], shift) =
            (pixel_centers(simd, block), Vec2::from(tile.origin.map(|pixel| pixel as f32)) + offset - lens.center);
        let (zero, per_pixel, Sphere { center, radius, .. }) = (Lanes::splat(simd, 0.0), 1.0 / lens.focal, self.sphere);
        let ray = Vec3Lanes { x: (x + shift.x) * per_pixel, y: (y + shift.y) * -per_pixel, z: zero - 1.0 };
        let (center, inverse) = (Vec3Lanes::splat(simd, center), (zero + 1.0) / ray.dot(ray));
        let passing = ray.dot(center) * inverse;
        let miss = (ray * passing - center) * (1.0 / radius);
        let inside = -miss.dot(miss) + 1.0;
        let depth = passing - (max(inside, zero) * inverse).sqrt() * radius;
        Hit { position: ray * depth, depth, inside }
    }

    #[inline(always)]
    pub(crate) fn surface<S: Simd>(&self, simd: S, hit: &Hit<S>) -> Surface<S> {
        let mut outwards = hit.position - Vec3Lanes::splat(simd, self.sphere.center);
        if self.sphere.finish == Finish::Soft {
            // A puff scatters light through itself, so it has much less of a dark side than a ball.
            outwards += Vec3Lanes::splat(simd, (Vec3::Y + Vec3::Z) * (1.5 * self.sphere.radius));
        }
        let normal = outwards * (Lanes::splat(simd, 1.0) / outwards.length());
        Surface { position: hit.position, normal, color: Vec3Lanes::splat(simd, self.sphere.color.0) }
    }

    /// How much of each pixel of a block it hides or lights, where it is not opaque.
    #[inline(always)]
    pub(crate) fn alpha<S: Simd>(&self, simd: S, lens: &Lens, tile: &Tile, block: usize, hit: &Hit<S>) -> Lanes<S> {
        let (zero, Sphere { center, radius, opacity, finish, .. }) = (Lanes::splat(simd, 0.0), self.sphere);
        let inside = max(hit.inside, zero);
        let profile = match finish {
            Finish::Soft => inside * inside,
            Finish::Glow => inside * inside * (inside * inside * (inside * inside) * 1.25 + 0.25),
            // An edge one pixel wide.
            Finish::Lit | Finish::Unlit => {
                min(max(hit.inside * (0.5 * radius * lens.focal / -center.z) + 0.5, zero), zero + 1.0)
            }
        };
        let mut seen = zero;
        for nearness in &tile.nearness[block][..tile.samples.len()] {
            seen += (nearness.load(simd) * hit.depth).simd_lt(1.0).select(zero + 1.0, zero);
        }
        profile * seen * (opacity / tile.samples.len() as f32)
    }
}

pub(crate) struct Hit<S: Simd> {
    position: Vec3Lanes<S>,
    depth: Lanes<S>,
    /// One less the square of the ray's distance from the centre, in radii.
    inside: Lanes<S>,
}
