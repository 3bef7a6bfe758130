//! Opaque particles: spheres, met by a ray at each sample, and points.

use std::ops::Range;

use anim_math::Vec3;
use anim_math::simd::{LANES, Lanes, Mask, Vec3Lanes, max, prefetch};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{prelude::*, u32x16};
use fearless_simd_macros::simd;

use super::{Sheet, Spheres, View, Visits};
use crate::bins::Share;
use crate::rows::{in_lanes, to_columns, to_rows};
use crate::tile::{Rects, Samples, Tile};
use crate::{Blend, Look, Particle, Swarm};

/// The least radius, in pixels. A smaller sphere could slip between samples, and would twinkle.
const SMALLEST_RADIUS: f32 = 0.8;

/// The same in a shadow map, whose filter hides most of that.
const SMALLEST_CASTER: f32 = 0.5;

/// Fewer spheres than this in a tile hide too little of each other to be worth sorting, into this many layers.
const SMALLEST_CROWD: usize = 256;
const LAYERS: usize = 4;

/// A sphere or a point, in the view's frame.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Ball {
    pub(crate) center: Vec3,
    /// The radius of a sphere, in metres. A point has half its side here, in pixels and negated.
    pub(crate) radius: f32,
    pub(crate) color: Vec3,
    pub(crate) swarm: u32,
}

impl Ball {
    #[inline(always)]
    fn rows(&self) -> &[[f32; 4]; 2] {
        bytemuck::cast_ref(self)
    }

    /// The places and sizes of the `balls`.
    #[inline(always)]
    pub(crate) fn spheres<S: Simd>(simd: S, balls: &[&Self; LANES]) -> Spheres<S> {
        let [x, y, z, radius] = to_columns(simd, |lane| balls[lane].rows()[0]);
        Spheres { center: Vec3Lanes { x, y, z }, radius }
    }

    /// Their colours and their swarms.
    #[inline(always)]
    pub(crate) fn looks<S: Simd>(simd: S, balls: &[&Self; LANES]) -> (Vec3Lanes<S>, u32x16<S>) {
        let [x, y, z, swarm] = to_columns(simd, |lane| balls[lane].rows()[1]);
        (Vec3Lanes { x, y, z }, swarm.to_bits())
    }
}

/// Working memory for [`sort_roughly`].
#[derive(Default)]
pub(super) struct Spare<'a> {
    balls: Vec<&'a Ball>,
    layers: Vec<u8>,
}

/// The least radius in pixels of a swarm's solid particles. None if it has none.
#[inline(always)]
fn least_solid(view: &View<'_>, swarm: &Swarm) -> Option<f32> {
    match swarm.look {
        _ if swarm.blend != Blend::Alpha => None,
        Look::Sphere => Some(if view.is_of_light { SMALLEST_CASTER } else { SMALLEST_RADIUS }),
        Look::Point { pixels: 1.0.. } if view.later.is_none() => Some(f32::NEG_INFINITY),
        _ => None,
    }
}

/// Whether a particle at `scale` pixels to the metre is drawn as a [`Ball`], rather than blended.
#[inline(always)]
pub(crate) fn is_solid(view: &View<'_>, swarm: &Swarm, particle: &Particle, scale: f32) -> bool {
    least_solid(view, swarm).is_some_and(|least| particle.radius * scale >= least && particle.opacity >= 1.0)
}

/// Returns whether any particle in front of the view is not solid.
#[simd]
pub(super) fn set_up<S: Simd>(
    simd: S,
    view: &View<'_>,
    index: usize,
    range: Range<usize>,
    bins: &mut Share<Ball, Sheet>,
) -> bool {
    let projection = view.projection;
    let swarm = &view.swarms[index];
    let mut are_left = false;
    let Some(least) = least_solid(view, swarm) else { return true };
    for particles in swarm.particles[range].chunks(LANES) {
        (4 * LANES..5 * LANES).for_each(|ahead| prefetch(simd, particles.as_ptr().wrapping_add(ahead)));
        let own = in_lanes(particles);
        let center = Vec3Lanes::from_fn(simd, |lane| own[lane].center);
        let radius = Lanes::from_fn(simd, |lane| own[lane].radius);
        let opacity = Lanes::from_fn(simd, |lane| own[lane].opacity);
        let center = center.transformed(&projection.to_view);
        let projected = projection.project_lanes(center);
        let zero = Lanes::splat(simd, 0.0);
        let scale = projection.scale(projected.z);
        let is_large = (radius * scale).simd_ge(least);
        let radius = if let Look::Point { pixels } = swarm.look { zero - 0.5 * pixels } else { radius };
        let is_beside = Spheres { center, radius }.are_beside(projection);
        let is_solid = (is_large | is_beside) & opacity.simd_ge(1.0);
        let is_in_front = is_beside | (-center.z - max(radius, zero)).simd_gt(projection.near.unwrap_or(f32::MIN));
        let rects = rects(view, Spheres { center, radius }, projected);
        let all = Mask::from_bitmask(simd, (1 << particles.len()) - 1);
        are_left |= (all & !is_solid & scale.simd_gt(0.0)).any_true();
        let mut lanes = all & is_solid & is_in_front & rects.have_pixels() & Mask::splat(simd, !swarm.is_glass());
        if view.is_of_light && projection.near.is_none() {
            lanes = bins.extra.draw(projection, Spheres { center, radius }, &rects, lanes);
        }
        let rows = to_rows([center.x, center.y, center.z, radius]);
        bins.push_lanes(&rects, lanes, |lane| {
            bytemuck::cast([rows[lane], own[lane].color.0.extend(f32::from_bits(index as u32)).to_array()])
        });
    }
    are_left
}

#[inline(always)]
fn rects<S: Simd>(view: &View<'_>, balls: Spheres<S>, projected: Vec3Lanes<S>) -> Rects<S> {
    let are_points = balls.radius.simd_lt(0.0);
    let Vec3Lanes { x, y, .. } = projected;
    let radius = balls.radius;
    let mut corners = [[x + radius, y + radius], [x - radius, y - radius]];
    if !are_points.all_true() {
        for (own, of_sphere) in corners.as_flattened_mut().iter_mut().zip(balls.boxes(view.projection).as_flattened()) {
            *own = are_points.select(*own, *of_sphere);
        }
    }
    Rects::covering(corners[0], corners[1], view.samples, view.projection.size)
}

/// Puts a crowd of spheres roughly in order from the front, so that most of those behind are found to be hidden. Those
/// at one depth keep their order.
pub(super) fn sort_roughly<'a>(balls: &mut Vec<&'a Ball>, spare: &mut Spare<'a>) {
    if balls.len() < SMALLEST_CROWD || balls[0].radius < 0.0 {
        return;
    }
    let depths = balls.iter().step_by(balls.len() / 16).map(|ball| -ball.center.z);
    let (front, back) = depths.fold((f32::MAX, f32::MIN), |(front, back), depth| (front.min(depth), back.max(depth)));
    let per_metre = LAYERS as f32 / (back - front);
    let mut starts = [0; LAYERS];
    let Spare { balls: unsorted, layers } = spare;
    layers.clear();
    layers.extend(balls.iter().map(|ball| (((-ball.center.z - front) * per_metre) as u8).min(LAYERS as u8 - 1)));
    for (layer, start) in (0..).zip(&mut starts) {
        *start = layers.iter().map(|&own| u32::from(own < layer)).sum::<u32>() as usize;
    }
    unsorted.clone_from(balls);
    for (&ball, &layer) in unsorted.iter().zip(layers.iter()) {
        let place = &mut starts[usize::from(layer) % LAYERS];
        (balls[*place], *place) = (ball, *place + 1);
    }
}

/// Draws at most [`LANES`] balls, whose items count up from `first`.
#[inline(always)]
pub(super) fn fill<S: Simd, const SAMPLES: usize>(
    simd: S,
    view: &View<'_>,
    (balls, first): (&[&Ball], u32),
    visits: &mut Visits,
    tile: &mut Tile,
) {
    let samples = if SAMPLES == 1 { Samples::CENTER } else { tile.samples };
    let spheres = Ball::spheres(simd, &in_lanes(balls).map(|&own| own));
    let projected = view.projection.project_lanes(spheres.center);
    let are_points = spheres.radius.simd_lt(0.0);
    visits.find(simd, &rects(view, spheres, projected), balls.len(), tile.origin);
    if !are_points.any_true() {
        visits.drop_hidden::<S, SAMPLES>(spheres.nearest(view.projection), tile);
    }
    let outlines = if are_points.all_true() { None } else { Some(spheres.outlines(view.projection)) };
    let radii = spheres.radius.to_array();
    for (lane, block) in visits.iter() {
        let [x, y] = tile.pixel_centers(simd, block);
        let item = first + lane as u32;
        let radius = radii[lane];
        match &outlines {
            Some(outlines) if radius >= 0.0 => {
                let outline = outlines.get(lane);
                for sample in 0..SAMPLES {
                    let offset = samples.offset(sample);
                    let (inside, reversed_depth) =
                        outline.meet(if SAMPLES == 1 { [x, y] } else { [x + offset.x, y + offset.y] });
                    tile.offer((block, sample), inside.simd_ge(0.0), reversed_depth, item);
                }
            }
            _ => {
                let place = projected.lane(lane);
                for sample in 0..SAMPLES {
                    let center = place.truncate() - samples.offset(sample);
                    let (low, high) = (center + radius, center - radius);
                    let inside = x.simd_ge(low.x) & x.simd_lt(high.x) & y.simd_ge(low.y) & y.simd_lt(high.y);
                    tile.offer((block, sample), inside, Lanes::splat(simd, place.z), item);
                }
            }
        }
    }
}
