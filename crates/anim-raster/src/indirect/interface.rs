//! What becomes of rays at a surface: a share is mirrored, a share is bent by Snell's law, and a share goes straight on.
//!
//! A ray knows only the solid that it is in. On the way out it looks along the normal for what it is in next, so that glass
//! which is nested, overlapping, open or around the camera needs no bookkeeping that could go wrong.

use anim_math::Vec3;
use anim_math::simd::{Lanes, Mask, Vec3Lanes};
use fearless_simd::{prelude::*, u32x16};
use fearless_simd_macros::simd;

use super::Tracer;
use super::paths::{Paths, SPREADING};
use crate::lanes::{around, at_least, at_most, black, grey, inverse, mix, ones, only, reflect, rest};
use crate::rays::{Hits, MISS, Rays};
use crate::shading::{Phase, Response, fresnel};
use crate::surface::Surface;

/// Paths where they have met a surface.
pub(super) struct Interface<S: Simd> {
    pub(super) surface: Surface<S>,
    pub(super) response: Response<S>,
    pub(super) lanes: Mask<S>,
    /// The light that haze has put into them on their way there.
    pub(super) haze: Vec3Lanes<S>,
    /// How much of the surface's own light reaches the eye, and how much of the fog's in its place.
    pub(super) weight: Vec3Lanes<S>,
    pub(super) fogged: Vec3Lanes<S>,
    pub(super) mirrored: Paths<S>,
    pub(super) refracted: Paths<S>,
    pub(super) straight: Paths<S>,
}

impl Tracer<'_> {
    /// Takes `paths` to their `hits`, of which there is at least one. Rough surfaces show a facet with this `tilt`.
    #[simd]
    pub(super) fn meet<S: Simd>(&self, simd: S, paths: &Paths<S>, hits: &Hits<S>, tilt: Vec3) -> Interface<S> {
        let world = self.world;
        let lanes = hits.lanes();
        let direction = paths.rays.direction;
        let travelled = paths.travelled + hits.distance;
        let mut surface = world.surface(simd, &paths.rays, hits, world.view.projection.footprint(travelled));
        let spread = paths.spread + surface.variance * SPREADING;
        surface.variance = at_most(surface.variance + paths.spread, 0.1);
        let mut response =
            if self.is_draft() { Response::new(&surface, direction) } else { Response::traced(&surface, direction) };
        let inner = world.media(hits.thing, lanes);
        let is_clear = lanes & surface.transmission.simd_gt(0.0);
        let is_solid = is_clear & inner.are_solid();
        let exits = is_solid & hits.exits(&inner);
        let medium = (exits & paths.medium.simd_eq(MISS)).select(hits.thing, paths.medium);
        let current = world.media(medium, lanes);
        let (arriving, haze) = self.travel(paths, medium, hits.distance, lanes);

        let margin = surface.face * world.margin(surface.position);
        let is_own = medium.simd_eq(hits.thing);
        let is_passed = is_solid & ((exits & !is_own) | (!exits & is_own));
        let mut beyond = hits.thing;
        let mut ratio = current.ior / inner.ior;
        if (exits & is_own).any_true() && !self.is_draft() {
            let outside = self.look_out(&surface, hits.thing, exits & is_own);
            beyond = exits.select(outside, beyond);
            ratio = exits.select(inner.ior / world.media(outside, exits).ior, ratio);
        }
        let bends = is_solid & Mask::splat(simd, !self.is_draft());
        let ratio = bends.select(ratio, inverse(inner.ior));

        let facet = facet(&surface, direction, tilt);
        let cosine = -facet.dot(direction);
        let (reflectance, cosine_beyond) = fresnel(cosine, ratio);
        let glass = surface.transmission * rest(surface.metallic);
        response.specular = mix(response.specular, grey(reflectance), ones(is_clear) * glass);
        // The sky does not reach the inside, so there even a rough face is left to rays.
        let is_inside = bends & !medium.simd_eq(MISS);
        response.sharpness = is_inside.select(Lanes::splat(simd, 1.0), response.sharpness);
        let through = only(is_clear, inner.tint(surface.color) * (rest(reflectance) * glass));

        let clarity = self.stage.clarity(surface.position);
        let there = only(lanes & !is_passed, arriving * surface.opacity);
        let weight = there * clarity;
        let is_blurred = is_clear & !is_solid & surface.roughness.simd_gt(0.05) & Mask::splat(simd, !self.is_draft());
        let is_turned = bends | is_blurred;
        let bent = direction * ratio + facet * (ratio * cosine - cosine_beyond);
        let bent = Vec3Lanes::select(bends, bent, direction + (facet - surface.normal) * 0.5);
        let onwards = Paths {
            rays: Rays { origin: surface.position - margin, direction },
            setback: margin * 2.0,
            weight: only(lanes & !is_passed, arriving * rest(surface.opacity))
                + only(!is_turned, weight.times(through)),
            travelled,
            spread,
            medium,
            depth: paths.depth + 1,
            ..*paths
        };
        let turned = Vec3Lanes::select(is_passed, direction, off_the_face(bent, surface.face * -1.0));
        let mut refracted = Paths {
            rays: Rays { direction: turned, ..onwards.rays },
            weight: only(is_turned, weight.times(through)) + only(is_passed, arriving),
            medium: (bends & !is_passed).select(beyond, medium),
            ..onwards
        };
        let mut straight = onwards;
        if self.is_draft() {
            straight.weight += refracted.weight;
            straight.medium = u32x16::splat(simd, MISS);
            refracted.weight = black(simd);
        }
        let mirrored = Paths {
            rays: Rays {
                origin: surface.position + margin,
                direction: off_the_face(reflect(direction, facet), surface.face),
            },
            setback: black(simd),
            weight: only(lanes, weight.times(response.specular) * response.sharpness),
            is_direct: paths.is_direct & is_inside & reflectance.simd_gt(0.999),
            ..onwards
        };
        Interface { surface, response, lanes, haze, weight, fogged: there - weight, mirrored, refracted, straight }
    }

    /// The weight of `lanes` of `paths` after a `distance` in a `medium`, and the light that its haze adds.
    #[inline(always)]
    pub(super) fn travel<S: Simd>(
        &self,
        paths: &Paths<S>,
        medium: u32x16<S>,
        distance: Lanes<S>,
        lanes: Mask<S>,
    ) -> (Vec3Lanes<S>, Vec3Lanes<S>) {
        let simd = lanes.token();
        let lanes = lanes & !medium.simd_eq(MISS);
        if !lanes.any_true() {
            return (paths.weight, black(simd));
        }
        let media = self.world.media(medium, lanes);
        let (clear, hazy) = media.crossing(distance);
        let weight = Vec3Lanes::select(lanes, paths.weight.times(clear), paths.weight);
        let lanes = lanes & hazy.simd_gt(0.0);
        if !lanes.any_true() {
            return (weight, black(simd));
        }
        let light = self.stage.in_the_open(paths.rays.origin, Phase::PUFF);
        (weight, only(lanes, paths.weight.times(media.haze).times(light) * hazy))
    }

    /// What `lanes` are in once they have left `things` by `surface`.
    #[inline(always)]
    fn look_out<S: Simd>(&self, surface: &Surface<S>, things: u32x16<S>, lanes: Mask<S>) -> u32x16<S> {
        let simd = lanes.token();
        let world = self.world;
        let direction = surface.face * -1.0;
        let rays = Rays { origin: surface.position + direction * world.margin(surface.position), direction };
        let next = world.feel_round(simd, &rays, things, lanes);
        if !next.lanes().any_true() {
            return next.thing;
        }
        let media = world.media(next.thing, next.lanes());
        let is_within = next.exits(&media) | (next.lanes() & next.distance.simd_lt(media.wetting));
        is_within.select(next.thing, u32x16::splat(simd, MISS))
    }
}

/// The normal of a facet of `surface` with this `tilt` at an `α` of 1, turned if need be until it faces `direction`.
#[inline(always)]
pub(super) fn facet<S: Simd>(surface: &Surface<S>, direction: Vec3Lanes<S>, tilt: Vec3) -> Vec3Lanes<S> {
    let tilt = Vec3Lanes::splat(direction.x.simd, tilt) * (surface.roughness * surface.roughness);
    let facet = surface.normal + around(surface.normal, tilt);
    (facet - direction * at_least(facet.dot(direction) + 0.02, 0.0)).normalized()
}

/// `direction` at unit length, and raised if need be to the side of a `face`. A smooth normal can send it below.
#[inline(always)]
pub(super) fn off_the_face<S: Simd>(direction: Vec3Lanes<S>, face: Vec3Lanes<S>) -> Vec3Lanes<S> {
    (direction + face * at_least(-direction.dot(face) + 0.01, 0.0)).normalized()
}
