//! From what is nearest at each sample to the light at each pixel.
//!
//! A pixel is shaded once for each thing that its samples show, and weighs those by their samples. A block's lanes
//! need not show the same thing, so a picture of tiny triangles is still shaded sixteen pixels at a time.

mod facets;
mod lighting;
mod pattern;
mod surface;

use anim_math::Vec3;
use anim_math::simd::{LANES, Lanes, Mask, Vec3Lanes, clamp_unit};
use fearless_simd::{prelude::*, u32x16};
use fearless_simd_macros::simd;

use facets::Facet;
pub(crate) use lighting::{Lighting, Phase, scatter, shade};
pub(crate) use surface::Surface;

use crate::canvas::{Canvas, Rgba};
use crate::tile::{BLOCKS, MOST_SAMPLES, NOTHING, Tile};
use crate::visibility::{Ball, Items, View};
use crate::{Background, Fog, ObjectId};

/// All that the tiles of a picture share.
pub(crate) struct Stage<'a> {
    pub(crate) view: View<'a>,
    pub(crate) lighting: Lighting<'a>,
    pub(crate) background: Background,
    pub(crate) fog: Option<Fog>,
}

/// A block of a tile whose solids have been drawn.
struct Sight<'a, S: Simd> {
    view: &'a View<'a>,
    items: &'a Items<'a>,
    /// The rays through its pixels, to a depth of 1.
    rays: Vec3Lanes<S>,
}

#[inline(always)]
pub(crate) fn resolve<S: Simd>(simd: S, stage: &Stage<'_>, tile: &Tile, items: &Items<'_>, canvas: &mut Canvas) {
    if tile.samples.count() == 1 {
        resolve_samples::<S, 1>(simd, stage, tile, items, canvas)
    } else {
        resolve_samples::<S, MOST_SAMPLES>(simd, stage, tile, items, canvas)
    }
}

#[simd]
fn resolve_samples<S: Simd, const SAMPLES: usize>(
    simd: S,
    stage: &Stage<'_>,
    tile: &Tile,
    items: &Items<'_>,
    canvas: &mut Canvas,
) {
    let zero = Lanes::splat(simd, 0.0);
    let mut last = None;
    for block in 0..BLOCKS {
        let centers = tile.pixel_centers(simd, block);
        let backdrop = stage.backdrop(centers[1]);
        let mut samples = [u32x16::splat(simd, NOTHING); SAMPLES];
        for (own, all) in samples.iter_mut().zip(&tile.items) {
            *own = u32x16::load_array_ref(simd, &all[block]);
        }
        let mut pixels = backdrop;
        let mut covered = zero;
        for _ in 0..SAMPLES {
            // Each pixel's least item that is left, which its samples then give up.
            let mut shown = samples[0];
            for sample in samples {
                shown = shown.min(sample);
            }
            let lanes = !shown.simd_eq(NOTHING);
            if !lanes.any_true() {
                break;
            }
            let mut count = zero;
            let mut across = zero;
            let mut down = zero;
            for (index, sample) in samples.iter_mut().enumerate() {
                let shows = sample.simd_eq(shown);
                let offset = tile.samples.offset(index);
                let one = shows.select(zero + 1.0, zero);
                count += one;
                across += one * offset.x;
                down += one * offset.y;
                *sample = shows.select(u32x16::splat(simd, NOTHING), *sample);
            }
            // The middle of its samples is inside it, which the pixel's centre may not be.
            let middles = if SAMPLES == 1 { centers } else { [centers[0] + across / count, centers[1] + down / count] };
            let surface = Sight { view: &stage.view, items, rays: stage.view.projection.rays(middles) }
                .surface(simd, shown, lanes, &mut last);
            let light = shade(simd, &stage.lighting, &surface, lanes);
            let share = lanes.select(count * stage.clarity(surface.position) * (1.0 / SAMPLES as f32), zero);
            // Written so that a pixel which one thing fills has exactly that thing's light.
            pixels.color =
                Vec3Lanes::select(lanes, pixels.color - backdrop.color * share + light * share, pixels.color);
            covered += share;
        }
        pixels.alpha = backdrop.alpha + (-backdrop.alpha + 1.0) * covered;
        canvas.store(block, pixels);
    }
}

/// What each pixel's first sample shows.
pub(crate) fn name_objects(view: &View<'_>, tile: &Tile, items: &Items<'_>, objects: &mut [[Option<ObjectId>; LANES]]) {
    for (object, &item) in objects.as_flattened_mut().iter_mut().zip(tile.items[0].as_flattened()) {
        *object = match items.triangles.get(item as usize) {
            Some(triangle) => view.meshes[triangle.mesh as usize].object,
            None => items
                .balls
                .get(item as usize - items.triangles.len())
                .and_then(|ball| view.swarms[ball.swarm as usize].object),
        };
    }
}

impl Stage<'_> {
    #[inline(always)]
    fn backdrop<S: Simd>(&self, y: Lanes<S>) -> Rgba<S> {
        let simd = y.simd;
        let one = Lanes::splat(y.simd, 1.0);
        match self.background {
            Background::Flat(color) => Rgba { color: Vec3Lanes::splat(simd, color.0), alpha: one },
            Background::Gradient { top, bottom } => {
                // Even in the square root of the light, which is close to even to the eye.
                let [top, bottom] = [top, bottom].map(|color| color.0.max(Vec3::ZERO).map(f32::sqrt));
                let root = Vec3Lanes::splat(simd, top)
                    + Vec3Lanes::splat(simd, bottom - top) * (y * (0.5 / self.view.projection.center.y));
                Rgba { color: root.times(root), alpha: one }
            }
            Background::Transparent => {
                Rgba { color: Vec3Lanes::splat(simd, Vec3::ZERO), alpha: Lanes::splat(simd, 0.0) }
            }
        }
    }

    /// The share of what is at `position` that the fog lets through.
    #[inline(always)]
    pub(crate) fn clarity<S: Simd>(&self, position: Vec3Lanes<S>) -> Lanes<S> {
        let Some(fog) = self.fog else { return Lanes::splat(position.x.simd, 1.0) };
        let depth = clamp_unit((position.length() - fog.start) * (1.0 / (fog.end - fog.start).max(0.0)));
        depth * depth * (depth * 2.0 - 3.0) + 1.0
    }
}

impl<S: Simd> Sight<'_, S> {
    /// The surfaces of the items that `lanes` show, gathered a mesh or a swarm at a time.
    #[inline(always)]
    fn surface(&self, simd: S, shown: u32x16<S>, lanes: Mask<S>, last: &mut Option<Facet>) -> Surface<S> {
        let (mut surface, taken) = some_of(simd, self, shown, lanes, last);
        let mut left = lanes & !taken;
        while left.any_true() {
            let (more, taken) = some_of(simd, self, shown, left, last);
            surface.take(taken, &more);
            left &= !taken;
        }
        surface
    }

    /// The surface of those `lanes` that show the same swarm as the item `first`.
    #[inline(always)]
    fn balls(&self, simd: S, shown: u32x16<S>, (first, lanes): (u32, Mask<S>)) -> (Surface<S>, Mask<S>) {
        let balls = &self.items.balls[..];
        let start = self.items.triangles.len() as u32;
        let lanes = lanes & shown.simd_ge(start);
        let indices = (lanes.select(shown, u32x16::splat(simd, first)) - start).to_array();
        let first = balls[(first - start) as usize];
        let ball = |lane: usize| balls[indices[lane] as usize];
        let (spheres, (color, swarms)) = (Ball::spheres(simd, ball), Ball::looks(simd, ball));
        let material = &self.view.swarms[first.swarm as usize].material;
        let surface = if first.radius < 0.0 {
            Surface::of_point(spheres.center, color, material)
        } else {
            Surface::of_sphere(self.rays, spheres, color, material)
        };
        (surface, lanes & swarms.simd_eq(first.swarm))
    }
}

/// The surface of the first of `lanes` and of as many of the others as go with it, and which those are.
#[simd]
fn some_of<S: Simd>(
    simd: S,
    sight: &Sight<'_, S>,
    shown: u32x16<S>,
    lanes: Mask<S>,
    last: &mut Option<Facet>,
) -> (Surface<S>, Mask<S>) {
    let first = shown[lanes.to_bitmask().trailing_zeros() as usize];
    if (first as usize) < sight.items.triangles.len() {
        facets::surface(simd, sight, shown, (first, lanes), last)
    } else {
        sight.balls(simd, shown, (first, lanes))
    }
}
