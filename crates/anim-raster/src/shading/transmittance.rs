//! The shadows of glass and of other layers, along straight lines.

use anim_math::Vec3;
use anim_math::simd::{Lanes, Mask, Vec3Lanes, clamp_unit};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::fresnel;
use crate::lanes::{at_least, grey, inverse, peak, rest};
use crate::rays::{Hits, Purpose, Rays, World};

/// Further layers are not counted.
const MOST_LAYERS: usize = 16;

/// Where light comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    Lamp,
    /// What glass turns away of the sky, it mostly brings from some other side.
    Sky,
}

/// The share of light that comes back along `rays` through the layers that are within `reach`.
#[simd]
pub(crate) fn transmittance<S: Simd>(
    simd: S,
    world: &World<'_>,
    rays: &Rays<S>,
    mut reach: Lanes<S>,
    source: Source,
    mut lanes: Mask<S>,
) -> Vec3Lanes<S> {
    let mut through = Vec3Lanes::splat(simd, Vec3::ONE);
    let mut rays = *rays;
    for _ in 0..MOST_LAYERS {
        let mut hits = Hits::within(reach, lanes);
        world.cast(simd, &world.layers, &rays, Purpose::Lighting, &mut hits);
        lanes = hits.lanes();
        if !lanes.any_true() {
            break;
        }
        let width = world.view.projection.footprint(rays.origin.length());
        let surface = world.surface(simd, &rays, &hits, width);
        let media = world.media(hits.thing, lanes);
        let mut passed = surface.transmission * rest(surface.metallic);
        if source == Source::Lamp {
            let cosine = surface.normal.dot(rays.direction).abs();
            // A curved solid bends light away from the rim of its shadow. Nothing here finds where that light goes.
            let curved = clamp_unit(surface.variance.sqrt() / width * media.span * (media.ior - 1.0));
            let kept = rest(curved * rest((cosine * cosine) * (cosine * cosine)) * 0.45);
            passed *= rest(fresnel(cosine, inverse(media.ior)).0) * kept;
        }
        let mut share = media.tint(surface.color) * (passed * surface.opacity) + grey(rest(surface.opacity));
        let exits = hits.exits(&media);
        if exits.any_true() {
            let (clear, hazy) = media.crossing(hits.distance);
            share = Vec3Lanes::select(exits, share.times(clear + media.haze * (hazy * 0.5)), share);
        }
        through = Vec3Lanes::select(lanes, through.times(share), through);
        lanes &= peak(through).simd_gt(0.01);
        let step = world.margin(surface.position) / at_least(surface.face.dot(rays.direction).abs(), 0.05);
        rays.origin = surface.position + rays.direction * step;
        reach -= hits.distance + step;
    }
    through
}
