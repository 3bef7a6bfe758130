//! Opaque particles: spheres, met by a ray at each sample, and points.

use std::ops::Range;

use anim_math::simd::{Lanes, max};
use anim_math::{Vec2, Vec3};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::View;
use crate::bins::Share;
use crate::lens::Lens;
use crate::tile::{Rect, Samples, Tile};
use crate::{Blend, Look, Particle, Swarm};

/// In pixels. A smaller sphere could slip between samples, and would twinkle.
const SMALLEST_RADIUS: f32 = 0.8;

/// A sphere or a point, in the view's frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ball {
    pub(crate) center: Vec3,
    /// Of a sphere, in metres. A point has half its side here, in pixels and negated.
    pub(crate) radius: f32,
    pub(crate) color: Vec3,
    pub(crate) swarm: u32,
    rect: Rect,
}

/// Whether a particle at `scale` pixels to the metre is drawn as a [`Ball`], rather than blended.
#[inline(always)]
pub(crate) fn is_solid(swarm: &Swarm, particle: &Particle, scale: f32) -> bool {
    let is_large = match swarm.look {
        Look::Sphere => particle.radius * scale >= SMALLEST_RADIUS,
        Look::Point { pixels } => pixels >= 1.0,
        _ => false,
    };
    is_large && particle.opacity >= 1.0 && swarm.blend == Blend::Alpha
}

/// Returns whether any particle is not solid.
#[simd]
pub(super) fn set_up<S: Simd>(
    _simd: S,
    view: &View<'_>,
    index: usize,
    range: Range<usize>,
    bins: &mut Share<Ball>,
) -> bool {
    let (lens, swarm, mut are_left) = (view.lens, &view.swarms[index], false);
    for particle in &swarm.particles[range] {
        let center = lens.to_view.transform_point3(particle.center);
        let projected = lens.project(center);
        if !is_solid(swarm, particle, projected.scale) {
            are_left = true;
            continue;
        }
        let (radius, rect) = match swarm.look {
            Look::Point { pixels } => {
                let rect = Rect::covering(
                    projected.pixel - 0.5 * pixels,
                    projected.pixel + 0.5 * pixels,
                    view.samples,
                    lens.size,
                );
                (-0.5 * pixels, rect.filter(|_| lens.is_in_front(center, 0.0)))
            }
            _ => (particle.radius, Outline::rect(lens, center, particle.radius, view.samples)),
        };
        if let Some(rect) = rect {
            bins.push(rect, Ball { center, radius, color: particle.color.0, swarm: index as u32, rect });
        }
    }
    are_left
}

impl Ball {
    #[inline(always)]
    pub(super) fn fill<S: Simd, const SAMPLES: usize>(&self, simd: S, view: &View<'_>, tile: &mut Tile, item: u32) {
        let samples = if SAMPLES == 1 { Samples::CENTER } else { tile.samples };
        if self.radius < 0.0 {
            let (projected, half) = (view.lens.project(self.center), -self.radius);
            for block in tile.blocks_in(self.rect) {
                let [x, y] = tile.pixel_centers(simd, block);
                for sample in 0..SAMPLES {
                    let center = projected.pixel - samples.offset(sample);
                    let (low, high) = (center - half, center + half);
                    let inside = x.simd_ge(low.x) & x.simd_lt(high.x) & y.simd_ge(low.y) & y.simd_lt(high.y);
                    tile.offer((block, sample), inside, Lanes::splat(simd, projected.nearness), item);
                }
            }
            return;
        }
        let outline = Outline::new(view.lens, self.center, self.radius);
        for block in tile.blocks_in(self.rect) {
            let [x, y] = tile.pixel_centers(simd, block);
            for sample in 0..SAMPLES {
                let offset = samples.offset(sample);
                let (inside, nearness) = outline.meet([x + offset.x, y + offset.y]);
                tile.offer((block, sample), inside.simd_ge(0.0), nearness, item);
            }
        }
    }
}

/// A sphere as its image is, about the image of its centre.
///
/// A ray r meets a sphere of centre c and radius R at the nearness n for which (c² - R²) n² - 2 (r · c) n + r² = 0.
/// Written in the step d from the centre's own ray, that needs no division at each sample, and loses no digits.
pub(crate) struct Outline {
    pixel: Vec2,
    /// Takes d in pixels to q, its dot product with the centre's ray.
    slant: Vec2,
    /// The discriminant's terms in 1, q, q² and d², scaled to be 1 at the centre.
    inside: [f32; 4],
    /// The nearness's terms in 1, q and the discriminant's root.
    nearness: [f32; 3],
}

impl Outline {
    #[inline(always)]
    pub(crate) fn new(lens: &Lens, center: Vec3, radius: f32) -> Self {
        let projected = lens.project(center);
        let (pixel, per_radius) = (projected.pixel, 1.0 / (radius * projected.scale));
        if lens.near.is_none() {
            return Self {
                pixel,
                slant: Vec2::ZERO,
                inside: [1.0, 0.0, 0.0, -per_radius * per_radius],
                nearness: [center.z, 0.0, radius],
            };
        }
        let (ray, size, per_pixel) =
            (Vec2::new(center.x, -center.y) * projected.nearness, radius * projected.nearness, 1.0 / lens.focal);
        let squared = ray.length_squared() + 1.0;
        let (inverse, factor) = (1.0 / squared, projected.nearness / (squared - size * size));
        let (steep, flat) = (per_radius * lens.focal, per_pixel * per_pixel * inverse - per_radius * per_radius);
        Self {
            pixel,
            slant: ray * per_pixel,
            inside: [1.0, 2.0 * inverse, steep * steep * inverse, flat],
            nearness: [squared * factor, factor, size * squared.sqrt() * factor],
        }
    }

    /// The pixels that a sphere may cover. None if it is out of sight, or reaches the near plane.
    #[inline(always)]
    pub(crate) fn rect(lens: &Lens, center: Vec3, radius: f32, samples: Samples) -> Option<Rect> {
        let (across, squared) = (Vec2::new(center.x, -center.y), center.z * center.z - radius * radius);
        let (middle, half) = if lens.near.is_some() {
            // The two tangent planes along each axis (Mara and McGuire 2013).
            let (scale, sums) = (lens.focal / squared, across * across + squared);
            (across * (-center.z * scale), Vec2::new(sums.x.sqrt(), sums.y.sqrt()) * (radius * scale))
        } else {
            (across * lens.focal, Vec2::splat(radius * lens.focal))
        };
        let rect = Rect::covering(middle - half + lens.center, middle + half + lens.center, samples, lens.size);
        rect.filter(|_| lens.is_in_front(center, radius))
    }

    /// At some places in the image: a number that is 1 at the centre and 0 on the outline, and the sphere's nearness.
    #[inline(always)]
    pub(crate) fn meet<S: Simd>(&self, [x, y]: [Lanes<S>; 2]) -> (Lanes<S>, Lanes<S>) {
        let (x, y, inside, nearness) = (x - self.pixel.x, y - self.pixel.y, self.inside, self.nearness);
        let q = x * self.slant.x + y * self.slant.y;
        let inside = (q * inside[2] + inside[1]) * q + (x * x + y * y) * inside[3] + inside[0];
        (inside, max(inside, Lanes::splat(x.simd, 0.0)).sqrt() * nearness[2] + (q * nearness[1] + nearness[0]))
    }
}
